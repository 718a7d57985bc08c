//! Reads an app into a view: masked, with text from pixels where it has no tree, and with refs.

use std::sync::Arc;

use deskhand_desktop::{Code, Error, Result};
use deskhand_platform::{Budget, Deadline, Scope, Tree};
use deskhand_tree::{Handle, Node, Omission, Role, States, WindowId};

use super::{
    Observer,
    ocr::{add_text_from_pixels, bare_window},
    refs::Origin,
};
use crate::model::{
    focus,
    location::{Location, describe, has_quit},
    view::{SHOWING, View},
};
use crate::secrets::site_of;

impl Observer<'_> {
    /// What is showing in the app's main window, its dialogs and open menus.
    pub async fn view(&self, location: &Location) -> Result<Arc<View>> {
        self.view_within(location, SHOWING, &self.deadline())
            .await
            .map(Arc::new)
    }

    /// The same, after a new look at which windows the app has.
    pub async fn view_again(&self, location: &Location) -> Result<Arc<View>> {
        self.view(&self.refresh(location).await?).await
    }

    /// Reads the app's main window, dialogs and menus, or with what is hidden all of its windows.
    pub async fn view_within(
        &self,
        location: &Location,
        budget: Budget,
        deadline: &Deadline,
    ) -> Result<View> {
        let main = location.main_window().map(|window| window.id);
        let others = location
            .app
            .windows
            .iter()
            .filter(|window| !window.dialog && Some(window.id) != main);
        let skip = others
            .filter(|_| !budget.hidden || location.window.is_some())
            .map(|window| window.id)
            .collect();
        self.view_skipping(location, skip, budget, deadline).await
    }

    /// Reads all but the windows in `skip`. Every view with refs comes from here.
    pub async fn view_skipping(
        &self,
        location: &Location,
        skip: Vec<WindowId>,
        budget: Budget,
        deadline: &Deadline,
    ) -> Result<View> {
        let mut view = self.tree_view(location, skip, budget, deadline).await?;
        if location.ocr || view.is_whole() {
            add_text_from_pixels(self, &mut view, deadline).await?;
        }
        note_covered_page(self, &mut view, deadline).await;
        let origin = match location.ocr && !view.front().is_some_and(|it| it.is(States::OCR)) {
            true => Origin::PixelsOnRequest,
            false => Origin::Pixels,
        };
        assign_refs(self, location, &mut view.root, &view.windows, origin);
        self.note_fields(&view);
        if !budget.hidden {
            self.add_selection(&mut view).await;
        }
        Ok(view)
    }

    /// A view of the tree alone: masked, and with neither refs nor text from pixels.
    pub async fn tree_view(
        &self,
        location: &Location,
        skip: Vec<WindowId>,
        budget: Budget,
        deadline: &Deadline,
    ) -> Result<View> {
        let scope = Scope::App {
            app: location.app.key,
            skip: skip.clone(),
        };
        let read = self.reader.read(&scope, budget, deadline).await;
        let tree = match read {
            Err(error) if error.code == Code::NoTree && location.front_window().is_some() => {
                bare_window(location, error.message)
            }
            Err(error) if error.code == Code::NoPermission && location.ocr => {
                bare_window(location, error.message)
            }
            other => other.map_err(|error| name_app(location, error))?,
        };
        let Tree {
            root,
            mut omitted,
            windows,
        } = tree;
        let unread = location
            .app
            .windows
            .iter()
            .filter(|window| skip.contains(&window.id));
        let unread = unread.filter(|_| location.window.is_none());
        omitted.extend(unread.map(|window| Omission::other_window(&location.app, window)));
        let mut view = View {
            location: location.clone(),
            root,
            omitted,
            windows,
            skipped: skip,
            picture: None,
        };
        order_windows(&mut view);
        (view.root).walk_mut(&mut |node| node.site.extend(site_of(&node.url)));
        focus::prefer_browsers_own(&mut view.root);
        self.policy.drop_consent_dialogs(&mut view);
        Box::pin(self.correct_cursor_cell(location, &mut view.root)).await;
        mask(self, location, &mut view.root)?;
        self.find_check_boxes(&view, deadline).await;
        self.mark_check_boxes(location.app.key, &mut view.root);
        Ok(view)
    }

    /// A part of an app, with refs.
    pub async fn read_part(
        &self,
        location: &Location,
        scope: &Scope,
        budget: Budget,
        deadline: &Deadline,
    ) -> Result<Tree> {
        let mut tree =
            self.reader
                .read(scope, budget, deadline)
                .await
                .map_err(|error| match error.code {
                    Code::Stale => Error::new(Code::Stale, "the element is gone; see again"),
                    _ => name_app(location, error),
                })?;
        // Each cell gets its ref by itself, since a part of a row is too little to tell which row it is.
        let mut cells = match scope {
            Scope::Cells { .. } => std::mem::take(&mut tree.root.children),
            _ => Vec::new(),
        };
        for part in cells.iter_mut().chain([&mut tree.root]) {
            mask(self, location, part)?;
            self.mark_check_boxes(location.app.key, part);
            assign_refs(self, location, part, &[], Origin::Pixels);
        }
        tree.root.children.append(&mut cells);
        Ok(tree)
    }

    /// Reads one element again.
    pub async fn probe(
        &self,
        location: &Location,
        element: &Handle,
        budget: Budget,
    ) -> Result<Node> {
        Ok(self
            .read_part(
                location,
                &Scope::Element(element.clone()),
                budget,
                &self.deadline(),
            )
            .await?
            .root)
    }
}

/// Chromium gives a page that loads in a covered window no tree until it shows.
async fn note_covered_page(observer: &Observer<'_>, view: &mut View, deadline: &Deadline) {
    let is_blank = |node: &Node| {
        node.role == Role::Document
            && !node.states.intersects(States::HIDDEN | States::EDITABLE)
            && (node.name.is_empty() && node.url.is_empty() && node.children.is_empty())
    };
    if let Some(window) = view.location.front_window().filter(|window| !window.active)
        && view.covered().is_none()
        && view.front().is_some_and(|front| front.walk().any(is_blank))
        && let Ok(hit) = observer
            .reader
            .window_at(window.bounds.center(), deadline)
            .await
        && hit.is_none_or(|hit| hit.window != Some(window.id))
    {
        let covered = Omission::covered(&view.location.app, window);
        view.omitted.push(covered);
    }
}

/// Takes out what this caller may not see.
fn mask(observer: &Observer<'_>, location: &Location, root: &mut Node) -> Result<()> {
    observer.memory.masks.lock().apply(location.app.key, root);
    observer.policy.close_pages(root)
}

fn assign_refs(
    observer: &Observer<'_>,
    location: &Location,
    root: &mut Node,
    windows: &[(Handle, WindowId)],
    of_pixels: Origin,
) {
    let mut refs = observer.memory.refs.lock();
    refs.name_app(location.app.key, describe(&location.app));
    refs.assign(location.app.key, root, windows, of_pixels);
}

/// Names the app in an error from reading it.
fn name_app(location: &Location, error: Error) -> Error {
    let app = describe(&location.app);
    match error.code {
        Code::Stale => has_quit(&app),
        Code::Unresponsive => Error::new(
            Code::Unresponsive,
            format!(
                "{app} is not responding: it is busy, hung or stopped. Try again shortly; other apps are not affected"
            ),
        ),
        _ => error,
    }
}

/// The main window comes first. A dialog that was asked for by title stands alone.
fn order_windows(view: &mut View) {
    let windows = &view.windows;
    let id_of = |node: &Node| {
        windows
            .iter()
            .find(|(handle, _)| *handle == node.handle)
            .map(|(_, id)| *id)
    };
    let main = view.location.main_window().map(|window| window.id);
    view.root
        .children
        .sort_by_key(|node| main.is_none() || id_of(node) != main);
    if let Some(asked) = view.location.window.filter(|&asked| Some(asked) != main)
        && view
            .root
            .children
            .iter()
            .any(|node| id_of(node) == Some(asked))
    {
        view.root
            .children
            .retain(|node| id_of(node).is_none_or(|id| id == asked));
    }
}
