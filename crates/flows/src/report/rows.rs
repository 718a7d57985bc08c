//! The part of a report that tells of rows.

use std::{fmt, path::PathBuf};

use deskhand_desktop::{Code, Error, Outcome};
use deskhand_tree::text::{escape_controls, quote_unless_plain};
use serde::{Deserialize, Serialize};

use super::Report;
use crate::Values;

/// How many rows a message names.
const MAX_LISTED: usize = 20;

/// What has become of one row, in this run or an earlier one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RowReport {
    /// Its number, as a spreadsheet shows it.
    pub row: usize,
    pub status: RowStatus,
    pub seconds: f64,
    /// What `save_as` has kept.
    #[serde(default, skip_serializing_if = "Values::is_empty")]
    pub saved: Values,
    /// Why it is not done, or who has said that it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RowStatus {
    Done,
    /// It may be entered, in whole or in part. It is not run again until the user decides.
    Unknown,
    /// It was begun, and no step that may commit it was sent.
    Stopped,
    /// The user has left it out.
    Skipped,
    Waiting,
}

impl RowStatus {
    const ALL: [Self; 5] = [
        Self::Done,
        Self::Unknown,
        Self::Stopped,
        Self::Skipped,
        Self::Waiting,
    ];

    /// Whether a run enters it without asking.
    pub fn is_to_do(self) -> bool {
        matches!(self, Self::Stopped | Self::Waiting)
    }

    pub fn is_settled(self) -> bool {
        matches!(self, Self::Done | Self::Skipped)
    }
}

impl fmt::Display for RowStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl RowReport {
    pub(crate) fn new(row: usize, status: RowStatus) -> Self {
        Self {
            row,
            status,
            seconds: 0.0,
            saved: Values::new(),
            message: None,
        }
    }

    /// Whether it was begun and has not passed.
    pub(crate) fn is_open(&self) -> bool {
        matches!(self.status, RowStatus::Unknown | RowStatus::Stopped)
    }

    pub(crate) fn may_be_entered(&self) -> bool {
        matches!(self.status, RowStatus::Done | RowStatus::Unknown)
    }

    /// The row after the user has given it this status.
    pub(crate) fn decided(self, status: RowStatus) -> Self {
        match status {
            RowStatus::Done => Self {
                status,
                message: Some("marked as done with --done".into()),
                ..self
            },
            _ => Self::new(self.row, status),
        }
    }
}

/// Such as "row 3" or "rows 3, 7".
pub(crate) fn row_list(numbers: &[usize]) -> String {
    let listed = Vec::from_iter(numbers.iter().take(MAX_LISTED).map(usize::to_string)).join(", ");
    match numbers.len() {
        1 => format!("row {listed}"),
        ..=MAX_LISTED => format!("rows {listed}"),
        count => format!("rows {listed} and {} more", count - MAX_LISTED),
    }
}

impl Report {
    /// Makes it the report of these rows, which has passed only if none of them is open.
    pub(crate) fn with_rows(mut self, file: PathBuf, rows: Vec<RowReport>) -> Self {
        (self.rows_file, self.rows) = (Some(file), rows);
        // A value belongs to its row.
        (self.steps.iter_mut()).for_each(|step| step.saved = None);
        let unknown = Vec::from_iter(self.rows_with(RowStatus::Unknown).map(|it| it.row));
        if self.error.is_none() && !unknown.is_empty() {
            let message = format!("the outcome of {} is unknown", row_list(&unknown));
            self.error = Some(Error::new(Code::Failed, message).with_outcome(Outcome::Unknown));
        }
        self.passed = self.error.is_none();
        self
    }

    pub fn rows_with(&self, status: RowStatus) -> impl Iterator<Item = &RowReport> {
        self.rows.iter().filter(move |it| it.status == status)
    }

    /// Counts the rows by their status, in one line.
    pub(super) fn rows_summary(&self) -> String {
        let counts = RowStatus::ALL.into_iter().filter_map(|status| {
            let count = self.rows_with(status).count();
            (count > 0 || status == RowStatus::Done).then(|| format!("{count} {status}"))
        });
        let (name, total) = (quote_unless_plain(&self.name), self.rows.len());
        let noun = if total == 1 { "row" } else { "rows" };
        let counts = Vec::from_iter(counts).join(", ");
        format!("{name}, {total} {noun} in {:.1} s: {counts}", self.seconds)
    }

    /// The rows that are open, the counts, and how to go on.
    pub(super) fn write_rows(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut is_told = false;
        for row in self.rows.iter().filter(|it| it.is_open()).take(MAX_LISTED) {
            let message = row.message.as_deref().unwrap_or_default();
            let lines = Vec::from_iter(message.lines().map(escape_controls));
            writeln!(
                f,
                "row {} is {}: {}",
                row.row,
                row.status,
                lines.join("\n  ")
            )?;
            is_told |= (self.error.as_ref()).is_some_and(|it| message.starts_with(&it.message));
        }
        let is_news = |it: &&Error| it.outcome != Outcome::Unknown && !is_told;
        match self.error.as_ref().filter(is_news) {
            Some(error) if error.code == Code::Stopped => writeln!(f, "The run was stopped.")?,
            Some(error) => writeln!(f, "{error}")?,
            None => {}
        }
        f.write_str(&self.rows_summary())?;
        if let Some(RowReport { row, .. }) = self.rows_with(RowStatus::Unknown).next() {
            write!(
                f,
                "\nLook for row {row} in the app. Then add --resume --done {row} if it is there, \
                 or --resume --retry {row} if it is not."
            )?;
        }
        if self.rows.iter().any(|it| it.status.is_to_do()) {
            f.write_str("\nTo go on, put the app back to where a row starts, and add --resume.")?;
        }
        match self.rows_with(RowStatus::Stopped).next() {
            Some(RowReport { row, .. }) => write!(f, " --skip {row} leaves that row out."),
            None => Ok(()),
        }
    }
}
