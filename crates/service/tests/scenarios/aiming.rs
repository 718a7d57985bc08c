//! Steps reach their target, their window and their app, and say so when they did not.

use deskhand_desktop::{Code, Outcome};
use deskhand_tree::{Node, Role, States};

use crate::scene::{Scene, ms, notes};

#[tokio::test(start_paused = true)]
async fn a_click_that_selects_another_row_fails_and_stops_its_batch() {
    let scene = Scene::new();
    let rows = ["Keep", "Junk"].map(|name| Node::new(Role::ListItem, name));
    let files = scene.desktop.start(
        "files",
        Node::new(Role::Window, "Files").with_children([
            Node::new(Role::List, "Folder").with_children(rows),
            Node::new(Role::Button, "Remove"),
        ]),
    );
    (files.state()).on_press("Junk", |app| app.set_state("Keep", States::SELECTED, true));
    let steps = "click --pointer '\"Junk\"'\nclick 'button \"Remove\"'";
    let reply = scene.person.run(steps).await.unwrap();
    let error = reply.error().unwrap();
    assert_eq!(
        (error.code, error.outcome),
        (Code::Covered, Outcome::Changed)
    );
    assert_eq!(files.state().pressed, ["Junk"]);
    insta::assert_snapshot!(scene.transcript());
}

#[tokio::test(start_paused = true)]
async fn a_free_target_costs_one_hit_test_by_pointer_and_none_by_action() {
    let scene = Scene::new();
    let star = scene.person.find("Star").await;
    for (option, expected) in [("", 0), ("--pointer", 1)] {
        scene.person.ok(&format!("click {star} {option}")).await;
        let calls = scene.desktop.calls();
        let hit_tests = calls.iter().filter(|call| call.starts_with("hit test"));
        assert_eq!(hit_tests.count(), expected, "{calls:?}");
    }
    assert_eq!(scene.pressed(), ["Star", "Star"]);
}

#[tokio::test(start_paused = true)]
async fn two_opens_at_once_start_one_app() {
    let scene = Scene::new();
    scene.desktop.install("Notes", notes(), ms(800));
    let opens = [(); 2].map(|()| scene.person.start("open notes"));
    for open in opens {
        open.await.unwrap().unwrap();
    }
    assert_eq!(scene.sent(), ["launch notes"]);
}

#[tokio::test(start_paused = true)]
async fn each_of_two_windows_with_one_title_has_a_name() {
    let scene = Scene::new();
    let draft =
        |button| Node::new(Role::Window, "Draft").with_children([Node::new(Role::Button, button)]);
    let letters = scene.desktop.start("letters", draft("First"));
    letters.state().open_window(draft("Second"));
    scene.person.ok("apps").await;
    let ambiguous = scene
        .person
        .fails("see --window Draft", Code::Ambiguous, Outcome::NotSent);
    ambiguous.await;
    let outline = scene.person.ok("see").await;
    let (_, advice) = outline.rsplit_once(": see ").unwrap();
    let click = format!("click button {}", advice.trim_end_matches(')'));
    scene.person.ok(&click).await;
    assert_eq!(letters.state().pressed, ["First"]);
    insta::assert_snapshot!(scene.transcript());
}

#[tokio::test(start_paused = true)]
async fn every_reply_marks_text_from_pixels() {
    let scene = Scene::new();
    let app = scene.desktop.start("notes", notes());
    app.state().lacks_tree = true;
    for line in [
        "find '\"Done\"'",
        "wait '\"Done\"'",
        "read window",
        "click '\"Done\"'",
    ] {
        let reply = scene.person.ok(line).await;
        assert!(reply.contains("read from pixels"), "{line}: {reply}");
    }
    assert_eq!(app.state().pressed, ["Done"]);
}
