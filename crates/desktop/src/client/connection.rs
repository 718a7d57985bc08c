//! One open connection: calls go out with an id, and answers and events come back in any order.

use std::{
    collections::HashMap,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use deskhand_os::ipc::Lines;
use parking_lot::Mutex;
use tokio::{
    io::{AsyncRead, AsyncWrite},
    sync::{mpsc, oneshot, watch},
    time::timeout,
};
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::{
    Code, Error, Event, Outcome, Result,
    protocol::{
        MAX_REQUEST_BYTES, PROTOCOL, RELEASE, Request, Response, ToClient, ToService, line,
    },
    stopped,
};

/// A service that sends no heartbeat for this long is hung.
pub(super) const SILENCE: Duration = Duration::from_secs(15);

/// The two directions of a connection.
pub(super) struct Pipes {
    from_service: Lines<Box<dyn AsyncRead + Send + Unpin>>,
    to_service: Lines<Box<dyn AsyncWrite + Send + Unpin>>,
}

type Waiting = Arc<Mutex<HashMap<u64, oneshot::Sender<Result<Response>>>>>;

/// Where events go, whichever connection they come over.
#[derive(Clone, Default)]
pub(super) struct Events(Arc<Mutex<Option<mpsc::UnboundedSender<Event>>>>);

impl Events {
    pub(super) fn listen(&self) -> mpsc::UnboundedReceiver<Event> {
        let (sender, receiver) = mpsc::unbounded_channel();
        *self.0.lock() = Some(sender);
        receiver
    }

    fn send(&self, event: Event) {
        if let Some(listener) = &*self.0.lock() {
            let _ = listener.send(event);
        }
    }
}

/// Says hello. Returns `None` if the service is ending, so that another can take its place.
pub(super) async fn greet(
    stream: impl AsyncRead + AsyncWrite + Send + 'static,
    replace: bool,
) -> Result<Option<Pipes>> {
    let (reader, writer) = tokio::io::split(stream);
    // Trees nest deeper than serde's limit, and the service has bounded them.
    let mut pipes = Pipes {
        from_service: Lines::unlimited(Box::new(reader)),
        to_service: Lines::unlimited(Box::new(writer)),
    };
    let hello = line(&ToService::Hello {
        version: RELEASE.to_owned(),
        protocol: PROTOCOL,
        replace,
    })?;
    let answer = async {
        pipes.to_service.send_json(hello).await.ok()?;
        pipes.from_service.receive().await?.ok()
    };
    match answer.await {
        Some(ToClient::Welcome) => Ok(Some(pipes)),
        Some(ToClient::Refused(why)) => Err(Error::failed(why)),
        _ => Ok(None),
    }
}

pub(super) struct Connection {
    outgoing: mpsc::UnboundedSender<String>,
    waiting: Waiting,
    heard: watch::Receiver<()>,
    next_id: AtomicU64,
    closed: CancellationToken,
    _close: DropGuard,
}

impl Connection {
    pub(super) fn open(pipes: Pipes, introduction: &ToService, events: Events) -> Result<Self> {
        let (outgoing, queue) = mpsc::unbounded_channel();
        let _ = outgoing.send(line(introduction)?);
        let (heartbeat, heard) = watch::channel(());
        let (waiting, closed) = (Waiting::default(), CancellationToken::new());
        let pump = Pump {
            waiting: waiting.clone(),
            heartbeat,
            events,
            closed: closed.clone(),
        };
        tokio::spawn(pump.run(pipes, queue));
        let _close = closed.clone().drop_guard();
        Ok(Self {
            outgoing,
            waiting,
            heard,
            next_id: AtomicU64::new(1),
            closed,
            _close,
        })
    }

    pub(super) fn closed(&self) -> &CancellationToken {
        &self.closed
    }

    fn cancel(&self, id: u64) {
        if let Ok(message) = line(&ToService::Cancel { id }) {
            let _ = self.outgoing.send(message);
        }
    }

    /// Makes a call. `if_lost` is the outcome to report if no answer comes.
    pub(super) async fn call(
        &self,
        request: Request,
        if_lost: Outcome,
        cancel: &CancellationToken,
    ) -> Result<Response> {
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        let message = line(&ToService::Call {
            id,
            request: Box::new(request),
        })?;
        if message.len() > MAX_REQUEST_BYTES {
            return Err(Error::invalid(
                "the request is larger than 1 MiB; send it in parts",
            ));
        }
        let (sender, mut answer) = oneshot::channel();
        self.waiting.lock().insert(id, sender);
        let _cancel = CancelOnDrop {
            connection: self,
            id,
        };
        if cancel.is_cancelled() {
            return Err(stopped());
        }
        let _ = self.outgoing.send(message);

        let ended =
            || Error::failed("the desktop service ended midway; the next call starts it again");
        let (mut heard, mut is_cancelled) = (self.heard.clone(), false);
        loop {
            tokio::select! {
                biased;
                result = &mut answer => return result.unwrap_or_else(|_| Err(ended().with_outcome(if_lost))),
                () = self.closed.cancelled() => return Err(ended().with_outcome(if_lost)),
                () = cancel.cancelled(), if !is_cancelled => {
                    is_cancelled = true;
                    self.cancel(id);
                }
                sign = timeout(SILENCE, heard.changed()) => if sign.is_err() {
                    self.closed.cancel();
                    return Err(hung().with_outcome(if_lost));
                },
            }
        }
    }
}

pub(super) fn hung() -> Error {
    Error::new(
        Code::Unresponsive,
        "the desktop service does not answer. End the process `deskhand service`; the next call starts another",
    )
}

struct CancelOnDrop<'a> {
    connection: &'a Connection,
    id: u64,
}

impl Drop for CancelOnDrop<'_> {
    fn drop(&mut self) {
        if self.connection.waiting.lock().remove(&self.id).is_some() {
            self.connection.cancel(self.id);
        }
    }
}

struct Pump {
    waiting: Waiting,
    heartbeat: watch::Sender<()>,
    events: Events,
    closed: CancellationToken,
}

impl Pump {
    async fn run(self, mut pipes: Pipes, mut queue: mpsc::UnboundedReceiver<String>) {
        let mut is_watching = false;
        let mut asked = Vec::new();
        let write = async {
            while let Some(message) = queue.recv().await
                && pipes.to_service.send_json(message).await.is_ok()
            {}
        };
        let read = async {
            while let Some(Ok(message)) = pipes.from_service.receive().await {
                self.heartbeat.send_replace(());
                match message {
                    ToClient::Done { id, result } => {
                        if let Some(caller) = self.waiting.lock().remove(&id) {
                            let _ = caller.send(*result);
                        }
                    }
                    ToClient::Event(event) => {
                        match &event {
                            Event::Question(question) => asked.push(question.id),
                            Event::Watching(file) => is_watching = file.is_some(),
                            Event::Withdrawn { question } => asked.retain(|id| id != question),
                            _ => {}
                        }
                        self.events.send(event);
                    }
                    _ => {}
                }
            }
        };
        tokio::select! {
            () = write => {}
            () = read => {}
            () = self.closed.cancelled() => {}
        }
        self.closed.cancel();
        // The service is gone, so withdraw its questions and end its acting indicator.
        for question in asked {
            self.events.send(Event::Withdrawn { question });
        }
        self.events.send(Event::Idle);
        if is_watching {
            self.events.send(Event::Watching(None));
        }
    }
}
