//! The socket through which commands reach the launcher.

use std::os::unix::net::UnixStream;

use deskhand_testkit::{Desktop, wait_until};
use rustix::process::{Pid, Resource, Rlimit, getrlimit, prlimit};

use crate::driver::{BAR, Launcher, NO_VOICE};

#[test]
fn the_socket_outlasts_a_time_when_no_file_can_be_opened() {
    let desktop = Desktop::start();
    desktop.configure(NO_VOICE);
    let launcher = Launcher::start(&desktop);
    launcher.open("super+j");
    launcher.dismiss();
    let socket = desktop.run("find", &["../run", "-name", "launcher-*.sock"]);
    let socket = desktop.home().join(socket.trim_end());
    let pid = launcher.process.pid();
    let set_limit = |limit| prlimit(Pid::from_raw(pid as i32), Resource::Nofile, limit).unwrap();
    let threads = format!("grep -h ^voluntary_ctxt /proc/{pid}/task/*/status");
    let wakings = || desktop.run("sh", &["-c", &threads]);

    // It already has more files open than this, so each `accept` fails.
    let usual = set_limit(Rlimit {
        current: Some(8),
        ..getrlimit(Resource::Nofile)
    });
    let before = wakings();
    drop(UnixStream::connect(socket).unwrap());
    wait_until("the launcher to try", || wakings() != before);
    set_limit(usual);

    assert_eq!(desktop.json(&["toggle"])["launcher"], "running");
    launcher.keyboard_in(BAR);
}

#[test]
fn toggle_starts_the_launcher_once_and_quit_ends_it() {
    let desktop = Desktop::start();
    desktop.configure(NO_VOICE);
    for (command, state) in [
        (&["toggle"][..], "started"),
        (&["toggle", "--ask"], "running"),
        (&["launcher"], "already_running"),
        (&["launcher", "--quit"], "ended"),
        (&["launcher", "--quit"], "not_running"),
        (&["toggle"], "started"),
    ] {
        assert_eq!(desktop.json(command)["launcher"], state, "{command:?}");
    }
}
