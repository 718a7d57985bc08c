//! The task that feeds an app's history, and reads the app between calls when a message may have
//! come or gone. It runs only at the app's events, and reads only a few times after each call.

use std::{collections::HashMap, sync::Arc, time::Duration};

use deskhand_platform::{Deadline, EventKind, Events, HANG_TIME, Scope};
use deskhand_tree::{Handle, Node, States};
use parking_lot::Mutex;
use tokio::{
    sync::Notify,
    task::AbortHandle,
    time::{Instant, sleep},
};

use super::{History, Record, is_live_region};
use crate::{
    model::view::{SHOWING, View},
    observe::{Observer, Reader, masks::Masks},
};

/// For how long after a call, and how often, the app may be read.
const WATCH_TIME: Duration = Duration::from_secs(300);
const MAX_READS: u32 = 40;
/// The wait for a message to be whole. A call that comes meanwhile makes the read needless.
const READ_DELAY: Duration = Duration::from_millis(120);
/// The pause after a read, as a multiple of the time that it took.
const READ_PAUSES: u32 = 3;

/// Whether and when the app is to be read between calls.
#[derive(Default)]
pub(super) struct Watch {
    until: Option<Instant>,
    reads_left: u32,
    /// The steps under way, which read the app themselves.
    steps: u32,
    /// An event that may be a message has come since the last view.
    is_due: bool,
    wake: Arc<Notify>,
    /// For each element of the last view: whether new text in it may be a message.
    may_announce: Option<HashMap<Handle, bool>>,
}

impl Watch {
    pub fn renew(&mut self) {
        (self.until, self.reads_left) = (Some(Instant::now() + WATCH_TIME), MAX_READS);
    }

    pub fn is_open(&self) -> bool {
        self.steps == 0
            && self.reads_left > 0
            && self.until.is_some_and(|until| Instant::now() < until)
    }

    pub fn note_view(&mut self) {
        self.may_announce = None;
    }

    fn request_read(&mut self) {
        self.is_due = true;
        self.wake.notify_one();
    }
}

/// Keeps the watcher from reading while a step is under way.
pub struct StepGuard(History);

impl History {
    pub fn begin_step(&self) -> StepGuard {
        let watch = &mut self.current().watch;
        (watch.steps, watch.is_due) = (watch.steps + 1, false);
        StepGuard(self.clone())
    }
}

impl Drop for StepGuard {
    fn drop(&mut self) {
        self.0.current().watch.steps -= 1;
    }
}

impl Record {
    /// Asks for a read if this event may be the coming or the going of a message.
    pub(super) fn consider_reading(&mut self, source: &Handle, kind: EventKind) {
        let Some(view) = self.view.as_ref().filter(|_| !self.untold.is_empty()) else {
            return;
        };
        let may_announce = self.watch.may_announce.get_or_insert_with(|| {
            let mut all = HashMap::new();
            list_announcers(&view.root, false, &mut all);
            all
        });
        let may_announce = may_announce.get(source).copied();
        let is_any_showing = self.untold.values().flatten().any(|it| !it.is_gone);
        if match kind {
            // An empty label may be in no view.
            EventKind::Added | EventKind::Name => may_announce != Some(false),
            EventKind::Text | EventKind::Value => may_announce == Some(true),
            EventKind::Children => is_any_showing || may_announce == Some(true),
            _ => false,
        } {
            self.watch.request_read();
        }
    }
}

/// Outside a live region, new text is no message in a control, or in place of a number.
fn list_announcers(node: &Node, is_live: bool, all: &mut HashMap<Handle, bool>) {
    let is_live = is_live || is_live_region(node);
    let line = match node.children.as_slice() {
        [] => Some(node),
        [only] if only.children.is_empty() => Some(only),
        _ => None,
    };
    let is_reading = line.is_some_and(|it| it.caption().contains(|c: char| c.is_ascii_digit()));
    let is_content = node.role.is_control() || node.role.is_item() || node.is(States::EDITABLE);
    all.insert(node.handle.clone(), is_live || !(is_reading || is_content));
    for child in &node.children {
        list_announcers(child, is_live, all);
    }
}

pub(super) fn start(observer: &Observer<'_>, history: History, mut events: Events) -> AbortHandle {
    let (reader, masks) = (observer.reader.clone(), observer.memory.masks.clone());
    let task = tokio::spawn(async move {
        let feed = async {
            loop {
                events.arrival().await;
                events.clear();
                drop(history.current());
            }
        };
        tokio::join!(feed, read_when_due(&history, &reader, &masks));
    });
    task.abort_handle()
}

async fn read_when_due(history: &History, reader: &Reader, masks: &Mutex<Masks>) {
    let wake = history.0.lock().watch.wake.clone();
    loop {
        wake.notified().await;
        sleep(READ_DELAY).await;
        let Some(last) = history.take_due_read() else {
            continue;
        };
        let (start, app) = (Instant::now(), last.location.app.key);
        let scope = Scope::App {
            app,
            skip: last.skipped.clone(),
        };
        if let Ok(mut tree) = (reader.read(&scope, SHOWING, &Deadline::after(HANG_TIME))).await {
            masks.lock().apply(app, &mut tree.root);
            let view = Arc::new(View {
                omitted: tree.omitted,
                skipped: last.skipped.clone(),
                ..View::of(last.location.clone(), tree.root)
            });
            let mut record = history.current();
            // A call may have read a newer view meanwhile.
            if view.is_whole() && (record.view.as_ref()).is_some_and(|it| Arc::ptr_eq(it, &last)) {
                record.saw(&view, None);
            }
        }
        sleep(start.elapsed() * READ_PAUSES).await;
    }
}

impl History {
    /// The last view, if it is time to read the app again.
    fn take_due_read(&self) -> Option<Arc<View>> {
        let mut record = self.current();
        let watch = &mut record.watch;
        (std::mem::take(&mut watch.is_due) && watch.is_open()).then(|| watch.reads_left -= 1)?;
        record.view.clone()
    }
}
