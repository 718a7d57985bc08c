//! The agent host: all open chats, behind one stream of requests and one of events.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use deskhand_chat::{ChatId, Code, Event, MAX_LINE_BYTES, Notice, Request};
use deskhand_os::ipc::Lines;
use tokio::io::AsyncRead;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};

use crate::chat::{ChatTask, Message};
use crate::config::{Config, data_folder};
use crate::store::Store;
use crate::text::one_line;

/// An idle agent holds about 300 MB, so only the chats last used keep theirs.
const WARM_CHATS: usize = 3;
const MAX_SEARCH_RESULTS: usize = 1000;

type ReadConfig = Box<dyn Fn() -> Result<Config, Notice> + Send + Sync>;

pub(crate) struct Shared {
    pub store: Store,
    config: ReadConfig,
    events: UnboundedSender<Event>,
}

impl Shared {
    pub fn emit(&self, event: Event) {
        // With nobody listening, a turn is still stored.
        let _ = self.events.send(event);
    }

    pub fn config(&self) -> Result<Config, Notice> {
        (self.config)()
    }
}

/// Runs the open chats. Dropping it cancels every turn. The events end once every agent is gone.
pub struct Host {
    shared: Arc<Shared>,
    chats: HashMap<ChatId, (UnboundedSender<Message>, ChatTask)>,
    /// Closed chats whose agents may not have gone yet.
    closing: HashMap<ChatId, ChatTask>,
    recent: Vec<ChatId>,
}

impl Host {
    /// `config` is called for every turn, so that a change of settings needs no restart.
    pub fn start(
        data: &Path,
        config: impl Fn() -> Result<Config, Notice> + Send + Sync + 'static,
    ) -> Result<(Self, UnboundedReceiver<Event>), Notice> {
        let (events, receiver) = mpsc::unbounded_channel();
        let shared = Arc::new(Shared {
            store: Store::open(data)?,
            config: Box::new(config),
            events,
        });
        let latest = shared.store.latest()?;
        let config = shared.config();
        let known = config.as_ref().ok();
        shared.emit(Event::Ready {
            agents: known.map(Config::agent_list).unwrap_or_default(),
            default_agent: known.map(Config::default_agent).unwrap_or_default().into(),
            latest,
        });
        if let Err(notice) = config {
            shared.emit(Event::Problem { notice });
        }
        let host = Self {
            shared,
            chats: HashMap::new(),
            closing: HashMap::new(),
            recent: Vec::new(),
        };
        Ok((host, receiver))
    }

    pub fn store(&self) -> &Store {
        &self.shared.store
    }

    /// Carries out a request. It must be called inside a Tokio runtime.
    pub fn handle(&mut self, request: Request) {
        self.closing.retain(|_, task| !task.is_finished());
        let chat = match &request {
            Request::Search { query, limit } => {
                let found = self.store().search(query, MAX_SEARCH_RESULTS.min(*limit));
                let query = query.clone();
                return self.shared.emit(match found {
                    Ok(chats) => Event::History { query, chats },
                    Err(notice) => Event::Problem { notice },
                });
            }
            Request::Warm { chat } | Request::Prompt { chat, .. } => {
                self.make_recent(chat);
                chat
            }
            Request::Close { chat } => return self.close(chat),
            Request::Delete { chat } => {
                let chat = chat.clone();
                self.send(&chat, request);
                return self.close(&chat);
            }
            Request::Choose { chat, .. } | Request::Open { chat } => chat,
            Request::Unqueue { chat, .. }
            | Request::Cancel { chat }
            | Request::Answer { chat, .. } => {
                if !self.chats.contains_key(chat) {
                    return;
                }
                chat
            }
        };
        self.send(&chat.clone(), request);
    }

    /// Passes a request to its chat, after opening that if need be.
    fn send(&mut self, chat: &ChatId, request: Request) {
        let (inbox, _) = self.chats.entry(chat.clone()).or_insert_with(|| {
            ChatTask::spawn(chat.clone(), self.shared.clone(), self.closing.remove(chat))
        });
        let _ = inbox.send(Message::Request(request));
    }

    fn close(&mut self, chat: &ChatId) {
        self.recent.retain(|recent| recent != chat);
        if let Some((_, task)) = self.chats.remove(chat) {
            self.closing.insert(chat.clone(), task);
        }
    }

    fn make_recent(&mut self, chat: &ChatId) {
        self.recent.retain(|recent| recent != chat);
        self.recent.insert(0, chat.clone());
        self.recent.truncate(WARM_CHATS);
        for (id, (inbox, _)) in &self.chats {
            if !self.recent.contains(id) {
                let _ = inbox.send(Message::StopIfIdle);
            }
        }
    }

    /// Takes requests as lines of JSON until the input ends. A bad line is reported and skipped.
    async fn read_requests(mut self, input: impl AsyncRead + Unpin) {
        let mut requests = Lines::new(input, MAX_LINE_BYTES);
        while let Some(request) = requests.receive().await {
            match request {
                Ok(request) => self.handle(request),
                Err(error) => {
                    let why = one_line(&error.to_string(), 200);
                    let message = format!("The agent host could not read a request: {why}.");
                    let remedy =
                        "Send less text, or restart the launcher if deskhand has been updated.";
                    let notice = Notice::error(Code::BadRequest, message, remedy);
                    self.shared.emit(Event::Problem { notice });
                }
            }
        }
    }
}

/// Runs a host on the standard streams, until the input ends and every agent has gone. Returns
/// whether it could start; if not, it has sent the reason as an event.
pub async fn serve(config: fn() -> Result<Config, Notice>) -> bool {
    let mut output = Lines::unlimited(tokio::io::stdout());
    let (host, mut events) = match data_folder().and_then(|data| Host::start(&data, config)) {
        Ok(started) => started,
        Err(notice) => {
            let _ = output.send(&Event::Problem { notice }).await;
            return false;
        }
    };
    tokio::spawn(host.read_requests(tokio::io::stdin()));
    while let Some(event) = events.recv().await {
        // If the launcher has gone, its requests end too, and that stops the agents.
        let _ = output.send(&event).await;
    }
    true
}
