//! Starting an agent's process.

use std::ffi::OsString;

use tempfile::TempDir;
use tokio::process::{ChildStdin, ChildStdout, Command};

use crate::adapter::Launch;
use crate::config::{Agent, Config};
use crate::process::Process;
use crate::protocol::Notice;
use crate::store::unwritable;

/// The agent's command, whose adapter is installed first if need be.
pub(super) async fn command(
    agent: &Agent,
    config: &Config,
    progress: &(dyn Fn(String) + Sync),
) -> Result<Vec<OsString>, Notice> {
    match agent.package() {
        Some(package) => package.command(&config.data, progress).await,
        None => Ok(agent.settings.command.iter().map(Into::into).collect()),
    }
}

pub(super) struct Spawned {
    pub process: Process,
    pub input: ChildStdin,
    pub output: ChildStdout,
    pub launch: Launch,
    /// The folder in which its MCP servers report.
    pub reports: TempDir,
}

impl Spawned {
    pub async fn new(
        agent: &Agent,
        config: &Config,
        words: &[OsString],
        tag: &str,
    ) -> Result<Self, Notice> {
        let folder = config.agent_folder();
        std::fs::create_dir_all(&folder).map_err(|error| unwritable(&folder, &error))?;
        let reports =
            (tempfile::Builder::new().prefix("deskhand-").tempdir()).map_err(|error| {
                let message = format!("Could not make a temporary folder: {error}.");
                Notice::error("io", message, "Check TMPDIR and the free disk space.")
            })?;
        let launch = Launch::new(agent, config, words, tag, reports.path()).await?;
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).envs(&launch.env);
        let (process, input, output) =
            Process::spawn(command.current_dir(&folder)).map_err(|error| {
                Notice::error(
                    "agent_missing",
                    format!("Could not run {:?} for {}: {error}.", words[0], agent.label),
                    format!(
                        "Install it, or correct the command under [agents.{}] in the settings.",
                        agent.name
                    ),
                )
            })?;
        Ok(Self {
            process,
            input,
            output,
            launch,
            reports,
        })
    }
}
