//! What the MCP servers that an agent starts tell the agent host.
//!
//! The host sees a tool's result only as text, which the agent's adapter may have cut or wrapped.
//! So each server sends the facts straight to the host, and waits for them to be acknowledged.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// The name under which agents know deskhand's own MCP server.
pub const OWN_SERVER: &str = "deskhand";
/// How long a server waits for a report to be acknowledged.
pub const REPORT_DEADLINE: Duration = Duration::from_secs(10);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Report {
    /// The server runs for as long as the connection that brought this report stays open.
    Running { server: String },
    /// The server did not start, or has ended.
    Failed { server: String, why: String },
    /// deskhand's own server has finished a call, and is about to answer the agent.
    Called(CallReport),
}

/// What came of one tool call.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CallReport {
    /// With the arguments, this matches the report to the call that the agent has announced.
    pub tool: String,
    pub arguments: Map<String, Value>,
    /// What each of its actions did, such as `Clicked button "Save"`.
    pub actions: Vec<String>,
    /// An outcome that is worth a mention, such as "no change".
    pub remark: Option<String>,
    /// Why it failed, if it did.
    pub error: Option<String>,
    /// The texts that went into password fields, or were meant to.
    pub passwords: Vec<String>,
}
