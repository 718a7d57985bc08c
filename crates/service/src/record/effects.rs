//! What a recorded step caused, which a replay will expect again.

use deskhand_desktop::{
    Outcome, Reply,
    recording::{Effects, has_change, is_field, scrub},
};
use deskhand_tree::{Node, Role, States, diff::ChangeKind};

/// Longer text is content, which will be another next time, and not a message.
const MAX_MESSAGE_CHARS: usize = 60;

pub fn effects_of(reply: &Reply) -> Effects {
    let Reply::Acted(acted) = reply else {
        return Effects::default();
    };
    let of_kind = |kind: ChangeKind| {
        acted
            .changes
            .iter()
            .filter(move |change| change.kind == kind)
    };
    let windows = |kind| {
        let windows = of_kind(kind).map(|change| &change.element);
        windows
            .filter(|node| node.role.is_window() && !node.name.is_empty())
            .map(scrub)
            .collect()
    };
    let target = acted
        .target
        .as_ref()
        .filter(|target| target.role.is_checkable());
    let toggled = of_kind(ChangeKind::Changed)
        .find(|change| target.is_some_and(|target| target.reference == change.element.reference));
    let is_message = |node: &&Node| {
        use Role::*;
        matches!(node.role, Text | Heading | Paragraph | Status | Alert)
            && !is_field(node)
            && !node.is(States::BUSY)
    };
    let said = of_kind(ChangeKind::Added).chain(of_kind(ChangeKind::Changed));
    let texts = said
        .map(|change| &change.element)
        .filter(is_message)
        .map(Node::caption);
    Effects {
        none: acted.outcome == Outcome::NoChange,
        changed: acted.outcome == Outcome::Changed && has_change(&acted.changes),
        checked: toggled.map(|change| change.element.is(States::CHECKED)),
        opened: windows(ChangeKind::Added),
        closed: windows(ChangeKind::Removed),
        texts: texts
            .filter(|text| text.chars().count() <= MAX_MESSAGE_CHARS)
            .take(8)
            .map(str::to_owned)
            .collect(),
    }
}
