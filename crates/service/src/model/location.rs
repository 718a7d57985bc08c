//! An app and one of its windows, and how apps are named.

use deskhand_desktop::{Code, Error, Result};
use deskhand_tree::{App, AppName, Window, WindowId, text::quote_unless_plain};

/// An app, and the window of it that was asked for.
#[derive(Clone, Debug)]
pub struct Location {
    pub app: App,
    pub window: Option<WindowId>,
    /// Read the window's text from its pixels, though the app may have a tree.
    pub ocr: bool,
}

impl Location {
    pub fn of(app: App) -> Self {
        Self {
            app,
            window: None,
            ocr: false,
        }
    }

    /// The window that keys and screenshots are for.
    pub fn front_window(&self) -> Option<&Window> {
        let windows = &self.app.windows;
        let asked = windows.iter().find(|window| Some(window.id) == self.window);
        asked
            .or_else(|| windows.iter().find(|window| window.active))
            .or(windows.first())
    }

    /// The front window, for an operation that needs one.
    pub fn required_window(&self) -> Result<&Window> {
        (self.front_window()).ok_or_else(|| Error::new(Code::NotFound, "the app has no window"))
    }

    /// The one full window that is read, beside dialogs and menus.
    pub fn main_window(&self) -> Option<&Window> {
        let full = |window: &&Window| !window.dialog;
        self.front_window()
            .filter(full)
            .or_else(|| self.app.windows.iter().find(full))
    }

    pub fn window(&self, id: WindowId) -> Option<&Window> {
        self.app.windows.iter().find(|window| window.id == id)
    }

    pub fn name(&self) -> AppName {
        AppName {
            name: self.app.name.clone(),
            pid: self.app.pid,
            id: self.app.id.clone(),
        }
    }
}

/// The app as a reply names it.
pub fn describe(app: &App) -> String {
    format!("{} (pid {})", quote_unless_plain(&app.name), app.pid)
}

/// The apps that have a window which none had `before`.
pub fn with_new_window<'a>(apps: &'a [App], before: &[App]) -> impl Iterator<Item = &'a App> {
    let is_new = |window: &Window| {
        let mut old = before.iter().flat_map(|app| &app.windows);
        old.all(|old| old.id != window.id)
    };
    apps.iter()
        .filter(move |app| app.windows.iter().any(is_new))
}

pub fn has_quit(app: &str) -> Error {
    Error::new(
        Code::NoApp,
        format!("{app} has quit, or has closed its windows. Start it again with open"),
    )
}

/// Whether `name` is the whole of one of these names or ids.
pub fn goes_by<'a>(names: impl IntoIterator<Item = &'a String>, name: &str) -> bool {
    let plain = |text: &str| {
        let lower = text.trim().to_lowercase();
        lower
            .trim_end_matches(".desktop")
            .trim_end_matches(".app")
            .to_owned()
    };
    let name = plain(name);
    !name.is_empty() && names.into_iter().any(|own| plain(own) == name)
}

/// Whether `name` is the whole of its name, its id or one of its aliases.
pub fn is_called(app: &App, name: &str) -> bool {
    goes_by([&app.name, &app.id].into_iter().chain(&app.aliases), name)
}

/// `Calc` is a word of `LibreOffice Calc`, and `TextEdit` of `com.apple.TextEdit`.
pub fn has_word(name: &str, id: &str, word: &str) -> bool {
    let mut words = name
        .split_whitespace()
        .chain(id.trim_end_matches(".desktop").rsplit('.').next());
    !word.is_empty() && words.any(|own| own.to_lowercase() == word.to_lowercase())
}

/// The apps that `name` means: by pid or whole name, else by a word of the name.
pub fn called<'a>(apps: &'a [App], name: &str) -> Vec<&'a App> {
    let exact: Vec<&App> = apps
        .iter()
        .filter(|app| name.parse() == Ok(app.pid) || is_called(app, name))
        .collect();
    if exact.is_empty() {
        apps.iter()
            .filter(|app| has_word(&app.name, &app.id, name))
            .collect()
    } else {
        exact
    }
}
