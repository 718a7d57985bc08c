//! Tells the items of a list apart by their text.

use std::{
    collections::HashMap,
    hash::{DefaultHasher, Hash, Hasher},
};

use deskhand_tree::{CellAddress, Node, Role, States, subject::lasting};

/// What each child of `parent` is about, for those that are items.
///
/// Lists reuse a row's widgets for another entry. The row's text then changes and its handles do
/// not, so the text is part of its elements' identity: a ref to Ada's Delete button must not come
/// to mean Bob's.
pub(super) fn anchors(parent: &Node) -> Vec<Option<u64>> {
    let siblings = &parent.children;
    let mut rows: Vec<(usize, Vec<String>)> = Vec::new();
    let mut start = 0;
    for run in siblings.chunk_by(share_a_row) {
        let neighbours = [
            siblings.get(start + run.len()),
            siblings.get(usize::wrapping_sub(start, 1)),
        ];
        let is_item = match run[0].role {
            // A spreadsheet's cell is its address, whatever it holds. A cell in a row goes with that.
            Role::Cell => {
                (row_of(&run[0]).is_some() || parent.role == Role::Table)
                    && !run.iter().any(|cell| cell.is(States::EDITABLE))
            }
            Role::Generic | Role::Group | Role::Article => neighbours
                .into_iter()
                .flatten()
                .any(|other| same_shape(&run[0], other)),
            role => role.is_item(),
        };
        rows.push((run.len(), if is_item { captions(run) } else { Vec::new() }));
        start += run.len();
    }
    let mut firsts: HashMap<&str, usize> = HashMap::new();
    for first in rows.iter().filter_map(|(_, captions)| captions.first()) {
        *firsts.entry(first).or_default() += 1;
    }
    let anchor = |captions: &[String]| {
        // The rest of a row, such as its status, may change, unless it alone tells rows apart.
        let telling = if firsts.get(captions.first()?.as_str()) == Some(&1) {
            &captions[..1]
        } else {
            captions
        };
        let mut hasher = DefaultHasher::new();
        telling.hash(&mut hasher);
        Some(hasher.finish())
    };
    rows.iter()
        .flat_map(|(length, captions)| std::iter::repeat_n(anchor(captions), *length))
        .collect()
}

/// Returns the sibling at `index`, with the other cells of its row if it is a cell.
pub(super) fn row_around(siblings: &[Node], index: usize) -> &[Node] {
    let mut end = 0;
    let mut rows = siblings.chunk_by(share_a_row);
    let holds_it = |row: &&[Node]| {
        end += row.len();
        index < end
    };
    rows.find(holds_it).unwrap_or_default()
}

fn share_a_row(a: &Node, b: &Node) -> bool {
    row_of(a).is_some() && row_of(a) == row_of(b)
}

fn row_of(node: &Node) -> Option<u32> {
    Some(node.cell.parse::<CellAddress>().ok()?.row)
}

/// Rows that a page builds from plain boxes are known by being repeated.
fn same_shape(a: &Node, b: &Node) -> bool {
    let roles = |node: &Node| {
        node.walk()
            .take(13)
            .map(|part| part.role)
            .collect::<Vec<_>>()
    };
    if a.role != b.role || a.children.len() < 2 || a.children.len() != b.children.len() {
        return false;
    }
    let shape = roles(a);
    shape.len() <= 12
        && shape == roles(b)
        && shape.iter().any(|role| role.is_control())
        && shape.contains(&Role::Text)
}

/// A row's texts: words before numbers, and the names of its controls only where it has no other.
/// Counters and times count only where it has nothing else.
fn captions(row: &[Node]) -> Vec<String> {
    fn caption(node: &Node) -> &str {
        if node.role == Role::Cell && !node.value.is_empty() {
            node.value.trim()
        } else {
            node.name.trim()
        }
    }
    let parts = || {
        row.iter()
            .flat_map(|node| node.walk().take(40))
            .filter(|node| !caption(node).is_empty())
    };
    let is_content =
        |node: &&Node| !node.role.is_control() || node.role.is_item() || node.role == Role::Link;
    let in_control: Vec<&str> = parts()
        .filter(|node| !is_content(node))
        .map(caption)
        .collect();
    let mut texts: Vec<&str> = parts()
        .filter(is_content)
        .map(caption)
        .filter(|text| !in_control.contains(text))
        .collect();
    if texts.is_empty() {
        texts = in_control;
    }
    let mut kept = Vec::from_iter(texts.iter().map(|text| lasting(text)));
    kept.retain(|text| !text.is_empty());
    if kept.is_empty() {
        kept.extend(texts.into_iter().map(String::from));
    }
    kept.sort_by_key(|text| !text.contains(char::is_alphabetic));
    kept
}
