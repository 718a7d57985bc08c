//! Conversations: which pane shows each, and when one is closed.

use deskhand_chat::{self as chat, ChatId, ChatView, Entry};

use super::{Model, Page};
use crate::protocol::{PaneId, Request};

#[derive(Default)]
pub struct Chat {
    pub view: ChatView,
    /// A prompt that was sent and has not come back as an entry yet.
    pub pending: Option<String>,
    /// It has been asked something, though its entries may still be on their way.
    pub started: bool,
    /// A turn is running. Unlike the view, this knows it as soon as the prompt has come back, and
    /// knows when the host has died.
    pub(super) running: bool,
    /// The host that is running now has sent entries of it.
    pub(super) known_to_host: bool,
}

impl Chat {
    pub fn busy(&self) -> bool {
        self.running || self.pending.is_some()
    }

    pub fn last_turn(&self) -> &[Entry] {
        let is_prompt = |entry: &Entry| matches!(entry, Entry::Prompt { .. });
        let entries = &self.view.entries;
        &entries[entries.iter().rposition(is_prompt).unwrap_or(0)..]
    }

    pub fn last_answer(&self) -> Option<String> {
        let parts = self.last_turn().iter().filter_map(|entry| match entry {
            Entry::Answer { text } => Some(text.trim()),
            _ => None,
        });
        Some(parts.collect::<Vec<_>>().join("\n\n")).filter(|text| !text.is_empty())
    }

    pub fn title(&self) -> &str {
        match self.view.entries.first() {
            Some(Entry::Prompt { text, .. }) => text.lines().next().unwrap_or_default(),
            _ => "New chat",
        }
    }
}

impl Model {
    pub(super) fn fresh_chat(&mut self) -> ChatId {
        let chat = self.spare.take().unwrap_or_else(ChatId::random);
        self.chats.entry(chat.clone()).or_default();
        self.request(Request::Host(chat::Request::Warm { chat: chat.clone() }));
        chat
    }

    /// Puts a stored or running conversation in the pane, or raises the window that has it.
    pub(super) fn open_chat(&mut self, id: PaneId, chat: ChatId) {
        match self.panes.showing(&chat) {
            Some(other) if other == id => self.go(id, Page::Main),
            Some(other) => {
                self.go(id, Page::Main);
                self.hide_bar();
                self.raise(other);
            }
            None => {
                if !self.chats.contains_key(&chat) {
                    self.request(Request::Host(chat::Request::Open { chat: chat.clone() }));
                }
                self.chats.entry(chat.clone()).or_default().started = true;
                if id == PaneId::BAR {
                    self.last = Some(chat.clone());
                }
                self.switch(id, chat);
            }
        }
    }

    pub(super) fn new_chat(&mut self, id: PaneId) {
        if self.shown(id).chat.started {
            let chat = self.fresh_chat();
            self.switch(id, chat);
        }
        self.go(id, Page::Main);
    }

    fn switch(&mut self, id: PaneId, chat: ChatId) {
        let left = std::mem::replace(&mut self.panes[id].chat, chat);
        self.go(id, Page::Main);
        self.release(left);
    }

    pub(super) fn release_all(&mut self) {
        for id in Vec::from_iter(self.chats.keys().cloned()) {
            self.release(id);
        }
    }

    /// Closes a chat that no pane shows, unless it still has work to do.
    pub(super) fn release(&mut self, id: ChatId) {
        let Some(chat) = self.chats.get(&id) else {
            return;
        };
        if self.panes.showing(&id).is_some() || chat.busy() || !chat.view.queue.is_empty() {
            return;
        }
        if !chat.started && self.spare.as_ref().is_none_or(|spare| *spare == id) {
            self.spare = Some(id);
        } else {
            self.chats.remove(&id);
            self.request(Request::Host(chat::Request::Close { chat: id }));
        }
    }
}
