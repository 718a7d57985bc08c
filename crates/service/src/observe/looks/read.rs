//! The operation `read`.

use deskhand_desktop::{
    Code, Error, Reply, Result,
    operation::Read,
    reply::{MAX_REPLY_BYTES, Page},
};
use deskhand_platform::{Scope, Tree};
use deskhand_tree::{
    CellAddress, Node, Omission, Role, Selector, States, outline::mention, text::quote,
};

use super::styled::read_styled;
use crate::{
    model::{
        document::{is_paragraph, is_sheet},
        focus::is_in_page,
        location::Location,
        target::Target,
        view::EVERYTHING,
    },
    observe::{
        CALL_TIME, LocationQuery, Observer,
        resolve::whole::{is_drawn, long_texts, unreached},
    },
};

const PAGE_BYTES: usize = MAX_REPLY_BYTES - 1500;
const PAGE_ROWS: u32 = 100;
const PAGE_COLUMNS: u32 = 256;
/// Read around a page, so that a password across its edge is still found.
const MARGIN_CHARS: usize = 256;

pub async fn read(observer: &Observer<'_>, read: &Read) -> Result<Reply> {
    let selector: Selector = read.selector()?;
    let location = observer
        .locate(LocationQuery::new(&read.app, &read.window).with(selector.anchor()))
        .await?;
    let view = observer.view(&location).await?;
    let target = observer.resolve(&view, &selector).await?;
    let (node, offset) = (target.node(), read.offset.unwrap_or(0));
    if node.is(States::PASSWORD) {
        return Err(Error::new(
            Code::Denied,
            format!(
                "{} is a password field, whose contents are never given",
                mention(node)
            ),
        ));
    }
    let is_blank_page =
        node.role == Role::Document && node.name.is_empty() && node.children.is_empty();
    if let Some(covered) = view.covered().filter(|_| is_blank_page) {
        let message = format!("{} was not read ({covered})", mention(node));
        return Err(Error::new(Code::Covered, message));
    }
    if node.is(States::UNKNOWN_VALUE) {
        let message = format!(
            "{} does not report what it shows. Use screenshot --ocr",
            mention(node)
        );
        return Err(Error::new(Code::Unsupported, message));
    }
    let page = match (node.role, &node.children[..]) {
        _ if read.styled && is_sheet(node) => {
            let message = format!(
                "{} is a spreadsheet. Name a range of it, such as cell \"A1:D20\"",
                mention(node)
            );
            return Err(Error::new(Code::Unsupported, message));
        }
        _ if read.styled => read_styled(observer, &target, offset, PAGE_BYTES).await?,
        (Role::Table, _) => read_table(observer, &location, node, offset).await?,
        // A spreadsheet reads as the sheet that it shows.
        (Role::Document, [sheet])
            if sheet.role == Role::Table && node.url.is_empty() && !node.is_cut() =>
        {
            let mut page = read_table(observer, &location, sheet, offset).await?;
            page.omitted.extend(
                node.reference
                    .map(|document| Omission::OutOfView { document }),
            );
            page
        }
        _ if is_read_as_document(&target, read.raw) => {
            let document = observer.document(&target).await?;
            let (rest, total) = (
                document.text.iter().copied().skip(offset),
                document.text.len(),
            );
            let page = match read.raw && !observer.policy.binds() {
                // A pipe takes all of it at once.
                true => Page {
                    text: rest.collect(),
                    total,
                    ..Page::default()
                },
                false => text_page(rest, offset, total),
            };
            Page {
                omitted: document.omitted,
                ..page
            }
        }
        _ => read_text(observer, &location, node, offset).await?,
    };
    Ok(Reply::Page(Page {
        reference: node.reference,
        offset,
        raw: read.raw,
        ..page
    }))
}

/// Whether it is read as the text that `select` and `replace` search. Otherwise a page is read with
/// its controls, and a long field a page at a time.
fn is_read_as_document(target: &Target, raw: bool) -> bool {
    let node = target.node();
    let has_paragraphs = !is_in_page(target) && node.walk().skip(1).any(is_paragraph);
    match node.role {
        _ if node.walk().any(|part| part.is(States::OCR)) => false,
        Role::Document => raw || has_paragraphs,
        role => raw && role.is_text_field(),
    }
}

/// Reads an element with all that is below it, and with each text in full.
async fn read_whole(observer: &Observer<'_>, location: &Location, node: &Node) -> Result<Tree> {
    let mut tree = observer
        .read_whole(location, &node.handle, CALL_TIME)
        .await?;
    let mut texts = long_texts(observer, location, &tree.root).await?;
    tree.root.walk_mut(&mut |node| {
        if let Some(text) = texts.remove(&node.handle) {
            node.value = text;
        }
    });
    tree.omitted.extend(unreached(&tree.root, None));
    Ok(tree)
}

async fn read_text(
    observer: &Observer<'_>,
    location: &Location,
    node: &Node,
    offset: usize,
) -> Result<Page> {
    // An editable page reads as the text that `set` compares with.
    if node.length.is_some() || node.role == Role::Document && node.is(States::EDITABLE) {
        let start = offset.saturating_sub(MARGIN_CHARS);
        let (limit, deadline) = (PAGE_BYTES + 2 * MARGIN_CHARS, observer.deadline());
        if let Some(mut own) = observer
            .reader
            .text(&node.handle, start, limit, &deadline)
            .await?
        {
            observer.passwords(&location.app).blot_out(&mut own.text);
            return Ok(text_page(
                own.text.chars().skip(offset - start),
                offset,
                own.total,
            ));
        }
    }
    let is_leaf = node.children.is_empty()
        && !node.is_cut()
        && !matches!(node.role, Role::Document | Role::List);
    let mut omitted = Vec::from_iter(Omission::pixels_in(node));
    let text = if is_leaf
        || node.role.is_text_field() && !node.value.is_empty()
        || node.walk().any(|part| part.is(States::OCR))
    {
        all_text(node)
    } else {
        let tree = read_whole(observer, location, node).await?;
        omitted = tree.omitted;
        all_text(&tree.root)
    };
    Ok(Page {
        omitted,
        ..text_page(text.chars().skip(offset), offset, text.chars().count())
    })
}

async fn read_table(
    observer: &Observer<'_>,
    location: &Location,
    table: &Node,
    offset: usize,
) -> Result<Page> {
    let first = CellAddress {
        row: offset
            .try_into()
            .map_err(|_| Error::invalid("no table has that many rows"))?,
        column: 0,
    };
    let scope = Scope::Cells {
        table: table.handle.clone(),
        first,
        rows: PAGE_ROWS,
        columns: PAGE_COLUMNS,
    };
    let by_address = match table
        .walk()
        .any(|part| part.role.is_item() && part.role != Role::Cell)
        && table.children.iter().all(|child| child.cell.is_empty())
    {
        true => Err(Error::new(Code::Unsupported, "")),
        false => {
            observer
                .read_part(location, &scope, EVERYTHING, &observer.deadline())
                .await
        }
    };
    let (mut rows, total, omitted) = match by_address {
        Ok(mut tree) => {
            if tree.root.is(States::PARTIAL) {
                let limit = PAGE_COLUMNS;
                tree.omitted.push(Omission::Columns { limit });
            }
            if is_drawn(table) {
                (tree.omitted).extend(table.reference.map(|list| Omission::Drawn { list }));
            }
            let rows = addressed_rows(&tree.root, first.row);
            let read = if tree.root.more > 0 {
                PAGE_ROWS as usize
            } else {
                rows.len()
            };
            let total = offset + read + usize::try_from(tree.root.more).unwrap_or(0);
            (rows, total, tree.omitted)
        }
        Err(error) if error.code == Code::Unsupported => {
            let tree = read_whole(observer, location, table).await?;
            let rows = rows_in(&tree.root);
            let cells = |row: &&Node| match row.role {
                Role::Row => row.children.iter().map(all_text).collect(),
                _ => vec![all_text(row)],
            };
            (
                rows.iter()
                    .skip(offset)
                    .take(PAGE_ROWS as usize)
                    .map(cells)
                    .collect(),
                rows.len(),
                tree.omitted,
            )
        }
        Err(error) => return Err(error),
    };
    let kept = fit_rows(&mut rows);
    let next = offset
        + if kept < rows.len() {
            kept
        } else {
            PAGE_ROWS as usize
        };
    rows.truncate(kept);
    let lines: Vec<String> = rows.iter().map(|row| row.join("\t")).collect();
    Ok(Page {
        text: lines.join("\n"),
        rows: Some(rows),
        total,
        next: (next < total).then_some(next),
        omitted,
        ..Page::default()
    })
}

/// As many characters as fit a reply once they are quoted.
fn text_page(characters: impl Iterator<Item = char>, offset: usize, total: usize) -> Page {
    let mut room = PAGE_BYTES;
    let fits = |c: &char| {
        room.checked_sub(quote(c.encode_utf8(&mut [0; 4])).len() - 2)
            .map(|left| room = left)
            .is_some()
    };
    let text: String = characters.take_while(fits).collect();
    let next = offset.saturating_add(text.chars().count());
    Page {
        next: (next < total && next > offset).then_some(next),
        text,
        total,
        ..Page::default()
    }
}

/// An element's own text, or else that of what is in it, a line for each part.
fn all_text(node: &Node) -> String {
    if !node.value.is_empty() && node.role != Role::Document
        || node.role.is_text_field() && node.children.is_empty()
    {
        return node.value.clone();
    }
    let parts: Vec<String> = node
        .children
        .iter()
        .map(all_text)
        .filter(|text| !text.trim().is_empty())
        .collect();
    let inline = matches!(
        node.role,
        Role::Paragraph | Role::Heading | Role::Link | Role::Cell
    );
    match parts.is_empty() {
        true if node.name == node.cell => String::new(),
        true => node.name.clone(),
        false => parts.join(if inline { " " } else { "\n" }),
    }
}

/// Lists a table's rows. A grid of icons has none, and each of its items counts as one.
fn rows_in(table: &Node) -> Vec<&Node> {
    fn items(node: &Node) -> Vec<&Node> {
        match node.role.is_item() {
            true => vec![node],
            false => node.children.iter().flat_map(items).collect(),
        }
    }
    let rows: Vec<&Node> = table.walk().filter(|node| node.role == Role::Row).collect();
    if rows.is_empty() { items(table) } else { rows }
}

fn addressed_rows(table: &Node, first: u32) -> Vec<Vec<String>> {
    let mut rows: Vec<Vec<String>> = Vec::new();
    for cell in &table.children {
        let Ok(CellAddress { row, column }) = cell.cell.parse() else {
            continue;
        };
        let Some(row) = row
            .checked_sub(first)
            .filter(|&row| row < PAGE_ROWS && column < PAGE_COLUMNS)
        else {
            continue;
        };
        let (row, column) = (row as usize, column as usize);
        rows.resize(rows.len().max(row + 1), Vec::new());
        let cells = &mut rows[row];
        cells.resize(cells.len().max(column + 1), String::new());
        cells[column] = all_text(cell);
    }
    rows
}

/// How many rows fit a reply. The cells of a first row that is too long by itself are cut.
fn fit_rows(rows: &mut [Vec<String>]) -> usize {
    let size = |row: &[String]| 12 + row.iter().map(|cell| quote(cell).len() + 2).sum::<usize>();
    if let Some(first) = rows.first_mut().filter(|row| size(row) > PAGE_BYTES) {
        let share = PAGE_BYTES / first.len().max(1);
        for cell in first
            .iter_mut()
            .filter(|cell| quote(cell).len() + 3 > share)
        {
            *cell = cell.chars().take(share / 16).collect::<String>()
                + "… (read this cell for the rest)";
        }
    }
    let mut room = PAGE_BYTES;
    rows.iter()
        .take_while(|row| {
            room.checked_sub(size(row))
                .map(|left| room = left)
                .is_some()
        })
        .count()
}
