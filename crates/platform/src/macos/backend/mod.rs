//! The four traits of the seam, on the AX calls of `sys` and the other calls of a [`System`].
//!
//! Every AX call is a blocking message to another process, so each method runs on a thread of the
//! blocking pool and checks its deadline between messages.

mod accessibility;
mod actions;
mod arrange;
mod capture;
mod context;
mod describe;
mod element;
mod handles;
mod input;
mod keyboard;
mod observers;
mod permission;
mod quirks;
mod roles;
pub mod system;
mod table;
mod text;
mod value;
mod walk;
mod watching;
mod web_engines;
mod windows;

use std::{sync::Arc, time::Duration};

use element::{Element, Fault, MESSAGING_TIMEOUT};
pub use keyboard::ESCAPE;
use parking_lot::Mutex;
use system::{Session, System};

use super::sys;
use crate::{Backend, Deadline, Error, ErrorKind, HANG_TIME, OwnKeys, PointerTrip, Result};

/// How often a state that sends no event is read again.
const POLL: Duration = Duration::from_millis(20);

/// The pause before asking again an app that is still starting.
const RETRY: Duration = Duration::from_millis(100);

/// An app that started this recently may not answer messages yet.
const LAUNCHING: Duration = Duration::from_secs(10);

pub fn connect(system: Arc<dyn System>) -> Result<Backend> {
    if system.session() == Session::Absent {
        return Err(no_session());
    }
    Element::system_wide().set_timeout(MESSAGING_TIMEOUT);
    let mac = Arc::new(MacBackend(Arc::new(Mac {
        system,
        handles: Arc::default(),
        observers: Mutex::default(),
        web_engines: Mutex::default(),
        window_lists: Mutex::default(),
        trip: Mutex::default(),
        own_keys: OwnKeys::default(),
        requested: Mutex::default(),
    })));
    Ok(Backend {
        accessibility: mac.clone(),
        windows: mac.clone(),
        input: mac.clone(),
        capture: mac,
    })
}

/// The backend's state. No lock is held across a message to an app, so a hung app blocks no other.
struct Mac {
    system: Arc<dyn System>,
    handles: Arc<Mutex<handles::Handles>>,
    observers: Mutex<observers::Observers>,
    web_engines: Mutex<web_engines::WebEngines>,
    window_lists: Mutex<windows::WindowLists>,
    trip: Mutex<PointerTrip>,
    own_keys: OwnKeys,
    /// The permissions for which the system's prompt was shown.
    requested: Mutex<Vec<system::Permission>>,
}

impl Mac {
    /// Sends the first message of a task, and retries while the app is launching or after one
    /// timeout.
    fn send_with_retry<T>(
        &self,
        pid: u32,
        deadline: &Deadline,
        mut send: impl FnMut() -> element::Result<T>,
    ) -> element::Result<T> {
        let time_limit = deadline.at_most(HANG_TIME);
        let is_young = || {
            let age = self
                .system
                .app(pid)
                .and_then(|app| app.started?.elapsed().ok());
            age.is_some_and(|age| age < LAUNCHING)
        };
        loop {
            match send() {
                Err(Fault::TimedOut) if time_limit.check().is_ok() => {}
                Err(Fault::Refused) if time_limit.check().is_ok() && is_young() => {
                    std::thread::sleep(RETRY);
                }
                other => return other,
            }
        }
    }

    fn require_screen(&self) -> Result<()> {
        match self.system.session() {
            Session::Open => Ok(()),
            Session::Locked => Err(locked()),
            Session::Absent => Err(no_session()),
        }
    }
}

/// Implements the four traits, by running each call on [`Mac`] in the blocking pool.
struct MacBackend(Arc<Mac>);

impl MacBackend {
    /// Runs `work` to its end on the blocking pool. A message cannot be cancelled, so only `work`
    /// can know whether its action was sent.
    async fn blocking<T: Send + 'static>(
        &self,
        deadline: &Deadline,
        work: impl FnOnce(&Mac, &Deadline) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        deadline.check()?;
        let (mac, deadline) = (self.0.clone(), deadline.clone());
        let worker = tokio::task::spawn_blocking(move || work(&mac, &deadline));
        worker.await.unwrap_or_else(|error| {
            Err(Error::failed(format!("the macOS backend failed: {error}")).after_sending())
        })
    }

    /// Runs `work` that has no side effect. A stop ends the wait at once; at the deadline, `work`
    /// has time to finish its last message and hand over what it has.
    async fn reading<T: Send + 'static>(
        &self,
        deadline: &Deadline,
        work: impl FnOnce(&Mac, &Deadline) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let outer = deadline.renewed(deadline.remaining() + 3 * MESSAGING_TIMEOUT);
        outer.run(self.blocking(deadline, work)).await?
    }
}

/// Polls `holds`, at least once, and returns whether it came true within `limit`.
fn poll_until(
    limit: Duration,
    deadline: &Deadline,
    mut holds: impl FnMut() -> std::result::Result<bool, Fault>,
) -> std::result::Result<bool, Fault> {
    let time_limit = deadline.renewed(limit);
    while !holds()? {
        deadline.check()?;
        if time_limit.remaining().is_zero() {
            return Ok(false);
        }
        std::thread::sleep(POLL);
    }
    Ok(true)
}

fn locked() -> Error {
    Error::new(
        ErrorKind::Locked,
        "the screen is locked, and macOS hides every window until the user unlocks it",
    )
}

fn no_session() -> Error {
    Error::new(
        ErrorKind::NoDisplay,
        "this process is outside a graphical session. Log in at the Mac's screen and run deskhand \
         there",
    )
}
