//! Where deskhand keeps its files. The XDG variables are honoured on every platform.

use std::{
    env, fs, io,
    path::{Path, PathBuf},
};

use crate::native;
#[cfg(unix)]
pub use crate::native::own_user;

/// The settings and the flows. May not exist yet.
pub fn config() -> io::Result<PathBuf> {
    under("XDG_CONFIG_HOME", dirs::config_dir())
}

pub fn settings_file() -> io::Result<PathBuf> {
    Ok(config()?.join("config.toml"))
}

/// Conversations, the log, adapters and models. Exists, and is private to the user.
pub fn data() -> io::Result<PathBuf> {
    private(under("XDG_DATA_HOME", dirs::data_dir())?)
}

/// Downloaded speech models. May not exist yet.
pub fn models() -> io::Result<PathBuf> {
    Ok(data()?.join("models"))
}

/// Sockets and short-lived files. Exists, and is private to the user.
pub fn runtime() -> io::Result<PathBuf> {
    match from_variable("XDG_RUNTIME_DIR").filter(|folder| folder.is_dir()) {
        Some(folder) => private(folder.join("deskhand")),
        None => private(native::default_runtime_folder()?),
    }
}

/// Makes a folder that only this user can enter, and refuses one that belongs to someone else.
pub fn private(folder: PathBuf) -> io::Result<PathBuf> {
    match native::make_private_folder(&folder) {
        Ok(()) => Ok(folder),
        Err(error) => {
            let message = format!("cannot use {}: {error}", folder.display());
            Err(io::Error::new(error.kind(), message))
        }
    }
}

/// Returns options that create a file which only this user can read.
pub fn private_file() -> fs::OpenOptions {
    native::private_file()
}

/// Returns the folder that an environment variable names, unless its path is relative.
pub fn from_variable(variable: &str) -> Option<PathBuf> {
    env::var_os(variable)
        .map(PathBuf::from)
        .filter(|path| Path::is_absolute(path))
}

fn under(variable: &str, usual: Option<PathBuf>) -> io::Result<PathBuf> {
    let base = from_variable(variable).or(usual);
    let missing = || io::Error::other(format!("there is no home folder; set HOME or {variable}"));
    Ok(base.ok_or_else(missing)?.join("deskhand"))
}
