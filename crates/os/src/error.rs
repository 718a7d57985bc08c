//! What can go wrong in a call to the system.

pub type Result<T> = std::result::Result<T, Error>;

/// Each holds the cause and the remedy.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    NoDisplay(&'static str),
    #[error("{0}")]
    Unresponsive(&'static str),
    #[error("{0}")]
    Failed(String),
}
