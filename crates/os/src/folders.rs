//! Where deskhand keeps its files. The XDG variables are honoured on every platform.

use std::{
    env, fs, io,
    os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt},
    path::{Path, PathBuf},
};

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

/// Sockets and short-lived files. Exists, and is private to the user.
pub fn runtime() -> io::Result<PathBuf> {
    // Not TMPDIR: MCP clients strip it, and on macOS it is too long for a socket's path.
    private(
        match absolute("XDG_RUNTIME_DIR").filter(|folder| folder.is_dir()) {
            Some(folder) => folder.join("deskhand"),
            None => PathBuf::from(format!("/tmp/deskhand-{}", own_user())),
        },
    )
}

/// Makes a folder that only this user can enter, and refuses one that belongs to someone else.
pub fn private(folder: PathBuf) -> io::Result<PathBuf> {
    let explain = |error: io::Error| {
        io::Error::new(
            error.kind(),
            format!("cannot use {}: {error}", folder.display()),
        )
    };
    fs::DirBuilder::new()
        .recursive(true)
        .mode(0o700)
        .create(&folder)
        .map_err(explain)?;
    let found = fs::metadata(&folder).map_err(explain)?;
    if found.uid() != own_user() || fs::symlink_metadata(&folder)?.uid() != own_user() {
        return Err(explain(io::Error::other(
            "it belongs to another user; have it removed",
        )));
    }
    if found.mode() & 0o077 != 0 {
        fs::set_permissions(&folder, fs::Permissions::from_mode(0o700)).map_err(explain)?;
    }
    Ok(folder)
}

/// Options that create a file which only this user can read.
pub fn private_file() -> fs::OpenOptions {
    let mut options = fs::OpenOptions::new();
    options.create(true).mode(0o600);
    options
}

/// The id of the user that this process runs as.
pub fn own_user() -> u32 {
    rustix::process::geteuid().as_raw()
}

fn absolute(variable: &str) -> Option<PathBuf> {
    env::var_os(variable)
        .map(PathBuf::from)
        .filter(|path| Path::is_absolute(path))
}

fn under(variable: &str, usual: Option<PathBuf>) -> io::Result<PathBuf> {
    let base = absolute(variable).or(usual);
    let missing = || io::Error::other(format!("there is no home folder; set HOME or {variable}"));
    Ok(base.ok_or_else(missing)?.join("deskhand"))
}
