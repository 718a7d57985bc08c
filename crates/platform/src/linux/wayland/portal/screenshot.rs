//! The window in front, by the Screenshot portal.
//!
//! Its picture of the whole screen is never used: it shows other apps, and nothing tells where in it
//! the wanted window is.

use std::{ffi::OsStr, fs, os::unix::ffi::OsStrExt};

use super::{Options, Portal, failed, field, still_asking};
use crate::{Deadline, Result, RgbImage, linux::wayland::no_places};

const INTERFACE: &str = "org.freedesktop.portal.Screenshot";
const ACTIVE_WINDOW: u32 = 8;

pub(in crate::linux::wayland) async fn is_offered(portal: &Portal, deadline: &Deadline) -> bool {
    let targets = portal.number(INTERFACE, "AvailableTargets", deadline).await;
    targets.is_some_and(|targets| targets & ACTIVE_WINDOW != 0)
}

pub(in crate::linux::wayland) async fn active_window(
    portal: &Portal,
    deadline: &Deadline,
) -> Result<RgbImage> {
    if !is_offered(portal, deadline).await {
        return Err(no_places("a screenshot of one window"));
    }
    let options = Options::from([
        ("target", ACTIVE_WINDOW.into()),
        ("interactive", false.into()),
    ]);
    let asked = portal.request((INTERFACE, "Screenshot"), options, |it| ("", it));
    let mut results = deadline.run(asked).await.map_err(still_asking)??;
    let uri: String = field(&mut results, "uri").unwrap_or_default();
    let path = uri
        .strip_prefix("file://")
        .ok_or_else(|| failed("it named no file"))?;
    let path: Vec<u8> = percent_encoding::percent_decode_str(path).collect();
    let path = OsStr::from_bytes(&path);
    let image = image::open(path).map_err(failed)?.into_rgb8();
    // The desktop saved it for us, usually among the user's own pictures.
    let _ = fs::remove_file(path);
    Ok(image)
}
