//! Child processes, and the end of this one.

use std::{os::unix::process::CommandExt, process::Command};

/// Keeps a program out of reach of the Ctrl-C that ends the one that starts it.
pub fn detach(command: &mut Command) -> &mut Command {
    command.process_group(0)
}

/// Whether a process of that id exists, even one without a window.
pub fn is_running(pid: u32) -> bool {
    let pid = pid.try_into().ok().and_then(rustix::process::Pid::from_raw);
    pid.is_some_and(|pid| rustix::process::test_kill_process(pid) != Err(rustix::io::Errno::SRCH))
}

/// Returns when the process is asked to end.
pub async fn termination() {
    use tokio::signal::unix::{SignalKind, signal};
    let kinds = [
        SignalKind::terminate(),
        SignalKind::interrupt(),
        SignalKind::hangup(),
    ];
    let waits = kinds.map(|kind| {
        Box::pin(async move {
            match signal(kind) {
                Ok(mut signal) => drop(signal.recv().await),
                Err(_) => std::future::pending().await,
            }
        })
    });
    futures_util::future::select_all(waits).await;
}
