//! GNOME's compositor with no portal, where only accessibility and XWayland are left.

use deskhand_testkit::{assert_holds, wayland};

use crate::{UNICODE, editor, findings, refusal, tasks};

#[test]
fn accessibility_works_and_the_rest_is_refused_with_its_remedy() {
    let desktop = wayland::mutter();
    tasks::multiply(&desktop);
    editor(&desktop, "wayland");
    // With no keyboard, neither app has the focus, and mutter does not say which is on top.
    assert_holds(&refusal(&desktop, "no_app", &["see"]), &["name one"]);
    tasks::write_and_save_as(&desktop);
    assert_holds(&desktop.ok(&["apps"]), &["galculator", "saved.txt"]);

    let no_portal = ["RemoteDesktop portal", "install"];
    let no_place = ["does not tell where windows are", "Maximise", "XWayland"];
    let no_arranging = ["lets no other program", "XWayland"];
    for (call, words) in [
        (&["key", "ctrl+s"][..], &no_portal[..]),
        (&["type", "--keys", "lost"], &no_portal),
        (&["click", "--pointer", "textbox"], &no_place),
        (&["screenshot"], &["the window in front"]),
        (&["window", "move", "10,10"], &no_arranging),
    ] {
        let call = [call, &["--app", "mousepad"]].concat();
        assert_holds(&refusal(&desktop, "unsupported", &call), words);
    }
    assert_holds(
        &findings(&desktop),
        &[
            "FAILED  input",
            "xdg-desktop-portal-gnome",
            "deskhand toggle",
        ],
    );
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn an_xwayland_app_takes_everything() {
    let desktop = wayland::mutter();
    editor(&desktop, "x11");
    desktop.ok(&["type", "--keys", UNICODE]);
    desktop.ok(&["key", "ctrl+s"]);
    desktop.wait_for_file("notes.txt", UNICODE);
    desktop.ok(&["window", "move", "300,200"]);
    assert_holds(&desktop.ok(&["screenshot", "--ocr"]), &["Document"]);
    // In the screen's corner, it must not be taken for a Wayland app, which always says it is there.
    desktop.ok(&["window", "maximize"]);
    desktop.ok(&["click", "--pointer", r#"menuitem "Search""#]);
    desktop.see_until("mousepad", "Find and Replace");
}
