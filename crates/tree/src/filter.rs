//! Decides which elements are worth a line. The outline and the diff both see a tree through it.

use crate::{Node, Role, States};

/// An element that says something, with the nearest such elements below it.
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
    /// The root is always kept.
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
                if !item.children.is_empty() || speaks_alone(node) {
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
        && node.more == 0
        && !node
            .states
            .intersects(States::FOCUSED | States::EDITABLE | States::SELECTED);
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

/// A button's or heading's name is made of the text inside it.
fn repeats(name: &str, owner: &Node) -> bool {
    let built_from_content = owner.role.is_control()
        || matches!(owner.role, Role::Heading | Role::Paragraph | Role::Cell);
    [&owner.name, &owner.value]
        .iter()
        .any(|text| text.trim() == name || built_from_content && text.contains(name))
}

fn speaks_alone(node: &Node) -> bool {
    !node.name.trim().is_empty()
        || !node.value.trim().is_empty()
        || node.more > 0
        || node.role.is_control()
        || node.role.is_window()
        || node
            .states
            .intersects(States::FOCUSED | States::EDITABLE | States::SELECTED)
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

/// Text beside the control that it names is already on that control's line.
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
