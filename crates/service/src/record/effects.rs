//! What a recorded step caused, which a replay will expect again.

use deskhand_desktop::{Outcome, Reply, recording::Effects};
use deskhand_tree::{Node, States, diff::ChangeKind};

/// `trees` are the app's before and after the step, where both were read.
pub fn effects_of(reply: &Reply, trees: Option<(&Node, &Node)>) -> Effects {
    let Reply::Acted(acted) = reply else {
        return Effects::default();
    };
    let target = acted
        .target
        .as_ref()
        .filter(|target| target.role.is_checkable());
    let toggled = acted.changes.iter().find(|change| {
        change.kind == ChangeKind::Changed
            && target.is_some_and(|target| target.reference == change.element.reference)
    });
    let nothing = Node::default();
    let (before, after) = trees.unwrap_or((&nothing, &nothing));
    let effects = Effects::of(before, after, &acted.changes, acted.target.as_ref());
    Effects {
        none: acted.outcome == Outcome::NoChange,
        changed: acted.outcome == Outcome::Changed && effects.changed,
        checked: toggled.map(|change| change.element.is(States::CHECKED)),
        ..effects
    }
}
