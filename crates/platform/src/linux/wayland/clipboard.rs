//! Lending the clipboard for a paste: every format is copied first, and offered again afterwards.

use std::{os::fd::OwnedFd, sync::Arc, thread, time::Instant};

use async_trait::async_trait;
use parking_lot::{Mutex, MutexGuard};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::unix::pipe,
    runtime::Handle,
};

use crate::{
    Deadline, HANG_TIME, Result,
    clipboard::{MAX_BYTES, keeper::Selection, not_saved},
    linux::display::{
        SECRET_FORMAT,
        paste::{OWNER_WAIT, QUIET},
    },
};

const TEXT_TYPES: [&str; 3] = ["text/plain;charset=utf-8", "UTF8_STRING", "text/plain"];

/// Compositors pass on these X11 commands as if they were data.
const COMMANDS: [&str; 5] = ["TARGETS", "MULTIPLE", "TIMESTAMP", "SAVE_TARGETS", "DELETE"];

pub type Formats = Vec<(String, Arc<[u8]>)>;

/// A protocol for the desktop's clipboard. It reports changes there to the [`Contents`].
#[async_trait]
pub trait Transport: Send + Sync {
    /// Opens a pipe that delivers one format of what another program has copied.
    async fn read(&self, kind: &str) -> Result<OwnedFd>;

    /// Takes the clipboard over.
    async fn offer(&self, types: Vec<String>) -> Result<()>;

    /// Whether these formats, once offered again, would still be there after the service has ended.
    fn outlives_service(&self, formats: &Formats) -> bool;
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
    saved_formats: Formats,
    lent: Option<Formats>,
    last_read: Option<Instant>,
    /// How often the owner has changed.
    changes: u64,
}

impl Contents {
    pub fn set_owner(&self, owner: Owner) {
        let mut state = self.state();
        state.owner = owner;
        state.changes += 1;
    }

    /// Whether we hold the only copy of the user's data.
    pub fn is_holding(&self) -> bool {
        let state = self.state();
        matches!(state.owner, Owner::Ours) && !state.saved_formats.is_empty()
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
        Deadline::after(HANG_TIME * 10).run(write).await == Ok(Some(()))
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
            None if self.saved_formats.is_empty() => text_formats(""),
            None => self.saved_formats.clone(),
        }
    }
}

pub struct WaylandSelection {
    pub transport: Arc<dyn Transport>,
    pub contents: Arc<Contents>,
    pub runtime: Handle,
}

impl Selection for WaylandSelection {
    fn lend(&self, text: &str, _: Option<u32>) -> Result<()> {
        let changes = self.contents.state().changes;
        let saved = (self.runtime).block_on(Deadline::after(OWNER_WAIT).run(self.save()));
        let saved_formats = saved.map_err(|_| not_saved("its owner does not answer"))??;
        if !self.transport.outlives_service(&saved_formats) {
            return Err(not_saved("this desktop would keep only a part of it"));
        }
        let mut formats = text_formats(text);
        // Keeps our text out of clipboard histories.
        formats.push((SECRET_FORMAT.into(), b"secret"[..].into()));
        let types = types_of(&formats);
        {
            let mut state = self.contents.state();
            if state.changes != changes && !matches!(state.owner, Owner::Ours) {
                return Err(not_saved("it has just changed"));
            }
            (state.saved_formats, state.lent, state.owner) =
                (saved_formats, Some(formats), Owner::Ours);
        }
        self.runtime.block_on(self.transport.offer(types))?;
        // Wayland does not say who reads. Let the desktop make its own copy first, so that the next
        // read is the app's.
        thread::sleep(QUIET * 2);
        Ok(())
    }

    fn holds_secret(&self) -> Result<bool> {
        let owner = &self.contents.state().owner;
        Ok(matches!(owner, Owner::Another(types) if types.iter().any(|kind| kind == SECRET_FORMAT)))
    }

    fn expect_read(&self) -> Result<()> {
        self.contents.state().last_read = None;
        Ok(())
    }

    fn last_read(&self) -> Option<Instant> {
        self.contents.state().last_read
    }

    fn give_back(&self) -> Result<()> {
        let types = {
            let mut state = self.contents.state();
            if state.lent.take().is_none() || !matches!(state.owner, Owner::Ours) {
                return Ok(());
            }
            types_of(&state.offered())
        };
        self.runtime.block_on(self.transport.offer(types))
    }
}

impl WaylandSelection {
    async fn save(&self) -> Result<Formats> {
        let types = {
            let state = self.contents.state();
            match &state.owner {
                Owner::Ours => return Ok(state.saved_formats.clone()),
                Owner::Another(types) => Some(types.clone()),
                Owner::Unknown => None,
            }
        };
        let Some(mut types) = types else {
            // A read is refused only if the clipboard is empty.
            return match self.transport.read(TEXT_TYPES[0]).await {
                Ok(_) => Err(not_saved("the desktop does not say what it holds")),
                Err(_) => Ok(Formats::new()),
            };
        };
        if types.iter().any(|kind| kind == SECRET_FORMAT) {
            return Err(not_saved("it holds a password"));
        }
        types.retain(|kind| !COMMANDS.contains(&kind.as_str()));
        let (mut formats, mut room) = (Formats::new(), MAX_BYTES);
        for kind in types {
            let bytes = self.fetch(&kind, room + 1).await?;
            room = (room.checked_sub(bytes.len()))
                .ok_or_else(|| not_saved("it is too large to keep"))?;
            formats.push((kind, bytes.into()));
        }
        Ok(formats)
    }

    async fn fetch(&self, kind: &str, limit: usize) -> Result<Vec<u8>> {
        let broken = |_| not_saved("its owner does not hand it over");
        let pipe =
            pipe::Receiver::from_owned_fd(self.transport.read(kind).await?).map_err(broken)?;
        let mut bytes = Vec::new();
        pipe.take(limit as u64)
            .read_to_end(&mut bytes)
            .await
            .map_err(broken)?;
        Ok(bytes)
    }
}

fn text_formats(text: &str) -> Formats {
    // Toolkits rewrite the line ends of `text/plain`.
    let keeps_text = |kind: &&str| !text.contains('\r') || !kind.starts_with("text/plain");
    (TEXT_TYPES.into_iter().filter(keeps_text))
        .map(|kind| (kind.to_owned(), text.as_bytes().into()))
        .collect()
}

fn types_of(formats: &Formats) -> Vec<String> {
    formats.iter().map(|(kind, _)| kind.clone()).collect()
}
