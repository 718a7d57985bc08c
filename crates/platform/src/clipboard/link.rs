//! The service's connection to a keeper: one JSON line each way for each request.

use std::{
    io::{self, BufRead, BufReader, ErrorKind, Write},
    os::{
        fd::OwnedFd,
        unix::{net::UnixStream, process::CommandExt},
    },
    process::{Command, Stdio},
    thread,
    time::Duration,
};

use super::keeper::{Reply, Request};
use crate::{Deadline, Error, HANG_TIME, Result, detach};

/// How often a wait for the keeper looks at its deadline.
const POLL: Duration = Duration::from_millis(20);

pub struct Link {
    socket: BufReader<UnixStream>,
    /// The part of a reply that has come.
    line: Vec<u8>,
    /// The number of requests with no reply yet. It exceeds one after a caller has given up
    /// waiting.
    unanswered: usize,
}

impl Link {
    pub fn to_process(route: &str) -> io::Result<Self> {
        let (link, theirs) = Self::pair()?;
        // On Linux this path gives the running build, even after an upgrade has replaced its file.
        let mut command = Command::new(match cfg!(target_os = "linux") {
            true => "/proc/self/exe".into(),
            false => std::env::current_exe()?,
        });
        command.arg0("deskhand").args(["keep-clipboard", route]);
        command.stdin(OwnedFd::from(theirs));
        command.stdout(Stdio::null()).stderr(Stdio::null());
        let mut child = detach(&mut command).spawn()?;
        thread::spawn(move || child.wait());
        Ok(link)
    }

    #[cfg(target_os = "linux")]
    pub fn to_thread(
        selection: impl super::keeper::Selection + Send + 'static,
    ) -> io::Result<Self> {
        let (link, theirs) = Self::pair()?;
        thread::spawn(move || super::keeper::serve(&selection, theirs));
        Ok(link)
    }

    fn pair() -> io::Result<(Self, UnixStream)> {
        let (ours, theirs) = UnixStream::pair()?;
        ours.set_read_timeout(Some(POLL))?;
        ours.set_write_timeout(Some(HANG_TIME))?;
        let link = Self {
            socket: BufReader::new(ours),
            line: Vec::new(),
            unanswered: 0,
        };
        Ok((link, theirs))
    }

    /// Whether the keeper has exited. It is tested by writing an empty line, which the keeper
    /// ignores.
    pub fn has_ended(&mut self) -> bool {
        self.socket.get_mut().write_all(b"\n").is_err()
    }

    pub fn ask(&mut self, request: &Request, deadline: &Deadline) -> Result<Option<Duration>> {
        let mut bytes = serde_json::to_vec(request).map_err(broken)?;
        bytes.push(b'\n');
        self.socket.get_mut().write_all(&bytes).map_err(broken)?;
        self.unanswered += 1;
        loop {
            match self.socket.read_until(b'\n', &mut self.line) {
                Ok(0) => return Err(broken("it has ended")),
                Ok(_) => {
                    let line = std::mem::take(&mut self.line);
                    self.unanswered -= 1;
                    if self.unanswered == 0 {
                        let reply: Reply = serde_json::from_slice(&line).map_err(broken)?;
                        return reply.map_err(Error::unsupported);
                    }
                }
                Err(error) if error.kind() == ErrorKind::WouldBlock => deadline.check()?,
                Err(error) => return Err(broken(error)),
            }
        }
    }
}

pub fn broken(cause: impl std::fmt::Display) -> Error {
    Error::unsupported(format!(
        "the process that keeps the clipboard during a paste failed: {cause}; try again"
    ))
}
