//! What other programs are called on this system, and where they are.

use std::{
    env::consts::EXE_SUFFIX,
    path::{Path, PathBuf},
};

pub const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };

/// Folders with programs that may not be on the `PATH`: Homebrew's, for what the Dock starts.
pub const USUAL_FOLDERS: &[&str] = if cfg!(target_os = "macos") {
    &["/opt/homebrew/bin", "/usr/local/bin"]
} else {
    &[]
};

/// The program that opens a file or a link in the user's app for it.
pub(crate) const OPENER: &str = if cfg!(target_os = "macos") {
    "open"
} else if cfg!(windows) {
    "explorer"
} else {
    "xdg-open"
};

/// Returns the path of a program in a Python virtual environment.
pub fn in_venv(venv: &Path, program: &str) -> PathBuf {
    let folder = if cfg!(windows) { "Scripts" } else { "bin" };
    venv.join(folder).join(format!("{program}{EXE_SUFFIX}"))
}
