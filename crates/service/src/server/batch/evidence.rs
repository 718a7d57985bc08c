//! What a step showed of its effect, which the later steps of a batch may put out of sight.

use deskhand_desktop::{
    Operation,
    recording::{Age, Message, messages},
    reply::Acted,
};
use deskhand_expect::wording::tells_trouble;
use deskhand_tree::{
    Node, Role, States,
    diff::{Change, ChangeKind},
};

/// A step that brings up more new texts than this has opened a page or a form, not said something.
const MAX_SAID: usize = 3;
const MAX_MARKS: usize = 3;

/// The messages that a step brought up. One may be an error.
pub(super) fn said(operation: &Operation, before: &Node, after: &Node) -> Vec<Message> {
    let mut new = messages(before, after);
    new.retain(|it| matches!(it.age, Age::New | Age::Recounted) && it.has_words() && !it.in_item);
    let dialog_of = |message: &Message| {
        let mut around = after.lineage(&message.path).into_iter();
        around.rfind(|it| matches!(it.role, Role::Dialog | Role::AlertDialog))
    };
    // The texts of a dialog with fields or lists are their labels.
    let is_in_message_box = |message: &Message| {
        let takes_input = |it: &Node| {
            it.role.is_item()
                || it.role == Role::ComboBox
                || it.role.is_text_field() && !it.is(States::READONLY)
        };
        dialog_of(message).is_some_and(|it| !it.walk().any(takes_input))
    };
    // What a selection brings up is a preview.
    let is_prominent = |it: &Message| {
        !matches!(operation, Operation::Select(_) | Operation::Scroll(_))
            && (it.in_page || is_in_message_box(it))
    };
    let new_count = new.len();
    let are_few = new.iter().filter(|it| is_prominent(it)).count() <= MAX_SAID;
    new.retain(|it| {
        it.role == Role::Alert
            || it.in_page && it.is_announced()
            || are_few && is_prominent(it) && !it.text.ends_with(':')
            || (it.is_announced() || it.in_page || dialog_of(it).is_some())
                && new_count <= MAX_SAID
                && tells_trouble(&it.text)
    });
    new.truncate(MAX_SAID);
    new
}

/// The changes by which a command shows that it has formatted the selection: that formatting, or
/// else the buttons that it has pressed.
pub(super) fn marks(operation: &Operation, acted: &Acted) -> Vec<Change> {
    let changed = acted
        .changes
        .iter()
        .filter(|it| it.kind == ChangeKind::Changed);
    let with_old = changed.filter_map(|change| Some((change, change.old.as_ref()?)));
    let is_reformatted = |(change, old): &(&Change, &Node)| {
        let both = old
            .selection
            .as_ref()
            .zip(change.element.selection.as_ref());
        both.is_some_and(|(old, new)| old.text == new.text && old.format != new.format)
    };
    let is_toggled = |(change, old): &(&Change, &Node)| {
        matches!(operation, Operation::Key(_) | Operation::Menu(_))
            && (change.element.states - old.states).contains(States::PRESSED)
    };
    let mut found = Vec::from_iter(with_old.clone().filter(is_reformatted));
    if found.is_empty() {
        found.extend(with_old.filter(is_toggled));
    }
    Vec::from_iter(found.into_iter().take(MAX_MARKS).map(|it| it.0.clone()))
}
