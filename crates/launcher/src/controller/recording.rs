//! Starts, saves and cancels a recording of what the user does.

use std::path::PathBuf;

use deskhand_desktop::{Error, Result};
use deskhand_flows::{self as flows, SaveOptions, Values};

use super::{capitalised, desktop::Desktop, failure};
use crate::{Event, RecordingCommand, RecordingNews, SavedFlow, platform};

pub fn handle(desktop: &Desktop, command: RecordingCommand) {
    desktop.spawn(async |desktop| match command {
        RecordingCommand::Start { name } => {
            let file = flows::file_named(&name)?;
            if file.exists() {
                return Err(Error::failed(
                    "a flow has this name already; choose another",
                ));
            }
            start(&desktop, file, Values::new()).await.map(drop)
        }
        RecordingCommand::Save => {
            save(&desktop).await;
            Ok(())
        }
        RecordingCommand::Cancel => flows::cancel(&desktop.person).await.map(drop),
        #[cfg(target_os = "linux")]
        RecordingCommand::StopWatching => {
            let steps = deskhand_desktop::recording::RecorderRequest::Steps { session: None };
            desktop.person.recorder(steps).await.map(drop)
        }
    });
}

/// Has the user watched, if an indicator can be shown. Returns what this desktop hides from that.
pub async fn start(desktop: &Desktop, file: PathBuf, parameters: Values) -> Result<Option<String>> {
    let checked = tokio::task::spawn_blocking(platform::check_indicator).await;
    checked.map_err(Error::failed)?.map_err(|cause| {
        Error::failed(format!(
            "you are never watched without an indicator, and {cause}"
        ))
    })?;
    let limits = flows::watch(&desktop.person, file, parameters).await?;
    let news = RecordingNews::Limits(limits.clone());
    desktop.ui.send(Event::Recording(news));
    Ok(limits)
}

async fn save(desktop: &Desktop) {
    let news = match flows::save(&desktop.person, SaveOptions::default()).await {
        Ok(saved) => RecordingNews::Saved(SavedFlow {
            name: flows::name_of(&saved.stored.file),
            steps: saved.stored.flow.steps.len(),
            left_out: saved.left_out.iter().map(|it| capitalised(it)).collect(),
        }),
        Err(error) => RecordingNews::NotSaved(failure(&error)),
    };
    desktop.ui.send(Event::Flows(super::flows::list()));
    desktop.ui.send(Event::Recording(news));
}
