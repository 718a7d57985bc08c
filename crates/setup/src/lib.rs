//! Sets deskhand up on a machine, and checks that it works.
//!
//! This crate is above all the others, since the settings file and `doctor` cover every part.

pub mod clients;
pub mod demo;
pub mod doctor;
mod file;
pub mod login;
pub mod settings;

use std::path::PathBuf;
use std::{env, fs};

use deskhand_desktop::{Error, Result};

/// Returns this program's full path, since what starts it may have another `PATH`. A link on the
/// `PATH` is preferred to the file behind it, which a package manager moves with each version.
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
