//! Pixels by the Screenshot portal.

use std::{ffi::OsStr, fs, os::unix::ffi::OsStrExt, sync::Arc};

use deskhand_tree::Rect;

use super::{Options, Portal, REMEDY, explain_consent_timeout, failed, field};
use crate::{
    Deadline, Error, Result, RgbImage,
    linux::wayland::{no_window_positions, positions::rescale},
};

pub const INTERFACE: &str = "org.freedesktop.portal.Screenshot";

const ACTIVE_WINDOW: u32 = 8;

/// Captures the active window, which only the newest portals can do.
pub async fn active_window(portal: &Arc<Portal>, deadline: &Deadline) -> Result<RgbImage> {
    let targets = portal.number(INTERFACE, "AvailableTargets", deadline).await;
    if targets.is_none_or(|targets| targets & ACTIVE_WINDOW == 0) {
        return Err(Error::unavailable(no_window_positions(
            "a screenshot of this window",
        )));
    }
    take(
        portal,
        Options::from([("target", ACTIVE_WINDOW.into())]),
        deadline,
    )
    .await
}

/// Captures an area of the only screen.
pub async fn area(
    portal: &Arc<Portal>,
    area: Rect,
    screen: Rect,
    deadline: &Deadline,
) -> Result<RgbImage> {
    if !portal.offers(INTERFACE, deadline).await {
        return Err(Error::unavailable(format!(
            "this Wayland desktop has no Screenshot portal; {REMEDY}"
        )));
    }
    let whole = take(portal, Options::new(), deadline).await?;
    let area = rescale(area, f64::from(whole.width()) / f64::from(screen.width));
    let [x, y, width, height] = [area.x, area.y, area.width, area.height].map(i32::unsigned_abs);
    Ok(image::imageops::crop_imm(&whole, x, y, width, height).to_image())
}

async fn take(
    portal: &Arc<Portal>,
    options: Options<'static>,
    deadline: &Deadline,
) -> Result<RgbImage> {
    // The task outlives the deadline, since a late consent still creates a file that must be
    // removed.
    let taking = tokio::spawn(take_and_remove(portal.clone(), options));
    let taken = deadline
        .run(taking)
        .await
        .map_err(explain_consent_timeout)?;
    taken.map_err(failed)?
}

async fn take_and_remove(portal: Arc<Portal>, options: Options<'static>) -> Result<RgbImage> {
    let asked = portal.request((INTERFACE, "Screenshot"), options, |it| ("", it));
    let mut results = asked.await?;
    let uri: String = field(&mut results, "uri").unwrap_or_default();
    let path = uri
        .strip_prefix("file://")
        .ok_or_else(|| failed("it named no file"))?;
    let path: Vec<u8> = percent_encoding::percent_decode_str(path).collect();
    let path = OsStr::from_bytes(&path);
    let image = image::open(path);
    // The desktop saved it for us, usually among the user's own pictures.
    let _ = fs::remove_file(path);
    Ok(image.map_err(failed)?.into_rgb8())
}
