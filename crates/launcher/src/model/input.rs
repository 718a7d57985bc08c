//! What keys and typing do.

use super::{Action, Menu, Model, Page};
use crate::Chord;
use crate::protocol::{Change, Consent, Entry, Notice, PaneId, Question, Request, Status};

/// Lines that Page Up and Page Down move by.
const PAGE: isize = 8;

fn shortcuts() -> [(&'static str, Action); 12] {
    [
        ("mod+k", Action::Go(Page::Actions)),
        ("mod+n", Action::NewChat),
        ("mod+o", Action::PopOut),
        ("mod+p", Action::Go(Page::Agents)),
        ("mod+r", Action::Go(Page::History)),
        ("mod+l", Action::Go(Page::Log)),
        ("mod+,", Action::Go(Page::Settings)),
        ("mod+s", Action::Go(Page::NameFlow)),
        ("mod+shift+c", Action::CopyAnswer),
        ("mod+.", Action::Stop),
        ("mod+w", Action::Dismiss),
        ("mod+q", Action::Quit),
    ]
}

/// The chord that does this from any page.
pub fn shortcut(action: &Action) -> Option<Chord> {
    let found = shortcuts().into_iter().find(|(_, other)| other == action);
    found.map(|(chord, _)| Chord::of(chord))
}

impl Question {
    /// A question takes the keyboard in the middle of whatever the user is typing, so no plain key
    /// says yes.
    pub(crate) fn chord(&self, index: usize) -> Chord {
        let consent = self.choices[index].consent;
        let first = self
            .choices
            .iter()
            .position(|choice| choice.consent == consent)
            == Some(index);
        match consent {
            Consent::Once if first => Chord::of("mod+y"),
            Consent::Always if first => Chord::of("mod+shift+y"),
            Consent::No if first => Chord::of("escape"),
            _ => Chord::of(&format!("mod+{}", (index + 1).min(9))),
        }
    }
}

impl Model {
    /// Returns whether the key was used. Those that are not belong to the field.
    pub fn key(&mut self, id: PaneId, chord: &Chord) -> bool {
        let is = |text: &str| *chord == Chord::of(text);
        if let Page::Record(hotkey) = self.pane(id).page {
            self.record(id, hotkey, chord);
        } else if id == PaneId::BAR && self.dictating() {
            // The hotkey repeats while it is held.
            if chord.key == "escape"
                || (!chord.can_be_global() && !matches!(self.voice, super::Voice::Listening(_)))
            {
                self.drop_dictation();
                return chord.key == "escape";
            }
        } else if let Some(action) = self.action_for(id, chord) {
            self.act(id, action);
        } else if is("up") || is("down") || is("pageup") || is("pagedown") {
            let lines = if chord.key.starts_with("page") {
                PAGE
            } else {
                1
            };
            if lines == 1 && self.pane(id).text().contains('\n') {
                return false;
            }
            self.step(
                id,
                if chord.key.ends_with("up") {
                    -lines
                } else {
                    lines
                },
            );
        } else {
            // A hotkey's own letter must not land in the field.
            return is("enter")
                || is("tab")
                || is("escape")
                || (chord.logo && !cfg!(target_os = "macos"));
        }
        true
    }

    fn action_for(&self, id: PaneId, chord: &Chord) -> Option<Action> {
        let is = |text: &str| *chord == Chord::of(text);
        let (pane, chat) = (self.pane(id), self.chat(id));
        if let Some((question, _)) = self.question(id) {
            let choice = (0..question.choices.len()).find(|index| question.chord(*index) == *chord);
            if choice.is_some() || is("escape") {
                return Some(Action::Answer(choice));
            }
            if is("enter") || is("tab") {
                return None;
            }
        }
        let main = pane.page == Page::Main;
        let selected = || self.rows(id).into_iter().nth(self.selection(id))?.action;
        if is("escape") {
            match () {
                () if !main => Some(Action::Go(Page::Main)),
                () if chat.busy() => Some(Action::Stop),
                () => (id == PaneId::BAR).then_some(Action::Dismiss),
            }
        } else if is("enter") {
            if self.shows_chat(id) {
                Some(Action::Ask)
            } else {
                selected()
            }
        } else if is("tab") || is("mod+enter") {
            main.then_some(Action::Ask)
        } else if is("up") && self.shows_chat(id) && pane.draft.is_empty() {
            chat.state.queue.len().checked_sub(1).map(Action::Unqueue)
        } else if is("mod+d") {
            match (&pane.page, selected()) {
                (Page::History, Some(Action::OpenChat(chat))) => Some(Action::DeleteChat(chat)),
                (Page::Log, _) => Some(Action::ClearLog),
                _ => None,
            }
        } else {
            let (_, action) = shortcuts().into_iter().find(|(text, _)| is(text))?;
            self.offers(id, &action).then_some(action)
        }
    }

    /// Whether the action makes sense in the pane as it is.
    pub fn offers(&self, id: PaneId, action: &Action) -> bool {
        let chat = self.chat(id);
        let acted =
            |entry: &Entry| matches!(entry, Entry::Tool(step) if step.status == Status::Done);
        match action {
            Action::Stop => chat.busy(),
            Action::CopyAnswer => chat.last_answer().is_some(),
            Action::PopOut => id == PaneId::BAR,
            Action::Go(Page::NameFlow) => !chat.busy() && chat.last_turn().iter().any(acted),
            _ => true,
        }
    }

    /// The index of the row that Enter will run.
    pub fn selection(&self, id: PaneId) -> usize {
        match self.pane(id).selected {
            0 => 0,
            wanted => wanted.min(self.rows(id).len().saturating_sub(1)),
        }
    }

    fn step(&mut self, id: PaneId, lines: isize) {
        if self.shows_chat(id) {
            self.pane_mut(id).scroll += 2.0 * lines as f32;
        } else {
            let selected = self.selection(id).saturating_add_signed(lines);
            let pane = self.pane_mut(id);
            (pane.selected, pane.reveal) = (selected, true);
        }
    }

    fn record(&mut self, id: PaneId, hotkey: crate::Hotkey, chord: &Chord) {
        let text = match chord.to_string().as_str() {
            "escape" => return self.go(id, Page::Settings),
            "backspace" | "delete" => String::new(),
            _ if !chord.can_be_global() => {
                let notice = Notice::info("A hotkey needs a modifier other than Shift.");
                return self.pane_mut(id).notice = Some(notice);
            }
            text => text.to_owned(),
        };
        self.settings.hotkeys.set(hotkey, text.clone());
        self.request(Request::Save(Change::Hotkey(hotkey, text)));
        self.pane_mut(id).notice = None;
        self.go(id, Page::Settings);
    }

    /// The user changed the field's text.
    pub fn typed(&mut self, id: PaneId, text: String) {
        self.typing = Some((id, std::time::Instant::now()));
        self.request(Request::Typing(true));
        let pane = self.pane_mut(id);
        (pane.selected, pane.reveal, pane.notice) = (0, true, None);
        if pane.page == Page::Main {
            pane.draft = text;
        } else {
            pane.filter = text.clone();
            if pane.page == Page::History {
                self.request(Request::Search { query: text });
            }
        }
        self.ask_for_menu();
    }

    pub(super) fn menu_query(&self, id: PaneId) -> Option<&str> {
        let searching = self.pane(id).page == Page::Main && !self.shows_chat(id);
        self.pane(id).draft.strip_prefix('>').filter(|_| searching)
    }

    pub(super) fn ask_for_menu(&mut self) {
        if let (Some(_), Menu::Unasked, Some(front)) = (
            self.menu_query(PaneId::BAR),
            &self.catalog.menu,
            &self.pane(PaneId::BAR).front,
        ) {
            self.request(Request::ListMenu { pid: front.pid });
            self.catalog.menu = Menu::Asked;
        }
    }
}
