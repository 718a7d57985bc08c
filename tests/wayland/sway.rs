//! sway, which has the wlroots protocols and tells where its windows are.

use std::process::Stdio;

use deskhand_testkit::{Desktop, assert_holds, find_ref, wait_until, wayland};
use serde_json::json;

use crate::{UNICODE, editor, findings, refusal, tasks};

/// Opens an empty X11 window of one colour.
fn terminal(desktop: &Desktop, title: &str, colour: &str) {
    let arguments = ["-T", title, "-bg", colour, "-e", "sleep", "infinity"];
    desktop.spawn(desktop.command("xterm").args(arguments));
    wayland::sway_window(desktop, title);
}

#[test]
fn the_editor_and_the_calculator_work_by_refs_keys_and_pointer() {
    let desktop = wayland::sway();
    editor(&desktop, "wayland");
    tasks::write_and_save_as(&desktop);
    tasks::multiply(&desktop);
    let apps = desktop.json(&["apps"]).to_string();
    assert_holds(&apps, &["galculator", "saved.txt"]);
    assert_holds(&desktop.ok(&["see"]), &["galculator"]);

    // Extents are relative to a window that is now somewhere else, on a screen of twice the pixels.
    desktop.ok(&["window", "move", "100,100"]);
    let floating = wayland::sway_window(&desktop, "galculator");
    assert_eq!(floating["type"], "floating_con");
    wayland::swaymsg(&desktop, "output * resolution 2400x1600 scale 2");
    desktop.ok(&["window", "move", "900,600"]);
    assert_holds(
        &refusal(&desktop, "failed", &["click", "--pointer", r#"button "=""#]),
        &["is not on the screen", "move or resize"],
    );
    desktop.ok(&["window", "move", "500,300"]);
    assert_eq!(
        wayland::sway_window(&desktop, "galculator")["window_rect"],
        floating["window_rect"]
    );
    for key in ["7", "*", "6", "="] {
        desktop.ok(&["click", "--pointer", &format!("button {key:?}")]);
    }
    desktop.see_until("galculator", r#""42""#);
    desktop.ok(&["key", "ctrl+c"]);

    let text: String = UNICODE.chars().chain(('\u{4e00}'..).take(120)).collect();
    desktop.ok(&["key", "ctrl+a", "ctrl+v", "--app", "mousepad"]);
    desktop.see_until("mousepad", r#"= "42""#);
    desktop.ok(&["type", "--keys", &format!("\n{text}")]);
    desktop.ok(&["key", "mod+s"]);
    desktop.wait_for_file("saved.txt", &format!("42\n{text}"));

    assert_holds(
        &refusal(&desktop, "not_found", &["click", "--at", "5000,5000"]),
        &["no app has a window"],
    );
    desktop.ok(&["window", "close", "--app", "galculator"]);
    wait_until("the calculator to close", || {
        wayland::sway_windows(&desktop).len() == 1
    });
}

#[test]
fn the_doctor_names_the_protocols_and_how_to_bind_a_hotkey() {
    assert_holds(
        &findings(&wayland::sway()),
        &[
            "virtual keyboard",
            "virtual pointer",
            "screencopy",
            "bindsym",
            "deskhand toggle",
        ],
    );
}

#[test]
fn a_dialog_lies_over_its_full_screen_window() {
    let desktop = wayland::sway();
    editor(&desktop, "wayland");
    desktop.ok(&["window", "maximize"]);
    desktop.ok(&["menu", "Search > Go to"]);
    assert_eq!(
        wayland::sway_window(&desktop, "Go To")["type"],
        "floating_con"
    );
    desktop.see_until("mousepad", "Line number");
    let text = desktop.ok(&["screenshot", "--window", "Go To", "--ocr"]);
    assert_holds(&text, &["Line number"]);
    desktop.ok(&["click", "--pointer", r#"button "Cancel""#]);
    wait_until("the dialog to close", || {
        wayland::sway_windows(&desktop).len() == 1
    });
}

#[test]
fn nothing_over_or_beside_a_window_gets_its_click_or_into_its_picture() {
    let desktop = wayland::sway();
    desktop.configure("[policy]\nblocked_apps = ['vault']\n");
    let has_red = |app: &[&str]| {
        desktop.ok(&[&["screenshot", "--out", "shot.png"], app].concat());
        let picture = image::open(desktop.home().join("shot.png")).unwrap();
        picture.into_rgb8().pixels().any(|it| it.0 == [255, 0, 0])
    };
    terminal(&desktop, "Red", "#ff0000");
    let inbox = desktop.inbox();
    let vault = desktop.inbox_as("vault", "Vault", "Secrets");
    let mut agent = desktop.mcp();
    let reply = agent.call("screenshot", json!({"app": "inbox"}));
    assert_holds(&reply.text, &["denied", "off limits"]);
    assert!(has_red(&["--window", "Red"]));

    // sway goes on drawing the old layout while it waits for the hung app.
    vault.process.stop();
    wayland::swaymsg(&desktop, "[title=Red] move scratchpad");
    assert!(!has_red(&["--app", "inbox"]));
    wayland::swaymsg(&desktop, "[title=Vault] move scratchpad");
    agent.ok("screenshot", json!({"app": "inbox"}));

    // A full-screen window does not make way for this bar, which is as tall as the screen.
    desktop.ok(&["window", "maximize", "--app", "inbox"]);
    let bar = "--layer overlay --background ff0000 --message Notice --message-padding 480";
    let mut notice = desktop.spawn(desktop.command("swaynag").args(bar.split(' ')));
    wait_until("the notice", || has_red(&["--app", "inbox"]));
    let click = ["click", "--pointer", r#"textbox "PIN""#, "--app", "inbox"];
    assert_holds(&refusal(&desktop, "covered", &click), &["notification"]);

    wayland::swaymsg(&desktop, "[title=Inbox] fullscreen disable");
    terminal(&desktop, "Blue", "#0000ff");
    wayland::swaymsg(&desktop, "[title=Blue] fullscreen enable");
    assert!(!has_red(&["--window", "Blue"]));
    refusal(&desktop, "covered", &["click", "--at", "200,200"]);

    notice.kill();
    wayland::swaymsg(&desktop, "[title=Blue] kill");
    wait_until("the terminal to close", || {
        wayland::sway_windows(&desktop).len() == 3
    });
    desktop.ok(&["click", "--pointer", r#"button "Star""#, "--app", "inbox"]);
    inbox.wait_for("pressed", "Star");
}

#[test]
fn an_x11_window_is_pictured_at_the_size_that_it_was_just_given() {
    let desktop = wayland::sway();
    let inbox = desktop.inbox();
    terminal(&desktop, "Shell", "white");
    let picture = || desktop.json(&["screenshot", "--window", "Shell"]);
    picture();

    // sway holds a layout back while the one before waits for the hung neighbour.
    inbox.process.stop();
    for (command, width) in [
        ("border none, resize set width 500 px", 500),
        ("resize set width 900 px", 900),
        ("border pixel 5, fullscreen enable", 1600),
    ] {
        wayland::swaymsg(&desktop, "[title=Shell] resize set width 300 px");
        wayland::swaymsg(&desktop, &format!("[title=Shell] {command}"));
        let taken = picture();
        assert_eq!(taken["width"], width, "{taken}");
    }
    let apps = desktop.json(&["apps"]).to_string();
    assert_holds(&apps, &[r#"{"x":0,"y":0,"width":1600,"height":1000}"#]);
}

#[test]
fn a_form_is_filled_and_the_users_clipboard_survives() {
    let desktop = wayland::sway();
    let mut copy = desktop.command("wl-copy");
    let copied = desktop.write("copied", "not really a picture".repeat(20_000));
    desktop.spawn(
        copy.args(["--foreground", "--type", "image/png"])
            .stdin(std::fs::File::open(&copied).unwrap()),
    );
    let is_there = || {
        let pasted = desktop
            .command("wl-paste")
            .args(["--type", "image/png"])
            .stdout(Stdio::piped())
            .output();
        pasted.unwrap().stdout == std::fs::read(&copied).unwrap()
    };
    wait_until("the picture to be copied", is_there);
    let page = tasks::sign_up(&desktop);
    assert!(is_there(), "the clipboard has lost its picture");

    let text: String = UNICODE.chars().chain(('\u{4e00}'..).take(120)).collect();
    page.eval("about.value = ''");
    desktop.ok(&["type", "--keys", &text, "--into", r#"textbox "About you""#]);
    page.wait_for_eval("about.value", text);

    tasks::point(&desktop, &page);
}

#[test]
fn the_clipboard_outlives_the_service() {
    tasks::paste_and_end_the_service(&wayland::sway());
}

#[test]
fn xwayland_apps_work_beside_native_ones() {
    let desktop = wayland::sway();
    editor(&desktop, "x11");
    desktop.spawn(desktop.command("galculator").env("GDK_BACKEND", "wayland"));
    desktop.see_until("galculator", r#"button "=""#);
    assert_eq!(
        wayland::sway_window(&desktop, "Mousepad")["shell"],
        "xwayland"
    );
    assert_eq!(
        wayland::sway_window(&desktop, "galculator")["shell"],
        "xdg_shell"
    );

    desktop.ok(&["type", "--keys", UNICODE, "--app", "mousepad"]);
    desktop.ok(&["key", "7", "--app", "galculator"]);
    desktop.see_until("galculator", r#"= "7""#);
    // Narrower than the calculator can be, and then wider again, with no wait for it to follow.
    for (width, shown) in [(200, "74"), (1100, "744")] {
        wayland::swaymsg(
            &desktop,
            &format!("[app_id=galculator] resize set width {width} px"),
        );
        desktop.ok(&["click", "--pointer", r#"button "4""#]);
        desktop.see_until("galculator", &format!("= {shown:?}"));
    }
    desktop.ok(&["key", "ctrl+s", "--app", "mousepad"]);
    desktop.wait_for_file("notes.txt", UNICODE);
    desktop.ok(&["click", "--pointer", r#"menuitem "Search""#]);
    desktop.see_until("mousepad", "Find and Replace");
    desktop.ok(&["key", "Escape"]);

    let script = r#"printf '\033[?9h\033[?25l\n  Remove packages\n'; read -rsN6 click; printf '\033[?9l'; read -r line; printf %s "$line" >typed"#;
    desktop.spawn(desktop.command("xterm").args([
        "-fa",
        "DejaVu Sans Mono",
        "-fs",
        "12",
        "-e",
        "bash",
        "-c",
        script,
    ]));
    let outline = desktop.see_until("xterm", "Remove packages");
    desktop.ok(&["click", &find_ref(&outline, "Remove packages")]);
    desktop.ok(&["type", "Zoë 日本\n"]);
    desktop.wait_for_file("typed", "Zoë 日本");
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn the_virtual_keyboard_holds_a_modifier_through_a_click() {
    let desktop = wayland::sway();
    let _editor = editor(&desktop, "wayland");
    tasks::select_with_shift(&desktop);
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn a_block_is_pasted_into_calc_in_one_step() {
    let desktop = wayland::sway();
    let sheet = desktop.write("sheet.csv", "old\n");
    let mut office = desktop.office_command();
    office
        .env("GDK_BACKEND", "wayland")
        .args(["--infilter=CSV:44,34,76,1", "sheet.csv"]);
    let _office = desktop.spawn(&mut office);
    wait_until("the sheet", || {
        desktop
            .deskhand(&["read", r#"cell "A1""#])
            .stdout
            .contains("old")
    });
    let filled = desktop.ok(&["set", r#"cell "A1""#, "a\tb\nc\td"]);
    assert_holds(&filled, &[r#"B2 "d""#]);
    desktop.ok(&["set", r#"cell "A1""#, "e\tf\ng\th"]);
    desktop.ok(&["key", "ctrl+z", "ctrl+s"]);
    desktop.wait_for_file(sheet, "\"a\",\"b\"\n\"c\",\"d\"\n");
}
