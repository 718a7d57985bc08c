//! What happened between two steps with no cause that could be seen.

use deskhand_tree::{
    Node, Role, States,
    diff::{Change, ChangeKind, diff},
    outline::title,
    text::quote_unless_plain,
};

use super::controls::kind_of_change;
use crate::model::fields::is_field;

/// How many changes, and how many possible causes, a note names.
const MAX_NAMED: usize = 3;

#[derive(Default)]
pub struct Gap {
    changes: Vec<String>,
    /// The buttons and links that the user may have pressed.
    suspects: Vec<String>,
}

impl Gap {
    pub fn add_change(&mut self, change: &Change) {
        let verb = match change.kind {
            ChangeKind::Added => "appeared",
            ChangeKind::Removed => "went",
            ChangeKind::Changed | ChangeKind::Focused => "changed",
        };
        let text = format!("{} {verb}", title(&change.element));
        if is_drastic(change) {
            // A window says more than its parts, which can come or go a moment before it.
            self.changes.truncate(MAX_NAMED - 1);
        }
        add(&mut self.changes, text);
    }

    /// Suspects a press of the element, if that is all that can be done to it.
    pub fn suspect_press(&mut self, node: &Node) {
        if is_pressable(node) {
            add(&mut self.suspects, title(node));
        }
    }

    /// Words that follow "Left out:". `None` if nothing happened.
    pub fn into_note(self, app: &str) -> Option<String> {
        let (app, changes) = (quote_unless_plain(app), self.changes.join(", "));
        let suspects = self.suspects.join(" or ");
        Some(match (changes.is_empty(), suspects.is_empty()) {
            (true, true) => return None,
            (true, false) => format!("a press of {suspects} in {app}, if you made one"),
            (false, true) => format!("what you did in {app} when {changes}"),
            (false, false) => {
                format!("what you did in {app} when {changes}: perhaps a press of {suspects}")
            }
        })
    }
}

fn add(list: &mut Vec<String>, text: String) {
    if list.len() < MAX_NAMED && !list.contains(&text) {
        list.push(text);
    }
}

pub fn is_pressable(node: &Node) -> bool {
    matches!(node.role, Role::Button | Role::Link)
}

/// The changes which show that something was done, the most telling first. The focus, a hover, a clock
/// and a progress bar show nothing.
pub fn telling_changes(before: &Node, after: &Node) -> Vec<Change> {
    let mut changes = diff(before, after);
    // A page makes a text anew to change it.
    let is_replaced = |it: &&Change| it.element.role == Role::Text && it.old.is_none();
    let texts = Vec::from_iter(
        changes
            .iter()
            .filter(is_replaced)
            .map(|it| (it.kind, words(&it.element), it.element.name.clone())),
    );
    changes.retain(|it| {
        let own = words(&it.element);
        let is_tick = is_replaced(&it)
            && (texts.iter()).any(|(kind, words, name)| {
                *kind != it.kind && *words == own && *name != it.element.name
            });
        !is_tick && matters(it)
    });
    changes.sort_by_key(|it| {
        (
            !is_drastic(it),
            !it.element.role.is_control(),
            it.kind == ChangeKind::Removed,
        )
    });
    changes
}

/// An element's text without its numbers.
fn words(node: &Node) -> String {
    let text = node.name.chars().chain(node.value.chars());
    text.filter(|it| !it.is_numeric()).collect()
}

fn matters(change: &Change) -> bool {
    let new = &change.element;
    match (change.kind, &change.old) {
        (ChangeKind::Focused, _) => false,
        _ if matches!(
            new.role,
            Role::ProgressBar | Role::ScrollBar | Role::Terminal
        ) =>
        {
            false
        }
        (_, None) => true,
        (_, Some(old)) if is_field(new) || new.role.is_item() || new.role.is_window() => {
            (&old.name, &old.value) != (&new.name, &new.value) || kind_of_change(old, new).is_some()
        }
        (_, Some(old)) if new.role == Role::Button => words(old) != words(new),
        (_, Some(old)) => words(old) != words(new) || kind_of_change(old, new).is_some(),
    }
}

/// Whether a window or a page has come or gone, which neither typing nor selecting brings about.
pub fn is_drastic(change: &Change) -> bool {
    let Node { role, states, .. } = change.element;
    // Some dialogs have no role, and are known by their states.
    let is_window = role.is_window() || states.intersects(States::ACTIVE | States::MODAL);
    change.kind != ChangeKind::Changed && (is_window || role == Role::Document)
}
