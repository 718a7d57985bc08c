//! Flows are recorded in real apps, replayed after the apps have changed, and judged by what the
//! apps say was done to them.

#![cfg(target_os = "linux")]

mod agents;
mod browser;
mod expectations;
mod files;
mod native;
mod page;
mod privacy;
mod subjects;
mod trees;

use std::path::PathBuf;

use deskhand_testkit::{Desktop, assert_holds};
use serde_json::Value;

/// Records these commands, each in `app`, and gives the text of the flow.
#[track_caller]
fn record(desktop: &Desktop, flow: &[&str], app: &str, steps: &[&[&str]]) -> String {
    desktop.ok(&[&["flow", "record"], flow].concat());
    for step in steps {
        desktop.ok(&[step, &["--app", app][..]].concat());
    }
    let saved = desktop.json(&["flow", "save"]);
    std::fs::read_to_string(saved["file"].as_str().unwrap()).unwrap()
}

/// The report of a run that must pass.
#[track_caller]
fn passes(desktop: &Desktop, arguments: &[&str]) -> Value {
    let report = desktop.json(&[&["flow", "run", "--timeout", "60"], arguments].concat());
    assert_eq!(report["passed"], true, "{report:#}");
    report
}

/// The step at which a run must end, with this status, for a reason that holds `why`.
#[track_caller]
fn ends(desktop: &Desktop, arguments: &[&str], status: &str, why: &str) -> Value {
    let command = [&["flow", "run", "--timeout", "0.5", "--json"], arguments].concat();
    let output = desktop.deskhand(&command);
    let report = output.json();
    assert_eq!(output.code, Some(1), "{report:#}");
    let mut steps = report["steps"].as_array().into_iter().flatten();
    let step = steps.find(|step| step["status"] == status);
    let step = step.unwrap_or_else(|| panic!("no step {status}: {report:#}"));
    assert_holds(report["error"]["message"].as_str().unwrap(), &[why]);
    step.clone()
}

fn statuses(report: &Value) -> Vec<&str> {
    let steps = report["steps"].as_array().into_iter().flatten();
    steps.filter_map(|step| step["status"].as_str()).collect()
}

/// One of the user's flows, and its context.
fn files_of(desktop: &Desktop, name: &str) -> [PathBuf; 2] {
    let folder = desktop.home().join(".config/deskhand/flows");
    ["flow.toml", "context.json"].map(|suffix| folder.join(format!("{name}.{suffix}")))
}

#[track_caller]
fn contents_of(desktop: &Desktop, name: &str) -> [String; 2] {
    files_of(desktop, name).map(|file| std::fs::read_to_string(file).unwrap())
}
