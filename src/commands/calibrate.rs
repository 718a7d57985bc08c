//! `deskhand calibrate`: how well a tree heals, beside the reference's scorer.

use std::{path::PathBuf, process::ExitCode};

use deskhand_desktop::{Caller, Client, Result, operation::See};
use deskhand_heal::{Element, Scenario, calibrate, usual_targets};
use serde_json::json;

use super::{block_on, heal::read_tree};
use crate::output::Output;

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
        let calibration = calibrate(
            tree,
            arguments
                .targets
                .map_or_else(|| usual_targets(tree), usize::from),
            arguments.seed,
        );
        output.print(calibration.table(name), || {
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
