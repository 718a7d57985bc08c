//! The client at the other end of a connection, and its settings.

use std::path::PathBuf;

use deskhand_desktop::{Caller, Result, Trust, settings};
use deskhand_tree::App;
use serde::Deserialize;

use crate::policy::Policy;

/// Whose baselines and recording a call belongs to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ClientKey {
    Person,
    Session(String),
    Connection(u64),
}

pub struct Peer {
    pub connection: u64,
    pub key: ClientKey,
    pub caller: Caller,
    /// The client's own settings file.
    pub settings: Option<PathBuf>,
    /// The folder that it runs in.
    pub folder: Option<PathBuf>,
}

impl Peer {
    /// The policy as the settings file has it now.
    pub fn policy(&self) -> Result<Policy> {
        self.policy_for(&self.caller)
    }

    /// The policy that this client's settings give for another kind of caller.
    pub fn policy_for(&self, caller: &Caller) -> Result<Policy> {
        #[derive(Default, Deserialize)]
        struct File {
            #[serde(default)]
            policy: settings::Policy,
        }
        let file = self.settings.as_deref().map(settings::read::<File>);
        Policy::new(
            caller,
            file.transpose().map(|file| file.unwrap_or_default().policy),
        )
    }

    /// Adds an app to `[policy] trusted_apps`, or a site to `trusted_sites`.
    pub fn trust(&self, app: &App, trust: &Trust) -> Result<()> {
        let Some(file) = &self.settings else {
            return Ok(());
        };
        let (key, name) = match trust {
            Trust::App if app.id.is_empty() => ("trusted_apps", &app.name),
            Trust::App => ("trusted_apps", &app.id),
            Trust::Site(site) => ("trusted_sites", site),
        };
        settings::edit(file, |document| {
            let policy = document.entry("policy").or_insert_with(toml_edit::table);
            if let Some(trusted) = policy.get_mut(key)
                && let Some(list) = trusted
                    .or_insert(toml_edit::value(toml_edit::Array::new()))
                    .as_array_mut()
            {
                list.push(name);
            }
        })
    }
}
