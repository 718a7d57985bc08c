//! `deskhand flow run`: one flow, or a folder of them, and the reports.

use std::{
    fs,
    path::{Path, PathBuf},
    process::ExitCode,
    str::FromStr,
};

use deskhand_desktop::{Caller, Client, Code, Error, Result, operation::Seconds};
use deskhand_flows as flows;
use deskhand_flows::{Report, RunOptions, Stored, Values};
use deskhand_heal::Caution;
use deskhand_os::files;
use serde_json::json;

use super::{assignment, assist};
use crate::{commands::block_on, output::Output};

#[derive(clap::Args)]
pub struct Arguments {
    /// A flow's name, its file, or a folder of flows
    #[arg(value_name = "NAME|FILE|FOLDER", required = true)]
    flows: Vec<String>,
    /// A parameter's value
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = assignment)]
    values: Vec<(String, String)>,
    /// A parameter's value, from a file or /dev/stdin, so that a password is in no command line
    #[arg(long = "set-from", value_name = "NAME=FILE", value_parser = assignment)]
    value_files: Vec<(String, String)>,
    /// Store no heal
    #[arg(long)]
    frozen: bool,
    /// If a step stops, hand the rest to the agent
    #[arg(long)]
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
    /// Run only this share of the flows, such as 2/4
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Write a JUnit report
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write a page that draws each heal
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

#[derive(Clone, Copy)]
struct Shard {
    number: usize,
    of: usize,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        let numbers = text
            .split_once('/')
            .and_then(|(i, n)| i.trim().parse().ok().zip(n.trim().parse().ok()));
        let shard = numbers.map(|(number, of)| Self { number, of });
        shard
            .filter(|shard| (1..=shard.of).contains(&shard.number))
            .ok_or("a shard is I/N, with I from 1 to N")
    }
}

pub fn run(arguments: Arguments, output: Output) -> Result<ExitCode> {
    let (files, is_single) = files(&arguments.flows)?;
    if !is_single && !arguments.accept.is_empty() {
        return Err(Error::invalid(
            "--accept names a step of one flow; run that flow alone",
        ));
    }
    let loaded: Vec<(PathBuf, Result<Stored>)> = files
        .into_iter()
        .map(|file| (file.clone(), Stored::load(&file)))
        .collect();
    let values = values(&arguments)?;
    let declared = |name: &String| {
        loaded.iter().any(|(_, stored)| {
            stored
                .as_ref()
                .is_ok_and(|s| s.flow.parameters.contains_key(name))
        })
    };
    if let Some(unknown) = values.keys().find(|name| !is_single && !declared(name)) {
        return Err(Error::invalid(format!(
            "none of these flows has a parameter {unknown:?}"
        )));
    }
    let Shard { number, of } = arguments.shard.unwrap_or(Shard { number: 1, of: 1 });

    let mut reports: Vec<Report> = Vec::new();
    let mut entries = Vec::new();
    let mut all_done = true;
    for (file, stored) in loaded.into_iter().skip(number - 1).step_by(of) {
        let mut options = RunOptions {
            values: values.clone(),
            frozen: arguments.frozen,
            app: arguments.app.clone(),
            caution: arguments.caution,
            timeout: arguments.timeout.map(Into::into),
            accept: arguments.accept.clone(),
        };
        let was_stopped = reports
            .last()
            .and_then(|report| report.error.clone())
            .filter(|error| error.code == Code::Stopped);
        let ran = was_stopped.map_or(stored, Err).and_then(|mut stored| {
            options
                .values
                .retain(|name, _| is_single || stored.flow.parameters.contains_key(name));
            let report = block_on(flows::run(
                &Client::new(Caller::Flow),
                &mut stored,
                &options,
            ))?;
            Ok((stored, report))
        });
        let (stored, report) = match ran {
            Ok((stored, report)) => (Some(stored), report),
            Err(error) => (None, Report::not_run(file, error)),
        };
        if !(is_single && stored.is_none()) {
            output.say(&report);
        }
        let mut entry = json!(report);
        let prompt = stored
            .filter(|_| arguments.assist)
            .and_then(|stored| assist::prompt(&stored, &report, &options.values));
        let assisted = prompt
            .map(|prompt| assist::hand_over(&prompt, output))
            .transpose()?;
        all_done &= report.passed || assisted.as_ref().is_some_and(|assisted| assisted.finished);
        if let Some(assisted) = assisted {
            entry["assist"] = json!(assisted);
        }
        entries.push(entry);
        reports.push(report);
    }

    write(arguments.junit.as_deref(), || flows::junit(&reports))?;
    write(arguments.html.as_deref(), || flows::html(&reports))?;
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
    Ok(if all_done {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

/// The flows' files, and whether one flow was named on its own.
fn files(names: &[String]) -> Result<(Vec<PathBuf>, bool)> {
    let (mut files, mut is_single) = (Vec::new(), names.len() == 1);
    for name in names {
        let (file, path) = (flows::file_for(name), Path::new(name));
        if path.is_dir() && !file.as_ref().is_ok_and(|file| file.is_file()) {
            let inside = flows::files_in(path)?;
            if inside.is_empty() {
                return Err(Error::new(
                    Code::NotFound,
                    format!("{name} holds no file that ends in .flow.toml"),
                ));
            }
            files.extend(inside);
            is_single = false;
        } else {
            files.push(file?);
        }
    }
    Ok((files, is_single))
}

fn values(arguments: &Arguments) -> Result<Values> {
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
