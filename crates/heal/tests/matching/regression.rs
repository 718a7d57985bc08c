//! A regression guard for recall and false heals. It is no evidence of how well healing works.
//!
//! The trees were captured from real apps, but the changes are made up, and the matcher was
//! developed with both. The bounds are just below its present scores. `bench/drift` measures real
//! redesigns.

use std::{fs, path::Path};

use deskhand_heal::{Scenario, Scores, Tally, TreeFile, calibrate};

#[test]
fn scores_on_the_development_trees_have_not_dropped() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/trees");
    let calibrations = Vec::from_iter(fs::read_dir(folder).unwrap().map(|file| {
        match TreeFile::parse(&fs::read(file.unwrap().path()).unwrap()).unwrap() {
            TreeFile::Tree(tree) => calibrate(&tree, 10, 7),
            TreeFile::Locators(_) => panic!("not a tree"),
        }
    }));
    let pooled = |scenarios: &[Scenario]| -> Tally {
        let mut scores = Scores::default();
        for calibration in &calibrations {
            scores += calibration.total(scenarios);
        }
        scores.balanced
    };
    for (scenarios, recall, precision, false_heals) in [
        (&Scenario::REFERENCE[..], 0.98, 1.0, 0.0),
        (&[Scenario::NoIds], 0.97, 0.99, 0.02),
        (&[Scenario::ManyChanges], 0.95, 0.99, 0.02),
    ] {
        let tally = pooled(scenarios);
        let holds = tally.recall().unwrap() >= recall
            && tally.precision().unwrap() >= precision
            && tally.false_heals_on_removed().unwrap() <= false_heals;
        assert!(holds, "{scenarios:?}: {tally:?}");
    }
    for scenario in [Scenario::Decoy, Scenario::WrongWindow] {
        let tally = pooled(&[scenario]);
        let false_heals = tally.false_heals_on_removed().unwrap();
        assert!(false_heals <= 0.01, "{scenario:?}: {tally:?}");
    }
}
