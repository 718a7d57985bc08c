//! The user can end an agent's input at any moment.

use std::collections::BTreeSet;

use deskhand_testkit::{Desktop, Inbox, Mcp, wait_until};
use serde_json::json;

use crate::{assert_error, attended, start};

/// Key events already on their way when the stop arrives.
const A_FEW: usize = 20;

fn start_typing(desktop: &Desktop, inbox: &Inbox) -> (Mcp, u64) {
    let before = inbox.settled("subject").len();
    let mut agent = desktop.mcp();
    let call = agent.start_call(
        "type",
        json!({"text": "Lorem ipsum dolor sa".repeat(250), "keys": true}),
    );
    wait_until("typing to start", || {
        inbox.recorded("subject").len() > before
    });
    (agent, call)
}

/// The keys that the app got after the one with this code.
fn keys_after(inbox: &Inbox, code: &str) -> usize {
    let keys = inbox.settled("down");
    keys.iter()
        .rev()
        .position(|key| key == code)
        .expect("the key arrived")
}

#[test]
fn escape_ends_long_typing_within_a_few_characters() {
    const ESCAPE: &str = "9";
    let (desktop, inbox) = start("");
    // The agent's own Escape is an ordinary key.
    let mut agent = desktop.mcp();
    agent.ok("key", json!({"chords": ["Escape", "End"]}));
    agent.ok("key", json!({"chords": ["End"]}));

    let (mut agent, call) = start_typing(&desktop, &inbox);
    desktop.press("Escape");
    assert_error(&agent.finish_call(call), "stopped");
    assert!(
        keys_after(&inbox, ESCAPE) <= A_FEW,
        "{}",
        keys_after(&inbox, ESCAPE)
    );
    assert_eq!(inbox.held_keys(), BTreeSet::new());
}

#[test]
fn the_stop_command_ends_long_typing_and_what_the_agent_tries_next() {
    let (desktop, inbox) = start("");
    let (mut agent, call) = start_typing(&desktop, &inbox);
    desktop.ok(&["stop"]);
    let at_stop = inbox.settled("subject").len();

    assert_error(&agent.finish_call(call), "stopped");
    let typed = inbox.settled("subject").len();
    assert!(
        typed < 5000 && typed - at_stop <= A_FEW,
        "{at_stop}, then {typed}"
    );
    assert_eq!(inbox.held_keys(), BTreeSet::new());

    // An agent that is between two steps has no call to end, so its next one is refused.
    let mut between = desktop.mcp();
    between.ok("click", json!({"target": r#"button "Star""#}));
    desktop.ok(&["stop"]);
    let planned =
        [(); 2].map(|()| between.start_call("click", json!({"target": r#"button "Star""#})));
    for call in planned {
        assert_error(&between.finish_call(call), "stopped");
    }
    assert_eq!(inbox.settled("pressed"), ["Star"]);
    wait_until("a later wish to be obeyed", || {
        !between.call("key", json!({"chords": ["End"]})).is_error
    });
}

#[test]
fn a_stop_withdraws_a_question_and_a_late_yes_does_nothing() {
    let (desktop, inbox) = start("");
    let mut agent = attended(&desktop, &[]);
    let call = agent.start_call("click", json!({"target": r#"button "Delete""#}));
    let question = agent.next_request();
    desktop.ok(&["stop"]);
    assert_error(&agent.finish_call(call), "stopped");
    crate::answer(&mut agent, &question, "once");
    wait_until("the client to be told to close its form", || {
        agent.ok("apps", json!({}));
        agent.transcript.contains("notifications/cancelled")
    });
    inbox.assert_untouched();
}

#[test]
fn typing_yields_when_the_user_types_or_turns_to_another_window() {
    let (desktop, inbox) = start("");
    let other = desktop.inbox_as("drafts", "Drafts", "No drafts");
    let window = desktop.wait_for_window("Drafts");
    desktop.focus("Inbox");

    let (mut agent, call) = start_typing(&desktop, &inbox);
    desktop.xdotool(&["windowactivate", &window]);
    assert_error(&agent.finish_call(call), "interrupted");
    let strays = other.settled("subject");
    assert!(strays.len() <= 1, "{strays:?}");

    const F9: &str = "75";
    desktop.focus("Inbox");
    let (mut agent, call) = start_typing(&desktop, &inbox);
    desktop.press("F9");
    assert_error(&agent.finish_call(call), "interrupted");
    assert!(keys_after(&inbox, F9) <= A_FEW);
    assert_eq!(inbox.held_keys(), BTreeSet::new());
}
