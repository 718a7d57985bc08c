//! What is showing. AX has no such state, so it comes from the bounds.

use std::collections::HashSet;

use deskhand_tree::{MAX_DEPTH, Node, Rect, Role};

use super::{
    describe,
    element::{Element, Result},
    value::Batch,
};
use crate::Deadline;

/// Where an element stands, as far as that decides how it is read and whether it shows.
#[derive(Clone, Copy, Default)]
pub struct Place {
    pub parent: Role,
    /// The area that its window and the scroll areas around it leave visible.
    pub clip: Option<Rect>,
    pub hidden: bool,
}

impl Place {
    /// Climbs from an element to its window, at one message a level.
    pub fn of(element: &Element, deadline: &Deadline) -> Result<Self> {
        let batch = Batch::new(&["AXRole", "AXSubrole", "AXParent", "AXPosition", "AXSize"]);
        let mut lineage = Vec::new();
        let mut seen = HashSet::from([element.clone()]);
        let mut next = element.get_batch(&batch)?["AXParent"].element().cloned();
        while let Some(parent) = next.filter(|parent| seen.insert(parent.clone())) {
            deadline.check()?;
            let found = parent.get_batch(&batch)?;
            let is_top = starts_a_surface(found.role()) || lineage.len() >= MAX_DEPTH;
            next = found["AXParent"].element().filter(|_| !is_top).cloned();
            lineage.push(found);
        }
        let enter = |place: Self, found| place.inside(&describe::describe(found, place.parent));
        Ok(lineage.iter().rev().fold(Self::default(), enter))
    }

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
            hidden: self.hides(node) && !is_flat_wrapper(node),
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
                // The bar of an app in the background or in full screen is still the way to it.
                _ if self.parent == Role::MenuBar => false,
                _ => bounds.is_empty() || self.clip.is_some_and(clipped),
            }
    }
}

/// It has a window of its own, so that nothing around it clips it.
fn starts_a_surface(class: &str) -> bool {
    matches!(
        class,
        "AXWindow" | "AXSheet" | "AXDrawer" | "AXPopover" | "AXMenu"
    )
}

/// A wrapper with no area may still hold what shows, as a web page's dialogs do.
pub fn is_flat_wrapper(node: &Node) -> bool {
    matches!(node.role, Role::Generic | Role::Group) && node.bounds.is_some_and(Rect::is_empty)
}
