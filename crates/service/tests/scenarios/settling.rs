//! How long a step waits for the app, and what it then reports.

use deskhand_desktop::{Code, Outcome};
use deskhand_testkit::fake::AppState;
use deskhand_tree::{Node, Role, States};

use crate::scene::{Scene, ms, notes, pass, timed};

#[tokio::test(start_paused = true)]
async fn a_step_returns_as_soon_as_the_app_has_reacted() {
    let scene = Scene::new();
    let (_, took) = timed(scene.person.ok("click 'button \"Star\"'")).await;
    assert!(took < ms(20), "{took:?}");
    assert_eq!(scene.pressed(), ["Star"]);
    insta::assert_snapshot!(scene.transcript());
}

#[tokio::test(start_paused = true)]
async fn a_late_reaction_is_waited_for() {
    let scene = Scene::new();
    scene.inbox.state().on_press("Star", |app| {
        app.after(ms(400), |app| app.set_value("Status", "Starred"))
    });
    scene.person.find("Star").await;
    pass(ms(1000)).await;
    let (_, took) = timed(scene.person.ok("click 'button \"Star\"'")).await;
    assert!((ms(400)..ms(420)).contains(&took), "{took:?}");
    insta::assert_snapshot!(scene.transcript());
}

#[tokio::test(start_paused = true)]
async fn a_dead_button_is_pressed_once_and_gives_no_change() {
    let scene = Scene::new();
    scene.inbox.state().on_press("Star", |_| {});
    let (_, took) = timed(scene.person.ok("click 'button \"Star\"'")).await;
    assert!((ms(800)..ms(850)).contains(&took), "{took:?}");
    assert_eq!(scene.sent(), ["perform Press on \"Star\""]);
    insta::assert_snapshot!(scene.transcript());
}

#[tokio::test(start_paused = true)]
async fn a_change_without_an_event_is_still_seen() {
    let scene = Scene::new();
    scene.inbox.state().is_silent = true;
    let (_, took) = timed(scene.person.ok("click 'button \"Star\"'")).await;
    assert!(took < ms(300), "{took:?}");
    insta::assert_snapshot!(scene.transcript());
}

#[tokio::test(start_paused = true)]
async fn a_burst_of_changes_is_reported_whole() {
    let scene = Scene::new();
    scene.inbox.state().on_press("Star", |app| {
        for number in 1..=5 {
            let line = Node::new(Role::Text, format!("Line {number}"));
            app.after(ms(3 * number), |app| app.add("Inbox", line));
        }
    });
    assert!(
        scene
            .person
            .ok("click 'button \"Star\"'")
            .await
            .contains("Line 5")
    );
    insta::assert_snapshot!(scene.transcript());
}

#[tokio::test(start_paused = true)]
async fn an_app_that_never_rests_does_not_hold_a_step_for_long() {
    let scene = Scene::new();
    fn tick(app: &mut AppState, count: u64) {
        app.set_value("Subject", &count.to_string());
        app.after(ms(2), move |app| tick(app, count + 1));
    }
    tick(&mut scene.inbox.state(), 0);
    let (reply, took) = timed(scene.person.ok("click 'button \"Star\"'")).await;
    assert!(
        reply.contains("Last: Star") && took < ms(1000),
        "{took:?} {reply}"
    );
}

#[tokio::test(start_paused = true)]
async fn a_name_with_an_ellipsis_waits_longer_for_its_dialog() {
    let scene = Scene::new();
    scene.inbox.state().rename("Star", "Options…");
    scene.inbox.state().on_press("Options…", |app| {
        app.set_value("Status", "Opening");
        app.after(ms(2000), |app| {
            app.open_window(Node::new(Role::Dialog, "Options"))
        });
    });
    assert!(
        scene
            .person
            .ok("click 'button \"Options…\"'")
            .await
            .contains("dialog")
    );
    insta::assert_snapshot!(scene.transcript());
}

#[tokio::test(start_paused = true)]
async fn a_change_after_the_reply_is_told_at_the_next_step() {
    let scene = Scene::new();
    scene.inbox.state().on_press("Star", |app| {
        app.after(ms(900), |app| app.rename("Three messages", "One starred"))
    });
    scene.person.ok("click 'button \"Star\"'").await;
    pass(ms(1000)).await;
    assert!(
        scene
            .person
            .ok("click 'button \"Open Ada\"'")
            .await
            .contains("One starred")
    );
    insta::assert_snapshot!(scene.transcript());
}

#[tokio::test(start_paused = true)]
async fn another_app_that_comes_to_the_front_is_named() {
    let scene = Scene::new();
    let desktop = scene.desktop.clone();
    scene.inbox.state().on_press("Star", |_| {});
    let click = scene.person.start("click 'button \"Star\"'");
    pass(ms(100)).await;
    desktop.start("notes", notes());
    assert!(click.await.unwrap().unwrap().to_string().contains("notes"));
    insta::assert_snapshot!(scene.transcript());
}

#[tokio::test(start_paused = true)]
async fn a_button_that_is_enabled_a_moment_later_is_waited_for() {
    let scene = Scene::new();
    scene.inbox.state().after(ms(300), |app| {
        app.set_state("Archive", States::DISABLED, false)
    });
    scene.person.ok("click 'button \"Archive\"'").await;
    scene
        .inbox
        .state()
        .set_state("Archive", States::DISABLED, true);
    scene
        .person
        .fails(
            "click 'button \"Archive\"'",
            Code::Disabled,
            Outcome::NotSent,
        )
        .await;
    assert_eq!(scene.pressed(), ["Archive"]);
    insta::assert_snapshot!(scene.transcript());
}

#[tokio::test(start_paused = true)]
async fn only_a_later_step_of_a_batch_waits_for_its_target() {
    let scene = Scene::new();
    scene.inbox.state().on_press("Star", |app| {
        app.after(ms(3000), |app| {
            app.add("Inbox", Node::new(Role::Button, "Unstar"))
        })
    });
    let (_, took) = timed(scene.person.fails(
        "click 'button \"Unstar\"'",
        Code::NotFound,
        Outcome::NotSent,
    ))
    .await;
    assert_eq!(took, ms(0));
    scene
        .person
        .ok("click 'button \"Star\"'\nclick 'button \"Unstar\"'")
        .await;
    let (batch, took) =
        timed(scene.person.run(
            "click 'button \"Open Ada\"'\nclick 'button \"Restar\"'\nclick 'button \"Star\"'",
        ))
        .await;
    assert_eq!(batch.unwrap().error().unwrap().code, Code::NotFound);
    assert!((ms(4000)..ms(4100)).contains(&took), "{took:?}");
    assert_eq!(scene.pressed(), ["Star", "Unstar", "Open Ada"]);
    insta::assert_snapshot!(scene.transcript());
}

#[tokio::test(start_paused = true)]
async fn a_value_that_the_app_takes_back_is_an_error() {
    let scene = Scene::new();
    scene
        .inbox
        .state()
        .add("Inbox", Node::new(Role::CheckBox, "Urgent"));
    scene.inbox.state().on_press("Urgent", |app| {
        app.set_state("Urgent", States::CHECKED, false)
    });
    scene
        .person
        .fails(
            "set 'checkbox \"Urgent\"' true",
            Code::Failed,
            Outcome::NoChange,
        )
        .await;
    scene.person.ok("set 'checkbox \"Urgent\"' false").await;
    assert_eq!(scene.pressed(), ["Urgent"]);
    insta::assert_snapshot!(scene.transcript());
}

#[tokio::test(start_paused = true)]
async fn a_control_that_hides_its_value_is_not_said_to_have_refused_one() {
    let scene = Scene::new();
    let mut urgent = Node::new(Role::CheckBox, "Urgent");
    urgent.states |= States::UNKNOWN_VALUE;
    scene.inbox.state().add("Inbox", urgent);
    scene.inbox.state().on_press("Urgent", |app| {
        app.set_state("Urgent", States::CHECKED, false)
    });
    let set = "set 'checkbox \"Urgent\"' true";
    (scene.person.fails(set, Code::Failed, Outcome::Unknown)).await;
    assert_eq!(scene.pressed(), ["Urgent"]);
}

#[tokio::test(start_paused = true)]
async fn wait_ends_with_the_event_or_at_its_limit() {
    let scene = Scene::new();
    scene.inbox.state().after(ms(5100), |app| {
        app.rename("Three messages", "Four messages")
    });
    let (_, took) = timed(scene.person.ok("wait '\"Four messages\"'")).await;
    assert!((ms(5100)..ms(5120)).contains(&took), "{took:?}");
    let (_, took) = timed(scene.person.fails(
        "wait '\"Four messages\"' --gone --timeout 3",
        Code::Timeout,
        Outcome::NotSent,
    ))
    .await;
    assert!((ms(3000)..ms(3020)).contains(&took), "{took:?}");
    let coming = scene.person.start("wait 'button \"Done\"' --app notes");
    pass(ms(2000)).await;
    scene.desktop.start("notes", notes());
    coming.await.unwrap().unwrap();
    insta::assert_snapshot!(scene.transcript());
}

#[tokio::test(start_paused = true)]
async fn return_waits_for_a_default_button_that_is_about_to_be_enabled() {
    for (step, subject) in [
        ("key Return", ""),
        ("key h i Return", "hi"),
        (r#"{"op": "type", "text": "hi\n"}"#, "hi"),
    ] {
        let scene = Scene::new();
        {
            let mut app = scene.inbox.state();
            app.set_state("Delete", States::DISABLED, true);
            app.after(ms(150), |app| {
                app.set_state("Delete", States::DISABLED, false)
            });
        }
        // The button needs approval while it is still disabled.
        let agent = scene.agent("agent");
        agent
            .fails("key Return", Code::Denied, Outcome::NotSent)
            .await;
        assert!(scene.inbox.state().element("Delete").is(States::DISABLED));

        scene.person.ok(step).await;
        assert_eq!(scene.pressed(), ["Delete"], "{step}");
        assert_eq!(scene.inbox.state().element("Subject").value, subject);
    }
}

#[tokio::test(start_paused = true)]
async fn return_is_still_sent_if_the_default_button_stays_disabled() {
    let scene = Scene::new();
    (scene.inbox.state()).set_state("Delete", States::DISABLED, true);
    let (reply, took) = timed(scene.person.ok("key Return")).await;
    assert!(
        reply.contains("no_change") && took < ms(1600),
        "{took:?} {reply}"
    );
    assert_eq!(scene.sent(), ["key Return"]);
}
