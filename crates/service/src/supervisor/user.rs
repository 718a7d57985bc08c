//! The user's control over one call.

use std::time::Duration;

use deskhand_desktop::{Caller, Result};
use deskhand_tree::App;
use parking_lot::Mutex;

use super::{Acting, Supervisor};
use crate::peer::Peer;

/// Longer than the gap between two words.
const PAUSE: Duration = Duration::from_millis(1500);
/// A request that is half written in the launcher will go on, even after some thought.
const DRAFT_PAUSE: Duration = Duration::from_secs(5);

/// Tells how long ago the user last pressed a key.
type KeyClock<'a> = Box<dyn Fn() -> Option<Duration> + Send + Sync + 'a>;

/// Shows the user that a call acts, and tells the call when it must give way. The user's own calls
/// are not shown, and never give way.
pub struct UserControl<'a> {
    pub peer: &'a Peer,
    supervisor: &'a Supervisor,
    since_user_key: KeyClock<'a>,
    /// Keeps the indicator lit, and Esc watched, until the call ends.
    acting: Mutex<Option<Acting>>,
}

impl<'a> UserControl<'a> {
    pub fn new(supervisor: &'a Supervisor, peer: &'a Peer, since_user_key: KeyClock<'a>) -> Self {
        Self {
            peer,
            supervisor,
            since_user_key,
            acting: Mutex::default(),
        }
    }

    /// Whether the call is the user's own.
    pub fn is_calling(&self) -> bool {
        self.peer.caller == Caller::Person
    }

    /// Refuses an operation that acts after the user has stopped its client.
    pub fn admit(&self, acts: bool) -> Result<()> {
        match self.is_calling() {
            true => Ok(()),
            false => self.supervisor.admit(self.peer.connection, acts),
        }
    }

    /// Lights the indicator. With `screen`, the launcher also gets out of the way.
    pub fn announce(&self, app: &App, screen: bool) {
        if !self.is_calling() {
            *self.acting.lock() = Some(self.supervisor.acting(self.peer.connection, app, screen));
        }
    }

    /// Whether the call must wait, since the user is typing.
    pub fn is_typing(&self) -> bool {
        !self.is_calling()
            && (self
                .supervisor
                .since_draft()
                .is_some_and(|ago| ago < DRAFT_PAUSE)
                || (self.since_user_key)().is_some_and(|ago| ago < PAUSE))
    }
}
