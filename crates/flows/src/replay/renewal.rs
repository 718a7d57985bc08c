//! Learns, from row to row, whether an app renews its message for each one.
//!
//! An old "Saved" that is never touched may count once a form is emptied. But where the app is known to
//! renew it, an untouched one means that a slow server has not answered yet.

use std::{collections::HashMap, time::Duration};

use parking_lot::Mutex;

/// How long an error is given to appear, before a message that was not touched may count.
pub(super) const GRACE: Duration = Duration::from_millis(1500);

/// Whether the message is renewed, for each step that has met an old one.
#[derive(Default)]
pub(crate) struct Renewals(Mutex<HashMap<usize, bool>>);

impl Renewals {
    /// How long a step that may wait up to `limit` waits for its message to be renewed.
    pub(super) fn grace(&self, at: usize, limit: Duration) -> Duration {
        match self.0.lock().get(&at) {
            Some(true) => Duration::MAX,
            Some(false) => GRACE.min(limit / 2),
            None => limit / 2,
        }
    }

    pub(super) fn learn(&self, at: usize, was_renewed: bool) {
        *self.0.lock().entry(at).or_default() |= was_renewed;
    }
}
