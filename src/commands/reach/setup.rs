//! `deskhand setup browser`, `google` and `download`, and what the first two share.

use std::{
    collections::BTreeMap,
    fs,
    io::{self, IsTerminal, Write},
    path::Path,
    process::ExitCode,
};

use deskhand_agent::{
    protocol::Notice,
    reach::{BROWSER, GOOGLE},
};
use deskhand_desktop::settings;
use deskhand_os::folders;
use serde::de::IgnoredAny;
use serde_json::json;

use super::{browser, google, install, private_folder};
use crate::{
    agent::{self, unusable},
    output::Output,
    screen::Screen,
};

#[derive(clap::Subcommand)]
pub enum Command {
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

pub fn run(command: Command, output: Output) -> deskhand_desktop::Result<ExitCode> {
    agent::finish(async {
        match command {
            Command::Browser(arguments) => browser::setup(arguments, output).await,
            Command::Google(arguments) => google::setup(arguments, output).await,
            Command::Download { names } => download(&names, output).await,
        }
    })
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

pub(super) fn write_secret(path: &Path, secret: &str) -> Result<(), Notice> {
    let file = folders::private_file()
        .write(true)
        .truncate(true)
        .open(path);
    (file.and_then(|mut file| file.write_all(secret.as_bytes()))).map_err(unusable)
}

/// Asks for a line, if there is a terminal to ask in.
pub(super) fn ask_line(question: &str) -> Option<String> {
    let mut line = String::new();
    if io::stdin().is_terminal() {
        Screen::default().prompt(question);
        io::stdin().read_line(&mut line).ok()?;
    }
    Some(line.trim().to_string()).filter(|line| !line.is_empty())
}

/// Takes away the reach's table and its secrets, of which a failed set-up may have left some.
pub(super) fn remove(name: &str, output: Output) -> Result<(), Notice> {
    let file = folders::settings_file().map_err(unusable)?;
    let tables: BTreeMap<String, IgnoredAny> =
        settings::read(&file).map_err(agent::bad_settings)?;
    let was_set_up = tables.contains_key(name);
    if was_set_up {
        edit_settings(|settings| drop(settings.remove(name)))?;
    }
    let folder = private_folder(name)?;
    let had_secrets = fs::read_dir(&folder).map_err(unusable)?.next().is_some();
    fs::remove_dir_all(folder).map_err(unusable)?;
    let text = match (was_set_up, had_secrets) {
        (true, true) => format!("Removed the {name} reach and its secrets."),
        (true, false) => format!("Removed the {name} reach."),
        (false, true) => format!("The {name} reach was not set up. Removed its secrets."),
        (false, false) => format!("The {name} reach is not set up."),
    };
    let changed = was_set_up || had_secrets;
    output.print(text, || json!({"reach": name, "changed": changed}));
    Ok(())
}

/// Sets or, with no value, removes one key of a reach's table.
pub(super) fn save_setting(table: &str, key: &str, value: Option<&str>) -> Result<(), Notice> {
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
    settings::edit(&file, change).map_err(agent::bad_settings)
}
