//! A sentence in the terminal operates a real app.

use deskhand_testkit::{Desktop, find_ref, refs, wait_until};
use serde_json::json;

use crate::{assert_holds, pids, start, with_each_agent};

with_each_agent!(a_sentence_saves_a_file);

fn a_sentence_saves_a_file(agent: &str) {
    let (desktop, model) = start(agent, "");
    desktop.write("draft.txt", "");
    let editor = desktop.launch("mousepad", &["draft.txt"], "Mousepad");
    desktop.see_until("mousepad", "textbox");
    let sentence = "write 'Grüße 日本語' in the editor and save it as notes.txt";

    let output = desktop.ask(&model, &[sentence], |mut turn| {
        let pid = format!("(pid {})", editor.pid());
        assert_holds(turn.prompt(), &[sentence, &pid, "draft.txt - Mousepad\""]);
        assert!(
            !turn.context().contains("Document"),
            "the screen was sent unasked"
        );
        assert!(!turn.context().contains("The browser tools"));

        turn.plan(&[("Write the text", "in_progress"), ("Save it", "pending")]);
        let outline = turn.ok("see", json!({"app": editor.pid().to_string()}));
        let into = find_ref(&outline, "textbox");
        turn.ok("type", json!({"text": "Grüße 日本語", "into": into}));
        turn.ok("menu", json!({"path": "File > Save As"}));
        turn.ok("wait", json!({"selector": "dialog \"Save As\""}));
        let outline = turn.ok("see", json!({}));
        let name = &refs(&outline, "= \"draft.txt\"")[0];
        turn.ok("set", json!({"target": name, "value": "notes.txt"}));
        turn.write("Saving it now.");
        turn.ok(
            "click",
            json!({"target": find_ref(&outline, "button \"Save\"")}),
        );
        turn.say("It is \u{1b}[2Jsaved.");
    });

    desktop.wait_for_file("notes.txt", "Grüße 日本語");
    let lines = [
        "› Write the text",
        "✓ Looked at the window",
        "✓ Clicked button \"Save\"\n",
    ];
    assert_holds(&output.stderr, &lines);
    assert_eq!(output.ok(), "Saving it now.\nIt is [2Jsaved.\n");
}

/// The least that an ACP agent can be. It keeps what it is sent, and answers every prompt alike.
pub const PLAIN_AGENT: &str = r#"
while read -r line; do
  printf '%s\n' "$line" >>"$HOME/heard"
  id=$(printf '%s' "$line" | sed -n 's/.*"id":\("[^"]*"\|[0-9][0-9]*\).*/\1/p')
  case $line in
    *'"initialize"'*) result='{"protocolVersion":1}' ;;
    *'"session/new"'*) result="{\"sessionId\":\"s$$\"}" ;;
    *'"session/set_mode"'*) result='{}' ;;
    *'"session/set_model"'*)
      echo "{\"jsonrpc\":\"2.0\",\"id\":$id,\"error\":{\"code\":-32601,\"message\":\"no\"}}"
      continue ;;
    *'"session/prompt"'*'hang"'* | *'"session/cancel"'*) continue ;;
    *'"session/prompt"'*'silence"'*) result='{"stopReason":"end_turn"}' ;;
    *'"session/prompt"'*)
      echo 'this line is not JSON'
      echo '{"jsonrpc":"2.0","method":"session/update","params":{"update":7}}'
      echo '{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"s","update":{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"Plainly."}}}}'
      result='{"stopReason":"end_turn"}' ;;
    *) continue ;;
  esac
  echo "{\"jsonrpc\":\"2.0\",\"id\":$id,\"result\":$result}"
done"#;

pub fn with_plain_agent() -> Desktop {
    let desktop = Desktop::start();
    let script = desktop.write("agent.sh", PLAIN_AGENT);
    desktop.configure(&format!(
        "agent = 'plain'\n[agents.plain]\ncommand = ['sh', {script:?}]"
    ));
    desktop
}

#[test]
fn any_acp_agent_can_be_named_in_the_settings() {
    let desktop = with_plain_agent();
    assert_eq!(
        desktop.ok(&["ask", "--agent", "Plain", "first", "words"]),
        "Plainly.\n"
    );
    let heard = || std::fs::read_to_string(desktop.home().join("heard")).unwrap();
    assert_holds(
        &heard(),
        &[
            "\"mcp\",\"--session\"",
            "DISPLAY",
            "user's desktop",
            "first words",
        ],
    );

    // A model that it lacks is not kept as the conversation's.
    let with_model = ["ask", "--continue", "--model", "huge", "think"];
    desktop.fails("invalid_argument", &with_model);

    // It cannot resume, so it is given the transcript.
    desktop.ok(&["ask", "--continue", "second"]);
    assert_holds(
        &heard(),
        &[r#"User: \"first words\"\nAssistant: \"Plainly.\""#],
    );

    let error = desktop.fails("agent", &["ask", "silence"]);
    assert_holds(&error.to_string(), &["gave no answer"]);
}

#[test]
fn an_agent_that_ignores_a_cancel_is_ended() {
    let desktop = with_plain_agent();
    let ask = desktop.deskhand_in_background(&["ask", "hang"]);
    wait_until("the prompt to arrive", || {
        std::fs::read_to_string(desktop.home().join("heard")).is_ok_and(|it| it.contains("hang\""))
    });
    ask.interrupt();
    assert_holds(
        &ask.output().stderr,
        &["did not stop when asked", "Cancelled"],
    );
    assert_eq!(pids(&desktop, "agent.sh"), [0; 0]);
}
