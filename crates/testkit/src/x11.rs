//! Windows, real input and screenshots, by tools that share no code with deskhand.

use std::path::Path;
use std::process::Command;

use rustix::process::{Pid, Signal, kill_process};

use crate::{Desktop, Process, is_running, run, wait_for, wait_until};

impl Desktop {
    /// Starts an app and waits until a window whose title contains `title` is in front.
    #[track_caller]
    pub fn launch(&self, program: &str, args: &[&str], title: &str) -> Process {
        self.launch_command(self.command(program).args(args), title)
    }

    /// [`launch`](Self::launch) for a [`command`](Self::command) that needs more than arguments.
    #[track_caller]
    pub fn launch_command(&self, command: &mut Command, title: &str) -> Process {
        let app = self.spawn(command);
        self.focus(title);
        app
    }

    /// The id and title of each window on the screen.
    pub fn windows(&self) -> Vec<(String, String)> {
        let ids = ask_xdotool(self, &["search", "--onlyvisible", "--name", "."]);
        ids.lines()
            .map(|id| (id.into(), ask_xdotool(self, &["getwindowname", id])))
            .collect()
    }

    /// Whether the title of any window on the screen contains `title`.
    pub fn has_window(&self, title: &str) -> bool {
        self.windows().iter().any(|(_, name)| name.contains(title))
    }

    /// Waits for a window whose title contains `title`, and returns its id.
    #[track_caller]
    pub fn wait_for_window(&self, title: &str) -> String {
        wait_for(&format!("a window titled {title:?}"), || {
            let windows = self.windows();
            let found = windows.iter().find(|(_, name)| name.contains(title));
            found
                .map(|(id, _)| id.clone())
                .ok_or_else(|| format!("there are {windows:?}"))
        })
    }

    /// The title of the window in front, or nothing.
    pub fn active_title(&self) -> String {
        ask_xdotool(self, &["getactivewindow", "getwindowname"])
    }

    /// Waits for a window whose title contains `title`, and brings it to the front.
    #[track_caller]
    pub fn focus(&self, title: &str) {
        wait_for(&format!("{title:?} to come to the front"), || {
            let id = self.wait_for_window(title);
            if ask_xdotool(self, &["getactivewindow"]) == id {
                return Ok(());
            }
            ask_xdotool(self, &["windowactivate", &id]);
            Err(format!("{:?} is there", self.active_title()))
        });
    }

    /// Runs xdotool, for real pointer and key events or to move windows.
    #[track_caller]
    pub fn xdotool(&self, args: &[&str]) -> String {
        self.run("xdotool", args).trim_end().into()
    }

    /// Presses a chord such as `ctrl+s`, as the user would.
    #[track_caller]
    pub fn press(&self, chord: &str) {
        self.xdotool(&["key", chord]);
    }

    /// Types as the user would. xdotool is reliable only for characters that the layout has.
    #[track_caller]
    pub fn type_text(&self, text: &str) {
        self.xdotool(&["type", "--", text]);
    }

    /// Saves the whole screen, in the format that the path's extension names.
    #[track_caller]
    pub fn screenshot(&self, path: impl AsRef<Path>) {
        run(&mut screenshot_command(self, path.as_ref())).ok();
    }
}

/// Leaves a picture of the screen beside the test binary. It runs during a panic, so it may not fail.
pub(crate) fn keep_screen_of_failure(desktop: &Desktop) {
    let test = std::thread::current().name().map(|n| n.replace("::", "-"));
    let name = format!("failed-{}.png", test.unwrap_or_default());
    let path = crate::binary().with_file_name(name);
    let status = screenshot_command(desktop, &path).status();
    if status.is_ok_and(|status| status.success()) {
        eprintln!("--- the screen is in {}", path.display());
    }
}

fn screenshot_command(desktop: &Desktop, path: &Path) -> Command {
    let mut command = desktop.command("timeout");
    command.args(["30", "import", "-silent", "-window", "root"]);
    command.arg(path);
    command
}

/// For questions about windows that may vanish while they are asked.
fn ask_xdotool(desktop: &Desktop, args: &[&str]) -> String {
    let answer = run(desktop.command("xdotool").args(args)).stdout;
    answer.trim_end().into()
}

/// Ends the X server, as logging out would.
#[track_caller]
pub fn end_display(desktop: &Desktop) {
    let pid = std::fs::read_to_string(desktop.root().join("display.pid")).expect("a screen");
    let pid: u32 = pid.trim().parse().expect("a process id");
    let server = Pid::from_raw(pid.cast_signed()).expect("a process id");
    kill_process(server, Signal::TERM).expect("the X server runs");
    wait_until("the X server to end", || !is_running(pid));
}
