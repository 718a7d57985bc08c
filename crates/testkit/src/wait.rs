//! Waiting for conditions.

use std::fmt::Display;
use std::time::{Duration, Instant};

/// How long anything may take. It is long because only a failing test waits it out.
pub const PATIENCE: Duration = Duration::from_secs(90);

/// Polls until `probe` gives a value. On giving up, it panics with the probe's last complaint.
#[track_caller]
pub fn wait_for<T, E: Display>(what: &str, mut probe: impl FnMut() -> Result<T, E>) -> T {
    let started = Instant::now();
    loop {
        match probe() {
            Ok(value) => return value,
            Err(last) => assert!(
                started.elapsed() < PATIENCE,
                "gave up waiting for {what}: {last}"
            ),
        }
        // Backs off, since a probe often starts a process and takes CPU from what it waits for.
        let pause = started.elapsed() / 8;
        std::thread::sleep(pause.clamp(Duration::from_millis(10), Duration::from_millis(400)));
    }
}

/// Polls until `condition` holds.
#[track_caller]
pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    wait_for(what, || condition().then_some(()).ok_or("it never held"));
}
