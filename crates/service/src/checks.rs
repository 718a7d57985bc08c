//! Whether a target can take an action. Apps report success for pressing what cannot be pressed,
//! so these come first.

use deskhand_desktop::{Code, Error, Result};
use deskhand_tree::{Node, Role, States, outline::mention};

use super::resolve::Target;

/// What an action needs of its target.
#[derive(Clone, Copy, Default)]
pub(super) struct Needs {
    pub enabled: bool,
    pub writable: bool,
    /// No modal dialog is over it.
    pub reachable: bool,
}

pub(super) fn check(target: &Target, needs: Needs) -> Result<()> {
    let node = target.node();
    let refuse = |why: String| {
        Err(Error::new(
            Code::Disabled,
            format!("{} {why}. Nothing was sent", mention(node)),
        ))
    };
    let lineage = target.lineage();
    let control = lineage
        .iter()
        .rfind(|node| node.role.is_control())
        .unwrap_or(&node);
    if needs.reachable
        && let Some(dialog) = modal_over(&target.view.root, &target.path)
    {
        refuse(format!(
            "is behind {}, which must be answered first",
            mention(dialog)
        ))
    } else if needs.enabled && (node.is(States::DISABLED) || control.is(States::DISABLED)) {
        refuse("is disabled; the app may want something else done first".into())
    } else if needs.writable && node.is(States::READONLY) {
        refuse("is read-only".into())
    } else {
        Ok(())
    }
}

/// The modal dialog or sheet that keeps the user from the element at `path`.
pub(super) fn modal_over<'a>(root: &'a Node, path: &[usize]) -> Option<&'a Node> {
    let is_modal =
        |node: &&Node| node.role.is_window() && node.is(States::MODAL) && !node.is(States::HIDDEN);
    let top = root.children.get(*path.first()?)?;
    // Pop-ups belong to whatever is in front.
    if root.role != Role::Application
        || !top.role.is_window()
        || top.role == Role::Window && top.name.is_empty()
    {
        return None;
    }
    let mut sheets = top
        .children
        .iter()
        .enumerate()
        .filter(|(_, node)| is_modal(node));
    if let Some((index, sheet)) = sheets.next_back() {
        return path
            .get(1)
            .is_some_and(|&own| own != index)
            .then_some(sheet);
    }
    let mut others = root
        .children
        .iter()
        .filter(is_modal)
        .filter(|other| other.handle != top.handle);
    match (top.is(States::ACTIVE), is_modal(&top)) {
        (true, true) => None,
        (_, true) => others.find(|other| other.is(States::ACTIVE)),
        // A dialog that is not modal can be opened from one that is.
        (true, false) if top.role != Role::Window => None,
        (_, false) => others.next_back(),
    }
}
