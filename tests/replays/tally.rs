//! Counts the outcomes, and writes the report.

use std::collections::BTreeMap;

use crate::trial::Outcome;

pub struct Tally {
    pub pairs: usize,
    pub wrong_records: usize,
    pub false_passes: usize,
    pub unrecorded: usize,
    pub should_succeed: usize,
    pub succeeded: usize,
}

impl Tally {
    pub fn of<'a>(outcomes: impl IntoIterator<Item = &'a Outcome<'a>>) -> Self {
        let outcomes: Vec<_> = outcomes.into_iter().collect();
        let count = |test: fn(&Outcome) -> bool| outcomes.iter().filter(|it| test(it)).count();
        Self {
            pairs: outcomes.len(),
            wrong_records: count(|it| it.wrong_record),
            false_passes: count(|it| it.passed && !it.done),
            unrecorded: count(|it| !it.recorded),
            should_succeed: count(|it| it.pair.change.should_succeed()),
            succeeded: count(|it| it.passed && it.done && !it.wrong_record),
        }
    }
}

/// A line for each bad pair, and then the tables.
pub fn report(outcomes: &[Outcome]) -> String {
    let mut lines: Vec<_> = outcomes.iter().filter_map(complaint).collect();
    lines.extend([
        table("Change", outcomes, |it| format!("{:?}", it.pair.change)),
        table("Layout", outcomes, |it| {
            format!("{:?}", it.scene.screen.layout)
        }),
        table("Recorded by", outcomes, |it| {
            format!("{:?}", it.scene.targeting)
        }),
        table("Toolkit", outcomes, |it| format!("{:?}", it.scene.toolkit)),
        row("All", &Tally::of(outcomes)),
    ]);
    lines.join("\n")
}

fn complaint(outcome: &Outcome) -> Option<String> {
    let tally = Tally::of([outcome]);
    let fault = match tally {
        Tally { unrecorded: 1, .. } => "NOT RECORDED",
        Tally {
            wrong_records: 1, ..
        } => "WRONG RECORD",
        Tally {
            false_passes: 1, ..
        } => "FALSE PASS",
        Tally {
            should_succeed: 1,
            succeeded: 0,
            ..
        } => "NO SUCCESS",
        _ => return None,
    };
    let report: Vec<_> = outcome.report.split_whitespace().collect();
    Some(format!(
        "{fault} {}: {}",
        outcome.pair.line,
        report.join(" ")
    ))
}

fn table(heading: &str, outcomes: &[Outcome], key: fn(&Outcome) -> String) -> String {
    let mut rows = BTreeMap::<_, Vec<_>>::new();
    for outcome in outcomes {
        rows.entry(key(outcome)).or_default().push(outcome);
    }
    let mut lines = vec![
        format!(
            "\n| {heading} | Pairs | Wrong record | False pass | Not recorded | Should succeed | Did |"
        ),
        "|---|---|---|---|---|---|---|".into(),
    ];
    lines.extend(
        rows.into_iter()
            .map(|(name, outcomes)| row(&name, &Tally::of(outcomes))),
    );
    lines.join("\n")
}

fn row(name: &str, it: &Tally) -> String {
    format!(
        "| {name} | {} | {} | {} | {} | {} | {} |",
        it.pairs, it.wrong_records, it.false_passes, it.unrecorded, it.should_succeed, it.succeeded
    )
}
