//! What the service remembers about each running app and each client, until that ends.

use std::{collections::HashMap, sync::Arc};

use super::{ClientKey, baseline::Baseline, policy::Shown};

#[derive(Default)]
pub(super) struct Memory {
    apps: HashMap<u32, AppMemory>,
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
    pub fn app(&mut self, pid: u32) -> &mut AppMemory {
        self.apps.entry(pid).or_default()
    }

    pub fn shown(&mut self, agent: &ClientKey) -> &mut Shown {
        self.shown.entry(agent.clone()).or_default()
    }

    pub fn keep_apps(&mut self, alive: &impl Fn(u32) -> bool) {
        self.apps.retain(|&pid, _| alive(pid));
    }

    pub fn forget_client(&mut self, client: &ClientKey) {
        self.shown.remove(client);
        self.apps
            .values_mut()
            .for_each(|app| drop(app.baselines.remove(client)));
    }
}
