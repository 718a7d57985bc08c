//! Opening files and addresses, and answering file dialogs.

use std::{
    fs,
    os::unix::fs::{PermissionsExt, symlink},
    path::PathBuf,
};

use deskhand_desktop::{Answer, Code, Outcome};
use deskhand_testkit::{
    assert_holds,
    fake::{AppState, FakeApp},
};
use deskhand_tree::{Node, Role, States};

use crate::scene::{Scene, ms, notes};

fn write(scene: &Scene, name: &str, text: &str) -> String {
    let file = scene.folder.path().join(name);
    fs::write(&file, text).unwrap();
    file.display().to_string()
}

fn launches(scene: &Scene) -> Vec<String> {
    let mut calls = scene.sent();
    calls.retain(|call| call.starts_with("launch"));
    calls
}

#[tokio::test(start_paused = true)]
async fn a_file_opens_in_the_default_app_or_the_named_one_and_the_batch_stays_there() {
    let scene = Scene::new();
    scene.desktop.install("Viewer", notes(), ms(2000));
    scene.desktop.install("Editor", notes(), ms(2000));
    let (agent, file) = (scene.agent("agent"), write(&scene, "a;b.txt", "text"));
    assert_holds(
        &agent.ok(&format!("open '{file}'")).await,
        &["Viewer", "a;b.txt"],
    );
    agent
        .ok(&format!(
            "open '{file}' --with editor\nclick 'button \"Done\"'"
        ))
        .await;
    assert_eq!(
        launches(&scene),
        [
            format!("launch viewer {file}"),
            format!("launch editor {file}")
        ]
    );

    let error = agent.run(&format!("open '{file}t'")).await.unwrap_err();
    assert_eq!(error.code, Code::NotFound);
    assert_holds(&error.message, &[r#"has "a;b.txt""#]);
}

#[tokio::test(start_paused = true)]
async fn an_agent_opens_nothing_unasked_that_could_run_code_and_nothing_in_a_blocked_app() {
    let scene = Scene::new();
    for app in ["Viewer", "XTerm", "Python"] {
        scene.desktop.install(app, notes(), ms(100));
    }
    let (agent, plain) = (scene.agent("agent"), write(&scene, "plain.txt", "text"));
    let launcher = write(&scene, "a.desktop", "");
    let marked = write(&scene, "marked.txt", "text");
    fs::set_permissions(&marked, fs::Permissions::from_mode(0o755)).unwrap();
    let link = scene.folder.path().join("link.txt");
    symlink(&launcher, &link).unwrap();
    for arguments in [
        write(&scene, "a.JAR", ""),
        write(&scene, "script.txt", "#!/bin/sh\n"),
        write(&scene, "config.toml", ""),
        link.display().to_string(),
        format!("file://{launcher}"),
        launcher,
        marked,
        format!("{plain} --with xterm"),
        format!("{plain} --with python"),
        format!("{plain} --with /bin/sh"),
        "javascript:alert".into(),
        "JavaScript:alert".into(),
        "data:text/html,a".into(),
        "about:logins".into(),
        "mailto:ada@example.invalid?attach=/a".into(),
    ] {
        let line = format!("open {arguments}");
        agent.fails(&line, Code::Denied, Outcome::NotSent).await;
    }
    scene.settings("[policy]\nblocked_apps = [\"Viewer\"]");
    let line = format!("open {plain}");
    agent.fails(&line, Code::Denied, Outcome::NotSent).await;
    assert_eq!(launches(&scene), [""; 0]);

    scene.settings("");
    agent.ok("open mailto:ada@example.invalid?subject=Hi").await;
    assert_eq!(launches(&scene).len(), 1);
}

fn button(name: &str) -> Node {
    Node::new(Role::Button, name)
}

fn field(name: &str) -> Node {
    Node::new(Role::TextBox, name).with_states(States::EDITABLE | States::FOCUSED)
}

/// An editor whose Done brings up a save dialog a second later, which asks before it replaces a file.
fn editor(scene: &Scene) -> FakeApp {
    let app = scene.desktop.start("Editor", notes());
    let mut state = app.state();
    state.on_press("Done", |app| {
        let dialog = Node::new(Role::Dialog, "Save As").with_children([
            field("File name:"),
            Node::new(Role::Table, "Files"),
            button("Cancel"),
            button("Save"),
        ]);
        app.after(ms(1000), |app| app.open_window(dialog));
    });
    let save = |app: &mut AppState| {
        fs::write(&app.element("File name:").value, "new").unwrap();
        app.remove("Save As");
    };
    state.on_press("Save", move |app| {
        let path = app.element("File name:").value.clone();
        if !fs::exists(&path).unwrap() {
            return save(app);
        }
        let text = Node::new(Role::Text, format!("{path} already exists."));
        let question = Node::new(Role::AlertDialog, "Question");
        app.open_window(question.with_children([text, button("No"), button("Replace")]));
    });
    state.on_press("Replace", move |app| {
        app.remove("Question");
        save(app);
    });
    drop(state);
    app
}

#[tokio::test(start_paused = true)]
async fn an_agent_saves_a_new_file_unasked_and_replaces_one_after_a_single_question() {
    let scene = Scene::new();
    let (agent, mut user) = (scene.agent("agent"), scene.user().await);
    let app = editor(&scene);
    let new = scene.folder.path().join("new.txt");
    agent
        .ok(&format!(
            "click 'button \"Done\"'\nchoose-file {}",
            new.display()
        ))
        .await;
    assert_eq!(fs::read_to_string(new).unwrap(), "new");

    let old = write(&scene, "old.txt", "older");
    agent.ok("click 'button \"Done\"'").await;
    for (answer, text) in [(Answer::No, "older"), (Answer::Once, "new")] {
        let choosing = agent.start(&format!("choose-file {old}"));
        let question = user.question().await;
        assert_holds(&question.action, &["replace", &old]);
        user.answer(&question, answer).await;
        assert_eq!(choosing.await.unwrap().is_ok(), answer == Answer::Once);
        assert_eq!(fs::read_to_string(&old).unwrap(), text);
    }
    assert_eq!(
        app.state().pressed,
        ["Done", "Save", "Done", "Save", "Replace"]
    );
}

#[tokio::test(start_paused = true)]
async fn a_path_that_does_not_fit_is_refused_and_so_is_a_file_in_the_wrong_format() {
    let scene = Scene::new();
    let (agent, app) = (scene.agent("agent"), editor(&scene));
    let folder = scene.folder.path().display();
    let choose = |rest: &str| format!("choose-file {folder}/{rest}");
    agent
        .fails(&choose("a.txt"), Code::NotFound, Outcome::NotSent)
        .await;
    agent.ok("click 'button \"Done\"'").await;
    for (rest, code) in [
        ("none/a.txt", Code::NotFound),
        ("", Code::InvalidArgument),
        ("a.txt /b.txt", Code::InvalidArgument),
        ("config.toml", Code::Denied),
    ] {
        agent.fails(&choose(rest), code, Outcome::NotSent).await;
    }
    assert_eq!(app.state().pressed, ["Done"]);
    agent
        .fails(&choose("a.pdf"), Code::Failed, Outcome::Changed)
        .await;
}

#[tokio::test(start_paused = true)]
async fn a_panel_of_macos_gets_the_folder_and_the_name_apart() {
    let scene = Scene::new();
    let app = scene.desktop.start("Editor", notes());
    let with_id = |id: &str, node| Node {
        id: id.into(),
        ..node
    };
    let go_to = Node {
        shortcut: "cmd+shift+g".into(),
        ..button("Go to")
    };
    let panel = Node::new(Role::Dialog, "Panel").with_children([
        with_id("saveAsNameTextField", field("Save As:")),
        Node::new(Role::ComboBox, "Where:"),
        go_to,
        button("Save"),
    ]);
    {
        let mut state = app.state();
        state.open_window(with_id("save-panel", panel));
        state.on_press("Go to", |app| {
            let go = button("Go").with_states(States::DEFAULT);
            app.set_state("Save As:", States::FOCUSED, false);
            app.add(
                "Panel",
                Node::new(Role::Dialog, "Sheet").with_children([field("Path"), go]),
            );
        });
        state.on_press("Go", |app| {
            app.set_value("Where:", &app.element("Path").value.clone());
            app.remove("Sheet");
        });
        state.on_press("Save", |app| {
            let folder = PathBuf::from(&app.element("Where:").value);
            let name = app.element("Save As:").value.replace('/', ":");
            fs::write(folder.join(name), "new").unwrap();
            app.remove("Panel");
        });
    }
    let file = scene.folder.path().join("a.txt");
    scene
        .person
        .ok(&format!("choose-file {}", file.display()))
        .await;
    assert_eq!(fs::read_to_string(file).unwrap(), "new");
}

#[tokio::test(start_paused = true)]
async fn set_looks_behind_the_tabs_of_a_dialog_and_goes_back_unless_just_one_has_the_control() {
    const PAGES: [(&str, &str); 4] = [("A", "Aa"), ("B", "Twice"), ("C", "Twice"), ("D", "Wrap")];
    let scene = Scene::new();
    let app = scene.desktop.start("Editor", notes());
    let tabs = PAGES.map(|(tab, _)| Node::new(Role::Tab, tab));
    {
        let mut state = app.state();
        state.open_window(Node::new(Role::Dialog, "Settings").with_children([
            Node::new(Role::TabList, "").with_children(tabs),
            Node::new(Role::Group, "Page").with_children([Node::new(Role::CheckBox, "Aa")]),
        ]));
        state.set_state("A", States::SELECTED, true);
        for (tab, control) in PAGES {
            state.on_press(tab, move |app| {
                PAGES
                    .iter()
                    .for_each(|(it, _)| app.set_state(it, States::SELECTED, *it == tab));
                app.remove(&app.element("Page").children[0].name.clone());
                app.add("Page", Node::new(Role::CheckBox, control));
            });
        }
    }
    for (name, code) in [("Twice", Code::Ambiguous), ("None", Code::NotFound)] {
        let line = format!("set 'checkbox \"{name}\"' true");
        scene.person.fails(&line, code, Outcome::NotSent).await;
        assert!(app.state().element("A").is(States::SELECTED));
    }
    let reply = scene.person.ok("set 'checkbox \"Wrap\"' true").await;
    assert_holds(&reply, &[r#"opened tab "D""#]);
    assert!(app.state().element("Wrap").is(States::CHECKED));
}

#[tokio::test(start_paused = true)]
async fn a_field_that_is_emptied_by_a_look_at_another_tab_is_reported() {
    let scene = Scene::new();
    let app = scene.desktop.start("Editor", notes());
    {
        let mut state = app.state();
        let tabs = ["A", "B"].map(|name| Node::new(Role::Tab, name));
        let bar = Node::new(Role::TabList, "").with_children(tabs);
        state.open_window(Node::new(Role::Dialog, "Settings").with_children([bar, field("Town")]));
        state.set_state("A", States::SELECTED, true);
        state.set_value("Town", "Leeds");
        for (tab, other) in [("A", "B"), ("B", "A")] {
            state.on_press(tab, move |app| {
                app.set_state(tab, States::SELECTED, true);
                app.set_state(other, States::SELECTED, false);
                app.set_value("Town", "");
            });
        }
    }
    let error = scene.person.run("set '\"Zip\"' 1").await.unwrap_err();
    assert_eq!(error.outcome, Outcome::Changed);
    assert_holds(&error.message, &[r#"emptied textbox "Town""#]);
}
