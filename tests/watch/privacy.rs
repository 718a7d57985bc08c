//! What must not be recorded.

use deskhand_testkit::{Desktop, assert_holds, wait_until};

use crate::person::show;

const LOG_IN: &str = r#"
import gi
gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk
GLib.set_prgname("log-in")
window, box = Gtk.Window(title="Log in"), Gtk.VBox()
user, word, button = Gtk.Entry(), Gtk.Entry(visibility=False), Gtk.Button(label="Enter")
user.get_accessible().set_name("User")
word.get_accessible().set_name("Word")
def enter(_):
    print(user.get_text(), word.get_text()[::-1], file=open("entered", "a"), flush=True)
    word.set_text("")
button.connect("clicked", enter)
for part in user, word, button:
    box.add(part)
window.add(box)
window.show_all()
Gtk.main()
"#;

/// It covers the screen and grabs the keyboard, and leaves the focus where it is.
const LOCKER: &str = r#"
import gi
gi.require_version("Gtk", "3.0")
gi.require_version("Gdk", "3.0")
from gi.repository import Gdk, Gtk
window = Gtk.Window(type=Gtk.WindowType.POPUP, default_width=1600, default_height=1000)
def lock(*_):
    Gdk.keyboard_grab(window.get_window(), False, 0)
    Gdk.flush()
    with open("locked", "w") as file:
        file.write("yes")
window.connect("map-event", lock)
window.show()
Gtk.main()
"#;

/// The names of the service's threads.
fn threads(desktop: &Desktop) -> String {
    let names = format!("cat /proc/{}/task/*/comm; true", desktop.service());
    desktop.run("sh", &["-c", &names])
}

#[test]
fn secrets_blocked_apps_and_our_own_input_are_not_recorded() {
    let desktop = Desktop::start();
    desktop.configure("[policy]\nblocked_apps = [\"mousepad\"]\n");
    let _editor = desktop.launch("mousepad", &[], "Mousepad");
    let _terminal = desktop.launch(
        "xterm",
        &["-T", "Shell", "-e", "sh", "-c", "cat >/dev/null"],
        "Shell",
    );
    let _form = desktop.launch("/usr/bin/python3", &["-c", LOG_IN], "Log in");
    let flow = show(&desktop, "log-in", &[], |person| {
        assert_holds(&threads(&desktop), &["record-input"]);
        person.clicks(r#"textbox "User""#).types("ada\tZebra-991");
        for (title, text) in [("Mousepad", "dear-diary"), ("Shell", "sudo-word")] {
            desktop.focus(title);
            person.types(text);
        }
        desktop.focus("Log in");
        let mut locker = desktop.spawn(desktop.command("/usr/bin/python3").args(["-c", LOCKER]));
        desktop.wait_for_file("locked", "yes");
        person.types("unlock-me").presses("Return");
        locker.kill();
        person.clicks(r#"textbox "User""#);
        desktop.ok(&["click", r#"button "Enter""#, "--pointer", "--app", "log-in"]);
        desktop.wait_for_file("entered", "ada 199-arbeZ\n");
    });
    flow.has_steps("set set click");
    assert_holds(
        &flow.left_out(),
        &["Mousepad, which is a blocked app", "in a terminal"],
    );
    assert_holds(&flow.text, &["${password}", "secret = true"]);
    for secret in ["Zebra", "dear-diary", "sudo-word", "unlock-me"] {
        let mut files = desktop.files_with(secret);
        // The editor keeps a copy of its own.
        files.retain(|it| !it.contains("Mousepad"));
        assert_eq!(files, [""; 0], "{secret}");
    }
    // Once it is saved, the X server is asked for no more input.

    wait_until("the recording's thread to end", || {
        !threads(&desktop).contains("record-input")
    });
    flow.replays("Log in", &["password=other"]);
    desktop.wait_for_file("entered", "ada 199-arbeZ\nada rehto\n");
}
