//! The calls to Linux and macOS.

use std::{
    fs, io,
    os::unix::{
        fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt},
        process::CommandExt,
    },
    path::{Path, PathBuf},
    process::Command,
};

/// Returns the id of the user that this process runs as.
pub fn own_user() -> u32 {
    rustix::process::geteuid().as_raw()
}

/// Returns the runtime folder where `XDG_RUNTIME_DIR` gives none.
pub fn default_runtime_folder() -> io::Result<PathBuf> {
    // Not TMPDIR: MCP clients strip it, and on macOS it is too long for a socket's path.
    Ok(format!("/tmp/deskhand-{}", own_user()).into())
}

pub fn make_private_folder(folder: &Path) -> io::Result<()> {
    fs::DirBuilder::new()
        .recursive(true)
        .mode(0o700)
        .create(folder)?;
    let found = fs::metadata(folder)?;
    if found.uid() != own_user() || fs::symlink_metadata(folder)?.uid() != own_user() {
        return Err(io::Error::other(
            "it belongs to another user; have it removed",
        ));
    }
    if found.mode() & 0o077 != 0 {
        fs::set_permissions(folder, fs::Permissions::from_mode(0o700))?;
    }
    Ok(())
}

pub fn private_file() -> fs::OpenOptions {
    let mut options = fs::OpenOptions::new();
    options.create(true).mode(0o600);
    options
}

pub fn desktop_key() -> crate::Result<String> {
    // On macOS, a user has one graphical session at most.
    if cfg!(target_os = "macos") {
        return Ok("aqua".to_owned());
    }
    let set = |name| {
        std::env::var(name)
            .ok()
            .filter(|value: &String| !value.is_empty())
    };
    let display = set("WAYLAND_DISPLAY")
        .or_else(|| set("DISPLAY"))
        .ok_or(crate::Error::NoDisplay)?;
    let name = display.rsplit('/').next().unwrap_or_default();
    let name = name.strip_suffix(".0").unwrap_or(name);
    Ok(name.chars().filter(char::is_ascii_alphanumeric).collect())
}

pub fn detach(command: &mut Command) -> &mut Command {
    command.process_group(0)
}

pub fn is_running(pid: u32) -> bool {
    let pid = pid.try_into().ok().and_then(rustix::process::Pid::from_raw);
    pid.is_some_and(|pid| rustix::process::test_kill_process(pid) != Err(rustix::io::Errno::SRCH))
}

pub async fn termination() {
    use tokio::signal::unix::{SignalKind, signal};
    let kinds = [
        SignalKind::terminate(),
        SignalKind::interrupt(),
        SignalKind::hangup(),
    ];
    let waits = kinds.map(|kind| {
        Box::pin(async move {
            match signal(kind) {
                Ok(mut signal) => drop(signal.recv().await),
                Err(_) => std::future::pending().await,
            }
        })
    });
    futures_util::future::select_all(waits).await;
}

pub fn exec(command: &mut Command) -> io::Error {
    command.exec()
}

pub fn discard_typed_input() {
    // It fails if the input is no terminal.
    let _ = rustix::termios::tcflush(io::stdin(), rustix::termios::QueueSelector::IFlush);
}

pub mod socket {
    use std::{io, path::Path};

    pub use tokio::net::{UnixListener as Listener, UnixStream as Stream};

    pub fn listen(path: &Path) -> io::Result<Listener> {
        Listener::bind(path)
    }

    pub async fn connect(path: &Path) -> io::Result<Stream> {
        Stream::connect(path).await
    }

    /// Returns a connection and its peer's pid, or `None` if it came from another user.
    pub async fn accept(listener: &Listener) -> io::Result<Option<(Stream, Option<u32>)>> {
        let (stream, _) = listener.accept().await?;
        let peer = stream
            .peer_cred()
            .ok()
            .filter(|peer| peer.uid() == super::own_user());
        Ok(peer.map(|peer| (stream, peer.pid().and_then(|pid| pid.try_into().ok()))))
    }
}
