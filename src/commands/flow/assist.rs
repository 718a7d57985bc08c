//! Handing the rest of a flow that has stopped to the agent.

use std::process::{Command, Stdio};

use deskhand_desktop::Result;
use serde::Serialize;
use serde_json::Value;

use crate::output::Output;

#[derive(Serialize)]
pub struct Assisted {
    /// The agent's turn ended without an error.
    pub finished: bool,
    pub reply: Value,
}

/// Runs `deskhand ask` on this terminal. It keeps its own deadlines, and asks the user's approval.
pub fn hand_over(prompt: &str, output: Output) -> Result<Assisted> {
    output.say("Handing the rest to the agent.");
    let mut ask = Command::new(std::env::current_exe()?);
    ask.arg("ask")
        .args(output.json.then_some("--json"))
        .args(["--", prompt]);
    ask.stdout(if output.json {
        Stdio::piped()
    } else {
        Stdio::inherit()
    });
    let ended = ask.spawn()?.wait_with_output()?;
    let reply = serde_json::from_slice(&ended.stdout).unwrap_or_default();
    Ok(Assisted {
        finished: ended.status.success(),
        reply,
    })
}
