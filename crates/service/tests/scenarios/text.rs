//! Selecting and replacing text, and reading its formatting.

use deskhand_desktop::{Code, Outcome};
use deskhand_platform::Run;
use deskhand_testkit::{assert_holds, fake::FakeApp};
use deskhand_tree::{
    Node, Role, States,
    format::{Alignment, Mark},
};

use crate::scene::Scene;

const LETTER: &str = "Dear Ann,\nAcme Ltd isn’t late. Ask ACME LTD.\nYours, Acme Ltd";

fn field(name: &str, value: &str) -> Node {
    Node {
        value: value.into(),
        ..Node::new(Role::TextBox, name).with_states(States::EDITABLE)
    }
}

/// An editor whose search box has the focus.
fn editor(scene: &Scene, text: &str) -> FakeApp {
    let window = Node::new(Role::Window, "Letter").with_children([
        field("Search", "").with_states(States::FOCUSED),
        field("Body", text).with_states(States::MULTILINE),
        field("PIN", "hunter2").with_states(States::PASSWORD),
        Node::new(Role::Button, "Bold"),
        Node::new(Role::Button, "Dead"),
    ]);
    scene.desktop.start("editor", window)
}

fn body(app: &FakeApp) -> String {
    app.state().element("Body").value.clone()
}

fn selected(app: &FakeApp) -> Option<(usize, usize)> {
    let selection = app.state().selection.clone();
    selection.map(|(_, range)| (range.start, range.end))
}

#[tokio::test(start_paused = true)]
async fn select_finds_the_document_and_says_how_to_pick_a_match() {
    let scene = Scene::new();
    let (app, person) = (editor(&scene, LETTER), &scene.person);
    for (line, code) in [
        ("select --text 'Acme Ltd'", Code::Ambiguous),
        ("select --text \"isn't\"", Code::NotFound),
        ("select --text Ann --prefix Hello", Code::NotFound),
        ("select 'textbox \"PIN\"' --text hunter", Code::Denied),
    ] {
        person.fails(line, code, Outcome::NotSent).await;
    }
    assert_eq!(selected(&app), None);
    person.ok("select --text 'Acme Ltd' --prefix Yours,").await;
    assert_eq!(selected(&app), Some((52, 60)));
    assert!(app.state().element("Body").is(States::FOCUSED));
    person.ok("see").await;
    person.ok("select --text Ann --caret end").await;
    assert_eq!(selected(&app), Some((8, 8)));
    insta::assert_snapshot!(scene.transcript());
}

#[tokio::test(start_paused = true)]
async fn replace_changes_one_match_or_all_and_tells_what_it_left() {
    let scene = Scene::new();
    let (app, person) = (editor(&scene, LETTER), &scene.person);
    (person.fails(
        "replace 'Acme Ltd' Zenith",
        Code::Ambiguous,
        Outcome::NotSent,
    ))
    .await;
    assert_eq!(body(&app), LETTER);
    person.ok("replace 'Acme Ltd' 'Acme Ltd & Co' --all").await;
    person.ok("replace Ann Bob").await;
    let wanted = LETTER
        .replace("Acme Ltd", "Acme Ltd & Co")
        .replace("Ann", "Bob");
    assert_eq!(body(&app), wanted);
    insta::assert_snapshot!(scene.transcript());
}

#[tokio::test(start_paused = true)]
async fn new_formatting_is_a_change_and_a_moved_caret_is_not() {
    let scene = Scene::new();
    let (app, person) = (editor(&scene, LETTER), &scene.person);
    app.state().on_press("Bold", |app| {
        let format = [Mark::Bold].into_iter().collect();
        app.formats = vec![Run {
            range: 5..8,
            format,
        }];
    });
    app.state().on_press("Dead", |app| {
        app.selection.as_mut().unwrap().1 = 2..2;
    });
    person.ok("select --text Ann").await;
    let bold = person.ok("click 'button \"Bold\"'").await;
    assert_holds(&bold, &[": changed", "selection \"Ann\" bold"]);
    let dead = person.ok("click 'button \"Dead\"'").await;
    assert_holds(&dead, &[": no_change", "caret after \"De\""]);
}

#[tokio::test(start_paused = true)]
async fn a_card_number_shows_through_no_selection_and_no_search() {
    let scene = Scene::new();
    let app = editor(&scene, "Pay with 4111 1111 1111 1111 today");
    let agent = scene.agent("agent");
    agent.ok("select --text today").await;
    app.state().selection.as_mut().unwrap().1 = 4..16;
    assert_holds(&agent.ok("see").await, &["selection \"with •••••••\""]);
    for (line, code) in [
        ("select --text 4111", Code::NotFound),
        ("replace 'with ••••' x", Code::Denied),
    ] {
        agent.fails(line, code, Outcome::NotSent).await;
    }
    agent.ok("replace today tomorrow").await;
    assert_eq!(body(&app), "Pay with 4111 1111 1111 1111 tomorrow");
    assert!(!scene.transcript().contains("1111"));
    let log = std::fs::read_to_string(scene.folder.path().join("log.jsonl")).unwrap();
    assert!(
        log.contains("Selected text in") && !log.contains("today"),
        "{log}"
    );
}

#[tokio::test(start_paused = true)]
async fn an_apps_text_passes_for_no_mark_and_no_note() {
    let scene = Scene::new();
    let app = editor(&scene, "Title\nsay \"x\"{bold} here\n(end)");
    let run = |range, marks: &[Mark]| Run {
        range,
        format: marks.iter().cloned().collect(),
    };
    let (usual, left) = (Mark::Size(120), Mark::Align(Alignment::Left));
    let link = Mark::Link("https://example.org/\"}".into());
    app.state().formats = vec![
        run(
            0..5,
            &[
                Mark::Size(185),
                Mark::Heading(1),
                Mark::Align(Alignment::Center),
            ],
        ),
        run(5..20, &[usual.clone(), left.clone()]),
        run(20..24, &[usual.clone(), left.clone(), link]),
        run(24..30, &[usual, left]),
    ];
    let agent = scene.agent("agent");
    agent.ok("read document --styled").await;
    agent.ok("read document --raw").await;
    insta::assert_snapshot!(scene.transcript());
}
