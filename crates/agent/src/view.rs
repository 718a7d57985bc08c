//! A chat as a front end shows it.

use std::collections::HashMap;

use crate::protocol::{ChatId, Entry, Named, Permission, Request, Turn, Update};

/// The sum of a chat's [`Update`]s.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ChatView {
    pub entries: Vec<Entry>,
    pub turns: Vec<Turn>,
    pub progress: Option<String>,
    pub queue: Vec<String>,
    pub permissions: Vec<Permission>,
    pub agent: String,
    pub model: Option<String>,
    pub models: Vec<Named>,
}

impl ChatView {
    pub fn apply(&mut self, update: Update) {
        match update {
            Update::Reset => *self = Self::default(),
            Update::Entry { index, entry } => match self.entries.get_mut(index) {
                Some(old) => *old = entry,
                None => self.entries.push(entry),
            },
            Update::Text { index, text: more } => {
                if let Some(Entry::Answer { text }) = self.entries.get_mut(index) {
                    text.push_str(&more);
                }
            }
            Update::Turn { turn } => match self.turns.last_mut() {
                Some(last) if last.prompt == turn.prompt => *last = turn,
                _ => self.turns.push(turn),
            },
            Update::Progress { text } => self.progress = text,
            Update::Queue { prompts } => self.queue = prompts,
            Update::Permissions { open } => self.permissions = open,
            Update::Agent {
                agent,
                model,
                models,
            } => (self.agent, self.model, self.models) = (agent, model, models),
        }
    }

    /// Whether a turn is running.
    pub fn busy(&self) -> bool {
        self.turns.last().is_some_and(|turn| turn.end.is_none())
    }
}

/// The views of the chats that a front end has open.
#[derive(Default)]
pub struct ChatViews(HashMap<ChatId, ChatView>);

impl ChatViews {
    /// Call with each request that is sent to the host.
    pub fn follow(&mut self, request: &Request) {
        match request {
            Request::Warm { chat }
            | Request::Prompt { chat, .. }
            | Request::Choose { chat, .. }
            | Request::Open { chat } => drop(self.0.entry(chat.clone()).or_default()),
            Request::Close { chat } => self.remove(chat),
            _ => {}
        }
    }

    /// None if the chat is closed. Its last updates can arrive after that.
    pub fn apply(&mut self, chat: &ChatId, update: Update) -> Option<&ChatView> {
        let view = self.0.get_mut(chat)?;
        view.apply(update);
        Some(view)
    }

    pub fn get(&self, chat: &ChatId) -> Option<&ChatView> {
        self.0.get(chat)
    }

    pub fn remove(&mut self, chat: &ChatId) {
        self.0.remove(chat);
    }

    /// Empties every view, and names the chats that had any entries.
    pub fn reset(&mut self) -> Vec<ChatId> {
        let views = (self.0.iter_mut()).map(|(chat, view)| (chat, std::mem::take(view)));
        let used = views.filter(|(_, view)| !view.entries.is_empty());
        used.map(|(chat, _)| chat.clone()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_late_update_does_not_bring_a_closed_chat_back() {
        let (chat, mut views) = (ChatId("a".into()), ChatViews::default());
        let answer = Update::Entry {
            index: 0,
            entry: Entry::Answer { text: "Hi".into() },
        };
        views.follow(&Request::Open { chat: chat.clone() });
        views.apply(&chat, answer.clone());
        assert_eq!(views.reset(), std::slice::from_ref(&chat));
        assert!(views.reset().is_empty() && views.apply(&chat, answer.clone()).is_some());

        views.follow(&Request::Close { chat: chat.clone() });
        views.follow(&Request::Cancel { chat: chat.clone() });
        assert!(views.apply(&chat, answer).is_none() && views.0.is_empty());
    }
}
