//! What a step does with a text that it finds, and where it looks for that text.

use deskhand_desktop::operation::{Caret, TextQuery};
use deskhand_tree::{Node, Role, States};

use super::{
    document::{is_document, is_fixed_page, is_paragraph, takes_caret},
    fields::is_field,
    target::Target,
};

#[derive(Clone)]
pub struct TextJob {
    pub query: TextQuery,
    pub action: TextAction,
    /// The client has named the target. Otherwise that is the focus.
    pub is_aimed: bool,
}

#[derive(Clone)]
pub enum TextAction {
    Select(Option<Caret>),
    Replace { new: String, all: bool },
}

impl TextJob {
    /// The text that it enters.
    pub fn new_text(&self) -> Option<&str> {
        match &self.action {
            TextAction::Select(_) => None,
            TextAction::Replace { new, .. } => Some(new),
        }
    }

    /// Its verb, and that verb's past.
    pub fn verbs(&self) -> (&'static str, &'static str) {
        match self.action {
            TextAction::Select(None) => ("select text in", "Selected text in"),
            TextAction::Select(Some(_)) => ("put the caret in", "Put the caret in"),
            TextAction::Replace { .. } => ("replace text in", "Replaced text in"),
        }
    }

    /// Lists the elements to search, in groups. A group counts only if none before it has a match.
    ///
    /// The focus is often left in a search box or a tool bar, so the window's documents come after a
    /// field of one line. A page comes after the fields in it, and only to be selected in.
    pub fn places(&self, target: &Target) -> Vec<Vec<Target>> {
        let (lineage, node) = (target.lineage(), target.node());
        let up = |node: &Node| Target::of(&target.view, node);
        let around = lineage.iter().rfind(|it| it.role == Role::Document);
        let (own, scope) = match (self.is_aimed, around) {
            (true, _) if is_fixed_page(node) || node.role.is_window() => (None, node),
            (true, _) => return vec![vec![target.clone()]],
            (false, Some(document))
                if !is_fixed_page(document) && document.walk().any(takes_caret) =>
            {
                return vec![vec![up(document)]];
            }
            (false, _) if is_field(node) && (is_document(node) || is_paragraph(node)) => {
                return vec![vec![target.clone()]];
            }
            (false, _) => {
                let is_tool = lineage.iter().any(|it| it.role == Role::Toolbar);
                let own = is_field(node).then(|| (target.clone(), is_tool));
                (own, *lineage.get(1).unwrap_or(&node))
            }
        };
        let (mut documents, mut pages) = (Vec::new(), Vec::new());
        gather(scope, &mut documents, &mut pages);
        let is_line = |it: &&Node| {
            it.role.is_text_field()
                && !is_document(it)
                && !(it.states).intersects(States::PASSWORD | States::HIDDEN)
        };
        let lines = Vec::from_iter(scope.walk().filter(|_| self.is_aimed).filter(is_line));
        pages.retain(|_| self.new_text().is_none());
        let groups = [documents, lines, pages].map(|nodes| nodes.into_iter().map(up).collect());
        let mut groups = Vec::from(groups);
        match own {
            // An address bar or a font box is seldom what is meant.
            Some((field, true)) => groups.push(vec![field]),
            Some((field, false)) => groups.insert(0, vec![field]),
            None => {}
        }
        groups
    }
}

/// Lists the documents and text areas that show, and apart from them the pages.
fn gather<'a>(node: &'a Node, documents: &mut Vec<&'a Node>, pages: &mut Vec<&'a Node>) {
    if node.is(States::HIDDEN) {
        return;
    } else if is_fixed_page(node) {
        pages.push(node);
    } else if is_document(node) {
        return documents.push(node);
    }
    for child in &node.children {
        gather(child, documents, pages);
    }
}
