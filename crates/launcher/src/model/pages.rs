//! What each page lists and says.

use super::rows::ranked;
use super::{Accessory, Action, Glyph, Menu, Page, Presence, Row, Shown};
use crate::protocol::Request;
use crate::{Hotkey, Theme};

impl Shown<'_> {
    pub fn rows(&self) -> Vec<Row> {
        let pane = self.pane;
        let text = pane.filter.trim();
        let filtered = |rows: Vec<Row>| match text {
            "" => rows,
            _ => ranked(text, rows)
                .into_iter()
                .map(|(_, row)| row.under("Results"))
                .collect(),
        };
        match &pane.page {
            Page::Main if self.is_chat() => Vec::new(),
            Page::Main => self.search_rows(),
            Page::Actions => filtered(self.action_rows()),
            Page::Agents => filtered(self.agent_rows()),
            Page::Settings | Page::Record(_) => filtered(self.setting_rows(&pane.page)),
            Page::History => self.history_rows(),
            Page::Log => self.log_rows(&text.to_lowercase()),
            Page::NameFlow if text.is_empty() => Vec::new(),
            Page::NameFlow => {
                vec![Row::new(Glyph::Bolt, "Save as flow", "Save", Action::SaveFlow).subtitle(text)]
            }
            Page::NameRecording => self.naming_rows(text),
            Page::Recording => filtered(self.outcome_rows()),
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

    /// Returns the empty field's hint.
    pub fn hint(&self) -> String {
        let chat = self.chat;
        match &self.pane.page {
            Page::Main if self.is_bar && self.model.presence == Presence::Unfocused => {
                match self.model.settings.hotkeys.chord(Hotkey::Toggle) {
                    Some(chord) => format!("Press {} to add a follow-up", chord.label()),
                    None => "Click to add a follow-up".into(),
                }
            }
            Page::Main if chat.busy() => "Queue a follow-up…".into(),
            Page::Main if chat.started => "Ask a follow-up…".into(),
            Page::Main if self.is_bar => "Say what to do, or search apps…".into(),
            Page::Main => "Say what to do…".into(),
            Page::Actions => "Search actions…".into(),
            Page::Agents => "Search agents and models…".into(),
            Page::History => "Search conversations…".into(),
            Page::Log => "Search the activity log…".into(),
            Page::Settings => "Search settings…".into(),
            Page::Record(_) => "Press the new hotkey…".into(),
            Page::NameFlow | Page::NameRecording => "Name the flow…".into(),
            Page::Recording => "Search the result…".into(),
            Page::FillFlow(flow, values) => format!("{}…", flow.parameters[values.len()].name),
        }
    }

    /// Whether the field takes a password.
    pub fn takes_password(&self) -> bool {
        matches!(&self.pane.page, Page::FillFlow(flow, values) if flow.parameters[values.len()].secret)
    }

    /// Returns the icon, title and line for the middle of a page that has nothing to list.
    pub fn placeholder(&self) -> (Glyph, &'static str, String) {
        let pane = self.pane;
        let unfiltered = pane.filter.is_empty();
        let (glyph, title, line) = match (&pane.page, &self.model.catalog.menu) {
            _ if self.is_bar && self.model.voice.is_active() => (
                Glyph::Microphone,
                "Say what to do, then let go",
                "Speech is transcribed on this computer, and is not kept.",
            ),
            (Page::Main, _) if self.is_chat() => (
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
            (Page::History, _) if self.model.catalog.history.is_none() => {
                (Glyph::Clock, "Loading…", "")
            }
            (Page::History, _) if unfiltered => (
                Glyph::Clock,
                "No conversations yet",
                "What you ask is kept on this computer.",
            ),
            (Page::Log, _) if self.model.catalog.log.is_none() => (Glyph::List, "Loading…", ""),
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
            (Page::NameRecording, _) => (
                Glyph::Record,
                "Show a job once, and keep it as a flow",
                "What you do is recorded until you save. Passwords and blocked apps are left out.",
            ),
            _ => (Glyph::List, "Nothing matches", ""),
        };
        (glyph, title, line.into())
    }

    fn action_rows(&self) -> Vec<Row> {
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
        let offered = chat.into_iter().filter(|(.., action)| self.offers(action));
        let chat = offered
            .map(|(glyph, title, action)| Row::new(glyph, title, "Run", action).under("Chat"));
        let quit = Row::new(Glyph::Power, "Quit deskhand", "Quit", Action::Quit);
        chat.chain(
            self.command_rows()
                .chain([quit])
                .map(|row| row.under("Commands")),
        )
        .collect()
    }

    fn agent_rows(&self) -> Vec<Row> {
        let (current, view) = (self.agent_id(), &self.chat.view);
        let row = |glyph, label: &str, agent: &str, model: Option<&String>, chosen: bool| {
            let choose = Action::Choose {
                agent: agent.into(),
                model: model.cloned(),
            };
            Row::new(glyph, label, "Choose", choose).accessory(chosen.then_some(Accessory::Tick))
        };
        let agents = self.model.catalog.agents.iter().map(|agent| {
            row(
                Glyph::Pointer,
                &agent.label,
                &agent.id,
                None,
                agent.id == current,
            )
            .under("Agent")
        });
        let models = view.models.iter().map(|model| {
            let chosen = view.model.as_ref() == Some(&model.id);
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
                .model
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
            match self.model.settings.hotkeys.chord(hotkey) {
                _ if *page == Page::Record(hotkey) => {
                    row.label("Press keys, or Backspace for none")
                }
                Some(chord) => row.accessory(Some(Accessory::Keys(chord))),
                None => row.label("None"),
            }
        });
        let theme = match self.model.settings.theme {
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
            .accessory(Some(Accessory::Switch(
                self.model.settings.review_dictation,
            ))),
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
        let rows = self
            .model
            .catalog
            .history
            .iter()
            .flatten()
            .map(|(summary, when)| {
                let agent = self
                    .model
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
                .label(when)
                .under("Conversations")
            });
        rows.collect()
    }

    fn log_rows(&self, wanted: &str) -> Vec<Row> {
        let rows = self.model.catalog.log.iter().flatten().filter_map(|line| {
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
