//! The agent host: all open chats, behind one stream of requests and one of events.

use std::collections::HashMap;
use std::io;
use std::path::Path;
use std::sync::Arc;

use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};

use crate::chat::{ChatTask, Message};
use crate::config::Config;
use crate::protocol::{ChatId, Event, MAX_LINE_BYTES, Notice, Request};
use crate::store::Store;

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

/// Dropping it cancels every turn. The events end once every agent is gone.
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

    /// Must be called inside a Tokio runtime.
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

    /// Opens the chat first, if it is not open.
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
                let _ = inbox.send(Message::Rest);
            }
        }
    }

    /// Takes requests as lines of JSON until the input ends. A bad line is reported and skipped.
    pub async fn read_requests(mut self, input: impl AsyncRead + Unpin) -> io::Result<()> {
        let mut input = BufReader::new(input);
        let mut skipping = false;
        loop {
            let mut line = Vec::new();
            let mut limited = (&mut input).take(MAX_LINE_BYTES as u64);
            if limited.read_until(b'\n', &mut line).await? == 0 {
                return Ok(());
            }
            let too_long = line.len() == MAX_LINE_BYTES && !line.ends_with(b"\n");
            if std::mem::replace(&mut skipping, too_long) {
                continue;
            }
            let why = match serde_json::from_slice(&line) {
                _ if too_long => format!("it is over {} MB", MAX_LINE_BYTES >> 20),
                Err(error) => crate::text::one_line(&error.to_string(), 200),
                Ok(request) => {
                    self.handle(request);
                    continue;
                }
            };
            let message = format!("The agent host could not read a request: {why}.");
            let remedy = "Send less text, or restart the launcher if deskhand has been updated.";
            let notice = Notice::error("bad_request", message, remedy);
            self.shared.emit(Event::Problem { notice });
        }
    }
}

/// Writes an event as a line of JSON.
pub async fn write_event(output: &mut (impl AsyncWrite + Unpin), event: &Event) -> io::Result<()> {
    let mut line = serde_json::to_vec(event)?;
    line.push(b'\n');
    output.write_all(&line).await?;
    output.flush().await
}
