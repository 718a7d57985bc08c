//! Reduces a tree to what a recording may keep.

use deskhand_tree::{Node, Role, States, selector::Path, subject::Subject};

/// Whether it holds what the user enters or chooses, which a recording leaves out.
pub fn is_field(node: &Node) -> bool {
    node.role.is_text_field()
        || node.is(States::EDITABLE)
        || matches!(node.role, Role::ComboBox | Role::Slider | Role::Terminal)
}

/// A copy with only what identifies its elements. Paths in it are those of the original.
pub fn scrub(node: &Node) -> Node {
    scrub_within(node, false)
}

fn scrub_within(node: &Node, in_field: bool) -> Node {
    let is_sheet_cell = |it: &Node| !it.cell.is_empty() && it.is(States::EDITABLE);
    let is_sheet = node.role == Role::Table && node.children.iter().any(is_sheet_cell);
    let is_part = node.role.is_control() || node.role.is_item() || node.role == Role::Menu;
    let is_contents = in_field && !is_part && !is_sheet
        || is_field(node) && !node.value.is_empty() && node.name == node.value
        || is_sheet_cell(node);
    let kept = States::HIDDEN | States::PASSWORD | States::DEFAULT | States::ACTIVE | States::MODAL;
    let is_stable = !node.is(States::UNSTABLE_ID);
    let in_field = in_field || is_field(node) && !node.role.is_item() && node.role != Role::Table;
    Node {
        id: if is_stable { &node.id } else { "" }.to_owned(),
        label: node.label.clone(),
        class: node.class.clone(),
        cell: node.cell.clone(),
        states: node.states & kept,
        bounds: node.bounds,
        children: node
            .children
            .iter()
            .map(|child| scrub_within(child, in_field))
            .collect(),
        ..Node::new(node.role, if is_contents { "" } else { node.caption() })
    }
}

/// Drops what is not showing, unless a target is among it, and keeps `paths` pointing right.
pub fn drop_hidden(tree: &mut Node, paths: &mut [Path]) {
    if has_hidden_target(tree, paths) {
        return;
    }
    for path in paths {
        let lineage = tree.lineage(path);
        let showing = |parent: &Node, index: usize| {
            parent
                .children
                .iter()
                .take(index)
                .filter(|child| !is_all_hidden(child))
                .count()
        };
        *path = lineage
            .iter()
            .zip(&*path)
            .map(|(parent, &index)| showing(parent, index))
            .collect();
    }
    tree.walk_mut(&mut |node| node.children.retain(|child| !is_all_hidden(child)));
}

fn is_all_hidden(node: &Node) -> bool {
    node.walk().all(|node| node.is(States::HIDDEN))
}

pub fn has_hidden_target(tree: &Node, paths: &[Path]) -> bool {
    paths
        .iter()
        .any(|path| tree.at(path).is_some_and(|node| node.is(States::HIDDEN)))
}

/// Removes passwords wherever they stand, even within a word.
pub fn conceal(text: &mut String, secrets: &[String]) {
    for secret in secrets.iter().filter(|secret| secret.chars().count() >= 4) {
        if text.contains(secret.as_str()) {
            *text = text.replace(secret.as_str(), "•••");
        }
    }
}

pub fn conceal_in(tree: &mut Node, secrets: &[String]) {
    tree.walk_mut(&mut |node| {
        for text in [&mut node.name, &mut node.label, &mut node.id] {
            conceal(text, secrets);
        }
    });
}

/// Drops the texts of a subject that hold a password.
pub fn conceal_in_subject(subject: &mut Subject, secrets: &[String]) {
    conceal(&mut subject.document, secrets);
    subject.retain(|text| {
        let mut shown = text.shown.clone();
        conceal(&mut shown, secrets);
        shown == text.shown
    });
}
