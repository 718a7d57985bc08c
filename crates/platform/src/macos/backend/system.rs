//! What the backend needs of macOS besides AX, as plain data.

use std::{
    path::PathBuf,
    time::{Duration, SystemTime},
};

use async_trait::async_trait;
use deskhand_tree::{Point, Rect};
use tokio::{
    sync::{broadcast, mpsc},
    time::Instant,
};

use super::sys::AXUIElement;
use crate::{
    Button, Deadline, InputKind, InstalledApp, Resource, Result, RgbImage, UserEvent, WindowId,
    keys::Modifiers,
};

#[async_trait]
pub trait System: Send + Sync {
    fn session(&self) -> Session;

    fn apps(&self) -> Vec<RunningApp>;
    fn app(&self, pid: u32) -> Option<RunningApp>;
    fn frontmost(&self) -> Option<u32>;
    /// Asks for the app to be brought to the front, which macOS may refuse.
    fn activate(&self, pid: u32);
    fn installed(&self) -> Vec<InstalledApp>;
    async fn launch(
        &self,
        app: &str,
        resource: Option<&Resource>,
        deadline: &Deadline,
    ) -> Result<Option<u32>>;
    fn default_app(&self, resource: &Resource) -> Option<InstalledApp>;

    /// Lists everything on the screen, front to back.
    fn surfaces(&self) -> Vec<Surface>;
    /// Returns a window's number, at the cost of a message to its app.
    fn window_id(&self, window: &AXUIElement) -> Option<WindowId>;
    /// Whether a display shows this point.
    fn is_on_screen(&self, point: Point) -> bool;
    /// Each display, without its menu bar and Dock.
    fn work_areas(&self, deadline: &Deadline) -> Result<Vec<Rect>>;

    /// Whether macOS reports the permission as granted. It may have cached that since the process
    /// started.
    fn is_granted(&self, permission: Permission) -> bool;
    /// Shows the system's prompt, which also lists the program in System Settings.
    fn request(&self, permission: Permission);
    /// The program whose grants this process uses: the terminal, editor or app that started it.
    fn responsible_program(&self) -> Program;

    /// The keys of the current layout, then those of its Latin fallback. Some layouts change while
    /// Command is held.
    fn layout(&self, command: bool, deadline: &Deadline) -> Result<Vec<KeyCap>>;
    fn pointer(&self) -> Option<Point>;
    fn post(&self, event: Event) -> Result<()>;
    fn user_events(&self) -> broadcast::Receiver<UserEvent>;
    /// Returns the time since a key other than a modifier went down, including ours. It needs no
    /// permission.
    fn since_key_down(&self) -> Option<Duration>;
    fn can_watch_user(&self, deadline: &Deadline) -> bool;
    /// Starts a tap for all keys and the pointer, which ends once the receiver is dropped. `None` if
    /// macOS refuses it.
    fn tap(&self, deadline: &Deadline) -> Result<Option<mpsc::UnboundedReceiver<Tapped>>>;
    fn check_clipboard(&self, deadline: &Deadline) -> Result<()>;
    fn lend_clipboard(&self, text: &str, deadline: &Deadline) -> Result<Box<dyn ClipboardLoan>>;

    /// Captures a window with its sheets and without its shadow, at its display's resolution.
    async fn capture(&self, window: WindowId, deadline: &Deadline) -> Result<RgbImage>;
    fn recognize(&self, image: &RgbImage) -> Result<Vec<TextLine>>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Session {
    Open,
    Locked,
    Absent,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RunningApp {
    pub pid: u32,
    pub name: String,
    pub id: String,
    pub bundle: Option<PathBuf>,
    pub program: Option<PathBuf>,
    pub started: Option<SystemTime>,
    pub in_dock: bool,
}

/// A window as the window server knows it: also a sheet, a menu, a status item or an overlay.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Surface {
    pub id: WindowId,
    pub pid: u32,
    /// 0 for an ordinary window.
    pub layer: i32,
    pub bounds: Rect,
    /// Empty without the Screen Recording permission.
    pub title: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Permission {
    Accessibility,
    ScreenRecording,
    InputMonitoring,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Program {
    pub name: String,
    /// Its bundle id, or empty.
    pub id: String,
}

/// A character, and the physical key and modifiers that type it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KeyCap {
    pub character: char,
    pub code: u16,
    pub shift: bool,
    pub option: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    Key {
        code: u16,
        down: bool,
        held: Modifiers,
        /// Replaces the character that the layout gives the key.
        text: Option<char>,
    },
    Move(Point),
    /// A move with the left button down.
    Drag(Point, Modifiers),
    Button {
        at: Point,
        button: Button,
        down: bool,
        /// 2 in the second click of a double click.
        click: u8,
        held: Modifiers,
    },
    /// In lines, with the signs of CoreGraphics.
    Wheel {
        at: Point,
        up: i32,
        left: i32,
    },
}

/// An event that the tap has seen. It may be part of a password, so it has no `Debug`.
pub struct Tapped {
    pub at: Instant,
    /// It carries the mark of the events that deskhand posts.
    pub is_ours: bool,
    pub kind: TappedKind,
}

pub enum TappedKind {
    Key(TappedKey),
    Pointer(InputKind),
}

/// A key that went down, or repeats.
pub struct TappedKey {
    pub code: u16,
    pub held: Modifiers,
    /// What the layout makes of it, control characters included.
    pub text: String,
    /// The process that it was sent to.
    pub pid: Option<u32>,
    /// Secure Event Input was on, as it is while a password field has the keyboard.
    pub is_secure: bool,
}

/// Our text on the clipboard. Dropping it puts back what was there, unless the user has copied
/// something since.
pub trait ClipboardLoan {
    fn was_read(&self) -> bool;
}

/// A line of recognised text. Its place is in fractions of the image, from the bottom left.
#[derive(Clone, Debug, PartialEq)]
pub struct TextLine {
    pub text: String,
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}
