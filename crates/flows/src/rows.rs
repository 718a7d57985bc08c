//! Runs a flow once for each row of a file, so that no row is entered twice and none is lost.
//!
//! | Part | Job |
//! |---|---|
//! | `table` | Finds the header and the rows in a file, whose formats are `delimited` and `workbook` |
//! | `input` | Turns rows into a flow's values, and checks them |
//! | `journal` | Keeps on disk what has become of each row |
//! | `resume` | Decides from that what is still to do |
//! | `progress` | Writes to the journal while a row runs |
//! | `results` | The file of `--out` |

mod delimited;
mod input;
mod journal;
mod progress;
mod results;
mod resume;
mod table;
mod workbook;

use std::{
    path::PathBuf,
    sync::atomic::{AtomicBool, Ordering},
    time::Instant,
};

use deskhand_desktop::{Client, Result, stopped};
pub use input::Rows;
use journal::Journal;
use progress::RowProgress;
use results::Results;
pub use resume::{Decisions, Start};

use crate::{
    Plan, Report, RowReport, RowStatus, RunOptions, Shard, Status, Values,
    plan::Stake,
    replay::{ForRow, Renewals, check_accepted, run_for},
};

#[derive(Clone, Debug, Default)]
pub struct RowOptions {
    pub file: PathBuf,
    /// The sheet of a workbook, where several have the flow's columns.
    pub sheet: Option<String>,
    pub shard: Shard,
    pub start: Start,
    pub decisions: Decisions,
    /// Where to write each row with its result.
    pub out: Option<PathBuf>,
}

/// A run over rows that is checked, and has the right to its journal.
pub struct RowRun {
    plan: Plan,
    options: RunOptions,
    rows: Rows,
    journal: Journal,
    /// This shard's rows, each with its index and what has become of it.
    states: Vec<(usize, RowReport)>,
    results: Option<Results>,
    /// The values of the row that an earlier run left half entered.
    unfinished: Option<Values>,
    renewals: Renewals,
}

impl RowRun {
    /// Sends nothing. Fails on a bad file or row, and on a start that could enter a row twice.
    pub fn prepare(plan: Plan, options: RunOptions, asked: &RowOptions) -> Result<Self> {
        check_accepted(&plan, &options)?;
        let rows = Rows::read(&plan, &options.values, &asked.file, asked.sheet.as_deref())?;
        let (journal, history) = Journal::open(&plan.main().file, &rows, asked.shard)?;
        if history.rows.is_empty() {
            resume::check_other_files(&rows, &journal.of_other_files(), asked.start)?;
        }
        let outlook = resume::decide(&rows, history, asked)?;
        let to_do = outlook.states.iter().filter(|(_, it)| it.status.is_to_do());
        rows.validate(&plan, &options.values, to_do.map(|(index, _)| *index))?;
        let results = (asked
            .out
            .as_deref()
            .map(|it| Results::create(it, &plan, &rows)))
        .transpose()?;
        journal.begin(rows.file(), outlook.clears, &outlook.changes)?;
        let unfinished = (outlook.unfinished).map(|index| rows.values(index, &options.values));
        Ok(Self {
            plan,
            options,
            rows,
            journal,
            states: outlook.states,
            results,
            unfinished,
            renewals: Renewals::default(),
        })
    }

    pub fn rows(&self) -> &Rows {
        &self.rows
    }

    /// How many rows this run means to enter.
    pub fn to_do(&self) -> usize {
        let states = self.states.iter();
        states.filter(|(_, it)| it.status.is_to_do()).count()
    }

    /// Enters the rows in turn, up to the first that does not pass, and calls `passed` after each that
    /// does. Once `interrupt` is set, only a row that may be committed goes on to its end.
    pub async fn run(
        mut self,
        client: &Client,
        interrupt: &AtomicBool,
        mut passed: impl FnMut(),
    ) -> Report {
        let start = Instant::now();
        let stakes = self.plan.stakes(&self.rows.stand_ins(&self.options.values));
        let mut report = Report::new(self.plan.main(), Vec::new(), Values::new());
        let mut states = std::mem::take(&mut self.states);
        for (index, state) in &mut states {
            if state.status.is_to_do() && report.error.is_none() {
                let ran = match interrupt.load(Ordering::SeqCst) {
                    true => Err(stopped()),
                    false => {
                        self.run_row(client, *index, state, &stakes, interrupt)
                            .await
                    }
                };
                match ran {
                    Ok(own) => add_steps(&mut report, own),
                    Err(error) => report.error = Some(error),
                }
                if state.status == RowStatus::Done {
                    passed();
                }
            }
            let written = self
                .results
                .as_mut()
                .map(|it| it.add(&self.rows, *index, state));
            report.error = report.error.or(written.and_then(Result::err));
        }
        let states = Vec::from_iter(states.into_iter().map(|(_, state)| state));
        if states.iter().all(|it| it.status.is_settled()) {
            report.error = report.error.or(self.journal.finish().err());
        }
        report.seconds = start.elapsed().as_secs_f64();
        report.with_rows(self.rows.file().to_owned(), states)
    }

    /// Runs the flow for one row, and leaves its result in `state` and in the journal.
    async fn run_row(
        &mut self,
        client: &Client,
        index: usize,
        state: &mut RowReport,
        stakes: &[Stake],
        interrupt: &AtomicBool,
    ) -> Result<Report> {
        let options = RunOptions {
            values: self.rows.values(index, &self.options.values),
            // A suggestion is agreed to once. Its heal is stored for the later rows.
            accept: std::mem::take(&mut self.options.accept),
            ..self.options.clone()
        };
        let key = self.rows.key(index);
        let progress = RowProgress::begin(&self.journal, &self.plan, key, state.row, interrupt)?;
        let unfinished = self.unfinished.take();
        let row = ForRow {
            columns: self.rows.parameters(),
            stakes,
            renewals: &self.renewals,
            unfinished: unfinished.as_ref(),
            progress: &progress,
        };
        let report = run_for(client, &mut self.plan, &options, Some(row)).await?;
        *state = progress.result(&report);
        self.journal.write(key, state)?;
        Ok(report)
    }
}

/// Keeps of all rows' steps only those of the row that halted, or else each step's first heal, so that
/// memory does not grow with the rows.
fn add_steps(all: &mut Report, row: Report) {
    if all.steps.is_empty() || !row.passed {
        (all.steps, all.error) = (row.steps, row.error);
        return;
    }
    for (kept, step) in all.steps.iter_mut().zip(row.steps) {
        if kept.status != Status::Healed && step.status != Status::Absent {
            *kept = step;
        }
    }
}
