//! Decides from earlier runs, and from what the user says, which rows are still to be entered.

use std::collections::HashSet;

use deskhand_desktop::{Error, Result};

use super::{RowOptions, Rows, journal::History};
use crate::{RowReport, RowStatus, report::row_list};

/// What to do about earlier runs of the same flow on the same file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Start {
    /// Refuse to run if there are any.
    #[default]
    Fresh,
    Resume,
    /// Forget them, and enter every row.
    Restart,
}

/// What the user says of rows, by their numbers. None of it touches a row that is known to be entered,
/// so a command can be repeated.
#[derive(Clone, Debug, Default)]
pub struct Decisions {
    /// These are not in the app, and are to be entered.
    pub retry: Vec<usize>,
    /// These are in the app.
    pub done: Vec<usize>,
    /// These are to be left out.
    pub skip: Vec<usize>,
}

impl Decisions {
    fn all(&self) -> impl Iterator<Item = (usize, RowStatus)> {
        let statuses = [RowStatus::Waiting, RowStatus::Done, RowStatus::Skipped];
        let lists = [&self.retry, &self.done, &self.skip]
            .into_iter()
            .zip(statuses);
        lists.flat_map(|(rows, status)| rows.iter().map(move |row| (*row, status)))
    }

    fn of(&self, row: usize) -> Option<RowStatus> {
        self.all().find(|it| it.0 == row).map(|it| it.1)
    }

    fn check(&self, rows: &Rows) -> Result<()> {
        for (row, status) in self.all() {
            if self.of(row) != Some(status) {
                return Err(Error::invalid(format!(
                    "row {row} is given two decisions; keep one"
                )));
            } else if (0..rows.count()).all(|index| rows.number(index) != row) {
                let (first, last) = (rows.number(0), rows.number(rows.count() - 1));
                return Err(Error::invalid(format!(
                    "there is no row {row} to enter. Rows have the numbers that a spreadsheet shows, here {first} to {last}"
                )));
            }
        }
        Ok(())
    }
}

/// How the rows stand as a run begins.
#[derive(Debug, Default)]
pub(super) struct Outlook {
    /// This shard's rows, each with its index.
    pub states: Vec<(usize, RowReport)>,
    /// The journal starts anew.
    pub clears: bool,
    /// What the journal must be told, by the rows' keys.
    pub changes: Vec<(String, RowReport)>,
    /// The index of a row that may still stand half entered in the form.
    pub unfinished: Option<usize>,
}

pub(super) fn decide(rows: &Rows, mut history: History, asked: &RowOptions) -> Result<Outlook> {
    asked.decisions.check(rows)?;
    let own = Vec::from_iter(asked.shard.of_items(0..rows.count()));
    let mut unfinished = history.unfinished.iter().rev();
    let mut outlook = Outlook {
        unfinished: unfinished.find_map(|key| own.iter().copied().find(|it| rows.key(*it) == key)),
        ..Outlook::default()
    };
    let keys = HashSet::<_>::from_iter((0..rows.count()).map(|index| rows.key(index)));
    let gone = Vec::from_iter(
        history
            .rows
            .extract_if(|key, _| !keys.contains(key.as_str())),
    );
    // A file that is written anew each day has none of the rows of yesterday's finished run. Nor has
    // the same file, if the flow now takes other columns.
    let is_new_file = asked.start == Start::Fresh
        && history.is_finished
        && history.rows.is_empty()
        && gone.iter().all(|(key, _)| rows.has_columns_of(key));
    let starts_over = asked.start == Start::Restart || is_new_file;
    if !starts_over {
        check_gone(&gone, &asked.decisions)?;
    }
    outlook.clears = starts_over && asked.shard.is_whole();
    let forget =
        |(key, row): (String, RowReport)| (key, RowReport::new(row.row, RowStatus::Waiting));
    (outlook.changes).extend(gone.into_iter().filter(|_| !outlook.clears).map(forget));

    let mut begun = Vec::new();
    for index in own {
        let (key, number) = (rows.key(index), rows.number(index));
        let earlier = history.rows.remove(key);
        let known = (earlier.as_ref().filter(|_| !outlook.clears)).map(|it| (it.status, it.row));
        let earlier = earlier.filter(|_| !starts_over);
        if let Some(old) = earlier
            .as_ref()
            .filter(|it| it.is_open() && it.row != number)
            && asked.decisions.of(old.row).is_some()
            && asked.decisions.of(number).is_none()
        {
            return Err(Error::invalid(format!(
                "the file has changed, and what was row {} is now row {number}. Nothing was sent; use the new number",
                old.row
            )));
        }
        begun.extend(earlier.as_ref().map(|it| it.status));
        let mut state = earlier.unwrap_or(RowReport::new(number, RowStatus::Waiting));
        state.row = number;
        if let Some(status) = asked
            .decisions
            .of(number)
            .filter(|_| state.status != RowStatus::Done)
        {
            state = state.decided(status);
        }
        if (state.status, number) != known.unwrap_or((RowStatus::Waiting, number)) {
            outlook.changes.push((key.to_owned(), state.clone()));
        }
        outlook.states.push((index, state));
    }
    match asked.start == Start::Fresh && !begun.is_empty() {
        true => Err(already_begun(&begun, outlook.states.len())),
        false => Ok(outlook),
    }
}

/// A copy of a file has no progress of its own, and nor has the file of its results. So a first run is
/// refused if it has rows of another file's run, and either that is unfinished or this is to resume.
pub(super) fn check_other_files(rows: &Rows, others: &[History], start: Start) -> Result<()> {
    let matters =
        |it: &&History| start == Start::Resume || start == Start::Fresh && !it.is_finished;
    for other in others.iter().filter(matters) {
        let is_sent = |index: &usize| {
            other
                .rows
                .get(rows.key(*index))
                .is_some_and(RowReport::may_be_entered)
        };
        let numbers = Vec::from_iter((0..rows.count()).filter(is_sent).map(|it| rows.number(it)));
        if !numbers.is_empty() {
            return Err(Error::failed(format!(
                "a run on {} has entered {} of this file, or may have. Nothing was sent. \
                 Make your corrections in that file and resume with it, or add --restart to enter all of this one",
                other.file,
                row_list(&numbers)
            )));
        }
    }
    Ok(())
}

/// A row that was entered and then edited would pass for a new one.
fn check_gone(gone: &[(String, RowReport)], decisions: &Decisions) -> Result<()> {
    let is_open = |row: &&RowReport| row.may_be_entered() && decisions.of(row.row).is_none();
    let mut numbers = Vec::from_iter(gone.iter().map(|it| &it.1).filter(is_open).map(|it| it.row));
    numbers.sort_unstable();
    let Some(first) = numbers.first() else {
        return Ok(());
    };
    Err(Error::failed(format!(
        "an earlier run has entered {}, or may have, and the file no longer has the same values. Nothing was sent.\n\
         If you have edited a row, add --resume and --done {first} if it is in the app, or --retry {first} to enter it.\n\
         If the file now holds only rows that are still to be entered, use --restart",
        row_list(&numbers)
    )))
}

fn already_begun(begun: &[RowStatus], total: usize) -> Error {
    let count = |status| begun.iter().filter(|it| **it == status).count();
    let unknown = match count(RowStatus::Unknown) {
        0 => String::new(),
        count => format!(", and may have entered {count} more"),
    };
    Error::failed(format!(
        "an earlier run has entered {} of these {total} rows{unknown}. Nothing was sent. \
         Add --resume to go on with the others, or --restart to enter all of them again",
        count(RowStatus::Done)
    ))
}

#[cfg(test)]
mod tests;
