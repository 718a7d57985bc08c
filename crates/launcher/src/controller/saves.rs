//! Reads a file after each save, and never in the middle of one, when it may be empty or missing.

use std::{
    path::{Path, PathBuf},
    sync::mpsc::{self, Receiver, RecvTimeoutError},
    time::Duration,
};

use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher};

/// The longest pause that is expected between two steps of one save.
const PAUSE: Duration = Duration::from_millis(50);

/// What a change to the file says about its save.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Save {
    Unfinished,
    MayBeFinished,
}

impl Save {
    fn after(kind: EventKind) -> Option<Self> {
        match kind {
            EventKind::Access(AccessKind::Close(AccessMode::Write)) => Some(Self::MayBeFinished),
            EventKind::Access(_) => None,
            // A file that is saved in place is emptied first. Only Linux says when it is closed.
            EventKind::Modify(ModifyKind::Data(_)) if cfg!(target_os = "linux") => {
                Some(Self::Unfinished)
            }
            _ => Some(Self::MayBeFinished),
        }
    }
}

/// Sends the changes to a file for as long as the watcher lives.
pub fn watch(file: &Path, changes: mpsc::Sender<Save>) -> notify::Result<RecommendedWatcher> {
    // Editors save by renaming, so watch the folder, and that of a link's target.
    let target = std::fs::canonicalize(file).ok();
    let files: Vec<PathBuf> = target.into_iter().chain([file.into()]).collect();
    let wanted = files.clone();
    let is_wanted =
        move |path: &PathBuf| (wanted.iter()).any(|file| file.file_name() == path.file_name());
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
        if let Ok(event) = event
            && (event.need_rescan() || event.paths.iter().any(&is_wanted))
            && let Some(save) = Save::after(event.kind)
        {
            let _ = changes.send(save);
        }
    })?;
    for folder in files.iter().filter_map(|file| file.parent()) {
        std::fs::create_dir_all(folder)?;
        watcher.watch(folder, RecursiveMode::NonRecursive)?;
    }
    Ok(watcher)
}

/// Reports what the file holds now and after each save, until the changes end. A reading counts
/// only if no change follows it at once, since it may have come in the middle of that change.
pub fn follow<T>(changes: &Receiver<Save>, mut read: impl FnMut() -> T, mut report: impl FnMut(T)) {
    let mut latest = Some(Save::MayBeFinished);
    while let Some(save) = latest {
        if save == Save::MayBeFinished {
            let reading = read();
            match changes.recv_timeout(PAUSE) {
                Ok(change) => {
                    latest = Some(change);
                    continue;
                }
                Err(RecvTimeoutError::Timeout | RecvTimeoutError::Disconnected) => report(reading),
            }
        }
        latest = changes.recv().ok();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reading_that_meets_a_save_is_not_reported() {
        let (editor, changes) = mpsc::channel();
        let mut editor = Some(editor);
        let read = || match editor.take() {
            Some(editor) => {
                editor.send(Save::Unfinished).unwrap();
                editor.send(Save::MayBeFinished).unwrap();
                "emptied"
            }
            None => "saved",
        };
        let mut reported = Vec::new();
        follow(&changes, read, |text| reported.push(text));
        assert_eq!(reported, ["saved"]);
    }

    #[test]
    fn a_file_is_not_read_while_it_is_being_written() {
        let (editor, changes) = mpsc::channel();
        editor.send(Save::Unfinished).unwrap();
        drop(editor);
        follow(&changes, || (), |()| panic!("the save has not finished"));
    }
}
