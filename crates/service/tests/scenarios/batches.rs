//! A batch answers with each step's outcome and one net diff, and checks what its steps expect.

use deskhand_desktop::{Code, Outcome, Reply, reply::Steps};
use deskhand_testkit::{
    fake::{AppState, FakeApp},
    find_ref,
};
use deskhand_tree::{Node, Role, States};

use crate::scene::{Scene, ms};

fn say(app: &mut AppState, text: &str) {
    let old = app.element("Status").children[0].name.clone();
    app.rename(&old, text);
}

/// Starts an app whose button Edit opens a dialog, and whose OK closes that and reports `result`.
fn orders(scene: &Scene, result: &'static str) -> FakeApp {
    let window = Node::new(Role::Window, "Orders").with_children([
        Node::new(Role::Button, "Edit"),
        Node::new(Role::Button, "Next"),
        Node::new(Role::Status, "Status").with_children([Node::new(Role::Text, "Idle")]),
    ]);
    let app = scene.desktop.start("orders", window);
    app.state().on_press("Edit", |app| {
        app.open_window(Node::new(Role::Dialog, "Order").with_children([
            Node::new(Role::TextBox, "Qty").with_states(States::EDITABLE),
            Node::new(Role::Button, "OK"),
        ]))
    });
    app.state().on_press("OK", move |app| {
        app.remove("Order");
        say(app, result);
    });
    (app.state()).on_press("Next", |app| say(app, "Ready"));
    app
}

async fn batch(scene: &Scene, lines: &[&str]) -> Steps {
    match scene.person.run(&lines.join("\n")).await.unwrap() {
        Reply::Batch(done) => done,
        other => panic!("{other}"),
    }
}

const EDIT: &str = r#"click '"Edit"'"#;
const NEXT: &str = r#"click '"Next"'"#;

#[tokio::test(start_paused = true)]
async fn a_dialog_that_came_and_went_is_in_no_diff() {
    let scene = Scene::new();
    let _app = orders(&scene, "Order saved");
    let set = r#"set '"Qty"' 408 --expect 'textbox "Qty" = "408"'"#;
    let ok = r#"click '"OK"' --expect '"Order saved"' --expect-gone dialog"#;
    let done = batch(&scene, &[EDIT, set, ok]).await;
    assert_eq!(done.error, None);
    assert_eq!(done.net[0].changes.len(), 1);
    insta::assert_snapshot!(scene.transcript());
}

#[tokio::test(start_paused = true)]
async fn an_error_that_a_later_step_takes_away_is_still_told() {
    let scene = Scene::new();
    let _app = orders(&scene, "Saving failed");
    let done = batch(&scene, &[EDIT, r#"click '"OK"'"#, NEXT]).await;
    let text = Reply::Batch(done).to_string();
    assert!(text.contains("(it showed \"Saving failed\")\n3."), "{text}");
}

#[tokio::test(start_paused = true)]
async fn a_failure_shows_the_dialog_where_it_stopped_once() {
    let scene = Scene::new();
    let _app = orders(&scene, "Order saved");
    let set = r#"set '"Amount"' 408"#;
    batch(&scene, &[EDIT, set, NEXT, NEXT]).await;
    batch(&scene, &[set, NEXT]).await;
    insta::assert_snapshot!(scene.transcript());
}

#[tokio::test(start_paused = true)]
async fn an_expectation_is_not_met_by_other_words_or_an_old_message() {
    for (result, old) in [("Order not saved", "Idle"), ("Order saved", "Order saved")] {
        let scene = Scene::new();
        let app = orders(&scene, result);
        say(&mut app.state(), old);
        let ok = r#"click '"OK"' --expect '~"saved"'"#;
        let error = batch(&scene, &[EDIT, ok, NEXT]).await.error.unwrap();
        assert_eq!(
            (error.code, error.outcome),
            (Code::Timeout, Outcome::Changed)
        );
        assert_eq!(app.state().pressed, ["Edit", "OK"]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_late_result_is_waited_for_and_is_in_the_diff() {
    let scene = Scene::new();
    let app = orders(&scene, "");
    app.state().on_press("Next", |app| {
        app.after(ms(3000), |app| say(app, "Order sent"))
    });
    let done = batch(&scene, &[&format!("{NEXT} --expect '\"Order sent\"'")]).await;
    assert_eq!(done.error, None);
    assert_eq!(done.net[0].changes[0].element.name, "Order sent");
}

#[tokio::test(start_paused = true)]
async fn an_optional_step_is_skipped_only_if_its_target_is_absent() {
    let scene = Scene::new();
    let app = orders(&scene, "Order saved");
    let ok = r#"click '"OK"' --optional"#;
    let done = batch(&scene, &[ok, EDIT, ok, "click button --optional", NEXT]).await;
    assert!(matches!(done.steps[0], Reply::Skipped(_)));
    assert_eq!(done.error.unwrap().code, Code::Ambiguous);
    assert_eq!(app.state().pressed, ["Edit", "OK"]);
}

#[tokio::test(start_paused = true)]
async fn each_app_has_its_own_net_changes() {
    let scene = Scene::new();
    let _app = orders(&scene, "");
    let other = r#"click '"Open Ada"' --app inbox"#;
    let done = batch(&scene, &[NEXT, other]).await;
    let apps = Vec::from_iter(done.net.iter().map(|net| net.app.name.as_str()));
    assert_eq!(apps, ["orders", "inbox"]);
}

#[tokio::test(start_paused = true)]
async fn refs_outlast_a_redraw_by_a_click_in_their_list_but_not_one_by_a_command() {
    const NAMES: [&str; 3] = ["Page 1", "Page 2", "Page 3"];
    let scene = Scene::new();
    let pages = NAMES.map(|name| Node::new(Role::ListItem, name));
    let window = Node::new(Role::Window, "Deck").with_children([
        Node::new(Role::Button, "Swap"),
        Node::new(Role::List, "Pages").with_children(pages),
    ]);
    let app = scene.desktop.start("deck", window);
    for name in NAMES.iter().chain(&["Swap"]) {
        app.state().on_press(name, |app| {
            for name in NAMES {
                app.remove(name);
                app.add("Pages", Node::new(Role::ListItem, name));
            }
        });
    }
    let outline = scene.person.ok("see").await;
    let [one, two, three] = NAMES.map(|name| format!("click {}", find_ref(&outline, name)));
    let done = batch(&scene, &[&one, &two, &three, r#"click '"Swap"'"#, &one]).await;
    assert_eq!(done.error.unwrap().code, Code::Stale);
    assert_eq!(app.state().pressed, ["Page 1", "Page 2", "Page 3", "Swap"]);
}

#[tokio::test(start_paused = true)]
async fn text_that_no_field_takes_stops_a_batch() {
    let scene = Scene::new();
    let app = orders(&scene, "");
    app.state().set_state("Edit", States::FOCUSED, true);
    let error = batch(&scene, &["type 555", NEXT]).await.error.unwrap();
    assert_eq!(
        (error.code, error.outcome),
        (Code::Failed, Outcome::NoChange)
    );
    assert!(app.state().pressed.is_empty());
}
