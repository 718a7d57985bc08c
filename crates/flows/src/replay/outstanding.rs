//! Which of a replayed step's checks have not held yet.

use deskhand_desktop::{Operation, recording::has_change, reply::Acted};
use deskhand_heal::is_rewording;
use deskhand_tree::{
    Node, Selector, States,
    diff::{ChangeKind, diff},
    selector::Name,
    text::normalize,
};

use crate::{Checks, Step, effects::shows, message};

/// Strikes off what the reply itself shows. That spares a look, and catches a passing message.
pub(super) fn strike_by_reply(pending: &mut Checks, step: &Step, acted: &Acted, entered: &[&str]) {
    pending.expect_change &= !(has_change(&acted.changes) || may_show_no_change(step, acted));
    for change in &acted.changes {
        if matches!(change.kind, ChangeKind::Added | ChangeKind::Changed) {
            strike_seen(pending, Some(acted), &change.element);
            let has_come = |it: &mut String| message::shows(it, None, &change.element, entered);
            pending.expect_digest.take_if(has_come);
        }
    }
}

/// Strikes off what holds in the app now, and says what is still missing.
pub(super) fn after_look(
    pending: &mut Checks,
    before: Option<&Node>,
    acted: Option<&Acted>,
    after: &Node,
    entered: &[&str],
) -> Option<String> {
    strike_seen(pending, acted, after);
    let has_come = |it: &mut String| message::shows(it, before, after, entered);
    pending.expect_digest.take_if(has_come);
    if let Some(before) = before {
        let is_reworded = |selector: Selector| shows_reworded(&selector, before, after);
        pending
            .expect
            .retain(|text| !text.parse().is_ok_and(is_reworded));
        pending.expect_change &= !has_change(&diff(before, after));
    }
    pending.expect_gone.retain(|text| is_shown(text, after));

    if let Some(selector) = pending.expect.first() {
        Some(format!("{selector} has not appeared"))
    } else if pending.expect_digest.is_some() {
        let remedy = "if it is another each time, remove the step's `expect_digest`";
        Some(format!(
            "the text that followed it in the recording has not appeared; {remedy}"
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

fn strike_seen(pending: &mut Checks, acted: Option<&Acted>, seen: &Node) {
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

/// `set` changes nothing where the value is there already, and a password field that was filled
/// looks the same whatever goes into it.
fn may_show_no_change(step: &Step, acted: &Acted) -> bool {
    let Some(target) = &acted.target else {
        return false;
    };
    match &step.operation {
        Operation::Type(_) | Operation::Set(_) if target.is(States::FILLED) => true,
        Operation::Set(set) => {
            !target.role.is_text_field() || set.value.as_ref() == Some(&target.value)
        }
        _ => false,
    }
}

/// Whether the effect has come in another form: a window that is now a dialog, a message that has
/// been reworded a little. It must not have been there before.
fn shows_reworded(selector: &Selector, before: &Node, after: &Node) -> bool {
    let [step] = selector.steps.as_slice() else {
        return false;
    };
    let Some(Name::Is(wanted)) = &step.name else {
        return false;
    };
    let (wanted, app) = (normalize(wanted), normalize(&after.name));
    let fits = |node: &&Node| {
        let name = || normalize(node.caption());
        step.role
            .is_none_or(|role| role == node.role || role.is_window() && node.role.is_window())
            && !node.is(States::HIDDEN)
            && (is_rewording(&wanted, &name())
                || node.role.is_window() && is_retitled(&wanted, &name(), &app))
    };
    let was_there = |node: &Node| {
        before
            .walk()
            .filter(fits)
            .any(|old| old.caption() == node.caption())
    };
    after.walk().filter(fits).any(|node| !was_there(node))
}

/// Titles that differ by words of the app's name: in Thunar File Manager, "File Manager
/// Preferences" became "Thunar Preferences".
fn is_retitled(old: &str, new: &str, app: &str) -> bool {
    let [old, new] = [old, new].map(|title| {
        let is_own = |word: &&str| app.split(' ').all(|part| part != *word);
        Vec::from_iter(title.split(' ').filter(is_own)).join(" ")
    });
    !old.is_empty() && is_rewording(&old, &new)
}

#[cfg(test)]
mod tests {
    use deskhand_tree::Role;

    use super::*;

    fn thunar(dialogs: &[&str]) -> Node {
        Node {
            children: Vec::from_iter(dialogs.iter().map(|&it| Node::new(Role::Dialog, it))),
            ..Node::new(Role::Application, "Thunar File Manager")
        }
    }

    #[test]
    fn a_dialog_counts_if_it_is_new_and_its_title_means_the_same() {
        for (expected, shown, counts) in [
            ("File Manager Preferences", "Thunar Preferences", true),
            ("Preferences", "Thunar Preferences", true),
            ("Colour Settings", "Color Settings", true),
            ("File Manager Preferences", "Thunar Shortcuts", false),
            ("File Manager", "Thunar", false),
            ("Save Changes", "Discard Changes", false),
            ("Open File", "Save File", false),
        ] {
            let selector = format!("dialog {expected:?}").parse().unwrap();
            let after = thunar(&[shown]);
            assert_eq!(
                shows_reworded(&selector, &thunar(&[]), &after),
                counts,
                "{shown}"
            );
            assert!(!shows_reworded(&selector, &after, &after), "{shown}");
        }
    }
}
