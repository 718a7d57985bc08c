//! Checks for `deskhand doctor` that really run the thing, and spend no prompt.

use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;
use tokio::process::{ChildStdin, ChildStdout, Command};
use tokio::time::timeout;
use tokio_util::codec::{FramedRead, LinesCodec};

use crate::acp::process::Process;
use crate::acp::{Login, Session, SessionEvent};
use crate::adapter;
use crate::config::Config;
use crate::protocol::Notice;
use crate::text::one_line;

/// Claude Code may open a session before it knows whether it is logged in.
const LOGIN_DEADLINE: Duration = Duration::from_secs(10);
const SERVER_DEADLINE: Duration = Duration::from_secs(60);

/// Starts the agent and opens a session. It installs nothing, and cannot tell a key that the model
/// will refuse from a good one.
pub async fn agent(config: &Config, name: &str) -> Result<String, Notice> {
    let agent = config.agent(name)?;
    let label = &agent.label;
    if let Some(package) = agent.package()
        && !package.is_installed(&config.data)
    {
        package.interpreter(&package.folder(&config.data)).await?;
        return Ok(format!(
            "{label} is not checked: its adapter will be installed on first use, or by `deskhand setup download {}`",
            agent.name
        ));
    }
    let mut config = config.clone();
    config.reaches.clear();
    let mut session = Session::start(agent.clone(), Arc::new(config), None, None);
    let (mut started, mut login) = (false, Login::Unknown);
    let mut failure = None;
    while !started || (login == Login::Unknown && agent.builtin.is_some()) {
        match timeout(LOGIN_DEADLINE, session.events.recv()).await {
            Ok(Some(SessionEvent::Started(_))) => started = true,
            Ok(Some(SessionEvent::Login(known))) => login = known,
            Ok(Some(SessionEvent::Failed(notice))) => failure = Some(notice),
            Ok(None) => break,
            Err(_) if started => break,
            _ => {}
        }
    }
    let _ = session.stop().await;
    match (failure, login) {
        (Some(notice), _) => Err(notice),
        (None, Login::Missing) => Err(adapter::not_logged_in(&agent)),
        (None, Login::Present(login)) => Ok(format!("{label} opens a session ({login})")),
        (None, Login::Unknown) => Ok(format!("{label} opens a session")),
    }
}

/// What an MCP server showed of itself.
pub struct Probed {
    pub tools: Vec<String>,
    /// The text of the trial call's result.
    pub reply: String,
}

/// Starts an MCP server, lists its tools, and makes the trial call if there is one. The error is a
/// clause that says what went wrong.
pub async fn server(command: &mut Command, trial: Option<(&str, Value)>) -> Result<Probed, String> {
    let (mut process, input, output) = Process::spawn(command).map_err(|it| it.to_string())?;
    let lines = FramedRead::new(output, LinesCodec::new_with_max_length(16 << 20));
    let probe = Probe { input, lines }.run(trial);
    let result = match timeout(SERVER_DEADLINE, probe).await {
        Ok(Ok(probed)) => Ok(probed),
        Ok(Err(Some(why))) => Err(one_line(&why, 300)),
        Ok(Err(None)) => return Err(format!("it stopped ({})", process.epitaph().await)),
        Err(_) => Err("it did not answer for a minute".into()),
    };
    process.stop().await;
    result
}

/// Errors are the server's words, or none if it has gone.
struct Probe {
    input: ChildStdin,
    lines: FramedRead<ChildStdout, LinesCodec>,
}

impl Probe {
    async fn run(mut self, trial: Option<(&str, Value)>) -> Result<Probed, Option<String>> {
        let hello = json!({
            "protocolVersion": "2025-06-18",
            "capabilities": {},
            "clientInfo": {"name": "deskhand", "version": env!("CARGO_PKG_VERSION")},
        });
        self.call("initialize", hello).await?;
        self.send(json!({"method": "notifications/initialized"}))
            .await?;
        let list = self.call("tools/list", json!({})).await?;
        let tools = (list["tools"].as_array().into_iter().flatten())
            .filter_map(|tool| tool["name"].as_str().map(String::from))
            .collect();
        let mut reply = String::new();
        if let Some((name, arguments)) = trial {
            let params = json!({"name": name, "arguments": arguments});
            let result = self.call("tools/call", params).await?;
            reply = result["content"][0]["text"]
                .as_str()
                .unwrap_or_default()
                .into();
            if result["isError"] == true {
                return Err(Some(reply.trim_start_matches("### Error").into()));
            }
        }
        Ok(Probed { tools, reply })
    }

    async fn send(&mut self, mut message: Value) -> Result<(), Option<String>> {
        message["jsonrpc"] = "2.0".into();
        let line = format!("{message}\n");
        self.input.write_all(line.as_bytes()).await.or(Err(None))
    }

    async fn call(&mut self, method: &str, params: Value) -> Result<Value, Option<String>> {
        self.send(json!({"id": method, "method": method, "params": params}))
            .await?;
        while let Some(Ok(line)) = self.lines.next().await {
            let mut message: Value = serde_json::from_str(&line).unwrap_or_default();
            if message["id"] == method {
                return match message["error"]["message"].as_str() {
                    Some(why) => Err(Some(why.into())),
                    None => Ok(message["result"].take()),
                };
            }
        }
        Err(None)
    }
}
