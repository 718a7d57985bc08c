//! What the user can do, whether by key, by click or from a list.

use deskhand_chat::{self as chat, ChatId, ChoiceKind, Code, Notice};

use super::{Effect, Model, Page};
use crate::Theme;
use crate::protocol::*;

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// Sends the draft to the agent.
    Ask,
    /// Hides the bar, and makes this request.
    Launch(Request),
    /// Runs the flow, once it has a value for each parameter.
    RunFlow(Flow, Vec<(String, String)>),
    SaveFlow,
    Recording(RecordingCommand),
    Go(Page),
    SetDraft(String),
    NewChat,
    OpenChat(ChatId),
    DeleteChat(ChatId),
    PopOut,
    Stop,
    Unqueue(usize),
    /// Answers the open question with the choice at this index; none refuses.
    Answer(Option<usize>),
    Choose {
        agent: String,
        model: Option<String>,
    },
    CopyAnswer,
    Copy(String),
    OpenLink(String),
    NextTheme,
    ToggleReview,
    ClearLog,
    /// Hides the bar, or closes the window.
    Dismiss,
    Quit,
}

impl Model {
    pub fn act(&mut self, id: PaneId, action: Action) {
        let chat = self.panes[id].chat.clone();
        self.panes[id].notice = None;
        if self.panes[id].page == Page::Actions && action != Action::Go(Page::Actions) {
            self.go(id, Page::Main);
        }
        match action {
            Action::Ask => self.ask(id),
            Action::Launch(request) => self.launch(id, request),
            Action::RunFlow(flow, values) if values.len() < flow.parameters.len() => {
                self.go(id, Page::FillFlow(flow, values));
            }
            Action::RunFlow(flow, values) => self.launch(
                id,
                Request::RunFlow {
                    name: flow.name,
                    values,
                },
            ),
            Action::SaveFlow => {
                let name = self.panes[id].filter.trim().into();
                if let Some(turn) = self.shown(id).chat.view.turns.last().cloned() {
                    self.request(Request::SaveFlow { turn, name });
                }
            }
            Action::Recording(command) => {
                self.clear_search(id, &Action::Recording(command.clone()));
                self.command_recording(command);
            }
            Action::Go(_) if self.is_only_indicator => self.hide_bar(),
            Action::Go(page) if page == self.panes[id].page => self.go(id, Page::Main),
            Action::Go(page) => {
                self.clear_search(id, &Action::Go(page.clone()));
                self.go(id, page);
            }
            Action::SetDraft(text) => {
                if text == self.saved_draft {
                    self.saved_draft.clear();
                }
                self.panes[id].set_draft(text);
                self.ask_for_menu();
            }
            Action::NewChat => self.new_chat(id),
            Action::OpenChat(chat) => self.open_chat(id, chat),
            Action::DeleteChat(chat) => self.request(Request::Host(chat::Request::Delete { chat })),
            Action::PopOut if id == PaneId::BAR => {
                let draft = std::mem::take(&mut self.panes[id].draft);
                self.panes[id].chat = self.fresh_chat();
                self.hide_bar();
                let window = self.open_window(chat, self.panes[id].front.clone());
                self.panes[window].set_draft(draft);
            }
            Action::PopOut => {}
            Action::Stop => self.stop(id),
            Action::Unqueue(index) => {
                if let Some(text) = self.shown(id).chat.view.queue.get(index).cloned() {
                    self.request(Request::Host(chat::Request::Unqueue { chat, index }));
                    if self.panes[id].draft.is_empty() {
                        self.panes[id].set_draft(text);
                    }
                }
            }
            Action::Answer(choice) => self.answer(id, choice),
            Action::Choose { agent, model } => {
                self.request(Request::Host(chat::Request::Choose { chat, agent, model }));
                self.go(id, Page::Main);
            }
            Action::CopyAnswer => {
                if let Some(text) = self.shown(id).chat.last_answer() {
                    self.act(id, Action::Copy(text));
                }
            }
            Action::Copy(text) => {
                self.effects.push(Effect::Copy(id, text));
                self.panes[id].notice = Some(Notice::info(Code::Note, "Copied"));
            }
            Action::OpenLink(url) => self.request(Request::OpenLink(url)),
            Action::NextTheme => {
                self.settings.theme = match self.settings.theme {
                    Theme::System => Theme::Light,
                    Theme::Light => Theme::Dark,
                    Theme::Dark => Theme::System,
                };
                self.request(Request::Save(Change::Theme(self.settings.theme)));
            }
            Action::ToggleReview => {
                self.settings.review_dictation ^= true;
                self.request(Request::Save(Change::ReviewDictation(
                    self.settings.review_dictation,
                )));
            }
            Action::ClearLog => self.request(Request::ClearLog),
            Action::Dismiss if id == PaneId::BAR => self.hide_bar(),
            Action::Dismiss => {
                self.go(id, Page::Main);
                self.effects.push(Effect::CloseWindow(id));
                if let Some(pane) = self
                    .panes
                    .open
                    .remove(&id)
                    .filter(|pane| !pane.draft.is_empty())
                {
                    self.saved_draft = pane.draft;
                }
                self.release(chat);
            }
            Action::Quit => self.effects.push(Effect::Quit),
        }
    }

    /// Clears the text that was typed to find this command.
    fn clear_search(&mut self, id: PaneId, command: &Action) {
        let pane = &self.panes[id];
        let found = |row: &super::Row| row.action.as_ref() == Some(command);
        if pane.page == Page::Main && self.shown(id).rows().get(pane.selected).is_some_and(found) {
            self.panes[id].draft.clear();
        }
    }

    fn ask(&mut self, id: PaneId) {
        let pane = &mut self.panes[id];
        let text = pane.draft.trim().to_owned();
        if text.is_empty() {
            return;
        }
        pane.draft.clear();
        pane.scroll = f32::INFINITY;
        let (chat, pid) = (
            pane.chat.clone(),
            pane.front.as_ref().map(|front| front.pid),
        );
        self.chats.entry(chat.clone()).and_modify(|chat| {
            if !chat.busy() {
                chat.pending = Some(text.clone());
            }
            chat.started = true;
        });
        (self.last, self.shown_for_question) = (Some(chat.clone()), false);
        self.in_flight = Some((id, text.clone()));
        self.request(Request::Ask { chat, text, pid });
    }

    fn launch(&mut self, id: PaneId, request: Request) {
        if !self.shown(id).chat.started
            && id == PaneId::BAR
            && self.panes[id].page != Page::Settings
        {
            self.panes[id].draft.clear();
        }
        self.hide_bar();
        self.request(request);
    }

    fn stop(&mut self, id: PaneId) {
        let chat = self.panes[id].chat.clone();
        let queue = self.shown(id).chat.view.queue.join("\n");
        if !queue.is_empty() && self.panes[id].draft.is_empty() {
            self.panes[id].set_draft(queue);
        }
        // The desktop's stop ends every chat's turn, so use it only while something is acting.
        if self.acting.is_some() {
            self.request(Request::Stop);
        }
        self.request(Request::Host(chat::Request::Cancel { chat }));
    }

    /// Stops every chat and flow. The indicator and the tray use it, since they belong to no chat.
    pub fn stop_everything(&mut self) {
        self.request(Request::Stop);
        self.cancel_all();
    }

    fn answer(&mut self, id: PaneId, choice: Option<usize>) {
        let shown = self.shown(id);
        let Some(asked) = shown.question() else {
            return;
        };
        let question = asked.id;
        let choice = choice.and_then(|index| asked.choices.get(index)).cloned();
        let request = if shown.desktop_question().is_some() {
            self.questions.remove(0);
            let choice = choice.map_or(ChoiceKind::Reject, |choice| choice.kind);
            Request::Approve { question, choice }
        } else {
            let chat = self.panes[id].chat.clone();
            (self.chats.entry(chat.clone())).and_modify(|it| drop(it.view.questions.remove(0)));
            Request::Host(chat::Request::Answer {
                chat,
                question,
                choice: choice.map(|choice| choice.id),
            })
        };
        self.question_gone(id);
        self.request(request);
    }
}
