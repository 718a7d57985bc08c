//! Checks, once a click has been sent, that no other element reacted in its target's place.

use deskhand_desktop::{Code, Error, Outcome, Result};
use deskhand_tree::{Node, Role, States, outline::mention};

use crate::model::{target::Target, view::View};

/// The states by which an element shows that it was clicked.
const REACTIONS: States = States::SELECTED
    .union(States::FOCUSED)
    .union(States::CHECKED);

/// Fails if the target is as it was, and another element shows the reaction that it should have.
pub fn check_landing(target: &Target, after: &View) -> Result<()> {
    if target.point.is_some() {
        return Ok(());
    }
    // A click on a row's text or icon is one on the row.
    let lineage = target.lineage();
    let is_operated = |node: &Node| node.role.is_item() || node.role.is_control();
    let Some(depth) = lineage.iter().rposition(|node| is_operated(node)) else {
        return Ok(());
    };
    let own = lineage[depth];
    let Some(path) = after.root.path_to(&|node| is_same(node, own)) else {
        return Ok(());
    };
    let now = after.root.lineage(&path);
    let rows = now.iter().copied().filter(|node| node.role.is_item());
    let mut parts = rows.chain(now.last().into_iter().flat_map(|node| node.walk()));
    let has_changed = now.last().is_some_and(|now| now.states != own.states);
    if has_changed || parts.any(|part| part.states.intersects(REACTIONS)) {
        return Ok(());
    }
    // A look-alike is another entry of the same list, or any control of the same window.
    let is_list = |node: &&&Node| !node.role.is_item() && node.role != Role::Generic;
    let around = match own.role.is_item() || own.role == Role::Tab {
        true => now.iter().rev().skip(1).find(is_list),
        false => now.get(1),
    };
    let mut reacted = (around.into_iter().flat_map(|node| node.walk()))
        .filter(|node| node.states.intersects(REACTIONS));
    let other = reacted.find(|other| {
        let mut old = target.view.root.walk();
        old.find(|old| is_same(old, other))
            .is_some_and(|old| took_click(own, old, other))
    });
    match other {
        Some(other) => {
            let message = format!(
                "the click was meant for {}, but {} reacted instead. See again before you go on",
                mention(target.node()),
                mention(other)
            );
            Err(Error::new(Code::Covered, message).with_outcome(Outcome::Changed))
        }
        None => Ok(()),
    }
}

/// Whether another element, which went from `old` to `now`, has reacted as `own` should have.
fn took_click(own: &Node, old: &Node, now: &Node) -> bool {
    let gained = now.states - old.states;
    let is_at = |node: &Node| {
        (node.bounds.zip(own.bounds)).is_some_and(|(its, own)| its.contains(own.center()))
    };
    match own.role {
        role if role.is_item() => now.role.is_item() && gained.contains(States::SELECTED),
        Role::Tab => now.role == Role::Tab && gained.contains(States::SELECTED),
        role if role.is_checkable() || role.is_text_field() => {
            now.role == role && gained.contains(States::FOCUSED)
        }
        // A button may send the focus anywhere, but not to a control that has just taken its place.
        _ => now.role.is_control() && gained.contains(States::FOCUSED) && is_at(now) && !is_at(old),
    }
}

fn is_same(a: &Node, b: &Node) -> bool {
    a.reference.is_some() && a.reference == b.reference
}
