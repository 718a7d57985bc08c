//! Spares an agent the lines that it has read before, when it reads a text again to check its work.

use std::{
    collections::{HashMap, HashSet},
    hash::{BuildHasher, RandomState},
};

use deskhand_desktop::reply::Page;
use deskhand_tree::Ref;

const MAX_LINES: usize = 50_000;

/// The lines that one client has read of each element, as hashes.
#[derive(Default)]
pub struct ReadLines {
    lines: HashMap<Ref, HashSet<u64>>,
    hasher: RandomState,
}

impl ReadLines {
    /// Notes a page as read, and lists those of its lines that had been.
    pub fn add(&mut self, page: &Page) -> Vec<usize> {
        if self.lines.values().map(HashSet::len).sum::<usize>() > MAX_LINES {
            self.lines.clear();
        }
        let Some(reference) = page.reference.filter(|_| !page.raw) else {
            return Vec::new();
        };
        let hashes = Vec::from_iter(page.lines().iter().map(|it| self.hasher.hash_one(it)));
        let known = self.lines.entry(reference).or_default();
        let old = Vec::from_iter((0..hashes.len()).filter(|&at| known.contains(&hashes[at])));
        // Only the latest state counts, so that a line that has come back is told.
        match page.offset {
            0 => *known = HashSet::from_iter(hashes),
            _ => known.extend(hashes),
        }
        old
    }
}
