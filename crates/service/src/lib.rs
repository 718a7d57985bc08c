//! The desktop service: one to a desktop, shared by every client.
//!
//! `host` runs it as a process, and `session` serves one connection. Each request becomes a `Call`,
//! which reads a `View` of an app and either reports it (`looks`) or takes it through the
//! `pipeline` to one of the `actions`.

mod actions;
mod apps;
mod baseline;
mod call;
mod checks;
mod error;
mod focus;
mod host;
mod looks;
mod masks;
mod memory;
mod open;
mod pipeline;
mod pixels;
mod policy;
mod record;
mod refs;
mod resolve;
pub mod secrets;
mod session;
mod settle;
mod supervisor;
mod typing;
mod view;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use deskhand_desktop::{Caller, Client, log::Log};
use deskhand_platform::Backend;
use parking_lot::Mutex;
use tokio::{io::DuplexStream, sync::watch};
use tokio_util::sync::CancellationToken;

use crate::record::Recorder;

pub use error::from_backend;
pub use host::run;

/// A service within this process. Most programs want [`Client::new`], which shares the desktop's.
#[derive(Clone)]
pub struct Service(Arc<Shared>);

struct Shared {
    backend: Backend,
    folder: PathBuf,
    refs: Mutex<refs::Refs>,
    memory: Mutex<memory::Memory>,
    masks: Mutex<masks::Masks>,
    pictures: pixels::Pictures,
    /// The one queue for synthetic input.
    hands: tokio::sync::Mutex<()>,
    supervisor: supervisor::Supervisor,
    typing: typing::Typing,
    recorder: Recorder,
    log: Log,
    connections: watch::Sender<usize>,
    /// Read while an action or a flow runs, which keeps a newer version from replacing the service.
    busy: tokio::sync::RwLock<()>,
    retire: CancellationToken,
}

/// Whose baselines and recording a call belongs to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ClientKey {
    Person,
    Session(String),
    Connection(u64),
}

impl Service {
    /// Keeps its log, its count of refs and its screenshots in `folder`, which must exist. Its
    /// clients' settings are the `config.toml` there.
    pub fn new(backend: Backend, folder: &Path) -> Self {
        Self::with_folders(backend, folder, |name| folder.join(name))
    }

    /// `passing` gives the path of a file that need last only as long as the desktop.
    fn with_folders(backend: Backend, data: &Path, passing: impl Fn(&str) -> PathBuf) -> Self {
        let counter = refs::Counter::new([data.join("next-ref"), passing("refs")]);
        let input = backend.input.clone();
        Self(Arc::new(Shared {
            supervisor: supervisor::Supervisor::new(move || input.user_events()),
            backend,
            folder: data.to_owned(),
            refs: Mutex::new(refs::Refs::new(counter)),
            memory: Mutex::default(),
            masks: Mutex::new(masks::Masks::new(passing("masks"))),
            pictures: pixels::Pictures::new(passing("screenshots")),
            typing: typing::Typing::default(),
            busy: tokio::sync::RwLock::default(),
            hands: tokio::sync::Mutex::default(),
            recorder: Recorder::default(),
            log: Log::within(data),
            connections: watch::Sender::new(0),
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
