//! Finds what speaks against a step's success, where no expected message speaks for it.

use deskhand_desktop::{
    Operation,
    recording::{Age, Effects, Message, tells_progress},
};
use deskhand_expect::wording::{Pattern, is_benign, tells_success, tells_trouble};
use deskhand_tree::{Role, text::quote_start};

use crate::behavior::Behavior;

const QUOTED_CHARS: usize = 120;
const MAX_QUOTED: usize = 3;

/// Describes an alert or an invalid field that the step has brought about, or work that has not
/// ended well. A message that `is_expected` is none, and typing may bring up any on its way.
pub(crate) fn objection(
    operation: &Operation,
    effects: &Effects,
    is_expected: impl Fn(&Message) -> bool,
) -> Option<String> {
    if !commits(operation) {
        return None;
    }
    let is_alert = |it: &&Message| it.role == Role::Alert && !is_transient(it) && !is_expected(it);
    let alert = effects.messages.iter().find(is_alert).map(|it| &it.text);
    let mut dialogs = effects.opened.iter();
    let dialog = dialogs.find(|it| it.role == Role::AlertDialog);
    match (alert.or(dialog.map(|it| &it.name)), &effects.invalid) {
        (Some(text), _) => Some(format!("the alert {} has appeared", quoted(text))),
        (None, Some(field)) => Some(format!("the field {} has become invalid", quoted(field))),
        (None, None) => open_work(effects, is_expected),
    }
}

/// Describes a text such as "Saving…" that still shows, or what has followed it and may be an error.
fn open_work(effects: &Effects, is_expected: impl Fn(&Message) -> bool) -> Option<String> {
    if let Some(text) = &effects.progress {
        return Some(format!("the app still says {}", quoted(text)));
    }
    let is_doubtful = |it: &&Message| {
        let is_count = Pattern::of(&it.text, &[]).is_none_or(|it| it.is_count());
        let is_unknown = it.is_announced() && !is_count && may_be_error(it);
        !it.in_item
            && !is_expected(it)
            && !is_transient(it)
            && (is_unknown || tells_trouble(&it.text))
    };
    let result = effects.messages.iter().find(is_doubtful);
    let result = result.filter(|_| effects.follows_progress)?;
    Some(format!("the work has ended with {}", quoted(&result.text)))
}

/// Says why these effects do not satisfy `expect_change`. A message alone may be an error.
pub(crate) fn lack_of_change(operation: &Operation, effects: &Effects) -> Option<String> {
    let said = effects.messages.iter();
    let said = Vec::from_iter(said.filter(|it| !it.in_item && may_be_error(it)));
    if !effects.changed {
        Some("nothing has changed".into())
    } else if effects.only_text && !said.is_empty() && commits(operation) {
        let said = list(said.iter().map(|it| it.text.as_str()));
        Some(format!(
            "nothing has changed but the text {said}; if that means success, put it in `expect`"
        ))
    } else {
        None
    }
}

/// A text whose numbers alone have changed is a counter in any language. Other text must be known.
fn may_be_error(message: &Message) -> bool {
    match message.age {
        Age::Recounted => tells_trouble(&message.text),
        Age::New => !is_benign(&message.text),
        Age::Again | Age::Old => true,
    }
}

/// Whether an app may answer the step with a verdict.
pub(crate) fn commits(operation: &Operation) -> bool {
    match operation {
        Operation::Type(typing) => typing.text.ends_with('\n'),
        Operation::Key(key) if key.chords.iter().any(|chord| chord.contains('+')) => true,
        _ => Behavior::of(operation).presses,
    }
}

/// Whether it is like "Saving…", which says neither that the step has worked nor that it has not.
pub(crate) fn is_transient(message: &Message) -> bool {
    tells_progress(&message.text)
}

pub(crate) fn quoted(text: &str) -> String {
    quote_start(text, QUOTED_CHARS)
}

/// Quotes the first few texts.
pub(crate) fn list<'a>(texts: impl Iterator<Item = &'a str>) -> String {
    Vec::from_iter(texts.take(MAX_QUOTED).map(quoted)).join(", ")
}

/// Quotes the messages and titles that came with these effects.
pub(crate) fn instead<'a>(effects: impl IntoIterator<Item = &'a Effects>) -> String {
    let texts = effects.into_iter().flat_map(|effects| {
        let titles = effects.opened.iter().map(|it| it.name.as_str());
        let verdicts = effects
            .page_lines
            .iter()
            .filter(|it| tells_trouble(&it.text) || tells_success(&it.text, &[]));
        titles.chain(
            effects
                .messages
                .iter()
                .chain(verdicts)
                .map(|it| it.text.as_str()),
        )
    });
    let mut texts = Vec::from_iter(texts.filter(|text| !text.is_empty()));
    texts.dedup();
    match texts.is_empty() {
        true => String::new(),
        false => format!("; what appeared instead is {}", list(texts.into_iter())),
    }
}
