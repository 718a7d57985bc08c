//! Applies the agent host's events to the model.

use deskhand_chat::{self as chat, ChatId, Entry, Event, Notice, Update};

use super::{Chat, Effect, Model, Page, Pane, Presence};
use crate::protocol::{PaneId, Request};
use crate::time::when;

const BAR: PaneId = PaneId::BAR;

impl Model {
    pub(super) fn host_event(&mut self, event: Event) {
        match event {
            Event::Ready {
                agents,
                default_agent,
                latest,
            } => {
                (self.catalog.agents, self.catalog.default_agent) = (agents, default_agent);
                self.last = self.last.take().or(latest);
                if std::mem::take(&mut self.toggled_early) && self.presence == Presence::Focused {
                    self.return_to_last_chat();
                }
            }
            Event::Chat { chat, update } => match update {
                Update::Reset | Update::Entry { .. } | Update::Text { .. } => {
                    self.update_entries(&chat, update);
                }
                _ => self.update_state(chat, update),
            },
            Event::History { query, chats } => {
                let asked = |pane: &Pane| pane.page == Page::History && pane.filter == query;
                if self.panes.open.values().any(asked) {
                    let times: Vec<_> = chats.iter().map(|it| when(it.updated)).collect();
                    self.catalog.history = Some(chats.into_iter().zip(times).collect());
                }
            }
            Event::Deleted { chat } => self.deleted(&chat),
            Event::Problem { notice } => self.refused(notice),
            Event::HostGone { notice } => self.host_gone(notice),
        }
    }

    fn update_entries(&mut self, id: &ChatId, update: Update) {
        // A chat's last updates can arrive after it was closed.
        let Some(chat) = self.chats.get_mut(id) else {
            return;
        };
        let mut uses_a_tool = false;
        if let Update::Entry { entry, .. } = &update {
            chat.known_to_host = true;
            match entry {
                Entry::Tool(call) => uses_a_tool = chat.busy() && !call.status.is_finished(),
                Entry::Prompt { text, .. } if chat.pending.as_ref() == Some(text) => {
                    (chat.pending, chat.running, self.in_flight) = (None, true, None);
                }
                _ => {}
            }
        }
        chat.view.apply(update);
        // Someone typing a follow-up keeps the keyboard until the agent really needs it.
        if uses_a_tool && self.panes.showing(id) == Some(BAR) && self.panes[BAR].text().is_empty() {
            self.yield_to_agent(false);
        }
    }

    fn update_state(&mut self, id: ChatId, update: Update) {
        let Some(chat) = self.chats.get_mut(&id) else {
            return;
        };
        let first_question = |chat: &Chat| chat.view.questions.first().map(|it| it.id);
        let (asked, queued) = (first_question(chat), chat.view.queue.len());
        chat.view.apply(update);
        let was_running = std::mem::replace(&mut chat.running, chat.view.busy());
        if chat.view.queue.len() > queued {
            (chat.pending, self.in_flight) = (None, None);
        }
        if first_question(chat).is_some_and(|question| Some(question) != asked) {
            let pane = self.panes.showing(&id).unwrap_or(BAR);
            self.open_chat(pane, id.clone());
            self.raise_for_question(pane);
        } else if was_running && !chat.running && chat.view.queue.is_empty() {
            // The service reports that only some seconds later, in case the agent is thinking.
            if !self.chats.values().any(Chat::busy) {
                self.acting = None;
            }
            if self.panes.showing(&id) == Some(BAR) {
                self.request(Request::LastKey);
            }
        }
        self.release(id);
    }

    fn deleted(&mut self, chat: &ChatId) {
        if let Some(id) = self.panes.showing(chat) {
            self.panes[id].chat = self.fresh_chat();
        }
        self.chats.remove(chat);
        self.last.take_if(|last| last == chat);
        if let Some(history) = &mut self.catalog.history {
            history.retain(|(summary, _)| summary.chat != *chat);
        }
    }

    /// Shows the notice, and puts a prompt that did not arrive back into its field.
    fn refused(&mut self, notice: Notice) {
        let lost = self.in_flight.take();
        if let Some((_, text)) = &lost {
            // Its chat may have left its pane since.
            for chat in self.chats.values_mut() {
                chat.pending.take_if(|pending| pending == text);
            }
            self.release_all();
        }
        let lost = lost.filter(|(id, _)| self.panes.contains(*id));
        let id = lost.as_ref().map_or(BAR, |(id, _)| *id);
        if let Some((_, text)) = lost {
            let chat = self.panes[id].chat.clone();
            self.chats.entry(chat).and_modify(|chat| {
                (chat.pending, chat.started) = (None, !chat.view.entries.is_empty());
            });
            let pane = &mut self.panes[id];
            pane.set_draft(format!("{text} {}", pane.draft).trim().into());
        }
        self.panes[id].notice = Some(notice);
    }

    fn host_gone(&mut self, notice: Notice) {
        self.refused(notice.clone());
        for chat in self.chats.values_mut() {
            if !chat.view.queue.is_empty() {
                self.saved_draft = chat.view.queue.join("\n");
            }
            (chat.pending, chat.running) = (None, false);
            chat.view.queue.clear();
            chat.view.questions.clear();
        }
        self.release_all();
        // The next host reads them from the store. If it cannot start, they are not asked for again.
        for (id, chat) in &mut self.chats {
            if std::mem::take(&mut chat.known_to_host) {
                let open = chat::Request::Open { chat: id.clone() };
                self.effects.push(Effect::Request(Request::Host(open)));
            }
        }
        for pane in self.panes.open.values_mut() {
            pane.notice = Some(notice.clone());
        }
        self.reclaim_keyboard(None);
    }
}
