//! From a hotkey and a sentence to a changed app.

use deskhand_testkit::{Desktop, find_ref};
use serde_json::json;

use crate::driver::{BAR, Launcher, with_agent};

#[test]
fn claude_code_changes_the_editor_in_front() {
    a_sentence_changes_the_editor("claude", |_, _| {});
}

#[test]
fn codex_changes_the_editor_in_front() {
    a_sentence_changes_the_editor("codex", copy_the_answer_and_repeat_the_turn);
}

fn a_sentence_changes_the_editor(agent: &str, then: fn(&Desktop, &Launcher)) {
    let (desktop, model) = with_agent(Desktop::start(), agent, "");
    desktop.write("notes.txt", "");
    let editor = desktop.launch("mousepad", &["notes.txt"], "notes.txt");
    let launcher = Launcher::start(&desktop);

    launcher.open("super+j");
    launcher.shows(&["In Mousepad"]);
    launcher.send("Greet Ada and save the file");
    let mut turn = model.turn();
    for part in [
        "Greet Ada and save the file",
        "notes.txt",
        &editor.pid().to_string(),
    ] {
        assert!(turn.prompt().contains(part), "{}", turn.prompt());
    }
    turn.plan(&[("Write the greeting", "in_progress"), ("Save", "pending")]);
    launcher.shows(&["Plan · 0 of 2 done", "Write the greeting"]);

    // No call names the app, and these are real keys: the editor must have the keyboard again.
    let document = find_ref(&turn.ok("see", json!({})), "textbox");
    turn.ok(
        "type",
        json!({"text": "Hello, Ada", "into": document, "keys": true}),
    );
    turn.ok("menu", json!({"path": "File > Save"}));
    desktop.wait_for_file("notes.txt", "Hello, Ada");
    turn.write("I have **greeted** her");
    launcher.shows(&[
        "I have greeted her",
        "Typed",
        "File > Save",
        "button \"Stop\"",
    ]);
    turn.say(", こんにちは 🎉");
    launcher.answered("I have greeted her, こんにちは 🎉");

    launcher.keyboard_in(BAR);
    then(&desktop, &launcher);
    assert!(model.try_turn().is_none(), "nothing more needs a model");
}

fn copy_the_answer_and_repeat_the_turn(desktop: &Desktop, launcher: &Launcher) {
    desktop.press("ctrl+shift+c");
    launcher.shows(&["Copied"]);
    let copied = desktop.run("xclip", &["-o", "-selection", "clipboard"]);
    assert_eq!(copied, "I have **greeted** her, こんにちは 🎉");

    desktop.press("ctrl+s");
    launcher.send("greeting");
    launcher.shows(&["Saved as a flow"]);
    launcher.dismiss();
    launcher.keyboard_in("Mousepad");

    launcher.open("super+j");
    launcher.pick("greet", "greeting 2 steps");
    desktop.wait_for_file("notes.txt", "Hello, AdaHello, Ada");
}

#[test]
fn a_follow_up_that_is_being_typed_keeps_the_keyboard() {
    const FOLLOW_UP: &str = "and then make every other line of it bold please";
    let (desktop, model) = with_agent(Desktop::start(), "codex", "");
    desktop.write("notes.txt", "");
    desktop.launch("mousepad", &["notes.txt"], "notes.txt");
    let launcher = Launcher::start(&desktop);
    launcher.open("super+j");
    launcher.send("Greet Ada and save the file");
    let mut turn = model.turn();

    desktop.type_text("oh ");
    let mut typing = desktop.spawn(
        desktop
            .command("xdotool")
            .args(["type", "--delay", "150", FOLLOW_UP]),
    );
    launcher.shows(&["= \"oh and"]);
    turn.ok(
        "type",
        json!({"text": "Hello", "into": "textbox", "keys": true}),
    );
    assert!(typing.wait().success());
    launcher.shows(&[&format!("= \"oh {FOLLOW_UP}\"")]);

    // Nor does the bar take it back from a user who has gone on in the editor.
    desktop.type_text(", Ada");
    turn.say("Greeted.");
    launcher.answered("Greeted.");
    desktop.type_text("!");
    desktop.press("ctrl+s");
    desktop.wait_for_file("notes.txt", "Hello, Ada!");
}
