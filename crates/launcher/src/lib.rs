//! Hotkeys, the bar, chat windows and the tray icon.
//!
//! The launcher calls no model, reads no screen and keeps no history. [`run`] takes over the main
//! thread; whoever calls it feeds it [`Event`]s through a [`Handle`] and carries out its
//! [`Request`]s.
//!
//! Inside, `model` is the whole behaviour as plain data, `view` draws it with egui, `raster` turns
//! that into pixels with no GPU, `app` is the event loop, `stage` has the windows, `ready` keeps
//! the bar's frames for a hotkey, and `platform` has what winit lacks.

mod app;
mod chord;
mod keys;
mod model;
mod platform;
mod protocol;
mod raster;
mod ready;
mod settings;
mod stage;
mod view;
mod window;

pub use app::{Error, Handle, Options, run};
pub use chord::{Chord, ChordError};
pub use protocol::*;
pub use settings::{Hotkey, Hotkeys, Settings, Theme};

#[cfg(test)]
mod tests {
    /// Those are the only way to an agent, to other apps' windows and to the history.
    #[test]
    fn it_depends_on_no_other_crate_of_deskhand() {
        let (_, dependencies) = include_str!("../Cargo.toml")
            .split_once("[dependencies]")
            .unwrap();
        assert!(!dependencies.contains("deskhand"));
    }
}
