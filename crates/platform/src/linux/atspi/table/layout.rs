//! Finds a spreadsheet's hidden rows and columns, and its merged cells.

use atspi_common::State;
use deskhand_tree::{CellAddress, CellRange};
use futures_util::{StreamExt, TryStreamExt, stream};
use tokio::try_join;

use super::{CELLS_IN_FLIGHT, Table, probes};
use crate::{
    CellLayout, Result,
    linux::atspi::object::{TABLE, or_default},
};

impl Table<'_> {
    pub async fn layout(&self, range: CellRange, with_merged: bool) -> Result<CellLayout> {
        // A cell is hidden by its row or by its column, so each is tried where the other shows.
        let CellAddress { row, column } = self.cell_in_view().await?.unwrap_or(range.first);
        let rows = (range.first.row..=range.last.row).map(|row| CellAddress { row, column });
        let columns =
            (range.first.column..=range.last.column).map(|column| CellAddress { row, column });
        let hidden = |at| async move { Ok(self.is_hidden(at).await?.then_some(at)) };
        let cells = match with_merged {
            true => range.cells().collect(),
            false => Vec::new(),
        };
        let (rows, columns, merged) = try_join!(
            find_all(rows.collect(), hidden),
            find_all(columns.collect(), hidden),
            find_all(cells, |at| self.merged_from(at))
        )?;
        Ok(CellLayout {
            hidden_rows: rows.iter().map(|at| at.row).collect(),
            hidden_columns: columns.iter().map(|at| at.column).collect(),
            merged,
        })
    }

    async fn cell_in_view(&self) -> Result<Option<CellAddress>> {
        let area = self.object.extents().await?.unwrap_or_default();
        for point in Vec::from_iter(probes(area)) {
            if let Some(at) = self.address_at(point).await?
                && !self.is_hidden(at).await?
            {
                return Ok(Some(at));
            }
        }
        Ok(None)
    }

    /// A cell that is only scrolled away still counts as visible.
    async fn is_hidden(&self, at: CellAddress) -> Result<bool> {
        Ok(match self.object.cell(at).await? {
            Some(cell) => !cell.states().await?.has(State::Visible),
            None => false,
        })
    }

    /// The merged cell that starts here, if one does. The cells that it covers do not tell of it.
    async fn merged_from(&self, at: CellAddress) -> Result<Option<CellRange>> {
        let extent = |method| async move {
            let place = (at.row as i32, at.column as i32);
            let count: i32 = or_default(self.object.get(TABLE, method, &place).await)?;
            Ok::<_, crate::Error>(count.max(1) as u32)
        };
        let (rows, columns) = try_join!(extent("GetRowExtentAt"), extent("GetColumnExtentAt"))?;
        Ok(Some(CellRange::sized(at, rows, columns)).filter(|it| it.size() > 1))
    }
}

async fn find_all<T, F: Future<Output = Result<Option<T>>>>(
    cells: Vec<CellAddress>,
    find: impl Fn(CellAddress) -> F,
) -> Result<Vec<T>> {
    let found = stream::iter(cells).map(find).buffered(CELLS_IN_FLIGHT);
    let found: Vec<_> = found.try_collect().await?;
    Ok(found.into_iter().flatten().collect())
}
