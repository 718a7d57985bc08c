//! One agent process with one ACP session, which takes commands and sends events.

mod connection;
mod deletion;
mod dialogue;
mod listener;
mod models;
mod reports;
mod spawn;
mod tool_call;

use std::sync::Arc;

use deskhand_chat::{Choice, Code, Named, Notice, Outcome, PlanStep, ToolCall, random_id};
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};
use tokio::task::JoinHandle;
use tokio_util::sync::{CancellationToken, DropGuard};

pub(crate) use connection::Reply;
pub(crate) use deletion::{Deletion, delete};

use crate::config::{Agent, Config};
use dialogue::{Dialogue, Exit};
use reports::{Liveness, ReportSocket};
use spawn::Spawned;

pub(crate) enum Command {
    Prompt {
        blocks: Vec<String>,
        model: Option<String>,
    },
    /// Cancels the turn, and only then refuses these open questions. An agent that got the
    /// refusals first would go on to its next step.
    Cancel(Vec<Reply>),
}

pub(crate) enum SessionEvent {
    Progress(Option<String>),
    /// The session is ready for a prompt. If this comes a second time, a new session has replaced
    /// a lost one, and the prompt must be sent again.
    Started(Started),
    Login(Login),
    Text(String),
    Tool {
        id: String,
        call: ToolCall,
    },
    /// The agent has put this text into a password field.
    Password(String),
    Plan(Vec<PlanStep>),
    Notice(Notice),
    Question {
        title: String,
        detail: String,
        choices: Vec<Choice>,
        reply: Reply,
    },
    /// The prompt is over, and the session can take another.
    Finished(Outcome),
    /// The session is over.
    Failed(Notice),
}

#[derive(Clone)]
pub(crate) struct Started {
    /// The agent's own id for the session.
    pub upstream: String,
    pub model: Option<String>,
    pub models: Vec<Named>,
}

/// The key or login that the agent says it has.
#[derive(Clone, PartialEq)]
pub(crate) enum Login {
    Unknown,
    Missing,
    Present(String),
}

/// A running agent. Dropping this ends it.
pub(crate) struct Session {
    pub agent: Agent,
    pub config: Arc<Config>,
    /// Marks this session's calls in the desktop service.
    pub tag: String,
    pub events: UnboundedReceiver<SessionEvent>,
    pub servers: Liveness,
    commands: UnboundedSender<Command>,
    task: JoinHandle<()>,
    _stop: DropGuard,
}

impl Session {
    /// Starts the agent once `after` is done, and resumes `upstream` if the agent still has it.
    pub fn start(
        agent: Agent,
        config: Arc<Config>,
        upstream: Option<String>,
        after: Option<JoinHandle<()>>,
    ) -> Self {
        let (commands, inbox) = mpsc::unbounded_channel();
        let (outbox, events) = mpsc::unbounded_channel();
        let stop = CancellationToken::new();
        let (tag, servers) = (random_id(), Liveness::default());
        let task = Task {
            agent: agent.clone(),
            config: config.clone(),
            tag: tag.clone(),
            events: outbox,
            servers: servers.clone(),
            stop: stop.clone(),
        };
        let task = tokio::spawn(async move {
            if let Some(previous) = after {
                let _ = previous.await;
            }
            if let Err(notice) = task.run(upstream, inbox).await {
                task.emit(SessionEvent::Failed(notice));
            }
        });
        Self {
            agent,
            config,
            tag,
            events,
            servers,
            commands,
            task,
            _stop: stop.drop_guard(),
        }
    }

    pub fn send(&self, command: Command) {
        // If the session has ended, its events report that.
        let _ = self.commands.send(command);
    }

    /// Ends the agent. The handle is done when its processes are gone.
    pub fn stop(self) -> JoinHandle<()> {
        self.task
    }
}

struct Task {
    agent: Agent,
    config: Arc<Config>,
    tag: String,
    events: UnboundedSender<SessionEvent>,
    servers: Liveness,
    stop: CancellationToken,
}

impl Task {
    fn emit(&self, event: SessionEvent) {
        let _ = self.events.send(event);
    }

    async fn run(
        &self,
        upstream: Option<String>,
        commands: UnboundedReceiver<Command>,
    ) -> Result<(), Notice> {
        let label = &self.agent.label;
        let progress = |text| self.emit(SessionEvent::Progress(Some(text)));
        let words = spawn::command(&self.agent, &self.config, &progress);
        let Some(words) = self.stop.run_until_cancelled(words).await else {
            return Ok(());
        };
        let words = words?;
        self.emit(SessionEvent::Progress(Some(format!("Starting {label}"))));

        let reports = ReportSocket::bind()?;
        let spawned = Spawned::new(&self.agent, &self.config, &words, &self.tag, &reports);
        let Some(spawned) = self.stop.run_until_cancelled(spawned).await else {
            return Ok(());
        };
        let Spawned {
            mut process,
            input,
            output,
            launch,
        } = spawned?;

        let folder = self.config.agent_folder();
        let (sender, incoming) = mpsc::unbounded_channel();
        let serving = reports.serve(sender.clone(), &self.servers);
        let talk = connection::connect(input, output, sender, async |connection| {
            let dialogue = Dialogue::new(self, connection, incoming);
            dialogue.run(&launch, &folder, upstream, commands).await
        });
        let exit = tokio::select! {
            biased;
            never = serving => match never {},
            exit = talk => exit.unwrap_or(Exit::Closed),
            () = self.stop.cancelled() => Exit::Stopped,
            () = process.exited() => Exit::Closed,
        };
        match exit {
            Exit::Stopped => process.stop().await,
            Exit::Failed(notice) | Exit::Lost(notice) => {
                self.emit(SessionEvent::Failed(notice));
                process.stop().await;
            }
            Exit::Closed => {
                return Err(Notice::error(
                    Code::AgentCrashed,
                    format!(
                        "{label} stopped unexpectedly ({}).",
                        process.exit_reason().await
                    ),
                    "The conversation is saved, so ask again to carry on. If it happens again, run `deskhand doctor`.",
                ));
            }
        }
        Ok(())
    }
}
