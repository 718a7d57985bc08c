//! Lending the clipboard for a paste: every format is copied first, and offered again afterwards.

use std::{os::fd::OwnedFd, sync::Arc, time::Instant};

use async_trait::async_trait;
use parking_lot::{Mutex, MutexGuard};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::unix::pipe,
    time::sleep,
};

use crate::{
    Deadline, Error, ErrorKind, PATIENCE, Result,
    linux::display::{
        MAX_CLIPBOARD_BYTES, SECRET_FORMAT,
        paste::{LATE_PASTE, OWNER_WAIT, QUIET},
    },
};

const TEXT_TYPES: [&str; 3] = ["text/plain;charset=utf-8", "UTF8_STRING", "text/plain"];

/// What is asked for while the desktop has not said what is on the clipboard.
const USUAL_TYPES: [&str; 4] = [TEXT_TYPES[0], "text/html", "text/uri-list", "image/png"];

/// Compositors pass on these X11 commands as if they were data.
const COMMANDS: [&str; 5] = ["TARGETS", "MULTIPLE", "TIMESTAMP", "SAVE_TARGETS", "DELETE"];

type Formats = Vec<(String, Arc<[u8]>)>;

/// A way to the desktop's clipboard. It reports what happens there to the [`Contents`].
#[async_trait]
pub trait Exchange: Send + Sync {
    /// A pipe with one format of what another program has copied.
    async fn read(&self, kind: &str) -> Result<OwnedFd>;

    /// Takes the clipboard over.
    async fn offer(&self, types: Vec<String>) -> Result<()>;
}

#[derive(Default)]
pub enum Owner {
    #[default]
    Unknown,
    Ours,
    /// With the types that it offers.
    Another(Vec<String>),
}

#[derive(Default)]
pub struct Contents(Mutex<State>);

#[derive(Default)]
struct State {
    owner: Owner,
    users: Formats,
    lent: Option<Formats>,
    last_read: Option<Instant>,
    loans: u64,
}

impl Contents {
    pub fn set_owner(&self, owner: Owner) {
        self.state().owner = owner;
    }

    /// Writes one format to a program that pastes, and says whether it took it all.
    pub async fn serve(&self, kind: &str, pipe: OwnedFd) -> bool {
        let format = {
            let mut state = self.state();
            if TEXT_TYPES.contains(&kind) {
                state.last_read = Some(Instant::now());
            }
            state.offered().into_iter().find(|(it, _)| it == kind)
        };
        let write = async {
            pipe::Sender::from_owned_fd(pipe)
                .ok()?
                .write_all(&format?.1)
                .await
                .ok()
        };
        Deadline::after(PATIENCE * 10).run(write).await == Ok(Some(()))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock()
    }
}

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

#[derive(Clone)]
pub struct Clipboard {
    pub exchange: Arc<dyn Exchange>,
    pub contents: Arc<Contents>,
}

impl Clipboard {
    pub fn is_holding(&self) -> bool {
        let state = self.contents.state();
        matches!(state.owner, Owner::Ours) && !state.users.is_empty()
    }

    pub fn last_read(&self) -> Option<Instant> {
        self.contents.state().last_read
    }

    /// `Unsupported`, with the clipboard untouched, if it cannot be saved whole.
    pub async fn lend(&self, text: &str, deadline: &Deadline) -> Result<()> {
        let saved = deadline.at_most(OWNER_WAIT).run(self.save()).await;
        saved.map_err(|error| match error.kind {
            ErrorKind::Unresponsive => not_saved("its owner does not answer"),
            _ => error,
        })??;
        deadline.check()?;
        let mut formats = text_formats(text);
        // Keeps our text out of clipboard histories.
        formats.push((SECRET_FORMAT.into(), b"secret"[..].into()));
        let types = types_of(&formats);
        {
            let mut state = self.contents.state();
            (state.lent, state.owner) = (Some(formats), Owner::Ours);
            state.loans += 1;
        }
        self.exchange.offer(types).await?;
        // Wayland does not say who reads, so the desktop's own copy must be over before the app's.
        sleep(QUIET * 2).await;
        self.contents.state().last_read = None;
        Ok(())
    }

    pub async fn give_back(&self) -> Result<()> {
        let types = {
            let mut state = self.contents.state();
            if state.lent.take().is_none() || !matches!(state.owner, Owner::Ours) {
                return Ok(());
            }
            types_of(&state.offered())
        };
        self.exchange.offer(types).await
    }

    /// After a paste that was given up. A late app must get our text, never what the user copied.
    pub async fn give_back_later(self) {
        let (started, loan) = (Instant::now(), self.contents.state().loans);
        while started.elapsed() < LATE_PASTE
            && self.last_read().is_none_or(|read| read.elapsed() < QUIET)
        {
            sleep(QUIET).await;
        }
        if self.contents.state().loans == loan {
            let _ = self.give_back().await;
        }
    }

    async fn save(&self) -> Result<()> {
        let (mut types, guessed) = match &self.contents.state().owner {
            Owner::Ours => return Ok(()),
            Owner::Another(types) => (types.clone(), false),
            Owner::Unknown => (USUAL_TYPES.map(String::from).to_vec(), true),
        };
        let is_marked = |mark: Vec<u8>| !mark.is_empty();
        if types.iter().any(|kind| kind == SECRET_FORMAT)
            || (guessed && self.fetch(SECRET_FORMAT, 1).await.is_ok_and(is_marked))
        {
            return Err(not_saved("it holds a password"));
        }
        types.retain(|kind| !COMMANDS.contains(&kind.as_str()));
        let (mut formats, mut room) = (Formats::new(), MAX_CLIPBOARD_BYTES);
        for kind in types {
            let bytes = match self.fetch(&kind, room + 1).await {
                Ok(bytes) if guessed && bytes.is_empty() => continue,
                Err(_) if guessed => continue,
                other => other?,
            };
            room = (room.checked_sub(bytes.len()))
                .ok_or_else(|| not_saved("it is too large to keep"))?;
            formats.push((kind, bytes.into()));
        }
        self.contents.state().users = formats;
        Ok(())
    }

    async fn fetch(&self, kind: &str, limit: usize) -> Result<Vec<u8>> {
        let broken = |_| not_saved("its owner does not hand it over");
        let pipe =
            pipe::Receiver::from_owned_fd(self.exchange.read(kind).await?).map_err(broken)?;
        let mut bytes = Vec::new();
        pipe.take(limit as u64)
            .read_to_end(&mut bytes)
            .await
            .map_err(broken)?;
        Ok(bytes)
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

fn not_saved(cause: &str) -> Error {
    Error::unsupported(format!(
        "this text has to be pasted, which would lose what is on the clipboard, because {cause}; copy something else first"
    ))
}
