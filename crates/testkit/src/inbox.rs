//! A real GTK app that records all that is done to it, to prove what was and was not sent.
//!
//! Its window has a menu `Message` (`Flag`, and `Delete` on Ctrl+D), a note, the fields `Subject`
//! (focused) and `PIN` (a password), a list `Senders`, and these buttons: `Open Ada`, `Open Grace`,
//! `Reply` twice, `Archive` (disabled), `Star`, `Fetch` (hangs until the file `fetched` exists),
//! `Leave` (asks "Delete this draft?") and `Delete` (the default).

use std::collections::BTreeSet;
use std::io::Write;
use std::path::PathBuf;
use std::process::Stdio;

use serde_json::json;

use crate::{Desktop, Process, wait_for, wait_until};

pub struct Inbox {
    pub process: Process,
    record: PathBuf,
}

impl Desktop {
    /// Starts the app under the name `inbox`, with the title `Inbox`.
    #[track_caller]
    pub fn inbox(&self) -> Inbox {
        self.inbox_as("inbox", "Inbox", "Three messages")
    }

    /// Starts the app under another name, with a window title and the text of its note.
    #[track_caller]
    pub fn inbox_as(&self, name: &str, title: &str, note: &str) -> Inbox {
        let script = self.write(name, include_str!("inbox.py"));
        // Only the system's Python has the system's GTK bindings.
        let mut command = self.command("/usr/bin/python3");
        command.arg(script).args([name, title, note]);
        let process = self.spawn(command.stdin(Stdio::piped()));
        if command.get_envs().any(|(it, _)| it == "WAYLAND_DISPLAY") {
            self.see_until(name, note);
        } else {
            self.focus(title);
        }
        let record = self.home().join(format!("{name}.record"));
        Inbox { process, record }
    }
}

impl Inbox {
    /// Has the app change itself, and waits until it has: `rename BUTTON LABEL`, `remove BUTTON`,
    /// `focus BUTTON`, `prepend SENDER` or `note TEXT`.
    #[track_caller]
    pub fn command(&self, words: &[&str]) {
        let done = self.recorded("done").len();
        let mut input = self.process.child.stdin.as_ref().expect("piped");
        let line = format!("{}\n", json!(words));
        input.write_all(line.as_bytes()).expect("the app runs");
        wait_until("the app to obey", || self.recorded("done").len() > done);
    }

    /// What the app has recorded so far under `pressed`, `subject`, `pin`, `chosen`, `confirmed`, or
    /// `down` for keys.
    pub fn recorded(&self, kind: &str) -> Vec<String> {
        let entries = self.entries().into_iter();
        entries.filter(|e| e.0 == kind).map(|e| e.1).collect()
    }

    /// [`recorded`](Self::recorded), after the app has handled all that was already sent to it.
    #[track_caller]
    pub fn settled(&self, kind: &str) -> Vec<String> {
        self.command(&["settle"]);
        self.recorded(kind)
    }

    /// Waits until the last value recorded under `kind` is `expected`.
    #[track_caller]
    pub fn wait_for(&self, kind: &str, expected: &str) {
        wait_for(&format!("{kind} to be {expected:?}"), || {
            match self.recorded(kind).pop() {
                Some(last) if last == expected => Ok(()),
                last => Err(format!("it is {last:?}")),
            }
        });
    }

    /// Asserts that no control was pressed, no field or selection changed, and no key arrived.
    #[track_caller]
    pub fn assert_untouched(&self) {
        self.command(&["settle"]);
        let mut entries = self.entries();
        entries.retain(|(kind, _)| kind != "done");
        assert_eq!(entries, []);
    }

    /// The codes of the keys that are down.
    #[track_caller]
    pub fn held_keys(&self) -> BTreeSet<String> {
        self.command(&["settle"]);
        let mut held = BTreeSet::new();
        for (kind, key) in self.entries() {
            match kind.as_str() {
                "down" => held.insert(key),
                "up" => held.remove(&key),
                _ => false,
            };
        }
        held
    }

    fn entries(&self) -> Vec<(String, String)> {
        let record = std::fs::read(&self.record).unwrap_or_default();
        // The last line may be half written.
        let entries = serde_json::Deserializer::from_slice(&record).into_iter();
        entries.map_while(Result::ok).collect()
    }
}
