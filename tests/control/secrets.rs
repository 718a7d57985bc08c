//! An agent fills in a password by name, and the password is nowhere that it or others can look.

use std::io::Write;
use std::process::Stdio;

use deskhand_testkit::{Desktop, Page, assert_holds, run, wait_until};
use serde_json::json;

use crate::{answer, assert_error, attended, masks::vault, start};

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

fn store(desktop: &Desktop, arguments: &[&str]) {
    let store = desktop.deskhand_in_background(&[&["secret", "set"], arguments].concat());
    write!(store.child.stdin.as_ref().unwrap(), "{PASSWORD}\r\n").unwrap();
    assert!(!store.output().ok().contains(PASSWORD));
}

#[test]
fn a_secret_in_a_browser_goes_only_to_sites_that_the_user_has_named() {
    let desktop = Desktop::start();
    desktop.configure("[policy]\nmode = \"trust\"\n");
    start_keyring(&desktop);
    let form = |name: &str| {
        format!("<input type=password aria-label={name} oninput='report({{typed: this.value}})'>")
    };
    let stranger = Page::serve("Advert", &form("Framed"));
    let frame = format!("<iframe src={}></iframe>", stranger.url());
    let bank = Page::serve("Bank", &(form("Own") + &frame));
    desktop.chromium(&bank);
    desktop.see_until("chromium", "Framed");
    let fill = |field: &str, secret: &str| json!({"target": format!("textbox {field:?}"), "secret": secret});
    let empty = || {
        desktop.ok(&["set", r#"textbox "Own""#, ""]);
        bank.wait_for("typed", "");
    };

    store(&desktop, &["bank", "--site", &bank.url()]);
    let mut agent = attended(&desktop, &[]);
    assert_error(&agent.call("set", fill("Framed", "bank")), "denied");
    agent.ok("set", fill("Own", "bank"));
    bank.wait_for("typed", PASSWORD);
    empty();

    // As version 0.1.0 stored one for the whole browser.
    let mut old = desktop.command("secret-tool");
    old.args([
        "store",
        "--label=old",
        "service",
        "deskhand",
        "username",
        "secret:old",
    ]);
    let old = desktop.spawn(old.stdin(Stdio::piped()).stdout(Stdio::piped()));
    let stored = json!({"version": 1, "app": "chromium", "value": PASSWORD});
    write!(old.child.stdin.as_ref().unwrap(), "{stored}").unwrap();
    old.output().ok();
    for (field, page, reply) in [("Framed", &stranger, "no"), ("Own", &bank, "once")] {
        let call = agent.start_call("set", fill(field, "old"));
        let question = agent.next_request();
        assert_holds(&question.to_string(), &[page.url().trim_end_matches('/')]);
        answer(&mut agent, &question, reply);
        assert_eq!(agent.finish_call(call).is_error, reply == "no");
    }
    bank.wait_for("typed", PASSWORD);
    empty();
    agent.ok("set", fill("Own", "old"));
    bank.wait_for("typed", PASSWORD);

    let own_call = ["set", r#"textbox "Framed""#, "--secret", "old"];
    assert_holds(
        &desktop.fails("denied", &own_call).to_string(),
        &["deskhand secret allow old --site"],
    );
    assert!(stranger.history("typed").is_empty());
    desktop.ok(&["secret", "allow", "old", "--site", &stranger.url()]);
    desktop.ok(&own_call);
    stranger.wait_for("typed", PASSWORD);
}

#[test]
fn a_secret_goes_into_an_empty_gtk_4_entry_only_if_that_is_masked() {
    let desktop = Desktop::start();
    start_keyring(&desktop);
    store(&desktop, &["key", "--app", "vault"]);
    let _app = vault(&desktop, "4.0");
    desktop.see_until("vault", "Town");
    desktop.fails("denied", &["set", r#"textbox "Town""#, "--secret", "key"]);
    desktop.ok(&["set", r#"textbox "Empty""#, "--secret", "key"]);
    desktop.wait_for_file("Empty", PASSWORD);
    desktop.wait_for_file("Town", "");
}

#[test]
fn a_stored_password_goes_only_into_a_password_field_of_its_own_app() {
    let (desktop, inbox) = start("[policy]\nmode = \"trust\"\n");
    start_keyring(&desktop);
    store(&desktop, &["mail", "--app", "inbox"]);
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
