//! Starts a socket's owner when nothing listens there.
//!
//! The owner runs in the background. Its first line of output says how its start went, and its
//! error output goes to the address's `log` file.

use std::{
    fs,
    io::{self, Write},
    process::{Command, Stdio},
    time::Duration,
};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tokio::time::sleep;

use super::{Address, Lines, Stream};
use crate::{folders, process::detach};

/// An owner that is ending holds its lock for a moment after it has closed its socket.
const HANDOVER_PAUSE: Duration = Duration::from_millis(20);
const MAX_STARTS: usize = 3;
const MAX_REPORT_BYTES: usize = 1 << 20;

/// How an owner's start went. Its first line is a `Result` of this.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Started {
    Listening,
    AlreadyRunning,
}

/// Tells the process that started this one what came of [`Address::listen`].
pub fn announce_start<T>(listening: &Result<Option<T>, impl Serialize>) {
    let started = listening.as_ref().map(|listener| match listener {
        Some(_) => Started::Listening,
        None => Started::AlreadyRunning,
    });
    if let Ok(line) = serde_json::to_string(&started) {
        // That process may have given up waiting.
        let _ = writeln!(io::stdout(), "{line}");
    }
}

impl Address {
    /// Connects, after running the command that `owner` makes if nothing listens. Errors call that
    /// program `name`. The caller sets the deadline.
    ///
    /// `greet` takes each connection, and returns `None` if that owner is ending and another is
    /// needed. The result is `None` if several that were started in turn were all of no use.
    pub async fn connect_or_start<T, E, Greeted>(
        &self,
        name: &str,
        mut owner: impl FnMut() -> Result<Command, E>,
        greet: impl Fn(Stream) -> Greeted,
    ) -> Result<Option<T>, E>
    where
        E: From<io::Error> + DeserializeOwned,
        Greeted: Future<Output = Result<Option<T>, E>>,
    {
        let mut starts = 0;
        loop {
            if let Ok(stream) = self.connect().await
                && let Some(greeted) = greet(stream).await?
            {
                return Ok(Some(greeted));
            }
            if starts == MAX_STARTS {
                return Ok(None);
            }
            let command = owner()?;
            let started = self.start::<E>(name, command).await??;
            match started {
                Started::Listening => starts += 1,
                Started::AlreadyRunning => sleep(HANDOVER_PAUSE).await,
            }
        }
    }

    async fn start<E: DeserializeOwned>(
        &self,
        name: &str,
        mut command: Command,
    ) -> io::Result<Result<Started, E>> {
        let log = folders::private_file()
            .write(true)
            .truncate(true)
            .open(self.file("log"))?;
        detach(&mut command).current_dir("/");
        command
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(log);
        let program = command.get_program().to_owned();
        let mut child = tokio::process::Command::from(command)
            .spawn()
            .map_err(|error| {
                io::Error::other(format!(
                    "cannot start {name}, {}: {error}",
                    program.display()
                ))
            })?;
        let output = child.stdout.take().expect("it is piped");
        tokio::spawn(async move { child.wait().await });
        match Lines::new(output, MAX_REPORT_BYTES).receive().await {
            Some(Ok(started)) => Ok(started),
            _ => {
                let cause = fs::read_to_string(self.file("log")).unwrap_or_default();
                Err(io::Error::other(format!(
                    "{name} did not start: {}",
                    cause.trim()
                )))
            }
        }
    }
}
