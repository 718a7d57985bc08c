//! Answers a client's requests to the recorder, and runs the watch on the user.

use std::sync::Arc;

use deskhand_desktop::{
    Caller, Code, Error, Result,
    recording::{RecorderRequest, Recording},
};
use deskhand_platform::{Deadline, HANG_TIME};
use tokio::{
    sync::{Mutex, oneshot},
    task::JoinHandle,
};
use tokio_util::sync::CancellationToken;

use super::{Shared, call::Call};
use crate::{
    observe::Observer,
    peer::{ClientKey, Peer},
    progress::Progress,
    record::Watch,
};

/// The task that watches the user, if there is one.
#[derive(Default)]
pub(super) struct Watcher(Mutex<Option<Running>>);

struct Running {
    task: JoinHandle<()>,
    ending: CancellationToken,
}

/// Keeps the indicator lit for as long as it lives.
struct Indicator(Arc<Shared>);

impl Drop for Indicator {
    fn drop(&mut self) {
        self.0.supervisor.show_watching(None);
    }
}

pub(super) async fn answer(
    service: &Arc<Shared>,
    peer: &Peer,
    request: RecorderRequest,
    stop: CancellationToken,
) -> Result<Recording> {
    let is_watch = matches!(request, RecorderRequest::Watch { .. });
    if is_watch && peer.caller != Caller::Person {
        return Err(Error::new(
            Code::Denied,
            "only the user can have their keys and clicks recorded",
        ));
    }
    let mut running = match peer.key {
        ClientKey::Person => Some(service.watcher.0.lock().await),
        _ => None,
    };
    let mut take_running = || running.as_mut().and_then(|it| it.take());
    match &request {
        RecorderRequest::Steps { session: Some(_) } => {}
        RecorderRequest::End => {
            if let Some(Running { task, .. }) = take_running() {
                task.abort();
                let _ = task.await;
            }
        }
        RecorderRequest::Steps { session: None } => {
            if let Some(Running { task, ending }) = take_running() {
                ending.cancel();
                let _ = task.await;
            }
            Call::new(service, peer, stop)?.finish_recording().await;
        }
        RecorderRequest::Start { .. } | RecorderRequest::Watch { .. } => {}
    }
    let file = match &request {
        RecorderRequest::Watch { file, .. } => Some(file.clone()),
        _ => None,
    };
    let mut recording = service.recorder.answer(&peer.key, request)?;
    if let Some((file, running)) = file.zip(running.as_mut()) {
        let started = start(service, peer, file).await;
        if started.is_err() {
            service.recorder.answer(&peer.key, RecorderRequest::End)?;
        }
        let (task, limits) = started?;
        (**running, recording.limits) = (Some(task), limits.map(String::from));
    }
    Ok(recording)
}

/// Returns once the user is being watched and the app in front has been read. Gives what the desktop
/// hides of their input.
async fn start(
    service: &Arc<Shared>,
    peer: &Peer,
    file: std::path::PathBuf,
) -> Result<(Running, Option<&'static str>)> {
    if !service.supervisor.has_launcher() {
        return Err(Error::failed(
            "you are never watched without an indicator, and no launcher is there to show one",
        ));
    }
    let policy = peer.policy_for(&Caller::Agent { session: None })?;
    let inputs = (service.reader.user_inputs(&Deadline::after(HANG_TIME))).await?;
    let limits = inputs.is_none().then_some(Watch::LIMITS_WITHOUT_INPUT);
    service.supervisor.show_watching(Some(file));
    let indicator = Indicator(service.clone());
    let ending = CancellationToken::new();
    let is_ending = ending.clone();
    let (ready, is_ready) = oneshot::channel();
    let task = tokio::spawn(async move {
        let service = &indicator.0;
        let observer = Observer {
            reader: &service.reader,
            memory: &service.memory,
            supervisor: &service.supervisor,
            policy: &policy,
            client: &ClientKey::Person,
            stop: &service.retire,
            progress: &Progress::default(),
            default_app: None,
        };
        let watch = Watch {
            observer: &observer,
            recorder: &service.recorder,
            ending: &is_ending,
        };
        watch.run(inputs, ready).await;
        drop(indicator);
    });
    let _ = tokio::time::timeout(HANG_TIME, is_ready).await;
    Ok((Running { task, ending }, limits))
}
