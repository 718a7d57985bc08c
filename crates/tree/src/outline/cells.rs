//! Writes cells that have addresses, a row to a line.

use super::{Lengths, describe_within, page::Block, state_words};
use crate::{CellAddress, Node, Role, States, filter::Item, text::quote_start};

const CELLS_PER_LINE: usize = 40;
const CELL_CHARS: usize = 60;
/// A brief outline gives all the showing rows of a sheet if they take no more than this.
const WHOLE_SHEET_BYTES: usize = 1200;
/// Of a larger sheet it gives this much, to show what the columns hold.
const SAMPLE_BYTES: usize = 400;

fn address_of(item: &Item<'_>) -> Option<CellAddress> {
    let address = item.node.cell.parse().ok()?;
    (item.node.role == Role::Cell && item.children.is_empty()).then_some(address)
}

fn row_of(item: &Item<'_>) -> Option<u32> {
    address_of(item).map(|address| address.row)
}

/// These items without the one paragraph that a cell of a document's table has its text from. `None` if
/// there is no such cell.
pub(super) fn without_repeated_text<'n>(items: &[Item<'n>]) -> Option<Vec<Item<'n>>> {
    let repeats = |cell: &Item<'_>| {
        matches!(&cell.children[..], [only] if !cell.node.cell.is_empty()
            && only.node.role == Role::Paragraph
            && only.node.value == cell.node.value
            && only.children.is_empty()
            && !only.node.is(States::FOCUSED))
    };
    let plain = |item: &Item<'n>| match repeats(item) {
        true => Item {
            node: item.node,
            children: Vec::new(),
        },
        false => item.clone(),
    };
    (items.iter().any(repeats)).then(|| items.iter().map(plain).collect())
}

/// Splits items into the rows of plain cells, and all others singly.
pub(super) fn rows<'a, 'n>(items: &'a [Item<'n>]) -> impl Iterator<Item = &'a [Item<'n>]> {
    let same_row = |a: &Item<'_>, b: &Item<'_>| row_of(a).is_some() && row_of(a) == row_of(b);
    (items.chunk_by(same_row)).flat_map(|run| run.chunks(CELLS_PER_LINE))
}

pub(crate) fn text_of(cell: &Node) -> &str {
    match cell.value.is_empty() && cell.name != cell.cell {
        true => &cell.name,
        false => &cell.value,
    }
}

pub(super) fn row<'n>(cells: &[Item<'n>]) -> Block<'n> {
    let cell = |Item { node, .. }: &Item<'_>| {
        let reference = node
            .reference
            .map(|it| format!("{it} "))
            .unwrap_or_default();
        let text = quote_start(text_of(node), CELL_CHARS);
        let states = state_words(node.states - States::READONLY);
        format!("{reference}{} {text}{states}", node.cell)
    };
    let all = Vec::from_iter(cells.iter().map(cell));
    Block::leaf(cells[0].node, format!("cells: {}", all.join(", ")))
}

/// A row of a list in brief. Its first cell stands for it, and those in line with that are only quoted.
pub(super) fn brief_row<'n>(cells: &[Item<'n>]) -> Block<'n> {
    let marks = |cell: &Item<'_>| cell.node.states - States::FOCUSED;
    let column = |cell: &Item<'_>| address_of(cell).map(|it| it.column);
    let follows = |pair: &[Item<'_>]| column(&pair[0]).map(|it| it + 1) == column(&pair[1]);
    if !cells
        .windows(2)
        .all(|pair| follows(pair) && marks(&pair[0]) == marks(&pair[1]))
    {
        return row(cells);
    }
    let mut block = row(&cells[..1]);
    for cell in &cells[1..] {
        block.line += &format!(", {}", quote_start(text_of(cell.node), CELL_CHARS));
    }
    block
}

/// A spreadsheet in brief. Its cells need no refs, since an address names each.
pub(super) fn sheet<'n>(table: &Item<'n>) -> Option<Block<'n>> {
    let is_in_sheet = |it: &Item<'_>| address_of(it).is_some() && it.node.is(States::EDITABLE);
    if table.children.is_empty() || !table.children.iter().all(is_in_sheet) {
        return None;
    }
    let all = Vec::from_iter(rows(&table.children));
    let mut lines = Vec::from_iter(all.iter().map(|cells| sheet_row(cells)));
    let node = table.node;
    let mut block = Block::leaf(node, describe_within(node, Lengths::brief(node)));
    if lines.iter().map(|it| it.line.len()).sum::<usize>() > WHOLE_SHEET_BYTES {
        let mut bytes = 0;
        let fits = |row: &&Block<'_>| {
            bytes += row.line.len();
            bytes <= SAMPLE_BYTES
        };
        let count = lines.iter().take_while(fits).count().max(3).min(all.len());
        lines.truncate(count);
        let number = |row: &[Item<'_>]| u64::from(row_of(&row[0]).unwrap_or(0));
        let below = number(all[all.len() - 1]).saturating_sub(number(all[count - 1]));
        let columns = match node.is(States::PARTIAL) {
            true => ", and more columns",
            false => "",
        };
        let rest = below + node.more;
        block = block.with_note(format!(
            "{rest} more rows{columns}: read {}",
            node.reference?
        ));
    }
    let cursor = table.children.iter().find(|it| it.node.is(States::FOCUSED));
    if let Some(cursor) = cursor {
        block.line += &format!(" at {}", cursor.node.cell);
    }
    let mut selected = (table.children.iter()).filter(|it| it.node.is(States::SELECTED));
    if let (Some(first), Some(last)) = (selected.next(), selected.next_back()) {
        let (first, last) = (&first.node.cell, &last.node.cell);
        block.line += &format!(", with selected cells showing from {first} to {last}");
    }
    block.children = lines;
    Some(block)
}

/// Gives the address of a row's first cell, and of each that follows a gap.
fn sheet_row<'n>(cells: &[Item<'n>]) -> Block<'n> {
    let mut next = None;
    let entries = Vec::from_iter(cells.iter().map(|cell| {
        let column = address_of(cell).map(|it| it.column);
        let follows = std::mem::replace(&mut next, column.map(|it| it + 1)) == column;
        let text = quote_start(text_of(cell.node), CELL_CHARS);
        match follows {
            true => text,
            false => format!("{} {text}", cell.node.cell),
        }
    }));
    Block::leaf(cells[0].node, entries.join(", "))
}
