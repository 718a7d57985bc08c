//! The user's keys go where the user is typing.

use deskhand_testkit::{Desktop, Page, assert_holds, wait_until};
use serde_json::json;

use crate::{assert_error, start};

#[test]
fn no_look_raises_a_window() {
    let desktop = Desktop::start();
    let script = "echo; echo '  Welcome home'; exec cat";
    let options = [
        "-T",
        "Shell",
        "-fa",
        "DejaVu Sans Mono",
        "-fs",
        "14",
        "-geometry",
        "30x5+60+60",
    ];
    let shell = desktop.launch("xterm", &[&options[..], &["-e", script]].concat(), "Shell");
    let line = deskhand_testkit::find_ref(&desktop.see_until("xterm", "Welcome"), "Welcome");
    let _inbox = desktop.inbox();
    desktop.ok(&["window", "move", "20,20", "--app", "inbox"]);

    let advice = format!("window focus --app {}", shell.pid());
    let looks: [&[&str]; 5] = [
        &["see"],
        &["find", r#"~"Welcome""#],
        &["read", &line],
        &["wait", r#"~"Welcome""#, "--timeout", "1"],
        &["wait", r#"~"Welcome""#, "--gone", "--timeout", "1"],
    ];
    for look in looks {
        let reply = desktop.deskhand(&[look, &["--app", "xterm"]].concat());
        assert_eq!(desktop.active_title(), "Inbox", "{look:?}");
        assert_holds(&reply.text(), &[&advice]);
    }
    let mut other = desktop.mcp_with(&mut desktop.mcp_server(&["--macos-use"]), json!({}));
    other.ok("macos-use_refresh_traversal", json!({"pid": shell.pid()}));
    assert_eq!(desktop.active_title(), "Inbox");

    // An action does raise it.
    desktop.ok(&["click", r#"~"Welcome""#, "--app", "xterm"]);
    assert_eq!(desktop.active_title(), "Shell");
}

#[test]
fn a_page_that_loads_in_a_covered_browser_is_read_or_said_to_be_covered() {
    let desktop = Desktop::start();
    let page = Page::serve("News", "<p>Monday");
    desktop.chromium(&page);
    desktop.see_until("chromium", "Monday");
    let _inbox = desktop.inbox();
    desktop.ok(&["window", "maximize", "--app", "inbox"]);
    page.wait_for_eval("document.hidden", true);
    page.replace("<p>Tuesday");
    wait_until("the page or the advice", || {
        let reply = desktop.ok(&["see", "--app", "chromium"]);
        reply.contains("Tuesday") || reply.contains("window focus --app")
    });
    assert_eq!(desktop.active_title(), "Inbox");
}

#[test]
fn an_agent_waits_until_the_user_has_finished_typing() {
    const SENTENCE: &str = "every word of this sentence belongs to the user and to nobody else";
    let (desktop, users) = start("");
    let agents = desktop.inbox_as("other", "Other", "");
    desktop.see_until("other", "Subject");
    desktop.focus("Inbox");
    let mut agent = desktop.mcp();

    let mut typing = desktop.spawn(
        desktop
            .command("xdotool")
            .args(["type", "--delay", "120", SENTENCE]),
    );
    wait_until("the user to begin", || {
        !users.recorded("subject").is_empty()
    });
    let step =
        json!({"app": "other", "into": r#"textbox "Subject""#, "text": "mine", "keys": true});
    agent.ok("type", step);
    assert!(typing.wait().success());
    users.wait_for("subject", SENTENCE);
    agents.wait_for("subject", "mine");
}

#[test]
fn an_agent_pastes_a_password_managers_entry_only_into_a_password_field() {
    let (desktop, inbox) = start("");
    let mut copy = desktop.command("xclip");
    copy.args([
        "-quiet",
        "-selection",
        "clipboard",
        "-t",
        "x-kde-passwordManagerHint",
    ]);
    let _owner = desktop.spawn(&mut copy);
    wait_until("the entry to be copied", || {
        let mut list = desktop.command("xclip");
        list.args(["-o", "-selection", "clipboard", "-t", "TARGETS"]);
        deskhand_testkit::run(&mut list)
            .stdout
            .contains("passwordManager")
    });
    let mut agent = desktop.mcp();
    assert_error(&agent.call("key", json!({"chords": ["ctrl+v"]})), "denied");
    inbox.assert_untouched();
    agent.ok("click", json!({"target": r#"textbox "PIN""#}));
    agent.ok("key", json!({"chords": ["ctrl+v"]}));
    assert_eq!(inbox.settled("down").len(), 2);
}
