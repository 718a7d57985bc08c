//! Flows run once for each row of a file, and are judged by what the app has received.

#![cfg(target_os = "linux")]

mod files;
mod interrupted;
mod many;
mod quiet;
mod shop;
mod values;
mod web;

use deskhand_testkit::{Desktop, Output};

/// `flow run FLOW --each rows.csv`, with time enough for a busy machine.
fn each<'a>(flow: &'a str, more: &[&'a str]) -> Vec<&'a str> {
    let timeout = ["--timeout", "60"]
        .into_iter()
        .filter(|_| !more.contains(&"--timeout"));
    let command = ["flow", "run", flow, "--each", "rows.csv"].into_iter();
    command.chain(timeout).chain(more.iter().copied()).collect()
}

/// The text of a run that must not pass.
#[track_caller]
fn refused(desktop: &Desktop, arguments: &[&str]) -> String {
    let output: Output = desktop.deskhand(arguments);
    assert!(matches!(output.code, Some(1 | 2)), "{output}");
    output.text()
}

#[track_caller]
fn contents(desktop: &Desktop, file: &str) -> String {
    std::fs::read_to_string(desktop.home().join(file)).unwrap()
}
