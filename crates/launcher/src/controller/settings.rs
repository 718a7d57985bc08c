//! Reads, writes and watches the launcher's part of the settings file.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, mpsc},
};

use super::saves;
use crate::{Appearance, Change, Event, Finding, Handle, Hotkeys, Settings};
use deskhand_desktop::{Result, settings};
use deskhand_os::folders;
use parking_lot::Mutex;
use serde::Deserialize;

/// The launcher's tables. The others are ignored, so that a mistake in one leaves the hotkeys working.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Tables {
    pub hotkeys: Hotkeys,
    pub launcher: Appearance,
    pub voice: deskhand_voice::Settings,
}

impl Tables {
    pub fn launcher(self) -> Settings {
        Settings {
            hotkeys: self.hotkeys,
            theme: self.launcher.theme,
            dictation: self.voice.enabled,
            review_dictation: self.voice.review,
        }
    }
}

#[derive(Clone)]
pub struct File {
    path: PathBuf,
    last_good_voice: Arc<Mutex<deskhand_voice::Settings>>,
}

impl File {
    pub fn find() -> Result<Self> {
        Ok(Self {
            path: folders::settings_file()?,
            last_good_voice: Arc::default(),
        })
    }

    pub fn read(&self) -> Result<Tables> {
        settings::read(&self.path).map(|tables| self.keep(tables))
    }

    /// Notes these as the last good settings.
    fn keep(&self, tables: Tables) -> Tables {
        self.last_good_voice.lock().clone_from(&tables.voice);
        tables
    }

    /// Returns the voice settings, or the last good ones while the file is broken. The defaults
    /// could open another microphone, or download another model.
    pub fn voice(&self) -> deskhand_voice::Settings {
        (self.read()).map_or_else(
            |_| self.last_good_voice.lock().clone(),
            |tables| tables.voice,
        )
    }

    /// Returns its path, after creating the file if there is none.
    pub fn existing_path(&self) -> Result<&Path> {
        if !self.path.exists() {
            settings::edit(&self.path, |_| {})?;
        }
        Ok(&self.path)
    }

    pub fn save(&self, change: Change) -> Result<()> {
        let (table, key, mut value): (_, _, toml_edit::Value) = match change {
            Change::Hotkey(hotkey, chord) => ("hotkeys", hotkey.name(), chord.into()),
            Change::Theme(theme) => (
                "launcher",
                "theme",
                format!("{theme:?}").to_lowercase().into(),
            ),
            Change::ReviewDictation(review) => ("voice", "review", review.into()),
        };
        // This also checks that each of the three is a table, which the indexing below relies on.
        self.read()?;
        settings::edit(&self.path, |document| {
            let item = &mut document.entry(table).or_insert_with(toml_edit::table)[key];
            if let Some(old) = item.as_value() {
                *value.decor_mut() = old.decor().clone();
            }
            *item = value.into();
        })
    }

    /// Reports the file now, and after every save for as long as the watcher lives. While it is
    /// broken, the last good settings stay.
    pub fn watch(&self, ui: Handle) -> Option<notify::RecommendedWatcher> {
        let (sender, changes) = mpsc::channel();
        let watcher = saves::watch(&self.path, sender).inspect_err(|error| {
            tracing::warn!("changes to the settings will not be seen: {error}")
        });
        let file = self.clone();
        let report = move |tables: Result<Tables>| {
            let problem = tables
                .map(|tables| ui.send(Event::Settings(file.keep(tables).launcher())))
                .err()
                .map(|error| Finding {
                    problem: "The settings file cannot be used".into(),
                    remedy: super::capitalised(&error.message),
                });
            ui.send(Event::SettingsProblem(problem));
        };
        let path = self.path.clone();
        std::thread::spawn(move || saves::follow(&changes, || settings::read(&path), report));
        watcher.ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Hotkey, Theme};

    #[test]
    fn a_change_keeps_comments_and_a_broken_file_keeps_the_last_voice_settings() {
        let folder = tempfile::tempdir().unwrap();
        let file = File {
            path: folder.path().join("config.toml"),
            last_good_voice: Arc::default(),
        };
        let before = "[hotkeys]\nask = 'f9' # mine\n[voice]\nmicrophone = 'desk'\n";
        std::fs::write(&file.path, before).unwrap();
        file.save(Change::Hotkey(Hotkey::Ask, "f8".into())).unwrap();
        file.save(Change::Theme(Theme::Dark)).unwrap();
        let saved = std::fs::read_to_string(&file.path).unwrap();
        assert!(saved.contains("ask = \"f8\" # mine"), "{saved}");
        assert_eq!(file.read().unwrap().launcher().theme, Theme::Dark);

        std::fs::write(&file.path, "hotkeys = 7").unwrap();
        assert!(file.save(Change::Theme(Theme::Light)).is_err());
        assert_eq!(file.voice().microphone.as_deref(), Some("desk"));
    }
}
