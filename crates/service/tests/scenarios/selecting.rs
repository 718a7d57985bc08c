//! Selecting several items, holding modifiers, and resting the pointer.

use deskhand_desktop::{Code, Outcome};
use deskhand_testkit::{assert_holds, fake::FakeApp};
use deskhand_tree::{Node, Role, States};

use crate::scene::{Scene, ms};

const FILES: [&str; 4] = ["a.txt", "b.txt", "c.txt", "d.txt"];

fn files(scene: &Scene, max_selected: usize) -> FakeApp {
    let item = |name| Node::new(Role::ListItem, name);
    let window = Node::new(Role::Window, "Files").with_children([
        Node::new(Role::List, "Folder").with_children(FILES.map(item)),
        Node::new(Role::List, "Places").with_children([item("Home")]),
        Node::new(Role::Button, "Share"),
    ]);
    let app = scene.desktop.start("Files", window);
    app.state().max_selected = max_selected;
    app
}

fn selected(app: &FakeApp) -> Vec<&'static str> {
    let is_selected = |name: &&str| app.state().element(name).is(States::SELECTED);
    FILES.into_iter().filter(is_selected).collect()
}

#[tokio::test(start_paused = true)]
async fn exactly_the_named_items_are_selected_and_no_one_is_asked() {
    let scene = Scene::new();
    let (app, agent) = (files(&scene, 9), scene.agent("agent"));
    app.state().set_state("b.txt", States::SELECTED, true);
    let reply = agent.ok(r#"select '"c.txt"' '"a.txt"' '"c.txt"'"#).await;
    assert_holds(&reply, &[r#"Selected listitem "c.txt", listitem "a.txt""#]);
    assert_eq!(selected(&app), ["a.txt", "c.txt"]);
    agent.ok(r#"click '"d.txt"' --with mod"#).await;
    assert_eq!(selected(&app), ["a.txt", "c.txt", "d.txt"]);
    agent.ok(r#"select '"d.txt"'"#).await;
    assert_eq!(selected(&app), ["d.txt"]);
}

#[tokio::test(start_paused = true)]
async fn targets_that_cannot_be_selected_leave_the_selection_alone() {
    let scene = Scene::new();
    let app = files(&scene, 9);
    app.state().set_state("b.txt", States::SELECTED, true);
    for (line, code) in [
        (r#"select '"a.txt"' '"e.txt"'"#, Code::NotFound),
        (r#"select '"a.txt"' '"Home"'"#, Code::InvalidArgument),
        (r#"select '"Share"'"#, Code::Unsupported),
    ] {
        scene.person.fails(line, code, Outcome::NotSent).await;
    }
    assert_eq!(selected(&app), ["b.txt"]);
}

#[tokio::test(start_paused = true)]
async fn a_list_that_takes_one_item_or_none_is_named_as_the_cause() {
    let scene = Scene::new();
    let (app, line) = (files(&scene, 1), r#"select '"a.txt"' '"b.txt"'"#);
    let error = scene.person.run(line).await.unwrap_err();
    assert_holds(&error.message, &[r#"list "Folder" takes only one item"#]);
    app.state().max_selected = 0;
    let error = scene.person.run(line).await.unwrap_err();
    assert_holds(&error.message, &["does not say that it is selected"]);
}

#[tokio::test(start_paused = true)]
async fn a_hover_waits_for_a_late_tool_tip_and_presses_nothing() {
    let scene = Scene::new();
    let app = files(&scene, 9);
    app.state().on_hover("Share", |app| {
        app.after(ms(1200), |app| {
            app.add("Files", Node::new(Role::Tooltip, "Sends a link"))
        });
    });
    let reply = scene.person.ok(r#"hover '"Share"'"#).await;
    assert_holds(&reply, &[": changed", r#"tooltip "Sends a link""#]);
    assert!(!reply.contains("Meanwhile"), "{reply}");
    let reply = scene.person.ok(r#"hover '"a.txt"'"#).await;
    assert_holds(&reply, &["no_change", "nothing appeared"]);
    assert!(app.state().pressed.is_empty() && selected(&app).is_empty());
}
