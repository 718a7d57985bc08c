//! What a client and the service say to each other: one JSON value a line.
//!
//! The client's first line is a `hello`. Its form never changes, so that any version can ask an
//! older one to make way. The socket is `service-<display>.sock` in the runtime folder.

use std::{path::PathBuf, time::Duration};

use deskhand_os::Finding;
use deskhand_tree::{App, InstalledApp};
use serde::{Deserialize, Serialize};

use crate::{
    Answer, Attendant, Caller, Event, Operation, Reply, Result,
    recording::{RecorderRequest, Recording},
};

pub const SOCKET: &str = "service";
/// The release of deskhand. A client of a newer one replaces a service that is not busy.
pub const RELEASE: &str = env!("CARGO_PKG_VERSION");
/// The version of these messages. It goes up when a client of the version before could no longer
/// understand the service or be understood. Until then, clients of older releases are served.
pub const PROTOCOL: u32 = 1;
pub const MAX_REQUEST_BYTES: usize = 1 << 20;
/// While a call is open the service shows this often that it is alive.
pub const HEARTBEAT: Duration = Duration::from_secs(1);

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToService {
    Hello {
        /// The client's [`RELEASE`].
        version: String,
        /// The client's [`PROTOCOL`].
        #[serde(default)]
        protocol: u32,
        /// A service of an older release should make way.
        #[serde(default)]
        replace: bool,
    },
    /// The second line.
    Introduce {
        caller: Caller,
        settings: Option<PathBuf>,
        /// The folder that the client's relative paths start in.
        #[serde(default)]
        folder: Option<PathBuf>,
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
pub enum Request {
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
pub enum ToClient {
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
pub enum Response {
    Reply(Reply),
    Front(Option<App>),
    Installed(Vec<InstalledApp>),
    Findings(Vec<Finding>),
    Recorder(Recording),
    Since(Option<Duration>),
    Done,
}

pub fn line(message: &impl Serialize) -> Result<String> {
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
