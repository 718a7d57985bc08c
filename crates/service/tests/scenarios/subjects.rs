//! A ref means what its client was last told, and `for` picks a control by its record.

use deskhand_desktop::{Code, Outcome, Reply};
use deskhand_testkit::{fake::FakeApp, refs};
use deskhand_tree::{Node, Role, States};

use crate::scene::{Scene, Speaker};

/// Starts an app that shows one request at a time. Approve brings up the next one.
fn requests(scene: &Scene) -> FakeApp {
    let window = Node::new(Role::Window, "Requests").with_children([
        Node::new(Role::Button, "Inbox (3)"),
        Node::new(Role::Heading, "Request from Alice"),
        Node::new(Role::Text, "5 min ago"),
        Node::new(Role::TextBox, "Title").with_states(States::EDITABLE),
        Node::new(Role::Button, "Approve"),
        Node::new(Role::Button, "Open"),
    ]);
    let app = scene.desktop.start("requests", window);
    app.state().on_press("Approve", |app| {
        app.rename("Request from Alice", "Request from Bob")
    });
    app
}

async fn seen(client: &Speaker, name: &str) -> String {
    refs(&client.ok("see").await, name).remove(0)
}

async fn is_stale(client: &Speaker, reference: &str) {
    let click = format!("click {reference}");
    client.fails(&click, Code::Stale, Outcome::NotSent).await;
}

#[tokio::test(start_paused = true)]
async fn a_ref_with_another_name_or_subject_is_refused_until_its_new_line_is_told() {
    let scene = Scene::new();
    let (app, person) = (requests(&scene), &scene.person);
    let outline = person.ok("see").await;
    let [approve, open] = ["Approve", "Open"].map(|name| refs(&outline, name).remove(0));
    app.state().rename("Open", "Archive all");
    app.state()
        .rename("Request from Alice", "Request from Carol");
    is_stale(person, &open).await;
    // A line without its heading does not tell the subject.
    person.ok("find button").await;
    is_stale(person, &approve).await;
    assert!(app.state().pressed.is_empty());
    person.ok(&format!("click {open}")).await;
    assert_eq!(app.state().pressed, ["Archive all"]);
    insta::assert_snapshot!(scene.transcript());
}

#[tokio::test(start_paused = true)]
async fn what_one_client_was_told_does_not_count_for_another() {
    let scene = Scene::new();
    let (app, agent) = (requests(&scene), scene.agent("agent"));
    let open = seen(&agent, "Open").await;
    app.state().rename("Request from Alice", "Request from Bob");
    scene.person.ok("see").await;
    is_stale(&agent, &open).await;
    assert!(app.state().pressed.is_empty());
}

#[tokio::test(start_paused = true)]
async fn counters_clocks_and_the_clients_own_edits_leave_a_ref_good() {
    let scene = Scene::new();
    let (app, person) = (requests(&scene), &scene.person);
    let outline = person.ok("see").await;
    let [inbox, open] = ["Inbox (3)", "Open"].map(|name| refs(&outline, name).remove(0));
    app.state().rename("Inbox (3)", "Inbox (5)");
    app.state().rename("5 min ago", "1 hour ago");
    let batch = format!("click {inbox}\nset textbox Holiday\nset textbox Leave\nclick {open}");
    person.ok(&batch).await;
    assert_eq!(app.state().pressed, ["Inbox (5)", "Open"]);
}

#[tokio::test(start_paused = true)]
async fn a_reply_tells_the_next_record_but_a_step_of_the_same_batch_has_not_heard_it() {
    for is_batch in [false, true] {
        let scene = Scene::new();
        let (app, person) = (requests(&scene), &scene.person);
        let click = format!("click {}", seen(person, "Approve").await);
        if is_batch {
            let Ok(Reply::Batch(done)) = person.run(&format!("{click}\n{click}")).await else {
                panic!("a batch has a reply");
            };
            assert_eq!(done.error.unwrap().code, Code::Stale);
        } else {
            person.ok(&click).await;
            app.state().on_press("Approve", |_| {});
            person.ok(&click).await;
        }
        assert_eq!(app.state().pressed.len(), if is_batch { 1 } else { 2 });
    }
}

#[tokio::test(start_paused = true)]
async fn a_command_is_stale_once_someone_else_has_changed_the_selection() {
    let scene = Scene::new();
    let files = ["a.txt", "b.txt"].map(|name| Node::new(Role::ListItem, name));
    let window = Node::new(Role::Window, "Files").with_children([
        Node::new(Role::Button, "Archive"),
        Node::new(Role::List, "").with_children(files),
    ]);
    let app = scene.desktop.start("files", window);
    app.state().set_state("a.txt", States::SELECTED, true);
    let archive = seen(&scene.person, "Archive").await;
    app.state().set_state("a.txt", States::SELECTED, false);
    app.state().set_state("b.txt", States::SELECTED, true);
    is_stale(&scene.person, &archive).await;
    assert!(app.state().pressed.is_empty());
}

#[tokio::test(start_paused = true)]
async fn an_ambiguous_selector_is_told_what_each_match_is_for() {
    let scene = Scene::new();
    let card = |name| {
        [
            Node::new(Role::Heading, name),
            Node::new(Role::Button, "Pay"),
        ]
    };
    let cards = ["INV-1001", "INV-1002"].map(card);
    let window = Node::new(Role::Window, "Invoices").with_children(cards.concat());
    let (app, person) = (scene.desktop.start("invoices", window), &scene.person);
    person
        .fails("click button", Code::Ambiguous, Outcome::NotSent)
        .await;
    let absent = r#"click 'button "Pay" for "INV-100"'"#;
    person.fails(absent, Code::NotFound, Outcome::NotSent).await;
    let second = refs(&person.ok("see").await, "Pay").remove(1);
    let found = person.ok(r#"find 'button "Pay" for "INV-1002"'"#).await;
    assert_eq!(refs(&found, "Pay"), [second]);
    assert!(app.state().pressed.is_empty());
    insta::assert_snapshot!(scene.transcript());
}

#[tokio::test(start_paused = true)]
async fn a_browsers_pop_up_does_not_take_a_click_from_its_page() {
    let scene = Scene::new();
    let below = Node::new(Role::Button, "Save").with_states(States::HIDDEN | States::OFFSCREEN);
    let page = Node {
        url: "https://shop.example/".into(),
        ..Node::new(Role::Document, "Profile").with_children([below])
    };
    let pop_up = Node::new(Role::AlertDialog, "Keep this address?")
        .with_children([Node::new(Role::Button, "Save")]);
    let window = Node::new(Role::Window, "Profile").with_children([page, pop_up]);
    let app = scene.desktop.start("browser", window);
    let click = r#"click 'button "Save"'"#;
    (scene.person)
        .fails(click, Code::Ambiguous, Outcome::NotSent)
        .await;
    assert!(app.state().pressed.is_empty());
}
