//! `deskhand doctor`

mod agents;
mod voice;

use std::process::ExitCode;

use deskhand_desktop::{Caller, Client, Code, Finding, Result};
use serde_json::json;

use super::block_on;
use crate::{output::Output, settings::Settings};

pub fn run(output: Output) -> Result<ExitCode> {
    let mut findings = block_on(async { Ok(findings().await) })?;
    // This loads the speech model, which the launcher's own check must not do.
    if let Ok(settings) = Settings::load() {
        findings.extend(voice::findings(settings.voice));
    }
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

/// Uses each part for real, and says what is wrong with it.
pub async fn findings() -> Vec<Finding> {
    let mut findings = desktop_findings().await;
    match Settings::load() {
        Ok(_) => findings.extend(agents::findings().await),
        Err(error) => findings.push(Finding::failed("settings", error.message, "")),
    }
    findings
}

pub async fn desktop_findings() -> Vec<Finding> {
    Client::new(Caller::Person)
        .diagnose()
        .await
        .unwrap_or_else(|error| {
            let check = if error.code == Code::NoDisplay {
                "display"
            } else {
                "service"
            };
            let (cause, remedy) = error
                .message
                .split_once(". ")
                .unwrap_or((&error.message, ""));
            vec![Finding::failed(check, cause, remedy)]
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
