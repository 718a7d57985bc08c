//! The checks of `deskhand doctor`. Each uses its part for real.

use deskhand_desktop::{Caller, Client, Finding};
use deskhand_os::folders;
use deskhand_voice::{self as voice, Voice, microphone_name};

use crate::settings::Settings;

/// Checks the desktop, the settings, the agent, its MCP servers and dictation.
pub async fn findings() -> Vec<Finding> {
    let mut findings = Client::new(Caller::Person).check().await;
    match Settings::load() {
        Ok(settings) => {
            let dictation = settings.voice.clone();
            findings.extend(deskhand_agent::check::findings(settings.for_agents()).await);
            findings.extend(dictation_findings(dictation));
        }
        Err(error) => findings.push(Finding::failed("settings", error.message, "")),
    }
    findings
}

/// Checks the microphone and loads the speech model. It records nothing and downloads nothing.
fn dictation_findings(settings: voice::Settings) -> Vec<Finding> {
    if !settings.enabled {
        return Vec::new();
    }
    let microphone = microphone_name(settings.microphone.as_deref()).map_err(Into::into);
    vec![
        optional("microphone", microphone),
        optional("speech model", check_model(settings)),
    ]
}

type Checked = Result<String, Box<dyn std::error::Error>>;

fn check_model(settings: voice::Settings) -> Checked {
    let voice = Voice::new(settings, folders::models()?);
    let name = voice.model_name()?;
    Ok(match voice.check_model()? {
        true => name.into(),
        false => format!("{name}, which will be fetched or converted when it is first used"),
    })
}

fn optional(check: &str, result: Checked) -> Finding {
    let error = match result {
        Ok(detail) => return Finding::passed(check, detail),
        Err(error) => error,
    };
    let (cause, remedy) = match error.downcast_ref::<voice::Error>() {
        Some(error) => error.cause_and_remedy(),
        None => (error.to_string(), String::new()),
    };
    Finding::failed(check, cause, remedy).optional()
}
