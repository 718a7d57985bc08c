//! What a step should cause: noted when it is recorded. `outstanding` checks it in a replay.

use deskhand_heal::name_of;
use deskhand_tree::{
    Node, Role, Selector, States,
    diff::{Change, ChangeKind},
    text::quote,
};
use serde::{Deserialize, Serialize};

use super::{
    Checks, Performed,
    context::{is_field, scrub},
    recorder::Take,
};
use crate::{Operation, Outcome, Reply};

/// Longer text is content, which will be another next time, and not a message.
const MAX_MESSAGE_CHARS: usize = 60;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Effects {
    /// The action was sent, and nothing at all was seen to come of it.
    pub none: bool,
    /// Something other than the focus changed.
    pub changed: bool,
    pub checked: Option<bool>,
    pub opened: Vec<Node>,
    pub closed: Vec<Node>,
    /// Messages that appeared.
    pub texts: Vec<String>,
}

impl Effects {
    pub fn of(performed: &Performed<'_>) -> Self {
        let Reply::Acted(acted) = performed.reply else {
            return Self::default();
        };
        let of_kind = |kind: ChangeKind| {
            acted
                .changes
                .iter()
                .filter(move |change| change.kind == kind)
        };
        let windows = |kind| {
            let windows = of_kind(kind).map(|change| &change.element);
            windows
                .filter(|node| node.role.is_window() && !node.name.is_empty())
                .map(scrub)
                .collect()
        };
        let target = acted
            .target
            .as_ref()
            .filter(|target| target.role.is_checkable());
        let toggled = of_kind(ChangeKind::Changed).find(|change| {
            target.is_some_and(|target| target.reference == change.element.reference)
        });
        let is_message = |node: &&Node| {
            use Role::*;
            matches!(node.role, Text | Heading | Paragraph | Status | Alert)
                && !is_field(node)
                && !node.is(States::BUSY)
        };
        let said = of_kind(ChangeKind::Added).chain(of_kind(ChangeKind::Changed));
        let texts = said
            .map(|change| &change.element)
            .filter(is_message)
            .map(name_of);
        Self {
            none: acted.outcome == Outcome::NoChange,
            changed: has_change(&acted.changes),
            checked: toggled.map(|change| change.element.is(States::CHECKED)),
            opened: windows(ChangeKind::Added),
            closed: windows(ChangeKind::Removed),
            texts: texts
                .filter(|text| text.chars().count() <= MAX_MESSAGE_CHARS)
                .take(8)
                .map(str::to_owned)
                .collect(),
        }
    }
}

pub(super) fn has_change(changes: &[Change]) -> bool {
    changes
        .iter()
        .any(|change| change.kind != ChangeKind::Focused)
}

/// The checks for a recorded step: only what is likely to happen again, whatever is `entered`.
pub(super) fn expected(take: &Take, next: Option<&Take>, entered: &[&str]) -> Checks {
    let effects = &take.effects;
    let matches = |selector: &str, tree: &Node| {
        selector
            .parse()
            .is_ok_and(|selector| shows(&selector, tree))
    };
    let before = |selector: &String| {
        take.tree
            .as_ref()
            .is_some_and(|tree| matches(selector, tree))
    };
    let after = next
        .filter(|next| next.app == take.app)
        .and_then(|next| next.tree.as_ref());
    let is_new =
        |selector: &String| !before(selector) && after.is_none_or(|tree| matches(selector, tree));
    let window = |node: &Node| Some(format!("{} {}", node.role, lasting(&node.name, entered)?));

    let mut checks = Checks::default();
    checks
        .expect
        .extend(effects.opened.iter().filter_map(window).find(is_new));
    let closed = effects
        .closed
        .iter()
        .filter(|node| node.role != Role::Window)
        .filter_map(window);
    checks.expect_gone.extend(
        closed
            .into_iter()
            .find(|selector| after.is_none_or(|tree| !matches(selector, tree))),
    );
    let enters_text = matches!(take.operation, Operation::Type(_) | Operation::Set(_));
    if matches!(take.operation, Operation::Click(_)) {
        checks.expect_checked = effects.checked;
    }
    if checks == Checks::default() && !enters_text {
        // Neither "Saving…" nor a count, such as "3 items", says that the step has worked.
        let is_passing = |text: &&String| {
            text.ends_with('…') || text.ends_with("...") || text.starts_with(char::is_numeric)
        };
        let texts = effects.texts.iter().filter(|text| !is_passing(text));
        checks
            .expect
            .extend(texts.filter_map(|text| lasting(text, entered)).find(is_new));
    }
    // These bring about a state, which may hold already.
    let is_idempotent = matches!(take.operation, Operation::Scroll(_) | Operation::Window(_));
    checks.expect_change = checks == Checks::default() && effects.changed && !is_idempotent;
    checks
}

/// The name part of a selector for the longest run of words that holds no number or entered text.
fn lasting(text: &str, entered: &[&str]) -> Option<String> {
    let mut marked = text.to_owned();
    for entered in entered
        .iter()
        .map(|text| text.trim())
        .filter(|text| text.len() >= 2)
    {
        marked = marked.replace(entered, "0");
    }
    let words: Vec<&str> = marked.split_whitespace().collect();
    let is_variable = |word: &&str| word.contains(|c: char| c.is_numeric() || "/\\@•".contains(c));
    let run = words
        .split(is_variable)
        .max_by_key(|run| run.concat().len())?;
    let part = run.join(" ");
    let part = part.trim_matches(|c: char| !c.is_alphanumeric());
    match run.len() == words.len() {
        _ if part.chars().count() < 3 => None,
        true => Some(quote(text)),
        false => Some(format!("~{}", quote(part))),
    }
}

pub(super) fn shows(selector: &Selector, tree: &Node) -> bool {
    let mut matches = selector
        .select(tree)
        .into_iter()
        .filter_map(|path| tree.at(&path));
    matches.any(|node| !node.is(States::HIDDEN))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_lasting_words_of_a_message_are_expected() {
        assert_eq!(lasting("Order saved", &[]).unwrap(), r#""Order saved""#);
        assert_eq!(lasting("Saved at 10:42", &[]).unwrap(), r#"~"Saved at""#);
        assert_eq!(
            lasting("Thanks, Ada Byron!", &["Ada Byron"]).unwrap(),
            r#"~"Thanks""#
        );
        assert_eq!(lasting("42", &[]), None);
    }
}
