//! An agent replaces or deletes only text that it has been shown.

use deskhand_testkit::{Desktop, Page, assert_holds, wait_until};
use serde_json::json;

use crate::{answer, assert_error, attended};

#[test]
fn replacing_the_unread_part_of_a_document_is_asked_about_by_every_route() {
    let desktop = Desktop::start();
    let text: String = (1..=1000)
        .map(|number| format!("line {number} of my notes\n"))
        .collect();
    desktop.write("notes.txt", &text);
    desktop.launch("mousepad", &["notes.txt"], "notes.txt");
    desktop.see_until("mousepad", "line 1 ");
    let mut agent = attended(&desktop, &[]);
    agent.ok("see", json!({}));

    agent.ok("key", json!({"chords": ["ctrl+a"]}));
    for (tool, arguments) in [
        ("set", json!({"target": "textbox", "value": "x"})),
        ("type", json!({"text": "x"})),
        ("key", json!({"chords": ["Backspace"]})),
        ("key", json!({"chords": ["ctrl+x"]})),
        ("menu", json!({"path": "Edit > Cut"})),
    ] {
        let call = agent.start_call(tool, arguments);
        let question = agent.next_request();
        assert_holds(&question.to_string(), &["text that it has not read"]);
        answer(&mut agent, &question, "no");
        assert_error(&agent.finish_call(call), "denied");
    }
    assert_eq!(
        desktop.active_title().trim_start_matches('*'),
        desktop.active_title()
    );

    // The client fails any call that is answered with a question.
    let mut offset = Some(0);
    while let Some(at) = offset {
        let page = agent.ok("read", json!({"target": "textbox", "offset": at}));
        offset = page
            .split_once("--offset ")
            .map(|(_, rest)| rest.trim_end_matches(')').parse::<u32>().unwrap());
    }
    agent.ok("set", json!({"target": "textbox", "value": "Done\n"}));
    agent.ok("key", json!({"chords": ["ctrl+s"]}));
    desktop.wait_for_file("notes.txt", "Done\n");
}

#[test]
fn a_pages_editors_keep_their_unread_text() {
    let desktop = Desktop::start();
    // Code editors take their keys through a field that is out of view.
    let body = r#"<iframe id=frame title=Body></iframe>
<div style="overflow: hidden; height: 0"><textarea id=keys></textarea></div>
<script>
const text = Array.from({length: 1000}, (_, number) => `line ${number} of my notes`).join("\n");
frame.contentDocument.title = "Draft";
frame.contentDocument.designMode = "on";
frame.contentDocument.body.innerText = keys.value = text;
</script>"#;
    let page = Page::serve("Editors", body);
    desktop.chromium(&page);
    desktop.see_until("chromium", "Draft");
    let mut agent = desktop.mcp();
    let set = json!({"target": r#"document "Draft""#, "value": "x"});
    assert_error(&agent.call("set", set), "denied");
    page.eval("keys.focus(), keys.select()");
    wait_until("the browser to tell of the focus", || {
        let all = desktop.ok(&["see", "--all"]);
        all.lines()
            .any(|line| line.contains("textbox") && line.contains("focused"))
    });
    assert_error(&agent.call("type", json!({"text": "x"})), "denied");
    let texts = "[keys.value, frame.contentDocument.body.innerText].map(it => it == text)";
    assert_eq!(page.eval(texts), json!([true, true]));
}
