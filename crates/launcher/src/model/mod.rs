//! The launcher's behaviour as plain data: events, keys and actions change a [`Model`], which
//! leaves [`Effect`]s for the windows to carry out.

mod actions;
mod chats;
mod events;
mod host;
mod input;
mod matching;
mod pages;
mod panes;
mod recording;
mod rows;
mod shown;
#[cfg(test)]
pub mod tests;
mod voice;

use std::{collections::HashMap, time::Instant};

use deskhand_chat::{self as chat, ChatId, Named, Question, Summary};

pub use actions::Action;
pub use chats::Chat;
pub use input::{choice_chord, shortcut};
pub use panes::{Page, Pane, Panes};
pub use rows::{Accessory, Glyph, Icon, Row};
pub use shown::Shown;
pub use voice::Voice;

use crate::Settings;
use crate::protocol::*;

const HISTORY_ROWS: usize = 200;

/// What the event loop is to do for the model.
#[derive(Debug, PartialEq)]
pub enum Effect {
    Request(Request),
    /// Shows the bar and gives it the keyboard.
    ShowBar,
    /// Hides it. If it had the keyboard, that goes back to the app.
    HideBar,
    /// The bar stays, and the keyboard goes back to the app.
    LendKeyboard,
    /// Takes the keyboard back, unless the user has moved to another app.
    ReclaimKeyboard,
    /// Opens a chat window, or raises it.
    OpenWindow(PaneId),
    CloseWindow(PaneId),
    /// Binds the hotkeys anew.
    Bind,
    Copy(PaneId, String),
    Quit,
}

/// Whether the bar is showing, and has the keyboard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    Hidden,
    Focused,
    /// Showing, while the keyboard is elsewhere.
    Unfocused,
    /// Hidden until the turn ends, so that it does not cover the app.
    Suspended,
}

/// The contents of the lists.
#[derive(Default)]
struct Catalog {
    apps: Vec<App>,
    windows: Vec<OpenWindow>,
    flows: Vec<Flow>,
    menu: Menu,
    /// Each conversation, with its time as it is shown.
    history: Option<Vec<(Summary, String)>>,
    log: Option<Vec<LogLine>>,
    agents: Vec<Named>,
    default_agent: String,
    findings: Vec<Finding>,
    settings_problem: Option<Finding>,
    hotkey_problems: Vec<HotkeyProblem>,
}

#[derive(Default, PartialEq)]
enum Menu {
    #[default]
    Unasked,
    Asked,
    Read(Result<Vec<MenuItem>, String>),
}

pub struct Model {
    pub settings: Settings,
    pub presence: Presence,
    pub acting: Option<Acting>,
    pub voice: Voice,
    pub recording: recording::Recording,
    /// It only shows one recording's indicator and result, and has no hotkeys and no agent.
    pub is_only_indicator: bool,
    /// The user has bound keys to commands, where the desktop lets no app bind its own.
    pub bound_by_user: bool,
    pub panes: Panes,
    chats: HashMap<ChatId, Chat>,
    catalog: Catalog,
    /// The desktop's open questions; an agent's are in its chat.
    questions: Vec<Question>,
    /// The conversation that the toggle hotkey returns to.
    last: Option<ChatId>,
    /// An unused chat whose agent is already warm.
    spare: Option<ChatId>,
    /// Text that left the bar's field unsent.
    saved_draft: String,
    /// The last prompt, until it is known to have arrived.
    in_flight: Option<(PaneId, String)>,
    /// The bar is up only to ask a question.
    shown_for_question: bool,
    /// Where and when the user last typed, until they send or leave that text.
    typing: Option<(PaneId, Instant)>,
    /// When the bar last gave the keyboard up for an agent.
    yielded_at: Option<Instant>,
    /// The toggle hotkey came before the agent host had named the latest conversation.
    toggled_early: bool,
    effects: Vec<Effect>,
}

impl Model {
    pub fn new(settings: Settings) -> Self {
        let mut model = Self {
            settings,
            presence: Presence::Hidden,
            acting: None,
            voice: Voice::Off,
            recording: recording::Recording::default(),
            is_only_indicator: false,
            bound_by_user: false,
            panes: Panes::default(),
            chats: HashMap::new(),
            catalog: Catalog::default(),
            questions: Vec::new(),
            last: None,
            spare: None,
            saved_draft: String::new(),
            in_flight: None,
            shown_for_question: false,
            typing: None,
            yielded_at: None,
            toggled_early: false,
            effects: vec![Effect::Bind],
        };
        let chat = model.fresh_chat();
        model.panes.open.insert(PaneId::BAR, Pane::new(chat));
        model
    }

    pub fn only_indicator(settings: Settings) -> Self {
        Self {
            is_only_indicator: true,
            ..Self::new(settings)
        }
    }

    pub fn take_effects(&mut self) -> Vec<Effect> {
        self.quit_after_recording();
        let is_over = |id: PaneId| {
            let is_left = id == PaneId::BAR && self.presence != Presence::Focused;
            is_left
                || self
                    .panes
                    .open
                    .get(&id)
                    .is_none_or(|pane| pane.text().is_empty())
        };
        if self.typing.is_some_and(|(id, _)| is_over(id)) {
            self.typing = None;
            self.request(Request::Typing(false));
        }
        std::mem::take(&mut self.effects)
    }

    /// Returns what the pane shows and offers.
    pub fn shown(&self, id: PaneId) -> Shown<'_> {
        Shown::new(self, id)
    }

    fn request(&mut self, request: Request) {
        self.effects.push(Effect::Request(request));
    }

    fn go(&mut self, id: PaneId, page: Page) {
        match page {
            Page::History => self.request(search(String::new())),
            Page::Log => self.request(Request::ReadLog),
            _ => {}
        }
        let recording = |page: &Page| matches!(page, Page::Record(_));
        let pane = &mut self.panes[id];
        let rebind = recording(&pane.page) || recording(&page);
        if !rebind {
            pane.filter.clear();
            pane.selected = 0;
        }
        (pane.page, pane.reveal, pane.caret_to_end) = (page, true, true);
        if rebind {
            self.effects.push(Effect::Bind);
        }
    }

    fn raise(&mut self, id: PaneId) {
        if id == PaneId::BAR {
            self.presence = Presence::Focused;
            self.effects.push(Effect::ShowBar);
        } else {
            self.effects.push(Effect::OpenWindow(id));
        }
    }

    fn hide_bar(&mut self) {
        if self.presence != Presence::Hidden {
            (self.presence, self.shown_for_question) = (Presence::Hidden, false);
            self.effects.push(Effect::HideBar);
            self.drop_dictation();
            self.go(PaneId::BAR, Page::Main);
            self.panes[PaneId::BAR].notice = None;
        }
    }

    fn open_window(&mut self, chat: ChatId, front: Option<Front>) -> PaneId {
        let id = self.panes.add_window(chat, front);
        self.effects.push(Effect::OpenWindow(id));
        id
    }
}

fn search(query: String) -> Request {
    let limit = HISTORY_ROWS;
    Request::Host(chat::Request::Search { query, limit })
}
