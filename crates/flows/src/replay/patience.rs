//! Waiting for an app to get somewhere.

use std::time::{Duration, Instant};

use deskhand_desktop::{Code, Error, Outcome};

/// Paces the looks at an app while a condition does not hold yet.
pub(super) struct Patience {
    start: Instant,
    limit: Duration,
}

impl Patience {
    pub fn new(limit: Duration) -> Self {
        Self {
            start: Instant::now(),
            limit,
        }
    }

    pub fn waited(&self) -> Duration {
        self.start.elapsed()
    }

    /// Pauses, or is false if the time is up.
    pub async fn again(&self) -> bool {
        let waited = self.waited();
        let Some(left) = self.limit.checked_sub(waited) else {
            return false;
        };
        let pause = (waited / 4).clamp(Duration::from_millis(20), Duration::from_millis(400));
        tokio::time::sleep(pause.min(left)).await;
        true
    }
}

/// Nothing was sent, and the app may yet get there.
pub(super) fn may_pass(error: &Error) -> bool {
    use Code::*;
    error.outcome == Outcome::NotSent
        && matches!(
            error.code,
            NotFound | Ambiguous | Stale | Disabled | NoApp | NoTree | Unresponsive | Covered
        )
}
