//! What the launcher needs of a desktop and winit does not give: hotkeys, a panel that floats over
//! every app and hands the keyboard back, the tray, and apps' icons.
//!
//! Each platform has a `Desktop` with the same methods, which the Linux one documents.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;

#[cfg(target_os = "linux")]
pub use linux::{Desktop, app_icon, check_indicator, prepare};
#[cfg(target_os = "macos")]
pub use macos::{Desktop, app_icon, check_indicator, prepare};

use crate::{Chord, Hotkey, HotkeyProblem};

const CORNER_RADIUS: u8 = 12;

/// What the tray's menu or a notification's button does.
#[derive(Clone, Copy, Debug)]
pub enum TrayCommand {
    Hotkey(Hotkey),
    History,
    Settings,
    Stop,
    #[cfg(target_os = "linux")]
    SaveRecording,
    #[cfg(target_os = "linux")]
    CancelRecording,
    Quit,
}

/// The tray's menu, in groups with separators between them.
const TRAY_MENU: [&[(&str, TrayCommand)]; 3] = [
    &[
        ("Show the Bar", TrayCommand::Hotkey(Hotkey::Toggle)),
        ("New Chat Window", TrayCommand::Hotkey(Hotkey::Chat)),
        ("Stop Acting", TrayCommand::Stop),
    ],
    &[
        ("History", TrayCommand::History),
        ("Settings", TrayCommand::Settings),
    ],
    &[("Quit deskhand", TrayCommand::Quit)],
];

fn taken(hotkey: Hotkey, chord: &Chord) -> HotkeyProblem {
    HotkeyProblem {
        hotkey,
        cause: format!("{} is taken by another program", chord.label()),
    }
}

/// Decodes a picture to straight RGBA, `side` pixels square.
fn decode_png(bytes: &[u8], side: u32) -> Option<Vec<u8>> {
    let image = image::load_from_memory(bytes).ok()?;
    Some(
        image
            .resize_exact(side, side, image::imageops::FilterType::CatmullRom)
            .into_rgba8()
            .into_raw(),
    )
}
