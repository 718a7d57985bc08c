//! What the outside world's news does to the model.

use std::time::{Duration, Instant};

use super::{Effect, Menu, Model, Page, Presence};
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
            } => self.ask_released(),
            Event::Released { .. } => {}
            Event::Show => self.summon(None),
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
                if let Some(pane) = self.panes.get_mut(&pane) {
                    pane.front = Some(front);
                }
                self.ask_for_menu();
            }
            Event::Apps(apps) => self.catalog.apps = apps,
            Event::Windows(windows) => self.catalog.windows = windows,
            Event::Flows(flows) => self.catalog.flows = flows,
            Event::Menu { pid, items } => {
                if self
                    .pane(BAR)
                    .front
                    .as_ref()
                    .is_some_and(|front| front.pid == pid)
                {
                    self.catalog.menu = Menu::Read(items);
                }
            }
            Event::Log(lines) => self.catalog.log = Some(lines),

            Event::Agents {
                agents,
                default,
                latest,
            } => {
                (self.catalog.agents, self.catalog.default_agent) = (agents, default);
                self.last = self.last.take().or(latest);
                if std::mem::take(&mut self.toggled_early) && self.presence == Presence::Focused {
                    self.return_to_last_chat();
                }
            }
            Event::Reset { chat } => {
                if let Some(chat) = self.chats.get_mut(&chat) {
                    chat.entries.clear();
                }
            }
            Event::Entry { chat, index, entry } => self.entry(&chat, index, entry),
            Event::Text { chat, index, text } => {
                let entry = self
                    .chats
                    .get_mut(&chat)
                    .and_then(|chat| chat.entries.get_mut(index));
                if let Some(Entry::Answer(answer)) = entry {
                    answer.push_str(&text);
                }
            }
            Event::State { chat, state } => {
                self.state(chat.clone(), state);
                self.release(chat);
            }
            Event::History { query, chats } => {
                let asked = |pane: &super::Pane| pane.page == Page::History && pane.filter == query;
                if self.panes.values().any(asked) {
                    self.catalog.history = Some(chats);
                }
            }
            Event::Deleted { chat } => self.deleted(&chat),
            Event::Refused(notice) => self.refused(notice),
            Event::HostGone(notice) => self.host_gone(notice),

            Event::Question(question) => {
                self.questions.push(question);
                self.interrupt(BAR);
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
                let typing = !self.pane(BAR).text().is_empty()
                    && self
                        .typing
                        .is_some_and(|(id, at)| id == BAR && at.elapsed() < TYPING_PAUSE);
                if let Some(acting) = acting
                    .as_ref()
                    .filter(|acting| acting.needs_screen || !typing)
                {
                    self.make_way(acting.needs_screen);
                }
                self.acting = acting;
            }
            Event::LastKey(at) => self.come_back(at),
            Event::Stopped => self.cancel_all(),

            Event::Dictation(dictation) => self.dictation(dictation),
        }
    }

    fn pressed(&mut self, hotkey: Hotkey, front: Option<Front>) {
        match hotkey {
            Hotkey::Toggle if self.presence == Presence::Focused => self.hide_bar(),
            Hotkey::Toggle => {
                self.toggled_early = self.catalog.agents.is_empty();
                self.return_to_last_chat();
                self.summon(front);
            }
            Hotkey::Ask => {
                let draft = std::mem::take(&mut self.pane_mut(BAR).draft);
                if !draft.trim().is_empty() {
                    self.shelved = draft;
                }
                self.new_chat(BAR);
                self.summon(front);
                self.ask_pressed();
            }
            Hotkey::Chat => {
                let front = front.or_else(|| self.pane(BAR).front.clone());
                self.hide_bar();
                let chat = self.fresh_chat();
                self.open_window(chat, front);
            }
        }
    }

    fn return_to_last_chat(&mut self) {
        let unused = !self.chat(BAR).started && self.pane(BAR).draft.is_empty();
        let last = self
            .last
            .clone()
            .filter(|last| self.pane_of(last).is_none());
        if let Some(last) = last.filter(|_| unused) {
            self.open_chat(BAR, last);
        }
    }

    /// Shows the bar over `front`. None means that the app in front is unknown, or is ourselves.
    pub fn summon(&mut self, front: Option<Front>) {
        if self.presence != Presence::Focused {
            let pid = front.as_ref().map(|front| front.pid);
            // The window system's name for an app is a poorer one, and comes with no icon.
            let known = self
                .catalog
                .windows
                .iter()
                .find(|window| Some(window.app.pid) == pid);
            let front = known.map(|window| window.app.clone()).or(front);
            let pane = self.pane_mut(BAR);
            (pane.front, pane.selected, pane.reveal) = (front, 0, true);
            self.catalog.menu = Menu::Unasked;
            self.raise(BAR);
            self.request(Request::Look { pane: BAR, pid });
            self.ask_for_menu();
        }
    }

    pub fn focus_gained(&mut self, id: PaneId) {
        if id != BAR {
            self.request(Request::Look {
                pane: id,
                pid: None,
            });
        } else if self.presence == Presence::Watching {
            self.presence = Presence::Focused;
        }
    }

    pub fn focus_lost(&mut self, id: PaneId) {
        if matches!(self.pane(id).page, Page::Record(_)) {
            self.go(id, Page::Settings);
        }
        if id == BAR && self.presence == Presence::Focused {
            if self.chat(BAR).busy() || self.question(BAR).is_some() {
                self.presence = Presence::Watching;
                self.made_way_at = Some(Instant::now());
            } else {
                self.hide_bar();
            }
        }
    }

    /// For desktops where the bar cannot stay up without the keyboard.
    pub fn tuck(&mut self) {
        self.presence = Presence::Tucked;
        self.effects.push(Effect::HideBar);
    }

    pub fn bound(&mut self, problems: Vec<HotkeyProblem>) {
        if !self.recording() {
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
            .iter()
            .find(|(_, pane)| pane.page == Page::NameFlow);
        let id = asked.map_or(BAR, |(id, _)| *id);
        if notice.failed && id == BAR {
            self.summon(self.pane(BAR).front.clone());
        } else if !notice.failed && self.pane(id).page == Page::NameFlow {
            self.go(id, Page::Main);
        }
        if id != BAR || self.presence != Presence::Hidden {
            self.pane_mut(id).notice = Some(notice);
        }
    }

    fn entry(&mut self, id: &ChatId, index: usize, entry: Entry) {
        let Some(chat) = self.chats.get_mut(id) else {
            return;
        };
        let works = chat.busy()
            && matches!(&entry, Entry::Tool(step) if matches!(step.status, Status::Pending | Status::Running));
        if matches!(&entry, Entry::Prompt(text) if chat.pending.as_ref() == Some(text)) {
            // Its turn is about to be announced.
            (chat.pending, chat.state.busy, self.in_flight) = (None, true, None);
        }
        match chat.entries.get_mut(index) {
            Some(old) => *old = entry,
            None => chat.entries.push(entry),
        }
        // Someone typing a follow-up keeps the keyboard until the agent really needs it.
        if works && self.pane_of(id) == Some(BAR) && self.pane(BAR).text().is_empty() {
            self.make_way(false);
        }
    }

    fn make_way(&mut self, needs_screen: bool) {
        let showing = matches!(self.presence, Presence::Focused | Presence::Watching);
        if !showing || self.question(BAR).is_some() {
            return;
        }
        if self.presence == Presence::Focused {
            self.made_way_at = Some(Instant::now());
        }
        if !self.chat(BAR).busy() {
            // It is another chat's agent, or a flow.
            if needs_screen {
                self.hide_bar();
            }
        } else if needs_screen {
            self.tuck();
        } else if self.presence == Presence::Focused {
            self.presence = Presence::Watching;
            self.effects.push(Effect::LendKeyboard);
        }
    }

    fn state(&mut self, id: ChatId, state: ChatState) {
        let Some(chat) = self.chats.get_mut(&id) else {
            return;
        };
        let first = |state: &ChatState| state.questions.first().map(|question| question.id);
        let (was, now) = (first(&chat.state), first(&state));
        let ended = chat.state.busy && !state.busy && state.queue.is_empty();
        if state.queue.len() > chat.state.queue.len() {
            (chat.pending, self.in_flight) = (None, None);
        }
        chat.state = state;
        if now.is_some() && now != was {
            let pane = self.pane_of(&id).unwrap_or(BAR);
            self.open_chat(pane, id);
            self.interrupt(pane);
        } else if ended {
            // The service says so only some seconds later, in case the agent is thinking.
            if !self.chats.values().any(super::Chat::busy) {
                self.acting = None;
            }
            if self.pane_of(&id) == Some(BAR) {
                self.request(Request::LastKey);
            }
        }
    }

    /// Takes the keyboard back after a turn, unless the user has typed in the app meanwhile.
    fn come_back(&mut self, last_key: Option<Instant>) {
        let is_typing_elsewhere = last_key > self.made_way_at;
        match self.presence {
            _ if self.chat(BAR).busy() => {}
            Presence::Watching if is_typing_elsewhere => {}
            Presence::Tucked if is_typing_elsewhere => self.presence = Presence::Hidden,
            Presence::Watching => self.effects.push(Effect::ReclaimKeyboard),
            Presence::Tucked => self.raise(BAR),
            Presence::Hidden | Presence::Focused => {}
        }
    }

    fn interrupt(&mut self, id: PaneId) {
        self.interrupted |= id == BAR && self.presence == Presence::Hidden;
        self.raise(id);
    }

    /// The step that was asked about may be a key press, so the app gets the keyboard back first.
    pub(super) fn question_gone(&mut self, id: PaneId) {
        if id != BAR || self.question(id).is_some() {
            return;
        }
        if self.interrupted || !self.chat(BAR).busy() {
            self.hide_bar();
        } else {
            self.make_way(false);
        }
    }

    fn deleted(&mut self, chat: &ChatId) {
        if let Some(id) = self.pane_of(chat) {
            self.pane_mut(id).chat = self.fresh_chat();
        }
        self.chats.remove(chat);
        self.last.take_if(|last| last == chat);
        if let Some(history) = &mut self.catalog.history {
            history.retain(|summary| summary.chat != *chat);
        }
    }

    /// Puts a prompt that did not arrive back into its field.
    fn refused(&mut self, notice: Notice) {
        let lost = self.in_flight.take();
        if let Some((_, text)) = &lost {
            // Its chat may have left its pane since.
            for chat in self.chats.values_mut() {
                chat.pending.take_if(|pending| pending == text);
            }
            self.release_all();
        }
        let lost = lost.filter(|(id, _)| self.has_pane(*id));
        let id = lost.as_ref().map_or(BAR, |(id, _)| *id);
        if let Some((_, text)) = lost {
            let chat = self.pane(id).chat.clone();
            self.chats.entry(chat).and_modify(|chat| {
                (chat.pending, chat.started) = (None, !chat.entries.is_empty());
            });
            let pane = self.pane_mut(id);
            pane.set_draft(format!("{text} {}", pane.draft).trim().into());
        }
        self.pane_mut(id).notice = Some(notice);
    }

    fn host_gone(&mut self, notice: Notice) {
        self.refused(notice.clone());
        for chat in self.chats.values_mut() {
            if !chat.state.queue.is_empty() {
                self.shelved = chat.state.queue.join("\n");
            }
            (chat.pending, chat.state.busy) = (None, false);
            chat.state.queue.clear();
            chat.state.questions.clear();
        }
        self.release_all();
        for pane in self.panes.values_mut() {
            pane.notice = Some(notice.clone());
        }
        self.come_back(None);
    }

    pub(super) fn cancel_all(&mut self) {
        let busy = self.chats.iter().filter(|(_, chat)| chat.busy());
        let cancels =
            busy.map(|(chat, _)| Effect::Request(Request::Chat(chat.clone(), ChatRequest::Cancel)));
        self.effects.extend(cancels);
    }
}
