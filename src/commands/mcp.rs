//! `deskhand mcp`

use std::process::ExitCode;

use deskhand_desktop::{Caller, Client, Result};
use deskhand_mcp::{MacosUse, Tools, serve};
use deskhand_os::folders;

use super::block_on;
use crate::{output::Output, settings::Settings};

#[derive(clap::Args)]
pub struct Arguments {
    /// Serve the nine tools of mcp-server-macos-use in place of deskhand's own
    #[arg(long)]
    macos_use: bool,
    /// Ties this server to one of deskhand's own conversations
    #[arg(long, hide = true)]
    session: Option<String>,
    /// Lets that conversation see whether this server still runs
    #[arg(long, hide = true)]
    report: Option<std::path::PathBuf>,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let _alive = (arguments.report.as_deref()).and_then(deskhand_agent::server::sign_of_life);
    let session = arguments.session;
    let desktop = Client::checking(Caller::Agent { session }, || Settings::load().map(drop));
    let served = Settings::load().and_then(|_| {
        if arguments.macos_use {
            block_on(serve_macos_use(desktop))
        } else {
            block_on(serve(Tools::new(desktop.clone()), desktop))
        }
    });
    // Standard output belongs to the protocol, even with `--json`.
    Ok(served.map_or_else(
        |error| Output { json: false }.fail(&error),
        |()| ExitCode::SUCCESS,
    ))
}

async fn serve_macos_use(desktop: Client) -> Result<()> {
    let folder = folders::private(folders::runtime()?.join("macos-use"))?;
    let tools = MacosUse::new(desktop.clone(), folder);
    let served = tokio::select! {
        served = serve(tools.clone(), desktop) => served,
        () = deskhand_os::process::termination() => Ok(()),
    };
    tools.clean_up();
    served
}
