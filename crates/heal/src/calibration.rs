//! Measures how well one tree heals, by changing it in known ways.
//!
//! Each target is sought from what a flow would store for it: the tree with most text as digests.

use std::{cell::RefCell, ops::AddAssign, rc::Rc};

use fastrand::Rng;
use foldhash::HashMap;
use serde::{Serialize, ser::SerializeMap};

use crate::{
    Baseline, Caution, Element, MAX_NAME_CHARS, Matching, Recognised, Redaction, heal,
    index::Index,
    mutation::{Mutation, Tracked},
};

/// How many changed trees are made for each scenario that changes a whole tree.
const ROUNDS: usize = 20;
const SALT: &str = "calibration";
const REFERENCE_MUTATIONS: [Mutation; 5] = [
    Mutation::Id,
    Mutation::Name,
    Mutation::Position,
    Mutation::NameAndPosition,
    Mutation::Remove,
];
const MIXED_MUTATIONS: [Mutation; 7] = [
    Mutation::Name,
    Mutation::Position,
    Mutation::NameAndPosition,
    Mutation::Remove,
    Mutation::Wrap,
    Mutation::Insert,
    Mutation::Reorder,
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Scenario {
    RenamedId,
    NameDrift,
    PositionShift,
    CompoundDrift,
    Removed,
    /// The five above, in trees without ids or classes.
    NoIds,
    /// 30% of the controls changed at once, in a scaled window.
    ManyChanges,
    /// An unrelated control in the slot of a removed one.
    Decoy,
    /// A window of the same layout, in which a fifth of the names are the same.
    WrongWindow,
}

impl Scenario {
    /// AutomationSandbox's own scenarios.
    pub const REFERENCE: [Self; 5] = [
        Self::RenamedId,
        Self::NameDrift,
        Self::PositionShift,
        Self::CompoundDrift,
        Self::Removed,
    ];
    pub const FURTHER: [Self; 4] = [
        Self::NoIds,
        Self::ManyChanges,
        Self::Decoy,
        Self::WrongWindow,
    ];

    pub fn title(self) -> &'static str {
        match self {
            Self::RenamedId => "Id changed",
            Self::NameDrift => "Name reworded",
            Self::PositionShift => "Moved",
            Self::CompoundDrift => "Id, name and place",
            Self::Removed => "Removed",
            Self::NoIds => "No ids or classes",
            Self::ManyChanges => "30% changed at once",
            Self::Decoy => "Decoy in the same slot",
            Self::WrongWindow => "The wrong window",
        }
    }
}

/// Counts of a matcher's right and wrong answers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// Targets that still exist in the changed tree.
    pub survivors: usize,
    pub correct: usize,
    /// Survivors for which another element was picked.
    pub wrong: usize,
    pub removed: usize,
    pub healed_though_removed: usize,
}

impl Tally {
    pub fn recall(self) -> Option<f64> {
        share(self.correct, self.survivors)
    }

    pub fn precision(self) -> Option<f64> {
        share(self.correct, self.correct + self.mistakes())
    }

    pub fn false_heals_on_removed(self) -> Option<f64> {
        share(self.healed_though_removed, self.removed)
    }

    fn mistakes(self) -> usize {
        self.wrong + self.healed_though_removed
    }

    fn count(&mut self, truth: Option<usize>, pick: Option<usize>) {
        if truth.is_some() {
            self.survivors += 1;
            self.correct += usize::from(pick == truth);
            self.wrong += usize::from(pick.is_some() && pick != truth);
        } else {
            self.removed += 1;
            self.healed_though_removed += usize::from(pick.is_some());
        }
    }
}

fn share(part: usize, whole: usize) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.survivors += other.survivors;
        self.correct += other.correct;
        self.wrong += other.wrong;
        self.removed += other.removed;
        self.healed_though_removed += other.healed_though_removed;
    }
}

impl Serialize for Tally {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("recall", &self.recall())?;
        map.serialize_entry("precision", &self.precision())?;
        map.serialize_entry("false_heals_on_removed", &self.false_heals_on_removed())?;
        map.serialize_entry("survivors", &self.survivors)?;
        map.serialize_entry("correct", &self.correct)?;
        map.serialize_entry("wrong", &self.wrong)?;
        map.serialize_entry("removed", &self.removed)?;
        map.serialize_entry("healed_though_removed", &self.healed_though_removed)?;
        map.end()
    }
}

/// The tallies of our matcher at each caution, and of the baseline.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Scores {
    pub balanced: Tally,
    pub strict: Tally,
    pub baseline: Tally,
}

impl AddAssign for Scores {
    fn add_assign(&mut self, other: Self) {
        self.balanced += other.balanced;
        self.strict += other.strict;
        self.baseline += other.baseline;
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct ScenarioScores {
    pub scenario: Scenario,
    #[serde(flatten)]
    pub scores: Scores,
}

/// How well one tree heals in each scenario.
#[derive(Clone, Debug, Serialize)]
pub struct Calibration {
    pub elements: usize,
    pub controls: usize,
    /// The share of the controls that have an id of their own.
    pub identifier_coverage: f64,
    /// The share of the controls that have a name or a label.
    pub name_coverage: f64,
    pub scenarios: Vec<ScenarioScores>,
    pub recommended: Caution,
}

impl Calibration {
    /// Adds up the scores of these scenarios.
    pub fn total(&self, wanted: &[Scenario]) -> Scores {
        let mut total = Scores::default();
        for row in self
            .scenarios
            .iter()
            .filter(|row| wanted.contains(&row.scenario))
        {
            total += row.scores;
        }
        total
    }
}

/// Runs every scenario on at most `max_targets` elements, spread evenly over the tree.
pub fn calibrate(tree: &Element, max_targets: usize, seed: u64) -> Calibration {
    let elements: Vec<&Element> = tree.walk().collect();
    let mut ids: HashMap<&str, usize> = HashMap::default();
    for element in &elements {
        *ids.entry(&element.id).or_default() += 1;
    }
    let select = |wanted: &dyn Fn(&Element) -> bool| -> Vec<usize> {
        (1..elements.len())
            .filter(|&at| wanted(elements[at]))
            .collect()
    };
    let has_id = |element: &Element| !element.id.is_empty() && ids[element.id.as_str()] == 1;
    let is_control = |e: &Element| e.role.is_control() || e.role.is_item() && e.children.is_empty();
    let is_named = |element: &Element| !element.name.trim().is_empty();
    let controls = select(&is_control);
    let coverage = |has: &dyn Fn(&Element) -> bool| {
        share(select(&|e| is_control(e) && has(e)).len(), controls.len()).unwrap_or(0.0)
    };
    let identifier_coverage = coverage(&has_id);
    // AutomationSandbox changes only elements with an id. Where few have one, use all controls.
    let with_ids = select(&|e| has_id(e) || identifier_coverage < 0.2 && is_control(e));
    let spread = |all: &[usize]| -> Vec<usize> {
        let step = all.len().div_ceil(max_targets.max(1)).max(1);
        all.iter().copied().step_by(step).collect()
    };

    let mut rng = Rng::with_seed(seed);
    let whole = Trial::new(Tracked::new(tree));
    let mut bare = whole.tracked.clone();
    bare.strip_ids_and_classes();
    let bare = Trial::new(bare);
    let targets = spread(&controls);
    let single = |trial: &Trial, change: Mutation, targets: &[usize], rng: &mut Rng| {
        let needs_name = matches!(change, Mutation::Name | Mutation::NameAndPosition);
        let mut scores = Scores::default();
        for &target in targets
            .iter()
            .filter(|&&at| !needs_name || is_named(elements[at]))
        {
            scores += trial.run(&[target], rng, |tree, rng| {
                tree.apply(&|at| (at == target).then_some(change), rng);
            });
        }
        scores
    };

    let mut scenarios = Vec::new();
    let [mut no_ids, mut many_changes, mut wrong_window] = [Scores::default(); 3];
    for (scenario, change) in Scenario::REFERENCE.into_iter().zip(REFERENCE_MUTATIONS) {
        let scores = single(&whole, change, &spread(&with_ids), &mut rng);
        scenarios.push(ScenarioScores { scenario, scores });
        no_ids += single(&bare, change, &targets, &mut rng);
    }
    let decoy = single(&whole, Mutation::Replace, &targets, &mut rng);
    for _ in 0..ROUNDS {
        let mut plan = HashMap::default();
        for &at in &controls {
            if rng.f32() < 0.3 {
                plan.insert(at, MIXED_MUTATIONS[rng.usize(..MIXED_MUTATIONS.len())]);
            }
        }
        many_changes += whole.run(&targets, &mut rng, |tree, rng| {
            tree.apply(&|at| plan.get(&at).copied(), rng);
            tree.scale(1.25);
        });
        wrong_window += whole.run(&targets, &mut rng, Tracked::disguise);
    }
    let further = [no_ids, many_changes, decoy, wrong_window];
    let further = Scenario::FURTHER.into_iter().zip(further);
    scenarios.extend(further.map(|(scenario, scores)| ScenarioScores { scenario, scores }));

    let mistakes = |tally: fn(&Scores) -> Tally| -> usize {
        scenarios
            .iter()
            .map(|row| tally(&row.scores).mistakes())
            .sum()
    };
    let correct: usize = scenarios
        .iter()
        .map(|row| row.scores.balanced.correct)
        .sum();
    // Strict heals far less, so recommend it only if it avoids a mistake for every 200 right
    // answers.
    let spared = mistakes(|s| s.balanced).saturating_sub(mistakes(|s| s.strict));
    Calibration {
        elements: elements.len(),
        controls: controls.len(),
        identifier_coverage,
        name_coverage: coverage(&|element| is_named(element) || !element.label.is_empty()),
        recommended: if spared * 200 > correct {
            Caution::Strict
        } else {
            Caution::Balanced
        },
        scenarios,
    }
}

/// A tree to which changes are applied, and whose targets are then looked up.
struct Trial {
    tracked: Tracked,
    old: Element,
    /// The redacted tree for each target, computed once.
    stored: RefCell<HashMap<usize, Rc<Element>>>,
}

impl Trial {
    fn new(tracked: Tracked) -> Self {
        Self {
            old: tracked.clone().finish().0,
            tracked,
            stored: RefCell::default(),
        }
    }

    /// Returns the tree that a flow would store for a step whose selector has the target's name.
    fn stored(&self, target: usize) -> Rc<Element> {
        let redact = || {
            let ([tree, _], ..) = Index::both(&self.old, &Element::default());
            let path = tree.path(target);
            let name = self.old.at(&path).map(|element| element.name.clone());
            let named = Vec::from_iter(name.filter(|it| it.chars().count() <= MAX_NAME_CHARS));
            let redaction = Redaction::new(&self.old, &[path], &named, SALT);
            Rc::new(self.old.with_texts(&|text| Some(redaction.apply(text))))
        };
        let mut stored = self.stored.borrow_mut();
        stored.entry(target).or_insert_with(redact).clone()
    }

    fn run(
        &self,
        targets: &[usize],
        rng: &mut Rng,
        change: impl Fn(&mut Tracked, &mut Rng),
    ) -> Scores {
        let mut changed = self.tracked.clone();
        change(&mut changed, rng);
        changed.scramble_ids(rng);
        let (new, origins) = changed.finish();
        let baseline = Baseline::new(&self.old, &new);
        let mut scores = Scores::default();
        let mut last: Option<([Element; 2], [Matching; 2])> = None;
        for &target in targets {
            let truth = origins.iter().position(|&origin| origin == Some(target));
            let stored = self.stored(target);
            let recognised = Recognised::new(&stored, &new, SALT, |_| Vec::new());
            let trees = recognised.restore(&stored, &new);
            // Most targets restore to the same two trees as the one before, so reuse its matchings.
            let (_, matchings) = match last.take().filter(|(earlier, _)| *earlier == trees) {
                Some(same) => last.insert(same),
                None => {
                    let cautions = [Caution::Balanced, Caution::Strict];
                    let matchings = cautions.map(|it| heal(&trees[0], &trees[1], it));
                    last.insert((trees, matchings))
                }
            };
            let tallies = [&mut scores.balanced, &mut scores.strict];
            for (tally, matching) in tallies.into_iter().zip(matchings) {
                let decision = matching.decisions[target];
                tally.count(
                    truth,
                    decision.new.get().filter(|_| decision.verdict.is_found()),
                );
            }
            scores.baseline.count(truth, baseline.locate(target));
        }
        scores
    }
}
