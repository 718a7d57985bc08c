//! Gives each element a handle, and finds the element again by it.

use std::{collections::HashMap, time::SystemTime};

use deskhand_tree::Handle;

use super::element::Element;
use crate::{Error, ErrorKind, Result};

/// Beyond this many elements, the least recently seen half is dropped.
const CAPACITY: usize = 200_000;

/// Keeps each element alive, and never gives its number to another.
pub struct Handles {
    numbers: HashMap<Element, u64>,
    entries: HashMap<u64, Entry>,
    clock: u64,
}

struct Entry {
    element: Element,
    /// The app in whose tree it was found. A web page's own pid may be a helper's.
    pid: u32,
    /// When it was last read, or 0 if only a notification has named it.
    seen: u64,
}

impl Default for Handles {
    /// Numbers start at the present time in microseconds, so that a later service gives out none of these.
    fn default() -> Self {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        Self {
            numbers: HashMap::new(),
            entries: HashMap::new(),
            clock: now.as_micros() as u64,
        }
    }
}

impl Handles {
    /// Returns the handle of an element that was just read.
    pub fn handle_for(&mut self, pid: u32, element: &Element) -> Handle {
        self.insert(pid, element, self.clock + 1)
    }

    /// Returns the handle that a read of this element gives, or will give. Elements that were never
    /// read are dropped first, so a flood of notifications does not push out those that were.
    pub fn reserve(&mut self, pid: u32, element: &Element) -> Handle {
        self.insert(pid, element, 0)
    }

    fn insert(&mut self, pid: u32, element: &Element, seen: u64) -> Handle {
        self.clock += 1;
        let number = *self.numbers.entry(element.clone()).or_insert(self.clock);
        let element = element.clone();
        let entry = self
            .entries
            .entry(number)
            .or_insert(Entry { element, pid, seen });
        entry.seen = entry.seen.max(seen);
        if self.entries.len() > CAPACITY {
            let mut times: Vec<u64> = self.entries.values().map(|entry| entry.seen).collect();
            let median = *times.select_nth_unstable(CAPACITY / 2).1;
            self.keep(|entry| entry.seen > median);
        }
        Handle::new(format!("{pid}:{number}"))
    }

    pub fn find(&self, handle: &Handle) -> Result<(u32, Element)> {
        let number = handle.as_str().split_once(':');
        let entry = number.and_then(|(_, number)| self.entries.get(&number.parse().ok()?));
        let entry = entry.ok_or_else(gone)?;
        Ok((entry.pid, entry.element.clone()))
    }

    pub fn forget(&mut self, pid: u32) {
        self.keep(|entry| entry.pid != pid);
    }

    fn keep(&mut self, wanted: impl Fn(&Entry) -> bool) {
        self.entries.retain(|_, entry| wanted(entry));
        let entries = &self.entries;
        self.numbers
            .retain(|_, number| entries.contains_key(number));
    }
}

pub fn gone() -> Error {
    Error::new(ErrorKind::Gone, "the element no longer exists")
}
