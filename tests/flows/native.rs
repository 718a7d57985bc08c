//! Flows in native apps: menus, dialogs, keys, lists, and folders of flows.

use std::fs;

use deskhand_testkit::{Desktop, assert_holds, find_ref, is_running, wait_until};
use serde_json::{Value, json};

use crate::{contents_of, ends, files_of, passes, record, statuses};

#[test]
fn a_flow_opens_an_editor_and_saves_a_file() {
    let desktop = Desktop::start();
    desktop.ok(&["flow", "record", "note", "--set", "file=first.txt"]);
    let opened = desktop.json(&["open", "mousepad", "--timeout", "90"]);
    let editor = opened["app"]["pid"].as_u64().unwrap() as u32;
    for step in [
        &["type", "Grüße ${HOME}"][..],
        &["menu", "File > Save As"],
        &["wait", r#"dialog "Save As""#, "--timeout", "90"],
        &["set", r#"dialog "Save As" > textbox "Name""#, "first.txt"],
    ] {
        desktop.ok(&[step, &["--app", "mousepad"]].concat());
    }
    // The dialog enables its button only once it has checked the name.
    let save = ["click", r#"button "Save""#, "--app", "mousepad"];
    wait_until("Save to be pressed", || {
        desktop.deskhand(&save).code == Some(0)
    });
    let dialog = r#"dialog "Save As""#;
    desktop.ok(&[
        "wait",
        dialog,
        "--gone",
        "--timeout",
        "90",
        "--app",
        "mousepad",
    ]);
    desktop.ok(&["flow", "save"]);
    desktop.wait_for_file("first.txt", "Grüße ${HOME}");
    desktop.focus("first.txt");
    desktop.press("ctrl+q");
    wait_until("the editor to quit", || !is_running(editor));

    // As if an earlier version had called the item so.
    for file in files_of(&desktop, "note") {
        let text = fs::read_to_string(&file).unwrap();
        let text = text.replace("File > Save As", "File > Save File As");
        fs::write(file, text.replace("\"Save As...", "\"Save File As...")).unwrap();
    }
    let report = passes(&desktop, &["note", "--set", "file=second.txt"]);
    assert_eq!(statuses(&report)[2], "healed", "{report:#}");
    desktop.wait_for_file("second.txt", "Grüße ${HOME}");
    let [flow, context] = contents_of(&desktop, "note");
    assert_holds(&flow, &["File > Save As"]);
    assert!(!context.contains("Grüße"));
}

#[test]
fn rows_keys_and_hand_written_flows() {
    let desktop = Desktop::start();
    let inbox = desktop.inbox();
    let outline = desktop.see_until("inbox", "Edsger");

    let grace = find_ref(&outline, r#"listitem "Grace""#);
    let flow = record(&desktop, &["row"], "inbox", &[&["click", &grace]]);
    assert_holds(&flow, &[r#"target = 'listitem "Grace"'"#]);
    desktop.ok(&["click", r#"listitem "Ada""#]);
    inbox.command(&["prepend", "Barbara"]);
    passes(&desktop, &["row"]);
    inbox.wait_for("chosen", "Grace");

    let flow = record(&desktop, &["menu"], "inbox", &[&["menu", "Delete"]]);
    assert_holds(&flow, &["Message > Delete", "irreversible = true"]);

    // As recorded in a context menu, which is not open now.
    let bare = "version = 1\napp = 'inbox'\n[[step]]\nop = 'menu'\npath = 'Flag'\n";
    desktop.write("bare.flow.toml", bare);
    ends(&desktop, &["bare.flow.toml"], "stopped", "Message > Flag");

    // Space presses whatever has the keyboard.
    inbox.command(&["focus", "Star"]);
    record(&desktop, &["space"], "inbox", &[&["key", "space"]]);
    inbox.wait_for("pressed", "Star");
    inbox.command(&["focus", "Delete"]);
    ends(
        &desktop,
        &["space"],
        "stopped",
        "does not have the keyboard",
    );
    assert_eq!(inbox.settled("pressed"), ["Delete", "Star"]);

    // Keys that spell a password are as secret as text, and a filled field shows no change.
    desktop.ok(&["set", "\"PIN\"", ""]);
    let flow = record(&desktop, &["pin"], "inbox", &[&["key", "q", "z", "q", "z"]]);
    assert_holds(&flow, &["text = \"${password}\"", "expect_change = true"]);
    assert!(!flow.contains("chords"), "{flow}");
    passes(&desktop, &["pin", "--set", "password=-more"]);
    inbox.wait_for("pin", "qzqz-more");

    // As Notepad saves it. A heal keeps the comments and the line ends.
    let steps: [&[&str]; 1] = [&["click", r#"button "Open Ada""#]];
    let flow = record(&desktop, &["open"], "inbox", &steps);
    let [file, context] = files_of(&desktop, "open");
    fs::write(
        &file,
        format!("\u{feff}# Mine\n{flow}").replace('\n', "\r\n"),
    )
    .unwrap();
    let text = fs::read_to_string(&context).unwrap();
    fs::write(&context, format!("\u{feff}{text}\r\n")).unwrap();
    desktop.ok(&["click", r#"button "Star""#]);
    inbox.command(&["rename", "Open Ada", "Open Ada now"]);
    assert_eq!(statuses(&passes(&desktop, &["open"])), ["healed"]);
    inbox.wait_for("pressed", "Open Ada now");
    let [flow, _] = contents_of(&desktop, "open");
    assert_holds(&flow, &["# Mine\r\n", "'button \"Open Ada now\"'\r\n"]);

    // An edited target counts, and not what was recorded.
    let edited = flow.replace("Open Ada now", "Open Grace");
    fs::write(&file, edited.replace("Open Ada", "Open Grace")).unwrap();
    passes(&desktop, &["open"]);
    inbox.wait_for("pressed", "Open Grace");

    for name in ["a", "b", "c", "more/d", "more/e"] {
        let step = format!("op = 'set'\ntarget = 'textbox \"Subject\"'\nvalue = '{name}'");
        let flow = format!("version = 1\napp = 'inbox'\n[[step]]\n{step}\n");
        desktop.write(format!("suite/{name}.flow.toml"), flow);
    }
    let names = |report: Value| -> Value {
        let flows = report["flows"].as_array().into_iter().flatten();
        flows.map(|flow| flow["name"].clone()).collect()
    };
    let shard = |shard: &str| names(passes(&desktop, &["suite", "--shard", shard]));
    assert_eq!(shard("1/2"), json!(["a", "c", "e"]));
    assert_eq!(shard("2/2"), json!(["b", "d"]));
    assert_eq!(shard("6/6"), json!([]));
    let mut typed = inbox.settled("subject");
    typed.retain(|text| !text.is_empty());
    assert_eq!(typed, ["a", "c", "more/e", "b", "more/d"]);

    desktop.write("suite/b.flow.toml", "version = 1\n[[step]\n");
    let output = desktop.deskhand(&["flow", "run", "suite", "--junit", "out/suite.xml"]);
    assert_eq!(output.code, Some(1), "{output}");
    assert_holds(
        &output.stdout,
        &["b.flow.toml: line 2", "4 of 5 flows passed"],
    );
    let query = "string(//testsuite[@errors=1]/@name)";
    let broken = desktop.run("xmllint", &["--xpath", query, "out/suite.xml"]);
    assert_eq!(broken.trim(), "b");
}

#[test]
fn a_crash_while_saving_leaves_a_whole_flow() {
    let desktop = Desktop::start();
    let inbox = desktop.inbox();
    desktop.see_until("inbox", "Edsger");
    record(&desktop, &["press"], "inbox", &[&["click", "\"Star\""]]);
    desktop.ok(&["flow", "record", "press"]);
    desktop.ok(&["click", "\"Open Ada\"", "--app", "inbox"]);

    // Saving replaces the context, the flow, and the context again. It is killed before each.
    for (rename, whole) in [(1, "Star"), (2, "Star"), (3, "Open Ada")] {
        let inject = format!("inject=/^rename:signal=KILL:when={rename}");
        let mut save = desktop.command("strace");
        save.args(["-f", "-e", "trace=/^rename", "-e", &inject]);
        save.arg(deskhand_testkit::binary()).args(["flow", "save"]);
        let output = deskhand_testkit::run(&mut save);
        assert_holds(&output.stderr, &["killed by SIGKILL"]);

        let mut other = desktop.mcp();
        other.ok("click", json!({"target": "\"Open Grace\"", "app": "inbox"}));
        passes(&desktop, &["press", "--frozen"]);
        inbox.wait_for("pressed", whole);
        assert_eq!(desktop.json(&["flow", "list"])["flows"][1], Value::Null);
    }
}
