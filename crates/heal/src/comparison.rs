//! What became of every element of one tree file in another, as `deskhand heal` prints it.

use std::fmt;

use deskhand_tree::text::quote_start;
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::{Caution, Element, Finding, TreeFile, Verdict, heal, heal_locators};

/// `Display` lists the elements that are not the same, and counts each verdict.
pub struct Comparison<'a> {
    rows: Vec<Row<'a>>,
    new: &'a Element,
}

#[derive(Serialize)]
struct Row<'a> {
    #[serde(flatten)]
    finding: Finding,
    /// A locator's key.
    #[serde(skip_serializing_if = "Option::is_none")]
    key: Option<&'a str>,
    #[serde(skip)]
    element: &'a Element,
}

impl<'a> Comparison<'a> {
    pub fn new(old: &'a TreeFile, new: &'a Element, caution: Caution) -> Self {
        let row = |finding, key, element| Row {
            finding,
            key,
            element,
        };
        let rows = match old {
            TreeFile::Tree(old) => (heal(old, new, caution).findings().zip(old.walk()))
                .map(|(finding, element)| row(finding, None, element))
                .collect(),
            TreeFile::Locators(locators) => (heal_locators(locators, new, caution).into_iter())
                .zip(locators)
                .map(|(finding, locator)| row(finding, Some(&*locator.key), &locator.element))
                .collect(),
        };
        Self { rows, new }
    }

    pub fn to_json(&self) -> Value {
        let counts = self
            .counts()
            .map(|(verdict, count)| (verdict.to_string(), json!(count)));
        json!({ "elements": self.rows, "summary": Map::from_iter(counts) })
    }

    fn counts(&self) -> [(Verdict, usize); 4] {
        use Verdict::*;
        [Same, Healed, Suggested, Gone].map(|verdict| {
            let rows = self
                .rows
                .iter()
                .filter(|row| row.finding.verdict == verdict);
            (verdict, rows.count())
        })
    }
}

impl fmt::Display for Comparison<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for row in self
            .rows
            .iter()
            .filter(|row| row.finding.verdict != Verdict::Same)
        {
            describe(f, row, self.new)?;
        }
        let counts = self
            .counts()
            .map(|(verdict, count)| format!("{count} {verdict}"));
        f.write_str(&counts.join(", "))
    }
}

fn describe(f: &mut fmt::Formatter<'_>, row: &Row, new: &Element) -> fmt::Result {
    let finding = &row.finding;
    let place = row
        .key
        .map_or_else(|| format!("{:?}", finding.old), |key| quote_start(key, 80));
    write!(f, "{:<10}{} {place}", finding.verdict, row.element)?;
    if let Some((path, now)) = finding
        .new
        .as_ref()
        .and_then(|path| Some((path, new.at(path)?)))
    {
        write!(f, " -> {now} {path:?}")?;
        finding
            .doubt
            .iter()
            .try_for_each(|doubt| write!(f, ", but {doubt}"))?;
        write!(f, "\n{:10}{}", "", finding.evidence)?;
    }
    writeln!(f)
}
