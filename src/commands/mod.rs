//! One module for each subcommand. Each runs on the main thread, and gives the exit status.

pub mod app_server;
pub mod ask;
pub mod calibrate;
pub mod completions;
pub mod demo;
pub mod doctor;
pub mod flow;
pub mod heal;
pub mod history;
pub mod host;
pub mod launcher;
pub mod log;
pub mod mcp;
pub mod operate;
pub mod reach;
pub mod secret;
pub mod service;
pub mod setup;
pub mod transcribe;

use deskhand_chat::Notice;
use deskhand_desktop::Result;

/// Runs async work on this thread, and does not wait for what it leaves behind, such as a read of
/// standard input.
pub fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let result = runtime.block_on(work);
    runtime.shutdown_background();
    result
}

/// Like [`block_on`], for the agent crate's work, which fails with a notice.
pub fn block_on_agent<T>(work: impl Future<Output = std::result::Result<T, Notice>>) -> Result<T> {
    block_on(async { work.await.map_err(deskhand_agent::error::command_error) })
}
