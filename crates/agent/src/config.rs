//! The settings and the facts about this machine that it takes to start an agent.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::OnceLock;

use deskhand_chat::{Code, Named, Notice};
use deskhand_os::{folders, session::SESSION_VARIABLES};

use crate::adapter::Builtin;
use crate::error::unusable;
use crate::servers::{self, ExtraServer};
use crate::settings::{AgentSettings, Settings};

#[derive(Clone, Debug, PartialEq)]
pub struct Config {
    /// The folder for installed adapters and the agents' working folder.
    pub data: PathBuf,
    /// The `deskhand` binary. Every MCP server that an agent is given is one of its subcommands.
    pub program: PathBuf,
    /// What those subcommands need to find the desktop. Not every agent passes its environment on.
    pub variables: BTreeMap<String, String>,
    pub default_agent: Option<String>,
    pub agents: BTreeMap<String, AgentSettings>,
    pub servers: Vec<ExtraServer>,
}

/// Returns the folder that holds conversations and installed packages.
pub fn data_folder() -> Result<PathBuf, Notice> {
    folders::data().map_err(unusable)
}

/// Returns this program's path as it was at the first call. Once an update has replaced the file,
/// Linux adds "(deleted)" to it.
fn own_program() -> Result<PathBuf, Notice> {
    static PROGRAM: OnceLock<PathBuf> = OnceLock::new();
    let now = std::env::current_exe().map_err(unusable)?;
    Ok(PROGRAM.get_or_init(|| now).clone())
}

impl Config {
    /// Checks the settings, and adds what this process knows. It must be the `deskhand` binary.
    pub fn new(settings: Settings) -> Result<Self, Notice> {
        let variables = (SESSION_VARIABLES.iter())
            .chain(&["HOME"])
            .filter_map(|name| Some((name.to_string(), std::env::var(name).ok()?)));
        Ok(Self {
            data: data_folder()?,
            program: own_program()?,
            variables: variables.collect(),
            servers: servers::list(&settings)?,
            default_agent: settings.agent,
            agents: settings.agents,
        })
    }

    /// Returns the agents' working folder. It never changes, since Claude Code keys its sessions by it.
    pub(crate) fn agent_folder(&self) -> PathBuf {
        self.data.join("agent")
    }

    pub fn default_agent(&self) -> &str {
        (self.default_agent.as_deref()).unwrap_or(Builtin::Claude.name())
    }

    /// Lists the built-in agents, then the user's.
    pub fn agent_list(&self) -> Vec<Named> {
        let builtin = Builtin::ALL.map(|agent| (agent.name(), agent.label()));
        let own = (self.agents.keys())
            .filter(|name| Builtin::named(name).is_none())
            .map(|name| (name.as_str(), name.as_str()));
        (builtin.into_iter().chain(own))
            .map(|(id, label)| Named {
                id: id.into(),
                label: label.into(),
            })
            .collect()
    }

    /// Looks an agent up by its name in any letter case.
    pub fn agent(&self, name: &str) -> Result<Agent, Notice> {
        let list = self.agent_list();
        let Some(Named { id, label }) = list.iter().find(|it| it.id.eq_ignore_ascii_case(name))
        else {
            let names: Vec<_> = list.iter().map(|agent| agent.id.as_str()).collect();
            return Err(Notice::error(
                Code::UnknownAgent,
                format!("There is no agent called {name:?}."),
                format!(
                    "Choose one of {}, or add it to the settings as [agents.NAME].",
                    names.join(", ")
                ),
            ));
        };
        let settings = (self.agents.iter()).find(|(name, _)| name.eq_ignore_ascii_case(id));
        let agent = Agent {
            name: id.clone(),
            label: label.clone(),
            builtin: Builtin::named(id),
            settings: settings.map(|(_, it)| it.clone()).unwrap_or_default(),
        };
        if agent.builtin.is_none() && agent.settings.command.is_empty() {
            return Err(Notice::error(
                Code::BadSettings,
                format!("The agent {id:?} has no command."),
                format!("Add command = [\"program\", \"argument\"] under [agents.{id}]."),
            ));
        }
        Ok(agent)
    }
}

/// One agent, ready to be started.
#[derive(Clone, Debug, PartialEq)]
pub struct Agent {
    pub name: String,
    pub label: String,
    pub(crate) builtin: Option<Builtin>,
    pub(crate) settings: AgentSettings,
}

impl Agent {
    /// Returns the adapter that has to be installed for it, if any.
    pub fn package(&self) -> Option<&'static crate::Package> {
        let builtin = self.builtin.filter(|_| self.settings.command.is_empty());
        builtin.map(Builtin::package)
    }
}
