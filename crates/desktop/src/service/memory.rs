//! What the service remembers about each running app, until that quits.

use std::{cmp::Reverse, collections::HashMap, sync::Arc};

use deskhand_tree::Node;

use super::{ClientKey, baseline::Baseline};

/// Shorter passwords would be found inside ordinary words.
const MIN_SEARCHED_CHARS: usize = 6;
const MAX_PASSWORDS: usize = 32;
const MASK: &str = "••••";

#[derive(Default)]
pub(super) struct Memory {
    apps: HashMap<u32, AppMemory>,
    secrets: Vec<String>,
}

#[derive(Default)]
pub(super) struct AppMemory {
    /// What each client was last shown.
    pub baselines: HashMap<ClientKey, Baseline>,
    /// Held from an action's first look to its last, so that its diff is its own.
    pub turn: Arc<tokio::sync::Mutex<()>>,
    passwords: Vec<String>,
}

impl Memory {
    pub fn app(&mut self, pid: u32) -> &mut AppMemory {
        self.apps.entry(pid).or_default()
    }

    /// A value from the keyring is masked in every app, since it can be copied to another.
    pub fn keep_secret(&mut self, value: &str) {
        keep(&mut self.secrets, value);
    }

    pub fn keep_password(&mut self, pid: u32, password: &str) {
        keep(&mut self.app(pid).passwords, password);
    }

    /// What to mask in this app.
    pub fn passwords(&self, pid: u32) -> Passwords {
        let typed = self
            .apps
            .get(&pid)
            .into_iter()
            .flat_map(|app| &app.passwords);
        let mut all = Vec::from_iter(self.secrets.iter().chain(typed).cloned());
        // One that is part of another must not leave the rest of that one showing.
        all.sort_by_key(|password| Reverse(password.len()));
        Passwords(all)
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

fn keep(passwords: &mut Vec<String>, password: &str) {
    let password = password.trim_end_matches(['\n', '\t']).to_owned();
    if !password.is_empty() && !passwords.contains(&password) {
        passwords.insert(0, password);
        passwords.truncate(MAX_PASSWORDS);
    }
}

/// What was put into the app's password fields. A "show password" button turns such a field into
/// a plain one, which the backend would read.
pub(super) struct Passwords(Vec<String>);

impl Passwords {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_that_is_typed_later_uncovers_a_stored_secret() {
        let mut memory = Memory::default();
        memory.keep_secret("correct-horse");
        (0..100).for_each(|guess| memory.keep_password(7, &format!("guess {guess}")));
        memory.keep_password(7, "correct");
        let mut text = "Yours is correct-horse".to_owned();
        memory.passwords(7).blot_out(&mut text);
        assert_eq!(text, "Yours is •••••••••••••");
    }
}
