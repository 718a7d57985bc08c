//! Clicks: by the app's own action, else by the pointer.

use deskhand_desktop::Result;
use deskhand_platform::{Action, Button};
use deskhand_tree::{Node, Role, States};

use super::pointer;
use crate::{
    act::{permit::Permit, settle::Expect},
    model::{step::ClickOptions, target::Target},
};

pub(super) async fn click(
    permit: &Permit<'_>,
    target: &Target,
    options: ClickOptions,
) -> Result<Expect> {
    let node = target.node();
    let action = match options {
        ClickOptions { pointer: true, .. }
        | ClickOptions {
            right: true,
            double: true,
            ..
        } => None,
        ClickOptions { right: true, .. } => Some(Action::ShowMenu),
        ClickOptions { double: true, .. } => Some(Action::Activate),
        _ => Some(Action::Press),
    };
    let performed = match action {
        Some(action) => permit.perform(node, action).await?,
        None => false,
    };
    if !performed {
        let button = if options.right {
            Button::Right
        } else {
            Button::Left
        };
        let count = if options.double { 2 } else { 1 };
        pointer::click(permit, target, button, count).await?;
    }
    Ok(if options.right {
        Expect::Anything
    } else {
        after_pressing(node)
    })
}

/// By convention, a name that ends in an ellipsis opens a dialog.
pub(super) fn after_pressing(node: &Node) -> Expect {
    let opens = matches!(node.role, Role::Button | Role::MenuItem)
        && (node.name.ends_with('…') || node.name.ends_with("..."));
    if opens && !node.is(States::OCR) {
        Expect::NewWindow
    } else {
        Expect::Anything
    }
}
