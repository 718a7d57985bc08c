//! A field's whole text and its selection, as a client may be shown them.

use deskhand_desktop::Result;
use deskhand_platform::Scope;
use deskhand_tree::{Node, Role, States};

use super::Observer;
use crate::model::{fields::is_field, target::Target, view::ALONE};

impl Observer<'_> {
    /// A field's whole text, as a client is shown it.
    pub async fn masked_text(&self, target: &Target) -> Result<Option<String>> {
        let mut text = self
            .reader
            .field_text(&target.node().handle, &self.deadline())
            .await?
            .map(|field| field.text);
        let passwords = self.passwords(&target.view.location.app);
        if let Some(text) = &mut text {
            passwords.blot_out(text);
        }
        Ok(text)
    }

    /// A password field as its app reports it: with the length that a view leaves out. One that the
    /// app does not mask has its text instead, which must go into no reply.
    pub async fn password_field(&self, field: &Target) -> Result<Node> {
        let scope = Scope::Element(field.node().handle.clone());
        Ok(self
            .reader
            .read(&scope, ALONE, &self.deadline())
            .await?
            .root)
    }

    /// The selected text that typing here would replace, masked.
    pub async fn selected_text(&self, focus: &Target) -> Result<String> {
        // After Select All, a word processor's caret can be in a paragraph that is out of view.
        let is_paragraph = |node: &&Node| node.role == Role::Paragraph && is_field(node);
        let field = match focus.node() {
            node if is_field(node) && node.role != Role::Document => Some(node),
            node => node
                .walk()
                .find(is_paragraph)
                .or(Some(node).filter(|it| is_field(it))),
        };
        let Some(field) = field.filter(|field| !field.is(States::PASSWORD)) else {
            return Ok(String::new());
        };
        let text = self
            .reader
            .selected_text(&field.handle, &self.deadline())
            .await?;
        let mut text = text.unwrap_or_default();
        self.passwords(&focus.view.location.app).blot_out(&mut text);
        Ok(text)
    }
}
