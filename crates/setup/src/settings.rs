//! The whole settings file. Each table's type belongs to the crate that obeys it.

use std::collections::BTreeMap;

use deskhand_agent::settings::{AgentSettings, BrowserSettings, GoogleSettings, ServerSettings};
use deskhand_agent::{Config, error::bad_settings};
use deskhand_chat::Notice;
use deskhand_desktop::{
    Result,
    settings::{self, Policy, ServiceSettings},
};
use deskhand_os::folders;
use serde::Deserialize;

/// The version of the file's format. A file that names none has version 1.
const FORMAT_VERSION: u32 = 1;

/// Every key and table. A misspelt name is an error, since it could leave a protection off.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub version: Version,
    /// The agent that is used unless another is named.
    pub agent: Option<String>,
    pub agents: BTreeMap<String, AgentSettings>,
    pub mcp_servers: BTreeMap<String, ServerSettings>,
    pub browser: Option<BrowserSettings>,
    pub google: Option<GoogleSettings>,
    pub hotkeys: deskhand_launcher::Hotkeys,
    pub launcher: deskhand_launcher::Appearance,
    pub policy: Policy,
    pub service: ServiceSettings,
    pub voice: deskhand_voice::Settings,
}

impl Settings {
    pub fn load() -> Result<Self> {
        settings::read(&folders::settings_file()?)
    }

    /// Returns the part that the agent crate obeys.
    pub fn for_agents(self) -> deskhand_agent::settings::Settings {
        deskhand_agent::settings::Settings {
            agent: self.agent,
            agents: self.agents,
            mcp_servers: self.mcp_servers,
            browser: self.browser,
            google: self.google,
        }
    }
}

/// Reads and checks the whole file, and returns what it takes to start an agent.
pub fn agent_config() -> std::result::Result<Config, Notice> {
    Config::new(Settings::load().map_err(bad_settings)?.for_agents())
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(try_from = "u32")]
pub struct Version;

impl TryFrom<u32> for Version {
    type Error = String;

    fn try_from(version: u32) -> std::result::Result<Self, String> {
        (version == FORMAT_VERSION).then_some(Self).ok_or(format!(
            "this deskhand reads settings of version {FORMAT_VERSION}, not {version}; update it"
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_misspelt_table_or_a_newer_format_is_refused() {
        let error = |text| toml::from_str::<Settings>(text).unwrap_err().to_string();
        assert!(error("[polcy]").contains("unknown field `polcy`"));
        assert!(error("version = 2").contains("version 1, not 2"));
        let settings: Settings = toml::from_str("version = 1\nagent = 'codex'").unwrap();
        assert_eq!(settings.for_agents().agent.unwrap(), "codex");
    }
}
