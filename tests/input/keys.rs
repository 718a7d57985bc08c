//! Keys mean the same on any layout, and reach only their target.

use deskhand_testkit::{Desktop, Inbox, assert_holds, wait_until};

const MIXED: &str = "Zy@ [a|b] ~^` Grüße ÄÖ é Жизнь 日本語 😀👍🏽";

/// Replaces the subject by keys alone.
#[track_caller]
fn retype(desktop: &Desktop, inbox: &Inbox, text: &str) {
    desktop.ok(&["key", "ctrl+a"]);
    desktop.ok(&["type", "--keys", text]);
    assert_eq!(inbox.settled("subject").last().unwrap(), text);
    assert_eq!(inbox.held_keys().len(), 0);
}

#[test]
fn any_text_and_shortcut_arrives_on_any_layout() {
    let desktop = Desktop::start();
    let inbox = desktop.inbox();
    desktop.see_until("inbox", "Subject");
    let keymap = || {
        desktop.run(
            "xkbcomp",
            &["-xkb", desktop.env()["DISPLAY"].to_str().unwrap(), "-"],
        )
    };
    let lights = || {
        desktop
            .run("xset", &["q"])
            .lines()
            .take(9)
            .collect::<String>()
    };

    let second_group = "import ctypes as c; x = c.CDLL('libX11.so.6'); x.XOpenDisplay.restype = c.c_void_p; \
        d = c.c_void_p(x.XOpenDisplay(None)); x.XkbLockGroup(d, 0x100, 1); x.XCloseDisplay(d)";
    let layouts: [(&[&str], &[&str]); 6] = [
        (&["us"], &[]),
        (&["de"], &[]),
        (&["us", "-variant", "dvorak"], &[]),
        (&["ru"], &[]),
        (&["fr"], &["xdotool", "key", "Caps_Lock"]),
        (&["us,ru"], &["/usr/bin/python3", "-c", second_group]),
    ];
    for (number, (layout, switch)) in layouts.into_iter().enumerate() {
        desktop.run("setxkbmap", layout);
        if let [program, arguments @ ..] = switch {
            let before = lights();
            desktop.run(program, arguments);
            wait_until("the lock to be on", || lights() != before);
        }
        let locks = lights();
        retype(&desktop, &inbox, &format!("{MIXED} {number}"));
        desktop.ok(&["key", "ctrl+g"]);
        assert_eq!(
            inbox.settled("pressed"),
            vec!["Flag"; number + 1],
            "{layout:?}"
        );
        assert_eq!(lights(), locks, "{layout:?}");
        assert!(
            !keymap().contains("U65E5"),
            "a borrowed key was not given back"
        );
    }
}

#[test]
fn a_dvorak_users_editor_is_saved_by_ctrl_s() {
    let desktop = Desktop::start();
    desktop.run("setxkbmap", &["us", "-variant", "dvorak"]);
    desktop.write("notes.txt", "");
    desktop.launch("mousepad", &["notes.txt"], "Mousepad");
    desktop.see_until("mousepad", "textbox");
    let text = format!("{MIXED}\n\tsecond line");
    desktop.ok(&["type", "--keys", &text]);
    desktop.ok(&["key", "mod+s"]);
    desktop.wait_for_file("notes.txt", &text);
}

#[test]
fn keys_go_only_to_their_target_and_give_way_to_the_user() {
    let desktop = Desktop::start();
    let inbox = desktop.inbox();
    let other = desktop.inbox_as("other", "Other", "");
    desktop.see_until("other", "Subject");

    desktop.ok(&["type", "--keys", "behind", "--app", "inbox"]);
    assert_eq!(inbox.settled("subject").last().unwrap(), "behind");

    // A held modifier would turn text into shortcuts.
    desktop.xdotool(&["keydown", "ctrl"]);
    let error = desktop.fails("interrupted", &["type", "--keys", "dg"]);
    desktop.xdotool(&["keyup", "ctrl"]);
    assert_holds(error["message"].as_str().unwrap(), &["held"]);
    assert_eq!(inbox.settled("pressed").len(), 0);

    let long = "abcdefghij".repeat(2000);
    let interrupted = |meddle: &dyn Fn()| {
        let before = inbox.settled("subject").len();
        let typing =
            desktop.deskhand_in_background(&["type", "--keys", &long, "--app", "inbox", "--json"]);
        wait_until("typing to begin", || {
            inbox.recorded("subject").len() > before
        });
        meddle();
        let reply = typing.output().json();
        assert_eq!(reply["error"]["code"], "interrupted", "{reply}");
        assert_eq!(reply["error"]["outcome"], "unknown", "{reply}");
    };
    interrupted(&|| desktop.press("End"));
    assert_eq!(inbox.held_keys().len(), 0);
    interrupted(&|| desktop.focus("Other"));
    other.assert_untouched();
}

#[test]
fn many_characters_that_no_layout_has_cost_few_changes_of_the_keymap() {
    const COUNT_CHANGES: &str = "
import ctypes as c
x = c.CDLL('libX11.so.6'); x.XOpenDisplay.restype = c.c_void_p
display, event = c.c_void_p(x.XOpenDisplay(None)), (c.c_long * 24)()
x.XkbSelectEvents(display, 0x100, 2, 2); x.XSync(display, 0)
with open('changes', 'w', buffering=1) as log:
    while True: log.write('\\n'); x.XNextEvent(display, event)";
    let desktop = Desktop::start();
    let inbox = desktop.inbox();
    desktop.see_until("inbox", "Subject");
    desktop.spawn(
        desktop
            .command("/usr/bin/python3")
            .args(["-c", COUNT_CHANGES]),
    );
    let lines = || {
        std::fs::read(desktop.home().join("changes"))
            .unwrap_or_default()
            .len()
    };
    wait_until("the counter to listen", || lines() > 0);

    let text: String = ('一'..).take(100).collect();
    retype(&desktop, &inbox, &text);
    assert!((2..25).contains(&lines()), "{} changes", lines() - 1);
}
