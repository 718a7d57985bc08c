//! The parts of a conversation. These are stored as JSON, so their serialized form must not change.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::Notice;

/// Identifies a conversation. The front end chooses it, so a new chat needs no round trip. Nothing
/// is stored until the first prompt.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ChatId(pub String);

impl ChatId {
    pub fn random() -> Self {
        Self(random_id())
    }
}

impl fmt::Display for ChatId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Makes twelve hexadecimal digits: unique among one user's chats, and short enough to type.
pub fn random_id() -> String {
    format!("{:012x}", fastrand::u64(..1 << 48))
}

/// The app that the user was looking at when they asked.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FrontApp {
    pub name: String,
    pub pid: u32,
    pub window: Option<String>,
}

/// One item of a transcript.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Entry {
    Prompt {
        text: String,
        front: Option<FrontApp>,
    },
    /// Markdown.
    Answer {
        text: String,
    },
    Tool(ToolCall),
    /// The agent's plan. A turn has at most one, which is replaced as the work goes on.
    Plan {
        steps: Vec<PlanStep>,
    },
    Notice(Notice),
}

/// One use of a tool, in words for the user.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    /// One line: `Clicking "Save"` while it runs, `Clicked button "Save"` afterwards.
    pub title: String,
    pub status: Status,
    /// One line on why it failed, or on an outcome worth knowing, such as "no change".
    pub detail: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlanStep {
    pub text: String,
    pub status: Status,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Pending,
    Running,
    Done,
    Failed,
}

impl Status {
    pub fn is_finished(self) -> bool {
        matches!(self, Self::Done | Self::Failed)
    }
}

/// A prompt and all that the agent did about it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Turn {
    /// The index of its [`Entry::Prompt`].
    pub prompt: usize,
    pub agent: String,
    /// The value of the agent's `deskhand mcp --session`. Together with the start and end times, it
    /// identifies this turn's actions in the desktop service's record.
    pub session: String,
    pub started: Timestamp,
    pub end: Option<TurnEnd>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct TurnEnd {
    pub at: Timestamp,
    pub outcome: Outcome,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Done,
    Cancelled,
    /// An [`Entry::Notice`] says why.
    Failed,
}
