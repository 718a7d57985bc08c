//! A window's pixels.

use deskhand_tree::Rect;
use x11rb::{
    connection::Connection,
    protocol::xproto::{ConnectionExt as _, ImageFormat, ImageOrder, Window},
};

use super::server::{Server, unless_gone};
use crate::{
    Error, ErrorKind, Result, RgbImage, Screenshot,
    linux::display::{Job, blank},
};

/// Something that lies over a window.
struct Cover {
    bounds: Rect,
    /// It is another app's ordinary window, so raising ours would help.
    is_other_app: bool,
}

impl Server {
    pub fn screenshot(&self, window: Window, job: &Job) -> Result<Screenshot> {
        if !self.is_viewable(window)? {
            return Err(Error::unsupported(
                "the window is minimised or on another workspace",
            ));
        }
        let whole = self.geometry(window)?;
        let bounds = (self.bounds(window)?.intersection(self.geometry(self.root)?))
            .ok_or_else(|| Error::failed("the window is off the screen; move it back first"))?;
        let before = self.hidden_parts(window)?;
        if !before.is_empty()
            && self.is_covered_by_other_app(window)?
            && self.pid_in_front()? != self.pid(window)?
        {
            return Err(Error::unsupported("another window covers this one"));
        }
        let just_raised = self.was_just_raised(window);
        let mut undrawn = self.await_repaint(window, job)?;
        if !self.has_caught_up(window, job)? {
            if undrawn.is_empty() && !just_raised {
                return Err(Error::new(
                    ErrorKind::Unresponsive,
                    "the app is hung, so its window may hold the pixels of others; wait for it",
                ));
            }
            // A window that was just raised is blanked in the screenshot until its app draws.
            undrawn.push(bounds);
        }
        // The app may have moved or resized the window meanwhile.
        if self.geometry(window)? != whole {
            return job.check().and_then(|()| self.screenshot(window, job));
        }
        let inside = Rect {
            x: bounds.x - whole.x,
            y: bounds.y - whole.y,
            ..bounds
        };
        let image = self.pixels(window, inside)?;
        let mut screenshot = Screenshot { image, bounds };
        for foreign in [undrawn, before, self.hidden_parts(window)?].concat() {
            blank(&mut screenshot, foreign);
        }
        Ok(screenshot)
    }

    /// Lists the areas where a window shows another's pixels. With a compositor there are none.
    pub fn hidden_parts(&self, window: Window) -> Result<Vec<Rect>> {
        if self.has_compositor()? {
            return Ok(Vec::new());
        }
        if !self.is_viewable(window)? {
            return Ok(vec![self.bounds(window)?]);
        }
        Ok(self.covers(window)?.iter().map(|it| it.bounds).collect())
    }

    pub fn has_compositor(&self) -> Result<bool> {
        let compositor = self.atom(&format!("_NET_WM_CM_S{}", self.screen))?;
        Ok(self.link.get_selection_owner(compositor)?.reply()?.owner != x11rb::NONE)
    }

    fn pid_in_front(&self) -> Result<Option<u32>> {
        self.active_window()?
            .map_or(Ok(None), |window| self.pid(window))
    }

    pub fn is_covered_by_other_app(&self, window: Window) -> Result<bool> {
        Ok(self.covers(window)?.iter().any(|cover| cover.is_other_app))
    }

    /// Lists what covers a window. The app's own menus and tool tips are left out, since they
    /// belong in its screenshot.
    fn covers(&self, window: Window) -> Result<Vec<Cover>> {
        let mut frame = window;
        loop {
            let parent = self.link.query_tree(frame)?.reply()?.parent;
            if parent == self.root || parent == x11rb::NONE {
                break;
            }
            frame = parent;
        }
        let (area, pid) = (self.bounds(window)?, self.pid(window)?);
        let above = self
            .layers()?
            .into_iter()
            .skip_while(|it| it.window != frame)
            .skip(1);
        let mut covers = Vec::new();
        for layer in above {
            let Some(bounds) = layer.bounds.intersection(area) else {
                continue;
            };
            let client = unless_gone(self.client_in(layer.window))?.flatten();
            let own = unless_gone(self.pid(client.unwrap_or(layer.window)))? == Some(pid);
            let popup = layer.popup && client.is_none();
            if !(own && popup) {
                covers.push(Cover {
                    bounds,
                    is_other_app: !own && !popup,
                });
            }
        }
        Ok(covers)
    }

    pub fn pixels(&self, window: Window, area: Rect) -> Result<RgbImage> {
        let (x, y) = (area.x as i16, area.y as i16);
        let (width, height) = (area.width as u16, area.height as u16);
        let asked = self
            .link
            .get_image(ImageFormat::Z_PIXMAP, window, x, y, width, height, !0);
        let reply = asked?.reply()?;
        let unusual = || {
            Error::failed(format!(
                "a window of {} bits a pixel cannot be read",
                reply.depth
            ))
        };
        if !matches!(reply.depth, 24 | 32)
            || reply.data.len() != usize::from(width) * usize::from(height) * 4
        {
            return Err(unusual());
        }
        let [red, green, blue] = match self.link.setup().image_byte_order {
            ImageOrder::LSB_FIRST => [2, 1, 0],
            _ => [1, 2, 3],
        };
        let mut rgb = Vec::with_capacity(reply.data.len() / 4 * 3);
        for pixel in reply.data.chunks_exact(4) {
            rgb.extend_from_slice(&[pixel[red], pixel[green], pixel[blue]]);
        }
        RgbImage::from_raw(width.into(), height.into(), rgb).ok_or_else(unusual)
    }
}
