//! The desktop service's questions, stops and secrets, as they reach `ask`'s terminal.

use deskhand_testkit::{Desktop, find_ref};
use serde_json::json;

use crate::{assert_holds, read_until, start, type_line};

#[test]
fn a_risky_step_is_asked_in_the_terminal_and_a_stop_cancels_the_turn() {
    let (desktop, model) = start("claude", "");
    let inbox = desktop.inbox();
    desktop.see_until("inbox", "button \"Delete\"");

    let (mut turn, mut ask) =
        desktop.start_ask(&model, &["enter hunter2-secret, then hunter2 again"]);
    let outline = turn.ok("see", json!({}));
    let field = find_ref(&outline, "\"PIN\"");
    turn.ok("set", json!({"target": field, "value": "hunter2-secret"}));
    inbox.wait_for("pin", "hunter2-secret");
    let step = format!("set {field} 'hunter2 again'");
    turn.ok("batch", json!({"steps": ["apps", step]}));
    turn.write("I entered hunter2-secret.");
    let delete = json!({"target": find_ref(&outline, "button \"Delete\"")});

    turn.start_call("click", delete.clone());
    let question = read_until(&mut ask, "[N] no:");
    assert_holds(&question, &["button \"Delete\"", "always in inbox"]);
    type_line(&mut ask, "");
    assert_holds(&turn.result(), &["error[denied]"]);
    assert!(inbox.settled("pressed").is_empty());

    turn.start_call("click", delete.clone());
    read_until(&mut ask, "[N] no:");
    type_line(&mut ask, "y");
    assert_holds(&turn.result(), &["Clicked"]);

    turn.start_call("click", delete);
    read_until(&mut ask, "[N] no:");
    desktop.ok(&["stop"]);
    read_until(&mut ask, "Cancelled");
    let output = ask.output();
    assert_eq!(output.code, Some(1));
    assert_eq!(output.stdout, "I entered hunter2-secret.\n");
    assert_eq!(inbox.settled("pressed"), ["Delete"]);

    let shown = desktop.ok(&["history", "show"]);
    assert_holds(&shown, &["> enter ••••, then ••••", "I entered ••••."]);
    // The app has it.
    let mut files = desktop.files_with("hunter2");
    files.retain(|file| file.contains("deskhand/") || file.contains(".claude"));
    assert_eq!(files, [""; 0]);
}

#[test]
fn a_password_is_masked_however_the_adapter_passes_the_reply_on() {
    let desktop = Desktop::start();
    let script = desktop.write("agent.py", include_str!("garbling_agent.py"));
    desktop.configure(&format!(
        "agent = 'garbling'\nagents.garbling.command = ['python3', {script:?}]"
    ));
    let inbox = desktop.inbox();
    desktop.see_until("inbox", "\"PIN\"");
    for how in ["cut", "wrapped", "hidden"] {
        let pin = format!("hunter2-{how}");
        desktop.ok(&["ask", how, "enter", &pin]);
        inbox.wait_for("pin", pin.as_str());
        let shown = desktop.ok(&["history", "show"]);
        assert_holds(&shown, &[&format!("> {how} enter ••••"), "It is ••••."]);
        let step = shown.lines().find(|line| line.starts_with("✓ Set"));
        assert_eq!(
            step.is_some_and(|it| it.contains("PIN")),
            how != "hidden",
            "{shown}"
        );
        let mut files = desktop.files_with("hunter2");
        files.retain(|file| file.contains("deskhand/"));
        assert_eq!(files, [""; 0]);
    }
}
