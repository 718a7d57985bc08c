//! `deskhand launcher` and `deskhand toggle`

use std::process::ExitCode;

use deskhand_desktop::Result;
use deskhand_launcher::remote::{self, Command};
use deskhand_launcher::{Hotkey, HotkeyProblem, Hotkeys};
use serde_json::json;

use super::block_on;
use crate::output::Output;

#[derive(clap::Args)]
pub struct Arguments {
    /// End the launcher that is running
    #[arg(long)]
    quit: bool,
    /// Print what it does, and how long each hotkey took
    #[arg(long)]
    verbose: bool,
    /// Tell the command that has started it how the start went
    #[arg(long, hide = true)]
    background: bool,
    /// Show only the indicator of the recording that is about to start
    #[arg(long, hide = true)]
    indicator: bool,
}

#[derive(clap::Args)]
#[group(multiple = false)]
pub struct Toggle {
    /// Open the bar with an empty field, as the Ask hotkey does
    #[arg(long)]
    ask: bool,
    /// Open a new chat in its own window
    #[arg(long)]
    chat: bool,
    /// Hold the Ask hotkey down, to talk
    #[arg(long)]
    press: bool,
    /// Let go of the Ask hotkey
    #[arg(long)]
    release: bool,
}

pub fn run(arguments: Arguments, output: Output) -> Result<ExitCode> {
    if arguments.indicator {
        return deskhand_launcher::indicator::run().map(|()| ExitCode::SUCCESS);
    }
    let (text, state) = if arguments.quit {
        match block_on(remote::quit())? {
            true => ("The launcher has ended.", "ended"),
            false => ("The launcher is not running.", "not_running"),
        }
    } else {
        crate::output::log_to_stderr(arguments.verbose);
        let print = move |hotkeys: &_, problems: &_| print_hotkeys(hotkeys, problems, output);
        if deskhand_launcher::run(arguments.background, print)? {
            return Ok(ExitCode::SUCCESS);
        }
        ("The launcher is already running.", "already_running")
    };
    output.print(text, || json!({ "launcher": state }));
    Ok(ExitCode::SUCCESS)
}

pub fn toggle(arguments: Toggle, output: Output) -> Result<ExitCode> {
    let command = match arguments {
        Toggle { ask: true, .. } => Command::Tap(Hotkey::Ask),
        Toggle { chat: true, .. } => Command::Tap(Hotkey::Chat),
        Toggle { press: true, .. } => Command::Press(Hotkey::Ask),
        Toggle { release: true, .. } => Command::Release(Hotkey::Ask),
        _ => Command::Tap(Hotkey::Toggle),
    };
    let started = block_on(remote::send(command))?;
    if output.json {
        let state = if started { "started" } else { "running" };
        output.print("", || json!({ "launcher": state }));
    }
    Ok(ExitCode::SUCCESS)
}

fn print_hotkeys(hotkeys: &Hotkeys, problems: &[HotkeyProblem], output: Output) {
    let line = |hotkey: Hotkey| match problems.iter().find(|problem| problem.hotkey == hotkey) {
        Some(problem) => Some(format!(
            "The {} hotkey is not working: {}",
            hotkey.name(),
            problem.cause
        )),
        None => Some(format!(
            "{}: {}",
            hotkey.purpose(),
            hotkeys.chord(hotkey)?.label()
        )),
    };
    let lines: Vec<_> = Hotkey::ALL.into_iter().filter_map(line).collect();
    let causes: serde_json::Map<_, _> = problems
        .iter()
        .map(|problem| (problem.hotkey.name().into(), json!(problem.cause)))
        .collect();
    let report = json!({ "launcher": "running", "hotkeys": hotkeys, "problems": causes });
    output.print(
        format!("The launcher is running.\n  {}", lines.join("\n  ")),
        || report,
    );
}
