//! Hotkeys, the bar, chat windows and the tray icon.
//!
//! The launcher calls no model, reads no screen and keeps no history. [`run`] takes over the main
//! thread; whoever calls it feeds it [`Event`]s through a [`Handle`] and carries out its
//! [`Request`]s.
//!
//! Inside, `model` is the whole behaviour as plain data, `view` draws it with egui, `raster` turns
//! that into pixels with no GPU, `app` is the event loop, `stage` has the windows, and `platform`
//! has what winit lacks.

mod app;
mod chord;
mod keys;
mod model;
mod platform;
mod protocol;
mod raster;
mod settings;
mod stage;
mod view;
mod window;

pub use app::{Error, Handle, Options, run};
pub use chord::{Chord, ChordError};
pub use protocol::*;
pub use settings::{Hotkey, Hotkeys, Settings, Theme};
