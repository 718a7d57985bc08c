//! The one wait loop: look, and look again at the next event or after a pause, until a time limit.

use std::{collections::HashSet, time::Duration};

use deskhand_desktop::Result;
use deskhand_platform::{AppEvent, Budget, EventKind};
use deskhand_tree::{Handle, Node, outline::mention};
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

    /// Takes the events that have come, and gives the sources of those of one kind.
    pub fn take_sources(&mut self, kind: EventKind) -> HashSet<Handle> {
        let taken = self.0.as_mut().and_then(|events| events.take().ok());
        let events = taken.into_iter().flatten().filter(|it| it.kind == kind);
        events.filter_map(|it| it.source).collect()
    }

    /// Waits for events, and takes them. Too many to keep count as one without a source.
    pub async fn take_next(&mut self) -> Vec<AppEvent> {
        let Some(events) = &mut self.0 else {
            return std::future::pending().await;
        };
        events.arrival().await;
        events.take().unwrap_or(vec![AppEvent {
            source: None,
            kind: EventKind::Children,
        }])
    }

    /// Takes the events that have come, and says whether any is from a source that is not `ignored`.
    fn take_any(&mut self, ignored: &HashSet<Handle>) -> bool {
        let is_ignored = |it: &AppEvent| it.source.as_ref().is_some_and(|it| ignored.contains(it));
        let taken = self.0.as_mut().map(deskhand_platform::Events::take);
        taken.is_some_and(|taken| !taken.is_ok_and(|events| events.iter().all(is_ignored)))
    }

    /// Whether one that is not `ignored` came within the limit.
    async fn next(&mut self, limit: Duration, ignored: &HashSet<Handle>) -> bool {
        let event = async {
            while !self.take_any(ignored) {
                match &mut self.0 {
                    Some(events) => events.arrival().await,
                    None => std::future::pending().await,
                }
            }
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
    /// A later end, which holds until the next look says otherwise.
    extension: Mutex<Option<Instant>>,
    /// The sources whose events are no reason to look.
    ignored: HashSet<Handle>,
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
            extension: Mutex::default(),
            ignored: HashSet::new(),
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

    /// Until the limit, passes over the events of these elements.
    pub fn ignoring(self, ignored: HashSet<Handle>) -> Self {
        Self { ignored, ..self }
    }

    /// Goes on until this time if it is after the limit. `None` takes an extension back.
    pub fn extend_to(&self, end: Option<Instant>) {
        *self.extension.lock() = end;
    }

    fn end(&self) -> Instant {
        self.extension
            .lock()
            .map_or(self.end, |it| it.max(self.end))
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
        self.events().take_any(&self.ignored)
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
            let start = Instant::now();
            let seen = look().await?;
            if is_done(&seen) {
                return Ok(seen);
            }
            if start >= self.end() {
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
        let (now, none) = (Instant::now(), HashSet::new());
        // A look is due at the limit even if the wait has been extended, since that may be taken back.
        let (end, ignored) = match now < self.end {
            true => (self.end, &self.ignored),
            false => (self.end(), &none),
        };
        let left = end.saturating_duration_since(now);
        let longest = left.clamp(QUIET, *self.interval.lock());
        let mut events = self.events();
        let burst = async {
            if events.next(longest, ignored).await {
                let start = Instant::now();
                while start.elapsed() < LONGEST_BURST && events.next(QUIET, &self.ignored).await {}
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
        let events = self.reader.events(location.app.key, &deadline).await;
        Events(events.inspect(|events| self.follow(location.app.key, events)))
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
