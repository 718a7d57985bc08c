//! `deskhand flow run --each`: the options for rows, the progress bar, and Ctrl+C.

use std::{
    io::{IsTerminal, Write, stderr},
    path::PathBuf,
    sync::atomic::{AtomicBool, Ordering},
    time::{Duration, Instant},
};

use deskhand_desktop::{Caller, Client, Error, Result, stopped};
use deskhand_flows::{
    self as flows, Decisions, Plan, Report, RowOptions, RowRun, RunOptions, Shard, Start,
};
use indicatif::{HumanDuration, ProgressBar, ProgressStyle};

use crate::{commands::block_on, output::Output};

/// How often a log, which can show no bar, gets a line.
const LOG_INTERVAL: Duration = Duration::from_secs(15);

#[derive(clap::Args)]
#[command(next_help_heading = "Rows")]
#[group(id = "rows")]
pub struct Arguments {
    #[command(flatten)]
    file: RowsFile,
    /// Write each row with its status and saved values, as CSV
    #[arg(long, value_name = "FILE", requires = "each")]
    out: Option<PathBuf>,
    /// Go on with the rows that earlier runs have not entered
    #[arg(long, requires = "each")]
    resume: bool,
    /// Forget the earlier runs, and enter every row
    #[arg(long, requires = "each", conflicts_with = "resume")]
    restart: bool,
    /// This row's outcome was unknown, and it is not in the app: enter it
    #[arg(long, value_name = "ROW", value_delimiter = ',', requires = "resume")]
    retry: Vec<usize>,
    /// This row is in the app: count it as done
    #[arg(long, value_name = "ROW", value_delimiter = ',', requires = "each")]
    done: Vec<usize>,
    /// Leave this row out
    #[arg(long, value_name = "ROW", value_delimiter = ',', requires = "each")]
    skip: Vec<usize>,
}

#[derive(clap::Args)]
pub struct RowsFile {
    /// A CSV or .xlsx file with a row for each run, and a column for each parameter
    #[arg(long, value_name = "ROWS")]
    pub each: Option<PathBuf>,
    /// The sheet, where several have those columns
    #[arg(long, value_name = "NAME", requires = "each")]
    pub sheet: Option<String>,
}

impl Arguments {
    /// `None` without `--each`.
    pub fn options(self, shard: Shard) -> Option<RowOptions> {
        let Self {
            retry, done, skip, ..
        } = self;
        Some(RowOptions {
            file: self.file.each?,
            sheet: self.file.sheet,
            shard,
            start: match (self.resume, self.restart) {
                (true, _) => Start::Resume,
                (_, true) => Start::Restart,
                _ => Start::Fresh,
            },
            decisions: Decisions { retry, done, skip },
            out: self.out,
        })
    }
}

pub fn only_flow(names: &[String]) -> Result<Plan> {
    match flows::files_named(names)? {
        (files, true) => Plan::load(&files[0]),
        _ => Err(Error::invalid(
            "--each takes one flow, which may run others",
        )),
    }
}

pub fn run(plan: Plan, options: RunOptions, asked: &RowOptions, output: Output) -> Result<Report> {
    let run = RowRun::prepare(plan, options, asked)?;
    run.rows().unused_columns().inspect(|note| output.say(note));
    let (bar, interrupt) = (progress_bar(run.to_do()), AtomicBool::new(false));
    let mut logged = Instant::now();
    let passed = || {
        bar.inc(1);
        let (done, total) = (bar.position(), bar.length().unwrap_or_default());
        let left = bar.elapsed().mul_f64((total - done) as f64 / done as f64);
        bar.set_message(format!(", about {} left", HumanDuration(left)));
        if !stderr().is_terminal() && logged.elapsed() >= LOG_INTERVAL {
            logged = Instant::now();
            let _ = writeln!(stderr(), "{done} of {total} rows{}", bar.message());
        }
    };
    let report = block_on(async {
        let client = Client::new(Caller::Flow);
        let twice_interrupted = async {
            tokio::signal::ctrl_c().await?;
            interrupt.store(true, Ordering::SeqCst);
            bar.println("Stopping where no row is in doubt. Press Ctrl+C again to stop at once.");
            tokio::signal::ctrl_c().await?;
            Err(Error {
                message: "the run was stopped; add --resume to go on".into(),
                ..stopped()
            })
        };
        tokio::select! {
            report = run.run(&client, &interrupt, passed) => Ok(report),
            error = twice_interrupted => error,
        }
    });
    bar.finish_and_clear();
    report
}

/// A bar that shows only on a terminal.
fn progress_bar(rows: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {pos} of {len} rows{msg}");
    let bar = ProgressBar::new(rows as u64).with_style(style.expect("the template is valid"));
    bar.tick();
    bar
}
