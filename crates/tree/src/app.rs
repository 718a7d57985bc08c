//! Apps and their windows, as the window system knows them.

use serde::{Deserialize, Serialize};

use crate::{Point, Rect};

/// Identifies a running app. Only its backend knows what the number means: it need not be a pid,
/// since one process can show the windows of several apps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct AppKey(pub u64);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct WindowId(pub u64);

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
