//! The command line. It parses arguments, calls the crates and prints what they return.

mod commands;
mod output;

use std::{ffi::OsString, path::Path, process::ExitCode};

use clap::{CommandFactory, Parser, Subcommand};
use deskhand_desktop::{Error, Operation, Result};

use output::Output;

/// Lets an AI agent use your desktop, through each app's accessibility tree.
#[derive(Parser)]
#[command(version, arg_required_else_help = true)]
struct Cli {
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Start the launcher: hotkeys, the bar and the tray icon
    Launcher(commands::launcher::Arguments),
    /// Show or hide the launcher's bar, as its hotkey does
    Toggle(commands::launcher::Toggle),
    /// Have an agent do something in the app in front
    Ask(commands::ask::Arguments),
    /// List, search, show and delete conversations
    History(commands::history::Arguments),
    #[command(flatten)]
    Operate(Operation),
    /// Serve the operations as MCP tools on standard input and output
    Mcp(commands::mcp::Arguments),
    /// Record operations as a flow, and replay it with no model
    #[command(subcommand)]
    Flow(commands::flow::Command),
    /// Find the elements of an old tree file in a new one
    Heal(commands::heal::Arguments),
    /// Measure how well an app's elements heal, by changing its tree in known ways
    Calibrate(commands::calibrate::Arguments),
    /// Turn the speech in a WAV file into text, on this machine
    Transcribe(commands::transcribe::Arguments),
    /// Stop what an agent or a flow is doing
    Stop,
    /// Show what was done, and what was handed to agents
    Log(commands::log::Arguments),
    /// Keep passwords in the system keyring, for agents to fill in unseen
    #[command(subcommand)]
    Secret(commands::secret::Command),
    /// Check the display, accessibility, input and the agent, and give remedies
    Doctor,
    /// Work out a product in a real calculator. Needs no account
    Demo,
    /// Run the agent host. The launcher starts it
    #[command(hide = true)]
    Host,
    /// Run Codex with deskhand's restrictions. Its adapter starts it
    #[command(hide = true)]
    AppServer(commands::app_server::Arguments),
    /// Run one of the agent's extra MCP servers. Agents start it
    #[command(hide = true)]
    Reach(commands::reach::Arguments),
    /// Start at login, add deskhand to an MCP client, or give the agent more tools
    #[command(subcommand)]
    Setup(commands::setup::Command),
    /// Print completions for a shell
    Completions(commands::completions::Arguments),
    /// Run the desktop service. Clients start it when they need it
    #[command(hide = true)]
    Service,
    /// Keep the user's clipboard during and after a paste. The service starts it
    #[command(hide = true)]
    KeepClipboard { route: String },
}

fn run(command: Command, output: Output) -> Result<ExitCode> {
    match command {
        Command::Launcher(arguments) => commands::launcher::run(arguments, output),
        Command::Toggle(arguments) => commands::launcher::toggle(arguments, output),
        Command::Ask(arguments) => commands::ask::run(arguments, output),
        Command::History(arguments) => commands::history::run(arguments, output),
        Command::Operate(operation) => commands::operate::run(operation, output),
        Command::Mcp(arguments) => commands::mcp::run(arguments),
        Command::Flow(command) => commands::flow::run(command, output),
        Command::Heal(arguments) => commands::heal::run(&arguments, output),
        Command::Calibrate(arguments) => commands::calibrate::run(arguments, output),
        Command::Transcribe(arguments) => commands::transcribe::run(arguments, output),
        Command::Stop => commands::operate::stop(output),
        Command::Log(arguments) => commands::log::run(&arguments, output),
        Command::Secret(command) => commands::secret::run(command, output),
        Command::Doctor => commands::doctor::run(output),
        Command::Demo => commands::demo::run(output),
        Command::Host => commands::host::run(),
        Command::AppServer(arguments) => commands::app_server::run(arguments),
        Command::Reach(arguments) => commands::reach::run(arguments),
        Command::Setup(command) => commands::setup::run(command, output),
        Command::Completions(arguments) => {
            commands::completions::run(arguments, Cli::command(), output)
        }
        Command::Service => Ok(commands::service::run()),
        Command::KeepClipboard { route } => {
            deskhand_platform::keep_clipboard(&route).map_err(deskhand_service::from_backend)?;
            Ok(ExitCode::SUCCESS)
        }
    }
}

/// Returns the arguments. Finder starts Deskhand.app with none, and that means the launcher.
fn command_line() -> Vec<OsString> {
    let mut words: Vec<_> = std::env::args_os().collect();
    if let [program] = &words[..]
        && Path::new(program).ends_with("Contents/MacOS/deskhand")
    {
        words.push("launcher".into());
    }
    words
}

fn main() -> ExitCode {
    let cli = match Cli::try_parse_from(command_line()) {
        Ok(cli) => cli,
        Err(usage)
            if usage.use_stderr() && std::env::args_os().any(|argument| argument == "--json") =>
        {
            let message = usage.to_string();
            return Output { json: true }.fail(&Error::invalid(
                message.trim_start_matches("error: ").trim_end(),
            ));
        }
        Err(usage) => usage.exit(),
    };
    deskhand_desktop::declare_host();
    let output = Output { json: cli.json };
    run(cli.command, output).unwrap_or_else(|error| output.fail(&error))
}
