//! Questions, the indicator and stopping.

use deskhand_testkit::{Desktop, binary, wait_until};
use serde_json::json;

use crate::driver::{BAR, Launcher, with_agent};

const INDICATOR: &str = "deskhand is acting";

#[test]
fn nothing_is_approved_unasked_and_the_indicator_stops_the_turn() {
    let server = format!("[mcp_servers.mine]\ncommand = [{:?}, 'mcp']", binary());
    let (desktop, model) = with_agent(Desktop::start(), "codex", &server);
    let inbox = desktop.inbox();
    let launcher = Launcher::start(&desktop);
    launcher.open("super+j");
    launcher.send("clear out my old mail");
    let mut turn = model.turn();

    // The agent's own question, about another server's tool.
    turn.start_call(
        "mine__find",
        json!({"selector": "button \"Star\"", "app": "inbox"}),
    );
    launcher.shows(&["use mine: find?"]);
    launcher.keyboard_in(BAR);
    desktop.press("ctrl+y");
    assert!(turn.result().contains("Star"));

    let delete = json!({"target": "button \"Delete\""});
    let asked = || {
        launcher.shows(&[r#"click button \"Delete\" in inbox?"#, "Always in inbox"]);
        launcher.keyboard_in(BAR);
    };
    turn.start_call("click", delete.clone());
    asked();
    launcher.send("y");
    desktop.press("BackSpace");
    desktop.press("Escape");
    assert!(turn.result().contains("error[denied]"));
    assert_eq!(inbox.settled("pressed"), [""; 0]);

    let pid = launcher.process.pid().to_string();
    assert!(
        turn.call("see", json!({"app": pid}))
            .contains("error[denied]")
    );

    // The step that is approved is a key, which must go to the app.
    turn.start_call("key", json!({"chords": ["ctrl+d"]}));
    launcher.shows(&["Always in inbox"]);
    launcher.keyboard_in(BAR);
    desktop.press("ctrl+y");
    turn.result();
    assert_eq!(inbox.settled("pressed"), ["Delete"]);

    let text = "long text ".repeat(2000);
    turn.start_call(
        "type",
        json!({"text": text, "into": "textbox \"Subject\"", "keys": true}),
    );
    wait_until("the typing to start", || {
        !inbox.recorded("subject").is_empty()
    });
    let indicator = desktop.wait_for_window(INDICATOR);
    desktop.xdotool(&[
        "mousemove",
        "--window",
        &indicator,
        "280",
        "21",
        "click",
        "1",
    ]);
    launcher.answered("Stopped");
    assert!(inbox.settled("subject").last().unwrap().len() < text.len());
    wait_until("the indicator to go", || !desktop.has_window(INDICATOR));
}
