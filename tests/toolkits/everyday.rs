//! Small tasks in apps that bend their toolkit, judged by the files that they leave.

use deskhand_testkit::{Desktop, assert_holds, run, wait_until};

use crate::{form::Form, office};

fn launch<'a>(desktop: &'a Desktop, program: &str, arguments: &[&str], title: &str) -> Form<'a> {
    desktop.launch(program, arguments, title);
    Form {
        desktop,
        page: None,
    }
}

fn fill_folder(desktop: &Desktop) {
    for number in 100..400 {
        desktop.write(format!("scans/{number}.txt"), number.to_string());
    }
}

/// Renames the file that a click selects, and sees that it was the right one.
fn rename(form: &Form<'_>, number: u32) {
    form.ok(&["click", &format!(r#""{number}.txt""#)]);
    form.ok(&["key", "F2"]);
    form.wait(&format!(r#"textbox ~"{number}.txt""#));
    assert_holds(&form.ok(&["type", &format!("{number}a")]), &[": changed"]);
    form.ok(&["key", "Return"]);
    (form.desktop).wait_for_file(format!("scans/{number}a.txt"), &number.to_string());
    form.wait(&format!(r#"cell "{number}a.txt""#));
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn thunar_draws_its_icons_and_renames_its_scroll_pane() {
    let desktop = Desktop::start();
    fill_folder(&desktop);
    let form = launch(&desktop, "thunar", &["scans"], "scans");
    form.wait(r#"status ~"300""#);
    let nothing = desktop.deskhand(&["find", r#""100.txt""#]);
    assert_holds(&nothing.stdout, &["does not report the items"]);
    form.ok(&["menu", "View > List View"]);
    rename(&form, 333);
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn pcmanfm_scrolls_smoothly_and_has_rows_under_its_header_and_scroll_bar() {
    let desktop = Desktop::start();
    fill_folder(&desktop);
    let form = launch(&desktop, "pcmanfm-qt", &["scans"], "scans");
    form.wait(r#""100.txt""#);
    form.ok(&["click", r#""Detailed List""#]);
    for (distant, is_top) in [(370, true), (170, false)] {
        rename(&form, distant);
        let outline = form.ok(&["see"]);
        let names = outline.split('"').filter_map(|it| it.strip_suffix(".txt"));
        let rows = names.filter_map(|it| it.parse().ok());
        let at_edge = if is_top { rows.min() } else { rows.max() };
        rename(&form, at_edge.expect("a row shows"));
    }
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn geany_has_tabs_past_the_end_of_their_bar_and_a_drop_down_with_submenus() {
    let desktop = Desktop::start();
    let form = launch(&desktop, "geany", &[], "Geany");
    form.wait(r#"tab "Symbols""#);
    form.ok(&["click", r#"tab "Documents""#]);
    form.ok(&["menu", "Edit > Preferences"]);
    form.wait(r#"dialog > tab "Files""#);
    form.ok(&["click", r#"dialog > tab "Files""#]);
    form.ok(&["set", r#"combobox ~"new files""#, "Western (ISO-8859-15)"]);
    // One column has check boxes in some rows and numbers in others.
    form.ok(&["click", r#"tab "Various""#]);
    let table = form.ok(&["read", r#""Various preferences" > table"#]);
    assert_holds(
        &table,
        &[
            r#""interface.msgwin_status_visible", """#,
            "screenshot --ocr",
        ],
    );
    form.ok(&["click", "--pointer", r#"button "OK""#]);
    wait_until("the settings to be saved", || {
        let saved = std::fs::read_to_string(desktop.home().join(".config/geany/geany.conf"));
        saved.is_ok_and(|it| {
            it.contains("new_encoding=ISO-8859-15") && it.contains("sidebar_page=1")
        })
    });
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn db_browser_has_docks_behind_tabs_and_fields_in_its_header() {
    let desktop = Desktop::start();
    let script = "import sqlite3; sqlite3.connect('shop.db').executescript('''
        create table parts(count int); insert into parts values (9), (2), (5)''')";
    run(desktop.command("/usr/bin/python3").args(["-c", script])).ok();
    let form = launch(&desktop, "sqlitebrowser", &["shop.db"], "shop.db");
    form.wait(r#"tab "Browse Data""#);
    form.ok(&["click", r#"tab "Browse Data""#]);
    form.wait(r#"table > columnheader "count""#);
    let outline = form.ok(&["see"]);
    assert!(!outline.contains("Line type"), "{outline}");
    form.ok(&["click", r#"table > columnheader "count""#]);
    // The app logs its queries.
    form.ok(&["click", r#"tab "SQL Log""#]);
    form.wait(r#"textbox ~"ORDER BY \"count\"""#);
    form.ok(&["click", r#"tab "Edit Pragmas""#]);
    form.wait(r#"checkbox "Foreign Keys""#);
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn calc_has_fields_in_its_tool_bars_and_boxes_in_its_filter() {
    let row = |text: &str| {
        format!(
            "<table:table-row><table:table-cell><text:p>{text}</text:p></table:table-cell></table:table-row>"
        )
    };
    let rows = ["Part", "Bolt", "Nut"].map(row).concat();
    let sheet = format!("<table:table>{rows}</table:table>");
    let desktop = office::open("parts.fods", "spreadsheet", &sheet);
    let form = Form {
        desktop: &desktop,
        page: None,
    };
    form.wait(r#"cell "Nut""#);
    let reply = form.ok(&["set", r#""Font Size" > textbox"#, "18"]);
    assert_holds(&reply, &["only at Return"]);
    form.ok(&["click", r#"cell "D1""#]);
    desktop.type_text("Note");
    desktop.press("Return");
    form.wait(r#"cell "Note""#);
    form.ok(&["click", r#"cell "A1""#]);
    form.ok(&["menu", "Data > AutoFilter"]);
    form.wait(r#"button "Yes""#);
    form.ok(&["click", r#"button "Yes""#]);
    desktop.focus("parts.fods");
    form.ok(&["key", "alt+Down"]);
    form.wait(r#"listitem "Nut""#);
    form.ok(&["set", r#"listitem "Nut""#, "false"]);
    form.ok(&["click", r#"button "OK""#]);
    form.ok(&["key", "ctrl+s"]);
    office::expect_saved(
        &desktop,
        "parts.fods",
        &[">Note<", r#"visibility="filter""#],
    );
}
