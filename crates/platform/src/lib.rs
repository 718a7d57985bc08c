//! The seam between deskhand and an operating system, and the backends behind it.
//!
//! [`connect`] gives a [`Backend`]: four traits whose methods take and return plain data, each call
//! with a [`Deadline`]. Nothing here knows selectors, refs, waiting or policy, and nothing above
//! knows D-Bus, AX or Unix.

mod accessibility;
mod capture;
#[cfg(unix)]
mod clipboard;
mod deadline;
mod document;
mod error;
mod events;
mod input;
mod text;
mod watching;
mod windows;

#[cfg(target_os = "linux")]
pub mod linux;
#[cfg(target_os = "macos")]
pub mod macos;

use std::sync::Arc;

#[cfg(target_os = "linux")]
use linux as native;
#[cfg(target_os = "macos")]
use macos as native;

pub use accessibility::*;
pub use capture::*;
pub use deadline::Deadline;
pub use deskhand_os::{Finding, folders, process::detach};
pub use deskhand_tree::{App, AppKey, Arrange, InstalledApp, Window, WindowId, keys};
pub use document::Document;
pub use error::{Error, ErrorKind, Result};
pub use events::*;
pub use input::*;
#[cfg(any(target_os = "linux", target_os = "macos"))]
pub use native::{connect, keep_clipboard, run_main};
pub use text::*;
pub use watching::*;
pub use windows::*;

/// Fails, since there is no backend for this system.
#[cfg(not(any(target_os = "linux", target_os = "macos")))]
pub async fn connect(_: &Deadline) -> Result<Backend> {
    Err(Error::unavailable("deskhand runs only on Linux and macOS"))
}

/// One desktop.
#[derive(Clone)]
pub struct Backend {
    pub accessibility: Arc<dyn Accessibility>,
    pub windows: Arc<dyn Windows>,
    pub input: Arc<dyn Input>,
    pub capture: Arc<dyn Capture>,
}
