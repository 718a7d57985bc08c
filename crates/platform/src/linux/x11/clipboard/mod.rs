//! Lending the clipboard to one app.
//!
//! An X11 clipboard lives in the program that copied it. To paste, we copy every format, become the
//! owner, and answer by who asks: the target app gets our text, and everyone else, clipboard
//! histories included, gets the user's data throughout.
//!
//! GNOME shares this clipboard with its Wayland apps, and reads it on their behalf. There, all who
//! ask get our text.

mod save;
mod serve;

use std::{
    sync::{Arc, mpsc},
    thread,
    time::Instant,
};

use parking_lot::Mutex;
use x11rb::{
    CURRENT_TIME, NONE,
    protocol::xproto::{Atom, AtomEnum, ConnectionExt as _, Window},
};

use super::server::Server;
use crate::{
    Deadline, Error, HANG_TIME, Result,
    clipboard::{
        keeper::{self, Selection},
        not_saved,
    },
    linux::display::{Job, SECRET_FORMAT, paste},
};

pub const ROUTE: &str = "x11";

/// The clipboard's contents in one format.
#[derive(Clone)]
struct Format {
    target: Atom,
    kind: Atom,
    /// Bits in each item.
    unit: u8,
    bytes: Arc<[u8]>,
}

impl Format {
    fn of_bytes(target: Atom, kind: Atom, bytes: &[u8]) -> Self {
        Self {
            target,
            kind,
            unit: 8,
            bytes: bytes.into(),
        }
    }
}

struct Owner {
    x: Server,
    window: Window,
    contents: Mutex<Contents>,
}

#[derive(Default)]
struct Contents {
    saved: Vec<Format>,
    offer: Option<Offer>,
}

struct Offer {
    reader: Option<u32>,
    formats: Vec<Format>,
    taken: Option<Instant>,
}

/// Runs this process as the clipboard's keeper.
pub fn keep() -> Result<()> {
    let x = Server::connect()?;
    let owner = Arc::new(Owner {
        window: x.hidden_window()?,
        x,
        contents: Mutex::default(),
    });
    let (server, (lost, losses)) = (owner.clone(), mpsc::sync_channel(1));
    thread::spawn(move || server.serve(&lost));
    let _ = keeper::serve_parent(&*owner);
    while owner.current()? == owner.window && losses.recv().is_ok() {}
    Ok(())
}

impl Selection for Owner {
    fn lend(&self, text: &str, reader: Option<u32>) -> Result<()> {
        let job = Job::until_deadline(Deadline::after(paste::OWNER_WAIT + HANG_TIME * 2));
        let previous = self.current()?;
        let mut saved = match previous {
            NONE => Vec::new(),
            ours if ours == self.window => self.contents.lock().saved.clone(),
            _ => save::every_format(&job)?,
        };
        let mut formats = self.text_formats(text);
        if reader.is_none() {
            // Keeps our text out of clipboard histories.
            let mark = self.x.atom(SECRET_FORMAT)?;
            formats.push(Format::of_bytes(mark, mark, b"secret"));
            // With no owner at all, the desktop would bring back its copy of our text.
            if saved.is_empty() {
                saved = self.text_formats("");
            }
        }
        {
            let mut contents = self.contents.lock();
            if self.current()? != previous {
                return Err(not_saved("it has just changed"));
            }
            let offer = Some(Offer {
                reader,
                formats,
                taken: None,
            });
            *contents = Contents { saved, offer };
            self.give_to(self.window)?;
        }
        if reader.is_none() {
            // GNOME copies new text at once, which proves that it has passed the offer on.
            if !job.until(HANG_TIME, || Ok(self.last_read().is_some()))? {
                return Err(Error::unsupported(
                    "this text has to be pasted, and the desktop does not share its clipboard",
                ));
            }
            thread::sleep(paste::QUIET);
        }
        Ok(())
    }

    fn holds_secret(&self) -> Result<bool> {
        let job = Job::until_deadline(Deadline::after(paste::OWNER_WAIT));
        Ok(![NONE, self.window].contains(&self.current()?) && save::is_secret(&job))
    }

    fn expect_read(&self) -> Result<()> {
        if self.current()? != self.window {
            return Err(not_saved("another program keeps taking it over"));
        }
        if let Some(offer) = &mut self.contents.lock().offer {
            offer.taken = None;
        }
        Ok(())
    }

    fn last_read(&self) -> Option<Instant> {
        self.contents.lock().offer.as_ref()?.taken
    }

    fn give_back(&self) -> Result<()> {
        let mut contents = self.contents.lock();
        if contents.offer.take().is_none() || self.current()? != self.window {
            return Ok(());
        }
        // Taking ownership again makes apps forget the formats that they have cached.
        self.give_to(if contents.saved.is_empty() {
            NONE
        } else {
            self.window
        })
    }
}

impl Owner {
    fn text_formats(&self, text: &str) -> Vec<Format> {
        let atoms = &self.x.atoms;
        let format = |target, kind| Format::of_bytes(target, kind, text.as_bytes());
        let mut formats = vec![
            format(atoms.UTF8_STRING, atoms.UTF8_STRING),
            format(atoms.TEXT, atoms.UTF8_STRING),
        ];
        // Toolkits rewrite the line ends of this format.
        if !text.contains('\r') {
            formats.insert(1, format(atoms.PLAIN_TEXT, atoms.PLAIN_TEXT));
        }
        if text.is_ascii() {
            let latin = AtomEnum::STRING.into();
            formats.push(format(latin, latin));
        }
        formats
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
