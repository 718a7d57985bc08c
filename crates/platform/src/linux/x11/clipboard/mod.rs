//! Lending the clipboard to one app.
//!
//! An X11 clipboard lives in the program that copied it. To paste, we copy every format, become the
//! owner, and answer by who asks: the target app gets our text, and everyone else, clipboard
//! histories included, gets the user's data throughout.

mod save;
mod serve;

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Instant,
};

use parking_lot::Mutex;
use x11rb::{
    CURRENT_TIME, NONE,
    protocol::xproto::{Atom, AtomEnum, ConnectionExt as _, Window},
};

use super::server::Server;
use crate::{
    Arrival, Result,
    linux::display::{Job, paste},
};

/// The clipboard's contents in one format.
#[derive(Clone)]
struct Format {
    target: Atom,
    kind: Atom,
    /// Bits in each item.
    unit: u8,
    bytes: Arc<[u8]>,
}

pub struct Clipboard(Arc<Owner>);

struct Owner {
    x: Server,
    window: Window,
    contents: Mutex<Contents>,
    /// The user's data is here and nowhere else.
    holding: Arc<AtomicBool>,
}

#[derive(Default)]
struct Contents {
    users: Vec<Format>,
    offer: Option<Offer>,
}

struct Offer {
    pid: u32,
    formats: Vec<Format>,
    taken: Option<Instant>,
    /// Set when the paste was given up, though the app may still come for it.
    expires: Option<Instant>,
}

impl Clipboard {
    pub fn start(holding: Arc<AtomicBool>) -> Result<Self> {
        let x = Server::connect()?;
        let window = x.hidden_window()?;
        let owner = Arc::new(Owner {
            x,
            window,
            contents: Mutex::default(),
            holding,
        });
        let server = owner.clone();
        std::thread::spawn(move || server.serve());
        Ok(Self(owner))
    }

    /// `Unsupported`, with the clipboard untouched, if it cannot be saved whole.
    pub fn lend(&self, text: &str, pid: u32, job: &Job) -> Result<Loan<'_>> {
        let owner = &*self.0;
        let previous = owner.current()?;
        let saved = match previous {
            NONE => Vec::new(),
            ours if ours == owner.window => owner.contents.lock().users.clone(),
            _ => save::every_format(job)?,
        };
        if owner.current()? != previous {
            return Err(save::not_saved("it has just changed"));
        }
        let atoms = &owner.x.atoms;
        let format = |target, kind, bytes: &[u8]| Format {
            target,
            kind,
            unit: 8,
            bytes: bytes.into(),
        };
        let mut formats = vec![
            format(atoms.UTF8_STRING, atoms.UTF8_STRING, text.as_bytes()),
            format(atoms.PLAIN_TEXT, atoms.PLAIN_TEXT, text.as_bytes()),
            format(atoms.TEXT, atoms.UTF8_STRING, text.as_bytes()),
        ];
        if text.is_ascii() {
            let latin = AtomEnum::STRING.into();
            formats.push(format(latin, latin, text.as_bytes()));
        }
        let mut contents = owner.contents.lock();
        owner.holding.store(!saved.is_empty(), Ordering::SeqCst);
        *contents = Contents {
            users: saved,
            offer: Some(Offer {
                pid,
                formats,
                taken: None,
                expires: None,
            }),
        };
        owner.give_to(owner.window)?;
        Ok(Loan {
            owner,
            awaited: false,
        })
    }
}

/// Dropping it gives the user their clipboard back.
pub struct Loan<'a> {
    owner: &'a Owner,
    awaited: bool,
}

impl Loan<'_> {
    /// Call just before the key that pastes. A read until now was only the app's curiosity.
    pub fn expect_taking(&mut self) -> Result<()> {
        if self.owner.current()? != self.owner.window {
            return Err(save::not_saved("another program keeps taking it over"));
        }
        if let Some(offer) = &mut self.owner.contents.lock().offer {
            offer.taken = None;
        }
        Ok(())
    }

    pub fn wait_until_taken(
        &mut self,
        job: &Job,
        arrival: &Arrival,
        catch_up: impl FnMut() -> Result<()>,
    ) -> Result<()> {
        self.awaited = true;
        paste::wait_until_taken(
            job,
            Some(arrival),
            || self.owner.contents.lock().offer.as_ref()?.taken,
            catch_up,
        )?;
        self.awaited = false;
        Ok(())
    }
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        let mut contents = self.owner.contents.lock();
        // A late app must get our text, never what the user copied.
        if let (true, Some(offer)) = (self.awaited, &mut contents.offer) {
            offer.expires = Some(Instant::now() + paste::LATE_PASTE);
            return;
        }
        let _ = self.owner.end_offer(&mut contents);
    }
}

impl Owner {
    fn end_offer(&self, contents: &mut Contents) -> Result<()> {
        contents.offer = None;
        if self.current()? != self.window {
            return Ok(());
        }
        // Taking it anew tells apps to forget the formats that they have seen.
        self.give_to(if contents.users.is_empty() {
            NONE
        } else {
            self.window
        })
    }

    fn current(&self) -> Result<Window> {
        Ok(self
            .x
            .link
            .get_selection_owner(self.x.atoms.CLIPBOARD)?
            .reply()?
            .owner)
    }

    fn give_to(&self, window: Window) -> Result<()> {
        Ok(self
            .x
            .link
            .set_selection_owner(window, self.x.atoms.CLIPBOARD, CURRENT_TIME)?
            .check()?)
    }
}
