//! The agent's other reaches: the browser, Google Workspace and the user's own MCP servers.
//!
//! Agents start each as `deskhand reach NAME`, which reads its secrets and runs the real server.

mod browser;
mod google;
pub mod setup;

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
    process::ExitCode,
};

use deskhand_agent::{
    OWN_SERVER, Package,
    protocol::Notice,
    reach::{Kind, Reach},
    server::{self, Probe},
    settings::ServerSettings,
    text::one_line,
};
use deskhand_os::folders;
use parking_lot::Mutex;
use tokio::process::Command;

use crate::{
    agent::{self, unusable},
    screen::Screen,
    settings::Settings,
};

#[derive(clap::Args)]
pub struct Arguments {
    name: String,
    /// Write why the server ended into this file
    #[arg(long)]
    report: Option<PathBuf>,
}

pub fn run(arguments: Arguments) -> deskhand_desktop::Result<ExitCode> {
    agent::finish(serve(arguments))
}

async fn serve(arguments: Arguments) -> Result<(), Notice> {
    // Servers drop files where they run, and agents read their settings from where they run.
    let scratch = match &arguments.report {
        Some(report) => report.with_extension("files"),
        None => PathBuf::from("."),
    };
    let command = async {
        std::fs::create_dir_all(&scratch).map_err(unusable)?;
        command(&arguments.name, &scratch).await
    };
    let why = match command.await {
        Ok(mut command) => server::relay(&mut command, arguments.report.as_deref()).await,
        Err(notice) => notice.to_string(),
    };
    if let Some(report) = arguments.report {
        let _ = std::fs::write(report, &why);
    }
    Err(not_working(&arguments.name, &why, "Run `deskhand doctor`."))
}

/// The reaches that are set up.
pub fn list(settings: &Settings) -> Result<Vec<Reach>, Notice> {
    let mut reaches = Vec::new();
    reaches.extend(settings.browser.as_ref().map(Reach::browser));
    reaches.extend(settings.google.as_ref().map(Reach::google));
    for (name, server) in &settings.mcp_servers {
        // Agents join the name to each tool's with `__`, and pre-approve by the result.
        let is_plain = |part: &str| {
            !part.is_empty() && part.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
        };
        let is_taken = reaches
            .iter()
            .map(|it| &*it.name)
            .chain([OWN_SERVER])
            .any(|taken| taken.eq_ignore_ascii_case(name));
        let remedy = if !name.split('_').all(is_plain) || name.len() > 32 {
            "Name it with at most 32 letters, digits and hyphens."
        } else if is_taken {
            "Its name is taken, so give it another."
        } else if server.command.is_empty() {
            "Give it command = [\"program\", \"argument\"]."
        } else {
            reaches.push(Reach::custom(name, server));
            continue;
        };
        let message = format!("The MCP server {name:?} in the settings cannot be used.");
        return Err(Notice::error("bad_settings", message, remedy));
    }
    Ok(reaches)
}

/// Starts the server and, where there is a harmless one, makes a call.
pub async fn check(Reach { name, kind, .. }: &Reach) -> Result<String, Notice> {
    match kind {
        Kind::Browser(settings) => browser::check(settings).await,
        Kind::Google(settings) => google::check(settings).await,
        Kind::Custom(settings) => {
            let tools = Probe::count_tools(&mut custom_command(settings)).await;
            let remedy = format!("Correct [mcp_servers.{name}] in the settings, or remove it.");
            let tools = tools.map_err(|why| not_working(name, &why, &remedy))?;
            Ok(format!("it offers {tools} tools"))
        }
    }
}

async fn command(name: &str, scratch: &Path) -> Result<Command, Notice> {
    let reaches = list(&agent::settings()?)?;
    let Some(reach) = reaches.iter().find(|reach| reach.name == name) else {
        let message = format!("The settings have no MCP server {name:?}.");
        return Err(Notice::error("not_found", message, "Add it again."));
    };
    match &reach.kind {
        Kind::Browser(settings) => browser::command(settings, scratch).await,
        Kind::Google(settings) => google::command(settings).await,
        Kind::Custom(settings) => Ok(custom_command(settings)),
    }
}

/// [`list`] has refused an empty command.
fn custom_command(settings: &ServerSettings) -> Command {
    let mut command = server::command(&settings.command[0]);
    command.args(&settings.command[1..]).envs(&settings.env);
    command
}

fn not_working(name: &str, why: &str, remedy: &str) -> Notice {
    let why = one_line(why.trim_start_matches("### Error"), 500);
    let why = why.trim_end_matches('.');
    let message = format!("The MCP server {name:?} does not work: {why}.");
    Notice::error("server_failed", message, remedy)
}

async fn install(package: &Package) -> Result<Vec<OsString>, Notice> {
    let screen = Mutex::new(Screen::default());
    let progress = |text: String| screen.lock().progress(Some(&text));
    package.command(&agent::data()?, &progress).await
}

/// An agent would not wait for a download, so only `setup` installs a reach.
async fn installed(package: &Package, name: &str) -> Result<Command, Notice> {
    if !package.is_installed(&agent::data()?) {
        let message = format!("{} {} is not installed.", package.name, package.version);
        let remedy = format!("Run `deskhand setup download {name}`.");
        return Err(Notice::error("not_installed", message, remedy));
    }
    let words = install(package).await?;
    let mut command = server::command(&words[0]);
    command.args(&words[1..]);
    Ok(command)
}

/// Where a reach keeps its secrets.
fn private_folder(name: &str) -> Result<PathBuf, Notice> {
    folders::private(agent::data()?.join(name)).map_err(unusable)
}
