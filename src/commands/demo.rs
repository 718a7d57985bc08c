//! `deskhand demo`

use std::process::ExitCode;

use deskhand_desktop::Result;
use deskhand_setup::demo::{self, FACTORS, Product};
use deskhand_setup::settings::Settings;
use serde_json::json;

use super::block_on;
use crate::output::Output;

pub fn run(output: Output) -> Result<ExitCode> {
    Settings::load()?;
    let mut steps = Vec::new();
    let Product { app, result } = block_on(demo::run(|command, reply| {
        output.say(format!("$ deskhand {command}\n{reply}\n"));
        steps.push(reply.to_json());
    }))?;
    let (a, b) = FACTORS;
    output.print(
        format!("{a} × {b} = {result}, read from {app}."),
        || json!({ "app": app, "result": result, "steps": steps }),
    );
    Ok(ExitCode::SUCCESS)
}
