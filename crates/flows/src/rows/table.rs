//! Finds the header and the rows in a file that a spreadsheet has saved.

use std::path::Path;

use deskhand_os::files;
use deskhand_tree::text::quote_start;

use super::{delimited, workbook};

pub(super) const MAX_BYTES: u64 = 64 << 20;
pub(super) const MAX_ROWS: usize = 100_000;
pub(super) const MAX_COLUMNS: usize = 1000;

/// A row that is not empty.
#[derive(Clone, Debug, Default)]
pub(super) struct Row {
    /// As a spreadsheet shows it: counted from 1, with the header and the empty rows.
    pub number: usize,
    pub cells: Vec<String>,
    /// Why it cannot be trusted, with the column if only that cell is at fault.
    pub flaws: Vec<(Option<usize>, String)>,
}

impl Row {
    pub fn is_empty(&self) -> bool {
        self.flaws.is_empty() && self.cells.iter().all(|cell| cell.trim().is_empty())
    }

    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }
}

pub(super) struct Table {
    pub header: Row,
    pub rows: Vec<Row>,
    /// The column of each name that was asked for.
    pub columns: Vec<usize>,
    /// That of a text file.
    pub delimiter: Option<u8>,
    /// That of a workbook.
    pub sheet: Option<String>,
}

/// The table that is sought.
#[derive(Clone, Copy)]
pub(super) struct Wanted<'a> {
    /// Of its columns.
    pub names: &'a [String],
    pub sheet: Option<&'a str>,
    /// One of those columns holds a secret, so no row may be quoted that could be data.
    pub has_secret: bool,
}

/// Reads the table whose header has the wanted names. The error is the cause, without the file's name.
pub(super) fn read(file: &Path, wanted: &Wanted<'_>) -> Result<Table, String> {
    let bytes = files::read(file, MAX_BYTES).map_err(|error| error.to_string())?;
    let table = match &bytes[..] {
        [b'P', b'K', 3, 4, ..] => workbook::read(bytes, wanted)?,
        [0xd0, 0xcf, 0x11, 0xe0, ..] => {
            return Err("it is an .xls file, or has a password; save it as .xlsx or CSV".into());
        }
        _ if wanted.sheet.is_some() => return Err("it is a text file, which has no --sheet".into()),
        _ => delimited::read(&bytes, wanted)?,
    };
    match table.rows.is_empty() {
        true => Err(format!(
            "it has no rows below its header, row {}",
            table.header.number
        )),
        false => Ok(table),
    }
}

pub(super) fn too_many_rows() -> String {
    format!("it has more than {MAX_ROWS} rows; split it")
}

pub(super) fn too_many_columns(row: usize) -> String {
    format!("row {row} has more than {MAX_COLUMNS} columns")
}

/// The row that is most like the header.
#[derive(Default)]
pub(super) struct Heading {
    /// Its index among the rows.
    pub at: usize,
    pub row: Row,
    /// The names that it has no column for.
    pub missing: Vec<String>,
}

impl Heading {
    /// The header is among this many of the first rows that are not empty.
    pub const MAX_ROWS: usize = 50;

    /// Takes rows until one has all the names. A title that is one of the names does not count, where
    /// the row below it has that name and more.
    pub fn find(rows: impl Iterator<Item = Row>, names: &[String]) -> Self {
        let mut best = Self {
            missing: names.to_vec(),
            ..Self::default()
        };
        for (at, row) in rows.take(Self::MAX_ROWS).enumerate() {
            let lacks = |name: &&String| columns_named(&row, name).is_empty();
            let missing = Vec::from_iter(names.iter().filter(lacks).cloned());
            let here = Self { at, row, missing };
            let is_better = here.rank() > best.rank();
            if best.missing.is_empty() && !(is_better && best.width() == 1) {
                break;
            } else if is_better {
                best = here;
            }
        }
        best
    }

    fn width(&self) -> usize {
        (self.row.cells.iter().filter(|it| !it.trim().is_empty())).count()
    }

    /// Orders headings from the worst to the best.
    pub fn rank(&self) -> (std::cmp::Reverse<usize>, usize) {
        (std::cmp::Reverse(self.missing.len()), self.width())
    }

    /// Says which columns are missing.
    fn complaint(&self, wanted: &Wanted<'_>) -> String {
        let Some(first) = self.missing.first() else {
            return String::new();
        };
        let named = self.row.cells.iter().filter(|it| !it.trim().is_empty());
        let named = Vec::from_iter(named.take(20).map(|it| quote_start(it, 40)));
        let seen = match named.is_empty() {
            true => "it is empty".to_owned(),
            _ if wanted.has_secret && self.missing.len() == wanted.names.len() => {
                "no row is a header".to_owned()
            }
            false => format!("row {} has {}", self.row.number, named.join(", ")),
        };
        format!(
            "it has no column for {}; {seen}. Name a column so, or give all rows one value with --set {first}=VALUE",
            self.missing.join(", ")
        )
    }

    /// Makes the table of this heading and the rows below it.
    pub fn into_table(self, mut rows: Vec<Row>, wanted: &Wanted<'_>) -> Result<Table, String> {
        if !self.missing.is_empty() {
            return Err(self.complaint(wanted));
        }
        let header = self.row;
        let column = |name: &String| match columns_named(&header, name)[..] {
            [only] => Ok(only),
            _ => Err(format!(
                "row {} has several columns for {name}; rename all but one",
                header.number
            )),
        };
        let columns = wanted
            .names
            .iter()
            .map(column)
            .collect::<Result<Vec<_>, _>>()?;
        rows.drain(..=self.at);
        for row in &mut rows {
            row.flaws
                .retain(|(column, _)| column.is_none_or(|it| columns.contains(&it)));
            if (0..header.cells.len()).all(|at| row.cell(at) == header.cell(at)) {
                row.flaws.push((None, "it repeats the header".into()));
            }
        }
        Ok(Table {
            header,
            rows,
            columns,
            delimiter: None,
            sheet: None,
        })
    }
}

/// The columns of that name in any letter case, or else those that differ from it only in spaces and
/// punctuation, as "First name" does from `first_name`.
fn columns_named(header: &Row, name: &str) -> Vec<usize> {
    let exact: fn(&str) -> String = |text| text.trim().to_lowercase();
    let loose: fn(&str) -> String = |text| {
        text.to_lowercase()
            .replace(|c: char| !c.is_alphanumeric(), "")
    };
    let found = [exact, loose].into_iter().map(|form| {
        let wanted = form(name);
        let is_it = |at: &usize| !wanted.is_empty() && form(header.cell(*at)) == wanted;
        Vec::from_iter((0..header.cells.len()).filter(is_it))
    });
    found
        .into_iter()
        .find(|it| !it.is_empty())
        .unwrap_or_default()
}

#[cfg(test)]
mod tests;
