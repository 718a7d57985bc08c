//! The service as a process: its start, its socket and its end.

use std::{
    env, fs,
    io::Write,
    path::PathBuf,
    sync::{
        LazyLock,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, SystemTime},
};

use deskhand_platform::{Deadline, folders, ipc};
use serde::{Deserialize, Serialize};
use tokio::time::timeout;

use super::{Service, Shared, session};
use crate::{
    Result,
    protocol::{SOCKET, line},
    settings::{self, ServiceSettings},
};

const CONNECT_TIME: Duration = Duration::from_secs(8);
/// For calls that were stopped to let go of their keys and answer.
const WIND_DOWN_TIME: Duration = Duration::from_secs(2);

static IS_HOST: AtomicBool = AtomicBool::new(false);
static PROGRAM: LazyLock<Option<(PathBuf, SystemTime)>> = LazyLock::new(|| {
    let path = env::current_exe().ok()?;
    let built = fs::metadata(&path).ok()?.modified().ok()?;
    Some((path, built))
});

/// The line that the service writes when it has started.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Started {
    Listening,
    AlreadyRunning,
}

/// Says that this program, whatever its file is called, runs [`run`] when given `service`.
pub fn declare_host() {
    IS_HOST.store(true, Ordering::Relaxed);
}

pub(crate) fn is_host() -> bool {
    IS_HOST.load(Ordering::Relaxed)
}

/// Another build has been installed over the one that is running.
pub(super) fn is_superseded() -> bool {
    is_host()
        && PROGRAM.as_ref().is_some_and(|(path, built)| {
            fs::metadata(path)
                .and_then(|file| file.modified())
                .is_ok_and(|now| now != *built)
        })
}

/// Serves this desktop until it is idle, its display ends, or a newer version replaces it.
pub async fn run() -> Result<()> {
    LazyLock::force(&PROGRAM);
    let started = start().await;
    let report = match &started {
        Ok(Some(_)) => Ok(Started::Listening),
        Ok(None) => Ok(Started::AlreadyRunning),
        Err(error) => Err(error),
    };
    let _ = writeln!(std::io::stdout(), "{}", line(&report)?);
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
        () = service.backend.windows.closed() => {}
        () = service.retire.cancelled() => {}
        () = ipc::termination() => {}
    }
    service.retire.cancel();
    let mut connections = service.connections.subscribe();
    let _ = timeout(WIND_DOWN_TIME, connections.wait_for(|&open| open == 0)).await;
    service.pictures.clear();
    Ok(())
}

async fn start() -> Result<Option<(Service, ipc::Listener)>> {
    let address = ipc::Address::of(SOCKET)?;
    let Some(listener) = address.listen()? else {
        return Ok(None);
    };
    let backend = deskhand_platform::connect(&Deadline::after(CONNECT_TIME)).await?;
    let service = Service::with_folders(backend, &folders::data()?, |name| address.file(name));
    service.0.pictures.clear();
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
