//! Who is calling, and how the user is asked and told.

use std::fmt;

use deskhand_tree::text::{quote_start, quote_unless_plain};
use serde::{Deserialize, Serialize};

/// On whose behalf a client calls, which decides whether the policy binds it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Caller {
    /// The user's own calls, which the policy does not question. They all count as one client.
    Person,
    /// A flow that the user started: not questioned, but shown as acting, and it can be stopped.
    Flow,
    /// An MCP client. `session` ties it to a conversation of deskhand's own.
    Agent { session: Option<String> },
}

/// Where questions can be put to the user. The first of these that is present gets them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Attendant {
    /// Hears of every client. Its process's windows are closed to agents.
    Launcher,
    /// Hears of the agent with this session.
    Terminal { session: String },
    /// Hears of this client's own calls.
    Client,
}

/// What an [`Attendant`] is told.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    Question(Question),
    /// The question needs no answer any more.
    Withdrawn {
        question: u64,
    },
    /// An agent or a flow is about to act in this app.
    /// With `screen`, the step uses the pointer or pixels, so nothing may cover the app.
    Acting {
        app: String,
        pid: u32,
        session: Option<String>,
        screen: bool,
    },
    /// None has acted for a few seconds.
    Idle,
    /// The user asked for a stop: cancel the turn.
    Stopped,
}

/// A step that waits for the user. `Display` gives it as a sentence.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Question {
    pub id: u64,
    pub session: Option<String>,
    pub app: String,
    /// Such as `click button "Delete"`.
    pub action: String,
    /// What would be typed, or what the dialog around the control says. May be empty.
    pub text: String,
}

impl fmt::Display for Question {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Let the agent {} in {}?",
            self.action,
            quote_unless_plain(&self.app)
        )?;
        if !self.text.is_empty() {
            write!(f, " Text: {}", quote_start(&self.text, 2000))?;
        }
        Ok(())
    }
}

/// The user's answer to a [`Question`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    Once,
    /// Adds the app to `[policy] trusted_apps`.
    Always,
    No,
}
