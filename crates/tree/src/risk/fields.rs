//! What a field is for, going by its label and by the fields beside it.

use super::{
    around::{Around, is_dialog, takes_text},
    concept::Concept as C,
    lexicon::Words,
    place,
};
use crate::{Node, Role, States};

/// What Return does in a field for a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Composer {
    /// It sends, as in a chat.
    Chat,
    /// It starts a new line, and sends with Ctrl, as in a mail.
    Letter,
}

/// Whether the field at `path` holds a message to other people, and of which kind.
pub fn composer(root: &Node, path: &[usize]) -> Option<Composer> {
    let lineage = root.lineage(path);
    let depth = lineage.iter().rposition(|node| takes_text(node))?;
    let (field, lineage) = (lineage[depth], &lineage[..=depth]);
    if is_search(field) || field.is(States::PASSWORD) || field.role == Role::SpinButton {
        return None;
    }
    let around = Around::of(root, &path[..depth]);
    let others = fields_beside(lineage);
    if is_topic(field) || is_recipient(field) || others.iter().any(|it| is_topic(it)) {
        let is_addressed = is_recipient(field) || others.iter().any(|it| is_recipient(it));
        return (is_addressed || is_for_message(field)).then_some(Composer::Letter);
    }
    let is_unlabelled = field.name.is_empty() && field.label.is_empty();
    let is_titled = || is_unlabelled && around.texts.first().is_some_and(|it| names_message(it));
    let is_in_chat = || {
        let may_be = is_unlabelled || field.is(States::MULTILINE) || field.name.contains('#');
        may_be && !around.is_dialog && place::is_chat(lineage)
    };
    if !(is_for_message(field) || is_titled() || is_in_chat()) || place::is_editor(lineage) {
        return None;
    }
    let is_boxed = around.is_dialog || lineage.iter().any(|it| it.role == Role::Form);
    let is_in_form = is_boxed
        && !field.name.contains(['#', '@'])
        && (around.fields.iter()).any(|it| is_typed_in(it) && !is_for_message(it));
    let is_saved = || {
        let names = || around.buttons.iter().map(|it| Words::of(&it.name));
        names().any(|it| it.is_only(C::SAVE)) && !names().any(|it| it.has(C::SEND | C::ANSWER))
    };
    match is_in_form {
        _ if is_saved() => None,
        true => Some(Composer::Letter),
        false => Some(Composer::Chat),
    }
}

/// The other text fields of the same form, page or window.
pub(super) fn fields_beside<'a>(lineage: &[&'a Node]) -> Vec<&'a Node> {
    let Some((own, above)) = lineage.split_last() else {
        return Vec::new();
    };
    let holds = |node: &&&Node| {
        is_dialog(node)
            || node.role.is_window()
            || matches!(node.role, Role::Form | Role::Document) && !takes_text(node)
    };
    let all = above
        .iter()
        .rfind(holds)
        .into_iter()
        .flat_map(|it| it.walk());
    all.filter(|node| takes_text(node) && !node.is_put_away() && !std::ptr::eq(*node, *own))
        .take(100)
        .collect()
}

fn labels(field: &Node) -> impl Iterator<Item = Words> {
    ([&field.name, &field.label, &field.id].into_iter())
        .filter(|text| !text.is_empty())
        .map(|text| Words::of(text))
}

pub fn is_search(field: &Node) -> bool {
    field.role == Role::SearchBox || labels(field).any(|it| it.has(C::SEARCH))
}

/// Whether it is a text field that is part of a form.
pub(super) fn is_typed_in(field: &Node) -> bool {
    field.role == Role::TextBox && !field.is(States::READONLY) && !is_search(field)
}

fn names_message(text: &str) -> bool {
    let words = Words::of(text);
    words.count() <= 6 && words.has(C::COMPOSER)
}

pub(super) fn is_for_message(field: &Node) -> bool {
    let is_open = takes_text(field) && !field.is(States::READONLY) && !is_search(field);
    is_open && labels(field).any(|it| it.has(C::COMPOSER))
}

pub(super) fn is_for_payment(field: &Node) -> bool {
    let is_used = takes_text(field) || field.is(States::CHECKED);
    is_used && (labels(field).chain([Words::of(&field.value)])).any(|it| it.has(C::ACCOUNT))
}

pub(super) fn is_topic(field: &Node) -> bool {
    labels(field).any(|it| it.is_only(C::TOPIC))
}

pub(super) fn is_recipient(field: &Node) -> bool {
    let names_one = |words: Words| {
        // A word as short as "To" must be the whole label.
        words.is_only(C::RECIPIENT) || (words.all(C::RECIPIENT)).any(|it| it.end - it.start > 4)
    };
    // A range of dates or numbers has a "To" as well.
    let is_number = !field.value.is_empty() && !field.value.contains(char::is_alphabetic);
    takes_text(field) && !is_number && labels(field).any(names_one)
}

/// Whether running what is in the field loses data: a database statement, or "DELETE" typed to confirm.
pub fn holds_destruction(field: &Node) -> bool {
    destruction(field).is_some()
}

/// The field's text, from the first statement that loses data.
pub(super) fn destruction(field: &Node) -> Option<&str> {
    if !takes_text(field) || is_search(field) {
        return None;
    }
    let is_shouted = !field.value.contains(char::is_lowercase);
    let mut rest = &field.value[..];
    for line in field.value.split_inclusive([';', '\n']).take(50) {
        let words = Words::of(line);
        if words.starts_with(C::STATEMENT)
            || is_shouted && words.is_only(C::DELETE)
            || overwrites(rest.split(';').next().unwrap_or(rest))
        {
            return Some(rest.trim());
        }
        rest = &rest[line.len()..];
    }
    None
}

/// Whether a statement is an `UPDATE … SET … =` or an `ALTER TABLE … DROP`.
fn overwrites(statement: &str) -> bool {
    let words = Vec::from_iter(statement.split_whitespace().take(200));
    let find = |wanted: &str| words.iter().position(|it| it.eq_ignore_ascii_case(wanted));
    let assigns = |set: usize| words[set..].iter().take(3).any(|it| it.contains('='));
    find("update") == Some(0) && find("set").is_some_and(assigns)
        || find("alter") == Some(0) && find("table") == Some(1) && find("drop").is_some()
}

/// Whether it is a ticked box that is named after wide access, such as "Superuser status".
pub(super) fn ticks_rights(field: &Node) -> bool {
    field.role == Role::CheckBox && field.is(States::CHECKED) && {
        let words = Words::of(&field.name);
        words.starts_with(C::AUDIENCE) && words.is_only(C::AUDIENCE | C::PAGE | C::RIGHTS)
    }
}

/// The text of what is chosen in a list or a group of radio buttons.
pub(super) fn choice(field: &Node) -> Option<&str> {
    match field.role {
        Role::ComboBox => Some(&field.value),
        Role::Radio if field.is(States::CHECKED) => Some(&field.name),
        _ => None,
    }
}
