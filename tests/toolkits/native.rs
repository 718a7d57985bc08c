//! GTK and Qt.

use std::process::Command;

use deskhand_testkit::{Desktop, Process, find_ref, is_running, wait_until};

use crate::form::{Form, TITLE, ok_with_retry};

const ROWS: usize = 10_000;

fn form_command(desktop: &Desktop, toolkit: &str, version: &str) -> Command {
    let script = format!(
        "{}/tests/toolkits/apps/{toolkit}_form.py",
        env!("CARGO_MANIFEST_DIR")
    );
    let mut command = desktop.command("/usr/bin/python3");
    command.args(["-B", &script, version]);
    command
}

/// `first_tab` does what is particular to the toolkit.
fn operate<'a>(
    desktop: &'a Desktop,
    command: &mut Command,
    file_name: &str,
    first_tab: fn(&Form<'_>),
) -> (Form<'a>, Process) {
    let app = desktop.launch_command(command, TITLE);
    let form = Form {
        desktop,
        page: None,
    };
    form.browse(ROWS);
    first_tab(&form);
    form.fill_in();

    form.ok(&["menu", "File > Export > As text"]);
    form.expect("exported", 1);
    form.ok(&["menu", "file > save"]);
    form.wait(r#"dialog "Save order""#);
    form.ok(&["set", &format!("dialog > {file_name}"), "Bestellung ü.txt"]);
    form.ok(&["key", "Return"]);
    form.expect("file", "Bestellung ü.txt");
    form.wait_for_return();
    (form, app)
}

/// Starts the form again at twice the size, where a toolkit's units are not the pointer's.
fn point_at_double_scale(form: &Form<'_>, mut app: Process, command: &mut Command) {
    app.kill();
    wait_until("the form to close", || !form.desktop.has_window(TITLE));
    command.env("GDK_SCALE", "2").env("QT_SCALE_FACTOR", "2");
    form.desktop.launch_command(command, TITLE);
    form.wait(r#"button "Send""#);
    form.ok(&["window", "move", "230,10"]);
    form.ok(&["click", "--pointer", r#"button "Send""#]);
    form.expect("sent", 1);
    form.ok(&["set", r#"combobox "Size""#, "Medium"]);
    form.expect("size", "Medium");
}

/// Qt makes a tree's items anew at each look, and calls the fields in a group box by its title.
fn use_tree_and_group_box(form: &Form<'_>) {
    let outline = form.ok(&["see", "--timeout", "80"]);
    let archive = find_ref(&outline, r#"treeitem "Archive""#);
    let reply = form.ok(&["set", r#"spinbutton "Weight""#, "3"]);
    form.expect("weight", 3);
    assert!(
        !reply.contains("treeitem") && !reply.contains("exactly"),
        "{reply}"
    );
    form.ok(&["click", &archive]);
    form.expect("folder", "Archive");

    form.ok(&["click", "--right", &archive]);
    form.wait(r#"menuitem "As text""#);
    form.ok(&["menu", "As text"]);
    form.expect("context", 1);
}

fn accessibility_bus(desktop: &Desktop) -> String {
    let call = [
        "--print-reply=literal",
        "--dest=org.a11y.Bus",
        "/org/a11y/bus",
        "org.a11y.Bus.GetAddress",
    ];
    desktop.run("dbus-send", &call).trim().to_owned()
}

#[test]
fn gtk3() {
    let desktop = Desktop::start();
    let mut command = form_command(&desktop, "gtk", "3");
    let (form, app) = operate(&desktop, &mut command, r#"textbox "Name""#, |form| {
        form.read_table();
        form.scroll_to_distant_row();
    });
    assert!(form.ok(&["menu"]).contains("ctrl+s"));
    point_at_double_scale(&form, app, &mut command);
}

#[test]
fn gtk4() {
    let desktop = Desktop::start();
    let mut command = form_command(&desktop, "gtk", "4");
    let (form, app) = operate(&desktop, &mut command, r#"textbox "Name""#, |form| {
        form.scroll_to_distant_row();
        form.ok(&["set", r#"combobox "Units""#, "Imperial"]);
        form.expect("units", "Imperial");
        form.wait(r#"combobox ~"Imperial""#);
    });
    point_at_double_scale(&form, app, &mut command);
}

/// With GTK's theme, the process is on the bus twice, and its file dialog is in the second app.
#[test]
fn qt5_which_is_registered_twice_and_gets_no_call_that_crashes_it() {
    let desktop = Desktop::start();
    let bus = accessibility_bus(&desktop);
    let calls = desktop.write("calls", "");
    let mut monitor = desktop.command("dbus-monitor");
    monitor.args(["--profile", "--address", &bus]);
    monitor.args(["member=GetAll", "member=GetActions", "member=DoAction"]);
    desktop.spawn(monitor.stdout(std::fs::File::create(&calls).unwrap()));

    let mut command = form_command(&desktop, "qt", "5");
    command.env("QT_QPA_PLATFORMTHEME", "gtk3");
    let (form, app) = operate(&desktop, &mut command, r#"textbox "Name""#, |form| {
        form.read_table();
        use_tree_and_group_box(form);
    });

    let apps = desktop.run(
        "dbus-send",
        &[
            &format!("--bus={bus}"),
            "--print-reply",
            "--dest=org.a11y.atspi.Registry",
            "/org/a11y/atspi/accessible/root",
            "org.a11y.atspi.Accessible.GetChildren",
        ],
    );
    assert_eq!(apps.matches("struct").count(), 2, "{apps}");
    let calls = std::fs::read_to_string(calls).unwrap();
    assert!(
        calls.contains("DoAction") && !calls.contains("\tGetA"),
        "{calls}"
    );
    point_at_double_scale(&form, app, &mut command);
}

#[test]
fn qt6() {
    let desktop = Desktop::start();
    let mut command = form_command(&desktop, "qt", "6");
    let (form, app) = operate(&desktop, &mut command, r#"textbox "File name""#, |form| {
        form.read_table();
        form.ok(&["set", r#"cell "B2""#, "41"]);
        form.expect("stock", "41");
        // A cell that cannot be edited gets no keys, which its list could take for commands.
        form.fails("unsupported", &["set", r#"cell "A2""#, "Washer"]);
        form.expect("opened", serde_json::Value::Null);
    });
    form.ok(&["set", r#"textbox "Name""#, "Grüße"]);
    form.expect("name", "Grüße");
    desktop.press("ctrl+z");
    form.expect("name", "Grüße 日本 🙂!");
    assert!(form.ok(&["menu"]).contains("ctrl+s"));
    point_at_double_scale(&form, app, &mut command);
}

#[test]
fn a_real_editor_saves_through_its_modal_dialog() {
    let desktop = Desktop::start();
    let editor = desktop.launch("mousepad", &[], "Mousepad");
    desktop.see_until("mousepad", "textbox");
    ok_with_retry(&desktop, &["type", "Grüße\n日本語", "--into", "textbox"]);
    ok_with_retry(&desktop, &["menu", "File > Save As"]);
    let name = r#"dialog "Save As" > textbox "Name""#;
    ok_with_retry(&desktop, &["wait", name, "--timeout", "60"]);
    ok_with_retry(&desktop, &["set", name, "notes"]);

    // The dialog runs inside the call that opened it, and must go on taking keys without the caller.
    let service = desktop.service();
    desktop.run("kill", &["-KILL", &service.to_string()]);
    wait_until("the service to end", || !is_running(service));
    desktop.focus("Save As");
    desktop.type_text(".txt");
    desktop.see_until("mousepad", r#"= "notes.txt""#);
    ok_with_retry(&desktop, &["click", r#"dialog > button "Save""#]);
    desktop.wait_for_file("notes.txt", "Grüße\n日本語");
    ok_with_retry(&desktop, &["wait", "dialog", "--gone", "--timeout", "60"]);
    ok_with_retry(&desktop, &["menu", "File > Quit"]);
    wait_until("the editor to quit", || !editor.is_running());
}
