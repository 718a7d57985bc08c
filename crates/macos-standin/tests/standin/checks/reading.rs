//! Apps that behave, in the shapes of three toolkits.

use deskhand_platform::{AppKey, ByProcess};
use deskhand_tree::{Node, Omission, Range, Role, States};

use crate::{
    fake::{widget::*, *},
    *,
};

#[test]
fn an_appkit_window_reads_with_names_ids_values_and_states() {
    let mac = Mac::new();
    let pid = mac.appkit();
    let tree = mac.see(pid).unwrap();
    assert_eq!(tree.omitted, []);
    let told = |name| {
        let node = named(&tree, name);
        (node.role, node.value.as_str(), node.states)
    };
    let (none, editable) = (States::empty(), States::EDITABLE);
    assert_eq!(told("Draft"), (Role::Window, "", States::ACTIVE));
    assert_eq!(
        told("Author:"),
        (Role::TextBox, "Ada", editable | States::UNSTABLE_ID)
    );
    assert_eq!(told("Title"), (Role::TextBox, "Engines", editable));
    assert_eq!(
        told("PIN"),
        (
            Role::TextBox,
            "",
            editable | States::PASSWORD | States::FILLED
        )
    );
    assert_eq!(told("Print"), (Role::Button, "", States::DISABLED));
    assert_eq!(told("Save"), (Role::Button, "", States::DEFAULT));
    assert_eq!(told("Bold"), (Role::CheckBox, "", States::CHECKED));
    assert_eq!(told("Paper"), (Role::ComboBox, "A4", none));
    assert_eq!(told("Zoom"), (Role::Slider, "0.5", none));
    assert_eq!(told("Close window"), (Role::Button, "", none));
    assert_eq!(
        named(&tree, "Zoom").range,
        Some(Range { min: 0.0, max: 2.0 })
    );
    assert_eq!(named(&tree, "Title").id, "title-field");
    assert_eq!(
        named(&tree, "Save").bounds,
        mac.state().widget("Save").bounds
    );
    assert_eq!(
        tree.windows,
        [(named(&tree, "Draft").handle.clone(), mac.window("Draft"))]
    );

    assert!(has(&tree, "file 4") && !has(&tree, "file 5") && !has(&tree, "Letter"));
    assert_eq!(named(&tree, "Files").more, 35);
    let all = mac.read(&whole(pid), EVERYTHING).unwrap();
    assert!(named(&all, "file 39").is(States::HIDDEN) && !named(&all, "file 4").is(States::HIDDEN));
    assert_eq!(named(&all, "Save").handle, named(&tree, "Save").handle);
    assert!(!format!("{all:?}").contains("hunter2"));

    let text = |name| {
        mac.wait(
            mac.backend
                .accessibility
                .text(&named(&tree, name).handle, 2, 3, &deadline()),
        )
    };
    assert_eq!(
        text("Title"),
        Ok(TextPage {
            text: "gin".into(),
            total: 7
        })
    );
    assert_eq!(text("PIN").unwrap_err().kind, ErrorKind::Unsupported);
}

#[test]
fn the_menu_bar_is_read_on_demand() {
    let mac = Mac::new();
    let pid = mac.appkit();
    let tree = mac.see(pid).unwrap();
    assert!(has(&tree, "File") && !has(&tree, "Wrap"));
    let menus = mac
        .read(
            &Scope::Menus {
                app: AppKey::of_process(pid),
                window: None,
            },
            SHOWING,
        )
        .unwrap();
    let shortcut: keys::Chord = named(&menus, "Save As…").shortcut.parse().unwrap();
    assert_eq!(Ok(shortcut), "cmd+shift+s".parse());
    assert!(named(&menus, "Wrap").is(States::CHECKED) && has(&menus, "Recent 299"));
}

#[test]
fn a_catalyst_row_is_found_where_the_apps_hit_test_stops() {
    let mac = Mac::new();
    let pid = mac.catalyst();
    let tree = mac.see(pid).unwrap();
    assert_eq!(named(&tree, "Conversations").role, Role::Group);
    assert_eq!(named(&tree, "Compose\nmessage").role, Role::Button);
    let row = named(&tree, "Chat 7");
    let hit = mac.wait(mac.backend.accessibility.hit_test(
        AppKey::of_process(pid),
        row.bounds.unwrap().center(),
        &deadline(),
    ));
    assert_eq!(hit, Ok(Some(row.handle.clone())));
}

#[test]
fn electrons_late_tree_is_switched_on_once_and_waited_for() {
    let mac = Mac::new();
    let pid = mac.electron();
    for _ in 0..2 {
        let tree = mac.see(pid).unwrap();
        assert_eq!(named(&tree, "Page").role, Role::Document);
        assert_eq!(named(&tree, "Send").id, "send");
        assert!(named(&tree, "Search").is(States::UNSTABLE_ID) && has(&tree, "Accept"));
    }
    assert_eq!(
        mac.state().done,
        [("AXManualAccessibility".into(), "Web".into())]
    );
}

#[test]
fn chromes_switch_is_set_once_and_is_off_again_when_the_service_has_ended() {
    let mac = Mac::new();
    let pid = mac.chrome();
    let service = deskhand_service::Service::new(mac.backend.clone(), mac.folder.path());
    let client = service.client(deskhand_desktop::Caller::Flow);
    let see = operation("see");
    assert!(
        mac.wait(client.run(see))
            .unwrap()
            .to_string()
            .contains(r#"button "Send""#)
    );
    assert_eq!(mac.state().got("AXEnhancedUserInterface").len(), 1);

    drop((client, service));
    let world = mac.disconnect();
    let mut state = world.0.state();
    let root = state.app(pid).root;
    assert!(!state.widgets[root].is("AXEnhancedUserInterface"));
}

#[test]
fn limits_cut_a_tree_and_say_so() {
    let mac = Mac::new();
    let pid = mac.start([
        (0..500).fold(button("Deep"), |inner, _| group([inner])),
        button("Near"),
    ]);
    let tree = mac.see(pid).unwrap();
    assert!(matches!(tree.omitted[..], [Omission::MaxDepth { .. }]) && has(&tree, "Near"));

    let few = mac
        .read(
            &whole(pid),
            Budget {
                max_elements: 10,
                ..SHOWING
            },
        )
        .unwrap();
    assert_eq!(few.omitted, [Omission::MaxElements { limit: 10 }]);
    assert_eq!(few.root.walk().count(), 10);
    assert!(has(&few, "Near") && few.root.walk().any(|node: &Node| node.more > 0));

    // Time runs out while one element keeps the walk waiting.
    let pid = mac.appkit();
    mac.state().app(pid).script = [vec![Err(world::NO_ANSWER)], vec![Ok(()); 6]].concat();
    let short = Deadline::after(std::time::Duration::from_millis(990));
    let late = mac
        .wait(mac.backend.accessibility.read(&whole(pid), SHOWING, &short))
        .unwrap();
    assert!(
        late.omitted.contains(&Omission::Timeout),
        "{:?}",
        late.omitted
    );
}
