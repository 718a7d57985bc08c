//! The bar and the chat windows, and what each of them shows.

use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};

use deskhand_chat::{ChatId, Notice};

use crate::Hotkey;
use crate::protocol::{Flow, Front, PaneId};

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
    /// Asks for the name of a flow that the user is going to show.
    NameRecording,
    /// Tells how such a recording ended.
    Recording,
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
    pub(super) fn new(chat: ChatId) -> Self {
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

    pub(super) fn set_draft(&mut self, text: String) {
        (self.draft, self.caret_to_end, self.selected) = (text, true, 0);
    }
}

/// All panes. Indexing one that is closed is a bug: a window lives no longer than its pane.
#[derive(Default)]
pub struct Panes {
    pub(super) open: BTreeMap<PaneId, Pane>,
    windows_made: u32,
}

impl Panes {
    pub fn contains(&self, id: PaneId) -> bool {
        self.open.contains_key(&id)
    }

    /// Returns the pane that shows the chat.
    pub(super) fn showing(&self, chat: &ChatId) -> Option<PaneId> {
        let found = self.open.iter().find(|(_, pane)| pane.chat == *chat);
        found.map(|(id, _)| *id)
    }

    /// Whether a new hotkey is being recorded. The hotkeys are off then, so that any can be chosen.
    pub fn is_recording(&self) -> bool {
        (self.open.values()).any(|pane| matches!(pane.page, Page::Record(_)))
    }

    pub(super) fn add_window(&mut self, chat: ChatId, front: Option<Front>) -> PaneId {
        self.windows_made += 1;
        let (id, pane) = (PaneId(self.windows_made), Pane::new(chat));
        self.open.insert(id, Pane { front, ..pane });
        id
    }
}

impl Index<PaneId> for Panes {
    type Output = Pane;

    fn index(&self, id: PaneId) -> &Pane {
        &self.open[&id]
    }
}

impl IndexMut<PaneId> for Panes {
    fn index_mut(&mut self, id: PaneId) -> &mut Pane {
        self.open.get_mut(&id).expect("the pane is open")
    }
}
