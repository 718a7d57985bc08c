//! The file that makes the system start the launcher when the user logs in.

use std::path::{Path, PathBuf};

use crate::folders;

const LAUNCH_AGENT: &str = "app.deskhand.Deskhand.launcher";

/// Returns where the file belongs, for the user with this home folder.
pub fn item_file(home: &Path) -> PathBuf {
    if cfg!(target_os = "macos") {
        home.join(format!("Library/LaunchAgents/{LAUNCH_AGENT}.plist"))
    } else if cfg!(windows) {
        let roaming = dirs::config_dir().unwrap_or_else(|| home.join(r"AppData\Roaming"));
        roaming.join(r"Microsoft\Windows\Start Menu\Programs\Startup\deskhand.cmd")
    } else {
        let config = folders::from_variable("XDG_CONFIG_HOME");
        config
            .unwrap_or_else(|| home.join(".config"))
            .join("autostart/deskhand.desktop")
    }
}

/// Returns the text of a file that starts `program launcher`.
pub fn item(program: &str) -> String {
    if cfg!(target_os = "macos") {
        launch_agent(program)
    } else if cfg!(windows) {
        let program = program.replace('%', "%%");
        format!("@chcp 65001 >nul\r\n@start \"\" \"{program}\" launcher\r\n")
    } else {
        autostart_entry(program)
    }
}

/// Whether a file is in effect. A desktop's settings switch one off by adding a line to it.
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_programs_path_is_escaped_for_each_format() {
        let entry = autostart_entry("/a b/$5%/deskhand");
        assert!(
            entry.contains("\nExec=\"/a b/\\\\$5%%/deskhand\" launcher\n"),
            "{entry}"
        );
        assert!(is_enabled(&entry) && !is_enabled(&format!("{entry}Hidden=true\n")));
        assert!(launch_agent("/R&D/<deskhand").contains("<string>/R&amp;D/&lt;deskhand<"));
    }
}
