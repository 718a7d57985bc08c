//! Clicks: by the app's own action where that does what a person's click would, else by the pointer.

use deskhand_desktop::{Code, Error, Outcome, Result};
use deskhand_platform::{Action, Button};
use deskhand_tree::{
    Node, Role, States,
    keys::{Chord, Key, Modifiers},
};

use super::{cell::focus_beside_sheet, keyboard::Keyboard, pointer, select::select};
use crate::{
    act::{aim::is_tab_past_end, permit::Permit, settle::Expect},
    model::{
        fields::is_field,
        focus::is_page,
        sheet::is_range,
        step::{ClickOptions, Selection},
        target::Target,
    },
};

pub(super) async fn click(
    permit: &Permit<'_>,
    target: &Target,
    options: ClickOptions,
) -> Result<Expect> {
    let node = target.node();
    if is_range(node) && options == ClickOptions::default() {
        return Box::pin(select(
            permit,
            std::slice::from_ref(target),
            Selection::Only,
        ))
        .await;
    }
    let action = match options {
        _ if options.held != Modifiers::default() || is_range(node) => None,
        ClickOptions { pointer: true, .. }
        | ClickOptions {
            right: true,
            double: true,
            ..
        } => None,
        // For an item of a menu, browsers accept the action and do nothing.
        ClickOptions { right: true, .. } if node.role.is_menu_item() => None,
        ClickOptions { right: true, .. } => Some(Action::ShowMenu),
        ClickOptions { double: true, .. } => Some(Action::Activate),
        // Only the pointer brings the keyboard back to a sheet, or adds a cell to an open formula.
        _ if focus_beside_sheet(target).is_some() => None,
        _ if is_in_background(target) || is_tab_past_end(target) => Some(Action::PressUnfocused),
        _ if may_leave_focus_in_field(target) => None,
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
        match pointer::click_holding(permit, target, button, count, options.held).await {
            Err(error) if is_out_of_reach(&error) && options == ClickOptions::default() => {
                if !press_without_pointer(permit, target).await? {
                    return Err(error);
                }
            }
            clicked => clicked?,
        }
    }
    Ok(if options.right {
        Expect::Anything
    } else {
        after_pressing(node)
    })
}

/// Whether the user is working in another app, from which a click would take the keyboard.
pub(super) fn is_in_background(target: &Target) -> bool {
    let windows = &target.view.location.app.windows;
    !windows.iter().any(|window| window.active)
}

/// Whether this is a page's button, and one of its fields has the focus. A page can keep that in
/// the field, as an editor's tool bar does, but a browser's action would move it all the same.
fn may_leave_focus_in_field(target: &Target) -> bool {
    let is_typed_in = |it: &Node| it.is(States::FOCUSED) && is_field(it);
    let page = target.lineage().into_iter().find(|it| is_page(it));
    target.node().role == Role::Button && page.is_some_and(|page| page.walk().any(is_typed_in))
}

/// Whether the pointer cannot go there, as on a desktop that does not tell where windows are.
pub(super) fn is_out_of_reach(error: &Error) -> bool {
    matches!(error.code, Code::Unsupported | Code::NoPermission)
        && error.outcome == Outcome::NotSent
}

/// Does what a person with only a keyboard would: moves the focus there, and presses. False if
/// the element cannot be pressed so.
async fn press_without_pointer(permit: &Permit<'_>, target: &Target) -> Result<bool> {
    let node = target.node();
    if node.role.is_item() {
        return Ok(permit.perform(node, Action::PressUnfocused).await?
            || permit.perform(node, Action::Select).await?);
    }
    // A person's click leaves the focus in the document that a tool bar's button acts on.
    let in_toolbar = (target.lineage().iter()).any(|above| above.role == Role::Toolbar);
    let focused = !in_toolbar && permit.perform(node, Action::Focus).await?;
    if permit.perform(node, Action::PressUnfocused).await? {
        return Ok(true);
    }
    if focused && (node.role == Role::Button || node.role.is_checkable()) {
        let keyboard = Keyboard::for_element(permit, target).await?;
        keyboard.press(&[Chord::plain(Key::Char(' '))]).await?;
        return Ok(true);
    }
    Ok(focused && node.role.is_text_field())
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
