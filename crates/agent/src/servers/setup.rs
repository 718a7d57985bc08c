//! Installing and removing extra servers, and what the set-ups of the browser and Google share.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::Path;

use deskhand_chat::Notice;
use deskhand_desktop::settings;
use deskhand_os::folders;
use serde::de::IgnoredAny;

use super::{BROWSER, GOOGLE, PLAYWRIGHT, WORKSPACE, private_folder};
use crate::adapter::Builtin;
use crate::config::data_folder;
use crate::error::{bad_settings, unusable};
use crate::package::Package;

/// How a set-up talks to the user.
pub trait Console: Sync {
    fn note(&self, text: &str);

    /// Shows what is being waited for, or with `None` that the wait is over.
    fn progress(&self, text: Option<&str>);

    /// Asks for a line. Returns `None` if it is empty, or if there is nobody to ask.
    fn ask(&self, question: &str) -> Option<String>;
}

/// Returns the package behind the name of a built-in agent or server.
pub fn package(name: &str) -> Option<&'static Package> {
    match name {
        BROWSER => Some(&PLAYWRIGHT),
        GOOGLE => Some(&WORKSPACE),
        agent => Builtin::named(agent).map(Builtin::package),
    }
}

/// Installs a package, unless it is installed.
pub async fn install(package: &Package, console: &dyn Console) -> Result<(), Notice> {
    let progress = |text: String| console.progress(Some(&text));
    let installed = package.command(&data_folder()?, &progress).await;
    console.progress(None);
    installed.map(drop)
}

pub(super) fn write_secret(path: &Path, secret: &str) -> Result<(), Notice> {
    let file = folders::private_file()
        .write(true)
        .truncate(true)
        .open(path);
    (file.and_then(|mut file| file.write_all(secret.as_bytes()))).map_err(unusable)
}

/// What [`remove`] found.
pub struct Removed {
    pub settings: bool,
    pub secrets: bool,
}

/// Removes a server's table from the settings, and its secrets, which a failed set-up may also leave.
pub fn remove(name: &str) -> Result<Removed, Notice> {
    let file = folders::settings_file().map_err(unusable)?;
    let tables: BTreeMap<String, IgnoredAny> = settings::read(&file).map_err(bad_settings)?;
    let was_set_up = tables.contains_key(name);
    if was_set_up {
        edit_settings(|settings| drop(settings.remove(name)))?;
    }
    let folder = private_folder(name)?;
    let had_secrets = fs::read_dir(&folder).map_err(unusable)?.next().is_some();
    fs::remove_dir_all(folder).map_err(unusable)?;
    Ok(Removed {
        settings: was_set_up,
        secrets: had_secrets,
    })
}

/// Sets or, with no value, removes one key of a server's table.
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
    settings::edit(&file, change).map_err(bad_settings)
}
