//! Reads a spreadsheet's filled cells, and works out how far they go beyond the view.
//!
//! No call gives a sheet's used range. Its scroll bars reach one view past the last used cell, or
//! two views past the first showing one if that is further. The cells around that estimate settle it.

use deskhand_tree::{CellAddress, States};
use futures_util::future::try_join_all;
use tokio::{time::Instant, try_join};

use crate::Result;
use crate::linux::atspi::{
    context::Context,
    element::{Child, Children, ReadOptions},
    object::{TEXT, or_default},
    scrolling,
    table::{Table, grid},
};

/// How many rows in a row must be empty for the data to have ended.
const STRIDE: u32 = 4;
const MAX_STRIDES: u32 = 16;
/// How many rows or columns are sampled at the edge of the view.
const SAMPLES: usize = 4;
/// How many cells are read between two looks at the clock.
const BATCH_CELLS: u32 = 1000;

/// How far a sheet is used.
struct Used {
    /// No cell beyond these numbers of rows and columns is filled.
    rows: u32,
    columns: u32,
    /// The last filled row is the last of `rows`, and lies below the view.
    is_exact: bool,
    is_below_view: bool,
    is_beside_view: bool,
}

impl Table<'_> {
    /// Lists the filled cells that show, or all of them if the sheet is read by itself.
    pub async fn sheet_children(&self, below: Context, options: ReadOptions) -> Result<Children> {
        let (rows, columns) = self.showing(below).await?;
        if options.itself && options.hidden {
            let used = self.used_around(&rows, &columns, &columns).await?;
            return self.filled_cells(&used, below, options).await;
        }
        let (cells, used) = try_join!(
            self.cells(grid(&rows, &columns), below, false),
            self.used_around(&rows, &columns, &columns[..SAMPLES.min(columns.len())])
        )?;
        let row_of = |cell: &Child| match cell {
            Child::Read(node) => Some(node.cell.parse::<CellAddress>().ok()?.row + 1),
            Child::Unread(..) => None,
        };
        let count = match cells.last().and_then(row_of) {
            _ if used.is_exact => Some(used.rows),
            _ if used.is_below_view => None,
            None => rows.first().copied().filter(|&first| first == 0),
            last => last,
        };
        let showing = |count: u32| rows.iter().filter(|&&row| row < count).count() as u32;
        let mut children = Children::from(cells);
        children.more = count.map_or(0, |count| count - showing(count)).into();
        children
            .states
            .set(States::PARTIAL, count.is_none() || used.is_beside_view);
        Ok(children)
    }

    /// Reads the filled cells from the top, until the budget or the time is spent.
    async fn filled_cells(
        &self,
        used: &Used,
        below: Context,
        options: ReadOptions,
    ) -> Result<Children> {
        let columns: Vec<u32> = (0..used.columns).collect();
        let batch = (BATCH_CELLS / used.columns.max(1)).max(1);
        let (mut cells, mut next) = (Vec::new(), 0);
        while next < used.rows
            && cells.len() < options.max_children / 2
            && Instant::now() < options.until
        {
            let rows: Vec<u32> = (next..used.rows.min(next + batch)).collect();
            cells.extend(self.cells(grid(&rows, &columns), below, false).await?);
            next += rows.len() as u32;
        }
        Ok(Children {
            more: (used.rows - next).into(),
            ..Children::from(cells)
        })
    }

    /// Returns the numbers of rows and columns in use, for reading a block of `size` at `first`.
    ///
    /// The scroll bars lag behind a fill or a paste until the view moves. So where they cut the block
    /// short, the cells just past the cut are tried, and any that is filled doubles the block instead.
    pub async fn used(
        &self,
        below: Context,
        first: CellAddress,
        size: (u32, u32),
    ) -> Result<(u32, u32)> {
        if !self.is_sheet() {
            return Ok((self.rows, self.columns));
        }
        let (rows, columns) = self.showing(below).await?;
        let used = self.used_around(&rows, &columns, &columns).await?;
        let (mut rows, mut columns) = (used.rows, used.columns);
        let past = |start: u32, count: u32| start.saturating_add(count);
        let (bottom, right) = (past(first.row, size.0), past(first.column, size.1));
        if columns <= right {
            let column = columns.max(first.column);
            let edge = self.block(CellAddress { column, ..first }, size.0, 1);
            if self.last_filled(edge).await?.is_some() {
                columns = past(right, size.1).min(self.columns);
            }
        }
        if rows <= bottom {
            let row = rows.max(first.row);
            let width = size.1.min(columns.saturating_sub(first.column));
            let edge = self.block(CellAddress { row, ..first }, 1, width);
            if self.last_filled(edge).await?.is_some() {
                rows = past(bottom, size.0).min(self.rows);
            }
        }
        Ok((rows, columns))
    }

    /// Works out the used range, given the rows and columns that show. The last row is looked for
    /// in the `sampled` columns.
    async fn used_around(&self, rows: &[u32], columns: &[u32], sampled: &[u32]) -> Result<Used> {
        let (row_limit, column_limit) = scrolling::sheet_limits(self.object).await?;
        let within = |limit: Option<f64>, all: u32| limit.map_or(all, |it| all.min(it as u32));
        let limits = (
            within(row_limit, self.rows),
            within(column_limit, self.columns),
        );
        let end = |lines: &[u32]| lines.last().map_or(0, |last| last + 1);
        let estimate = |limit: u32, lines: &[u32]| (limit + 1).saturating_sub(lines.len() as u32);
        let is_far_below = estimate(limits.0, rows) > end(rows) + 2;
        let is_far_beside = estimate(limits.1, columns) > end(columns) + 2;

        let from = end(rows).max(estimate(limits.0, rows).saturating_sub(2));
        let edge = grid(
            &rows[..SAMPLES.min(rows.len())],
            &[end(columns), end(columns) + 1],
        );
        let (last, beside) = try_join!(self.end_of_rows(from, sampled), self.last_filled(edge))?;
        let is_below_view = is_far_below || last != Some(from);
        let exact = last.filter(|&last| last > from && (!is_far_below || last > from + 1));
        Ok(Used {
            rows: exact.unwrap_or(if is_below_view { limits.0 } else { from }),
            columns: if is_far_beside || beside.is_some() {
                limits.1
            } else {
                limits.1.min(end(columns) + 2)
            },
            is_exact: exact.is_some(),
            is_below_view,
            is_beside_view: is_far_beside
                || beside.is_some()
                || end(columns) > columns.len() as u32,
        })
    }

    /// Finds the first row from `from` after which these columns are empty. `None` if they go on.
    async fn end_of_rows(&self, from: u32, columns: &[u32]) -> Result<Option<u32>> {
        let mut end = from;
        for _ in 0..MAX_STRIDES {
            let rows: Vec<u32> = (end..self.rows.min(end + STRIDE)).collect();
            match self.last_filled(grid(&rows, columns)).await? {
                Some(cell) => end = cell.row + 1,
                None => return Ok(Some(end)),
            }
        }
        Ok(None)
    }

    async fn last_filled(&self, addresses: Vec<CellAddress>) -> Result<Option<CellAddress>> {
        let filled = |&at| async move {
            let Some(cell) = self.object.cell(at).await? else {
                return Ok(None);
            };
            let text: String = or_default(cell.get(TEXT, "GetText", &(0, -1)).await)?;
            Ok::<_, crate::Error>((!text.is_empty()).then_some(at))
        };
        let filled = try_join_all(addresses.iter().map(filled).collect::<Vec<_>>()).await?;
        Ok(filled.into_iter().flatten().next_back())
    }
}
