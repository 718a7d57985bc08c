//! The launcher on sway, whose own key bindings run `deskhand toggle`.

use std::{fs, process::Command};

use deskhand_testkit::{
    Desktop, assert_holds, model::greeting, run, wait_for, wait_until, wayland,
};
use serde_json::json;

use crate::driver::{BAR, Launcher, with_agent};

/// Stands in for a notification server.
const NOTIFICATIONS: &str = include_str!("notifications.py");

/// sway may run as another user, who cannot reach the adapters that tests share.
fn bring_adapter_home(desktop: &Desktop) {
    let packages = desktop.home().join(".local/share/deskhand/packages");
    let shared = fs::read_link(&packages).unwrap();
    fs::remove_file(&packages).unwrap();
    desktop.write(packages.join("own"), "");
    let copy = r#"cp -al "$0"/*codex* "$1" || cp -an "$0"/*codex* "$1""#;
    run(Command::new("sh")
        .args(["-c", copy])
        .args([shared, packages]))
    .ok();
}

#[test]
fn a_sentence_changes_the_editor_on_sway() {
    let (desktop, model) = with_agent(wayland::sway(), "codex", "");
    bring_adapter_home(&desktop);
    // A headless seat has no keyboard but for as long as some program brings one.
    desktop.spawn(desktop.command("wtype").args(["-s", "900000"]));
    let server = desktop.write("notifications.py", NOTIFICATIONS);
    let server = desktop.spawn(desktop.command("/usr/bin/python3").arg(server));
    desktop.wait_for_file("notification", "");
    desktop.write("notes.txt", "");
    desktop.spawn(desktop.command("mousepad").arg("notes.txt"));
    let focused = |title: &str| {
        wait_for(&format!("{title} to have the keyboard"), || {
            let window = wayland::sway_windows(&desktop)
                .into_iter()
                .find(|window| window["focused"] == true);
            let named = |window: &serde_json::Value| {
                window["name"]
                    .as_str()
                    .is_some_and(|name| name.ends_with(title))
            };
            window.filter(named).ok_or("it has not")
        })
    };
    focused("Mousepad");
    let launcher = Launcher::start(&desktop);
    let report = launcher.reports(|report| report["problems"]["toggle"].is_string());
    let rule = "for_window [app_id=deskhand] focus";
    assert_holds(&report.to_string(), &["exec deskhand toggle", rule]);
    wayland::swaymsg(&desktop, rule);
    wayland::swaymsg(&desktop, "fullscreen enable");

    let program = desktop
        .deskhand_command(&[])
        .get_program()
        .display()
        .to_string();
    wayland::swaymsg(
        &desktop,
        &format!("bindsym --no-repeat Mod4+j exec {program} toggle --ask"),
    );
    let keys = |keys: &[&str]| desktop.run("wtype", keys);
    keys(&["-M", "logo", "j", "-m", "logo"]);
    assert_eq!(focused(BAR)["type"], "floating_con");
    launcher.shows(&["In Mousepad"]);
    keys(&[greeting::REQUEST, "-k", "Return"]);
    greeting::play(&desktop, &model);
    launcher.answered(greeting::ANSWER);
    focused(BAR);
    keys(&[
        "-M", "ctrl", "-M", "shift", "c", "-m", "shift", "-m", "ctrl",
    ]);
    launcher.shows(&["Copied"]);

    keys(&["Go on", "-k", "Return"]);
    let mut turn = model.turn();
    turn.start_call(
        "type",
        json!({"text": "long text ".repeat(2000), "keys": true}),
    );
    desktop.wait_for_file("notification", "Acting in Mousepad");
    server.interrupt();
    launcher.answered("Stopped");
    desktop.wait_for_file("notification", "");

    focused(BAR);
    keys(&["-k", "Escape"]);
    focused("Mousepad");
    wait_until("the bar to go", || {
        wayland::sway_windows(&desktop).len() == 1
    });
    // The window that it was copied in has closed.
    assert_eq!(desktop.run("wl-paste", &["-n"]), greeting::ANSWER);
}
