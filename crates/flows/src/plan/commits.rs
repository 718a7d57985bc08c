//! Tells which steps may enter a row for good, so that running the row again could enter it twice.

use deskhand_desktop::Operation;
use deskhand_tree::{
    Role,
    keys::{Chord, Key},
    risk,
    text::normalize,
};

use super::{Plan, Variables};
use crate::{
    Step,
    arguments::{Kind, targets, texts},
    behavior::Behavior,
    doubts,
    filling::last_step,
};

/// What sending a step may do to a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stake {
    /// Nothing that running the row again would double.
    None,
    Commits,
    /// It commits the row's values, and no later step checks what came of that.
    Submits,
}

impl Plan {
    /// Returns each step's stake in the row whose columns are `given` as data.
    ///
    /// Any step that cannot be repeated may commit it, whatever its name. The exception comes before the
    /// row's first value is used: a banner, or the "New" of a form that a later step ends.
    pub(crate) fn stakes(&self, given: &Variables) -> Vec<Stake> {
        let uses_data = Vec::from_iter(self.steps().map(|(at, _)| self.uses_data(at, given)));
        let first = uses_data.iter().position(|it| *it).unwrap_or(0);
        let is_form = self.steps().skip(first).any(|(_, step)| ends_form(step));
        let stake = |(at, step): (usize, &Step)| {
            let is_harmless = match step.checks.irreversible {
                true => at < first && step.checks.optional,
                false => {
                    can_be_repeated(step, uses_data[at])
                        || at < first && (is_form || step.checks.optional)
                }
            };
            match is_harmless || step.checks.repeatable {
                true => Stake::None,
                false => Stake::Commits,
            }
        };
        let mut stakes = Vec::from_iter(self.steps().map(stake));

        let acts_on_data = |at: &usize| uses_data[*at] && !self.step(*at).operation.only_looks();
        let last = (0..stakes.len()).rfind(acts_on_data).unwrap_or(0);
        let presses = self.steps().skip(last).filter(|(at, step)| {
            stakes[*at] == Stake::Commits
                && doubts::commits(&step.operation)
                && !step.checks.optional
        });
        let presses = Vec::from_iter(presses);
        let submit = presses
            .iter()
            .rfind(|it| ends_form(it.1))
            .or(presses.first());
        let checks_outcome = |(at, step): (usize, &Step)| match step.checks.optional {
            true => stakes[at] == Stake::Commits,
            false => matches!(step.operation, Operation::Wait(_)),
        };
        if let Some(&(at, _)) = submit
            && !self.steps().skip(at + 1).any(checks_outcome)
        {
            stakes[at] = Stake::Submits;
        }
        stakes
    }

    /// Whether all that it does with a row is to `set` targets that are the same for every row.
    pub(crate) fn overwrites_rows(&self, given: &Variables) -> bool {
        let is_overwritten = |(at, step): (usize, &Step)| {
            let variables = self.variables_ahead(at, given);
            let mut places = texts(&step.operation)
                .into_iter()
                .filter(|it| it.1 != Kind::Input);
            matches!(step.operation, Operation::Set(_) | Operation::Select(_))
                && !step.checks.irreversible
                && !places.any(|(.., text)| variables.has_data(&text))
        };
        self.steps()
            .skip_while(|(at, _)| !self.uses_data(*at, given))
            .all(is_overwritten)
    }

    /// Whether a step has a value from the row, or one that was saved.
    fn uses_data(&self, at: usize, given: &Variables) -> bool {
        let data = self.variables_ahead(at, given).data;
        !self.step(at).parameters().is_disjoint(&data)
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
    const ADDS: &str =
        "add create insert register book hinzufügen erstellen anlegen ajouter créer añadir crear";
    let is_end = |target: &String| {
        let last = last_step(target).filter(|it| it.role != Some(Role::Link));
        let name = last
            .and_then(|it| it.name)
            .map(|it| normalize(it.text()))
            .unwrap_or_default();
        let has = |words: &str| {
            name.split(' ')
                .any(|word| words.split(' ').any(|it| it == word))
        };
        risk::ends_form(&name)
            || risk::is_final_entry(&name)
            || has(ADDS) && !has("another new more")
    };
    let ends = match &step.operation {
        Operation::Key(key) => key.chords.iter().any(|it| is_one_of(it, &[Key::Return])),
        Operation::Click(_) => targets(&step.operation).iter().any(is_end),
        _ => false,
    };
    (ends || step.checks.irreversible) && !step.checks.optional && !step.checks.repeatable
}

fn is_one_of(chord: &str, keys: &[Key]) -> bool {
    (chord.parse::<Chord>()).is_ok_and(|it| keys.contains(&it.key))
}
