//! How deskhand's processes talk: local sockets that admit only their own user, messages as lines
//! of JSON, and starting a socket's owner on demand.

mod lines;
mod start;

use std::{
    fs::{self, File, TryLockError},
    io,
    path::PathBuf,
    time::Duration,
};

use serde::Serialize;
use tokio::time::{sleep, timeout};

use crate::{folders, native::socket, session::desktop_key};

pub use lines::{Lines, Malformed};
pub use socket::Stream;
pub use start::{Started, announce_start};

const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

/// Where a socket is: a path, to which the socket and the files that go with it add an extension.
#[derive(Clone, Debug)]
pub struct Address(PathBuf);

impl Address {
    /// Returns the address of the socket called `name` on the desktop that this process runs on.
    pub fn of(name: &str) -> crate::Result<Self> {
        let key = desktop_key()?;
        let folder = folders::runtime().map_err(|error| crate::Error::Failed(error.to_string()))?;
        Ok(Self(folder.join(format!("{name}-{key}"))))
    }

    /// Returns the address at this path, which should be under [`folders::runtime`].
    pub fn at(path: PathBuf) -> Self {
        Self(path)
    }

    /// Returns the path of a file that belongs to the socket, such as its owner's error output.
    pub fn file(&self, extension: &str) -> PathBuf {
        self.0.with_added_extension(extension)
    }

    pub async fn connect(&self) -> io::Result<Stream> {
        socket::connect(&self.file("sock")).await
    }

    /// Connects, sends one message and waits for it to be acknowledged. Returns the open connection.
    pub async fn tell(
        &self,
        message: &impl Serialize,
        deadline: Duration,
    ) -> io::Result<Lines<Stream>> {
        let told = async {
            let mut lines = Lines::unlimited(self.connect().await?);
            lines.tell(message).await.map(|()| lines)
        };
        timeout(deadline, told).await?
    }

    /// Starts to listen. Returns `None` if another process already listens here.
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
            socket: socket::listen(&path)?,
            path,
            _lock: lock,
        }))
    }
}

pub struct Listener {
    socket: socket::Listener,
    path: PathBuf,
    _lock: File,
}

impl Listener {
    /// Returns the next connection from this user, and the pid at its other end. It waits out a
    /// failure, such as having too many files open, since the socket itself is still good.
    pub async fn accept(&self) -> (Stream, Option<u32>) {
        loop {
            match socket::accept(&self.socket).await {
                Ok(Some(connection)) => return connection,
                Ok(None) => {}
                Err(_) => sleep(ACCEPT_PAUSE).await,
            }
        }
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn an_address_has_one_listener_at_a_time_which_hears_what_it_is_told() {
        let folder = tempfile::tempdir().unwrap();
        let address = Address::at(folder.path().join("test"));
        let listener = address.listen().unwrap().unwrap();
        assert!(address.listen().unwrap().is_none());

        let serve = async {
            let (stream, pid) = listener.accept().await;
            assert_eq!(pid, Some(std::process::id()));
            let mut lines = Lines::new(stream, 100);
            assert_eq!(lines.receive::<String>().await.unwrap().unwrap(), "hello");
            lines.acknowledge().await.unwrap();
        };
        let ((), told) = tokio::join!(serve, address.tell(&"hello", Duration::from_secs(60)));
        assert!(told.is_ok());

        drop(listener);
        assert!(address.connect().await.is_err());
    }
}
