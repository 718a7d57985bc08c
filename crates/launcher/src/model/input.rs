//! What keys and typing do.

use deskhand_chat::{ChoiceKind, Code, Notice, Question};

use super::{Action, Menu, Model, Page, Shown};
use crate::Chord;
use crate::protocol::{Change, PaneId, Request};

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

/// Returns the chord that does this from any page.
pub fn shortcut(action: &Action) -> Option<Chord> {
    let found = shortcuts().into_iter().find(|(_, other)| other == action);
    found.map(|(chord, _)| Chord::of(chord))
}

/// Returns the chord for a question's choice. A question takes the keyboard in the middle of
/// whatever the user is typing, so no plain key says yes.
pub fn choice_chord(question: &Question, index: usize) -> Chord {
    let kind = question.choices[index].kind;
    let first = question.choices.iter().position(|it| it.kind == kind) == Some(index);
    match kind {
        ChoiceKind::AllowOnce if first => Chord::of("mod+y"),
        ChoiceKind::AllowAlways if first => Chord::of("mod+shift+y"),
        ChoiceKind::Reject if first => Chord::of("escape"),
        _ => Chord::of(&format!("mod+{}", (index + 1).min(9))),
    }
}

impl Shown<'_> {
    /// Returns what a key does here.
    fn action_for(&self, chord: &Chord) -> Option<Action> {
        let is = |text: &str| *chord == Chord::of(text);
        let (pane, chat) = (self.pane, self.chat);
        if let Some(question) = self.question() {
            let choice =
                (0..question.choices.len()).find(|index| choice_chord(question, *index) == *chord);
            if choice.is_some() || is("escape") {
                return Some(Action::Answer(choice));
            }
            if is("enter") || is("tab") {
                return None;
            }
        }
        let main = pane.page == Page::Main;
        let selected = || self.rows().into_iter().nth(self.selection())?.action;
        if is("escape") {
            match () {
                () if !main => Some(Action::Go(Page::Main)),
                () if chat.busy() => Some(Action::Stop),
                () => (self.is_bar).then_some(Action::Dismiss),
            }
        } else if is("enter") {
            if self.is_chat() {
                Some(Action::Ask)
            } else {
                selected()
            }
        } else if is("tab") || is("mod+enter") {
            main.then_some(Action::Ask)
        } else if is("up") && self.is_chat() && pane.draft.is_empty() {
            chat.view.queue.len().checked_sub(1).map(Action::Unqueue)
        } else if is("mod+d") {
            match (&pane.page, selected()) {
                (Page::History, Some(Action::OpenChat(chat))) => Some(Action::DeleteChat(chat)),
                (Page::Log, _) => Some(Action::ClearLog),
                _ => None,
            }
        } else {
            let (_, action) = shortcuts().into_iter().find(|(text, _)| is(text))?;
            self.offers(&action).then_some(action)
        }
    }
}

impl Model {
    /// Returns whether the key was used. Those that are not belong to the field.
    pub fn key(&mut self, id: PaneId, chord: &Chord) -> bool {
        let is = |text: &str| *chord == Chord::of(text);
        if let Page::Record(hotkey) = self.panes[id].page {
            self.record(id, hotkey, chord);
        } else if id == PaneId::BAR && self.voice.is_active() {
            // The hotkey repeats while it is held.
            if chord.key == "escape"
                || (!chord.can_be_global() && !matches!(self.voice, super::Voice::Listening(_)))
            {
                self.drop_dictation();
                return chord.key == "escape";
            }
        } else if let Some(action) = self.shown(id).action_for(chord) {
            self.act(id, action);
        } else if is("up") || is("down") || is("pageup") || is("pagedown") {
            let lines = if chord.key.starts_with("page") {
                PAGE
            } else {
                1
            };
            if lines == 1 && self.panes[id].text().contains('\n') {
                return false;
            }
            self.move_by(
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
                || (chord.modifiers.meta && !cfg!(target_os = "macos"));
        }
        true
    }

    fn move_by(&mut self, id: PaneId, lines: isize) {
        if self.shown(id).is_chat() {
            self.panes[id].scroll += 2.0 * lines as f32;
        } else {
            let selected = self.shown(id).selection().saturating_add_signed(lines);
            let pane = &mut self.panes[id];
            (pane.selected, pane.reveal) = (selected, true);
        }
    }

    fn record(&mut self, id: PaneId, hotkey: crate::Hotkey, chord: &Chord) {
        let text = match chord.to_string().as_str() {
            "escape" => return self.go(id, Page::Settings),
            "backspace" | "delete" => String::new(),
            _ if !chord.can_be_global() => {
                let notice =
                    Notice::info(Code::Note, "A hotkey needs a modifier other than Shift.");
                return self.panes[id].notice = Some(notice);
            }
            text => text.to_owned(),
        };
        self.settings.hotkeys.set(hotkey, text.clone());
        self.request(Request::Save(Change::Hotkey(hotkey, text)));
        self.panes[id].notice = None;
        self.go(id, Page::Settings);
    }

    /// Takes the field's text after the user has changed it.
    pub fn typed(&mut self, id: PaneId, text: String) {
        self.typing = Some((id, std::time::Instant::now()));
        self.request(Request::Typing(true));
        let pane = &mut self.panes[id];
        (pane.selected, pane.reveal, pane.notice) = (0, true, None);
        if pane.page == Page::Main {
            pane.draft = text;
        } else {
            pane.filter = text.clone();
            if pane.page == Page::History {
                self.request(super::search(text));
            }
        }
        self.ask_for_menu();
    }

    pub(super) fn ask_for_menu(&mut self) {
        if let (Some(_), Menu::Unasked, Some(front)) = (
            self.shown(PaneId::BAR).menu_query(),
            &self.catalog.menu,
            &self.panes[PaneId::BAR].front,
        ) {
            self.request(Request::ListMenu { pid: front.pid });
            self.catalog.menu = Menu::Asked;
        }
    }
}
