//! The other tools, and the pyatspi walk that outlines are checked against.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::Stdio;
use std::sync::mpsc;

use deskhand_testkit::{Desktop, Mcp, PATIENCE, Process};
use serde_json::{Value, json};

use crate::race::Sample;

/// xa11y, touchpoint and pyatspi, in one Python process.
pub struct Libraries {
    process: Process,
    answers: mpsc::Receiver<String>,
}

impl Libraries {
    pub fn start(desktop: &Desktop, venv: &Path) -> Self {
        let mut python = desktop.command(venv.join("bin/python"));
        python.args(["-c", include_str!("peers.py")]);
        let mut process = desktop.spawn(python.stdin(Stdio::piped()).stdout(Stdio::piped()));
        let output = BufReader::new(process.child.stdout.take().expect("piped"));
        let (sender, answers) = mpsc::channel();
        std::thread::spawn(move || {
            output
                .lines()
                .map_while(Result::ok)
                .try_for_each(|line| sender.send(line))
        });
        Self { process, answers }
    }

    /// The time that `xa11y` or `touchpoint` takes for the app's whole tree.
    pub fn dump(&mut self, library: &str, pid: u32) -> Sample {
        let answer = self.ask(library, pid);
        Sample {
            seconds: answer["seconds"].as_f64().expect("a time"),
            bytes: answer["bytes"].as_u64().expect("a size") as usize,
            profile: Default::default(),
        }
    }

    /// The names and texts that pyatspi finds: those `showing`, or `everything`.
    pub fn words(&mut self, scope: &str, pid: u32) -> Vec<String> {
        serde_json::from_value(self.ask(scope, pid)).expect("a list of texts")
    }

    fn ask(&mut self, tool: &str, pid: u32) -> Value {
        let input = self.process.child.stdin.as_mut().expect("piped");
        writeln!(input, "{}", json!([tool, pid])).expect("peers.py is running");
        let answer = self
            .answers
            .recv_timeout(PATIENCE)
            .expect("peers.py answers");
        serde_json::from_str(&answer).expect("JSON")
    }
}

/// cua-driver with its default settings, over a warm MCP connection.
pub struct Cua(Mcp);

impl Cua {
    pub fn start(desktop: &Desktop, venv: &Path) -> Self {
        let mut server = desktop.command(venv.join("bin/cua-driver"));
        server.arg("mcp");
        server.env("CUA_DRIVER_RS_TELEMETRY_ENABLED", "false");
        server.env("CUA_DRIVER_RS_UPDATE_CHECK", "false");
        Self(desktop.mcp_with(&mut server, json!({})))
    }

    pub fn see(&mut self, pid: u32) -> String {
        self.0.ok(
            "get_window_state",
            json!({"pid": pid, "include_screenshot": false}),
        )
    }

    /// The time of the click alone, without the look that its token needs or the one that shows its effect.
    pub fn click(&mut self, pid: u32, needle: &str) -> Sample {
        let patient = json!({
            "pid": pid, "include_screenshot": false, "timeout_ms": 60_000, "max_elements": 400,
        });
        let tree = self.0.ok("get_window_state", patient);
        let between = |text: &str, before, after| {
            Some(text.split_once(before)?.1.split(after).next()?.to_owned())
        };
        let row = tree.lines().find(|line| line.contains(needle));
        let row = row.and_then(|line| between(line, "[", ']'));
        let (Some(snapshot), Some(row)) = (between(&tree, "snapshot_id=", '\n'), row) else {
            panic!("cua-driver has no {needle} in:\n{tree}");
        };
        let snapshot = snapshot.split(' ').next().unwrap_or_default();
        let arguments = json!({"pid": pid, "element_token": format!("{snapshot}:{row}")});
        Sample::of(|| self.0.ok("click", arguments))
    }
}
