//! `deskhand reach`, which an agent runs to start an extra MCP server.

use std::path::PathBuf;
use std::process::ExitCode;

use deskhand_agent::servers::relay;
use deskhand_desktop::Result;
use deskhand_setup::settings::agent_config;

use super::block_on_agent;

#[derive(clap::Args)]
pub struct Arguments {
    name: String,
    /// Tell the agent host at this address how the server fares
    #[arg(long)]
    host: Option<PathBuf>,
}

/// Always fails in the end, with the reason why the server stopped.
pub fn run(Arguments { name, host }: Arguments) -> Result<ExitCode> {
    block_on_agent(async { Err(relay(agent_config(), &name, host).await) })
}
