//! Finds the element at a point of the screen.

use std::sync::Arc;

use deskhand_tree::{Handle, Node, Point, Rect, Role, WindowId, selector::Path};

use crate::{
    model::{
        target::Target,
        view::{ALONE, View},
    },
    observe::Observer,
};

/// How many levels of elements that a view leaves out can lie below one that it holds.
const MAX_UNLISTED_LEVELS: usize = 16;

impl Observer<'_> {
    /// The innermost element at a point, or its window.
    pub async fn resolve_point(&self, view: &Arc<View>, point: Point) -> Target {
        let (app, deadline) = (view.location.app.key, self.deadline());
        let hit = match self.reader.topmost_at(app, None, point, &deadline).await {
            Some(handle) => nearest_listed(self, view, handle).await,
            None => None,
        };
        let hit = hit.and_then(|path| view.root.at(&path));
        let under = |node: &&Node| node.bounds.is_some_and(|bounds| bounds.contains(point));
        let around = hit.or(view.front().filter(under)).unwrap_or(&view.root);
        let node = around
            .walk()
            .filter(under)
            .min_by_key(|node| node.bounds.map(Rect::area))
            .unwrap_or(around);
        Target {
            point: Some(point),
            ..Target::of(view, node)
        }
    }

    /// What the app says at once is at a point. `None` if it cannot tell.
    pub async fn quick_hit(&self, view: &Arc<View>, point: Point) -> Option<Target> {
        let (app, deadline) = (view.location.app.key, self.deadline());
        let handle = self.reader.hit_test(app, point, &deadline).await?;
        as_target(self, view, handle).await
    }

    /// What is on top at a point of this window, or of any. `None` if the app cannot tell.
    pub async fn topmost_hit(
        &self,
        view: &Arc<View>,
        window: Option<WindowId>,
        point: Point,
    ) -> Option<Target> {
        let (app, deadline) = (view.location.app.key, self.deadline());
        let handle = (self.reader.topmost_at(app, window, point, &deadline)).await?;
        as_target(self, view, handle).await
    }
}

/// Gives an element its place in a view that may lack it, as it lacks a sheet's empty cells.
async fn as_target(observer: &Observer<'_>, view: &Arc<View>, element: Handle) -> Option<Target> {
    let path = nearest_listed(observer, view, element.clone()).await?;
    let listed = Target::new(view, path);
    let around = listed.node();
    if around.handle == element || around.role.is_control() || around.role.is_item() {
        return Some(listed);
    }
    match observer.probe(&view.location, &element, ALONE).await {
        Ok(node) if node.role != Role::Generic => Some(Target::grafted(view, listed.path, node)),
        _ => Some(listed),
    }
}

/// The path of an element, or of the nearest one around it that is in the view.
async fn nearest_listed(observer: &Observer<'_>, view: &View, mut element: Handle) -> Option<Path> {
    for _ in 0..MAX_UNLISTED_LEVELS {
        if let Some(path) = view.root.path_to(&|node| node.handle == element) {
            return Some(path).filter(|path| !path.is_empty());
        }
        element = (observer.reader.parent(&element, &observer.deadline())).await?;
    }
    None
}
