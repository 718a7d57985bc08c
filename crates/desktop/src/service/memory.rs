//! What the service remembers about each running app, until that quits.

use std::{collections::HashMap, sync::Arc};

use deskhand_tree::Node;

use super::{ClientKey, baseline::Baseline};

/// Shorter passwords would be found inside ordinary words.
const MIN_SEARCHED_CHARS: usize = 6;
const MAX_PASSWORDS: usize = 32;
const MASK: &str = "••••";

#[derive(Default)]
pub(super) struct Memory {
    apps: HashMap<u32, AppMemory>,
    secrets: Passwords,
}

#[derive(Default)]
pub(super) struct AppMemory {
    /// What each client was last shown.
    pub baselines: HashMap<ClientKey, Baseline>,
    /// Held from an action's first look to its last, so that its diff is its own.
    pub turn: Arc<tokio::sync::Mutex<()>>,
    pub passwords: Passwords,
}

impl Memory {
    pub fn app(&mut self, pid: u32) -> &mut AppMemory {
        self.apps.entry(pid).or_insert_with(|| AppMemory {
            passwords: self.secrets.clone(),
            ..AppMemory::default()
        })
    }

    /// A value from the keyring is masked in every app, since it can be copied to another.
    pub fn keep_secret(&mut self, value: &str) {
        self.secrets.add(value);
        self.apps
            .values_mut()
            .for_each(|app| app.passwords.add(value));
    }

    pub fn keep_apps(&mut self, alive: &impl Fn(u32) -> bool) {
        self.apps.retain(|&pid, _| alive(pid));
    }

    pub fn forget_client(&mut self, client: &ClientKey) {
        self.apps
            .values_mut()
            .for_each(|app| drop(app.baselines.remove(client)));
    }
}

/// What was put into the app's password fields. A "show password" button turns such a field into
/// a plain one, which the backend would read.
#[derive(Clone, Default)]
pub(super) struct Passwords(Vec<String>);

impl Passwords {
    pub fn add(&mut self, password: &str) {
        let password = password.trim_end_matches('\n').to_owned();
        if !password.is_empty() && !self.0.contains(&password) {
            self.0.truncate(MAX_PASSWORDS);
            self.0.insert(0, password);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Keeps the length of the text, so that offsets into it hold.
    pub fn blot_out(&self, text: &mut String) {
        for password in &self.0 {
            let length = password.chars().count();
            if length >= MIN_SEARCHED_CHARS && text.contains(password) {
                *text = text.replace(password, &"•".repeat(length));
            }
        }
    }

    pub fn mask_tree(&self, root: &mut Node) {
        if self.is_empty() {
            return;
        }
        root.walk_mut(&mut |node| {
            if node.role.is_text_field() && self.0.contains(&node.value) {
                node.value = MASK.into();
            }
            [&mut node.name, &mut node.value, &mut node.label]
                .into_iter()
                .for_each(|text| self.blot_out(text));
        });
    }
}

/// Whether a password of ours is showing in this tree.
pub(super) fn shows_password(root: &Node) -> bool {
    root.walk()
        .any(|node| node.value.contains(MASK) || node.name.contains(MASK))
}
