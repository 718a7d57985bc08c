//! Reports each call to the agent host, when the agent is one that deskhand itself has started.

use std::path::PathBuf;

use deskhand_chat::{CallReport, OWN_SERVER, REPORT_DEADLINE, Report};
use deskhand_desktop::{Error, Operation, Outcome, Reply, Result};
use deskhand_os::ipc::{Address, Lines, Stream};

pub struct Host {
    address: Address,
    /// Shows the host that this server is alive.
    _running: Lines<Stream>,
}

impl Host {
    /// Connects to the host at this address. A server must not go on without it, since the host
    /// would not learn which texts are passwords.
    pub async fn connect(address: PathBuf) -> Result<Self> {
        let (address, server) = (Address::at(address), OWN_SERVER.into());
        let running = address
            .tell(&Report::Running { server }, REPORT_DEADLINE)
            .await;
        let unreachable = |error| Error::failed(format!("cannot reach the agent host: {error}"));
        Ok(Self {
            _running: running.map_err(unreachable)?,
            address,
        })
    }

    /// Sends the report, and waits until the host has it.
    pub(crate) async fn report(&self, report: CallReport) {
        // A host that has died stores nothing more, and one that is late still erases.
        let _ = (self.address.tell(&Report::Called(report), REPORT_DEADLINE)).await;
    }
}

/// Adds what came of an operation to a report.
pub(crate) fn note(
    report: &mut CallReport,
    operation: &Operation,
    result: std::result::Result<&Reply, &Error>,
) {
    let is_secret = match (operation, result) {
        (Operation::Batch(batch), Ok(Reply::Batch(done))) => {
            let results = done.steps.iter().map(Ok).chain(done.error.iter().map(Err));
            for (step, result) in batch.clone().flatten().iter().zip(results) {
                note(report, &step.operation, result);
            }
            false
        }
        (_, Ok(Reply::Acted(acted))) => {
            report.actions.push(acted.summary.clone());
            report.remark = report.remark.take().or(remark(acted.outcome));
            acted.secret
        }
        (_, Ok(Reply::Skipped(cause))) => cause.secret,
        (_, Ok(_)) => false,
        (_, Err(error)) => {
            report.error = Some(error.message.clone());
            error.secret
        }
    };
    if is_secret && let Some(text) = operation.clone().text_mut() {
        // Keys may have gone on into other fields, and then only some of the parts are passwords.
        let known = match result {
            Ok(Reply::Acted(acted)) => &acted.secret_parts[..],
            _ => &[],
        };
        let text = text.replace("\r\n", "\n");
        let parts = text.split(['\t', '\n', '\r']).zip(0..);
        let secret =
            parts.filter(|(part, at)| !part.is_empty() && (known.is_empty() || known.contains(at)));
        report
            .passwords
            .extend(secret.map(|(part, _)| part.to_owned()));
    }
}

fn remark(outcome: Outcome) -> Option<String> {
    let remark = match outcome {
        Outcome::Changed => return None,
        Outcome::NoChange => "no change",
        Outcome::Unknown => "it may not have happened",
        Outcome::NotSent => "nothing was sent",
    };
    Some(remark.into())
}

#[cfg(test)]
mod tests {
    use deskhand_desktop::reply::Steps;
    use serde_json::{from_value, json};

    use super::*;

    fn acted(summary: &str, outcome: &str, secret: bool) -> Reply {
        let acted = json!({
            "summary": summary, "outcome": outcome, "secret": secret,
            "app": {"name": "Bank", "id": "bank", "pid": 1}, "changes": [],
        });
        Reply::Acted(from_value(acted).unwrap())
    }

    #[test]
    fn only_what_was_meant_for_a_password_field_is_a_password() {
        let batch = json!({"op": "batch", "steps": [
            {"op": "type", "text": "Ada"},
            {"op": "set", "target": "e1", "value": 123456},
            {"op": "type", "text": "hunter2\n"},
            {"op": "set", "target": "e1", "secret": "mail"},
            "type swordfish",
            "type never-tried",
        ]});
        let steps = vec![
            acted("Typed", "changed", false),
            acted("Set PIN", "no_change", true),
            acted("Typed", "unknown", true),
            acted("Set PIN", "changed", true),
        ];
        let mut error = Error::failed("it has closed");
        error.secret = true;
        let (error, mut report) = (Some(error), CallReport::default());
        let reply = Reply::Batch(Steps {
            steps,
            error,
            ..Steps::default()
        });
        note(&mut report, &from_value(batch).unwrap(), Ok(&reply));
        assert_eq!(report.passwords, ["123456", "hunter2", "swordfish"]);
        assert_eq!(report.actions, ["Typed", "Set PIN", "Typed", "Set PIN"]);
        assert_eq!(report.remark.unwrap(), "no change");
        assert_eq!(report.error.unwrap(), "it has closed");
    }
}
