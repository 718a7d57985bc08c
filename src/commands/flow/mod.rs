//! `deskhand flow`: record, save, list and run flows.

mod assist;
mod check;
mod rows;
mod run;

use std::{fmt, process::ExitCode};

use clap::Subcommand;
use deskhand_desktop::{Caller, Client, Error, Result};
use deskhand_flows as flows;
use deskhand_flows::{Entry, SaveOptions, Stored};
use deskhand_tree::text::quote;
use serde_json::json;

use super::block_on;
use crate::output::Output;

#[derive(Subcommand)]
pub enum Command {
    /// Start recording the operations that you run from the command line
    Record {
        /// A name, or the path of a file that ends in .flow.toml
        #[arg(value_name = "NAME|FILE")]
        flow: String,
        /// Turn this text into a parameter wherever a step has it
        #[arg(long = "set", value_name = "NAME=TEXT", value_parser = assignment)]
        parameters: Vec<(String, String)>,
        /// Also record what you do with the mouse and keyboard
        #[arg(long)]
        watch: bool,
    },
    /// End the recording, and write the flow
    Save {
        /// In place of the one that was given to `record`
        #[arg(value_name = "NAME|FILE")]
        flow: Option<String>,
        /// Turn this text into a parameter wherever a step has it
        #[arg(long = "set", value_name = "NAME=TEXT", value_parser = assignment)]
        parameters: Vec<(String, String)>,
        /// What it is for
        #[arg(long, default_value = "")]
        description: String,
    },
    /// End the recording without saving it
    Cancel,
    /// Replay flows, healing their targets where the app has changed
    Run(Box<run::Arguments>),
    /// Find what is wrong with flows, and with a file of rows, without acting
    Check(check::Arguments),
    /// List your flows
    List,
    /// Show a flow's steps, and the heals that each has been through
    Show {
        #[arg(value_name = "NAME|FILE")]
        flow: String,
    },
    /// Delete a flow and its context
    Delete {
        #[arg(value_name = "NAME|FILE")]
        flow: String,
    },
}

/// Does not repeat its input, which may be a password.
fn assignment(text: &str) -> std::result::Result<(String, String), &'static str> {
    let (name, value) = text
        .split_once('=')
        .ok_or("expected a name, then =, then its value")?;
    Ok((name.trim().to_owned(), value.to_owned()))
}

pub fn run(command: Command, output: Output) -> Result<ExitCode> {
    let desktop = Client::new(Caller::Person);
    match command {
        Command::Run(arguments) => return run::run(*arguments, output),
        Command::Check(arguments) => return check::run(&arguments, output),
        Command::Record {
            flow,
            parameters,
            watch,
        } => {
            let file = flows::file_for(&flow)?;
            if file.is_dir() {
                return Err(Error::invalid(format!(
                    "{} is a folder; name a file in it, such as NAME.flow.toml",
                    file.display()
                )));
            }
            let parameters = parameters.into_iter().collect();
            let limits = match watch {
                true => block_on(deskhand_launcher::remote::watch(file.clone(), parameters))?,
                false => {
                    block_on(flows::record(&desktop, file.clone(), parameters)).map(|()| None)?
                }
            };
            let what = if watch { " what you do" } else { "" };
            let verb = if file.exists() { "replaces" } else { "writes" };
            let mut text = format!(
                "Recording{what}. `deskhand flow save` {verb} {}",
                file.display()
            );
            text.extend(limits.iter().map(|limits| format!("\n{limits}")));
            output.print(
                text,
                || json!({ "recording": flows::name_of(&file), "file": file, "limits": limits }),
            );
        }
        Command::Save {
            flow,
            parameters,
            description,
        } => {
            let options = SaveOptions {
                file: flow.as_deref().map(flows::file_for).transpose()?,
                description,
                parameters: parameters.into_iter().collect(),
                ..SaveOptions::default()
            };
            let saved = block_on(flows::save(&desktop, options))?;
            show(&saved.stored, &saved.left_out, output);
        }
        Command::Cancel => {
            let file = block_on(flows::cancel(&desktop))?;
            let text = if file.is_some() {
                "The recording was dropped."
            } else {
                "Nothing was being recorded."
            };
            output.print(text, || json!({ "cancelled": file.is_some() }));
        }
        Command::List => {
            let flows = flows::list()?;
            let lines: Vec<String> = flows.iter().map(ToString::to_string).collect();
            let none = "You have no flows. `deskhand flow record NAME` starts one.".to_owned();
            output.print(
                if lines.is_empty() {
                    none
                } else {
                    lines.join("\n")
                },
                || json!({ "flows": flows }),
            );
        }
        Command::Show { flow } => show(&Stored::load(&flows::file_for(&flow)?)?, &[], output),
        Command::Delete { flow } => {
            let file = flows::file_for(&flow)?;
            Stored::delete(&file)?;
            output.print(
                format!("Deleted {}", file.display()),
                || json!({ "deleted": file }),
            );
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn show(stored: &Stored, left_out: &[String], output: Output) {
    let steps = &stored.flow.steps;
    let text = fmt::from_fn(|f| {
        write!(f, "{}", stored.file.display())?;
        for (step, number) in steps.iter().zip(1..) {
            write!(f, "\n{number:>3}  {step}")?;
            for heal in step.step().map_or(&[][..], |step| stored.history(step)) {
                write!(
                    f,
                    "\n     healed {:.0} from {} ({})",
                    heal.at,
                    quote(&heal.was),
                    heal.evidence
                )?;
            }
        }
        (left_out.iter()).try_for_each(|what| write!(f, "\nLeft out: {what}"))
    });
    output.print(text, || {
        let steps = steps.iter().map(|entry| match entry {
            Entry::Step(step) => json!({ "operation": step.operation, "checks": step.checks, "history": stored.history(step) }),
            Entry::Call(call) => json!({ "call": call }),
        });
        let flow = &stored.flow;
        json!({
            "name": stored.name(), "file": stored.file, "description": flow.description, "app": flow.app,
            "parameters": flow.parameters, "steps": steps.collect::<Vec<_>>(), "left_out": left_out,
        })
    });
}
