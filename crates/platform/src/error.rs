//! What can go wrong below the seam.

use deskhand_tree::Point;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub kind: ErrorKind,
    /// The cause and, where the user can do something, the remedy. App text in it is quoted.
    pub message: String,
    /// The action, or a part of it, may have reached the app. If so, nothing else is tried.
    pub sent: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The element, window or process no longer exists.
    Gone,
    /// The deadline passed with no answer.
    Unresponsive,
    /// Accessibility works, and this app offers no tree.
    NoTree,
    /// A permission is missing, or the accessibility system itself is broken.
    NoPermission,
    NoDisplay,
    Locked,
    /// This route does not exist here, or was proved to have done nothing; another may be tried.
    Unsupported,
    /// This desktop cannot do it, and no other route or raising of the window would help.
    Unavailable,
    /// Something else would take the pointer's gesture.
    Covered,
    /// The deadline was cancelled.
    Stopped,
    /// The focus left the target, or the user began to type or point.
    Interrupted,
    Failed,
}

impl Error {
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
            sent: false,
        }
    }

    pub fn failed(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Failed, message)
    }

    pub fn unsupported(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Unsupported, message)
    }

    pub fn unavailable(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Unavailable, message)
    }

    pub fn off_screen(point: Point) -> Self {
        Self::failed(format!(
            "{point} is not on the screen. Nothing was sent; move or resize the window so that it is"
        ))
    }

    #[must_use]
    pub fn after_sending(self) -> Self {
        Self { sent: true, ..self }
    }
}
