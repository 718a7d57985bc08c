//! Which element has the keyboard, where several say so.
//!
//! A browser's page keeps a focused element of its own while the keys go to the address bar, a
//! side panel or the developer tools.

use deskhand_tree::{Node, Role, States};

use super::target::Target;

/// Takes the focus from the pages of each window in which one of the browser's own controls has it.
pub fn prefer_browsers_own(root: &mut Node) {
    for window in &mut root.children {
        if claims(window).iter().any(|claim| !is_page(claim)) {
            window.walk_mut(&mut |page| {
                if is_page(page) {
                    page.walk_mut(&mut |part| part.states -= States::FOCUSED);
                }
            });
        }
    }
}

/// The controls and the other pages of a window that may have the keyboard in place of this page.
pub fn rivals<'a>(window: &'a Node, page: &Node) -> Vec<&'a Node> {
    let mut all = claims(window);
    all.retain(|claim| claim.handle != page.handle);
    all
}

pub fn is_page(node: &Node) -> bool {
    !node.url.is_empty()
}

pub fn is_in_page(target: &Target) -> bool {
    target.lineage().into_iter().any(is_page)
}

/// The focused controls outside any page, and the pages that hold a focused element.
fn claims(node: &Node) -> Vec<&Node> {
    let is_claim = match is_page(node) {
        true => node.walk().any(|part| part.is(States::FOCUSED)),
        false => {
            node.is(States::FOCUSED)
                && node.role.is_control()
                && node.role != Role::Document
                && !node.walk().any(is_page)
        }
    };
    match is_claim || is_page(node) {
        true => Vec::from_iter(is_claim.then_some(node)),
        false => node.children.iter().flat_map(claims).collect(),
    }
}
