//! Chromium and Firefox.

use deskhand_testkit::{Desktop, Options, Page, wait_until};

use crate::{
    editing::edit_rich_text,
    form::{Form, TITLE, ok_with_retry},
};

const ROWS: usize = 160;

fn serve() -> Page {
    Page::serve(TITLE, include_str!("apps/form.html"))
}

fn operate(desktop: &Desktop, page: &Page) {
    let form = Form {
        desktop,
        page: Some(page),
    };
    form.browse(ROWS);
    form.read_table();
    use_web_controls(&form);
    form.fill_in();
    form.ok(&["menu", "Order > Export"]);
    form.expect("exported", 1);

    form.ok(&["click", r#"button "Prompt""#]);
    form.wait(r#"textbox "Your note""#);
    form.ok(&["set", r#"textbox "Your note""#, "fragile"]);
    form.ok(&["key", "Return"]);
    form.expect("note", "fragile");

    let invoice = desktop.write("invoice.txt", "paid");
    form.wait(r#"button ~"Attach""#);
    form.ok(&["click", r#"button ~"Attach""#]);
    form.wait(r#"dialog ~"File""#);
    form.ok(&["key", "ctrl+l"]);
    form.ok(&["type", invoice.to_str().unwrap()]);
    form.ok(&["key", "alt+o"]);
    form.expect("file", "invoice.txt");
    desktop.focus(TITLE);
    edit_rich_text(desktop, page);
}

/// Controls for which a browser accepts a call and drops it, or hides it from the page.
fn use_web_controls(form: &Form<'_>) {
    for (target, value, key, expected) in [
        (r#"listbox "Colour""#, "Blue", "colour", "Blue"),
        (r#"slider "Zoom""#, "8", "zoom", "8"),
        (r#"spinbutton ~"Day""#, "24", "due", "2026-03-24"),
        // The centre of this item lies on its child item.
        (r#"tree "Folders""#, "Archive", "folder", "archive"),
    ] {
        form.ok(&["set", target, value]);
        form.expect(key, expected);
    }
    form.ok(&["click", r#"button "Share""#]);
    form.expect("shared", 1);
    form.ok(&["type", "nuts\n", "--into", r#"combobox "Find part""#]);
    form.expect("sought", "nuts");
}

fn status(desktop: &Desktop, switch: &str) -> bool {
    let get = [
        "--print-reply",
        "--dest=org.a11y.Bus",
        "/org/a11y/bus",
        "org.freedesktop.DBus.Properties.Get",
        "string:org.a11y.Status",
        &format!("string:{switch}"),
    ];
    desktop.run("dbus-send", &get).contains("true")
}

#[test]
fn chromium_with_no_flag_on_a_desktop_whose_accessibility_was_off() {
    let desktop = Desktop::with(Options {
        accessibility: false,
        ..Options::default()
    });
    assert!(!status(&desktop, "IsEnabled"));
    let mut early = desktop.chromium(&Page::serve("Early", "Too soon"));
    let outline = desktop.ok(&["see"]);
    assert!(
        outline.contains("no tree") && outline.contains("started again"),
        "{outline}"
    );
    assert!(status(&desktop, "IsEnabled"));
    early.kill();
    wait_until("the browser to close", || !desktop.has_window("Early"));

    let page = serve();
    // Or it offers to save the form's password, in a dialog of its own.
    desktop.write(
        "again/Default/Preferences",
        r#"{"credentials_enable_service": false}"#,
    );
    let mut again = desktop.chromium_command();
    desktop.launch_command(again.args(["--user-data-dir=again", &page.url()]), TITLE);
    operate(&desktop, &page);
    // This one would make Orca speak.
    assert!(!status(&desktop, "ScreenReaderEnabled"));
}

#[test]
fn firefox() {
    let desktop = Desktop::start();
    let page = serve();
    desktop.firefox(&page);
    operate(&desktop, &page);

    // It survives looks at drop-downs that go while they are read.
    let renew =
        "setInterval(() => document.body.innerHTML = '<select><option>a</select>'.repeat(20), 50)";
    page.eval(renew);
    for _ in 0..15 {
        ok_with_retry(&desktop, &["see"]);
    }
    assert_eq!(page.eval("document.title"), TITLE);
}
