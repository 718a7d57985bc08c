//! Conversations in the bar and in windows, and what outlasts each process.

use std::fs;

use deskhand_testkit::{Desktop, assert_holds, is_running, wait_until};
use serde_json::json;

use crate::driver::{BAR, Launcher, with_agent};

#[test]
fn follow_ups_queue_and_chats_pop_out_and_change_agent() {
    let (desktop, model) = with_agent(Desktop::start(), "codex", "");
    let launcher = Launcher::start(&desktop);
    launcher.open("super+j");
    launcher.send("tell me about the heron");
    let one = model.turn();
    launcher.send("and the stork");
    launcher.send("and the crane");
    launcher.shows(&["Queued 1: and the stork", "Queued 2: and the crane"]);
    one.say("It wades.");

    // Stopping gives back what had not been sent.
    let mut two = model.turn();
    assert!(two.prompt().ends_with("and the stork"));
    two.write("It nests on");
    launcher.shows(&["It wades.", "It nests on", "Queued: and the crane"]);
    desktop.press("Escape");
    launcher.shows(&["Stopped", "= \"and the crane\""]);

    desktop.press("ctrl+o");
    launcher.keyboard_in("tell me about the heron – deskhand");
    assert!(!launcher.is_showing());
    desktop.press("Return");
    let three = model.turn();
    assert!(three.prompt().ends_with("and the crane") && three.context().contains("It wades."));

    // The bar has another chat meanwhile, and changes its agent midway.
    launcher.open("super+j");
    launcher.send("name a fine fish for me");
    let aside = model.turn();
    assert!(!aside.context().contains("heron"));
    let answered_in_bar = |answer: &str| {
        launcher.outline(answer, |outline| {
            outline.contains(answer) && outline.matches("button \"Stop\"").count() == 1
        })
    };
    aside.say("The pike.");
    answered_in_bar("The pike.");
    desktop.press("ctrl+p");
    launcher.pick("claude", "Claude Code");
    launcher.send("and another");
    let other = model.turn();
    assert!(other.model().starts_with("claude") && other.prompt().contains("The pike."));
    other.say("The perch.");
    launcher.shows(&["takes over"]);
    answered_in_bar("The perch.");
    launcher.dismiss();
    three.say("It dances.");
    launcher.answered("It dances.");

    launcher.open("super+j");
    desktop.press("ctrl+r");
    launcher.shows(&[
        "option \"tell me about the heron",
        "option \"name a fine fish",
    ]);
    desktop.type_text("perch");
    launcher.outline("one match", |outline| !outline.contains("option \"tell me"));
    desktop.press("Return");
    launcher.shows(&["The pike.", "The perch."]);
    desktop.press("ctrl+r");
    desktop.type_text("perch");
    launcher.outline("one match", |outline| {
        outline.contains("= \"perch\"") && !outline.contains("option \"tell me")
    });
    desktop.press("ctrl+d");
    launcher.shows(&["Nothing matches"]);
    let left = desktop.json(&["history"]);
    assert_eq!(left["chats"].as_array().unwrap().len(), 1, "{left}");
}

/// Kills this desktop's processes whose arguments are as wanted.
#[track_caller]
fn kill_9(desktop: &Desktop, wanted: impl Fn(&str) -> bool) {
    let mut processes = desktop.processes();
    processes.retain(|(_, words)| words.get(1).is_some_and(|word| wanted(word)));
    assert!(!processes.is_empty());
    for (pid, _) in processes {
        desktop.run("sh", &["-c", &format!("kill -9 {pid}")]);
        wait_until("the process to end", || !is_running(pid));
    }
}

#[test]
fn no_message_is_lost_to_kill_9_of_any_process() {
    let (desktop, model) = with_agent(Desktop::start(), "codex", "");
    let mut launcher = Launcher::start(&desktop);
    launcher.open("super+j");
    let mut said = Vec::new();
    let mut begin = |launcher: &Launcher, victim: &str| {
        let (prompt, answer) = (
            format!("now try it without the {victim}"),
            format!("Before the {victim} died"),
        );
        launcher.keyboard_in(BAR);
        launcher.send(&prompt);
        let mut turn = model.turn();
        turn.write(&answer);
        launcher.shows(&[&answer]);
        said.extend([prompt, answer]);
        turn
    };

    let mut turn = begin(&launcher, "service");
    kill_9(&desktop, |word| word == "service");
    turn.ok("apps", json!({}));
    turn.say("It came back.");
    launcher.answered("It came back.");

    let mut turn = begin(&launcher, "tools");
    kill_9(&desktop, |word| word == "mcp");
    turn.call("apps", json!({}));
    turn.say("They are gone.");
    launcher.answered("They are gone.");

    let mut turn = begin(&launcher, "agent");
    assert_holds(&turn.call("apps", json!({})), &["No app has a window"]);
    kill_9(&desktop, |word| word.ends_with("-acp/dist/index.js"));
    launcher.answered("Codex stopped");

    let _host = begin(&launcher, "host");
    kill_9(&desktop, |word| word == "host");
    launcher.answered("The agent host stopped");

    let _launcher = begin(&launcher, "launcher");
    kill_9(&desktop, |word| word == "launcher");
    let all_gone = || {
        wait_until(
            "the host and its agents to leave with their launcher",
            || {
                let theirs = |word: &String| word == "host" || word.contains("/packages/");
                !desktop
                    .processes()
                    .iter()
                    .any(|(_, words)| words.iter().any(theirs))
            },
        )
    };
    all_gone();
    let restart = || {
        let launcher = Launcher::start(&desktop);
        launcher.open("super+backslash");
        launcher.shows(&["button \"Copy\""]);
        launcher
    };
    launcher = restart();
    launcher.send("are you still there");
    let resumed = model.turn();
    assert!(
        resumed.context().contains("It came back.") && !resumed.prompt().contains("It came back.")
    );
    resumed.say("Still here.");
    launcher.answered("Still here.");

    // The agent has lost the conversation, so it is told it again.
    desktop.ok(&["launcher", "--quit"]);
    all_gone();
    fs::remove_dir_all(desktop.home().join(".codex/sessions")).unwrap();
    launcher = restart();
    launcher.send("and now");
    let retold = model.turn();
    assert!(
        retold.prompt().contains("Still here."),
        "{}",
        retold.prompt()
    );
    retold.say("So I read.");
    launcher.shows(&["no longer has this conversation", "So I read."]);

    let stored = desktop.ok(&["history", "show"]);
    assert!(
        said.iter().all(|message| stored.contains(message)),
        "{stored}"
    );
}
