//! Whether a window or a page is still the one that was recorded.
//!
//! Every dialog has an OK button, so no element counts as found unless its surroundings are too.

use deskhand_tree::Role;

use crate::{
    Signal,
    index::Family,
    links::At,
    names,
    pairs::{NEW, OLD, Pairs},
};

/// The most that rows, a menu bar or an embedded page add: they change, or stay, on their own.
const BULK: f32 = 48.0;

/// An amount of text, in characters, and how much of it was found again.
#[derive(Clone, Copy, Default)]
struct Text {
    kept: f32,
    total: f32,
}

impl Text {
    fn add(&mut self, other: Self, limit: f32) {
        let scale = (limit / other.total).min(1.0);
        self.kept += other.kept * scale;
        self.total += other.total * scale;
    }

    fn share(self) -> f32 {
        if self.total > 0.0 {
            self.kept / self.total
        } else {
            0.0
        }
    }
}

pub(crate) struct Scopes([Vec<Text>; 2]);

impl Scopes {
    pub fn new(pairs: &Pairs) -> Self {
        Self([OLD, NEW].map(|side| text_inside(pairs, side)))
    }

    pub fn compare(&self, pairs: &Pairs, old: At, new: At) -> Signal {
        let (a, b) = (&pairs.trees[OLD][old], &pairs.trees[NEW][new]);
        let (before, after) = (self.0[OLD][old], self.0[NEW][new]);
        // Adding to a window, or taking from it, leaves it the same one; replacing does not.
        let share = before.share().max(after.share());
        let is_empty = before.total == 0.0 || after.total == 0.0;
        let is_dialog = matches!(a.role, Role::Dialog | Role::AlertDialog);
        let title = pairs.names(old, new);
        let [was, is] = [a, b].map(|entry| pairs.vocabulary.text(entry.caption));
        let is_same = match title {
            Some(Signal::Same) => {
                is_empty || share >= if is_dialog { 0.6 } else { 0.4 } || before.kept >= 150.0
            }
            None | Some(Signal::Similar) => is_empty || share >= 0.6,
            _ if !is_dialog && names::overlap(was, is) >= 0.3 => {
                share >= 0.6 && before.kept >= 24.0
            }
            _ => share >= 0.75 && before.kept >= 48.0,
        };
        match title {
            _ if !is_same => Signal::Different,
            None | Some(Signal::Same) => Signal::Same,
            _ => Signal::Similar,
        }
    }
}

fn text_inside(pairs: &Pairs, side: usize) -> Vec<Text> {
    let tree = &pairs.trees[side];
    let mut inside = vec![Text::default(); tree.len()];
    let mut rows = inside.clone();
    for at in (0..tree.len()).rev() {
        let entry = &tree[at];
        inside[at].add(rows[at], BULK);
        let Some(parent) = tree.parent(at) else { break };
        let mut text = inside[at];
        // The text on a control only repeats its name.
        let is_echo = tree[parent].caption == entry.caption && !tree[parent].is_scope;
        if entry.is_named() && !is_echo {
            let weight = pairs.vocabulary.length(entry.caption).clamp(4, 24) as f32;
            text.total += weight;
            text.kept += if pairs.survives(side, at) {
                weight
            } else {
                0.0
            };
        }
        if entry.family == Family::Item {
            rows[parent].add(text, f32::INFINITY);
        } else if entry.is_scope || entry.role == Role::MenuBar {
            inside[parent].add(text, BULK);
        } else if !entry.is_title_bar {
            inside[parent].add(text, f32::INFINITY);
        }
    }
    inside
}
