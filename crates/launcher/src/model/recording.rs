//! Recording by showing: naming the flow, what the indicator says, and how it ended.

use deskhand_chat::Notice;

use super::{Action, Effect, Glyph, Model, Page, Presence, Row, Shown};
use crate::protocol::{PaneId, RecordingCommand, RecordingNews, Request, SavedFlow};

const BAR: PaneId = PaneId::BAR;

#[derive(Default)]
pub struct Recording {
    /// The flow for which the user is being watched. The indicator shows for as long.
    pub watched: Option<String>,
    /// What this desktop hides from a recording.
    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    pub limits: Option<String>,
    ending: Option<Ending>,
    /// This launcher is there only for one recording, and that has begun.
    pub(super) ends_launcher: bool,
}

/// What has come of ending a recording here.
#[derive(PartialEq)]
enum Ending {
    Saving,
    /// Its steps are kept, and wait to be saved or dropped.
    Unsaved,
    Saved(SavedFlow),
}

impl Model {
    pub(super) fn recording_news(&mut self, news: RecordingNews) {
        match news {
            RecordingNews::Watching(None) => self.recording.watched = None,
            RecordingNews::Watching(name) => {
                (self.recording.watched, self.recording.ending) = (name, None);
                self.recording.ends_launcher = self.is_only_indicator;
                let panes = self.panes.open.iter();
                let mut naming = panes.filter(|(_, pane)| pane.page == Page::NameRecording);
                if let Some((&id, _)) = naming.next() {
                    self.go(id, Page::Main);
                    self.hide_bar();
                }
            }
            RecordingNews::Limits(limits) => self.recording.limits = limits,
            RecordingNews::Saved(saved) => self.show_ending(Ending::Saved(saved), None),
            RecordingNews::NotSaved(why) => self.show_ending(Ending::Unsaved, Some(why)),
            #[cfg(target_os = "linux")]
            RecordingNews::NoIndicator(_) if self.recording.watched.is_none() => {}
            #[cfg(target_os = "linux")]
            RecordingNews::NoIndicator(cause) => {
                self.request(Request::Recording(RecordingCommand::StopWatching));
                let why = format!("Watching has stopped, since its indicator is gone: {cause}");
                let why = Notice::failure(deskhand_chat::Code::Failed, why);
                self.show_ending(Ending::Unsaved, Some(why));
            }
        }
    }

    fn show_ending(&mut self, ending: Ending, notice: Option<Notice>) {
        self.recording.ending = Some(ending);
        self.show_bar(None);
        self.go(BAR, Page::Recording);
        self.panes[BAR].notice = notice;
    }

    /// Carries out what was chosen in the bar or on the indicator.
    pub fn command_recording(&mut self, command: RecordingCommand) {
        match command {
            _ if self.recording.ending == Some(Ending::Saving) => return,
            // The bar stays until the watch has begun, so that a refusal leaves the name to be mended.
            RecordingCommand::Start { .. } => {}
            #[cfg(target_os = "linux")]
            RecordingCommand::StopWatching => {}
            RecordingCommand::Save | RecordingCommand::Cancel => {
                self.recording.ending =
                    (command == RecordingCommand::Save).then_some(Ending::Saving);
                self.hide_bar();
            }
        }
        self.request(Request::Recording(command));
    }

    /// Ends a launcher that was only an indicator, once it has nothing left to show.
    pub(super) fn quit_after_recording(&mut self) {
        let recording = &mut self.recording;
        let is_over = recording.watched.is_none() && recording.ending != Some(Ending::Saving);
        if is_over && self.presence == Presence::Hidden && recording.ends_launcher {
            recording.ends_launcher = false;
            self.effects.push(Effect::Quit);
        }
    }
}

impl Shown<'_> {
    /// Returns the rows that end a recording, if there is one.
    pub(super) fn ending_rows(&self) -> Vec<Row> {
        let recording = &self.model.recording;
        if recording.watched.is_none() && recording.ending != Some(Ending::Unsaved) {
            return Vec::new();
        }
        let row = |glyph, title, verb, command| {
            Row::new(glyph, title, verb, Action::Recording(command))
                .subtitle(recording.watched.clone().unwrap_or_default())
                .under("Recording")
        };
        let (save, cancel) = (RecordingCommand::Save, RecordingCommand::Cancel);
        vec![
            row(Glyph::Check, "Save the recording", "Save", save),
            row(Glyph::Cross, "Cancel the recording", "Drop it", cancel),
        ]
    }

    pub(super) fn naming_rows(&self, name: &str) -> Vec<Row> {
        let mut flows = self.model.catalog.flows.iter();
        let is_taken = flows.any(|flow| flow.name.to_lowercase() == name.to_lowercase());
        let start = Action::Recording(RecordingCommand::Start { name: name.into() });
        let row = Row::new(Glyph::Record, "Start recording", "Record", start).subtitle(name);
        match name {
            "" => Vec::new(),
            _ if is_taken => vec![Row {
                note: Some("A flow has this name already. Choose another.".into()),
                action: None,
                ..row
            }],
            _ => vec![row],
        }
    }

    /// Returns the rows that tell how the recording ended.
    pub(super) fn outcome_rows(&self) -> Vec<Row> {
        let Some(Ending::Saved(saved)) = &self.model.recording.ending else {
            return self.ending_rows();
        };
        let title = match saved.steps {
            1 => "Saved 1 step".to_owned(),
            steps => format!("Saved {steps} steps"),
        };
        let done = Row::new(Glyph::Check, title, "Close", Action::Dismiss).subtitle(&saved.name);
        let left_out = saved.left_out.iter().map(|what| Row {
            note: Some(what.clone()),
            ..Row::new(
                Glyph::Warning,
                "Left out",
                "Copy",
                Action::Copy(what.clone()),
            )
        });
        let rows = std::iter::once(done.accessory(None)).chain(left_out);
        rows.map(|row| row.under("Recording")).collect()
    }
}

#[cfg(test)]
mod tests {
    use deskhand_chat::Code;

    use super::*;
    use crate::model::tests::Driver;
    use crate::{Chord, Event, Flow, Hotkey, Settings};

    fn tell(model: &mut Model, news: RecordingNews) {
        model.event(Event::Recording(news));
    }

    fn watching(name: &str) -> RecordingNews {
        RecordingNews::Watching(Some(name.into()))
    }

    fn saved() -> RecordingNews {
        RecordingNews::Saved(SavedFlow {
            name: "order".into(),
            steps: 3,
            left_out: vec!["what you did in a terminal".into()],
        })
    }

    fn commands(model: &mut Model) -> Vec<RecordingCommand> {
        let requests = model.requests().into_iter();
        let command = |request| match request {
            Request::Recording(command) => Some(command),
            _ => None,
        };
        requests.filter_map(command).collect()
    }

    fn titles(model: &Model) -> Vec<String> {
        let rows = model.shown(BAR).rows().into_iter();
        rows.map(|row| row.title).collect()
    }

    #[test]
    fn a_recording_takes_a_free_name_and_hides_the_bar_once_it_has_begun() {
        let mut model = Model::opened();
        model.event(Event::Flows(vec![Flow {
            name: "Order".into(),
            summary: String::new(),
            parameters: Vec::new(),
        }]));
        model.typed(BAR, "record".into());
        model.press("enter");
        for refused in [" ", "order "] {
            model.typed(BAR, refused.into());
            model.press("enter");
            assert_eq!(commands(&mut model), []);
        }
        model.typed(BAR, "a/b".into());
        model.press("enter");
        let name = "a/b".into();
        assert_eq!(commands(&mut model), [RecordingCommand::Start { name }]);
        model.event(Event::Report(Notice::failure(Code::Failed, "Bad name")));
        assert_eq!(model.panes[BAR].text(), "a/b");

        tell(&mut model, watching("a"));
        assert!(model.take_effects().contains(&Effect::HideBar));
        model.tap(Hotkey::Ask);
        assert!(!titles(&model).contains(&"Record a flow".into()));
        model.press("enter");
        assert_eq!(commands(&mut model), [RecordingCommand::Save]);
    }

    #[test]
    fn a_save_that_fails_shows_why_and_can_be_made_again() {
        let mut model = Model::opened();
        tell(&mut model, watching("order"));
        model.command_recording(RecordingCommand::Save);
        model.command_recording(RecordingCommand::Cancel);
        assert_eq!(commands(&mut model), [RecordingCommand::Save]);
        let why = Notice::failure(Code::Failed, "The disk is full");
        tell(&mut model, RecordingNews::NotSaved(why.clone()));
        tell(&mut model, RecordingNews::Watching(None));
        assert_eq!(model.panes[BAR].notice, Some(why));
        model.press("enter");
        assert_eq!(commands(&mut model), [RecordingCommand::Save]);
        tell(&mut model, saved());
        assert_eq!(model.presence, Presence::Focused);
        assert_eq!(titles(&model), ["Saved 3 steps", "Left out"]);
    }

    #[test]
    fn an_indicator_ends_with_its_recording_or_once_the_result_is_read() {
        let quits = |model: &mut Model| model.take_effects().contains(&Effect::Quit);
        let started = || {
            let mut model = Model::only_indicator(Settings::default());
            assert!(!quits(&mut model));
            tell(&mut model, watching("order"));
            assert!(!quits(&mut model));
            model
        };
        let mut model = started();
        tell(&mut model, RecordingNews::Watching(None));
        assert!(quits(&mut model));

        let mut model = started();
        model.command_recording(RecordingCommand::Save);
        tell(&mut model, RecordingNews::Watching(None));
        assert!(!quits(&mut model));
        tell(&mut model, saved());
        assert!(!model.key(BAR, &Chord::of("mod+k")) && !quits(&mut model));
        model.press("escape");
        assert!(quits(&mut model));
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn watching_stops_when_the_indicator_cannot_be_shown() {
        let mut model = Model::opened();
        tell(&mut model, watching("order"));
        tell(&mut model, RecordingNews::NoIndicator("no server".into()));
        assert_eq!(commands(&mut model), [RecordingCommand::StopWatching]);
        assert_eq!(titles(&model)[0], "Save the recording");
    }
}
