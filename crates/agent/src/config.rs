//! What the binary tells the agent layer about this machine and this user.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::Value;

use crate::adapter::Builtin;
use crate::protocol::{Named, Notice};
use crate::reach::Reach;
use crate::settings::AgentSettings;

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
    pub reaches: Vec<Reach>,
    pub password_signs: PasswordSigns,
}

/// What it takes to tell from a call of our own server that it entered a password.
#[derive(Clone, Copy, Debug)]
pub struct PasswordSigns {
    /// The note that a reply has for it, in brackets on a line of its own. A batch's reply has
    /// `(NOTE: step 2, 5)`.
    pub note: &'static str,
    /// The arguments of a batch's step that is written as a command line.
    pub parse_step: fn(&str) -> Option<Value>,
}

/// The addresses of functions cannot be compared.
impl PartialEq for PasswordSigns {
    fn eq(&self, other: &Self) -> bool {
        self.note == other.note
    }
}

impl Config {
    /// Where agents run. It is always the same, since Claude Code files its sessions under it.
    pub(crate) fn agent_folder(&self) -> PathBuf {
        self.data.join("agent")
    }

    pub fn default_agent(&self) -> &str {
        (self.default_agent.as_deref()).unwrap_or(Builtin::Claude.name())
    }

    /// The built-in agents, then the user's.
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
                "unknown_agent",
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
                "bad_settings",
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
    /// The adapter that has to be installed for it, if any.
    pub fn package(&self) -> Option<&'static crate::Package> {
        let builtin = self.builtin.filter(|_| self.settings.command.is_empty());
        builtin.map(Builtin::package)
    }
}
