//! Listens to each app's notifications, and turns them into events. It sends no message for one.

use std::{
    collections::{BTreeMap, HashMap},
    ffi::c_void,
    ptr::{self, NonNull},
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

use objc2_core_foundation::{CFRetained, CFRunLoop, CFString, Type, kCFRunLoopDefaultMode};
use parking_lot::Mutex;

use super::{
    Mac,
    element::{Element, Fault, Result, message},
    handles::Handles,
    sys::{AXObserver, AXUIElement},
};
use crate::{AppEvent, Deadline, EventKind, EventLog, Events};

/// The notifications to register for, with their kinds. One that is registered on the application
/// covers every element in it.
const NOTIFICATIONS: &[(&str, EventKind)] = &[
    ("AXFocusedUIElementChanged", EventKind::Focus),
    ("AXFocusedWindowChanged", EventKind::Window),
    ("AXValueChanged", EventKind::Value),
    ("AXTitleChanged", EventKind::Name),
    ("AXCreated", EventKind::Children),
    ("AXUIElementDestroyed", EventKind::Children),
    ("AXWindowCreated", EventKind::Window),
    ("AXSheetCreated", EventKind::Window),
    ("AXWindowMiniaturized", EventKind::Window),
    ("AXWindowDeminiaturized", EventKind::Window),
    ("AXMoved", EventKind::Other),
    ("AXResized", EventKind::Other),
    ("AXMenuOpened", EventKind::Children),
    ("AXMenuClosed", EventKind::Children),
    ("AXSelectedChildrenChanged", EventKind::Selection),
    ("AXSelectedRowsChanged", EventKind::Selection),
    ("AXSelectedTextChanged", EventKind::Selection),
    ("AXRowCountChanged", EventKind::Children),
    ("AXRowExpanded", EventKind::State),
    ("AXRowCollapsed", EventKind::State),
    ("AXExpandedChanged", EventKind::State),
    ("AXLayoutChanged", EventKind::Children),
    ("AXLoadComplete", EventKind::Children),
    ("AXLiveRegionChanged", EventKind::Text),
    ("AXElementBusyChanged", EventKind::State),
];

/// Each observer's sink. A callback carries a key to this map instead of a pointer, so a late one
/// cannot reach freed memory.
static SINKS: Mutex<BTreeMap<usize, Sink>> = Mutex::new(BTreeMap::new());
static NEXT_KEY: AtomicUsize = AtomicUsize::new(1);

/// Where one app's notifications go.
struct Sink {
    pid: u32,
    handles: Arc<Mutex<Handles>>,
    events: EventLog,
}

impl Sink {
    fn record(&self, element: &Element, notification: &str) {
        let known = NOTIFICATIONS.iter().find(|(name, _)| *name == notification);
        let kind = known.map_or(EventKind::Other, |(_, kind)| *kind);
        let source = Some(self.handles.lock().reserve(self.pid, element));
        self.events.push(AppEvent { source, kind });
    }
}

unsafe extern "C-unwind" fn notified(
    _: NonNull<AXObserver>,
    element: NonNull<AXUIElement>,
    notification: NonNull<CFString>,
    key: *mut c_void,
) {
    // SAFETY: AX keeps both alive until the callback returns.
    let (element, notification) = unsafe { (element.as_ref(), notification.as_ref()) };
    if let Some(sink) = SINKS.lock().get(&key.addr()) {
        sink.record(&Element::new(element.retain()), &notification.to_string());
    }
}

#[derive(Default)]
pub struct Observers(HashMap<u32, Observer>);

impl Observers {
    pub fn watches(&self, pid: u32) -> bool {
        self.0.contains_key(&pid)
    }

    pub fn forget(&mut self, pid: u32) {
        self.0.remove(&pid);
    }
}

struct Observer {
    /// Releasing it takes its source off the run loop.
    raw: CFRetained<AXObserver>,
    key: usize,
    events: EventLog,
}

// SAFETY: once registered, the observer is only released, and its reference count is atomic.
unsafe impl Send for Observer {}

impl Observer {
    fn new(pid: u32, handles: Arc<Mutex<Handles>>) -> Result<Self> {
        let mut raw = ptr::null_mut();
        let out = NonNull::from(&mut raw);
        // SAFETY: `notified` has the callback's signature, and `raw` outlives the call.
        message(|| unsafe { AXObserver::create(pid.cast_signed(), Some(notified), out) })?;
        // SAFETY: a function with `Create` in its name hands over its reference.
        let raw = unsafe { CFRetained::from_raw(NonNull::new(raw).ok_or(Fault::Unsupported)?) };
        let key = NEXT_KEY.fetch_add(1, Ordering::Relaxed);
        let events = EventLog::default();
        let sink = Sink {
            pid,
            handles,
            events: events.clone(),
        };
        SINKS.lock().insert(key, sink);
        Ok(Self { raw, key, events })
    }

    fn register(&self, app: &Element, name: &str) -> Result<()> {
        let (name, key) = (
            CFString::from_str(name),
            ptr::without_provenance_mut(self.key),
        );
        // SAFETY: `key` is passed back to `notified`, which never follows it.
        match message(|| unsafe { self.raw.add_notification(app.raw(), &name, key) }) {
            Err(Fault::Unsupported | Fault::Other(_)) => Ok(()),
            other => other,
        }
    }

    fn start(&self) {
        // SAFETY: the observer is alive, and the mode is a constant of CoreFoundation.
        let (source, mode) = unsafe { (self.raw.run_loop_source(), kCFRunLoopDefaultMode) };
        if let Some(main) = CFRunLoop::main() {
            main.add_source(Some(&source), mode);
            main.wake_up();
        }
    }
}

impl Drop for Observer {
    fn drop(&mut self) {
        SINKS.lock().remove(&self.key);
    }
}

impl Mac {
    pub(super) fn observe(&self, pid: u32, deadline: &Deadline) -> Result<Events> {
        if let Some(observer) = self.observers.lock().0.get(&pid) {
            return Ok(observer.events.subscribe());
        }
        let observer = Observer::new(pid, self.handles.clone())?;
        let app = Element::application(pid);
        for (name, _) in NOTIFICATIONS {
            deadline.check()?;
            self.send_with_retry(pid, deadline, || observer.register(&app, name))?;
        }
        let mut observers = self.observers.lock();
        let kept = observers.0.entry(pid).or_insert_with(|| {
            observer.start();
            observer
        });
        Ok(kept.events.subscribe())
    }
}
