//! An operation's line in the log.

use deskhand_desktop::{
    Caller, Operation, Outcome, Reply, Result,
    log::{Entry, FORMAT_VERSION},
};

use crate::{policy::Policy, progress::Attempt};

/// It names no control of an app that is off limits to agents.
pub fn log_entry(
    caller: &Caller,
    policy: &Policy,
    operation: &Operation,
    attempt: &Attempt,
    result: &Result<Reply>,
) -> Entry {
    let (mut summary, outcome, bytes) = match result {
        Ok(reply @ Reply::Acted(acted)) => (
            acted.summary.clone(),
            acted.outcome.to_string(),
            reply.to_string().len(),
        ),
        Ok(reply) => (String::new(), "ok".into(), reply.to_string().len()),
        Err(error) => (
            match (attempt.intent.as_str(), error.outcome) {
                ("", _) => String::new(),
                (intent, Outcome::NotSent) => format!("Did not {intent}"),
                (intent, _) => format!("Tried to {intent}"),
            },
            error.code.to_string(),
            error.to_string().len(),
        ),
    };
    if attempt
        .app
        .as_ref()
        .is_some_and(|app| policy.is_off_limits(app))
    {
        summary.clear();
    }
    let caller = match caller {
        Caller::Person => "person",
        Caller::Flow => "flow",
        Caller::Agent { .. } => "agent",
    };
    Entry {
        version: FORMAT_VERSION,
        time: jiff::Timestamp::now(),
        caller: caller.into(),
        operation: operation.name().into(),
        app: attempt
            .app
            .as_ref()
            .map(|app| app.name.clone())
            .unwrap_or_default(),
        summary,
        result: outcome,
        bytes,
        pixels: attempt.pixels && result.is_ok(),
    }
}
