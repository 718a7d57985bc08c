//! Finds the file that a window shows, among those that its process holds open.

use std::{fs, os::unix::fs::PermissionsExt, path::PathBuf};

/// A file that the process has open for writing, and whose name is in the window's title. Office
/// programs hold their document so. Editors that do not mark their title when they save.
pub fn shown_file(pid: u32, title: &str) -> Option<PathBuf> {
    let descriptors = fs::read_dir(format!("/proc/{pid}/fd")).ok()?;
    descriptors.flatten().find_map(|descriptor| {
        let path = fs::read_link(descriptor.path()).ok()?;
        let name = path.file_name()?.to_str()?;
        // The link's own permissions tell how the file was opened.
        let is_writable =
            || (descriptor.metadata()).is_ok_and(|link| link.permissions().mode() & 0o200 != 0);
        (path.is_absolute() && name.contains('.') && title.contains(name) && is_writable())
            .then_some(path)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_file_that_is_held_for_writing_and_named_in_the_title_counts() {
        let file = tempfile::Builder::new().suffix(".ods").tempfile().unwrap();
        let title = format!("{} - Sheets", file.path().file_name().unwrap().display());
        let (pid, path) = (std::process::id(), file.path().canonicalize().unwrap());
        assert_eq!(shown_file(pid, &title), Some(path.clone()));
        assert_eq!(shown_file(pid, "Other.ods - Sheets"), None);
        let (_reading, _kept) = (fs::File::open(&path).unwrap(), file.into_temp_path());
        assert_eq!(shown_file(pid, &title), None);
    }
}
