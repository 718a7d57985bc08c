//! The file that makes the system start the launcher when the user logs in.

use std::path::{Path, PathBuf};

use super::user_config;

const LAUNCH_AGENT: &str = "app.deskhand.Deskhand.launcher";

pub fn item_file(home: &Path) -> PathBuf {
    if cfg!(target_os = "macos") {
        home.join(format!("Library/LaunchAgents/{LAUNCH_AGENT}.plist"))
    } else {
        user_config(home).join("autostart/deskhand.desktop")
    }
}

pub fn item(program: &str) -> String {
    if cfg!(target_os = "macos") {
        launch_agent(program)
    } else {
        autostart_entry(program)
    }
}

/// Desktops' own settings switch an entry off with one of these lines, and keep the file.
pub fn is_enabled(item: &str) -> bool {
    let switches = ["Hidden=true", "X-GNOME-Autostart-enabled=false"];
    !item.lines().any(|line| switches.contains(&line.trim()))
}

fn autostart_entry(program: &str) -> String {
    // The specification escapes twice: once for the quoted word, once for the value that holds it.
    let mut word = String::new();
    for character in program.chars() {
        match character {
            '\\' => word.push_str(r"\\\\"),
            '"' | '`' | '$' => word.extend(['\\', '\\', character]),
            '%' => word.push_str("%%"),
            '\n' => word.push_str(r"\n"),
            _ => word.push(character),
        }
    }
    let entry = include_str!("../../../packaging/deskhand.desktop");
    let lines = entry.lines().map(|line| {
        if line.starts_with("Exec=") {
            format!("Exec=\"{word}\" launcher\n")
        } else {
            format!("{line}\n")
        }
    });
    lines.collect()
}

fn launch_agent(program: &str) -> String {
    let program = program.replace('&', "&amp;").replace('<', "&lt;");
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key><string>{LAUNCH_AGENT}</string>
  <key>ProgramArguments</key><array><string>{program}</string><string>launcher</string></array>
  <key>RunAtLoad</key><true/>
  <key>LimitLoadToSessionType</key><string>Aqua</string>
  <key>ProcessType</key><string>Interactive</string>
</dict>
</plist>
"#
    )
}
