//! Turns the paths that a client gives into absolute ones, and says what is wrong with one.

use std::{
    env, fs,
    io::Read,
    path::{Component, Path, PathBuf},
};

use deskhand_desktop::{Caller, Code, Error, Result};
use deskhand_tree::{outline::mention, text::quote_start};
use url::Url;

use crate::{
    model::{
        dialog_folder::folders_shown,
        file_dialog::{FileDialog, Purpose, quote_path},
    },
    peer::Peer,
};

const MAX_PATH_BYTES: usize = 4096;
/// How many of a folder's entries an error names, and how many are compared for that.
const MAX_LISTED: usize = 8;
const MAX_COMPARED: usize = 5000;

/// Expands `~` and a `file:` address. A relative path starts in the caller's folder. An agent has not
/// chosen that folder, so for what is not in it, an agent's path starts at home.
pub(super) fn absolute(peer: &Peer, given: &str) -> Result<PathBuf> {
    if given.len() > MAX_PATH_BYTES || given.contains(char::is_control) {
        return Err(Error::invalid(format!(
            "a path has at most {MAX_PATH_BYTES} bytes, and no control character"
        )));
    }
    let home = || env::home_dir().ok_or_else(|| Error::failed("there is no home folder; set HOME"));
    let is_agent = matches!(peer.caller, Caller::Agent { .. });
    let path = match Url::parse(given) {
        Ok(url) if url.scheme() == "file" => url.to_file_path().map_err(|()| {
            Error::invalid(format!("{} is not a local file", quote_start(given, 200)))
        })?,
        _ if let Ok(rest) = Path::new(given).strip_prefix("~") => home()?.join(rest),
        _ if Path::new(given).is_absolute() => given.into(),
        _ => match peer.folder.as_ref().map(|folder| folder.join(given)) {
            Some(near) if !is_agent || near.exists() => near,
            _ => home()?.join(given),
        },
    };
    Ok(without_dots(&path))
}

/// The same for an answer to a file dialog. As a person's would, an agent's relative path starts in the
/// folder that the dialog shows, or else beside the app's `document`. A file to open may be elsewhere.
pub(super) fn for_dialog(
    peer: &Peer,
    given: &str,
    dialog: &FileDialog,
    document: Option<&Path>,
) -> Result<PathBuf> {
    let usual = absolute(peer, given)?;
    let is_relative =
        Path::new(given).is_relative() && !given.starts_with('~') && !given.starts_with("file:");
    if !is_relative || !matches!(peer.caller, Caller::Agent { .. }) {
        return Ok(usual);
    }
    let shown = folders_shown(dialog.target.node(), &env::home_dir().unwrap_or_default());
    let beside = document.and_then(Path::parent).map(Path::to_owned);
    let folder = shown.into_iter().chain(beside).find(|it| it.is_dir());
    match folder.map(|folder| without_dots(&folder.join(given))) {
        Some(path) if dialog.purpose == Purpose::Save || path.exists() => Ok(path),
        None if dialog.purpose == Purpose::Save => Err(Error::invalid(format!(
            "{} does not tell its folder, and is still open. Give the whole path, which may start with ~",
            mention(dialog.target.node())
        ))),
        _ => Ok(usual),
    }
}

/// Apps differ in what they make of `..` after a link, so they are given none.
fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        plain.push(part);
        if part == Component::ParentDir
            && let Ok(real) = fs::canonicalize(&plain)
        {
            plain = real;
        }
    }
    plain
}

/// Whether this is the file that holds the policy, by whatever link.
pub(super) fn is_our_settings(peer: &Peer, path: &Path) -> bool {
    let real = |path: &Path| {
        let in_real_folder = || {
            let folder = fs::canonicalize(path.parent()?).ok()?;
            Some(folder.join(path.file_name()?))
        };
        fs::canonicalize(path).ok().or_else(in_real_folder)
    };
    let own = peer.settings.as_deref().and_then(real);
    own.is_some() && own == real(path)
}

/// Up to `count` bytes from the start of a plain file. Reading a pipe or a device could block.
pub(super) fn first_bytes(path: &Path, count: u64) -> Option<Vec<u8>> {
    if !path.is_file() {
        return None;
    }
    let (file, mut start) = (fs::File::open(path).ok()?, Vec::new());
    file.take(count).read_to_end(&mut start).ok()?;
    Some(start)
}

/// The error for a path that leads nowhere. It names the likeliest entries of the last folder that exists.
pub(super) fn missing(path: &Path) -> Error {
    let mut message = format!("there is no file or folder {}", quote_path(path));
    let first_missing = path.ancestors().take_while(|it| !it.exists()).last();
    if let Some(absent) = first_missing
        && let (Some(folder), Some(name)) = (absent.parent(), absent.file_name())
    {
        let wanted = name.to_string_lossy().to_lowercase();
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        let names = entries.take(MAX_COMPARED).map(|it| it.file_name());
        let names = names.filter_map(|it| it.into_string().ok());
        let mut names = Vec::from_iter(names.filter(|it| !it.starts_with('.')));
        names.sort_by_cached_key(|it| {
            (strsim::levenshtein(&it.to_lowercase(), &wanted), it.clone())
        });
        let listed = Vec::from_iter(names.iter().take(MAX_LISTED).map(|it| quote_start(it, 80)));
        if !listed.is_empty() {
            message += &format!(". {} has {}", quote_path(folder), listed.join(", "));
        }
        if names.len() > MAX_LISTED {
            message += " and more";
        }
    }
    Error::new(Code::NotFound, message)
}
