//! The launcher's behaviour as plain data: events, keys and actions change a [`Model`], which
//! leaves [`Effect`]s for the windows to carry out.

mod actions;
mod chats;
mod events;
mod host;
mod input;
mod matching;
mod pages;
mod rows;
mod shown;
#[cfg(test)]
pub mod tests;
mod voice;

use std::{
    collections::{BTreeMap, HashMap},
    time::Instant,
};

use deskhand_chat::{self as chat, ChatId, Named, Notice, Question, Summary};

pub use actions::Action;
pub use chats::Chat;
pub use input::{choice_chord, shortcut};
pub use rows::{Accessory, Glyph, Icon, Row};
pub use shown::Shown;
pub use voice::Voice;

use crate::protocol::*;
use crate::{Hotkey, Settings};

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

#[derive(Clone, Debug, PartialEq)]
pub enum Page {
    /// The chat. The bar shows its search here until something is asked.
    Main,
    Actions,
    Agents,
    History,
    Log,
    Settings,
    /// The settings, waiting for this hotkey's new chord.
    Record(Hotkey),
    NameFlow,
    /// Asks for the first parameter that has no value yet.
    FillFlow(Flow, Vec<(String, String)>),
}

/// What one window shows.
pub struct Pane {
    pub chat: ChatId,
    pub page: Page,
    pub front: Option<Front>,
    /// The field's text on the main page.
    pub draft: String,
    /// The field's text on every other page.
    pub filter: String,
    pub selected: usize,
    pub notice: Option<Notice>,
    /// For the view: the text was replaced, so the caret belongs at its end.
    pub caret_to_end: bool,
    /// For the view: the selection moved, and must be scrolled to.
    pub reveal: bool,
    /// For the view: lines to scroll the transcript down by.
    pub scroll: f32,
}

impl Pane {
    fn new(chat: ChatId) -> Self {
        Self {
            chat,
            page: Page::Main,
            front: None,
            draft: String::new(),
            filter: String::new(),
            selected: 0,
            notice: None,
            caret_to_end: false,
            reveal: false,
            scroll: 0.0,
        }
    }

    pub fn text(&self) -> &str {
        if self.page == Page::Main {
            &self.draft
        } else {
            &self.filter
        }
    }

    fn set_draft(&mut self, text: String) {
        (self.draft, self.caret_to_end, self.selected) = (text, true, 0);
    }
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
    /// The user has bound keys to commands, where the desktop lets no app bind its own.
    pub bound_by_user: bool,
    panes: BTreeMap<PaneId, Pane>,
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
    panes_made: u32,
    effects: Vec<Effect>,
}

impl Model {
    pub fn new(settings: Settings) -> Self {
        let mut model = Self {
            settings,
            presence: Presence::Hidden,
            acting: None,
            voice: Voice::Off,
            bound_by_user: false,
            panes: BTreeMap::new(),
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
            panes_made: 0,
            effects: vec![Effect::Bind],
        };
        let chat = model.fresh_chat();
        model.panes.insert(PaneId::BAR, Pane::new(chat));
        model
    }

    pub fn take_effects(&mut self) -> Vec<Effect> {
        let is_over = |id: PaneId| {
            let is_left = id == PaneId::BAR && self.presence != Presence::Focused;
            is_left
                || self
                    .panes
                    .get(&id)
                    .is_none_or(|pane| pane.text().is_empty())
        };
        if self.typing.is_some_and(|(id, _)| is_over(id)) {
            self.typing = None;
            self.request(Request::Typing(false));
        }
        std::mem::take(&mut self.effects)
    }

    pub fn has_pane(&self, id: PaneId) -> bool {
        self.panes.contains_key(&id)
    }

    pub fn pane(&self, id: PaneId) -> &Pane {
        &self.panes[&id]
    }

    pub fn pane_mut(&mut self, id: PaneId) -> &mut Pane {
        self.panes
            .get_mut(&id)
            .expect("a window lives no longer than its pane")
    }

    pub fn chat(&self, id: PaneId) -> &Chat {
        &self.chats[&self.pane(id).chat]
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
        let pane = self.pane_mut(id);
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

    /// Whether a new hotkey is being recorded. The hotkeys are off then, so that any can be chosen.
    pub fn recording(&self) -> bool {
        self.panes
            .values()
            .any(|pane| matches!(pane.page, Page::Record(_)))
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
            self.pane_mut(PaneId::BAR).notice = None;
        }
    }

    fn open_window(&mut self, chat: ChatId, front: Option<Front>) -> PaneId {
        self.panes_made += 1;
        let id = PaneId(self.panes_made);
        self.panes.insert(
            id,
            Pane {
                front,
                ..Pane::new(chat)
            },
        );
        self.effects.push(Effect::OpenWindow(id));
        id
    }
}

fn search(query: String) -> Request {
    let limit = HISTORY_ROWS;
    Request::Host(chat::Request::Search { query, limit })
}
