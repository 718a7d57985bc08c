//! Lists of bare controls whose labels move on from one widget to the next.

use std::{
    collections::{HashMap, HashSet},
    hash::{DefaultHasher, Hash, Hasher},
};

use deskhand_tree::{Handle, Node};

use super::Entry;

/// A control's role and name, and the look at the whole app in which it had them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Label {
    text: u64,
    look: u64,
}

impl Label {
    pub fn of(node: &Node, look: u64) -> Option<Self> {
        (node.role.is_control() && !node.name.is_empty()).then(|| {
            let mut hasher = DefaultHasher::new();
            (node.role, &node.name).hash(&mut hasher);
            Self {
                text: hasher.finish(),
                look,
            }
        })
    }
}

/// The controls that have taken another's label or given theirs away, and so stand for something
/// else now. One that is merely renamed, as Play is to Pause, is still itself.
pub(super) fn shifted(entries: &HashMap<Handle, Entry>, root: &Node) -> Vec<Handle> {
    let before = |handle: &Handle| entries.get(handle).and_then(|entry| entry.label);
    let now: HashMap<&Handle, u64> = root
        .walk()
        .filter_map(|node| Some((&node.handle, Label::of(node, 0)?.text)))
        .collect();
    let renamed: Vec<(&Handle, Label, u64)> = now
        .iter()
        .filter_map(|(&handle, &text)| Some((handle, before(handle)?, text)))
        .filter(|(_, old, text)| old.text != *text)
        .collect();
    if renamed.is_empty() {
        return Vec::new();
    }
    let arrived: HashSet<u64> = now
        .iter()
        .filter(|&(&handle, &text)| before(handle).is_none_or(|old| old.text != text))
        .map(|(_, &text)| text)
        .collect();
    let departed: HashSet<Label> = entries
        .iter()
        .filter_map(|(handle, entry)| entry.label.filter(|old| now.get(handle) != Some(&old.text)))
        .collect();
    renamed
        .into_iter()
        .filter(|&(_, old, text)| {
            arrived.contains(&old.text) || departed.contains(&Label { text, ..old })
        })
        .map(|(handle, ..)| handle.clone())
        .collect()
}
