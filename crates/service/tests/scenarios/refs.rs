//! A ref names one element, or is refused.

use deskhand_desktop::{Code, Outcome};
use deskhand_tree::{Node, Role, States};

use crate::scene::{Scene, notes};

#[tokio::test(start_paused = true)]
async fn a_ref_is_stale_once_its_element_is_gone_even_if_a_twin_comes() {
    let scene = Scene::new();
    let star = scene.person.find("button \"Star\"").await;
    scene.inbox.state().remove("Star");
    scene
        .inbox
        .state()
        .add("Inbox", Node::new(Role::Button, "Star"));
    scene
        .person
        .fails(&format!("click {star}"), Code::Stale, Outcome::NotSent)
        .await;
    assert_eq!(scene.sent(), [""; 0]);
    insta::assert_snapshot!(scene.transcript());
}

#[tokio::test(start_paused = true)]
async fn a_ref_is_stale_when_its_row_is_reused_for_another_item() {
    let scene = Scene::new();
    let row = |name: &str| {
        Node::new(Role::ListItem, name).with_children([Node::new(Role::Button, "Archive")])
    };
    let list = Node::new(Role::List, "Mail").with_children([row("From Ada"), row("From Grace")]);
    let mail = scene.desktop.start(
        "mail",
        Node::new(Role::Window, "Mail").with_children([list]),
    );
    let outline = scene.person.ok("see").await;
    let first = deskhand_testkit::refs(&outline, "Archive").remove(0);
    mail.state().rename("From Ada", "From Edsger");
    scene
        .person
        .fails(&format!("click {first}"), Code::Stale, Outcome::NotSent)
        .await;
    assert!(mail.state().pressed.is_empty());
    insta::assert_snapshot!(scene.transcript());
}

#[tokio::test(start_paused = true)]
async fn a_click_on_a_ref_in_a_calm_app_reads_only_that_control_first() {
    let scene = Scene::new();
    let star = scene.person.find("button \"Star\"").await;
    scene.desktop.calls();
    scene.person.ok(&format!("click {star}")).await;
    assert_eq!(
        scene.desktop.calls(),
        ["read \"Star\"", "perform Press on \"Star\"", "read inbox"]
    );

    scene
        .inbox
        .state()
        .rename("Three messages", "Four messages");
    scene.person.ok(&format!("click {star}")).await;
    assert_eq!(scene.desktop.calls()[0], "read inbox");
}

#[tokio::test(start_paused = true)]
async fn a_control_that_was_disabled_without_an_event_is_not_pressed() {
    let scene = Scene::new();
    let star = scene.person.find("button \"Star\"").await;
    scene.inbox.state().is_silent = true;
    scene
        .inbox
        .state()
        .set_state("Star", States::DISABLED, true);
    scene
        .person
        .fails(&format!("click {star}"), Code::Disabled, Outcome::NotSent)
        .await;
    assert_eq!(scene.sent(), [""; 0]);
    insta::assert_snapshot!(scene.transcript());
}

#[tokio::test(start_paused = true)]
async fn refs_outlive_a_stay_in_the_tray_and_not_the_app() {
    let scene = Scene::new();
    let star = scene.person.find("button \"Star\"").await;
    scene.inbox.state().is_in_tray = true;
    scene.person.ok("apps").await;
    scene.inbox.state().is_in_tray = false;
    scene.person.ok(&format!("click {star}")).await;
    scene.inbox.state().quit();
    scene.desktop.inbox();
    scene
        .person
        .fails(&format!("click {star}"), Code::NoApp, Outcome::NotSent)
        .await;
    assert_eq!(scene.pressed(), ["Star"]);
    insta::assert_snapshot!(scene.transcript());
}

#[tokio::test(start_paused = true)]
async fn a_ref_needs_no_app_and_refuses_another() {
    let scene = Scene::new();
    let star = scene.person.find("button \"Star\"").await;
    scene.desktop.start("notes", notes());
    scene
        .person
        .fails(
            &format!("click {star} --app notes"),
            Code::NotFound,
            Outcome::NotSent,
        )
        .await;
    scene.person.ok(&format!("click {star}")).await;
    assert_eq!(scene.pressed(), ["Star"]);
    assert_eq!(scene.desktop.front().unwrap(), "notes");
    insta::assert_snapshot!(scene.transcript());
}

#[tokio::test(start_paused = true)]
async fn a_selector_must_mean_one_element_that_can_be_reached() {
    let scene = Scene::new();
    scene
        .person
        .fails(
            "click 'button \"Reply\"'",
            Code::Ambiguous,
            Outcome::NotSent,
        )
        .await;
    scene
        .person
        .fails("click 'button \"Stra\"'", Code::NotFound, Outcome::NotSent)
        .await;
    scene.person.ok("click 'button \"Leave\"'").await;
    scene
        .person
        .fails("click 'button \"Star\"'", Code::Disabled, Outcome::NotSent)
        .await;
    assert_eq!(scene.pressed(), ["Leave"]);
    insta::assert_snapshot!(scene.transcript());
}
