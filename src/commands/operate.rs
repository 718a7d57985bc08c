//! The operations as subcommands, and `stop`.

use std::{
    io::{self, IsTerminal, Read, Write},
    process::ExitCode,
};

use deskhand_desktop::{
    Caller, Client, Error, Operation, Reply, Result,
    operation::{BatchStep, Format, parse_steps},
    reply::Page,
};
use deskhand_setup::settings::Settings;
use deskhand_tree::text::escape_controls;
use serde_json::json;

use super::block_on;
use crate::output::Output;

const MAX_STEPS_BYTES: u64 = 1 << 20;

pub fn run(mut operation: Operation, output: Output) -> Result<ExitCode> {
    Settings::load()?;
    match &mut operation {
        Operation::See(see) if output.json && see.format == Format::Outline => {
            see.format = Format::Json
        }
        Operation::Batch(batch) if batch.steps.is_empty() => batch.steps = steps_from_input()?,
        _ => {}
    }
    let reply = block_on(Client::new(Caller::Person).run(operation))?;
    match &reply {
        Reply::Page(page) if page.raw && !output.json => print_raw(page),
        _ => output.print(&reply, || reply.to_json()),
    }
    Ok(if reply.error().is_some() {
        ExitCode::FAILURE
    } else {
        ExitCode::SUCCESS
    })
}

/// Prints the text alone, fit for a pipe. What it leaves out is told on standard error.
fn print_raw(page: &Page) {
    let text = match io::stdout().is_terminal() {
        true => escape_controls(&page.text),
        false => page.text.clone(),
    };
    let end = if text.ends_with('\n') { "" } else { "\n" };
    let _ = write!(io::stdout(), "{text}{end}");
    let rest = (page.next).map(|next| format!("there is more: add --offset {next}"));
    let omitted = page.omitted.iter().map(ToString::to_string);
    for note in rest.into_iter().chain(omitted).chain(page.notes.clone()) {
        let _ = writeln!(io::stderr(), "({note})");
    }
}

/// Works even with broken settings.
pub fn stop(output: Output) -> Result<ExitCode> {
    block_on(Client::new(Caller::Person).stop())?;
    output.print("Stopped.", || json!({ "stopped": true }));
    Ok(ExitCode::SUCCESS)
}

fn steps_from_input() -> Result<Vec<BatchStep>> {
    if io::stdin().is_terminal() {
        return Err(Error::invalid(
            "give the steps as arguments, or pipe them in: deskhand batch 'click e9' 'key Return'",
        ));
    }
    let text = io::read_to_string(io::stdin().take(MAX_STEPS_BYTES + 1))
        .map_err(|error| Error::invalid(format!("cannot read the steps: {error}")))?;
    if text.len() as u64 > MAX_STEPS_BYTES {
        return Err(Error::invalid(
            "the steps are larger than 1 MiB; split them into several batches",
        ));
    }
    parse_steps(&text).map_err(Error::invalid)
}
