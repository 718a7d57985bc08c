//! What deskhand itself has to tell the user, as opposed to what the agent says.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A message for the user and, for an error, what to do about it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}{}", remedy.as_ref().map(|remedy| format!(" {remedy}")).unwrap_or_default())]
pub struct Notice {
    pub level: Level,
    pub code: Code,
    pub message: String,
    pub remedy: Option<String>,
}

impl Notice {
    pub fn info(code: Code, message: impl Into<String>) -> Self {
        Self {
            level: Level::Info,
            ..Self::failure(code, message)
        }
    }

    pub fn error(code: Code, message: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self {
            remedy: Some(remedy.into()),
            ..Self::failure(code, message)
        }
    }

    /// Makes an error that has no remedy apart from its message.
    pub fn failure(code: Code, message: impl Into<String>) -> Self {
        Self {
            level: Level::Error,
            code,
            message: message.into(),
            remedy: None,
        }
    }

    pub fn is_error(&self) -> bool {
        self.level == Level::Error
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Info,
    Error,
}

/// What a notice is about. The names are stored, and scripts read them, so they never change.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    /// Another agent has taken the conversation over.
    AgentChanged,
    AgentCrashed,
    /// The agent ignored a cancel, and was killed.
    AgentEnded,
    AgentFailed,
    /// The agent's command cannot be run.
    AgentMissing,
    /// A message from the agent's adapter.
    AgentNotice,
    AgentUnresponsive,
    /// The file that was given is not a Google OAuth client.
    BadClient,
    /// The host could not read a request.
    BadRequest,
    BadSettings,
    /// The conversation has a turn running in another process.
    Busy,
    EmptyPrompt,
    /// A failure that has no code of its own.
    Failed,
    HostGone,
    /// A set-up lacks something that only the user can give.
    Incomplete,
    InstallFailed,
    /// The process that ran the turn died.
    Interrupted,
    Io,
    KeyRefused,
    NoAnswer,
    NoNode,
    NoPython,
    /// `deskhand doctor` could not finish checking the agent.
    NotChecked,
    /// A remark that has no code of its own.
    Note,
    NotFound,
    NotInstalled,
    NotLoggedIn,
    /// A queued follow-up was dropped.
    NotSent,
    QueueFull,
    /// An MCP server does not work.
    ServerFailed,
    /// An agent still has its own transcript of a deleted conversation.
    SessionKept,
    /// An agent could not resume its session.
    SessionLost,
    Stopped,
    StoreFailed,
    StoreTooNew,
    TooLong,
    /// The agent ended its turn before the task was done.
    Unfinished,
    UnknownAgent,
    UnknownModel,
    /// A code that another version of deskhand stored.
    #[serde(untagged)]
    Other(String),
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::Entry;

    #[test]
    fn a_stored_notice_keeps_its_code_whether_or_not_that_is_known() {
        for (name, code) in [
            ("not_logged_in", Code::NotLoggedIn),
            ("out_of_cheese", Code::Other("out_of_cheese".into())),
        ] {
            let stored = json!({
                "kind": "notice", "level": "info", "code": name, "message": "Hm.", "remedy": null,
            });
            assert_eq!(code.to_string(), name);
            let entry: Entry = serde_json::from_value(stored.clone()).unwrap();
            assert_eq!(entry, Entry::Notice(Notice::info(code, "Hm.")));
            assert_eq!(json!(entry), stored);
        }
    }
}
