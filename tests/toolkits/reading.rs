//! Looks reach all of a document or a list, or say how to, and every showing control has its line.

use deskhand_testkit::{Desktop, Page, assert_holds, find_ref, wait_for};
use serde_json::json;

use crate::{
    form::{Form, look, ok_with_retry},
    office::{self, expect_saved},
};

/// Runs the `scroll` command that the line with `needle` ends in.
fn follow_advice(form: &Form<'_>, text: &str, needle: &str) {
    let line = text.lines().find(|line| line.contains(needle));
    let line = line.unwrap_or_else(|| panic!("no {needle} in {text}"));
    let advice = &line[line.rfind("scroll ").unwrap()..];
    form.ok(&advice.trim_end_matches(')').split(' ').collect::<Vec<_>>());
}

fn native(desktop: &Desktop) -> Form<'_> {
    Form {
        desktop,
        page: None,
    }
}

fn serve() -> Page {
    Page::serve("Lists", include_str!("apps/lists.html"))
}

fn read_page(desktop: &Desktop, page: &Page) {
    let form = Form {
        desktop,
        page: Some(page),
    };
    form.wait(r#"button "Back to top""#);
    form.fails(
        "timeout",
        &["wait", r#""Back to top""#, "--gone", "--timeout", "0"],
    );
    form.ok(&["wait", r#"button "Undo""#, "--gone"]);
    assert_eq!(page.eval("scrollY"), 0);

    page.eval("sides.disabled = false");
    form.ok(&["set", r#"combobox "Sides""#, "Two"]);
    page.wait_for("sides", "Two");
    form.fails("disabled", &["set", r#"combobox "Sides""#, "Three"]);
    form.ok(&["set", r#"combobox "Paper""#, "A5"]);
    page.eval("document.forms[0].reset()");
    form.wait(r#"combobox ~"A4""#);
    let outline = form.ok(&["see"]);
    let lines = [
        r#""Paper" = "A4" "#,
        r#""Tray" = "Lower" "#,
        r#"list "Guests" (392 more items: scroll down"#,
        r#"table "Rooms" (392 more items: scroll down"#,
        "generic (more items: scroll down",
    ];
    assert_holds(&outline, &lines);
    form.ok(&["click", &find_ref(&outline, r#"link "terms""#)]);
    page.wait_for("opened", "terms");

    form.ok(&["set", r#"textbox "Quantity""#, "12"]);
    form.ok(&["click", &find_ref(&outline, r#"button "Order""#)]);
    page.wait_for("ordered", "Pencil");

    // A page's turn skips no row.
    follow_advice(&form, &outline, r#"table "Rooms""#);
    page.wait_for_eval(
        "rooms.scrollTop > 0 && rooms.scrollTop <= 160 && scrollY == 0",
        true,
    );
    let missing = form.ok(&["find", r#"button "Guest 60""#]);
    assert_holds(&missing, &["390 more items", "scroll --to"]);
    form.ok(&["scroll", "--to", r#"button "Guest 60""#]);
    form.ok(&["click", r#"button "Guest 60""#]);
    page.wait_for("guest", 60);
    form.fails(
        "stale",
        &["click", &find_ref(&outline, r#"button "Guest 1""#)],
    );
}

fn scroll_boxes(desktop: &Desktop, page: &Page) {
    let form = Form {
        desktop,
        page: Some(page),
    };
    for (target, list, top) in [
        ("Guest 3", "guests", 40),
        ("Room 333", "rooms", 6640),
        ("Note 77", "notes", 1520),
    ] {
        let reply = form.ok(&["scroll", "--to", &format!("{target:?}")]);
        assert_holds(&reply, &[": changed"]);
        page.wait_for_eval(
            &format!("Math.abs({list}.scrollTop + 70 - {top}) < 90"),
            true,
        );
    }
    let missing = form.fails("not_found", &["scroll", "--to", r#"list > "Guest 401""#]);
    assert_holds(&missing, &["both ends"]);

    // With nothing else to scroll, a plain scroll goes to the box.
    page.eval("[tail, guests, notes].forEach(it => it.remove()); rooms.scrollTop = 0");
    form.ok(&["wait", r#""Back to top""#, "--gone"]);
    form.wait(r#"row "Room 1""#);
    form.ok(&["scroll", "down"]);
    page.wait_for_eval("rooms.scrollTop > 0", true);
}

#[test]
fn lists_and_drop_downs_in_chromium() {
    let (desktop, page) = (Desktop::start(), serve());
    desktop.chromium(&page);
    read_page(&desktop, &page);
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn scroll_boxes_and_the_print_dialog_in_chromium() {
    let (desktop, page) = (Desktop::start(), serve());
    desktop.chromium(&page);
    let form = native(&desktop);
    form.wait(r#"button "Guest 1""#);
    form.ok(&["scroll", "--to", r#""Guest 90""#]);
    scroll_boxes(&desktop, &page);

    form.ok(&["key", "ctrl+p"]);
    form.wait(r#"combobox ~"Portrait""#);
    assert_holds(
        &form.ok(&["see"]),
        &[r#""Layout" = "Portrait" "#, r#""Pages" = "All" "#],
    );
    form.wait(r#"text ~"1 page""#);
    form.ok(&["set", r#"combobox "Pages""#, "Custom"]);
    // The dialog adds this field for that choice.
    form.wait(r#"textbox ~"e.g. 1-5""#);
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn lists_and_drop_downs_in_firefox() {
    let (desktop, page) = (Desktop::start(), serve());
    desktop.firefox(&page);
    read_page(&desktop, &page);
    scroll_boxes(&desktop, &page);
}

fn use_panels<'a>(desktop: &'a Desktop, toolkit: &str) -> Form<'a> {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/toolkits/apps/panels.py");
    let mut command = desktop.command("/usr/bin/python3");
    desktop.launch_command(command.args(["-B", script, toolkit]), "Panels");
    let form = native(desktop);
    form.wait(r#"checkbox "Keep a copy""#);
    form.ok(&[
        "click",
        &find_ref(&form.ok(&["see"]), r#"checkbox "Keep a copy""#),
    ]);
    form.expect("copy", true);
    form.ok(&["click", "--pointer", r#""Advanced""#]);
    form.expect("open", false);
    form
}

#[test]
fn a_control_inside_a_gtk_3_expander() {
    let desktop = Desktop::start();
    let form = use_panels(&desktop, "gtk3");
    for is_open in [true, false] {
        form.ok(&["click", "--pointer", r#"button "Notes""#]);
        form.expect("notes", is_open);
    }
    form.ok(&["click", r#"button "Advanced""#]);
    form.expect("open", true);
}

#[test]
fn a_checkable_qt_group_and_a_menu_that_wants_the_pointer_to_move() {
    let desktop = Desktop::start();
    let form = use_panels(&desktop, "qt");
    form.ok(&["menu", "Edit > Tidy"]);
    form.expect("tidied", true);
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn a_gtk_4_expander_and_grid() {
    let desktop = Desktop::start();
    let form = use_panels(&desktop, "gtk4");
    let page = form.ok(&["read", "table"]);
    assert_holds(&page, &[r#"1: "Photo 1""#, "more items"]);
    follow_advice(&form, &page, "more items");
    form.expect("scrolled", true);
    assert_holds(&form.ok(&["see"]), &["list (the app does not report"]);
    form.ok(&["scroll", "--to", r#""Photo 900""#]);
    assert_holds(&form.ok(&["see"]), &[r#""Photo 900""#]);
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn only_the_password_is_masked_in_a_form_of_two_columns() {
    let desktop = Desktop::start();
    let mut command = desktop.command("sh");
    command.args(["-c", "zenity --password --username --title=Login >answer"]);
    desktop.launch_command(&mut command, "Login");
    let form = native(&desktop);
    form.wait(r#"textbox "Username""#);
    form.ok(&["set", r#"textbox "Username""#, "ada"]);
    form.ok(&["set", r#"textbox "Password""#, "engine"]);
    let outline = form.ok(&["see"]);
    assert!(
        outline.contains(r#"= "ada""#) && !outline.contains("engine"),
        "{outline}"
    );
    form.ok(&["click", r#"button "OK""#]);
    desktop.wait_for_file("answer", "ada|engine\n");
}

/// Reads all the pages of a target's text.
fn read_all(desktop: &Desktop, target: &str) -> String {
    let (mut text, mut next) = (String::new(), json!(0));
    while !next.is_null() {
        let page = look(desktop, &["read", target, "--offset", &next.to_string()]);
        text += page["text"].as_str().unwrap();
        next = page["next"].clone();
    }
    text
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn a_long_document_in_writer_and_as_a_pdf() {
    let clause = |number| {
        format!(
            "Clause {number}. {}End of {number}.",
            "So it is agreed. ".repeat(20)
        )
    };
    let paragraphs = |range: std::ops::Range<u32>| -> String {
        range
            .map(|number| format!("<text:p>{}</text:p>", clause(number)))
            .collect()
    };
    let cell = |text| format!("<table:table-cell><text:p>{text}</text:p></table:table-cell>");
    let table = format!(
        r#"<table:table><table:table-column table:number-columns-repeated="2"/><table:table-row>{}{}</table:table-row></table:table>"#,
        cell("Rent"),
        cell("950")
    );
    let body = [paragraphs(1..60), table, paragraphs(60..301)].concat();
    let desktop = office::open("lease.fodt", "text", &body);
    let form = native(&desktop);
    let words = |text: &str| text.split_whitespace().collect::<String>();
    let clauses = |range: std::ops::Range<u32>| range.map(clause).collect::<String>();
    let expected = words(&[clauses(1..60), "Rent950".into(), clauses(60..301)].concat());
    form.wait(r#"paragraph ~"Clause 1.""#);
    assert_holds(&form.ok(&["see"]), &["more is out of view: read"]);
    assert!(words(&read_all(&desktop, "document")) == expected);

    // What was read out of view still shows, and can be clicked, once it is scrolled to.
    let distant = find_ref(&form.ok(&["find", r#"~"Clause 200.""#]), "Clause 200.");
    form.ok(&["click", &distant]);
    assert_holds(&form.ok(&["see"]), &["Clause 199.", "Clause 200."]);
    assert!(words(&read_all(&desktop, "document")) == expected);
    form.ok(&["set", &distant, "Void."]);
    form.ok(&["menu", "File > Save"]);
    expect_saved(
        &desktop,
        "lease.fodt",
        &["End of 199.", "Void.", "Clause 201."],
    );

    form.ok(&["menu", "Edit > Find and Replace"]);
    form.wait(r#"checkbox "Regular expressions""#);
    assert_holds(&form.ok(&["see"]), &[r#"checkbox "Regular expressions""#]);
    form.ok(&["click", r#"dialog > button "Close""#]);

    desktop.run(
        "soffice",
        &[
            "--headless",
            "-env:UserInstallation=file:///proc/self/cwd/export",
            "--convert-to",
            "pdf",
            "lease.fodt",
        ],
    );
    desktop.launch("evince", &["lease.pdf"], "lease.pdf");
    form.wait(r#"paragraph ~"Clause 1.""#);
    let expected = expected.replace(&words(&clause(200)), "Void.");
    assert!(words(&read_all(&desktop, "document")) == expected);
    assert_holds(&form.ok(&["find", r#"~"End of 290.""#]), &["End of 290."]);
    form.ok(&["scroll", "--to", r#"~"Clause 290.""#]);
    let outline = form.ok(&["see"]);
    assert!(
        outline.contains("Clause 28") && !outline.contains("Clause 1."),
        "{outline}"
    );
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn a_long_and_wide_sheet() {
    let cell = |text: &str| format!("<table:table-cell><text:p>{text}</text:p></table:table-cell>");
    let far =
        r#"<table:table-cell table:number-columns-repeated="59"/>"#.to_owned() + &cell("Margin");
    let row = |number: usize| {
        let rest = if number == 2 { &far } else { "" };
        format!(
            "<table:table-row>{}{rest}</table:table-row>",
            cell(&format!("Item {number}"))
        )
    };
    let rows: String = (1..=95).map(row).collect();
    let desktop = office::open(
        "list.fods",
        "spreadsheet",
        &format!("<table:table>{rows}</table:table>"),
    );
    let form = native(&desktop);
    form.wait(r#"cell "Item 2""#);
    let outline = form.ok(&["see"]);
    let hidden = 95 - outline.matches(r#""Item "#).count();
    assert_holds(
        &outline,
        &[&format!("({hidden} more rows, and more columns: read")],
    );
    assert_holds(&form.ok(&["find", r#"~"Item 95""#]), &[r#"cell "A95""#]);
    assert_holds(&form.ok(&["find", r#""Margin""#]), &[r#"cell "BI2""#]);
    let page = look(&desktop, &["read", "document"]);
    assert_eq!(
        (&page["rows"][1][60], &page["total"]),
        (&json!("Margin"), &json!(95))
    );
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn a_drop_down_in_the_sidebar_of_impress() {
    let page = r#"<page xmlns="urn:oasis:names:tc:opendocument:xmlns:drawing:1.0"/>"#;
    let desktop = office::open("talk.fodp", "presentation", page);
    let form = native(&desktop);
    form.wait(r#"combobox "Orientation""#);
    let outline = form.ok(&["see"]);
    assert_holds(
        &outline,
        &[r#"combobox "Master Slide:" collapsed (the app does not report"#],
    );
    form.ok(&["set", r#"combobox "Orientation""#, "Portrait"]);
    form.ok(&["menu", "File > Save"]);
    wait_for("the slide to be saved upright", || {
        let saved = std::fs::read_to_string(desktop.home().join("talk.fodp")).unwrap_or_default();
        saved
            .contains(r#"print-orientation="portrait""#)
            .then_some(())
            .ok_or("it is not")
    });
}

/// One account of local folders, and no way out of the machine.
pub const MAIL_SETTINGS: &str = r#"
user_pref("mail.accountmanager.accounts", "account1");
user_pref("mail.accountmanager.localfoldersserver", "server1");
user_pref("mail.account.account1.server", "server1");
user_pref("mail.account.account1.identities", "id1");
user_pref("mail.identity.id1.useremail", "ada@example.invalid");
user_pref("mail.identity.id1.valid", true);
user_pref("mail.server.server1.hostname", "Local Folders");
user_pref("mail.server.server1.name", "Local Folders");
user_pref("mail.server.server1.type", "none");
user_pref("mail.server.server1.userName", "nobody");
user_pref("mail.server.server1.directory-rel", "[ProfD]folders");
user_pref("mail.provider.suppress_dialog_on_startup", true);
user_pref("mail.shell.checkDefaultClient", false);
user_pref("mail.rights.version", 1);
user_pref("mailnews.start_page.enabled", false);
user_pref("datareporting.policy.dataSubmissionEnabled", false);
user_pref("network.dns.disabled", true);
"#;

#[test]
#[ignore = "long: run with scripts/test --full"]
fn a_long_folder_and_a_filter_in_thunderbird() {
    let desktop = Desktop::start();
    let mail = |number: u32| {
        let date = format!(
            "Mon, 1 Jan 2024 {:02}:{:02}:00 +0000",
            number / 60,
            number % 60
        );
        format!(
            "From - \nFrom: bob@example.invalid\nSubject: Report {number}.\nDate: {date}\n\nText\n\n"
        )
    };
    desktop.write(
        "mail/folders/Inbox",
        (1..=200).map(mail).collect::<String>(),
    );
    desktop.write("mail/user.js", MAIL_SETTINGS);
    desktop.launch(
        "thunderbird",
        &["--offline", "--profile", "mail"],
        "Thunderbird",
    );
    let form = native(&desktop);
    form.wait(r#"treeitem "Local Folders""#);
    form.ok(&["click", "--double", r#"treeitem "Local Folders""#]);
    form.wait(r#"treeitem ~"Inbox""#);
    form.ok(&["click", r#"treeitem ~"Inbox""#]);
    form.wait(r#"option ~"Report 200.""#);
    let outline = form.ok(&["see"]);
    let hidden = 200 - outline.matches(" option ").count();
    assert_holds(&outline, &[&format!("({hidden} more items: scroll down")]);
    assert_holds(
        &form.ok(&["find", r#"~"Report 7.""#]),
        &["more items", "scroll --to"],
    );
    form.ok(&["scroll", "--to", r#"option ~"Report 7.""#]);
    assert_holds(&form.ok(&["see"]), &["Report 7."]);

    form.ok(&["menu", "Tools > Message Filters"]);
    form.wait(r#"button "New""#);
    assert_holds(&form.ok(&["see"]), &[r#""Filters for:" = "Local Folders""#]);
    form.ok(&["click", r#"button "New""#]);
    form.wait(r#"combobox ~"Subject""#);
    let outline = form.ok(&["see"]);
    let rule = find_ref(&outline, r#"option "Subject contains"#);
    let field = find_ref(
        &ok_with_retry(&desktop, &["find", &format!("{rule} > textbox")]),
        "textbox",
    );
    form.ok(&[
        "set",
        &find_ref(&outline, r#"combobox = "contains""#),
        "begins with",
    ]);
    form.ok(&["set", &field, "Report"]);
    form.ok(&[
        "set",
        &find_ref(&outline, r#"combobox = "Move Message to""#),
        "Add Star",
    ]);
    form.ok(&["set", r#"textbox "Filter name""#, "Reports"]);
    form.ok(&["click", r#"button "OK""#]);
    form.wait(r#"~"Reports""#);
    form.ok(&["window", "close", "--window", "Message Filters"]);
    wait_for("the filter to be saved", || {
        let files = desktop.files_with("(subject,begins with,Report)");
        files.first().map(drop).ok_or("it is not")
    });
}
