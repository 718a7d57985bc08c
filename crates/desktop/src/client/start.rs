//! Finds the service of this desktop, and starts it where there is none.

use std::{
    env,
    path::PathBuf,
    process::Command,
    sync::atomic::{AtomicBool, Ordering},
};

use deskhand_os::ipc;
use tokio::time::timeout;

use super::connection::{Pipes, SILENCE, greet, hung};
use crate::{Error, Result, protocol::SOCKET};

static IS_HOST: AtomicBool = AtomicBool::new(false);

/// Says that this program, whatever its file is called, runs the desktop service when given `service`.
pub fn declare_host() {
    IS_HOST.store(true, Ordering::Relaxed);
}

pub(super) async fn connect() -> Result<Pipes> {
    let address = ipc::Address::of(SOCKET)?;
    let connected = address.connect_or_start("the desktop service", service, |it| greet(it, true));
    let connected = timeout(SILENCE, connected).await.map_err(|_| hung())?;
    let outdated = "the installed deskhand is older than this program; update it";
    connected?.ok_or_else(|| Error::failed(outdated))
}

/// Returns the command that runs the service.
fn service() -> Result<Command> {
    let own = env::current_exe().ok().filter(|path| path.is_file());
    let name = format!("deskhand{}", env::consts::EXE_SUFFIX);
    let is_deskhand = |path: &PathBuf| IS_HOST.load(Ordering::Relaxed) || path.ends_with(&name);
    let program = own.filter(is_deskhand).or_else(|| which::which(&name).ok());
    let missing = "the deskhand program, which runs the desktop service, is not on the PATH";
    let mut command = Command::new(program.ok_or_else(|| Error::failed(missing))?);
    command.arg("service");
    Ok(command)
}
