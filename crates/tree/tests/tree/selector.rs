use deskhand_tree::{
    Node, Ref, Role, Selector, States,
    selector::{Name, Step},
    text::quote,
};
use proptest::{option::of, prelude::*};

use crate::trees::{any_app, app, button, role, seeded, text};

fn targets(root: &Node, selector: &str) -> Vec<u64> {
    let paths = selector.parse::<Selector>().unwrap().targets(root);
    paths
        .iter()
        .map(|path| root.at(path).unwrap().reference.unwrap().0)
        .collect()
}

#[test]
fn each_form_finds_its_elements() {
    let root = app([
        Node {
            id: "save-button".into(),
            ..button("_Save…")
        },
        button("Cancel"),
        Node::new(Role::Dialog, "Open")
            .with_children([Node::new(Role::Group, "").with_children([button("Cancel")])]),
        Node {
            cell: "B2".into(),
            value: "12".into(),
            ..Node::new(Role::Cell, "")
        },
    ]);
    for (selector, refs) in [
        ("button \"save\"", &[3][..]),
        ("'SAVE'", &[3]),
        ("#save-button", &[3]),
        ("button ~\"sav\"", &[3]),
        ("\"Cancel\"", &[4, 7]),
        ("button \"Cancel\" [2]", &[7]),
        ("dialog \"Open\" > button \"Cancel\"", &[7]),
        ("e5 > button", &[7]),
        ("cell \"b2\"", &[8]),
        ("button [9]", &[]),
        ("dialog > dialog", &[]),
    ] {
        assert_eq!(targets(&root, selector), refs, "{selector}");
    }
}

#[test]
fn a_showing_control_goes_before_its_caption_and_its_hidden_twin() {
    let root = app([
        button("OK").with_states(States::HIDDEN),
        Node::new(Role::Text, "OK"),
        button("OK"),
    ]);
    assert_eq!(targets(&root, "\"OK\""), [5]);
}

#[test]
fn an_address_in_a_sheet_never_means_a_cell_that_merely_says_it() {
    let heading = |states| {
        app([Node {
            cell: "B1".into(),
            value: "Q1".into(),
            ..Node::new(Role::Cell, "").with_states(states)
        }])
    };
    let sheet = heading(States::EDITABLE);
    assert_eq!(targets(&sheet, "cell \"Q1\""), [0; 0]);
    assert_eq!(targets(&sheet, "cell \"B1\""), [3]);
    assert_eq!(targets(&sheet, "cell ~\"Q1\""), [3]);
    assert_eq!(targets(&heading(States::empty()), "cell \"Q1\""), [3]);
}

#[test]
fn a_malformed_selector_is_refused_with_its_cause() {
    for (selector, cause) in [
        ("", "no ref, role, name or id"),
        ("button >", "no ref, role, name or id"),
        ("button \"Save", "not closed"),
        ("button Save", "is not a role"),
        ("row [0]", "a number from 1"),
        ("\"a\" \"b\"", "two names"),
        (&"row > ".repeat(1000), "longer than"),
        (&("row > ".repeat(40) + "row"), "more than 32 steps"),
    ] {
        let error = selector.parse::<Selector>().unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn an_id_cannot_reverse_the_text_that_is_printed_after_it() {
    let selector: Selector = "#c\u{202e}".parse().unwrap();
    assert_eq!(selector.to_string(), r#"#"c\u{202e}""#);
}

fn step() -> impl Strategy<Value = Step> {
    let name = || prop_oneof![text().prop_map(Name::Is), text().prop_map(Name::Contains)];
    let subjects = prop::collection::vec(name(), 0..3);
    let id = text().prop_map(|id| id + "x");
    (
        of(any::<u64>()),
        role(),
        of(name()),
        of(id),
        subjects,
        of(1..100_usize),
    )
        .prop_map(|(reference, role, name, id, subjects, nth)| Step {
            conditions: Vec::new(),
            wants_field: false,
            reference: reference.map(Ref),
            role: Some(role),
            name,
            id,
            subjects,
            nth,
        })
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_selector_reads_back_as_it_was_printed(steps in prop::collection::vec(step(), 1..4)) {
        let selector = Selector { steps };
        prop_assert_eq!(selector.to_string().parse(), Ok(selector));
    }

    #[test]
    fn any_text_gives_a_selector_or_an_error_of_one_line(text in text()) {
        match text.parse::<Selector>() {
            Ok(selector) => prop_assert_eq!(selector.to_string().parse(), Ok(selector)),
            Err(error) => prop_assert!(!error.to_string().contains(char::is_control)),
        }
    }

    #[test]
    fn an_element_is_found_by_its_role_and_quoted_name(root in any_app()) {
        for node in root.walk() {
            let selector: Selector = format!("{} {}", node.role, quote(&node.name)).parse().unwrap();
            let found = selector.select(&root);
            prop_assert!(found.iter().any(|path| root.at(path).unwrap().reference == node.reference));
        }
    }
}
