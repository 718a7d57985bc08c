//! What an app announces about itself.

use std::collections::VecDeque;

use deskhand_tree::Handle;
use tokio::sync::watch;

/// How many of an app's latest events are kept for subscribers that have not read them.
const KEPT: usize = 256;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AppEvent {
    /// The element that it is about, with the handle that a read gives. `None` if that is not known.
    pub source: Option<Handle>,
    pub kind: EventKind,
}

/// What has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EventKind {
    /// The source gained one child, or itself began to show.
    Added,
    /// The source's children changed in another or an unknown way, or it came or went.
    Children,
    /// A page has finished loading.
    Loaded,
    Name,
    Value,
    Text,
    /// One of its states, other than the focus.
    State,
    Focus,
    Selection,
    /// A window opened, closed, or became active or inactive.
    Window,
    Other,
}

#[derive(Default)]
struct History {
    latest: VecDeque<AppEvent>,
    /// How many there have been in all.
    count: u64,
}

/// A backend's side of one app's events.
#[derive(Clone, Default)]
pub struct EventLog(watch::Sender<History>);

impl EventLog {
    pub fn push(&self, event: AppEvent) {
        self.0.send_modify(|history| {
            if history.latest.len() == KEPT {
                history.latest.pop_front();
            }
            history.latest.push_back(event);
            history.count += 1;
        });
    }

    pub fn subscribe(&self) -> Events {
        let history = self.0.subscribe();
        let read = history.borrow().count;
        Events { history, read }
    }
}

/// A subscriber's place in one app's events. A clone goes on from the same place.
#[derive(Clone)]
pub struct Events {
    history: watch::Receiver<History>,
    read: u64,
}

/// More events came than are kept, so anything in the app may have changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Overflow;

impl Events {
    /// The events that have come since the last call, oldest first.
    pub fn take(&mut self) -> Result<Vec<AppEvent>, Overflow> {
        let history = self.history.borrow();
        let new = history.count - std::mem::replace(&mut self.read, history.count);
        let old = (history.latest.len() as u64)
            .checked_sub(new)
            .ok_or(Overflow)?;
        Ok(history.latest.iter().skip(old as usize).cloned().collect())
    }

    /// Passes over the events that have come so far.
    pub fn clear(&mut self) {
        self.read = self.history.borrow().count;
    }

    pub fn has_new(&self) -> bool {
        self.history.borrow().count != self.read
    }

    /// The backend no longer listens to the app, so its silence says nothing.
    pub fn has_ended(&self) -> bool {
        self.history.has_changed().is_err()
    }

    /// Waits until there is a new event. After the end, that is never.
    pub async fn arrival(&mut self) {
        let read = self.read;
        if (self.history.wait_for(|it| it.count != read).await).is_err() {
            std::future::pending().await
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn named(number: usize) -> AppEvent {
        AppEvent {
            source: Some(Handle::new(number.to_string())),
            kind: EventKind::Name,
        }
    }

    #[test]
    fn each_subscriber_reads_what_came_after_its_place() {
        let log = EventLog::default();
        log.push(named(1));
        let mut first = log.subscribe();
        log.push(named(2));
        let mut second = first.clone();
        assert_eq!(first.take(), Ok(vec![named(2)]));
        log.push(named(3));
        assert_eq!(first.take(), Ok(vec![named(3)]));
        assert!(!first.has_new() && second.has_new());
        assert_eq!(second.take(), Ok(vec![named(2), named(3)]));
    }

    #[test]
    fn a_subscriber_that_fell_behind_is_told_once() {
        let log = EventLog::default();
        let mut events = log.subscribe();
        (0..=KEPT).for_each(|number| log.push(named(number)));
        assert_eq!(events.take(), Err(Overflow));
        log.push(named(0));
        assert_eq!(events.take(), Ok(vec![named(0)]));
    }
}
