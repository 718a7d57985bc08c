//! Serves clients. `host` is the process, `session` one connection, and `call` one request.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use deskhand_desktop::{Caller, Client, log::Log};
use deskhand_platform::Backend;
use tokio::{io::DuplexStream, sync::watch};
use tokio_util::sync::CancellationToken;

use crate::{
    act::Controls,
    observe::{Memory, Reader},
    record::Recorder,
    supervisor::Supervisor,
};

mod batch;
mod call;
mod greeting;
mod host;
mod recording;
mod session;

pub use host::run;

/// A service within this process. Most programs want [`Client::new`], which shares the desktop's.
#[derive(Clone)]
pub struct Service(Arc<Shared>);

/// The parts, which a call wires together.
struct Shared {
    reader: Reader,
    memory: Memory,
    controls: Controls,
    supervisor: Supervisor,
    recorder: Recorder,
    watcher: recording::Watcher,
    log: Log,
    folder: PathBuf,
    connections: watch::Sender<usize>,
    /// Read while an action or a flow runs, which keeps a newer release from replacing the service.
    /// Nothing waits to write it.
    busy: tokio::sync::RwLock<()>,
    retire: CancellationToken,
}

impl Service {
    /// Keeps its log, its count of refs and its screenshots in `folder`, which must exist. Its
    /// clients' settings are the `config.toml` there.
    pub fn new(backend: Backend, folder: &Path) -> Self {
        Self::with_folders(backend, folder, |name| folder.join(name))
    }

    /// `temporary` gives the path of a file that need last only as long as the desktop.
    fn with_folders(backend: Backend, data: &Path, temporary: impl Fn(&str) -> PathBuf) -> Self {
        let reader = Reader::new(backend.clone());
        let user = reader.clone();
        Self(Arc::new(Shared {
            supervisor: Supervisor::new(move || user.user_events()),
            reader,
            memory: Memory::new(data, temporary),
            controls: Controls::new(backend),
            recorder: Recorder::default(),
            watcher: recording::Watcher::default(),
            log: Log::within(data),
            folder: data.to_owned(),
            connections: watch::Sender::new(0),
            busy: tokio::sync::RwLock::default(),
            retire: CancellationToken::new(),
        }))
    }

    pub fn client(&self, caller: Caller) -> Client {
        let service = self.clone();
        Client::in_process(
            move || service.duplex(),
            caller,
            self.0.folder.join("config.toml"),
        )
    }

    fn duplex(&self) -> DuplexStream {
        let (ours, theirs) = tokio::io::duplex(1 << 16);
        tokio::spawn(session::serve(self.0.clone(), ours, None));
        theirs
    }
}
