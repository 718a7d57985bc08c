//! The launcher's socket. It keeps the launcher to one on a desktop, and lets commands press hotkeys.

use std::{path::PathBuf, time::Duration};

use deskhand_desktop::{Error, Result};
use deskhand_flows::Values;
use deskhand_os::ipc::{self, Lines};
use serde::{Deserialize, Serialize};
use tokio::time::{sleep, timeout};

use super::{desktop::Desktop, indicator, recording};
use crate::{Event, Hotkey};

const DEADLINE: Duration = Duration::from_secs(30);
/// How long the launcher waits for a connection's command.
const READ_DEADLINE: Duration = Duration::from_secs(2);
const MAX_COMMAND_BYTES: usize = 1 << 20;
const RETRY_PAUSE: Duration = Duration::from_millis(20);

/// What another process can tell the launcher to do.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Command {
    /// Presses the hotkey and releases it.
    Tap(Hotkey),
    Press(Hotkey),
    Release(Hotkey),
    Show,
    Quit,
    /// Starts to record the user, with an indicator. A second reply says how that went.
    Watch {
        file: PathBuf,
        parameters: Values,
    },
}

pub(super) fn address() -> Result<ipc::Address> {
    Ok(ipc::Address::of("launcher")?)
}

/// Sends a command, after starting the launcher if it is not running. Returns whether it did start it.
pub async fn send(command: Command) -> Result<bool> {
    let (address, program) = (address()?, std::env::current_exe()?);
    let mut started = false;
    let launcher = || {
        started = true;
        let mut launcher = std::process::Command::new(&program);
        launcher.args(["launcher", "--background"]);
        Ok(launcher)
    };
    let command = &command;
    let sent = address.connect_or_start("the launcher", launcher, |stream| async move {
        let told = Lines::unlimited(stream).tell(command).await;
        told.map(Some).map_err(|_| no_answer())
    });
    let sent = timeout(DEADLINE, sent).await.map_err(|_| no_answer())?;
    sent?.map(|()| started).ok_or_else(no_answer)
}

/// Starts to record what the user does, under the launcher's indicator, or else under one that is
/// started for this. Returns what this desktop hides from the recording.
pub async fn watch(file: PathBuf, parameters: Values) -> Result<Option<String>> {
    let (command, program) = (
        &Command::Watch { file, parameters },
        std::env::current_exe()?,
    );
    let ask = |stream| async move {
        let mut lines = Lines::unlimited(stream);
        lines.tell(command).await.map_err(|_| no_answer())?;
        let reply: Option<Result<Option<String>>> = lines.receive().await.and_then(|it| it.ok());
        reply.ok_or_else(no_answer)?.map(Some)
    };
    let start = || {
        let mut indicator = std::process::Command::new(&program);
        indicator.args(["launcher", "--indicator"]);
        Ok(indicator)
    };
    let started = async {
        match address()?.connect().await {
            Ok(launcher) => ask(launcher).await,
            Err(_) => {
                let address = indicator::address()?;
                address.connect_or_start("the indicator", start, ask).await
            }
        }
    };
    let started = timeout(DEADLINE, started).await.map_err(|_| no_answer())?;
    started?.ok_or_else(no_answer)
}

/// Ends the launcher, and waits until it has gone. Returns whether it was running.
pub async fn quit() -> Result<bool> {
    let address = address()?;
    if address.connect().await.is_err() {
        return Ok(false);
    }
    (address.tell(&Command::Quit, DEADLINE).await).map_err(|_| no_answer())?;
    let gone = async {
        while address.connect().await.is_ok() {
            sleep(RETRY_PAUSE).await;
        }
    };
    timeout(DEADLINE, gone).await.map_err(|_| no_answer())?;
    Ok(true)
}

fn no_answer() -> Error {
    Error::failed(
        "the launcher does not answer. If it is an older version, quit it from its tray icon; else run `deskhand launcher` in a terminal to see why",
    )
}

/// Waits for a command, and acknowledges it at once, since a quit closes the socket.
pub(super) async fn next_command(listener: &ipc::Listener) -> (Lines<ipc::Stream>, Command) {
    loop {
        let mut connection = Lines::new(listener.accept().await.0, MAX_COMMAND_BYTES);
        if let Ok(Some(Ok(command))) = timeout(READ_DEADLINE, connection.receive()).await {
            let _ = connection.acknowledge().await;
            return (connection, command);
        }
    }
}

/// Answers [`Command::Watch`], and returns whether the recording has started.
pub(super) async fn reply(mut to: Lines<ipc::Stream>, started: Result<Option<String>>) -> bool {
    let _ = timeout(READ_DEADLINE, to.send(&started)).await;
    started.is_ok()
}

/// Carries out commands one at a time, so that a release never overtakes its press.
pub(super) async fn serve(listener: ipc::Listener, desktop: Desktop) {
    loop {
        let (connection, command) = next_command(&listener).await;
        match command {
            Command::Watch { file, parameters } => desktop.spawn(async |desktop| {
                let started = recording::start(&desktop, file, parameters).await;
                reply(connection, started).await;
                Ok(())
            }),
            Command::Show => desktop.ui.send(Event::Show),
            Command::Quit => desktop.ui.send(Event::Quit),
            Command::Press(hotkey) => desktop.press(hotkey).await,
            Command::Release(hotkey) => desktop.ui.send(Event::Released { hotkey }),
            Command::Tap(hotkey) => {
                desktop.press(hotkey).await;
                desktop.ui.send(Event::Released { hotkey });
            }
        }
    }
}
