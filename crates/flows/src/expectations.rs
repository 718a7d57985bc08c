//! Derives a step's checks from what it caused while it was recorded.

use deskhand_desktop::recording::RecordedStep;
use deskhand_tree::{Node, Role, Selector, States};

use crate::{Checks, behavior::Behavior, message::StableText};

/// Returns the checks for a recorded step.
///
/// They cover only what is likely to happen again, whatever text is `entered`. They spell out only
/// common words and those that the flow has anyway, in `targets` and window titles.
pub(crate) fn checks_for(
    recorded: &RecordedStep,
    next: Option<&RecordedStep>,
    entered: &[&str],
    targets: &[String],
    salt: &str,
) -> Checks {
    let effects = &recorded.effects;
    let matches = |selector: &str, tree: &Node| {
        selector
            .parse()
            .is_ok_and(|selector| shows(&selector, tree))
    };
    let before = |selector: &String| {
        recorded
            .tree
            .as_ref()
            .is_some_and(|tree| matches(selector, tree))
    };
    let after = next
        .filter(|next| next.app == recorded.app)
        .and_then(|next| next.tree.as_ref());
    let is_new =
        |selector: &String| !before(selector) && after.is_none_or(|tree| matches(selector, tree));
    let window = |node: &Node| {
        let title = StableText::of(&node.name, entered)?;
        Some((format!("{} {}", node.role, title.name), title))
    };
    let titles = [Some(recorded), next]
        .into_iter()
        .flatten()
        .flat_map(titles);
    let written = targets.iter().chain([&recorded.app]).map(String::as_str);
    let written = Vec::from_iter(written.chain(titles)).join(" ");
    let expect = |checks: &mut Checks, mut shown: Vec<(String, StableText)>| {
        shown.retain(|(selector, _)| is_new(selector));
        match shown.iter().find(|(_, text)| text.is_common(&written)) {
            Some((selector, _)) => checks.expect.push(selector.clone()),
            None => checks.expect_digest = shown.first().map(|(_, text)| text.digest(salt)),
        }
    };

    let mut checks = Checks::default();
    expect(
        &mut checks,
        effects.opened.iter().filter_map(window).collect(),
    );
    let closed = effects.closed.iter().filter(|it| it.role != Role::Window);
    let gone = closed.filter_map(window).find(|(selector, title)| {
        title.is_common(&written) && after.is_none_or(|tree| !matches(selector, tree))
    });
    checks
        .expect_gone
        .extend(gone.map(|(selector, _)| selector));
    let behavior = Behavior::of(&recorded.operation);
    if behavior.toggles {
        checks.expect_checked = effects.checked;
    }
    if checks == Checks::default() && !behavior.enters_text {
        // Neither "Saving…" nor a count, such as "3 items", says that the step has worked.
        let is_transient = |text: &&String| {
            text.ends_with('…') || text.ends_with("...") || text.starts_with(char::is_numeric)
        };
        let texts = effects.texts.iter().filter(|text| !is_transient(text));
        let texts = texts.filter_map(|text| StableText::of(text, entered));
        expect(&mut checks, texts.map(|it| (it.name.clone(), it)).collect());
    }
    checks.expect_change =
        checks == Checks::default() && effects.changed && !behavior.is_idempotent;
    checks
}

/// The titles of the windows and dialogs around a step's target.
fn titles(recorded: &RecordedStep) -> impl Iterator<Item = &str> {
    let place = recorded.tree.as_ref().zip(recorded.paths.first());
    let around = place
        .into_iter()
        .flat_map(|(tree, path)| tree.lineage(path));
    around
        .filter(|node| node.role.is_window())
        .map(|node| node.name.as_str())
}

/// Whether the selector matches an element that is not hidden.
pub(crate) fn shows(selector: &Selector, tree: &Node) -> bool {
    let mut matches = selector
        .select(tree)
        .into_iter()
        .filter_map(|path| tree.at(&path));
    matches.any(|node| !node.is(States::HIDDEN))
}
