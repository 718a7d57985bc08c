//! Other processes, and the end of this one.

use std::{
    ffi::OsStr,
    io,
    process::{Command, Stdio},
};

use crate::{native, programs::OPENER};

/// Keeps a program from getting the Ctrl-C that ends the one that starts it.
pub fn detach(command: &mut Command) -> &mut Command {
    native::detach(command)
}

/// Whether a process of that id exists, even one without a window.
pub fn is_running(pid: u32) -> bool {
    native::is_running(pid)
}

/// Returns when this process is asked to end.
pub async fn termination() {
    native::termination().await;
}

/// Runs a command in this process's place. It returns only if the command did not start.
pub fn exec(command: &mut Command) -> io::Error {
    native::exec(command)
}

/// Opens a file or a link in the user's app for it. It must be called inside a Tokio runtime.
pub fn open(target: &OsStr) -> io::Result<()> {
    let mut command = Command::new(OPENER);
    detach(
        command
            .arg(target)
            .stdin(Stdio::null())
            .stdout(Stdio::null()),
    );
    let spawned = tokio::process::Command::from(command).spawn();
    spawned.map(drop).map_err(|error| {
        let target = target.display();
        io::Error::other(format!("cannot open {target} with {OPENER}: {error}"))
    })
}

/// Throws away what has been typed at the terminal and not yet read.
pub fn discard_typed_input() {
    native::discard_typed_input();
}
