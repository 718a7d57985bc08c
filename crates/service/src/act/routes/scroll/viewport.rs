//! Works out which element scrolls, and where it is. A page's scroll box has no role of its own.

use std::sync::Arc;

use deskhand_tree::{Node, Rect, Role, States};

use crate::model::{target::Target, view::View};

/// An element that scrolls, and the part of the screen that shows its contents.
pub(super) struct Viewport {
    pub target: Target,
    pub area: Rect,
}

impl Viewport {
    /// Finds the nearest thing around the target that scrolls, or else its window.
    pub fn around(target: &Target) -> Self {
        let lineage = target.lineage();
        let scrolls = |node: &&Node| (node.scrolls() || node.is_cut()) && !node.is(States::HIDDEN);
        let depth = (0..lineage.len())
            .rfind(|&depth| {
                // A box that is handed over by name scrolls if what it holds does.
                let holds_cut = || lineage[depth].children.iter().any(Node::is_cut);
                scrolls(&lineage[depth]) || depth + 1 == lineage.len() && holds_cut()
            })
            .unwrap_or(1);
        let path = target.path.iter().copied().take(depth).collect();
        let mut target = Target::new(&target.view, path);
        let mut area = target.visible_bounds().unwrap_or_default();
        if let Some(around) = clipping_box(&target).and_then(|around| around.bounds) {
            area = area.intersection(around).unwrap_or(area);
        }
        target.point = Some(area.center()).filter(|_| !area.is_empty());
        Self { target, area }
    }

    /// Chooses what a scroll with no target moves: the largest area that scrolls, or if that is a
    /// page that shows all it has, the largest box in it that does not.
    pub fn main(view: &Arc<View>) -> Option<Self> {
        let front = view.front()?;
        let largest = |nodes: &mut dyn Iterator<Item = &Node>| {
            let viewports = nodes.map(|node| Self::around(&Target::of(view, node)));
            viewports.max_by_key(|viewport| viewport.area.area())
        };
        let main = largest(&mut front.walk().filter(|node| node.scrolls()))
            .unwrap_or_else(|| Self::around(&Target::of(view, front)));
        let page = main.target.node();
        if page.role != Role::Document || page.is_cut() {
            return Some(main);
        }
        let inner = largest(&mut page.walk().filter(|node| node.is_cut()));
        Some(inner.unwrap_or(main))
    }
}

/// Finds the nearest box around an element that is too short or too narrow for it.
fn clipping_box(target: &Target) -> Option<&Node> {
    let own = target.node().bounds?;
    let is_smaller = |node: &&Node| {
        (node.bounds)
            .is_some_and(|it| !it.is_empty() && (it.height < own.height || it.width < own.width))
    };
    let in_page = target.lineage().into_iter().rev().skip(1);
    in_page
        .take_while(|node| !node.role.is_window() && node.role != Role::ComboBox)
        .find(is_smaller)
}
