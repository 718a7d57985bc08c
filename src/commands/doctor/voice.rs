//! The microphone's and the speech model's part of `deskhand doctor`.

use deskhand_desktop::{Error, Finding, Result};
use deskhand_voice::{Settings, microphone_name};

use crate::commands::transcribe::{explain, voice};

/// Records nothing and downloads nothing.
pub fn findings(settings: Settings) -> Vec<Finding> {
    if !settings.enabled {
        return Vec::new();
    }
    let finding = |check, result: Result<String>| match result {
        Ok(detail) => Finding::passed(check, detail),
        Err(Error { message, .. }) => {
            let (cause, remedy) = message.rsplit_once("; ").unwrap_or((&message, ""));
            Finding::failed(check, cause, remedy).optional()
        }
    };
    let microphone = microphone_name(settings.microphone.as_deref()).map_err(explain);
    let model = voice(settings).and_then(|voice| {
        let name = voice.model_name().map_err(explain)?;
        Ok(match voice.check_model().map_err(explain)? {
            true => name.into(),
            false => format!("{name}, which will be fetched or converted when it is first used"),
        })
    });
    vec![
        finding("microphone", microphone),
        finding("speech model", model),
    ]
}
