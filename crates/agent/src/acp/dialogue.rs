//! The ACP exchange with a running agent: opening a session, then a prompt at a time.

use std::path::Path;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use super::connection::{Connection, Failure, Incoming};
use super::listener::Listener;
use super::models::Models;
use super::{Command, Login, SessionEvent, Started, Task, UNKNOWN_MODEL};
use crate::adapter::{self, Launch};
use crate::prompt;
use crate::protocol::{Notice, Outcome};
use crate::text::one_line;

/// For everything but a prompt, which takes as long as the task does and can be cancelled.
pub(super) const REQUEST_DEADLINE: Duration = Duration::from_secs(60);
const CANCEL_DEADLINE: Duration = Duration::from_secs(5);

pub(super) enum Ending {
    Dismissed,
    Closed,
    Failed(Notice),
    /// Codex resumes a session whose transcript is gone, and says so only at the first prompt.
    Lost(Notice),
}

pub(super) struct Dialogue<'a> {
    task: &'a Task,
    connection: Connection,
    incoming: UnboundedReceiver<Incoming>,
    listener: Listener<'a>,
    upstream: String,
    /// The parameters for a new session, while a resumed one has yet to prove itself.
    fallback: Option<Value>,
    /// For an agent that takes no system prompt, to go with the first prompt.
    instructions: Option<String>,
    /// Set with the first prompt, so that a session that gets none leaves no trace with the agent.
    title: Option<&'static str>,
    models: Models,
}

impl<'a> Dialogue<'a> {
    pub fn new(
        task: &'a Task,
        connection: Connection,
        incoming: UnboundedReceiver<Incoming>,
        reports: &'a Path,
    ) -> Self {
        Self {
            task,
            connection,
            incoming,
            listener: Listener::new(task, reports),
            upstream: String::new(),
            fallback: None,
            instructions: None,
            title: None,
            models: Models::default(),
        }
    }

    pub async fn run(
        mut self,
        launch: &Launch,
        folder: &Path,
        upstream: Option<String>,
        mut commands: UnboundedReceiver<Command>,
    ) -> Ending {
        if let Err(ending) = self.open(launch, folder, upstream).await {
            return ending;
        }
        loop {
            let command = tokio::select! {
                biased;
                Some(message) = self.incoming.recv() => {
                    self.listener.overhear(&message);
                    continue;
                }
                command = commands.recv() => command,
            };
            match command {
                Some(Command::Prompt { blocks, model }) => {
                    let outcome = self.turn(blocks, model, &mut commands).await;
                    match (outcome, self.fallback.take()) {
                        (Ok(outcome), _) => self.task.emit(SessionEvent::Finished(outcome)),
                        (Err(Ending::Lost(_)), Some(params)) => {
                            if let Err(ending) = self.begin(launch, params).await {
                                return ending;
                            }
                        }
                        (Err(ending), _) => return ending,
                    }
                }
                Some(Command::Cancel(_)) => {}
                None => return Ending::Dismissed,
            }
        }
    }

    async fn open(
        &mut self,
        launch: &Launch,
        folder: &Path,
        upstream: Option<String>,
    ) -> Result<(), Ending> {
        let hello = hello(&json!({"session": {"notices": {}}}));
        let hello = self.require("initialize", hello).await?;
        let can = &hello["agentCapabilities"];

        let mut params = json!({
            "cwd": folder.to_string_lossy(),
            "mcpServers": launch.servers,
            "_meta": launch.meta,
        });
        let instructions = prompt::instructions(&self.task.config.reaches);
        if can["sessionCapabilities"]["systemPrompt"].is_object() {
            params["systemPrompt"] = json!({"mode": "append", "content": [text(&instructions)]});
        } else {
            self.instructions = Some(instructions);
        }

        let method = if can["sessionCapabilities"]["resume"].is_object() {
            Some("session/resume")
        } else {
            (can["loadSession"] == true).then_some("session/load")
        };
        if let (Some(method), Some(upstream)) = (method, upstream) {
            let mut resume = params.clone();
            resume["sessionId"] = upstream.as_str().into();
            match self.request(method, resume).await? {
                Ok(session) => {
                    (self.upstream, self.fallback) = (upstream, Some(params));
                    return self.adopt(launch, &session).await;
                }
                // Agents disagree on how to say that they have lost a session.
                Err(why) => tracing::debug!("not resumed: {why}"),
            }
        }
        self.begin(launch, params).await
    }

    async fn begin(&mut self, launch: &Launch, params: Value) -> Result<(), Ending> {
        let session = self.require("session/new", params).await?;
        let id = session["sessionId"].as_str();
        self.upstream = id
            .ok_or_else(|| self.refusal("it named no session"))?
            .into();
        self.adopt(launch, &session).await
    }

    async fn adopt(&mut self, launch: &Launch, session: &Value) -> Result<(), Ending> {
        (self.models, self.title) = (Models::of(session), launch.title);
        if let Some(mode) = launch.mode {
            let params = json!({"sessionId": self.upstream, "modeId": mode});
            self.require("session/set_mode", params).await?;
        }
        self.overhear_backlog();
        self.task.emit(SessionEvent::Started(Started {
            upstream: self.upstream.clone(),
            model: self.models.default.clone(),
            models: self.models.all.clone(),
            reports: self.listener.reports.into(),
        }));
        Ok(())
    }

    async fn turn(
        &mut self,
        blocks: Vec<String>,
        model: Option<String>,
        commands: &mut UnboundedReceiver<Command>,
    ) -> Result<Outcome, Ending> {
        self.choose_model(model).await?;
        if let Some(title) = self.title.take() {
            let params = json!({"sessionId": self.upstream, "title": title});
            // A session that is lost refuses this, and the prompt then finds that out.
            let _ = self.request("session/set_title", params).await?;
        }
        self.overhear_backlog();
        self.listener.calls.clear();
        self.listener.failure = None;
        let blocks = self.instructions.take().into_iter().chain(blocks);
        let blocks: Vec<_> = blocks.map(|block| text(&block)).collect();
        let connection = self.connection.clone();
        let params = json!({"sessionId": self.upstream, "prompt": blocks});
        let mut response = std::pin::pin!(connection.request("session/prompt", params));
        let mut give_up = None;
        let response = loop {
            tokio::select! {
                biased;
                Some(Command::Cancel(questions)) = commands.recv(), if give_up.is_none() => {
                    connection.notify("session/cancel", json!({"sessionId": self.upstream}));
                    drop(questions);
                    give_up = Some(Instant::now() + CANCEL_DEADLINE);
                }
                () = sleep_until(give_up.unwrap_or_else(Instant::now)), if give_up.is_some() => {
                    let label = &self.task.agent.label;
                    let message = format!("{label} did not stop when asked, so it was ended.");
                    return Err(Ending::Failed(Notice::info("agent_ended", message)));
                }
                Some(message) = self.incoming.recv() => self.listener.hear(message)?,
                response = &mut response => break response,
                () = sleep(Duration::from_secs(1)), if !self.task.config.reaches.is_empty() => {
                    self.listener.report_reaches();
                }
            }
        };
        while let Ok(message) = self.incoming.try_recv() {
            self.listener.hear(message)?;
        }
        self.listener.report_reaches();
        let response = response.map_err(|failure| self.ending(failure))?;
        let why = match response["stopReason"].as_str() {
            Some("cancelled") => return Ok(Outcome::Cancelled),
            Some("max_tokens" | "max_turn_requests") => "reached its limit for one turn",
            Some("refusal") => "declined to go on",
            _ => {
                return match self.listener.failure.as_deref() {
                    None => Ok(Outcome::Done),
                    Some("") => Err(self.refusal("its model gave an error")),
                    Some(why) => Err(self.refusal(&one_line(why, 500))),
                };
            }
        };
        self.task.emit(SessionEvent::Notice(Notice::error(
            "unfinished",
            format!("{} {why}.", self.task.agent.label),
            "Ask it to continue, or put the request another way.",
        )));
        Ok(Outcome::Failed)
    }

    /// A refusal ends the session, which may not yet have been told the conversation so far.
    async fn choose_model(&mut self, model: Option<String>) -> Result<(), Ending> {
        let wanted = model.or_else(|| self.models.default.clone());
        let Some(wanted) = wanted.filter(|it| Some(it) != self.models.current.as_ref()) else {
            return Ok(());
        };
        let (session, option) = (&self.upstream, &self.models.option);
        let (method, params) = match option {
            Some(option) => (
                "session/set_config_option",
                json!({"sessionId": session, "configId": option, "value": wanted}),
            ),
            None => (
                "session/set_model",
                json!({"sessionId": session, "modelId": wanted}),
            ),
        };
        if self.request(method, params).await?.is_ok() {
            self.models.current = Some(wanted);
            return Ok(());
        }
        let ids: Vec<_> = self.models.all.iter().map(|it| it.id.as_str()).collect();
        Err(Ending::Failed(Notice::error(
            UNKNOWN_MODEL,
            format!("{} has no model {wanted:?}.", self.task.agent.label),
            match ids.as_slice() {
                [] => "It offers no choice of model, so name none.".into(),
                ids => format!("Choose one of {}.", ids.join(", ")),
            },
        )))
    }

    /// The inner error is the agent's refusal, after which the dialogue can go on.
    async fn request(&self, method: &str, params: Value) -> Result<Result<Value, String>, Ending> {
        match timeout(REQUEST_DEADLINE, self.connection.request(method, params)).await {
            Ok(Ok(value)) => Ok(Ok(value)),
            Ok(Err(Failure::Refused(why) | Failure::NotFound(why))) => Ok(Err(why)),
            Ok(Err(Failure::AuthRequired)) => {
                Err(Ending::Failed(adapter::not_logged_in(&self.task.agent)))
            }
            Ok(Err(Failure::Closed)) => Err(Ending::Closed),
            Err(_) => Err(Ending::Failed(Notice::error(
                "agent_unresponsive",
                format!("{} did not answer for a minute.", self.task.agent.label),
                "Try again. If it is your own agent, check that its command speaks ACP.",
            ))),
        }
    }

    async fn require(&self, method: &str, params: Value) -> Result<Value, Ending> {
        (self.request(method, params).await?).map_err(|why| self.refusal(&why))
    }

    fn overhear_backlog(&mut self) {
        while let Ok(message) = self.incoming.try_recv() {
            self.listener.overhear(&message);
        }
    }

    fn ending(&self, failure: Failure) -> Ending {
        let agent = &self.task.agent;
        match (failure, &self.listener.login) {
            (Failure::Closed, _) => Ending::Closed,
            (Failure::Refused(why) | Failure::NotFound(why), _) => self.refusal(&why),
            (Failure::AuthRequired, Login::Present(_)) => {
                Ending::Failed(adapter::key_refused(agent))
            }
            (Failure::AuthRequired, _) => Ending::Failed(adapter::not_logged_in(agent)),
        }
    }

    fn refusal(&self, why: &str) -> Ending {
        let why = why
            .trim_start_matches("Internal error: ")
            .trim_end_matches('.');
        let ending = match why.contains("thread not found") {
            true => Ending::Lost,
            false => Ending::Failed,
        };
        ending(Notice::error(
            "agent_failed",
            format!("{} failed: {why}.", self.task.agent.label),
            "Ask again to carry on. If it happens again, run `deskhand doctor`.",
        ))
    }
}

/// The parameters of `initialize`.
pub(super) fn hello(capabilities: &Value) -> Value {
    json!({
        "protocolVersion": 1,
        "clientInfo": {"name": "deskhand", "version": env!("CARGO_PKG_VERSION")},
        "clientCapabilities": capabilities,
    })
}

fn text(text: &str) -> Value {
    json!({"type": "text", "text": text})
}
