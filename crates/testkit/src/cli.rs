//! Running the real `deskhand` binary.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::{Desktop, Output, Process, run, wait_for};

/// The binary under test: the one that `DESKHAND_BIN` names, or the one built with this test.
pub fn binary() -> PathBuf {
    std::env::var_os("DESKHAND_BIN").map_or_else(
        || {
            let test = std::env::current_exe().expect("a test knows its path");
            let profile = test.ancestors().nth(2).expect("a cargo target folder");
            profile.join("deskhand")
        },
        PathBuf::from,
    )
}

impl Desktop {
    /// `deskhand ARGS` in this desktop, not yet started.
    pub fn deskhand_command(&self, args: &[&str]) -> Command {
        let mut command = self.command(&self.binary);
        command.args(args);
        command
    }

    /// Runs `deskhand ARGS` to its end, whatever its status.
    #[track_caller]
    pub fn deskhand(&self, args: &[&str]) -> Output {
        run(&mut self.deskhand_command(args))
    }

    /// Starts `deskhand ARGS` with all three streams piped; [`Process::output`] collects them.
    #[track_caller]
    pub fn deskhand_in_background(&self, args: &[&str]) -> Process {
        let mut command = self.deskhand_command(args);
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        self.spawn(command.stderr(Stdio::piped()))
    }

    /// The text of a call that must succeed.
    #[track_caller]
    pub fn ok(&self, args: &[&str]) -> String {
        self.deskhand(args).ok()
    }

    /// The `--json` reply of a call that must succeed.
    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Value {
        let output = self.deskhand(&[args, &["--json"]].concat());
        assert!(output.code == Some(0), "{output}");
        output.json()
    }

    /// The `error` object of a call that must fail with this code.
    #[track_caller]
    pub fn fails(&self, code: &str, args: &[&str]) -> Value {
        let output = self.deskhand(&[args, &["--json"]].concat());
        assert!(matches!(output.code, Some(1 | 2)), "{output}");
        let error = output.json()["error"].take();
        assert!(error["code"] == code, "expected {code}: {output}");
        error
    }

    /// What `doctor` finds in one of its checks.
    #[track_caller]
    pub fn doctor(&self, check: &str) -> Value {
        let report = self.deskhand(&["doctor", "--json"]).json();
        let mut findings = report["checks"].as_array().into_iter().flatten();
        let found = findings.find(|finding| finding["check"] == check);
        found
            .unwrap_or_else(|| panic!("no {check} in {report}"))
            .clone()
    }

    /// The process id of the desktop's service, once there is exactly one.
    #[track_caller]
    pub fn service(&self) -> u32 {
        wait_for("one service to run", || {
            let mut found = self.processes();
            found.retain(|(_, words)| words.get(1).is_some_and(|word| word == "service"));
            match found[..] {
                [(pid, _)] => Ok(pid),
                _ => Err(format!("there are {found:?}")),
            }
        })
    }

    /// Ends the service, so that the next call starts a new one.
    #[track_caller]
    pub fn end_service(&self) {
        let pid = self.service();
        self.run("kill", &[&pid.to_string()]);
        crate::wait_until("the service to end", || !crate::is_running(pid));
    }

    /// The socket of the running service.
    #[track_caller]
    pub fn service_socket(&self) -> PathBuf {
        let folder = self.root().join("run/deskhand").display().to_string();
        let found = self.run("find", &[&folder, "-name", "service-*.sock"]);
        assert_eq!(found.lines().count(), 1, "{found}");
        found.trim_end().into()
    }

    /// The app's outline, once it contains `needle`. A tree can lag behind its window.
    #[track_caller]
    pub fn see_until(&self, app: &str, needle: &str) -> String {
        wait_for(&format!("{needle:?} in the outline of {app}"), || {
            let output = self.deskhand(&["see", "--app", app]);
            if output.code == Some(0) && output.stdout.contains(needle) {
                Ok(output.stdout)
            } else {
                Err(output)
            }
        })
    }
}
