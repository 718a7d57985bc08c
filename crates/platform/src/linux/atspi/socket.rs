//! zbus connections on the tokio runtime, with reads and writes in batches.
//!
//! Left to itself, zbus spends two threads and three system calls on each call, and a tree takes
//! thousands of calls.

use std::{
    io,
    os::{
        fd::{AsFd, BorrowedFd, OwnedFd},
        unix::ffi::OsStrExt,
    },
};

use async_trait::async_trait;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, BufReader},
    net::UnixStream,
    sync::mpsc,
};
use tokio_util::sync::{CancellationToken, DropGuard};
use zbus::{
    Address, Connection,
    address::{Transport, transport::UnixSocket},
    connection::{
        Builder,
        socket::{BoxedSplit, ReadHalf, WriteHalf},
    },
};

const QUEUED_MESSAGES: usize = 1024;

/// Connects to a bus, or directly to an app. Only a local socket is accepted: other kinds of
/// address would let an app make us run a program or reach another machine.
pub async fn connect(address: &str, direct: bool) -> zbus::Result<(Connection, OwnedFd)> {
    let address: Address = address.split(';').next().unwrap_or_default().parse()?;
    let stream = match address.transport() {
        Transport::Unix(unix) => match unix.path() {
            UnixSocket::File(path) => UnixStream::connect(path).await?,
            UnixSocket::Abstract(name) => {
                let name = [b"\0", name.as_bytes()].concat();
                UnixStream::connect(std::ffi::OsStr::from_bytes(&name)).await?
            }
            _ => return Err(zbus::Error::Unsupported),
        },
        _ => return Err(zbus::Error::Unsupported),
    };
    let socket = stream.as_fd().try_clone_to_owned()?;
    // The stream's own halves would shut the socket down for everyone who holds it.
    let (read, mut write) = tokio::io::split(stream);
    let (queue, mut queued) = mpsc::channel::<Vec<u8>>(QUEUED_MESSAGES);
    let dropped = CancellationToken::new();
    tokio::spawn(dropped.clone().run_until_cancelled_owned(async move {
        let mut batch = Vec::new();
        while queued.recv_many(&mut batch, QUEUED_MESSAGES).await > 0
            && write.write_all(&batch.concat()).await.is_ok()
        {
            batch.clear();
        }
    }));
    let writer = Writer {
        queue,
        _alive: dropped.clone().drop_guard(),
    };
    let halves = BoxedSplit::new(
        Box::new(Reader(BufReader::with_capacity(1 << 16, read))),
        Box::new(writer),
    );
    let builder = Builder::socket(halves).internal_executor(false);
    let connection = if direct { builder.p2p() } else { builder }.build().await?;
    let executor = connection.executor().clone();
    tokio::spawn(dropped.run_until_cancelled_owned(async move {
        loop {
            executor.tick().await;
        }
    }));
    Ok((connection, socket))
}

#[derive(Debug)]
struct Reader(BufReader<tokio::io::ReadHalf<UnixStream>>);

#[async_trait]
impl ReadHalf for Reader {
    async fn recvmsg(&mut self, buffer: &mut [u8]) -> io::Result<(usize, Vec<OwnedFd>)> {
        Ok((self.0.read(buffer).await?, Vec::new()))
    }
}

/// Takes whole messages, so a call that is given up cannot leave half of one on the socket.
#[derive(Debug)]
struct Writer {
    queue: mpsc::Sender<Vec<u8>>,
    _alive: DropGuard,
}

#[async_trait]
impl WriteHalf for Writer {
    async fn sendmsg(&mut self, bytes: &[u8], _: &[BorrowedFd<'_>]) -> io::Result<usize> {
        let sent = self.queue.send(bytes.to_vec()).await;
        sent.map(|()| bytes.len())
            .map_err(|_| io::ErrorKind::BrokenPipe.into())
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}
