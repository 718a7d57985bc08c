//! Prints results and errors, as text or as JSON.

use std::{
    fmt::Display,
    io::{Write, stderr, stdout},
    process::ExitCode,
};

use deskhand_desktop::{Code, Error};
use serde_json::{Value, json};
use tracing::Level;
use tracing_subscriber::{filter::Targets, fmt, prelude::*};

#[derive(Clone, Copy, Debug)]
pub struct Output {
    pub json: bool,
}

impl Output {
    /// Prints one form or the other. A closed pipe is no error.
    pub fn print(self, text: impl Display, json: impl FnOnce() -> Value) {
        if self.json {
            print_line(json())
        } else {
            print_line(text)
        }
    }

    /// Prints a line for a person; with `--json`, nothing.
    pub fn say(self, text: impl Display) {
        if !self.json {
            print_line(text);
        }
    }

    pub fn fail(self, error: &Error) -> ExitCode {
        if self.json {
            print_line(json!({ "error": error, "outcome": error.outcome }));
        } else {
            let _ = writeln!(stderr(), "{error}");
        }
        match error.code {
            Code::InvalidArgument | Code::InvalidSelector => ExitCode::from(2),
            _ => ExitCode::FAILURE,
        }
    }
}

/// Turns logging on, for the processes that keep running. Warnings are always shown.
pub fn log_to_stderr(verbose: bool) {
    let level = if verbose { Level::DEBUG } else { Level::WARN };
    tracing_subscriber::registry()
        .with(fmt::layer().with_writer(stderr).log_internal_errors(false))
        .with(Targets::new().with_target("deskhand", level))
        .init();
}

fn print_line(line: impl Display) {
    let _ = stdout().write_all(format!("{line}\n").as_bytes());
}
