//! Applies events from the controller and the window system to the model.

use std::time::{Duration, Instant};

use deskhand_chat::{self as chat, Notice};

use super::{Effect, Menu, Model, Page, Presence, Voice};
use crate::Hotkey;
use crate::protocol::*;

const BAR: PaneId = PaneId::BAR;
/// After this long without a key, the user is no longer typing.
const TYPING_PAUSE: Duration = Duration::from_secs(3);

impl Model {
    pub fn event(&mut self, event: Event) {
        match event {
            Event::Pressed { hotkey, front } => self.pressed(hotkey, front),
            Event::Released {
                hotkey: Hotkey::Ask,
            } => {
                let request = self.voice.release();
                self.effects.extend(request.map(Effect::Request));
            }
            Event::Released { .. } => {}
            Event::Show => self.show_bar(None),
            Event::Quit => self.effects.push(Effect::Quit),
            Event::Settings(settings) => {
                if settings.hotkeys != self.settings.hotkeys {
                    self.effects.push(Effect::Bind);
                }
                self.settings = settings;
            }
            Event::HotkeyProblems(problems) => {
                self.bound([self.settings.hotkeys.check().1, problems].concat());
            }
            Event::SettingsProblem(problem) => self.catalog.settings_problem = problem,
            Event::Findings(findings) => self.catalog.findings = findings,
            Event::Report(notice) => self.report(notice),

            Event::Front { pane, front } => {
                if let Some(pane) = self.panes.open.get_mut(&pane) {
                    pane.front = Some(front);
                }
                self.ask_for_menu();
            }
            Event::Apps(apps) => self.catalog.apps = apps,
            Event::Windows(windows) => self.catalog.windows = windows,
            Event::Flows(flows) => self.catalog.flows = flows,
            Event::Menu { pid, items } => {
                if self.panes[BAR]
                    .front
                    .as_ref()
                    .is_some_and(|front| front.pid == pid)
                {
                    self.catalog.menu = Menu::Read(items);
                }
            }
            Event::Log(lines) => self.catalog.log = Some(lines),

            Event::Host(event) => self.host_event(event),

            Event::Question(question) => {
                self.questions.push(question);
                self.raise_for_question(BAR);
            }
            Event::QuestionClosed { id } => {
                let open = self.questions.len();
                self.questions.retain(|question| question.id != id);
                if self.questions.len() < open {
                    self.question_gone(BAR);
                }
            }
            Event::Acting(acting) => {
                // The service waits while the user types, but they may have begun just now.
                let typing = !self.panes[BAR].text().is_empty()
                    && self
                        .typing
                        .is_some_and(|(id, at)| id == BAR && at.elapsed() < TYPING_PAUSE);
                if let Some(acting) = acting
                    .as_ref()
                    .filter(|acting| acting.needs_screen || !typing)
                {
                    self.yield_to_agent(acting.needs_screen);
                }
                self.acting = acting;
            }
            Event::LastKey(at) => self.reclaim_keyboard(at),
            Event::Stopped => self.cancel_all(),

            Event::Dictation(dictation) => self.dictation(dictation),
            Event::Recording(news) => self.recording_news(news),
        }
    }

    fn pressed(&mut self, hotkey: Hotkey, front: Option<Front>) {
        match hotkey {
            Hotkey::Toggle if self.presence == Presence::Focused => self.hide_bar(),
            Hotkey::Toggle => {
                self.toggled_early = self.catalog.agents.is_empty();
                self.return_to_last_chat();
                self.show_bar(front);
            }
            Hotkey::Ask => {
                let draft = std::mem::take(&mut self.panes[BAR].draft);
                if !draft.trim().is_empty() {
                    self.saved_draft = draft;
                }
                self.new_chat(BAR);
                self.show_bar(front);
                self.drop_dictation();
                if self.settings.dictation {
                    self.voice = Voice::pressed();
                }
            }
            Hotkey::Chat => {
                let front = front.or_else(|| self.panes[BAR].front.clone());
                self.hide_bar();
                let chat = self.fresh_chat();
                self.open_window(chat, front);
            }
        }
    }

    pub(super) fn return_to_last_chat(&mut self) {
        let unused = !self.shown(BAR).chat.started && self.panes[BAR].draft.is_empty();
        let last = self
            .last
            .clone()
            .filter(|last| self.panes.showing(last).is_none());
        if let Some(last) = last.filter(|_| unused) {
            self.open_chat(BAR, last);
        }
    }

    /// Shows the bar over `front`. None means that the app in front is unknown, or is ourselves.
    pub fn show_bar(&mut self, front: Option<Front>) {
        if self.presence != Presence::Focused {
            let pid = front.as_ref().map(|front| front.pid);
            // Prefer the service's name for the app, which comes with an icon.
            let known = self
                .catalog
                .windows
                .iter()
                .find(|window| Some(window.app.pid) == pid);
            let front = known.map(|window| window.app.clone()).or(front);
            let pane = &mut self.panes[BAR];
            (pane.front, pane.selected, pane.reveal) = (front, 0, true);
            self.catalog.menu = Menu::Unasked;
            self.raise(BAR);
            self.request(Request::Refresh { pane: BAR, pid });
            self.ask_for_menu();
        }
    }

    pub fn focus_gained(&mut self, id: PaneId) {
        if id != BAR {
            self.request(Request::Refresh {
                pane: id,
                pid: None,
            });
        } else if self.presence == Presence::Unfocused {
            self.presence = Presence::Focused;
        }
    }

    pub fn focus_lost(&mut self, id: PaneId) {
        if matches!(self.panes[id].page, Page::Record(_)) {
            self.go(id, Page::Settings);
        }
        if id == BAR && self.presence == Presence::Focused {
            if self.shown(BAR).chat.busy() || self.shown(BAR).question().is_some() {
                self.presence = Presence::Unfocused;
                self.yielded_at = Some(Instant::now());
            } else {
                self.hide_bar();
            }
        }
    }

    /// Hides the bar until the turn ends. On some desktops it cannot stay up without the keyboard.
    pub fn suspend_bar(&mut self) {
        self.presence = Presence::Suspended;
        self.effects.push(Effect::HideBar);
    }

    pub fn bound(&mut self, problems: Vec<HotkeyProblem>) {
        if !self.panes.is_recording() {
            self.request(Request::Bound(
                self.settings.hotkeys.clone(),
                problems.clone(),
            ));
            self.catalog.hotkey_problems = problems;
        }
    }

    fn report(&mut self, notice: Notice) {
        // Whichever window waits on a flow's name is the one that asked.
        let asked = self
            .panes
            .open
            .iter()
            .find(|(_, pane)| matches!(pane.page, Page::NameFlow | Page::NameRecording));
        let id = asked.map_or(BAR, |(id, _)| *id);
        if notice.is_error() && id == BAR {
            self.show_bar(self.panes[BAR].front.clone());
        } else if !notice.is_error() && self.panes[id].page == Page::NameFlow {
            self.go(id, Page::Main);
        }
        if id != BAR || self.presence != Presence::Hidden {
            self.panes[id].notice = Some(notice);
        }
    }

    /// Gives the keyboard back to the app, and hides the bar if the agent needs the screen.
    pub(super) fn yield_to_agent(&mut self, needs_screen: bool) {
        let showing = matches!(self.presence, Presence::Focused | Presence::Unfocused);
        if !showing || self.shown(BAR).question().is_some() {
            return;
        }
        if self.presence == Presence::Focused {
            self.yielded_at = Some(Instant::now());
        }
        if !self.shown(BAR).chat.busy() {
            // It is another chat's agent, or a flow.
            if needs_screen {
                self.hide_bar();
            }
        } else if needs_screen {
            self.suspend_bar();
        } else if self.presence == Presence::Focused {
            self.presence = Presence::Unfocused;
            self.effects.push(Effect::LendKeyboard);
        }
    }

    /// Takes the keyboard back after a turn, unless the user has typed in the app meanwhile.
    pub(super) fn reclaim_keyboard(&mut self, last_key: Option<Instant>) {
        let is_typing_elsewhere = last_key > self.yielded_at;
        match self.presence {
            _ if self.shown(BAR).chat.busy() => {}
            Presence::Unfocused if is_typing_elsewhere => {}
            Presence::Suspended if is_typing_elsewhere => self.presence = Presence::Hidden,
            Presence::Unfocused => self.effects.push(Effect::ReclaimKeyboard),
            Presence::Suspended => self.raise(BAR),
            Presence::Hidden | Presence::Focused => {}
        }
    }

    pub(super) fn raise_for_question(&mut self, id: PaneId) {
        self.shown_for_question |= id == BAR && self.presence == Presence::Hidden;
        self.raise(id);
    }

    /// Gives the app the keyboard back after a question, since the approved step may be a key press.
    pub(super) fn question_gone(&mut self, id: PaneId) {
        if id != BAR || self.shown(id).question().is_some() {
            return;
        }
        if self.shown_for_question || !self.shown(BAR).chat.busy() {
            self.hide_bar();
        } else {
            self.yield_to_agent(false);
        }
    }

    pub(super) fn cancel_all(&mut self) {
        let busy = self.chats.iter().filter(|(_, chat)| chat.busy());
        let cancels = busy.map(|(chat, _)| {
            Effect::Request(Request::Host(chat::Request::Cancel { chat: chat.clone() }))
        });
        self.effects.extend(cancels);
    }
}
