//! A step passes on its own success, and on nothing that only looks like it.

use deskhand_testkit::{Desktop, assert_holds};
use serde_json::json;

use crate::{
    browser::{Browser, with_browser},
    ends, passes, record,
};

const GO: &[&str] = &["click", r#"button "Go on""#];

/// Its button shows the markup in `answer`.
const ACCOUNT: &str = r#"<h1>Account</h1>
<button onclick="out.innerHTML = answer">Go on</button><div id=out></div>"#;

/// A form that keeps what it accepts in `contacts`, and then runs `SAY`.
const CONTACTS: &str = r#"<h1>New contact</h1><script>contacts = []</script>
<form onsubmit="event.preventDefault(); contacts.push(who.value); SAY; this.reset()">
<label>Name <input id=who required autocomplete=off></label> <input type=submit value=Add></form>
<p id=news role=status></p>"#;

fn answer(browser: &Browser, markup: &str) {
    browser.page.eval(&format!("answer = {}", json!(markup)));
}

#[test]
fn a_message_must_say_what_was_recorded() {
    with_browser(|browser| {
        let desktop = &browser.desktop;
        browser.show(ACCOUNT);
        answer(browser, "Password changed");
        let flow = browser.record(&["plain"], &[GO]);
        assert_holds(&flow, &[r#"expect = ['"Password changed"']"#]);
        answer(browser, "Your password has been changed.");
        passes(desktop, &["plain"]);
        answer(browser, "<span>Password changed</span> <i>in part</i>");
        let instead = r#"what appeared instead is "Password changed in part""#;
        ends(desktop, &["plain"], "failed", instead);

        // The toast is the step's message, and not the total that changes with it.
        let toast = |text: &str| format!("<p>Total</p><div role=alert><p>{text}</p></div>");
        answer(browser, &toast("<span>3</span> Bestellingen opgeslagen"));
        let flow = browser.record(&["toast"], &[GO]);
        assert!(
            flow.contains("expect_digest") && !flow.contains("opgeslagen"),
            "{flow}"
        );
        answer(browser, &toast("12 bestellingen opgeslagen."));
        passes(desktop, &["toast"]);
        answer(browser, &toast("12 bestellingen niet opgeslagen"));
        ends(desktop, &["toast"], "failed", "niet opgeslagen");
    });
}

/// Writes the flow `mine`, which presses a button and has this check.
fn write_flow(browser: &Browser, button: &str, check: &str) {
    let step = format!("op = 'click'\ntarget = 'button \"{button}\"'\n{check}");
    let flow = format!("version = 1\napp = 'chromium'\n[[step]]\n{step}\n");
    (browser.desktop).write(".config/deskhand/flows/mine.flow.toml", flow);
}

#[test]
fn a_message_includes_its_marked_up_words() {
    with_browser(|browser| {
        let desktop = &browser.desktop;
        browser.show(ACCOUNT);
        write_flow(browser, "Go on", r#"expect = ['~"saved"']"#);
        answer(
            browser,
            "<p role=alert>Order 12 <strong><em>saved</em></strong>",
        );
        passes(desktop, &["mine"]);
        for (markup, text) in [
            (
                "<div role=alert><strong>Error:</strong> not saved</div>",
                "Error: not saved",
            ),
            (
                "<p>Order <code>not</code> saved <sup>yet</sup>",
                "Order not saved yet",
            ),
            ("<p>Saved <span id=how>in part</span>", "Saved in part"),
        ] {
            answer(browser, markup);
            let both = format!(r#"~"saved" has not appeared; what appeared instead is "{text}""#);
            ends(desktop, &["mine"], "failed", &both);
        }

        write_flow(browser, "Go on", "expect_change = true");
        answer(browser, "Count: <strong>1</strong>");
        passes(desktop, &["mine"]);
        answer(browser, "<div role=alert><strong>Full</strong></div>");
        ends(desktop, &["mine"], "failed", r#"the alert "Full""#);
    });
}

#[test]
fn a_message_from_the_run_before_is_no_success() {
    let steps: [&[&str]; 2] = [
        &["set", r#"textbox "Name""#, "Ada"],
        &["click", r#"button "Add""#],
    ];
    // The second leaves an equal text alone, as most frameworks do.
    let replaces = "news.textContent = 'Contact saved'";
    for say in [replaces, &format!("news.textContent || ({replaces})")] {
        with_browser(|browser| {
            let desktop = &browser.desktop;
            browser.show(&CONTACTS.replace("SAY", say));
            let flow = browser.record(&["add", "--set", "name=Ada"], &steps);
            assert_holds(&flow, &["Contact saved", "empties_field = true"]);
            passes(desktop, &["add", "--set", "name=Grace"]);
            ends(
                desktop,
                &["add", "--set", "name="],
                "failed",
                "was there before",
            );
            assert_eq!(browser.page.eval("contacts"), json!(["Ada", "Grace"]));
        });
    }
}

#[test]
fn neither_a_refusal_nor_an_uncovered_message_is_success() {
    with_browser(|browser| {
        let desktop = &browser.desktop;
        let far = r#"<button onclick="old.scrollIntoView()">Down</button>
            <p id=old style="position: absolute; top: 5000px">Contact saved</p>"#;
        browser.show(&(CONTACTS.replace("SAY", "") + far));
        write_flow(browser, "Add", "expect_change = true");
        ends(desktop, &["mine"], "failed", "Please fill");
        write_flow(browser, "Down", r#"expect = '"Contact saved"'"#);
        ends(desktop, &["mine"], "failed", "was there before");
        assert_eq!(
            browser.page.eval("[contacts, scrollY > 0]"),
            json!([[], true])
        );
    });
}

#[test]
fn the_details_of_a_picked_row_are_not_expected() {
    let page = |supplier: &str| {
        format!(
            r#"<ul role=listbox><li role=option aria-selected=false
            onclick="this.ariaSelected = true; pane.textContent = 'Supplier: {supplier}'">Bolts</ul>
            <p id=pane></p>"#
        )
    };
    with_browser(|browser| {
        browser.show(&page("Tidewell"));
        let flow = browser.record(&["pick"], &[&["click", r#"option "Bolts""#]]);
        assert_holds(&flow, &["expect_change = true"]);
        browser.show(&page("Marlow"));
        passes(&browser.desktop, &["pick"]);
        assert_eq!(browser.page.eval("pane.textContent"), "Supplier: Marlow");
    });
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn a_status_bar_that_describes_the_selection_is_not_expected() {
    let desktop = Desktop::start();
    desktop.write("files/agenda.txt", "");
    desktop.write("files/budget.txt", "");
    desktop.launch("thunar", &["files"], "files");
    desktop.see_until("thunar", "2 files");
    desktop.ok(&["menu", "View > List View"]);
    desktop.see_until("thunar", "budget.txt");
    let steps: [&[&str]; 2] = [
        &["click", r#"cell "agenda.txt""#],
        &["click", r#"cell "budget.txt""#],
    ];
    let flow = record(&desktop, &["select"], "thunar", &steps);
    assert_eq!(flow.matches("expect_change = true").count(), 2, "{flow}");

    desktop.write("files/agenda.txt", "#!/bin/sh\n");
    desktop.see_until("thunar", "10 bytes");
    passes(&desktop, &["select"]);
}

#[test]
fn a_result_that_follows_a_passing_text_is_expected() {
    let page = |result: &str| {
        format!(
            r#"<h1>Notes</h1><p id=news role=status></p><button onclick="news.textContent = 'Saving…';
            setTimeout(() => news.textContent = '{result}', 1200)">Go on</button>"#
        )
    };
    with_browser(|browser| {
        let desktop = &browser.desktop;
        browser.show(&page("Saved"));
        let flow = browser.record(&["late"], &[GO]);
        assert_holds(&flow, &[r#"expect = ['"Saved"']"#]);
        browser.show(&page("Saved"));
        passes(desktop, &["late"]);
        browser.show(&page("Save failed"));
        ends(desktop, &["late"], "failed", "has not appeared");

        // A step that is not the last gets its result at a later call.
        browser.show(&(page("Saved") + "<button data-says=Archived>Archive</button>"));
        let archive = &["click", r#"button "Archive""#];
        let flow = browser.record(&["more"], &[GO, &["wait", r#""Saved""#], archive]);
        assert_holds(&flow, &[r#"expect = ['"Saved"']"#]);
    });
}

#[test]
fn the_page_that_a_form_loads_must_report_its_success() {
    let page = r#"<h1>Shelves</h1><ul id=news></ul>
        <form><label>Name <input name=shelf autocomplete=off></label> <input type=submit value=Add></form>
        <script>{
          const name = new URLSearchParams(location.search).get("shelf");
          history.replaceState(null, "", "/");
          if (name) news.innerHTML = name == "Taken" ? "<li>Please correct the error below."
            : `<li>The item “<a href=/>${name}</a>” was added successfully.`;
        }</script>"#;
    let steps: [&[&str]; 2] = [
        &["set", r#"textbox "Name""#, "Tools"],
        &["click", r#"button "Add""#],
    ];
    with_browser(|browser| {
        let desktop = &browser.desktop;
        browser.show(page);
        let flow = browser.record(&["shelf", "--set", "name=Tools"], &steps);
        assert_holds(&flow, &["The item “{}” was added successfully"]);
        passes(desktop, &["shelf", "--set", "name=Paint"]);
        let run = ["shelf", "--set", "name=Taken"];
        assert_eq!(ends(desktop, &run, "failed", "")["number"], 2);
        desktop.see_until("chromium", "Please correct");
    });
}
