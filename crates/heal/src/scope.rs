//! Decides whether a window or a page is still the one that was recorded.
//!
//! Every dialog has an OK button, so an element counts as found only if its window does.

use deskhand_tree::Role;

use crate::{
    Signal,
    index::Family,
    links::ElementIndex,
    names,
    pairs::{NEW, OLD, Pairs},
};

/// The most characters that a list's rows, a menu bar or an embedded page count for. They can
/// change or stay whichever window this is.
const MAX_BULK_CHARS: f32 = 48.0;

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

/// For each element of both trees, the text inside it.
pub(crate) struct Scopes([Vec<Text>; 2]);

impl Scopes {
    pub fn new(pairs: &Pairs) -> Self {
        Self([OLD, NEW].map(|side| text_inside(pairs, side)))
    }

    pub fn compare(&self, pairs: &Pairs, old: ElementIndex, new: ElementIndex) -> Signal {
        let (a, b) = (&pairs.trees[OLD][old], &pairs.trees[NEW][new]);
        let (before, after) = (self.0[OLD][old], self.0[NEW][new]);
        // A window that only gained or only lost text is the same one, so take the larger share.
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
        inside[at].add(rows[at], MAX_BULK_CHARS);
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
            inside[parent].add(text, MAX_BULK_CHARS);
        } else if !entry.is_title_bar {
            inside[parent].add(text, f32::INFINITY);
        }
    }
    inside
}
