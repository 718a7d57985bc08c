//! One agent process with one ACP session, driven by commands and heard through events.

mod connection;
mod deletion;
mod dialogue;
mod listener;
mod models;
mod spawn;
mod tool_call;

use std::path::PathBuf;
use std::sync::Arc;

use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};
use tokio::task::JoinHandle;
use tokio_util::sync::{CancellationToken, DropGuard};

pub(crate) use connection::Reply;
pub(crate) use deletion::{Deletion, delete};

use crate::config::{Agent, Config};
use crate::protocol::{Choice, Named, Notice, Outcome, PlanStep, ToolCall, random_name};
use dialogue::{Dialogue, Ending};
use spawn::Spawned;

/// The code of the failure when the agent does not have the model that was chosen.
pub(crate) const UNKNOWN_MODEL: &str = "unknown_model";

pub(crate) enum Command {
    Prompt {
        blocks: Vec<String>,
        model: Option<String>,
    },
    /// With the open questions. An agent that had their refusal first would go on to its next step.
    Cancel(Vec<Reply>),
}

pub(crate) enum SessionEvent {
    Progress(Option<String>),
    /// Always before any prompt is taken up. If it comes again, a new session has replaced one that
    /// turned out to be lost, and the prompt must be sent again.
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
    Permission {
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
    /// The folder in which its MCP servers report.
    pub reports: PathBuf,
}

/// The key or login that the agent says it has.
#[derive(Clone, PartialEq)]
pub(crate) enum Login {
    Unknown,
    Missing,
    Present(String),
}

/// Dropping it ends the agent.
pub(crate) struct Session {
    pub agent: Agent,
    pub config: Arc<Config>,
    /// Marks this session's calls in the desktop service.
    pub tag: String,
    pub events: UnboundedReceiver<SessionEvent>,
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
        let tag = random_name();
        let task = Task {
            agent: agent.clone(),
            config: config.clone(),
            tag: tag.clone(),
            events: outbox,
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
            commands,
            task,
            _stop: stop.drop_guard(),
        }
    }

    pub fn send(&self, command: Command) {
        // A session that is over has said so in its events.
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

        let spawned = Spawned::new(&self.agent, &self.config, &words, &self.tag);
        let Some(spawned) = self.stop.run_until_cancelled(spawned).await else {
            return Ok(());
        };
        let Spawned {
            mut process,
            input,
            output,
            launch,
            reports,
        } = spawned?;

        let folder = self.config.agent_folder();
        let (sender, incoming) = mpsc::unbounded_channel();
        let talk = connection::connect(input, output, sender, async |connection| {
            let dialogue = Dialogue::new(self, connection, incoming, reports.path());
            dialogue.run(&launch, &folder, upstream, commands).await
        });
        let ending = tokio::select! {
            biased;
            ending = talk => ending.unwrap_or(Ending::Closed),
            () = self.stop.cancelled() => Ending::Dismissed,
            () = process.exited() => Ending::Closed,
        };
        match ending {
            Ending::Dismissed => process.stop().await,
            Ending::Failed(notice) | Ending::Lost(notice) => {
                self.emit(SessionEvent::Failed(notice));
                process.stop().await;
            }
            Ending::Closed => {
                return Err(Notice::error(
                    "agent_crashed",
                    format!(
                        "{label} stopped unexpectedly ({}).",
                        process.epitaph().await
                    ),
                    "The conversation is saved, so ask again to carry on. If it happens again, run `deskhand doctor`.",
                ));
            }
        }
        Ok(())
    }
}
