//! Works out which elements are visible. AX has no such state, so it comes from the bounds.

use std::collections::HashSet;

use deskhand_tree::{MAX_DEPTH, Node, Rect, Role};

use super::{
    describe,
    element::{Element, Result},
    value::Batch,
};
use crate::Deadline;

/// What an element inherits from its ancestors.
#[derive(Clone, Copy, Default)]
pub struct Context {
    pub parent: Role,
    /// The area that its window and the scroll areas around it leave visible.
    pub clip: Option<Rect>,
    pub hidden: bool,
}

impl Context {
    /// Builds an element's context by climbing to its window, with one message for each level.
    pub fn of(element: &Element, deadline: &Deadline) -> Result<Self> {
        let batch = Batch::new(&["AXRole", "AXSubrole", "AXParent", "AXPosition", "AXSize"]);
        let mut ancestors = Vec::new();
        let mut seen = HashSet::from([element.clone()]);
        let mut next = element.get_batch(&batch)?["AXParent"].element().cloned();
        while let Some(parent) = next.filter(|parent| seen.insert(parent.clone())) {
            deadline.check()?;
            let found = parent.get_batch(&batch)?;
            let is_top = starts_a_surface(found.role()) || ancestors.len() >= MAX_DEPTH;
            next = found["AXParent"].element().filter(|_| !is_top).cloned();
            ancestors.push(found);
        }
        let enter =
            |context: Self, found| context.inside(&describe::describe(found, context.parent));
        Ok(ancestors.iter().rev().fold(Self::default(), enter))
    }

    /// Returns the context of the node's children.
    pub fn inside(self, node: &Node) -> Self {
        let bounds = node.bounds.filter(|bounds| !bounds.is_empty());
        let clip = match (self.clip, bounds) {
            _ if starts_a_surface(&node.class) => bounds,
            (Some(clip), Some(bounds)) if node.role == Role::ScrollArea => {
                Some(clip.intersection(bounds).unwrap_or_default())
            }
            (clip, _) => clip,
        };
        Self {
            parent: node.role,
            clip,
            hidden: self.hides(node) && !is_sizeless_container(node),
        }
    }

    pub fn hides(self, node: &Node) -> bool {
        let Some(bounds) = node.bounds else {
            return self.hidden;
        };
        let clipped = |clip: Rect| clip.intersection(bounds).is_none();
        self.hidden
            || match node.role {
                Role::Application | Role::MenuBar => false,
                _ if starts_a_surface(&node.class) => bounds.is_empty(),
                // The menu bar is usable even when it is not drawn, as in the background or in full
                // screen.
                _ if self.parent == Role::MenuBar => false,
                _ => bounds.is_empty() || self.clip.is_some_and(clipped),
            }
    }
}

/// Whether an element of this class has a window of its own, so that no ancestor clips it.
fn starts_a_surface(class: &str) -> bool {
    matches!(
        class,
        "AXWindow" | "AXSheet" | "AXDrawer" | "AXPopover" | "AXMenu"
    )
}

/// Whether this is a container with no area. It may still have visible children, as a web page's
/// dialog does.
pub fn is_sizeless_container(node: &Node) -> bool {
    matches!(node.role, Role::Generic | Role::Group) && node.bounds.is_some_and(Rect::is_empty)
}
