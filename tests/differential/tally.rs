//! The verdicts of one toolkit's trials, and what they must add up to.

use std::{collections::HashSet, fmt};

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

    /// Asserts that enough controls were tried, none differs, and at most 2% were refused.
    #[track_caller]
    pub fn assert_faithful(&self, toolkit: &str, at_least: usize) {
        let [tried, refused, differ] = self.counts();
        eprintln!("{toolkit}: {tried} controls, {refused} refused, {differ} differ");
        let is_filtered = std::env::var_os("DIFFERENTIAL_ONLY").is_some();
        assert!(tried >= at_least || is_filtered, "only {tried} were tried");
        assert!(differ == 0 && refused * 50 <= tried, "{self}");
    }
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
