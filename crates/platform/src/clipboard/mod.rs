//! Borrowing the user's clipboard for a paste.
//!
//! A keeper saves the clipboard, offers our text, and puts the user's data back. It is a process of
//! its own, so that the data outlives the service, even one that is killed in the middle of a paste.

pub mod keeper;
mod link;

use std::time::Duration;

use parking_lot::Mutex;

use self::{keeper::Request, link::Link};
use crate::{Deadline, Error, HANG_TIME, Result};

/// The largest clipboard, over all its formats, that is kept during a paste.
pub const MAX_BYTES: usize = 64 << 20;

/// The service's side of a keeper.
pub struct Clipboard {
    /// Tells [`keep_clipboard`](crate::keep_clipboard) how to reach the clipboard.
    route: &'static str,
    /// `None` until the first paste.
    link: Mutex<Option<Link>>,
}

impl Clipboard {
    pub const fn by(route: &'static str) -> Self {
        Self {
            route,
            link: Mutex::new(None),
        }
    }

    /// Runs the keeper as a thread, for a selection that no other process can reach.
    #[cfg(target_os = "linux")]
    pub fn in_this_process(selection: impl keeper::Selection + Send + 'static) -> Result<Self> {
        Ok(Self {
            route: "",
            link: Mutex::new(Some(Link::to_thread(selection).map_err(link::broken)?)),
        })
    }

    /// Offers the text to the process `reader`, or to all where readers cannot be told apart.
    /// `Unsupported`, with the clipboard untouched, if it cannot be saved whole.
    pub fn lend(&self, text: &str, reader: Option<u32>, deadline: &Deadline) -> Result<Loan<'_>> {
        self.start_keeper()?;
        // Made first, so that the clipboard comes back even if the wait below is cut short.
        let loan = Loan {
            clipboard: self,
            awaited: false,
        };
        let text = text.to_owned();
        self.ask(&Request::Lend { text, reader }, deadline)?;
        Ok(loan)
    }

    /// See [`Input::check_clipboard`](crate::Input::check_clipboard).
    pub fn check(&self, deadline: &Deadline) -> Result<()> {
        self.start_keeper()?;
        self.ask(&Request::CheckNoSecret, deadline).map(drop)
    }

    fn start_keeper(&self) -> Result<()> {
        let mut link = self.link.lock();
        if link.as_mut().is_none_or(Link::has_ended) {
            *link = Some(Link::to_process(self.route).map_err(link::broken)?);
        }
        Ok(())
    }

    fn ask(&self, request: &Request, deadline: &Deadline) -> Result<Option<Duration>> {
        let mut link = self.link.lock();
        link.as_mut()
            .map_or(Ok(None), |link| link.ask(request, deadline))
    }
}

/// Our text on the clipboard. Dropping it gives the user their clipboard back.
pub struct Loan<'a> {
    clipboard: &'a Clipboard,
    /// The app got the paste key and may still read the text, so the keeper waits before restoring.
    pub awaited: bool,
}

impl Loan<'_> {
    /// Forgets earlier reads, which were not the paste. Call it just before sending the paste key.
    pub fn expect_read(&self) -> Result<()> {
        self.ask(&Request::ExpectRead).map(drop)
    }

    /// Returns how long ago the text was last read.
    pub fn since_read(&self) -> Option<Duration> {
        self.ask(&Request::SinceRead).ok().flatten()
    }

    fn ask(&self, request: &Request) -> Result<Option<Duration>> {
        self.clipboard.ask(request, &Deadline::after(HANG_TIME))
    }
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        let _ = self.ask(match self.awaited {
            true => &Request::Abandon,
            false => &Request::GiveBack,
        });
    }
}

fn holds_secret() -> Error {
    Error::unsupported("the clipboard holds a password that a password manager has marked")
}

pub fn not_saved(cause: &str) -> Error {
    Error::unsupported(format!(
        "this text has to be pasted, which would lose what is on the clipboard, because {cause}; \
         copy some plain text first"
    ))
}
