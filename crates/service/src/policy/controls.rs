//! Which control a click or a key would set off, where that is hard to undo.

use std::sync::Arc;

use deskhand_tree::{
    Node, Role, States,
    keys::{Chord, Key, Modifiers},
    risk::{is_hard_to_undo, is_risky_once_enabled, may_be_button},
    text::normalize,
};

use crate::model::{
    fields::{holds_one_line, is_field},
    target::Target,
    view::View,
};

/// The first of these elements that is enabled and whose press is hard to undo.
fn first_risky<'a>(view: &Arc<View>, nodes: impl Iterator<Item = &'a Node>) -> Option<Target> {
    first_risky_once_enabled(view, nodes.filter(|node| !node.is(States::DISABLED)))
}

fn first_risky_once_enabled<'a>(
    view: &Arc<View>,
    nodes: impl Iterator<Item = &'a Node>,
) -> Option<Target> {
    // The cheap test first: placing a node in its tree takes a walk.
    let may_be =
        |node: &&Node| may_be_button(node) || node.name.len() < 100 && is_hard_to_undo(&node.name);
    nodes
        .filter(may_be)
        .map(|node| Target::of(view, node))
        .find(|target| is_risky_once_enabled(&view.root, &target.path))
}

/// A click reaches the element, the control around it, and whatever lies under the pointer.
pub(super) fn clicked(target: &Target, by_pointer: bool) -> Option<Target> {
    let lineage = target.lineage();
    let around = lineage
        .iter()
        .rev()
        .skip(1)
        .copied()
        .filter(|node| matches!(node.role, Role::Button | Role::Link | Role::MenuItem));
    let in_choice = lineage
        .iter()
        .any(|node| node.role.is_checkable() || matches!(node.role, Role::Tab | Role::ComboBox));
    let own = Some(target.node()).filter(|node| node.role == Role::Button || !in_choice);
    let point = target
        .pointer_position()
        .filter(|_| by_pointer || !target.node().role.is_control() || target.node().role.is_item());
    let under = target.view.root.walk().filter(|node| {
        node.bounds
            .zip(point)
            .is_some_and(|(bounds, point)| bounds.contains(point))
    });
    // Some toolkits press the only button inside a row or cell that is pressed.
    let buttons: Vec<&Node> = target
        .node()
        .walk()
        .skip(1)
        .filter(|node| node.role == Role::Button)
        .collect();
    let wrapped = buttons.first().copied().filter(|_| {
        buttons.len() == 1
            && !by_pointer
            && matches!(target.node().role, Role::Cell | Role::Generic)
    });
    first_risky(
        &target.view,
        own.into_iter()
            .chain(around)
            .chain(under.filter(|_| !in_choice))
            .chain(wrapped),
    )
}

pub(super) fn edits_text(chord: Chord, focus: &Node) -> bool {
    is_field(focus) && matches!(chord.key, Key::Delete | Key::Backspace)
}

/// Outside text, Delete removes the file or message that is selected.
pub(super) fn deletes_selection(chord: Chord, focus: &Node) -> bool {
    let deletes = chord.key == Key::Delete
        || chord.key == Key::Backspace && (chord.modifiers.meta || cfg!(target_os = "macos"));
    deletes && !is_field(focus) && !focus.is(States::EDITABLE)
}

fn commands(scope: &Node) -> impl Iterator<Item = &Node> {
    scope
        .walk()
        .filter(|node| matches!(node.role, Role::Button | Role::MenuItem | Role::Link))
}

/// A control that is showing and that a title in a menu path could mean, if it is hard to undo.
pub(super) fn named_entry(view: &Arc<View>, title: &str) -> Option<Target> {
    let wanted = normalize(title);
    let is_meant = |node: &&Node| node.role != Role::Link && normalize(&node.name) == wanted;
    first_risky(view, commands(&view.root).filter(is_meant))
}

/// The items of open menus, which a letter or Return chooses.
fn open_items(view: &View) -> impl Iterator<Item = &Node> {
    let menus = view.root.walk().filter(|node| {
        matches!(node.role, Role::Menu | Role::MenuItem)
            || node.role == Role::Window && node.name.is_empty()
    });
    menus
        .flat_map(|menu| menu.walk().skip(1))
        .filter(|node| node.role == Role::MenuItem)
}

/// The control that a key would set off, if that is hard to undo.
pub(super) fn keyed(chord: Chord, focus: &Target) -> Option<Target> {
    let (view, node) = (&focus.view, focus.node());
    let Modifiers {
        ctrl, alt, meta, ..
    } = chord.modifiers;
    let window = view.front().unwrap_or(&view.root);
    let chosen = || {
        let is_marked = |item: &Node| item.states.intersects(States::SELECTED | States::FOCUSED);
        // GTK 3 does not tell which item is highlighted, so it may be any. A page's menus do tell.
        let is_told = open_items(view).any(|item| is_marked(item) && !item.is(States::EXPANDED))
            || focus
                .lineage()
                .iter()
                .any(|above| above.role == Role::Document);
        first_risky(
            view,
            open_items(view).filter(|item| !is_told || is_marked(item)),
        )
    };
    let pressed = || {
        Some(focus)
            .filter(|_| !is_field(node) && !node.role.is_window() && node.role != Role::Document)
            .and_then(|focus| {
                first_risky(
                    view,
                    focus
                        .lineage()
                        .into_iter()
                        .rev()
                        .take(2)
                        .filter(|node| !node.role.is_window()),
                )
            })
    };
    match chord.key {
        // Mail and chat apps send with these, wherever the focus is.
        Key::Return if ctrl || meta || alt => first_risky(view, commands(window)),
        Key::Return => chosen()
            .or_else(pressed)
            .or_else(|| submitted(focus, chord.modifiers.shift)),
        Key::Char(' ') => chosen().or_else(pressed),
        // A mnemonic is one of the letters of the name; which one, few apps tell.
        Key::Char(letter) if !ctrl && !meta => {
            let has_letter = |control: &&Node| match control.shortcut.parse::<Chord>() {
                Ok(own) if own.modifiers.alt => own.key == chord.key,
                _ => control.name.to_lowercase().contains(letter),
            };
            let in_dialog = window.role != Role::Window && !is_field(node);
            let buttons = commands(window).filter(|_| alt || in_dialog);
            first_risky(view, open_items(view).chain(buttons).filter(has_letter))
        }
        _ => first_risky(
            view,
            commands(window).filter(|control| control.shortcut.parse() == Ok(chord)),
        ),
    }
}

/// What Return sets off from an element that is no button: the default one, or the one by its field.
/// A disabled one counts, since the text before the Return may enable it.
fn submitted(focus: &Target, with_shift: bool) -> Option<Target> {
    let (view, node) = (&focus.view, focus.node());
    if matches!(node.role, Role::Button | Role::Link) || node.is(States::MULTILINE) && with_shift {
        return None;
    }
    let lineage = focus.lineage();
    let mut around = lineage
        .iter()
        .rev()
        .copied()
        .filter(|above| above.role != Role::Application);
    let scope = around.clone().find(|above| {
        above.role.is_window() || matches!(above.role, Role::Form | Role::Document)
    })?;
    let defaults: Vec<&Node> = scope
        .walk()
        .filter(|part| part.is(States::DEFAULT))
        .collect();
    let in_dialog = matches!(scope.role, Role::Dialog | Role::AlertDialog);
    if !node.is(States::MULTILINE) && !defaults.is_empty() {
        return first_risky_once_enabled(view, defaults.into_iter());
    }
    if scope.role == Role::Form || in_dialog && !node.is(States::MULTILINE) || node.is(States::OCR)
    {
        let legible = |part: &&Node| part.role == Role::Button || part.is(States::OCR);
        return first_risky_once_enabled(view, scope.walk().filter(legible));
    }
    // A chat's field sends on Return, and has its button close by.
    let near = around
        .by_ref()
        .take(4)
        .find(|above| above.walk().any(|part| part.role == Role::Button))?;
    let is_compact =
        is_field(node) && near.walk().filter(|part| part.role.is_control()).count() <= 8;
    first_risky_once_enabled(
        view,
        near.walk()
            .filter(|part| is_compact && part.role == Role::Button),
    )
}

/// In a spreadsheet, Tab and Return only move to another cell. Its empty cells are in no tree.
fn is_in_sheet(focus: &Target) -> bool {
    let node = focus.node();
    let in_document = || focus.lineage().iter().any(|it| it.role == Role::Document);
    match node.role {
        Role::Cell => node.is(States::EDITABLE),
        Role::Table => node
            .walk()
            .find(|part| part.role == Role::Cell)
            .map_or_else(in_document, |cell| cell.is(States::EDITABLE)),
        _ => false,
    }
}

/// Text that goes as keys. Text in pixels and a list's cell may first be clicked, to focus them.
pub(super) fn typed_into(target: &Target, text: &str) -> Option<Target> {
    let node = target.node();
    let may_be_clicked = match node.role {
        Role::Cell => !node.states.intersects(States::EDITABLE | States::FOCUSED),
        role => node.is(States::OCR) && !role.is_window(),
    };
    let pressed = may_be_clicked.then(|| clicked(target, true)).flatten();
    pressed.or_else(|| typed_over(target, text))
}

/// Out of our sight, a tab in the text can move the focus to any control, and
/// one key can open a dialog that the next confirms.
fn typed_over(focus: &Target, text: &str) -> Option<Target> {
    let (view, node) = (&focus.view, focus.node());
    let in_sheet = is_in_sheet(focus);
    let presses_after = |keys: &[char]| {
        !in_sheet
            && text
                .split_once(keys)
                .is_some_and(|(_, rest)| rest.contains([' ', '\n']))
    };
    if presses_after(&['\t'])
        && let Some(hit) = first_risky(view, commands(view.front().unwrap_or(&view.root)))
    {
        return Some(hit);
    }
    let mut keys: Vec<char> = text.to_lowercase().chars().collect();
    keys.sort_unstable();
    keys.dedup();
    let key = |c| if c == '\n' { Key::Return } else { Key::Char(c) };
    let takes_lines = is_field(node) && !holds_one_line(node);
    let presses_twice = match node.role {
        Role::Button | Role::MenuItem => presses_after(&[' ', '\n']),
        _ => !takes_lines && presses_after(&['\n']),
    };
    keys.into_iter()
        .take(200)
        .find_map(|c| keyed(Chord::plain(key(c)), focus))
        .or_else(|| presses_twice.then(|| focus.clone()))
}
