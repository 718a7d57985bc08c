//! Which app the user has chosen for a kind of file or address. GLib's `gio` tool knows the rules.

use std::{ffi::OsStr, process::Stdio};

use tokio::process::Command;

use crate::{Deadline, Error, Resource, Result};

/// The desktop id of the app that opens it, if there is one.
pub async fn id_for(resource: &Resource, deadline: &Deadline) -> Result<Option<String>> {
    let kind = match &resource.file {
        Some(file) => {
            let query = ["info", "-a", "standard::content-type"].map(OsStr::new);
            let listing = gio(&[&query[..], &[file.as_os_str()]].concat(), deadline).await?;
            content_type(&listing).map(str::to_owned)
        }
        None => Some(format!("x-scheme-handler/{}", resource.scheme())),
    };
    let Some(kind) = kind else {
        return Ok(None);
    };
    let listing = gio(&["mime", &kind].map(OsStr::new), deadline).await?;
    Ok(default_id(&listing).map(str::to_owned))
}

async fn gio(arguments: &[&OsStr], deadline: &Deadline) -> Result<String> {
    let mut command = Command::new("gio");
    command.args(arguments).stdin(Stdio::null());
    let output = deadline.run(command.kill_on_drop(true).output()).await?;
    let output = output.map_err(|error| {
        Error::failed(format!(
            "the default app is not known, since gio did not run ({error}). Name an app with --with"
        ))
    })?;
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

fn content_type(listing: &str) -> Option<&str> {
    let mut lines = listing.lines().rev();
    lines.find_map(|line| line.trim().strip_prefix("standard::content-type: "))
}

/// In any language, the first line ends with the default app if there is one.
fn default_id(listing: &str) -> Option<&str> {
    let line = listing.lines().next()?.strip_suffix(".desktop")?;
    Some(line.rsplit([':', '：']).next()?.trim())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_first_line_names_the_default() {
        let listing = "Standard für »text/plain«: org.x.Ed.desktop\nAndere:\n\tb.desktop\n";
        assert_eq!(default_id(listing), Some("org.x.Ed"));
        assert_eq!(default_id("No default for “a/b”\n\tb.desktop\n"), None);
    }
}
