//! Judges a step by the element that it would hit, whatever the route.

use std::sync::Arc;

use deskhand_tree::{
    Node, Ref, Role, States,
    keys::{Chord, Key, Modifiers},
    outline::title,
    risk::{dialog_text, is_command_entry, is_consent, is_hard_to_undo, opens_dialog},
    text::normalize,
};

use super::{
    Grant,
    controls::{clicked, deletes_selection, edits_text, keyed, named_entry, typed_into},
    words::{is_terminal, names_our_settings},
};
use crate::model::{
    fields::{goes_as_keys, is_field},
    options::option_name,
    popup::offers_options,
    step::Step,
    target::Target,
    view::View,
};

#[cfg(test)]
mod tests;

/// A step that waits for the user. An answer holds only for an equal one.
#[derive(Debug, PartialEq, Eq)]
pub struct Risk {
    pub action: String,
    pub text: String,
    /// What would be hit, and the selected items that it would apply to.
    elements: Vec<Option<Ref>>,
    /// What a yes adds to a stored secret.
    pub grant: Option<Grant>,
    /// What the user can do if there is no way to ask them.
    pub remedy: String,
}

const WAYS_TO_BE_ASKED: &str = "The user can start `deskhand launcher`, use `deskhand ask` in a terminal or an MCP client with elicitation";

impl Risk {
    fn new(action: String, text: &str) -> Self {
        Self {
            action,
            text: text.to_owned(),
            elements: Vec::new(),
            grant: None,
            remedy: format!("{WAYS_TO_BE_ASKED}, or list the app in [policy] trusted_apps"),
        }
    }

    pub fn granting(action: String, grant: Grant, remedy: Option<String>) -> Self {
        Self {
            grant: Some(grant),
            remedy: remedy.unwrap_or(WAYS_TO_BE_ASKED.into()),
            ..Self::new(action, "")
        }
    }

    pub(super) fn of(step: &Step, view: &View, targets: &[Target]) -> Self {
        let is_secret = matches!(
            step,
            Step::Set {
                secret: Some(_),
                ..
            }
        ) || targets
            .iter()
            .any(|target| target.node().is(States::PASSWORD));
        let typed = step.text().filter(|_| !is_secret).unwrap_or_default();
        let selected = view
            .root
            .walk()
            .filter(|node| node.role.is_item() && node.is(States::SELECTED));
        let elements = targets.iter().map(Target::node).chain(selected);
        Self {
            elements: elements.map(|node| node.reference).collect(),
            ..Self::new(step.intent(view, targets), typed)
        }
    }

    pub(super) fn for_menu_item(mut self, item: &str) -> Self {
        self.action += &format!(" for {item}");
        self
    }

    /// The unread line goes into the text, which only the user sees. A denial tells the agent the action.
    pub(super) fn over_unread(self, line: String) -> Self {
        Self {
            action: self.action + " over text that it has not read",
            text: line,
            remedy: format!("Read all of that text first. {}", self.remedy),
            ..self
        }
    }

    /// Adds the control that the step would set off.
    fn on(mut self, hit: &Target) -> Self {
        let control = title(hit.node());
        if !self.action.contains(&control) {
            self.action += &format!(" on {control}");
        }
        if self.text.is_empty() {
            self.text = dialog_text(&hit.lineage());
        }
        self.elements.push(hit.node().reference);
        self
    }
}

/// Whether a chord could be the shortcut of a menu item, so that the menus must be read.
pub fn may_be_shortcut(chord: Chord, focus: &Node) -> bool {
    let Modifiers {
        ctrl, alt, meta, ..
    } = chord.modifiers;
    (ctrl || alt || meta || matches!(chord.key, Key::Function(_))) && !edits_text(chord, focus)
}

/// The question that a step calls for, going by the view alone.
pub(super) fn assess(step: &Step, view: &Arc<View>, targets: &[Target]) -> Option<Risk> {
    let risk = || Risk::of(step, view, targets);
    let first = targets.first();
    if feeds_terminal(step, view, first) || edits_our_settings(step, view) {
        return Some(risk());
    }
    let hit = match (step, first) {
        (Step::Click(options), Some(target)) if !options.right => {
            clicked(target, options.pointer || options.double)
        }
        (Step::Drag, _) => {
            let is_bin =
                |to: &&Target| is_hard_to_undo(&to.node().name) && to.node().role.is_item();
            let pressed = targets.iter().find_map(|target| clicked(target, true));
            pressed.or(targets.get(1).filter(is_bin).cloned())
        }
        (Step::Set { value, .. }, Some(target)) => match target.node().role {
            Role::Button => clicked(target, false),
            // Choosing from a list of actions runs one.
            Role::ComboBox | Role::ListBox | Role::List | Role::Tree => {
                runs_command(value).then(|| target.clone())
            }
            Role::TextBox | Role::SearchBox if offers_options(target) => {
                runs_command(value).then(|| target.clone())
            }
            // Outside a sheet, the cell may be clicked, and Return may go on to the default button.
            Role::Cell => {
                let takes_value = |part: &Node| {
                    part.is(States::EDITABLE) || is_field(part) || part.role.is_checkable()
                };
                (!target.node().walk().any(takes_value))
                    .then(|| typed_into(target, &format!("{value}\n")))
                    .flatten()
            }
            role if role.is_item() => clicked(target, false),
            _ => None,
        },
        (Step::Menu { path }, Some(_)) => {
            return path.last().is_some_and(|name| is_final(name)).then(risk);
        }
        // Without a target, every level is clicked, and any of them may be a button.
        (Step::Menu { path }, None) => {
            let shown = path.iter().find_map(|name| named_entry(view, name));
            if shown.is_none() && path.iter().any(|name| asks_about_entry(view, name)) {
                return Some(risk());
            }
            shown
        }
        (Step::Type { text, keys }, Some(focus)) if goes_as_keys(focus.node(), text, *keys) => {
            typed_into(focus, text)
        }
        (Step::Keys { chords, .. }, Some(focus)) => match chords[..] {
            [chord] if !deletes_selection(chord, focus.node()) => keyed(chord, focus),
            _ => Some(focus.clone()),
        },
        (Step::Launch(launch), _) => return launch.is_unknown_program.then(risk),
        (
            Step::Click(_)
            | Step::Set { .. }
            | Step::Type { .. }
            | Step::Keys { .. }
            | Step::Scroll { .. }
            | Step::Reveal
            | Step::Arrange(..)
            | Step::Close(_),
            _,
        ) => None,
    };
    hit.map(|hit| risk().on(&hit))
}

/// Whether a value names an option that is a command, and hard to undo.
fn runs_command(value: &str) -> bool {
    let is_one = |name| is_command_entry(name) && is_hard_to_undo(name);
    is_one(value) || is_one(option_name(value))
}

/// Whether choosing an item of this name is hard to undo, with no dialog to follow.
pub fn is_final(name: &str) -> bool {
    is_hard_to_undo(name) && !opens_dialog(name)
}

/// Whether a menu path that is clicked level by level is asked about for this title.
pub fn asks_about_entry(view: &Arc<View>, name: &str) -> bool {
    is_final(name) || is_consent(name) || named_entry(view, name).is_some()
}

/// With an editor, an agent could otherwise rewrite the rules that bind it.
fn edits_our_settings(step: &Step, view: &View) -> bool {
    let is_open = view
        .front()
        .is_some_and(|front| names_our_settings(&front.name));
    is_open && !matches!(step, Step::Scroll { .. } | Step::Reveal | Step::Close(_))
        || step.text().is_some_and(names_our_settings)
}

/// A terminal inside another app. Those that web editors draw take keys through a field.
fn is_shell(node: &Node) -> bool {
    node.role == Role::Terminal
        || node.role == Role::TextBox && normalize(&node.name).starts_with("terminal ")
}

fn feeds_terminal(step: &Step, view: &View, target: Option<&Target>) -> bool {
    let in_terminal =
        || target.is_some_and(|target| target.lineage().iter().any(|node| is_shell(node)));
    let app_is_one = is_terminal(&view.location.app)
        || view.front().is_some_and(|front| {
            front
                .walk()
                .any(|node| is_shell(node) && node.is(States::FOCUSED))
        });
    let pastes = |name: &str| normalize(name).starts_with("paste");
    match step {
        Step::Type { .. } | Step::Set { .. } | Step::Keys { .. } | Step::Drag | Step::Close(_) => {
            is_terminal(&view.location.app) || in_terminal()
        }
        Step::Menu { path } => app_is_one && path.iter().any(|title| pastes(title)),
        Step::Click(_) => app_is_one && target.is_some_and(|target| pastes(&target.node().name)),
        Step::Scroll { .. } | Step::Reveal | Step::Arrange(..) | Step::Launch(_) => false,
    }
}
