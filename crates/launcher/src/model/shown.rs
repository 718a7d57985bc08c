//! Read-only questions about one pane. Its lists are in `pages` and `rows`.

use deskhand_chat::{Entry, Question, Status};

use super::{Action, Chat, Model, Page, Pane};
use crate::protocol::PaneId;

/// What one pane shows and offers, as the model stands.
#[derive(Clone, Copy)]
pub struct Shown<'a> {
    pub(super) model: &'a Model,
    pub(super) pane: &'a Pane,
    pub chat: &'a Chat,
    pub(super) is_bar: bool,
}

impl<'a> Shown<'a> {
    pub(super) fn new(model: &'a Model, id: PaneId) -> Self {
        Self {
            model,
            pane: &model.panes[id],
            chat: &model.chats[&model.panes[id].chat],
            is_bar: id == PaneId::BAR,
        }
    }

    /// Whether the pane shows a transcript, as opposed to a list.
    pub fn is_chat(&self) -> bool {
        self.pane.page == Page::Main && (!self.is_bar || self.chat.started)
    }

    /// Returns the question that the pane asks. The desktop's come before the agent's.
    pub fn question(&self) -> Option<&'a Question> {
        self.desktop_question().or(self.chat.view.questions.first())
    }

    pub(super) fn desktop_question(&self) -> Option<&'a Question> {
        self.model.questions.first().filter(|_| self.is_bar)
    }

    pub(super) fn agent_id(&self) -> &'a str {
        match &*self.chat.view.agent {
            "" => &self.model.catalog.default_agent,
            chosen => chosen,
        }
    }

    pub fn agent_name(&self) -> Option<&'a str> {
        let mut agents = self.model.catalog.agents.iter();
        Some(&agents.find(|agent| agent.id == self.agent_id())?.label)
    }

    pub fn model_name(&self) -> Option<&'a str> {
        let view = &self.chat.view;
        let chosen = view.model.as_ref().filter(|model| *model != "default")?;
        let known = view.models.iter().find(|model| model.id == *chosen);
        Some(known.map_or(chosen, |model| &model.label))
    }

    /// Whether the action makes sense in the pane as it is.
    pub fn offers(&self, action: &Action) -> bool {
        let chat = self.chat;
        let acted =
            |entry: &Entry| matches!(entry, Entry::Tool(step) if step.status == Status::Done);
        match action {
            Action::Dismiss | Action::Quit => true,
            _ if self.model.is_only_indicator => false,
            Action::Stop => chat.busy(),
            Action::CopyAnswer => chat.last_answer().is_some(),
            Action::PopOut => self.is_bar,
            Action::Go(Page::NameFlow) => !chat.busy() && chat.last_turn().iter().any(acted),
            _ => true,
        }
    }

    /// Returns the index of the row that Enter will run.
    pub fn selection(&self) -> usize {
        match self.pane.selected {
            0 => 0,
            wanted => wanted.min(self.rows().len().saturating_sub(1)),
        }
    }

    /// Returns the text after `>`, if the field is searching the app's menus.
    pub(super) fn menu_query(&self) -> Option<&'a str> {
        let searching = self.pane.page == Page::Main && !self.is_chat();
        self.pane.draft.strip_prefix('>').filter(|_| searching)
    }
}
