//! `deskhand flow run`: one flow, or a folder of them, and the reports.

use std::{
    fs,
    path::{Path, PathBuf},
    process::ExitCode,
};

use deskhand_desktop::{Caller, Client, Code, Error, Result, operation::Seconds};
use deskhand_flows as flows;
use deskhand_flows::{Report, RunOptions, Shard, Suite, Values};
use deskhand_heal::Caution;
use deskhand_os::files;
use serde_json::json;

use super::{assignment, assist, rows};
use crate::{commands::block_on, output::Output};

#[derive(clap::Args)]
pub struct Arguments {
    /// A flow's name, its file, or a folder of flows
    #[arg(value_name = "NAME|FILE|FOLDER", required = true)]
    flows: Vec<String>,
    #[command(flatten)]
    values: GivenValues,
    /// Store no heal
    #[arg(long)]
    frozen: bool,
    /// If a step stops, hand the rest to the agent
    #[arg(long, conflicts_with = "each")]
    assist: bool,
    /// Act on what was suggested for the step with this number
    #[arg(long, value_name = "STEP")]
    accept: Vec<usize>,
    /// In place of the flow's app
    #[arg(long)]
    app: Option<String>,
    /// balanced, or strict, which heals across no change of wording
    #[arg(long)]
    caution: Option<Caution>,
    /// Seconds to wait for each target and each effect. Default: 10
    #[arg(long)]
    timeout: Option<Seconds>,
    /// Run only this share of the flows or rows, such as 2/4
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Write a JUnit report
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write a page that draws each heal
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    rows: rows::Arguments,
}

#[derive(clap::Args)]
pub struct GivenValues {
    /// A parameter's value
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = assignment)]
    values: Vec<(String, String)>,
    /// A parameter's value, from a file or /dev/stdin, so that a password is in no command line
    #[arg(long = "set-from", value_name = "NAME=FILE", value_parser = assignment)]
    value_files: Vec<(String, String)>,
}

pub fn run(arguments: Arguments, output: Output) -> Result<ExitCode> {
    let options = RunOptions {
        values: values(&arguments.values)?,
        frozen: arguments.frozen,
        app: arguments.app,
        caution: arguments.caution,
        timeout: arguments.timeout.map(Into::into),
        accept: arguments.accept,
    };
    let shard = arguments.shard.unwrap_or_default();
    let write_reports = |reports: &[Report]| {
        write(arguments.junit.as_deref(), || flows::junit(reports))?;
        write(arguments.html.as_deref(), || flows::html(reports))
    };
    if let Some(asked) = arguments.rows.options(shard) {
        let report = rows::run(rows::only_flow(&arguments.flows)?, options, &asked, output)?;
        output.print(&report, || json!(report));
        write_reports(std::slice::from_ref(&report))?;
        return Ok(exit_code(report.passed));
    }
    let mut suite = Suite::load(&arguments.flows, options, shard)?;
    let is_single = suite.is_single();

    let (mut reports, mut entries, mut all_done) = (Vec::new(), Vec::new(), true);
    while let Some(run) = block_on(async { Ok(suite.run_next(&Client::new(Caller::Flow)).await) })?
    {
        if !is_single || run.has_started() {
            output.say(&run.report);
        }
        let remainder = run.remainder().filter(|_| arguments.assist);
        let (mut entry, report) = (json!(run.report), run.report);
        let assisted = remainder
            .map(|remainder| assist::hand_over(remainder, output))
            .transpose()?;
        all_done &= report.passed || assisted.as_ref().is_some_and(assist::Assisted::passed);
        if let Some(assisted) = assisted {
            entry["assist"] = json!(assisted);
        }
        entries.push(entry);
        reports.push(report);
    }

    write_reports(&reports)?;
    match reports.as_slice() {
        [
            Report {
                error: Some(error),
                steps,
                ..
            },
        ] if is_single && steps.is_empty() => return Err(error.clone()),
        [_] if is_single && output.json => output.print("", || entries.remove(0)),
        [_] if is_single => {}
        _ => {
            let passed = reports.iter().filter(|report| report.passed).count();
            let text = format!("{passed} of {} flows passed", reports.len());
            output.print(
                text,
                || json!({ "passed": passed == reports.len(), "flows": entries }),
            );
        }
    }
    Ok(exit_code(all_done))
}

pub fn exit_code(passed: bool) -> ExitCode {
    match passed {
        true => ExitCode::SUCCESS,
        false => ExitCode::FAILURE,
    }
}

pub fn values(arguments: &GivenValues) -> Result<Values> {
    let mut values: Values = arguments.values.iter().cloned().collect();
    for (name, file) in &arguments.value_files {
        let unreadable =
            |cause: String| Error::new(Code::InvalidFile, format!("cannot read {file}: {cause}"));
        let bytes =
            files::read(Path::new(file), 1 << 20).map_err(|error| unreadable(error.to_string()))?;
        let text = deskhand_heal::decode(&bytes).map_err(|error| unreadable(error.to_string()))?;
        values.insert(name.clone(), text.trim_end_matches(['\r', '\n']).to_owned());
    }
    Ok(values)
}

fn write(file: Option<&Path>, contents: impl FnOnce() -> String) -> Result<()> {
    let Some(file) = file else { return Ok(()) };
    let written = file
        .parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| fs::write(file, contents()));
    written.map_err(|error| Error::failed(format!("cannot write {}: {error}", file.display())))
}
