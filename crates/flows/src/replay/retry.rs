//! Decides when a replay tries again.

use std::time::{Duration, Instant};

use deskhand_desktop::{Code, Error, Outcome};

/// Pauses between attempts, for longer each time, up to a time limit.
pub(super) struct Backoff {
    start: Instant,
    limit: Duration,
}

impl Backoff {
    pub fn new(limit: Duration) -> Self {
        Self {
            start: Instant::now(),
            limit,
        }
    }

    pub fn waited(&self) -> Duration {
        self.start.elapsed()
    }

    /// Pauses before the next attempt. Returns false at once if the time is up.
    pub async fn wait(&self) -> bool {
        let waited = self.waited();
        let Some(left) = self.limit.checked_sub(waited) else {
            return false;
        };
        let pause = (waited / 4).clamp(Duration::from_millis(20), Duration::from_millis(400));
        tokio::time::sleep(pause.min(left)).await;
        true
    }
}

/// Whether to try again: nothing was sent, and the app may only be slow.
pub(super) fn is_transient(error: &Error) -> bool {
    use Code::*;
    error.outcome == Outcome::NotSent
        && matches!(
            error.code,
            NotFound | Ambiguous | Stale | Disabled | NoApp | NoTree | Unresponsive | Covered
        )
}
