//! Apps and their windows, as the window system knows them. No call here waits for an app.

use async_trait::async_trait;
use deskhand_tree::{Point, Rect};
use serde::{Deserialize, Serialize};

use crate::{Deadline, Finding, Result};

#[async_trait]
pub trait Windows: Send + Sync {
    /// Running apps, front to back. Called before every operation, so it must be cheap.
    async fn apps(&self, deadline: &Deadline) -> Result<Vec<App>>;

    async fn installed(&self, deadline: &Deadline) -> Result<Vec<InstalledApp>>;

    /// Starts an app, detached, given the id of an installed one, a path, or a program's name.
    /// Gives its pid if that is known. `Gone` if there is no such app.
    async fn launch(&self, app: &str, deadline: &Deadline) -> Result<Option<u32>>;

    /// Returns once the change is seen to hold; `Close` returns once it has been asked for.
    async fn arrange(&self, window: WindowId, change: Arrange, deadline: &Deadline) -> Result<()>;

    /// What a click at this point would land on, menus and tool tips included.
    async fn window_at(&self, point: Point, deadline: &Deadline) -> Result<Option<WindowHit>>;

    /// Whether the order of [`apps`](Self::apps) is known beyond the one that has the keyboard.
    fn knows_order(&self) -> bool {
        true
    }

    /// Returns when the display has ended.
    async fn closed(&self);

    /// Tries the display, input, screenshots and text recognition, without disturbing the user.
    async fn diagnose(&self, deadline: &Deadline) -> Vec<Finding>;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct WindowId(pub u64);

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct App {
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WindowHit {
    pub pid: u32,
    /// `None` for a menu or another pop-up.
    pub window: Option<WindowId>,
}
