//! A backend in memory: scripted apps, their events, injected faults and a log of calls.
//!
//! All of its waiting is on Tokio's clock, so under `#[tokio::test(start_paused = true)]` a hang of
//! minutes takes no time, and every run interleaves in the same way.

mod accessibility;
mod app;
mod inbox;
mod input;
mod windows;

use std::{sync::Arc, time::Duration};

use deskhand_platform::{AppKey, Backend, Error, ErrorKind, Phrase, Result, UserEvent};
use deskhand_tree::Node;
use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};
use tokio::{sync::broadcast, time::Instant};

pub use app::AppState;

/// A desktop in memory. Clones share it.
#[derive(Clone)]
pub struct FakeDesktop(Arc<Mutex<World>>);

/// An app on a [`FakeDesktop`].
#[derive(Clone)]
pub struct FakeApp {
    desktop: FakeDesktop,
    key: AppKey,
}

struct World {
    /// Front to back. An app that has quit stays, so that a test can still ask what it received.
    apps: Vec<AppState>,
    installed: Vec<Installed>,
    calls: Vec<String>,
    /// The starts of the calls that will fail, and their errors.
    faults: Vec<(String, Error)>,
    user: broadcast::Sender<UserEvent>,
    last_user_key: Option<Instant>,
    /// The text in the latest screenshot.
    pictured: Vec<Phrase>,
}

#[derive(Clone)]
struct Installed {
    name: String,
    window: Node,
    start_time: Duration,
}

impl Default for FakeDesktop {
    fn default() -> Self {
        Self(Arc::new(Mutex::new(World {
            apps: Vec::new(),
            installed: Vec::new(),
            calls: Vec::new(),
            faults: Vec::new(),
            user: broadcast::channel(16).0,
            last_user_key: None,
            pictured: Vec::new(),
        })))
    }
}

impl FakeDesktop {
    pub fn backend(&self) -> Backend {
        let shared = Arc::new(self.clone());
        Backend {
            accessibility: shared.clone(),
            windows: shared.clone(),
            input: shared.clone(),
            capture: shared,
        }
    }

    /// Starts an app with this window, in front of the others. Its key is not its pid.
    pub fn start(&self, name: &str, window: Node) -> FakeApp {
        let mut world = self.0.lock();
        let number = world.apps.len() as u32 + 1;
        let app = FakeApp {
            desktop: self.clone(),
            key: AppKey(number.into()),
        };
        let mut state = AppState::new(Arc::downgrade(&self.0), app.key, 1000 + number, name);
        state.open_window(window);
        world.apps.insert(0, state);
        app
    }

    /// Makes an app that `open` can start, and whose window takes `start_time` to show.
    pub fn install(&self, name: &str, window: Node, start_time: Duration) {
        self.0.lock().installed.push(Installed {
            name: name.into(),
            window,
            start_time,
        });
    }

    /// Makes the next call fail whose line in [`calls`](Self::calls) starts with `call`.
    pub fn fail_next(&self, call: &str, error: Error) {
        self.0.lock().faults.push((call.into(), error));
    }

    /// Takes the log of the calls that read or change an app, one line each, such as `read Mail`,
    /// `perform Press on "Star"` or `key ctrl+s`.
    pub fn calls(&self) -> Vec<String> {
        std::mem::take(&mut self.0.lock().calls)
    }

    /// The name of the app that has the keyboard.
    pub fn front(&self) -> Option<String> {
        self.0.lock().front().map(|app| app.name.clone())
    }

    /// The user presses a key.
    pub fn user_presses(&self, event: UserEvent) {
        let mut world = self.0.lock();
        world.last_user_key = Some(Instant::now());
        let _ = world.user.send(event);
    }
}

impl FakeApp {
    pub fn key(&self) -> AppKey {
        self.key
    }

    /// The app's own state, to change or to judge by. Do not hold it across an `await`.
    pub fn state(&self) -> MappedMutexGuard<'_, AppState> {
        MutexGuard::map(self.desktop.0.lock(), |world| {
            let mut apps = world.apps.iter_mut();
            apps.find(|app| app.key == self.key)
                .expect("apps are never removed")
        })
    }
}

impl World {
    /// Logs a call, and fails it if a fault was set for it.
    fn call(&mut self, line: String) -> Result<()> {
        let fault = self
            .faults
            .iter()
            .position(|(start, _)| line.starts_with(start));
        self.calls.push(line);
        fault.map_or(Ok(()), |at| Err(self.faults.remove(at).1))
    }

    fn showing(&self) -> impl Iterator<Item = &AppState> {
        self.apps.iter().filter(|app| app.is_showing())
    }

    fn front(&self) -> Option<&AppState> {
        self.showing().next()
    }

    fn app(&mut self, key: AppKey) -> Result<&mut AppState> {
        let found = self
            .apps
            .iter_mut()
            .find(|app| app.key == key && !app.has_quit);
        found.ok_or_else(gone)
    }
}

fn gone() -> Error {
    Error::new(ErrorKind::Gone, "it no longer exists")
}
