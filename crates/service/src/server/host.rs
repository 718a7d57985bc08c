//! The service as a process: its start, its socket and its end.

use std::{
    env, fs,
    path::PathBuf,
    sync::OnceLock,
    time::{Duration, SystemTime},
};

use deskhand_desktop::{
    Result,
    protocol::SOCKET,
    settings::{self, ServiceSettings},
};
use deskhand_os::{folders, ipc};
use deskhand_platform::Deadline;
use serde::Deserialize;
use tokio::time::timeout;

use super::{Service, Shared, session};
use crate::error::from_backend;

const CONNECT_TIME: Duration = Duration::from_secs(8);
/// For calls that were stopped to let go of their keys and answer.
const WIND_DOWN_TIME: Duration = Duration::from_secs(2);

/// This program and when it was built, if the service is a process of its own.
static PROGRAM: OnceLock<(PathBuf, SystemTime)> = OnceLock::new();

/// Another build has been installed over the one that is running.
pub(super) fn is_superseded() -> bool {
    PROGRAM.get().is_some_and(|(path, built)| {
        fs::metadata(path)
            .and_then(|file| file.modified())
            .is_ok_and(|now| now != *built)
    })
}

/// Serves this desktop until it is idle, its display ends, or a newer version replaces it.
pub async fn run() -> Result<()> {
    if let Ok(path) = env::current_exe()
        && let Ok(built) = fs::metadata(&path).and_then(|file| file.modified())
    {
        PROGRAM.get_or_init(|| (path, built));
    }
    let started = start().await;
    ipc::announce_start(&started);
    let Some((Service(service), listener)) = started? else {
        return Ok(());
    };

    let accept = async {
        loop {
            let (stream, pid) = listener.accept().await;
            tokio::spawn(session::serve(service.clone(), stream, pid));
        }
    };
    tokio::select! {
        () = accept => {}
        () = idle(&service) => {}
        () = service.reader.closed() => {}
        () = service.retire.cancelled() => {}
        () = deskhand_os::process::termination() => {}
    }
    service.retire.cancel();
    let mut connections = service.connections.subscribe();
    let _ = timeout(WIND_DOWN_TIME, connections.wait_for(|&open| open == 0)).await;
    service.memory.pictures.clear();
    Ok(())
}

async fn start() -> Result<Option<(Service, ipc::Listener)>> {
    let address = ipc::Address::of(SOCKET)?;
    let Some(listener) = address.listen()? else {
        return Ok(None);
    };
    let backend = deskhand_platform::connect(&Deadline::after(CONNECT_TIME))
        .await
        .map_err(from_backend)?;
    let service = Service::with_folders(backend, &folders::data()?, |name| address.file(name));
    service.0.memory.pictures.clear();
    Ok(Some((service, listener)))
}

async fn idle(service: &Shared) {
    #[derive(Default, Deserialize)]
    struct File {
        #[serde(default)]
        service: ServiceSettings,
    }
    // Clients report a broken file; the service gets by on its defaults.
    let file: File = folders::settings_file()
        .ok()
        .and_then(|file| settings::read(&file).ok())
        .unwrap_or_default();
    let limit = Duration::from_secs(file.service.idle_seconds.max(1).into());
    let mut connections = service.connections.subscribe();
    loop {
        let _ = connections.wait_for(|&open| open == 0).await;
        let undisturbed = timeout(limit, connections.changed()).await.is_err();
        if undisturbed && !service.recorder.is_recording() {
            return;
        }
    }
}
