//! Recording by showing on sway, where the steps are inferred from the apps' events.

use std::time::Duration;

use deskhand_testkit::{Desktop, Page, Process, assert_holds, wait_for, wait_until, wayland};
use deskhand_tree::Rect;
use rustix::process::Signal;

use crate::editor;

const NOTIFICATIONS: &str = include_str!("../launcher/notifications.py");
const MOUSE: &str = include_str!("mouse.py");
/// A person's time from one move to the next. Steps are told apart by it, so it is part of the input.
const PACE: Duration = Duration::from_millis(600);

const FORM: &str = r#"<form onsubmit="event.preventDefault(); done.textContent = 'Order saved'">
<p><label>Name <input name=who></label> <label>Password <input name=word type=password></label>
<p><label><input name=gift type=checkbox>Gift</label>
<label><input name=by type=radio value=post checked>Post</label>
<label><input name=by type=radio value=courier>Courier</label>
<label>Colour <select name=colour><option>Red<option>Green</select></label>
<label>Size <select name=size size=2><option>Small<option>Large</select></label>
<button>Order</button></form><p id=done role=status>"#;

fn start_notifications(desktop: &Desktop) -> Process {
    let script = desktop.write("notifications.py", NOTIFICATIONS);
    let server = desktop.spawn(desktop.command("/usr/bin/python3").arg(script));
    desktop.wait_for_file("notification", "");
    server
}

/// A headless seat has a keyboard and a mouse only for as long as some program brings them.
fn plug_in_devices(desktop: &Desktop) {
    desktop.spawn(
        desktop
            .command("wtype")
            .args(["-k", "Shift_L", "-s", "900000"]),
    );
    let mouse = desktop.write("mouse.py", MOUSE);
    desktop.spawn(desktop.command("/usr/bin/python3").arg(mouse));
    wait_until("both devices", || {
        let devices = desktop.run("swaymsg", &["-t", "get_inputs"]);
        devices.contains("\"keyboard\"") && devices.contains("\"pointer\"")
    });
}

fn click(desktop: &Desktop, selector: &str) {
    let bounds = wait_for(selector, || {
        let found = desktop.deskhand(&["find", selector, "--json"]).json();
        serde_json::from_value::<Rect>(found["matches"][0]["bounds"].clone())
    });
    let cursor = |command: &str| wayland::swaymsg(desktop, &format!("seat - cursor {command}"));
    cursor(&format!("set {} {}", bounds.center().x, bounds.center().y));
    cursor("move 1 0");
    std::thread::sleep(PACE);
    cursor("press button1");
    cursor("release button1");
    std::thread::sleep(PACE);
}

fn type_text(desktop: &Desktop, text: &str) {
    desktop.run("wtype", &["-s", "300", "-d", "60", text]);
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn a_form_is_replayed_and_its_unseen_button_is_named() {
    let desktop = wayland::sway();
    plug_in_devices(&desktop);
    let _server = start_notifications(&desktop);
    let page = Page::serve("Shop", FORM);
    wayland::chromium(&desktop, &page);
    desktop.see_until("chromium", "Courier");
    let fields = "new URLSearchParams(new FormData(document.forms[0])).toString()";
    let filled = "who=Ada&word=zebra991&gift=on&by=courier&colour=Green&size=Large";

    let started = desktop.ok(&["flow", "record", "order", "--watch"]);
    assert_holds(&started, &["hides keys and clicks"]);
    click(&desktop, r#"textbox "Name""#);
    type_text(&desktop, "Ada\tzebra991");
    for control in [
        r#"checkbox "Gift""#,
        r#"radio "Courier""#,
        r#"option "Large""#,
    ] {
        click(&desktop, control);
    }
    // Shift+Tab goes back to the drop-down, where a letter picks an option.
    let keys = "-s 300 -M shift -k Tab -m shift -s 300 g";
    desktop.run("wtype", &Vec::from_iter(keys.split(' ')));
    page.wait_for_eval(fields, filled);
    click(&desktop, r#"button "Order""#);
    desktop.see_until("chromium", "Order saved");
    let saved = desktop.ok(&["flow", "save"]);
    assert_holds(&saved, &["after step 6", r#"a press of button "Order""#]);
    assert_eq!(desktop.files_with("zebra991"), [""; 0]);

    page.replace(FORM);
    wayland::swaymsg(&desktop, "gaps outer all set 120");
    desktop.ok(&["flow", "run", "order", "--set", "password=zebra991"]);
    page.wait_for_eval(fields, filled);
    assert_eq!(page.eval("done.textContent"), "");
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn text_and_a_menu_are_replayed_and_a_blocked_app_is_left_out() {
    let desktop = wayland::sway();
    desktop.configure("[policy]\nblocked_apps = ['vault']\n");
    plug_in_devices(&desktop);
    let server = start_notifications(&desktop);
    let vault = desktop.inbox_as("vault", "Vault", "Secrets");
    editor(&desktop, "wayland");

    desktop.ok(&["flow", "record", "note", "--watch"]);
    type_text(&desktop, "Dear Ada");
    click(&desktop, r#"menuitem "File""#);
    click(&desktop, r#"menuitem "Save""#);
    desktop.wait_for_file("notes.txt", "Dear Ada");
    wayland::swaymsg(&desktop, "[title=Vault] focus");
    type_text(&desktop, "zebra991");
    vault.wait_for("subject", "zebra991");
    // The notification's first button saves.
    server.interrupt();
    desktop.wait_for_file("notification", "");
    wayland::sway_window(&desktop, "deskhand");
    let flow = desktop.json(&["flow", "show", "note"]);
    assert_eq!(flow["steps"].as_array().unwrap().len(), 2, "{flow}");
    assert!(!flow.to_string().contains("zebra"), "{flow}");
    wayland::swaymsg(&desktop, "[app_id=deskhand] kill");

    desktop.ok(&["set", "textbox", "old", "--app", "mousepad"]);
    desktop.ok(&["menu", "File > Save", "--app", "mousepad"]);
    desktop.wait_for_file("notes.txt", "old");
    desktop.ok(&["flow", "run", "note"]);
    desktop.wait_for_file("notes.txt", "Dear Ada");
}

#[test]
fn nobody_is_watched_without_a_notification() {
    let desktop = wayland::sway();
    let record = ["flow", "record", "note", "--watch"];
    let refusal = desktop.fails("failed", &record).to_string();
    assert_holds(&refusal, &["never watched", "notification server"]);

    let mut server = start_notifications(&desktop);
    desktop.ok(&record);
    desktop.wait_for_file("notification", "Recording note");
    std::fs::remove_file(desktop.home().join("notification")).unwrap();
    server.signal(Signal::HUP);
    desktop.wait_for_file("notification", "Recording note");
    desktop.ok(&["flow", "cancel"]);
    desktop.wait_for_file("notification", "");

    desktop.ok(&record);
    desktop.wait_for_file("notification", "Recording note");
    server.kill();
    let bar = wayland::sway_window(&desktop, "deskhand");
    desktop.see_until(&bar["pid"].to_string(), "Watching has stopped");
}
