//! Takes screenshots and recognises text, and works out the position of each.

use async_trait::async_trait;
use deskhand_tree::Rect;

use super::{
    Mac, MacBackend,
    system::{Permission, Surface, TextLine},
};
use crate::{
    Capture, Deadline, Error, ErrorKind, Finding, Phrase, Result, RgbImage, Screenshot, WindowId,
};

#[async_trait]
impl Capture for MacBackend {
    async fn screenshot(&self, window: WindowId, deadline: &Deadline) -> Result<Screenshot> {
        let surfaces = self.reading(deadline, move |mac, _| {
            mac.require_screen()?;
            let surfaces = mac.system.surfaces();
            // Without the permission a capture may succeed and show only the wallpaper.
            if !mac.may_record(&surfaces) {
                return Err(mac.permission_error(Permission::ScreenRecording));
            } else if surfaces.iter().any(|surface| surface.id == window) {
                return Ok(surfaces);
            }
            Err(match mac.find_window(window) {
                Some(_) => Error::unsupported("the window is minimised or hidden"),
                None => Error::new(ErrorKind::Gone, "the window no longer exists"),
            })
        });
        let surfaces = surfaces.await?;
        let image = self.0.system.capture(window, deadline).await?;
        let bounds = shown_area(&image, window, &surfaces);
        Ok(Screenshot { image, bounds })
    }

    async fn recognize(&self, image: &RgbImage, deadline: &Deadline) -> Result<Vec<Phrase>> {
        let (image, size) = (image.clone(), image.dimensions());
        let lines = self.reading(deadline, move |mac, _| mac.system.recognize(&image));
        Ok(phrases(lines.await?, size))
    }
}

impl Mac {
    /// Whether Screen Recording is granted. macOS caches a refusal for the life of the process, but
    /// shows other apps' titles as soon as it is granted.
    fn may_record(&self, surfaces: &[Surface]) -> bool {
        let is_titled =
            |s: &Surface| s.layer == 0 && !s.title.is_empty() && s.pid != std::process::id();
        self.system.is_granted(Permission::ScreenRecording) || surfaces.iter().any(is_titled)
    }
}

impl MacBackend {
    pub(super) async fn diagnose_capture(&self, deadline: &Deadline) -> [Finding; 2] {
        let surfaces = self.0.system.surfaces();
        let screenshots = match surfaces.iter().find(|surface| surface.layer == 0) {
            _ if !self.0.may_record(&surfaces) => {
                (self.0).failed_finding("screenshots", Permission::ScreenRecording)
            }
            None => Finding::passed("screenshots", "permitted; there is no window to try"),
            Some(window) => match self.screenshot(window.id, deadline).await {
                Ok(_) => Finding::passed("screenshots", "a window was captured"),
                Err(error) => Finding::failed("screenshots", error.message, "Run doctor again"),
            },
        };
        let ocr = match self.recognize(&RgbImage::new(64, 64), deadline).await {
            Ok(_) => Finding::passed("ocr", "Vision"),
            Err(error) => Finding::failed("ocr", error.message, "Run doctor again"),
        };
        [screenshots.optional(), ocr.optional()]
    }
}

/// Works out which area of the screen a capture shows. It includes the window's sheets and
/// popovers, which may extend past the window, so the candidate that best fits the image's size is
/// chosen.
fn shown_area(image: &RgbImage, window: WindowId, surfaces: &[Surface]) -> Rect {
    let Some(depth) = surfaces.iter().position(|surface| surface.id == window) else {
        return Rect::default();
    };
    let Surface { pid, bounds, .. } = surfaces[depth];
    let attached = surfaces[..depth].iter().filter(|s| s.pid == pid);
    let mut areas = vec![bounds];
    for surface in attached.filter(|s| s.bounds.intersection(bounds).is_some()) {
        let all = areas.iter().copied().fold(surface.bounds, union);
        areas.extend([union(bounds, surface.bounds), all]);
    }
    let size_error = |area: &Rect| {
        let scale = (f64::from(image.width()) / f64::from(area.width)).round();
        let off = |pixels: u32, points: i32| (f64::from(pixels) - f64::from(points) * scale).abs();
        (off(image.width(), area.width) + off(image.height(), area.height)) as u64
    };
    areas.into_iter().min_by_key(size_error).unwrap_or(bounds)
}

fn union(a: Rect, b: Rect) -> Rect {
    let (x, y) = (a.x.min(b.x), a.y.min(b.y));
    let (right, bottom) = (a.right().max(b.right()), a.bottom().max(b.bottom()));
    Rect::new(x, y, right.saturating_sub(x), bottom.saturating_sub(y))
}

/// Converts recognised lines to pixels from the top left, in reading order.
fn phrases(lines: Vec<TextLine>, (width, height): (u32, u32)) -> Vec<Phrase> {
    let pixels = |fraction: f64, whole: u32| (fraction * f64::from(whole)).round() as i32;
    let place = |line: TextLine| Phrase {
        bounds: Rect::new(
            pixels(line.x, width),
            pixels(1.0 - line.y - line.height, height),
            pixels(line.width, width),
            pixels(line.height, height),
        ),
        text: line.text,
    };
    let mut phrases: Vec<Phrase> = lines.into_iter().map(place).collect();
    phrases.sort_by_key(|phrase| phrase.bounds.center().y);
    for row in phrases.chunk_by_mut(|above, below| below.bounds.y < above.bounds.center().y) {
        row.sort_by_key(|phrase| phrase.bounds.x);
    }
    phrases
}
