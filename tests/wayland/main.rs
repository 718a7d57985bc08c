//! Real apps on headless sway and mutter. The portals, which need a whole desktop, have a stand-in.

#![cfg(target_os = "linux")]

#[path = "../input/clipboard.rs"]
mod clipboard;
mod mutter;
mod portals;
mod recording;
mod sway;
mod tasks;

use deskhand_testkit::{Desktop, Process};

const UNICODE: &str = "Zy@ [a|b] ~^` Grüße Жизнь 日本語 😀👍🏽";

/// Opens an empty `notes.txt` in Mousepad. `backend` is `wayland` or `x11`.
fn editor(desktop: &Desktop, backend: &str) -> Process {
    desktop.write("notes.txt", "");
    let mut command = desktop.command("mousepad");
    let editor = desktop.spawn(command.env("GDK_BACKEND", backend).arg("notes.txt"));
    desktop.see_until("mousepad", "textbox");
    editor
}

/// The message of a call that must be refused with this code, having sent nothing.
#[track_caller]
fn refusal(desktop: &Desktop, code: &str, args: &[&str]) -> String {
    let error = desktop.fails(code, args);
    assert_eq!(error["outcome"], "not_sent", "{error}");
    error["message"].as_str().unwrap().into()
}

/// Returns what `doctor` prints. Its exit status is ignored, since no agent is installed here.
#[track_caller]
fn findings(desktop: &Desktop) -> String {
    desktop.deskhand(&["doctor"]).stdout
}
