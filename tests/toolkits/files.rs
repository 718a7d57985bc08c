//! Files, file dialogs and paths to a value, judged by the files and settings that the apps write.

use std::fs;

use deskhand_testkit::{Desktop, Page, assert_holds, wait_for};

use crate::form::ok_with_retry;

#[track_caller]
fn batch(desktop: &Desktop, steps: &[&str]) -> String {
    desktop.ok(&[&["batch"], steps].concat())
}

#[track_caller]
fn wait_for_start(desktop: &Desktop, file: &str, start: &[u8]) {
    wait_for(&format!("{file} to be written"), || {
        let bytes = fs::read(desktop.home().join(file)).unwrap_or_default();
        bytes.starts_with(start).then_some(()).ok_or("it is not")
    });
}

/// Opens a file in a running editor, saves it over another whose name completes to a third, and opens that.
fn save_and_open(editor: &str, save_as: &str) {
    let desktop = Desktop::start();
    for (file, text) in [
        ("-a $b", "one\n"),
        ("c.txt", "two\n"),
        ("c.txt.bak", "three\n"),
    ] {
        desktop.write(format!("notes/{file}"), text);
    }
    desktop.ok(&["open", editor]);
    assert_holds(
        &desktop.ok(&["open", "notes/-a $b", "--with", editor]),
        &["\"one"],
    );
    batch(&desktop, &[save_as, "choose-file notes/c.txt"]);
    desktop.wait_for_file("notes/c.txt", "one\n");
    desktop.wait_for_file("notes/c.txt.bak", "three\n");
    batch(&desktop, &["key ctrl+o", "choose-file ~/notes/c.txt.bak"]);
    batch(
        &desktop,
        &[
            "wait 'window ~\"c.txt.bak\"'",
            save_as,
            "choose-file notes/d.txt",
        ],
    );
    desktop.wait_for_file("notes/d.txt", "three\n");
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn gtk_3_saves_and_opens() {
    save_and_open("mousepad", "menu 'File > Save As'");
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn gtk_4_saves_and_opens() {
    save_and_open("gnome-text-editor", "key ctrl+shift+s");
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn qt_saves_and_opens() {
    save_and_open("featherpad", "menu 'File > Save As'");
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn a_recorded_open_and_save_replay_with_another_name() {
    let desktop = Desktop::start();
    desktop.write("letter.txt", "Dear Ada\n");
    desktop.ok(&["flow", "record", "copy", "--set", "name=first"]);
    desktop.ok(&["open", "letter.txt", "--with", "mousepad"]);
    batch(
        &desktop,
        &["menu 'File > Save As'", "choose-file first.txt"],
    );
    desktop.ok(&["flow", "save"]);
    desktop.ok(&["flow", "run", "copy", "--set", "name=second"]);
    desktop.wait_for_file("second.txt", "Dear Ada\n");
}

fn writer(has_own_dialogs: bool) -> Desktop {
    let desktop = Desktop::start();
    let mut command = desktop.office_command();
    let file = ".config/libreoffice/4/user/registrymodifications.xcu";
    let choice = format!(
        r#"<item oor:path="/org.openoffice.Office.Common/Misc"><prop oor:name="UseSystemFileDialog"><value>{}</value></prop></item></oor:items>"#,
        !has_own_dialogs
    );
    let settings = fs::read_to_string(desktop.home().join(file)).unwrap();
    desktop.write(file, settings.replace("</oor:items>", &choice));
    desktop.launch_command(command.arg("--writer"), "Writer");
    ok_with_retry(&desktop, &["wait", "paragraph", "--timeout", "60"]);
    desktop
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn writer_saves_in_the_format_of_the_extension_with_either_dialog() {
    for has_own_dialogs in [false, true] {
        let desktop = writer(has_own_dialogs);
        desktop.write("old.rtf", "old");
        desktop.ok(&["menu", "File > Save As..."]);
        ok_with_retry(&desktop, &["wait", r#"button "Cancel""#]);
        desktop.fails("invalid_argument", &["choose-file", "report.pdf"]);
        desktop.ok(&["choose-file", "old.rtf"]);
        wait_for_start(&desktop, "old.rtf", b"{\\rtf");
        batch(
            &desktop,
            &["menu 'Export Directly as PDF'", "choose-file report.pdf"],
        );
        wait_for_start(&desktop, "report.pdf", b"%PDF");
    }
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn writer_has_a_tree_of_settings() {
    let desktop = writer(false);
    batch(
        &desktop,
        &[
            "menu 'Tools > Options...'",
            "set tree 'LibreOffice Writer > General'",
            "set tree 'Load/Save > General'",
            "set 'checkbox \"Always create backup copy\"' true",
            "click 'button \"OK\"'",
        ],
    );
    wait_for("the setting to be saved", || {
        let files = desktop.files_with("CreateBackup");
        files.first().map(drop).ok_or("it is not")
    });
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn a_flow_opens_the_tab_that_its_recording_had_to() {
    let desktop = writer(false);
    let (menu, ok) = ("menu 'Format > Paragraph...'", "click 'button \"OK\"'");
    desktop.ok(&["flow", "record", "centre"]);
    batch(&desktop, &[menu, "set 'radio \"Center\"' true", ok]);
    desktop.ok(&["flow", "save"]);
    batch(
        &desktop,
        &[
            menu,
            "set 'radio \"Left\"' true",
            "click 'tab \"Borders\"'",
            ok,
        ],
    );
    desktop.ok(&["flow", "run", "centre"]);
    batch(
        &desktop,
        &["menu 'File > Save As...'", "choose-file a.fodt"],
    );
    let saved = fs::read_to_string(desktop.home().join("a.fodt")).unwrap();
    let own_styles = saved.split("<office:automatic-styles>").nth(1).unwrap();
    assert_holds(own_styles, &[r#"fo:text-align="center""#]);
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn gimp_asks_for_export_options_in_another_process() {
    let desktop = Desktop::start();
    desktop.write("dot.ppm", "P3 1 1 255 255 0 0\n");
    desktop.ok(&["open", "dot.ppm", "--with", "gimp", "--timeout", "90"]);
    let reply = batch(
        &desktop,
        &[
            "menu 'File > Export As...'",
            "choose-file dot.jpg",
            "click 'button \"Export\"'",
        ],
    );
    assert_holds(&reply, &["Export Image as JPEG", "Quality"]);
    wait_for_start(&desktop, "dot.jpg", b"\xff\xd8");
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn browsers_upload_one_file_or_several() {
    for browser in [Desktop::chromium, Desktop::firefox] {
        let desktop = Desktop::start();
        for file in ["april.txt", "april.txt.bak", "june.txt", "march.txt"] {
            desktop.write(format!("Reports/{file}"), file);
        }
        let page = Page::serve(
            "Upload",
            r#"<input id=files type=file multiple aria-label=Attach>"#,
        );
        let _browser = browser(&desktop, &page);
        let click = "click 'button ~\"Attach\"'";
        ok_with_retry(&desktop, &["wait", r#"button ~"Attach""#]);
        let names = "[...files.files].map(it => it.name).join()";
        batch(&desktop, &[click, "choose-file Reports/april.txt"]);
        page.wait_for_eval(names, "april.txt");
        batch(
            &desktop,
            &[click, "choose-file Reports/april.txt Reports/march.txt"],
        );
        page.wait_for_eval(names, "april.txt,march.txt");
    }
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn thunderbird_has_nested_folders_in_a_tree_and_in_a_drop_down() {
    let desktop = Desktop::start();
    for folder in [
        "Inbox",
        "Work",
        "Work.sbd/Clients",
        "Work.sbd/Clients.sbd/Acme",
    ] {
        desktop.write(format!("mail/folders/{folder}"), "");
    }
    desktop.write("mail/user.js", crate::reading::MAIL_SETTINGS);
    desktop.launch(
        "thunderbird",
        &["--offline", "--profile", "mail"],
        "Thunderbird",
    );
    ok_with_retry(
        &desktop,
        &["wait", r#"treeitem "Local Folders""#, "--timeout", "60"],
    );
    batch(
        &desktop,
        &[
            "set tree 'Local Folders > Work > Clients > Acme'",
            "wait 'window ~\"Acme\"'",
            "menu 'Tools > Message Filters'",
            "click 'button \"New\"'",
            "set 'textbox \"Filter name\"' Clients",
            "set 'radio \"Match all messages\"' true",
            "set 'combobox = \"Choose Folder…\"' 'Local Folders > Work > Clients'",
            "click 'button \"OK\"'",
            "window close --window 'Message Filters'",
        ],
    );
    wait_for("the filter to be saved", || {
        let files = desktop.files_with("Local%20Folders/Work/Clients\"");
        files
            .iter()
            .any(|it| it.ends_with(".dat"))
            .then_some(())
            .ok_or("it is not")
    });
}
