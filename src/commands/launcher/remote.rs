//! The launcher's socket, which makes it one to a desktop and lets commands stand in for hotkeys.

use std::{
    process::{ExitCode, Stdio},
    time::Duration,
};

use deskhand_desktop::{Error, Result};
use deskhand_launcher::{Event, Handle, Hotkey};
use deskhand_os::ipc;
use serde_json::json;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    time::{sleep, timeout},
};

use super::desktop::Desktop;
use crate::{commands::block_on, output::Output};

const PATIENCE: Duration = Duration::from_secs(30);
const RETRY_PAUSE: Duration = Duration::from_millis(20);

#[derive(clap::Args)]
#[group(multiple = false)]
pub struct Toggle {
    /// Open the bar with an empty field, as the Ask hotkey does
    #[arg(long)]
    ask: bool,
    /// Open a new chat in its own window
    #[arg(long)]
    chat: bool,
    /// Hold the Ask hotkey down, to talk
    #[arg(long)]
    press: bool,
    /// Let go of the Ask hotkey
    #[arg(long)]
    release: bool,
}

/// One byte each way: the order, and then the same as its receipt.
#[derive(Clone, Copy, PartialEq)]
#[repr(u8)]
pub enum Order {
    Toggle = b't',
    Ask = b'a',
    Chat = b'c',
    Press = b'p',
    Release = b'r',
    Show = b's',
    Quit = b'q',
}

impl Order {
    const ALL: [Self; 7] = [
        Self::Toggle,
        Self::Ask,
        Self::Chat,
        Self::Press,
        Self::Release,
        Self::Show,
        Self::Quit,
    ];
}

pub fn address() -> Result<ipc::Address> {
    Ok(ipc::Address::of("launcher")?)
}

/// Starts the launcher first, if it is not running.
pub fn toggle(arguments: Toggle, output: Output) -> Result<ExitCode> {
    let Toggle {
        ask,
        chat,
        press,
        release,
    } = arguments;
    let flags = [
        (ask, Order::Ask),
        (chat, Order::Chat),
        (press, Order::Press),
        (release, Order::Release),
    ];
    let order = flags
        .into_iter()
        .find(|(given, _)| *given)
        .map_or(Order::Toggle, |(_, order)| order);
    block_on(async {
        let started = address()?.connect().await.is_err();
        if started {
            timeout(PATIENCE, start())
                .await
                .map_err(|_| no_answer())??;
        }
        send(order).await?;
        if output.json {
            output.print(
                "",
                || json!({ "launcher": if started { "started" } else { "running" } }),
            );
        }
        Ok(ExitCode::SUCCESS)
    })
}

async fn start() -> Result<()> {
    let address = address()?;
    let mut command = address.owner(&std::env::current_exe()?)?;
    let mut child = command.arg("launcher").stdout(Stdio::null()).spawn()?;
    while address.connect().await.is_err() {
        if child.try_wait()?.is_some_and(|status| !status.success()) {
            let cause = std::fs::read_to_string(address.file("log"))?;
            return Err(Error::failed(format!(
                "the launcher did not start: {}",
                cause.trim()
            )));
        }
        sleep(RETRY_PAUSE).await;
    }
    Ok(())
}

/// Returns once the launcher has gone.
pub async fn quit(output: Output) -> Result<ExitCode> {
    let address = address()?;
    if address.connect().await.is_err() {
        output.print(
            "The launcher is not running.",
            || json!({ "launcher": "not_running" }),
        );
        return Ok(ExitCode::SUCCESS);
    }
    send(Order::Quit).await?;
    let gone = async {
        while address.connect().await.is_ok() {
            sleep(RETRY_PAUSE).await;
        }
    };
    timeout(PATIENCE, gone).await.map_err(|_| no_answer())?;
    output.print("The launcher has ended.", || json!({ "launcher": "ended" }));
    Ok(ExitCode::SUCCESS)
}

pub async fn send(order: Order) -> Result<()> {
    let address = address()?;
    let exchange = async {
        let mut stream = address.connect().await?;
        stream.write_u8(order as u8).await?;
        stream.read_u8().await
    };
    match timeout(PATIENCE, exchange).await {
        Ok(Ok(_)) => Ok(()),
        _ => Err(no_answer()),
    }
}

fn no_answer() -> Error {
    Error::failed("the launcher does not answer; run `deskhand launcher` in a terminal to see why")
}

pub async fn serve(listener: ipc::Listener, ui: Handle, desktop: Desktop) {
    // One at a time, so that a release never overtakes its press.
    loop {
        let (mut stream, _) = listener.accept().await;
        let Ok(Ok(byte)) = timeout(Duration::from_secs(2), stream.read_u8()).await else {
            continue;
        };
        let Some(order) = Order::ALL.into_iter().find(|order| *order as u8 == byte) else {
            continue;
        };
        let hotkey = match order {
            Order::Toggle => Hotkey::Toggle,
            Order::Chat => Hotkey::Chat,
            _ => Hotkey::Ask,
        };
        // Before a quit, which would take the socket with it.
        let _ = stream.write_u8(byte).await;
        match order {
            Order::Show => ui.send(Event::Show),
            Order::Quit => ui.send(Event::Quit),
            Order::Press => desktop.press(hotkey).await,
            Order::Release => ui.send(Event::Released { hotkey }),
            Order::Toggle | Order::Ask | Order::Chat => {
                desktop.press(hotkey).await;
                ui.send(Event::Released { hotkey });
            }
        }
    }
}
