//! One open connection: calls go out with an id, and answers and events come back in any order.

use std::{
    collections::HashMap,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use futures_util::{SinkExt, StreamExt};
use parking_lot::Mutex;
use serde::Deserialize;
use tokio::{
    io::{AsyncRead, AsyncWrite},
    sync::{mpsc, oneshot, watch},
    time::timeout,
};
use tokio_util::{
    codec::{Framed, LinesCodec},
    sync::{CancellationToken, DropGuard},
};

use crate::{
    Code, Error, Event, Outcome, Result,
    protocol::{
        MAX_REQUEST_BYTES, PROTOCOL, RELEASE, Request, Response, ToClient, ToService, line,
    },
};

/// A service that misses this many heartbeats is hung.
pub(super) const SILENCE: Duration = Duration::from_secs(15);

pub(super) trait Transport: AsyncRead + AsyncWrite + Send + Unpin {}
impl<T: AsyncRead + AsyncWrite + Send + Unpin> Transport for T {}

pub(super) type Lines = Framed<Box<dyn Transport>, LinesCodec>;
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

/// Says hello. `None` if the service is making way for another.
pub(super) async fn greet(
    stream: impl Transport + 'static,
    replace: bool,
) -> Result<Option<Lines>> {
    let mut lines: Lines = Framed::new(Box::new(stream), LinesCodec::new());
    let hello = line(&ToService::Hello {
        version: RELEASE.to_owned(),
        protocol: PROTOCOL,
        replace,
    })?;
    let answer = async {
        lines.send(hello).await.ok()?;
        parse(&lines.next().await?.ok()?)
    };
    match answer.await {
        Some(ToClient::Welcome) => Ok(Some(lines)),
        Some(ToClient::Refused(why)) => Err(Error::failed(why)),
        _ => Ok(None),
    }
}

fn parse(line: &str) -> Option<ToClient> {
    let mut json = serde_json::Deserializer::from_str(line);
    // Trees nest deeper than serde's limit, and the service has bounded them.
    json.disable_recursion_limit();
    ToClient::deserialize(&mut json).ok()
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
    pub(super) fn open(lines: Lines, introduction: &ToService, events: Events) -> Result<Self> {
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
        tokio::spawn(pump.run(lines, queue));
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

    /// `if_lost` is the outcome to report if no answer comes.
    pub(super) async fn call(&self, request: Request, if_lost: Outcome) -> Result<Response> {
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
        let _ = self.outgoing.send(message);

        let ended =
            || Error::failed("the desktop service ended midway; the next call starts it again");
        let mut heard = self.heard.clone();
        loop {
            tokio::select! {
                biased;
                result = &mut answer => return result.unwrap_or_else(|_| Err(ended().with_outcome(if_lost))),
                () = self.closed.cancelled() => return Err(ended().with_outcome(if_lost)),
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
        if self.connection.waiting.lock().remove(&self.id).is_some()
            && let Ok(message) = line(&ToService::Cancel { id: self.id })
        {
            let _ = self.connection.outgoing.send(message);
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
    async fn run(self, lines: Lines, mut queue: mpsc::UnboundedReceiver<String>) {
        let (mut sink, mut stream) = lines.split::<String>();
        let mut asked = Vec::new();
        let write = async {
            while let Some(message) = queue.recv().await
                && sink.send(message).await.is_ok()
            {}
        };
        let read = async {
            while let Some(message) = stream.next().await.and_then(|text| parse(&text.ok()?)) {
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
        // What the lost service asked or showed is void.
        for question in asked {
            self.events.send(Event::Withdrawn { question });
        }
        self.events.send(Event::Idle);
    }
}
