//! A time limit and a stop signal in one.

use std::time::Duration;

use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::{Error, ErrorKind, Result};

/// Bounds every call to another process. [`check`](Self::check) it before each side effect.
#[derive(Clone, Debug)]
pub struct Deadline {
    end: Instant,
    stop: CancellationToken,
}

impl Deadline {
    pub fn after(limit: Duration) -> Self {
        Self::stoppable(limit, CancellationToken::new())
    }

    pub fn stoppable(limit: Duration, stop: CancellationToken) -> Self {
        Self {
            end: Instant::now() + limit,
            stop,
        }
    }

    /// Ends after `limit` or with this one, whichever is first.
    #[must_use]
    pub fn at_most(&self, limit: Duration) -> Self {
        Self {
            end: self.end.min(Instant::now() + limit),
            stop: self.stop.clone(),
        }
    }

    /// A new time limit with the same stop signal.
    #[must_use]
    pub fn renewed(&self, limit: Duration) -> Self {
        Self::stoppable(limit, self.stop.clone())
    }

    pub fn remaining(&self) -> Duration {
        self.end.saturating_duration_since(Instant::now())
    }

    pub fn check(&self) -> Result<()> {
        if self.stop.is_cancelled() {
            Err(stopped())
        } else if self.remaining().is_zero() {
            Err(late())
        } else {
            Ok(())
        }
    }

    /// Waits for `work`, which is dropped if time runs out or a stop comes.
    pub async fn run<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        tokio::select! {
            biased;
            () = self.stop.cancelled() => Err(stopped()),
            result = tokio::time::timeout_at(self.end, work) => result.map_err(|_| late()),
        }
    }
}

fn stopped() -> Error {
    Error::new(ErrorKind::Stopped, "stopped")
}

fn late() -> Error {
    Error::new(ErrorKind::Unresponsive, "no answer came in time")
}
