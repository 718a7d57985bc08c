//! Two clients at once.

use crate::scene::{Scene, ms, notes, pass};

#[tokio::test(start_paused = true)]
async fn keys_of_two_clients_do_not_mix() {
    let scene = Scene::new();
    let other = scene.desktop.start("notes", notes());
    let first = scene
        .agent("first")
        .start("type abcdefghij --keys --app inbox");
    let second = scene
        .agent("second")
        .start("type 0123456789 --keys --app notes");
    for typing in [first, second] {
        typing.await.unwrap().unwrap();
    }
    assert_eq!(scene.subject(), "abcdefghij");
    assert_eq!(other.state().element("Text").value, "0123456789");
    insta::assert_snapshot!(scene.transcript());
}

#[tokio::test(start_paused = true)]
async fn each_of_two_steps_in_one_app_reports_its_own_change() {
    let scene = Scene::new();
    scene.inbox.state().on_press("Star", |app| {
        app.after(ms(300), |app| app.rename("Three messages", "One starred"))
    });
    let first = scene.agent("first").start("click 'button \"Star\"'");
    pass(ms(10)).await;
    let second = scene
        .agent("second")
        .ok("click 'button \"Open Ada\"'")
        .await;
    let first = first.await.unwrap().unwrap().to_string();
    assert!(
        first.contains("One starred") && !first.contains("Last:"),
        "{first}"
    );
    assert!(
        second.contains("Last: Open Ada") && !second.contains("One starred"),
        "{second}"
    );
    insta::assert_snapshot!(scene.transcript());
}

#[tokio::test(start_paused = true)]
async fn each_client_is_told_what_changed_since_its_own_last_look() {
    let scene = Scene::new();
    let (first, second) = (scene.agent("first"), scene.agent("second"));
    first.find("button \"Star\"").await;
    second.ok("set 'textbox \"Subject\"' Lunch").await;
    assert!(!second.ok("click 'button \"Star\"'").await.contains("Lunch"));
    assert!(
        first
            .ok("click 'button \"Open Ada\"'")
            .await
            .contains("Lunch")
    );
    insta::assert_snapshot!(scene.transcript());
}

#[tokio::test(start_paused = true)]
async fn nothing_takes_the_focus_from_under_another_clients_keys() {
    let scene = Scene::new();
    scene.desktop.start("canvas", notes()).state().lacks_tree = true;
    let other = scene.agent("other");
    for step in [
        "window focus --app canvas",
        "open canvas",
        "screenshot --app canvas",
        "click '\"Done\"' --app canvas",
    ] {
        scene.inbox.state().set_value("Subject", "");
        let typing = scene.person.start("type abcdefghij --keys --app inbox");
        pass(ms(25)).await;
        other.ok(step).await;
        typing.await.unwrap().unwrap();
        assert_eq!(scene.subject(), "abcdefghij", "{step}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_look_never_raises_a_window() {
    let scene = Scene::new();
    scene.desktop.start("canvas", notes()).state().lacks_tree = true;
    scene.person.ok("window focus --app inbox").await;
    scene.sent();
    for look in [
        "see --app canvas",
        "find text --app canvas",
        "wait window --app canvas",
    ] {
        scene.agent("agent").ok(look).await;
    }
    assert_eq!(scene.sent(), [""; 0]);
    insta::assert_snapshot!(scene.transcript());
}
