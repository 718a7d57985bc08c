//! Headless Wayland desktops. The helpers that use xdotool see only their XWayland windows.

use std::fs;

use serde_json::Value;

use crate::{Desktop, Options, Page, Process, wait_for};

/// sway refuses to run as root.
const NOBODY: u32 = 65534;

/// The variables by which apps find the compositor that started this command.
const REPORT: &str = "env | grep -E \"^(WAYLAND_DISPLAY|DISPLAY|XAUTHORITY|SWAYSOCK)=\" >session.new && mv session.new session";

/// Starts sway, with a screen of 1600x1000 and XWayland.
#[track_caller]
pub fn sway() -> Desktop {
    let mut desktop = Desktop::with(Options {
        screen: None,
        user: rustix::process::geteuid().is_root().then_some(NOBODY),
        ..Options::default()
    });
    let config = format!(
        "output * resolution 1600x1000\nswaybg_command -\nfocus_follows_mouse no\nexec {REPORT}\n"
    );
    let config = desktop.write("sway.conf", config);
    let mut sway = desktop.command("sway");
    sway.envs([("WLR_BACKENDS", "headless"), ("WLR_RENDERER", "pixman")]);
    desktop.spawn(sway.arg("--config").arg(config));
    join_session(&mut desktop, "sway");
    desktop
}

/// Starts GNOME's compositor without its shell, with XWayland. The screen is only 1024x700,
/// since it is drawn in software.
#[track_caller]
pub fn mutter() -> Desktop {
    mutter_with("", &[])
}

/// With keyboard layouts as XKB combines them, such as `ru+gb:2`, of which the first is active;
/// and with more of mutter's flags.
#[track_caller]
pub fn mutter_with(layouts: &str, flags: &[&str]) -> Desktop {
    let mut desktop = Desktop::with(Options {
        screen: None,
        ..Options::default()
    });
    // Without its shell, mutter always loads the layout of this name.
    if !layouts.is_empty() {
        let symbols = format!(r#"default xkb_symbols "basic" {{ include "{layouts}" }};"#);
        desktop.write(".config/xkb/symbols/us", symbols);
    }
    let mut mutter = desktop.command("mutter");
    mutter
        .args(flags)
        .args(["--headless", "--wayland", "--sm-disable"]);
    if !flags.contains(&"--virtual-monitor") {
        mutter.args(["--virtual-monitor", "1024x700"]);
    }
    // It ends when the command that it started does.
    desktop.spawn(mutter.args([
        "--",
        "sh",
        "-c",
        &format!("{REPORT} && exec sleep infinity"),
    ]));
    join_session(&mut desktop, "GNOME");
    desktop
}

#[track_caller]
fn join_session(desktop: &mut Desktop, name: &str) {
    let report = wait_for("the compositor", || {
        fs::read_to_string(desktop.home().join("session"))
    });
    for (name, value) in report.lines().filter_map(|line| line.split_once('=')) {
        desktop.set_env(name, value);
    }
    desktop.set_env("XDG_SESSION_TYPE", "wayland");
    desktop.set_env("XDG_CURRENT_DESKTOP", name);
}

/// Runs one of sway's commands.
#[track_caller]
pub fn swaymsg(desktop: &Desktop, command: &str) {
    desktop.run("swaymsg", &["--", command]);
}

/// sway's description of each window.
#[track_caller]
pub fn sway_windows(desktop: &Desktop) -> Vec<Value> {
    let tree = desktop.run("swaymsg", &["-t", "get_tree"]);
    let mut pending = vec![serde_json::from_str::<Value>(&tree).expect("JSON")];
    let mut windows = Vec::new();
    while let Some(node) = pending.pop() {
        let children = ["nodes", "floating_nodes"].map(|key| node[key].as_array());
        pending.extend(children.into_iter().flatten().flatten().cloned());
        if node["pid"].is_number() {
            windows.push(node);
        }
    }
    windows
}

/// Waits for a window on sway whose title contains `title`.
#[track_caller]
pub fn sway_window(desktop: &Desktop, title: &str) -> Value {
    wait_for(&format!("a window titled {title:?}"), || {
        let mut windows = sway_windows(desktop).into_iter();
        let found = windows.find(|it| it["name"].as_str().is_some_and(|it| it.contains(title)));
        found.ok_or("there is none")
    })
}

/// Shows the page in Chromium as a Wayland app, and waits until it has loaded.
#[track_caller]
pub fn chromium(desktop: &Desktop, page: &Page) -> Process {
    let mut command = desktop.chromium_command();
    let browser = desktop.spawn(command.arg("--ozone-platform=wayland").arg(page.url()));
    page.wait_until_loaded();
    browser
}
