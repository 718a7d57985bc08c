//! Tells whether a step has set a page loading.

use std::time::Duration;

use deskhand_tree::{Node, Role, States};

use crate::model::view::View;

/// How long a step waits for a page before it says that the page is still loading.
pub(super) const LOAD_TIME: Duration = Duration::from_secs(5);

/// The page that is loading in `after`, and was not before the step.
pub(super) fn loading_page<'a>(before: &View, after: &'a View) -> Option<&'a Node> {
    let was_loading =
        |page: &Node| (before.root.walk()).any(|old| old.handle == page.handle && is_loading(old));
    // Chromium builds no tree for a page that is covered, however long one waits.
    let can_load = after.covered().is_none();
    (after.root.walk()).find(|node| can_load && is_loading(node) && !was_loading(node))
}

/// A page has no address, title or contents until the browser has read all of it.
pub(super) fn is_loading(node: &Node) -> bool {
    let is_blank = node.name.is_empty() && node.url.is_empty() && node.children.is_empty();
    node.role == Role::Document && (node.is(States::BUSY) || is_blank && !node.is(States::EDITABLE))
}
