//! Starts native apps with a probe in them.

use std::{
    path::{Path, PathBuf},
    process::Command,
    sync::LazyLock,
};

use deskhand_testkit::{Desktop, run, wait_until};

use crate::{
    probe::{Probe, SocketProbe},
    tally::Tally,
    twins::{Plan, Scene},
};

pub const PROBES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/differential/probes");
pub const BUILT: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/differential");

/// The library that puts Debian's Python into an app.
static PRELOAD: LazyLock<PathBuf> = LazyLock::new(|| {
    let ask = "import sysconfig; print(sysconfig.get_config_var('INSTSONAME'), end='')";
    let python = run(Command::new("/usr/bin/python3").args(["-c", ask])).ok();
    std::fs::create_dir_all(BUILT).expect("a build folder");
    let library = Path::new(BUILT).join("preload.so");
    let mut compile = Command::new("cc");
    compile.args(["-shared", "-fPIC", "-Wall", "-Wextra", "-Werror"]);
    compile.args([
        format!("-DLIBPYTHON={python:?}"),
        format!("{PROBES}/preload.c"),
    ]);
    run(compile.arg("-o").arg(&library)).ok();
    library
});

/// Starts a program with one of the Python probes in it.
pub fn with_probe(desktop: &Desktop, module: &str, command: &mut Command) -> SocketProbe {
    command.env("LD_PRELOAD", &*PRELOAD).envs([
        ("PROBE_MODULE", module),
        ("PYTHONHOME", "/usr"),
        ("PYTHONPATH", PROBES),
        ("PYTHONDONTWRITEBYTECODE", "1"),
    ]);
    launch(desktop, command)
}

/// Starts a program that has a probe.
pub fn launch(desktop: &Desktop, command: &mut Command) -> SocketProbe {
    let socket = desktop.root().join("probe");
    desktop.spawn(command.env("PROBE_SOCKET", &socket));
    wait_until("the app to come to the front", || {
        !desktop.active_title().is_empty()
    });
    SocketProbe(socket)
}

/// Runs the trials of a program, given as its command line.
pub fn try_app(tally: &mut Tally, module: &str, line: &str, plan: Plan) {
    let words = Vec::from_iter(line.split(' '));
    let start = |desktop: &mut Desktop| -> Box<dyn Probe> {
        Box::new(with_probe(
            desktop,
            module,
            desktop.command(words[0]).args(&words[1..]),
        ))
    };
    let name = line.rsplit('/').next().unwrap_or(line);
    Scene {
        name,
        start: &start,
        plan,
    }
    .run(tally);
}
