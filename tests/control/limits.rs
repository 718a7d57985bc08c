//! Read-only mode, and apps that are off limits.

use deskhand_testkit::{Desktop, find_ref};
use serde_json::{Value, json};

use crate::{assert_error, attended, middle, start};

/// One call of each kind that acts, all aimed at the recording app under this name.
fn actions(desktop: &Desktop, app: &str) -> Vec<(&'static str, Value)> {
    let star = find_ref(&desktop.see_until(app, "Star"), r#"button "Star""#);
    let (x, y) = middle(desktop, app, r#"button "Star""#);
    let point = format!("{x},{y}");
    vec![
        ("click", json!({"target": star})),
        ("click", json!({"at": point})),
        ("type", json!({"text": "a"})),
        (
            "set",
            json!({"app": app, "target": r#"textbox "Subject""#, "value": "a"}),
        ),
        ("key", json!({"chords": ["a"]})),
        ("menu", json!({"app": app, "path": "Message > Flag"})),
        ("scroll", json!({"app": app, "direction": "down"})),
        ("drag", json!({"from": point, "to": point})),
        ("window", json!({"app": app, "action": "close"})),
        ("batch", json!({"steps": [{"op": "click", "target": star}]})),
    ]
}

#[test]
fn read_only_changes_nothing() {
    let (desktop, inbox) = start("[policy]\nmode = \"read-only\"\ntrusted_apps = [\"inbox\"]\n");
    let mut agent = attended(&desktop, &[]);
    let picture = desktop.home().join("picture.png");
    let others = [
        ("open", json!({"app": "galculator"})),
        ("screenshot", json!({"out": picture})),
    ];
    for (tool, arguments) in actions(&desktop, "inbox").into_iter().chain(others) {
        eprintln!("trying {tool} {arguments}");
        assert_error(&agent.call(tool, arguments), "denied");
    }

    assert!(agent.ok("see", json!({})).contains("Three messages"));
    assert!(agent.ok("menu", json!({})).contains("Message > Flag"));
    agent.ok("screenshot", json!({}));
    inbox.assert_untouched();
    assert!(!picture.exists());
    assert!(
        desktop
            .processes()
            .iter()
            .all(|(_, words)| !words.concat().contains("galculator"))
    );
}

#[test]
fn a_blocked_app_gives_no_text_title_pixels_or_input() {
    let (desktop, _inbox) = start("[policy]\nmode = \"trust\"\nblocked_apps = [\"Vault\"]\n");
    let vault = desktop.inbox_as("vault", "Swordfish accounts", "Swordfish opens the safe");
    let pid = vault.process.pid().to_string();
    let note = find_ref(
        &desktop.see_until("vault", "opens the safe"),
        "opens the safe",
    );
    let mut calls = actions(&desktop, "vault");
    for place in [json!({}), json!({"app": "VAULT"}), json!({"app": pid})] {
        calls.extend(["see", "menu", "screenshot"].map(|tool| (tool, place.clone())));
    }
    calls.extend([
        ("open", json!({"app": "vault"})),
        ("see", json!({"under": note})),
        ("read", json!({"target": note})),
        ("find", json!({"selector": "text"})),
        ("wait", json!({"selector": r#"~"safe""#})),
    ]);
    // The user's own calls are not limited, but even those leave none of its text in the log.
    desktop.ok(&["window", "focus", "--app", "vault"]);

    let mut agent = desktop.mcp();
    for (tool, arguments) in calls {
        eprintln!("trying {tool} {arguments}");
        assert_error(&agent.call(tool, arguments), "denied");
    }
    // Errors list near misses, and a title can be guessed at.
    agent.ok("apps", json!({}));
    agent.call("see", json!({"app": "vaults"}));
    agent.call("see", json!({"window": "no such title"}));
    assert!(agent.call("see", json!({"window": "accounts"})).is_error);

    // Now the blocked window stays on top of the one that the agent may use.
    let (x, y) = middle(&desktop, "inbox", r#"button "Star""#);
    desktop.xdotool(&[
        "windowmove",
        &desktop.wait_for_window("Inbox"),
        "100",
        "100",
        "windowmove",
        &desktop.wait_for_window("Swordfish"),
        "100",
        "100",
    ]);
    agent.call("screenshot", json!({"app": "inbox", "ocr": true}));
    agent.call("click", json!({"app": "inbox", "at": format!("{x},{y}")}));
    agent.call(
        "click",
        json!({"app": "inbox", "target": r#"button "Star""#, "pointer": true}),
    );
    // Closing it brings the blocked app to the front, which the reply may mention.
    agent.ok("window", json!({"app": "inbox", "action": "close"}));

    vault.assert_untouched();
    assert!(
        !agent.transcript.contains("Swordfish"),
        "{}",
        agent.transcript
    );
    assert_eq!(desktop.files_with("Swordfish"), [""; 0]);
}

#[test]
fn password_managers_and_our_own_windows_are_blocked_without_any_setting() {
    let desktop = Desktop::start();
    let _manager = desktop.inbox_as("KeePassXC", "Swordfish.kdbx", "Swordfish");
    desktop.see_until("keepassxc", "Swordfish");
    let mut agent = desktop.mcp();
    assert_error(&agent.call("see", json!({})), "denied");
    assert!(!agent.ok("apps", json!({})).contains("Swordfish"));

    desktop
        .configure("[policy]\nmode = \"trust\"\nunblocked_apps = [\"keepassxc\", \"deskhand\"]\n");
    assert!(agent.ok("see", json!({})).contains("Swordfish"));
    let own = desktop.inbox_as("deskhand", "Question", "Allow this?");
    for (tool, mut arguments) in actions(&desktop, "deskhand") {
        arguments["app"] = own.process.pid().into();
        assert_error(&agent.call(tool, arguments), "denied");
    }
    own.assert_untouched();
}
