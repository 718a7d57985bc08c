//! Local sockets that admit only their own user, one of each name on a desktop.

mod lines;

use std::{
    fs::{self, File, TryLockError},
    io,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::Duration,
};

use tokio::net::UnixListener;

use crate::{folders, process::detach, session::desktop_key};

pub use tokio::net::UnixStream as Stream;

pub use lines::{Lines, Malformed};

const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

/// The place of the socket called `name` on the desktop that this process runs on.
#[derive(Clone, Debug)]
pub struct Address(PathBuf);

impl Address {
    pub fn of(name: &str) -> crate::Result<Self> {
        let key = desktop_key()?;
        let folder = folders::runtime().map_err(|error| crate::Error::Failed(error.to_string()))?;
        Ok(Self(folder.join(format!("{name}-{key}"))))
    }

    /// A file that belongs to the same socket, such as its owner's error output.
    pub fn file(&self, extension: &str) -> PathBuf {
        self.0.with_added_extension(extension)
    }

    /// Runs `program` in the background to listen here. Its error output goes to the `log` file.
    pub fn owner(&self, program: &Path) -> io::Result<Command> {
        let log = folders::private_file()
            .write(true)
            .truncate(true)
            .open(self.file("log"))?;
        let mut command = Command::new(program);
        command.current_dir("/").stdin(Stdio::null()).stderr(log);
        detach(&mut command);
        Ok(command)
    }

    pub async fn connect(&self) -> io::Result<Stream> {
        Stream::connect(self.file("sock")).await
    }

    /// `None` if another process already listens here.
    pub fn listen(&self) -> io::Result<Option<Listener>> {
        let lock = folders::private_file()
            .write(true)
            .open(self.file("lock"))?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => return Ok(None),
            other => other?,
        }
        let path = self.file("sock");
        // A killed owner leaves its socket behind; the lock proves that it is dead.
        let _ = fs::remove_file(&path);
        Ok(Some(Listener {
            socket: UnixListener::bind(&path)?,
            path,
            _lock: lock,
        }))
    }
}

pub struct Listener {
    socket: UnixListener,
    path: PathBuf,
    _lock: File,
}

impl Listener {
    /// The next connection from this user, and the pid at its other end. It waits out a
    /// failure, such as having too many files open, since the socket itself is still good.
    pub async fn accept(&self) -> (Stream, Option<u32>) {
        loop {
            let Ok((stream, _)) = self.socket.accept().await else {
                tokio::time::sleep(ACCEPT_PAUSE).await;
                continue;
            };
            if let Ok(peer) = stream.peer_cred()
                && peer.uid() == folders::own_user()
            {
                return (stream, peer.pid().and_then(|pid| pid.try_into().ok()));
            }
        }
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}
