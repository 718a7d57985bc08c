//! Notices for common failures, and notices as the command line's errors.

use std::fmt::Display;
use std::io;
use std::path::Path;

use deskhand_chat::{Code, Notice};
use deskhand_desktop::{self as desktop, Error};

/// Makes the notice for a file that could not be read or written.
pub fn unusable(error: io::Error) -> Notice {
    let message = format!("A file could not be used: {error}.");
    let remedy = "Check the free disk space and the permissions.";
    Notice::error(Code::Io, message, remedy)
}

pub(crate) fn unwritable(path: &Path, error: &dyn Display) -> Notice {
    Notice::error(
        Code::StoreFailed,
        format!("Could not use {}: {error}.", path.display()),
        "Check the free disk space and the permissions. If it is damaged, move it aside to start afresh.",
    )
}

/// Makes the notice for a settings file that could not be read or written.
pub fn bad_settings(error: Error) -> Notice {
    Notice::failure(Code::BadSettings, error.message)
}

/// Converts a notice to the error that a command ends with.
pub fn command_error(notice: Notice) -> Error {
    use Code::*;
    let code = match notice.code {
        BadSettings => desktop::Code::InvalidSettings,
        BadClient => desktop::Code::InvalidFile,
        NotFound => desktop::Code::NotFound,
        Stopped => desktop::Code::Stopped,
        EmptyPrompt | TooLong | Incomplete | UnknownAgent | UnknownModel => {
            desktop::Code::InvalidArgument
        }
        Io | StoreFailed | StoreTooNew | ServerFailed | Busy => desktop::Code::Failed,
        _ => desktop::Code::Agent,
    };
    Error::new(code, notice.to_string())
}
