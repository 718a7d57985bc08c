//! Synthetic keys and pointer events. The service sends one call at a time.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use async_trait::async_trait;
use deskhand_tree::Point;
use parking_lot::Mutex;
use tokio::sync::{broadcast, oneshot};

use crate::{
    AppKey, Deadline, Result, UserInputs, WindowId,
    keys::{Chord, Modifiers},
};

/// Before each event, an implementation checks the deadline and that `to` still has the keyboard,
/// and gives way with `Interrupted` if the user types or clicks. However a call ends, no key or
/// button stays held. An error after the first event is marked `sent`.
#[async_trait]
pub trait Input: Send + Sync {
    /// Presses a chord by what its keys mean, on any layout.
    async fn key(&self, chord: &Chord, to: Receiver, deadline: &Deadline) -> Result<()>;

    /// Types any Unicode as key events, never more than a few characters ahead of the app.
    async fn text(&self, text: &str, to: Receiver, deadline: &Deadline) -> Result<()>;

    /// Pastes text, waits until the app has taken it, and gives the user their clipboard back.
    async fn paste(
        &self,
        text: &str,
        to: Receiver,
        arrival: Arrival,
        deadline: &Deadline,
    ) -> Result<()>;

    /// `Unsupported` if a password manager has marked what is on the clipboard.
    async fn check_clipboard(&self, deadline: &Deadline) -> Result<()>;

    async fn pointer(&self, gesture: Gesture, deadline: &Deadline) -> Result<()>;

    /// Drags from a point to one that is known only once the drag has begun, so that the caller can
    /// scroll meanwhile.
    async fn drag_afar(&self, _from: Point, _drag: OpenDrag, _deadline: &Deadline) -> Result<()> {
        Err(crate::Error::unsupported(
            "this desktop cannot scroll during a drag",
        ))
    }

    /// Takes the pointer back to where the user had it before the latest gestures. It stays if they
    /// have moved it since, or if the system does not tell where it is.
    async fn return_pointer(&self, deadline: &Deadline) -> Result<()>;

    /// What the user does, without what this backend sends itself. Watched only while a receiver
    /// lives.
    fn user_events(&self) -> broadcast::Receiver<UserEvent>;

    /// Reports the user's keys and pointer in full, from when this returns until the receiver is
    /// dropped. `Unsupported` where the system does not tell them.
    async fn user_inputs(&self, _deadline: &Deadline) -> Result<UserInputs> {
        Err(crate::Error::unsupported(
            "this desktop does not report the user's keys and clicks",
        ))
    }

    /// How long ago the user last pressed a key other than a modifier; zero while it is held. It
    /// needs no watcher to be started, and does not block. `None` where the system does not tell.
    fn since_user_key(&self) -> Option<Duration>;
}

/// A drag whose end is still open.
pub struct OpenDrag {
    /// Tells the caller that the drag has begun.
    pub begun: oneshot::Sender<()>,
    /// Where to drop. If the sender is dropped, the drag ends where it began.
    pub to: oneshot::Receiver<Point>,
    pub held: Modifiers,
}

/// The caller's word that pasted text shows in its field. A read of the clipboard does not prove
/// that: browsers read it ahead of time, and again once the page's own handlers have run.
#[derive(Clone, Debug, Default)]
pub struct Arrival(Arc<AtomicBool>);

impl Arrival {
    pub fn confirm(&self) {
        self.0.store(true, Ordering::SeqCst);
    }

    pub fn is_confirmed(&self) -> bool {
        self.0.load(Ordering::SeqCst)
    }
}

/// Tells our keys from the user's by their time, where the system reports both alike.
#[derive(Debug, Default)]
pub struct OwnKeys(Mutex<Option<Instant>>);

impl OwnKeys {
    /// Call it with each key that is sent. The system may take `delay` to report it.
    pub fn sent(&self, delay: Duration) {
        *self.0.lock() = Some(Instant::now() + delay);
    }

    /// Whether a key that was pressed this long ago came after all of ours.
    pub fn ended_before(&self, ago: Duration) -> bool {
        self.0.lock().is_none_or(|last| ago < last.elapsed())
    }
}

/// Where keys are meant to go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Receiver {
    pub app: AppKey,
    /// `None` accepts any window of the app.
    pub window: Option<WindowId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gesture {
    Click {
        at: Point,
        button: Button,
        count: u8,
        held: Modifiers,
    },
    /// Moves the pointer there, and leaves it.
    Hover { at: Point },
    Drag {
        from: Point,
        to: Point,
        held: Modifiers,
    },
    /// Notches of the wheel; positive is towards the right and the bottom.
    Wheel { at: Point, right: i32, down: i32 },
}

impl Gesture {
    /// Where the pointer starts and ends.
    pub fn ends(self) -> (Point, Point) {
        match self {
            Self::Click { at, .. } | Self::Hover { at } | Self::Wheel { at, .. } => (at, at),
            Self::Drag { from, to, .. } => (from, to),
        }
    }

    /// The modifiers that are down from before the first press until after the last release.
    pub fn held(self) -> Modifiers {
        match self {
            Self::Click { held, .. } | Self::Drag { held, .. } => held,
            Self::Hover { .. } | Self::Wheel { .. } => Modifiers::default(),
        }
    }
}

/// A backend's memory for [`Input::return_pointer`]. `now` is where the pointer is.
#[derive(Debug, Default)]
pub struct PointerTrip {
    home: Option<Point>,
    left_at: Option<Point>,
}

impl PointerTrip {
    /// Call it before each gesture.
    pub fn extend(&mut self, now: Point, gesture: Gesture) {
        self.home = self.way_home(now).or(Some(now));
        self.left_at = Some(gesture.ends().1);
    }

    /// Ends the trip.
    pub fn way_home(&mut self, now: Point) -> Option<Point> {
        let Self { home, left_at } = std::mem::take(self);
        home.filter(|_| left_at == Some(now))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Button {
    Left,
    Right,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UserEvent {
    Escape,
    /// Another key, or a button of the pointer.
    Other,
}
