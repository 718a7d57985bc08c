//! Hotkeys, the commands and the tray icon that stand in for them, and the launcher at rest.

use std::fs;
use std::io::Write;

use deskhand_testkit::{Desktop, kilobytes, run, wait_for, wait_until};

use crate::driver::{BAR, Launcher, NO_VOICE};

#[test]
fn the_bar_takes_every_key_and_gives_the_keyboard_back() {
    let desktop = Desktop::start();
    desktop.configure(NO_VOICE);
    let inbox = desktop.inbox();
    let launcher = Launcher::start(&desktop);
    assert!(!launcher.is_showing());
    // The keyboard waits two seconds for the bar, and an unoptimised first frame can take longer.
    launcher.open("super+j");
    launcher.dismiss();
    launcher.keyboard_in("Inbox");

    desktop.xdotool(&[
        "key",
        "--delay",
        "0",
        "super+j",
        "type",
        "--delay",
        "0",
        "not one key is lost",
    ]);
    launcher.shows(&["= \"not one key is lost\""]);
    assert_eq!(inbox.settled("subject"), [""; 0]);
    launcher.dismiss();
    desktop.type_text("back");
    inbox.wait_for("subject", "back");

    launcher.open("super+backslash");
    launcher.shows(&["= \"not one key is lost\""]);
    desktop.ok(&["toggle"]);
    launcher.keyboard_in("Inbox");
    launcher.open("super+j");
    launcher.shows(&["Restore draft not one key is lost"]);
    launcher.dismiss();

    launcher.outline("nothing while hidden", |outline| {
        !outline.contains("textbox")
    });

    let pid = launcher.process.pid();
    let item = format!("--dest=org.kde.StatusNotifierItem-{pid}-1");
    let activate = "org.kde.StatusNotifierItem.Activate";
    desktop.run(
        "dbus-send",
        &[
            "--print-reply",
            &item,
            "/StatusNotifierItem",
            activate,
            "int32:0",
            "int32:0",
        ],
    );
    launcher.dismiss();

    assert_eq!(desktop.json(&["launcher"])["launcher"], "already_running");
    launcher.dismiss();

    deskhand_testkit::wait_until_idle(&[pid]);
    assert!(kilobytes(pid, "RssAnon") < 100_000);

    assert_eq!(desktop.json(&["launcher", "--quit"])["launcher"], "ended");
    assert_eq!(desktop.json(&["toggle", "--chat"])["launcher"], "started");
    launcher.keyboard_in("New chat – deskhand");
}

#[test]
fn hotkeys_are_rebound_while_it_runs() {
    let desktop = Desktop::start();
    let inbox = desktop.inbox();
    let launcher = Launcher::start(&desktop);

    // As Notepad would save it. The window manager holds Super+D.
    let file = desktop.configure(
        "\u{feff}# mine\r\n[hotkeys]\r\ntoggle = 'Ctrl+Alt+Space'\r\nchat = 'super+d'\r\n",
    );
    let report = launcher.reports(|report| report["hotkeys"]["chat"] == "super+d");
    assert_eq!(
        report["problems"]["chat"],
        "Super+D is taken by another program"
    );
    desktop.press("super+backslash");
    wait_until("the old hotkey to reach the app", || {
        inbox.recorded("down").len() == 2
    });
    launcher.open("ctrl+alt+space");
    launcher.shows(&["The chat hotkey is not working"]);

    desktop.press("ctrl+comma");
    launcher.pick("new chat", "New chat window");
    desktop.press("ctrl+alt+n");
    let report = launcher.reports(|report| report["hotkeys"]["chat"] == "ctrl+alt+n");
    assert_eq!(report["problems"], serde_json::json!({}));
    wait_for("the file to have the new hotkey", || {
        let text = fs::read_to_string(&file).unwrap();
        (text.contains("# mine") && text.contains("chat = \"ctrl+alt+n\""))
            .then_some(())
            .ok_or(text)
    });
    desktop.press("ctrl+alt+n");
    launcher.keyboard_in("New chat – deskhand");
    desktop.press("ctrl+w");
    launcher.keyboard_in("Inbox");

    // The last good settings stay while an editor has emptied the file, and while it is broken.
    let mut saving = fs::File::create(&file).unwrap();
    desktop.write(".config/deskhand/config.toml~", "the editor's backup");
    launcher.open("ctrl+alt+space");
    launcher.dismiss();
    saving.write_all(b"[hotkeys]\ntogle = 'f9'\n").unwrap();
    drop(saving);
    launcher.open("ctrl+alt+space");
    launcher.shows(&["The settings file cannot be used"]);
}

#[test]
fn a_first_run_shows_what_is_missing() {
    let mut desktop = Desktop::start();
    desktop.configure("agent = 'mine'\n[agents.mine]\ncommand = ['no-such-agent']\n");
    let launcher = Launcher::first_run(&desktop);
    launcher.keyboard_in(BAR);
    launcher.shows(&["no-such-agent", "button \"Copy remedy\""]);

    desktop.remove_env("DISPLAY");
    desktop.fails("no_display", &["launcher"]);
    let dead = run(desktop
        .deskhand_command(&["launcher"])
        .env("WAYLAND_DISPLAY", "none"));
    assert!(
        dead.code == Some(1) && dead.stderr.contains("needs a desktop"),
        "{dead}"
    );
}
