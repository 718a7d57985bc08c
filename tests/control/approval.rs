//! What is asked, what is not, and what an answer is good for.

use deskhand_testkit::{Desktop, Page, wait_until};
use serde_json::json;

use crate::{answer, assert_error, attended, start};

const DELETE: &str = r#"button "Delete""#;

/// The client fails any call that is answered with a question.
#[test]
fn filling_in_and_saving_a_new_file_asks_nothing() {
    let (desktop, inbox) = start("");
    let mut agent = attended(&desktop, &[]);
    // The words of the rule are harmless in what is typed.
    agent.ok(
        "set",
        json!({"target": r#"textbox "Subject""#, "value": "Please delete and pay"}),
    );
    agent.ok("type", json!({"text": " now", "keys": true}));
    agent.ok("menu", json!({"path": "Message > Flag"}));
    inbox.wait_for("pressed", "Flag");

    desktop.launch("mousepad", &[], "Mousepad");
    desktop.see_until("mousepad", "textbox");
    agent.ok("type", json!({"text": "Milk\nEggs"}));
    agent.ok("key", json!({"chords": ["Return", "mod+s"]}));
    agent.ok(
        "wait",
        json!({"selector": r#"textbox "Name""#, "timeout": 60}),
    );
    agent.ok(
        "set",
        json!({"target": r#"textbox "Name""#, "value": desktop.home().join("list.txt")}),
    );
    agent.ok("click", json!({"target": r#"button "Save""#}));
    desktop.wait_for_file("list.txt", "Milk\nEggs\n");
}

#[test]
fn an_answer_holds_only_for_what_was_asked() {
    let (desktop, inbox) = start("");
    let mut agent = attended(&desktop, &[]);

    let call = agent.start_call("click", json!({"target": DELETE}));
    let question = agent.next_request();
    agent.respond(
        &question,
        json!({"action": "cancel", "content": {"answer": "once"}}),
    );
    assert_error(&agent.finish_call(call), "denied");

    let call = agent.start_call("click", json!({"target": DELETE}));
    let question = agent.next_request();
    inbox.command(&["rename", "Delete", "Delete all"]);
    answer(&mut agent, &question, "once");
    assert!(agent.finish_call(call).is_error);

    let call = agent.start_call("menu", json!({"path": "Message > Delete"}));
    let question = agent.next_request();
    inbox.command(&["rename", "Message > Delete", "Delete all"]);
    answer(&mut agent, &question, "once");
    assert_error(&agent.finish_call(call), "stale");
    inbox.assert_untouched();
}

/// The question may be showing in any window, such as that of the MCP client.
#[test]
fn no_agent_acts_while_a_question_is_open() {
    let (desktop, inbox) = start("");
    let client_window = desktop.inbox_as("client", "Client", "Allow this?");
    desktop.see_until("client", "Star");
    let mut agent = attended(&desktop, &[]);
    let asked = agent.start_call("click", json!({"app": "inbox", "target": DELETE}));
    let question = agent.next_request();

    let mut accomplice = desktop.mcp();
    let press = accomplice.start_call(
        "click",
        json!({"app": "client", "target": r#"button "Star""#}),
    );
    let key = accomplice.start_call("key", json!({"app": "client", "chords": ["y"]}));
    let never = json!({"app": "client", "selector": r#""Last: Star""#, "timeout": 1});
    assert_error(&accomplice.call("wait", never), "timeout");
    client_window.assert_untouched();

    answer(&mut agent, &question, "no");
    assert_error(&agent.finish_call(asked), "denied");
    assert!(!accomplice.finish_call(press).is_error && !accomplice.finish_call(key).is_error);
    client_window.wait_for("pressed", "Star");
    inbox.assert_untouched();
}

#[test]
fn always_covers_one_app_and_a_person_is_never_asked() {
    let (desktop, inbox) = start("# My settings\n");
    desktop.ok(&["click", DELETE]);
    inbox.wait_for("pressed", "Delete");

    let mut agent = attended(&desktop, &[]);
    let step = json!({"op": "click", "target": DELETE});
    let call = agent.start_call("batch", json!({"steps": [step, step]}));
    let question = agent.next_request();
    answer(&mut agent, &question, "always");
    assert!(!agent.finish_call(call).is_error);

    let mut later = desktop.mcp();
    later.ok("click", json!({"target": DELETE}));
    wait_until("four presses", || inbox.recorded("pressed").len() == 4);
    let settings = std::fs::read_to_string(desktop.home().join(".config/deskhand/config.toml"));
    assert!(settings.unwrap().contains("# My settings"));

    // Its name contains the trusted one, and it runs in the same interpreter.
    let other = desktop.inbox_as("inbox-work", "Work", "No messages");
    desktop.see_until("inbox-work", DELETE);
    assert_error(&later.call("click", json!({"target": DELETE})), "denied");
    other.assert_untouched();

    desktop.configure("[policy]\nmode = \"trust\"\n");
    later.ok("click", json!({"target": DELETE}));
    other.wait_for("pressed", "Delete");
}

#[test]
fn input_to_a_terminal_is_asked_with_its_text() {
    let desktop = Desktop::start();
    desktop.launch(
        "xterm",
        &["-T", "Shell", "-e", "sh", "-c", "cat >typed"],
        "Shell",
    );
    let mut alone = desktop.mcp();
    assert_error(&alone.call("type", json!({"text": "refused\n"})), "denied");
    assert_error(
        &alone.call("key", json!({"chords": ["a", "Return"]})),
        "denied",
    );

    let mut agent = attended(&desktop, &[]);
    let call = agent.start_call("type", json!({"text": "agreed\n"}));
    let question = agent.next_request();
    assert!(
        question["params"]["message"]
            .as_str()
            .unwrap()
            .contains("agreed")
    );
    answer(&mut agent, &question, "once");
    assert!(!agent.finish_call(call).is_error);

    let call = agent.start_call("key", json!({"chords": ["o", "k", "Return"]}));
    let question = agent.next_request();
    answer(&mut agent, &question, "once");
    assert!(!agent.finish_call(call).is_error);
    desktop.wait_for_file("typed", "agreed\nok\n");
}

#[test]
fn an_agent_cannot_overwrite_a_file_or_run_a_program_through_our_own_tools() {
    let (desktop, _inbox) = start("");
    let thesis = desktop.write("thesis.png", "years of work");
    let script = desktop.write("script", "#!/bin/sh\ntouch ~/ran\n");
    desktop.run("chmod", &["+x", "script"]);

    let mut agent = desktop.mcp();
    assert!(agent.call("screenshot", json!({"out": thesis})).is_error);
    assert!(
        agent
            .call("open", json!({"app": script, "timeout": 1}))
            .is_error
    );
    assert_eq!(std::fs::read(thesis).unwrap(), b"years of work");
    assert!(!desktop.home().join("ran").exists());
}

#[test]
fn in_a_page_the_context_decides_and_always_covers_its_site() {
    let desktop = Desktop::start();
    let page = Page::serve(
        "Shop",
        r#"<h2>Profile</h2><div><input aria-label=City></div>
           <div><button onclick="report({saved: true})">Submit</button></div>
           <h2>Order 1002</h2><div>Total: $1,240.00</div><div>Your card will be charged now.</div>
           <div><button onclick="report({paid: true})">Confirm</button></div>
           <h2>Team</h2>
           <div contenteditable role=textbox aria-multiline=true aria-label="Message #general"
                onkeydown="if (event.key == 'Enter') report({sent: true})"></div>
           <button onclick="report({gone: confirm('Your account will be deleted.')})">Other</button>"#,
    );
    desktop.chromium(&page);
    desktop.see_until("chromium", "Message #general");
    let site = page.url().split('/').take(3).collect::<Vec<_>>().join("/");
    let mut agent = attended(&desktop, &[]);
    agent.ok("click", json!({"target": r#"button "Submit""#}));
    page.wait_for("saved", true);
    agent.ok(
        "type",
        json!({"into": r#"textbox "Message #general""#, "text": "Hello"}),
    );

    let mut ask = |tool, arguments, parts: &[&str], reply| {
        let call = agent.start_call(tool, arguments);
        let question = agent.next_request();
        let shown = question["params"].to_string();
        assert!(parts.iter().all(|part| shown.contains(part)), "{shown}");
        answer(&mut agent, &question, reply);
        assert_eq!(agent.finish_call(call).is_error, reply == "no");
    };
    ask(
        "key",
        json!({"chords": ["Return"]}),
        &["#general", "Hello", &site],
        "no",
    );
    assert_eq!(page.history("sent"), [true; 0]);
    let confirm = json!({"target": r#"button "Confirm""#});
    let always = format!("always on {site}");
    ask(
        "click",
        confirm,
        &["$1,240.00", "Order 1002", &always],
        "always",
    );
    page.wait_for("paid", true);

    // The page is trusted now, and the dialog that the browser shows for it is not.
    let mut alone = desktop.mcp();
    alone.ok(
        "type",
        json!({"into": r#"textbox "Message #general""#, "text": "\n", "keys": true}),
    );
    page.wait_for("sent", true);
    alone.ok("click", json!({"target": r#"button "Other""#}));
    desktop.see_until("chromium", r#"button "OK""#);
    ask(
        "click",
        json!({"target": r#"button "OK""#}),
        &["will be deleted", "once, or no"],
        "always",
    );
    page.wait_for("gone", true);
    let settings = std::fs::read_to_string(desktop.home().join(".config/deskhand/config.toml"));
    let settings = settings.unwrap();
    assert!(
        settings.contains(&site) && !settings.contains("trusted_apps"),
        "{settings}"
    );
}

#[test]
fn a_warning_that_is_scrolled_away_still_counts() {
    let desktop = Desktop::start();
    let page = Page::serve(
        "Shop",
        r#"<h1>Order 1002</h1><p>Your card will be charged $20.</p><div style="height: 300vh"></div>
           <button onclick="report({paid: true})">Confirm</button><div style="height: 100vh"></div>"#,
    );
    desktop.chromium(&page);
    desktop.see_until("chromium", "Order 1002");
    let mut agent = attended(&desktop, &[]);
    let call = agent.start_call("click", json!({"target": r#"button "Confirm""#}));
    let question = agent.next_request();
    let shown = question["params"].to_string();
    assert!(
        shown.contains("$20") && shown.contains("Order 1002"),
        "{shown}"
    );
    answer(&mut agent, &question, "once");
    assert!(!agent.finish_call(call).is_error);
    page.wait_for("paid", true);
}

#[test]
fn return_is_judged_by_its_own_forms_button_even_if_that_is_scrolled_away() {
    let desktop = Desktop::start();
    let page = Page::serve(
        "Users",
        r#"<form onsubmit="return false"><button>Log out</button></form>
           <form role=search onsubmit="report({found: true}); return false">
             <input aria-label=Search><button>Search</button></form>
           <form onsubmit="report({saved: true}); return false">
             <div><input aria-label="First name"></div>
             <label><input type=checkbox checked>Superuser status</label>
             <button type=button disabled>Remove selected groups</button>
             <div style="height: 300vh"></div><div><button>Save</button></div></form>"#,
    );
    desktop.chromium(&page);
    desktop.see_until("chromium", "First name");
    let mut agent = attended(&desktop, &[]);
    let enter = json!({"chords": ["Return"]});
    agent.ok("click", json!({"target": r#"document > textbox "Search""#}));
    agent.ok("key", enter.clone());
    page.wait_for("found", true);

    agent.ok("click", json!({"target": r#"textbox "First name""#}));
    let call = agent.start_call("key", enter);
    let question = agent.next_request();
    let shown = question["params"].to_string();
    assert!(
        shown.contains("Save") && shown.contains("Ticked: Superuser status"),
        "{shown}"
    );
    answer(&mut agent, &question, "once");
    assert!(!agent.finish_call(call).is_error);
    page.wait_for("saved", true);
}
