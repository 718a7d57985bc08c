//! Names what keeps a step from its target.

use deskhand_tree::{Node, Role, States, text::quote_start};

/// A page with no more controls than this, in place of a larger one, is a notice.
const MAX_NOTICE_CONTROLS: usize = 6;

/// Any two dialogs may share this many controls, such as OK, Cancel and Help.
const MAX_COMMON_BUTTONS: usize = 3;

/// Names a dialog that shows now and did not when the step was recorded. Such a dialog often takes
/// the rest of its page out of the tree.
pub(super) fn dialog_in_the_way(old: &Node, live: &Node) -> Option<String> {
    let is_dialog = |node: &&Node| {
        matches!(node.role, Role::Dialog | Role::AlertDialog) && !node.is(States::HIDDEN)
    };
    // One with a new title is known by its controls.
    let is_same = |was: &Node, now: &Node| {
        let controls = Vec::from_iter(
            now.walk()
                .filter(|it| it.role.is_control() && !it.name.is_empty()),
        );
        let kept = (controls.iter())
            .filter(|own| was.walk().any(|it| it.name == own.name))
            .count();
        was.name == now.name
            || was.name.is_empty()
            || kept > MAX_COMMON_BUTTONS && kept * 2 > controls.len()
    };
    let is_new = |now: &&Node| !old.walk().filter(is_dialog).any(|was| is_same(was, now));
    let dialog = live.walk().filter(is_dialog).find(is_new);
    let name = first_text(dialog.or_else(|| notice(old, live))?);
    Some(format!(
        "the dialog {} is in the way; answer or close it first",
        quote_start(name, 80)
    ))
}

/// Finds a page that has its old title, and only a few buttons that it did not have.
fn notice<'a>(old: &Node, live: &'a Node) -> Option<&'a Node> {
    let page = live
        .walk()
        .find(|node| !node.site.is_empty() && !node.is(States::HIDDEN))?;
    let before = old
        .walk()
        .find(|node| node.role == Role::Document && node.name == page.name)?;
    let controls = Vec::from_iter(page.walk().filter(|node| node.role.is_control()));
    let was_there = |text: &Node| before.walk().skip(1).any(|it| it.name == text.caption());
    let is_all_new = !page
        .walk()
        .skip(1)
        .filter(|it| !it.caption().trim().is_empty())
        .any(was_there);
    let has_button = controls.iter().any(|node| node.role == Role::Button);
    (is_all_new && has_button && controls.len() <= MAX_NOTICE_CONTROLS).then_some(page)
}

fn first_text(dialog: &Node) -> &str {
    let mut texts = dialog
        .walk()
        .filter(|it| it.role != Role::Document)
        .map(|it| it.caption().trim());
    texts.find(|text| !text.is_empty()).unwrap_or("")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dialog_with_a_new_title_is_not_in_its_own_way() {
        let app = |title: &str, buttons: &str| {
            let buttons = buttons.split(' ').map(|name| Node::new(Role::Button, name));
            Node::default().with_children([Node::new(Role::Dialog, title).with_children(buttons)])
        };
        let old = app("Options", "Fonts Colours OK Cancel");
        assert_eq!(
            dialog_in_the_way(&old, &app("Settings", "Fonts Colours OK Cancel")),
            None
        );
        let why = dialog_in_the_way(&old, &app("Update", "OK Cancel")).unwrap();
        assert!(why.contains(r#""Update" is in the way"#), "{why}");
    }
}
