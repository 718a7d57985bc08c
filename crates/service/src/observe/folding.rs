//! How much of a tree a client is sent.

use std::sync::Arc;

use deskhand_desktop::operation::Format;
use deskhand_tree::{
    App, Node, Role,
    diff::{Change, ChangeKind, summary},
    outline::{Detail, Folding, Options, fold_additions, folded},
};

use super::{Observer, Telling};
use crate::model::view::View;

/// A reply with more changed elements than this may be cut, so it does not tell the whole view.
const MAX_TOLD_CHANGES: usize = 100;

impl Observer<'_> {
    /// Writes something of an app for this client. An agent gets the brief form unless it asks.
    fn folding<T>(&self, app: &App, format: Format, write: impl FnOnce(Folding<'_>) -> T) -> T {
        let detail = match format {
            Format::Brief => Detail::Brief,
            Format::Outline if self.policy.binds() => Detail::Brief,
            Format::Outline => Detail::Usual,
            Format::Full | Format::Json | Format::Uitree => Detail::Full,
        };
        let mut toolbars = self.memory.toolbars.lock();
        let sent = toolbars.entry((app.key, self.client.clone())).or_default();
        write(Folding { detail, sent })
    }

    /// Writes the new elements among these changes as this client gets them. `tree` has them, and
    /// `view` is the latest of its app.
    pub async fn fold_additions(&self, changes: &mut [Change], tree: &Node, view: &View) {
        let added = changes.iter().filter(|it| it.kind == ChangeKind::Added);
        let added = Vec::from_iter(added.map(|it| it.element.handle.clone()));
        if added.is_empty() {
            return;
        }
        let mut tree = tree.clone();
        self.read_drop_downs(view, &mut tree, &added).await;
        self.folding(&view.location.app, Format::Outline, |folding| {
            fold_additions(changes, &tree, folding);
        });
    }

    /// Outlines a view as this client gets it.
    pub async fn outline(&self, mut view: View, format: Format, options: Options) -> String {
        // Reading pixels takes time, which a look at a main window's side panels is not worth.
        let is_wanted =
            |top: &&Node| view.root.role != Role::Application || top.role != Role::Window;
        let parts = view.root.children.iter().filter(is_wanted);
        let parts = Vec::from_iter(parts.map(|top| top.handle.clone()));
        let mut tree = view.root.clone();
        self.read_drop_downs(&view, &mut tree, &parts).await;
        view.root = tree;
        let app = view.location.app.clone();
        let snapshot = view.into_snapshot();
        self.folding(&app, format, |folding| folded(&snapshot, options, folding))
    }

    /// Notes that a client knows the view `after`, if the reply spells out these changes to it.
    pub fn tell_changes(&self, after: &Arc<View>, lists: &[&[Change]]) {
        let count: usize = lists.iter().map(|changes| changes.len()).sum();
        if count <= MAX_TOLD_CHANGES && lists.iter().all(|changes| summary(changes).is_whole) {
            self.tell(after, Telling::Whole);
        }
    }
}
