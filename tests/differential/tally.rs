//! The verdicts of one toolkit's trials, and what they must add up to.

use std::{collections::HashSet, fmt};

/// For each toolkit, the fewest controls that must be tried, and the most that may be refused.
const GOALS: [(&str, usize, usize); 8] = [
    ("GTK 3", 75, 0),
    // Its older tree view and combo box have no elements for their contents.
    ("GTK 4", 60, 9),
    ("Qt 5", 60, 0),
    ("Qt 6", 30, 0),
    ("Swing", 40, 0),
    ("LibreOffice", 35, 0),
    ("Chromium", 90, 0),
    ("Firefox", 90, 0),
];

#[derive(Debug)]
pub enum Verdict {
    Same,
    /// The person's moves changed nothing, so the trial shows nothing.
    NoEffect,
    /// deskhand failed and said why.
    Refused(String),
    /// The apps differ, or the reply was untrue, or the outline lacks the control.
    Differs(String),
}

#[derive(Default)]
pub struct Tally {
    /// Each trial's line in the report, the control that it was on, and its verdict.
    trials: Vec<(String, String, Verdict)>,
}

impl Tally {
    pub fn add(&mut self, line: String, control: String, verdict: Verdict) {
        match &verdict {
            Verdict::Same => eprintln!("same       {line}"),
            Verdict::NoEffect => eprintln!("no effect  {line}"),
            Verdict::Refused(cause) => eprintln!("REFUSED    {line}: {cause}"),
            Verdict::Differs(how) => eprintln!("DIFFERS    {line}: {how}"),
        }
        self.trials.push((line, control, verdict));
    }

    /// Counts the controls that have a trial with such a verdict.
    fn controls(&self, wanted: impl Fn(&Verdict) -> bool) -> usize {
        let trials = self.trials.iter().filter(|(.., verdict)| wanted(verdict));
        HashSet::<&String>::from_iter(trials.map(|(_, control, _)| control)).len()
    }

    /// Counts the controls that were tried, refused, and different.
    fn counts(&self) -> [usize; 3] {
        [
            self.controls(|it| !matches!(it, Verdict::NoEffect)),
            self.controls(|it| matches!(it, Verdict::Refused(_))),
            self.controls(|it| matches!(it, Verdict::Differs(_))),
        ]
    }

    /// Asserts that a toolkit has met its row of [`GOALS`], and that no control differs.
    #[track_caller]
    pub fn assert_faithful(&self, toolkit: &str) {
        let goal = GOALS.iter().find(|(name, ..)| *name == toolkit);
        let &(_, at_least, may_refuse) = goal.expect("the toolkit has a goal");
        self.assert_counts(toolkit, at_least, may_refuse);
    }

    /// Asserts that enough controls of a sample were tried, and that all are the same.
    #[track_caller]
    pub fn assert_all_same(&self, at_least: usize) {
        self.assert_counts("The sample", at_least, 0);
    }

    #[track_caller]
    fn assert_counts(&self, title: &str, at_least: usize, may_refuse: usize) {
        let [tried, refused, differ] = self.counts();
        eprintln!("{title}: {tried} controls, {refused} refused, {differ} differ");
        let is_filtered = std::env::var_os("DIFFERENTIAL_ONLY").is_some();
        assert!(tried >= at_least || is_filtered, "only {tried} were tried");
        assert!(differ == 0 && refused <= may_refuse, "{self}");
    }
}

#[test]
fn the_goals_add_up_to_300_controls_of_which_98_in_100_are_the_same() {
    let tried: usize = GOALS.iter().map(|(_, at_least, _)| at_least).sum();
    let refused: usize = GOALS.iter().map(|(.., may_refuse)| may_refuse).sum();
    assert!(tried >= 300 && refused * 50 <= tried);
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (line, _, verdict) in &self.trials {
            if matches!(verdict, Verdict::Refused(_) | Verdict::Differs(_)) {
                writeln!(f, "{line}")?;
            }
        }
        Ok(())
    }
}
