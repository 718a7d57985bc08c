//! The ACP exchange with a running agent: opening a session, then a prompt at a time.

use std::path::Path;
use std::time::Duration;

use deskhand_chat::{Code, Notice, Outcome};
use serde_json::{Value, json};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::{Instant, sleep_until, timeout};

use super::connection::{Connection, Failure, Incoming};
use super::listener::Listener;
use super::models::Models;
use super::{Command, Login, SessionEvent, Started, Task};
use crate::adapter::{self, Launch};
use crate::prompt;
use crate::text::one_line;

/// The deadline for everything but a prompt, which takes as long as the task does and can be cancelled.
pub(super) const REQUEST_DEADLINE: Duration = Duration::from_secs(60);
const CANCEL_DEADLINE: Duration = Duration::from_secs(5);

/// Why the exchange ended.
pub(super) enum Exit {
    /// We asked for that.
    Stopped,
    /// The agent closed the connection.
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
    /// The parameters for a new session, kept until the resumed one has answered a prompt.
    fallback: Option<Value>,
    /// The instructions to send with the first prompt, if the agent takes no system prompt.
    instructions: Option<String>,
    /// The title to set with the first prompt. Any sooner, and the agent would save an unused session.
    title: Option<&'static str>,
    models: Models,
}

impl<'a> Dialogue<'a> {
    pub fn new(
        task: &'a Task,
        connection: Connection,
        incoming: UnboundedReceiver<Incoming>,
    ) -> Self {
        Self {
            task,
            connection,
            incoming,
            listener: Listener::new(task),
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
    ) -> Exit {
        if let Err(exit) = self.open(launch, folder, upstream).await {
            return exit;
        }
        loop {
            let command = tokio::select! {
                biased;
                Some(message) = self.incoming.recv() => {
                    self.listener.between_turns(message);
                    continue;
                }
                command = commands.recv() => command,
            };
            match command {
                Some(Command::Prompt { blocks, model }) => {
                    let outcome = self.turn(blocks, model, &mut commands).await;
                    match (outcome, self.fallback.take()) {
                        (Ok(outcome), _) => self.task.emit(SessionEvent::Finished(outcome)),
                        (Err(Exit::Lost(_)), Some(params)) => {
                            if let Err(exit) = self.begin(launch, params).await {
                                return exit;
                            }
                        }
                        (Err(exit), _) => return exit,
                    }
                }
                Some(Command::Cancel(_)) => {}
                None => return Exit::Stopped,
            }
        }
    }

    async fn open(
        &mut self,
        launch: &Launch,
        folder: &Path,
        upstream: Option<String>,
    ) -> Result<(), Exit> {
        let hello = hello(&json!({"session": {"notices": {}}}));
        let hello = self.require("initialize", hello).await?;
        let can = &hello["agentCapabilities"];

        let mut params = json!({
            "cwd": folder.to_string_lossy(),
            "mcpServers": launch.servers,
            "_meta": launch.meta,
        });
        let instructions = prompt::instructions(&self.task.config.servers);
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

    async fn begin(&mut self, launch: &Launch, params: Value) -> Result<(), Exit> {
        let session = self.require("session/new", params).await?;
        let id = session["sessionId"].as_str();
        self.upstream = id
            .ok_or_else(|| self.refusal("it named no session"))?
            .into();
        self.adopt(launch, &session).await
    }

    async fn adopt(&mut self, launch: &Launch, session: &Value) -> Result<(), Exit> {
        (self.models, self.title) = (Models::of(session), launch.title);
        if let Some(mode) = launch.mode {
            let params = json!({"sessionId": self.upstream, "modeId": mode});
            self.require("session/set_mode", params).await?;
        }
        self.drain_backlog();
        self.task.emit(SessionEvent::Started(Started {
            upstream: self.upstream.clone(),
            model: self.models.default.clone(),
            models: self.models.all.clone(),
        }));
        Ok(())
    }

    async fn turn(
        &mut self,
        blocks: Vec<String>,
        model: Option<String>,
        commands: &mut UnboundedReceiver<Command>,
    ) -> Result<Outcome, Exit> {
        self.choose_model(model).await?;
        if let Some(title) = self.title.take() {
            let params = json!({"sessionId": self.upstream, "title": title});
            // A session that is lost refuses this, and the prompt then finds that out.
            let _ = self.request("session/set_title", params).await?;
        }
        self.drain_backlog();
        self.listener.begin_turn();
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
                    return Err(Exit::Failed(Notice::info(Code::AgentEnded, message)));
                }
                Some(message) = self.incoming.recv() => self.listener.during_turn(message)?,
                response = &mut response => break response,
            }
        };
        while let Ok(message) = self.incoming.try_recv() {
            self.listener.during_turn(message)?;
        }
        let response = response.map_err(|failure| self.exit(failure))?;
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
            Code::Unfinished,
            format!("{} {why}.", self.task.agent.label),
            "Ask it to continue, or put the request another way.",
        )));
        Ok(Outcome::Failed)
    }

    /// Selects the model. A refusal ends the session, since it may not have had its recap yet.
    async fn choose_model(&mut self, model: Option<String>) -> Result<(), Exit> {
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
        Err(Exit::Failed(Notice::error(
            Code::UnknownModel,
            format!("{} has no model {wanted:?}.", self.task.agent.label),
            match ids.as_slice() {
                [] => "It offers no choice of model, so name none.".into(),
                ids => format!("Choose one of {}.", ids.join(", ")),
            },
        )))
    }

    /// Sends a request. The inner error is the agent's refusal, after which the dialogue can go on.
    async fn request(&self, method: &str, params: Value) -> Result<Result<Value, String>, Exit> {
        match timeout(REQUEST_DEADLINE, self.connection.request(method, params)).await {
            Ok(Ok(value)) => Ok(Ok(value)),
            Ok(Err(Failure::Refused(why) | Failure::NotFound(why))) => Ok(Err(why)),
            Ok(Err(Failure::AuthRequired)) => {
                Err(Exit::Failed(adapter::not_logged_in(&self.task.agent)))
            }
            Ok(Err(Failure::Closed)) => Err(Exit::Closed),
            Err(_) => Err(Exit::Failed(Notice::error(
                Code::AgentUnresponsive,
                format!("{} did not answer for a minute.", self.task.agent.label),
                "Try again. If it is your own agent, check that its command speaks ACP.",
            ))),
        }
    }

    async fn require(&self, method: &str, params: Value) -> Result<Value, Exit> {
        (self.request(method, params).await?).map_err(|why| self.refusal(&why))
    }

    fn drain_backlog(&mut self) {
        while let Ok(message) = self.incoming.try_recv() {
            self.listener.between_turns(message);
        }
    }

    fn exit(&self, failure: Failure) -> Exit {
        let agent = &self.task.agent;
        match (failure, &self.listener.login) {
            (Failure::Closed, _) => Exit::Closed,
            (Failure::Refused(why) | Failure::NotFound(why), _) => self.refusal(&why),
            (Failure::AuthRequired, Login::Present(_)) => Exit::Failed(adapter::key_refused(agent)),
            (Failure::AuthRequired, _) => Exit::Failed(adapter::not_logged_in(agent)),
        }
    }

    fn refusal(&self, why: &str) -> Exit {
        let why = why
            .trim_start_matches("Internal error: ")
            .trim_end_matches('.');
        let exit = match why.contains("thread not found") {
            true => Exit::Lost,
            false => Exit::Failed,
        };
        exit(Notice::error(
            Code::AgentFailed,
            format!("{} failed: {why}.", self.task.agent.label),
            "Ask again to carry on. If it happens again, run `deskhand doctor`.",
        ))
    }
}

/// Builds the parameters of `initialize`.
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
