//! `deskhand host`

use std::process::ExitCode;

use deskhand_desktop::Result;
use deskhand_setup::settings::agent_config;

use super::block_on;

/// Serves the launcher on the standard streams, until it closes them.
pub fn run() -> Result<ExitCode> {
    let started = block_on(async { Ok(deskhand_agent::serve(agent_config).await) })?;
    Ok(ExitCode::from(u8::from(!started)))
}
