//! Marks a page as busy while it loads, in a browser that says so only on its Reload button.

use deskhand_tree::{Node, Role, States};

use super::element::Element;
use crate::{Result, linux::quirks::Quirk};

/// How the button's tool tip begins while a page loads.
const LOADING_TIP: &str = "Stop loading";

impl Element<'_> {
    /// Whether this is the button, and a page is loading.
    pub async fn tells_of_loading(&self) -> Result<bool> {
        let ancestry = self.context.ancestry;
        let may_be_it = self.facts.toolkit.has(Quirk::HidesLoading)
            && (self.resolved.role, ancestry.parent) == (Role::Button, Role::Toolbar)
            && !ancestry.in_page;
        Ok(may_be_it && self.object.description().await?.starts_with(LOADING_TIP))
    }
}

/// Moves the busy state from that button to the page in its window.
pub fn mark_page(window: &mut Node) {
    let mut is_loading = false;
    outside_pages(window, &mut |node| {
        if node.role == Role::Button && node.is(States::BUSY) {
            node.states -= States::BUSY;
            is_loading = true;
        }
    });
    if is_loading {
        outside_pages(window, &mut |node| {
            if node.role == Role::Document && !node.is(States::HIDDEN) {
                node.states |= States::BUSY;
            }
        });
    }
}

/// Visits the pages and what is around them, but nothing in them.
fn outside_pages(node: &mut Node, visit: &mut impl FnMut(&mut Node)) {
    visit(node);
    if node.role != Role::Document {
        (node.children.iter_mut()).for_each(|child| outside_pages(child, visit));
    }
}
