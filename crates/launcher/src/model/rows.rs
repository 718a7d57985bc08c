//! Rows, and the bar's search over apps, windows, flows, commands and menus.

use std::cmp::Reverse;

use super::matching::{Query, Score};
use super::{Action, Menu, Page, Shown, shortcut};
use crate::Chord;
use crate::protocol::{IconPath, Request};

const MAX_MATCHES: usize = 50;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Glyph {
    Back,
    Bolt,
    Chat,
    Check,
    Clock,
    Copy,
    Cross,
    File,
    Info,
    Keyboard,
    List,
    Menu,
    Microphone,
    Pencil,
    Plus,
    Pointer,
    PopOut,
    Power,
    Record,
    Ring,
    Shield,
    Sliders,
    Stop,
    Theme,
    Warning,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Icon {
    Glyph(Glyph),
    /// The name's first letter stands in for a missing picture.
    App(IconPath, String),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Accessory {
    Text(String),
    Keys(Chord),
    Switch(bool),
    Tick,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub section: &'static str,
    pub icon: Icon,
    pub title: String,
    pub subtitle: String,
    /// Wrapped text under the title.
    pub note: Option<String>,
    pub accessory: Option<Accessory>,
    /// What Enter does, in a word or two.
    pub verb: &'static str,
    pub action: Option<Action>,
}

impl Row {
    pub(super) fn new(
        glyph: Glyph,
        title: impl Into<String>,
        verb: &'static str,
        action: Action,
    ) -> Self {
        Self {
            section: "",
            icon: Icon::Glyph(glyph),
            title: title.into(),
            subtitle: String::new(),
            note: None,
            accessory: shortcut(&action).map(Accessory::Keys),
            verb,
            action: Some(action),
        }
    }

    pub(super) fn under(self, section: &'static str) -> Self {
        Self { section, ..self }
    }

    pub(super) fn subtitle(self, subtitle: impl Into<String>) -> Self {
        Self {
            subtitle: subtitle.into(),
            ..self
        }
    }

    pub(super) fn accessory(self, accessory: Option<Accessory>) -> Self {
        Self { accessory, ..self }
    }

    pub(super) fn label(self, text: &str) -> Self {
        self.accessory(Some(Accessory::Text(text.into())))
    }
}

/// Returns the rows that match, best first. Equal ones keep their order.
pub(super) fn ranked(text: &str, rows: impl IntoIterator<Item = Row>) -> Vec<(Score, Row)> {
    let query = Query::new(text);
    let score = |row: &Row| {
        let whole = query.score(&format!("{} {}", row.title, row.subtitle));
        whole.max(query.score(&row.title))
    };
    let mut found: Vec<_> = rows
        .into_iter()
        .filter_map(|row| Some((score(&row)?, row)))
        .collect();
    found.sort_by_key(|(score, _)| Reverse(*score));
    found
}

impl Shown<'_> {
    pub(super) fn search_rows(&self) -> Vec<Row> {
        if let Some(query) = self.menu_query() {
            return self.menu_rows(query);
        }
        let text = self.pane.draft.trim();
        if text.is_empty() {
            return self.home_rows();
        }
        let everything = self
            .app_rows()
            .chain(self.window_rows())
            .chain(self.flow_rows());
        let found = ranked(text, everything.chain(self.command_rows()));
        let named = found.iter().take_while(|(score, _)| score.is_name).count();
        // Under a sentence, show only the rows that it names.
        let shown = if text.contains(char::is_whitespace) {
            named
        } else {
            found.len()
        };
        let found = found.into_iter().take(shown.min(MAX_MATCHES));
        let mut rows: Vec<_> = found.map(|(_, row)| row.under("Results")).collect();
        let ask = Row::new(
            Glyph::Pointer,
            format!("Ask {}", self.agent_name().unwrap_or("the agent")),
            "Ask",
            Action::Ask,
        )
        .subtitle(text.lines().next().unwrap_or_default());
        if named == 0 {
            rows.insert(
                0,
                ask.under("Agent")
                    .accessory(Some(Accessory::Keys(Chord::of("enter")))),
            );
        } else {
            let ask = ask
                .under("Results")
                .accessory(Some(Accessory::Keys(Chord::of("tab"))));
            rows.insert(named.min(rows.len()).min(5), ask);
        }
        rows
    }

    fn home_rows(&self) -> Vec<Row> {
        let mut rows = self.ending_rows();
        let commands = self.command_rows().skip(rows.len());
        let attention = |title: String, note: &str, verb, action| Row {
            note: Some(note.into()),
            ..Row::new(Glyph::Warning, title, verb, action)
                .under("Needs attention")
                .accessory(None)
        };
        for problem in self
            .model
            .catalog
            .hotkey_problems
            .iter()
            .filter(|_| !self.model.bound_by_user)
        {
            let title = format!("The {} hotkey is not working", problem.hotkey.name());
            rows.push(attention(
                title,
                &problem.cause,
                "Open settings",
                Action::Go(Page::Settings),
            ));
        }
        for finding in self
            .model
            .catalog
            .settings_problem
            .iter()
            .chain(&self.model.catalog.findings)
        {
            let copy = Action::Copy(finding.remedy.clone());
            rows.push(attention(
                finding.problem.clone(),
                &finding.remedy,
                "Copy remedy",
                copy,
            ));
        }
        let mut suggestions = Vec::new();
        if let Some(line) = self.model.saved_draft.lines().next() {
            let restore = Action::SetDraft(self.model.saved_draft.clone());
            suggestions
                .push(Row::new(Glyph::Pencil, "Restore draft", "Restore", restore).subtitle(line));
        }
        if let Some(last) = &self.model.last {
            let open = Action::OpenChat(last.clone());
            suggestions.push(Row::new(
                Glyph::Chat,
                "Continue the last conversation",
                "Open",
                open,
            ));
        }
        if let Some(front) = &self.pane.front {
            let menus = Row::new(
                Glyph::Menu,
                "Search menu items",
                "Search",
                Action::SetDraft(">".into()),
            );
            suggestions.push(
                menus
                    .subtitle(&front.name)
                    .accessory(Some(Accessory::Keys(Chord::of(">")))),
            );
        }
        rows.extend(suggestions.into_iter().map(|row| row.under("Suggestions")));
        rows.extend(
            self.window_rows()
                .take(8)
                .map(|row| row.under("Open windows")),
        );
        rows.extend(self.flow_rows().take(8).map(|row| row.under("Flows")));
        rows.extend(commands.map(|row| row.under("Commands")));
        rows
    }

    fn app_rows(&self) -> impl Iterator<Item = Row> {
        self.model.catalog.apps.iter().map(|app| {
            let open = Action::Launch(Request::OpenApp { id: app.id.clone() });
            let icon = Icon::App(app.icon.clone(), app.name.clone());
            Row {
                icon,
                ..Row::new(Glyph::File, &app.name, "Open", open)
                    .subtitle(&app.kind)
                    .label("Application")
            }
        })
    }

    fn window_rows(&self) -> impl Iterator<Item = Row> {
        self.model.catalog.windows.iter().map(|window| {
            let (app, title) = (&window.app, window.title.clone());
            let name = if title.is_empty() {
                &app.name
            } else {
                &window.title
            };
            let focus = Action::Launch(Request::FocusWindow {
                pid: app.pid,
                title,
            });
            let row = Row::new(Glyph::File, name, "Switch to window", focus).label("Window");
            let subtitle = if name.ends_with(&app.name) {
                ""
            } else {
                &app.name
            };
            Row {
                icon: Icon::App(app.icon.clone(), app.name.clone()),
                ..row.subtitle(subtitle)
            }
        })
    }

    fn flow_rows(&self) -> impl Iterator<Item = Row> {
        self.model.catalog.flows.iter().map(|flow| {
            let run = Action::RunFlow(flow.clone(), Vec::new());
            Row::new(Glyph::Bolt, &flow.name, "Run flow", run)
                .subtitle(&flow.summary)
                .label("Flow")
        })
    }

    fn menu_rows(&self, query: &str) -> Vec<Row> {
        let (Menu::Read(Ok(items)), Some(front)) = (&self.model.catalog.menu, &self.pane.front)
        else {
            return Vec::new();
        };
        let rows = items.iter().map(|item| {
            let (menu, name) = item.path.rsplit_once(" > ").unwrap_or(("", &item.path));
            let click = Action::Launch(Request::ClickMenu {
                pid: front.pid,
                path: item.path.clone(),
            });
            let keys = item.shortcut.as_ref().map(|text| {
                text.parse()
                    .map_or_else(|_| Accessory::Text(text.clone()), Accessory::Keys)
            });
            let row = Row::new(Glyph::Menu, name, "Run menu item", click).under("Menu items");
            row.subtitle(menu.replace(" > ", " › ")).accessory(keys)
        });
        ranked(query, rows)
            .into_iter()
            .take(4 * MAX_MATCHES)
            .map(|(_, row)| row)
            .collect()
    }

    pub(super) fn command_rows(&self) -> impl Iterator<Item = Row> {
        let page = |glyph, title, page| Row::new(glyph, title, "Open", Action::Go(page));
        let mut rows = self.ending_rows();
        if rows.is_empty() {
            rows.push(page(Glyph::Record, "Record a flow", Page::NameRecording));
        }
        rows.into_iter().chain([
            page(Glyph::Clock, "Conversation history", Page::History),
            page(Glyph::List, "Activity log", Page::Log),
            page(Glyph::Sliders, "deskhand settings", Page::Settings),
        ])
    }
}
