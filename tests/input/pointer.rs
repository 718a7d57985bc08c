//! A click lands on its target or nowhere.

use deskhand_testkit::{Desktop, assert_holds, find_ref, wait_until};

const CONFINE: &str = r#"
import ctypes as c, pathlib, signal
x = c.CDLL("libX11.so.6")
x.XOpenDisplay.restype = c.c_void_p
display = c.c_void_p(x.XOpenDisplay(None))
root = x.XDefaultRootWindow(display)
corner = x.XCreateSimpleWindow(display, root, 0, 0, 50, 50, 0, 0, 0)
x.XMapWindow(display, corner)
while status := x.XGrabPointer(display, root, 0, 0, 1, 1, c.c_ulong(corner), c.c_ulong(0), c.c_ulong(0)):
    pass
pathlib.Path("confined").write_text(str(status))
signal.pause()"#;

#[test]
fn a_covered_target_is_raised_or_refused() {
    let desktop = Desktop::start();
    let inbox = desktop.inbox();
    let star = find_ref(&desktop.see_until("inbox", "Star"), r#"button "Star""#);
    let cover = desktop.inbox_as("cover", "Cover", "Three messages");
    let above = desktop.wait_for_window("Cover");
    for title in ["Inbox", "Cover"] {
        desktop.ok(&["window", "move", "300,200", "--window", title]);
    }
    desktop.focus("Cover");

    desktop.ok(&["click", "--pointer", &star]);
    assert_eq!(inbox.settled("pressed"), ["Star"]);

    desktop.run("xmodmap", &["-e", "pointer = 3 2 1"]);
    desktop.ok(&["click", "--pointer", r#"button "Open Ada""#]);
    assert_eq!(
        inbox.settled("pressed"),
        ["Star", "Open Ada"],
        "left-handed"
    );

    // The pointer is held in a corner of the screen.
    let mut confine = desktop.command("/usr/bin/python3");
    let mut confine = desktop.spawn(confine.args(["-c", CONFINE]));
    desktop.wait_for_file("confined", "0");
    let error = desktop.fails("unsupported", &["click", "--pointer", &star]);
    assert_holds(
        error["message"].as_str().unwrap(),
        &["the pointer stops at"],
    );
    confine.kill();

    // A window that the window manager does not know stays on top.
    desktop.xdotool(&["windowunmap", "--sync", &above]);
    wait_until("the cover to be withdrawn", || {
        !desktop
            .run("xprop", &["-id", &above, "WM_STATE"])
            .contains("Normal")
    });
    desktop.xdotool(&["set_window", "--overrideredirect", "1", &above]);
    desktop.xdotool(&[
        "windowmap",
        "--sync",
        &above,
        "windowmove",
        &above,
        "300",
        "200",
        "windowraise",
        &above,
    ]);
    let error = desktop.fails("covered", &["click", "--pointer", &star]);
    assert_holds(error["message"].as_str().unwrap(), &["Nothing was sent"]);
    assert_eq!(inbox.settled("pressed").len(), 2);
    cover.assert_untouched();
}
