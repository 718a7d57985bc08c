//! The rule on small trees, for layouts that the tests on real apps do not have.

use deskhand_platform::App;
use deskhand_tree::{
    Point, Rect, Ref,
    Role::{
        AlertDialog, Application, Button, Cell, CheckBox, ComboBox, Group, Image, Link, ListItem,
        MenuItem, Row, Tab, Terminal, Text, TextBox, TreeItem, Window,
    },
    Selector,
};

use super::*;
use crate::model::{location::Location, step::ClickOptions};

fn node(role: Role, name: &str) -> Node {
    Node::new(role, name)
}

pub(super) fn view_of(app: &str, window: Node) -> Arc<View> {
    let mut root = node(Application, app).with_children([window]);
    let mut count = 0;
    root.walk_mut(&mut |node| {
        count += 1;
        node.reference = Some(Ref(count));
    });
    let app = App {
        name: app.into(),
        ..App::default()
    };
    Arc::new(View::of(Location::of(app), root))
}

fn window(children: impl IntoIterator<Item = Node>) -> Arc<View> {
    view_of("Mail", node(Window, "Inbox").with_children(children))
}

fn target(view: &Arc<View>, selector: &str) -> Target {
    let mut found = selector.parse::<Selector>().unwrap().targets(&view.root);
    assert_eq!(found.len(), 1, "{selector}");
    Target::new(view, found.remove(0))
}

fn risk(view: &Arc<View>, step: &Step, selector: &str) -> Option<Risk> {
    assess(step, view, &[target(view, selector)])
}

fn asks(view: &Arc<View>, step: &Step, selector: &str) -> bool {
    risk(view, step, selector).is_some()
}

pub(super) fn click() -> Step {
    Step::Click(ClickOptions::default())
}

pub(super) fn key(chord: &str) -> Step {
    Step::Keys {
        chords: vec![chord.parse().unwrap()],
        more: false,
    }
}

fn typing(text: &str) -> Step {
    Step::Type {
        text: text.into(),
        keys: false,
    }
}

fn set(value: &str) -> Step {
    Step::Set {
        value: value.into(),
        secret: None,
    }
}

#[test]
fn commands_are_asked_about_and_mere_mentions_are_not() {
    for (role, name, asked) in [
        (Button, "Send", true),
        (Button, "Show password", true),
        (Link, "Place your order", true),
        (MenuItem, "Delete…", true),
        (ListItem, "Delete", true),
        (Button, "Submit", false),
        (MenuItem, "Replace…", false),
        (Link, "Ten things to know before you buy a house", false),
        (ListItem, "Please send the report", false),
        (ListItem, "Trash", false),
        (Cell, "post.txt", false),
        (CheckBox, "Send me news", false),
        (Tab, "Transfer", false),
        (TextBox, "Send to", false),
    ] {
        let view = window([node(role, name)]);
        assert_eq!(asks(&view, &click(), role.as_str()), asked, "{role} {name}");
    }
}

#[test]
fn a_button_without_words_is_known_by_its_id_or_icon() {
    let by_id = Node {
        id: "delete-row".into(),
        ..node(Button, "")
    };
    let by_icon = node(Button, "").with_children([node(Image, "user-trash-symbolic")]);
    for button in [by_id, by_icon] {
        assert!(asks(&window([button]), &click(), "button"));
    }
    assert!(!asks(&window([node(Button, "")]), &click(), "button"));
}

#[test]
fn a_click_on_a_row_meets_the_button_under_the_pointer() {
    let location = |node: Node, x, width| Node {
        bounds: Some(Rect::new(x, 0, width, 20)),
        ..node
    };
    let view = window([location(node(Row, "Ada"), 0, 300).with_children([location(
        node(Button, "Remove"),
        100,
        100,
    )])]);
    let step = Step::Click(ClickOptions {
        pointer: true,
        ..ClickOptions::default()
    });
    assert!(asks(&view, &step, "row"));
    let beside = Target {
        point: Some(Point { x: 20, y: 10 }),
        ..target(&view, "row")
    };
    assert_eq!(assess(&step, &view, &[beside]), None);
}

#[test]
fn consent_is_judged_by_what_the_dialog_says() {
    let dialog = |text| {
        view_of(
            "Files",
            node(AlertDialog, "").with_children([
                node(Text, text),
                node(Button, "OK"),
                node(Button, "Cancel"),
            ]),
        )
    };
    let erasing = dialog("This will erase 3 files.");
    let asked = risk(&erasing, &click(), r#""OK""#).unwrap();
    assert_eq!(
        asked.question(&App::default()).text,
        "This will erase 3 files."
    );
    assert!(!asks(&erasing, &click(), r#""Cancel""#));
    assert!(!asks(&dialog("The file was saved."), &click(), r#""OK""#));
}

#[test]
fn return_is_judged_by_the_button_that_it_sets_off() {
    let message = || node(TextBox, "Message").with_states(States::MULTILINE);
    let chat = window([node(Group, "").with_children([message(), node(Button, "Send")])]);
    assert_eq!(
        risk(&chat, &key("Return"), "textbox").unwrap().action,
        r#"press Return on button "Send""#
    );
    assert!(asks(&chat, &key("ctrl+Return"), "textbox"));
    assert!(!asks(&chat, &key("shift+Return"), "textbox"));
    assert!(!asks(&chat, &typing("Two\nlines"), "textbox"));

    let form = |default| {
        window([
            node(TextBox, "Name"),
            node(Button, "Discard"),
            node(Button, default).with_states(States::DEFAULT),
        ])
    };
    assert!(!asks(&form("Save"), &key("Return"), "textbox"));
    assert!(asks(&form("Pay"), &key("Return"), "textbox"));
    assert!(asks(&form("Pay"), &typing("Ada\n"), "textbox"));
}

#[test]
fn return_is_judged_by_a_disabled_button_too_since_the_text_may_enable_it() {
    for states in [States::DISABLED, States::DISABLED | States::DEFAULT] {
        let form = |name| {
            let button = node(Button, name).with_states(states);
            window([node(Group, "").with_children([node(TextBox, "Text"), button])])
        };
        assert!(asks(&form("Send"), &typing("Hello\n"), "textbox"));
        assert!(!asks(&form("Send"), &typing("Hello"), "textbox"));
        assert!(!asks(&form("Search"), &typing("Hello\n"), "textbox"));
    }
}

#[test]
fn return_in_an_open_menu_may_choose_any_item_unless_one_is_marked() {
    let menu = |marks| {
        let items = [
            node(MenuItem, "Flag").with_states(marks),
            node(MenuItem, "Delete"),
        ];
        window([node(MenuItem, "Message").with_children(items)])
    };
    assert!(asks(&menu(States::empty()), &key("Return"), "window"));
    assert!(!asks(&menu(States::SELECTED), &key("Return"), "window"));
}

#[test]
fn the_delete_key_is_harmless_only_in_text() {
    let view = window([node(TextBox, "Search"), node(ListItem, "Holiday photos")]);
    assert!(!asks(&view, &key("Delete"), "textbox"));
    assert!(asks(&view, &key("Delete"), "listitem"));
    assert!(asks(&view, &key("shift+Delete"), "listitem"));
}

#[test]
fn dragging_to_the_trash_and_choosing_a_command_from_a_list_are_asked_about() {
    let view = window([
        node(ListItem, "Notes"),
        node(TreeItem, "Trash"),
        node(TreeItem, "Work"),
        node(ComboBox, ""),
    ]);
    let drag = |to| {
        assess(
            &Step::Drag(Modifiers::NONE),
            &view,
            &[target(&view, "listitem"), target(&view, to)],
        )
    };
    assert!(drag(r#""Trash""#).is_some() && drag(r#""Work""#).is_none());
    assert!(asks(&view, &set("Delete"), "combobox"));
    assert!(!asks(&view, &set("Bank transfer"), "combobox"));
}

#[test]
fn a_terminal_is_known_inside_another_app() {
    let view = window([
        node(Terminal, ""),
        node(TextBox, "Terminal 1, bash"),
        node(TextBox, "Code"),
    ]);
    assert_eq!(
        risk(&view, &typing("ls"), "terminal")
            .unwrap()
            .question(&App::default())
            .text,
        "ls"
    );
    assert!(asks(&view, &typing("ls"), r#"~"bash""#));
    assert!(!asks(&view, &typing("ls"), r#""Code""#));
}

#[test]
fn no_question_holds_a_password() {
    let view = view_of(
        "XTerm",
        node(Window, "").with_children([
            node(Terminal, ""),
            node(TextBox, "").with_states(States::PASSWORD),
        ]),
    );
    let stored = Step::Set {
        value: "hunter2".into(),
        secret: Some(crate::model::step::SecretUse::default()),
    };
    for (step, selector) in [(stored, "terminal"), (typing("hunter2"), "textbox")] {
        let asked = risk(&view, &step, selector).unwrap();
        assert!(!format!("{asked:?}").contains("hunter2"));
    }
}

#[test]
fn an_editor_is_no_way_around_the_settings() {
    let editor = |title| {
        view_of(
            "Editor",
            node(Window, title).with_children([node(TextBox, "")]),
        )
    };
    assert!(asks(
        &editor("~/.config/deskhand/config.toml"),
        &typing("x"),
        "textbox"
    ));
    assert!(asks(
        &editor("Save As"),
        &set("/home/ada/.config/deskhand/config.toml"),
        "textbox"
    ));
    assert!(asks(
        &editor("New"),
        &typing("trusted_sites = []"),
        "textbox"
    ));
    assert!(!asks(
        &editor("~/.cargo/config.toml"),
        &typing("x"),
        "textbox"
    ));
}

#[test]
fn an_answer_does_not_carry_over_to_another_selection() {
    let with_selected = |index: usize| {
        let mut rows = [node(Row, "Ada"), node(Row, "Grace")];
        rows[index].states = States::SELECTED;
        let view = window(rows.into_iter().chain([node(Button, "Delete")]));
        risk(&view, &click(), "button").unwrap()
    };
    assert_eq!(with_selected(0), with_selected(0));
    assert_ne!(with_selected(0), with_selected(1));
}

#[test]
fn a_menu_path_is_judged_by_the_button_that_it_would_press() {
    let view = window(["Delete", "🗑", "Star"].map(|name| node(Button, name)));
    for (name, asked) in [("Delete...", true), ("🗑", true), ("Star", false)] {
        let path = vec![name.into()];
        let risk = assess(&Step::Menu { path }, &view, &[]);
        assert_eq!(risk.is_some(), asked, "{name}");
    }
}

#[test]
fn set_is_no_way_around_a_command_in_a_list() {
    let view = window([
        node(ComboBox, ""),
        node(ListItem, "Delete"),
        node(ListItem, "Ada"),
    ]);
    for value in ["Delete...", "Delete [1]", "Actions > Delete"] {
        assert!(asks(&view, &set(value), "combobox"), "{value}");
    }
    assert!(asks(&view, &set("true"), r#"listitem "Delete""#));
    assert!(!asks(&view, &set("true"), r#"listitem "Ada""#));
}

#[test]
fn typing_past_a_tab_or_return_is_free_only_in_sheets_and_multiline_fields() {
    let table = |states| {
        window([
            node(Cell, "Ada").with_states(states),
            node(Button, "Delete"),
        ])
    };
    assert!(asks(&table(States::empty()), &typing("\t "), "cell"));
    assert!(!asks(
        &table(States::EDITABLE),
        &typing("a\tb c\nd\te\n"),
        "cell"
    ));

    let field = |states| window([node(TextBox, "").with_states(states)]);
    assert!(asks(&field(States::empty()), &typing("\n\n"), "textbox"));
    assert!(!asks(
        &field(States::empty()),
        &typing("Ada King\n"),
        "textbox"
    ));
    let lines = Step::Type {
        text: "a\n\nb c\n".into(),
        keys: true,
    };
    assert!(!asks(&field(States::MULTILINE), &lines, "textbox"));
    assert!(asks(
        &window([node(Button, "Leave")]),
        &typing("  "),
        "button"
    ));
}

#[test]
fn a_yes_in_pixels_goes_by_the_text_of_its_window() {
    for (question, asked) in [
        ("Delete all of the 12 files for good?", true),
        ("Open it?", false),
    ] {
        let texts = [question, "Yes", "No"].map(|text| node(Text, text).with_states(States::OCR));
        let bare = node(Window, "Question").with_states(States::OCR);
        let view = view_of("Files", bare.with_children(texts));
        assert_eq!(asks(&view, &click(), r#""Yes""#), asked, "{question}");
        assert!(!asks(&view, &click(), r#""No""#));
    }
}

#[test]
fn typing_is_judged_by_the_click_that_would_focus_its_target() {
    let texts = ["Delete", "Search"].map(|text| node(Text, text).with_states(States::OCR));
    let bare = node(Window, "Files").with_states(States::OCR);
    let view = view_of("Files", bare.with_children(texts));
    assert!(asks(&view, &typing("x"), r#""Delete""#));
    assert!(!asks(&view, &typing("x"), r#""Search""#));
    assert!(!asks(&view, &typing("x"), "window"));

    let cell = |states| window([node(Cell, "Delete").with_states(states)]);
    assert!(asks(&cell(States::empty()), &typing("x"), "cell"));
    assert!(!asks(&cell(States::EDITABLE), &typing("x"), "cell"));
}

/// The question about a step on the marked element of an outline.
pub(super) fn question(outline: &str, step: &Step) -> Option<String> {
    let (view, target) = super::labelled::parse(outline, true);
    let risk = assess(step, &view, &[target])?;
    Some(risk.question(&view.location.app).to_string())
}

#[test]
fn return_in_a_chat_is_asked_about_whatever_buttons_it_has() {
    let toolbar = "    button \"Bold\"\n".repeat(9) + "    button \"Send now\"";
    for buttons in ["", "    button", "    button \"Comment\"", &toolbar] {
        let chat = format!(
            "document \"Team\"\n  group\n    textbox \"Message #general\" = \"Hi\" multiline *\n{buttons}"
        );
        for chord in ["Return", "ctrl+Return"] {
            let asked = question(&chat, &key(chord)).unwrap();
            assert!(
                asked.contains("#general") && asked.contains("Hi"),
                "{asked}"
            );
        }
        assert_eq!(question(&chat, &key("shift+Return")), None);
    }
}

#[test]
fn a_mail_is_sent_by_ctrl_return_and_the_question_names_its_recipient() {
    let mail = r#"
window "Write"
  button "Send"
  textbox "To" = "ada@example.com"
  textbox "Subject" = "Lunch"
  textbox "Message body" multiline *"#;
    assert_eq!(question(mail, &key("Return")), None);
    let asked = question(mail, &key("ctrl+Return")).unwrap();
    assert!(
        asked.contains(r#"To: "ada@example.com""#) && asked.contains("Lunch"),
        "{asked}"
    );
}

#[test]
fn a_question_names_the_row_or_the_file_and_no_class_of_a_toolkit() {
    let rows = r#"
document "Customers"
  table
    row
      cell "Ada King"
      button "Delete"
    row
      cell "Grace Hopper"
      button "Delete" *"#;
    let asked = question(rows, &click()).unwrap();
    assert!(
        asked.contains("Grace Hopper") && !asked.contains("Ada"),
        "{asked}"
    );
    assert!(asked.contains("on https://example.com"), "{asked}");

    let files = r#"
window "Home"
  table
    cell "NautilusGridCell"
      text "notes.txt"
    cell "NautilusGridCell" selected *
      text "thesis.odt""#;
    let asked = question(files, &key("Delete")).unwrap();
    assert!(
        asked.contains("thesis.odt") && !asked.contains("Nautilus"),
        "{asked}"
    );
}

#[test]
fn alt_return_in_a_sheet_sets_off_no_button() {
    let sheet = r#"
window "Budget"
  button "Delete Decimal Place"
  button "Send"
  table
    cell "A1" editable *"#;
    assert_eq!(question(sheet, &key("alt+Return")), None);
}
