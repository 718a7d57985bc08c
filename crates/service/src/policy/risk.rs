//! Judges a step by the element that it would hit, whatever the route.

use std::sync::Arc;

use deskhand_tree::{
    Node, Role, States,
    keys::{Chord, Key, Modifiers},
    risk::{is_bin, is_consent, is_final_entry, is_final_item, is_search},
    text::normalize,
};

use super::{
    Risk,
    controls::{clicked, deletes_selection, edits_text, keyed, named_entry, typed_into},
    words::{is_terminal, names_our_settings, runs_what_it_opens},
};
use crate::model::{
    fields::{goes_as_keys, is_field},
    options::option_name,
    popup::offers_options,
    sheet::is_in_sheet,
    step::Step,
    target::Target,
    view::View,
};

#[cfg(test)]
mod labelled;
#[cfg(test)]
mod naming;
#[cfg(test)]
mod tests;

/// Whether a chord could be the shortcut of a menu item, so that the menus must be read.
pub fn may_be_shortcut(chord: Chord, focus: &Node) -> bool {
    let Modifiers {
        ctrl, alt, meta, ..
    } = chord.modifiers;
    (ctrl || alt || meta || matches!(chord.key, Key::Function(_))) && !edits_text(chord, focus)
}

/// Whether the step may submit a form that goes on out of view, where its button may be.
pub fn may_submit_unseen(step: &Step, focus: &Target) -> bool {
    let returns = match step {
        Step::Keys { chords, .. } => chords.iter().any(|chord| chord.key == Key::Return),
        Step::Type { text, keys } => text.contains('\n') && goes_as_keys(focus.node(), text, *keys),
        _ => false,
    };
    let form = || {
        focus
            .lineage()
            .into_iter()
            .rfind(|it| it.role == Role::Form)
    };
    returns && !is_search(focus.node()) && form().is_some_and(|it| it.walk().any(Node::is_cut))
}

/// The question that a step calls for, going by the view alone.
pub(super) fn assess(step: &Step, view: &Arc<View>, targets: &[Target]) -> Option<Risk> {
    let risk = || Risk::of(step, view, targets, None);
    let first = targets.first();
    if edits_our_settings(step, view) {
        return Some(risk().beyond_any_site());
    }
    if feeds_terminal(step, view, first) {
        return Some(risk());
    }
    let hit = match (step, first) {
        (Step::Click(options), Some(target)) if !options.right => {
            clicked(target, options.pointer || options.double)
        }
        (Step::Select(_), Some(target)) if !is_in_sheet(target) => clicked(target, true),
        (Step::Drag(_), _) => {
            let is_bin = |to: &&Target| is_bin(&to.node().name) && to.node().role.is_item();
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
            let is_final = |name: &String| is_final_item(&view.root, name);
            return path.last().is_some_and(is_final).then(risk);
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
            [chord] if !deletes_selection(chord, focus) => keyed(chord, focus),
            _ => Some(focus.clone()),
        },
        (Step::Launch(launch), _) => {
            let runs_it = launch.resource.is_some() && runs_what_it_opens(&launch.app);
            return (launch.is_unknown_program || launch.is_risky_resource || runs_it).then(risk);
        }
        (Step::ChooseFile(choice), _) if choice.replaces || choice.is_our_settings => {
            return Some(risk());
        }
        (Step::ChooseFile(choice), _) => {
            (choice.dialog.accept_button()).and_then(|button| clicked(&button, false))
        }
        (
            Step::Click(_)
            | Step::Set { .. }
            | Step::Type { .. }
            | Step::Text(_)
            | Step::Keys { .. }
            | Step::Scroll { .. }
            | Step::Reveal
            | Step::Hover
            | Step::Select(_)
            | Step::Arrange(..)
            | Step::Close(_),
            _,
        ) => None,
    };
    hit.map(|hit| Risk::of(step, view, targets, Some(&hit)))
}

/// Whether a value names an option that is a command, and hard to undo.
fn runs_command(value: &str) -> bool {
    is_final_entry(value) || is_final_entry(option_name(value))
}

/// Whether a menu path that is clicked level by level is asked about for this title.
pub fn asks_about_entry(view: &Arc<View>, name: &str) -> bool {
    is_final_item(&view.root, name) || is_consent(name) || named_entry(view, name).is_some()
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
        Step::Type { .. }
        | Step::Set { .. }
        | Step::Keys { .. }
        | Step::Drag(_)
        | Step::Close(_) => is_terminal(&view.location.app) || in_terminal(),
        Step::Text(job) => {
            job.new_text().is_some() && (is_terminal(&view.location.app) || in_terminal())
        }
        Step::Menu { path } => app_is_one && path.iter().any(|title| pastes(title)),
        Step::Click(_) => app_is_one && target.is_some_and(|target| pastes(&target.node().name)),
        Step::Scroll { .. }
        | Step::Reveal
        | Step::Hover
        | Step::Select(_)
        | Step::Arrange(..)
        | Step::Launch(_)
        | Step::ChooseFile(_) => false,
    }
}
