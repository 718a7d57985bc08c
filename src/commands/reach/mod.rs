//! The agent's other reaches: the browser, Google Workspace and the user's own MCP servers.
//!
//! Agents start each as `deskhand reach NAME`, which reads its secrets and runs the real server.

mod browser;
mod google;

use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Mutex;

use deskhand_agent::protocol::Notice;
use deskhand_agent::reach::{BROWSER, GOOGLE};
use deskhand_agent::server::{self, Probe};
use deskhand_agent::text::one_line;
use deskhand_agent::{OWN_SERVER, Package, Reach};
use deskhand_platform::folders;
use serde_json::json;
use tokio::process::Command;

use super::ask::screen::Screen;
use super::host::{self, unusable};
use crate::output::Output;
use crate::settings::Settings;

#[derive(clap::Args)]
pub struct Arguments {
    name: String,
    /// Write why the server ended into this file
    #[arg(long)]
    report: Option<PathBuf>,
}

#[derive(clap::Subcommand)]
pub enum Setup {
    /// Give the agent the DOM of pages in your own Chrome
    Browser(browser::Arguments),
    /// Give the agent your Google Docs, Sheets and Calendar
    Google(google::Arguments),
    /// Install an agent's adapter or a reach's server now, rather than on first use
    Download {
        #[arg(required = true, value_parser = ["claude", "codex", BROWSER, GOOGLE])]
        names: Vec<String>,
    },
}

pub fn setup(setup: Setup, output: Output) -> deskhand_desktop::Result<ExitCode> {
    host::finish(async {
        match setup {
            Setup::Browser(arguments) => browser::setup(arguments, output).await,
            Setup::Google(arguments) => google::setup(arguments, output).await,
            Setup::Download { names } => download(&names, output).await,
        }
    })
}

pub fn run(arguments: Arguments) -> deskhand_desktop::Result<ExitCode> {
    host::finish(serve(arguments))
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

async fn download(names: &[String], output: Output) -> Result<(), Notice> {
    let mut installed = Vec::new();
    let packages = names.iter().map(String::as_str);
    for package in packages.filter_map(deskhand_agent::reach::package) {
        install(package).await?;
        installed.push(format!("{} {}", package.name, package.version));
    }
    let text = format!("Installed: {}.", installed.join(", "));
    output.print(text, || json!({"installed": installed}));
    Ok(())
}

/// The reaches that are set up.
pub fn list(settings: &Settings) -> Result<Vec<Reach>, Notice> {
    let mut reaches = Vec::new();
    reaches.extend(settings.browser.as_ref().map(|_| Reach::browser()));
    reaches.extend(settings.google.as_ref().map(|it| Reach::google(&it.email)));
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
            reaches.push(Reach {
                name: name.clone(),
                about: server.about.clone(),
                allow: server.allow.clone(),
            });
            continue;
        };
        let message = format!("The MCP server {name:?} in the settings cannot be used.");
        return Err(Notice::error("bad_settings", message, remedy));
    }
    Ok(reaches)
}

/// Starts the server and, where there is a harmless one, makes a call.
pub async fn check(name: &str) -> Result<String, Notice> {
    let settings = host::settings()?;
    match (name, &settings.browser, &settings.google) {
        (BROWSER, Some(browser), _) => browser::check(browser).await,
        (GOOGLE, _, Some(google)) => google::check(google).await,
        _ => {
            let tried = async |mut command| {
                let mut probe = Probe::start(&mut command).await?;
                let tools = probe.count_tools().await;
                probe.stop().await;
                tools
            };
            let tools = tried(command(name, Path::new(".")).await?).await;
            let remedy = format!("Correct [mcp_servers.{name}] in the settings, or remove it.");
            let tools = tools.map_err(|why| not_working(name, &why, &remedy))?;
            Ok(format!("it offers {tools} tools"))
        }
    }
}

async fn command(name: &str, scratch: &Path) -> Result<Command, Notice> {
    let settings = host::settings()?;
    match (name, &settings.browser, &settings.google) {
        (BROWSER, Some(browser), _) => browser::command(browser, scratch).await,
        (GOOGLE, _, Some(google)) => google::command(google).await,
        _ => {
            let server = settings.mcp_servers.get(name);
            let words = server.and_then(|server| server.command.split_first());
            let (Some(server), Some((program, arguments))) = (server, words) else {
                let message = format!("The settings have no MCP server {name:?}.");
                return Err(Notice::error("not_found", message, "Add it again."));
            };
            let mut command = server::command(program);
            command.args(arguments).envs(&server.env);
            Ok(command)
        }
    }
}

fn not_working(name: &str, why: &str, remedy: &str) -> Notice {
    let why = one_line(why.trim_start_matches("### Error"), 500);
    let why = why.trim_end_matches('.');
    let message = format!("The MCP server {name:?} does not work: {why}.");
    Notice::error("server_failed", message, remedy)
}

async fn install(package: &Package) -> Result<Vec<OsString>, Notice> {
    let screen = Mutex::new(Screen::default());
    let progress = |text: String| {
        if let Ok(mut screen) = screen.lock() {
            screen.progress(Some(&text));
        }
    };
    package.command(&host::data()?, &progress).await
}

/// An agent would not wait for a download, so only `setup` installs a reach.
async fn installed(package: &Package, name: &str) -> Result<Command, Notice> {
    if !package.is_installed(&host::data()?) {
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
    folders::private(host::data()?.join(name)).map_err(unusable)
}

fn write_secret(path: &Path, secret: &str) -> Result<(), Notice> {
    let file = folders::private_file()
        .write(true)
        .truncate(true)
        .open(path);
    (file.and_then(|mut file| file.write_all(secret.as_bytes()))).map_err(unusable)
}

/// Asks for a line, if there is a terminal to ask in.
fn ask_line(question: &str) -> Option<String> {
    let mut line = String::new();
    if io::stdin().is_terminal() {
        Screen::default().prompt(question);
        io::stdin().read_line(&mut line).ok()?;
    }
    Some(line.trim().to_string()).filter(|line| !line.is_empty())
}

fn remove(name: &str, output: Output) -> Result<(), Notice> {
    edit_settings(|settings| drop(settings.remove(name)))?;
    std::fs::remove_dir_all(private_folder(name)?).map_err(unusable)?;
    let text = format!("Removed the {name} reach and its secrets.");
    output.print(text, || json!({"removed": name}));
    Ok(())
}

/// Sets or, with no value, removes one key of a reach's table.
fn save_setting(table: &str, key: &str, value: Option<&str>) -> Result<(), Notice> {
    edit_settings(|settings| {
        let table = settings.entry(table).or_insert_with(toml_edit::table);
        match (table.as_table_like_mut(), value) {
            (Some(table), Some(value)) => drop(table.insert(key, toml_edit::value(value))),
            (Some(table), None) => drop(table.remove(key)),
            (None, _) => {}
        }
    })
}

fn edit_settings(change: impl FnOnce(&mut toml_edit::DocumentMut)) -> Result<(), Notice> {
    let file = folders::settings_file().map_err(unusable)?;
    deskhand_desktop::settings::edit(&file, change).map_err(host::bad_settings)
}
