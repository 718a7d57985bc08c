//! Running other people's MCP servers: for an agent, or to try one out. An error here is a clause
//! that says what went wrong.

use std::fs::File;
use std::path::Path;
use std::time::Duration;

use futures_util::StreamExt;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStdin, ChildStdout, Command};
use tokio::time::timeout;
use tokio_util::codec::{FramedRead, LinesCodec};

use crate::adapter::SERVER_START_SECONDS;
use crate::process::Process;
use crate::text::one_line;

const CALL_DEADLINE: Duration = Duration::from_secs(60);
const ALIVE: &str = "alive";
/// Claude Code hands its whole environment to every server.
const AGENT_KEYS: [&str; 5] = [
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "CLAUDE_CODE_OAUTH_TOKEN",
    "CODEX_API_KEY",
    "OPENAI_API_KEY",
];

/// A server's command, without the agent's keys.
pub fn command(program: impl AsRef<std::ffi::OsStr>) -> Command {
    let mut command = Command::new(program);
    for key in AGENT_KEYS {
        command.env_remove(key);
    }
    command
}

/// Tells the session that a server runs, until the result is dropped or this process dies.
pub fn sign_of_life(report: &Path) -> Option<File> {
    let file = File::create(report.with_extension(ALIVE)).ok()?;
    file.lock_shared().ok().map(|()| file)
}

/// Whether a server that once ran is gone. Codex never starts one again.
pub(crate) fn any_has_died(reports: &Path) -> bool {
    let files = std::fs::read_dir(reports).into_iter().flatten().flatten();
    files
        .map(|file| file.path())
        .filter(|path| path.extension().is_some_and(|it| it == ALIVE))
        .any(|path| File::open(path).is_ok_and(|file| file.try_lock().is_ok()))
}

/// Runs the server on this process's standard streams, and says why it ended.
pub async fn relay(command: &mut Command, report: Option<&Path>) -> String {
    let (mut process, output) = match Process::spawn_in_our_group(command) {
        Ok(started) => started,
        Err(error) => return not_started(command, &error),
    };
    let mut output = BufReader::new(output);
    // Sooner than the agent would give up, which it does without a word.
    let seconds = SERVER_START_SECONDS - 5;
    let Ok(first) = timeout(Duration::from_secs(seconds), output.fill_buf()).await else {
        return format!("it did not answer for {seconds} seconds");
    };
    let answered = first.is_ok_and(|bytes| !bytes.is_empty());
    let _alive = report.filter(|_| answered).and_then(sign_of_life);
    let _ = tokio::io::copy_buf(&mut output, &mut tokio::io::stdout()).await;
    format!("it stopped ({})", process.epitaph().await)
}

fn not_started(command: &Command, error: &std::io::Error) -> String {
    let program = command.as_std().get_program();
    format!("{program:?} cannot be run ({error})")
}

/// Just enough of an MCP client to see that a server works.
pub struct Probe {
    process: Process,
    input: ChildStdin,
    lines: FramedRead<ChildStdout, LinesCodec>,
}

impl Probe {
    pub async fn start(command: &mut Command) -> Result<Self, String> {
        let (process, input, output) =
            Process::spawn(command).map_err(|error| not_started(command, &error))?;
        let lines = FramedRead::new(output, LinesCodec::new_with_max_length(16 << 20));
        let mut probe = Self {
            process,
            input,
            lines,
        };
        let hello = json!({
            "protocolVersion": "2025-06-18",
            "capabilities": {},
            "clientInfo": {"name": "deskhand", "version": env!("CARGO_PKG_VERSION")},
        });
        probe.request("initialize", hello).await?;
        (probe.send(json!({"method": "notifications/initialized"}))).await;
        Ok(probe)
    }

    /// Starts the server, counts its tools and stops it.
    pub async fn count_tools(command: &mut Command) -> Result<usize, String> {
        let mut probe = Self::start(command).await?;
        let list = probe.request("tools/list", json!({})).await;
        probe.stop().await;
        Ok(list?["tools"].as_array().map_or(0, Vec::len))
    }

    /// Starts the server, makes one [`call`](Self::call) and stops it.
    pub async fn call_once(
        command: &mut Command,
        tool: &str,
        arguments: Value,
    ) -> Result<String, String> {
        let mut probe = Self::start(command).await?;
        let result = probe.call(tool, arguments).await;
        probe.stop().await;
        result
    }

    /// The text of the result, or all the text of the tool's error.
    pub async fn call(&mut self, tool: &str, arguments: Value) -> Result<String, String> {
        let params = json!({"name": tool, "arguments": arguments});
        let result = self.request("tools/call", params).await?;
        let text = result["content"][0]["text"].as_str().unwrap_or_default();
        match result["isError"].as_bool() {
            Some(true) => Err(text.into()),
            _ => Ok(text.into()),
        }
    }

    pub async fn stop(self) {
        drop(self.input);
        self.process.stop().await;
    }

    async fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        // A server that has gone shows in the reading.
        let _ = self
            .input
            .write_all(format!("{message}\n").as_bytes())
            .await;
    }

    async fn request(&mut self, method: &str, params: Value) -> Result<Value, String> {
        let exchange = async {
            (self.send(json!({"id": method, "method": method, "params": params}))).await;
            while let Some(Ok(line)) = self.lines.next().await {
                let mut message: Value = serde_json::from_str(&line).unwrap_or_default();
                if message["id"] == method {
                    return match message["error"]["message"].as_str() {
                        Some(why) => Err(one_line(why, 300)),
                        None => Ok(message["result"].take()),
                    };
                }
            }
            Err(format!("it stopped ({})", self.process.epitaph().await))
        };
        let late = |_| Err("it did not answer for a minute".into());
        timeout(CALL_DEADLINE, exchange).await.unwrap_or_else(late)
    }
}
