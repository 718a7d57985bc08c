//! The desktop service's questions and stops, as they reach `ask`'s terminal.

use deskhand_testkit::{Page, find_ref};
use serde_json::json;

use crate::{assert_holds, read_until, start, type_line};

#[test]
fn a_risky_step_is_asked_in_the_terminal_and_a_stop_cancels_the_turn() {
    let (desktop, model) = start("claude", "");
    let page = Page::serve(
        "Files",
        r#"<input type=password aria-label=Password>
           <button onclick="report({deleted: true})">Delete</button>"#,
    );
    desktop.chromium(&page);
    desktop.see_until("chromium", "button \"Delete\"");

    let (mut turn, mut ask) = desktop.start_ask(&model, &["clean up"]);
    let outline = turn.ok("see", json!({}));
    let field = find_ref(&outline, "\"Password\"");
    turn.ok("set", json!({"target": field, "value": "hunter2-secret"}));
    let delete = json!({"target": find_ref(&outline, "button \"Delete\"")});

    turn.start_call("click", delete.clone());
    assert_holds(
        &read_until(&mut ask, "[N] no:"),
        &["button \"Delete\"", "always in this app"],
    );
    type_line(&mut ask, "");
    assert_holds(&turn.result(), &["error[denied]"]);
    assert!(page.history("deleted").is_empty());

    turn.start_call("click", delete.clone());
    read_until(&mut ask, "[N] no:");
    type_line(&mut ask, "y");
    assert_holds(&turn.result(), &["Clicked"]);
    page.wait_for("deleted", true);

    turn.start_call("click", delete);
    read_until(&mut ask, "[N] no:");
    desktop.ok(&["stop"]);
    read_until(&mut ask, "Cancelled");
    assert_eq!(ask.output().code, Some(1));
    assert_eq!(page.history("deleted").len(), 1);

    let folder = desktop.home().join(".local/share/deskhand/conversations");
    for file in std::fs::read_dir(folder).unwrap() {
        let bytes = std::fs::read(file.unwrap().path()).unwrap_or_default();
        assert!(!String::from_utf8_lossy(&bytes).contains("hunter2"));
    }
}
