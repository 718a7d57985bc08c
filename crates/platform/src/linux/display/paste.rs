//! Waits for an app to finish pasting.

use std::time::{Duration, Instant};

use super::Job;
use crate::{Arrival, Error, ErrorKind, Result, clipboard::Loan};

/// An app that handles its events and has not read the clipboard in this time is not pasting.
const TAKING_WAIT: Duration = Duration::from_secs(8);

/// How long to wait for another read. Browsers read the clipboard more than once for one paste.
pub const QUIET: Duration = Duration::from_millis(120);

/// How long after a read the text may take to show. It never does if the field turns it down.
const ARRIVAL_WAIT: Duration = Duration::from_secs(6);

/// How long to wait after a read if the caller cannot confirm that the text has arrived.
const UNWATCHED_WAIT: Duration = Duration::from_secs(1);

/// How long the clipboard's owner has to hand over all its formats.
pub const OWNER_WAIT: Duration = Duration::from_secs(3);

/// Waits until the app has taken the text. Call it after sending the paste key. `catch_up` waits
/// for the app to handle its events.
pub fn wait_until_taken(
    job: &Job,
    arrival: Option<&Arrival>,
    mut loan: Loan,
    mut catch_up: impl FnMut() -> Result<()>,
) -> Result<()> {
    loan.awaited = true;
    catch_up()?;
    let pause = || match arrival.map(Arrival::is_confirmed) {
        Some(true) => QUIET,
        Some(false) => ARRIVAL_WAIT,
        None => UNWATCHED_WAIT,
    };
    // An app may paste what it read ahead of time, with no other read.
    let arrived = || arrival.is_some_and(Arrival::is_confirmed);
    let started = Instant::now();
    let quiet = || match loan.since_read() {
        Some(ago) => ago > pause(),
        None => arrived() && started.elapsed() > UNWATCHED_WAIT,
    };
    let taken = job.until(TAKING_WAIT, || Ok(quiet() && catch_up().map(|()| quiet())?))?;
    if taken || loan.since_read().is_some() {
        loan.awaited = false;
        return Ok(());
    }
    let cause = "the app did not take the pasted text; look whether a text field has the focus";
    Err(Error::new(ErrorKind::Unresponsive, cause))
}
