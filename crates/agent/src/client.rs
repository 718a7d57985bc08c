//! A front end's handle on an agent host in another process.

use std::process::Stdio;

use deskhand_chat::{Code, Event, MAX_LINE_BYTES, Notice, Request};
use deskhand_os::ipc::{Lines, Malformed};
use tokio::process::Command;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};

/// Starts the host, and starts another for the next request after one has died. The host exits
/// once every clone is dropped.
#[derive(Clone)]
pub struct HostClient {
    requests: UnboundedSender<Request>,
}

impl HostClient {
    /// Starts `command`, which must run a host on its standard streams, and passes its events to
    /// `listener`. It must be called inside a Tokio runtime.
    pub fn start(
        command: impl Into<Command>,
        listener: impl Fn(Event) + Send + Sync + 'static,
    ) -> Self {
        let (requests, mut queue) = mpsc::unbounded_channel();
        let mut command = command.into();
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        tokio::spawn(async move {
            let mut first = None;
            while let Err(message) = run_host(&mut command, first, &mut queue, &listener).await {
                let remedy = "The conversation is saved. Ask again to carry on.";
                let notice = Notice::error(Code::HostGone, message, remedy);
                listener(Event::HostGone { notice });
                first = queue.recv().await;
                if first.is_none() {
                    break;
                }
            }
        });
        Self { requests }
    }

    /// Queues a request. Failures arrive as events.
    pub fn send(&self, request: Request) {
        // The receiving task lives as long as any sender.
        let _ = self.requests.send(request);
    }
}

/// Runs one host until the requests end. If it dies before that, the error says how.
async fn run_host(
    command: &mut Command,
    mut first: Option<Request>,
    queue: &mut UnboundedReceiver<Request>,
    listener: &(impl Fn(Event) + Sync),
) -> Result<(), String> {
    let spawned = command.spawn();
    let mut child = spawned.map_err(|error| format!("The agent host did not start: {error}."))?;
    let mut input = Lines::unlimited(child.stdin.take().expect("it is piped"));
    let output = child.stdout.take().expect("it is piped");
    let mut output = Lines::new(output, MAX_LINE_BYTES);
    let write = async {
        while let Some(request) = match first.take() {
            None => queue.recv().await,
            first => first,
        } {
            if input.send(&request).await.is_err() {
                // The host has died. Later requests wait for the next one.
                std::future::pending::<()>().await;
            }
        }
    };
    let read = async {
        while let Some(event) = output.receive().await {
            listener(event?);
        }
        Ok::<_, Malformed>(())
    };
    let read = tokio::select! {
        read = read => read,
        () = write => return Ok(()),
    };
    if read.is_err() {
        let _ = child.start_kill();
    }
    let status = child.wait().await;
    let status = status.map_or_else(|error| error.to_string(), |status| status.to_string());
    Err(format!("The agent host stopped ({status})."))
}
