//! How much of a tree a client is sent.

use std::sync::Arc;

use deskhand_desktop::{operation::Format, reply::Page};
use deskhand_tree::{
    App, Handle, Node, Role,
    diff::{Change, ChangeKind, summary},
    outline::{Detail, Folding, Options, fold_changes, fold_earlier_rows, folded},
};

use super::{Observer, Telling};
use crate::model::{
    location::Location,
    view::{EVERYTHING, View},
};

/// A reply with more changed elements than this may be cut, so it does not tell the whole view.
const MAX_TOLD_CHANGES: usize = 100;
/// A new dialog comes with this many scrolled-away controls in each of this many areas.
const MAX_SCROLLED_AWAY: u64 = 40;
const MAX_FORMS: usize = 3;

impl Observer<'_> {
    /// Writes something of an app for this client. An agent gets the brief form unless it asks.
    fn folding<T>(&self, app: &App, format: Format, write: impl FnOnce(Folding<'_>) -> T) -> T {
        let detail = match format {
            Format::Brief => Detail::Brief,
            Format::Outline if self.policy.binds() => Detail::Brief,
            Format::Outline => Detail::Usual,
            Format::Full | Format::Json | Format::Uitree => Detail::Full,
        };
        let mut all = self.memory.sent.lock();
        let sent = all.entry((app.key, self.client.clone())).or_default();
        // Only a later step of a batch has an app to default to.
        let is_aside = self.default_app.is_some();
        write(Folding {
            detail,
            sent,
            is_aside,
        })
    }

    /// Whether this client has been sent a window, in an outline or a diff.
    pub fn has_sent(&self, app: &App, window: &Node) -> bool {
        self.folding(app, Format::Outline, |it| it.sent.has_window(window))
    }

    /// Notes a page as read, and lists those of its lines that this client had read before.
    pub fn note_read(&self, page: &Page) -> Vec<usize> {
        let mut all = self.memory.read.lock();
        all.entry(self.client.clone()).or_default().add(page)
    }

    /// Writes changes as this client gets them. `tree` is the tree after them, and `view` is the
    /// latest of its app.
    pub async fn fold_changes(&self, changes: &mut [Change], tree: &Node, view: &View) {
        let added = changes.iter().filter(|it| it.kind == ChangeKind::Added);
        let added = Vec::from_iter(added.map(|it| it.element.handle.clone()));
        if changes.is_empty() || added.is_empty() && !self.policy.binds() {
            return;
        }
        let mut tree = tree.clone();
        self.complete_dialogs(&view.location, &mut tree, &added)
            .await;
        self.read_drop_downs(view, &mut tree, &added).await;
        self.folding(&view.location.app, Format::Outline, |folding| {
            fold_changes(changes, &tree, folding);
        });
    }

    /// The same for what had changed before a step, which is often its own scrolling to its target.
    pub async fn fold_earlier(&self, changes: &mut [Change], tree: &Node, view: &View) {
        self.fold_changes(changes, tree, view).await;
        if self.policy.binds() {
            fold_earlier_rows(changes);
        }
    }

    /// Reads the controls that are scrolled away in the new `parts` of dialogs. Lists stay cut.
    async fn complete_dialogs(&self, location: &Location, tree: &mut Node, parts: &[Handle]) {
        let is_cut_form = |node: &&Node| {
            (1..=MAX_SCROLLED_AWAY).contains(&node.more)
                && !node.is_virtual()
                && matches!(
                    node.role,
                    Role::Generic | Role::Group | Role::ScrollArea | Role::TabPanel
                )
                && !node.children.iter().any(|it| it.role.is_item())
        };
        let dialogs = tree.children.iter().filter(|it| it.role == Role::Dialog);
        let new = (dialogs.flat_map(Node::walk)).filter(|node| parts.contains(&node.handle));
        let cut = new.flat_map(Node::walk).filter(is_cut_form);
        for handle in Vec::from_iter(cut.take(MAX_FORMS).map(|it| it.handle.clone())) {
            let Ok(mut whole) = self.probe(location, &handle, EVERYTHING).await else {
                return;
            };
            whole.walk_mut(&mut |node| node.children.retain(|it| !it.is_put_away()));
            let path = tree.path_to(&|node| node.handle == handle);
            if let Some(form) = path.and_then(|path| tree.at_mut(&path)) {
                *form = whole;
            }
        }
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
