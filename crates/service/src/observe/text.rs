//! A field's whole text, its selection and its formatting, as a client may be shown them.

use std::{ops::Range, time::Duration};

use deskhand_desktop::Result;
use deskhand_platform::{Run, Scope};
use deskhand_tree::{
    Node, Role, Selection, States,
    diff::focus,
    format::{Format, Mark},
};

use super::{Observer, masks::Passwords};
use crate::model::{
    document::takes_caret,
    fields::is_field,
    location::Location,
    target::Target,
    view::{ALONE, View},
};

/// After this long, a view goes without its selection.
const SELECTION_TIME: Duration = Duration::from_secs(2);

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
            node if takes_caret(node) && node.role != Role::Document => Some(node),
            node => node
                .walk()
                .find(is_paragraph)
                .or(Some(node).filter(|it| is_field(it))),
        };
        let Some(field) = field.filter(|field| !field.is(States::PASSWORD)) else {
            return Ok(String::new());
        };
        self.selected_in(&focus.view.location, field).await
    }

    /// The selected text that begins in an element, masked.
    pub async fn selected_in(&self, location: &Location, node: &Node) -> Result<String> {
        let text = self
            .reader
            .selected_text(&node.handle, &self.deadline())
            .await?;
        let mut text = text.unwrap_or_default();
        self.passwords(&location.app).blot_out(&mut text);
        Ok(text)
    }

    /// The formatting of some of an element's characters. There is none if the app does not tell it.
    pub async fn formats(
        &self,
        location: &Location,
        node: &Node,
        range: Range<usize>,
    ) -> Result<Vec<Run>> {
        let runs = self
            .reader
            .formats(&node.handle, range, &self.deadline())
            .await?;
        let (mut runs, passwords) = (runs.unwrap_or_default(), self.passwords(&location.app));
        runs.iter_mut()
            .for_each(|run| mask_link(&mut run.format, &passwords));
        Ok(runs)
    }

    /// Gives the focused field of a masked view its selection.
    pub(super) async fn add_selection(&self, view: &mut View) {
        let is_legible = |node: &&Node| {
            takes_caret(node) && !node.states.intersects(States::PASSWORD | States::OCR)
        };
        let Some(field) = focus(&view.root).filter(is_legible) else {
            return;
        };
        let deadline = self.within(SELECTION_TIME);
        let Some(mut found) = self.reader.text_selection(&field.handle, &deadline).await else {
            return;
        };
        // A selection can begin or end in the middle of a password.
        let passwords = self.passwords(&view.location.app);
        let parts = [&found.before[..], &found.text, &found.after];
        let mut whole = parts.concat();
        passwords.blot_out(&mut whole);
        let mut masked = whole.chars();
        let parts = parts.map(|part| String::from_iter(masked.by_ref().take(part.chars().count())));
        found
            .formats
            .iter_mut()
            .for_each(|format| mask_link(format, &passwords));
        let selection = Selection {
            is_longer: found.is_longer,
            ..Selection::new(parts.each_ref().map(String::as_str), &found.formats)
        };
        let path = view.root.path_to(&|node| std::ptr::eq(node, field));
        if let Some(field) = path.and_then(|path| view.root.at_mut(&path)) {
            field.selection = Some(Box::new(selection));
        }
    }
}

fn mask_link(format: &mut Format, passwords: &Passwords) {
    let link = format.marks().find(|mark| matches!(mark, Mark::Link(_)));
    if let Some(Mark::Link(mut address)) = link.cloned()
        && passwords.blot_out(&mut address)
    {
        format.set(Mark::Link(address));
    }
}
