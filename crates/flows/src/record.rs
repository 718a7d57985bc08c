//! Starts, cancels and saves a recording, which the service holds.

use std::path::{Path, PathBuf};

use deskhand_desktop::{
    Client, Error, Result,
    recording::{RecordedStep, RecorderRequest, Recording},
};
use jiff::Timestamp;

use crate::{Stored, Values, compose::compose, store};

#[derive(Clone, Debug, Default)]
pub struct SaveOptions {
    /// Where to save, if not in the file that the recording was started for.
    pub file: Option<PathBuf>,
    pub description: String,
    /// Text that becomes a parameter wherever the steps have it.
    pub parameters: Values,
    /// Save only this many of the latest steps.
    pub last: Option<usize>,
    /// A flow that `file` names may be replaced.
    pub replace: bool,
}

/// A recording that has become a flow.
pub struct Saved {
    pub stored: Stored,
    /// What the user did that is in no step, in words that follow "Left out:".
    pub left_out: Vec<String>,
}

/// Starts recording what this client does. Saving will replace a flow that is at `file`.
pub async fn record(client: &Client, file: PathBuf, parameters: Values) -> Result<()> {
    store::refuse_non_flow(&file)?;
    client
        .recorder(RecorderRequest::Start { file, parameters })
        .await
        .map(drop)
}

/// Starts recording what the user does with their keys and pointer, until it is saved or cancelled.
/// A launcher must be there to show that. Returns what this desktop hides from the recording.
pub async fn watch(client: &Client, file: PathBuf, parameters: Values) -> Result<Option<String>> {
    store::refuse_non_flow(&file)?;
    let request = RecorderRequest::Watch { file, parameters };
    Ok(client.recorder(request).await?.limits)
}

/// Ends this client's recording unsaved, and gives the file that it was for.
pub async fn cancel(client: &Client) -> Result<Option<PathBuf>> {
    Ok(client.recorder(RecorderRequest::End).await?.file)
}

/// Saves what this client has done. If that fails, the recording goes on, but no longer watches.
pub async fn save(client: &Client, mut options: SaveOptions) -> Result<Saved> {
    let Recording {
        file,
        parameters,
        mut steps,
        forgotten,
        left_out,
        ..
    } = client
        .recorder(RecorderRequest::Steps { session: None })
        .await?;
    if options.parameters.is_empty() {
        options.parameters = parameters;
    }
    options.replace |= file.is_some()
        && options
            .file
            .as_ref()
            .is_none_or(|chosen| Some(chosen) == file.as_ref());
    let file = options.file.take().or(file).ok_or_else(|| {
        Error::failed("nothing is being recorded; start with `deskhand flow record NAME`")
    })?;
    match options.last.filter(|&last| last <= steps.len()) {
        Some(last) => drop(steps.drain(..steps.len() - last)),
        None if forgotten.is_some() => return Err(too_long()),
        None => {}
    }
    let stored = write(&file, steps, &options).map_err(|mut error| {
        let lines = left_out.iter().map(|what| format!("\nLeft out: {what}"));
        error.message.extend(lines);
        error
    })?;
    cancel(client).await?;
    Ok(Saved { stored, left_out })
}

/// Saves, under a new name, what the agent of a conversation did between two moments.
pub async fn save_turn(
    client: &Client,
    session: &str,
    turn: std::ops::RangeInclusive<Timestamp>,
    name: &str,
    description: &str,
) -> Result<Stored> {
    let file = store::file_named(name)?;
    let mut tape = client
        .recorder(RecorderRequest::Steps {
            session: Some(session.into()),
        })
        .await?;
    if tape.forgotten.is_some_and(|at| at >= *turn.start()) {
        return Err(too_long());
    }
    tape.steps.retain(|recorded| turn.contains(&recorded.at));
    write(
        &file,
        tape.steps,
        &SaveOptions {
            description: description.into(),
            ..SaveOptions::default()
        },
    )
}

fn too_long() -> Error {
    Error::failed(
        "the recording grew too large, and its first steps were lost; record it in shorter parts",
    )
}

fn write(file: &Path, steps: Vec<RecordedStep>, options: &SaveOptions) -> Result<Stored> {
    store::refuse_non_flow(file)?;
    if file.exists() && !options.replace {
        return Err(Error::failed(format!(
            "there is already a flow at {}; choose another name",
            file.display()
        )));
    }
    let (flow, contexts) = compose(steps, options)?;
    let mut stored = Stored {
        file: file.to_owned(),
        flow,
        contexts,
    };
    stored.save()?;
    Ok(stored)
}
