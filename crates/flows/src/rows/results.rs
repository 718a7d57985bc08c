//! The file of `--out`: each row with its status and saved values, as CSV that a spreadsheet will not run.

use std::{
    fs::{self, File},
    io::Write,
    path::{Path, PathBuf},
};

use deskhand_desktop::{Error, Result};

use super::Rows;
use crate::{Plan, RowReport, cells::looks_like_formula};

/// It grows row by row, so that it is true as far as it goes if the run is killed.
pub(super) struct Results {
    path: PathBuf,
    writer: csv::Writer<File>,
    saved: Vec<String>,
}

impl Results {
    pub fn create(path: &Path, plan: &Plan, rows: &Rows) -> Result<Self> {
        let extension = path
            .extension()
            .unwrap_or_default()
            .to_string_lossy()
            .to_lowercase();
        if fs::canonicalize(path).is_ok_and(|it| it == rows.file()) {
            return Err(Error::invalid(
                "--out names the file of the rows; choose another",
            ));
        } else if ["xlsx", "xls", "ods", "toml", "json"].contains(&extension.as_str()) {
            return Err(Error::invalid(
                "--out writes CSV; name a file that ends in .csv",
            ));
        }
        let create = || {
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            let mut file = File::create(path)?;
            // Excel takes a file without a byte-order mark for one in the system's old encoding.
            file.write_all("\u{feff}".as_bytes()).map(|()| file)
        };
        let delimiter = match extension.as_str() {
            "tsv" => b'\t',
            _ => rows.table.delimiter.unwrap_or(b','),
        };
        let mut results = Self {
            writer: csv::WriterBuilder::new()
                .delimiter(delimiter)
                .terminator(csv::Terminator::CRLF)
                // A spreadsheet that splits at another separator then finds no formula either.
                .quote_style(csv::QuoteStyle::Always)
                .from_writer(create().map_err(|error| unwritable(path, error))?),
            path: path.to_owned(),
            saved: plan.saved_names(),
        };
        let mut header = Vec::from_iter(
            rows.table
                .header
                .cells
                .iter()
                .map(|it| it.trim().to_owned()),
        );
        let own = ["row", "status"]
            .into_iter()
            .chain(results.saved.iter().map(String::as_str));
        for name in own.chain(["message"]) {
            let is_taken = header
                .iter()
                .any(|it| it.to_lowercase() == name.to_lowercase());
            header.push(if is_taken {
                format!("flow {name}")
            } else {
                name.to_owned()
            });
        }
        results.write(header.iter().map(String::as_str))?;
        Ok(results)
    }

    pub fn add(&mut self, rows: &Rows, index: usize, result: &RowReport) -> Result<()> {
        let row = &rows.table.rows[index];
        let given = (0..rows.table.header.cells.len()).map(|at| {
            if rows.secret_columns.contains(&at) {
                ""
            } else {
                row.cell(at)
            }
        });
        let (number, status) = (result.row.to_string(), result.status.to_string());
        let saved = self
            .saved
            .iter()
            .map(|name| result.saved.get(name).map_or("", String::as_str));
        let saved = Vec::from_iter(saved);
        let message = result.message.as_deref().unwrap_or_default();
        self.write(
            given
                .chain([&number[..], &status])
                .chain(saved)
                .chain([message]),
        )
    }

    fn write<'a>(&mut self, cells: impl Iterator<Item = &'a str>) -> Result<()> {
        let as_text = |cell: &str| match looks_like_formula(cell) {
            true => format!("'{cell}"),
            false => cell.to_owned(),
        };
        let written = self.writer.write_record(cells.map(as_text));
        (written
            .map_err(std::io::Error::from)
            .and_then(|()| self.writer.flush()))
        .map_err(|error| unwritable(&self.path, error))
    }
}

fn unwritable(path: &Path, error: std::io::Error) -> Error {
    Error::failed(format!("cannot write {}: {error}", path.display()))
}
