//! Knowing when an app has finished pasting.

use std::time::{Duration, Instant};

use super::Job;
use crate::{Error, ErrorKind, Result};

/// An app that handles its events and has not read the clipboard in this time is not pasting.
const TAKING_WAIT: Duration = Duration::from_secs(8);

/// Browsers read the clipboard more than once for one paste.
pub const QUIET: Duration = Duration::from_millis(120);

/// How long the clipboard's owner has to hand over all its formats.
pub const OWNER_WAIT: Duration = Duration::from_secs(3);

/// How long our text stays on offer after a paste was given up.
pub const LATE_PASTE: Duration = Duration::from_secs(30);

/// `last_read` tells when the app last read our text, and `catch_up` waits for the app's events.
pub fn wait_until_taken(
    job: &Job,
    last_read: impl Fn() -> Option<Instant>,
    mut catch_up: impl FnMut() -> Result<()>,
) -> Result<()> {
    catch_up()?;
    let quiet = || last_read().is_some_and(|read| read.elapsed() > QUIET);
    let taken = job.until(TAKING_WAIT, || Ok(quiet() && catch_up().map(|()| quiet())?))?;
    if taken || last_read().is_some() {
        return Ok(());
    }
    let cause = "the app did not take the pasted text; look whether a text field has the focus";
    Err(Error::new(ErrorKind::Unresponsive, cause))
}
