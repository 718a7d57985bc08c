//! That a question names what the step acts on, and nothing else in its place.

use super::{
    labelled::parse,
    tests::{click, key, question},
    *,
};

#[track_caller]
fn check(asked: Option<String>, named: &[&str], left_out: &[&str]) {
    let asked = asked.expect("a question");
    assert!(named.iter().all(|it| asked.contains(it)), "{asked}");
    assert!(!left_out.iter().any(|it| asked.contains(it)), "{asked}");
}

fn menu(outline: &str, title: &str) -> Option<String> {
    let (view, _) = parse(outline, true);
    let step = Step::Menu {
        path: vec![title.into()],
    };
    Some(
        assess(&step, &view, &[])?
            .question(&view.location.app)
            .to_string(),
    )
}

#[test]
fn delete_names_the_selection_of_its_list_and_not_the_focus() {
    let files = r#"
window "Files"
  tree
    treeitem "Projects" selected
  list
    listitem "a.txt" selected
    listitem "b.txt" *
    listitem "c.txt" selected"#;
    let (named, others) = (r#"For: "a.txt", "c.txt""#, ["b.txt", "Projects"]);
    check(
        question(files, &key("Delete")),
        &["2 selected items", named],
        &others,
    );
    check(menu(files, "Move to Trash"), &[named], &others);

    let (view, focus) = parse(files, true);
    let risk = Risk::of_shortcut(
        &key("ctrl+d"),
        &view,
        &[focus],
        r#"menuitem "Move to Trash""#,
    );
    check(
        Some(risk.question(&view.location.app).to_string()),
        &[named],
        &others,
    );
}

#[test]
fn the_cells_of_one_line_are_one_item_and_a_cut_list_may_have_more() {
    let cell = |address: &str, text: &str| Node {
        cell: address.into(),
        value: text.into(),
        ..Node::new(Role::Cell, "").with_states(States::SELECTED)
    };
    let table = Node {
        more: 40,
        ..Node::new(Role::Table, "").with_children([cell("A4", "a.txt"), cell("B4", "1 byte")])
    };
    let window = Node::new(Role::Window, "Files").with_children([table]);
    let view = super::tests::view_of("Files", window);
    let risk = assess(&key("Delete"), &view, &[Target::new(&view, vec![0, 0, 0])]);
    let asked = risk.map(|it| it.question(&view.location.app).to_string());
    check(
        asked,
        &["1 selected item and any selected out of view", "a.txt"],
        &["A4"],
    );
}

#[test]
fn a_selection_that_is_not_reported_is_not_guessed() {
    let icons = r#"
window "Files"
  list
    listitem "Projects" selected
  generic unknown_value *
  status "a.txt, 1 byte""#;
    for asked in [
        question(icons, &key("Delete")),
        menu(icons, "Move to Trash"),
    ] {
        check(asked, &["Status bar: a.txt"], &["Projects"]);
    }
    let page = "document \"Lab\"\n  list\n    listitem \"a.txt\"\n    listitem \"b.txt\" *";
    let focus = r#"whatever is selected, with the focus on listitem "b.txt""#;
    check(question(page, &key("Delete")), &[focus], &["For:"]);
}

#[test]
fn an_item_of_a_pages_menu_has_its_site() {
    let page = "document \"Lab\"\n  menu\n    menuitem \"Move to Trash Del\" *";
    check(
        menu(page, "Move to Trash"),
        &["on https://example.com"],
        &["menuitem"],
    );
}

#[test]
fn a_bulk_action_names_its_choice_and_the_ticked_rows() {
    let page = r#"
document "Users"
  form
    combobox "Action:" = "Delete selected users"
    button "Go" *
    table
      row
        checkbox "Select this object for an action - admin"
        cell "admin"
      row
        checkbox "Select this object for an action - bob" checked
        cell "bob""#;
    check(
        question(page, &click()),
        &["Action: Delete selected users", "bob"],
        &["admin"],
    );
}

#[test]
fn return_goes_to_the_default_button_of_its_own_form() {
    let page = r#"
document "Users"
  form
    button "Log out" default
  region
    textbox "Name" *
    button "Search" default
  button "Delete all" default"#;
    assert_eq!(question(page, &key("Return")), None);
}

#[test]
fn return_in_a_form_is_judged_as_its_save_button() {
    let form = |state| {
        format!(
            r#"
document "User"
  form
    textbox "First name" *
    checkbox "Superuser status" {state}
    button "Remove selected groups" disabled
    button "Save""#
        )
    };
    assert_eq!(question(&form(""), &key("Return")), None);
    let asked = question(&form("checked"), &key("Return"));
    check(
        asked,
        &[r#"on button "Save""#, "Ticked: Superuser status"],
        &["Remove"],
    );
}

#[test]
fn return_in_a_form_that_is_cut_needs_the_rest() {
    for (more, chord, expected) in [(3, "Return", true), (0, "Return", false), (3, "Tab", false)] {
        let form = Node {
            more,
            ..Node::new(Role::Form, "").with_children([Node::new(Role::TextBox, "Name")])
        };
        let view = super::tests::view_of("App", Node::new(Role::Window, "").with_children([form]));
        let field = Target::new(&view, vec![0, 0, 0]);
        assert_eq!(may_submit_unseen(&key(chord), &field), expected);
    }
}

#[test]
fn the_message_is_the_one_that_is_sent() {
    let page = r#"
document "Profile"
  textbox "Type a comment" = "first draft"
  text "Sent you a message - 3 days ago"
  form
    textbox "Response" = "See you" *
    button "Send" default"#;
    let asked = question(page, &key("Return"));
    check(
        asked,
        &[r#"Text: "See you""#],
        &["first draft", "Type a comment"],
    );
}

#[test]
fn a_mail_has_its_recipient_by_any_route_and_a_long_text_is_cut() {
    let mail = format!(
        r#"
window "Write"
  button "Send"
  group
    generic "To"
    generic "Bob <bob@example.com>: press Enter to edit"
      generic "Bob <bob@example.com>"
    textbox "To with one address, use the left arrow key"
    textbox "Subject" = "Lunch"
  textbox "Message body" = "{}" multiline *"#,
        "word   ".repeat(200)
    );
    let named = [
        r#"To: "Bob <bob@example.com>""#,
        "word word",
        "(699 more characters)",
    ];
    check(question(&mail, &key("ctrl+Return")), &named, &[]);
    check(menu(&mail, "Send Now"), &named, &[]);
}

#[test]
fn return_in_a_masked_field_reads_as_in_any_other() {
    let page =
        "document \"Shop\"\n  form\n    textbox \"CVC\" password *\n    button \"Pay\" default";
    check(
        question(page, &key("Return")),
        &[r#"press Return on button "Pay""#],
        &[],
    );
}
