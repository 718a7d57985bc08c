//! The whole text of a field or a document, and the elements that hold it.

use std::ops::Range;

use deskhand_tree::{Handle, Node, Omission, Role, States};

use super::{fields::is_field, focus::is_page};

/// A paragraph is at least this long where a page break splits it.
const MIN_SPLIT_CHARS: usize = 40;
/// How many characters before and after a page break an edit can move to the other page.
const REFLOW_CHARS: usize = 160;

/// A text that is masked, and as long as the app's own.
#[derive(Clone, Default)]
pub struct Document {
    pub text: Vec<char>,
    /// In the order of the text. A field is its own only part.
    pub parts: Vec<Part>,
    /// What the document has that could not be read.
    pub omitted: Vec<Omission>,
}

/// An element with text of its own, such as a paragraph.
#[derive(Clone)]
pub struct Part {
    /// Without its children.
    pub node: Node,
    pub range: Range<usize>,
    /// The cell, shape or document that it is in.
    pub container: Handle,
    /// That container is a shape or a frame.
    pub is_in_shape: bool,
    /// The address of the table's cell that it is in, if any.
    pub cell: String,
    /// The part before it may be the start of the same paragraph, on the page before.
    pub may_continue: bool,
}

impl Document {
    /// Adds a part after a line break, or after a tab if it begins the next cell of a row.
    ///
    /// A word processor gives a paragraph that spans two pages as two, and does not say so. The first
    /// then ends in a space. They are joined if the second also begins in the middle of a sentence.
    pub fn push(&mut self, node: &Node, text: &str, container: &Node) {
        let cell = match container.role {
            Role::Cell => container.cell.clone(),
            _ => String::new(),
        };
        let mut may_continue = false;
        if let Some(last) = self.parts.last() {
            let is_beside = last.container == container.handle;
            may_continue = is_beside
                && last.range.len() >= MIN_SPLIT_CHARS
                && matches!(self.text.last(), Some(' ' | '-'));
            let row = |cell: &str| cell.replace(char::is_alphabetic, "");
            if !is_beside && !cell.is_empty() && row(&cell) == row(&last.cell) {
                self.text.push('\t');
            } else if !(may_continue && text.starts_with(char::is_lowercase)) {
                self.text.push('\n');
            }
        }
        let start = self.text.len();
        self.text.extend(text.chars());
        self.parts.push(Part {
            node: node.without_children(),
            range: start..self.text.len(),
            container: container.handle.clone(),
            is_in_shape: is_paragraph(node) && container.role == Role::Generic,
            cell,
            may_continue,
        });
    }

    /// The parts that a range begins in, passes through and ends in.
    pub fn parts_in(&self, range: &Range<usize>) -> &[Part] {
        let first = (self.parts).partition_point(|part| part.range.start <= range.start);
        let first = first.saturating_sub(1);
        let last = (self.parts).partition_point(|part| part.range.end < range.end);
        (self.parts.get(first..=last.max(first))).unwrap_or_default()
    }

    /// Whether an edit here could move these characters from one part to another.
    pub fn is_near_page_break(&self, range: &Range<usize>) -> bool {
        let near = range.start.saturating_sub(REFLOW_CHARS)..range.end + REFLOW_CHARS;
        (self.parts.iter()).any(|part| part.may_continue && near.contains(&part.range.start))
    }

    pub fn slice(&self, range: &Range<usize>) -> String {
        String::from_iter(self.text.get(range.clone()).unwrap_or_default())
    }
}

impl Part {
    /// Converts a range of the document to the characters of it that this part has.
    pub fn own(&self, range: &Range<usize>) -> Range<usize> {
        let own = |at: usize| at.clamp(self.range.start, self.range.end) - self.range.start;
        own(range.start)..own(range.end)
    }
}

/// Whether it is a paragraph of a word processor's document, a slide or the like.
pub fn is_paragraph(node: &Node) -> bool {
    matches!(node.role, Role::Paragraph | Role::Heading)
}

/// Whether it can have a caret. A word processor's heading is not marked as editable, although it is.
pub fn takes_caret(node: &Node) -> bool {
    is_field(node) || node.role == Role::Heading && !node.value.is_empty()
}

/// Finds what the bare selector `document` means in a window that has several or none: the one that is
/// by far the largest, or else its only text area.
pub fn main_document(window: &Node) -> Option<&Node> {
    let is_shown = |node: &&Node| is_document(node) && !node.is(States::HIDDEN);
    let is_innermost = |node: &&Node| !node.walk().skip(1).any(|it| it.role == Role::Document);
    let mut all = Vec::from_iter(window.walk().filter(is_shown));
    if all.iter().any(|node| node.role == Role::Document) {
        all.retain(|node| node.role == Role::Document && is_innermost(node));
    }
    let area =
        |node: &Node| (node.bounds).map_or(0, |it| i64::from(it.width) * i64::from(it.height));
    all.sort_by_key(|node| area(node));
    match all[..] {
        [.., second, first] => (area(first) > 2 * area(second)).then_some(first),
        _ => all.pop(),
    }
}

/// Whether it holds lines of text that the user works on, or a page.
pub fn is_document(node: &Node) -> bool {
    node.role == Role::Document
        || is_field(node) && node.is(States::MULTILINE) && !is_paragraph(node)
}

/// Whether it is a web page or a mail that cannot be edited as a whole.
pub fn is_fixed_page(node: &Node) -> bool {
    is_page(node) && !node.is(States::EDITABLE)
}

/// Whether it is a spreadsheet or a part of one. The cells of other documents hold paragraphs.
pub fn is_sheet(node: &Node) -> bool {
    let is_sheets_cell = |cell: &Node| {
        cell.role == Role::Cell && cell.is(States::EDITABLE) && cell.children.is_empty()
    };
    !is_page(node) && !is_field(node) && node.walk().any(is_sheets_cell)
        || node.role == Role::Document
            && !is_page(node)
            && (node.children.iter()).any(|table| table.children.iter().any(is_sheets_cell))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_share_a_line_and_a_paragraph_goes_on_over_a_page_break() {
        let within = |role, name: &str| Node {
            cell: name.into(),
            handle: Handle::new(name),
            ..Node::new(role, "")
        };
        let (body, long) = (within(Role::Document, ""), "word ".repeat(9));
        let mut document = Document::default();
        for (text, container) in [
            ("a", &within(Role::Cell, "A1")),
            ("b", &within(Role::Cell, "B1")),
            ("c", &within(Role::Cell, "A2")),
            (&long, &body),
            ("goes on", &body),
            ("", &body),
            ("end", &body),
        ] {
            document.push(&Node::default(), text, container);
        }
        let text = String::from_iter(&document.text);
        assert_eq!(text, format!("a\tb\nc\n{long}goes on\n\nend"));
        let starts =
            |range| Vec::from_iter(document.parts_in(&range).iter().map(|it| it.range.start));
        assert_eq!(starts(46..51), [6]);
        assert_eq!(starts(51..55), [51]);
        assert_eq!(starts(46..61), [6, 51, 59, 60]);
    }
}
