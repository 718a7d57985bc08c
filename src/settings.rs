//! The whole settings file. Each table's type belongs to the crate that obeys it.

use std::collections::BTreeMap;

use deskhand_agent::settings::{AgentSettings, BrowserSettings, GoogleSettings, ServerSettings};
use deskhand_desktop::{
    Result,
    settings::{self, Policy, ServiceSettings},
};
use deskhand_os::folders;
use serde::Deserialize;

/// The version of the file's format. A file that names none has version 1.
const FORMAT_VERSION: u32 = 1;

/// A misspelt name is an error, since it could leave a protection off unnoticed.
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
    pub launcher: crate::commands::launcher::Appearance,
    pub policy: Policy,
    pub service: ServiceSettings,
    pub voice: deskhand_voice::Settings,
}

impl Settings {
    pub fn load() -> Result<Self> {
        settings::read(&folders::settings_file()?)
    }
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
