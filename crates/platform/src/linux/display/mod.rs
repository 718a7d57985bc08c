//! What the X11 and Wayland backends share.

pub mod keysyms;
pub mod paste;
pub mod process;
mod worker;

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use deskhand_tree::{Point, Rect};
pub use worker::{Job, Worker};

use crate::{Capture, Deadline, Error, ErrorKind, Input, Result, Screenshot, Windows};

/// The parts of a backend that come from the window system.
pub struct Session {
    pub windows: Arc<dyn Windows>,
    pub input: Arc<dyn Input>,
    pub capture: Arc<dyn Capture>,
    pub window_system: WindowSystem,
}

/// The window system in use, with what only it can tell the accessibility code.
#[derive(Clone)]
pub enum WindowSystem {
    X11(Arc<dyn Popups>),
    /// Tells neither us nor the apps where a window or a pop-up is.
    Wayland,
}

/// What X11 knows about an app's pop-ups and dialogs, which some toolkits do not report.
#[async_trait]
pub trait Popups: Send + Sync {
    /// Lists the bounds of a process's open menus and popovers, front to back.
    async fn of(&self, pid: u32, deadline: &Deadline) -> Result<Vec<Rect>>;

    /// Whether a dialog must be answered before its app's other windows take input.
    async fn is_modal(&self, window: crate::WindowId, deadline: &Deadline) -> Result<bool>;
}

/// Typing waits for the app after this many characters, so a stop leaves no more than that queued.
pub const CHARACTERS_AHEAD: usize = 4;

/// Password managers offer this format, and clear the clipboard later only if it is still theirs.
pub const SECRET_FORMAT: &str = "x-kde-passwordManagerHint";

pub fn interrupted(cause: &str) -> Error {
    Error::new(ErrorKind::Interrupted, cause)
}

pub fn focus_lost() -> Error {
    interrupted("another window has the keyboard, so no more keys were sent; look again first")
}

pub fn window_gone() -> Error {
    Error::new(ErrorKind::Gone, "the window has closed")
}

pub fn app_hung(pid: u32) -> Error {
    Error::new(
        ErrorKind::Unresponsive,
        format!("the app (pid {pid}) is not taking input; wait for it, then look again"),
    )
}

/// Paints over the part of a screenshot that shows this area of the screen.
pub fn blank(screenshot: &mut Screenshot, area: Rect) {
    let Screenshot { image, bounds } = screenshot;
    let Some(area) = area.intersection(*bounds) else {
        return;
    };
    let scale = f64::from(image.width()) / f64::from(bounds.width);
    let span = |from: i32, to: i32, limit: u32| {
        (f64::from(from) * scale) as u32..((f64::from(to) * scale).ceil() as u32).min(limit)
    };
    for y in span(area.y - bounds.y, area.bottom() - bounds.y, image.height()) {
        for x in span(area.x - bounds.x, area.right() - bounds.x, image.width()) {
            image.put_pixel(x, y, image::Rgb([128; 3]));
        }
    }
}

/// Lists the points that a drag passes through after `from`. Toolkits begin a drag only after
/// several moves, and a drop target needs one more after the pointer has arrived.
pub fn drag_path(from: Point, to: Point) -> impl Iterator<Item = Point> {
    const STEPS: i32 = 12;
    let along = |from: i32, to: i32, step: i32| from + (to - from) * step.min(STEPS) / STEPS;
    (1..=STEPS + 1).map(move |step| Point {
        x: along(from.x, to.x, step),
        y: along(from.y, to.y, step),
    })
}

/// Lists the points that the pointer visits before a click in a menu, ending at the click's own. A Qt
/// menu that has seen fewer than seven moves can take the press for one outside it, and close.
pub fn hover_path(at: Point, area: Rect) -> impl Iterator<Item = Point> {
    const MOVES: usize = 10;
    let x = at.x + if at.x < area.center().x { 1 } else { -1 };
    [Point { x, ..at }, at].into_iter().cycle().take(MOVES)
}

/// The time between the moves of a drag: a frame, since toolkits merge faster ones.
pub const DRAG_PAUSE: Duration = Duration::from_millis(17);
