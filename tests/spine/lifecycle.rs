//! The service comes when it is needed and goes when it is not; so does the MCP server.

use std::{
    collections::BTreeSet,
    io::{BufRead, BufReader, Write},
    os::unix::net::UnixStream,
};

use deskhand_testkit::{
    Desktop, PATIENCE, find_ref, is_running, refs, wait_until, wait_until_idle,
};
use serde_json::{Value, json};

#[test]
fn clients_that_start_together_share_one_service_which_ends_with_the_display() {
    let desktop = Desktop::start();
    let _inbox = desktop.inbox();
    let wait = ["wait", r#"button "Star""#, "--timeout", "60"];
    let clients = [(); 4].map(|()| desktop.deskhand_in_background(&wait));
    let stars: BTreeSet<_> = clients
        .map(|client| find_ref(&client.output().ok(), "Star"))
        .into();
    assert_eq!(stars.len(), 1, "{stars:?}");

    let service = desktop.service();
    let mut connected = desktop.mcp();
    connected.ok("apps", json!({}));
    deskhand_testkit::end_display(&desktop);
    wait_until("the service to end", || !is_running(service));
}

#[test]
fn an_idle_service_ends() {
    let desktop = Desktop::start();
    desktop.configure("[service]\nidle_seconds = 1\n");
    let mut agent = desktop.mcp();
    agent.ok("apps", json!({}));
    let service = desktop.service();

    // A call that is open for longer than the idle time keeps it alive.
    let _inbox = desktop.inbox();
    let reply = agent.call("wait", json!({"selector": r#""Never""#, "timeout": 2}));
    assert!(reply.text.contains("timeout"), "{reply:?}");
    assert!(is_running(service));

    agent.close();
    wait_until("the service to end", || !is_running(service));
    desktop.ok(&["apps"]);
}

#[test]
fn no_ref_is_given_out_again_after_a_crash_an_upgrade_or_damage_to_the_counter() {
    let desktop = Desktop::start();
    let inbox = desktop.inbox();
    let mut agent = desktop.mcp();
    let mut given: BTreeSet<String> = BTreeSet::new();
    let mut look = || {
        let outline = desktop.see_until("inbox", "Star");
        for reference in refs(&outline, "") {
            assert!(given.insert(reference.clone()), "{reference} is used again");
        }
        find_ref(&outline, r#"button "Star""#)
    };

    let before_crash = look();
    agent.ok("apps", json!({}));
    let crashed = desktop.service();
    desktop.run("kill", &["-KILL", &crashed.to_string()]);
    wait_until("the service to end", || !is_running(crashed));

    let counter = ".local/share/deskhand/next-ref";
    desktop.write(counter, "damaged");
    let before_upgrade = look();
    let outdated = desktop.service();
    assert_eq!(greet(&desktop, "999.0.0").next(), "retiring");
    wait_until("the service to make way", || !is_running(outdated));

    std::fs::remove_file(desktop.home().join(counter)).unwrap();
    std::fs::create_dir(desktop.home().join(counter)).unwrap();
    let current = look();
    for old in [before_crash, before_upgrade] {
        desktop.fails("stale", &["click", &old]);
    }
    inbox.assert_untouched();

    // A client that has lived through both carries on.
    agent.ok("click", json!({"target": current}));
    inbox.wait_for("pressed", "Star");
}

/// A connection to the service, as another version would make it.
struct Wire(BufReader<UnixStream>);

impl Wire {
    fn send(&mut self, message: Value) {
        writeln!(self.0.get_mut(), "{message}").unwrap();
    }

    fn next(&mut self) -> Value {
        let line = (&mut self.0).lines().next().unwrap().unwrap();
        serde_json::from_str(&line).unwrap()
    }
}

fn greet(desktop: &Desktop, version: &str) -> Wire {
    let socket = UnixStream::connect(desktop.service_socket()).unwrap();
    socket.set_read_timeout(Some(PATIENCE)).unwrap();
    let mut wire = Wire(BufReader::new(socket));
    wire.send(json!({"hello": {"version": version, "replace": true}}));
    wire
}

#[test]
fn only_a_newer_client_replaces_the_service_and_not_while_it_records_or_acts() {
    let desktop = Desktop::start();
    let inbox = desktop.inbox();
    let star = find_ref(&desktop.see_until("inbox", "Star"), r#"button "Star""#);
    let service = desktop.service();

    let refusal = greet(&desktop, "0.0.9").next();
    assert!(
        refusal["refused"]
            .to_string()
            .contains("Start this program again"),
        "{refusal}"
    );
    let mut released = greet(&desktop, "0.1.0");
    assert_eq!(released.next(), "welcome");
    released.send(json!({"call": {"id": 1, "request": "front"}}));
    let error = released.next()["done"]["result"]["Err"].to_string();
    assert!(error.contains("Start this program again"), "{error}");

    desktop.ok(&["flow", "record", "star"]);
    desktop.ok(&["click", &star]);
    assert_eq!(greet(&desktop, "999.0.0").next(), "welcome");
    desktop.ok(&["flow", "save"]);

    let wait = r#"wait '"Over"' --timeout 60"#;
    let batch =
        desktop.deskhand_in_background(&["batch", r#"type Begun --into '"Subject"'"#, wait]);
    inbox.wait_for("subject", "Begun");
    assert_eq!(greet(&desktop, "999.0.0").next(), "welcome");
    inbox.command(&["note", "Over"]);
    batch.output().ok();
    assert_eq!(desktop.service(), service);
}

#[test]
fn the_mcp_server_ends_with_its_client_and_leaves_no_key_held() {
    let desktop = Desktop::start();
    let inbox = desktop.inbox();
    desktop.see_until("inbox", "Subject");

    let mut waiting = desktop.mcp();
    waiting.start_call("wait", json!({"selector": r#""Never""#, "timeout": 300}));
    waiting.ok("apps", json!({}));
    waiting.close();
    assert!(waiting.process.wait().success());

    let mut typing = desktop.mcp();
    typing.start_call("type", json!({"text": "ABC".repeat(3000), "keys": true}));
    wait_until("typing to start", || !inbox.recorded("down").is_empty());
    typing.close();
    assert!(typing.process.wait().success());

    // Input goes through one queue, so this returns only after the typing has ended.
    desktop.ok(&["key", "End"]);
    assert_eq!(inbox.held_keys(), BTreeSet::new());
    let typed = inbox.recorded("subject").pop().unwrap_or_default();
    assert!(typed.len() < 9000, "the typing outlived its client");
}

#[test]
fn nothing_runs_while_nothing_is_asked() {
    let desktop = Desktop::start();
    let _inbox = desktop.inbox();
    desktop.see_until("inbox", "Star");
    let mut agent = desktop.mcp();
    agent.ok("click", json!({"target": r#"button "Star""#}));

    wait_until_idle(&[desktop.service(), agent.process.pid()]);
}
