use deskhand_tree::{
    Node, Omission, Role, States,
    outline::{Options, outline},
};
use proptest::prelude::*;

use crate::trees::{any_app, app, button, seeded, snapshot, unquoted};

fn page(root: &Node, max_bytes: usize, offset: usize) -> String {
    outline(
        &snapshot(root.clone()),
        Options {
            max_bytes,
            offset,
            all: false,
        },
    )
}

#[test]
fn wrappers_fold_away_and_what_is_left_out_is_said() {
    let menus = ["File", "Edit"].map(|name| Node::new(Role::MenuItem, name));
    let mut password = Node::new(Role::TextBox, "Password").with_states(States::PASSWORD);
    password.set_value("hunter22");
    let root = app([
        Node::new(Role::MenuBar, "").with_children(menus),
        Node::new(Role::Generic, "").with_children([Node {
            value: "Dear Ada,\nthanks".into(),
            ..Node::new(Role::TextBox, "").with_states(States::FOCUSED)
        }]),
        password,
        Node {
            more: 212,
            ..Node::new(Role::List, "Recent")
        },
    ]);
    let expected = r#"App (pid 7) window "Main"
  e3 menubar: File, Edit
  e7 textbox = "Dear Ada,\nthanks" focused
  e8 textbox "Password" password filled
  e9 list "Recent" (212 more items: see --under e9)
"#;
    assert_eq!(page(&root, 15_000, 0), expected);
}

#[test]
fn a_long_list_leaves_room_for_what_follows_it() {
    let rows = (0..5000).map(|row| Node::new(Role::ListItem, format!("Row {row}")));
    let root = app([
        Node::new(Role::List, "").with_children(rows),
        button("Done"),
    ]);
    let text = page(&root, 4000, 0);
    assert!(text.contains("button \"Done\""), "{text}");
    assert!(
        text.contains("more items: see --under e3 --offset "),
        "{text}"
    );
}

#[test]
fn another_window_with_an_endless_title_does_not_break_the_budget() {
    let mut snapshot = snapshot(app([button("Done")]));
    let title = "x".repeat(50_000);
    snapshot.omitted.push(Omission::Window {
        title,
        id: None,
        pid: None,
    });
    let options = Options {
        max_bytes: 1000,
        offset: 0,
        all: false,
    };
    let text = outline(&snapshot, options);
    assert!(text.len() <= 1000 && text.contains("Done"), "{text}");
}

#[test]
fn following_the_offsets_gives_each_item_once() {
    let root = app((0..500).map(|number| button(&number.to_string())));
    let mut names = Vec::new();
    let mut offset = Some(0);
    while let Some(from) = offset {
        let text = page(&root, 2000, from);
        names.extend(
            text.lines()
                .skip(1)
                .map(|line| line.split('"').nth(1).unwrap().parse::<u32>().unwrap()),
        );
        offset = text
            .split_once("--offset ")
            .map(|(_, rest)| rest.split(')').next().unwrap().parse().unwrap());
    }
    assert_eq!(names, Vec::from_iter(0..500));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn app_text_never_passes_for_a_line_of_ours(root in any_app()) {
        let own = unquoted(&page(&root, usize::MAX, 0));
        for line in own.lines().skip(1) {
            let mut words = line.split_whitespace();
            let reference = words.next().unwrap().parse().ok();
            let node = root.walk().find(|node| node.reference == reference);
            prop_assert_eq!(node.map(|node| node.role.as_str()), words.next().map(|role| role.trim_end_matches(':')));
        }
    }

    #[test]
    fn an_outline_keeps_to_its_budget_and_says_when_it_is_cut(root in any_app(), budget in 300..3000_usize) {
        let text = page(&root, budget, 0);
        prop_assert!(text.len() <= budget, "{text}");
        prop_assert!(text == page(&root, usize::MAX, 0) || unquoted(&text).contains("more items: see"));
    }
}
