//! One read of an app, and the limits of a read.

use std::path::PathBuf;

use deskhand_platform::Budget;
use deskhand_tree::{Handle, MAX_DEPTH, Node, Omission, Snapshot, States, WindowId};

use super::location::Location;

/// What is on the screen.
pub const SHOWING: Budget = Budget {
    hidden: false,
    max_depth: MAX_DEPTH,
    max_elements: 50_000,
};
/// Also what is hidden or scrolled away.
pub const EVERYTHING: Budget = Budget {
    hidden: true,
    ..SHOWING
};
/// One element without its children.
pub const ALONE: Budget = Budget {
    max_depth: 0,
    ..SHOWING
};

/// An app's tree at one moment, masked and with refs.
#[derive(Clone)]
pub struct View {
    pub location: Location,
    pub root: Node,
    pub omitted: Vec<Omission>,
    /// The system's window for each child of the root.
    pub windows: Vec<(Handle, WindowId)>,
    /// The windows that were not read.
    pub skipped: Vec<WindowId>,
    /// The picture that some of its text was read from.
    pub picture: Option<Pictured>,
}

/// The screenshot that a view has text from.
#[derive(Clone)]
pub struct Pictured {
    pub file: PathBuf,
    /// A hash of the part that was read.
    pub fingerprint: u64,
    /// A hash of the whole window.
    pub whole: u64,
    /// Why no text could be read from it.
    pub unread: Option<String>,
}

impl View {
    /// A view of nothing but this element.
    pub fn of(location: Location, root: Node) -> Self {
        Self {
            location,
            root,
            omitted: Vec::new(),
            windows: Vec::new(),
            skipped: Vec::new(),
            picture: None,
        }
    }

    /// A view with no tree, for a step that needs only the list of windows.
    pub fn without_tree(location: Location) -> Self {
        Self::of(location, Node::default())
    }

    pub fn into_snapshot(self) -> Snapshot {
        Snapshot {
            app: self.location.name(),
            root: self.root,
            omitted: self.omitted,
            notes: Vec::new(),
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
        let id = self.location.front_window().map(|window| window.id);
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
