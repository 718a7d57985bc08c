//! Checks that processes do not run while they have nothing to do.

use std::fs;
use std::time::{Duration, Instant};

use crate::wait_for;

/// A process that wakes more often than this never passes.
const QUIET: Duration = Duration::from_secs(6);

/// Waits until no thread of these processes has run, started or ended for six seconds.
#[track_caller]
pub fn wait_until_idle(pids: &[u32]) {
    let sample = || Vec::from_iter(pids.iter().flat_map(|&pid| threads(pid)));
    let (mut last, mut since) = (sample(), Instant::now());
    let mut woken = Vec::new();
    wait_for(&format!("{QUIET:?} in which no thread runs"), || {
        let now = sample();
        if now != last {
            woken = Vec::from_iter(now.iter().filter(|it| !last.contains(it)).cloned());
            (last, since) = (now, Instant::now());
        }
        match since.elapsed() >= QUIET {
            true => Ok(()),
            false => Err(format!("the last to run were {woken:#?}")),
        }
    });
}

/// Each thread's name, id, context switches and time on the processor.
fn threads(pid: u32) -> Vec<String> {
    let threads = fs::read_dir(format!("/proc/{pid}/task")).expect("the process runs");
    let describe = |thread: fs::DirEntry| {
        let read = |file| fs::read_to_string(thread.path().join(file)).ok();
        let (status, stat) = (read("status")?, read("stat")?);
        let (id_and_name, fields) = stat.rsplit_once(") ")?;
        let switches = status.lines().filter(|line| line.contains("ctxt_switches"));
        // A thread that spins on a core of its own is never switched, but its ticks grow.
        let ticks = fields.split(' ').skip(11).take(2);
        let counts = Vec::from_iter(switches.chain(ticks)).join(" ");
        Some(format!("{id_and_name}) {counts}"))
    };
    threads.flatten().filter_map(describe).collect()
}
