//! Changing another program's file while leaving the rest of it as it was.

use std::{fs, io, path::Path};

use deskhand_os::files;

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// Passes the file's text, empty if there is no file, through `edit`, and saves what comes back.
/// `edit` sees no byte-order mark and answers `None` to leave the file alone. Returns whether it changed.
pub fn rewrite(
    path: &Path,
    edit: impl FnOnce(&str) -> Result<Option<String>, String>,
) -> Result<bool, String> {
    let explain = |cause: String| {
        let path = path.display();
        format!("cannot change {path}: {cause}\nThe file is as it was. Fix it and try again.")
    };
    let saved = match fs::read_to_string(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
        other => other.map_err(|error| explain(error.to_string()))?,
    };
    let old = saved.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&saved);
    let Some(mut new) = edit(old).map_err(explain)? else {
        return Ok(false);
    };
    if old.contains("\r\n") {
        new = new.replace("\r\n", "\n").replace('\n', "\r\n");
    }
    new.insert_str(0, &saved[..saved.len() - old.len()]);
    files::replace(path, new.as_bytes()).map_err(|error| explain(error.to_string()))?;
    Ok(true)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_keeps_its_byte_order_mark_and_its_line_ends() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("settings.json");
        fs::write(&path, "\u{feff}one\r\n").unwrap();
        assert_eq!(
            rewrite(&path, |old| Ok(Some(format!("zero\n{old}")))),
            Ok(true)
        );
        assert!(rewrite(&path, |_| Err("it is odd".into())).is_err());
        assert_eq!(
            fs::read_to_string(&path).unwrap(),
            "\u{feff}zero\r\none\r\n"
        );
    }
}
