//! The file that a window shows.

use std::{path::PathBuf, time::SystemTime};

/// A file, and when it was last written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Document {
    pub path: PathBuf,
    pub modified: SystemTime,
}

impl Document {
    /// `None` if there is no such file. This may block.
    pub fn at(path: PathBuf) -> Option<Self> {
        let file = path.metadata().ok().filter(|it| it.is_file())?;
        let modified = file.modified().ok()?;
        Some(Self { path, modified })
    }

    /// The same for a `file:` address.
    pub fn at_url(url: &str) -> Option<Self> {
        Self::at(url::Url::parse(url).ok()?.to_file_path().ok()?)
    }
}
