//! A chat as a front end shows it.

use crate::{Entry, Named, Outcome, Question, Turn, Update};

/// The sum of a chat's [`Update`]s.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ChatView {
    pub entries: Vec<Entry>,
    pub turns: Vec<Turn>,
    pub progress: Option<String>,
    pub queue: Vec<String>,
    pub questions: Vec<Question>,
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
            Update::Questions { open } => self.questions = open,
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

    /// Whether the last turn was cancelled.
    pub fn cancelled(&self) -> bool {
        let end = self.turns.last().and_then(|turn| turn.end);
        end.is_some_and(|end| end.outcome == Outcome::Cancelled)
    }
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;

    use super::*;
    use crate::TurnEnd;

    #[test]
    fn text_extends_its_answer_and_a_turns_end_replaces_its_start() {
        let mut view = ChatView::default();
        let mut turn = Turn {
            prompt: 0,
            agent: "claude".into(),
            session: "tag".into(),
            started: Timestamp::UNIX_EPOCH,
            end: None,
        };
        let answer = |text: &str| Entry::Answer { text: text.into() };
        view.apply(Update::Turn { turn: turn.clone() });
        let (index, entry, text) = (0, answer("Half"), " done.".into());
        view.apply(Update::Entry { index, entry });
        view.apply(Update::Text { index, text });
        assert_eq!(view.entries, [answer("Half done.")]);
        assert!(view.busy() && !view.cancelled());

        let (at, outcome) = (Timestamp::UNIX_EPOCH, Outcome::Cancelled);
        turn.end = Some(TurnEnd { at, outcome });
        view.apply(Update::Turn { turn });
        assert!(view.turns.len() == 1 && !view.busy() && view.cancelled());

        view.apply(Update::Reset);
        assert_eq!(view, ChatView::default());
    }
}
