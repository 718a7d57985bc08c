//! Evaluates a replayed step's checks. Each is removed from the pending ones once it has held.

use deskhand_desktop::{Operation, recording::has_change, reply::Acted};
use deskhand_heal::is_rewording;
use deskhand_tree::{
    Node, Selector, States,
    diff::{Change, ChangeKind, diff},
    selector::Name,
    text::normalize,
};

use crate::{Checks, Step, behavior::Behavior, expectations::shows, message};

/// Removes the checks that the action's reply shows to hold. That saves reading the tree, and
/// catches a message that disappears quickly.
pub(super) fn check_reply(pending: &mut Checks, step: &Step, acted: &Acted, entered: &[&str]) {
    pending.expect_change &= !(has_change(&acted.changes) || may_show_no_change(step, acted));
    for change in &acted.changes {
        if matches!(change.kind, ChangeKind::Added | ChangeKind::Changed) {
            check_node(pending, Some(acted), &change.element);
            let has_appeared = |it: &mut String| message::shows(it, None, &change.element, entered);
            pending.expect_digest.take_if(has_appeared);
        }
    }
}

/// Removes the checks that hold in the tree `after`, and describes the first one that is left.
pub(super) fn check_tree(
    pending: &mut Checks,
    before: Option<&Node>,
    acted: Option<&Acted>,
    after: &Node,
    entered: &[&str],
) -> Option<String> {
    check_node(pending, acted, after);
    let has_appeared = |it: &mut String| message::shows(it, before, after, entered);
    pending.expect_digest.take_if(has_appeared);
    if let Some(before) = before {
        let is_reworded = |selector: Selector| shows_reworded(&selector, before, after);
        pending
            .expect
            .retain(|text| !text.parse().is_ok_and(is_reworded));
        let mut changes = diff(before, after);
        let meanwhile = acted.map_or(&[][..], |acted| &acted.meanwhile);
        changes.retain(|change| !meanwhile.iter().any(|noise| is_more_of(noise, change)));
        pending.expect_change &= !has_change(&changes);
    }
    pending.expect_gone.retain(|text| is_shown(text, after));

    if let Some(selector) = pending.expect.first() {
        Some(format!("{selector} has not appeared"))
    } else if pending.expect_digest.is_some() {
        let remedy = "if that message differs each time, remove the step's `expect_digest`";
        Some(format!(
            "the message that this step brought up in the recording has not appeared; {remedy}"
        ))
    } else if let Some(selector) = pending.expect_gone.first() {
        Some(format!("{selector} is still there"))
    } else if let Some(checked) = pending.expect_checked {
        let state = if checked { "checked" } else { "unchecked" };
        Some(format!("the target is not {state}"))
    } else {
        pending.expect_change.then(|| "nothing has changed".into())
    }
}

/// Whether a change continues one that the step did not cause, as a clock's or a stream's does.
fn is_more_of(noise: &Change, change: &Change) -> bool {
    let is_entry = |it: &Change| matches!(it.kind, ChangeKind::Added | ChangeKind::Removed);
    let (old, new) = (&noise.element, &change.element);
    old.reference == new.reference || is_entry(noise) && is_entry(change) && old.role == new.role
}

fn check_node(pending: &mut Checks, acted: Option<&Acted>, seen: &Node) {
    pending.expect.retain(|text| !is_shown(text, seen));
    let reference = acted.and_then(|acted| acted.target.as_ref()?.reference);
    let is_target = |node: &&Node| reference.is_some() && node.reference == reference;
    if let Some(target) = seen.walk().find(is_target) {
        let is_checked = target.is(States::CHECKED);
        pending
            .expect_checked
            .take_if(|wanted| *wanted == is_checked);
    }
}

fn is_shown(selector: &str, tree: &Node) -> bool {
    let selector = selector.parse::<Selector>();
    selector.is_ok_and(|selector| shows(&selector, tree))
}

/// Whether the step can have worked without a visible change: `set` may find its value already
/// there, and a filled password field looks the same whatever goes into it.
fn may_show_no_change(step: &Step, acted: &Acted) -> bool {
    let Some(target) = &acted.target else {
        return false;
    };
    if Behavior::of(&step.operation).enters_text && target.is(States::FILLED) {
        return true;
    }
    let Operation::Set(set) = &step.operation else {
        return false;
    };
    !target.role.is_text_field() || set.value.as_ref() == Some(&target.value)
}

/// Whether a new element matches the selector loosely: a window that is now a dialog, or a slightly
/// reworded message.
fn shows_reworded(selector: &Selector, before: &Node, after: &Node) -> bool {
    let [step] = selector.steps.as_slice() else {
        return false;
    };
    let Some(Name::Is(wanted)) = &step.name else {
        return false;
    };
    let wanted = normalize(wanted);
    let fits = |node: &&Node| {
        step.role
            .is_none_or(|role| role == node.role || role.is_window() && node.role.is_window())
            && !node.is(States::HIDDEN)
            && is_rewording(&wanted, &normalize(node.caption()))
    };
    let was_there = |node: &Node| {
        before
            .walk()
            .filter(fits)
            .any(|old| old.caption() == node.caption())
    };
    after.walk().filter(fits).any(|node| !was_there(node))
}

#[cfg(test)]
mod tests {
    use deskhand_tree::{Ref, Role};

    use super::*;

    fn app(dialogs: &[&str]) -> Node {
        Node {
            children: Vec::from_iter(dialogs.iter().map(|&it| Node::new(Role::Dialog, it))),
            ..Node::new(Role::Application, "Notes")
        }
    }

    #[test]
    fn a_clock_that_ran_beside_the_step_is_not_the_change_that_it_expects() {
        let page = |time: &str, status: &str| {
            let text = |number, name: &str| Node {
                reference: Some(Ref(number)),
                ..Node::new(Role::Text, name)
            };
            app(&[]).with_children([text(1, time), text(2, status)])
        };
        let before = page("10:00:00", "Draft");
        let reply = serde_json::json!({
            "outcome": "no_change", "summary": "", "app": {"name": "Notes"}, "changes": []
        });
        let acted = Acted {
            meanwhile: diff(&before, &page("10:00:01", "Draft")),
            ..serde_json::from_value(reply).unwrap()
        };
        let unmet = |after: Node| {
            let mut checks = Checks {
                expect_change: true,
                ..Checks::default()
            };
            check_tree(&mut checks, Some(&before), Some(&acted), &after, &[])
        };
        let nothing = Some("nothing has changed".into());
        assert_eq!(unmet(page("10:00:02", "Draft")), nothing);
        assert_eq!(unmet(page("10:00:02", "Sent")), None);
    }

    #[test]
    fn a_dialog_counts_if_it_is_new_and_its_title_means_the_same() {
        for (expected, shown, counts) in [
            ("Editor Preferences", "Notes Preferences", false),
            ("Preferences", "Notes Preferences", true),
            ("Colour Settings", "Color Settings", true),
            ("Notes Preferences", "Notes Shortcuts", false),
            ("Editor", "Notes", false),
            ("Save Changes", "Discard Changes", false),
            ("Open File", "Save File", false),
        ] {
            let selector = format!("dialog {expected:?}").parse().unwrap();
            let after = app(&[shown]);
            assert_eq!(
                shows_reworded(&selector, &app(&[]), &after),
                counts,
                "{shown}"
            );
            assert!(!shows_reworded(&selector, &after, &after), "{shown}");
        }
    }
}
