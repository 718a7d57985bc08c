//! What each page lists and says.

use super::rows::{command_rows, ranked};
use super::{Accessory, Action, Glyph, Menu, Model, Page, Presence, Row};
use crate::protocol::{PaneId, Request};
use crate::{Hotkey, Theme};

impl Model {
    pub fn rows(&self, id: PaneId) -> Vec<Row> {
        let pane = self.pane(id);
        let text = pane.filter.trim();
        let filtered = |rows: Vec<Row>| match text {
            "" => rows,
            _ => ranked(text, rows)
                .into_iter()
                .map(|(_, row)| row.under("Results"))
                .collect(),
        };
        match &pane.page {
            Page::Main if self.shows_chat(id) => Vec::new(),
            Page::Main => self.search_rows(id),
            Page::Actions => filtered(self.action_rows(id)),
            Page::Agents => filtered(self.agent_rows(id)),
            Page::Settings | Page::Record(_) => filtered(self.setting_rows(&pane.page)),
            Page::History => self.history_rows(),
            Page::Log => self.log_rows(&text.to_lowercase()),
            Page::NameFlow if text.is_empty() => Vec::new(),
            Page::NameFlow => {
                vec![Row::new(Glyph::Bolt, "Save as flow", "Save", Action::SaveFlow).subtitle(text)]
            }
            Page::FillFlow(flow, values) => {
                let mut values = values.clone();
                values.push((
                    flow.parameters[values.len()].name.clone(),
                    pane.filter.clone(),
                ));
                let verb = if values.len() < flow.parameters.len() {
                    "Next"
                } else {
                    "Run flow"
                };
                let step = format!("Value {} of {}", values.len(), flow.parameters.len());
                let run = Action::RunFlow(flow.clone(), values);
                vec![
                    Row::new(Glyph::Bolt, &flow.name, verb, run)
                        .subtitle(&flow.summary)
                        .label(&step),
                ]
            }
        }
    }

    /// What the empty field says.
    pub fn hint(&self, id: PaneId) -> String {
        let chat = self.chat(id);
        match &self.pane(id).page {
            Page::Main if id == PaneId::BAR && self.presence == Presence::Watching => {
                match self.settings.hotkeys.chord(Hotkey::Toggle) {
                    Some(chord) => format!("Press {} to add a follow-up", chord.label()),
                    None => "Click to add a follow-up".into(),
                }
            }
            Page::Main if chat.busy() => "Queue a follow-up…".into(),
            Page::Main if chat.started => "Ask a follow-up…".into(),
            Page::Main if id == PaneId::BAR => "Say what to do, or search apps…".into(),
            Page::Main => "Say what to do…".into(),
            Page::Actions => "Search actions…".into(),
            Page::Agents => "Search agents and models…".into(),
            Page::History => "Search conversations…".into(),
            Page::Log => "Search the activity log…".into(),
            Page::Settings => "Search settings…".into(),
            Page::Record(_) => "Press the new hotkey…".into(),
            Page::NameFlow => "Name the flow…".into(),
            Page::FillFlow(flow, values) => format!("{}…", flow.parameters[values.len()].name),
        }
    }

    /// Whether the field takes a password.
    pub fn conceals(&self, id: PaneId) -> bool {
        matches!(&self.pane(id).page, Page::FillFlow(flow, values) if flow.parameters[values.len()].secret)
    }

    /// What stands in the middle of a page that has nothing to list: an icon, a title and a line.
    pub fn placeholder(&self, id: PaneId) -> (Glyph, &'static str, String) {
        let pane = self.pane(id);
        let unfiltered = pane.filter.is_empty();
        let (glyph, title, line) = match (&pane.page, &self.catalog.menu) {
            _ if id == PaneId::BAR && self.dictating() => (
                Glyph::Microphone,
                "Say what to do, then let go",
                "Speech is transcribed on this computer, and is not kept.",
            ),
            (Page::Main, _) if self.shows_chat(id) => (
                Glyph::Pointer,
                "What should be done?",
                "The agent works in the app that you were last in.",
            ),
            (Page::Main, _) if pane.front.is_none() => (
                Glyph::Menu,
                "No app is in front",
                "Open the bar over an app to search its menus.",
            ),
            (Page::Main, Menu::Read(Err(cause))) => {
                (Glyph::Menu, "The menus could not be read", &**cause)
            }
            (Page::Main, Menu::Read(Ok(_))) => (Glyph::Menu, "No menu item matches", ""),
            (Page::Main, _) => (Glyph::Menu, "Reading the menus…", ""),
            (Page::History, _) if self.catalog.history.is_none() => (Glyph::Clock, "Loading…", ""),
            (Page::History, _) if unfiltered => (
                Glyph::Clock,
                "No conversations yet",
                "What you ask is kept on this computer.",
            ),
            (Page::Log, _) if self.catalog.log.is_none() => (Glyph::List, "Loading…", ""),
            (Page::Log, _) if unfiltered => (
                Glyph::List,
                "Nothing has been done yet",
                "Every action is listed here, with what the agent was shown.",
            ),
            (Page::NameFlow, _) => (
                Glyph::Bolt,
                "Save the last turn as a flow",
                "A flow repeats the steps that worked, with no model.",
            ),
            _ => (Glyph::List, "Nothing matches", ""),
        };
        (glyph, title, line.into())
    }

    fn action_rows(&self, id: PaneId) -> Vec<Row> {
        let chat = [
            (Glyph::Stop, "Stop", Action::Stop),
            (Glyph::Copy, "Copy the answer", Action::CopyAnswer),
            (Glyph::Bolt, "Save as flow", Action::Go(Page::NameFlow)),
            (Glyph::Plus, "New chat", Action::NewChat),
            (Glyph::PopOut, "Pop out into a window", Action::PopOut),
            (
                Glyph::Pointer,
                "Change agent or model",
                Action::Go(Page::Agents),
            ),
        ];
        let offered = chat
            .into_iter()
            .filter(|(.., action)| self.offers(id, action));
        let chat = offered
            .map(|(glyph, title, action)| Row::new(glyph, title, "Run", action).under("Chat"));
        let quit = Row::new(Glyph::Power, "Quit deskhand", "Quit", Action::Quit);
        chat.chain(
            command_rows()
                .chain([quit])
                .map(|row| row.under("Commands")),
        )
        .collect()
    }

    fn agent_rows(&self, id: PaneId) -> Vec<Row> {
        let (current, state) = (self.agent_id(id), &self.chat(id).state);
        let row = |glyph, label: &str, agent: &str, model: Option<&String>, chosen: bool| {
            let choose = Action::Choose {
                agent: agent.into(),
                model: model.cloned(),
            };
            Row::new(glyph, label, "Choose", choose).accessory(chosen.then_some(Accessory::Tick))
        };
        let agents = self.catalog.agents.iter().map(|agent| {
            row(
                Glyph::Pointer,
                &agent.label,
                &agent.id,
                None,
                agent.id == current,
            )
            .under("Agent")
        });
        let models = state.models.iter().map(|model| {
            let chosen = state.model.as_ref() == Some(&model.id);
            row(Glyph::Chat, &model.label, current, Some(&model.id), chosen).under("Model")
        });
        agents.chain(models).collect()
    }

    fn setting_rows(&self, page: &Page) -> Vec<Row> {
        let hotkeys = Hotkey::ALL.map(|hotkey| {
            let record = Action::Go(Page::Record(hotkey));
            let row = Row::new(Glyph::Keyboard, hotkey.purpose(), "Change hotkey", record)
                .under("Hotkeys");
            let problem = self
                .catalog
                .hotkey_problems
                .iter()
                .find(|problem| problem.hotkey == hotkey);
            let row = match problem {
                Some(problem) => Row {
                    icon: super::Icon::Glyph(Glyph::Warning),
                    note: Some(problem.cause.clone()),
                    ..row
                },
                None => row,
            };
            match self.settings.hotkeys.chord(hotkey) {
                _ if *page == Page::Record(hotkey) => {
                    row.label("Press keys, or Backspace for none")
                }
                Some(chord) => row.accessory(Some(Accessory::Keys(chord))),
                None => row.label("None"),
            }
        });
        let theme = match self.settings.theme {
            Theme::System => "Same as the system",
            Theme::Light => "Light",
            Theme::Dark => "Dark",
        };
        let general = [
            Row::new(Glyph::Theme, "Appearance", "Change", Action::NextTheme).label(theme),
            Row::new(
                Glyph::Microphone,
                "Review dictation before it is sent",
                "Switch",
                Action::ToggleReview,
            )
            .accessory(Some(Accessory::Switch(self.settings.review_dictation))),
            Row::new(
                Glyph::File,
                "Edit the settings file",
                "Open",
                Action::Launch(Request::EditSettingsFile),
            )
            .subtitle("Agents, approvals, voice and more"),
        ];
        hotkeys
            .into_iter()
            .chain(general.map(|row| row.under("General")))
            .collect()
    }

    fn history_rows(&self) -> Vec<Row> {
        let rows = self.catalog.history.iter().flatten().map(|summary| {
            let agent = self
                .catalog
                .agents
                .iter()
                .find(|agent| agent.id == summary.agent);
            Row::new(
                Glyph::Chat,
                &summary.title,
                "Open",
                Action::OpenChat(summary.chat.clone()),
            )
            .subtitle(agent.map_or(&summary.agent, |agent| &agent.label))
            .label(&summary.when)
            .under("Conversations")
        });
        rows.collect()
    }

    fn log_rows(&self, wanted: &str) -> Vec<Row> {
        let rows = self.catalog.log.iter().flatten().filter_map(|line| {
            let text = format!("{} {} {}", line.when, line.action, line.detail);
            let glyph = if line.failed {
                Glyph::Cross
            } else {
                Glyph::Check
            };
            text.to_lowercase().contains(wanted).then(|| {
                let row = Row::new(glyph, &line.action, "Copy", Action::Copy(text));
                row.subtitle(&line.detail)
                    .label(&line.when)
                    .under("Newest first")
            })
        });
        rows.collect()
    }
}
