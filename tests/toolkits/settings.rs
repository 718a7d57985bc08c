//! `set`, `type` and `menu` reach the model of an app that hears only of what a user does.

use std::process::Command;

use deskhand_testkit::{Desktop, Page, assert_holds, wait_until};
use serde_json::{Value, json};

use crate::{form::Form, office};

const TITLE: &str = "Settings";
const HOST: &str = r#"textbox "Host""#;

fn app(file: &str) -> String {
    format!("{}/tests/toolkits/apps/{file}", env!("CARGO_MANIFEST_DIR"))
}

fn start<'a>(desktop: &'a Desktop, command: &mut Command) -> Form<'a> {
    desktop.launch_command(command, TITLE);
    let form = Form {
        desktop,
        page: None,
    };
    form.wait(HOST);
    form
}

fn python<'a>(desktop: &'a Desktop, toolkit: &str, version: &str) -> Form<'a> {
    let script = app(&format!("{toolkit}_settings.py"));
    start(
        desktop,
        desktop
            .command("/usr/bin/python3")
            .args(["-B", &script, version]),
    )
}

#[track_caller]
fn set(form: &Form<'_>, target: &str, value: &str, key: &str, expected: impl Into<Value>) {
    form.ok(&["set", target, value]);
    form.expect(key, expected);
}

/// Each value is taken with no further step, and the keyboard stays in its field.
fn commit_fields(form: &Form<'_>) {
    set(form, HOST, "new", "Host", "new");
    assert!(form.state("applied").is_null());
    form.ok(&["type", "er\n"]);
    form.expect("entered", "newer");
    set(form, r#"textbox "Key""#, "sesame", "Key", "sesame");
    set(form, r#"spinbutton "Port""#, "80", "Port", "80");
    form.fails("failed", &["set", r#"textbox "Fixed""#, "lost"]);
    set(form, r#"slider "Gain""#, "35", "Gain", 35);
}

/// No completion is accepted, and a field that closes without the focus keeps its text for Return.
fn spare_completions_and_pop_ups(form: &Form<'_>) {
    set(form, r#"textbox "Town""#, "Lu", "Town", "Lu");
    form.ok(&["click", r#"button "Go to""#]);
    form.wait(r#"textbox "Jump""#);
    form.ok(&["set", r#"textbox "Jump""#, "12"]);
    form.ok(&["key", "Return"]);
    form.expect("Jump", "12");
}

/// Items that are enabled or made as their menu opens. No menu keeps the keys, even after a failure.
fn use_menus(form: &Form<'_>) {
    form.ok(&["menu", "Tools > Check"]);
    form.expect("checked", 1);
    form.ok(&["menu", "Tools > Recent > plan.txt"]);
    form.expect("reopened", 1);
    assert!(form.ok(&["menu", "Tools > Wrap"]).contains(": changed"));
    form.expect("wrap", true);
    set(form, HOST, "menu", "Host", "menu");
    form.fails("not_found", &["menu", "Tools > Recent > other.txt"]);
    form.desktop.type_text("s");
    form.wait(r#"textbox ~"menus""#);
    form.ok(&["key", "Return"]);
    form.expect("entered", "menus");
}

/// Qt gives a row's check box no element.
fn check_rows(form: &Form<'_>) {
    let outline = form.desktop.see_until("settings", r#""Safe" unchecked"#);
    assert_holds(&outline, &[r#""Friday" unchecked"#, r#""Axle" unchecked"#]);
    assert_eq!(outline.matches("unchecked").count(), 6, "{outline}");
    for (row, name) in [
        (r#"treeitem "Safe""#, "Safe"),
        (r#"listitem "Friday""#, "Friday"),
        (r#"cell "A1""#, "Axle"),
    ] {
        set(form, row, "true", name, true);
        set(form, row, "false", name, false);
    }
}

#[test]
fn gtk3() {
    let desktop = Desktop::start();
    let form = python(&desktop, "gtk", "3");
    commit_fields(&form);
    set(&form, "scrollbar", "40", "Offset", 40);
    set(&form, r#"cell "C2""#, "9", "Brake", json!([false, "9"]));
    set(
        &form,
        r#"checkbox "B1""#,
        "true",
        "Axle",
        json!([true, "2"]),
    );
    use_menus(&form);
    spare_completions_and_pop_ups(&form);

    let _other = desktop.inbox();
    let front = desktop.active_title();
    form.ok(&["set", HOST, "behind", "--app", "gtk_settings.py"]);
    form.expect("Host", "behind");
    wait_until("the user's window to be back", || {
        desktop.active_title() == front
    });
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn gtk4() {
    let desktop = Desktop::start();
    let form = python(&desktop, "gtk", "4");
    commit_fields(&form);
    spare_completions_and_pop_ups(&form);
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn qt5_and_qt6() {
    for version in ["5", "6"] {
        let desktop = Desktop::start();
        let form = python(&desktop, "qt", version);
        commit_fields(&form);
        form.expect("Key edited", "sesame");
        form.expect("Gain released", 35);
        form.ok(&["type", "!", "--into", r#"textbox "Key""#]);
        form.expect("Key edited", "sesame!");
        form.fails("failed", &["set", r#"textbox "Pin""#, "12ab"]);
        set(&form, "scrollbar [1]", "40", "Offset", 40);
        set(&form, r#"cell "B2""#, "9", "9", false);
        check_rows(&form);
        use_menus(&form);
        spare_completions_and_pop_ups(&form);
    }
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn swing() {
    let desktop = Desktop::start();
    let mut java = desktop.command("java");
    java.args([
        "-Djavax.accessibility.assistive_technologies=org.GNOME.Accessibility.AtkWrapper",
        "-Xbootclasspath/a:/usr/share/java/java-atk-wrapper.jar",
        &app("Settings.java"),
    ]);
    commit_fields(&start(&desktop, &mut java));
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn a_page() {
    let desktop = Desktop::start();
    let page = Page::serve(TITLE, include_str!("apps/settings.html"));
    desktop.chromium(&page);
    let form = Form {
        desktop: &desktop,
        page: Some(&page),
    };
    form.wait(HOST);
    commit_fields(&form);
    spare_completions_and_pop_ups(&form);
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn a_file_dialog_gets_the_very_path_that_is_typed() {
    let desktop = Desktop::start();
    desktop.write("tax-2026.pdf", "this year");
    desktop.write("tax-notes.txt", "notes");
    desktop.write("letters/report.txt", "old");
    desktop.launch("mousepad", &[], "Mousepad");
    let form = Form {
        desktop: &desktop,
        page: None,
    };
    form.wait("textbox");

    // Its check marks are in no tree.
    assert_holds(&form.ok(&["menu", "Document > Word Wrap"]), &[": changed"]);

    // The first key goes to the list of files, which opens the field for the rest.
    form.ok(&["menu", "File > Open"]);
    form.wait("dialog > table");
    form.ok(&["type", "~/tax-2026.pdf\n"]);
    desktop.wait_for_window("tax-2026.pdf");

    form.ok(&["menu", "File > Save As"]);
    form.wait(r#"dialog > textbox "Name""#);
    form.ok(&["key", "ctrl+a"]);
    form.ok(&["type", "letters/rep", "--keys"]);
    form.ok(&["key", "Return"]);
    desktop.wait_for_file("letters/rep", "this year");
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn writer_has_its_keyboard_after_a_menu_and_fills_its_menus_in_time() {
    let desktop = office::open("memo.fodt", "text", "<text:p>Memo</text:p>");
    let form = Form {
        desktop: &desktop,
        page: None,
    };
    form.wait(r#"paragraph "Memo""#);
    form.ok(&["menu", "Format > Spacing > Line Spacing: 2"]);
    desktop.type_text("Head ");
    form.ok(&[
        "menu",
        "Insert > Header and Footer > Footer > Default Page Style",
    ]);
    form.ok(&["menu", "Format > Paragraph"]);
    let indent = r#"dialog > spinbutton "Before text""#;
    form.wait(indent);
    form.ok(&["set", indent, "3 cm"]);
    form.ok(&["click", r#"dialog > button "OK""#]);
    form.ok(&["wait", "dialog", "--gone", "--timeout", "60"]);
    desktop.focus("memo.fodt");
    desktop.press("ctrl+s");
    office::expect_saved(&desktop, "memo.fodt", &["Head ", "Memo"]);
    let saved = || std::fs::read_to_string(desktop.home().join("memo.fodt")).unwrap_or_default();
    assert_holds(
        &saved(),
        &[
            r#"line-height="200%""#,
            "<style:footer>",
            r#"margin-left="1.1"#,
        ],
    );
}
