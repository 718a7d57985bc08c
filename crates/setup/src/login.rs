//! Starting the launcher when the user logs in.

use std::path::PathBuf;
use std::{fs, io};

use deskhand_desktop::{Error, Result};
use deskhand_os::{files, login};

/// Returns the path of the file that makes the system start the launcher.
pub fn file() -> Result<PathBuf> {
    Ok(login::item_file(&crate::home()?))
}

pub fn is_enabled() -> Result<bool> {
    Ok(fs::read_to_string(file()?).is_ok_and(|item| login::is_enabled(&item)))
}

pub fn set_enabled(enabled: bool) -> Result<()> {
    let file = file()?;
    let changed = match enabled {
        true => files::replace(&file, login::item(&crate::program()?).as_bytes()),
        false => fs::remove_file(&file),
    };
    match changed {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(Error::failed(format!(
            "cannot change {}: {error}",
            file.display()
        ))),
        _ => Ok(()),
    }
}
