//! The rows of a file as a flow's values.

use std::{
    collections::{BTreeSet, HashMap},
    fmt::Write,
    path::{Path, PathBuf},
};

use deskhand_desktop::{Code, Error, Result};
use deskhand_tree::text::quote_start;
use sha2::{Digest, Sha256};

use super::table::{self, Table, Wanted};
use crate::{Entry, Plan, Values, cells::is_number, plan::Variables};

/// How many bad rows an error lists.
const MAX_NAMED: usize = 10;

/// The rows of a file, with a column for each parameter that has no other value.
pub struct Rows {
    file: PathBuf,
    pub(super) table: Table,
    /// In the order of the table's `columns`.
    parameters: BTreeSet<String>,
    /// The columns of secret parameters.
    pub(super) secret_columns: Vec<usize>,
    keys: Vec<String>,
}

impl Rows {
    /// Every parameter that a step uses needs a column, or a value in `given`. Its default does not do:
    /// that is the recorded example, which a misspelt header would put into every row.
    pub fn read(plan: &Plan, given: &Values, file: &Path, sheet: Option<&str>) -> Result<Self> {
        let flow = &plan.main().flow;
        let used = BTreeSet::from_iter(flow.steps.iter().flat_map(Entry::parameters));
        let needs_column = |name: &&String| used.contains(*name) && !given.contains_key(*name);
        let parameters = BTreeSet::from_iter(flow.parameters.keys().filter(needs_column).cloned());
        if parameters.is_empty() {
            return Err(Error::invalid(
                "no parameter of the flow is left for a column, so all rows would be alike. \
                 Record it with --set COLUMN=TEXT, or write ${COLUMN} into its steps",
            ));
        }
        let names = Vec::from_iter(parameters.iter().cloned());
        let wanted = Wanted {
            names: &names,
            sheet,
            has_secret: names.iter().any(|name| flow.parameters[name].secret),
        };
        let table = table::read(file, &wanted).map_err(|cause| {
            Error::new(
                Code::InvalidFile,
                format!("cannot use {}: {cause}", file.display()),
            )
        })?;
        let columns = names.iter().zip(table.columns.iter().copied());
        let secret = columns.filter(|(name, _)| flow.parameters[*name].secret);
        let mut rows = Self {
            file: std::fs::canonicalize(file).unwrap_or_else(|_| file.to_owned()),
            secret_columns: secret.map(|(_, column)| column).collect(),
            keys: Vec::new(),
            table,
            parameters,
        };
        rows.keys = rows.make_keys();
        flow.values(&rows.values(0, given))?;
        if rows.count() > 1 && plan.overwrites_rows(&rows.stand_ins(given)) {
            return Err(Error::invalid(
                "the flow only sets the same fields or cells each time, so each row would overwrite the one before. \
                 End it with the step that submits a row, or put a column into the address, as in cell \"A${line}\"",
            ));
        }
        Ok(rows)
    }

    /// A row is known by its values and not by its place, so the file can be sorted or added to between
    /// runs. Rows that are alike are counted.
    fn make_keys(&self) -> Vec<String> {
        let mut seen = HashMap::<String, usize>::new();
        let columns = self
            .table
            .columns
            .iter()
            .filter(|it| !self.secret_columns.contains(it));
        let prefix = self.key_prefix();
        let key = |row: &table::Row| {
            let cells = Vec::from_iter(columns.clone().map(|it| plain(row.cell(*it))));
            let digest = digest(&serde_json::json!(cells).to_string());
            let count = seen.entry(digest.clone()).or_default();
            *count += 1;
            format!("{prefix}{digest}-{count}")
        };
        self.table.rows.iter().map(key).collect()
    }

    fn key_prefix(&self) -> String {
        let names = Vec::from_iter(self.public_values(0).into_keys());
        format!("{}-", &digest(&names.join(" "))[..4])
    }

    /// Whether a key was made of the same columns as these rows' are.
    pub(super) fn has_columns_of(&self, key: &str) -> bool {
        key.starts_with(&self.key_prefix())
    }

    pub fn file(&self) -> &Path {
        &self.file
    }

    pub fn count(&self) -> usize {
        self.table.rows.len()
    }

    /// A row's number, as a spreadsheet shows it.
    pub fn number(&self, index: usize) -> usize {
        self.table.rows[index].number
    }

    pub(super) fn key(&self, index: usize) -> &str {
        &self.keys[index]
    }

    pub(super) fn parameters(&self) -> &BTreeSet<String> {
        &self.parameters
    }

    /// A row's values, with those that are `given` for all.
    pub(super) fn values(&self, index: usize, given: &Values) -> Values {
        let row = &self.table.rows[index];
        let cells = self.table.columns.iter().map(|it| row.cell(*it).to_owned());
        let mut values = given.clone();
        values.extend(self.parameters.iter().cloned().zip(cells));
        values
    }

    /// A row's own values, without the secret ones.
    pub fn public_values(&self, index: usize) -> Values {
        let mut values = self.values(index, &Values::new());
        let mut columns = self.table.columns.iter();
        values.retain(|_, _| {
            columns
                .next()
                .is_some_and(|it| !self.secret_columns.contains(it))
        });
        values
    }

    /// The first row's variables, which tell the names that come from a column.
    pub(super) fn stand_ins(&self, given: &Values) -> Variables {
        Variables {
            values: self.values(0, given),
            data: self.parameters.clone(),
        }
    }

    /// Tells of the columns that no step uses, if there are any.
    pub fn unused_columns(&self) -> Option<String> {
        let header = self.table.header.cells.iter().enumerate();
        let unused =
            header.filter(|(at, name)| !name.trim().is_empty() && !self.table.columns.contains(at));
        let names = Vec::from_iter(unused.map(|(_, name)| quote_start(name.trim(), 40)));
        (!names.is_empty()).then(|| format!("Columns that are not entered: {}", names.join(", ")))
    }

    /// Names those of these rows that are malformed, or that a step could not take.
    pub fn validate(
        &self,
        plan: &Plan,
        given: &Values,
        rows: impl Iterator<Item = usize>,
    ) -> Result<()> {
        let fault = |index: usize| {
            let row = &self.table.rows[index];
            let cause = row
                .flaws
                .first()
                .map(|(_, cause)| cause.clone())
                .or_else(|| {
                    let variables =
                        plan.main()
                            .flow
                            .values(&self.values(index, given))
                            .map(|values| Variables {
                                values,
                                data: self.parameters.clone(),
                            });
                    Some(variables.and_then(|it| plan.validate(&it)).err()?.message)
                });
            Some((row.number, cause?))
        };
        let faults = Vec::from_iter(rows.filter_map(fault));
        let Some((first, _)) = faults.first() else {
            return Ok(());
        };
        let mut message = format!("cannot use {}, so nothing was sent:", self.file.display());
        for (number, cause) in faults.iter().take(MAX_NAMED) {
            let _ = write!(message, "\n  row {number}: {cause}");
        }
        if faults.len() > MAX_NAMED {
            let _ = write!(message, "\n  and {} more rows", faults.len() - MAX_NAMED);
        }
        let _ = write!(
            message,
            "\nCorrect the file, or leave a row out with --skip {first}"
        );
        Err(Error::new(Code::InvalidFile, message))
    }
}

/// A value without what a spreadsheet changes when it saves a file again, such as the zeros of `007`.
fn plain(cell: &str) -> String {
    let cell = cell.trim().trim_start_matches('\'').to_lowercase();
    if !is_number(&cell) {
        return cell;
    }
    let (whole, fraction) = cell.split_once(['.', ',']).unwrap_or((&cell, ""));
    format!(
        "{}.{}",
        whole.trim_start_matches('0'),
        fraction.trim_end_matches('0')
    )
}

/// A hash in hexadecimal, long enough that no two texts share it.
pub(super) fn digest(text: &str) -> String {
    let bytes = Sha256::digest(text);
    bytes[..12]
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}
