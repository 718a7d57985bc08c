//! Keys and the pointer, by the RemoteDesktop portal.

use std::{
    fs,
    io::{self, Write},
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use futures_util::{
    FutureExt, StreamExt,
    future::{BoxFuture, Shared},
};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::runtime::Handle;
use wayland_client::protocol::wl_pointer::Axis;
use xkeysym::Keysym;
use zbus::zvariant::{DynamicType, OwnedObjectPath};

use super::{
    Options, Portal, REMEDY, SESSION,
    caps_lock::CapsLock,
    clipboard, explain_consent_timeout, field,
    monitor::{Monitor, Stream},
};
use crate::{
    Deadline, Error, ErrorKind, Result,
    clipboard::Clipboard,
    folders,
    linux::wayland::{link::Link, pointer::Pointer},
};

const SCREEN_CAST: &str = "org.freedesktop.portal.ScreenCast";
pub const INTERFACE: &str = "org.freedesktop.portal.RemoteDesktop";

const KEYBOARD: u32 = 1;
const POINTER: u32 = 2;
const UNTIL_REVOKED: u32 = 2;

/// How long a consent dialog is waited for before another may be opened.
const CONSENT_WAIT: Duration = Duration::from_secs(300);

/// A session that is being opened. It outlives the call that began it, so the user can take their
/// time over the dialog.
type PendingSession = Shared<BoxFuture<'static, Result<Arc<Session>>>>;

pub struct RemoteDesktop {
    portal: Arc<Portal>,
    opening: Mutex<Option<PendingSession>>,
}

pub struct Session {
    portal: Arc<Portal>,
    path: OwnedObjectPath,
    clipboard: Option<Clipboard>,
    /// `None` if the user did not share both the pointer and the screen.
    stream: Option<Stream>,
    pub caps_lock: CapsLock,
    closed: Arc<AtomicBool>,
}

impl RemoteDesktop {
    pub fn new(portal: Arc<Portal>) -> Self {
        Self {
            portal,
            opening: Mutex::default(),
        }
    }

    pub async fn session(&self, deadline: &Deadline) -> Result<Arc<Session>> {
        let over = |it: &Result<Arc<Session>>| {
            it.as_ref()
                .map_or(true, |it| it.closed.load(Ordering::SeqCst))
        };
        let current = self.opening.lock().clone();
        let opening =
            match current.filter(|it| !it.clone().now_or_never().is_some_and(|it| over(&it))) {
                Some(opening) => opening,
                None => {
                    let task = tokio::spawn(Session::open(self.portal.clone()));
                    let opening = async { task.await.map_err(super::failed)? }
                        .boxed()
                        .shared();
                    self.opening.lock().insert(opening).clone()
                }
            };
        deadline
            .run(opening)
            .await
            .map_err(explain_consent_timeout)?
    }

    /// Returns the last session's stream, without opening a session.
    pub fn stream(&self) -> Option<Stream> {
        let opening = self.opening.lock();
        opening.as_ref()?.peek()?.as_ref().ok()?.stream
    }
}

impl Session {
    async fn open(portal: Arc<Portal>) -> Result<Arc<Self>> {
        let deadline = Deadline::after(CONSENT_WAIT);
        if !portal.offers(INTERFACE, &deadline).await {
            return Err(Error::unsupported(format!(
                "keys and clicks cannot be sent: this Wayland desktop offers neither virtual devices nor the RemoteDesktop portal; {REMEDY}"
            )));
        }
        deadline
            .run(Self::negotiate(portal))
            .await
            .map_err(explain_consent_timeout)?
    }

    async fn negotiate(portal: Arc<Portal>) -> Result<Arc<Self>> {
        let path = portal.create_session(INTERFACE).await?;
        let mut options = Options::from([
            ("types", (KEYBOARD | POINTER).into()),
            ("persist_mode", UNTIL_REVOKED.into()),
        ]);
        options.extend(Consent::load().map(|token| ("restore_token", token.into())));
        portal
            .request((INTERFACE, "SelectDevices"), options, |it| (&path, it))
            .await?;
        // Only the pointer needs a screen cast, so a failure here is ignored.
        let _ = portal
            .request((SCREEN_CAST, "SelectSources"), Options::new(), |it| {
                (&path, it)
            })
            .await;
        let clipboard = clipboard::request(portal.clone(), path.clone()).await.ok();
        let mut endings = portal.signals(SESSION).await?;
        let mut granted = portal
            .request((INTERFACE, "Start"), Options::new(), |it| (&path, "", it))
            .await?;
        if let Some(token) = field(&mut granted, "restore_token")
            && let Err(error) = Consent::save(token)
        {
            tracing::warn!("consent to send keys will be asked for again: {error}");
        }
        let devices: u32 = field(&mut granted, "devices").unwrap_or_default();
        if devices & KEYBOARD == 0 {
            // Otherwise the desktop would keep sharing its screen, and reuse this choice without
            // asking.
            portal.close(&path).await;
            Consent::forget();
            let cause = "the keyboard was not shared; try again, and switch on remote interaction in the dialog";
            return Err(Error::new(ErrorKind::NoPermission, cause));
        }
        let closed = Arc::<AtomicBool>::default();
        let (flag, ours) = (closed.clone(), path.clone());
        tokio::spawn(async move {
            while endings
                .next()
                .await
                .is_some_and(|it| it.is_ok_and(|it| it.header().path() != Some(&ours)))
            {
            }
            flag.store(true, Ordering::SeqCst);
        });
        let clipboard =
            clipboard.filter(|_| field(&mut granted, "clipboard_enabled") == Some(true));
        let session = Self {
            caps_lock: CapsLock::find(&portal).await,
            portal,
            path,
            clipboard,
            stream: Stream::of(&mut granted).filter(|_| devices & POINTER != 0),
            closed,
        };
        // Compositors plug the keyboard in at its first key, and apps need a moment to notice it.
        session.tap(&[Key::Sym(Keysym::Shift_L)]).await?;
        Ok(Arc::new(session))
    }

    /// Fails if the shared stream is not this whole monitor, since the pointer would then miss.
    pub async fn check_monitor(&self, monitor: Monitor) -> Result<()> {
        monitor.check_scale(self.stream)?;
        if self.stream.is_none_or(|stream| monitor.is_shown_by(stream)) {
            return Ok(());
        }
        // Otherwise the desktop would reuse this choice without asking.
        self.closed.store(true, Ordering::SeqCst);
        self.portal.close(&self.path).await;
        Consent::forget();
        Err(Error::new(
            ErrorKind::NoPermission,
            "what was shared is not the whole monitor as it is now, so the pointer would land in \
             the wrong place. Try again, and share the whole monitor when the desktop asks",
        ))
    }

    pub fn clipboard(&self) -> Result<&Clipboard> {
        self.clipboard.as_ref().ok_or_else(|| {
            Error::unsupported(
                "on this desktop, text goes by the clipboard if Caps Lock may be on or one of your \
                 keyboard layouts lacks it, and its portal does not share the clipboard. Use set, \
                 or allow clipboard access when the desktop asks",
            )
        })
    }

    /// Presses the keys in order, and releases them in reverse.
    pub async fn tap(&self, keys: &[Key]) -> Result<()> {
        self.press(keys).await.and(self.release(keys).await)
    }

    /// Presses keys in turn. Release them even if this fails.
    pub async fn press(&self, keys: &[Key]) -> Result<()> {
        for key in keys {
            self.key(*key, true).await?;
        }
        Ok(())
    }

    /// Lets go of every key, last first, whatever fails on the way.
    pub async fn release(&self, keys: &[Key]) -> Result<()> {
        let mut outcome = Ok(());
        for key in keys.iter().rev() {
            outcome = outcome.and(self.key(*key, false).await);
        }
        outcome
    }

    async fn key(&self, key: Key, pressed: bool) -> Result<()> {
        let (method, number) = match key {
            Key::Sym(keysym) => ("NotifyKeyboardKeysym", keysym.raw().cast_signed()),
            Key::Code(code) => ("NotifyKeyboardKeycode", code),
        };
        let arguments = (&self.path, Options::new(), number, u32::from(pressed));
        self.notify(method, &arguments).await
    }

    /// Sends one input event. After a failure, the next call opens a new session.
    async fn notify(
        &self,
        method: &str,
        arguments: &(impl Serialize + DynamicType + Sync),
    ) -> Result<()> {
        let reply = self.portal.call(INTERFACE, method, arguments).await;
        reply
            .map(drop)
            .inspect_err(|_| self.closed.store(true, Ordering::SeqCst))
    }
}

impl Pointer for (&Session, &Handle, &mut Link) {
    fn move_to(&mut self, x: f64, y: f64) -> Result<()> {
        let Some(Stream { id, size, .. }) = self.0.stream else {
            let cause = "the desktop did not share both its pointer and its screen, and aiming takes both. Use refs or keys";
            return Err(Error::new(ErrorKind::NoPermission, cause));
        };
        let (x, y) = (x * f64::from(size.0), y * f64::from(size.1));
        let arguments = (&self.0.path, Options::new(), id, x, y);
        self.1
            .block_on(self.0.notify("NotifyPointerMotionAbsolute", &arguments))?;
        // The portal answers before the compositor has the move, so wait for a busy one.
        self.2.round_trip()
    }

    fn button(&mut self, button: u32, pressed: bool) -> Result<()> {
        let arguments = (
            &self.0.path,
            Options::new(),
            button.cast_signed(),
            u32::from(pressed),
        );
        self.1
            .block_on(self.0.notify("NotifyPointerButton", &arguments))
    }

    fn notch(&mut self, axis: Axis, step: i32) -> Result<()> {
        let arguments = (&self.0.path, Options::new(), u32::from(axis), step);
        self.1
            .block_on(self.0.notify("NotifyPointerAxisDiscrete", &arguments))
    }
}

#[derive(Clone, Copy)]
pub enum Key {
    Sym(Keysym),
    /// By its evdev code.
    Code(i32),
}

/// The token that spares the user the dialog next time. Each is good for one use.
#[derive(Serialize, Deserialize)]
struct Consent {
    version: u32,
    token: String,
}

impl Consent {
    const VERSION: u32 = 1;

    fn file() -> io::Result<PathBuf> {
        Ok(folders::data()?.join("portal-consent.json"))
    }

    fn load() -> Option<String> {
        let saved: Self = serde_json::from_slice(&fs::read(Self::file().ok()?).ok()?).ok()?;
        (saved.version == Self::VERSION).then_some(saved.token)
    }

    fn forget() {
        let _ = Self::file().and_then(fs::remove_file);
    }

    fn save(token: String) -> io::Result<()> {
        let mut file = folders::private_file()
            .write(true)
            .truncate(true)
            .open(Self::file()?)?;
        file.write_all(&serde_json::to_vec(&Self {
            version: Self::VERSION,
            token,
        })?)
    }
}
