//! Jobs in web pages, in Chromium and Firefox.

use deskhand_testkit::{Desktop, Page, Process, assert_holds};
use serde_json::json;

use crate::person::{Person, show};

const FORM: &str = r#"<form onsubmit="event.preventDefault(); send(this)" autocomplete=off>
<p><label>Name <input name=who></label> <label>City <input name=city value=Leeds></label>
<p><label>Size <select name=size><option>Small<option>Medium<option>Large</select></label>
<p><label><input type=checkbox name=gift> Gift wrap</label> <label><input type=checkbox name=news> Newsletter</label>
<p><label><input type=radio name=by value=post checked> Post</label> <label><input type=radio name=by value=van> Van</label>
<p><label>Note <textarea name=note></textarea></label>
<p><button>Send</button></form><p id=said role=status></p>
<script>function send(form) {
  const order = Object.fromEntries(new FormData(form));
  report({ order });
  said.textContent = `Order saved for ${order.who}`;
  form.reset();
}</script>"#;

type Browser = (&'static str, fn(&Desktop, &Page) -> Process);
const CHROMIUM: Browser = ("chromium", Desktop::chromium);
const FIREFOX: Browser = ("firefox", Desktop::firefox);

fn open((name, start): Browser, body: &str) -> (Desktop, Page, Process) {
    let (desktop, page) = (
        Desktop::start(),
        Page::serve("Orders", &format!("{body}<p>The end")),
    );
    let browser = start(&desktop, &page);
    desktop.see_until(name, "The end");
    (desktop, page, browser)
}

/// One row is shown with the mouse, and others are replayed: one alone, and two from a file.
fn a_form_serves_other_rows(browser: Browser) {
    let (desktop, page, _browser) = open(browser, FORM);
    let parameters = [
        "who=Ada",
        "city=Leeds",
        "size=Medium",
        "gift=true",
        "newsletter=true",
        "by=Van",
    ];
    let flow = show(&desktop, browser.0, &parameters, |person| {
        person
            .clicks(r#"textbox "Name""#)
            .types("Adx")
            .presses("BackSpace")
            .types("a");
        person.presses("Tab").types("Leeds");
        let [x, y, _, height] = person.sees(r#"combobox "Size""#);
        person.clicks(r#"combobox "Size""#);
        person
            .xdotool("sleep 1")
            .clicks_at((x + 20, y + height * 5 / 2 + 8));
        person.clicks(r#"checkbox "Gift wrap""#);
        // This one is ticked by its label.
        let (x, y) = person.middle(r#"checkbox "Newsletter""#);
        person.clicks_at((x + 40, y)).clicks(r#"radio "Van""#);
        person.clicks(r#"textbox "Note""#).types("Ring\ntwice");
        person.clicks(r#"button "Send""#).sees(r#"~"Order saved""#);
    });
    flow.is("set set set set set set set click");
    assert_holds(&flow.text, &["expect"]);
    flow.replays(
        "Orders",
        &["who=Grace", "city=York", "size=Large", "gift=false"],
    );
    desktop.write("rows.csv", "who,city,size,gift,newsletter,by\nAlan,Leeds,Small,yes,no,Post\nAda,Leeds,Medium,true,true,Van\n");
    desktop.ok(&["flow", "run", "job", "--each", "rows.csv"]);
    let note = "Ring\ntwice";
    let expected = [
        json!({"who": "Ada", "city": "Leeds", "size": "Medium", "gift": "on", "news": "on", "by": "van", "note": note}),
        json!({"who": "Grace", "city": "York", "size": "Large", "news": "on", "by": "van", "note": note}),
        json!({"who": "Alan", "city": "Leeds", "size": "Small", "gift": "on", "by": "post", "note": note}),
    ];
    assert_eq!(
        page.history("order"),
        [&expected[..], &expected[..1]].concat()
    );
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn a_form_in_chromium_serves_other_rows() {
    a_form_serves_other_rows(CHROMIUM);
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn a_form_in_firefox_serves_other_rows() {
    a_form_serves_other_rows(FIREFOX);
}

/// Shows a job that reports one order, and replays it in the page as it was.
#[track_caller]
fn job(body: &str, steps: &str, order: serde_json::Value, job: impl FnOnce(&Person)) {
    let (desktop, page, _browser) = open(CHROMIUM, body);
    let flow = show(&desktop, "chromium", &[], |person| {
        job(person);
        page.wait_for("order", order.clone());
    });
    flow.is(steps);
    page.replace(body);
    flow.replays("Orders", &[]);
    page.wait_for("order", order.clone());
    assert_eq!(page.history("order"), [order]);
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn a_form_is_filled_in_by_keys_without_a_pause() {
    let order = json!({"who": "Ada Byron", "city": "Bath", "size": "Large", "gift": "on", "by": "post", "note": "Ring"});
    job(FORM, "set set set set set click", order, |person| {
        person.clicks(r#"textbox "Name""#);
        person
            .types("Ada Byron\tBath\tLa\t \t\t\tRing\t")
            .presses("Return");
    });
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn a_row_far_down_a_table_is_acted_on() {
    let row = |it| {
        format!(
            "<tr><td>Invoice {it}<td><button onclick='report({{order: {it}}}); this.remove()'>Pay</button>"
        )
    };
    let body = format!(
        "<table>{}</table><p style='position: fixed; top: 0; right: 0'>The end",
        String::from_iter((101..160).map(row))
    );
    job(&body, "click", json!(155), |person| {
        person
            .points_at(person.middle(r#"cell "Invoice 103""#))
            .xdotool("click --repeat 20 --delay 20 5 sleep 0.5");
        person.clicks(r#"button "Pay" for "Invoice 155""#);
    });
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn a_wizard_is_gone_through_whose_buttons_take_each_others_place() {
    let body = r#"<div id=stage></div><script>
const stages = [
  `<button onclick="go(1)">Start</button>`,
  `<button onclick="go(2)">Agree</button>`,
  `<button onclick="report({order: [day.value, level.value]}); go(3)">Finish</button>
   <p><label>Day <input id=day type=date></label><p><label>Level <input id=level type=range max=4 value=0></label>`,
  `<p role=status>All done`];
function go(to) { stage.innerHTML = stages[to]; }
go(0);
</script>"#;
    job(
        body,
        "click click set set click",
        json!(["2031-03-14", "4"]),
        |person| {
            person.clicks(r#"button "Start""#).sees(r#"button "Agree""#);
            person.xdotool("sleep 0.2 click 1");
            let [x, y, _, height] = person.sees(r#"group "Day""#);
            person.clicks_at((x + 10, y + height / 2)).types("03142031");
            let [x, y, width, height] = person.sees(r#"slider "Level""#);
            person.clicks_at((x + width - 4, y + height / 2));
            person.clicks(r#"button "Finish""#);
        },
    );
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn a_page_is_gone_to_and_logged_in_to() {
    let (desktop, page, _browser) = open(CHROMIUM, "<p>Elsewhere");
    let shop = Page::serve(
        "Orders",
        r#"<form onsubmit="event.preventDefault(); report({entered: user.value + '/' + word.value}); this.remove()">
<label>User <input id=user></label> <label>Password <input id=word type=password></label> <button>Log in</button></form>"#,
    );
    let flow = show(&desktop, "chromium", &[], |person| {
        person.presses("ctrl+l").types(&format!("{}\n", shop.url()));
        person.clicks(r#"textbox "User""#).types("ada\tZebra-991\n");
        shop.wait_for("entered", "ada/Zebra-991");
    });
    flow.is("key set key set set key");
    assert!(!flow.text.contains("Zebra"));
    shop.leave_for(&page, &page.url(), "<p>Elsewhere");
    flow.replays("Orders", &["password=other"]);
    shop.wait_for("entered", "ada/other");
}
