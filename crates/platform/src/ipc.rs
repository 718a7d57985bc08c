//! Local sockets that admit only their own user, one of each name on a desktop.

use std::{
    fs::{self, File, TryLockError},
    io,
    os::unix::process::CommandExt,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::Duration,
};

use tokio::net::UnixListener;
pub use tokio::net::UnixStream as Stream;

use crate::folders;

const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

/// The place of the socket called `name` on the desktop that this process runs on.
#[derive(Clone, Debug)]
pub struct Address(PathBuf);

impl Address {
    pub fn of(name: &str) -> crate::Result<Self> {
        let key = crate::desktop_key()?;
        let folder = folders::runtime().map_err(|error| crate::Error::failed(error.to_string()))?;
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

/// Keeps a program out of reach of the Ctrl-C that ends the one that starts it.
pub fn detach(command: &mut Command) -> &mut Command {
    command.process_group(0)
}

/// Whether a process of that id exists, even one without a window.
pub fn is_running(pid: u32) -> bool {
    let pid = pid.try_into().ok().and_then(rustix::process::Pid::from_raw);
    pid.is_some_and(|pid| rustix::process::test_kill_process(pid) != Err(rustix::io::Errno::SRCH))
}

/// Returns when the process is asked to end.
pub async fn termination() {
    use tokio::signal::unix::{SignalKind, signal};
    let kinds = [
        SignalKind::terminate(),
        SignalKind::interrupt(),
        SignalKind::hangup(),
    ];
    let waits = kinds.map(|kind| {
        Box::pin(async move {
            match signal(kind) {
                Ok(mut signal) => drop(signal.recv().await),
                Err(_) => std::future::pending().await,
            }
        })
    });
    futures_util::future::select_all(waits).await;
}
