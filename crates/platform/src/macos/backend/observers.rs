//! Each app's notifications, as one signal that something changed.

use std::{
    collections::{BTreeMap, HashMap},
    ffi::c_void,
    ptr::{self, NonNull},
    sync::atomic::{AtomicUsize, Ordering},
};

use objc2_core_foundation::{CFRetained, CFRunLoop, CFString, kCFRunLoopDefaultMode};
use parking_lot::Mutex;

use super::{
    Mac,
    element::{Element, Fault, Result, message},
    sys::{AXObserver, AXUIElement},
};
use crate::{AppEvent, Deadline, EventKind, EventLog, Events};

/// Registered on the application, each covers every element in it.
const NOTIFICATIONS: &[&str] = &[
    "AXFocusedUIElementChanged",
    "AXFocusedWindowChanged",
    "AXValueChanged",
    "AXTitleChanged",
    "AXCreated",
    "AXUIElementDestroyed",
    "AXWindowCreated",
    "AXSheetCreated",
    "AXWindowMiniaturized",
    "AXWindowDeminiaturized",
    "AXMoved",
    "AXResized",
    "AXMenuOpened",
    "AXMenuClosed",
    "AXSelectedChildrenChanged",
    "AXSelectedRowsChanged",
    "AXSelectedTextChanged",
    "AXRowCountChanged",
    "AXRowExpanded",
    "AXRowCollapsed",
    "AXExpandedChanged",
    "AXLayoutChanged",
    "AXLoadComplete",
    "AXLiveRegionChanged",
    "AXElementBusyChanged",
];

/// A callback carries a key to this map, not a pointer, so a late one finds nothing freed.
static SIGNALS: Mutex<BTreeMap<usize, EventLog>> = Mutex::new(BTreeMap::new());
static NEXT_KEY: AtomicUsize = AtomicUsize::new(1);

unsafe extern "C-unwind" fn notified(
    _: NonNull<AXObserver>,
    _: NonNull<AXUIElement>,
    _: NonNull<CFString>,
    key: *mut c_void,
) {
    if let Some(signal) = SIGNALS.lock().get(&key.addr()) {
        signal.push(AppEvent {
            source: None,
            kind: EventKind::Other,
        });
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
    signal: EventLog,
}

// SAFETY: once registered, the observer is only released, and its reference count is atomic.
unsafe impl Send for Observer {}

impl Observer {
    fn new(pid: u32) -> Result<Self> {
        let mut raw = ptr::null_mut();
        let out = NonNull::from(&mut raw);
        // SAFETY: `notified` has the callback's signature, and `raw` outlives the call.
        message(|| unsafe { AXObserver::create(pid.cast_signed(), Some(notified), out) })?;
        // SAFETY: a function with `Create` in its name hands over its reference.
        let raw = unsafe { CFRetained::from_raw(NonNull::new(raw).ok_or(Fault::Unsupported)?) };
        let key = NEXT_KEY.fetch_add(1, Ordering::Relaxed);
        let signal = EventLog::default();
        SIGNALS.lock().insert(key, signal.clone());
        Ok(Self { raw, key, signal })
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
        SIGNALS.lock().remove(&self.key);
    }
}

impl Mac {
    pub(super) fn observe(&self, pid: u32, deadline: &Deadline) -> Result<Events> {
        if let Some(observer) = self.observers.lock().0.get(&pid) {
            return Ok(observer.signal.subscribe());
        }
        let (observer, app) = (Observer::new(pid)?, Element::application(pid));
        for name in NOTIFICATIONS {
            deadline.check()?;
            self.first_contact(pid, deadline, || observer.register(&app, name))?;
        }
        let mut observers = self.observers.lock();
        let kept = observers.0.entry(pid).or_insert_with(|| {
            observer.start();
            observer
        });
        Ok(kept.signal.subscribe())
    }
}
