//! What a client and the service say to each other: one JSON value a line.
//!
//! The client's first line is a `hello`. Its form never changes, so that any version can ask an
//! older one to make way. The socket is `service-<display>.sock` in the runtime folder.

use std::{path::PathBuf, time::Duration};

use deskhand_platform::{App, Finding, InstalledApp};
use serde::{Deserialize, Serialize};

use crate::{
    Answer, Attendant, Caller, Event, Operation, Reply, Result,
    flows::{RecorderReply, RecorderRequest},
};

pub(crate) const SOCKET: &str = "service";
pub(crate) const VERSION: &str = env!("CARGO_PKG_VERSION");
pub(crate) const MAX_REQUEST_BYTES: usize = 1 << 20;
/// While a call is open the service shows this often that it is alive.
pub(crate) const HEARTBEAT: Duration = Duration::from_secs(1);

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ToService {
    Hello {
        version: String,
        /// A service of an older version should make way.
        #[serde(default)]
        replace: bool,
    },
    /// The second line.
    Introduce {
        caller: Caller,
        settings: Option<PathBuf>,
        attendant: Option<Attendant>,
    },
    Call {
        id: u64,
        request: Box<Request>,
    },
    Cancel {
        id: u64,
    },
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Request {
    Run(Operation),
    Front,
    Installed,
    Diagnose,
    ReturnPointer,
    Attend(Attendant),
    Answer { question: u64, answer: Answer },
    Typing(bool),
    SinceUserKey,
    Stop,
    Resume,
    Recorder(RecorderRequest),
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ToClient {
    Welcome,
    /// The service is ending; start another.
    Retiring,
    /// The line was not understood or the client is too old, and the connection ends.
    Refused(String),
    Working,
    Done {
        id: u64,
        result: Box<Result<Response>>,
    },
    Event(Event),
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Response {
    Reply(Reply),
    Front(Option<App>),
    Installed(Vec<InstalledApp>),
    Findings(Vec<Finding>),
    Recorder(RecorderReply),
    Since(Option<Duration>),
    Done,
}

pub(crate) fn line(message: &impl Serialize) -> Result<String> {
    serde_json::to_string(message).map_err(crate::Error::invalid)
}

#[cfg(test)]
mod tests {
    use deskhand_tree::{Node, Range, Role};

    use super::*;

    #[test]
    fn a_control_without_an_upper_limit_can_be_sent() {
        let stepper = Node {
            range: Some(Range {
                min: 0.0,
                max: f64::INFINITY,
            }),
            ..Node::new(Role::SpinButton, "Copies")
        };
        let received: Node = serde_json::from_str(&line(&stepper).unwrap()).unwrap();
        assert_eq!(received, Node::new(Role::SpinButton, "Copies"));
    }
}
