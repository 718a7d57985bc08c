//! The desktop service.

use serde::{Deserialize, Serialize};

#[derive(Clone)]
pub struct Service {}

impl Service {
    pub(crate) fn duplex(&self) -> tokio::io::DuplexStream {
        tokio::io::duplex(1 << 16).0
    }
}

/// Whose baselines and recording a call belongs to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ClientKey {
    Person,
    Session(String),
    Connection(u64),
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Started {
    Listening,
    AlreadyRunning,
}

pub(crate) fn is_host() -> bool {
    false
}

pub fn declare_host() {}

pub async fn run() -> crate::Result<()> {
    Ok(())
}
