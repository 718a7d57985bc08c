//! A running launcher, and what a user does with it.

use std::fs::{self, File};

use deskhand_testkit::model::Model;
use deskhand_testkit::{Desktop, Process, run, wait_for, wait_until};
use serde_json::Value;

/// The title of the bar's window.
pub const BAR: &str = "deskhand";
/// On a busy machine a tap can last as long as a hold.
pub const NO_VOICE: &str = "[voice]\nenabled = false\n";

/// A desktop whose default agent is `agent`, with more settings after that.
pub fn with_agent(mut desktop: Desktop, agent: &str, settings: &str) -> (Desktop, Model) {
    let model = desktop.scripted_model();
    desktop.configure(&format!("agent = {agent:?}\n{settings}\n{NO_VOICE}"));
    (desktop, model)
}

pub struct Launcher<'a> {
    desktop: &'a Desktop,
    pub process: Process,
}

impl<'a> Launcher<'a> {
    /// Starts it as on any day but the first.
    #[track_caller]
    pub fn start(desktop: &'a Desktop) -> Self {
        desktop.write(".local/share/deskhand/launcher-has-run", "");
        Self::first_run(desktop)
    }

    #[track_caller]
    pub fn first_run(desktop: &'a Desktop) -> Self {
        let reports = File::create(desktop.home().join("launcher.out")).unwrap();
        let mut command = desktop.deskhand_command(&["launcher", "--json"]);
        let process = desktop.spawn(command.stdout(reports));
        let launcher = Self { desktop, process };
        launcher.reports(|report| report["launcher"] == "running");
        launcher
    }

    /// Waits until the latest line that it printed about its hotkeys is as wanted.
    #[track_caller]
    pub fn reports(&self, wanted: impl Fn(&Value) -> bool) -> Value {
        wait_for("the launcher's report", || {
            assert!(self.process.is_running(), "the launcher has ended");
            let text = fs::read_to_string(self.desktop.home().join("launcher.out")).unwrap();
            let last = text
                .lines()
                .last()
                .and_then(|line| serde_json::from_str(line).ok());
            last.filter(&wanted).ok_or(text)
        })
    }

    /// Waits until its accessibility tree holds all of these, and returns the outline.
    #[track_caller]
    pub fn shows(&self, parts: &[&str]) -> String {
        self.outline(&format!("{parts:?}"), |outline| {
            parts.iter().all(|part| outline.contains(part))
        })
    }

    /// Waits until the answer shows and the turn is over.
    #[track_caller]
    pub fn answered(&self, answer: &str) -> String {
        self.outline(answer, |outline| {
            outline.contains(answer) && !outline.contains("button \"Stop\"")
        })
    }

    #[track_caller]
    pub fn outline(&self, what: &str, wanted: impl Fn(&str) -> bool) -> String {
        let pid = self.process.pid().to_string();
        wait_for(&format!("the launcher to show {what}"), || {
            assert!(self.process.is_running(), "the launcher has ended");
            let mut see = self
                .desktop
                .deskhand_command(&["see", "--all", "--app", &pid]);
            // Some tests break the settings.
            let output = run(see.env("XDG_CONFIG_HOME", self.desktop.home().join("no-settings")));
            if output.code == Some(0) && wanted(&output.stdout) {
                Ok(output.stdout)
            } else {
                Err(output)
            }
        })
    }

    /// Waits until the window whose title ends like this has the keyboard.
    #[track_caller]
    pub fn keyboard_in(&self, title: &str) {
        wait_for(&format!("the keyboard to be in {title:?}"), || {
            let holder = run(self
                .desktop
                .command("xdotool")
                .args(["getwindowfocus", "getwindowname"]));
            holder
                .stdout
                .trim_end()
                .ends_with(title)
                .then_some(())
                .ok_or(holder)
        });
    }

    pub fn is_showing(&self) -> bool {
        self.desktop.windows().iter().any(|(_, title)| title == BAR)
    }

    #[track_caller]
    pub fn open(&self, hotkey: &str) {
        self.desktop.press(hotkey);
        self.keyboard_in(BAR);
    }

    #[track_caller]
    pub fn dismiss(&self) {
        self.keyboard_in(BAR);
        self.desktop.press("Escape");
        wait_until("the bar to go", || !self.is_showing());
    }

    /// Types into the field, and presses Enter.
    #[track_caller]
    pub fn send(&self, text: &str) {
        self.desktop.type_text(text);
        self.desktop.press("Return");
    }

    /// Types until `row` is listed, and presses Enter.
    #[track_caller]
    pub fn pick(&self, text: &str, row: &str) {
        self.desktop.type_text(text);
        self.outline(row, |outline| {
            let selected = outline
                .lines()
                .any(|line| line.contains(row) && line.contains(" selected"));
            selected && outline.contains(&format!("= \"{text}\""))
        });
        self.desktop.press("Return");
    }
}
