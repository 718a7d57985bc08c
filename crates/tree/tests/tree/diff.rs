use deskhand_tree::{
    Node, Ref, Role, States,
    diff::{ChangeKind, diff},
};
use proptest::{prelude::*, sample::Index};

use crate::trees::{any_app, app, button, seeded, text, unquoted};

fn lines(before: &Node, after: &Node) -> Vec<String> {
    diff(before, after)
        .into_iter()
        .map(|change| change.text)
        .collect()
}

#[test]
fn each_kind_of_change_has_its_line() {
    let before = app([
        Node::new(Role::TextBox, "To"),
        Node::new(Role::CheckBox, "Wrap"),
        Node::new(Role::Dialog, "Open").with_children([button("Cancel")]),
    ]);
    let mut after = before.clone();
    let items = &mut after.children[0].children;
    items[0].value = "Ada".into();
    items[1].states = States::CHECKED | States::FOCUSED;
    items[2] = Node {
        reference: Some(Ref(9)),
        ..button("Send")
    };
    let expected = [
        "- e5 dialog \"Open\"",
        "~ e3 textbox \"To\" = \"\" -> \"Ada\"",
        "~ e4 checkbox \"Wrap\" +checked",
        "+ e9 button \"Send\"",
        "focus: e4 checkbox \"Wrap\"",
    ];
    assert_eq!(lines(&before, &after), expected);
}

#[test]
fn of_long_text_only_the_part_that_differs_is_told() {
    let field = |middle: &str| {
        let value = ["a".repeat(900), middle.into(), "z".repeat(900)].concat();
        app([Node {
            value,
            ..Node::new(Role::TextBox, "")
        }])
    };
    let told = lines(&field("old"), &field("new")).concat();
    assert!(
        told.contains("aoldz") && told.contains("anewz") && told.len() < 150,
        "{told}"
    );
}

#[test]
fn a_new_order_is_a_change_also_inside_a_wrapper() {
    let before = app([Node::new(Role::Generic, "").with_children([button("A"), button("B")])]);
    let mut after = before.clone();
    after.children[0].children[0].children.reverse();
    assert_eq!(
        lines(&before, &after),
        ["~ e2 window \"Main\" order: e5 e4"]
    );
}

#[test]
fn a_toolbar_that_is_rebuilt_alike_takes_one_line_and_a_dialog_is_told_whole() {
    for (role, expected) in [
        (
            Role::Toolbar,
            &["~ e13 toolbar \"Font\" rebuilt alike, with new refs"][..],
        ),
        (
            Role::Dialog,
            &[
                "- e3 dialog \"Font\"",
                "+ e13 dialog \"Font\"\n+   e14 button \"Bold\"",
            ],
        ),
    ] {
        let before = app([Node::new(role, "Font").with_children([button("Bold")])]);
        let mut after = before.clone();
        after.children[0].children[0]
            .walk_mut(&mut |node| node.reference = node.reference.map(|old| Ref(old.0 + 10)));
        assert_eq!(lines(&before, &after), expected);
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_tree_does_not_differ_from_itself(root in any_app()) {
        prop_assert_eq!(diff(&root, &root), []);
    }

    #[test]
    fn a_control_that_comes_or_goes_is_told(without in any_app(), name in text(), at: Index) {
        let mut with = without.clone();
        let items = &mut with.children[0].children;
        items.insert(at.index(items.len()), Node { reference: Some(Ref(0)), ..button(&name) });
        for (before, after, kind) in [(&without, &with, ChangeKind::Added), (&with, &without, ChangeKind::Removed)] {
            let changes = diff(before, after);
            prop_assert!(changes.iter().any(|change| change.kind == kind && change.element.reference == Some(Ref(0))));
        }
    }

    #[test]
    fn app_text_never_passes_for_a_change(before in any_app(), after in any_app()) {
        for line in unquoted(&lines(&before, &after).join("\n")).lines() {
            prop_assert!(["+ ", "- e", "~ e", "focus: e"].iter().any(|mark| line.starts_with(mark)), "{line}");
        }
    }
}
