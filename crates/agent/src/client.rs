//! A front end's handle on an agent host in another process. It needs no async runtime.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{ChildStdout, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;

use crate::protocol::{Event, MAX_LINE_BYTES, Notice, Request};

type Listener = Arc<dyn Fn(Event) + Send + Sync>;

/// Starts the host, and starts another for the next request after one has died. The host exits
/// once every clone is dropped.
#[derive(Clone)]
pub struct HostClient {
    requests: mpsc::Sender<Request>,
}

impl HostClient {
    /// `command` runs a host on its standard streams. `listener` is called on another thread.
    pub fn start(mut command: Command, listener: impl Fn(Event) + Send + Sync + 'static) -> Self {
        let listener: Listener = Arc::new(listener);
        let (requests, inbox) = mpsc::channel::<Request>();
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        thread::spawn(move || {
            let mut host = Process::spawn(&mut command, &listener);
            for request in inbox {
                if !host.as_mut().is_some_and(|host| host.send(&request)) {
                    host = Process::spawn(&mut command, &listener);
                    host.as_mut().map(|host| host.send(&request));
                }
            }
        });
        Self { requests }
    }

    /// Never blocks. Failures arrive as events.
    pub fn send(&self, request: Request) {
        // The receiving thread lives as long as any sender.
        let _ = self.requests.send(request);
    }
}

struct Process {
    input: std::process::ChildStdin,
    wanted: Arc<AtomicBool>,
}

impl Process {
    fn spawn(command: &mut Command, listener: &Listener) -> Option<Self> {
        let mut child = command
            .spawn()
            .map_err(|error| listener(gone(format!("The agent host did not start: {error}."))))
            .ok()?;
        let (input, output) = (child.stdin.take()?, child.stdout.take()?);
        let wanted = Arc::new(AtomicBool::new(true));
        let (listener, still_wanted) = (listener.clone(), wanted.clone());
        thread::spawn(move || {
            if forward(output, &listener).is_err() {
                let _ = child.kill();
            }
            let status = child
                .wait()
                .map_or_else(|e| e.to_string(), |s| s.to_string());
            if still_wanted.load(Ordering::Relaxed) {
                listener(gone(format!("The agent host stopped ({status}).")));
            }
        });
        Some(Self { input, wanted })
    }

    fn send(&mut self, request: &Request) -> bool {
        let mut line = serde_json::to_vec(request).expect("requests are plain data");
        line.push(b'\n');
        let sent = self.input.write_all(&line).is_ok();
        if !sent {
            // It died by itself, so dropping it must not silence the report.
            self.wanted = Arc::default();
        }
        sent
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.wanted.store(false, Ordering::Relaxed);
    }
}

fn forward(output: ChildStdout, listener: &Listener) -> io::Result<()> {
    let mut output = BufReader::new(output);
    loop {
        let mut line = Vec::new();
        let mut limited = output.by_ref().take(MAX_LINE_BYTES as u64);
        if limited.read_until(b'\n', &mut line)? == 0 {
            return Ok(());
        }
        listener(serde_json::from_slice(&line)?);
    }
}

fn gone(message: String) -> Event {
    let remedy = "The conversation is saved. Ask again to carry on.";
    Event::HostGone {
        notice: Notice::error("host_gone", message, remedy),
    }
}
