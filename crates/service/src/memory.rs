//! What the service remembers about each running app and each client, until that ends.

use std::{collections::HashMap, sync::Arc};

use deskhand_tree::AppKey;

use super::{ClientKey, baseline::Baseline, policy::Shown};

#[derive(Default)]
pub(super) struct Memory {
    apps: HashMap<AppKey, AppMemory>,
    shown: HashMap<ClientKey, Shown>,
}

#[derive(Default)]
pub(super) struct AppMemory {
    /// What each client was last shown.
    pub baselines: HashMap<ClientKey, Baseline>,
    /// Held from an action's first look to its last, so that its diff is its own.
    pub turn: Arc<tokio::sync::Mutex<()>>,
}

impl Memory {
    pub fn app(&mut self, key: AppKey) -> &mut AppMemory {
        self.apps.entry(key).or_default()
    }

    pub fn shown(&mut self, agent: &ClientKey) -> &mut Shown {
        self.shown.entry(agent.clone()).or_default()
    }

    pub fn keep_apps(&mut self, alive: &impl Fn(AppKey) -> bool) {
        self.apps.retain(|&key, _| alive(key));
    }

    pub fn forget_client(&mut self, client: &ClientKey) {
        self.shown.remove(client);
        self.apps
            .values_mut()
            .for_each(|app| drop(app.baselines.remove(client)));
    }
}
