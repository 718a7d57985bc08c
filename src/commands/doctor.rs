//! `deskhand doctor`

use std::process::ExitCode;

use deskhand_desktop::{Finding, Result};
use serde_json::json;

use super::block_on;
use crate::output::Output;

pub fn run(output: Output) -> Result<ExitCode> {
    let findings = block_on(async { Ok(deskhand_setup::doctor::findings().await) })?;
    let ok = findings
        .iter()
        .all(|finding| finding.ok || finding.optional);
    let lines: Vec<String> = findings.iter().map(line).collect();
    output.print(lines.join("\n"), || json!({ "ok": ok, "checks": findings }));
    Ok(if ok {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

fn line(finding: &Finding) -> String {
    let mark = match (finding.ok, finding.optional) {
        (true, _) => "ok",
        (false, true) => "note",
        (false, false) => "FAILED",
    };
    let line = format!("{mark:6}  {}: {}", finding.check, finding.detail);
    if finding.remedy.is_empty() {
        line
    } else {
        format!("{line}\n        {}", finding.remedy)
    }
}
