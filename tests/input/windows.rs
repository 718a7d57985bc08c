//! Starting apps, telling their windows apart, and picturing their menus.

use std::{fs, os::unix::fs::PermissionsExt};

use deskhand_testkit::{Desktop, assert_holds};

use crate::python;

/// The arguments of the command that a reply advises after `lead`.
fn advice<'a>(reply: &'a str, lead: &str) -> Vec<&'a str> {
    let (_, rest) = reply.split_once(lead).expect(reply);
    let command = rest.split([')', '\n']).next().unwrap();
    command.split_whitespace().collect()
}

#[test]
fn a_screenshot_shows_the_open_menu_and_a_restored_window_is_in_its_place() {
    let desktop = Desktop::start();
    let _app = python(&desktop, include_str!("apps/gtk_layers.py"), "Layers");
    desktop.ok(&["window", "move", "300,200"]);
    desktop.ok(&["window", "minimize"]);
    let restored = desktop.ok(&["window", "focus", "--window", "Layers"]);
    assert_holds(&restored, &["at 300,200"]);

    let click = r#"click --pointer 'menuitem "Places"'"#;
    desktop.ok(&["batch", click, r#"wait 'menuitem "Harbour"'"#]);
    // The menu's last entry hangs below the window.
    let text = desktop.ok(&["screenshot", "--ocr"]);
    assert_holds(&text, &["Entry 2", "Harbour", "read from pixels"]);
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn two_windows_with_one_title_are_told_apart_by_the_advice() {
    let desktop = Desktop::start();
    let script = desktop.write("app.py", include_str!("apps/qt_twins.py"));
    let _app = desktop.spawn(desktop.command("/usr/bin/python3").arg(script));
    desktop.see_until("letters", "Letter to Ben");
    let _front = desktop.inbox();
    let outline = desktop.see_until("letters", "Letter to Ben");
    let see_other = advice(&outline, r#"another window "Draft": "#);
    assert_holds(&desktop.ok(&see_other), &["Letter to Ann"]);
    desktop.ok(&[&["click", "--pointer", r#"button "Sign""#], &see_other[1..]].concat());
    desktop.wait_for_file("signed", "Ann\n");
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn two_opens_start_an_app_once_and_wait_past_its_splash_screens() {
    let desktop = Desktop::start();
    let program = desktop.write("studio", include_str!("apps/gtk_splash.py"));
    fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
    let entry = format!(
        "[Desktop Entry]\nType=Application\nName=Studio\nExec={}\n",
        program.display()
    );
    desktop.write(".local/share/applications/studio.desktop", entry);
    let opens = [(); 2].map(|()| desktop.deskhand_in_background(&["open", "Studio"]));
    for open in opens {
        assert_holds(&open.output().ok(), &[r#"button "Paint""#]);
    }
    desktop.wait_for_file("starts", "start\n");
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn gimp_is_told_how_to_get_a_tree_and_has_one_when_open_starts_it() {
    let desktop = Desktop::start();
    let mut gimp = desktop.launch("gimp", &["--no-splash"], "GNU Image");
    let outline = desktop.see_until("gimp", "no tree");
    assert!(
        outline.contains("GTK 2") && !outline.contains("Electron"),
        "{outline}"
    );
    gimp.kill();
    deskhand_testkit::wait_until("its window to go", || !desktop.has_window("GNU Image"));

    let outline = desktop.ok(&["open", "gimp", "--timeout", "120"]);
    assert_holds(&outline, &["menubar: File, Edit"]);
    assert!(!desktop.has_window("Startup"));
}
