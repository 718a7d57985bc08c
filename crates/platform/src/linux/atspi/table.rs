//! Tables, lists and trees that make their cells on demand, and may claim billions of them.

use std::{collections::BTreeSet, ops::Range};

use atspi_common::Role as Native;
use deskhand_tree::{CellAddress, CellRange, MAX_VALUE_CHARS, Node, Point, Rect, Role, States};
use futures_util::{StreamExt, TryStreamExt, future::try_join_all, stream};
use tokio::try_join;

use super::{
    actions,
    context::Context,
    corrections,
    element::{Child, Children, ReadOptions},
    mapping,
    object::{Object, Part, SELECTION, TABLE, TEXT, optional, or_default, when},
};
use crate::{Error, ErrorKind, Result, linux::quirks::Quirk};

mod details;
mod layout;
mod sheet;

pub use details::input_line;

/// Rows or columns tried at a time while looking for the edge of what shows.
const STRIDE: u32 = 8;
/// More rows or columns than any screen shows.
const MAX_SHOWING: u32 = 400;
/// A table with no more columns than this has all of them tried.
const FEW_COLUMNS: u32 = 32;
/// Beyond this, hidden cells are only counted; `read` pages through them.
const MAX_HIDDEN_CELLS: usize = 30_000;
const CELLS_IN_FLIGHT: usize = 64;

pub struct Table<'a> {
    object: &'a Object,
    pub rows: u32,
    pub columns: u32,
    /// Its cells and headers are new objects at each read, so their handles use their position.
    remakes_cells: bool,
}

impl<'a> Table<'a> {
    pub async fn of(object: &'a Object) -> Result<Option<Self>> {
        if !object.interfaces().await?.has(TABLE) {
            return Ok(None);
        }
        let count = |name| object.property::<i32>(TABLE, name);
        let is_tree = async { Ok(object.role().await? == Native::Tree) };
        let remakes = when(object.toolkit().has(Quirk::RemakesTreeCells), is_tree);
        let facts = optional(try_join!(count("NRows"), count("NColumns"), remakes))?;
        Ok(facts.and_then(|(rows, columns, remakes_cells)| {
            Some(Self {
                object,
                rows: rows.try_into().ok()?,
                columns: columns.try_into().ok()?,
                remakes_cells,
            })
        }))
    }

    /// `Unsupported` unless the object is a spreadsheet.
    pub async fn sheet(object: &'a Object) -> Result<Self> {
        let sheet = Self::of(object).await?.filter(Self::is_sheet);
        sheet.ok_or_else(|| Error::unsupported("it is no spreadsheet"))
    }

    /// Whether this is a spreadsheet: a huge fixed grid that is mostly empty.
    pub fn is_sheet(&self) -> bool {
        self.rows >= 65_536 && self.columns >= 256
    }

    /// Lists the headers and the visible cells, or all cells, and counts the rows that are left
    /// out.
    pub async fn children(&self, below: Context, options: ReadOptions) -> Result<Children> {
        if self.is_sheet() {
            return self.sheet_children(below, options).await;
        }
        let (rows, columns) = if options.hidden {
            let columns = self.columns.min(MAX_SHOWING);
            let fit = options.max_children.min(MAX_HIDDEN_CELLS) as u32 / columns.max(1);
            let mut rows: BTreeSet<u32> = (0..self.rows.min(fit + 1)).collect();
            if rows.len() < self.rows as usize {
                rows.extend(self.showing(below).await?.0);
            }
            (rows.into_iter().collect(), (0..columns).collect())
        } else {
            self.showing(below).await?
        };
        let (mut children, cells, editor) = try_join!(
            self.headers(&columns, below),
            self.cells(grid(&rows, &columns), below, true),
            self.open_editor()
        )?;
        children.extend(cells.into_iter().chain(editor));
        children.retain(|child| {
            options.hidden || !matches!(child, Child::Read(node) if node.is(States::HIDDEN))
        });
        Ok(Children {
            more: u64::from(self.rows).saturating_sub(rows.len() as u64),
            ..Children::from(children)
        })
    }

    /// Finds the editor that is open on one of its cells. See [`Quirk::UnlistedEditors`].
    async fn open_editor(&self) -> Result<Option<Child>> {
        let focused = self.object.peer.process().focused.lock().clone();
        let focused = focused.filter(|_| self.object.toolkit().has(Quirk::UnlistedEditors));
        let Some(editor) = focused.and_then(|address| self.object.object_at(address)) else {
            return Ok(None);
        };
        // Its parent is the table's viewport.
        let is_own = async {
            let Some(viewport) = editor.parent().await? else {
                return Ok(false);
            };
            Ok(viewport
                .parent()
                .await?
                .is_some_and(|it| it.path == self.object.path))
        };
        match is_own.await {
            Err(Error {
                kind: ErrorKind::Gone,
                ..
            }) => Ok(None),
            is_own => Ok(is_own?.then(|| Child::Unread(editor.address(), None))),
        }
    }

    /// Adds cells to the selection, and leaves the cursor where it is.
    pub async fn add_to_selection(&self, range: CellRange) -> Result<()> {
        let index = |at: CellAddress| {
            let index = u64::from(at.row) * u64::from(self.columns) + u64::from(at.column);
            i32::try_from(index)
                .ok()
                .filter(|_| at.column < self.columns)
        };
        if index(range.last).is_none() {
            return Err(Error::unsupported(
                "the app cannot select cells that far away",
            ));
        }
        for index in range.cells().filter_map(index) {
            actions::send(self.object, SELECTION, "SelectChild", &index).await?;
        }
        Ok(())
    }

    /// Lists the addresses in a block, clipped to the table.
    pub fn block(&self, first: CellAddress, rows: u32, columns: u32) -> Vec<CellAddress> {
        let span = |start: u32, count: u32, end: u32| {
            (start..start.saturating_add(count).min(end)).collect::<Vec<_>>()
        };
        let columns = span(first.column, columns, self.columns);
        let rows = rows.min((MAX_HIDDEN_CELLS / columns.len().max(1)) as u32);
        grid(&span(first.row, rows, self.rows), &columns)
    }

    async fn headers(&self, columns: &[u32], below: Context) -> Result<Vec<Child>> {
        if self.object.toolkit().has(Quirk::InventsListHeader) && self.columns == 1 {
            return Ok(Vec::new());
        }
        // Read the headers as children, which does not leak. They come first, after a corner cell
        // if the rows have headers too.
        let first_child = match self.object.toolkit().has(Quirk::LeaksHeaders) {
            true => {
                let lines = i64::from(self.rows) + 1;
                let count = i64::from(self.object.child_count().await?);
                let fits = |corner: &u32| count == lines * i64::from(self.columns + corner);
                let Some(first) = (0..2).find(fits) else {
                    return Ok(Vec::new());
                };
                Some(first)
            }
            false => None,
        };
        let header = |column: u32| async move {
            let header = match first_child {
                Some(first) => self.object.child((first + column) as i32).await?,
                None => {
                    self.object
                        .related(TABLE, "GetColumnHeader", &(column as i32))
                        .await?
                }
            };
            Ok(match header {
                Some(header) if self.remakes_cells => {
                    let part = Part::Run(column as usize);
                    let (node, name) = try_join!(self.part(&header, part, below), header.name())?;
                    Some(Child::Read(Box::new(Node { name, ..node })))
                }
                header => header.map(|header| Child::Unread(header.address(), None)),
            })
        };
        in_order(columns.to_vec(), header).await
    }

    /// Reads these cells. A sheet's empty cell costs two calls, and is left out unless `keep_empty`
    /// is set.
    pub async fn cells(
        &self,
        addresses: Vec<CellAddress>,
        below: Context,
        keep_empty: bool,
    ) -> Result<Vec<Child>> {
        let cell = |at| async move {
            let Some(cell) = self.object.cell(at).await? else {
                return Ok(None);
            };
            let text: String = match self.is_sheet() {
                true => or_default(cell.get(TEXT, "GetText", &(0, -1)).await)?,
                false if self.remakes_cells => cell.name().await?,
                false => return Ok(Some(Child::Unread(cell.address(), Some(at)))),
            };
            if self.is_sheet() && text.is_empty() && !keep_empty {
                return Ok(None);
            }
            let mut node = self.part(&cell, Part::Cell(at), below).await?;
            node.states.set(States::EDITABLE, self.is_sheet());
            let text: String = text.chars().take(MAX_VALUE_CHARS + 1).collect();
            if node.role == Role::Option {
                node.name = text;
            } else if self.columns == 1 {
                (node.role, node.name) = (Role::TreeItem, text);
            } else {
                (node.role, node.cell) = (Role::Cell, at.to_string());
                node.set_value(&text);
            }
            Ok(Some(Child::Read(Box::new(node))))
        };
        in_order(addresses, cell).await
    }

    /// Builds a node, without its text, for a short-lived object. Its handle refers to the table.
    async fn part(&self, object: &Object, part: Part, below: Context) -> Result<Node> {
        let facts = object.facts().await?;
        let resolved = below.resolve(facts);
        let mapped = mapping::states(facts.native, resolved.role, facts.states);
        let mut states = corrections::states(
            facts.toolkit,
            facts.native,
            resolved.role,
            facts.states,
            mapped,
        );
        states |= resolved.visibility();
        Ok(Node {
            role: resolved.role,
            handle: self.object.handle(part),
            bounds: resolved.bounds,
            states,
            ..Node::default()
        })
    }

    /// Finds the visible rows and columns. Hidden cells have no extents to bisect by, so this
    /// starts from the cells at a few points and works outwards.
    async fn showing(&self, below: Context) -> Result<(Vec<u32>, Vec<u32>)> {
        let Some(area) = below
            .clip
            .filter(|_| !below.hidden && self.rows > 0 && self.columns > 0)
        else {
            return Ok((Vec::new(), (0..self.columns.min(FEW_COLUMNS)).collect()));
        };
        let anchors =
            try_join_all(probes(area).map(|point| self.address_at(below.as_reported(point))))
                .await?;
        let mut anchors: Vec<_> = anchors.into_iter().flatten().collect();
        if anchors.is_empty() {
            anchors.push(CellAddress::default());
        }
        let anchor = anchors[0];
        let columns = if self.columns <= FEW_COLUMNS {
            (0..self.columns).collect()
        } else {
            let starts = anchors.iter().map(|anchor| anchor.column).collect();
            self.visible_around(starts, self.columns, below, |column| CellAddress {
                column,
                ..anchor
            })
            .await?
        };
        let starts = anchors.iter().map(|anchor| anchor.row).collect();
        let rows = self
            .visible_around(starts, self.rows, below, |row| CellAddress {
                row,
                ..anchor
            })
            .await?;
        Ok((rows, columns))
    }

    pub async fn address_at(&self, point: Point) -> Result<Option<CellAddress>> {
        match self.object.child_at(point).await? {
            Some(cell) => self.address_of(&cell).await,
            None => Ok(None),
        }
    }

    pub async fn address_of(&self, cell: &Object) -> Result<Option<CellAddress>> {
        // A sheet's cell is named by its address, and its index overflows far down.
        if self.is_sheet()
            && let Some(Ok(address)) = cell.name().await?.split(' ').next_back().map(str::parse)
        {
            return Ok(Some(address));
        }
        let Some(index @ 0..) = optional(cell.index().await)? else {
            return Ok(None);
        };
        let place = |method| self.object.get::<i32>(TABLE, method, &index);
        let place = optional(try_join!(place("GetRowAtIndex"), place("GetColumnAtIndex")))?;
        let address = place.and_then(|(row, column)| {
            Some(CellAddress {
                row: row.try_into().ok()?,
                column: column.try_into().ok()?,
            })
        });
        Ok(address.filter(|at| at.row < self.rows && at.column < self.columns))
    }

    /// Finds the visible rows or columns around each start, stopping at a whole stride of hidden
    /// ones.
    async fn visible_around(
        &self,
        starts: BTreeSet<u32>,
        end: u32,
        below: Context,
        address: impl Fn(u32) -> CellAddress + Sync,
    ) -> Result<Vec<u32>> {
        let stride = |line: u32| line / STRIDE;
        let lines = |stride: u32| -> Range<u32> {
            stride * STRIDE..(stride * STRIDE).saturating_add(STRIDE).min(end)
        };
        let mut pending: BTreeSet<u32> = starts.into_iter().map(stride).collect();
        let (mut tried, mut showing) = (BTreeSet::new(), BTreeSet::new());
        while !pending.is_empty() && showing.len() < MAX_SHOWING as usize {
            let batch: Vec<u32> = pending.iter().copied().flat_map(lines).collect();
            tried.append(&mut pending);
            let shown =
                try_join_all(batch.iter().map(|&line| self.shows(address(line), below))).await?;
            for (line, _) in batch.into_iter().zip(shown).filter(|(_, shown)| *shown) {
                showing.insert(line);
                let around = [line.saturating_sub(STRIDE / 2), line + STRIDE / 2].map(stride);
                pending.extend(around.into_iter().filter(|stride| !tried.contains(stride)));
            }
        }
        Ok(showing.into_iter().collect())
    }

    async fn shows(&self, at: CellAddress, below: Context) -> Result<bool> {
        let Some(cell) = self.object.cell(at).await? else {
            return Ok(false);
        };
        Ok(cell
            .facts()
            .await
            .is_ok_and(|facts| below.resolve(facts).showing))
    }
}

/// Returns points that hit the first row under a header, a frozen corner, and the part that
/// scrolls.
fn probes(area: Rect) -> impl Iterator<Item = Point> {
    let offsets = [
        (area.width / 2, area.height / 2),
        (6, 6),
        (30, 36),
        (30, area.height - 24),
        (area.width - 24, 36),
    ];
    let point = move |(x, y): (i32, i32)| Point {
        x: area.x.saturating_add(x),
        y: area.y.saturating_add(y),
    };
    offsets
        .into_iter()
        .map(point)
        .filter(move |point| area.contains(*point))
}

fn grid(rows: &[u32], columns: &[u32]) -> Vec<CellAddress> {
    let row = |&row: &u32| {
        columns
            .iter()
            .map(move |&column| CellAddress { row, column })
    };
    rows.iter().flat_map(row).collect()
}

async fn in_order<Key, F: Future<Output = Result<Option<Child>>>>(
    keys: Vec<Key>,
    read: impl Fn(Key) -> F,
) -> Result<Vec<Child>> {
    let cells: Vec<_> = stream::iter(keys)
        .map(read)
        .buffered(CELLS_IN_FLIGHT)
        .try_collect()
        .await?;
    Ok(cells.into_iter().flatten().collect())
}
