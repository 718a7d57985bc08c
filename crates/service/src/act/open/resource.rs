//! Tells whether `open` was given a file or an address, and whether opening that could run code.

use std::{fs, path::Path};

use deskhand_desktop::{Error, Result};
use deskhand_os::files::is_executable;
use deskhand_platform::Resource;
use url::Url;

use crate::{act::paths, peer::Peer};

const MAX_ADDRESS_BYTES: usize = 32 << 10;

/// Programs, scripts, launchers and installers, and files that point to any of them.
const CODE_EXTENSIONS: &str = "sh bash zsh ksh csh fish command tool terminal py pyw pyc pyz pl rb php lua tcl \
    js mjs vbs ps1 bat cmd com exe msi scr lnk jar jnlp class desktop app appimage run bin deb rpm snap apk \
    flatpak flatpakref flatpakrepo pkg mpkg dmg scpt scptd applescript workflow action shortcut prefpane saver \
    mobileconfig webloc inetloc fileloc url xpi crx oxt vsix";

/// How scripts, launchers, and the programs of Linux, macOS and Windows begin.
const CODE_STARTS: [&[u8]; 6] = [
    b"#!",
    b"[Desktop Entry]",
    b"\x7fELF",
    b"\xcf\xfa\xed\xfe",
    b"\xca\xfe\xba\xbe",
    b"MZ\x90",
];

/// The address that a text is, if it is one. A web address may lack its scheme where that is plain.
pub(super) fn address(peer: &Peer, text: &str) -> Result<Option<Resource>> {
    let host = text.split(['/', '?']).next().unwrap_or_default();
    let has_port = (host.rsplit_once(':')).is_some_and(|(name, port)| {
        (name == "localhost" || name.contains('.')) && port.parse::<u16>().is_ok()
    });
    let parsed = match text {
        _ if has_port => Url::parse(&format!("http://{text}")),
        _ if text.starts_with("www.") => Url::parse(&format!("https://{text}")),
        // The colon is in a name, as in "Notes: March.txt".
        _ if host.contains(": ") && !text.starts_with("mailto:") => return Ok(None),
        _ => Url::parse(text),
    };
    let Ok(url) = parsed else {
        return Ok(None);
    };
    if text.len() > MAX_ADDRESS_BYTES {
        let message = format!("an address has at most {MAX_ADDRESS_BYTES} bytes");
        return Err(Error::invalid(message));
    }
    if url.scheme() == "file" {
        let mut local = file(&paths::absolute(peer, text)?)?;
        if url.query().or(url.fragment()).is_some() {
            local.text = url.into();
        }
        return Ok(Some(local));
    }
    let is_file = paths::absolute(peer, text).is_ok_and(|path| path.exists());
    Ok((!is_file).then(|| Resource {
        text: url.into(),
        file: None,
    }))
}

pub(super) fn file(path: &Path) -> Result<Resource> {
    if !path.exists() {
        return Err(paths::missing(path));
    }
    Ok(Resource {
        text: path.to_string_lossy().into_owned(),
        file: Some(path.to_owned()),
    })
}

/// Whether it is started, and not opened. Some disks mark every document as executable.
pub(super) fn is_program(path: &Path) -> bool {
    let is_bundle = path.is_dir() && path.extension().is_some_and(|it| it == "app");
    let is_launcher = path.extension().is_some_and(|it| it == "desktop");
    let is_code = || path.extension().is_none() || has_code_extension(path) || starts_as_code(path);
    is_bundle || is_executable(path) && !is_launcher && is_code()
}

/// Whether it is anything but a plain document, folder, page or mail.
pub(super) fn may_run_code(resource: &Resource) -> bool {
    match &resource.file {
        Some(path) => {
            let Ok(real) = fs::canonicalize(path) else {
                return true;
            };
            has_code_extension(path)
                || has_code_extension(&real)
                || is_executable(&real)
                || starts_as_code(&real)
        }
        None => !Url::parse(&resource.text).is_ok_and(|url| is_plain(&url)),
    }
}

fn is_plain(url: &Url) -> bool {
    // Some mail programs take a file to attach from the address.
    let is_usual = |key: &str| ["to", "cc", "bcc", "subject", "body"].contains(&key);
    match url.scheme() {
        "http" | "https" => true,
        "mailto" => (url.query_pairs()).all(|(key, _)| is_usual(&key.to_lowercase())),
        _ => url.as_str() == "about:blank",
    }
}

fn has_code_extension(path: &Path) -> bool {
    let own = path.extension().unwrap_or_default();
    (CODE_EXTENSIONS.split_whitespace()).any(|it| own.eq_ignore_ascii_case(it))
}

fn starts_as_code(path: &Path) -> bool {
    let start = paths::first_bytes(path, 32).unwrap_or_default();
    (CODE_STARTS.iter()).any(|it| start.trim_ascii_start().starts_with(it))
}
