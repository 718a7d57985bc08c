//! What the service promises, whatever the backend. Each test runs three times: on a real GTK app
//! through the real binary, and on that app's twins in the macOS stand-in and in memory through a
//! service in this process.

use std::path::Path;

use deskhand_desktop::{Caller, Client, Operation, Reply, Result};
use deskhand_service::Service;
use deskhand_testkit::{
    Desktop, Inbox,
    fake::{FakeApp, FakeDesktop},
    find_ref, wait_for,
};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::runtime::{Builder, Runtime};

use crate::fake::{Mac, operation};

trait Subject {
    /// The JSON reply to a command line, or its error.
    fn try_run(&self, words: &[&str]) -> Value;
    /// The text of `see`, or its error.
    fn see(&self) -> String;
    /// Has the app change itself: `rename BUTTON LABEL`, `remove BUTTON` or `note TEXT`.
    fn command(&self, words: &[&str]);
    /// The app's own record of the controls that were pressed.
    fn pressed(&self) -> Vec<String>;
    /// The app's own word for what a field holds.
    fn text_of(&self, field: &str) -> String;
    /// Ends the hang that the button `Fetch` starts.
    fn finish_fetching(&self);
    /// Whether a file that deskhand wrote holds this text.
    fn has_stored(&self, text: &str) -> bool;

    #[track_caller]
    fn run(&self, words: &[&str]) -> Value {
        let reply = self.try_run(words);
        assert!(reply["error"].is_null(), "{words:?}: {reply}");
        reply
    }

    #[track_caller]
    fn is_refused(&self, code: &str, words: &[&str]) {
        let error = self.try_run(words)["error"].take();
        assert_eq!(
            [&error["code"], &error["outcome"]],
            [code, "not_sent"],
            "{words:?}: {error}"
        );
    }

    #[track_caller]
    fn see_until(&self, needle: &str) -> String {
        wait_for(needle, || match self.see() {
            outline if outline.contains(needle) => Ok(outline),
            other => Err(other),
        })
    }
}

struct OnLinux(Inbox, Desktop);

impl Subject for OnLinux {
    fn try_run(&self, words: &[&str]) -> Value {
        self.1.deskhand(&[words, &["--json"]].concat()).json()
    }

    fn see(&self) -> String {
        self.1.deskhand(&["see", "--app", "inbox"]).text()
    }

    fn command(&self, words: &[&str]) {
        self.0.command(words);
    }

    fn pressed(&self) -> Vec<String> {
        self.0.settled("pressed")
    }

    fn text_of(&self, field: &str) -> String {
        self.0
            .settled(&field.to_lowercase())
            .pop()
            .unwrap_or_default()
    }

    fn finish_fetching(&self) {
        self.1.write("fetched", "");
    }

    fn has_stored(&self, text: &str) -> bool {
        self.1
            .files_with(text)
            .iter()
            .any(|file| !file.ends_with("inbox.record"))
    }
}

struct OnMacos(Client, Mac, u32);

impl Subject for OnMacos {
    fn try_run(&self, words: &[&str]) -> Value {
        as_json(self.1.wait(self.0.run(joined(words))))
    }

    fn see(&self) -> String {
        as_text(self.1.wait(self.0.run(operation("see"))))
    }

    fn command(&self, words: &[&str]) {
        let mut state = self.1.state();
        let id = state.find(if words[0] == "note" {
            "Three messages"
        } else {
            words[1]
        });
        match words {
            ["rename", _, label] => state.change(id, "AXTitle", *label),
            ["note", text] => state.change(id, "AXValue", *text),
            _ => state.destroy(id),
        }
    }

    fn pressed(&self) -> Vec<String> {
        without_dialog(self.1.state().got("AXPress"))
    }

    fn text_of(&self, field: &str) -> String {
        self.1.state().widget(field).text("AXValue").to_owned()
    }

    fn finish_fetching(&self) {
        self.1.state().app(self.2).error = None;
    }

    fn has_stored(&self, text: &str) -> bool {
        is_in_folder(self.1.folder.path(), text)
    }
}

struct InMemory {
    client: Client,
    inbox: FakeApp,
    folder: TempDir,
    runtime: Runtime,
}

impl Subject for InMemory {
    fn try_run(&self, words: &[&str]) -> Value {
        as_json(self.runtime.block_on(self.client.run(joined(words))))
    }

    fn see(&self) -> String {
        as_text(self.runtime.block_on(self.client.run(operation("see"))))
    }

    fn command(&self, words: &[&str]) {
        let mut app = self.inbox.state();
        match words {
            ["rename", name, label] => app.rename(name, label),
            ["note", text] => app.rename("Three messages", text),
            _ => app.remove(words[1]),
        }
    }

    fn pressed(&self) -> Vec<String> {
        without_dialog(self.inbox.state().pressed.clone())
    }

    fn text_of(&self, field: &str) -> String {
        self.inbox.state().element(field).value.clone()
    }

    fn finish_fetching(&self) {
        self.inbox.state().is_hung = false;
    }

    fn has_stored(&self, text: &str) -> bool {
        is_in_folder(self.folder.path(), text)
    }
}

fn joined(words: &[&str]) -> Operation {
    operation(&format!("'{}'", words.join("' '")))
}

fn as_json(reply: Result<Reply>) -> Value {
    reply.map_or_else(|error| json!({ "error": error }), |reply| reply.to_json())
}

fn as_text(reply: Result<Reply>) -> String {
    reply.map_or_else(|error| error.to_string(), |reply| reply.to_string())
}

/// The GTK app does not record its dialog's buttons.
fn without_dialog(mut pressed: Vec<String>) -> Vec<String> {
    pressed.retain(|name| name != "No");
    pressed
}

fn is_in_folder(folder: &Path, text: &str) -> bool {
    let mut grep = std::process::Command::new("grep");
    grep.args(["-rqF", text])
        .arg(folder)
        .status()
        .unwrap()
        .success()
}

macro_rules! on_every_backend {
    ($($test:ident),*) => {$(
        mod $test {
            use super::*;

            #[test]
            fn on_linux() {
                let desktop = Desktop::start();
                $test(&OnLinux(desktop.inbox(), desktop));
            }

            #[test]
            fn on_macos() {
                let mac = Mac::new();
                let (service, pid) = (Service::new(mac.backend.clone(), mac.folder.path()), mac.inbox());
                let subject = OnMacos(service.client(Caller::Person), mac, pid);
                drop(service);
                $test(&subject);
            }

            #[test]
            fn in_memory() {
                let (desktop, folder) = (FakeDesktop::default(), tempfile::tempdir().unwrap());
                let runtime = Builder::new_current_thread().enable_time().start_paused(true).build();
                $test(&InMemory {
                    client: Service::new(desktop.backend(), folder.path()).client(Caller::Person),
                    inbox: desktop.inbox(),
                    folder,
                    runtime: runtime.unwrap(),
                });
            }
        }
    )*};
}

on_every_backend!(refs, diffs, outcomes, secrets);

fn refs(app: &impl Subject) {
    let outline = app.see_until("Star");
    let [star, leave, ada] =
        ["Star", "Leave", "Open Ada"].map(|name| find_ref(&outline, &format!("button {name:?}")));
    app.run(&["click", &star]);
    app.command(&["remove", "Star"]);
    app.is_refused("stale", &["click", &star]);
    app.is_refused("ambiguous", &["click", r#"button "Reply""#]);

    // The same widgets now stand for other items, as in a list that recycles its rows.
    app.command(&["rename", "Open Ada", "Open Barbara"]);
    app.command(&["rename", "Open Grace", "Open Ada"]);
    app.is_refused("stale", &["click", &ada]);

    let later = app.see_until("Open Barbara");
    assert_eq!(find_ref(&later, r#"button "Leave""#), leave);
    assert!(!later.contains(&format!("{star} ")), "{later}");
    assert_eq!(app.pressed(), ["Star"]);
}

fn diffs(app: &impl Subject) {
    let told = |reply: &Value, list: &str| -> Vec<String> {
        let changes = reply[list]
            .as_array()
            .into_iter()
            .flatten()
            .filter(|change| change["kind"] != "focused");
        changes
            .map(|change| change["text"].as_str().unwrap().to_owned())
            .collect()
    };
    let has = |lines: &[String], mark: char, text: &str| {
        lines
            .iter()
            .any(|line| line.starts_with(mark) && line.contains(text))
    };
    app.see_until("Star");
    app.command(&["note", "Four messages"]);
    let starred = app.run(&["click", r#"button "Star""#]);
    let changes = told(&starred, "changes");
    assert!(
        changes.len() == 1 && has(&changes, '~', "Ready") && has(&changes, '~', "Last: Star"),
        "{starred}"
    );
    assert!(
        has(&told(&starred, "earlier"), '~', "Four messages"),
        "{starred}"
    );

    let typed = app.run(&["type", "Zoë 日本", "--into", r#"textbox "Subject""#]);
    assert!(has(&told(&typed, "changes"), '~', "Zoë 日本"), "{typed}");
    assert_eq!(app.text_of("Subject"), "Zoë 日本");

    // On a slow machine, the dialog may come after the reply that tells of the status line.
    let asked = app.run(&["click", r#"button "Leave""#]);
    app.run(&["wait", r#"button "No""#, "--timeout", "60"]);
    let refused = app.try_run(&["click", r#"button "Star""#]);
    assert_eq!(refused["error"]["code"], "disabled", "{refused}");
    let answered = app.run(&["click", r#"button "No""#]);
    let came = [told(&asked, "changes"), told(&answered, "earlier")].concat();
    assert!(has(&came, '+', "Delete this draft?"), "{asked} {answered}");
    assert!(
        has(&told(&answered, "changes"), '-', "dialog"),
        "{answered}"
    );
    assert_eq!(app.pressed(), ["Star", "Leave"]);
}

fn outcomes(app: &impl Subject) {
    app.see_until("Star");
    app.is_refused("disabled", &["click", r#"button "Archive""#]);
    app.is_refused("not_found", &["click", r#"button "Stra""#]);
    for outcome in ["changed", "no_change"] {
        assert_eq!(app.run(&["click", r#"button "Star""#])["outcome"], outcome);
    }
    assert_eq!(app.run(&["menu", "Message > Flag"])["outcome"], "changed");
    assert_eq!(
        app.run(&["click", r#"button "Open Ada""#, "--pointer"])["outcome"],
        "changed"
    );

    let hung = app.try_run(&["click", r#"button "Fetch""#]);
    assert_eq!(hung["error"]["outcome"], "unknown", "{hung}");
    app.finish_fetching();
    app.see_until("Last: Fetch");
    assert_eq!(app.pressed(), ["Star", "Star", "Flag", "Open Ada", "Fetch"]);
}

fn secrets(app: &impl Subject) {
    const SECRET: &str = "tr0ub4dor-Zq";
    let pin = find_ref(&app.see_until("PIN"), r#"textbox "PIN""#);
    let replies = [
        app.run(&["set", &pin, SECRET]),
        app.run(&["type", SECRET, "--into", &pin]),
        app.see().into(),
        app.run(&["see", "--all"]),
        app.run(&["see", "--format", "json"]),
        app.run(&["see", "--format", "uitree"]),
        app.run(&["find", "textbox"]),
        app.try_run(&["read", &pin]),
    ];
    assert_eq!(app.text_of("PIN"), SECRET.repeat(2));
    for reply in replies {
        assert!(!reply.to_string().contains(SECRET), "{reply}");
    }
    assert!(app.has_stored("Typed into") && !app.has_stored(SECRET));
}
