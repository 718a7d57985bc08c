//! A child process that speaks a protocol on its standard streams.

use std::io;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use deskhand_os::children::Child;
use futures_util::StreamExt;
use parking_lot::Mutex;
use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::task::JoinHandle;
use tokio::time::timeout;
use tokio_util::codec::{AnyDelimiterCodec, FramedRead};

use crate::text::one_line;

/// Dropping it kills the process.
pub(crate) struct Process {
    child: Child,
    last_error: Arc<Mutex<String>>,
    error_reader: JoinHandle<()>,
}

impl Process {
    /// Starts a process in a group of its own. An adapter's agent would otherwise outlive the
    /// adapter, and go on acting with nobody watching.
    pub fn spawn(mut command: Command) -> io::Result<(Self, ChildStdin, ChildStdout)> {
        command.stdin(Stdio::piped());
        let (mut process, output) = Self::start(command, Child::spawn_group)?;
        let input = process.child.take_stdin().expect("it is piped");
        Ok((process, input, output))
    }

    /// Starts a process that reads our standard input, and ends with our process group.
    pub fn spawn_on_our_input(command: Command) -> io::Result<(Self, ChildStdout)> {
        Self::start(command, Child::spawn)
    }

    fn start(
        mut command: Command,
        spawn: fn(Command) -> io::Result<Child>,
    ) -> io::Result<(Self, ChildStdout)> {
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = spawn(command)?;
        let output = child.take_stdout().expect("it is piped");
        let errors = child.take_stderr().expect("it is piped");
        let last_error = Arc::<Mutex<String>>::default();
        let error_reader = tokio::spawn(keep_last_error(errors, last_error.clone()));
        let process = Self {
            child,
            last_error,
            error_reader,
        };
        Ok((process, output))
    }

    pub async fn exited(&mut self) {
        let _ = self.child.wait().await;
    }

    /// Gives the process a moment to end, kills it, and returns its exit status and last error.
    pub async fn exit_reason(&mut self) -> String {
        let moment = Duration::from_millis(500);
        let how = match timeout(moment, self.child.wait()).await {
            Ok(Ok(status)) => status.to_string(),
            _ => "it closed the connection".into(),
        };
        self.child.kill();
        let _ = timeout(moment, &mut self.error_reader).await;
        match self.last_error.lock().as_str() {
            "" => how,
            error => format!("{how}; {error}"),
        }
    }

    /// Ends the process gently. Close its input first, which is how ACP and MCP ask for that.
    pub async fn stop(mut self) {
        let _ = timeout(Duration::from_millis(700), self.child.wait()).await;
        self.child.terminate();
        let _ = timeout(Duration::from_secs(3), self.child.wait()).await;
    }
}

/// Keeps the last line that speaks of an error, or else the last line.
async fn keep_last_error(errors: ChildStderr, last: Arc<Mutex<String>>) {
    let codec = AnyDelimiterCodec::new_with_max_length(b"\n".into(), Vec::new(), 1 << 20);
    let mut lines = FramedRead::new(errors, codec);
    let is_error = |line: &str| line.to_lowercase().contains("error");
    while let Some(Ok(line)) = lines.next().await {
        let line = one_line(&String::from_utf8_lossy(&line), 300);
        tracing::debug!("child: {line}");
        let mut last = last.lock();
        if !line.is_empty() && (is_error(&line) || !is_error(&last)) {
            *last = line;
        }
    }
    // Keep reading, since a child whose pipe is full or closed would hang or die.
    let _ = tokio::io::copy(lines.get_mut(), &mut tokio::io::sink()).await;
}
