//! The reply of every operation, and its line in the log.

use deskhand_desktop::{Code, Outcome, log::Log};
use deskhand_tree::{Node, Role, States};

use crate::scene::{Scene, ms, notes};

#[tokio::test(start_paused = true)]
async fn looks() {
    let scene = Scene::new();
    scene.inbox.state().set_value("Subject", "Lunch \"today\"");
    for look in [
        "apps",
        "see",
        "see --all",
        "find button",
        "read 'textbox \"Subject\"'",
        "menu",
        "wait 'button \"Star\"'",
        "screenshot",
        "screenshot --ocr",
    ] {
        scene.person.ok(look).await;
    }
    assert_eq!(scene.sent(), [""; 0]);
    insta::assert_snapshot!(scene.transcript());
}

#[tokio::test(start_paused = true)]
async fn actions_on_elements() {
    let scene = Scene::new();
    scene.inbox.state().add(
        "Inbox",
        Node::new(Role::Button, "More").with_states(States::HIDDEN),
    );
    for step in [
        "set 'textbox \"Subject\"' Lunch",
        "type ' today'",
        "key ctrl+g",
        "menu 'Message > Flag'",
        "scroll --to 'button \"More\"'",
        "scroll down",
        "drag 'button \"Star\"' 10,10",
        "click --at 10,90",
        "click 'button \"Star\"' --right",
    ] {
        scene.person.ok(step).await;
    }
    assert_eq!(scene.subject(), "Lunch today");
    assert_eq!(scene.pressed()[..2], ["Flag", "Flag"]);
    insta::assert_snapshot!("actions_on_elements_calls", scene.sent().join("\n"));
    insta::assert_snapshot!(scene.transcript());
}

#[tokio::test(start_paused = true)]
async fn actions_on_apps_and_windows() {
    let scene = Scene::new();
    scene.desktop.install("Notes", notes(), ms(800));
    for step in [
        "open notes",
        "open inbox",
        "window focus",
        "window resize 300,200",
        "window maximize",
        "window minimize",
        "window close --app notes",
    ] {
        scene.person.ok(step).await;
    }
    insta::assert_snapshot!("actions_on_apps_and_windows_calls", scene.sent().join("\n"));
    insta::assert_snapshot!(scene.transcript());
}

#[tokio::test(start_paused = true)]
async fn an_app_without_a_tree_is_read_and_clicked_by_its_pixels() {
    let scene = Scene::new();
    let canvas = scene.desktop.start("canvas", notes());
    canvas.state().lacks_tree = true;
    canvas
        .state()
        .on_press("Done", |app| app.rename("Done", "Saved"));
    scene.person.ok("window focus --app inbox").await;
    scene.person.ok("click '\"Done\"' --app canvas").await;
    assert_eq!(canvas.state().pressed, ["Done"]);
    insta::assert_snapshot!(scene.transcript());
}

#[tokio::test(start_paused = true)]
async fn a_password_is_in_no_reply_and_marks_its_step() {
    let scene = Scene::new();
    let agent = scene.agent("agent");
    let set = agent.run("set 'textbox \"PIN\"' hunter22").await.unwrap();
    assert_eq!(set.to_json()["secret"], true);
    scene
        .inbox
        .state()
        .rename("Three messages", "Your PIN is hunter22");
    assert!(!agent.ok("see").await.contains("hunter22"));
    agent
        .fails("read 'textbox \"PIN\"'", Code::Denied, Outcome::NotSent)
        .await;
    assert!(
        agent
            .run("set 'textbox \"Password\"' hunter22")
            .await
            .unwrap_err()
            .secret
    );
    assert_eq!(scene.inbox.state().element("PIN").value, "hunter22");
    insta::assert_snapshot!(scene.transcript());
}

#[tokio::test(start_paused = true)]
async fn the_log_tells_what_was_done_and_what_was_refused() {
    let scene = Scene::new();
    let agent = scene.agent("agent");
    for step in [
        "see",
        "click 'button \"Star\"'",
        "click 'button \"Delete\"'",
        "type Secret",
        "window move 5,5",
        "open inbox",
        "click 'button \"Fetch\"'",
    ] {
        let _ = agent.run(step).await;
    }
    let entries = Log::within(scene.folder.path()).last(10).unwrap();
    let lines = entries.iter().map(|it| {
        format!(
            "{} | {} | {} | {} | {}",
            it.caller, it.operation, it.app, it.summary, it.result
        )
    });
    insta::assert_snapshot!(Vec::from_iter(lines).join("\n"));
}
