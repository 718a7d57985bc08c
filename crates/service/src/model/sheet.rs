//! A spreadsheet's cells as targets, and what `set` puts into them.

use deskhand_desktop::{Code, Error, Result};
use deskhand_platform::CellLayout;
use deskhand_tree::{CellAddress, CellRange, Node, Role, States};

use super::{focus::is_in_page, target::Target};

/// The most cells that one `set` fills.
const MAX_FILLED: u64 = 20_000;
/// How many rows above a fill, and columns before it, are searched for the start of a merged cell.
const MERGED_REACH: u32 = 24;
/// The most cells that this takes on each side. It shortens the reach along a long edge.
const MERGED_SEARCH: u32 = 2400;

/// Whether it is a spreadsheet's cell. Outside a page, only those say that they are editable.
pub fn is_in_sheet(target: &Target) -> bool {
    let node = target.node();
    node.role == Role::Cell && node.is(States::EDITABLE) && !is_in_page(target)
}

/// The cell or the cells of a spreadsheet that a target stands for.
pub fn sheet_range(target: &Target) -> Option<CellRange> {
    target
        .node()
        .cell
        .parse()
        .ok()
        .filter(|_| is_in_sheet(target))
}

/// Whether an element stands for several cells. Its handle is then that of the first.
pub fn is_range(node: &Node) -> bool {
    node.cell.contains(':')
}

/// The table that a cell is in.
pub fn table_of(cell: &Target) -> Target {
    let depth = cell.lineage().iter().rposition(|it| it.role == Role::Table);
    Target::new(
        &cell.view,
        cell.path[..depth.unwrap_or(cell.path.len())].to_vec(),
    )
}

/// What `set` puts into the cells of a spreadsheet.
pub struct Fill<'a> {
    pub range: CellRange,
    pub contents: Contents<'a>,
}

pub enum Contents<'a> {
    /// One entry for all cells. The app adjusts a formula's references for each.
    Same(&'a str),
    /// Rows of entries. A short row leaves the cells after it as they are.
    Block(Vec<Vec<&'a str>>),
}

impl<'a> Fill<'a> {
    /// `None` unless the target is in a spreadsheet, and the value is for several cells.
    pub fn of(target: &Target, value: &'a str) -> Result<Option<Self>> {
        let range = sheet_range(target).filter(|it| it.size() > 1 || value.contains(['\n', '\t']));
        range.map(|range| Self::new(range, value)).transpose()
    }

    /// The same, and also a formula for one cell: all entries whose results are worth telling.
    pub fn with_results(target: &Target, value: &'a str) -> Option<Self> {
        let fill = Self::new(sheet_range(target)?, value).ok()?;
        (fill.range.size() > 1 || value.starts_with('=')).then_some(fill)
    }

    pub fn new(asked: CellRange, value: &'a str) -> Result<Self> {
        let rows = Vec::from_iter(value.lines().map(|line| Vec::from_iter(line.split('\t'))));
        let width = rows.iter().map(Vec::len).max().unwrap_or(1);
        let count = |number: usize| u32::try_from(number).unwrap_or(u32::MAX);
        let block = CellRange::sized(asked.first, count(rows.len()), count(width));
        let (range, contents) = match block.size() {
            1 => (asked, Contents::Same(value.trim_end_matches('\n'))),
            _ if rows.iter().flatten().any(|it| it.contains('\r')) => {
                return Err(Error::invalid(
                    "a block's rows must be parted by line feeds, and this one has a lone carriage return",
                ));
            }
            _ if asked.size() == 1 || asked == block => (block, Contents::Block(rows)),
            _ => {
                return Err(Error::invalid(format!(
                    "the value's rows and columns would fill {block}, not {asked}. Name only the first cell, or give one entry for all"
                )));
            }
        };
        if range.size() > MAX_FILLED {
            return Err(Error::invalid(format!(
                "set fills at most {MAX_FILLED} cells at a time, and {range} has more. Name its first and last cell, as in D2:D65"
            )));
        }
        Ok(Self { range, contents })
    }

    /// Its range, and the cells before it in which a merged cell that reaches into it may start.
    pub fn with_margin(&self) -> CellRange {
        let CellRange { first, last } = self.range;
        let reach = |edge: u32| (MERGED_SEARCH / edge).clamp(1, MERGED_REACH);
        let first = CellAddress {
            row: first.row.saturating_sub(reach(self.range.columns())),
            column: first.column.saturating_sub(reach(self.range.rows())),
        };
        CellRange { first, last }
    }

    /// Refuses to put an entry where nobody would see it. One entry for a whole range may pass over
    /// hidden cells, as a person's does.
    pub fn check(&self, layout: &CellLayout) -> Result<()> {
        let refuse = |why: String| Err(Error::new(Code::Unsupported, why));
        let mut cells = self.range.cells().filter(|at| self.entry(*at).is_some());
        if matches!(self.contents, Contents::Block(_))
            && let Some(cell) = cells.find(|at| layout.hides(*at))
        {
            return refuse(format!(
                "nothing was entered, since the block would overwrite {cell}, which is hidden or filtered out. Show all rows and columns of {}, or set the parts that show one by one",
                self.range
            ));
        }
        let filled = self
            .range
            .cells()
            .filter(|at| self.entry(*at).is_some_and(|it| !it.is_empty()));
        for cell in filled {
            let covers = |it: &&CellRange| it.contains(cell) && it.first != cell;
            if let Some(merged) = layout.merged.iter().find(covers) {
                return refuse(format!(
                    "nothing was entered, since {cell} is part of the merged cell {merged}, which shows only {}. Leave {cell} out, or unmerge them",
                    merged.first
                ));
            }
        }
        Ok(())
    }

    /// What goes into a cell, if anything does.
    pub fn entry(&self, cell: CellAddress) -> Option<&'a str> {
        let first = Some(self.range.first).filter(|_| self.range.contains(cell))?;
        match &self.contents {
            Contents::Same(entry) => Some(entry),
            Contents::Block(rows) => {
                let row = rows.get((cell.row - first.row) as usize)?;
                row.get((cell.column - first.column) as usize).copied()
            }
        }
    }
}

/// Whether a cell with this entry could show this text. Formats and formulas leave much open.
pub fn may_show(entry: &str, shown: &str) -> bool {
    let has_digit = |text: &str| text.contains(|c: char| c.is_ascii_digit());
    match (entry.parse::<f64>(), shown.parse::<f64>()) {
        (Ok(entry), Ok(shown)) => (entry - shown).abs() < 1.0,
        _ if entry.starts_with('=') => true,
        _ if !entry.starts_with(char::is_alphabetic) && has_digit(entry) => !shown.is_empty(),
        _ => entry.trim_start_matches('\'').eq_ignore_ascii_case(shown),
    }
}

/// Whether a cell shows an error, such as `#NAME?` or `Err:502`. `###` is only a narrow column.
pub fn is_error(shown: &str) -> bool {
    let is_named = |name: &str| {
        name.starts_with(|c: char| c.is_uppercase())
            && !name.contains(char::is_lowercase)
            && (name.ends_with(['!', '?']) || name == "N/A")
    };
    shown.strip_prefix('#').is_some_and(is_named)
        || shown
            .strip_prefix("Err:")
            .is_some_and(|code| code.parse::<u16>().is_ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filled(range: &str, value: &str) -> Option<String> {
        let fill = Fill::new(range.parse().unwrap(), value).ok()?;
        Some(fill.range.to_string())
    }

    #[test]
    fn a_block_must_start_at_a_cell_or_fit_its_range() {
        assert_eq!(filled("B2", "a\tb\nc\n").unwrap(), "B2:C3");
        assert_eq!(filled("B2:C3", "a\tb\nc\td").unwrap(), "B2:C3");
        assert_eq!(filled("B2:C9", "=A2").unwrap(), "B2:C9");
        assert_eq!(filled("B2:C9", "a\tb"), None);
        assert_eq!(filled("D:D", "1"), None);
    }

    #[test]
    fn no_entry_goes_where_it_would_not_show() {
        let layout = CellLayout {
            hidden_rows: [4].into(),
            hidden_columns: [3].into(),
            merged: vec!["A1:B2".parse().unwrap()],
        };
        let passes = |range: &str, value| {
            let fill = Fill::new(range.parse().unwrap(), value).unwrap();
            fill.check(&layout).is_ok()
        };
        assert!(!passes("A4", "a\nb") && !passes("C3", "a\t"));
        assert!(!passes("B2", "a") && !passes("A1:A3", "a") && !passes("A1", "a\tb"));
        assert!(passes("A1", "a") && passes("A1", "a\t\tc") && passes("A1:C3", ""));
        assert!(passes("A3:A9", "a"));
    }

    #[test]
    fn errors_are_told_from_text() {
        assert!(
            ["#NAME?", "#DIV/0!", "#N/A", "Err:502"]
                .into_iter()
                .all(is_error)
        );
        assert!(
            !["###", "#1", "#FF0000", "#Wow!", "Err: none"]
                .into_iter()
                .any(is_error)
        );
    }
}
