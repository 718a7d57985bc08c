//! `deskhand setup`: connects deskhand to the system and to other programs.

mod servers;

use std::process::ExitCode;

use deskhand_desktop::Result;
use deskhand_setup::{clients::Client, login};
use serde_json::json;

use crate::output::Output;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Start the launcher when you log in, or stop doing so
    Login {
        /// Default: say which it is
        #[arg(ignore_case = true)]
        switch: Option<Switch>,
    },
    /// Print the entry that adds deskhand to an MCP client, or write it into the client's settings
    Mcp(McpArguments),
    #[command(flatten)]
    Server(servers::Command),
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Switch {
    On,
    Off,
}

#[derive(clap::Args)]
pub struct McpArguments {
    #[arg(ignore_case = true)]
    client: Client,
    /// Add the entry to the client's settings, and leave the rest of them as they are
    #[arg(long, conflicts_with = "remove")]
    write: bool,
    /// Take the entry out again
    #[arg(long)]
    remove: bool,
}

pub fn run(command: Command, output: Output) -> Result<ExitCode> {
    match command {
        Command::Login { switch } => login(switch, output),
        Command::Mcp(arguments) => mcp(&arguments, output),
        Command::Server(command) => servers::run(command, output),
    }
}

fn login(switch: Option<Switch>, output: Output) -> Result<ExitCode> {
    if let Some(switch) = switch {
        login::set_enabled(matches!(switch, Switch::On))?;
    }
    let (item, on) = (login::file()?, login::is_enabled()?);
    let text = if on {
        format!(
            "The launcher starts when you log in, by {}.",
            item.display()
        )
    } else {
        "The launcher does not start when you log in.".into()
    };
    output.print(
        text,
        || json!({ "login": on, "file": item.to_string_lossy() }),
    );
    Ok(ExitCode::SUCCESS)
}

fn mcp(arguments: &McpArguments, output: Output) -> Result<ExitCode> {
    let McpArguments {
        client,
        write,
        remove,
    } = *arguments;
    let path = client.settings_file()?;
    let file = path.to_string_lossy();
    if !write && !remove {
        let entry = client.entry()?;
        output.print(entry.trim(), || json!({ "file": file, "entry": entry }));
        if !output.json {
            eprintln!("This belongs in {file}. Add --write to put it there.");
        }
        return Ok(ExitCode::SUCCESS);
    }

    let changed = client.set_entry(write)?;
    let text = match (write, changed) {
        (true, true) => format!("Added deskhand to {file}. Restart the client to use it."),
        (true, false) => format!("{file} already has deskhand."),
        (false, true) => format!("Removed deskhand from {file}."),
        (false, false) => format!("{file} has no entry for deskhand."),
    };
    output.print(text, || json!({ "file": file, "changed": changed }));
    Ok(ExitCode::SUCCESS)
}
