//! The portals of GNOME and KDE. `portal.py` stands in for them, and passes input on to mutter.

use std::{fs, io::Write, process::Stdio};

use deskhand_testkit::{
    Desktop, Process, assert_holds, model::greeting, wait_for, wait_until, wayland,
};
use serde_json::{Value, json};

use crate::{UNICODE, editor, findings, refusal, tasks};

struct Portal<'a> {
    desktop: &'a Desktop,
    process: Process,
}

impl<'a> Portal<'a> {
    fn start(desktop: &'a Desktop) -> Self {
        let mut command = desktop.command("/usr/bin/python3");
        command.arg(desktop.write("portal.py", include_str!("portal.py")));
        let process = desktop.spawn(command.stdin(Stdio::piped()));
        let portal = Self { desktop, process };
        wait_until("the portal to start", || {
            portal.recorded("ready").len() == 1
        });
        portal
    }

    /// Plays the user: `answer allow`, `answer deny`, `revoke`, `Activated ID`, `Deactivated ID`,
    /// `omit ID`, `upgrade` to a portal that pictures one window, `share window` or `share monitor`,
    /// or on mutter `press KEY`, `enter TEXT` and `monitor SCALE QUARTER_TURNS`.
    fn user(&self, line: &str) {
        let done = self.recorded("done").len();
        writeln!(self.process.child.stdin.as_ref().unwrap(), "{line}").unwrap();
        wait_until("the portal to obey", || self.recorded("done").len() > done);
    }

    fn recorded(&self, kind: &str) -> Vec<Value> {
        let record = fs::read(self.desktop.home().join("portal.record")).unwrap_or_default();
        let entries = serde_json::Deserializer::from_slice(&record).into_iter::<(String, Value)>();
        let entries: Vec<_> = entries.map_while(Result::ok).collect();
        assert!(entries.iter().all(|it| it.0 != "violation"), "{entries:?}");
        entries
            .into_iter()
            .filter(|it| it.0 == kind)
            .map(|it| it.1)
            .collect()
    }
}

fn maximise(desktop: &Desktop) {
    desktop.ok(&["key", "super+Up"]);
    wait_for_size(desktop, 1024, 700);
}

#[track_caller]
fn wait_for_size(desktop: &Desktop, width: u32, height: u32) {
    let size = format!(r#""width":{width},"height":{height}"#);
    wait_for("the window to fill the screen", || {
        let apps = desktop.json(&["apps"]).to_string();
        apps.contains(&size).then_some(()).ok_or(apps)
    });
}

#[test]
fn keys_pointer_and_screenshots_need_consent_once() {
    let desktop = wayland::mutter();
    let portal = Portal::start(&desktop);
    editor(&desktop, "wayland");
    assert_holds(
        &findings(&desktop),
        &["by the RemoteDesktop portal", "by the Screenshot portal"],
    );
    assert_eq!(portal.recorded("asked").len(), 0);

    portal.user("answer deny");
    assert_holds(
        &refusal(&desktop, "no_permission", &["type", "--keys", "lost"]),
        &["declined", "allow it"],
    );
    portal.user("answer allow");
    desktop.ok(&["type", "--keys", "Copied by Ada"]);
    desktop.ok(&["key", "ctrl+a", "ctrl+x"]);
    desktop.ok(&["type", "--keys", &format!("{UNICODE}\nASCII\n")]);
    desktop.ok(&["key", "ctrl+v"]);
    let text = format!("{UNICODE}\nASCII\nCopied by Ada");
    desktop.see_until("mousepad", "Copied by Ada");

    desktop.end_service();
    desktop.ok(&["key", "ctrl+s"]);
    desktop.wait_for_file("notes.txt", &text);
    assert_eq!(
        portal.recorded("asked").len(),
        2,
        "consent was not remembered"
    );

    let menu = ["click", "--pointer", r#"menuitem "Search""#];
    assert_holds(&refusal(&desktop, "unsupported", &menu), &["Maximise"]);
    assert_holds(
        &refusal(&desktop, "unsupported", &["screenshot"]),
        &["Maximise"],
    );
    portal.user("upgrade");
    desktop.run("convert", &["-size", "64x48", "xc:#102030", "screen.png"]);
    assert_eq!(desktop.json(&["screenshot"])["width"], 64);
    assert_eq!(portal.recorded("target"), [8]);

    maximise(&desktop);
    desktop.ok(&menu);
    desktop.see_until("mousepad", "Find and Replace");
    desktop.ok(&["key", "Escape"]);

    // mutter alone takes no screenshots, so the stand-in hands out this one, at twice the scale.
    desktop.run(
        "convert",
        &["-size", "2048x1400", "xc:#102030", "screen.png"],
    );
    let picture = desktop.json(&["screenshot"]);
    let image = image::open(picture["path"].as_str().unwrap())
        .unwrap()
        .into_rgb8();
    assert_eq!(
        (image.dimensions(), image[(0, 0)].0),
        ((2048, 1400), [16, 32, 48])
    );
    assert_eq!(picture["scale"], 0.5);
    assert!(!desktop.home().join("Screen shot.png").exists());
    // Anything may lie over the window in it, so no agent gets it, and the screen does not flash.
    let (taken, mut agent) = (portal.recorded("target").len(), desktop.mcp());
    let reply = agent.call("screenshot", json!({}));
    assert_holds(&reply.text, &["denied", "whole screen", "XWayland"]);
    assert_eq!(portal.recorded("target").len(), taken);
    desktop.write("screen.png", "not a picture");
    desktop.fails("failed", &["screenshot"]);
    assert!(!desktop.home().join("Screen shot.png").exists());

    portal.user("answer deny");
    portal.user("revoke");
    refusal(&desktop, "no_permission", &["key", "ctrl+a"]);
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn keys_heed_a_copied_password_caps_lock_and_a_stall() {
    let desktop = wayland::mutter();
    let portal = Portal::start(&desktop);
    portal.user("answer allow");
    portal.user("press Shift");
    // Copied before the service starts.
    let marked = ["--type", "x-kde-passwordManagerHint", "secret"];
    let mut copy = desktop.spawn(desktop.command("wl-copy").args(marked));
    assert!(copy.wait().success());
    let inbox = desktop.inbox();
    desktop.see_until("inbox", "focused");
    let refused = refusal(&desktop, "unsupported", &["type", "--keys", "Жук"]);
    assert_holds(&refused, &["holds a password"]);

    let mut clear = desktop.spawn(desktop.command("wl-copy").arg("harmless"));
    assert!(clear.wait().success());
    desktop.see_until("inbox", "focused");
    portal.user("press Caps");
    desktop.ok(&["type", "--keys", "Mixed Case"]);
    inbox.wait_for("subject", "Mixed Case");
    assert_holds(
        &refusal(&desktop, "unsupported", &["key", "a"]),
        &["Caps Lock"],
    );

    inbox.command(&["focus", "Fetch"]);
    desktop.fails("unresponsive", &["key", "Return", "Return"]);
    desktop.write("fetched", "");
    assert_eq!(inbox.settled("pressed"), ["Fetch"]);
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn the_pointer_lands_on_its_target_or_is_refused() {
    let desktop = wayland::mutter_with("", &["--virtual-monitor", "1600x1000"]);
    let portal = Portal::start(&desktop);
    portal.user("answer allow");
    portal.user("share window");
    portal.user("press Shift");
    let inbox = desktop.inbox();
    desktop.ok(&["key", "super+Up"]);
    let click = ["click", "--pointer", r#"button "Star""#, "--app", "inbox"];
    let lands = || {
        let before = inbox.settled("pressed").len();
        desktop.ok(&click);
        wait_until("the click", || inbox.recorded("pressed").len() > before);
    };
    wait_for_size(&desktop, 1600, 1000);
    assert_holds(
        &refusal(&desktop, "no_permission", &click),
        &["whole monitor"],
    );
    portal.user("share monitor");
    lands();

    // The stream still has the size from before the turn.
    portal.user("monitor 1 1");
    wait_for_size(&desktop, 1000, 1600);
    assert_holds(
        &refusal(&desktop, "no_permission", &click),
        &["whole monitor"],
    );
    lands();

    // Without fractional scaling, the layout stays in pixels.
    desktop.end_service();
    portal.user("monitor 2 0");
    wait_for_size(&desktop, 800, 500);
    lands();
    assert_eq!(desktop.doctor("pointer")["ok"], true);

    // mutter goes back to the last layout but one when this setting changes.
    portal.user("monitor 1 0");
    portal.user("monitor 1 0");
    wait_for_size(&desktop, 1600, 1000);
    desktop.end_service();
    let settings = "[org/gnome/mutter]\nexperimental-features=['scale-monitor-framebuffer']\n";
    desktop.write(".config/glib-2.0/settings/keyfile", settings);
    wait_until("the layout to be logical", || {
        portal.user("monitor 1 0");
        portal.recorded("logical").last() == Some(&json!(true))
    });
    portal.user("monitor 2 0");
    wait_for_size(&desktop, 800, 500);
    let outcome = desktop.deskhand(&click);
    assert_eq!(inbox.settled("pressed"), ["Star"; 3]);
    assert_eq!(inbox.recorded("chosen").len(), 0);
    assert_holds(&outcome.text(), &["unsupported", "is scaled", "100%"]);
    assert_holds(
        &desktop.doctor("pointer").to_string(),
        &["is scaled", "100%"],
    );

    // XWayland's windows need no portal.
    editor(&desktop, "x11");
    desktop.ok(&[
        "click",
        "--pointer",
        r#"menuitem "Search""#,
        "--app",
        "mousepad",
    ]);
    desktop.see_until("mousepad", "Find and Replace");
}

#[test]
fn a_form_is_filled_through_the_portal() {
    let desktop = wayland::mutter();
    let portal = Portal::start(&desktop);
    portal.user("answer allow");
    let page = tasks::sign_up(&desktop);
    maximise(&desktop);
    tasks::point(&desktop, &page);
    assert_eq!(portal.recorded("asked").len(), 1);
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn the_clipboard_outlives_the_service() {
    let desktop = wayland::mutter();
    let portal = Portal::start(&desktop);
    portal.user("answer allow");
    portal.user("press Shift");
    tasks::paste_and_end_the_service(&desktop);
}

#[test]
fn a_hotkey_of_the_portal_shows_and_hides_the_bar() {
    let desktop = wayland::sway();
    let portal = Portal::start(&desktop);
    portal.user("answer allow");
    portal.user("omit chat");
    desktop.configure("[hotkeys]\nask = 'pause'\nchat = 'ctrl+alt+shift+.'\n");
    let printed = desktop.home().join("printed");
    let mut launcher = desktop.deskhand_command(&["launcher"]);
    desktop.spawn(launcher.stdout(fs::File::create(&printed).unwrap()));
    let says = |words: &str| {
        wait_until(words, || {
            fs::read_to_string(&printed).unwrap().contains(words)
        });
    };
    says("The chat hotkey is not working: The desktop did not bind it");
    assert_eq!(
        portal.recorded("bound")[0],
        json!({"toggle": "LOGO+backslash", "ask": "Pause", "chat": "CTRL+ALT+SHIFT+period"})
    );
    assert_holds(&findings(&desktop), &["by the GlobalShortcuts portal"]);

    let is_up = || {
        wayland::sway_windows(&desktop)
            .iter()
            .any(|it| it["app_id"] == "deskhand" && it["focused"] == true)
    };
    for shown in [true, false] {
        portal.user("Activated toggle");
        portal.user("Deactivated toggle");
        wait_until("the bar to follow its hotkey", || is_up() == shown);
    }
    portal.user("revoke");
    says("taken the hotkeys back");
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn text_and_shortcuts_arrive_while_a_layout_without_latin_letters_is_active() {
    let desktop = wayland::mutter_with("ru+gb:2", &["--no-x11"]);
    let portal = Portal::start(&desktop);
    portal.user("answer allow");
    portal.user("press Shift");
    editor(&desktop, "wayland");
    let text = format!("Hello, Ada\n2026\n{UNICODE}");
    desktop.ok(&["type", "--keys", &text.replace('\n', "\r\n")]);
    let refused = refusal(&desktop, "unsupported", &["key", "x"]);
    assert_holds(&refused, &["keyboard layout", "Use type"]);
    desktop.ok(&["key", "ctrl+s"]);
    desktop.wait_for_file("notes.txt", &text);

    // With no XWayland only the portal is left, and mutter keeps one format after its session.
    let copy = |kind: &str| {
        let mut copy = desktop.spawn(desktop.command("wl-copy").args(["--type", kind, "Ada's"]));
        assert!(copy.wait().success());
        desktop.see_until("mousepad", "focused");
    };
    copy("text/html");
    let refused = refusal(&desktop, "unsupported", &["type", "--keys", "lost"]);
    assert_holds(&refused, &["would lose what is on the clipboard"]);
    copy("text/plain");
    desktop.ok(&["type", "--keys", "more"]);
    desktop.end_service();
    assert_eq!(desktop.run("wl-paste", &["--no-newline"]), "Ada's");
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn a_sentence_in_the_bar_changes_the_editor_on_mutter() {
    let mut desktop = wayland::mutter();
    let model = desktop.scripted_model();
    desktop.configure("agent = \"codex\"\n[voice]\nenabled = false\n");
    desktop.write(".local/share/deskhand/launcher-has-run", "");
    let portal = Portal::start(&desktop);
    portal.user("answer allow");
    // A headless seat has no keyboard before its first key.
    portal.user("press Shift");
    editor(&desktop, "wayland");
    let launcher = desktop.spawn(&mut desktop.deskhand_command(&["launcher"]));
    let launcher = launcher.pid().to_string();
    wait_until("the hotkeys to be bound", || {
        !portal.recorded("bound").is_empty()
    });
    let in_front = |app: &str| {
        wait_until(&format!("{app} to have the keyboard"), || {
            let outline = desktop.deskhand(&["see", "--app", app]).stdout;
            (outline.lines()).any(|line| line.contains("textbox") && line.contains(" focused"))
        });
    };
    in_front("mousepad");

    portal.user("Activated ask");
    portal.user("Deactivated ask");
    desktop.see_until(&launcher, "In Mousepad");
    in_front(&launcher);
    portal.user(&format!("enter {}", greeting::REQUEST));
    greeting::play(&desktop, &model);

    // Until then, Escape would stop the agent and leave the bar up.
    wait_until("the turn to end", || {
        let bar = desktop.see_until(&launcher, greeting::ANSWER);
        !bar.contains(r#"button "Stop""#)
    });
    in_front(&launcher);
    portal.user("press Escape");
    in_front("mousepad");
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn the_portal_holds_a_modifier_through_a_click() {
    let desktop = wayland::mutter_with("", &["--virtual-monitor", "1600x1000"]);
    let portal = Portal::start(&desktop);
    portal.user("answer allow");
    portal.user("share monitor");
    portal.user("press Shift");
    let _editor = editor(&desktop, "wayland");
    desktop.ok(&["key", "super+Up"]);
    wait_for_size(&desktop, 1600, 1000);
    crate::tasks::select_with_shift(&desktop);
}
