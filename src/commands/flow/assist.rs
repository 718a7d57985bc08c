//! Handing the rest of a flow that has stopped to the agent.

use std::process::{Command, Stdio};

use deskhand_agent::{Store, data_folder, error::command_error, finish_flow};
use deskhand_chat::Notice;
use deskhand_desktop::{Caller, Client, Result};
use deskhand_flows::{Assessment, Remainder};
use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;

use crate::{commands::block_on, output::Output};

#[derive(Serialize)]
pub struct Assisted {
    /// The agent's turn ended without an error.
    pub finished: bool,
    pub reply: Value,
    #[serde(flatten)]
    pub assessment: Assessment,
}

impl Assisted {
    pub fn passed(&self) -> bool {
        self.finished && self.assessment.passed
    }
}

/// Runs `deskhand ask` on this terminal, and checks what came of it. That command keeps its own
/// deadlines, and asks the user's approval.
pub fn hand_over(mut remainder: Remainder, output: Output) -> Result<Assisted> {
    output.say("Handing the rest to the agent.");
    block_on(async {
        remainder.begin(&Client::new(Caller::Flow)).await;
        Ok(())
    })?;
    let (prompt, start) = (finish_flow(&remainder.brief), Timestamp::now());
    let mut ask = Command::new(std::env::current_exe()?);
    ask.arg("ask")
        .args(output.json.then_some("--json"))
        .args(["--", &prompt]);
    ask.stdout(if output.json {
        Stdio::piped()
    } else {
        Stdio::inherit()
    });
    let ended = ask.spawn()?.wait_with_output()?;
    let session = session_of(&prompt, start).map_err(command_error)?;
    let assessment =
        block_on(async { remainder.assess(&Client::new(Caller::Flow), session).await })?;
    output.say(&assessment);
    Ok(Assisted {
        finished: ended.status.success(),
        reply: serde_json::from_slice(&ended.stdout).unwrap_or_default(),
        assessment,
    })
}

/// The session of the turn that answered this prompt, if one began.
fn session_of(prompt: &str, start: Timestamp) -> std::result::Result<Option<String>, Notice> {
    let store = Store::open(&data_folder()?)?;
    let opening = prompt.lines().next().unwrap_or_default();
    let Some(latest) = store.search(opening, 1)?.pop() else {
        return Ok(None);
    };
    let turn = store.load(&latest.chat)?.and_then(|mut it| it.turns.pop());
    Ok(turn.filter(|it| it.started >= start).map(|it| it.session))
}
