//! A chat as a front end shows it.

use crate::protocol::{Entry, Named, Permission, Turn, Update};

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
