//! The keeper's side: it does what the service asks, and cleans up after a service that has gone.

use std::{
    io::{self, BufRead, BufReader, Write},
    os::{fd::AsFd, unix::net::UnixStream},
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::{Duration, Instant},
};

use serde::{Deserialize, Serialize};

use crate::Result;

/// How long our text stays on offer for an app that got the paste key and has not read it yet.
const LATE_PASTE: Duration = Duration::from_secs(30);

/// How long it stays after such an app's read. Browsers read more than once for one paste.
const AFTER_LATE_READ: Duration = Duration::from_secs(1);

const POLL: Duration = Duration::from_millis(50);

/// One system's clipboard.
pub trait Selection {
    /// Saves every format and offers the text, or fails with the clipboard untouched.
    fn lend(&self, text: &str, reader: Option<u32>) -> Result<()>;

    /// Whether a password manager has marked what is on it.
    fn holds_secret(&self) -> Result<bool>;

    /// Notes that the paste key comes next. Earlier reads are forgotten, on systems that will
    /// report the app's read separately.
    fn expect_read(&self) -> Result<()>;

    fn last_read(&self) -> Option<Instant>;

    /// Restores the user's data. Does nothing if nothing is lent, or if the user has copied
    /// something since.
    fn give_back(&self) -> Result<()>;
}

#[derive(Serialize, Deserialize)]
pub(super) enum Request {
    Lend { text: String, reader: Option<u32> },
    CheckNoSecret,
    ExpectRead,
    SinceRead,
    GiveBack,
    Abandon,
}

/// The time since the expected read, or the cause of a refusal.
pub(super) type Reply = std::result::Result<Option<Duration>, String>;

/// Serves the service that started this process, until it has gone and no loan is left.
pub fn serve_parent(selection: &dyn Selection) -> io::Result<()> {
    serve(selection, io::stdin().as_fd().try_clone_to_owned()?.into())
}

pub(super) fn serve(selection: &dyn Selection, mut socket: UnixStream) -> io::Result<()> {
    let (sender, requests) = mpsc::channel();
    let lines = BufReader::new(socket.try_clone()?).lines();
    thread::spawn(move || {
        let lines = lines.map_while(io::Result::ok);
        let mut parsed = lines.filter_map(|line| serde_json::from_str(&line).ok());
        parsed.try_for_each(|request: Request| sender.send(request))
    });
    let mut keeper = Keeper {
        selection,
        expected: false,
        abandoned: None,
    };
    loop {
        let wait = keeper.abandoned.map_or(Duration::MAX, |_| POLL);
        match requests.recv_timeout(wait) {
            Ok(request) => {
                let done = keeper.handle(request).map_err(|error| error.message);
                let reply: Reply = done.map(|()| keeper.since_read());
                let _ = socket.write_all(format!("{}\n", serde_json::json!(reply)).as_bytes());
            }
            Err(RecvTimeoutError::Timeout) => keeper.give_back_if_due(),
            Err(RecvTimeoutError::Disconnected) => break,
        }
    }
    keeper.abandon();
    while keeper.abandoned.is_some() {
        thread::sleep(POLL);
        keeper.give_back_if_due();
    }
    Ok(())
}

struct Keeper<'a> {
    selection: &'a dyn Selection,
    /// The paste key may have been sent to the app.
    expected: bool,
    /// When the service stopped watching the paste.
    abandoned: Option<Instant>,
}

impl Keeper<'_> {
    fn handle(&mut self, request: Request) -> Result<()> {
        match request {
            Request::Lend { text, reader } => {
                (self.expected, self.abandoned) = (false, None);
                self.selection.lend(&text, reader)?;
            }
            Request::CheckNoSecret if self.selection.holds_secret()? => {
                return Err(super::holds_secret());
            }
            Request::ExpectRead => {
                self.selection.expect_read()?;
                self.expected = true;
            }
            Request::CheckNoSecret | Request::SinceRead => {}
            Request::GiveBack => self.give_back()?,
            Request::Abandon => self.abandon(),
        }
        Ok(())
    }

    fn since_read(&self) -> Option<Duration> {
        Some(self.selection.last_read()?.elapsed())
    }

    fn abandon(&mut self) {
        self.abandoned.get_or_insert_with(Instant::now);
        self.give_back_if_due();
    }

    /// Restores an abandoned clipboard once the app can no longer be about to paste. A slow app
    /// must get our text, never what the user copied.
    fn give_back_if_due(&mut self) {
        if !self.expected
            || self.abandoned.is_some_and(|at| at.elapsed() > LATE_PASTE)
            || self.since_read().is_some_and(|ago| ago > AFTER_LATE_READ)
        {
            let _ = self.give_back();
        }
    }

    fn give_back(&mut self) -> Result<()> {
        (self.expected, self.abandoned) = (false, None);
        self.selection.give_back()
    }
}
