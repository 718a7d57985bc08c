//! What a client is told of the time between its calls, and of what is still to come.

use deskhand_desktop::{Code, Outcome};
use deskhand_testkit::fake::AppState;
use deskhand_tree::{Node, Role, States};

use crate::scene::{Scene, ms, notes, pass, timed};

/// Shows a message after a second, for two seconds.
fn toast(app: &mut AppState, role: Role, text: &'static str) {
    app.after(ms(1000), move |app| app.add("Inbox", Node::new(role, text)));
    app.after(ms(3000), move |app| app.remove(text));
}

#[tokio::test(start_paused = true)]
async fn a_toast_between_calls_is_told_once_at_the_next_call_of_any_kind() {
    let scene = Scene::new();
    scene.person.ok("click 'button \"Star\"'").await;
    for (role, call) in [
        (Role::Alert, "find 'button \"Star\"'"),
        (Role::Status, "read 'textbox \"Subject\"'"),
        (Role::Text, "click 'button \"Open Ada\"'"),
        (Role::Alert, "click 'button \"Missing\"'"),
        (Role::Alert, "see --under menubar"),
    ] {
        toast(&mut scene.inbox.state(), role, "The server is away");
        pass(ms(5000)).await;
        scene.person.run(call).await.ok();
        let again = scene
            .person
            .client
            .run(deskhand_desktop::operation::See::default());
        assert!(!again.await.unwrap().to_string().contains("server"));
    }
    insta::assert_snapshot!(scene.transcript());
}

#[tokio::test(start_paused = true)]
async fn a_toast_is_masked_and_told_only_to_clients_that_missed_it_and_may_see_the_app() {
    let scene = Scene::new();
    let (agent, watcher) = (scene.agent("agent"), scene.agent("watcher"));
    scene.person.ok("set 'textbox \"PIN\"' marmalade").await;
    agent.ok("see").await;
    toast(
        &mut scene.inbox.state(),
        Role::Alert,
        "marmalade is too weak",
    );
    pass(ms(2000)).await;
    assert!(watcher.ok("see").await.contains("too weak"));
    pass(ms(3000)).await;
    assert!(!watcher.ok("see").await.contains("too weak"));
    let told = scene.person.ok("see").await;
    assert!(
        told.contains("••• is too weak") && !told.contains("marmalade"),
        "{told}"
    );

    scene.settings("[policy]\nblocked_apps = [\"inbox\"]");
    scene.desktop.start("notes", notes());
    assert!(!agent.ok("see").await.contains("too weak"));
}

#[tokio::test(start_paused = true)]
async fn between_calls_nothing_is_read_for_a_ticker_or_long_after_the_last_call() {
    let scene = Scene::new();
    fn tick(app: &mut AppState, count: u64) {
        app.set_value("Status", &format!("Line {count}"));
        app.after(ms(100), move |app| tick(app, count + 1));
    }
    scene.person.ok("see").await;
    tick(&mut scene.inbox.state(), 0);
    pass(ms(2000)).await;
    scene.desktop.calls();
    pass(ms(600_000)).await;
    toast(&mut scene.inbox.state(), Role::Alert, "Nobody is there");
    pass(ms(5000)).await;
    assert_eq!(scene.desktop.calls(), [""; 0]);
}

#[tokio::test(start_paused = true)]
async fn a_page_that_a_step_opens_is_waited_for_or_said_to_be_loading() {
    for (load_time, took_about) in [(2000, 2000), (60_000, 5000)] {
        let scene = Scene::new();
        scene.inbox.state().on_press("Star", move |app| {
            app.add(
                "Inbox",
                Node::new(Role::Document, "Help").with_states(States::BUSY),
            );
            app.after(ms(load_time), |app| {
                app.add("Help", Node::new(Role::Heading, "Stars"));
                app.set_state("Help", States::BUSY, false);
            });
        });
        let (reply, took) = timed(scene.person.ok("click 'button \"Star\"'")).await;
        assert!(
            (ms(took_about)..ms(took_about + 50)).contains(&took),
            "{took:?}"
        );
        assert_eq!(
            reply.contains("heading \"Stars\""),
            load_time == 2000,
            "{reply}"
        );
        assert_eq!(
            reply.contains("still loading"),
            load_time != 2000,
            "{reply}"
        );
        // Later steps do not wait for it again.
        let (_, took) = timed(scene.person.ok("click 'button \"Open Ada\"'")).await;
        assert!(took < ms(20), "{took:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn an_app_whose_window_comes_after_the_reply_is_named_at_the_next_call() {
    for call in ["see --app inbox", "click 'button \"Open Ada\"' --app inbox"] {
        let scene = Scene::new();
        scene.person.ok("click 'button \"Star\"'").await;
        pass(ms(3000)).await;
        scene.desktop.start("notes", notes());
        let reply = scene.person.ok(call).await;
        assert!(
            reply.contains("notes (pid 1002) has opened a window"),
            "{reply}"
        );
        assert!(!scene.person.ok(call).await.contains("notes"));
    }
}

#[tokio::test(start_paused = true)]
async fn a_step_in_a_dialog_that_was_asked_for_tells_only_what_changed() {
    let scene = Scene::new();
    scene.person.ok("click 'button \"Leave\"'").await;
    scene
        .inbox
        .state()
        .on_press("No", |app| app.set_value("Status", "Kept"));
    scene.person.ok("click --at 60,70").await;
    scene.person.ok("see --window Confirm").await;
    scene
        .person
        .ok("click 'button \"Yes\"' --window Confirm")
        .await;
    assert_eq!(scene.pressed(), ["Leave", "No", "Yes"]);
    let gone = scene
        .person
        .fails("click 'button \"No\"'", Code::NotFound, Outcome::NotSent);
    gone.await;
    insta::assert_snapshot!(scene.transcript());
}

#[tokio::test(start_paused = true)]
async fn a_new_dialog_is_answered_once_it_takes_input_and_only_once() {
    // The second dialog comes only while the next step is looking for its button.
    for (opening_time, answer) in [(0, "key Return"), (1000, "click 'button \"Fine\"'")] {
        let scene = Scene::new();
        scene.inbox.state().dialog_delay = ms(500);
        scene.inbox.state().on_press("Star", move |app| {
            let button = Node::new(Role::Button, "Fine").with_states(States::DEFAULT);
            let dialog = Node::new(Role::Dialog, "Sure?").with_children([button]);
            app.after(ms(opening_time), |app| app.open_window(dialog));
        });
        pass(ms(500)).await;
        scene
            .person
            .ok(&format!("click 'button \"Star\"'\n{answer}"))
            .await;
        assert_eq!(scene.pressed(), ["Star", "Fine"]);
        assert_eq!(scene.sent().len(), 2);
    }
}
