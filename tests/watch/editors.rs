//! Jobs in Mousepad and Geany, which use GTK, and in FeatherPad, which uses Qt.

use std::fs;

use deskhand_testkit::{Desktop, Process, assert_holds, wait_until};

use crate::person::{Person, show};

const NOTES: &str = "first line\nsecond line\n";

fn open(desktop: &Desktop, editor: &str) -> Process {
    let file = desktop.write("notes.txt", NOTES);
    let app = desktop.launch(editor, &[file.to_str().unwrap()], "notes.txt");
    desktop.see_until(editor, "second line");
    app
}

/// Shows a job that leaves `expected` in a file, and replays it in a new start of the editor.
#[track_caller]
fn job(
    editor: &str,
    steps: &str,
    (file, expected): (&str, &str),
    job: impl FnOnce(&Person),
) -> String {
    let desktop = Desktop::start();
    let mut app = open(&desktop, editor);
    let flow = show(&desktop, editor, &[], |person| {
        job(person);
        desktop.wait_for_file(file, expected);
    });
    flow.is(steps);
    app.kill();
    wait_until("the editor to close", || !desktop.has_window(".txt"));
    fs::remove_file(desktop.home().join(file)).unwrap();
    // Mousepad would offer to restore its session.
    let _ = fs::remove_dir_all(desktop.home().join(".local/share/Mousepad"));
    let _app = open(&desktop, editor);
    flow.replays("notes.txt", &[]);
    desktop.wait_for_file(file, expected);
    flow.text
}

fn text_area(person: &Person) -> [i64; 4] {
    person.sees(r#"textbox ~"second line""#)
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn a_line_is_added_to_a_document_and_saved_from_the_menu() {
    let expected = ("notes.txt", "first line\nsecond line\nthird line\n");
    let flow = job("mousepad", "key type menu", expected, |person| {
        let [x, y, ..] = text_area(person);
        person.clicks_at((x + 200, y + 200)).types("third lime");
        person.presses("BackSpace BackSpace").types("ne\n");
        person.chooses(&["Search"]).presses("Escape");
        person.chooses(&["File", "Save"]);
    });
    assert_holds(&flow, &["third line", "File > Save"]);
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn a_word_is_selected_and_typed_over() {
    job(
        "mousepad",
        "select type key",
        ("notes.txt", "first line\nlast line\n"),
        |person| {
            let [x, y, ..] = text_area(person);
            person
                .points_at((x + 20, y + 26))
                .xdotool("click --repeat 2 --delay 90 1");
            person.types("last").presses("ctrl+s");
        },
    );
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn a_copy_is_saved_through_the_file_dialog() {
    let flow = job(
        "mousepad",
        "menu choose_file",
        ("copy.txt", NOTES),
        |person| {
            person
                .chooses(&["File", "Save As..."])
                .sees(r#"button "Cancel""#);
            person
                .presses("ctrl+a")
                .types("copy.txt")
                .clicks(r#"button "Save""#);
        },
    );
    assert_holds(&flow, &["~/copy.txt"]);
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn a_submenu_and_a_context_menu_are_chosen_from() {
    let expected = ("notes.txt", "FIRST LINE\nSECOND LINE\n");
    let flow = job("mousepad", "click menu menu key", expected, |person| {
        person.right_clicks(r#"textbox ~"second line""#);
        person.clicks(r#"menu > menuitem "Select All""#);
        person
            .chooses(&["Edit", "Convert", "To Uppercase"])
            .presses("ctrl+s");
    });
    assert_holds(&flow, &["Edit > Convert > To Uppercase"]);
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn words_are_replaced_in_a_dialog() {
    let expected = ("notes.txt", "first row\nsecond row\n");
    job(
        "geany",
        "menu set set set click click key",
        expected,
        |person| {
            person
                .chooses(&["Search", "Replace..."])
                .sees(r#"checkbox "Case sensitive""#);
            person.presses("ctrl+a").types("line\trow");
            person.clicks(r#"checkbox "Case sensitive""#);
            person
                .clicks(r#"button "Replace All""#)
                .clicks(r#"button "In Document""#);
            person.presses("ctrl+s");
        },
    );
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn text_is_put_into_the_middle_of_a_document_in_qt() {
    let expected = ("notes.txt", "first line, edited\nsecond line\n");
    job("featherpad", "select type click", expected, |person| {
        let [x, y, ..] = text_area(person);
        person.clicks_at((x + 400, y + 10)).types(", edited");
        person.clicks(r#"button "Save""#);
    });
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn menus_are_chosen_from_in_qt() {
    let expected = ("notes.txt", "FIRST LINE\nSECOND LINE\n");
    job("featherpad", "menu menu menu", expected, |person| {
        person
            .chooses(&["Edit", "Select All"])
            .chooses(&["Edit", "To Upper Case"]);
        person.chooses(&["File", "Save"]);
    });
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn a_file_is_opened_by_a_double_click_and_menus_are_used_by_keys() {
    let desktop = Desktop::start();
    let mut app = open(&desktop, "mousepad");
    desktop.write("other.txt", "quiet");
    let flow = show(&desktop, "mousepad", &[], |person| {
        person
            .presses("ctrl+o")
            .double_clicks(r#"cell "other.txt""#);
        person.sees(r#"textbox ~"quiet""#);
        person.types("very ").presses("alt+f").presses("s");
        desktop.wait_for_file("other.txt", "very quiet");
    });
    flow.is("key choose_file type key key");
    app.kill();
    wait_until("the editor to close", || !desktop.has_window(".txt"));
    let _ = fs::remove_dir_all(desktop.home().join(".local/share/Mousepad"));
    desktop.write("other.txt", "loud");
    let _app = open(&desktop, "mousepad");
    flow.replays("notes.txt", &[]);
    desktop.wait_for_file("other.txt", "very loud");
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn a_setting_is_picked_from_a_drop_down_on_another_tab() {
    let desktop = Desktop::start();
    let has_settings = || {
        wait_until("the settings", || {
            let file = desktop.home().join(".config/geany/geany.conf");
            let settings = fs::read_to_string(file).unwrap_or_default();
            ["indent_mode=1", "pref_editor_tab_width=5"]
                .iter()
                .all(|it| settings.contains(it))
        })
    };
    let mut app = open(&desktop, "geany");
    let flow = show(&desktop, "geany", &[], |person| {
        person
            .chooses(&["Edit", "Preferences"])
            .clicks(r#"tab "Editor""#)
            .clicks(r#"tab "Indentation""#);
        let [x, y, width, height] = person.sees("spinbutton");
        person.clicks_at((x + width - 12, y + height / 2));
        person
            .clicks("combobox")
            .clicks(r#""Basic""#)
            .clicks(r#"button "OK""#);
        has_settings();
    });
    flow.is("menu click click set set click");
    app.kill();
    wait_until("the editor to close", || !desktop.has_window(".txt"));
    fs::remove_dir_all(desktop.home().join(".config/geany")).unwrap();
    let _app = open(&desktop, "geany");
    flow.replays("notes.txt", &[]);
    has_settings();
}
