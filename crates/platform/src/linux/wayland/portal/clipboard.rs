//! Lending the clipboard for a paste, by the Clipboard portal.

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError, Weak},
    time::{Duration, Instant},
};

use futures_util::StreamExt;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::unix::pipe,
    time::sleep,
};
use zbus::{
    Message, MessageStream,
    zvariant::{OwnedFd, OwnedObjectPath, Value},
};

use super::{Options, Portal, Results, failed, field, member};
use crate::{
    Deadline, ErrorKind, PATIENCE, Result,
    linux::display::{
        MAX_CLIPBOARD_BYTES, SECRET_FORMAT,
        paste::{LATE_PASTE, OWNER_WAIT, QUIET},
    },
};

const INTERFACE: &str = "org.freedesktop.portal.Clipboard";
const TEXT_TYPES: [&str; 3] = ["text/plain;charset=utf-8", "UTF8_STRING", "text/plain"];

type Formats = Vec<(String, Arc<[u8]>)>;

pub struct Clipboard {
    portal: Arc<Portal>,
    session: OwnedObjectPath,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The types that another owner offers. `None` while the clipboard is ours.
    foreign: Option<Vec<String>>,
    users: Formats,
    lent: Option<Formats>,
    last_read: Option<Instant>,
    loans: u64,
}

impl Clipboard {
    /// Must come before the session starts.
    pub(super) async fn request(
        portal: Arc<Portal>,
        session: OwnedObjectPath,
    ) -> Result<Arc<Self>> {
        let signals = portal.signals(INTERFACE).await?;
        portal
            .call(INTERFACE, "RequestClipboard", &(&session, Options::new()))
            .await?;
        let clipboard = Arc::new(Self {
            portal,
            session,
            state: Mutex::default(),
        });
        tokio::spawn(Self::listen(Arc::downgrade(&clipboard), signals));
        Ok(clipboard)
    }

    pub fn is_holding(&self) -> bool {
        let state = self.state();
        state.foreign.is_none() && !state.users.is_empty()
    }

    pub fn last_read(&self) -> Option<Instant> {
        self.state().last_read
    }

    /// `Unsupported`, with the clipboard untouched, if it cannot be saved whole.
    pub async fn lend(&self, text: &str, deadline: &Deadline) -> Result<()> {
        // A new session hears what is on the clipboard a moment after it starts.
        deadline.run(sleep(QUIET)).await?;
        let foreign = self.state().foreign.clone();
        if let Some(types) = foreign {
            let saved = deadline.at_most(OWNER_WAIT).run(self.save(types)).await;
            self.state().users = saved.map_err(|error| match error.kind {
                ErrorKind::Unresponsive => not_saved("its owner does not answer"),
                _ => error,
            })??;
        }
        deadline.check()?;
        let mut formats = text_formats(text);
        // Keeps our text out of clipboard histories.
        formats.push((SECRET_FORMAT.into(), b"secret"[..].into()));
        let types = types_of(&formats);
        {
            let mut state = self.state();
            (state.lent, state.foreign) = (Some(formats), None);
            state.loans += 1;
        }
        self.offer(types).await?;
        // The portal does not say who reads, so the desktop's own copy must be over before the app's.
        sleep(QUIET * 2).await;
        self.state().last_read = None;
        Ok(())
    }

    pub async fn give_back(&self) -> Result<()> {
        let types = {
            let mut state = self.state();
            if state.lent.take().is_none() || state.foreign.is_some() {
                return Ok(());
            }
            types_of(&state.offered())
        };
        self.offer(types).await
    }

    /// After a paste that was given up. A late app must get our text, never what the user copied.
    pub async fn give_back_later(self: Arc<Self>) {
        let (started, loan) = (Instant::now(), self.state().loans);
        while started.elapsed() < LATE_PASTE
            && self.last_read().is_none_or(|read| read.elapsed() < QUIET)
        {
            sleep(QUIET).await;
        }
        if self.state().loans == loan {
            let _ = self.give_back().await;
        }
    }

    async fn save(&self, types: Vec<String>) -> Result<Formats> {
        if types.iter().any(|kind| kind == SECRET_FORMAT) {
            return Err(not_saved("it holds a password"));
        }
        let (mut formats, mut room) = (Formats::new(), MAX_CLIPBOARD_BYTES);
        // The compositor passes on these X11 commands as if they were data.
        let commands = ["TARGETS", "MULTIPLE", "TIMESTAMP", "SAVE_TARGETS", "DELETE"];
        for kind in types
            .into_iter()
            .filter(|kind| !commands.contains(&kind.as_str()))
        {
            let reply = self
                .portal
                .call(INTERFACE, "SelectionRead", &(&self.session, &kind))
                .await?;
            let pipe = pipe::Receiver::from_owned_fd(descriptor(reply)?).map_err(failed)?;
            let mut bytes = Vec::new();
            pipe.take(room as u64 + 1)
                .read_to_end(&mut bytes)
                .await
                .map_err(failed)?;
            room = room
                .checked_sub(bytes.len())
                .ok_or_else(|| not_saved("it is too large to keep"))?;
            formats.push((kind, bytes.into()));
        }
        Ok(formats)
    }

    async fn offer(&self, types: Vec<String>) -> Result<()> {
        let options = Options::from([("mime_types", Value::from(types))]);
        self.portal
            .call(INTERFACE, "SetSelection", &(&self.session, options))
            .await
            .map(drop)
    }

    async fn listen(clipboard: Weak<Self>, mut signals: MessageStream) {
        while let Some(Ok(signal)) = signals.next().await
            && let Some(clipboard) = clipboard.upgrade()
        {
            let body = signal.body();
            if member(&signal) == "SelectionOwnerChanged"
                && let Ok((session, mut change)) = body.deserialize::<(OwnedObjectPath, Results)>()
                && session == clipboard.session
            {
                let mut state = clipboard.state();
                if field(&mut change, "session_is_owner") == Some(true) {
                    state.foreign = None;
                } else {
                    state.foreign = Some(
                        change
                            .get("mime_types")
                            .map(|it| strings(it))
                            .unwrap_or_default(),
                    );
                }
            } else if let Ok((session, kind, serial)) =
                body.deserialize::<(OwnedObjectPath, String, u32)>()
                && session == clipboard.session
            {
                tokio::spawn(async move { clipboard.transfer(&kind, serial).await });
            }
        }
    }

    async fn transfer(&self, kind: &str, serial: u32) -> Result<()> {
        let bytes = {
            let mut state = self.state();
            if TEXT_TYPES.contains(&kind) {
                state.last_read = Some(Instant::now());
            }
            state.offered().into_iter().find(|(it, _)| it == kind)
        };
        let write = async {
            let (_, bytes) = bytes?;
            let reply = self
                .portal
                .call(INTERFACE, "SelectionWrite", &(&self.session, serial))
                .await;
            let mut pipe = pipe::Sender::from_owned_fd(descriptor(reply.ok()?).ok()?).ok()?;
            pipe.write_all(&bytes).await.ok()
        };
        let written = Deadline::after(TRANSFER_WAIT).run(write).await == Ok(Some(()));
        self.portal
            .call(
                INTERFACE,
                "SelectionWriteDone",
                &(&self.session, serial, written),
            )
            .await
            .map(drop)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

const TRANSFER_WAIT: Duration = PATIENCE.saturating_mul(10);

impl State {
    fn offered(&self) -> Formats {
        match &self.lent {
            Some(formats) => formats.clone(),
            // With no owner at all, the desktop would bring back its copy of our text.
            None if self.users.is_empty() => text_formats(""),
            None => self.users.clone(),
        }
    }
}

/// mutter wraps its list of types in a structure.
fn strings(value: &Value) -> Vec<String> {
    match value {
        Value::Str(text) => vec![text.to_string()],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Structure(fields) => fields.fields().iter().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}

fn text_formats(text: &str) -> Formats {
    TEXT_TYPES
        .map(|kind| (kind.to_owned(), text.as_bytes().into()))
        .into()
}

fn types_of(formats: &Formats) -> Vec<String> {
    formats.iter().map(|(kind, _)| kind.clone()).collect()
}

/// Takes the message, whose own copy of the pipe would keep it from ever ending.
fn descriptor(reply: Message) -> Result<std::os::fd::OwnedFd> {
    Ok(reply
        .body()
        .deserialize::<OwnedFd>()
        .map_err(failed)?
        .into())
}

fn not_saved(cause: &str) -> crate::Error {
    crate::Error::unsupported(format!(
        "this text has to be pasted, which would lose what is on the clipboard, because {cause}; use set, or copy something else first"
    ))
}
