//! Keeps passwords, card numbers and one-time codes out of every tree that is read.
//!
//! A backend drops the text of a field that is masked right now. This adds the fields that were
//! masked earlier or are labelled as secret, and blots their values out wherever else they show.

mod cards;
mod labels;
mod passwords;
mod reveals;
#[cfg(test)]
mod tests;

use std::{collections::HashMap, fs, path::PathBuf};

use deskhand_os::files;
use deskhand_tree::{AppKey, Handle, Node, Rect, Role, States};
use labels::Captions;
use serde::{Deserialize, Serialize};

use crate::model::fields::{holds_one_line, is_field};

pub use cards::card_numbers;
pub use labels::{is_one_time_code, names_a_secret};
pub use passwords::{BULLET, Passwords};

const FORMAT_VERSION: u32 = 1;
const MAX_PASSWORDS: usize = 32;
const MAX_FIELDS: usize = 256;
/// How far a field may lie from the one that it replaces.
const SLACK: u32 = 8;

pub struct Masks {
    /// Tells the next service which fields held a password. It has none of their text.
    file: PathBuf,
    apps: HashMap<AppKey, AppMasks>,
    /// Values from the keyring, which are masked in every app.
    secrets: Vec<String>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct AppMasks {
    fields: Vec<Field>,
    #[serde(skip)]
    entered: Vec<String>,
    #[serde(skip)]
    covers: Vec<reveals::Cover>,
}

/// A field that has held a secret.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Field {
    handle: String,
    name: String,
    id: String,
    bounds: Option<Rect>,
    /// Nothing but the card number in it made it one.
    by_contents: bool,
    /// What it held when it was last uncovered.
    #[serde(skip)]
    value: String,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    apps: HashMap<AppKey, AppMasks>,
}

impl Masks {
    pub fn new(file: PathBuf) -> Self {
        let stored = fs::read(&file).ok();
        let stored = stored.and_then(|json| serde_json::from_slice::<Stored>(&json).ok());
        let stored = stored.filter(|stored| stored.version == FORMAT_VERSION);
        Self {
            file,
            apps: stored.map(|stored| stored.apps).unwrap_or_default(),
            secrets: Vec::new(),
        }
    }

    pub fn keep_secret(&mut self, value: &str) {
        keep(&mut self.secrets, value);
    }

    /// Text that was entered into a password field of this app.
    pub fn keep_password(&mut self, key: AppKey, password: &str) {
        keep(&mut self.apps.entry(key).or_default().entered, password);
    }

    pub fn passwords(&self, key: AppKey) -> Passwords {
        let of_app = self.apps.get(&key).into_iter().flat_map(|app| {
            let seen = app.fields.iter().map(|field| &field.value);
            seen.filter(|value| !value.is_empty()).chain(&app.entered)
        });
        Passwords::new(self.secrets.iter().chain(of_app).cloned().collect())
    }

    pub fn keep_apps(&mut self, alive: &impl Fn(AppKey) -> bool) {
        self.apps.retain(|&key, _| alive(key));
    }

    /// Masks an app's tree, or a part of it.
    pub fn apply(&mut self, key: AppKey, root: &mut Node) {
        let app = self.apps.entry(key).or_default();
        let mut revealed = Vec::new();
        if root.role == Role::Application {
            revealed.extend(app.covers.iter().flat_map(|cover| cover.revealed(root)));
            app.covers = reveals::covers(root);
        }
        for secret in &revealed {
            keep(&mut app.entered, secret);
        }
        let mut pass = Pass {
            fields: &mut app.fields,
            revealed,
            card_parts: cards::parts_of_cards(root),
            captions: Captions::default(),
            has_changed: false,
        };
        pass.visit(root);
        if pass.has_changed {
            self.save();
        }
        self.passwords(key).blot_out_of_tree(root);
    }

    fn save(&self) {
        let stored = Stored {
            version: FORMAT_VERSION,
            apps: self.apps.clone(),
        };
        let json = serde_json::to_vec(&stored).unwrap_or_default();
        if let Err(error) = files::save(&self.file, &json) {
            eprintln!("cannot keep the list of password fields: {error}");
        }
    }
}

fn keep(passwords: &mut Vec<String>, password: &str) {
    let password = password.trim_end_matches(['\n', '\t']).to_owned();
    if !password.is_empty() && !passwords.contains(&password) {
        passwords.insert(0, password);
        passwords.truncate(MAX_PASSWORDS);
    }
}

struct Pass<'a> {
    fields: &'a mut Vec<Field>,
    captions: Captions,
    /// Texts that were bullets at the last look.
    revealed: Vec<String>,
    card_parts: Vec<Handle>,
    /// A field was added, dropped or moved.
    has_changed: bool,
}

impl Pass<'_> {
    /// Gives the texts that it took out of fields.
    fn visit(&mut self, node: &mut Node) -> Vec<String> {
        let secret = (is_field(node) || node.is(States::PASSWORD)).then(|| self.mask(node));
        self.captions.pass(node);
        if node.role == Role::Text && self.card_parts.contains(&node.handle) {
            node.name = passwords::bullets(&node.name);
            node.states |= States::UNCOVERED;
        }
        let mut taken = Vec::from_iter(secret.flatten());
        for child in &mut node.children {
            taken.extend(self.visit(child));
        }
        // A row or a label is often named after all that is in it, and a field after its text.
        for text in taken.iter().filter(|text| text.chars().count() >= 3) {
            node.name = node.name.replace(text, &passwords::bullets(text));
        }
        taken
    }

    /// Makes a field a password field if it holds a secret, and gives the text that it showed.
    fn mask(&mut self, node: &mut Node) -> Option<String> {
        let is_masked = node.is(States::PASSWORD) || is_all_bullets(node);
        let one_line = holds_one_line(node);
        let is_secret = is_masked
            || one_line
                && (self.captions.name_a_secret(node) || self.revealed.contains(&node.value));
        let is_card =
            one_line && is_card_number(&node.value) || self.card_parts.contains(&node.handle);
        self.captions.pass_field(is_card);
        let own = (self.fields.iter()).position(|field| field.handle == node.handle.as_str());
        let earlier = own.map(|index| self.fields.remove(index));
        let was_secret = match &earlier {
            // An app may go on to use the field for something else.
            Some(field) if node.value.is_empty() => !field.by_contents && field.name == node.name,
            Some(_) => true,
            None => one_line && self.fields.iter().any(|field| field.is_replaced_by(node)),
        };
        if !(is_secret || is_card || was_secret) {
            self.has_changed |= earlier.is_some();
            return None;
        }
        let value = std::mem::take(&mut node.value);
        node.length = None;
        node.states |= States::PASSWORD;
        // The parts of a page's own field repeat its text.
        node.children
            .retain(|part| part.walk().any(|it| it.role.is_control()));
        if !value.is_empty() {
            node.states |= States::FILLED;
            node.states.set(States::UNCOVERED, !is_masked);
        }
        let shown = Some(value).filter(|value| !is_masked && !value.is_empty());
        let bounds = node.bounds.filter(|_| !node.is(States::HIDDEN));
        let known = earlier.clone().unwrap_or(Field {
            handle: node.handle.as_str().to_owned(),
            name: node.name.clone(),
            id: node.id.clone(),
            by_contents: !was_secret,
            ..Field::default()
        });
        let field = Field {
            bounds: bounds.or(known.bounds),
            by_contents: known.by_contents && !is_secret,
            value: shown.clone().unwrap_or(known.value),
            ..known
        };
        self.has_changed |= earlier.is_none_or(|was| was.bounds != field.bounds);
        self.fields.insert(0, field);
        self.fields.truncate(MAX_FIELDS);
        shown
    }
}

impl Field {
    /// Many pages uncover a password by putting a plain field in the place of the masked one.
    fn is_replaced_by(&self, node: &Node) -> bool {
        let places = self.bounds.zip(node.bounds);
        let is_in_place = places.is_some_and(|(was, is)| takes_place(is, was));
        // Firefox's new field can be without its label for a while.
        let is_alike = [&self.name, ""].contains(&node.name.as_str())
            || !self.id.is_empty() && self.id == node.id;
        !self.by_contents && !node.value.is_empty() && is_in_place && is_alike
    }
}

fn takes_place(new: Rect, old: Rect) -> bool {
    !new.is_empty() && old.x.abs_diff(new.x) <= SLACK && old.y.abs_diff(new.y) <= SLACK
}

/// A page can mask any field with a style or a script, and then reports what it draws.
fn is_all_bullets(field: &Node) -> bool {
    let count = field.value.chars().count();
    let all = |marks: &[char]| field.value.chars().all(|c| marks.contains(&c));
    // A note may well start with one bullet, and a search with an asterisk.
    let least = if holds_one_line(field) { 1 } else { 4 };
    count >= least && all(&[BULLET, '●', '◦', '■', '⬤', '∙'])
        || count >= 4 && holds_one_line(field) && all(&['*'])
}

fn is_card_number(value: &str) -> bool {
    let value = value.trim();
    card_numbers(value)
        .first()
        .is_some_and(|number| number.len() == value.len())
}
