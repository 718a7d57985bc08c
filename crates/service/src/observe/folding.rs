//! How much of a tree a client is sent.

use std::sync::Arc;

use deskhand_desktop::operation::Format;
use deskhand_tree::{
    App, Node,
    diff::{Change, summary},
    outline::{Detail, Folding, fold_additions},
};

use super::{Observer, Telling};
use crate::model::view::View;

/// A reply with more changed elements than this may be cut, so it does not tell the whole view.
const MAX_TOLD_CHANGES: usize = 100;

impl Observer<'_> {
    /// Writes something of an app for this client. An agent gets the brief form unless it asks.
    pub fn folding<T>(&self, app: &App, format: Format, write: impl FnOnce(Folding<'_>) -> T) -> T {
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

    /// Writes the new elements among these changes as this client gets them. `tree` has them.
    pub fn fold_additions(&self, app: &App, changes: &mut [Change], tree: &Node) {
        self.folding(app, Format::Outline, |it| fold_additions(changes, tree, it));
    }

    /// Notes that a client knows the view `after`, if the reply spells out these changes to it.
    pub fn tell_changes(&self, after: &Arc<View>, lists: &[&[Change]]) {
        let count: usize = lists.iter().map(|changes| changes.len()).sum();
        if count <= MAX_TOLD_CHANGES && lists.iter().all(|changes| summary(changes).is_whole) {
            self.tell(after, Telling::Whole);
        }
    }
}
