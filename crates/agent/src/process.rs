//! A child process that speaks on its standard streams, and all that it starts in turn.

use std::io;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use parking_lot::Mutex;
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio::task::JoinHandle;
use tokio::time::timeout;
use tokio_util::codec::{AnyDelimiterCodec, FramedRead};

use crate::text::one_line;

pub(crate) struct Process {
    child: Child,
    #[cfg(unix)]
    group: Option<rustix::process::Pid>,
    last_words: Arc<Mutex<String>>,
    listener: JoinHandle<()>,
}

impl Process {
    pub fn spawn(command: &mut Command) -> io::Result<(Self, ChildStdin, ChildStdout)> {
        // Ctrl-C in the terminal is then ours to handle, and its children can be ended with it.
        #[cfg(unix)]
        command.process_group(0);
        let (mut process, output) = Self::spawn_in_our_group(command.stdin(Stdio::piped()))?;
        #[cfg(unix)]
        if let Some(id) = process.child.id() {
            process.group = rustix::process::Pid::from_raw(id as i32);
        }
        let input = process.child.stdin.take().expect("it is piped");
        Ok((process, input, output))
    }

    /// Leaves its input as the command has it.
    pub fn spawn_in_our_group(command: &mut Command) -> io::Result<(Self, ChildStdout)> {
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.kill_on_drop(true).spawn()?;
        let output = child.stdout.take().expect("it is piped");
        let errors = child.stderr.take().expect("it is piped");
        let last_words = Arc::<Mutex<String>>::default();
        let listener = tokio::spawn(keep_last_words(errors, last_words.clone()));
        let process = Self {
            #[cfg(unix)]
            group: None,
            child,
            last_words,
            listener,
        };
        Ok((process, output))
    }

    pub async fn exited(&mut self) {
        let _ = self.child.wait().await;
    }

    /// How it ended and what it last complained of, once it has had a moment to end.
    pub async fn epitaph(&mut self) -> String {
        let moment = Duration::from_millis(500);
        let how = match timeout(moment, self.child.wait()).await {
            Ok(Ok(status)) => status.to_string(),
            _ => "it closed the connection".into(),
        };
        self.kill();
        let _ = timeout(moment, &mut self.listener).await;
        match self.last_words.lock().as_str() {
            "" => how,
            words => format!("{how}; {words}"),
        }
    }

    /// Call with its input closed, which is how both ACP and MCP ask a program to leave.
    pub async fn stop(mut self) {
        let _ = timeout(Duration::from_millis(700), self.child.wait()).await;
        #[cfg(unix)]
        if let Some(group) = self.group {
            let _ = rustix::process::kill_process_group(group, rustix::process::Signal::TERM);
        }
        let _ = timeout(Duration::from_secs(3), self.child.wait()).await;
    }

    /// An adapter's agent outlives it, and would go on acting with nobody watching.
    pub fn kill(&mut self) {
        #[cfg(unix)]
        if let Some(group) = self.group.take() {
            let _ = rustix::process::kill_process_group(group, rustix::process::Signal::KILL);
        }
        let _ = self.child.start_kill();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

/// Keeps the last line that speaks of an error, or else the last line.
async fn keep_last_words(errors: tokio::process::ChildStderr, last: Arc<Mutex<String>>) {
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
    // A child whose pipe is full or closed would hang or die.
    let _ = tokio::io::copy(lines.get_mut(), &mut tokio::io::sink()).await;
}
