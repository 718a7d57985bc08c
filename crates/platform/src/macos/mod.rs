//! macOS: AXUIElement for trees, and CoreGraphics and AppKit for windows, input and pixels.
//!
//! `backend` holds every decision, and is also compiled on Linux against the stand-in in
//! `crates/macos-standin`. `native` makes the calls that are not AX, and decides nothing.

#![allow(unsafe_code)]

mod backend;
mod native;

use std::sync::Arc;

use objc2_application_services as sys;

pub use native::{keep_clipboard, run_main};

use crate::{Backend, Deadline, Result};

pub async fn connect(_deadline: &Deadline) -> Result<Backend> {
    backend::connect(Arc::new(native::Native))
}
