//! Ways in which real apps are known to misbehave when they are read.

use std::time::{Duration, SystemTime};

use deskhand_platform::{AppKey, ByProcess};
use deskhand_tree::{CellAddress, Omission, Role};

use crate::{
    backend::system::Session,
    fake::{ax::AXError, widget::*, world::NO_ANSWER, *},
    *,
};

#[test]
fn failed_slots_and_values_of_the_wrong_type_lose_only_themselves() {
    let mac = Mac::new();
    let failed = || Attribute::Error(AXError::Failure);
    let pid = mac.start([
        button("Errors")
            .with("AXValue", failed())
            .with("AXPosition", failed())
            .with("AXHelp", Attribute::Null),
        button("Mixed up")
            .with("AXSize", "wide")
            .with("AXEnabled", Attribute::Point(1, 2))
            .with("AXSubrole", f64::NAN),
        button("Far").with("AXPosition", Attribute::Point(i32::MAX, i32::MIN)),
        button("Throws")
            .with("AXValue", failed())
            .quirk(Quirk::FailsBatches),
        button("Odd children").with(
            "AXChildren",
            Attribute::List(vec!["text".into(), Attribute::Null]),
        ),
        button("No children").with("AXChildren", failed()),
        button("No role").with("AXRole", failed()),
        label("").with(
            "AXValue",
            Attribute::Styled("Styled 保存 💾, and longer than a small buffer"),
        ),
        // A title that was cut in the middle of an emoji.
        label("").with("AXValue", Attribute::Units(vec![0x61, 0xd83d, 0x62])),
    ]);
    let tree = mac.see(pid).unwrap();
    for name in [
        "Errors",
        "Mixed up",
        "Throws",
        "Odd children",
        "No children",
    ] {
        assert_eq!(named(&tree, name).role, Role::Button);
    }
    assert_eq!(named(&tree, "Errors").bounds, None);
    assert!(
        has(&tree, "Styled 保存 💾, and longer than a small buffer") && has(&tree, "a\u{fffd}b")
    );
    assert!(!has(&tree, "Far"));
    assert_eq!(tree.omitted, [Omission::Unreadable { count: 2 }]);
}

#[test]
fn cycles_and_duplicates_are_read_once() {
    let mac = Mac::new();
    let pid = mac.start([
        group([button("Inner")]).with("AXTitle", "Outer"),
        button("Next"),
    ]);
    let [window, outer, inner] = ["Notes", "Outer", "Inner"].map(|name| mac.state().find(name));
    let list = |ids: &[Id]| Attribute::List(ids.iter().copied().map(Attribute::Element).collect());
    mac.state()
        .change(inner, "AXChildren", list(&[inner, outer, window]));
    mac.state()
        .change(outer, "AXParent", Attribute::Element(inner));
    let root = mac.state().app(pid).root;
    mac.state()
        .change(root, "AXWindows", list(&[window, window]));

    let tree = mac.see(pid).unwrap();
    let names: Vec<_> = tree.root.walk().map(|node| node.name.as_str()).collect();
    assert_eq!(
        names,
        ["Notes", "Notes", "Close window", "Outer", "Inner", "Next"]
    );
    let inner = named(&tree, "Inner").handle.clone();
    assert!(mac.read(&Scope::Element(inner.clone()), SHOWING).is_ok());
    assert_eq!(
        mac.perform(&inner, Action::ScrollIntoView)
            .unwrap_err()
            .kind,
        ErrorKind::Unsupported
    );
    assert_eq!(mac.app(pid).windows.len(), 1);
}

#[test]
fn a_locked_screen_is_reported_as_such() {
    let mac = Mac::new();
    let pid = mac.appkit();
    let save = mac.handle(pid, "Save");
    // The symptom is enough, even if the session does not report the lock.
    mac.state().windows_are_hidden = true;
    assert_eq!(mac.see(pid).unwrap_err().kind, ErrorKind::Locked);
    mac.state().devices.session = Session::Locked;
    assert_eq!(
        mac.perform(&save, Action::Press).unwrap_err().kind,
        ErrorKind::Locked
    );
    let state = mac.state();
    assert!(state.done.is_empty() && state.devices.prompts.is_empty());
}

#[test]
fn a_hung_app_costs_two_timeouts_and_holds_up_no_other() {
    let mac = Mac::new();
    let (hung, other) = (mac.appkit(), mac.catalyst());
    mac.app(hung);
    // It hangs in the middle of the walk.
    mac.state().app(hung).script = vec![Ok(()); 10];
    mac.state().app(hung).error = Some(NO_ANSWER);
    let (read, messages) = mac.counting(|| mac.see(hung));
    assert_eq!(read.unwrap_err().kind, ErrorKind::Unresponsive);
    assert_eq!(
        messages,
        10 + 2 + 1,
        "the last one is for the reference app"
    );

    assert_eq!(mac.see(hung).unwrap_err().kind, ErrorKind::Unresponsive);
    assert_eq!(mac.app(hung).windows[0].title, "Draft");
    assert!(has(&mac.see(other).unwrap(), "Chat 0"));
    assert_eq!(mac.state().timeout.as_secs_f32(), 1.0);
}

#[test]
fn a_launching_app_is_asked_again() {
    let mac = Mac::new();
    let pid = mac.start([button("Ready")]);
    mac.state().app(pid).process.started = Some(SystemTime::now());
    mac.state().app(pid).script = vec![Err(AXError::CannotComplete); 2];
    assert!(has(&mac.see(pid).unwrap(), "Ready"));
    mac.state().app(pid).script = vec![Err(AXError::CannotComplete); 2];
    assert!(
        mac.wait(
            mac.backend
                .accessibility
                .events(AppKey::of_process(pid), &deadline())
        )
        .is_ok()
    );
}

#[test]
fn what_has_gone_is_gone() {
    let mac = Mac::new();
    let pid = mac.start([button("Old"), button("Stays")]);
    let [old, stays] = ["Old", "Stays"].map(|name| mac.handle(pid, name));
    {
        let mut state = mac.state();
        let (id, window) = (state.find("Old"), state.find("Notes"));
        state.destroy(id);
        state.add(window, button("Old"));
    }
    assert_ne!(mac.handle(pid, "Old"), old);
    let error = mac.perform(&old, Action::Press).unwrap_err();
    assert_eq!((error.kind, error.sent), (ErrorKind::Gone, false));
    mac.state().quit(pid);
    assert_eq!(
        mac.perform(&stays, Action::Press).unwrap_err().kind,
        ErrorKind::Gone
    );
    assert_eq!(mac.state().done, []);
}

#[test]
fn a_row_that_time_cuts_short_is_left_for_the_next_page() {
    let mac = Mac::new();
    let pid = mac.start([scroll_area(100, table("Mail", [row("Ada"), row("Grace")]))]);
    let cells = Scope::Cells {
        table: mac.handle(pid, "Mail"),
        first: CellAddress { row: 0, column: 0 },
        rows: 2,
        columns: 1,
    };
    let (_, messages) = mac.counting(|| mac.read(&cells, EVERYTHING).unwrap());
    // The last message, for the text of the last cell, takes the rest of the time.
    mac.state().app(pid).script = [vec![Err(NO_ANSWER)], vec![Ok(()); messages - 1]].concat();
    let short = Deadline::after(Duration::from_millis(990));
    let page = mac.backend.accessibility.read(&cells, EVERYTHING, &short);
    let page = mac.wait(page).unwrap();
    assert_eq!(page.omitted, [Omission::Timeout]);
    assert!(page.root.more > 0 && page.root.children.len() as u64 + page.root.more == 2);
}
