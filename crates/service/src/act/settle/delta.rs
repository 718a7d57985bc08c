//! Finds the part of an app that a change belongs to, and how that part's text has changed.

use std::{
    collections::{HashMap, HashSet},
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use deskhand_tree::{
    Handle, MAX_DEPTH, Node, Ref, Role, States,
    diff::{Change, ChangeKind},
};

use crate::observe::history::{
    Aspect, Source,
    trend::{Update, are_alike, numbers, wording},
};

/// How many of an element's descendants are taken to be part of it.
const MAX_PARTS: usize = 40;

/// A tree whose elements and their parents can be looked up by handle.
pub(super) struct Index<'a>(HashMap<&'a Handle, (&'a Node, Option<&'a Handle>)>);

impl<'a> Index<'a> {
    pub fn of(root: &'a Node) -> Self {
        let children = root.walk().flat_map(|parent| {
            let entry = |child: &'a Node| (&child.handle, (child, Some(&parent.handle)));
            parent.children.iter().map(entry)
        });
        let mut all = HashMap::from_iter(children);
        all.insert(&root.handle, (root, None));
        Self(all)
    }

    pub fn get(&self, handle: &Handle) -> Option<&'a Node> {
        self.0.get(handle).map(|(node, _)| *node)
    }

    /// An element, and then its ancestors from the nearest.
    pub fn upward(&self, handle: &Handle) -> impl Iterator<Item = &'a Node> {
        let entries =
            std::iter::successors(self.0.get(handle), |(_, parent)| self.0.get((*parent)?));
        // An app can list an element twice, and so below itself.
        entries.take(MAX_DEPTH).map(|(node, _)| *node)
    }
}

/// Two reads of one app.
#[derive(Clone, Copy)]
pub(super) struct Trees<'a> {
    pub before: &'a Index<'a>,
    pub after: &'a Index<'a>,
}

impl<'a> Trees<'a> {
    /// The tree that has a change's element.
    pub fn holding(self, change: &Change) -> &'a Index<'a> {
        match change.kind {
            ChangeKind::Removed => self.before,
            _ => self.after,
        }
    }

    /// The nearest ancestor of a change's element that both trees have.
    pub fn container(self, change: &Change) -> Option<&'a Node> {
        let mut above = self.holding(change).upward(&change.element.handle).skip(1);
        above.find(|node| self.both_have(&node.handle))
    }

    fn both_have(self, handle: &Handle) -> bool {
        self.before
            .get(handle)
            .and(self.after.get(handle))
            .is_some()
    }

    /// The parts whose events could announce a change, the likeliest first.
    pub fn sources(self, change: &Change) -> Vec<Source> {
        let element = &change.element;
        let own = |aspect| (element.handle.clone(), aspect);
        let container = self.container(change).map(|node| node.handle.clone());
        // Runs of text and cells have no events of their own.
        let is_run = element.role == Role::Text || !element.cell.is_empty();
        let around = (container.clone().filter(|_| is_run)).map(|it| (it, Aspect::Content));
        // A row is named after its parts, and gets new refs when their text changes.
        let parts = self.holding(change).get(&element.handle).into_iter();
        let parts = (parts.flat_map(Node::walk).take(MAX_PARTS))
            .filter(|part| self.both_have(&part.handle))
            .flat_map(both_aspects);
        match change
            .old
            .as_ref()
            .filter(|old| old.reference == element.reference)
        {
            Some(old) if (old.states ^ element.states).intersects(MEANINGFUL) => {
                vec![own(Aspect::State)]
            }
            // Only its place, its size or the order of its children is new.
            Some(old) if own_text(old) == own_text(element) && old.length == element.length => {
                vec![own(Aspect::Children)]
            }
            Some(_) if element.role.is_window() || element.role == Role::Document => {
                vec![own(Aspect::Content)]
            }
            Some(_) => parts.chain(around).collect(),
            None => {
                // An empty paragraph does not show, and so comes with its text.
                let wrappers = (self.holding(change).upward(&element.handle).skip(1))
                    .take_while(|node| !self.both_have(&node.handle))
                    .flat_map(both_aspects);
                (container.map(|it| (it, Aspect::Children)).into_iter())
                    .chain(around)
                    .chain([own(Aspect::Children)])
                    .chain(wrappers)
                    .chain(parts)
                    .collect()
            }
        }
    }

    /// The parts around an element that a read may have met half built or half removed, with no
    /// text in it.
    pub fn around_torn(self, change: &Change) -> Vec<Source> {
        let Some(container) = self.container(change) else {
            return Vec::new();
        };
        let is_bare = |tree: &Index<'_>| {
            (tree.get(&container.handle)).is_some_and(|it| it.children.is_empty())
        };
        let is_torn = match &change.old {
            Some(old) => own_text(old).is_empty() != own_text(&change.element).is_empty(),
            None => is_bare(self.before) || is_bare(self.after),
        };
        let around = self.after.upward(&container.handle).take(3);
        (around.take_while(|node| is_torn && node.role != Role::Document && !node.role.is_window()))
            .map(|node| (node.handle.clone(), Aspect::Children))
            .collect()
    }

    pub fn delta(self, source: &Source) -> Delta {
        let entries = |tree: &Index<'_>| tree.get(&source.0).map(|node| entries(node, source.1));
        let old = entries(self.before).unwrap_or_default();
        let mut new = entries(self.after).unwrap_or_default();
        let mut gone = old.clone();
        // What changes within a child that stays belongs to another source.
        let is_same = |a: &Entry, b: &Entry| a.1 == b.1 || a.0.is_some() && a.0 == b.0;
        new.retain(|entry| {
            let kept = gone.iter().position(|old| is_same(old, entry));
            kept.map(|at| gone.remove(at)).is_none()
        });
        let [old, gone, came] = [old, gone, new].map(|it| it.into_iter().map(|it| it.1).collect());
        let range = self.after.get(&source.0).and_then(|node| node.range);
        Delta {
            old,
            gone,
            came,
            end: range.map(|range| range.max),
        }
    }
}

/// Splits the changes between two trees into those of these sources and the rest.
pub fn changes_of(
    sources: &HashSet<Source>,
    (before, after): (&Node, &Node),
    changes: Vec<Change>,
) -> (Vec<Change>, Vec<Change>) {
    let (before, after) = (&Index::of(before), &Index::of(after));
    changes.into_iter().partition(|change| {
        let own = Trees { before, after }.sources(change);
        change.kind != ChangeKind::Focused && own.iter().any(|source| sources.contains(source))
    })
}

/// The states whose change is more than the focus moving.
const MEANINGFUL: States = States::FOCUSED.union(States::ACTIVE).complement();

fn both_aspects(node: &Node) -> [Source; 2] {
    [Aspect::Content, Aspect::Children].map(|aspect| (node.handle.clone(), aspect))
}

fn own_text(node: &Node) -> String {
    let both = [node.name.trim(), node.value.trim()];
    both.join(" ").trim().to_owned()
}

/// A text, with the ref of the child that has it where that counts.
type Entry = (Option<Ref>, String);

/// The texts that a source is made of: its own or those of its runs, or one for each child.
fn entries(node: &Node, aspect: Aspect) -> Vec<Entry> {
    let whole_text = |child: &Node| {
        let mut texts = Vec::from_iter(child.walk().take(MAX_PARTS).map(own_text));
        texts.retain(|text| !text.is_empty());
        texts.dedup();
        texts.join(" ")
    };
    let children = node.children.iter();
    let mut entries = match aspect {
        Aspect::Content if !own_text(node).is_empty() => vec![(None, own_text(node))],
        Aspect::Content => (children.filter(|child| child.role == Role::Text))
            .map(|run| (None, own_text(run)))
            .collect(),
        _ => Vec::from_iter(children.map(|child| (child.reference, whole_text(child)))),
    };
    entries.retain(|(_, text)| !text.is_empty());
    entries
}

/// How the texts of one source differ between two reads.
pub(super) struct Delta {
    pub old: Vec<String>,
    pub gone: Vec<String>,
    pub came: Vec<String>,
    /// Where its range of values ends.
    end: Option<f64>,
}

impl Delta {
    /// The old text and the new, if just one was replaced.
    pub fn replacement(&self) -> Option<(&str, &str)> {
        match (self.gone.as_slice(), self.came.as_slice()) {
            ([old], [new]) => Some((old, new)),
            _ => None,
        }
    }

    /// The change as a reading of a counter or the like, which a stream's is not.
    pub fn update(&self, time: Duration) -> Option<Update> {
        let (old, new) = self.replacement().filter(|_| self.old.len() <= 3)?;
        Some(Update::new(old, new, self.end, time))
    }

    /// The wording that most of the old entries have, if there are enough to make a stream.
    pub fn usual_wording(&self) -> Option<(&str, bool)> {
        let mut counts: HashMap<_, usize> = HashMap::new();
        for entry in &self.old {
            *counts.entry(wording(entry)).or_default() += 1;
        }
        let is_usual = |count: usize| count >= 3 && count * 2 > self.old.len();
        (counts.into_iter()).find_map(|(wording, count)| is_usual(count).then_some(wording))
    }

    /// Whether it is what a counter or a stream would do next.
    pub fn is_routine(&self) -> bool {
        let is_usual = |usual| self.came.iter().all(|new| wording(new) == usual);
        let is_next = |new: &String| self.old.iter().any(|old| are_alike(old, new));
        (self.replacement()).is_some_and(|(old, new)| are_alike(old, new))
            || !self.came.is_empty()
                && (self.usual_wording().is_some_and(is_usual) || self.came.iter().all(is_next))
    }

    /// Whether a time such as `0:07` has come or changed in it.
    pub fn is_time(&self) -> bool {
        match (self.gone.as_slice(), self.came.as_slice()) {
            ([], [new]) => has_time(new),
            ([old], [new]) => are_alike(old, new) && has_time(new),
            _ => false,
        }
    }

    /// Whether it is a clock or an age such as "5 min ago" that has moved on by a minute. No step
    /// could watch for long enough to see that repeat.
    pub fn is_next_minute(&self, now: SystemTime) -> bool {
        let Some((old, new)) = self.replacement() else {
            return false;
        };
        let changed = (numbers(old).zip(numbers(new))).filter(|(old, new)| old != new);
        let Some((old_number, number)) = changed.last() else {
            return false;
        };
        let lower = new.to_lowercase();
        if !has_time(new) {
            return number == old_number + 1.0 && lower.contains("min") && lower.contains("ago");
        }
        let seconds = now.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
        // Time zones differ by quarters of an hour.
        let minutes_behind = ((seconds / 60) as f64 - number).rem_euclid(15.0);
        // Other words, as in "Saved at 10:42", make it a clock only just as the minute turns.
        let is_bare = lower.chars().filter(|c| c.is_alphabetic()).count() <= 2;
        number % 60.0 == (old_number + 1.0) % 60.0
            && new.matches(':').count() - usize::from(new.contains(": ")) == 1
            && (minutes_behind == 0.0 || is_bare && minutes_behind == 1.0)
            && (is_bare || seconds % 60 < 2)
    }
}

fn has_time(text: &str) -> bool {
    let is_time = |it: &[u8]| it[1] == b':' && [it[0], it[2], it[3]].iter().all(u8::is_ascii_digit);
    text.as_bytes().windows(4).any(is_time)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_minute_clock_is_known_by_its_text_and_the_time_of_day() {
        let (turn, later) = (UNIX_EPOCH, UNIX_EPOCH + Duration::from_secs(30));
        for (old, new, now, is_clock) in [
            ("13:59", "14:00", later, true),
            ("12:59 PM", "1:00 PM", later, true),
            ("Mon 5 June, 13:59", "Mon 5 June, 14:00", turn, true),
            ("Saved at 13:59", "Saved at 14:00", later, false),
            ("09:16", "09:17", turn, false),
            ("13:58:59", "13:59:00", turn, false),
            ("4 minutes ago", "5 minutes ago", later, true),
            ("4 minutes", "5 minutes", later, false),
        ] {
            let delta = Delta {
                old: vec![old.into()],
                gone: vec![old.into()],
                came: vec![new.into()],
                end: None,
            };
            assert_eq!(delta.is_next_minute(now), is_clock, "{new}");
        }
    }
}
