//! Apps and their windows, as the window system knows them.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Point, Rect, text::quote_start};

/// Identifies a running app. Only its backend knows what the number means: it need not be a pid,
/// since one process can show the windows of several apps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct AppKey(pub u64);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct WindowId(pub u64);

/// Writes it as `--window` takes it.
impl fmt::Display for WindowId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "id:{}", self.0)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct App {
    /// Tells it from other apps within the service. A client is not given it.
    #[serde(skip)]
    pub key: AppKey,
    /// The name that a user knows it by.
    pub name: String,
    pub pid: u32,
    /// The bundle id or desktop id, or empty.
    pub id: String,
    /// Other names that mean it: its program, its window class.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<String>,
    pub frontmost: bool,
    /// Front to back.
    pub windows: Vec<Window>,
}

impl App {
    /// Whether a window must be named by its id: another has its title, or the title would not
    /// survive being printed and pasted into a command.
    pub fn needs_id(&self, window: &Window) -> bool {
        let title = window.title.to_lowercase();
        let is_twin = |other: &Window| other.id != window.id && other.title.to_lowercase() == title;
        self.windows.iter().any(is_twin)
            || title.trim().is_empty()
            || title.starts_with('-')
            || title.contains(['$', '`', '!', '\\', '"'])
            || quote_start(&window.title, 100) != format!("\"{}\"", window.title)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Window {
    pub id: WindowId,
    pub title: String,
    pub bounds: Rect,
    /// It has the keyboard.
    pub active: bool,
    pub minimized: bool,
    /// A dialog, sheet or palette, which belongs to another window.
    pub dialog: bool,
    /// It stays in the service.
    #[serde(skip)]
    pub style: WindowStyle,
}

/// What the window system knows of a window's purpose.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum WindowStyle {
    #[default]
    Normal,
    /// It has no title bar from the system, like most splash screens and some main windows.
    Borderless,
    /// Its app says that it shows only while the app starts.
    Splash,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct InstalledApp {
    pub name: String,
    pub id: String,
    /// Its program's name, and its name in English.
    pub aliases: Vec<String>,
    /// What kind of app it is, such as "Text Editor", or empty.
    pub kind: String,
    pub icon: Option<std::path::PathBuf>,
}

/// A change to a window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrange {
    /// Restores and raises it, and gives it the keyboard.
    Focus,
    Move(Point),
    Resize {
        width: i32,
        height: i32,
    },
    Minimize,
    Maximize,
    Close,
}
