//! Finds the service of this desktop, and starts it where there is none.

use std::{
    env, fs,
    path::PathBuf,
    process::Stdio,
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use deskhand_os::ipc;
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    time::{sleep, timeout},
};

use super::connection::{Lines, SILENCE, greet, hung};
use crate::{
    Error, Result,
    protocol::{SOCKET, Started},
};

/// A retiring service holds its lock for a moment after it has closed its socket.
const HANDOVER_PAUSE: Duration = Duration::from_millis(20);
const MAX_REPLACEMENTS: usize = 3;

static IS_HOST: AtomicBool = AtomicBool::new(false);

/// Says that this program, whatever its file is called, runs the desktop service when given `service`.
pub fn declare_host() {
    IS_HOST.store(true, Ordering::Relaxed);
}

pub(super) async fn connect() -> Result<Lines> {
    let address = ipc::Address::of(SOCKET)?;
    let attempts = async {
        let mut started = 0;
        loop {
            if let Ok(stream) = address.connect().await
                && let Some(lines) = greet(stream, true).await?
            {
                return Ok(lines);
            }
            if started == MAX_REPLACEMENTS {
                return Err(Error::failed(
                    "the installed deskhand is older than this program; update it",
                ));
            }
            match start(&address).await? {
                Started::Listening => started += 1,
                Started::AlreadyRunning => sleep(HANDOVER_PAUSE).await,
            }
        }
    };
    timeout(SILENCE, attempts).await.map_err(|_| hung())?
}

/// The service reports on its standard output how its start went.
async fn start(address: &ipc::Address) -> Result<Started> {
    let program = program()?;
    let mut command = address.owner(&program)?;
    command.arg("service").stdout(Stdio::piped());
    let mut child = tokio::process::Command::from(command)
        .spawn()
        .map_err(|error| {
            Error::failed(format!(
                "cannot start the desktop service, {}: {error}",
                program.display()
            ))
        })?;
    let mut report = String::new();
    if let Some(output) = child.stdout.take() {
        BufReader::new(output).read_line(&mut report).await?;
    }
    tokio::spawn(async move { child.wait().await });
    serde_json::from_str(&report).unwrap_or_else(|_| {
        let cause = fs::read_to_string(address.file("log")).unwrap_or_default();
        Err(Error::failed(format!(
            "the desktop service did not start: {}",
            cause.trim()
        )))
    })
}

fn program() -> Result<PathBuf> {
    let own = env::current_exe().ok().filter(|path| path.is_file());
    let is_deskhand =
        |path: &PathBuf| IS_HOST.load(Ordering::Relaxed) || path.ends_with("deskhand");
    own.filter(is_deskhand)
        .or_else(|| which::which("deskhand").ok())
        .ok_or_else(|| {
            Error::failed(
                "the deskhand program, which runs the desktop service, is not on the PATH",
            )
        })
}
