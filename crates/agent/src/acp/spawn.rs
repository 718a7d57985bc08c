//! Starting an agent's process.

use std::ffi::OsString;

use deskhand_chat::{Code, Notice};
use tokio::process::{ChildStdin, ChildStdout, Command};

use super::reports::ReportSocket;
use crate::adapter::Launch;
use crate::config::{Agent, Config};
use crate::error::unwritable;
use crate::process::Process;

/// Returns the agent's command, after installing its adapter if need be.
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
}

impl Spawned {
    pub async fn new(
        agent: &Agent,
        config: &Config,
        words: &[OsString],
        tag: &str,
        reports: &ReportSocket,
    ) -> Result<Self, Notice> {
        let folder = config.agent_folder();
        std::fs::create_dir_all(&folder).map_err(|error| unwritable(&folder, &error))?;
        let launch = Launch::new(agent, config, words, tag, &reports.address()).await?;
        let mut command = Command::new(&words[0]);
        command
            .args(&words[1..])
            .envs(&launch.env)
            .current_dir(&folder);
        let (process, input, output) = Process::spawn(command).map_err(|error| {
            Notice::error(
                Code::AgentMissing,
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
        })
    }
}
