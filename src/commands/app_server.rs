//! `deskhand app-server`, which Codex's adapter runs in place of `codex app-server`.

use std::ffi::OsString;
use std::process::ExitCode;

use deskhand_desktop::{Error, Result};

#[derive(clap::Args)]
pub struct Arguments {
    /// Passed on to Codex
    #[arg(allow_hyphen_values = true)]
    options: Vec<OsString>,
}

/// Returns only if Codex did not start.
pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let mut codex = deskhand_agent::codex::app_server()
        .ok_or_else(|| Error::invalid("this is only for Codex's adapter; use `deskhand ask`"))?;
    let error = deskhand_os::process::exec(codex.args(arguments.options));
    let program = codex.get_program();
    Err(Error::failed(format!("cannot run {program:?}: {error}")))
}
