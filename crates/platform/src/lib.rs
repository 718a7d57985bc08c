//! The seam between deskhand and an operating system, and the backends behind it.
//!
//! [`connect`] gives a [`Backend`]: four traits whose methods take and return plain data, each call
//! with a [`Deadline`]. Nothing here knows selectors, refs, waiting or policy, and nothing above
//! knows D-Bus, AX or Unix.

mod accessibility;
mod capture;
mod clipboard;
mod deadline;
mod error;
pub mod folders;
mod input;
pub mod ipc;
pub mod keyring;
pub mod keys;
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
pub use error::{Error, ErrorKind, Result};
pub use input::*;
pub use native::{SESSION_VARIABLES, connect, desktop_key, keep_clipboard, run_main};
pub use windows::*;

/// One desktop.
#[derive(Clone)]
pub struct Backend {
    pub accessibility: Arc<dyn Accessibility>,
    pub windows: Arc<dyn Windows>,
    pub input: Arc<dyn Input>,
    pub capture: Arc<dyn Capture>,
}

/// The result of really using one part of the system, for `doctor`.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Finding {
    /// A lower-case word or two: `display`, `accessibility`, `input`, `screenshots`, `ocr`.
    pub check: String,
    pub ok: bool,
    pub detail: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub remedy: String,
    /// The main work is possible without it.
    #[serde(default)]
    pub optional: bool,
}

impl Finding {
    pub fn passed(check: &str, detail: impl Into<String>) -> Self {
        let (check, detail) = (check.to_owned(), detail.into());
        Self {
            check,
            ok: true,
            detail,
            remedy: String::new(),
            optional: false,
        }
    }

    pub fn failed(check: &str, detail: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self {
            ok: false,
            remedy: remedy.into(),
            ..Self::passed(check, detail)
        }
    }

    #[must_use]
    pub fn optional(self) -> Self {
        Self {
            optional: true,
            ..self
        }
    }
}
