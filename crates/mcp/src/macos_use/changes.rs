//! What an action changed. Elements are the same when their refs are, wherever they have moved.

use std::collections::HashMap;

use deskhand_tree::{Ref, Role, States};

use super::elements::{Element, Reading};

/// The states that are compared. The original ignores them, and so misses a ticked box.
const FLAGS: [(&str, States); 2] = [
    ("checked", States::CHECKED.union(States::PRESSED)),
    ("selected", States::SELECTED),
];

#[derive(Debug)]
pub struct Changes {
    pub after: Reading,
    pub added: Vec<Element>,
    pub removed: Vec<Element>,
    pub modified: Vec<(Element, Vec<Edit>)>,
}

#[derive(Debug)]
pub struct Edit {
    pub attribute: &'static str,
    pub removed: String,
    pub inserted: String,
}

impl Changes {
    pub fn between(before: &Reading, after: Reading) -> Self {
        let (old, new) = (by_ref(before), by_ref(&after));
        let only_in = |look: &Reading, other: &HashMap<Option<Ref>, &Element>| -> Vec<Element> {
            let listed = look.listed().into_iter().filter(|e| is_telling(e));
            listed
                .filter(|e| !other.contains_key(&e.node.reference))
                .cloned()
                .collect()
        };
        let (added, mut removed) = (only_in(&after, &old), only_in(before, &new));
        removed
            .iter_mut()
            .for_each(|element| element.visible = false);
        let modified = after.elements.iter().filter_map(|now| {
            let edits = edits(old.get(&now.node.reference)?, now);
            (!edits.is_empty() && now.node.role != Role::ScrollBar).then(|| (now.clone(), edits))
        });
        let modified = modified.collect();
        Self {
            after,
            added,
            removed,
            modified,
        }
    }

    pub fn count(&self) -> usize {
        self.added.len() + self.removed.len() + self.modified.len()
    }
}

fn by_ref(look: &Reading) -> HashMap<Option<Ref>, &Element> {
    look.elements
        .iter()
        .map(|e| (e.node.reference, e))
        .collect()
}

fn is_telling(element: &Element) -> bool {
    match element.node.role {
        Role::ScrollBar => false,
        role if role.is_item() || role.is_menu_item() || role == Role::Menu => {
            !element.text.is_empty()
        }
        _ => true,
    }
}

fn edits(was: &Element, now: &Element) -> Vec<Edit> {
    let text = (was.text != now.text).then(|| {
        let (removed, inserted) = differing_parts(&was.text, &now.text);
        Edit {
            attribute: "text",
            removed,
            inserted,
        }
    });
    let flags = FLAGS.into_iter().filter_map(|(attribute, states)| {
        let [was, now] = [was, now].map(|element| element.node.states.intersects(states));
        (was != now).then(|| Edit {
            attribute,
            removed: was.to_string(),
            inserted: now.to_string(),
        })
    });
    text.into_iter().chain(flags).collect()
}

/// Returns the two texts without their common start and end.
fn differing_parts(old: &str, new: &str) -> (String, String) {
    let same = |(a, b): (char, char)| (a == b).then_some(a.len_utf8());
    let start: usize = old.chars().zip(new.chars()).map_while(same).sum();
    let (old, new) = (&old[start..], &new[start..]);
    let end: usize = old
        .chars()
        .rev()
        .zip(new.chars().rev())
        .map_while(same)
        .sum();
    (old[..old.len() - end].into(), new[..new.len() - end].into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_is_the_characters_that_went_and_came() {
        for (old, new, removed, inserted) in [
            ("12", "123", "", "3"),
            ("aa", "a", "a", ""),
            ("日本語", "日x語", "本", "x"),
        ] {
            assert_eq!(differing_parts(old, new), (removed.into(), inserted.into()));
        }
    }
}
