//! Finds the messages in a tree, each as a whole, and tells which of them an earlier tree had.

use std::collections::{HashMap, HashSet};

use deskhand_tree::{Node, Ref, Role, selector::Path};
use serde::{Deserialize, Serialize};

use super::is_field;

/// A line of text, or all the lines that came at once in an alert or a page's status region.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Message {
    pub text: String,
    /// The part of it that has changed, as "Saved" has in "Status: Saved".
    pub new_part: String,
    /// `Alert` or `Status` if it is in one, and otherwise `Text`.
    pub role: Role,
    pub age: Age,
    /// It is in a web page or another document.
    pub in_page: bool,
    /// It is in a row or a list's entry.
    pub in_item: bool,
    /// Where its first element is.
    #[serde(skip)]
    pub path: Path,
    /// Its elements, and the one that holds them.
    #[serde(skip)]
    pub elements: Vec<Ref>,
}

/// How a message relates to the earlier tree.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Age {
    #[default]
    New,
    /// The same words were there, with other numbers.
    Recounted,
    /// The same text was there, in other elements.
    Again,
    /// It has not been touched.
    Old,
}

impl Message {
    /// Whether it is in a place that is there for announcements.
    pub fn is_announced(&self) -> bool {
        self.role != Role::Text
    }

    pub fn has_words(&self) -> bool {
        self.text.contains(char::is_alphabetic)
    }
}

/// Lists the messages of `after` in reading order.
pub fn messages(before: &Node, after: &Node) -> Vec<Message> {
    let old_lines = lines(before);
    let pieces = old_lines.iter().flat_map(|line| &line.pieces);
    let old_pieces: HashSet<_> = pieces.map(|it| (it.reference, it.caption())).collect();
    let is_new = |piece: &&Node| !old_pieces.contains(&(piece.reference, piece.caption()));
    let old_texts: HashSet<_> = old_lines.iter().map(Line::text).collect();
    let old_words: HashSet<_> = old_texts.iter().map(|text| words(text)).collect();

    let mut found: Vec<Message> = Vec::new();
    let mut regions: HashMap<Path, usize> = HashMap::new();
    for line in lines(after) {
        let text = line.text();
        let new_part = joined(line.pieces.iter().copied().filter(is_new));
        let age = match old_texts.contains(&text) {
            true if new_part.is_empty() => Age::Old,
            true => Age::Again,
            false if old_words.contains(&words(&text)) => Age::Recounted,
            false => Age::New,
        };
        let Place {
            region,
            in_page,
            in_item,
        } = line.place;
        let pieces = line.pieces.iter().filter_map(|it| it.reference);
        let message = Message {
            text,
            new_part,
            role: region.as_ref().map_or(Role::Text, |(role, _)| *role),
            age,
            in_page,
            in_item,
            path: line.path,
            elements: pieces.chain(line.holder).collect(),
        };
        // The labels of a status bar have nothing to do with each other.
        let region =
            region.filter(|(role, _)| age != Age::Old && (in_page || *role == Role::Alert));
        match region.map(|(_, path)| *regions.entry(path).or_insert(found.len())) {
            Some(first) if first < found.len() => append(&mut found[first], message),
            _ => found.push(message),
        }
    }
    found
}

fn append(message: &mut Message, next: Message) {
    message.text = format!("{} {}", message.text, next.text);
    message.new_part = format!("{} {}", message.new_part, next.new_part);
    message.elements.extend(next.elements);
    if next.age == Age::New {
        message.age = Age::New;
    }
}

/// What is left of a text without its numbers, and without the plural that goes with them.
fn words(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphabetic());
    words.map(|word| word.trim_end_matches('s')).collect()
}

fn joined<'a>(pieces: impl Iterator<Item = &'a Node>) -> String {
    let text = String::from_iter(pieces.map(Node::caption));
    Vec::from_iter(text.split_whitespace()).join(" ")
}

#[derive(Clone, Default)]
struct Place {
    /// The nearest alert or status around it.
    region: Option<(Role, Path)>,
    in_page: bool,
    in_item: bool,
}

/// A label, or the runs of text that follow each other in a page.
struct Line<'a> {
    pieces: Vec<&'a Node>,
    holder: Option<Ref>,
    path: Path,
    place: Place,
}

impl Line<'_> {
    fn text(&self) -> String {
        joined(self.pieces.iter().copied())
    }
}

fn lines(root: &Node) -> Vec<Line<'_>> {
    let mut found = Vec::new();
    gather(root, &mut Path::new(), Place::default(), &mut found);
    found
}

fn gather<'a>(node: &'a Node, path: &mut Path, mut place: Place, found: &mut Vec<Line<'a>>) {
    use Role::*;
    if node.role.is_control() || is_field(node) {
        return;
    }
    place.in_page |= node.role == Document;
    place.in_item |= node.role.is_item();
    if matches!(node.role, Alert | Status) {
        (place.region, place.in_item) = (Some((node.role, path.clone())), false);
    }
    let is_inline = |it: &Node| place.in_page && matches!(it.role, Text | Link);
    let joins = |a: &Node, b: &Node| {
        is_inline(a) && is_inline(b) || place.in_page && has_span_beside_text(a, b)
    };
    let (start, mut index) = (found.len(), 0);
    for run in node.children.chunk_by(joins) {
        path.push(index);
        if run.len() == 1 && !is_inline(&run[0]) {
            gather(&run[0], path, place.clone(), found);
        } else if run.iter().any(|it| it.role == Text) {
            let line = Line {
                pieces: run.iter().flat_map(pieces).collect(),
                holder: node.reference,
                path: path.clone(),
                place: place.clone(),
            };
            found.extend((!line.text().is_empty()).then_some(line));
        }
        path.pop();
        index += run.len();
    }
    let speaks = matches!(node.role, Text | Paragraph | Heading | Status | Alert)
        || node.role.is_item()
        || node.role == Generic && node.children.is_empty();
    // Text that is only scrolled away counts, so that scrolling to it does not make it new.
    if speaks && found.len() == start && !node.is_put_away() && !node.caption().trim().is_empty() {
        found.push(Line {
            pieces: vec![node],
            holder: None,
            path: path.clone(),
            place,
        });
    }
}

/// Whether one of two neighbours is text and the other a plain container on the same line. Browsers
/// keep the space between them only then.
fn has_span_beside_text(left: &Node, right: &Node) -> bool {
    use Role::*;
    let is_span = |node: &Node| {
        let mut parts = node.walk();
        node.role == Generic && parts.all(|it| matches!(it.role, Generic | Text | Link))
    };
    left.role == Text && left.name.ends_with(' ') && is_span(right)
        || right.role == Text && right.name.starts_with(' ') && is_span(left)
}

/// The elements that have the text of a run.
fn pieces(node: &Node) -> Vec<&Node> {
    if node.is_put_away() || is_field(node) {
        Vec::new()
    } else if node.caption().is_empty() {
        node.children.iter().flat_map(pieces).collect()
    } else {
        vec![node]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text(number: u64, name: &str) -> Node {
        Node {
            reference: Some(Ref(number)),
            ..Node::new(Role::Text, name)
        }
    }

    fn holder(role: Role, children: impl IntoIterator<Item = Node>) -> Node {
        Node::new(role, "").with_children(children)
    }

    fn said(before: &Node, after: &Node) -> Vec<(String, Age)> {
        let found = messages(before, after).into_iter();
        found.map(|it| (it.text, it.age)).collect()
    }

    #[test]
    fn a_message_is_all_of_its_runs_and_lines() {
        let runs = [text(1, "Order "), text(2, "saved"), text(3, " in part.")];
        let lines = [runs.to_vec(), vec![text(4, "Try again.")]];
        let alert = holder(Role::Alert, lines.map(|it| holder(Role::Paragraph, it)));
        assert_eq!(
            said(&Node::default(), &holder(Role::Document, [alert])),
            [("Order saved in part. Try again.".into(), Age::New)]
        );
        let bar = holder(Role::Status, [text(1, "Saved"), text(2, "UTF-8")]);
        assert_eq!(said(&Node::default(), &bar).len(), 2);
    }

    #[test]
    fn a_container_is_part_of_a_line_only_if_a_space_joins_them() {
        let page = |first| {
            let rest = holder(Role::Generic, [text(2, "in part")]);
            holder(Role::Document, [text(1, first), rest])
        };
        let line = said(&Node::default(), &page("Saved "));
        assert_eq!(line, [("Saved in part".into(), Age::New)]);
        assert_eq!(said(&Node::default(), &page("Saved")).len(), 2);
    }

    #[test]
    fn a_message_is_as_old_as_its_elements_and_its_words() {
        let page = |number, name| holder(Role::Document, [text(number, name)]);
        for (number, name, age) in [
            (1, "1 file saved", Age::Old),
            (2, "1 file saved", Age::Again),
            (1, "2 files saved", Age::Recounted),
            (1, "1 file lost", Age::New),
        ] {
            let found = said(&page(1, "1 file saved"), &page(number, name));
            assert_eq!(found, [(name.into(), age)]);
        }
    }
}
