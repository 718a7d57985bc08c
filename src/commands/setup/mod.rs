//! `deskhand setup`: connects deskhand to the system and to other programs.

mod clients;
mod file;
mod login;

use std::{
    env, fs, io,
    path::{Path, PathBuf},
    process::ExitCode,
};

use clients::Client;
use deskhand_desktop::{Code, Error, Result};
use deskhand_os::files;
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
    Reach(super::reach::setup::Command),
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
        Command::Reach(reach) => super::reach::setup::run(reach, output),
    }
}

fn login(switch: Option<Switch>, output: Output) -> Result<ExitCode> {
    let item = login::item_file(&home()?);
    let changed = match switch {
        Some(Switch::On) => files::replace(&item, login::item(&program()?).as_bytes()),
        Some(Switch::Off) => fs::remove_file(&item),
        None => Ok(()),
    };
    if let Err(error) = changed
        && error.kind() != io::ErrorKind::NotFound
    {
        return Err(Error::failed(format!(
            "cannot change {}: {error}",
            item.display()
        )));
    }
    let on = fs::read_to_string(&item).is_ok_and(|text| login::is_enabled(&text));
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
    let (path, program) = (client.settings_file(&home()?), program()?);
    let file = path.to_string_lossy();
    if !write && !remove {
        let entry = client
            .add("", &program)
            .map_err(Error::failed)?
            .unwrap_or_default();
        output.print(entry.trim(), || json!({ "file": file, "entry": entry }));
        if !output.json {
            eprintln!("This belongs in {file}. Add --write to put it there.");
        }
        return Ok(ExitCode::SUCCESS);
    }

    let edit = |text: &str| {
        if write {
            client.add(text, &program)
        } else {
            client.remove(text)
        }
    };
    let changed =
        file::rewrite(&path, edit).map_err(|cause| Error::new(Code::InvalidFile, cause))?;
    let text = match (write, changed) {
        (true, true) => format!("Added deskhand to {file}. Restart the client to use it."),
        (true, false) => format!("{file} already has deskhand."),
        (false, true) => format!("Removed deskhand from {file}."),
        (false, false) => format!("{file} has no entry for deskhand."),
    };
    output.print(text, || json!({ "file": file, "changed": changed }));
    Ok(ExitCode::SUCCESS)
}

/// This program's full path, since what starts it may have another `PATH`. A link on the `PATH` is
/// preferred to the file behind it, which a package manager moves with each version.
fn program() -> Result<String> {
    let own = fs::canonicalize(env::current_exe()?)?;
    let is_own =
        |link: &PathBuf| link.is_absolute() && fs::canonicalize(link).is_ok_and(|file| file == own);
    let path = which::which("deskhand").ok().filter(is_own).unwrap_or(own);
    (path.into_os_string().into_string()).map_err(|path| {
        Error::failed(format!(
            "move {} to a path that is valid UTF-8",
            path.display()
        ))
    })
}

fn home() -> Result<PathBuf> {
    env::home_dir().ok_or_else(|| Error::failed("there is no home folder; set HOME"))
}

fn user_config(home: &Path) -> PathBuf {
    folder_from("XDG_CONFIG_HOME", home.join(".config"))
}

fn folder_from(variable: &str, usual: PathBuf) -> PathBuf {
    let chosen = env::var_os(variable).map(PathBuf::from);
    chosen
        .filter(|folder| folder.is_absolute())
        .unwrap_or(usual)
}
