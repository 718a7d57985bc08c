//! Why an operation failed, and whether anything was sent.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Outcome;

/// The result of an operation.
pub type Result<T> = std::result::Result<T, Error>;

/// Why an operation failed. `Display` gives it as the command line does.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Error {
    pub code: Code,
    /// The cause, near misses and the next step.
    pub message: String,
    /// Whether anything reached the app.
    pub outcome: Outcome,
    /// The routes and waits that the step tried, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tried: Vec<String>,
    /// The step's text was meant for a password field.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub secret: bool,
}

impl std::error::Error for Error {}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "error[{}]: {}", self.code, self.message)?;
        if !self.tried.is_empty() {
            write!(f, "\ntried: {}", self.tried.join("; "))?;
        }
        f.write_str(self.outcome.caution())
    }
}

/// Stable: scripts may depend on these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Code {
    /// Nothing matches. The message lists near misses.
    NotFound,
    /// Several things match. The message lists them.
    Ambiguous,
    /// A ref's element is gone, or shows another item.
    Stale,
    /// The target is disabled, read-only, or behind a modal dialog.
    Disabled,
    /// The app has quit, or there is no such app.
    NoApp,
    Unresponsive,
    NoTree,
    NoPermission,
    NoDisplay,
    Locked,
    /// The target cannot do that, or this desktop cannot.
    Unsupported,
    /// Something lies over the target, or another element took its click.
    Covered,
    /// The policy or the user refused it.
    Denied,
    Stopped,
    /// The user took over, or the focus moved.
    Interrupted,
    Timeout,
    InvalidSelector,
    InvalidArgument,
    InvalidSettings,
    /// A file that was named cannot be read, or is not in the right form.
    InvalidFile,
    /// The agent is missing, not logged in, or has failed.
    Agent,
    /// A recording holds only silence or noise.
    NoSpeech,
    /// The speech model is unknown or damaged, or cannot be downloaded.
    NoModel,
    Failed,
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl Error {
    /// An error before anything was sent.
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self {
            code,
            message: message.into(),
            outcome: Outcome::NotSent,
            tried: Vec::new(),
            secret: false,
        }
    }

    /// A failure that has no code of its own.
    pub fn failed(message: impl fmt::Display) -> Self {
        Self::new(Code::Failed, message.to_string())
    }

    /// A wrong argument.
    pub fn invalid(message: impl fmt::Display) -> Self {
        Self::new(Code::InvalidArgument, message.to_string())
    }

    #[must_use]
    pub fn with_outcome(self, outcome: Outcome) -> Self {
        Self { outcome, ..self }
    }
}

impl From<deskhand_os::Error> for Error {
    fn from(error: deskhand_os::Error) -> Self {
        let code = match error {
            deskhand_os::Error::NoDisplay => Code::NoDisplay,
            deskhand_os::Error::Unresponsive(_) => Code::Unresponsive,
            deskhand_os::Error::Failed(_) => Code::Failed,
        };
        Self::new(code, error.to_string())
    }
}

/// The error of a call that the user has stopped.
pub fn stopped() -> Error {
    Error::new(
        Code::Stopped,
        "the user stopped this. Do not go on until they ask you to",
    )
}

impl From<deskhand_tree::SelectorError> for Error {
    fn from(error: deskhand_tree::SelectorError) -> Self {
        Self::new(Code::InvalidSelector, error.to_string())
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::failed(error)
    }
}
