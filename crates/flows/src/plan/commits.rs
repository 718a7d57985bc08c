//! Tells which steps may enter a row for good, so that running the row again could enter it twice.

use deskhand_desktop::Operation;
use deskhand_tree::{
    Selector,
    keys::{Chord, Key},
    risk,
};

use super::{Plan, Variables};
use crate::{Step, arguments::targets, behavior::Behavior};

impl Plan {
    /// Returns for each step whether it may commit the row whose columns are `given` as data.
    ///
    /// That is any step that cannot be repeated, whatever its name. The exception comes before the row's
    /// first value is used: a banner, or the "New" of a form that a later step ends.
    pub(crate) fn commits(&self, given: &Variables) -> Vec<bool> {
        let uses_data = |(at, step): (usize, &Step)| {
            let data = self.variables_ahead(at, given).data;
            !step.parameters().is_disjoint(&data)
        };
        let uses_data = Vec::from_iter(self.steps().map(uses_data));
        let first = uses_data.iter().position(|it| *it).unwrap_or(0);
        let is_form = self.steps().skip(first).any(|(_, step)| ends_form(step));
        let commits = |(at, step): (usize, &Step)| {
            let is_harmless = match step.checks.irreversible {
                true => at < first && step.checks.optional,
                false => {
                    can_be_repeated(step, uses_data[at])
                        || at < first && (is_form || step.checks.optional)
                }
            };
            !is_harmless && !step.checks.repeatable
        };
        self.steps().map(commits).collect()
    }
}

/// Whether doing it twice leaves the app as doing it once does.
fn can_be_repeated(step: &Step, uses_data: bool) -> bool {
    match &step.operation {
        Operation::Set(_) => true,
        // An address with a row's values in it may be a request to store them.
        Operation::Open(_) => !uses_data,
        Operation::Click(_) => step.checks.expect_checked.is_some(),
        Operation::Key(key) => key.chords.iter().all(|it| is_one_of(it, &[Key::Tab])),
        other => other.only_looks() || Behavior::of(other).is_idempotent,
    }
}

/// Whether it presses the likes of Save or Send.
fn ends_form(step: &Step) -> bool {
    let name = |target: &String| {
        let last = target.parse::<Selector>().ok()?.steps.pop()?;
        Some(last.name?.text().to_owned())
    };
    let ends = match &step.operation {
        Operation::Key(key) => key.chords.iter().any(|it| is_one_of(it, &[Key::Return])),
        Operation::Click(_) => (targets(&step.operation).iter().filter_map(name))
            .any(|name| risk::ends_form(&name) || risk::is_final_entry(&name)),
        _ => false,
    };
    (ends || step.checks.irreversible) && !step.checks.optional && !step.checks.repeatable
}

fn is_one_of(chord: &str, keys: &[Key]) -> bool {
    (chord.parse::<Chord>()).is_ok_and(|it| keys.contains(&it.key))
}
