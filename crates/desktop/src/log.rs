//! The record of what was done, and of what was handed to an agent. One JSON object a line.

use std::{
    fmt, fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use deskhand_os::folders;
use deskhand_tree::text::quote_unless_plain;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub const FORMAT_VERSION: u32 = 1;
/// The log is the current file and the one before it.
const FILE_BYTES: u64 = 1 << 20;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    pub version: u32,
    pub time: Timestamp,
    /// `person`, `flow` or `agent`.
    pub caller: String,
    pub operation: String,
    pub app: String,
    /// What an action did. It never holds text that was typed or read.
    pub summary: String,
    /// An action's outcome, an error's code, or `ok`.
    pub result: String,
    /// The size of the reply's text.
    pub bytes: usize,
    /// The reply held a picture, or text that was read from one.
    pub pixels: bool,
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let time = self
            .time
            .to_zoned_datetime(jiff::tz::TimeZone::system())
            .strftime("%F %T");
        let what = if self.summary.is_empty() {
            &self.operation
        } else {
            &self.summary
        };
        write!(f, "{time}  {:6}  {what}", self.caller)?;
        if !self.app.is_empty() {
            write!(f, " in {}", quote_unless_plain(&self.app))?;
        }
        let pixels = if self.pixels {
            "with pixels"
        } else {
            "no pixels"
        };
        write!(f, ": {} ({} bytes, {pixels})", self.result, self.bytes)
    }
}

pub struct Log {
    current: PathBuf,
    previous: PathBuf,
}

impl Log {
    /// The user's log. Reading it needs no service.
    pub fn open() -> io::Result<Self> {
        Ok(Self::within(&folders::data()?))
    }

    pub fn within(folder: &Path) -> Self {
        Self {
            current: folder.join("log.jsonl"),
            previous: folder.join("log.1.jsonl"),
        }
    }

    /// The newest entries, oldest first. A line that a crash cut short is passed over.
    pub fn last(&self, count: usize) -> io::Result<Vec<Entry>> {
        let mut entries: Vec<Entry> = Vec::new();
        for file in [&self.previous, &self.current] {
            let bytes = unless_missing(fs::read(file))?;
            let lines = bytes.split(|&byte| byte == b'\n');
            entries.extend(lines.filter_map(|line| serde_json::from_slice(line).ok()));
        }
        Ok(entries.split_off(entries.len().saturating_sub(count)))
    }

    pub fn clear(&self) -> io::Result<()> {
        unless_missing(fs::remove_file(&self.previous))?;
        unless_missing(fs::remove_file(&self.current))
    }

    pub fn append(&self, entry: &Entry) -> io::Result<()> {
        let mut file = folders::private_file().append(true).open(&self.current)?;
        file.write_all((serde_json::to_string(entry)? + "\n").as_bytes())?;
        if file.metadata()?.len() >= FILE_BYTES {
            fs::rename(&self.current, &self.previous)?;
        }
        Ok(())
    }
}

fn unless_missing<T: Default>(result: io::Result<T>) -> io::Result<T> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(T::default()),
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_log_keeps_the_newest_entries_within_its_size() {
        let folder = tempfile::tempdir().unwrap();
        let log = Log::within(folder.path());
        let mut entry: Entry = serde_json::from_str(
            r#"{"version":1,"time":"2026-01-02T03:04:05Z","caller":"agent","operation":"see",
                "app":"Editor","summary":"","result":"ok","bytes":0,"pixels":false}"#,
        )
        .unwrap();
        entry.summary = "x".repeat(10_000);
        for bytes in 0..500 {
            log.append(&Entry {
                bytes,
                ..entry.clone()
            })
            .unwrap();
        }
        let kept = log.last(usize::MAX).unwrap();
        assert!((100..=210).contains(&kept.len()), "{}", kept.len());
        assert_eq!(
            log.last(2)
                .unwrap()
                .iter()
                .map(|entry| entry.bytes)
                .collect::<Vec<_>>(),
            [498, 499]
        );
        log.clear().unwrap();
        assert_eq!(log.last(1).unwrap(), []);
    }
}
