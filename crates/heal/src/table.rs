//! A calibration as `deskhand calibrate` runs and prints it.

use std::fmt;

use deskhand_tree::text::quote_unless_plain;

use crate::{Calibration, Caution, Element, Scenario, Scores, Tally};

/// The most that the number of targets times the number of elements should come to.
const WORK: usize = 50_000;

/// Returns how many targets to calibrate with. Each is sought in fifty changed copies of the tree,
/// so a large tree gets fewer.
pub fn usual_targets(tree: &Element) -> usize {
    (WORK / tree.walk().count()).clamp(5, 200)
}

impl Calibration {
    /// Formats it as a Markdown table, under the name of its tree and above its recommendation.
    pub fn table(&self, name: &str) -> impl fmt::Display {
        fmt::from_fn(move |f| table(f, name, self))
    }
}

fn table(f: &mut fmt::Formatter<'_>, name: &str, calibration: &Calibration) -> fmt::Result {
    writeln!(
        f,
        "{}: {} elements, {} controls; identifier coverage {:.0}%, name coverage {:.0}%\n",
        quote_unless_plain(name),
        calibration.elements,
        calibration.controls,
        calibration.identifier_coverage * 100.0,
        calibration.name_coverage * 100.0,
    )?;
    let mut line = |title: &str, cells: [String; 7]| {
        writeln!(
            f,
            "| {title:<25} | {} |",
            cells.map(|cell| format!("{cell:>13}")).join(" | ")
        )
    };
    let headings = [
        "Recall",
        "Precision",
        "Removed, healed",
        "Strict recall",
        "Baseline recall",
        "Its precision",
        "Its removed, healed",
    ];
    line("Scenario", headings.map(str::to_owned))?;
    line(
        &"-".repeat(25),
        headings.map(|heading| format!("{}:", "-".repeat(heading.len().max(13) - 1))),
    )?;
    let mut row = |title: &str,
                   Scores {
                       balanced,
                       strict,
                       baseline,
                   }: Scores| {
        let percent = |share: Option<f64>| {
            share.map_or_else(String::new, |share| format!("{:.1}%", share * 100.0))
        };
        let removed = |tally: Tally| match tally.removed {
            0 => String::new(),
            removed => format!("{} of {removed}", tally.healed_though_removed),
        };
        let precision = |tally: Tally| percent(tally.precision().filter(|_| tally.survivors > 0));
        let mut cells = [
            percent(balanced.recall()),
            precision(balanced),
            removed(balanced),
            percent(strict.recall()),
            percent(baseline.recall()),
            precision(baseline),
            removed(baseline),
        ];
        for (cell, heading) in cells.iter_mut().zip(headings) {
            *cell = format!("{cell:>0$}", heading.len());
        }
        line(title, cells)
    };
    for scenario in Scenario::REFERENCE {
        row(scenario.title(), calibration.total(&[scenario]))?;
    }
    row("One change", calibration.total(&Scenario::REFERENCE))?;
    for scenario in Scenario::FURTHER {
        row(scenario.title(), calibration.total(&[scenario]))?;
    }
    let why = match calibration.recommended {
        _ if calibration.controls == 0 => "The tree has no controls, so nothing was measured",
        Caution::Balanced => "Strict would stop more often, and spare next to no mistakes",
        Caution::Strict => "Healing across reworded names makes mistakes in this tree",
    };
    writeln!(
        f,
        "\nRecommended: caution = \"{}\". {why}.",
        calibration.recommended
    )
}

#[cfg(test)]
mod tests {
    use deskhand_tree::Role;

    use super::*;
    use crate::calibrate;

    #[test]
    fn every_scenario_has_a_row_and_the_columns_line_up() {
        let buttons = ["Save", "Close"].map(|name| Element::new(Role::Button, name));
        let tree = Element::new(Role::Window, "Editor").with_children(buttons);
        assert_eq!(usual_targets(&tree), 200);
        let text = calibrate(&tree, 2, 1).table("editor").to_string();
        let rows = Vec::from_iter(text.lines().filter(|line| line.starts_with('|')));
        assert_eq!(
            rows.len(),
            3 + Scenario::REFERENCE.len() + Scenario::FURTHER.len()
        );
        assert!(rows.iter().all(|row| row.len() == rows[0].len()), "{text}");
        assert!(text.starts_with("editor: 3 elements, 2 controls"), "{text}");
    }
}
