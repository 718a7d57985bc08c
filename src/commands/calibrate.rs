//! `deskhand calibrate`: how well a tree heals, beside the reference's scorer.

use std::{fmt, path::PathBuf, process::ExitCode};

use deskhand_desktop::{Caller, Client, Result, operation::See};
use deskhand_heal::{Calibration, Caution, Element, Scenario, Scores, Tally, calibrate};
use deskhand_tree::text::quote_unless_plain;
use serde_json::json;

use super::{block_on, heal::read_tree};
use crate::output::Output;

/// Each target is sought in fifty changed copies of the tree, so large trees get fewer.
const WORK: usize = 50_000;

#[derive(clap::Args)]
pub struct Arguments {
    /// Tree files. Default: the app in front
    #[arg(value_name = "FILE", conflicts_with_all = ["app", "window"])]
    files: Vec<PathBuf>,
    /// A running app's name, id or pid
    #[arg(long)]
    app: Option<String>,
    /// Part of a window's title
    #[arg(long)]
    window: Option<String>,
    /// The most elements to change, one at a time. Default: 200, and fewer in a large tree
    #[arg(long, value_parser = clap::value_parser!(u16).range(1..))]
    targets: Option<u16>,
    /// For the random changes
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

pub fn run(arguments: Arguments, output: Output) -> Result<ExitCode> {
    let mut trees = Vec::new();
    for file in &arguments.files {
        let name = file
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        trees.push((name, read_tree(file)?));
    }
    if trees.is_empty() {
        trees.push(live_tree(arguments.app, arguments.window)?);
    }
    for (name, tree) in &trees {
        let usual = (WORK / tree.walk().count()).clamp(5, 200);
        let calibration = calibrate(
            tree,
            arguments.targets.map_or(usual, usize::from),
            arguments.seed,
        );
        output.print(fmt::from_fn(|f| table(f, name, &calibration)), || {
            let mut json = json!(calibration);
            json["tree"] = json!(name);
            json["reference"] = json!(calibration.total(&Scenario::REFERENCE));
            json
        });
    }
    Ok(ExitCode::SUCCESS)
}

fn live_tree(app: Option<String>, window: Option<String>) -> Result<(String, Element)> {
    let see = See {
        app,
        window,
        ..See::default()
    };
    let snapshot = block_on(Client::new(Caller::Person).snapshot(see))?;
    Ok((snapshot.app.name, Element::from(&snapshot.root)))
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
    row(
        "The reference's five",
        calibration.total(&Scenario::REFERENCE),
    )?;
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
