//! A ref names one element for as long as that lives, and never another.

use deskhand_testkit::{Desktop, Page, calculator, find_ref, wait_for};
use serde_json::json;

#[test]
fn one_snapshot_is_enough_to_multiply_in_a_calculator() {
    let desktop = Desktop::start();
    desktop.launch("galculator", &[], "galculator");
    let outline = desktop.see_until("galculator", r#"button "=""#);
    calculator::multiply(&desktop, &outline);

    // The app's own word: its copy command, pasted into another app.
    desktop.press("ctrl+c");
    let inbox = desktop.inbox();
    desktop.press("ctrl+v");
    inbox.wait_for("subject", "408");

    let later = desktop.ok(&["see", "--app", "galculator"]);
    assert_eq!(
        find_ref(&later, r#"button "7""#),
        find_ref(&outline, r#"button "7""#)
    );
}

#[test]
fn a_ref_stays_with_its_item_when_a_native_list_shifts_or_reuses_its_rows() {
    let desktop = Desktop::start();
    let inbox = desktop.inbox();
    let outline = desktop.see_until("inbox", "Grace");

    inbox.command(&["prepend", "Barbara"]);
    let reply = desktop
        .deskhand(&["click", &find_ref(&outline, r#""Grace""#), "--json"])
        .json();
    let mut chosen = inbox.settled("chosen");
    chosen.dedup();
    if reply["error"]["code"] == "stale" {
        assert_eq!(chosen, [""; 0]);
    } else {
        assert_eq!(chosen.last().map(String::as_str), Some("Grace"), "{reply}");
    }

    // The same widgets now stand for other items, as in a list that recycles its rows.
    inbox.command(&["rename", "Open Grace", "Open Ada"]);
    inbox.command(&["rename", "Open Ada", "Open Barbara"]);
    let ada = find_ref(&outline, r#"button "Open Ada""#);
    desktop.fails("stale", &["click", &ada]);
    // Another client's look at the new state does not make the old ref good again.
    desktop.mcp().ok("see", json!({"app": "inbox"}));
    desktop.fails("stale", &["click", &ada]);
    assert_eq!(inbox.settled("pressed"), [""; 0]);
}

#[test]
fn a_ref_stays_with_its_item_when_a_page_shifts_or_reuses_its_rows() {
    let row = |name| {
        format!(
            r#"<li><span>{name}</span> <button onclick="report({{opened: this.parentNode.firstChild.textContent}})">Open</button>"#
        )
    };
    let desktop = Desktop::start();
    let page = Page::serve(
        "Contacts",
        &format!("<ul id=list>{}</ul>", ["Ada", "Grace"].map(row).concat()),
    );
    desktop.chromium(&page);
    let outline = desktop.see_until("chromium", "Grace");
    let buttons = deskhand_testkit::refs(&outline, r#"button "Open""#);
    assert_eq!(buttons.len(), 2, "{outline}");

    page.eval(&format!(
        "list.insertAdjacentHTML('afterbegin', {})",
        json!(row("Barbara"))
    ));
    desktop.ok(&["wait", r#"~"Barbara""#]);
    desktop.ok(&["click", &buttons[1]]);
    page.wait_for("opened", "Grace");

    // The button is the same and so is its name, but its row now shows someone else.
    page.eval("list.children[1].firstChild.textContent = 'Edsger'");
    desktop
        .mcp()
        .ok("wait", json!({"selector": r#"~"Edsger""#}));
    desktop.fails("stale", &["click", &buttons[0]]);
    page.eval("0");
    assert_eq!(page.history("opened"), ["Grace"]);

    // A click on a control that is in no row may reuse the last look, but not past these changes.
    for change in ["star.remove()", "star.disabled = true", "ask.showModal()"] {
        page.replace(
            r#"<button id=star onclick="report({opened: 'Star'})">Star</button>
            <dialog id=ask>Sure?</dialog>"#,
        );
        let star = wait_for("the new button", || {
            let outline = desktop.see_until("chromium", r#"button "Star""#);
            let is_new = !outline.contains("Changed") && !outline.contains(r#""Star" disabled"#);
            is_new
                .then(|| find_ref(&outline, r#"button "Star""#))
                .ok_or(outline)
        });
        page.eval(&format!(
            "{change}; (ask.open ? ask : document.body).append('Changed')"
        ));
        let seen = json!({"selector": r#"~"Changed""#, "timeout": 60});
        desktop.mcp().ok("wait", seen);
        assert_eq!(
            desktop.deskhand(&["click", &star]).code,
            Some(1),
            "{change}"
        );
        page.eval("0");
        assert!(page.history("opened").is_empty(), "{change}");
    }
}
