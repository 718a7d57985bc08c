//! AX actions and writes, judged by the app's own state.

use deskhand_tree::States;

use crate::{
    fake::{ax::AXError, widget::*, world::NO_ANSWER, *},
    *,
};

#[test]
fn each_action_reaches_the_app() {
    let mac = Mac::new();
    let pid = mac.appkit();
    let perform = |name, action| mac.perform(&mac.handle(pid, name), action).unwrap();
    let title = || mac.state().widget("Title").text("AXValue").to_owned();

    perform("Save", Action::Press);
    perform("Letter", Action::Select);
    assert_eq!(mac.state().got("AXPress"), ["Save", "Letter"]);

    // The focus selects the whole text, which the insertion must not replace.
    perform("Title", Action::InsertText(" 💾".into()));
    perform("Title", Action::InsertText("!".into()));
    assert_eq!(title(), "Engines 💾!");
    perform("Title", Action::ReplaceText(9..10, "?".into()));
    assert_eq!(title(), "Engines 💾?");
    perform("Title", Action::SetText("Notes".into()));
    assert_eq!(title(), "Notes");
    perform("Author:", Action::Focus);
    assert!(named(&mac.see(pid).unwrap(), "Author:").is(States::FOCUSED));

    perform("Zoom", Action::SetNumber(1.5));
    assert_eq!(mac.state().widget("Zoom").attributes["AXValue"], 1.5.into());
    perform("file 30", Action::ScrollIntoView);
    assert!(has(&mac.see(pid).unwrap(), "file 30"));
}

#[test]
fn a_page_tells_its_address() {
    let mac = Mac::new();
    let page = Widget::new("AXWebArea").with("AXTitle", "Bank");
    let pid = mac.start([page.with("AXURL", Attribute::Url("https://bank.example/in"))]);
    assert_eq!(
        named(&mac.see(pid).unwrap(), "Bank").url,
        "https://bank.example/in"
    );
}

#[test]
fn a_row_that_fails_its_press_is_selected_in_place_of_the_last() {
    let mac = Mac::new();
    let pid = mac.appkit();
    let tree = mac.see(pid).unwrap();
    let rows = &named(&tree, "Files").children;
    let selected = || {
        let state = mac.state();
        let chosen = state.items(state.find("Files"), "AXSelectedRows").unwrap();
        chosen
            .iter()
            .map(|row| state.widgets[row + 2].name().to_owned())
            .collect::<Vec<_>>()
    };
    mac.perform(&rows[1].handle, Action::Press).unwrap();
    assert_eq!(selected(), ["file 1"]);
    mac.perform(&rows[2].children[0].handle, Action::Press)
        .unwrap();
    assert_eq!(selected(), ["file 2"]);
    mac.perform(&rows[2].handle, Action::Deselect).unwrap();
    assert_eq!(selected(), [""; 0]);
    assert_eq!(mac.state().got("AXPress"), [""; 0]);
}

#[test]
fn what_did_nothing_is_unsupported_so_that_keys_can_be_used() {
    let mac = Mac::new();
    let deaf = field("Deaf", "old").quirk(Quirk::IgnoresWrites);
    let fixed = Widget {
        settable: Vec::new(),
        ..field("Fixed", "old")
    };
    let pid = mac.start([deaf, fixed, label("Plain"), password("PIN", "")]);
    for (name, action) in [
        ("Deaf", Action::SetText("new".into())),
        ("Deaf", Action::InsertText("new".into())),
        ("Fixed", Action::SetText("new".into())),
        ("PIN", Action::SetText("new".into())),
        ("Plain", Action::Press),
        ("Plain", Action::Activate),
        ("Plain", Action::ShowMenu),
    ] {
        let error = mac.perform(&mac.handle(pid, name), action).unwrap_err();
        assert_eq!(
            (error.kind, error.sent),
            (ErrorKind::Unsupported, false),
            "{name}"
        );
    }
    assert!(mac.state().done.iter().all(|(_, name)| name == "Deaf"));
}

#[test]
fn the_service_types_where_a_write_reports_success_and_does_nothing() {
    let mac = Mac::new();
    mac.catalyst();
    let service = deskhand_service::Service::new(mac.backend.clone(), mac.folder.path());
    let set = operation(r#"set 'textbox "Message"' 'Zoë 日本'"#);
    let reply = mac.wait(service.client(deskhand_desktop::Caller::Person).run(set));
    assert_eq!(reply.unwrap().to_json()["outcome"], "changed");
    assert_eq!(mac.state().widget("Message").text("AXValue"), "Zoë 日本");
}

#[test]
fn a_press_with_no_answer_is_done_if_the_app_lives_and_else_unknown() {
    let mac = Mac::new();
    let pid = mac.start([
        button("Modal").on_press(|_, _| Err(NO_ANSWER)),
        button("Fails").on_press(|_, _| Err(AXError::Failure)),
        button("Cuts off").on_press(|_, _| Err(AXError::CannotComplete)),
        button("Hangs").on_press(|state, id| {
            state.app(state.widgets[id].pid).error = Some(NO_ANSWER);
            Err(NO_ANSWER)
        }),
    ]);
    let names = ["Modal", "Fails", "Cuts off", "Hangs"];
    let handles = names.map(|name| mac.handle(pid, name));
    let results = handles.map(|handle| {
        mac.perform(&handle, Action::Press)
            .map_err(|e| (e.kind, e.sent))
    });
    assert_eq!(
        results,
        [
            Ok(()),
            Err((ErrorKind::Failed, true)),
            Err((ErrorKind::Failed, true)),
            Err((ErrorKind::Unresponsive, true))
        ]
    );
    assert_eq!(mac.state().got("AXPress"), names);
}

#[test]
fn a_window_tells_its_file() {
    let (mac, folder) = (Mac::new(), tempfile::tempdir().unwrap());
    let (pid, file) = (mac.start([button("Save")]), folder.path().join("Q 3.txt"));
    let document = || {
        let (app, deadline) = (mac.app(pid).key, deadline());
        mac.wait(mac.backend.accessibility.document(app, "", &deadline))
    };
    assert_eq!(document(), None);
    std::fs::write(&file, "").unwrap();
    let address = format!("file://{}/Q%203.txt", folder.path().display());
    let window = mac.state().showing().next().unwrap();
    mac.state().change(window, "AXDocument", address.as_str());
    assert_eq!(document().unwrap().path, file);
}
