//! Which control a click or a key would set off, where that is hard to undo.

use std::{collections::HashMap, ptr::from_ref, sync::Arc};

use deskhand_tree::{
    Node, Role, States,
    keys::{Chord, Key, Modifiers},
    risk::{self, Composer, Stake, composer, may_be_button},
    selector::Path,
    text::normalize,
};

use crate::model::{
    fields::{holds_one_line, is_field},
    target::Target,
    view::View,
};

/// A box with more controls is no longer the one around a chat's field.
const MAX_COMPOSER_CONTROLS: usize = 30;

/// The first of these elements that is enabled and whose press is hard to undo.
fn first_risky<'a>(view: &Arc<View>, nodes: impl Iterator<Item = &'a Node>) -> Option<Target> {
    first_risky_once_enabled(view, nodes.filter(|node| !node.is(States::DISABLED)))
}

fn first_risky_once_enabled<'a>(
    view: &Arc<View>,
    nodes: impl Iterator<Item = &'a Node>,
) -> Option<Target> {
    first_with(view, nodes, |_| true)
}

/// The first of these elements that puts at stake something that `counts`.
fn first_with<'a>(
    view: &Arc<View>,
    nodes: impl Iterator<Item = &'a Node>,
    counts: impl Fn(Stake) -> bool,
) -> Option<Target> {
    let nodes: Vec<&Node> = nodes.collect();
    if nodes.is_empty() {
        return None;
    }
    let mut paths = nodes.iter().map(|&node| (from_ref(node), None)).collect();
    place(&view.root, &mut Vec::new(), &mut paths);
    let mut placed = nodes
        .into_iter()
        .filter_map(|node| paths.remove(&from_ref(node))?);
    let path = placed.find(|path| risk::stake(&view.root, path).is_some_and(&counts))?;
    Some(Target::new(view, path))
}

/// Fills in the paths of many elements with one walk.
fn place(node: &Node, path: &mut Path, wanted: &mut HashMap<*const Node, Option<Path>>) {
    if let Some(slot) = wanted.get_mut(&from_ref(node)) {
        *slot = Some(path.clone());
    }
    for (index, child) in node.children.iter().enumerate() {
        path.push(index);
        place(child, path, wanted);
        path.pop();
    }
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
    let is_choice = |node: &Node| node.role.is_checkable() || node.role == Role::Option;
    let own = Some(target.node())
        .filter(|node| node.role == Role::Button || is_choice(node) || !in_choice);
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

/// Outside text and an editor's document, Delete removes the file or message that is selected.
pub(super) fn deletes_selection(chord: Chord, focus: &Target) -> bool {
    let node = focus.node();
    let deletes = chord.key == Key::Delete
        || chord.key == Key::Backspace && (chord.modifiers.meta || cfg!(target_os = "macos"));
    deletes
        && !is_field(node)
        && !node.is(States::EDITABLE)
        && !risk::is_part_of_document(&focus.view.root, &focus.path)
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
    // A page's item may have its shortcut in its name, as "Move to Trash Del" has.
    let has_suffix = |node: &&Node| {
        let name = normalize(&node.name);
        let rest = name
            .strip_prefix(&wanted)
            .and_then(|it| it.strip_prefix(' '));
        node.role == Role::MenuItem && rest.is_some_and(|it| it.parse::<Chord>().is_ok())
    };
    match commands(&view.root).any(|it| is_meant(&it)) {
        true => first_risky(view, commands(&view.root).filter(is_meant)),
        false => first_risky(view, commands(&view.root).filter(has_suffix)),
    }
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
        Key::Return if (ctrl || meta || alt) && is_in_sheet(focus) => None,
        // Mail and chat apps send with these, wherever the focus is.
        Key::Return if ctrl || meta || alt => {
            let buttons =
                commands(window).filter(|it| it.role != Role::Link && risk::may_send(&it.name));
            let is_ready =
                || composer(&view.root, &focus.path).is_some() || risk::holds_destruction(node);
            (pressed().or_else(|| submitted(focus, false)))
                .or_else(|| first_with(view, buttons, |stake| stake == Stake::Message))
                .or_else(|| is_ready().then(|| focus.clone()))
                .or_else(|| submitted_by(focus, form_of(focus)?))
        }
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

/// What Return sets off from an element that is no button: the default one, the one by its field, or
/// a chat's field itself. A disabled button counts, since the text before the Return may enable it.
fn submitted(focus: &Target, with_shift: bool) -> Option<Target> {
    let (view, node) = (&focus.view, focus.node());
    let has_lines = node.is(States::MULTILINE);
    if matches!(node.role, Role::Button | Role::Link) || has_lines && with_shift {
        return None;
    }
    match composer(&view.root, &focus.path) {
        Some(Composer::Chat) => return send_button(focus).or(Some(focus.clone())),
        Some(Composer::Letter) if has_lines => return None,
        _ => {}
    }
    let is_scope =
        |it: &&Node| it.role.is_window() || matches!(it.role, Role::Form | Role::Document);
    let scope = focus.lineage().into_iter().rfind(is_scope)?;
    let defaults = defaults_for(focus, scope);
    if !has_lines && !defaults.is_empty() {
        return first_risky_once_enabled(view, defaults.into_iter());
    }
    if node.is(States::OCR) {
        return first_risky_once_enabled(view, scope.walk().filter(|it| may_be_button(it)));
    }
    if let Some(form) = form_of(focus).filter(|_| !has_lines) {
        return submitted_by(focus, form);
    }
    if !is_field(node) || risk::is_search(node) {
        return None;
    }
    match has_lines {
        true => send_button(focus),
        false => send_button(focus).or_else(|| next_button(focus)),
    }
}

/// The default buttons that Return may reach. Each form of a page has its own, and not every form
/// is marked as one, so there the nearest counts.
fn defaults_for<'a>(focus: &'a Target, scope: &'a Node) -> Vec<&'a Node> {
    let is_page = scope.role == Role::Document;
    let within = |top: &'a Node| {
        let (mut found, mut pending) = (Vec::new(), vec![top]);
        while let Some(node) = pending.pop() {
            found.extend(node.is(States::DEFAULT).then_some(node));
            let is_apart =
                |it: &Node| it.role == Role::Document || is_page && it.role == Role::Form;
            pending.extend(node.children.iter().rev().filter(|it| !is_apart(it)));
        }
        found
    };
    if !is_page {
        return within(scope);
    }
    let boxes = focus.lineage().into_iter().rev();
    let boxes = boxes
        .take_while(|it| !std::ptr::eq(*it, scope))
        .chain([scope]);
    boxes
        .map(within)
        .find(|it| !it.is_empty())
        .unwrap_or_default()
}

/// The form or the dialog that has the focus, within its page.
fn form_of(focus: &Target) -> Option<&Node> {
    let mut above = focus.lineage().into_iter().rev();
    let is_form = |it: &Node| matches!(it.role, Role::Form | Role::Dialog | Role::AlertDialog);
    (above.find(|it| is_form(it) || it.role == Role::Document)).filter(|it| is_form(it))
}

/// The button that would submit a form. One that deletes is not it, if another saves.
fn submitted_by(focus: &Target, form: &Node) -> Option<Target> {
    let buttons = || form.walk().filter(|part| part.role == Role::Button);
    let saving = buttons().position(|button| risk::ends_form(&button.name));
    let first = buttons().take(saving.map_or(usize::MAX, |at| at + 1));
    // Beside one that saves, a disabled button waits for a choice of its own.
    let first = first
        .filter(|it| saving.is_none() || !it.is(States::DISABLED) || risk::ends_form(&it.name));
    first_risky_once_enabled(&focus.view, first)
        .or_else(|| first_with(&focus.view, buttons(), |stake| stake != Stake::Loss))
}

/// The button that sends what is in a field: the nearest that shares a box with no other field.
fn send_button(focus: &Target) -> Option<Target> {
    let own = focus.node();
    let is_rival = |it: &Node| it.role == Role::TextBox && !it.is(States::READONLY);
    let is_composer = |above: &&Node| {
        let mut controls = above.walk().filter(|it| it.role.is_control());
        !above
            .walk()
            .any(|it| is_rival(it) && !std::ptr::eq(it, own))
            && controls.nth(MAX_COMPOSER_CONTROLS).is_none()
    };
    let boxes = focus.lineage().into_iter().rev().skip(1).take(5);
    let mut boxes = boxes.take_while(is_composer);
    boxes.find_map(|above| {
        let is_whole = above.role.is_window() || above.role == Role::Application;
        // A window's own toolbar comes before its text, and is not for that alone.
        let parts = (above.walk()).skip_while(|it| is_whole && !std::ptr::eq(*it, own));
        let buttons = parts.filter(|it| it.role == Role::Button && risk::may_send(&it.name));
        first_with(&focus.view, buttons, |stake| stake == Stake::Message)
    })
}

/// The button that follows a field which is in no form, as scripts bind it to Return.
fn next_button(focus: &Target) -> Option<Target> {
    let mut boxes = focus.lineage().into_iter().rev().take(4);
    let near = boxes.find(|above| above.walk().any(|part| part.role == Role::Button))?;
    let after = (near.walk()).skip_while(|it| !std::ptr::eq(*it, focus.node()));
    let controls = after.filter(|it| it.role.is_control()).take(8);
    let buttons: Vec<&Node> = controls.filter(|it| it.role == Role::Button).collect();
    // A field in a row or a list is not there for the button that deletes the row.
    let is_own = |button: &&Node| {
        risk::ends_form(&button.name) || focus.node().role != Role::SpinButton && buttons.len() <= 2
    };
    let saving = buttons.iter().position(|it| risk::ends_form(&it.name));
    let first = buttons
        .iter()
        .copied()
        .take(saving.map_or(usize::MAX, |at| at + 1));
    first_risky_once_enabled(&focus.view, first.filter(is_own))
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
