//! `deskhand flow check`: validates flows, and a file of rows, without acting.

use std::process::ExitCode;

use deskhand_desktop::Result;
use deskhand_flows::{self as flows, Plan, Rows, Values};
use deskhand_tree::text::quote_start;
use serde_json::{Value, json};

use super::{
    rows::{RowsFile, only_flow},
    run::{GivenValues, exit_code, values},
};
use crate::output::Output;

#[derive(clap::Args)]
pub struct Arguments {
    /// A flow's name, its file, or a folder of flows
    #[arg(value_name = "NAME|FILE|FOLDER", required = true)]
    flows: Vec<String>,
    #[command(flatten)]
    values: GivenValues,
    #[command(flatten)]
    rows: RowsFile,
}

pub fn run(arguments: &Arguments, output: Output) -> Result<ExitCode> {
    let given = values(&arguments.values)?;
    let (files, is_single) = flows::files_named(&arguments.flows)?;
    if is_single || arguments.rows.each.is_some() {
        let (text, entry) = check(&only_flow(&arguments.flows)?, &given, &arguments.rows)?;
        output.print(text, || entry);
        return Ok(ExitCode::SUCCESS);
    }
    let entries = Vec::from_iter(files.iter().map(|file| {
        let checked = Plan::load(file).and_then(|plan| {
            let mut given = given.clone();
            given.retain(|name, _| plan.main().flow.parameters.contains_key(name));
            check(&plan, &given, &arguments.rows)
        });
        let (text, entry) = checked.unwrap_or_else(|error| {
            (
                error.to_string(),
                json!({ "file": file, "valid": false, "error": error }),
            )
        });
        output.say(text);
        entry
    }));
    let valid = entries.iter().filter(|it| it["valid"] == true).count();
    let text = format!("{valid} of {} flows are valid", files.len());
    output.print(
        text,
        || json!({ "valid": valid == files.len(), "flows": entries }),
    );
    Ok(exit_code(valid == files.len()))
}

/// Returns what is to be said of a valid flow, as text and as JSON.
fn check(plan: &Plan, given: &Values, rows: &RowsFile) -> Result<(String, Value)> {
    let (file, steps) = (&plan.main().file, plan.step_count());
    let mut lines = plan.check(given)?;
    let mut entry = json!({ "file": file, "valid": true, "steps": steps, "remarks": lines });
    let noun = if steps == 1 { "step" } else { "steps" };
    lines.push(format!("{} is valid: {steps} {noun}", file.display()));
    if let Some(each) = &rows.each {
        let rows = Rows::read(plan, given, each, rows.sheet.as_deref())?;
        rows.validate(plan, given, 0..rows.count())?;
        let last = rows.count() - 1;
        let noun = if last == 0 { "row" } else { "rows" };
        lines.push(format!(
            "{} has {} {noun} to enter:",
            each.display(),
            rows.count()
        ));
        for index in std::collections::BTreeSet::from([0, last]) {
            let values = rows.public_values(index).into_iter();
            let values = values.map(|(name, value)| format!(" {name}={}", quote_start(&value, 40)));
            lines.push(format!(
                "  row {}:{}",
                rows.number(index),
                String::from_iter(values)
            ));
        }
        lines.extend(rows.unused_columns());
        let row = |index| json!({ "row": rows.number(index), "values": rows.public_values(index) });
        entry["rows"] = (0..rows.count()).map(row).collect();
    }
    Ok((lines.join("\n"), entry))
}
