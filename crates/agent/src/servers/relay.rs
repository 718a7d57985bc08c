//! Runs an extra MCP server for an agent, on this process's standard streams.

use std::path::{Path, PathBuf};
use std::time::Duration;

use deskhand_chat::{Code, Notice, REPORT_DEADLINE, Report};
use deskhand_os::ipc;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::Command;
use tokio::time::timeout;

use super::probe::stopped;
use super::{not_started, not_working};
use crate::adapter::SERVER_START_SECONDS;
use crate::config::Config;
use crate::error::unusable;
use crate::process::Process;

/// Runs the named server until it ends, and returns why it did. The agent host at `host` is told
/// too, since Codex says nothing about a server that fails.
pub async fn relay(config: Result<Config, Notice>, name: &str, host: Option<PathBuf>) -> Notice {
    // Servers leave files where they run, which must not be where the agent reads its settings.
    let scratch = match &host {
        Some(host) => host.with_file_name(format!("{name}.files")),
        None => PathBuf::from("."),
    };
    let host = host.map(ipc::Address::at);
    let why = match command(config, name, &scratch).await {
        Ok(command) => run(command, name, host.as_ref()).await,
        Err(notice) => notice.to_string(),
    };
    if let Some(host) = host {
        let (server, why) = (name.into(), why.clone());
        let _ = (host.tell(&Report::Failed { server, why }, REPORT_DEADLINE)).await;
    }
    not_working(name, &why, "Run `deskhand doctor`.")
}

async fn command(
    config: Result<Config, Notice>,
    name: &str,
    scratch: &Path,
) -> Result<Command, Notice> {
    let Some(server) = config?.servers.into_iter().find(|it| it.name == name) else {
        let message = format!("The settings have no MCP server {name:?}.");
        return Err(Notice::error(Code::NotFound, message, "Add it again."));
    };
    std::fs::create_dir_all(scratch).map_err(unusable)?;
    server.command(scratch).await
}

async fn run(command: Command, name: &str, host: Option<&ipc::Address>) -> String {
    let not_started = not_started(&command);
    let (mut process, output) = match Process::spawn_on_our_input(command) {
        Ok(started) => started,
        Err(error) => return not_started(error),
    };
    let mut output = BufReader::new(output);
    // Give up before the agent does, which it would not report.
    let seconds = SERVER_START_SECONDS - 5;
    let Ok(first) = timeout(Duration::from_secs(seconds), output.fill_buf()).await else {
        return format!("it did not answer for {seconds} seconds");
    };
    let running = Report::Running {
        server: name.into(),
    };
    let _connection = match host.filter(|_| first.is_ok_and(|bytes| !bytes.is_empty())) {
        Some(host) => host.tell(&running, REPORT_DEADLINE).await.ok(),
        None => None,
    };
    let _ = tokio::io::copy_buf(&mut output, &mut tokio::io::stdout()).await;
    stopped(&mut process).await
}
