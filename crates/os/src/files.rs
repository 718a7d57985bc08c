//! Reading and replacing files that users keep.

use std::{
    fs,
    io::{self, Read, Write},
    path::Path,
};

/// Reads a file of at most `limit` bytes.
pub fn read(file: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let (open, mut bytes) = (fs::File::open(file)?, Vec::new());
    if open.metadata()?.len() > limit
        || open.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit
    {
        return Err(io::Error::other(format!(
            "it is larger than the limit of {} MB",
            limit >> 20
        )));
    }
    Ok(bytes)
}

/// Replaces a file in one step, so that a crash or a full disk leaves the old one whole. It keeps
/// its permissions, and one that is a link into a repository stays so.
pub fn replace(file: &Path, bytes: &[u8]) -> io::Result<()> {
    let file = fs::canonicalize(file)
        .or_else(|_| fs::read_link(file).map(|missing| file.with_file_name(missing)))
        .unwrap_or_else(|_| file.to_owned());
    let folder = file.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    if let Ok(old) = fs::metadata(&file) {
        if old.permissions().readonly() {
            return Err(io::Error::other("it is read-only"));
        }
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    draft.persist(file)?;
    Ok(())
}

/// [`replace`], with an error that names the file.
pub fn save(file: &Path, bytes: &[u8]) -> io::Result<()> {
    replace(file, bytes)
        .map_err(|error| io::Error::other(format!("cannot write {}: {error}", file.display())))
}

/// Whether a name is that of a program on the `PATH`.
pub fn is_on_path(name: &str) -> bool {
    !name.contains('/') && which::which(name).is_ok()
}

/// Whether this absolute path is a file that the user may run.
pub fn is_executable(file: &Path) -> bool {
    which::which(file).is_ok()
}
