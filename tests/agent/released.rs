//! What version 0.1.0 stored still opens whole.

use std::fs;

use deskhand_testkit::Desktop;
use serde_json::{Value, json};

use crate::ask::PLAIN_AGENT;
use crate::{assert_holds, start};

const STORE: &[u8] = include_bytes!("../released/conversations/history.sqlite");
const HISTORY: &str = include_str!("../released/conversations/history.json");
const SETTINGS: &str = include_str!("../released/config.toml");
const LOG: &str = include_str!("../released/log.jsonl");

/// Later versions may add fields.
fn contains(now: &Value, then: &Value) -> bool {
    match (now, then) {
        (Value::Object(_), Value::Object(then)) => {
            (then.iter()).all(|(name, then)| contains(&now[name], then))
        }
        (Value::Array(now), Value::Array(then)) => {
            now.len() == then.len() && now.iter().zip(then).all(|(now, then)| contains(now, then))
        }
        _ => now == then,
    }
}

#[track_caller]
fn assert_contains(now: &Value, then: &Value) {
    assert!(contains(now, then), "{now:#}\nlacks some of\n{then:#}");
}

#[test]
fn conversations_are_listed_searched_shown_and_continued() {
    let (desktop, model) = start("claude", "");
    desktop.write(".local/share/deskhand/conversations/history.sqlite", STORE);
    let chats: Vec<Value> = serde_json::from_str(HISTORY).unwrap();
    let summaries = chats.iter().map(|chat| chat["summary"].clone()).collect();
    assert_contains(&desktop.json(&["history"])["chats"], &summaries);
    let show = |chat: &Value| desktop.json(&["history", "show", chat.as_str().unwrap()]);
    for chat in &chats {
        assert_contains(&show(&chat["shown"]["chat"]), &chat["shown"]);
    }
    let mail = chats.last().unwrap();
    let found = desktop.json(&["history", "search", "GRÜßE", "clicked", "inbox"]);
    assert_contains(&found["chats"], &json!([mail["summary"]]));

    let (chat, before) = (&mail["shown"]["chat"], &mail["shown"]["entries"]);
    let arguments = ["--chat", chat.as_str().unwrap(), "And now?"];
    let output = desktop.ask(&model, &arguments, |turn| {
        assert!(turn.model().starts_with("gpt"), "it was last with Codex");
        assert_holds(turn.prompt(), &["Grüße 日本語", "Only the inbox."]);
        turn.say("Still there.");
    });
    output.ok();
    let after = show(chat)["entries"].take();
    let (old, new) = (after.as_array().unwrap()).split_at(before.as_array().unwrap().len());
    assert_contains(&json!(old), before);
    assert_eq!(new.last().unwrap()["text"], "Still there.");
}

#[test]
fn the_log_is_read_and_added_to_and_the_settings_are_obeyed() {
    let desktop = Desktop::start();
    let settings = desktop.configure(SETTINGS);
    desktop.write(".local/share/deskhand/log.jsonl", LOG);
    desktop.write("agent.sh", PLAIN_AGENT);
    let log = || desktop.json(&["log", "-n", "100"])["entries"].take();
    let lines = LOG.lines().map(|line| serde_json::from_str(line).unwrap());
    let lines: Vec<Value> = lines.collect();
    assert_contains(&log(), &json!(lines));

    // An unknown key anywhere in the file would fail this.
    assert_eq!(desktop.ok(&["ask", "hello"]), "Plainly.\n");
    desktop.wait_for_file("greeting", "Grüße\n");
    let heard = fs::read_to_string(desktop.home().join("heard")).unwrap();
    let servers = ["The browser tools", "ada@example.org", "my notes; look"];
    assert_holds(&heard, &servers);

    // With nobody to ask, only the "always" lets an agent do this.
    let inbox = desktop.inbox();
    desktop.see_until("inbox", "button \"Delete\"");
    let mut agent = desktop.mcp();
    agent.ok(
        "click",
        json!({"target": "button \"Delete\"", "app": "inbox"}),
    );
    inbox.wait_for("pressed", "Delete");
    desktop.launch("mousepad", &[], "Mousepad");
    let refusal = agent.call("see", json!({"app": "mousepad"})).text;
    assert_holds(&refusal, &["off limits"]);

    let now = log();
    let (old, new) = now.as_array().unwrap().split_at(lines.len());
    assert_contains(&json!(old), &json!(lines));
    assert!(new.iter().any(|entry| entry["operation"] == "click"));
    assert_eq!(fs::read_to_string(settings).unwrap(), SETTINGS);
}
