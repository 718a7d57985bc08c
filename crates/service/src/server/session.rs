//! Serves one connection.

use std::{collections::HashMap, sync::Arc, time::Duration};

use deskhand_desktop::{
    Caller, Code, Error, Outcome, Result,
    protocol::{HEARTBEAT, MAX_REQUEST_BYTES, Request, Response, ToClient, ToService},
};
use deskhand_os::ipc::Lines;
use deskhand_platform::{Deadline, HANG_TIME};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    sync::mpsc,
    task::JoinSet,
    time::{MissedTickBehavior, interval, timeout},
};
use tokio_util::sync::CancellationToken;

use super::{Shared, call::Call, greeting::greet, recording};
use crate::peer::{ClientKey, Peer};

const GREETING_TIME: Duration = Duration::from_secs(10);
const WRITE_TIME: Duration = Duration::from_secs(30);
const DIAGNOSIS_TIME: Duration = Duration::from_secs(30);
const MAX_OPEN_CALLS: usize = 64;

pub(super) async fn serve(
    service: Arc<Shared>,
    stream: impl AsyncRead + AsyncWrite + Unpin,
    pid: Option<u32>,
) {
    service.connections.send_modify(|open| *open += 1);
    let mut wire = Lines::new(stream, MAX_REQUEST_BYTES);
    let (outbox, outgoing) = mpsc::unbounded_channel();
    if let Ok(Some(peer)) = timeout(GREETING_TIME, greet(&service, &mut wire, outbox, pid)).await {
        let peer = Arc::new(peer);
        // A flow is under way between its steps too.
        let _busy = (peer.caller == Caller::Flow).then(|| service.busy.try_read());
        converse(&service, &peer, wire, outgoing).await;
        if peer.key != ClientKey::Person {
            service.memory.forget_client(&peer.key);
        }
        service.recorder.forget(&peer.key);
    }
    service.connections.send_modify(|open| *open -= 1);
}

/// Runs calls and passes on events, until the connection or the service ends.
async fn converse(
    service: &Arc<Shared>,
    peer: &Arc<Peer>,
    mut wire: Lines<impl AsyncRead + AsyncWrite + Unpin>,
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
                    refuse::<()>(&mut wire, other.err().map(|error| error.to_string())).await;
                    break;
                }
            },
        };
        if send(&mut wire, &message).await.is_none() {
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
            let deadline = Deadline::stoppable(DIAGNOSIS_TIME, stop);
            return service
                .reader
                .installed(&deadline)
                .await
                .map(Response::Installed);
        }
        Request::Diagnose => {
            let deadline = Deadline::stoppable(DIAGNOSIS_TIME, stop);
            return Ok(Response::Findings(service.reader.diagnose(&deadline).await));
        }
        Request::ReturnPointer => {
            service
                .controls
                .return_pointer(&Deadline::stoppable(HANG_TIME, stop))
                .await?
        }
        Request::Recorder(request) => {
            return recording::answer(&service, &peer, request, stop)
                .await
                .map(Response::Recorder);
        }
        Request::Attend(attendant) => supervisor.attend(peer.connection, attendant),
        Request::Answer { question, answer } => {
            if !supervisor.answer(peer.connection, question, answer) {
                return Err(Error::new(Code::Stale, "that question is no longer open"));
            }
        }
        Request::Typing(is_typing) => supervisor.note_draft(is_typing),
        Request::SinceUserKey => {
            return Ok(Response::Since(service.reader.since_user_key()));
        }
        Request::Stop => supervisor.stop(),
        Request::Resume => supervisor.resume(),
    }
    Ok(Response::Done)
}

/// `None` if the client has gone, or does not read.
pub(super) async fn send(
    wire: &mut Lines<impl AsyncRead + AsyncWrite + Unpin>,
    message: &ToClient,
) -> Option<()> {
    timeout(WRITE_TIME, wire.send(message)).await.ok()?.ok()
}

/// Says why the connection ends. Without a reason, a message came that was not expected then.
pub(super) async fn refuse<T>(
    wire: &mut Lines<impl AsyncRead + AsyncWrite + Unpin>,
    why: Option<String>,
) -> Option<T> {
    let why = why.unwrap_or("that message was not expected now".into());
    send(wire, &ToClient::Refused(why)).await;
    None
}
