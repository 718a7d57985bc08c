//! What a step should cause: noted when it is recorded. `outstanding` checks it in a replay.

use deskhand_desktop::{Operation, recording::RecordedStep};
use deskhand_tree::{Node, Role, Selector, States};

use super::{Checks, message::Lasting};

/// The checks for a recorded step: only what is likely to happen again, whatever is `entered`.
/// They spell out no words but common ones, and those of the step's `targets` and its windows.
pub(super) fn expected(
    take: &RecordedStep,
    next: Option<&RecordedStep>,
    entered: &[&str],
    targets: &[String],
    salt: &str,
) -> Checks {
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
    let window = |node: &Node| {
        let title = Lasting::of(&node.name, entered)?;
        Some((format!("{} {}", node.role, title.name), title))
    };
    let titles = [Some(take), next].into_iter().flatten().flat_map(titles);
    let written = targets.iter().chain([&take.app]).map(String::as_str);
    let written = Vec::from_iter(written.chain(titles)).join(" ");
    let expect = |checks: &mut Checks, mut shown: Vec<(String, Lasting)>| {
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
        let texts = texts.filter_map(|text| Lasting::of(text, entered));
        expect(&mut checks, texts.map(|it| (it.name.clone(), it)).collect());
    }
    // These bring about a state, which may hold already.
    let is_idempotent = matches!(take.operation, Operation::Scroll(_) | Operation::Window(_));
    checks.expect_change = checks == Checks::default() && effects.changed && !is_idempotent;
    checks
}

/// The titles of the windows and dialogs around a step's target.
fn titles(take: &RecordedStep) -> impl Iterator<Item = &str> {
    let place = take.tree.as_ref().zip(take.paths.first());
    let around = place
        .into_iter()
        .flat_map(|(tree, path)| tree.lineage(path));
    around
        .filter(|node| node.role.is_window())
        .map(|node| node.name.as_str())
}

pub(super) fn shows(selector: &Selector, tree: &Node) -> bool {
    let mut matches = selector
        .select(tree)
        .into_iter()
        .filter_map(|path| tree.at(&path));
    matches.any(|node| !node.is(States::HIDDEN))
}
