//! What the user can do, whether by key, by click or from a list.

use super::{Effect, Model, Page};
use crate::Theme;
use crate::protocol::*;

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// Sends the draft to the agent.
    Ask,
    /// Hides the bar, then has this done.
    Launch(Request),
    /// Runs the flow, once it has a value for each parameter.
    RunFlow(Flow, Vec<(String, String)>),
    SaveFlow,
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
        let chat = self.pane(id).chat.clone();
        self.pane_mut(id).notice = None;
        if self.pane(id).page == Page::Actions && action != Action::Go(Page::Actions) {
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
                let name = self.pane(id).filter.trim().into();
                self.request(Request::SaveFlow { chat, name });
            }
            Action::Go(page) if page == self.pane(id).page => self.go(id, Page::Main),
            Action::Go(page) => {
                let pane = self.pane(id);
                // The text that found a command has done its job.
                let found = |row: &super::Row| row.action == Some(Action::Go(page.clone()));
                if pane.page == Page::Main && self.rows(id).get(pane.selected).is_some_and(found) {
                    self.pane_mut(id).draft.clear();
                }
                self.go(id, page);
            }
            Action::SetDraft(text) => {
                if text == self.shelved {
                    self.shelved.clear();
                }
                self.pane_mut(id).set_draft(text);
                self.ask_for_menu();
            }
            Action::NewChat => self.new_chat(id),
            Action::OpenChat(chat) => self.open_chat(id, chat),
            Action::DeleteChat(chat) => self.request(Request::Chat(chat, ChatRequest::Delete)),
            Action::PopOut if id == PaneId::BAR => {
                let draft = std::mem::take(&mut self.pane_mut(id).draft);
                self.pane_mut(id).chat = self.fresh_chat();
                self.hide_bar();
                let window = self.open_window(chat, self.pane(id).front.clone());
                self.pane_mut(window).set_draft(draft);
            }
            Action::PopOut => {}
            Action::Stop => self.stop(id),
            Action::Unqueue(index) => {
                if let Some(text) = self.chat(id).state.queue.get(index).cloned() {
                    self.request(Request::Chat(chat, ChatRequest::Unqueue(index)));
                    if self.pane(id).draft.is_empty() {
                        self.pane_mut(id).set_draft(text);
                    }
                }
            }
            Action::Answer(choice) => self.answer(id, choice),
            Action::Choose { agent, model } => {
                self.request(Request::Chat(chat, ChatRequest::Choose { agent, model }));
                self.go(id, Page::Main);
            }
            Action::CopyAnswer => {
                if let Some(text) = self.chat(id).last_answer() {
                    self.act(id, Action::Copy(text));
                }
            }
            Action::Copy(text) => {
                self.effects.push(Effect::Copy(id, text));
                self.pane_mut(id).notice = Some(Notice::info("Copied"));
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
                if let Some(pane) = self.panes.remove(&id).filter(|pane| !pane.draft.is_empty()) {
                    self.shelved = pane.draft;
                }
                self.release(chat);
            }
            Action::Quit => self.effects.push(Effect::Quit),
        }
    }

    fn ask(&mut self, id: PaneId) {
        let pane = self.pane_mut(id);
        let text = pane.draft.trim().to_owned();
        if text.is_empty() {
            return;
        }
        pane.draft.clear();
        pane.scroll = f32::INFINITY;
        let (chat, front) = (
            pane.chat.clone(),
            pane.front.as_ref().map(|front| front.pid),
        );
        self.chats.entry(chat.clone()).and_modify(|chat| {
            if !chat.busy() {
                chat.pending = Some(text.clone());
            }
            chat.started = true;
        });
        (self.last, self.interrupted) = (Some(chat.clone()), false);
        self.in_flight = Some((id, text.clone()));
        self.request(Request::Chat(chat, ChatRequest::Prompt { text, front }));
    }

    fn launch(&mut self, id: PaneId, request: Request) {
        if !self.chat(id).started && id == PaneId::BAR && self.pane(id).page != Page::Settings {
            self.pane_mut(id).draft.clear();
        }
        self.hide_bar();
        self.request(request);
    }

    fn stop(&mut self, id: PaneId) {
        let chat = self.pane(id).chat.clone();
        let queue = self.chat(id).state.queue.join("\n");
        if !queue.is_empty() && self.pane(id).draft.is_empty() {
            self.pane_mut(id).set_draft(queue);
        }
        // The desktop's stop ends every chat's turn, so it is kept for when something acts.
        if self.acting.is_some() {
            self.request(Request::Stop);
        }
        self.request(Request::Chat(chat, ChatRequest::Cancel));
    }

    /// For the indicator and the tray, which belong to no chat.
    pub fn stop_everything(&mut self) {
        self.request(Request::Stop);
        self.cancel_all();
    }

    fn answer(&mut self, id: PaneId, choice: Option<usize>) {
        let Some((asked, desktop)) = self.question(id) else {
            return;
        };
        let (question, choice) = (
            asked.id,
            choice.and_then(|index| asked.choices.get(index)).cloned(),
        );
        let chat = self.pane(id).chat.clone();
        let request = if desktop {
            self.questions.remove(0);
            Request::Approve {
                question,
                consent: choice.map_or(Consent::No, |choice| choice.consent),
            }
        } else {
            self.chats
                .entry(chat.clone())
                .and_modify(|chat| drop(chat.state.questions.remove(0)));
            Request::Chat(
                chat,
                ChatRequest::Permit {
                    question,
                    choice: choice.map(|choice| choice.id),
                },
            )
        };
        self.question_gone(id);
        self.request(request);
    }
}
