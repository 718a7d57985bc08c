//! Keeps on disk what has become of each row.
//!
//! A flow and a file of rows have one folder, within the flow's below `rows` in the data folder. Its `journal.jsonl` is
//! only added to, and a row's last line counts. That line is always what would be true if the process
//! were killed just then. Beside it is a lock for each shard.

use std::{
    collections::HashMap,
    fs::{self, File},
    io::{self, BufRead, BufReader, Write},
    path::{Path, PathBuf},
};

use deskhand_desktop::{Code, Error, Result};
use deskhand_os::folders;
use serde::{Deserialize, Serialize};

use super::{Rows, input::digest};
use crate::{RowReport, RowStatus, Shard};

const VERSION: u32 = 1;
const NAME: &str = "journal.jsonl";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Line {
    /// Begins each run.
    Version(u32),
    /// The file of the rows, as text for messages.
    File(String),
    Row(String, RowReport),
    /// A run has left none of its rows open.
    Finished,
}

/// What earlier runs have done.
#[derive(Debug, Default)]
pub(super) struct History {
    pub file: String,
    /// By their keys. Rows that were never begun are not here.
    pub rows: HashMap<String, RowReport>,
    /// The keys of the rows that were begun and not ended, the latest last.
    pub unfinished: Vec<String>,
    pub is_finished: bool,
}

pub(super) struct Journal {
    path: PathBuf,
    file: File,
    _lock: File,
}

impl Journal {
    /// Takes the right to enter this shard of the rows, and reads what has been done.
    pub fn open(flow: &Path, rows: &Rows, shard: Shard) -> Result<(Self, History)> {
        let flow = digest(&fs::canonicalize(flow)?.to_string_lossy());
        let sheet = rows.table.sheet.as_deref().unwrap_or_default();
        let file = digest(&format!("{}\0{sheet}", rows.file().display()));
        let folder = folders::data()?.join("rows").join(flow).join(file);
        Self::open_in(&folders::private(folder)?, shard)
    }

    /// What the same flow has done with other files.
    pub fn of_other_files(&self) -> Vec<History> {
        let folders = self
            .path
            .ancestors()
            .nth(2)
            .and_then(|it| fs::read_dir(it).ok());
        let paths = folders
            .into_iter()
            .flatten()
            .flatten()
            .map(|it| it.path().join(NAME));
        let others = paths.filter(|it| *it != self.path);
        others
            .filter_map(|it| read(&File::open(it).ok()?).ok())
            .collect()
    }

    pub(super) fn open_in(folder: &Path, shard: Shard) -> Result<(Self, History)> {
        let path = folder.join(NAME);
        let lock = lock(folder, shard)?;
        let file = folders::private_file()
            .create(true)
            .read(true)
            .append(true)
            .open(&path)?;
        // A new file's name must outlast a loss of power too. Not every system can open a folder.
        if let Ok(folder) = File::open(folder) {
            folder.sync_all()?;
        }
        let history = read(&file).map_err(|cause| {
            let message = format!(
                "cannot read which rows were entered, in {}: {cause}. \
                 To enter all rows again, delete that file",
                path.display()
            );
            Error::new(Code::InvalidFile, message)
        })?;
        Ok((
            Self {
                path,
                file,
                _lock: lock,
            },
            history,
        ))
    }

    /// Starts a run with these changes to rows, after forgetting all that went before if it `clears`.
    pub fn begin(&self, file: &Path, clears: bool, changes: &[(String, RowReport)]) -> Result<()> {
        if clears {
            self.file.set_len(0)?;
        }
        // The line break ends a line that a crash has cut short.
        (&self.file).write_all(b"\n")?;
        let rows = changes
            .iter()
            .map(|(key, row)| Line::Row(key.clone(), row.clone()));
        self.append(
            [
                Line::Version(VERSION),
                Line::File(file.display().to_string()),
            ]
            .into_iter()
            .chain(rows),
        )
    }

    /// Returns once the row's state is on the disk.
    pub fn write(&self, key: &str, row: &RowReport) -> Result<()> {
        self.append([Line::Row(key.to_owned(), row.clone())])
    }

    pub fn finish(&self) -> Result<()> {
        self.append([Line::Finished])
    }

    fn append(&self, lines: impl IntoIterator<Item = Line>) -> Result<()> {
        let text = String::from_iter(
            lines
                .into_iter()
                .map(|it| format!("{}\n", serde_json::json!(it))),
        );
        // One write, so that the lines of two shards do not mix.
        let written = (&self.file)
            .write_all(text.as_bytes())
            .and_then(|()| self.file.sync_data());
        written.map_err(|error| {
            Error::failed(format!("cannot write {}: {error}", self.path.display()))
        })
    }
}

fn read(file: &File) -> io::Result<History> {
    let mut history = History::default();
    for (line, number) in BufReader::new(file).split(b'\n').zip(1..) {
        match serde_json::from_slice(&line?) {
            Ok(Line::Version(VERSION)) => {}
            Ok(Line::Version(_)) => {
                return Err(io::Error::other(
                    "a newer deskhand has written it; update deskhand",
                ));
            }
            Ok(Line::File(file)) => history.file = file,
            Ok(Line::Finished) => history.is_finished = true,
            Ok(Line::Row(key, row)) => {
                history.is_finished = false;
                // A later row that was entered shows that the form is in order again.
                history
                    .unfinished
                    .retain(|it| *it != key && row.status != RowStatus::Done);
                if row.is_open() {
                    history.unfinished.push(key.clone());
                }
                match row.status {
                    RowStatus::Waiting => history.rows.remove(&key),
                    _ => history.rows.insert(key, row),
                };
            }
            // Nothing was sent on the strength of a line that is not whole.
            Err(error) if error.is_eof() => {}
            Err(_) => return Err(io::Error::other(format!("line {number} is damaged"))),
        }
    }
    Ok(history)
}

/// Shards of one split have no row in common, and may run side by side. Any other two runs may not.
fn lock(folder: &Path, shard: Shard) -> Result<File> {
    let busy = || Error::failed("another run is entering these rows; wait for it, or stop it");
    let split = format!("-of-{}.lock", shard.of);
    let name = format!("{}{split}", shard.number);
    let own = folders::private_file()
        .create(true)
        .append(true)
        .open(folder.join(name))?;
    own.try_lock().map_err(|_| busy())?;
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let name = path.to_string_lossy();
        if name.ends_with(".lock") && !name.ends_with(&split) {
            File::open(&path)?.try_lock_shared().map_err(|_| busy())?;
        }
    }
    Ok(own)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn open(folder: &Path, shard: &str) -> Result<(Journal, History)> {
        Journal::open_in(folder, shard.parse().unwrap())
    }

    #[test]
    fn a_journal_that_is_cut_anywhere_gives_the_last_whole_line() {
        let folder = tempfile::tempdir().unwrap();
        let (journal, _) = open(folder.path(), "1/1").unwrap();
        journal.begin(Path::new("rows.csv"), false, &[]).unwrap();
        journal
            .write("a", &RowReport::new(2, RowStatus::Unknown))
            .unwrap();
        let start = fs::read(&journal.path).unwrap().len();
        let mut done = RowReport::new(2, RowStatus::Done);
        done.saved.insert("name".into(), "Zoë\n\"Z\"".into());
        journal.write("a", &done).unwrap();
        let (path, bytes) = (journal.path.clone(), fs::read(&journal.path).unwrap());
        drop(journal);
        for end in start..=bytes.len() {
            fs::write(&path, &bytes[..end]).unwrap();
            let status = if end >= bytes.len() - 1 {
                RowStatus::Done
            } else {
                RowStatus::Unknown
            };
            // The second time, a later run has added to it.
            for _ in 0..2 {
                let (journal, history) = open(folder.path(), "1/1").unwrap();
                assert_eq!(history.rows["a"].status, status, "{end}");
                journal.begin(Path::new("rows.csv"), false, &[]).unwrap();
            }
        }
    }

    #[test]
    fn a_damaged_or_newer_journal_is_refused() {
        for (text, why) in [
            ("{\"version\":2}\n", "update"),
            ("\0\0\0\n", "line 1 is damaged"),
        ] {
            let folder = tempfile::tempdir().unwrap();
            fs::write(folder.path().join("journal.jsonl"), text).unwrap();
            let error = open(folder.path(), "1/1").err().unwrap();
            assert!(error.message.contains(why), "{error}");
        }
    }

    #[test]
    fn only_the_shards_of_one_split_run_together() {
        let folder = tempfile::tempdir().unwrap();
        let first = open(folder.path(), "1/2").unwrap();
        assert!(open(folder.path(), "2/2").is_ok());
        for other in ["1/2", "1/1", "2/3"] {
            assert!(open(folder.path(), other).is_err(), "{other}");
        }
        drop(first);
        assert!(open(folder.path(), "1/1").is_ok());
    }
}
