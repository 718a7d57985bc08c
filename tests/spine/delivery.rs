//! An action is sent once or not at all, and the reply says which.

use deskhand_testkit::{Desktop, Page, find_ref, wait_until};
use serde_json::json;

#[test]
fn a_disabled_or_removed_native_button_is_not_reported_as_pressed() {
    let desktop = Desktop::start();
    let inbox = desktop.inbox();
    let star = find_ref(&desktop.see_until("inbox", "Star"), r#"button "Star""#);
    inbox.command(&["remove", "Star"]);

    for how in [&[][..], &["--pointer"]] {
        for (code, target) in [("disabled", r#"button "Archive""#), ("stale", &star)] {
            let error = desktop.fails(code, &[&["click", target], how].concat());
            assert_eq!(error["outcome"], "not_sent");
        }
    }
    inbox.assert_untouched();

    // A path may start at a button, and one that opens no menu has still been pressed.
    let error = desktop.fails("not_found", &["menu", "Open Ada > Forward"]);
    assert_eq!(error["outcome"], "unknown");
    assert_eq!(inbox.settled("pressed"), ["Open Ada"]);
}

/// Browsers answer "done" to a press of any button, whatever became of it.
#[test]
fn a_browser_is_not_taken_at_its_word() {
    const PRESSES: usize = 3;
    let desktop = Desktop::start();
    let buttons = ["Soon off", "Soon gone", "Inert"].map(|name| {
        format!(r#"<button onclick="report({{pressed: this.textContent}})">{name}</button>"#)
    });
    let page = Page::serve("Buttons", &buttons.concat());
    desktop.chromium(&page);
    let outline = desktop.see_until("chromium", "Inert");

    page.eval("document.body.children[0].disabled = true; document.body.children[1].remove()");
    desktop.ok(&["wait", r#"button "Soon gone""#, "--gone"]);
    desktop.fails("disabled", &["click", &find_ref(&outline, "Soon off")]);
    desktop.fails("stale", &["click", &find_ref(&outline, "Soon gone")]);

    let inert = find_ref(&outline, "Inert");
    for press in 0..PRESSES {
        let reply = desktop.json(&["click", &inert]);
        assert_eq!(reply["outcome"], "no_change", "press {press}: {reply}");
    }
    wait_until("every press", || page.history("pressed").len() >= PRESSES);
    assert_eq!(page.history("pressed"), ["Inert"; PRESSES]);
}

#[test]
fn a_press_whose_handler_hangs_is_not_sent_again() {
    let desktop = Desktop::start();
    let inbox = desktop.inbox();
    desktop.see_until("inbox", "Fetch");

    let steps = json!([{"op": "click", "target": r#"button "Fetch""#}, {"op": "click", "target": r#"button "Star""#}]);
    let reply = desktop
        .mcp()
        .call("batch", json!({"app": "inbox", "steps": steps}));
    assert!(reply.text.contains("unknown"), "{}", reply.text);

    desktop.write("fetched", "");
    desktop.see_until("inbox", "Last: ");
    assert_eq!(inbox.settled("pressed"), ["Fetch"]);
    assert_eq!(inbox.recorded("down"), [""; 0]);
}
