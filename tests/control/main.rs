//! The user stays in control of what an agent does and sees. The tests play the agent over MCP.

#![cfg(target_os = "linux")]

mod approval;
mod consent;
mod elicitation;
mod keyboard;
mod limits;
mod masks;
mod routes;
mod secrets;
mod socket;
mod stop;
mod unread;

use deskhand_testkit::{Desktop, Inbox, Mcp, ToolReply};
use serde_json::{Value, json};

/// A desktop with these settings, and the recording app in front.
fn start(settings: &str) -> (Desktop, Inbox) {
    let desktop = Desktop::start();
    desktop.configure(settings);
    let inbox = desktop.inbox();
    desktop.see_until("inbox", r#"button "Delete""#);
    (desktop, inbox)
}

/// An MCP client that can put questions to its user.
fn attended(desktop: &Desktop, options: &[&str]) -> Mcp {
    desktop.mcp_with(&mut desktop.mcp_server(options), json!({"elicitation": {}}))
}

fn answer(agent: &mut Mcp, question: &Value, answer: &str) {
    agent.respond(
        question,
        json!({"action": "accept", "content": {"answer": answer}}),
    );
}

#[track_caller]
fn assert_error(reply: &ToolReply, code: &str) {
    assert!(
        reply.is_error && reply.text.contains(&format!("[{code}]")),
        "expected {code}: {}",
        reply.text
    );
}

/// The middle of the first match, as the user's own `find` gives it.
#[track_caller]
fn middle(desktop: &Desktop, app: &str, selector: &str) -> (i64, i64) {
    let found = desktop.json(&["find", selector, "--app", app]);
    let side = |name: &str| {
        found["matches"][0]["bounds"][name]
            .as_f64()
            .expect("bounds") as i64
    };
    (
        side("x") + side("width") / 2,
        side("y") + side("height") / 2,
    )
}
