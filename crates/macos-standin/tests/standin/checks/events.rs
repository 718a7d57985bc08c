//! Notifications, as events with a source and a kind.

use deskhand_tree::Handle;

use crate::{
    fake::{widget::*, *},
    *,
};

fn subscribe(mac: &Mac, pid: u32) -> Events {
    let app = AppKey::of_process(pid);
    mac.wait(mac.backend.accessibility.events(app, &deadline()))
        .unwrap()
}

fn event(source: &Handle, kind: EventKind) -> AppEvent {
    AppEvent {
        source: Some(source.clone()),
        kind,
    }
}

#[test]
fn an_observer_tells_of_changes_and_ends_with_its_app() {
    let mac = Mac::new();
    let pid = mac.start([label("Idle")]);
    mac.app(pid);
    let events = subscribe(&mac, pid);
    assert!(!events.has_new());
    let status = mac.state().find("Idle");
    mac.state().change(status, "AXValue", "Busy");
    assert!(events.has_new());
    assert_eq!(mac.counting(|| subscribe(&mac, pid)).1, 0);

    mac.state().quit(pid);
    mac.wait(mac.backend.windows.apps(&deadline())).unwrap();
    assert!(mac.state().observers.is_empty());
}

#[test]
fn a_notification_gives_its_kind_and_the_handle_of_a_read_for_no_message() {
    let mac = Mac::new();
    let pid = mac.start([field("Title", "")]);
    let id = mac.state().find("Title");
    let handle = mac.handle(pid, "Title");
    let mut events = subscribe(&mac, pid);
    for (notification, kind) in [
        ("AXValueChanged", EventKind::Value),
        ("AXTitleChanged", EventKind::Name),
        ("AXFocusedUIElementChanged", EventKind::Focus),
        ("AXSelectedTextChanged", EventKind::Selection),
        ("AXExpandedChanged", EventKind::State),
        ("AXWindowCreated", EventKind::Window),
        ("AXUIElementDestroyed", EventKind::Children),
        ("AXMoved", EventKind::Other),
    ] {
        let ((), messages) = mac.counting(|| mac.state().notify(id, notification));
        assert_eq!(
            (events.take(), messages),
            (Ok(vec![event(&handle, kind)]), 0),
            "{notification}"
        );
    }
}

#[test]
fn a_new_element_keeps_the_handle_of_its_first_event() {
    let mac = Mac::new();
    let pid = mac.start([]);
    let mut events = subscribe(&mac, pid);
    let window = mac.state().find("Notes");
    mac.state().add(window, button("Later"));
    let announced = events.take();
    let read = mac.handle(pid, "Later");
    assert_eq!(announced, Ok(vec![event(&read, EventKind::Children)]));
}
