//! Gives texts that are in no tree, masked as a tree's are.

use deskhand_tree::{Node, Role};

use super::Observer;
use crate::model::location::Location;

impl Observer<'_> {
    /// The text of the tool tip that the app shows, where its tree leaves that out.
    pub async fn tool_tip(&self, location: &Location) -> Option<String> {
        let text = self
            .reader
            .tool_tip(location.app.key, &self.deadline())
            .await?;
        Some(self.masked(location, text))
    }

    pub(super) fn masked(&self, location: &Location, text: String) -> String {
        let mut node = Node::new(Role::Text, text);
        self.memory.masks.lock().apply(location.app.key, &mut node);
        node.name
    }
}
