//! The socket on which a session's MCP servers send their reports.

use std::collections::HashMap;
use std::convert::Infallible;
use std::path::PathBuf;
use std::sync::Arc;

use deskhand_chat::{Notice, Report};
use deskhand_os::{folders, ipc};
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use parking_lot::Mutex;
use tempfile::TempDir;
use tokio::sync::mpsc::UnboundedSender;

use super::connection::Incoming;
use crate::error::unusable;

/// Counts the running processes of each MCP server that has ever run in a session.
#[derive(Clone, Default)]
pub(crate) struct Liveness(Arc<Mutex<HashMap<String, usize>>>);

impl Liveness {
    /// Whether a server that once ran is gone. Codex never starts one again.
    pub fn any_has_died(&self) -> bool {
        self.0.lock().values().any(|&running| running == 0)
    }
}

pub(super) struct ReportSocket {
    listener: ipc::Listener,
    /// Holds the socket, and the files that the servers leave where they run.
    folder: TempDir,
}

impl ReportSocket {
    pub fn bind() -> Result<Self, Notice> {
        let folder =
            folders::runtime().and_then(|runtime| TempDir::with_prefix_in("agent-", runtime));
        folder.and_then(Self::bind_in).map_err(unusable)
    }

    fn bind_in(folder: TempDir) -> std::io::Result<Self> {
        let listener = ipc::Address::at(folder.path().join("host")).listen()?;
        let listener = listener.ok_or(std::io::ErrorKind::AddrInUse)?;
        Ok(Self { listener, folder })
    }

    /// Returns the address that a server is given as `--host`.
    pub fn address(&self) -> PathBuf {
        self.folder.path().join("host")
    }

    /// Puts each report into the queue of the agent's own messages, and then acknowledges it. A
    /// server answers the agent only after that, so a call's report is ahead of all that the agent
    /// says about its result.
    pub async fn serve(&self, queue: UnboundedSender<Incoming>, servers: &Liveness) -> Infallible {
        let mut connections = FuturesUnordered::new();
        loop {
            tokio::select! {
                (stream, _) = self.listener.accept() => {
                    connections.push(receive(stream, &queue, servers));
                }
                Some(()) = connections.next() => {}
            }
        }
    }
}

async fn receive(stream: ipc::Stream, queue: &UnboundedSender<Incoming>, servers: &Liveness) {
    let mut connection = ipc::Lines::unlimited(stream);
    match connection.receive().await {
        Some(Ok(Report::Running { server })) => {
            *servers.0.lock().entry(server.clone()).or_default() += 1;
            let _ = connection.acknowledge().await;
            while connection.receive::<()>().await.is_some() {}
            *servers.0.lock().entry(server).or_insert(1) -= 1;
        }
        Some(Ok(report)) => {
            let _ = queue.send(Incoming::Report(report));
            let _ = connection.acknowledge().await;
        }
        Some(Err(error)) => tracing::warn!("a server's report cannot be read: {error}"),
        None => {}
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use tokio::sync::mpsc;

    use super::*;

    const DEADLINE: Duration = Duration::from_secs(60);

    #[tokio::test]
    async fn a_report_is_queued_before_it_is_acknowledged_and_a_closed_connection_is_a_death() {
        let socket = ReportSocket::bind_in(TempDir::new().unwrap()).unwrap();
        let (address, servers) = (ipc::Address::at(socket.address()), Liveness::default());
        let (queue, mut queued) = mpsc::unbounded_channel();
        let server = async {
            let (server, why) = ("notes".to_owned(), "no licence".to_owned());
            let running = Report::Running {
                server: server.clone(),
            };
            let connection = address.tell(&running, DEADLINE).await.unwrap();
            let failed = Report::Failed { server, why };
            address.tell(&failed, DEADLINE).await.unwrap();
            assert!(matches!(queued.try_recv(), Ok(Incoming::Report(report)) if report == failed));
            assert!(!servers.any_has_died());

            drop(connection);
            while !servers.any_has_died() {
                tokio::task::yield_now().await;
            }
        };
        tokio::select! {
            never = socket.serve(queue, &servers) => match never {},
            done = tokio::time::timeout(DEADLINE, server) => done.unwrap(),
        }
    }
}
