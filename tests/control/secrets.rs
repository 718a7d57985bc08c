//! An agent fills in a password by name, and the password is nowhere that it or others can look.

use std::io::Write;
use std::process::Stdio;

use deskhand_testkit::{Desktop, run, wait_until};
use serde_json::json;

use crate::{assert_error, start};

const PASSWORD: &str = "correct-Xylophone-ü";

fn start_keyring(desktop: &Desktop) {
    let mut daemon = desktop.command("gnome-keyring-daemon");
    daemon.args(["--foreground", "--components=secrets", "--unlock"]);
    let mut daemon = desktop.spawn(daemon.stdin(Stdio::piped()));
    daemon
        .child
        .stdin
        .take()
        .unwrap()
        .write_all(b"login")
        .unwrap();
    wait_until("the keyring to open", || {
        let mut ask = desktop.command("dbus-send");
        ask.args([
            "--print-reply",
            "--dest=org.freedesktop.secrets",
            "/org/freedesktop/secrets",
        ]);
        ask.args(["org.freedesktop.Secret.Service.ReadAlias", "string:default"]);
        run(&mut ask).stdout.contains("login")
    });
}

#[test]
fn a_stored_password_goes_only_into_a_password_field_of_its_own_app() {
    let (desktop, inbox) = start("[policy]\nmode = \"trust\"\n");
    start_keyring(&desktop);
    let store = desktop.deskhand_in_background(&["secret", "set", "mail", "--app", "inbox"]);
    write!(store.child.stdin.as_ref().unwrap(), "{PASSWORD}\r\n").unwrap();
    assert!(!store.output().ok().contains(PASSWORD));
    let other = desktop.inbox_as("inbox-lookalike", "Sign in", "Your password, please");
    desktop.see_until("inbox-lookalike", "PIN");

    let mut agent = desktop.mcp();
    let mut fill = |app, field, secret| {
        agent.call(
            "set",
            json!({"app": app, "target": format!("textbox {field:?}"), "secret": secret}),
        )
    };
    assert_error(&fill("inbox-lookalike", "PIN", "mail"), "denied");
    assert!(fill("inbox", "Subject", "mail").is_error);
    assert_error(&fill("inbox", "PIN", "bank"), "not_found");
    inbox.assert_untouched();
    other.assert_untouched();

    let filled = fill("inbox", "PIN", "mail");
    assert!(!filled.is_error, "{}", filled.text);
    inbox.wait_for("pin", PASSWORD);
    agent.ok(
        "flow",
        json!({"action": "save", "name": "sign-in", "last": 1}),
    );
    desktop.ok(&["set", r#"textbox "PIN""#, "", "--app", "inbox"]);
    inbox.wait_for("pin", "");
    agent.ok("flow", json!({"action": "run", "name": "sign-in"}));
    inbox.wait_for("pin", PASSWORD);

    // An app can uncover it, as a "show password" button does, and it can be copied to another.
    for (app, name) in [(&inbox, "inbox"), (&other, "inbox-lookalike")] {
        app.command(&["note", &format!("Yours is {PASSWORD}")]);
        assert!(
            agent
                .ok("see", json!({"app": name}))
                .contains("Yours is ••••")
        );
        assert_error(&agent.call("screenshot", json!({"app": name})), "denied");
    }

    // Had it travelled by the clipboard, a paste would now bring it to light.
    agent.ok(
        "click",
        json!({"app": "inbox", "target": r#"textbox "Subject""#}),
    );
    agent.ok("key", json!({"app": "inbox", "chords": ["ctrl+v"]}));
    agent.ok("see", json!({"app": "inbox", "all": true}));
    agent.call(
        "read",
        json!({"app": "inbox", "target": r#"textbox "PIN""#}),
    );

    assert!(
        !agent.transcript.contains("Xylophone"),
        "{}",
        agent.transcript
    );
    assert!(
        desktop
            .processes()
            .iter()
            .all(|(_, words)| !words.concat().contains("Xylophone"))
    );
    assert_eq!(desktop.files_with("Xylophone"), ["home/inbox.record"]);
}

#[test]
fn the_log_tells_what_was_done_and_handed_over_but_no_text() {
    let (desktop, _inbox) = start("");
    desktop.ok(&["log", "--clear"]);
    let mut agent = desktop.mcp();
    let outline = agent.ok("see", json!({}));
    agent.ok("type", json!({"text": "Confidential"}));
    agent.call("click", json!({"target": r#"button "Delete""#}));
    agent.ok("screenshot", json!({}));

    let log = desktop.json(&["log"]);
    let entries = log["entries"].as_array().unwrap();
    let rows: Vec<_> = entries
        .iter()
        .map(|entry| json!([entry["operation"], entry["result"], entry["pixels"]]))
        .collect();
    assert_eq!(
        json!(rows),
        json!([
            ["see", "ok", false],
            ["type", "changed", false],
            ["click", "denied", false],
            ["screenshot", "ok", true]
        ])
    );
    assert!(
        entries
            .iter()
            .all(|entry| entry["caller"] == "agent" && entry["app"] == "inbox"),
        "{log}"
    );
    assert_eq!(entries[0]["bytes"], outline.len());
    assert_eq!(desktop.files_with("Confidential"), ["home/inbox.record"]);

    desktop.ok(&["log", "--clear"]);
    assert_eq!(desktop.json(&["log"])["entries"], json!([]));
}
