//! Reads a table's cells by their addresses, showing or not.

use deskhand_desktop::{Code, Error, Result};
use deskhand_platform::{CellDetails, CellLayout, Scope};
use deskhand_tree::{CellAddress, CellRange, Node, Omission, Role, States};

use super::Observer;
use crate::model::{location::Location, target::Target, view::EVERYTHING};

/// How many rows are read at a time, of at most [`MAX_COLUMNS`] cells each.
const BLOCK_ROWS: u32 = 100;
const MAX_COLUMNS: u32 = 256;
/// How many cells are asked at a time whether they are hidden or merged.
const LAYOUT_CELLS: u32 = 2000;

/// The cells of a range that are not empty.
#[derive(Default)]
pub struct Filled {
    /// Row by row, each with its text.
    pub cells: Vec<(CellAddress, String)>,
    /// How many rows the table uses, if that is more than were read.
    pub used_rows: Option<u32>,
}

impl Observer<'_> {
    /// Reads one cell, even an empty one.
    pub async fn cell_at(&self, table: &Target, address: CellAddress) -> Result<Node> {
        let cell = self.block(table, address.into()).await?.children.pop();
        cell.ok_or_else(|| Error::new(Code::NotFound, format!("the table has no cell {address}")))
    }

    /// Reads a range as far as the table is used.
    pub async fn filled_cells(&self, table: &Target, range: CellRange) -> Result<Filled> {
        let mut filled = Filled::default();
        for row in (range.first.row..=range.last.row).step_by(BLOCK_ROWS as usize) {
            let rows = BLOCK_ROWS.min(range.last.row - row + 1);
            let mut more = 0;
            for column in (range.first.column..=range.last.column).step_by(MAX_COLUMNS as usize) {
                let columns = MAX_COLUMNS.min(range.last.column - column + 1);
                let block = CellRange::sized(CellAddress { row, column }, rows, columns);
                let block = self.block(table, block).await?;
                let cells = block.children.iter().filter(|cell| !cell.value.is_empty());
                (filled.cells).extend(
                    cells.filter_map(|cell| Some((cell.cell.parse().ok()?, cell.value.clone()))),
                );
                more = u32::try_from(block.more).unwrap_or(u32::MAX);
                if !block.is(States::PARTIAL) {
                    break;
                }
            }
            filled.used_rows = (more > 0).then(|| (row + rows).saturating_add(more));
            if more == 0 {
                break;
            }
        }
        filled.cells.sort_by_key(|(address, _)| *address);
        Ok(filled)
    }

    async fn block(&self, table: &Target, range: CellRange) -> Result<Node> {
        let scope = Scope::Cells {
            table: table.node().handle.clone(),
            first: range.first,
            rows: range.rows(),
            columns: range.columns(),
        };
        let (location, deadline) = (&table.view.location, self.deadline());
        let tree = self
            .read_part(location, &scope, EVERYTHING, &deadline)
            .await?;
        if tree.omitted.iter().any(Omission::is_cut) {
            let message = format!("the app did not give all of {range} in time. Name fewer cells");
            return Err(Error::new(Code::Timeout, message));
        }
        Ok(tree.root)
    }

    /// A range's hidden rows and columns, and `with_merged` the merged cells that start in it. It is
    /// empty if the app does not tell them.
    pub async fn cell_layout(
        &self,
        table: &Target,
        range: CellRange,
        with_merged: bool,
    ) -> Result<CellLayout> {
        let width = if with_merged { range.columns() } else { 1 };
        let (mut all, step) = (CellLayout::default(), (LAYOUT_CELLS / width).max(1));
        for row in (range.first.row..=range.last.row).step_by(step as usize) {
            let rows = step.min(range.last.row - row + 1);
            let part = CellRange::sized(CellAddress { row, ..range.first }, rows, range.columns());
            let (handle, deadline) = (&table.node().handle, self.deadline());
            let Some(layout) = self
                .reader
                .cell_layout(handle, part, with_merged, &deadline)
                .await?
            else {
                break;
            };
            all.hidden_rows.extend(layout.hidden_rows);
            all.hidden_columns.extend(layout.hidden_columns);
            all.merged.extend(layout.merged);
        }
        Ok(all)
    }

    /// The formulas of these cells, masked, and with `styled` their formatting. `None` if the app
    /// does not tell them.
    pub async fn cell_details(
        &self,
        table: &Target,
        cells: &[CellAddress],
        styled: bool,
    ) -> Result<Option<Vec<CellDetails>>> {
        let deadline = self.deadline();
        let details = (self.reader).cell_details(&table.node().handle, cells, styled, &deadline);
        let mut details = details.await?;
        for cell in details
            .iter_mut()
            .flatten()
            .filter(|it| !it.formula.is_empty())
        {
            cell.formula = self.masked(&table.view.location, std::mem::take(&mut cell.formula));
        }
        Ok(details)
    }

    /// Empties the cell under a spreadsheet's cursor if the formula bar shows that it has nothing in
    /// it. Calc goes on reporting that cell's old text until the cursor moves.
    pub(super) async fn correct_cursor_cell(&self, location: &Location, root: &mut Node) {
        let is_cursor = |it: &Node| {
            it.is(States::FOCUSED | States::EDITABLE) && !it.cell.is_empty() && !it.value.is_empty()
        };
        let Some(path) = root.path_to(&is_cursor) else {
            return;
        };
        let [_, window, .., table, cell] = root.lineage(&path)[..] else {
            return;
        };
        let (Ok(address), false) = (
            cell.cell.parse(),
            table.walk().any(|it| it.role == Role::Paragraph),
        ) else {
            return;
        };
        let names_it = |it: &Node| {
            it.value
                .parse()
                .is_ok_and(|it: CellRange| it.contains(address))
        };
        let Some(bar) = window
            .walk()
            .find(|it| it.role == Role::Toolbar && it.walk().any(names_it))
        else {
            return;
        };
        if self.input_line(location, bar).await != Ok(Some(String::new())) {
            return;
        }
        // A protected sheet can hide a cell's formula from the bar.
        let (cells, deadline) = ([address], self.deadline());
        let details = self
            .reader
            .cell_details(&table.handle, &cells, false, &deadline)
            .await;
        if details
            .ok()
            .flatten()
            .is_some_and(|it| it.iter().all(|it| it.formula.is_empty()))
            && let Some(cell) = root.at_mut(&path)
        {
            cell.set_value("");
        }
    }

    /// The text in a formula bar, masked. `None` if it cannot be read.
    pub async fn input_line(&self, location: &Location, bar: &Node) -> Result<Option<String>> {
        let text = self
            .reader
            .input_line(&bar.handle, &self.deadline())
            .await?;
        Ok(text.map(|text| self.masked(location, text)))
    }
}
