//! Screens as windows of GTK 3 or Qt 6.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::sync::mpsc::{self, Receiver};
use std::thread;

use deskhand_testkit::{Desktop, PATIENCE, Process};
use serde_json::json;

use crate::screen::{Action, Screen, Toolkit};
use crate::trial::App;

pub struct Native {
    desktop: Desktop,
    process: Process,
    answers: Receiver<String>,
}

impl Native {
    pub fn start(toolkit: Toolkit) -> Self {
        let desktop = Desktop::start();
        let widgets = match toolkit {
            Toolkit::Qt => include_str!("apps/qt_widgets.py"),
            _ => include_str!("apps/gtk_widgets.py"),
        };
        desktop.write("widgets.py", widgets);
        // Only the system's Python has the system's bindings.
        let mut command = desktop.command("/usr/bin/python3");
        command.arg(desktop.write("office", include_str!("apps/window.py")));
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = desktop.launch_command(&mut command, "Office");
        let output = BufReader::new(process.child.stdout.take().expect("piped"));
        let (sender, answers) = mpsc::channel();
        thread::spawn(move || {
            output
                .lines()
                .map_while(Result::ok)
                .try_for_each(|it| sender.send(it))
        });
        Self {
            desktop,
            process,
            answers,
        }
    }

    /// Shows the screen, if there is one, and gives the actions once the app is idle.
    fn ask(&self, screen: Option<&Screen>) -> Vec<Action> {
        let mut input = self.process.child.stdin.as_ref().expect("piped");
        let line = format!("{}\n", json!(screen));
        input.write_all(line.as_bytes()).expect("the app runs");
        let answer = self
            .answers
            .recv_timeout(PATIENCE)
            .expect("the app answers");
        serde_json::from_str(&answer).unwrap()
    }
}

impl App for Native {
    fn desktop(&self) -> &Desktop {
        &self.desktop
    }

    fn name(&self) -> &str {
        "office"
    }

    fn show(&mut self, screen: &Screen) {
        self.ask(Some(screen));
        self.desktop.see_until("office", screen.title);
    }

    fn actions(&mut self) -> Vec<Action> {
        self.ask(None)
    }
}
