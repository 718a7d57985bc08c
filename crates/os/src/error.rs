//! What can go wrong in a call to the system.

use crate::session::NO_DISPLAY;

pub type Result<T> = std::result::Result<T, Error>;

/// Each holds the cause and the remedy.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{}. {}", NO_DISPLAY.0, NO_DISPLAY.1)]
    NoDisplay,
    #[error("{0}")]
    Unresponsive(&'static str),
    #[error("{0}")]
    Failed(String),
}
