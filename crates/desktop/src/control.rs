//! Who is calling, and how the user is asked and told.

use std::{fmt, path::PathBuf};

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
    Question(Box<Question>),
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
    /// The user's keys and clicks are being recorded for the flow in this file, or with `None` no
    /// longer. Only the launcher is told, also if it begins to attend meanwhile.
    Watching(Option<PathBuf>),
}

/// A step that waits for the user. `Display` gives all of it on one line.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Question {
    pub id: u64,
    pub session: Option<String>,
    pub app: String,
    /// Such as `click button "Delete"`.
    pub action: String,
    /// The site of the web page. This and the texts below may be empty.
    pub site: String,
    /// The title of the page or window.
    pub document: String,
    /// The names of the record, or of the selected items, that it acts on.
    pub subject: Vec<String>,
    pub recipients: Vec<String>,
    /// The money that the screen shows for it.
    pub amount: String,
    /// What would be typed or sent, or what the screen says will happen.
    pub text: String,
    /// What [`Answer::Always`] would trust. With `None`, that answer holds once and is not offered.
    pub always: Option<Trust>,
}

/// What an answer can trust from now on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Trust {
    /// The question's app, in `[policy] trusted_apps`.
    App,
    /// This site, in `[policy] trusted_sites`.
    Site(String),
}

/// How many names a line of a question lists.
const MAX_NAMES: usize = 8;

impl Question {
    /// What would be done and where, as one sentence.
    pub fn headline(&self) -> String {
        let (action, app) = (&self.action, quote_unless_plain(&self.app));
        match self.site.as_str() {
            "" => format!("Let the agent {action} in {app}?"),
            site => format!("Let the agent {action} on {site} in {app}?"),
        }
    }

    /// What it would be done to, a line for each kind of fact.
    pub fn details(&self) -> Vec<String> {
        let list = |names: &[String]| {
            let quoted = names.iter().take(MAX_NAMES).map(|it| quote_start(it, 200));
            let rest = names.len().saturating_sub(MAX_NAMES);
            let more = (rest > 0).then(|| format!("and {rest} more"));
            Vec::from_iter(quoted.chain(more)).join(", ")
        };
        let one = |text: &str, limit| match text {
            "" => String::new(),
            text => quote_start(text, limit),
        };
        let lines = [
            ("For", list(&self.subject)),
            ("To", list(&self.recipients)),
            ("Amount", one(&self.amount, 40)),
            ("In", one(&self.document, 200)),
            ("Text", one(&self.text, 2000)),
        ];
        (lines.iter().filter(|(_, value)| !value.is_empty()))
            .map(|(label, value)| format!("{label}: {value}"))
            .collect()
    }

    /// Where "always" would hold, such as `in Files` or `on https://example.com`.
    pub fn always_where(&self) -> Option<String> {
        self.always.as_ref().map(|trust| match trust {
            Trust::App => format!("in {}", quote_unless_plain(&self.app)),
            Trust::Site(site) => format!("on {site}"),
        })
    }
}

impl fmt::Display for Question {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.headline())?;
        match self.details().join("; ").as_str() {
            "" => Ok(()),
            details => write!(f, " {details}"),
        }
    }
}

/// The user's answer to a [`Question`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    Once,
    /// Also trusts what [`Question::always`] names.
    Always,
    No,
}
