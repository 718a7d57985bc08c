//! Decides which elements get a line in an outline or a diff.

use crate::{Node, Role, States};

/// An element with one of these states gets a line, even if it has no name.
const TELLING: States =
    (States::FOCUSED.union(States::EDITABLE)).union(States::SELECTED.union(States::UNKNOWN_VALUE));

/// An element that gets a line, with the nearest such elements below it.
#[derive(Clone, Debug)]
pub struct Item<'a> {
    pub node: &'a Node,
    pub children: Vec<Item<'a>>,
}

enum Verdict {
    Keep,
    KeepChildren,
    Drop,
}

impl<'a> Item<'a> {
    /// Filters the tree below a node. The node itself is always kept.
    pub fn of(node: &'a Node) -> Self {
        let mut children = Vec::new();
        gather(node, node, &mut children);
        drop_labels(&mut children);
        Self { node, children }
    }

    pub fn walk(&self) -> impl Iterator<Item = &Item<'a>> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let item = pending.pop()?;
            pending.extend(item.children.iter().rev());
            Some(item)
        })
    }
}

fn gather<'a>(parent: &'a Node, owner: &Node, items: &mut Vec<Item<'a>>) {
    for node in &parent.children {
        match judge(node, owner) {
            Verdict::Keep => {
                let item = Item::of(node);
                if !item.children.is_empty() || is_worth_a_line(node) {
                    items.push(item);
                }
            }
            Verdict::KeepChildren => gather(node, owner, items),
            Verdict::Drop => {}
        }
    }
}

fn judge(node: &Node, owner: &Node) -> Verdict {
    use Role::*;
    let name = node.name.trim();
    let adds_nothing = (name.is_empty() || repeats(name, owner))
        && node.value.trim().is_empty()
        && !node.is_cut()
        && !node.states.intersects(TELLING);
    match node.role {
        Separator | ScrollBar => Verdict::Drop,
        Generic | Group | ScrollArea | Region | TabPanel | Paragraph | Text | Image | Cell
            if adds_nothing =>
        {
            Verdict::KeepChildren
        }
        _ => Verdict::Keep,
    }
}

/// Whether a name only repeats text that its owner's line has, as the text inside a button does.
fn repeats(name: &str, owner: &Node) -> bool {
    let built_from_content = owner.role.is_control()
        || matches!(owner.role, Role::Heading | Role::Paragraph | Role::Cell);
    [&owner.name, &owner.value]
        .iter()
        .any(|text| text.trim() == name || built_from_content && text.contains(name))
}

/// Whether an element deserves a line even if nothing below it gets one.
fn is_worth_a_line(node: &Node) -> bool {
    !node.name.trim().is_empty()
        || !node.value.trim().is_empty()
        || node.is_cut()
        || node.role.is_control()
        || node.role.is_window()
        || node.states.intersects(TELLING)
        || matches!(
            node.role,
            Role::Canvas
                | Role::Document
                | Role::List
                | Role::ListBox
                | Role::ProgressBar
                | Role::Table
                | Role::Tree
        )
}

/// Drops static text that labels the control beside it, since the control's line has that text.
fn drop_labels(items: &mut Vec<Item<'_>>) {
    let names = |text: &Item<'_>, other: Option<&Item<'_>>| {
        other.is_some_and(|other| {
            other.node.role.is_control() && other.node.label.trim() == text.node.name.trim()
        })
    };
    let labels: Vec<bool> = (items.iter().enumerate())
        .map(|(at, item)| {
            item.node.role == Role::Text
                && item.children.is_empty()
                && item.node.value.is_empty()
                && (names(item, items.get(at + 1)) || names(item, items.get(at.wrapping_sub(1))))
        })
        .collect();
    let mut labels = labels.into_iter();
    items.retain(|_| labels.next() != Some(true));
}
