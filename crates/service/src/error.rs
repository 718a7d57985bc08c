//! A backend's errors in a client's terms.

use deskhand_desktop::{Code, Error, Outcome, Result, stopped};
use deskhand_platform::ErrorKind;

pub fn from_backend(error: deskhand_platform::Error) -> Error {
    let outcome = match error.sent {
        true => Outcome::Unknown,
        false => Outcome::NotSent,
    };
    let code = match error.kind {
        ErrorKind::Gone => Code::Stale,
        ErrorKind::Unresponsive => Code::Unresponsive,
        ErrorKind::NoTree => Code::NoTree,
        ErrorKind::NoPermission => Code::NoPermission,
        ErrorKind::NoDisplay => Code::NoDisplay,
        ErrorKind::Locked => Code::Locked,
        ErrorKind::Unsupported | ErrorKind::Unavailable => Code::Unsupported,
        ErrorKind::Covered => Code::Covered,
        ErrorKind::Stopped => return stopped().with_outcome(outcome),
        ErrorKind::Interrupted => Code::Interrupted,
        ErrorKind::Failed => Code::Failed,
    };
    Error::new(code, error.message).with_outcome(outcome)
}

/// `None` where the route does not exist, and nothing was sent.
pub(crate) fn if_supported<T>(result: deskhand_platform::Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.kind == ErrorKind::Unsupported && !error.sent => Ok(None),
        other => other.map(Some).map_err(from_backend),
    }
}
