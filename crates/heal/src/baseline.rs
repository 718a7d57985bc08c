//! The baseline that `deskhand calibrate` reports beside our matcher. Healing never uses it.
//!
//! It is AutomationSandbox's scorer at its default settings, rebuilt from its documented formula.
//! It scores one stored element against every element of the new tree.

use crate::{
    Element,
    locators::{Placed, place},
};

const CONFIDENCE: f64 = 0.5;
const MARGIN: f64 = 0.05;
const COVERAGE: f64 = 0.4;
const FLOOR: f64 = 0.05;
const MAX_DISTANCE: f64 = 300.0;

/// Looks up old elements in a new tree. An element is given by its index in reading order.
pub struct Baseline<'a> {
    old: Vec<Placed<'a>>,
    new: Vec<Placed<'a>>,
}

impl<'a> Baseline<'a> {
    pub fn new(old: &'a Element, new: &'a Element) -> Self {
        Self {
            old: place(old),
            new: place(new),
        }
    }

    /// Returns the new element that the scorer accepts for an old one, if any.
    pub fn locate(&self, old: usize) -> Option<usize> {
        let stored = self.old.get(old)?;
        let (mut best, mut second, mut winner) = (0.0, 0.0, None);
        for (at, candidate) in self.new.iter().enumerate() {
            let (score, coverage) = score(stored, candidate);
            if score > best {
                (second, best, winner) = (best, score, Some((at, coverage)));
            } else if score > second {
                second = score;
            }
        }
        let (at, coverage) = winner?;
        let leads = second < FLOOR || best - second >= MARGIN;
        (best >= CONFIDENCE && coverage >= COVERAGE && leads).then_some(at)
    }
}

/// Returns the weighted mean of the signals that exist, and their share of the total weight.
fn score(old: &Placed, new: &Placed) -> (f64, f64) {
    let (a, b) = (old.element, new.element);
    let equal = |a: &str, b: &str| (!a.is_empty() || !b.is_empty()).then(|| f64::from(a == b));
    let sibling = 1.0 - old.index.abs_diff(new.index) as f64 / old.count.max(new.count) as f64;
    let name = (!a.name.is_empty() || !b.name.is_empty()).then(|| {
        match a.name.eq_ignore_ascii_case(&b.name) {
            true => 1.0,
            false => strsim::normalized_levenshtein(&a.name, &b.name),
        }
    });
    let position = a.bounds.zip(b.bounds).map(|(a, b)| {
        let middle = |start: i32, length: i32| f64::from(start) + f64::from(length) / 2.0;
        let dx = middle(a.x, a.width) - middle(b.x, b.width);
        let dy = middle(a.y, a.height) - middle(b.y, b.height);
        1.0 - (dx * dx + dy * dy).sqrt() / MAX_DISTANCE
    });
    let signals = [
        (0.20, equal(&a.control_type, &b.control_type)),
        (0.20, equal(old.parent_type, new.parent_type)),
        (0.15, Some(sibling)),
        (0.20, name),
        (0.25, position),
    ];
    let (mut sum, mut coverage) = (0.0, 0.0);
    for (weight, value) in signals {
        if let Some(value) = value {
            sum += weight * value.max(0.0);
            coverage += weight;
        }
    }
    (sum / coverage, coverage)
}
