//! One look at an app, with refs.

use std::{path::PathBuf, sync::Arc};

use deskhand_desktop::{Code, Error, Result};
use deskhand_platform::{Budget, Deadline, ErrorKind, Scope, Tree, WindowId};
use deskhand_tree::{Handle, MAX_DEPTH, Node, Omission, Role, Snapshot, States};

use super::{
    apps::{Place, describe, has_quit},
    call::Call,
    focus,
    pixels::bare_window,
};

pub(super) const SHOWING: Budget = Budget {
    hidden: false,
    max_depth: MAX_DEPTH,
    max_elements: 50_000,
};
pub(super) const EVERYTHING: Budget = Budget {
    hidden: true,
    ..SHOWING
};
pub(super) const ALONE: Budget = Budget {
    max_depth: 0,
    ..SHOWING
};

#[derive(Clone)]
pub(super) struct View {
    pub place: Place,
    pub root: Node,
    pub omitted: Vec<Omission>,
    pub windows: Vec<(Handle, WindowId)>,
    /// The windows that were not read.
    pub skipped: Vec<WindowId>,
    /// The picture that some of its text was read from.
    pub picture: Option<Seen>,
}

#[derive(Clone)]
pub(super) struct Seen {
    pub file: PathBuf,
    /// Of the part that was read.
    pub fingerprint: u64,
    /// Of the whole window.
    pub whole: u64,
    /// Why no text could be read from it.
    pub unread: Option<String>,
}

impl View {
    /// A view of nothing but this element.
    pub fn of(place: Place, root: Node) -> Self {
        Self {
            place,
            root,
            omitted: Vec::new(),
            windows: Vec::new(),
            skipped: Vec::new(),
            picture: None,
        }
    }

    pub fn into_snapshot(self) -> Snapshot {
        Snapshot {
            app: self.place.name(),
            root: self.root,
            omitted: self.omitted,
        }
    }

    /// Nothing is missing from the windows that were read.
    pub fn is_whole(&self) -> bool {
        !self.omitted.iter().any(Omission::is_cut)
    }

    /// Says that some text was not read, since that would take raising its window.
    pub fn covered(&self) -> Option<&Omission> {
        (self.omitted.iter()).find(|omission| matches!(omission, Omission::Covered { .. }))
    }

    /// The system's window for the element at `path`. `None` for a pop-up.
    pub fn window_of(&self, path: &[usize]) -> Option<WindowId> {
        let top = self.root.children.get(*path.first()?)?;
        self.windows
            .iter()
            .find(|(handle, _)| *handle == top.handle)
            .map(|(_, id)| *id)
    }

    /// The window or dialog that gets the keys.
    pub fn front(&self) -> Option<&Node> {
        let id = self.place.front_window().map(|window| window.id);
        let mut windows = self
            .root
            .children
            .iter()
            .enumerate()
            .filter(|(_, node)| node.role.is_window());
        let modal = windows
            .clone()
            .find(|(_, node)| node.is(States::MODAL | States::ACTIVE));
        let front = modal.or_else(|| {
            windows
                .clone()
                .find(|(index, _)| id.is_some() && self.window_of(&[*index]) == id)
        });
        front.or_else(|| windows.next()).map(|(_, node)| node)
    }
}

impl Call {
    /// What is showing in the app's main window, its dialogs and open menus.
    pub async fn view(&self, place: &Place) -> Result<Arc<View>> {
        self.view_within(place, SHOWING, &self.deadline())
            .await
            .map(Arc::new)
    }

    pub async fn view_within(
        &self,
        place: &Place,
        budget: Budget,
        deadline: &Deadline,
    ) -> Result<View> {
        let main = place.main_window().map(|window| window.id);
        let others = place
            .app
            .windows
            .iter()
            .filter(|window| !window.dialog && Some(window.id) != main);
        let skip = others
            .filter(|_| !budget.hidden || place.window.is_some())
            .map(|window| window.id)
            .collect();
        self.view_skipping(place, skip, budget, deadline).await
    }

    pub async fn view_skipping(
        &self,
        place: &Place,
        skip: Vec<WindowId>,
        budget: Budget,
        deadline: &Deadline,
    ) -> Result<View> {
        let mut view = self.tree_view(place, skip, budget, deadline).await?;
        if place.ocr || view.is_whole() {
            self.add_text_from_pixels(&mut view, deadline).await?;
        }
        self.note_covered_page(&mut view, deadline).await;
        self.assign_refs(place, &mut view.root, &view.windows);
        Ok(view)
    }

    /// Chromium gives a page that loads in a covered window no tree until it shows.
    async fn note_covered_page(&self, view: &mut View, deadline: &Deadline) {
        let is_blank = |node: &Node| {
            node.role == Role::Document
                && !node.states.intersects(States::HIDDEN | States::EDITABLE)
                && (node.name.is_empty() && node.url.is_empty() && node.children.is_empty())
        };
        if let Some(window) = view.place.front_window().filter(|window| !window.active)
            && view.covered().is_none()
            && view.front().is_some_and(|front| front.walk().any(is_blank))
            && let windows = &self.backend().windows
            && let Ok(hit) = windows.window_at(window.bounds.center(), deadline).await
            && hit.is_none_or(|hit| hit.window != Some(window.id))
        {
            view.omitted.push(Omission::Covered {
                pid: view.place.app.pid,
                title: window.title.clone(),
            });
        }
    }

    /// A view of the tree alone: masked, and with neither refs nor text from pixels.
    pub async fn tree_view(
        &self,
        place: &Place,
        skip: Vec<WindowId>,
        budget: Budget,
        deadline: &Deadline,
    ) -> Result<View> {
        let scope = Scope::App {
            app: place.app.key,
            skip: skip.clone(),
        };
        let read = self
            .backend()
            .accessibility
            .read(&scope, budget, deadline)
            .await;
        let tree = match read {
            Err(error) if error.kind == ErrorKind::NoTree && place.front_window().is_some() => {
                bare_window(place)
            }
            Err(error) if error.kind == ErrorKind::NoPermission && place.ocr => bare_window(place),
            other => other.map_err(|error| blame(place, error))?,
        };
        let Tree {
            root,
            mut omitted,
            windows,
        } = tree;
        let unread = place
            .app
            .windows
            .iter()
            .filter(|window| skip.contains(&window.id));
        omitted.extend(
            unread
                .filter(|_| place.window.is_none())
                .map(|window| Omission::Window {
                    title: window.title.clone(),
                }),
        );
        let mut view = View {
            place: place.clone(),
            root,
            omitted,
            windows,
            skipped: skip,
            picture: None,
        };
        order_windows(&mut view);
        focus::prefer_browsers_own(&mut view.root);
        self.drop_consent_dialogs(&mut view);
        self.mask(place, &mut view.root)?;
        Ok(view)
    }

    /// A part of an app, with refs.
    pub async fn read_part(
        &self,
        place: &Place,
        scope: &Scope,
        budget: Budget,
        deadline: &Deadline,
    ) -> Result<Tree> {
        let mut tree = self
            .backend()
            .accessibility
            .read(scope, budget, deadline)
            .await
            .map_err(|error| match error.kind {
                ErrorKind::Gone => Error::new(Code::Stale, "the element is gone; see again"),
                _ => blame(place, error),
            })?;
        // A block of cells holds only a part of each row, which says nothing of whose row it is.
        let mut cells = match scope {
            Scope::Cells { .. } => std::mem::take(&mut tree.root.children),
            _ => Vec::new(),
        };
        for part in cells.iter_mut().chain([&mut tree.root]) {
            self.mask(place, part)?;
            self.assign_refs(place, part, &[]);
        }
        tree.root.children.append(&mut cells);
        Ok(tree)
    }

    /// An element as it is now.
    pub async fn probe(&self, place: &Place, element: &Handle, budget: Budget) -> Result<Node> {
        Ok(self
            .read_part(
                place,
                &Scope::Element(element.clone()),
                budget,
                &self.deadline(),
            )
            .await?
            .root)
    }

    /// Takes out what this caller may not see.
    fn mask(&self, place: &Place, root: &mut Node) -> Result<()> {
        self.service.masks.lock().apply(place.app.key, root);
        self.close_pages(root)
    }

    fn assign_refs(&self, place: &Place, root: &mut Node, windows: &[(Handle, WindowId)]) {
        let mut refs = self.service.refs.lock();
        refs.name_app(place.app.key, describe(&place.app));
        refs.assign(place.app.key, root, windows);
    }
}

/// Names the app in an error from reading it.
fn blame(place: &Place, error: deskhand_platform::Error) -> Error {
    let app = describe(&place.app);
    match error.kind {
        ErrorKind::Gone => has_quit(&app),
        ErrorKind::Unresponsive => Error::new(
            Code::Unresponsive,
            format!(
                "{app} is not responding: it is busy, hung or stopped. Try again shortly; other apps are not affected"
            ),
        ),
        _ => crate::from_backend(error),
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
    let main = view.place.main_window().map(|window| window.id);
    view.root
        .children
        .sort_by_key(|node| main.is_none() || id_of(node) != main);
    if let Some(asked) = view.place.window.filter(|&asked| Some(asked) != main)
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
