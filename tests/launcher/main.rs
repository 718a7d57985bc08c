//! The launcher, driven by real keys and judged by its accessibility tree and by the apps' own state.

#![cfg(target_os = "linux")]

mod approval;
mod conversations;
mod display;
mod driver;
mod hotkeys;
mod picker;
mod recording;
mod requests;
mod socket;
mod wayland;
