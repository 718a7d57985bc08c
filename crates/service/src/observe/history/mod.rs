//! What each app has been doing: which of its parts change by themselves (`activity`, `trend`), and
//! which messages came and went (`messages`). A task for each app keeps this up to date (`watcher`).

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
    time::Duration,
};

use deskhand_platform::{AppEvent, EventKind, Events};
use deskhand_tree::{App, AppKey, Handle, Node, Point, Role};
use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};
use tokio::{task::AbortHandle, time::Instant};

use super::Observer;
use crate::{model::view::View, peer::ClientKey};

mod activity;
mod messages;
mod news;
pub mod trend;
mod watcher;

pub use activity::{Activity, REST_TIME, Rhythm, Tick, keeps_own_beat};
use messages::Message;
pub use messages::is_live_region;

/// Beyond this many parts of one app, those that changed longest ago are forgotten.
const MAX_SOURCES: usize = 1024;
/// How many messages are kept for one client in one app.
const MAX_MESSAGES: usize = 8;
/// How long a toolkit may take to begin sending events, if no read has shown that it is ready.
const START_TIME: Duration = Duration::from_secs(1);

/// What changes about an element.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Aspect {
    /// Its name, value or text.
    Content,
    Children,
    State,
}

/// A part of an app that can change.
pub type Source = (Handle, Aspect);

/// The histories of all apps, and what their clients have yet to be told.
#[derive(Default)]
pub struct Histories {
    apps: Mutex<HashMap<AppKey, Followed>>,
    /// The apps as each client's last step left them, and when that was.
    after_steps: Mutex<HashMap<ClientKey, (Instant, Vec<App>)>>,
    /// Where a step last put the pointer.
    pointer: Mutex<Option<Point>>,
}

struct Followed {
    history: History,
    watcher: AbortHandle,
}

impl Drop for Followed {
    fn drop(&mut self) {
        self.watcher.abort();
    }
}

impl Histories {
    pub fn note_pointer(&self, at: Point) {
        *self.pointer.lock() = Some(at);
    }

    pub fn pointer(&self) -> Option<Point> {
        *self.pointer.lock()
    }

    /// An app whose events cannot be had gets an empty history.
    pub fn of(&self, app: AppKey) -> History {
        let followed = self.apps.lock().get(&app).map(|it| it.history.clone());
        followed.unwrap_or_else(|| History::new(None))
    }

    pub(super) fn keep_apps(&self, is_running: &impl Fn(AppKey) -> bool) {
        self.apps.lock().retain(|app, _| is_running(*app));
    }

    pub(super) fn forget_client(&self, client: &ClientKey) {
        self.after_steps.lock().remove(client);
        for followed in self.apps.lock().values() {
            followed.history.0.lock().untold.remove(client);
        }
    }
}

impl Observer<'_> {
    /// Begins the app's history from these events, unless it has one that is still being fed.
    pub(super) fn follow(&self, app: AppKey, events: &Events) {
        let mut apps = self.memory.histories.apps.lock();
        if apps.get(&app).is_none_or(|it| it.history.has_ended()) {
            let history = History::new(Some(events.clone()));
            let watcher = watcher::start(self, history.clone(), events.clone());
            apps.insert(app, Followed { history, watcher });
        }
    }
}

/// One app's history. Clones share it.
#[derive(Clone)]
pub struct History(Arc<Mutex<Record>>);

struct Record {
    events: Option<Events>,
    sources: HashMap<Source, Activity>,
    /// Since when the app's present contents have been listened to.
    since: Instant,
    /// When the latest step began to be sent.
    last_step: Option<Instant>,
    /// The latest view, whoever it was read for.
    view: Option<Arc<View>>,
    /// When each dialog of that view was first seen.
    dialogs: HashMap<Handle, Instant>,
    /// For each client that has been in the app: the messages that it has not been shown.
    untold: HashMap<ClientKey, Vec<Message>>,
    watch: watcher::Watch,
}

impl History {
    fn new(events: Option<Events>) -> Self {
        Self(Arc::new(Mutex::new(Record {
            events,
            sources: HashMap::new(),
            since: Instant::now() + START_TIME,
            last_step: None,
            view: None,
            dialogs: HashMap::new(),
            untold: HashMap::new(),
            watch: watcher::Watch::default(),
        })))
    }

    fn has_ended(&self) -> bool {
        self.0.lock().events.as_ref().is_none_or(Events::has_ended)
    }

    /// The record, with all the events that have come so far.
    fn current(&self) -> MutexGuard<'_, Record> {
        let mut record = self.0.lock();
        let events = record.events.as_mut().map(Events::take);
        for event in events.into_iter().flatten().flatten() {
            record.note(event);
        }
        record
    }

    /// Since when the app's present contents have been listened to.
    pub fn since(&self) -> Instant {
        self.current().since
    }

    pub fn activity(&self, source: &Source) -> Option<Activity> {
        self.current().sources.get(source).cloned()
    }

    /// For changing what is known of a source. Do not hold it across an `await`.
    pub fn activity_mut(&self, source: &Source) -> MappedMutexGuard<'_, Activity> {
        MutexGuard::map(self.current(), |record| {
            record.sources.entry(source.clone()).or_default()
        })
    }

    /// When deskhand last began to send a step to the app.
    pub fn last_step(&self) -> Option<Instant> {
        self.0.lock().last_step
    }

    /// Notes that a step is about to be sent, and gives the parts that are changing by themselves.
    pub fn begin_sending(&self) -> HashMap<Source, Rhythm> {
        let mut record = self.current();
        record.last_step = Some(Instant::now());
        record.running()
    }

    /// Puts what has changed since a step `began` down to that step, except in these `others`.
    pub fn attribute(&self, began: Instant, sent: Instant, others: &HashSet<Source>) {
        for (source, activity) in &mut self.current().sources {
            if !others.contains(source) {
                activity.attribute(began, sent);
            }
        }
    }

    /// When the newest of a view's dialogs was first seen. It opened then or earlier.
    pub fn newest_dialog(&self, view: &View) -> Option<Instant> {
        let mut record = self.0.lock();
        record.note_dialogs(view);
        record.dialogs.values().max().copied()
    }

    /// Takes in a new view, whose contents this client is told, if any.
    pub fn saw(&self, view: &Arc<View>, client: Option<&ClientKey>) {
        self.current().saw(view, client);
    }
}

impl Record {
    fn note(&mut self, event: AppEvent) {
        let now = Instant::now();
        let aspect = match event.kind {
            EventKind::Name | EventKind::Value | EventKind::Text | EventKind::Other => {
                Aspect::Content
            }
            EventKind::Added | EventKind::Children => Aspect::Children,
            EventKind::State => Aspect::State,
            EventKind::Loaded => return self.since = now,
            EventKind::Focus | EventKind::Selection | EventKind::Window => return,
        };
        let Some(handle) = event.source else { return };
        if self.sources.len() >= MAX_SOURCES {
            let mut times = Vec::from_iter(self.sources.values().map(Activity::last));
            let middle = *times.select_nth_unstable(MAX_SOURCES / 2).1;
            // A flood of single events must not push a clock out.
            (self.sources).retain(|_, it| it.last() > middle || it.rhythm(now).is_some());
            if self.sources.len() >= MAX_SOURCES {
                self.sources.clear();
            }
        }
        let activity = self.sources.entry((handle.clone(), aspect)).or_default();
        activity.note(now, (event.kind == EventKind::Added).into(), self.last_step);
        if self.watch.is_open() && !activity.rhythm(now).is_some_and(|it| it.is_fast()) {
            self.consider_reading(&handle, event.kind);
        }
    }

    fn running(&self) -> HashMap<Source, Rhythm> {
        let now = Instant::now();
        let sources = self.sources.iter();
        sources
            .filter_map(|(source, activity)| Some((source.clone(), activity.rhythm(now)?)))
            .collect()
    }

    fn note_dialogs(&mut self, view: &View) {
        let first_seen = |it: &Node| *self.dialogs.get(&it.handle).unwrap_or(&Instant::now());
        let dialogs = own_dialogs(&view.root).into_iter();
        self.dialogs = (dialogs.map(|it| (it.handle.clone(), first_seen(it)))).collect();
    }

    fn saw(&mut self, view: &Arc<View>, client: Option<&ClientKey>) {
        self.since = self.since.min(Instant::now());
        self.note_dialogs(view);
        self.watch.note_view();
        let before = self.view.replace(view.clone());
        let is_concerned =
            |(own, untold): (&ClientKey, &Vec<Message>)| Some(own) != client || !untold.is_empty();
        let is_same = || before.as_ref().is_some_and(|it| it.root == view.root);
        if !self.untold.iter().any(is_concerned) || client.is_none() && is_same() {
            return;
        }
        let restless = self
            .running()
            .into_iter()
            .map(|(it, rhythm)| (it.0, rhythm))
            .collect();
        let new = (before.filter(|before| before.skipped == view.skipped))
            .map(|before| messages::appeared(&before.root, &view.root, &restless));
        let texts = messages::texts(&view.root);
        for (own, untold) in &mut self.untold {
            untold.retain(|message| !message.is_content(&texts));
            untold.extend(new.iter().flatten().cloned());
            if Some(own) == client {
                untold.retain(|message| !message.is_among(&texts));
            }
            for message in untold.iter_mut() {
                message.is_gone |= !message.is_among(&texts);
            }
            while untold.len() > MAX_MESSAGES {
                let least = untold.iter().position(|it| it.role != Role::Alert);
                untold.remove(least.unwrap_or(0));
            }
        }
    }
}

/// The dialogs and a browser's bubbles, but not those that a web page draws.
fn own_dialogs(node: &Node) -> Vec<&Node> {
    match node.role {
        Role::Dialog | Role::AlertDialog | Role::Alert => vec![node],
        Role::Document => Vec::new(),
        _ => node.children.iter().flat_map(own_dialogs).collect(),
    }
}
