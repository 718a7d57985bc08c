//! Handing the rest of a flow that has stopped to the agent.

use std::process::{Command, Stdio};

use deskhand_desktop::{Code, Result};
use deskhand_flows::{Report, Status, Stored, Values};
use serde::Serialize;
use serde_json::{Value, json};

use crate::output::Output;

#[derive(Serialize)]
pub struct Assisted {
    /// The agent's turn ended without an error.
    pub finished: bool,
    pub reply: Value,
}

/// None where the user or the policy ended the flow, or where a step may be half done.
pub fn prompt(stored: &Stored, report: &Report, given: &Values) -> Option<String> {
    let halt = report
        .halt()
        .filter(|halt| halt.status == Status::Stopped)?;
    let error = halt.error.as_ref()?;
    if matches!(error.code, Code::Stopped | Code::Interrupted | Code::Denied) {
        return None;
    }
    let flow = &stored.flow;
    let mut values = flow.values(given).ok()?;
    values.retain(|name, _| !flow.parameters[name].secret);
    let remaining: Vec<Value> = flow.steps[halt.number - 1..].iter().map(|step| {
        let step = step.filled(&values);
        json!({ "do": step.operation, "expect": step.checks.expect, "expect_gone": step.checks.expect_gone })
    }).collect();
    let facts = json!({
        "flow": report.name, "description": flow.description, "app": flow.app,
        "steps_done": halt.number - 1, "why_it_stopped": error.message, "remaining_steps": remaining,
    });
    Some(deskhand_agent::finish_flow(&facts))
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
