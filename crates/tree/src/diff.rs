//! Finds what changed between two trees of an app. Elements are the same if their refs are.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use crate::{
    Node, Ref, Role, States,
    filter::Item,
    outline::{SHOWN_STATES, addition, mention, title},
    selection,
    text::{quote, quote_start},
};

mod summary;

pub use summary::{Summary, summary};

const CONTEXT_CHARS: usize = 20;
const CHANGE_CHARS: usize = 120;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub kind: ChangeKind,
    /// The element, without its children: as it is now, or as it was if it has been removed.
    pub element: Node,
    /// For `changed`: the element as it was.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub old: Option<Node>,
    /// The change as lines of a reply.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    Added,
    Removed,
    Changed,
    /// The element has gained the focus, or its selection or caret has moved.
    Focused,
}

/// Lists the changes from one tree to the next. An element that is added or removed with its
/// descendants is one change.
pub fn diff(before: &Node, after: &Node) -> Vec<Change> {
    let (old_items, new_items) = (Item::of(before), Item::of(after));
    let mut differ = Differ {
        old: index(before),
        new: index(after),
        changes: Vec::new(),
        rebuilt: HashMap::new(),
    };
    differ.removed(&old_items, &index_items(&new_items));
    differ.added_or_changed(&new_items, &index_items(&old_items));
    let (had, has) = (focus(before), focus(after));
    if let Some(node) = has
        && let Some(text) = focus_line(had, node)
    {
        differ.push(ChangeKind::Focused, node, None, text);
    }
    differ.changes
}

/// Tells that the focus has moved to an element, or that the selection has moved within it.
fn focus_line(had: Option<&Node>, has: &Node) -> Option<String> {
    let selection = match had.filter(|had| had.reference == has.reference) {
        Some(had) => Some(selection::moved(had, has)?),
        None => (has.selection.as_deref()).filter(|it| !it.is_caret()),
    };
    Some(match selection {
        Some(selection) => format!("focus: {} {selection}", mention(has)),
        None => format!("focus: {}", mention(has)),
    })
}

/// Returns the innermost focused element, preferring one in the active window.
pub fn focus(root: &Node) -> Option<&Node> {
    fn within(node: &Node) -> Option<&Node> {
        let has_it = |node: &&Node| node.is(States::FOCUSED) && !node.role.is_window();
        let last = node.walk().filter(has_it).last()?;
        // A spreadsheet goes on claiming the focus while a tool bar's field has it.
        if matches!(last.role, Role::Table | Role::Cell) {
            let bars = node.walk().filter(|it| it.role == Role::Toolbar);
            let mut tools = bars.flat_map(Node::walk).filter(has_it);
            return tools.find(|it| it.role.is_text_field()).or(Some(last));
        }
        Some(last)
    }
    let active = root
        .children
        .iter()
        .find(|window| window.is(States::ACTIVE));
    active.and_then(within).or_else(|| within(root))
}

type Index<'a> = HashMap<Ref, &'a Node>;
/// The elements that have a line in the outline.
type Shown<'a> = HashMap<Ref, &'a Item<'a>>;

fn index(root: &Node) -> Index<'_> {
    root.walk()
        .filter_map(|node| Some((node.reference?, node)))
        .collect()
}

fn index_items<'a>(root: &'a Item<'a>) -> Shown<'a> {
    root.walk()
        .filter_map(|item| Some((item.node.reference?, item)))
        .collect()
}

/// Finds the element with this node's ref in the other tree.
fn counterpart<T: Copy>(index: &HashMap<Ref, T>, node: &Node) -> Option<T> {
    index.get(&node.reference?).copied()
}

struct Differ<'a> {
    old: Index<'a>,
    new: Index<'a>,
    changes: Vec<Change>,
    /// The groups that were replaced by an identical one, by the ref of the new group.
    rebuilt: HashMap<Option<Ref>, &'a Node>,
}

impl<'a> Differ<'a> {
    /// Reports the descendants of an old item that are gone.
    fn removed(&mut self, parent: &Item<'a>, shown_now: &Shown<'_>) {
        let siblings_now = counterpart(shown_now, parent.node).map(|now| &now.children);
        for (place, item) in parent.children.iter().enumerate() {
            if let Some(successor) = siblings_now.and_then(|now| now.get(place))
                && self.is_rebuilt(item, successor)
            {
                self.rebuilt.insert(successor.node.reference, item.node);
                continue;
            }
            match (
                counterpart(shown_now, item.node),
                counterpart(&self.new, item.node),
            ) {
                (Some(_), _) => self.removed(item, shown_now),
                // It still exists but no longer has a line, like a label that was cleared.
                (None, Some(now)) => {
                    self.changed(item.node, now);
                    self.removed(item, shown_now);
                }
                (None, None) => self.push(
                    ChangeKind::Removed,
                    item.node,
                    None,
                    format!("- {}", mention(item.node)),
                ),
            }
        }
    }

    /// Reports the descendants of a new item that were added or changed.
    fn added_or_changed(&mut self, parent: &Item<'_>, shown_before: &Shown<'_>) {
        for item in &parent.children {
            let was = counterpart(&self.old, item.node);
            if let Some(was) = was {
                self.changed(was, item.node);
                self.reordered(item, shown_before);
                self.added_or_changed(item, shown_before);
            } else if let Some(&was) = self.rebuilt.get(&item.node.reference) {
                let text = format!("~ {} rebuilt alike, with new refs", mention(item.node));
                self.push(ChangeKind::Changed, item.node, Some(was), text);
            } else {
                self.push(ChangeKind::Added, item.node, None, addition(item));
            }
        }
    }

    /// Whether a group was replaced by an identical one, as some apps do with a toolbar at every
    /// edit. A window that reopens does not count.
    fn is_rebuilt(&self, old: &Item<'_>, new: &Item<'_>) -> bool {
        fn content<'a>(item: &Item<'a>) -> (Role, &'a str, &'a str, States, usize) {
            let node = item.node;
            (
                node.role,
                &node.name,
                &node.value,
                node.states,
                item.children.len(),
            )
        }
        counterpart(&self.new, old.node).is_none()
            && counterpart(&self.old, new.node).is_none()
            && !old.children.is_empty()
            && !old.node.role.is_window()
            && old.walk().map(content).eq(new.walk().map(content))
    }

    /// Reports children that changed their order, as after sorting a list or dragging a row.
    fn reordered(&mut self, item: &Item<'_>, shown_before: &Shown<'_>) {
        let Some(was) = counterpart(shown_before, item.node) else {
            return;
        };
        let refs = |parent: &Item<'_>| -> Vec<Ref> {
            let children = parent.children.iter();
            children.filter_map(|child| child.node.reference).collect()
        };
        let (mut old, mut new) = (refs(was), refs(item));
        if old == new {
            return;
        }
        let (had, has): (HashSet<_>, HashSet<_>) =
            (old.iter().copied().collect(), new.iter().copied().collect());
        old.retain(|reference| has.contains(reference));
        new.retain(|reference| had.contains(reference));
        if old != new {
            let refs: Vec<String> = new.iter().take(20).map(Ref::to_string).collect();
            let rest = if new.len() > refs.len() { " …" } else { "" };
            let text = format!("~ {} order: {}{rest}", mention(item.node), refs.join(" "));
            self.push(ChangeKind::Changed, item.node, Some(was.node), text);
        }
    }

    fn changed(&mut self, old: &Node, new: &Node) {
        let mut text = format!("~ {}", mention(new));
        let unchanged = text.len();
        if old.name != new.name && title(old) != title(new) {
            let reference = new
                .reference
                .map(|reference| reference.to_string())
                .unwrap_or_default();
            text = format!(
                "~ {reference} {} {}",
                new.role,
                old_and_new(&old.name, &new.name)
            );
        }
        let renamed = old.name != new.name;
        if old.value != new.value && !(renamed && new.value == new.name && new.cell.is_empty()) {
            text += &format!(" = {}", old_and_new(&old.value, &new.value));
        } else if old.length != new.length {
            let length = |node: &Node| node.length.unwrap_or_else(|| node.value.chars().count());
            text += &format!(" ({} -> {} characters)", length(old), length(new));
        }
        // A button that gets the focus also becomes the default one.
        let shown = SHOWN_STATES - States::FOCUSED - States::DEFAULT;
        for name in ((new.states - old.states) & shown).names() {
            text += &format!(" +{name}");
        }
        for name in ((old.states - new.states) & shown).names() {
            text += &format!(" -{name}");
        }
        if let Some(formatting) = selection::reformatted(old, new) {
            text += &format!(" {formatting}");
        }
        if let (true, Some(from), Some(to)) = (new.role.is_window(), old.bounds, new.bounds)
            && from != to
        {
            text += &format!(" at {},{} size {}x{}", to.x, to.y, to.width, to.height);
        }
        if renamed || text.len() > unchanged {
            self.push(ChangeKind::Changed, new, Some(old), text);
        }
    }

    fn push(&mut self, kind: ChangeKind, element: &Node, old: Option<&Node>, text: String) {
        let (element, old) = (element.without_children(), old.map(Node::without_children));
        self.changes.push(Change {
            kind,
            element,
            old,
            text: text.trim_end().to_owned(),
        });
    }
}

/// Writes `"old" -> "new"`. Of long text, it shows only the part that differs.
fn old_and_new(old: &str, new: &str) -> String {
    let (old, new): (Vec<char>, Vec<char>) = (old.chars().collect(), new.chars().collect());
    if old.len().max(new.len()) <= CHANGE_CHARS {
        return format!(
            "{} -> {}",
            quote(&String::from_iter(old)),
            quote(&String::from_iter(new))
        );
    }
    let start = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let tails = old[start..].iter().rev().zip(new[start..].iter().rev());
    let end = tails.take_while(|(a, b)| a == b).count();
    let (start, end) = (
        start.saturating_sub(CONTEXT_CHARS),
        end.saturating_sub(CONTEXT_CHARS),
    );
    let part = |text: &[char]| {
        let quoted = quote_start(
            &String::from_iter(&text[start..text.len() - end]),
            CHANGE_CHARS,
        );
        let before = if start > 0 { "…" } else { "" };
        let after = if end > 0 && !quoted.ends_with('…') {
            "…"
        } else {
            ""
        };
        format!("{before}{quoted}{after}")
    };
    format!("{} -> {}", part(&old), part(&new))
}
