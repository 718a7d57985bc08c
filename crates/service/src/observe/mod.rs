//! Reads apps, and cannot act on them.
//!
//! An [`Observer`] finds an app (`apps`), reads a view of it (`view`) with secrets masked (`masks`) and
//! refs given (`refs`), finds targets in that (`resolve`), and waits for it to change (`wait`). `looks`
//! has the operations that need no more. `history` knows what an app has been doing by itself.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use deskhand_platform::Deadline;
use deskhand_tree::{App, AppKey, outline::Sent};
use masks::Passwords;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use crate::{
    peer::ClientKey,
    policy::{Policy, Shown},
    progress::Progress,
    supervisor::Supervisor,
};

mod apps;
mod baseline;
mod capture;
mod cells;
mod check_boxes;
mod document;
mod drawn;
mod fields;
mod folding;
pub mod history;
pub mod looks;
mod loose_text;
pub mod masks;
pub mod menus;
mod ocr;
mod reader;
mod refs;
mod reread;
mod resolve;
mod text;
mod view;
mod wait;

pub use apps::LocationQuery;
pub use capture::fingerprint;
pub use fields::Lifetime;
pub use reader::Reader;
pub use refs::Telling;
pub use resolve::whole::is_drawn;
pub use wait::{Events, Wait};

/// The usual limit for one read or one send.
pub const CALL_TIME: Duration = Duration::from_secs(15);

/// What the service remembers of apps and of what each client was shown. No lock here is held
/// across an `await`.
pub struct Memory {
    refs: Mutex<refs::Refs>,
    pub masks: Arc<Mutex<masks::Masks>>,
    pub histories: history::Histories,
    rows: Mutex<HashMap<AppKey, check_boxes::Rows>>,
    drawn: Mutex<drawn::Texts>,
    fields: Mutex<HashMap<AppKey, fields::Fields>>,
    baselines: Mutex<HashMap<(AppKey, ClientKey), baseline::Baseline>>,
    told: Mutex<HashMap<(AppKey, ClientKey), refs::Told>>,
    shown: Mutex<HashMap<ClientKey, Shown>>,
    sent: Mutex<HashMap<(AppKey, ClientKey), Sent>>,
    read: Mutex<HashMap<ClientKey, reread::ReadLines>>,
    pub pictures: capture::Pictures,
}

impl Memory {
    /// `data` lasts. `temporary` gives the path of a file that need last only as long as the desktop.
    pub fn new(data: &Path, temporary: impl Fn(&str) -> PathBuf) -> Self {
        let counter = refs::Counter::new([data.join("next-ref"), temporary("refs")]);
        Self {
            refs: Mutex::new(refs::Refs::new(counter)),
            masks: Arc::new(Mutex::new(masks::Masks::new(temporary("masks")))),
            histories: history::Histories::default(),
            rows: Mutex::default(),
            drawn: Mutex::default(),
            fields: Mutex::default(),
            baselines: Mutex::default(),
            told: Mutex::default(),
            shown: Mutex::default(),
            sent: Mutex::default(),
            read: Mutex::default(),
            pictures: capture::Pictures::new(temporary("screenshots")),
        }
    }

    pub fn forget_client(&self, client: &ClientKey) {
        self.shown.lock().remove(client);
        self.read.lock().remove(client);
        self.histories.forget_client(client);
        self.baselines.lock().retain(|(_, own), _| own != client);
        self.told.lock().retain(|(_, own), _| own != client);
        self.sent.lock().retain(|(_, own), _| own != client);
    }

    fn keep_apps(&self, is_running: &impl Fn(AppKey) -> bool) {
        self.masks.lock().keep_apps(is_running);
        self.refs.lock().keep_apps(is_running);
        self.histories.keep_apps(is_running);
        self.rows.lock().retain(|app, _| is_running(*app));
        self.fields.lock().retain(|app, _| is_running(*app));
        self.baselines.lock().retain(|(app, _), _| is_running(*app));
        self.told.lock().retain(|(app, _), _| is_running(*app));
        self.sent.lock().retain(|(app, _), _| is_running(*app));
    }
}

/// Reads apps for one operation of one client, as that client may see them.
pub struct Observer<'a> {
    pub reader: &'a Reader,
    pub memory: &'a Memory,
    pub policy: &'a Policy,
    pub client: &'a ClientKey,
    /// Tells which app is the launcher.
    pub supervisor: &'a Supervisor,
    pub stop: &'a CancellationToken,
    pub progress: &'a Progress,
    /// The app for an operation that names none, in place of the frontmost.
    pub default_app: Option<&'a App>,
}

impl Observer<'_> {
    /// A deadline that the user's stop also ends.
    pub fn within(&self, limit: Duration) -> Deadline {
        Deadline::stoppable(limit, self.stop.clone())
    }

    pub fn deadline(&self) -> Deadline {
        self.within(CALL_TIME)
    }

    /// What must be masked in this app's text.
    pub fn passwords(&self, app: &App) -> Passwords {
        self.memory.masks.lock().passwords(app.key)
    }

    /// Reads or adds to the text that this client knows.
    pub fn with_shown<T>(&self, work: impl FnOnce(&mut Shown) -> T) -> T {
        work(
            self.memory
                .shown
                .lock()
                .entry(self.client.clone())
                .or_default(),
        )
    }
}
