//! Hotkeys, the bar, chat windows and the tray icon.
//!
//! - `model` is the whole behaviour as plain data. It takes `Event`s and makes `Request`s.
//! - `view` draws the model with egui, and `deskhand_raster` turns that into pixels with no GPU.
//! - `app` is the event loop, `stage` has the windows, `frame_cache` keeps the bar's frames ready
//!   for a hotkey, and `platform` has what winit lacks.
//! - `controller` carries the requests out. It alone uses agents, other apps' trees and storage.

mod app;
mod chord;
mod controller;
mod frame_cache;
mod ime;
mod keys;
mod model;
mod platform;
mod protocol;
mod settings;
mod stage;
mod time;
mod view;
mod window;

use app::Handle;
pub use chord::Chord;
pub use controller::{indicator, remote, run};
pub use protocol::HotkeyProblem;
use protocol::*;
use settings::Settings;
pub use settings::{Appearance, Hotkey, Hotkeys, Theme};

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;

    /// The other crates are the only way to an agent, to other apps' windows and to the history.
    #[test]
    fn only_the_controller_uses_crates_that_do_io() {
        let mut paths = vec![Path::new(env!("CARGO_MANIFEST_DIR")).join("src")];
        while let Some(path) = paths.pop() {
            if path.ends_with("controller") || path.ends_with("lib.rs") {
                continue;
            } else if path.is_dir() {
                paths.extend(fs::read_dir(path).unwrap().map(|it| it.unwrap().path()));
                continue;
            }
            for used in fs::read_to_string(&path)
                .unwrap()
                .split("deskhand_")
                .skip(1)
            {
                let is_pure = ["chat", "tree::keys", "raster"]
                    .iter()
                    .any(|it| used.starts_with(it));
                assert!(is_pure, "{} uses deskhand_{used:.20}", path.display());
            }
        }
    }
}
