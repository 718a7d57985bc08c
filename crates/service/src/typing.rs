//! Leaves the user the keyboard while they type. Any step may move the focus, if only by opening a
//! dialog, and the rest of their sentence would follow it.

use std::time::Duration;

use deskhand_desktop::{Caller, Code, Error, Result};
use parking_lot::Mutex;
use tokio::time::Instant;

use super::call::{Call, QUEUE_TIME};

/// Longer than the gap between two words.
const PAUSE: Duration = Duration::from_millis(1500);
/// A request that is half written in the launcher will go on, even after some thought.
const DRAFT_PAUSE: Duration = Duration::from_secs(5);
const POLL: Duration = Duration::from_millis(50);

/// When the user last typed in the launcher, unless they have sent or left that text since.
#[derive(Default)]
pub(super) struct Typing(Mutex<Option<Instant>>);

impl Typing {
    pub fn report(&self, is_typing: bool) {
        *self.0.lock() = is_typing.then(Instant::now);
    }
}

impl Call {
    /// Whether this call must wait for the user. Their own commands never do.
    pub fn is_user_typing(&self) -> bool {
        let in_launcher = self.service.typing.0.lock().map(|at| at.elapsed());
        let anywhere = || self.backend().input.since_user_key();
        self.peer.caller != Caller::Person
            && (in_launcher.is_some_and(|ago| ago < DRAFT_PAUSE)
                || anywhere().is_some_and(|ago| ago < PAUSE))
    }

    pub async fn await_pause_in_typing(&self) -> Result<()> {
        let end = Instant::now() + QUEUE_TIME;
        while self.is_user_typing() {
            if Instant::now() >= end {
                let message =
                    "the user is typing, so nothing was sent. Tell them, or try again later";
                return Err(Error::new(Code::Interrupted, message));
            }
            self.pause(POLL).await?;
        }
        Ok(())
    }
}
