//! `deskhand log`

use std::process::ExitCode;

use deskhand_desktop::{Result, log::Log};
use serde_json::json;

use crate::output::Output;

#[derive(clap::Args)]
pub struct Arguments {
    /// How many of the newest entries to show
    #[arg(long, short = 'n', default_value_t = 200)]
    last: usize,
    /// Delete the log
    #[arg(long)]
    clear: bool,
}

pub fn run(arguments: &Arguments, output: Output) -> Result<ExitCode> {
    let log = Log::open()?;
    if arguments.clear {
        log.clear()?;
        output.print("The log is cleared.", || json!({ "entries": [] }));
    } else {
        let entries = log.last(arguments.last)?;
        let lines: Vec<String> = entries.iter().map(ToString::to_string).collect();
        let text = if lines.is_empty() {
            "The log is empty.".to_owned()
        } else {
            lines.join("\n")
        };
        output.print(text, || json!({ "entries": entries }));
    }
    Ok(ExitCode::SUCCESS)
}
