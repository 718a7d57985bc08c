//! Reads a range of cells, and tells what a fill came to.
//!
//! `read` is here since it can take a permit: Calc gives some formulas whole only in its input line,
//! so the cursor must visit their cells. It is put back, and the selection stays.

use std::{collections::BTreeMap, time::Duration};

use deskhand_desktop::{Error, Reply, Result, operation::Read, reply::Page};
use deskhand_platform::{Action, CellDetails};
use deskhand_tree::{
    CellAddress, CellRange, Node, Role, States,
    text::{quote, quote_start},
};
use tokio::time::Instant;

use super::{Actor, routes::Sheet};
use crate::{
    model::{
        sheet::{Fill, is_error, is_range, table_of},
        target::{Target, modal_over},
    },
    observe::{LocationQuery, Observer, Wait, looks},
};

mod notes;

const PAGE_ROWS: u32 = 200;
const PAGE_COLUMNS: u32 = 256;
/// What a page's values may take of a reply. The rest is for formulas and formatting.
const PAGE_BYTES: usize = 9000;
/// The most cells whose formulas and formatting one call asks for.
const MAX_DETAILED: usize = 3000;
/// How long the cursor may go on visiting cells, and how long the input line may take to follow it.
const VISITS_TIME: Duration = Duration::from_secs(8);
const FOLLOW_TIME: Duration = Duration::from_secs(1);

/// The operation `read`, with the formulas and the formatting of any cells that it gives.
pub async fn read(actor: &mut Actor<'_>, read: &Read) -> Result<Reply> {
    let (observer, selector) = (actor.observer, read.selector()?);
    let find = || async {
        let query = LocationQuery::new(&read.app, &read.window).with(selector.anchor());
        let view = observer.view(&observer.locate(query).await?).await?;
        observer.resolve(&view, &selector).await
    };
    let cell = match selector.range() {
        Some(_) => Some(find().await?),
        None => None,
    };
    let range = cell
        .as_ref()
        .and_then(|it| it.node().cell.parse::<CellRange>().ok());
    let (mut page, table, cells) = match cell.zip(range) {
        Some((cell, range)) if is_range(cell.node()) => {
            let table = table_of(&cell);
            let (page, read_part) = read_range(observer, &table, range, read).await?;
            let cells = match read_part.size() <= MAX_DETAILED as u64 {
                true => read_part.cells().collect(),
                false => texts_of(&page, range.first.column).into_keys().collect(),
            };
            (page, table, cells)
        }
        cell => match (looks::read(observer, read).await?, cell) {
            (Reply::Page(page), Some((cell, range))) => (page, table_of(&cell), vec![range.first]),
            (Reply::Page(page), None) if page.rows.is_some() => {
                let (found, cells) = (find().await?, around_filled(&page));
                let table = found.node().walk().find(|it| it.role == Role::Table);
                let table = table.map_or_else(|| found.clone(), |it| Target::of(&found.view, it));
                (page, table, cells)
            }
            (reply, _) => return Ok(reply),
        },
    };
    let first_column = range.map_or(0, |it| it.first.column);
    empty_cursor_cell(&mut page, table.node(), first_column);
    if let Some(span) = span_of(&cells) {
        let layout = observer.cell_layout(&table, span, false).await?;
        page.notes.extend(notes::hidden(&layout));
    }
    if !read.raw {
        let texts = match (&page.rows, range) {
            (None, Some(cell)) if !page.text.is_empty() => [(cell.first, &page.text[..])].into(),
            _ => texts_of(&page, first_column),
        };
        let notes = describe(
            actor,
            &table,
            cells,
            &texts,
            read.styled && page.styled.is_none(),
        )
        .await?;
        page.notes.splice(0..0, notes);
    }
    Ok(Reply::Page(page))
}

/// The smallest range that holds these cells, which are listed row by row.
fn span_of(cells: &[CellAddress]) -> Option<CellRange> {
    let columns = || cells.iter().map(|at| at.column);
    Some(CellRange {
        first: CellAddress {
            column: columns().min()?,
            ..*cells.first()?
        },
        last: CellAddress {
            column: columns().max()?,
            ..*cells.last()?
        },
    })
}

/// Empties the cell under the cursor if it is empty in the view, which alone is corrected for Calc's
/// reporting its old text.
fn empty_cursor_cell(page: &mut Page, table: &Node, first_column: u32) {
    let is_emptied = |it: &&Node| it.is(States::FOCUSED | States::EDITABLE) && it.value.is_empty();
    let mut cell = || {
        let at: CellAddress = table.children.iter().find(is_emptied)?.cell.parse().ok()?;
        let rows = page.rows.as_mut()?;
        let row = rows.get_mut((at.row as usize).checked_sub(page.offset)?)?;
        row.get_mut(at.column.checked_sub(first_column)? as usize)?
            .clear();
        Some(Vec::from_iter(rows.iter().map(|row| row.join("\t"))).join("\n"))
    };
    if let Some(text) = cell() {
        page.text = text;
    }
}

/// Reads a page of a range, and returns the part of the range that it covers.
async fn read_range(
    observer: &Observer<'_>,
    table: &Target,
    range: CellRange,
    read: &Read,
) -> Result<(Page, CellRange)> {
    let skipped = u32::try_from(read.offset.unwrap_or(0))
        .ok()
        .filter(|it| *it < range.rows());
    let skipped =
        skipped.ok_or_else(|| Error::invalid(format!("{range} has not that many rows")))?;
    let first = CellAddress {
        row: range.first.row + skipped,
        ..range.first
    };
    let part = CellRange::sized(
        first,
        PAGE_ROWS.min(range.rows() - skipped),
        PAGE_COLUMNS.min(range.columns()),
    );
    let filled = observer.filled_cells(table, part).await?;
    let mut rows: Vec<Vec<String>> = Vec::new();
    for (at, text) in filled
        .cells
        .into_iter()
        .filter(|(at, _)| part.contains(*at))
    {
        let (row, column) = (
            (at.row - first.row) as usize,
            (at.column - first.column) as usize,
        );
        rows.resize(rows.len().max(row + 1), Vec::new());
        rows[row].resize(column, String::new());
        rows[row].push(text);
    }
    let mut size = 0;
    let fitting = rows.iter().take_while(|row| {
        size += 8 + row.iter().map(|cell| quote(cell).len() + 2).sum::<usize>();
        size <= PAGE_BYTES
    });
    let fitting = fitting.count();
    if fitting == 0 && !rows.is_empty() {
        return Err(Error::invalid(format!(
            "row {} is too long for one reply. Read fewer columns",
            first.row + 1
        )));
    }
    let is_cut = fitting < rows.len();
    rows.truncate(fitting);
    let count = if is_cut { fitting as u32 } else { part.rows() };
    let mut notes = Vec::new();
    let rest = CellAddress {
        row: first.row + count,
        ..first
    };
    let end = filled
        .used_rows
        .map_or(part.last.row, |used| range.last.row.min(used - 1));
    if rest.row <= end {
        let last = CellAddress {
            row: end,
            column: part.last.column,
        };
        notes.push(format!(
            "more rows: read cell \"{}\"",
            CellRange { first: rest, last }
        ));
    }
    if !range.is_open_ended() && range.columns() > PAGE_COLUMNS {
        notes.push(format!("only the first {PAGE_COLUMNS} columns were read"));
    }
    let page = Page {
        reference: table.node().reference,
        text: Vec::from_iter(rows.iter().map(|row| row.join("\t"))).join("\n"),
        offset: first.row as usize,
        total: first.row as usize + rows.len(),
        rows: Some(rows),
        raw: read.raw,
        notes,
        ..Page::default()
    };
    Ok((page, CellRange::sized(first, count, part.columns())))
}

/// The filled cells of a page whose rows start at this column.
fn texts_of(page: &Page, first_column: u32) -> BTreeMap<CellAddress, &str> {
    let rows = (page.offset as u32..).zip(page.rows.iter().flatten());
    let cells = rows.flat_map(|(row, cells)| {
        let filled = (first_column..)
            .zip(cells)
            .filter(|(_, text)| !text.is_empty());
        filled.map(move |(column, text)| (CellAddress { row, column }, text.as_str()))
    });
    cells.collect()
}

/// The addresses of the block that holds a table's filled cells. A formula can show nothing.
fn around_filled(page: &Page) -> Vec<CellAddress> {
    let rows = page.rows.as_deref().unwrap_or_default();
    let Some(width) = rows.iter().map(Vec::len).max() else {
        return Vec::new();
    };
    let first = CellAddress {
        row: page.offset as u32,
        column: 0,
    };
    CellRange::sized(first, rows.len() as u32, width as u32)
        .cells()
        .collect()
}

/// Gives the notes on these cells' formulas and formatting.
async fn describe(
    actor: &mut Actor<'_>,
    table: &Target,
    mut cells: Vec<CellAddress>,
    texts: &BTreeMap<CellAddress, &str>,
    styled: bool,
) -> Result<Vec<String>> {
    let beyond = cells.get(MAX_DETAILED).copied();
    cells.truncate(MAX_DETAILED);
    let Some(details) = actor.observer.cell_details(table, &cells, styled).await? else {
        return Ok(Vec::from_iter(styled.then(|| {
            "the app does not tell how these cells are formatted".into()
        })));
    };
    let mut cells = Vec::from_iter(cells.into_iter().zip(details));
    if cells.iter().any(|(_, it)| it.is_cut)
        && actor.observer.policy.may_act().is_ok()
        && !actor.user.is_typing()
    {
        complete_formulas(actor, table, &mut cells).await?;
    }
    let mut lines = Vec::from_iter(notes::formulas(&cells));
    let blank = cells.iter().filter(|(at, _)| !texts.contains_key(at));
    lines.extend(notes::without_value(
        blank.map(|(at, it)| (*at, it.formula.as_str())),
    ));
    for (at, cell) in &mut cells {
        let is_number = texts.get(at).is_some_and(|it| it.parse::<f64>().is_ok());
        let usual = if is_number {
            "aligned right"
        } else {
            "aligned left"
        };
        cell.style.retain(|it| it != usual);
    }
    lines.extend(styled.then(|| notes::formatting(&cells)));
    lines.extend(
        beyond.map(|cell| format!("formulas from {cell} on were not read: read a range of them")),
    );
    Ok(lines)
}

/// Reads the formulas that are cut from the input line. They stay cut while the keyboard is in a
/// dialog, a field or an edit, which moving the cursor would end, or in another window, from which it
/// could be taken.
async fn complete_formulas(
    actor: &mut Actor<'_>,
    table: &Target,
    cells: &mut [(CellAddress, CellDetails)],
) -> Result<()> {
    let (observer, location) = (actor.observer, &table.view.location);
    let permit = actor.permit(&location.app).await?;
    let view = observer.view_again(location).await?;
    let is_elsewhere = |focus: Target| {
        let node = focus.node();
        node.is(States::FOCUSED) && !matches!(node.role, Role::Cell | Role::Table | Role::Document)
    };
    let is_free = |table: &Target| {
        let window = view
            .window_of(&table.path)
            .and_then(|id| view.location.window(id));
        window.is_some_and(|it| it.active)
            && modal_over(&view.root, &table.path).is_none()
            && !table.node().walk().any(|it| it.role == Role::Paragraph)
            && !Target::focus(&view).is_some_and(is_elsewhere)
    };
    let Some(table) = table.found_in(&view).filter(is_free) else {
        return Ok(());
    };
    let sheet = Sheet::around(&permit, &table);
    let Some((bar, cursor)) = sheet.formula_bar().await? else {
        return Ok(());
    };
    let visits = async {
        let end = Instant::now() + VISITS_TIME;
        for (address, cell) in cells.iter_mut().filter(|(_, it)| it.is_cut) {
            if Instant::now() > end
                || permit.user.is_typing()
                || !permit
                    .perform(sheet.cell(*address).await?.node(), Action::Focus)
                    .await?
            {
                break;
            }
            let look = || async {
                let has_cursor = sheet.cell(*address).await?.node().is(States::FOCUSED);
                let line = observer.input_line(location, bar).await?;
                Ok(line.filter(|it| has_cursor && it.contains(&cell.formula)))
            };
            let Some(whole) = Wait::polling(observer, FOLLOW_TIME)
                .until(look, Option::is_some)
                .await?
            else {
                continue;
            };
            (cell.formula, cell.is_cut) = (whole, false);
        }
        Ok(())
    };
    let visited = visits.await;
    permit.perform(cursor.node(), Action::Focus).await?;
    visited
}

/// Tells in one line what the cells show after a fill. The agent counts as knowing all of them.
pub(super) async fn results(
    observer: &Observer<'_>,
    cell: &Target,
    fill: &Fill<'_>,
) -> Result<String> {
    let range = fill.range;
    let table = table_of(cell);
    let layout = observer.cell_layout(&table, range, false).await?;
    let mut cells = observer.filled_cells(&table, range).await?.cells;
    // A hidden cell may have kept its old text, which the agent has not read.
    cells.retain(|(at, _)| !layout.hides(*at));
    if observer.policy.binds() {
        let texts = Vec::from_iter(cells.iter().map(|(_, text)| text.as_str()));
        observer.with_shown(|shown| shown.add_text(&texts.join("\n")));
    }
    let show =
        |(address, text): &(CellAddress, String)| format!("{address} {}", quote_start(text, 30));
    let sample = match &cells[..] {
        [first, second, _, _, .., last] => {
            format!(": {}, {} … {}", show(first), show(second), show(last))
        }
        all => format!(": {}", Vec::from_iter(all.iter().map(show)).join(", ")),
    };
    let mut line = match &cells[..] {
        [only] if range.size() == 1 => format!("result: {}", show(only)),
        [] => format!("{range} shows no value"),
        _ => format!("{} cells of {range} show a value{sample}", cells.len()),
    };
    let errors = Vec::from_iter(cells.iter().filter(|(_, text)| is_error(text)));
    line.extend(
        errors
            .first()
            .map(|first| format!("; {} are ERRORS, first {}", errors.len(), show(first))),
    );
    let is_blank = |at: &CellAddress| cells.binary_search_by_key(at, |(at, _)| *at).is_err();
    let blank = range
        .cells()
        .filter(|at| is_blank(at) && !layout.hides(*at))
        .filter_map(|at| Some((at, fill.entry(at)?)));
    line.extend(notes::without_value(blank).map(|note| format!("; {note}")));
    line.extend(notes::hidden(&layout).map(|note| {
        format!("; {note}. Rows that a filter hides were left as they were, and other hidden cells were set")
    }));
    Ok(line)
}
