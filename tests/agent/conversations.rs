//! Conversations outlast every process, and every agent's memory.

use std::fs;

use serde_json::{Value, json};

use crate::ask::with_plain_agent;
use crate::{assert_holds, start, with_each_agent};

with_each_agent!(a_conversation_is_resumed_or_else_retold);

fn a_conversation_is_resumed_or_else_retold(agent: &str) {
    let (mut desktop, model) = start(agent, "");
    // The key in Claude Code's own settings is used, and its hooks are not.
    desktop.remove_env("ANTHROPIC_API_KEY");
    let hook = json!({"hooks": [{"type": "command", "command": "touch ~/hooked"}]});
    let settings = json!({"apiKeyHelper": "echo dummy-key", "hooks": {"UserPromptSubmit": [hook]}});
    desktop.write(".claude/settings.json", settings.to_string());
    let chain = || -> Vec<Value> {
        let chat = desktop.json(&["history", "show"]);
        let links = chat["upstream"].as_array().unwrap().iter();
        links.map(|link| link["agent"].clone()).collect()
    };
    (desktop.ask(&model, &["remember the heron"], |turn| {
        turn.say("Noted, a bird.")
    }))
    .ok();

    let output = desktop.ask(&model, &["--continue", "which was it?"], |mut turn| {
        assert_holds(&turn.context(), &["remember the heron", "Noted, a bird."]);
        assert!(
            !turn.prompt().contains("heron"),
            "it was retold, not resumed"
        );
        turn.ok("apps", json!({}));
        turn.say("The heron.");
    });
    assert_eq!(output.ok(), "The heron.\n");
    assert_eq!(chain(), [agent]);

    let memory = if agent == "claude" {
        ".claude/projects"
    } else {
        ".codex/sessions"
    };
    fs::remove_dir_all(desktop.home().join(memory)).unwrap();
    let retold = ["User: \"remember the heron\"", "Assistant: \"The heron.\""];
    let output = desktop.ask(&model, &["--continue", "and again?"], |turn| {
        assert_holds(turn.prompt(), &retold);
        turn.say("Still the heron.");
    });
    assert_holds(&output.stderr, &["no longer has this conversation"]);
    assert_eq!(chain(), [agent, agent]);
    assert!(!desktop.home().join("hooked").exists());
}

#[test]
fn history_is_listed_searched_shown_and_deleted() {
    let desktop = with_plain_agent();
    desktop.fails("not_found", &["ask", "--continue", "hi"]);
    let first = desktop.json(&["ask", "Grüße an Ada"])["chat"].take();
    let first = first.as_str().unwrap();
    desktop.ok(&["ask", "book a train"]);
    let titles = |args: &[&str]| -> Vec<Value> {
        let found = desktop.json(&[&["history"], args].concat());
        let chats = found["chats"].as_array().unwrap().iter();
        chats.map(|chat| chat["title"].clone()).collect()
    };
    assert_eq!(titles(&[]), ["book a train", "Grüße an Ada"]);
    assert_eq!(titles(&["search", "GRÜßE", "plainly"]), ["Grüße an Ada"]);

    desktop.ok(&["ask", "--chat", first, "and to Bo"]);
    assert_eq!(titles(&["--limit", "1"]), ["Grüße an Ada"]);
    let shown = desktop.ok(&["history", "show", first]);
    assert_holds(&shown, &["> Grüße an Ada\nPlainly.\n> and to Bo\n"]);

    desktop.ok(&["history", "delete", first]);
    assert_eq!(titles(&[]), ["book a train"]);
    desktop.fails("not_found", &["history", "delete", first]);
}
