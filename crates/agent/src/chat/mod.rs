//! One open conversation: its queue, its running turn, and the agent that serves it.

mod events;
mod session;

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use deskhand_chat::{
    ChatId, ChoiceKind, Code, Entry, Event, FrontApp, Notice, Outcome, Question, Request, Update,
};
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};
use tokio::sync::oneshot;
use tokio::task::JoinHandle;

use crate::acp::{Command, Reply, Session, SessionEvent, Started};
use crate::discard;
use crate::host::Shared;
use crate::transcript::Transcript;

const MAX_PROMPT_BYTES: usize = 64 << 10;
/// How many follow-ups can wait while a turn runs.
const MAX_QUEUED: usize = 10;

pub(crate) enum Message {
    Request(Request),
    /// Stops the agent to save memory, unless a turn is running.
    StopIfIdle,
}

/// A chat's task. It closes the chat and ends once the sender of its messages is dropped.
pub(crate) struct ChatTask {
    /// Closes when the chat has handled its last message, which is well before its agent is gone.
    closed: oneshot::Receiver<()>,
    task: JoinHandle<()>,
}

impl ChatTask {
    /// `previous` is the task of the same chat, if that is still closing.
    pub fn spawn(
        id: ChatId,
        shared: Arc<Shared>,
        previous: Option<Self>,
    ) -> (UnboundedSender<Message>, Self) {
        let (inbox, messages) = mpsc::unbounded_channel();
        let (open, closed) = oneshot::channel();
        let task = tokio::spawn(async move {
            let mut chat = Chat::new(id, shared);
            if let Some(previous) = previous {
                let _ = previous.closed.await;
                chat.stopping = Some(previous.task);
            }
            chat.run(messages).await;
            drop(open);
            chat.clean_up().await;
        });
        (inbox, Self { closed, task })
    }

    pub fn is_finished(&self) -> bool {
        self.task.is_finished()
    }
}

struct Prompt {
    text: String,
    front: Option<FrontApp>,
}

struct Running {
    prompt: Prompt,
    /// The index of the prompt's entry.
    index: usize,
    sent: bool,
    cancelled: bool,
    /// Whether the agent has said or done anything.
    answered: bool,
    tools: HashMap<String, usize>,
    plan: Option<usize>,
}

struct Chat {
    shared: Arc<Shared>,
    transcript: Transcript,
    session: Option<Session>,
    started: Option<Started>,
    /// Finishes when the previous agent has ended. Codex lets only one process hold a session.
    stopping: Option<JoinHandle<()>>,
    /// An upstream session that answers with nothing, and is not to be resumed.
    damaged: Option<String>,
    running: Option<Running>,
    queue: VecDeque<Prompt>,
    questions: Vec<(Question, Reply)>,
    asked: u64,
    progress: Option<String>,
}

impl Chat {
    fn new(id: ChatId, shared: Arc<Shared>) -> Self {
        Self {
            transcript: Transcript::new(id, shared.clone()),
            shared,
            session: None,
            started: None,
            stopping: None,
            damaged: None,
            running: None,
            queue: VecDeque::new(),
            questions: Vec::new(),
            asked: 0,
            progress: None,
        }
    }

    async fn run(&mut self, mut inbox: UnboundedReceiver<Message>) {
        if let Err(notice) = self.refresh() {
            self.shared.emit(Event::Problem { notice });
        }
        loop {
            let event = async {
                match &mut self.session {
                    Some(session) => session.events.recv().await,
                    None => std::future::pending().await,
                }
            };
            tokio::select! {
                message = inbox.recv() => match message {
                    Some(Message::Request(request)) => {
                        if let Err(notice) = self.handle(request) {
                            self.shared.emit(Event::Problem { notice });
                        }
                    }
                    Some(Message::StopIfIdle) if self.running.is_none() => self.stop_agent(),
                    Some(Message::StopIfIdle) => {}
                    None => break,
                },
                event = event => self.on_event(event.unwrap_or_else(|| {
                    let notice = Notice::error(Code::AgentCrashed, "The agent is gone.", "Ask again.");
                    SessionEvent::Failed(notice)
                })),
            }
        }
        self.close();
        // Another process may have deleted the conversation, or a session that we then went on with.
        let _ = self.transcript.refresh();
        self.transcript.discard_sessions();
    }

    /// Deletes the discarded sessions. The agent must end first, since it holds one of them.
    async fn clean_up(self) {
        let (shared, id) = (self.shared, self.transcript.id.clone());
        drop(self.transcript);
        if let Some(stopping) = self.stopping {
            let _ = stopping.await;
        }
        for notice in discard::delete_sessions(&shared.store, &shared.config(), &id).await {
            shared.emit(Event::Problem { notice });
        }
    }

    fn handle(&mut self, request: Request) -> Result<(), Notice> {
        match request {
            Request::Warm { .. } if self.running.is_none() => {
                self.refresh()?;
                // The next prompt reports any failure.
                let _ = self.ensure_session(false);
            }
            Request::Prompt { text, front, .. } => self.prompt(Prompt { text, front })?,
            Request::Unqueue { index, .. } => {
                self.queue.remove(index);
                self.publish_queue();
            }
            Request::Cancel { .. } => self.cancel(),
            Request::Answer {
                question, choice, ..
            } => self.answer(question, choice),
            Request::Choose { agent, model, .. } => {
                let agent = self.shared.config()?.agent(&agent)?;
                self.transcript.choose(agent.name, model);
                if self.running.is_none() && self.session.is_some() {
                    let _ = self.ensure_session(false);
                }
                self.publish_agent();
            }
            Request::Open { .. } => {
                self.refresh()?;
                self.transcript.replay();
                let prompts = self.queue.iter().map(|it| it.text.clone()).collect();
                self.transcript.emit(Update::Queue { prompts });
                let text = self.running.as_ref().and(self.progress.clone());
                self.transcript.emit(Update::Progress { text });
                self.publish_questions();
                self.publish_agent();
            }
            Request::Delete { chat } => {
                self.close();
                self.shared.store.delete(&chat)?;
                self.transcript.refresh()?;
                self.shared.emit(Event::Deleted { chat });
            }
            // The host answers a search itself, and closes a chat by dropping its sender.
            Request::Warm { .. } | Request::Close { .. } | Request::Search { .. } => {}
        }
        Ok(())
    }

    fn refresh(&mut self) -> Result<(), Notice> {
        if self.transcript.refresh()? {
            self.changed_elsewhere();
        }
        Ok(())
    }

    /// Stops the agent after another process has added to the conversation, which it has not seen.
    fn changed_elsewhere(&mut self) {
        self.stop_agent();
        self.publish_agent();
    }

    fn prompt(&mut self, prompt: Prompt) -> Result<(), Notice> {
        let refuse = |code, message: String, remedy| Err(Notice::error(code, message, remedy));
        if prompt.text.trim().is_empty() {
            let message = "The request is empty.".into();
            return refuse(Code::EmptyPrompt, message, "Say what you want done.");
        }
        if prompt.text.len() > MAX_PROMPT_BYTES {
            let message = format!("The request is over {} KB.", MAX_PROMPT_BYTES >> 10);
            let remedy = "Open the text in an app, and ask the agent to read it there.";
            return refuse(Code::TooLong, message, remedy);
        }
        if self.running.is_none() {
            return self.begin(prompt);
        }
        if self.queue.len() >= MAX_QUEUED {
            let message = format!("{MAX_QUEUED} follow-ups are already waiting.");
            return refuse(Code::QueueFull, message, "Send it again when one is done.");
        }
        self.queue.push_back(prompt);
        self.publish_queue();
        Ok(())
    }

    fn begin(&mut self, prompt: Prompt) -> Result<(), Notice> {
        if self.transcript.claim()? {
            self.changed_elsewhere();
        }
        let ready = self.ensure_session(true);
        let tag = self.session.as_ref().map(|session| session.tag.clone());
        let index = self.transcript.current.entries.len();
        let entry = Entry::Prompt {
            text: prompt.text.clone(),
            front: prompt.front.clone(),
        };
        self.transcript.begin_turn(entry, tag.unwrap_or_default())?;
        self.running = Some(Running {
            prompt,
            index,
            sent: false,
            cancelled: false,
            answered: false,
            tools: HashMap::new(),
            plan: None,
        });
        match ready {
            Ok(()) if self.started.is_some() => self.send(),
            Ok(()) => self.set_progress(self.progress.clone()),
            Err(notice) => self.fail(notice),
        }
        Ok(())
    }

    fn fail(&mut self, notice: Notice) {
        self.stop_agent();
        if self.running.is_some() {
            self.transcript.notice(notice);
            self.end(Outcome::Failed);
        }
    }

    fn cancel(&mut self) {
        let Some(running) = &mut self.running else {
            return;
        };
        running.cancelled = true;
        if running.sent && self.session.is_some() {
            self.interrupt();
        } else {
            self.close();
        }
    }

    fn close(&mut self) {
        self.interrupt();
        self.stop_agent();
        self.end(Outcome::Cancelled);
    }

    fn interrupt(&mut self) {
        let questions = self.withdraw_questions();
        if let Some(session) = &self.session {
            session.send(Command::Cancel(questions));
        }
        self.queue.clear();
        if self.running.is_some() {
            self.transcript.drop_queue();
        }
    }

    fn end(&mut self, outcome: Outcome) {
        let Some(running) = self.running.take() else {
            return;
        };
        self.withdraw_questions();
        self.progress = None;
        self.transcript.emit(Update::Progress { text: None });
        // What was queued after a cancel is what the user wants done instead.
        if outcome != Outcome::Done && !running.cancelled {
            self.queue.clear();
            self.transcript.drop_queue();
        }
        let cancelled = running.cancelled.then_some(Outcome::Cancelled);
        self.transcript.end_turn(cancelled.unwrap_or(outcome));
        if let Some(next) = self.queue.pop_front() {
            let waiting = self.transcript.current.queue.clone();
            if let Err(notice) = self.begin(next) {
                self.queue.clear();
                let message = format!("{} Not sent: {}", notice.message, waiting.join(" / "));
                let notice = Notice { message, ..notice };
                self.shared.emit(Event::Problem { notice });
            }
            self.publish_queue();
        }
    }

    fn answer(&mut self, id: u64, choice: Option<String>) {
        let Some(index) = self.questions.iter().position(|(it, _)| it.id == id) else {
            return;
        };
        let (Question { choices, .. }, reply) = self.questions.remove(index);
        let chosen = choices.iter().find(|it| Some(&it.id) == choice.as_ref());
        let refusal = choices.iter().find(|it| it.kind == ChoiceKind::Reject);
        if let Some(choice) = chosen.or(refusal) {
            reply.choose(&choice.id);
        }
        self.publish_questions();
    }

    fn withdraw_questions(&mut self) -> Vec<Reply> {
        let replies: Vec<_> = self.questions.drain(..).map(|(_, reply)| reply).collect();
        if !replies.is_empty() {
            self.publish_questions();
        }
        replies
    }

    fn set_progress(&mut self, text: Option<String>) {
        self.progress.clone_from(&text);
        if self.running.is_some() {
            self.transcript.emit(Update::Progress { text });
        }
    }

    fn publish_queue(&mut self) {
        let prompts = self.queue.iter().map(|it| it.text.clone()).collect();
        self.transcript.set_queue(prompts);
    }

    fn publish_questions(&self) {
        let open = self.questions.iter().map(|(it, _)| it.clone()).collect();
        self.transcript.emit(Update::Questions { open });
    }
}
