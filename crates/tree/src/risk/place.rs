//! What kind of app or page a control is in. Each function takes the control's lineage.

use super::{around::is_dialog, concept::Concept as C, lexicon::Words};
use crate::{Node, Role, States};

/// The titles of the innermost web page, or else of the app and its windows.
fn titles<'a>(lineage: &[&'a Node]) -> Vec<&'a str> {
    let is_page = |node: &&&Node| !node.site.is_empty();
    if let Some(page) = lineage.iter().find(is_page) {
        return vec![&page.name];
    }
    let has_title = |node: &&Node| {
        node.role.is_window() || matches!(node.role, Role::Application | Role::Document)
    };
    let tops = lineage.first().into_iter().flat_map(|root| &root.children);
    let all = lineage.iter().copied().chain(tops.take(10));
    all.filter(has_title).map(|node| &node.name[..]).collect()
}

/// An app's name is the last part of a title. The rest is a document's, and can be anything.
fn is_app(lineage: &[&Node], kind: C) -> bool {
    titles(lineage).into_iter().any(|title| {
        let last = title.rsplit(['–', '—', '|', '·']).next().unwrap_or(title);
        Words::of(last.rsplit(" - ").next().unwrap_or(last)).starts_with(kind)
    })
}

pub(super) fn is_editor(lineage: &[&Node]) -> bool {
    const ENDINGS: [&str; 8] = [
        ".key", ".pages", ".numbers", ".docx", ".xlsx", ".pptx", ".psd", ".sketch",
    ];
    // On macOS, a window's title is only its document's name.
    let is_document = |node: &&Node| {
        node.role == Role::Window && ENDINGS.iter().any(|it| node.name.ends_with(it))
    };
    is_app(lineage, C::EDITOR) || lineage.iter().any(is_document)
}

pub(super) fn is_chat(lineage: &[&Node]) -> bool {
    is_app(lineage, C::CHAT)
}

pub(super) fn is_help(lineage: &[&Node]) -> bool {
    (titles(lineage).into_iter()).any(|title| Words::of(title).has(C::HELP))
}

/// The page or window that the control is in, and not a dialog over it.
fn frame<'a>(lineage: &[&'a Node]) -> Option<&'a Node> {
    let is_frame =
        |node: &&&Node| !node.site.is_empty() || node.role.is_window() && !is_dialog(node);
    lineage.iter().rfind(is_frame).or(lineage.first()).copied()
}

/// Whether the window offers Undo, or shows a document that can be edited.
pub(super) fn can_undo(lineage: &[&Node]) -> bool {
    let shows_it = |node: &Node| match node.role {
        Role::Button | Role::MenuItem => Words::of(&node.name).starts_with(C::UNDO),
        Role::Document | Role::Paragraph => node.is(States::EDITABLE),
        Role::Cell => node.is(States::EDITABLE) && !node.cell.is_empty(),
        _ => false,
    };
    is_editor(lineage) || frame(lineage).is_some_and(|frame| frame.walk().any(shows_it))
}

/// Whether the keyboard is in a list or a tree, which in an editor may be one of files.
pub(super) fn has_item_focused(lineage: &[&Node]) -> bool {
    let is_one = |node: &Node| {
        node.role.is_item()
            && node.is(States::FOCUSED)
            && !node.is(States::EDITABLE)
            && !Words::of(&node.name).has(C::PART)
    };
    frame(lineage).is_some_and(|frame| frame.walk().any(is_one))
}
