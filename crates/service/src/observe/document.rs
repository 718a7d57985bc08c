//! Reads the whole text of a field or a document, on all of its pages.

use std::{collections::HashMap, ops::Range};

use deskhand_desktop::{Code, Error, Result};
use deskhand_tree::{Handle, Node, Omission, Role, States, format::Mark, outline::mention};

use super::{
    CALL_TIME, Observer,
    resolve::whole::{long_texts, unreached},
};
use crate::model::{
    document::{Document, is_paragraph},
    fields::is_field,
    focus::is_in_page,
    location::Location,
    target::Target,
};

const MAX_CHARS: usize = 4 << 20;

impl Observer<'_> {
    /// Reads an element's own text, or else that of the paragraphs in it. Fails for one whose text
    /// may not be shown.
    pub async fn document(&self, target: &Target) -> Result<Document> {
        let (node, location) = (target.node(), &target.view.location);
        if node.is(States::PASSWORD) || self.policy.closes_page(node) {
            let message = format!("{} holds a secret, which is never given", mention(node));
            return Err(Error::new(Code::Denied, message));
        }
        let mut document = Document::default();
        // A page's own text takes in that of its children.
        let is_whole = is_in_page(target)
            || (is_field(node) || node.children.is_empty())
                && !node.walk().skip(1).any(is_paragraph);
        if is_whole
            && !node.is(States::OCR)
            && let Some(text) = self.own_text(location, node).await?
        {
            document.push(node, &text, node);
            return Ok(document);
        }
        let tree = self.read_whole(location, &node.handle, CALL_TIME).await?;
        let texts = long_texts(self, location, &tree.root).await?;
        add_parts(&mut document, &tree.root, &tree.root, &texts);
        document.omitted = [tree.omitted, unreached(&tree.root, None)].concat();
        // Even a single page does not tell of a note or a footer that is scrolled away.
        let is_paged = node.role == Role::Document && node.children.iter().any(is_paragraph);
        if let Some(own) = node.reference.filter(|_| is_paged && !is_in_page(target)) {
            let unseen = Omission::OutOfView { document: own };
            if !document.omitted.contains(&unseen) {
                document.omitted.push(unseen);
            }
        }
        Ok(document)
    }

    /// Whether any of these characters of a document's paragraphs has a mark.
    pub async fn has_mark(
        &self,
        location: &Location,
        document: &Document,
        range: &Range<usize>,
        mark: &Mark,
    ) -> Result<bool> {
        for part in document
            .parts_in(range)
            .iter()
            .filter(|part| is_paragraph(&part.node))
        {
            let runs = self.formats(location, &part.node, part.own(range)).await?;
            if runs.iter().any(|run| run.format.has(mark)) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// An element's text, masked. `None` if it has none but that of its children.
    pub async fn own_text(&self, location: &Location, node: &Node) -> Result<Option<String>> {
        let page = (self
            .reader
            .text(&node.handle, 0, MAX_CHARS, &self.deadline()))
        .await?;
        if page.as_ref().is_some_and(|page| page.total > MAX_CHARS) {
            let message = format!(
                "{} has more than 4 million characters, which is too many to work on",
                mention(node)
            );
            return Err(Error::new(Code::Unsupported, message));
        }
        let mut text = page.map(|page| page.text);
        text.take_if(|text| text.is_empty() && !node.children.is_empty());
        if let Some(text) = &mut text {
            self.passwords(&location.app).blot_out(text);
        }
        Ok(text)
    }
}

/// Adds the elements below a node that have text of their own. `long` has the texts that their nodes
/// hold only the start of.
fn add_parts(
    document: &mut Document,
    node: &Node,
    container: &Node,
    long: &HashMap<Handle, String>,
) {
    let has_text = |node: &Node| is_paragraph(node) || node.role.is_text_field();
    let holds_paragraphs = node.walk().skip(1).any(is_paragraph);
    if node.is(States::PASSWORD) {
        return;
    }
    if has_text(node) && (!node.value.is_empty() || node.children.is_empty()) {
        let text = long.get(&node.handle).unwrap_or(&node.value);
        document.push(node, text, container);
        if !holds_paragraphs {
            return;
        }
    } else if node.role == Role::Text && node.children.is_empty() {
        return document.push(node, node.caption(), container);
    }
    for child in &node.children {
        // A comment's frame has labels, such as its date, beside its paragraphs.
        if !has_text(node) || child.walk().all(|it| !is_paragraph(it)) {
            add_parts(document, child, node, long);
        } else {
            add_paragraphs(document, child, node, long);
        }
    }
}

/// Adds only the paragraphs below a node.
fn add_paragraphs(
    document: &mut Document,
    node: &Node,
    container: &Node,
    long: &HashMap<Handle, String>,
) {
    if is_paragraph(node) {
        return add_parts(document, node, container, long);
    }
    for child in &node.children {
        add_paragraphs(document, child, node, long);
    }
}
