//! Writes the lines of a diff anew for one client, with the tree that the changes are in.

use std::collections::HashMap;

use super::{
    fold::{Around, Detail, Folder, Folding, SMALL_BYTES},
    page::{Block, Page},
};
use crate::{
    Node, Ref, Role, States,
    diff::{Change, ChangeKind},
    filter::Item,
};

/// The most that one new element, such as a dialog, may take in a diff.
const ADDED_BYTES: usize = 6000;
/// When this many paragraphs are new and as many have gone, the document has only scrolled.
const SCROLLED_PARAGRAPHS: usize = 2;
const SCROLLED_ROWS: usize = 5;
const MANY_IN_PANEL: usize = 4;

pub(super) fn added_lines(blocks: &[Block<'_>]) -> String {
    let mut page = Page {
        text: String::new(),
        all: false,
    };
    for block in blocks {
        page.write(block, 0, ADDED_BYTES, 0);
    }
    Vec::from_iter(page.text.lines().map(|line| format!("+ {line}"))).join("\n")
}

/// Folds the text of each change. One that another's line stands for is left with no text.
/// `tree` is the tree after the changes.
pub fn fold_changes(changes: &mut [Change], tree: &Node, folding: Folding<'_>) {
    let is_brief = folding.detail == Detail::Brief;
    let added = changes.iter().filter(|it| it.kind == ChangeKind::Added);
    let is_much = is_brief && added.map(|it| it.text.len()).sum::<usize>() > SMALL_BYTES;
    let root = Item::of(tree);
    let folder = Folder::new(folding, tree, true);
    let mut panels = Vec::new();
    folder.find_side_panels(&root, Around::default(), &mut panels);
    write_additions(changes, &root, folder, is_much);
    if is_brief {
        panels
            .iter()
            .for_each(|panel| fold_panel_changes(changes, panel));
        fold_toolbar_changes(changes, tree);
        fold_scrolling(changes);
        drop_repeated_focus(changes);
    }
}

fn write_additions(changes: &mut [Change], root: &Item<'_>, mut folder: Folder<'_>, is_much: bool) {
    let mut added: HashMap<Ref, &mut Change> = (changes.iter_mut())
        .filter(|change| change.kind == ChangeKind::Added)
        .filter_map(|change| Some((change.element.reference?, change)))
        .collect();
    let mut pending = vec![(root, Around::default())];
    while let Some((parent, around)) = pending.pop().filter(|_| !added.is_empty()) {
        let around = around.inside(parent.node);
        let is_new = |item: &Item<'_>| {
            item.node
                .reference
                .is_some_and(|it| added.contains_key(&it))
        };
        // Plain entries and paragraphs are folded with others of their kind, wherever those are.
        let may_join = |item: &Item<'_>| {
            let is_in_row = !item.node.cell.is_empty() && !item.node.is(States::EDITABLE);
            let is_entry = item.node.role.is_item() && item.children.is_empty() && !is_in_row;
            is_much
                && is_new(item)
                && !is_entry
                && !is_paragraph(item.node)
                && !item.node.role.is_window()
        };
        let go_together =
            |a: &Item<'_>, b: &Item<'_>| a.node.role == b.node.role && may_join(a) && may_join(b);
        let runs = Vec::from_iter(
            parent
                .children
                .chunk_by(go_together)
                .map(|run| (run, is_new(&run[0]))),
        );
        for (run, is_new) in runs {
            if !is_new {
                pending.push((&run[0], around));
                continue;
            }
            let brief = is_much || folder.is_brief_for(&run[0]);
            let mut text = added_lines(&folder.blocks(run, around, brief));
            for item in run {
                folder.note_window(item.node);
                if let Some(change) = item.node.reference.and_then(|it| added.remove(&it)) {
                    change.text = std::mem::take(&mut text);
                }
            }
        }
    }
}

fn is_paragraph(node: &Node) -> bool {
    // A word processor's heading has its text as its value.
    node.role == Role::Paragraph && node.is(States::EDITABLE)
        || node.role == Role::Heading && node.name.is_empty() && !node.value.is_empty()
}

/// Gives the first of these changes this text, and the others none.
fn replace<'a>(changes: impl IntoIterator<Item = &'a mut Change>, mut text: String) {
    for change in changes {
        change.text = std::mem::take(&mut text);
    }
}

/// Apps enable, disable and rebuild their tools at every move of the selection.
fn fold_toolbar_changes(changes: &mut [Change], tree: &Node) {
    let toolbars = tree.walk().filter(|node| node.role == Role::Toolbar);
    let tools = Vec::from_iter(toolbars.flat_map(Node::walk).filter_map(|it| it.reference));
    let is_routine = |change: &&mut Change| {
        let new = &change.element;
        change.old.as_ref().is_some_and(|old| {
            let is_same = (&old.name, &old.value) == (&new.name, &new.value)
                && States::DISABLED.contains(old.states ^ new.states);
            is_same && new.reference.is_some_and(|it| tools.contains(&it))
        })
    };
    let routine = Vec::from_iter(changes.iter_mut().filter(is_routine));
    if let count @ 2.. = routine.len() {
        replace(
            routine,
            format!("~ ({count} tools enabled, disabled or rebuilt)"),
        );
    }
}

/// A side panel follows the selection, and an outline folds it anyway. Its trees are never folded.
fn fold_panel_changes(changes: &mut [Change], panel: &Node) {
    fn gather(node: &Node, parts: &mut Vec<Option<Ref>>) {
        for child in
            (node.children.iter()).filter(|it| !matches!(it.role, Role::Tree | Role::Table))
        {
            parts.push(child.reference);
            gather(child, parts);
        }
    }
    let mut parts = Vec::new();
    gather(panel, &mut parts);
    // The panel is in use.
    if panel.walk().any(|it| it.is(States::FOCUSED)) {
        return;
    }
    let own =
        Vec::from_iter((changes.iter_mut()).filter(|it| parts.contains(&it.element.reference)));
    if let (count @ MANY_IN_PANEL.., Some(reference)) = (own.len(), panel.reference) {
        replace(
            own,
            format!("~ ({count} changes in a side panel: see --under {reference})"),
        );
    }
}

/// Of the changes from before a step, puts the rows of a list that has scrolled on one line.
pub fn fold_earlier_rows(changes: &mut [Change]) {
    let is_row = |it: &&mut Change| {
        it.element.role.is_item() && matches!(it.kind, ChangeKind::Added | ChangeKind::Removed)
    };
    let (came, gone): (Vec<_>, Vec<_>) =
        (changes.iter_mut().filter(is_row)).partition(|it| it.kind == ChangeKind::Added);
    if came.len().min(gone.len()) >= SCROLLED_ROWS {
        let text = format!(
            "~ ({} other rows show in place of {}: see)",
            came.len(),
            gone.len()
        );
        replace(gone.into_iter().chain(came), text);
    }
}

fn fold_scrolling(changes: &mut [Change]) {
    let is_passing = |change: &&mut Change| {
        let has_focus = change.element.is(States::FOCUSED);
        is_paragraph(&change.element)
            && (change.kind == ChangeKind::Removed
                || change.kind == ChangeKind::Added && !has_focus)
    };
    let passing = changes.iter_mut().filter(is_passing);
    let (came, gone): (Vec<_>, Vec<_>) = passing.partition(|it| it.kind == ChangeKind::Added);
    if came.len().min(gone.len()) >= SCROLLED_PARAGRAPHS {
        let text = format!(
            "~ ({} other paragraphs show in place of {}: see)",
            came.len(),
            gone.len()
        );
        replace(gone.into_iter().chain(came), text);
    }
}

/// A new element's line says itself that it has the focus.
fn drop_repeated_focus(changes: &mut [Change]) {
    let Some(at) = changes.iter().position(|it| it.kind == ChangeKind::Focused) else {
        return;
    };
    let Some(reference) = changes[at].element.reference.map(|it| format!(" {it} ")) else {
        return;
    };
    if (changes.iter()).any(|it| it.kind == ChangeKind::Added && it.text.contains(&reference)) {
        changes[at].text.clear();
    }
}
