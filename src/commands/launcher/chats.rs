//! Between the launcher and the agent host.

use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;

use deskhand_agent::protocol::{self as host, ChatId, Update};
use deskhand_agent::{ChatView, ChatViews, HostClient};
use deskhand_launcher::{self as ui, ChatRequest, Event, Handle};
use parking_lot::Mutex;
use tokio::sync::mpsc;

use super::activity::when;
use super::desktop::Desktop;

const HISTORY_ROWS: usize = 200;

/// Each chat that the launcher holds.
type Views = Arc<Mutex<ChatViews>>;

pub struct Chats {
    views: Views,
    /// Keeps requests in order, though a prompt first has to ask the desktop for its app.
    outbox: mpsc::UnboundedSender<(host::Request, Option<u32>)>,
}

impl Chats {
    pub fn start(program: PathBuf, ui: Handle, desktop: Desktop) -> Self {
        let (outbox, mut queued) = mpsc::unbounded_channel();
        let chats = Self {
            views: Views::default(),
            outbox,
        };
        let (views, outbox) = (chats.views.clone(), chats.outbox.downgrade());
        let mut command = Command::new(program);
        command.arg("host");
        let client = HostClient::start(command, move |event| {
            // The chats come back from the store. Emptying them keeps a host that cannot start from looping.
            let reopen = matches!(event, host::Event::HostGone { .. });
            translate(event, &views, &ui);
            if let Some(outbox) = outbox.upgrade().filter(|_| reopen) {
                for chat in views.lock().reset() {
                    let _ = outbox.send((host::Request::Open { chat }, None));
                }
            }
        });
        tokio::spawn(async move {
            while let Some((mut request, pid)) = queued.recv().await {
                if let host::Request::Prompt { front, .. } = &mut request {
                    *front = desktop.begin_request(pid).await;
                }
                client.send(request);
            }
        });
        chats
    }

    pub fn carry_out(&self, chat: ui::ChatId, request: ChatRequest) {
        let (chat, mut pid) = (ChatId(chat), None);
        let request = match request {
            ChatRequest::Warm => host::Request::Warm { chat },
            ChatRequest::Prompt { text, front } => {
                pid = front;
                host::Request::Prompt {
                    chat,
                    text,
                    front: None,
                }
            }
            ChatRequest::Unqueue(index) => host::Request::Unqueue { chat, index },
            ChatRequest::Cancel => host::Request::Cancel { chat },
            ChatRequest::Permit { question, choice } => host::Request::Answer {
                chat,
                permission: question,
                choice,
            },
            ChatRequest::Choose { agent, model } => host::Request::Choose { chat, agent, model },
            ChatRequest::Open => host::Request::Open { chat },
            ChatRequest::Close => host::Request::Close { chat },
            ChatRequest::Delete => host::Request::Delete { chat },
        };
        self.views.lock().follow(&request);
        let _ = self.outbox.send((request, pid));
    }

    pub fn search(&self, query: String) {
        let _ = self.outbox.send((
            host::Request::Search {
                query,
                limit: HISTORY_ROWS,
            },
            None,
        ));
    }

    pub fn last_turn(&self, chat: &ui::ChatId) -> Option<host::Turn> {
        self.views
            .lock()
            .get(&ChatId(chat.clone()))?
            .turns
            .last()
            .cloned()
    }
}

fn translate(event: host::Event, views: &Views, ui: &Handle) {
    ui.send(match event {
        host::Event::Ready {
            agents,
            default_agent,
            latest,
        } => Event::Agents {
            agents: named(&agents),
            default: default_agent,
            latest: latest.map(|chat| chat.0),
        },
        host::Event::Chat { chat, update } => {
            let mut views = views.lock();
            let Some(view) = views.apply(&chat, update.clone()) else {
                return;
            };
            match update {
                Update::Reset => Event::Reset { chat: chat.0 },
                Update::Entry { index, entry: new } => Event::Entry {
                    chat: chat.0,
                    index,
                    entry: entry(new),
                },
                Update::Text { index, text } => Event::Text {
                    chat: chat.0,
                    index,
                    text,
                },
                _ => Event::State {
                    chat: chat.0,
                    state: state(view),
                },
            }
        }
        host::Event::History { query, chats } => {
            let summary = |found: host::Summary| ui::Summary {
                chat: found.chat.0,
                title: found.title,
                agent: found.agent,
                when: when(found.updated),
            };
            Event::History {
                query,
                chats: chats.into_iter().map(summary).collect(),
            }
        }
        host::Event::Deleted { chat } => {
            views.lock().remove(&chat);
            Event::Deleted { chat: chat.0 }
        }
        host::Event::Problem { notice: problem } => Event::Refused(notice(problem)),
        host::Event::HostGone { notice: problem } => Event::HostGone(notice(problem)),
    });
}

fn named(list: &[host::Named]) -> Vec<ui::Named> {
    list.iter()
        .map(|named| ui::Named {
            id: named.id.clone(),
            label: named.label.clone(),
        })
        .collect()
}

fn notice(notice: host::Notice) -> ui::Notice {
    ui::Notice {
        failed: notice.level == host::Level::Error,
        message: notice.message,
        remedy: notice.remedy,
    }
}

fn entry(entry: host::Entry) -> ui::Entry {
    let step = |title, status, detail| {
        let status = match status {
            host::Status::Pending => ui::Status::Pending,
            host::Status::Running => ui::Status::Running,
            host::Status::Done => ui::Status::Done,
            host::Status::Failed => ui::Status::Failed,
        };
        ui::Step {
            title,
            status,
            detail,
        }
    };
    match entry {
        host::Entry::Prompt { text, .. } => ui::Entry::Prompt(text),
        host::Entry::Answer { text } => ui::Entry::Answer(text),
        host::Entry::Tool(call) => ui::Entry::Tool(step(call.title, call.status, call.detail)),
        host::Entry::Plan { steps } => ui::Entry::Plan(
            steps
                .into_iter()
                .map(|item| step(item.text, item.status, None))
                .collect(),
        ),
        host::Entry::Notice(told) => ui::Entry::Notice(notice(told)),
    }
}

fn state(view: &ChatView) -> ui::ChatState {
    let choice = |choice: &host::Choice| ui::Choice {
        id: choice.id.clone(),
        label: choice.label.clone(),
        consent: match choice.kind {
            host::ChoiceKind::AllowOnce => ui::Consent::Once,
            host::ChoiceKind::AllowAlways => ui::Consent::Always,
            host::ChoiceKind::Reject => ui::Consent::No,
        },
    };
    let question = |permission: &host::Permission| ui::Question {
        id: permission.id,
        title: format!("Let the agent use {}?", permission.title),
        detail: permission.detail.clone(),
        choices: permission.choices.iter().map(choice).collect(),
    };
    let last_end = view.turns.last().and_then(|turn| turn.end);
    ui::ChatState {
        busy: view.busy(),
        stopped: last_end.is_some_and(|end| end.outcome == host::Outcome::Cancelled),
        progress: view.progress.clone(),
        queue: view.queue.clone(),
        questions: view.permissions.iter().map(question).collect(),
        agent: view.agent.clone(),
        model: view.model.clone(),
        models: named(&view.models),
    }
}
