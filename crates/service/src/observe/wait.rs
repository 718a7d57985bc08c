//! The one wait loop: look, and look again at the next event or after a pause, until a time limit.

use std::time::Duration;

use deskhand_desktop::Result;
use deskhand_platform::Budget;
use deskhand_tree::{Node, outline::mention};
use parking_lot::Mutex;
use tokio::time::{Instant, timeout};

use super::Observer;
use crate::{error::from_backend, model::location::Location};

/// The pause between looks at what sends no events, such as windows and pixels.
const POLL: Duration = Duration::from_millis(25);
/// The longest pause between looks at an app, since apps forget to send some events.
const EVENTLESS_POLL: Duration = Duration::from_millis(250);
/// A gap this long ends a burst of events.
const QUIET: Duration = Duration::from_millis(4);
const LONGEST_BURST: Duration = Duration::from_millis(250);
const SUBSCRIBE_TIME: Duration = Duration::from_millis(500);

/// An app's events, where it can be subscribed to.
#[derive(Clone, Default)]
pub struct Events(Option<deskhand_platform::Events>);

impl Events {
    /// Passes over the events that have come so far.
    pub fn clear(&mut self) {
        self.0.iter_mut().for_each(deskhand_platform::Events::clear);
    }

    /// The app is known to have sent none.
    pub fn is_calm(&self) -> bool {
        (self.0.as_ref()).is_some_and(|events| !events.has_new() && !events.has_ended())
    }

    /// Whether one came within the limit.
    async fn next(&mut self, limit: Duration) -> bool {
        let event = async {
            let Some(events) = &mut self.0 else {
                return std::future::pending().await;
            };
            events.arrival().await;
            events.clear();
        };
        timeout(limit, event).await.is_ok()
    }
}

/// A wait for something to come about. The user's stop ends it.
pub struct Wait<'a> {
    observer: &'a Observer<'a>,
    events: Mutex<Events>,
    /// The longest pause between two looks.
    interval: Mutex<Duration>,
    limit: Duration,
    end: Instant,
    subject: Option<&'a str>,
}

impl<'a> Wait<'a> {
    /// Looks again when these events come. Subscribe before the action whose effect is awaited.
    pub fn on(observer: &'a Observer<'a>, events: Events, limit: Duration) -> Self {
        Self {
            observer,
            events: Mutex::new(events),
            interval: Mutex::new(EVENTLESS_POLL),
            limit,
            end: Instant::now() + limit,
            subject: None,
        }
    }

    /// Looks again when the app sends events from now on.
    pub async fn on_app(observer: &'a Observer<'a>, location: &Location, limit: Duration) -> Self {
        Self::on(observer, observer.events(location).await, limit)
    }

    /// Looks again at short intervals.
    pub fn polling(observer: &'a Observer<'a>, limit: Duration) -> Self {
        Self {
            interval: Mutex::new(POLL),
            ..Self::on(observer, Events::default(), limit)
        }
    }

    /// If time runs out or the user stops it, a failure of the step says that it waited for this.
    pub fn waiting_for(self, subject: &'a str) -> Self {
        Self {
            subject: Some(subject),
            ..self
        }
    }

    /// Goes by the events of this app from now on.
    pub async fn follow(&self, location: &Location) {
        let events = self.observer.events(location).await;
        *self.events.lock() = events;
        *self.interval.lock() = EVENTLESS_POLL;
    }

    /// The events since the last pause.
    pub fn events(&self) -> Events {
        self.events.lock().clone()
    }

    pub fn has_new_events(&self) -> bool {
        (self.events.lock().0.as_ref()).is_some_and(|events| events.has_new())
    }

    /// Gives what `look` sees as soon as that `is_done`, or else what it sees once time is up. An
    /// error from `look` ends the wait.
    pub async fn until<T, F>(
        &self,
        look: impl Fn() -> F,
        mut is_done: impl FnMut(&T) -> bool,
    ) -> Result<T>
    where
        F: Future<Output = Result<T>>,
    {
        loop {
            let is_last = Instant::now() >= self.end;
            let seen = look().await?;
            if is_done(&seen) {
                return Ok(seen);
            }
            if is_last {
                if let Some(subject) = self.subject.filter(|_| !self.limit.is_zero()) {
                    let seconds = self.limit.as_secs_f32();
                    (self.observer.progress).tried(format!("waiting {seconds} s for {subject}"));
                }
                return Ok(seen);
            }
            self.pause().await?;
        }
    }

    /// Waits for a burst of events to come and end, or until it is time to look anyway.
    pub async fn pause(&self) -> Result<()> {
        let left = self.end.saturating_duration_since(Instant::now());
        let longest = left.clamp(QUIET, *self.interval.lock());
        let mut events = self.events();
        let burst = async {
            if events.next(longest).await {
                let start = Instant::now();
                while start.elapsed() < LONGEST_BURST && events.next(QUIET).await {}
            }
        };
        if let Err(stop) = self.observer.deadline().run(burst).await {
            if let Some(subject) = self.subject {
                (self.observer.progress).tried(format!("waiting for {subject}"));
            }
            return Err(from_backend(stop));
        }
        *self.events.lock() = events;
        Ok(())
    }
}

impl Observer<'_> {
    /// Subscribes to the app's events from now on.
    pub async fn events(&self, location: &Location) -> Events {
        let deadline = self.within(SUBSCRIBE_TIME);
        Events(self.reader.events(location.app.key, &deadline).await)
    }

    /// Subscribes to the app's events while `read` runs, so that a first read does not wait for that.
    pub async fn read_watching<T>(
        &self,
        location: &Location,
        read: impl Future<Output = Result<T>>,
    ) -> Result<(Events, T)> {
        let (events, seen) = tokio::join!(self.events(location), read);
        Ok((events, seen?))
    }

    /// Reads an element until it is as wanted, or until the limit, and gives it as it is then.
    pub async fn watch(
        &self,
        location: &Location,
        node: &Node,
        budget: Budget,
        limit: Duration,
        is_wanted: &(dyn Fn(&Node) -> bool + Sync),
    ) -> Result<Node> {
        let subject = format!("a change in {}", mention(node));
        let wait = Wait::on_app(self, location, limit)
            .await
            .waiting_for(&subject);
        wait.until(|| self.probe(location, &node.handle, budget), is_wanted)
            .await
    }
}
