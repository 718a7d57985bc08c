//! Each way to fail has its own error, which names the cause, and nothing is sent.

use deskhand_testkit::{Desktop, Options, find_ref, refs};
use serde_json::{Value, json};

#[track_caller]
fn assert_refused(desktop: &Desktop, code: &str, args: &[&str], mentions: &[&str]) -> Value {
    let error = desktop.fails(code, args);
    assert_eq!(error["outcome"], "not_sent", "{error}");
    let message = error["message"].as_str().unwrap().to_lowercase();
    for mention in mentions {
        assert!(
            message.contains(&mention.to_lowercase()),
            "no {mention:?} in {error}"
        );
    }
    error
}

#[test]
fn a_hung_app_is_named_and_holds_up_no_other() {
    let desktop = Desktop::start();
    let inbox = desktop.inbox();
    let star = find_ref(&desktop.see_until("inbox", "Star"), r#"button "Star""#);
    let other = desktop.inbox_as("drafts", "Drafts", "No drafts");
    desktop.see_until("drafts", "Star");
    let mut agent = desktop.mcp();
    agent.ok("see", json!({"app": "drafts"}));
    inbox.process.stop();

    // Order shows that the other app did not wait: its answer comes while the first call is open.
    let hung = agent.start_call("see", json!({"app": "inbox"}));
    agent.ok(
        "read",
        json!({"app": "drafts", "target": r#"textbox "Subject""#}),
    );
    assert!(
        !agent.transcript.contains("unresponsive"),
        "{}",
        agent.transcript
    );
    let reply = agent.finish_call(hung);
    assert!(
        reply.is_error && reply.text.contains("unresponsive"),
        "{reply:?}"
    );
    assert!(reply.text.to_lowercase().contains("inbox"), "{reply:?}");

    assert_refused(&desktop, "unresponsive", &["click", &star], &["inbox"]);
    assert!(desktop.ok(&["apps"]).contains("Inbox"));
    desktop.ok(&["click", r#"button "Star""#, "--app", "drafts"]);
    other.wait_for("pressed", "Star");

    inbox.process.resume();
    assert_eq!(
        find_ref(&desktop.see_until("inbox", "Star"), r#"button "Star""#),
        star
    );
    inbox.assert_untouched();
}

#[test]
fn a_killed_app_is_not_mistaken_for_its_successor() {
    let desktop = Desktop::start();
    let mut first = desktop.inbox();
    let star = find_ref(&desktop.see_until("inbox", "Star"), r#"button "Star""#);
    first.process.kill();
    assert_refused(&desktop, "no_app", &["click", &star], &["inbox"]);
    assert_refused(
        &desktop,
        "no_app",
        &["see", "--app", "inbox"],
        &["inbox", "open"],
    );

    let second = desktop.inbox();
    desktop.see_until("inbox", "Star");
    let error = desktop.deskhand(&["click", &star, "--json"]).json()["error"].take();
    assert!(
        error["code"] == "no_app" || error["code"] == "stale",
        "{error}"
    );
    second.assert_untouched();
}

#[test]
fn bad_targets_arguments_and_settings_send_nothing() {
    let desktop = Desktop::start();
    let inbox = desktop.inbox();
    let outline = desktop.see_until("inbox", "Star");

    let replies = refs(&outline, r#"button "Reply""#);
    assert_refused(
        &desktop,
        "ambiguous",
        &["click", r#"button "Reply""#],
        &[&replies[0], &replies[1]],
    );
    assert_refused(
        &desktop,
        "not_found",
        &["click", r#"button "Stars""#],
        &[r#""Star""#],
    );
    assert_refused(&desktop, "stale", &["click", "e987654321"], &["e987654321"]);
    for selector in [
        r#"button "Star"#,
        "button [0]",
        "button >",
        "",
        &"group > ".repeat(5000),
    ] {
        assert_refused(&desktop, "invalid_selector", &["click", selector], &[]);
    }
    // A mistake late in a call stops its early parts too.
    assert_refused(
        &desktop,
        "invalid_argument",
        &["key", "a", "ctrl+nokey"],
        &["nokey"],
    );
    let usage = desktop.deskhand(&["batch", "click 'button \"Star\"'", "clack e1"]);
    assert_eq!(usage.code, Some(2), "{usage}");

    let mut agent = desktop.mcp();
    for arguments in [
        json!({}),
        json!({"target": 7}),
        json!({"target": r#""Star""#, "buton": "right"}),
    ] {
        let reply = agent.call("click", arguments);
        assert!(reply.is_error, "{reply:?}");
    }

    for (settings, cause) in [
        ("[policy\n", "line 1"),
        ("[policy]\nmode = \"asks\"\n", "read-only"),
        ("[policy]\nmode = “ask”\n", "curly quote"),
        ("[policy]\nmode\u{a0}= \"ask\"\n", "no-break space"),
        ("[policy]\nmoed = \"ask\"\n", "moed"),
        ("[polciy]\nmode = \"read-only\"\n", "polciy"),
    ] {
        let file = desktop.configure(settings);
        let click = ["click", r#"button "Star""#];
        assert_refused(
            &desktop,
            "invalid_settings",
            &click,
            &[file.to_str().unwrap(), cause],
        );
        let reply = agent.call("click", json!({"target": r#"button "Star""#}));
        assert!(reply.is_error && reply.text.contains(cause), "{reply:?}");
    }
    inbox.assert_untouched();

    desktop.configure("\u{feff}[policy]\r\n\r\nmode = \"Ask\"\r\n");
    // The menu is opened to look for the item, and closed again.
    assert_refused(
        &desktop,
        "not_found",
        &["menu", "Message > Flags"],
        &[r#"Flag""#],
    );
    assert_eq!(inbox.settled("pressed"), [""; 0]);
    desktop.ok(&["click", r#"button "Star""#]);
    inbox.wait_for("pressed", "Star");
}

#[test]
fn a_missing_display_is_said() {
    let desktop = Desktop::with(Options {
        screen: None,
        ..Options::default()
    });
    assert_refused(&desktop, "no_display", &["see"], &["DISPLAY"]);
    let plain = desktop.deskhand(&["key", "a"]);
    assert!(
        plain.code == Some(1) && plain.stdout.is_empty() && plain.stderr.contains("no_display"),
        "{plain}"
    );

    // An MCP client shows a tool's error to its user, but not why a server failed to start.
    let reply = desktop.mcp().call("apps", json!({}));
    assert!(
        reply.is_error && reply.text.contains("no_display"),
        "{reply:?}"
    );
}
