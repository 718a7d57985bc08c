//! The permit, without which nothing can be sent, raised or launched.
//!
//! It takes three locks, always in this order:
//!
//! 1. The approval gate, which agents share. An open question holds it alone, so that no agent can
//!    press the answer.
//! 2. The app's lock, from a step's first read to its last, so that its diff is its own.
//! 3. The input lock, from a step's first use of the keys, the pointer or a window until it has been sent.
//!
//! A permit and a question each borrow the [`Actor`] mutably, so a call cannot wait for itself.

use std::{collections::HashMap, hash::Hash, sync::Arc, time::Duration};

use deskhand_desktop::{Code, Error, Result};
use deskhand_platform::{Action, Backend, Deadline, Input, Resource};
use deskhand_tree::{App, AppKey, Arrange, Node, Point, States, WindowId};
use tokio::{
    sync::{Mutex, OnceCell, OwnedMutexGuard, RwLockReadGuard},
    time::Instant,
};

use super::QUEUE_TIME;
use crate::{
    error::{from_backend, if_supported},
    observe::{Observer, Wait},
    supervisor::UserControl,
};

/// The half of the backend that changes things, with its locks.
pub struct Controls {
    backend: Backend,
    app_locks: Locks<AppKey>,
    input_lock: Arc<Mutex<()>>,
    /// By the id of the app that is being started.
    launch_locks: Locks<String>,
    recent: parking_lot::Mutex<RecentInput>,
}

/// The last input of any client that the next click must keep its distance from.
#[derive(Default)]
pub struct RecentInput {
    /// Where and when the pointer clicked.
    pub click: Option<(Point, Instant)>,
    /// When a key was sent that can press a button.
    pub button_key: Option<Instant>,
}

/// A lock for each key that is in use.
#[derive(Default)]
struct Locks<K>(parking_lot::Mutex<HashMap<K, Arc<Mutex<()>>>>);

impl<K: Eq + Hash> Locks<K> {
    fn of(&self, key: K) -> Arc<Mutex<()>> {
        let mut locks = self.0.lock();
        locks.retain(|_, lock| Arc::strong_count(lock) > 1);
        locks.entry(key).or_default().clone()
    }
}

impl Controls {
    pub fn new(backend: Backend) -> Self {
        Self {
            backend,
            app_locks: Default::default(),
            input_lock: Arc::default(),
            launch_locks: Locks::default(),
            recent: Default::default(),
        }
    }

    /// Takes the pointer back to where the user had it. That reaches no app, so it needs only the last lock.
    pub async fn return_pointer(&self, deadline: &Deadline) -> Result<()> {
        let _input = (deadline.run(self.input_lock.lock()).await).map_err(from_backend)?;
        let returned = self.backend.input.return_pointer(deadline).await;
        returned.map_err(from_backend)
    }
}

/// One operation's way to a permit, or to a question for the user.
pub struct Actor<'a> {
    pub observer: &'a Observer<'a>,
    pub user: &'a UserControl<'a>,
    controls: &'a Controls,
}

impl<'a> Actor<'a> {
    pub fn new(
        observer: &'a Observer<'a>,
        user: &'a UserControl<'a>,
        controls: &'a Controls,
    ) -> Self {
        Self {
            observer,
            user,
            controls,
        }
    }

    /// Waits until the user is not typing, no question is open, and no other step is in the app.
    pub(super) async fn permit(&mut self, app: &App) -> Result<Permit<'_>> {
        let Self {
            observer,
            user,
            controls,
        } = *self;
        observer.policy.may_act()?;
        loop {
            self.await_pause_in_typing().await?;
            let gate = match observer.policy.binds() {
                true => Some(queue(observer, observer.supervisor.approval_gate()).await?),
                false => None,
            };
            let app_lock = queue(observer, controls.app_locks.of(app.key).lock_owned()).await?;
            if !user.is_typing() {
                return Ok(Permit {
                    observer,
                    user,
                    controls,
                    input_lock: OnceCell::new(),
                    _app_lock: app_lock,
                    _gate: gate,
                });
            }
        }
    }

    /// Waits until no other call is starting this app, and keeps others from it until the guard is
    /// dropped. It is taken before any permit.
    pub(super) async fn turn_to_launch(&mut self, id: &str) -> Result<OwnedMutexGuard<()>> {
        let lock = self.controls.launch_locks.of(id.to_owned());
        queue(self.observer, lock.lock_owned()).await
    }

    /// Leaves the user the keyboard. Any step may move the focus, if only by opening a dialog, and
    /// the rest of their sentence would follow it.
    pub(super) async fn await_pause_in_typing(&self) -> Result<()> {
        let wait = Wait::polling(self.observer, QUEUE_TIME);
        match wait
            .until(|| async { Ok(self.user.is_typing()) }, |typing| !typing)
            .await?
        {
            true => Err(Error::new(
                Code::Interrupted,
                "the user is typing, so nothing was sent. Tell them, or try again later",
            )),
            false => Ok(()),
        }
    }
}

async fn queue<T>(observer: &Observer<'_>, lock: impl Future<Output = T>) -> Result<T> {
    let deadline = observer.within(QUEUE_TIME);
    deadline.run(lock).await.map_err(from_backend)
}

/// The right to act in one app.
pub(super) struct Permit<'a> {
    pub observer: &'a Observer<'a>,
    pub user: &'a UserControl<'a>,
    controls: &'a Controls,
    input_lock: OnceCell<OwnedMutexGuard<()>>,
    _app_lock: OwnedMutexGuard<()>,
    _gate: Option<RwLockReadGuard<'a, ()>>,
}

impl Permit<'_> {
    /// The keys and the pointer, which stay this permit's until [`release_input`](Self::release_input).
    pub async fn input(&self) -> Result<&dyn Input> {
        let lock = || queue(self.observer, self.controls.input_lock.clone().lock_owned());
        self.input_lock.get_or_try_init(lock).await?;
        Ok(&*self.controls.backend.input)
    }

    /// For how long an app ignores input to a dialog that has just opened.
    pub fn dialog_delay(&self, app: AppKey) -> Duration {
        self.controls.backend.accessibility.dialog_delay(app)
    }

    pub fn recent(&self) -> parking_lot::MutexGuard<'_, RecentInput> {
        self.controls.recent.lock()
    }

    pub fn release_input(&mut self) {
        self.input_lock.take();
    }

    /// Sends an accessibility action. False if the element has no such action, and nothing was sent.
    pub async fn perform(&self, node: &Node, action: Action) -> Result<bool> {
        if node.is(States::OCR) {
            return Ok(false);
        }
        let (accessibility, deadline) = (
            &self.controls.backend.accessibility,
            self.observer.deadline(),
        );
        let done = if_supported(
            accessibility
                .perform(&node.handle, &action, &deadline)
                .await,
        );
        let remark = if matches!(done, Ok(None)) {
            ", which it does not offer"
        } else {
            ""
        };
        (self.observer.progress).tried(format!("the app's action to {}{remark}", verb(&action)));
        Ok(done?.is_some())
    }

    /// Changes a window. It takes the input lock, so that it cannot pull the focus from under
    /// another client's keys.
    pub async fn arrange(&self, window: WindowId, change: Arrange) -> Result<()> {
        self.input().await?;
        if change == Arrange::Focus {
            self.observer.progress.tried("raising the window");
        }
        let (windows, deadline) = (&self.controls.backend.windows, self.observer.deadline());
        windows
            .arrange(window, change, &deadline)
            .await
            .map_err(from_backend)
    }

    /// Starts an app, and gives its pid if that is known. `Stale` if there is no such app.
    pub async fn launch(&self, id: &str, resource: Option<&Resource>) -> Result<Option<u32>> {
        let (windows, deadline) = (&self.controls.backend.windows, self.observer.deadline());
        let pid = windows
            .launch(id, resource, &deadline)
            .await
            .map_err(from_backend)?;
        self.observer.progress.tried("starting it");
        Ok(pid)
    }
}

/// The words for an action, without its text, which could be a password.
fn verb(action: &Action) -> &'static str {
    match action {
        Action::Press | Action::PressUnfocused => "press",
        Action::Activate => "open",
        Action::ShowMenu => "show the menu",
        Action::Focus => "focus",
        Action::SetText(_) | Action::SetTextSilently(_) | Action::SetHiddenText(_) => {
            "set the text"
        }
        Action::InsertText(_) => "insert text",
        Action::ReplaceText(..) => "replace text",
        Action::SelectText(_) => "select text",
        Action::SetNumber(_) => "set the number",
        Action::SetNumberSilently(_) => "move the handle",
        Action::Select | Action::Mark { .. } | Action::AddCells(_) => "select",
        Action::Deselect => "deselect",
        Action::ScrollIntoView | Action::ScrollToEdge(_) => "scroll into view",
    }
}
