//! A control's subject: examples, and properties over lists of records in several layouts.

use deskhand_tree::{
    Node, Rect, Role, Selector, States,
    selector::Path,
    subject::{Subject, Subjects, subject},
};
use proptest::prelude::*;

use crate::trees::{any_app, app, button, seeded};

const NAMES: [&str; 8] = [
    "Maria Garcia",
    "Maria Garcia Lopez",
    "Pencil",
    "Pencil case",
    "INV-1002",
    "INV-10020",
    "report.txt",
    "請求書",
];

#[derive(Clone, Copy, Debug)]
enum Layout {
    Rows,
    CellsWithoutRows,
    Boxes,
    /// Cards whose boxes the browser has left out.
    Headings,
    /// The same, without headings.
    Lines,
}

fn text(name: &str) -> Node {
    Node::new(Role::Text, name)
}

fn heading(name: &str) -> Node {
    Node::new(Role::Heading, name)
}

fn group(role: Role, children: impl IntoIterator<Item = Node>) -> Node {
    Node::new(role, "").with_children(children)
}

/// A page with a Delete button for each name. `minutes` changes all that changes by itself.
fn page(layout: Layout, names: &[&str], minutes: usize) -> Node {
    let records = names.iter().enumerate().flat_map(|(row, name)| {
        let age = text(&format!("{} min ago", minutes + row));
        let count = text(&format!("{} comments", minutes * 2));
        let parts = [text(name), age, count, button("Delete")];
        let cells = parts
            .clone()
            .into_iter()
            .zip('A'..)
            .map(|(part, column)| Node {
                cell: format!("{column}{}", row + 1),
                ..group(Role::Cell, [part])
            });
        match layout {
            Layout::Rows => vec![group(Role::Row, cells)],
            Layout::CellsWithoutRows => cells.collect(),
            Layout::Boxes => vec![group(Role::Generic, parts)],
            Layout::Headings => [&[heading(name)], &parts[1..]].concat(),
            Layout::Lines => parts.to_vec(),
        }
    });
    let title = heading(&format!("Inbox ({minutes})"));
    match layout {
        Layout::Rows | Layout::CellsWithoutRows => app([title, group(Role::Table, records)]),
        _ => app([title].into_iter().chain(records)),
    }
}

fn found(root: &Node, selector: &str) -> Vec<Path> {
    selector.parse::<Selector>().unwrap().targets(root)
}

fn subject_of(root: &Node, selector: &str) -> Subject {
    let [path] = &found(root, selector)[..] else {
        panic!("{selector} is not one element");
    };
    subject(root, path)
}

fn layout() -> impl Strategy<Value = Layout> {
    use Layout::*;
    prop::sample::select(vec![Rows, CellsWithoutRows, Boxes, Headings, Lines])
}

fn names() -> impl Strategy<Value = Vec<&'static str>> {
    prop::sample::subsequence(NAMES.to_vec(), 1..=6).prop_shuffle()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn for_picks_the_record_with_that_name_and_no_other(layout in layout(), names in names()) {
        let root = page(layout, &names, 1);
        let buttons = found(&root, "button");
        for name in NAMES {
            let own = names.iter().position(|it| *it == name).map(|at| buttons[at].clone());
            prop_assert_eq!(found(&root, &format!("button for {name:?}")), Vec::from_iter(own), "{}", name);
        }
    }

    #[test]
    fn a_subject_is_its_own_record_in_any_order_layout_and_company(
        (old_layout, old_names, new_layout, new_names) in (layout(), names(), layout(), names())
    ) {
        let (old, new) = (page(old_layout, &old_names, 1), page(new_layout, &new_names, 7));
        for (old_path, old_name) in found(&old, "button").iter().zip(&old_names) {
            for (new_path, new_name) in found(&new, "button").iter().zip(&new_names) {
                let difference = subject(&old, old_path).difference(&subject(&new, new_path));
                prop_assert_eq!(difference.is_none(), old_name == new_name, "{} and {}", old_name, new_name);
            }
        }
    }

    #[test]
    fn a_narrowed_selector_has_no_position(layout in layout(), names in names()) {
        let root = page(layout, &names, 1);
        let selector: Selector = "button [1]".parse().unwrap();
        for (path, name) in found(&root, "button").iter().zip(&names) {
            let narrowed = selector.narrowed_to(&Subjects::new(&root), path).unwrap();
            prop_assert_eq!(narrowed.to_string(), format!("button for {name:?}"));
        }
    }

    #[test]
    fn every_element_of_any_tree_has_a_subject_that_equals_itself(root in any_app()) {
        for node in root.walk() {
            let path = root.path_to(&|other| std::ptr::eq(other, node)).unwrap();
            let own = subject(&root, &path);
            prop_assert_eq!(own.difference(&own), None);
        }
    }
}

fn differs(old: &Node, new: &Node, selector: &str) -> Option<String> {
    let difference = subject_of(old, selector).difference(&subject_of(new, selector));
    difference.map(|it| it.to_string())
}

#[test]
fn a_lone_control_is_for_the_record_around_it() {
    let views: [fn(&str) -> Vec<Node>; 5] = [
        |who| vec![heading("Customer"), text(&format!("Name: {who}"))],
        |who| {
            vec![
                heading(who),
                heading("Danger zone"),
                text("This cannot be undone."),
            ]
        },
        |who| vec![text(who), text("Berlin")],
        |who| {
            vec![text(&format!(
                "You are about to delete the account of {who}."
            ))]
        },
        |who| {
            let mut field = Node::new(Role::TextBox, "Name");
            field.set_value(who);
            vec![heading("Edit contact"), field]
        },
    ];
    for view in views {
        let page =
            |who, more: &[Node]| app([view(who), vec![button("Delete")], more.to_vec()].concat());
        let ada = page("Ada Byron", &[]);
        assert_eq!(
            differs(&ada, &page("Ada Byron", &[text("Not saved")]), "button"),
            None
        );
        assert_eq!(
            differs(&ada, &page("Ada Byron King", &[]), "button").unwrap(),
            r#"it is for "Ada Byron King", and not for "Ada Byron""#
        );
        assert_eq!(found(&ada, r#"button for "Ada Byron""#).len(), 1);
    }
}

#[test]
fn a_reworded_title_and_a_new_section_are_the_same_record() {
    let old = app([heading("New contact"), button("Save")]);
    let new = app([heading("Add a contact"), heading("Extras"), button("Save")]);
    assert_eq!(differs(&old, &new, "button"), None);
}

#[test]
fn a_command_is_for_the_selection() {
    let files = |selected: &[&str]| {
        let items = ["a.txt", "b.txt"].map(|name| {
            let mut item = Node::new(Role::ListItem, name);
            item.states.set(States::SELECTED, selected.contains(&name));
            item
        });
        app([
            button("Archive"),
            button("New folder"),
            group(Role::List, items),
        ])
    };
    let (one, both) = (files(&["a.txt"]), files(&["a.txt", "b.txt"]));
    assert_eq!(subject_of(&one, r#""Archive""#).names(), ["a.txt"]);
    assert_eq!(
        differs(&one, &both, r#""Archive""#).unwrap(),
        r#"the selection is "a.txt", "b.txt", and not "a.txt""#
    );
    assert_eq!(differs(&one, &both, r#""New folder""#), None);
}

#[test]
fn rows_that_share_a_name_are_told_apart_by_the_rest() {
    let mails = |rows: &[[&str; 2]]| {
        let row =
            |texts: &[&str; 2]| group(Role::Row, texts.map(text)).with_children([button("Open")]);
        app([group(Role::Table, rows.iter().map(row))])
    };
    let root = mails(&[["Ada", "Lunch"], ["Ada", "Trip"], ["Bob", "Lunch"]]);
    let any: Selector = "button".parse().unwrap();
    let narrowed = any
        .narrowed_to(&Subjects::new(&root), &found(&root, "button")[0])
        .unwrap();
    assert_eq!(narrowed.to_string(), r#"button for "Ada" for "Lunch""#);
    let (lunch, trip) = (mails(&[["Ada", "Lunch"]]), mails(&[["Ada", "Trip"]]));
    assert!(differs(&lunch, &trip, "button").is_some());
}

#[test]
fn a_time_counts_where_nothing_else_tells_records_apart() {
    let slots = |times: [&str; 2]| app(times.into_iter().flat_map(|it| [text(it), button("Book")]));
    let (old, new) = (slots(["09:00", "10:00"]), slots(["10:00", "11:00"]));
    assert!(differs(&old, &new, "button [1]").is_some());
    assert_eq!(
        found(&new, r#"button for "10:00""#),
        found(&new, "button [1]")
    );
}

#[test]
fn a_number_in_brackets_counts_where_it_tells_copies_apart() {
    let copies =
        |names: [&str; 2]| app(names.into_iter().flat_map(|it| [text(it), button("Open")]));
    let (old, new) = (
        copies(["Plan (2)", "Plan (3)"]),
        copies(["Plan (3)", "Plan (4)"]),
    );
    assert!(differs(&old, &new, "button [1]").is_some());
    assert_eq!(
        found(&new, r#"button for "Plan (3)""#),
        found(&new, "button [1]")
    );
    assert!(found(&new, r#"button for "Plan (2)""#).is_empty());
}

#[test]
fn a_record_without_the_control_lends_its_name_to_no_other() {
    let at = |y, node: Node| Node {
        bounds: Some(Rect::new(0, y, 50, 20)),
        ..node
    };
    let root = app([
        at(0, heading("Invoices")),
        at(30, text("INV-1")),
        at(30, text("Paid")),
        at(60, text("INV-2")),
        at(60, button("Pay")),
    ]);
    assert_eq!(found(&root, r#"button for "INV-2""#).len(), 1);
    assert!(found(&root, r#"button for "INV-1""#).is_empty());
}

#[test]
fn a_subject_has_its_site_and_document() {
    let page = Node {
        site: "https://shop.example".into(),
        ..Node::new(Role::Document, "Basket").with_children([button("Pay")])
    };
    let subject = subject_of(&app([page]), "button");
    assert_eq!(
        [subject.site, subject.document],
        ["https://shop.example", "Basket"]
    );
}

fn table(rows: &[[&str; 3]]) -> Node {
    let row = |texts: &[&str; 3]| {
        let cells = texts.iter().map(|it| text(it)).chain([button("Book")]);
        group(Role::Row, cells.map(|it| group(Role::Cell, [it])))
    };
    app([group(Role::Table, rows.iter().map(row))])
}

#[test]
fn a_row_is_not_known_by_its_place() {
    let old = table(&[["1.", "Ada", "Graz"], ["2.", "Bob", "Pune"]]);
    let new = table(&[["1.", "Bob", "Pune"], ["2.", "Ada", "Graz"]]);
    assert_eq!(differs(&old, &new, r#"button for "Ada""#), None);
    assert!(differs(&old, &new, "button [1]").is_some());
}

#[test]
fn an_appointment_is_known_by_its_time() {
    let slots = |time| table(&[[time, "Ada", "Graz"], ["11:00", "Bob", "Pune"]]);
    assert!(differs(&slots("09:00"), &slots("09:30"), "button [1]").is_some());
    let mails = |time| table(&[["Ada", "Lunch", time], ["Bob", "Budget", "08:15"]]);
    assert_eq!(
        differs(&mails("09:00"), &mails("Yesterday"), "button [1]"),
        None
    );
}

#[test]
fn a_form_is_known_by_its_fields_unless_they_are_settings() {
    let form = |title, value: &str| {
        let mut field = Node::new(Role::TextBox, "Species");
        field.set_value(value);
        app([heading(title), field, button("Delete")])
    };
    let differs = |title| differs(&form(title, "Otter"), &form(title, "Heron"), "button");
    assert!(differs("Animal").is_some());
    assert_eq!(differs("Preferences"), None);
}

#[test]
fn the_title_of_a_page_is_no_part_of_its_first_card() {
    let card = |name| [text(name), button("Buy"), button("Compare")];
    let page = |names: [&'static str; 2]| {
        app([heading("Shop")]
            .into_iter()
            .chain(names.into_iter().flat_map(card)))
    };
    let (old, new) = (page(["Pencil", "Kettle"]), page(["Kettle", "Pencil"]));
    assert_eq!(differs(&old, &new, r#"button "Buy" for "Pencil""#), None);
}

#[test]
fn all_that_leads_up_to_a_deletion_is_its_record() {
    type View = fn(&str) -> Node;
    let views: [(View, _, _); 4] = [
        (
            |it| {
                text(&format!(
                    "This will remove the project {it} and all of its data."
                ))
            },
            "apollo",
            "gemini",
        ),
        (
            |it| {
                text(&format!(
                    "Do you want to delete the group \"{it}\"? These will go too:"
                ))
            },
            "Team 1",
            "Team 2",
        ),
        (text, "$1,200.00", "$9,800.00"),
        (heading, "Budget (1)", "Budget (2)"),
    ];
    for (view, old, new) in views {
        let page = |it, command| app([heading("Acme"), view(it), button(command)]);
        assert!(
            differs(&page(old, "Delete"), &page(new, "Delete"), "button").is_some(),
            "{new}"
        );
    }
    let page = |it, command| app([heading("Inbox (3)"), text(it), button(command)]);
    let (old, new) = (
        "This takes you to the list of all that is new.",
        "Here you get to see all that has come in.",
    );
    assert_eq!(
        differs(&page(old, "Show"), &page(new, "Show"), "button"),
        None
    );
    assert_eq!(
        differs(
            &page("2 commandes", "Delete"),
            &page("3 commandes", "Delete"),
            "button"
        ),
        None
    );
}

#[test]
fn a_bulk_action_is_for_the_ticked_rows() {
    let page = |ticked: &[&str]| {
        let rows = ["Sales", "Editors"].map(|name| {
            let mut tick = Node::new(Role::CheckBox, "Auswählen");
            tick.states.set(States::CHECKED, ticked.contains(&name));
            group(
                Role::Row,
                [tick, text(name)].map(|it| group(Role::Cell, [it])),
            )
        });
        app([button("Go"), group(Role::Table, rows)])
    };
    assert_eq!(
        differs(&page(&["Sales"]), &page(&["Sales", "Editors"]), "button").unwrap(),
        r#"the selection is "Sales", "Editors", and not "Sales""#
    );
}
