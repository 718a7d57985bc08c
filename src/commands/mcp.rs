//! `deskhand mcp`

use std::path::PathBuf;
use std::process::ExitCode;

use deskhand_desktop::{Caller, Client, Result};
use deskhand_mcp::{Host, MacosUse, Tools, serve};
use deskhand_setup::settings::Settings;

use super::block_on;
use crate::output::Output;

#[derive(clap::Args)]
pub struct Arguments {
    /// Serve the nine tools of mcp-server-macos-use in place of deskhand's own
    #[arg(long)]
    macos_use: bool,
    /// Ties this server to one of deskhand's own conversations
    #[arg(long, hide = true)]
    session: Option<String>,
    /// Reports each call to that conversation's agent host, at this address
    #[arg(long, hide = true)]
    host: Option<PathBuf>,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    // Standard output belongs to the protocol, even with `--json`.
    Ok(block_on(serve_tools(arguments)).map_or_else(
        |error| Output { json: false }.fail(&error),
        |()| ExitCode::SUCCESS,
    ))
}

async fn serve_tools(arguments: Arguments) -> Result<()> {
    let host = match arguments.host {
        Some(address) => Some(Host::connect(address).await?),
        None => None,
    };
    Settings::load()?;
    let session = arguments.session;
    let desktop = Client::checking(Caller::Agent { session }, || Settings::load().map(drop));
    if arguments.macos_use {
        MacosUse::serve(desktop).await
    } else {
        serve(Tools::new(desktop.clone(), host), desktop).await
    }
}
