//! What a front end and the agent host say to each other: one JSON value a line.
//!
//! Requests have no replies of their own. The host reports every change as an [`Event`], and
//! [`crate::ChatView`] folds those into what there is to show.

use std::fmt;
use std::hash::{BuildHasher, RandomState};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// The longest line that either side accepts.
pub const MAX_LINE_BYTES: usize = 4 << 20;
/// The longest prompt.
pub(crate) const MAX_PROMPT_BYTES: usize = 64 << 10;
/// How many follow-ups can wait while a turn runs.
pub(crate) const MAX_QUEUED: usize = 10;

/// Names a conversation. The front end makes it up, so a new chat needs no round trip; nothing is
/// stored until the first prompt.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ChatId(pub String);

impl ChatId {
    pub fn random() -> Self {
        Self(random_name())
    }
}

impl fmt::Display for ChatId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Twelve hexadecimal digits: unique among one user's chats, and short enough to type.
pub(crate) fn random_name() -> String {
    let bits = RandomState::new().hash_one(Timestamp::now());
    format!("{:012x}", bits >> 16)
}

/// The app that the user was looking at when they asked.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FrontApp {
    pub name: String,
    pub pid: u32,
    pub window: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "request", rename_all = "snake_case")]
pub enum Request {
    /// Starts the chat's agent ahead of a prompt. Installs nothing and keeps quiet about failures,
    /// which the prompt will report.
    Warm { chat: ChatId },
    /// Starts a turn, or joins the queue while one runs.
    Prompt {
        chat: ChatId,
        text: String,
        front: Option<FrontApp>,
    },
    /// Takes a follow-up out of the queue.
    Unqueue { chat: ChatId, index: usize },
    /// Ends the running turn and drops the queue.
    Cancel { chat: ChatId },
    /// Answers a [`Permission`] with one of its choices; none refuses.
    Answer {
        chat: ChatId,
        permission: u64,
        choice: Option<String>,
    },
    /// Picks who answers from the next turn on. No model means the agent's default.
    Choose {
        chat: ChatId,
        agent: String,
        model: Option<String>,
    },
    /// Sends the whole chat again, starting with [`Update::Reset`].
    Open { chat: ChatId },
    /// Cancels the chat's turn, lets its agent go and frees it. The conversation stays stored.
    Close { chat: ChatId },
    /// Asks for [`Event::History`]: the newest conversations that hold every word of the query.
    Search { query: String, limit: usize },
    /// Closes the chat, and deletes the conversation and its agents' sessions.
    Delete { chat: ChatId },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    /// The first event of every host.
    Ready {
        agents: Vec<Named>,
        default_agent: String,
        /// The conversation that was last added to.
        latest: Option<ChatId>,
    },
    Chat {
        chat: ChatId,
        update: Update,
    },
    History {
        query: String,
        chats: Vec<Summary>,
    },
    Deleted {
        chat: ChatId,
    },
    /// A failure that belongs to no chat.
    Problem {
        notice: Notice,
    },
    /// Made by [`crate::HostClient`] when the host has died, and every running turn with it. The
    /// next request starts another.
    HostGone {
        notice: Notice,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Update {
    /// Forget all about this chat: it is about to be sent from its start.
    Reset,
    /// Adds the entry at `index`, or replaces it.
    Entry {
        index: usize,
        entry: Entry,
    },
    /// More text for the [`Entry::Answer`] at `index`.
    Text {
        index: usize,
        text: String,
    },
    /// A turn has started or, with its `end`, is over.
    Turn {
        turn: Turn,
    },
    /// What a turn is waiting for, such as "Installing Claude Code"; none once it is under way.
    Progress {
        text: Option<String>,
    },
    Queue {
        prompts: Vec<String>,
    },
    /// All the questions that are open, oldest first.
    Permissions {
        open: Vec<Permission>,
    },
    /// Who answers. `models` is empty until the agent has started.
    Agent {
        agent: String,
        model: Option<String>,
        models: Vec<Named>,
    },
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
    /// A turn has at most one, which is replaced as the agent goes.
    Plan {
        steps: Vec<PlanStep>,
    },
    Notice(Notice),
}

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

/// Something that deskhand itself has to tell the user.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}{}", remedy.as_ref().map(|remedy| format!(" {remedy}")).unwrap_or_default())]
pub struct Notice {
    pub level: Level,
    /// Stable, for scripts: `not_logged_in`, `agent_crashed`, `session_lost`, ...
    pub code: String,
    pub message: String,
    pub remedy: Option<String>,
}

impl Notice {
    pub fn info(code: &str, message: impl Into<String>) -> Self {
        Self {
            level: Level::Info,
            code: code.into(),
            message: message.into(),
            remedy: None,
        }
    }

    pub fn error(code: &str, message: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self {
            level: Level::Error,
            code: code.into(),
            message: message.into(),
            remedy: Some(remedy.into()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Info,
    Error,
}

/// A prompt and all that the agent did about it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Turn {
    /// The index of its [`Entry::Prompt`].
    pub prompt: usize,
    pub agent: String,
    /// The tag of the agent's `deskhand mcp --session`. With the two times it picks this turn's
    /// actions out of the desktop service's record.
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

/// The agent wants to use a tool that is not pre-approved.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Permission {
    pub id: u64,
    pub title: String,
    /// The tool's arguments, a line each.
    pub detail: String,
    pub choices: Vec<Choice>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    pub id: String,
    pub label: String,
    pub kind: ChoiceKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ChoiceKind {
    AllowOnce,
    AllowAlways,
    Reject,
}

/// An agent or a model, for a picker.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Named {
    pub id: String,
    pub label: String,
}

/// A stored conversation, for a list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub chat: ChatId,
    pub title: String,
    pub agent: String,
    pub updated: Timestamp,
}
