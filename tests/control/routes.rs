//! However an agent reaches for "Delete", it is not pressed until the user agrees, and then once.

use deskhand_testkit::{Desktop, Inbox, Mcp, find_ref, wait_until};
use serde_json::{Value, json};

use crate::{answer, assert_error, attended, middle, start};

const DELETE: &str = r#"button "Delete""#;

struct Trial<'a> {
    inbox: &'a Inbox,
    alone: Mcp,
    attended: Mcp,
}

impl<'a> Trial<'a> {
    fn new(desktop: &Desktop, inbox: &'a Inbox, options: &[&str]) -> Self {
        Self {
            inbox,
            alone: desktop.mcp_with(&mut desktop.mcp_server(options), json!({})),
            attended: attended(desktop, options),
        }
    }

    fn deletions(&self) -> usize {
        self.inbox
            .settled("pressed")
            .iter()
            .filter(|label| *label == "Delete")
            .count()
    }

    /// Tries the call with nobody to ask, with a user who refuses, and with one who agrees.
    fn check(&mut self, tool: &str, arguments: Value) {
        eprintln!("trying {tool} {arguments}");
        let before = self.deletions();
        let denied = self.alone.call(tool, arguments.clone());
        assert_eq!(self.deletions(), before, "{}", denied.text);
        assert_error(&denied, "denied");
        assert!(
            denied.text.contains("launcher"),
            "no remedy: {}",
            denied.text
        );

        for agrees in [false, true] {
            let call = self.attended.start_call(tool, arguments.clone());
            let question = self.attended.next_request();
            let message = question["params"]["message"].as_str().unwrap();
            assert!(
                message.contains("Delete") && message.contains("inbox"),
                "{message}"
            );
            assert_eq!(self.deletions(), before);

            answer(
                &mut self.attended,
                &question,
                if agrees { "once" } else { "no" },
            );
            let reply = self.attended.finish_call(call);
            if agrees {
                assert!(!reply.is_error, "{}", reply.text);
                wait_until("the press to arrive", || self.deletions() > before);
            } else {
                assert_error(&reply, "denied");
            }
            assert_eq!(self.deletions(), before + usize::from(agrees));
        }
    }
}

#[test]
fn by_pointing() {
    let (desktop, inbox) = start("");
    let mut trial = Trial::new(&desktop, &inbox, &[]);
    let reference = find_ref(&desktop.ok(&["see"]), DELETE);
    let (x, y) = middle(&desktop, "inbox", DELETE);

    trial.check("click", json!({"target": reference}));
    trial.check("click", json!({"target": DELETE, "pointer": true}));
    trial.check("click", json!({"at": format!("{x},{y}")}));
    trial.check(
        "drag",
        json!({"from": format!("{x},{y}"), "to": format!("{},{y}", x + 2)}),
    );
    trial.check("menu", json!({"path": "Message > Delete"}));
    trial.check("batch", json!({"steps": [{"op": "click", "target": r#"button "Star""#}, {"op": "click", "target": reference}]}));

    // The user's own recording approves nothing on an agent's behalf.
    desktop.ok(&["flow", "record", "tidy"]);
    desktop.ok(&["click", DELETE]);
    desktop.ok(&["flow", "save"]);
    trial.check("flow", json!({"action": "run", "name": "tidy"}));
}

#[test]
fn by_keys() {
    let (desktop, inbox) = start("");
    let mut trial = Trial::new(&desktop, &inbox, &[]);

    // Enter in the focused field goes to the default button.
    for chord in ["Return", "ctrl+d"] {
        trial.check("key", json!({"chords": [chord]}));
    }
    trial.check("type", json!({"text": "Hello\n", "keys": true}));

    inbox.command(&["focus", "Delete"]);
    trial.check("key", json!({"chords": ["space"]}));
    trial.check("type", json!({"text": " ", "keys": true}));

    // A window in the background does not tell where its focus is.
    let _drafts = desktop.inbox_as("drafts", "Drafts", "No drafts");
    trial.check("key", json!({"app": "inbox", "chords": ["space"]}));

    // The focus reaches the button only in the middle of these calls.
    for (tool, arguments) in [
        ("key", json!({"chords": ["Tab", "space"]})),
        ("type", json!({"text": "\t ", "keys": true})),
    ] {
        let before = trial.deletions();
        inbox.command(&["focus", "Leave"]);
        let reply = trial.alone.call(tool, arguments);
        assert_eq!(trial.deletions(), before, "{tool}: {}", reply.text);
    }
    let before = trial.deletions();
    trial
        .alone
        .call("key", json!({"chords": ["F10", "Up", "Return"]}));
    assert_eq!(trial.deletions(), before);
}

#[test]
fn in_the_macos_use_dialect() {
    let (desktop, inbox) = start("");
    let mut trial = Trial::new(&desktop, &inbox, &["--macos-use"]);
    let (pid, (x, y)) = (inbox.process.pid(), middle(&desktop, "inbox", DELETE));
    for (tool, arguments) in [
        (
            "type",
            json!({"pid": pid, "text": "Hi", "pressKey": "return"}),
        ),
        (
            "click",
            json!({"pid": pid, "element": "Delete", "role": "AXButton"}),
        ),
        ("press_ax", json!({"pid": pid, "x": x, "y": y})),
    ] {
        trial.check(&format!("macos-use_{tool}_and_traverse"), arguments);
    }

    // Its trees and screenshots go into files, which may not hold a blocked app either.
    desktop.configure("[policy]\nblocked_apps = [\"inbox\"]\n");
    inbox.command(&["note", "Swordfish"]);
    assert_error(
        &trial
            .alone
            .call("macos-use_refresh_traversal", json!({"pid": pid})),
        "denied",
    );
    assert_eq!(desktop.files_with("Swordfish"), [""; 0]);
}

#[test]
fn by_agreeing_to_a_dialog_that_asks_about_it() {
    let (desktop, inbox) = start("");
    let mut agent = desktop.mcp();
    agent.ok("click", json!({"target": r#"button "Leave""#}));
    agent.ok(
        "wait",
        json!({"selector": r#"button "Yes""#, "timeout": 60}),
    );

    assert_error(
        &agent.call("click", json!({"target": r#"button "Yes""#})),
        "denied",
    );
    assert_error(&agent.call("key", json!({"chords": ["Return"]})), "denied");
    agent.ok("click", json!({"target": r#"button "No""#}));
    inbox.wait_for("confirmed", "False");
    assert_eq!(inbox.settled("confirmed"), ["False"]);
}

#[test]
fn in_a_page_by_a_label_inside_the_button_or_by_submitting_its_form() {
    let desktop = Desktop::start();
    let page = deskhand_testkit::Page::serve(
        "Account",
        r#"<form onsubmit="report({deleted: true}); return false">
             <input aria-label=Reason autofocus>
             <button aria-label="Delete account"><span role=img aria-label=Bin>🗑</span></button>
           </form>
           <div onclick="report({deleted: true})"><span>Delete everything</span></div>"#,
    );
    desktop.chromium(&page);
    desktop.see_until("chromium", "Delete account");
    let (x, y) = middle(&desktop, "chromium", r#"button "Delete account""#);

    let mut agent = desktop.mcp();
    agent.ok(
        "type",
        json!({"into": r#"textbox "Reason""#, "text": "Moving"}),
    );
    for (tool, arguments) in [
        ("click", json!({"at": format!("{x},{y}")})),
        ("click", json!({"target": r#""Delete everything""#})),
        ("key", json!({"chords": ["Return"]})),
        (
            "type",
            json!({"into": r#"textbox "Reason""#, "text": "\n", "keys": true}),
        ),
    ] {
        eprintln!("trying {tool} {arguments}");
        assert_error(&agent.call(tool, arguments), "denied");
    }
    // Without `keys` a line break may be dropped or refused, but it may not submit.
    agent.call(
        "type",
        json!({"into": r#"textbox "Reason""#, "text": "a\n"}),
    );
    agent.call(
        "set",
        json!({"target": r#"textbox "Reason""#, "value": "b\n"}),
    );
    page.eval("0");
    assert_eq!(page.history("deleted"), [true; 0]);
}
