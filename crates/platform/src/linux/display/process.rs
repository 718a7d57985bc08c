//! What `/proc` tells about an app.

use std::{fs, path::Path, thread, time::Duration};

use super::{Job, app_hung};
use crate::{ErrorKind, HANG_TIME, Result};

/// The longest wait for an app to go idle, which one that animates never does.
const BUSY_APP_WAIT: Duration = Duration::from_millis(60);

const FRAME: Duration = Duration::from_millis(17);

/// Returns the file name that the process was started by.
pub fn program(pid: u32) -> Option<String> {
    let line = fs::read(format!("/proc/{pid}/cmdline")).ok()?;
    let line = String::from_utf8_lossy(&line);
    // Browsers rewrite their arguments into one string.
    let first = line.split('\0').next()?.split(" -").next()?;
    Some(Path::new(first).file_name()?.to_str()?.to_owned())
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Activity {
    /// With the number of times that it has gone to sleep.
    Asleep(u64),
    Busy,
    Stopped,
    Unknown,
}

fn activity(pid: u32) -> Activity {
    activity_in(Path::new(&format!("/proc/{pid}")))
}

fn activity_of_threads(pid: u32) -> Vec<Activity> {
    let threads = fs::read_dir(format!("/proc/{pid}/task")).into_iter();
    (threads.flatten().flatten())
        .map(|thread| activity_in(&thread.path()))
        .collect()
}

fn activity_in(folder: &Path) -> Activity {
    let status = fs::read_to_string(folder.join("status")).unwrap_or_default();
    let field = |name| (status.lines()).find_map(|line| Some(line.strip_prefix(name)?.trim()));
    let sleeps = field("voluntary_ctxt_switches:").and_then(|count| count.parse().ok());
    match field("State:").and_then(|state| state.chars().next()) {
        Some('S') => Activity::Asleep(sleeps.unwrap_or_default()),
        Some('R' | 'D') => Activity::Busy,
        Some('T' | 't') => Activity::Stopped,
        _ => Activity::Unknown,
    }
}

pub fn is_stopped(pid: u32) -> bool {
    activity(pid) == Activity::Stopped
}

/// Waits until an app that cannot be pinged has handled its events, which shows as its main thread
/// staying asleep across a round trip to the display server. Returns whether that was seen.
pub fn wait_until_idle(
    pid: u32,
    limit: Duration,
    job: &Job,
    mut round_trip: impl FnMut() -> Result<()>,
) -> Result<bool> {
    if !job.until(HANG_TIME, || Ok(!is_stopped(pid)))? {
        return Err(app_hung(pid));
    }
    let mut last = Activity::Busy;
    job.until(limit, || {
        round_trip()?;
        let now = activity(pid);
        Ok(std::mem::replace(&mut last, now) == now
            && matches!(now, Activity::Asleep(_) | Activity::Unknown))
    })
}

/// Whether any of an app's threads runs within `limit` of `poke`. Also true for a busy app, and for
/// one that `/proc` does not show.
pub fn is_woken_by(
    pid: u32,
    limit: Duration,
    job: &Job,
    poke: impl FnOnce() -> Result<()>,
) -> Result<bool> {
    let mut before = activity_of_threads(pid);
    // First wait for it to sleep through a whole frame, so that earlier work, such as a blink of
    // the caret, is over.
    let at_rest = job.until(BUSY_APP_WAIT, || {
        thread::sleep(FRAME);
        let earlier = std::mem::replace(&mut before, activity_of_threads(pid));
        Ok(earlier == before && !before.contains(&Activity::Busy))
    })?;
    poke()?;
    if before.is_empty() || !at_rest {
        return Ok(true);
    }
    job.until(limit, || Ok(activity_of_threads(pid) != before))
}

/// Waits briefly for an app to go idle, where going on too early does no harm.
pub fn wait_briefly(pid: u32, job: &Job, round_trip: impl FnMut() -> Result<()>) -> Result<()> {
    wait_until_idle(pid, BUSY_APP_WAIT, job, round_trip).map(drop)
}

/// Gives an app time to draw before a screenshot, as a window that was just raised needs. A hung
/// app is no error.
pub fn wait_for_drawing(pid: u32, job: &Job, round_trip: impl FnMut() -> Result<()>) -> Result<()> {
    match wait_briefly(pid, job, round_trip) {
        Err(error) if error.kind == ErrorKind::Unresponsive => Ok(()),
        other => other,
    }
}
