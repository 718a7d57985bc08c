//! An element that a step aims at, and whether it can take the step.

use std::sync::Arc;

use deskhand_desktop::operation;
use deskhand_tree::{Node, Point, Rect, Ref, Role, Selector, States, diff::focus, selector::Path};

use super::view::View;

/// An element in the view that it was found in.
#[derive(Clone)]
pub struct Target {
    pub view: Arc<View>,
    pub path: Path,
    /// Set where a point was aimed at, and not the element.
    pub point: Option<Point>,
}

impl Target {
    pub fn new(view: &Arc<View>, path: Path) -> Self {
        Self {
            view: view.clone(),
            path,
            point: None,
        }
    }

    /// The target for a node that is borrowed from this very view.
    ///
    /// # Panics
    /// If it is a copy, or from another view. Any target in its place would be the wrong element.
    pub fn of(view: &Arc<View>, node: &Node) -> Self {
        let path = view.root.path_to(&|other| std::ptr::eq(other, node));
        Self::new(view, path.expect("a target's node is in its view"))
    }

    /// The element of a view that has this ref.
    pub fn with_ref(view: &Arc<View>, reference: Ref) -> Option<Self> {
        let path = view.root.path_to(&|node| node.reference == Some(reference));
        path.map(|path| Self::new(view, path))
    }

    /// What has the keyboard, or else the window.
    pub fn focus(view: &Arc<View>) -> Option<Self> {
        let mut popups = view
            .root
            .children
            .iter()
            .filter(|top| !top.role.is_window());
        let front = view.front();
        let node = popups.find_map(focus).or(front.and_then(focus)).or(front);
        node.map(|node| Self::of(view, node))
    }

    /// An element that the view lacks, as a child of the one at `parent`.
    pub fn grafted(view: &View, mut parent: Path, node: Node) -> Self {
        let mut view = view.clone();
        if let Some(Node { children, .. }) = view.root.at_mut(&parent) {
            parent.push(children.len());
            children.push(node);
        }
        Self::new(&Arc::new(view), parent)
    }

    /// The same element in another view of its app.
    pub fn found_in(&self, view: &Arc<View>) -> Option<Self> {
        let own = self.node();
        let by_ref = own.reference.and_then(|it| Self::with_ref(view, it));
        // A row that is named after all that it shows gets a new ref with each change.
        let by_handle = || {
            view.root
                .path_to(&|it| it.handle == own.handle && it.role == own.role)
        };
        // Some containers make their items anew.
        let by_place = || {
            let (&index, above) = self.path.split_last()?;
            let parent = &self.view.root.at(above)?.handle;
            let path = [view.root.path_to(&|it| it.handle == *parent)?, vec![index]].concat();
            let is_alike =
                |it: &Node| (it.role, &it.name) == (own.role, &own.name) && !own.name.is_empty();
            is_alike(view.root.at(&path)?).then_some(path)
        };
        by_ref.or_else(|| Some(Self::new(view, by_handle().or_else(by_place)?)))
    }

    /// The same element, now that it has moved there.
    pub fn moved_to(&self, bounds: Rect) -> Self {
        let mut view = View::clone(&self.view);
        if let Some(node) = view.root.at_mut(&self.path) {
            let old = node.bounds.unwrap_or(bounds);
            node.walk_mut(&mut |part| {
                part.bounds = part.bounds.map(|own| Rect {
                    x: own.x.saturating_add(bounds.x.saturating_sub(old.x)),
                    y: own.y.saturating_add(bounds.y.saturating_sub(old.y)),
                    ..own
                });
            });
            node.bounds = Some(bounds);
        }
        Self::new(&Arc::new(view), self.path.clone())
    }

    pub fn node(&self) -> &Node {
        self.view.root.at(&self.path).unwrap_or(&self.view.root)
    }

    /// From the application down to the element.
    pub fn lineage(&self) -> Vec<&Node> {
        self.view.root.lineage(&self.path)
    }

    /// The part of it that is not scrolled out of its window.
    pub fn visible_bounds(&self) -> Option<Rect> {
        let lineage = self.lineage();
        // A menu hangs out of its window.
        let inside = lineage.iter().rev().skip(1).take_while(|node| {
            !node.role.is_menu_item()
                && !matches!(node.role, Role::Menu | Role::MenuBar | Role::ComboBox)
        });
        let clips = inside.filter(|node| {
            node.role.is_window() || matches!(node.role, Role::ScrollArea | Role::Document)
        });
        let own = self.node().bounds.filter(|bounds| !bounds.is_empty())?;
        if self.node().role.is_menu_item() {
            return Some(own);
        }
        clips
            .filter_map(|node| node.bounds)
            .filter(|bounds| !bounds.is_empty())
            .try_fold(own, Rect::intersection)
    }

    /// Where the pointer would go.
    pub fn pointer_position(&self) -> Option<Point> {
        self.point
            .or_else(|| self.visible_bounds().map(Rect::center))
    }
}

/// How a step names a target, before that has been found.
#[derive(Clone)]
pub enum TargetSpec {
    Element(Selector),
    Point(Point),
    /// What has the keyboard, or else the window.
    Focus,
    /// One that was looked up beforehand, as a menu's item is.
    Found(Target),
}

impl From<operation::Target> for TargetSpec {
    fn from(target: operation::Target) -> Self {
        match target {
            operation::Target::Element(selector) => Self::Element(selector),
            operation::Target::Point(point) => Self::Point(point),
        }
    }
}

/// The modal dialog or sheet that keeps the user from the element at `path`.
pub fn modal_over<'a>(root: &'a Node, path: &[usize]) -> Option<&'a Node> {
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
