//! Serves one connection.

use std::{cmp::Ordering, collections::HashMap, path::PathBuf, sync::Arc, time::Duration};

use deskhand_desktop::{
    Caller, Code, Error, Outcome, Result,
    protocol::{
        HEARTBEAT, MAX_REQUEST_BYTES, PROTOCOL, RELEASE, Request, Response, ToClient, ToService,
        line,
    },
};
use deskhand_platform::{Deadline, HANG_TIME};
use deskhand_tree::text::quote_unless_plain;
use futures_util::{SinkExt, StreamExt};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    sync::mpsc,
    task::JoinSet,
    time::{MissedTickBehavior, interval, timeout},
};
use tokio_util::{
    codec::{Framed, LinesCodec, LinesCodecError},
    sync::CancellationToken,
};

use super::{ClientKey, Shared, call::Call, host};

const GREETING_TIME: Duration = Duration::from_secs(10);
const WRITE_TIME: Duration = Duration::from_secs(30);
const DIAGNOSIS_TIME: Duration = Duration::from_secs(30);
const MAX_OPEN_CALLS: usize = 64;

/// The client at the other end.
pub(super) struct Peer {
    pub connection: u64,
    pub key: ClientKey,
    pub caller: Caller,
    pub settings: Option<PathBuf>,
}

struct Wire<S>(Framed<S, LinesCodec>);

impl<S: AsyncRead + AsyncWrite + Unpin> Wire<S> {
    /// `Err` holds why a line is refused; `None` is the end of the connection.
    async fn receive(&mut self) -> Option<std::result::Result<ToService, String>> {
        Some(match self.0.next().await? {
            Ok(text) => serde_json::from_str(&text).map_err(|error| {
                // Not the parser's message, which can quote a password.
                format!("the line is not a request (at column {})", error.column())
            }),
            Err(LinesCodecError::MaxLineLengthExceeded) => {
                Err("the request is larger than 1 MiB".into())
            }
            Err(LinesCodecError::Io(error)) => Err(error.to_string()),
        })
    }

    async fn send(&mut self, message: &ToClient) -> Option<()> {
        timeout(WRITE_TIME, self.0.send(line(message).ok()?))
            .await
            .ok()?
            .ok()
    }

    async fn refuse<T>(&mut self, why: Option<String>) -> Option<T> {
        self.send(&ToClient::Refused(
            why.unwrap_or("that is out of turn".into()),
        ))
        .await;
        None
    }
}

pub(super) async fn serve(
    service: Arc<Shared>,
    stream: impl AsyncRead + AsyncWrite + Unpin,
    pid: Option<u32>,
) {
    service.connections.send_modify(|open| *open += 1);
    let mut wire = Wire(Framed::new(
        stream,
        LinesCodec::new_with_max_length(MAX_REQUEST_BYTES),
    ));
    let (outbox, outgoing) = mpsc::unbounded_channel();
    if let Ok(Some(peer)) = timeout(GREETING_TIME, greet(&service, &mut wire, outbox, pid)).await {
        let peer = Arc::new(peer);
        // A flow is under way between its steps too.
        let _busy = (peer.caller == Caller::Flow).then(|| service.busy.try_read());
        converse(&service, &peer, wire, outgoing).await;
        if peer.key != ClientKey::Person {
            service.memory.lock().forget_client(&peer.key);
        }
        service.recorder.forget(&peer.key);
    }
    service.connections.send_modify(|open| *open -= 1);
}

/// A client's version beside this service's.
#[derive(PartialEq, Eq)]
enum Age {
    Older,
    Same,
    Newer,
}

impl Age {
    fn of(version: &str) -> Self {
        let parsed = |text| semver::Version::parse(text).ok();
        match parsed(version).cmp(&parsed(RELEASE)) {
            Ordering::Less => Self::Older,
            Ordering::Equal => Self::Same,
            Ordering::Greater => Self::Newer,
        }
    }
}

impl Shared {
    /// A busy service goes on and serves the newer client too, which may have come to save the
    /// recording. A later client replaces it.
    fn retire_unless_busy(&self) {
        if let Ok(_idle) = self.busy.try_write()
            && !self.recorder.is_recording()
        {
            self.retire.cancel();
        }
    }
}

/// Tells an older client why it is not served.
async fn turn_away(
    wire: &mut Wire<impl AsyncRead + AsyncWrite + Unpin>,
    version: &str,
) -> Option<Peer> {
    let why = format!(
        "this program has deskhand {}, and the desktop service is the newer {RELEASE}. Start this program again, or update it",
        quote_unless_plain(version)
    );
    // That version takes a refusal for a hung service, and shows only the errors of calls.
    if version != "0.1.0" {
        return wire.refuse(Some(why)).await;
    }
    wire.send(&ToClient::Welcome).await?;
    loop {
        if let ToService::Call { id, .. } = wire.receive().await?.ok()? {
            let result = Box::new(Err(Error::failed(&why)));
            wire.send(&ToClient::Done { id, result }).await?;
        }
    }
}

async fn greet(
    service: &Shared,
    wire: &mut Wire<impl AsyncRead + AsyncWrite + Unpin>,
    outbox: mpsc::UnboundedSender<ToClient>,
    pid: Option<u32>,
) -> Option<Peer> {
    match wire.receive().await? {
        Ok(ToService::Hello {
            version,
            protocol,
            replace,
        }) => {
            let age = Age::of(&version);
            if replace && (age == Age::Newer || age == Age::Same && host::is_superseded()) {
                service.retire_unless_busy();
            }
            if service.retire.is_cancelled() {
                wire.send(&ToClient::Retiring).await;
                return None;
            } else if age == Age::Older && protocol < PROTOCOL {
                return turn_away(wire, &version).await;
            }
            wire.send(&ToClient::Welcome).await?;
        }
        other => return wire.refuse(other.err()).await,
    }
    let (caller, settings, attendant) = match wire.receive().await? {
        Ok(ToService::Introduce {
            caller,
            settings,
            attendant,
        }) => (caller, settings, attendant),
        other => return wire.refuse(other.err()).await,
    };
    let connection = service.supervisor.join(
        &caller,
        pid.map(|pid| (service.backend.windows.app_of_process(pid), pid)),
        outbox,
    );
    if let Some(attendant) = attendant {
        service.supervisor.attend(connection, attendant);
    }
    let key = match &caller {
        Caller::Person => ClientKey::Person,
        Caller::Agent {
            session: Some(session),
        } => ClientKey::Session(session.clone()),
        _ => ClientKey::Connection(connection),
    };
    Some(Peer {
        connection,
        key,
        caller,
        settings,
    })
}

async fn converse(
    service: &Arc<Shared>,
    peer: &Arc<Peer>,
    mut wire: Wire<impl AsyncRead + AsyncWrite + Unpin>,
    mut outgoing: mpsc::UnboundedReceiver<ToClient>,
) {
    let mut calls = JoinSet::new();
    let mut open: HashMap<tokio::task::Id, (u64, CancellationToken)> = HashMap::new();
    let mut heartbeat = interval(HEARTBEAT);
    heartbeat.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        let message = tokio::select! {
            () = service.retire.cancelled() => break,
            Some(event) = outgoing.recv() => event,
            _ = heartbeat.tick(), if !open.is_empty() => ToClient::Working,
            Some(finished) = calls.join_next_with_id() => {
                let (task, result) = finished.unwrap_or_else(|panic| {
                    let error = Error::failed(format!("deskhand has a bug, please report it: {panic}"));
                    (panic.id(), Err(error.with_outcome(Outcome::Unknown)))
                });
                let Some((id, _)) = open.remove(&task) else { continue };
                ToClient::Done { id, result: Box::new(result) }
            }
            received = wire.receive() => match received {
                None => break,
                Some(Ok(ToService::Call { id, .. })) if open.len() >= MAX_OPEN_CALLS => {
                    let error = Error::invalid(format!("{MAX_OPEN_CALLS} calls are open already; wait for their answers"));
                    ToClient::Done { id, result: Box::new(Err(error)) }
                }
                Some(Ok(ToService::Call { id, request })) => {
                    let stop = service.supervisor.stop_signal();
                    let task = calls.spawn(answer(service.clone(), peer.clone(), *request, stop.clone()));
                    open.insert(task.id(), (id, stop));
                    heartbeat.reset();
                    continue;
                }
                Some(Ok(ToService::Cancel { id })) => {
                    open.values().filter(|(call, _)| *call == id).for_each(|(_, stop)| stop.cancel());
                    continue;
                }
                Some(other) => {
                    wire.refuse::<()>(other.err()).await;
                    break;
                }
            },
        };
        if wire.send(&message).await.is_none() {
            break;
        }
    }
    drop(wire);
    service.supervisor.leave(peer.connection);
    // Calls are stopped and not dropped, so that each lets go of its keys.
    open.values().for_each(|(_, stop)| stop.cancel());
    while calls.join_next().await.is_some() {}
}

async fn answer(
    service: Arc<Shared>,
    peer: Arc<Peer>,
    request: Request,
    stop: CancellationToken,
) -> Result<Response> {
    let supervisor = &service.supervisor;
    match request {
        Request::Run(operation) => {
            let _busy = match operation.only_looks() {
                true => None,
                false => Some(service.busy.read().await),
            };
            if service.retire.is_cancelled() {
                return Err(Error::failed(
                    "the desktop service is being replaced; try again",
                ));
            }
            return Call::new(&service, &peer, stop)?
                .run(operation)
                .await
                .map(Response::Reply);
        }
        Request::Front => {
            return Call::new(&service, &peer, stop)?
                .front()
                .await
                .map(Response::Front);
        }
        Request::Installed => {
            let installed = service
                .backend
                .windows
                .installed(&Deadline::stoppable(DIAGNOSIS_TIME, stop))
                .await
                .map_err(crate::from_backend)?;
            return Ok(Response::Installed(installed));
        }
        Request::Diagnose => {
            let (backend, deadline) = (&service.backend, Deadline::stoppable(DIAGNOSIS_TIME, stop));
            let (display, trees) = tokio::join!(
                backend.windows.diagnose(&deadline),
                backend.accessibility.diagnose(&deadline)
            );
            return Ok(Response::Findings([display, trees].concat()));
        }
        Request::ReturnPointer => {
            let deadline = Deadline::stoppable(HANG_TIME, stop);
            let _queue = deadline
                .run(service.hands.lock())
                .await
                .map_err(crate::from_backend)?;
            service
                .backend
                .input
                .return_pointer(&deadline)
                .await
                .map_err(crate::from_backend)?;
        }
        Request::Recorder(request) => {
            return service
                .recorder
                .answer(&peer.key, request)
                .map(Response::Recorder);
        }
        Request::Attend(attendant) => supervisor.attend(peer.connection, attendant),
        Request::Answer { question, answer } => {
            if !supervisor.answer(peer.connection, question, answer) {
                return Err(Error::new(Code::Stale, "that question is no longer open"));
            }
        }
        Request::Typing(is_typing) => service.typing.report(is_typing),
        Request::SinceUserKey => {
            return Ok(Response::Since(service.backend.input.since_user_key()));
        }
        Request::Stop => supervisor.stop(),
        Request::Resume => supervisor.resume(),
    }
    Ok(Response::Done)
}
