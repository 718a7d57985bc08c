//! Tables and long lists. An app builds a row that is scrolled away when it is first read, at up
//! to 100 times the cost of one that shows.

use std::collections::HashSet;

use deskhand_tree::{CellAddress, Node, Omission, Rect, Role};

use super::{
    Mac,
    context::Context,
    element::{Element, Result},
    value::{Attributes, Batch},
    walk::Walk,
};
use crate::{Budget, Deadline, Error, Tree};

pub const OF_COLLECTIONS: &[&str] = &["AXVisibleRows", "AXVisibleChildren", "AXHeader"];

/// Fewer items than this cost less to read than to search.
const LONG: usize = 100;

/// How deep in a cell its text is looked for.
const CELL_DEPTH: usize = 8;

pub struct Rows {
    /// Each with whether it is scrolled away.
    pub children: Vec<(Element, bool)>,
    pub unread: usize,
}

/// Lists the header and the rows to read. `None` unless this is a collection that reports its
/// visible rows.
pub fn rows(table: &Element, found: &Attributes, budget: Budget) -> Result<Option<Rows>> {
    let (all, visible) = match found.role() {
        "AXTable" | "AXOutline" => ("AXRows", found["AXVisibleRows"].elements()),
        "AXList" | "AXGrid" => ("AXChildren", found["AXVisibleChildren"].elements()),
        _ => return Ok(None),
    };
    // Web engines call every row visible.
    if visible.is_empty() || (visible.len() > 4 * LONG && !budget.hidden) {
        return Ok(None);
    }
    let total = table.count(all)?;
    let mut rows = Vec::new();
    if budget.hidden && total > visible.len() {
        rows = table.page(all, 0, total.min(budget.max_elements))?;
    }
    let paged: HashSet<_> = rows.iter().cloned().collect();
    rows.extend(visible.iter().filter(|row| !paged.contains(row)).cloned());
    let unread = total.saturating_sub(rows.len());
    let showing: HashSet<_> = visible.iter().collect();
    let header = found["AXHeader"].element().map(|h| (h.clone(), false));
    let rows = rows.into_iter().map(|row| {
        let away = !showing.contains(&row);
        (row, away)
    });
    let children = header.into_iter().chain(rows).collect();
    Ok(Some(Rows { children, unread }))
}

/// Finds the items of a long collection that lie between the top and the bottom of `clip`, by
/// bisection.
pub fn showing_run(role: Role, items: &[Element], clip: Rect) -> Result<&[Element]> {
    if items.len() < LONG || !matches!(role, Role::Table | Role::Tree | Role::List) {
        return Ok(items);
    }
    let batch = Batch::new(&["AXPosition", "AXSize"]);
    let first_where = |from: usize, holds: &dyn Fn(Rect) -> bool| -> Result<Option<usize>> {
        let (mut low, mut high) = (from, items.len());
        while low < high {
            let middle = low.midpoint(high);
            match items[middle].get_batch(&batch)?.bounds() {
                Some(bounds) if holds(bounds) => high = middle,
                Some(_) => low = middle + 1,
                None => return Ok(None),
            }
        }
        Ok(Some(low))
    };
    let Some(start) = first_where(0, &|item| item.bottom() > clip.y)? else {
        return Ok(items);
    };
    let end = first_where(start, &|item| item.y >= clip.bottom())?;
    Ok(end.map_or(items, |end| &items[start..end]))
}

impl Mac {
    pub(super) fn read_cells(
        &self,
        (pid, table): (u32, &Element),
        first: CellAddress,
        (rows, columns): (u32, u32),
        budget: Budget,
        deadline: &Deadline,
    ) -> Result<Tree> {
        let context = Context::of(table, deadline)?;
        let alone = Budget {
            max_depth: 0,
            hidden: false,
            ..budget
        };
        let mut tree = Walk::new(self, pid, alone, deadline).element(table, context)?;
        tree.omitted.clear();
        if !matches!(tree.root.role, Role::Table | Role::Tree) {
            return Err(Error::unsupported("the element is not a table").into());
        }
        let in_row = Context {
            parent: Role::Row,
            ..context.inside(&tree.root)
        };
        let in_cell = Budget {
            hidden: true,
            max_depth: CELL_DEPTH,
            ..budget
        };
        let (total, limit) = (table.count("AXRows")?, budget.max_elements);
        let page = table.page("AXRows", first.row as usize, rows as usize)?;
        let mut next_row = first.row;
        for row in page {
            if tree.root.children.len() >= limit {
                tree.omitted.push(Omission::MaxElements { limit });
                break;
            }
            let cells = row.page("AXChildren", first.column as usize, columns as usize)?;
            let mut nodes = Vec::new();
            for (column, cell) in (first.column..).zip(cells) {
                if deadline.remaining().is_zero() {
                    break;
                }
                let read = Walk::new(self, pid, in_cell, deadline).element(&cell, in_row)?;
                let (mut node, row) = (read.root, next_row);
                node.cell = CellAddress { row, column }.to_string();
                if node.value.is_empty() {
                    node.set_value(&contents(&node));
                }
                nodes.push(node);
            }
            // The row may be incomplete, so it is left for the next page.
            if deadline.remaining().is_zero() {
                tree.omitted.push(Omission::Timeout);
                break;
            }
            tree.root.children.extend(nodes);
            next_row += 1;
        }
        tree.root.more = total.saturating_sub(next_row as usize) as u64;
        Ok(tree)
    }
}

/// Collects a cell's text, which AppKit keeps in the views inside it.
fn contents(cell: &Node) -> String {
    let texts = cell.walk().filter_map(|node| match node.role {
        _ if !node.value.is_empty() => Some(node.value.as_str()),
        Role::Text => Some(node.name.as_str()),
        _ => None,
    });
    let text = texts.collect::<Vec<_>>().join(" ");
    if text.is_empty() {
        cell.name.clone()
    } else {
        text
    }
}
