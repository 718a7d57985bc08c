//! Flows that were recorded on a page, after the page has been redesigned.

use deskhand_testkit::{assert_holds, find_ref};
use serde_json::json;

use crate::{
    browser::{Browser, with_browser},
    contents_of, ends, passes, statuses,
};

const PASSWORD: &str = "correct-horse-42";

const ORDER: &str = r#"<h1>New order</h1><p>Tell us where the parcel should go.</p>
<label>Name <input id=name name=name></label>
<label>Note <input id=note name=note value="an earlier private remark"></label>
<label>PIN <input id=pin name=pin type=password></label>
<label><input id=gift name=gift type=checkbox> Gift wrap</label>
<label><input id=fast name=fast type=checkbox> Express</label>
<button id=save data-says="Order saved">Save</button> <button id=cancel>Cancel</button>"#;

/// Other ids, another order, wrappers, a new field, and two labels that have changed a little.
const REDESIGNED: &str = r#"<header><h1>New order</h1><a href=#help>Help</a></header>
<main style="margin-left: 200px"><p>Tell us where the parcel should go.</p>
<div role=toolbar><button id=x1>Cancel</button>
  <span role=group><button id=x2 data-says="Order saved">Save order</button></span></div>
<fieldset><div><label><input id=x3 name=fast type=checkbox> Express</label></div>
  <div><label><input id=x4 name=gift type=checkbox> Gift wrap</label></div></fieldset>
<fieldset><p><label>Coupon <input id=x5 name=coupon></label>
  <p><label>Note <input id=x6 name=note></label>
  <p><label>Your name <input id=x7 name=name></label>
  <p><label>PIN <input id=x8 name=pin type=password></label></fieldset></main>"#;

/// Records the flow `order`, with a look and a failed attempt that it must leave out.
fn record_order(browser: &Browser) {
    let desktop = &browser.desktop;
    browser.show(ORDER);
    let outline = desktop.see_until("chromium", "Gift wrap");
    desktop.ok(&["flow", "record", "order", "--set", "name=Grace Hopper"]);
    let name = find_ref(&outline, r#"textbox "Name""#);
    desktop.ok(&["set", &name, "Grace Hopper", "--app", "chromium"]);
    desktop.ok(&["see"]);
    desktop.fails("ambiguous", &["click", "checkbox"]);
    desktop.ok(&["type", PASSWORD, "--into", r#"textbox "PIN""#]);
    desktop.ok(&["click", &find_ref(&outline, r#"checkbox "Gift wrap""#)]);
    desktop.ok(&["click", &find_ref(&outline, r#"button "Save""#)]);
    desktop.ok(&["flow", "save"]);
}

/// Records the flow `save`, which presses Save and then checks a box.
fn record_save(browser: &Browser) {
    browser.show(ORDER);
    browser.record(&["save"], &[&["click", "#save"], &["click", "#gift"]]);
}

#[test]
fn a_flow_replays_with_other_values() {
    with_browser(|browser| {
        let desktop = &browser.desktop;
        record_order(browser);

        let [flow, context] = contents_of(desktop, "order");
        assert_eq!(flow.matches("[[step]]").count(), 4, "{flow}");
        assert_eq!(flow.matches("\napp = ").count(), 1, "{flow}");
        let lines = [
            "version = 1\n",
            "name = \"Grace Hopper\"\n",
            "password = { secret = true }\n",
            "target = 'textbox \"Name\"'\nvalue = \"${name}\"\n",
            "text = \"${password}\"\n",
            "expect_checked = true\n",
            "Order saved",
        ];
        assert_holds(&flow, &lines);
        for contents in ["Grace", "private remark", PASSWORD] {
            assert!(!context.contains(contents), "{contents} is in {context}");
        }

        browser.show(ORDER);
        let error = desktop.fails("invalid_argument", &["flow", "run", "order"]);
        assert_holds(error["message"].as_str().unwrap(), &["password"]);
        desktop.write("pin", "another-pin-7\r\n");
        let values = ["order", "--set", "name=Ada", "--set-from", "password=pin"];
        assert_eq!(statuses(&passes(desktop, &values)), ["held"; 4]);
        let sent = json!({
            "button": "Save", "name": "Ada", "note": "an earlier private remark",
            "pin": "another-pin-7", "gift": true, "fast": false,
        });
        assert_eq!(browser.pressed(), json!([sent]));
        assert_eq!(contents_of(desktop, "order"), [flow, context]);

        // A box that is checked already stays so.
        browser.show(&ORDER.replace("name=gift", "name=gift checked"));
        passes(desktop, &values);
        assert_eq!(browser.pressed(), json!([sent]));
    });
}

#[test]
fn a_flow_heals_after_a_redesign() {
    with_browser(|browser| {
        record_order(browser);
        let desktop = &browser.desktop;
        let password = format!("password={PASSWORD}");
        let run = |more: &[&str]| {
            browser.show(REDESIGNED);
            let report = passes(desktop, &[&["order", "--set", &password], more].concat());
            let sent = json!({
                "button": "Save order", "name": "Grace Hopper", "note": "", "coupon": "",
                "pin": PASSWORD, "gift": true, "fast": false,
            });
            assert_eq!(browser.pressed(), json!([sent]));
            assert!(!report.to_string().contains(PASSWORD));
            report
        };
        let recorded = contents_of(desktop, "order");
        let report = run(&["--frozen", "--html", "order.html", "--junit", "order.xml"]);
        assert_eq!(statuses(&report), ["healed"; 4]);
        let heal = &report["steps"][3]["matches"][0];
        assert_eq!(heal["now"], r#"button "Save order""#);
        assert_eq!(heal["evidence"]["name"], "similar");
        assert_eq!(heal["evidence"]["id"], "different");
        assert_eq!(contents_of(desktop, "order"), recorded);
        let html = std::fs::read_to_string(desktop.home().join("order.html")).unwrap();
        for drawn in [r#"class="target held""#, r#"class="target healed""#] {
            assert_eq!(html.matches(drawn).count(), 4, "{drawn}");
        }

        assert_eq!(statuses(&run(&[])), ["healed"; 4]);
        let [flow, _] = contents_of(desktop, "order");
        assert_holds(&flow, &[r#"button "Save order""#, "${name}"]);
        let shown = desktop.json(&["flow", "show", "order"]);
        assert_eq!(shown["steps"][3]["history"][0]["was"], r#"button "Save""#);
        assert_eq!(statuses(&run(&[])), ["held"; 4]);

        let mut leaks = desktop.files_with(PASSWORD);
        leaks.retain(|file| !file.contains("chromium"));
        assert_eq!(leaks, [""; 0]);
    });
}

#[test]
fn a_flow_stops_rather_than_press_another_button() {
    with_browser(|browser| {
        let desktop = &browser.desktop;
        record_save(browser);
        let recorded = contents_of(desktop, "save");
        let button = r#"<button id=save data-says="Order saved">Save</button>"#;

        let step = browser.stops(&ORDER.replace(button, ""), &["save"], "step 1 (line 4)");
        assert_eq!(step["matches"][0]["verdict"], "gone");
        assert_eq!(browser.page.eval("gift.checked"), false);
        for label in [">Save as<", ">Print<"] {
            let page = ORDER.replace(">Save<", label);
            let step = browser.stops(&page, &["save"], "it has another name");
            assert_eq!(step["matches"][0]["verdict"], "suggested");
        }
        let reworded = ORDER.replace(">Save<", ">Save order<");
        browser.stops(&reworded, &["save", "--caution", "strict"], "another name");
        let elsewhere = format!(
            "<h1>Account settings</h1><p>Choose how we may reach you.</p>
            <label>Telephone <input name=phone></label> <a href=#privacy>Privacy policy</a> {button}"
        );
        browser.stops(&elsewhere, &["save"], "another window or page");
        assert_eq!(contents_of(desktop, "save"), recorded);

        browser.show(&ORDER.replace(">Save<", ">Keep<"));
        passes(desktop, &["save", "--accept", "1", "--frozen"]);
        assert_eq!(browser.pressed()[0]["button"], "Keep");
    });
}

#[test]
fn a_heal_is_stored_only_after_its_step_worked() {
    with_browser(|browser| {
        record_save(browser);
        let recorded = contents_of(&browser.desktop, "save");
        browser.show(&ORDER.replace(r#"Order saved">Save<"#, r#"Out of stock">Save order<"#));
        let step = ends(&browser.desktop, &["save"], "failed", "has not appeared");
        assert_eq!(step["number"], 1);
        assert_eq!(browser.page.eval("pressed.length"), 1);
        assert_eq!(browser.page.eval("gift.checked"), false);
        assert_eq!(contents_of(&browser.desktop, "save"), recorded);
    });
}

#[test]
fn an_irreversible_step_stops_if_its_name_has_changed() {
    with_browser(|browser| {
        record_save(browser);
        let send = |page: &str| page.replace(">Save", ">Send");
        browser.show(&send(ORDER));
        let flow = browser.record(&["send"], &[&["click", r#"button "Send""#]]);
        assert_holds(&flow, &["irreversible = true"]);
        for arguments in [&["send"][..], &["send", "--accept", "1"]] {
            browser.stops(&send(REDESIGNED), arguments, "cannot be undone");
        }
        let riskier = ORDER.replace(">Save<", ">Save, pay<");
        browser.stops(&riskier, &["save"], "cannot be undone");

        browser.show(&REDESIGNED.replace(">Save order", ">Send"));
        assert_eq!(statuses(&passes(&browser.desktop, &["send"])), ["healed"]);
        assert_eq!(browser.pressed()[0]["button"], "Send");
    });
}

#[test]
fn a_button_is_followed_with_its_row() {
    with_browser(|browser| {
        let tables = [
            "<table><tr><th>Customer<th>Action",
            "<tr><td>WHO<td><button data-is=WHO data-says=Archived>Archive</button>",
        ];
        let cards = [
            "",
            "<div><h3>WHO</h3><button data-is=WHO data-says=Archived>Archive</button></div>",
        ];
        for [head, row] in [tables, cards] {
            let list = |names: &[&str]| {
                let rows: String = names.iter().map(|name| row.replace("WHO", name)).collect();
                format!("<h1>Customers of this shop</h1>{head}{rows}</table>")
            };
            browser.show(&list(&["Ada", "Grace", "Edsger"]));
            browser.record(&["archive"], &[&["click", r#"button "Archive" [2]"#]]);
            browser.show(&list(&["Barbara", "Edsger", "Ada", "Grace"]));
            passes(&browser.desktop, &["archive", "--frozen"]);
            assert_eq!(browser.pressed(), json!([{ "button": "Grace" }]));
            for names in [&["Ada", "Edsger"][..], &["Ada", "Alan", "Edsger"]] {
                browser.stops(&list(names), &["archive"], "stopped at step 1");
            }
        }
    });
}

#[test]
fn a_flow_waits_for_its_target_and_its_effect() {
    with_browser(|browser| {
        record_save(browser);
        browser.show(&ORDER.replace("data-says=\"Order saved\"", "hidden"));
        let arguments = ["flow", "run", "save", "--timeout", "60"];
        let run = browser.desktop.deskhand_in_background(&arguments);
        browser
            .page
            .eval("setTimeout(() => save.hidden = false, 700)");
        browser.page.wait_for_eval("pressed.length", 1);
        assert_eq!(browser.page.eval("gift.checked"), false);
        browser.page.eval("said.textContent = 'Order saved'");
        run.output().ok();
        assert_eq!(
            browser.page.eval("[pressed.length, gift.checked]"),
            json!([1, true])
        );
    });
}

#[test]
fn app_text_stays_text_in_reports() {
    with_browser(|browser| {
        record_save(browser);
        let desktop = &browser.desktop;
        let label = r#"</text></svg><script>x</script>]]>"&"#;
        let escaped = label.replace('&', "&amp;").replace('<', "&lt;");
        let reports = ["save", "--html", "odd.html", "--junit", "odd.xml"];
        let page = ORDER.replace(">Save<", &format!(">{escaped}<"));
        browser.stops(&page, &reports, "<script>");

        let query = |path: &str| desktop.run("xmllint", &["--xpath", path, "odd.xml"]);
        assert_holds(
            &query("string(//failure/@message)"),
            &["</text></svg><script>"],
        );
        assert_eq!(query("count(//testcase)").trim(), "2");
        assert_eq!(query("count(//skipped)").trim(), "1");
        let html = std::fs::read_to_string(desktop.home().join("odd.html")).unwrap();
        let parsed = browser.page.eval(&format!(
            "parsed = new DOMParser().parseFromString({}, 'text/html');
            [parsed.scripts.length, [...parsed.querySelectorAll('text')].some((it) => it.textContent == {})]",
            json!(html),
            json!(label),
        ));
        assert_eq!(parsed, json!([0, true]));
    });
}
