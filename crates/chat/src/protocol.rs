//! What a front end and the agent host say to each other: one JSON value a line.
//!
//! Requests have no replies of their own. The host reports every change as an [`Event`], and
//! [`crate::ChatView`] folds those into what there is to show.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{ChatId, Entry, FrontApp, Notice, Turn};

/// The longest line that either side accepts.
pub const MAX_LINE_BYTES: usize = 4 << 20;

/// What a front end asks of the host.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "request", rename_all = "snake_case")]
pub enum Request {
    /// Starts the chat's agent ahead of a prompt. It installs nothing, and leaves any failure for
    /// the prompt to report.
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
    /// Answers a [`Question`] with the id of one of its choices. `None` refuses.
    Answer {
        chat: ChatId,
        question: u64,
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
    /// Cancels the chat's turn, stops its agent and frees its memory. The conversation stays stored.
    Close { chat: ChatId },
    /// Asks for [`Event::History`]: the newest conversations that hold every word of the query.
    Search { query: String, limit: usize },
    /// Closes the chat, and deletes the conversation and its agents' sessions.
    Delete { chat: ChatId },
}

/// What the host tells a front end.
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
    /// The host has died, and every running turn with it. Its client makes this event, and starts
    /// another host for the next request.
    HostGone {
        notice: Notice,
    },
}

/// A change to one chat.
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
    Questions {
        open: Vec<Question>,
    },
    /// Who answers. `models` is empty until the agent has started.
    Agent {
        agent: String,
        model: Option<String>,
        models: Vec<Named>,
    },
}

/// Asks the user to allow a step, such as the use of a tool that is not pre-approved.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Question {
    pub id: u64,
    /// A whole sentence: `Let the agent use browser: click?`
    pub title: String,
    /// What the step would do, such as a tool's arguments, one a line.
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
