//! Keys, pasting, the pointer and pixels on X11, judged by what real apps receive.

#![cfg(target_os = "linux")]

mod aim;
mod browser;
mod clipboard;
mod keys;
mod pixels;
mod pointer;
mod windows;

use deskhand_testkit::{Desktop, Process};

/// An xterm that runs a script.
fn xterm(desktop: &Desktop, title: &str, geometry: &str, script: &str) -> Process {
    let look = [
        "-fa",
        "DejaVu Sans Mono",
        "-fs",
        "12",
        "-geometry",
        geometry,
    ];
    let arguments = [&look[..], &["-T", title, "-e", "bash", "-c", script]].concat();
    desktop.launch("xterm", &arguments, title)
}

/// Runs an app that is written in Python, and waits for its window.
fn python(desktop: &Desktop, source: &str, title: &str) -> Process {
    desktop.write("app.py", source);
    desktop.launch("/usr/bin/python3", &["app.py"], title)
}
