//! Conversations: which pane shows each, who answers in it, and when one is let go.

use super::{Model, Page};
use crate::protocol::{ChatId, ChatRequest, ChatState, Entry, PaneId, Request};

#[derive(Default)]
pub struct Chat {
    pub entries: Vec<Entry>,
    pub state: ChatState,
    /// A prompt that was sent and has not come back as an entry yet.
    pub pending: Option<String>,
    /// It has been asked something, though its entries may still be on their way.
    pub started: bool,
}

impl Chat {
    pub fn busy(&self) -> bool {
        self.state.busy || self.pending.is_some()
    }

    pub fn last_turn(&self) -> &[Entry] {
        let is_prompt = |entry: &Entry| matches!(entry, Entry::Prompt(_));
        &self.entries[self.entries.iter().rposition(is_prompt).unwrap_or(0)..]
    }

    pub fn last_answer(&self) -> Option<String> {
        let parts = self.last_turn().iter().filter_map(|entry| match entry {
            Entry::Answer(text) => Some(text.trim()),
            _ => None,
        });
        Some(parts.collect::<Vec<_>>().join("\n\n")).filter(|text| !text.is_empty())
    }

    pub fn title(&self) -> &str {
        match self.entries.first() {
            Some(Entry::Prompt(text)) => text.lines().next().unwrap_or_default(),
            _ => "New chat",
        }
    }
}

impl Model {
    pub(super) fn agent_id(&self, id: PaneId) -> &str {
        match &*self.chat(id).state.agent {
            "" => &self.catalog.default_agent,
            chosen => chosen,
        }
    }

    pub fn agent_name(&self, id: PaneId) -> &str {
        let known = self
            .catalog
            .agents
            .iter()
            .find(|agent| agent.id == self.agent_id(id));
        known.map_or("the agent", |agent| &agent.label)
    }

    pub fn model_name(&self, id: PaneId) -> Option<&str> {
        let state = &self.chat(id).state;
        let chosen = state.model.as_ref().filter(|model| *model != "default")?;
        let known = state.models.iter().find(|model| model.id == *chosen);
        Some(known.map_or(chosen, |model| &model.label))
    }

    pub(super) fn pane_of(&self, chat: &ChatId) -> Option<PaneId> {
        self.panes
            .iter()
            .find(|(_, pane)| pane.chat == *chat)
            .map(|(id, _)| *id)
    }

    pub(super) fn fresh_chat(&mut self) -> ChatId {
        let chat = self.spare.take().unwrap_or_else(self.new_chat_id);
        self.chats.entry(chat.clone()).or_default();
        self.request(Request::Chat(chat.clone(), ChatRequest::Warm));
        chat
    }

    /// Puts a stored or running conversation in the pane, or raises the window that has it.
    pub(super) fn open_chat(&mut self, id: PaneId, chat: ChatId) {
        match self.pane_of(&chat) {
            Some(other) if other == id => self.go(id, Page::Main),
            Some(other) => {
                self.go(id, Page::Main);
                self.hide_bar();
                self.raise(other);
            }
            None => {
                if !self.chats.contains_key(&chat) {
                    self.request(Request::Chat(chat.clone(), ChatRequest::Open));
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
        if self.chat(id).started {
            let chat = self.fresh_chat();
            self.switch(id, chat);
        }
        self.go(id, Page::Main);
    }

    fn switch(&mut self, id: PaneId, chat: ChatId) {
        let left = std::mem::replace(&mut self.pane_mut(id).chat, chat);
        self.go(id, Page::Main);
        self.release(left);
    }

    pub(super) fn release_all(&mut self) {
        for id in Vec::from_iter(self.chats.keys().cloned()) {
            self.release(id);
        }
    }

    /// Lets go of a chat that no pane shows. One that is working goes on until its turn ends.
    pub(super) fn release(&mut self, id: ChatId) {
        let Some(chat) = self.chats.get(&id) else {
            return;
        };
        if self.pane_of(&id).is_some() || chat.busy() || !chat.state.queue.is_empty() {
            return;
        }
        if !chat.started && self.spare.as_ref().is_none_or(|spare| *spare == id) {
            self.spare = Some(id);
        } else {
            self.chats.remove(&id);
            self.request(Request::Chat(id, ChatRequest::Close));
        }
    }
}
