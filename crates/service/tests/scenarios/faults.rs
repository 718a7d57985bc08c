//! Apps that hang or die, and routes that fail.

use deskhand_desktop::{Code, Outcome};
use deskhand_platform::{Error, HANG_TIME};

use crate::scene::{Scene, assert_failed, ms, notes, pass, timed};

#[tokio::test(start_paused = true)]
async fn a_hung_app_is_given_up_on_in_time_and_holds_up_no_other() {
    let scene = Scene::new();
    scene.inbox.state().is_hung = true;
    let other = scene.desktop.start("notes", notes());
    let stuck = scene.person.start("click 'button \"Star\"' --app inbox");
    let (_, took) = timed(scene.person.ok("set textbox Hello --app notes")).await;
    assert!(took < ms(50), "{took:?}");
    let (result, rest) = timed(stuck).await;
    assert_failed(result.unwrap(), Code::Unresponsive, Outcome::NotSent);
    assert!(took + rest <= HANG_TIME + ms(10), "{rest:?}");
    assert_eq!(other.state().element("Text").value, "Hello");
    assert_eq!(scene.pressed(), [""; 0]);
    insta::assert_snapshot!(scene.transcript());
}

#[tokio::test(start_paused = true)]
async fn a_press_that_hangs_the_app_has_an_unknown_outcome_and_is_sent_once() {
    let scene = Scene::new();
    scene
        .person
        .fails(
            "click 'button \"Fetch\"'",
            Code::Unresponsive,
            Outcome::Unknown,
        )
        .await;
    assert_eq!(scene.sent(), ["perform Press on \"Fetch\""]);
    insta::assert_snapshot!(scene.transcript());
}

#[tokio::test(start_paused = true)]
async fn a_hung_apps_window_can_still_be_moved_and_pictured() {
    let scene = Scene::new();
    scene.inbox.state().is_hung = true;
    let (_, took) = timed(scene.person.ok("window move 30,40")).await;
    assert!(took < ms(50), "{took:?}");
    scene.agent("agent").ok("screenshot").await;
    assert_eq!(scene.inbox.state().element("Inbox").bounds.unwrap().x, 30);
    insta::assert_snapshot!(scene.transcript());
}

#[tokio::test(start_paused = true)]
async fn a_press_that_ends_the_app_has_worked() {
    let scene = Scene::new();
    scene.inbox.state().on_press("Leave", |app| app.quit());
    scene.person.ok("click 'button \"Leave\"'").await;
    scene
        .person
        .fails("see --app inbox", Code::NoApp, Outcome::NotSent)
        .await;
    insta::assert_snapshot!(scene.transcript());
}

#[tokio::test(start_paused = true)]
async fn an_app_that_falls_silent_and_then_goes_has_quit() {
    let scene = Scene::new();
    scene.inbox.state().on_press("Leave", |app| {
        app.is_hung = true;
        app.after(ms(1000), |app| app.quit());
    });
    assert!(
        scene
            .person
            .ok("click 'button \"Leave\"'")
            .await
            .contains("has quit")
    );
    insta::assert_snapshot!(scene.transcript());
}

#[tokio::test(start_paused = true)]
async fn a_batch_stays_in_its_app_and_ends_when_that_dies() {
    let scene = Scene::new();
    let other = scene.desktop.start("notes", notes());
    other.state().on_press("Done", |app| app.quit());
    let batch = scene
        .person
        .run("click 'button \"Done\"'\ntype Oops")
        .await
        .unwrap();
    assert_eq!(batch.error().unwrap().code, Code::NoApp);
    assert_eq!(scene.subject(), "");
    insta::assert_snapshot!(scene.transcript());
}

#[tokio::test(start_paused = true)]
async fn an_app_that_dies_ends_a_wait() {
    let scene = Scene::new();
    let waiting = scene.person.start("wait '\"Never\"' --timeout 600");
    pass(ms(1000)).await;
    scene.inbox.state().quit();
    let (result, took) = timed(waiting).await;
    assert_failed(result.unwrap(), Code::NoApp, Outcome::NotSent);
    assert!(took <= ms(250), "{took:?}");
    insta::assert_snapshot!(scene.transcript());
}

#[tokio::test(start_paused = true)]
async fn the_pointer_is_tried_only_where_the_action_did_nothing() {
    let scene = Scene::new();
    scene
        .desktop
        .fail_next("perform", Error::unsupported("no such action"));
    scene.person.ok("click 'button \"Star\"'").await;
    assert_eq!(scene.pressed(), ["Star"]);
    assert_eq!(scene.sent().len(), 2);

    scene.desktop.fail_next(
        "perform",
        Error::failed("the connection broke").after_sending(),
    );
    scene
        .person
        .fails(
            "click 'button \"Open Ada\"'",
            Code::Failed,
            Outcome::Unknown,
        )
        .await;
    assert_eq!(scene.sent().len(), 1);
    insta::assert_snapshot!(scene.transcript());
}

#[tokio::test(start_paused = true)]
async fn a_step_whose_every_route_fails_sends_nothing() {
    let scene = Scene::new();
    scene.inbox.state().lacks_actions = true;
    scene.desktop.start("notes", notes());
    scene
        .desktop
        .fail_next("pointer", Error::unavailable("this desktop has no pointer"));
    scene
        .person
        .fails(
            "click 'button \"Star\"' --app inbox",
            Code::Unsupported,
            Outcome::NotSent,
        )
        .await;
    assert_eq!(scene.pressed(), [""; 0]);
    insta::assert_snapshot!(scene.transcript());
}

#[tokio::test(start_paused = true)]
async fn an_app_that_shows_no_window_is_started_once() {
    let scene = Scene::new();
    scene.desktop.install("Notes", notes(), ms(60_000));
    let (_, took) = timed(
        scene
            .person
            .fails("open notes", Code::Timeout, Outcome::Unknown),
    )
    .await;
    assert!((ms(30_000)..ms(30_100)).contains(&took), "{took:?}");
    assert_eq!(scene.sent(), ["launch notes"]);
    insta::assert_snapshot!(scene.transcript());
}
