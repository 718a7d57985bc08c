//! A window's pixels.

use deskhand_tree::Rect;
use image::{Rgb, RgbaImage, buffer::ConvertBuffer, imageops};
use x11rb::{
    connection::Connection,
    protocol::xproto::{ConnectionExt as _, ImageFormat, ImageOrder, Window},
};

use super::{
    server::{Server, unless_gone},
    windows::Layer,
};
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
        self.add_popups(window, screenshot)
    }

    /// Paints in the app's open menus, whose pixels are in windows of their own. The picture grows
    /// to hold one that hangs out of the window.
    fn add_popups(&self, window: Window, mut screenshot: Screenshot) -> Result<Screenshot> {
        let (pid, screen) = (self.pid(window)?, self.geometry(self.root)?);
        let is_composited = self.has_compositor()?;
        let mut painted = Vec::new();
        for layer in self.layers_above(window)? {
            let Some(area) = layer.bounds.intersection(screen) else {
                continue;
            };
            if self.owner(&layer)? != (pid, true) {
                let hidden = painted.iter().filter_map(|popup| area.intersection(*popup));
                (hidden.filter(|_| !is_composited)).for_each(|part| blank(&mut screenshot, part));
                continue;
            }
            // A submenu can lie wholly beside the window, against its menu.
            let near = Rect::new(area.x - 8, area.y - 8, area.width + 16, area.height + 16);
            if near.intersection(screenshot.bounds).is_none() {
                continue;
            }
            let inside = Rect {
                x: area.x - layer.bounds.x,
                y: area.y - layer.bounds.y,
                ..area
            };
            // It may have closed meanwhile.
            let Ok((pixels, is_tooltip)) = self.popup_pixels(layer.window, inside) else {
                continue;
            };
            if !is_tooltip {
                screenshot = widened(screenshot, area);
            }
            let mut image: RgbaImage = screenshot.image.convert();
            let corner = screenshot.bounds;
            let (x, y) = (area.x - corner.x, area.y - corner.y);
            imageops::overlay(&mut image, &pixels, x.into(), y.into());
            screenshot.image = image.convert();
            painted.push(area);
        }
        Ok(screenshot)
    }

    /// Reads a pop-up's pixels, and whether it is a tool tip. `area` counts from outside its border.
    fn popup_pixels(&self, popup: Window, area: Rect) -> Result<(RgbaImage, bool)> {
        let kinds = self.property(popup, self.atoms._NET_WM_WINDOW_TYPE)?;
        let border = i32::from(self.link.get_geometry(popup)?.reply()?.border_width);
        let area = Rect {
            x: area.x - border,
            y: area.y - border,
            ..area
        };
        let is_tooltip = (kinds.numbers()?).contains(&self.atoms._NET_WM_WINDOW_TYPE_TOOLTIP);
        Ok((self.pixels_with_alpha(popup, area)?, is_tooltip))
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
        let (area, pid) = (self.bounds(window)?, self.pid(window)?);
        let mut covers = Vec::new();
        for layer in self.layers_above(window)? {
            let Some(bounds) = layer.bounds.intersection(area) else {
                continue;
            };
            let (owner, popup) = self.owner(&layer)?;
            let own = owner == pid;
            if !(own && popup) {
                covers.push(Cover {
                    bounds,
                    is_other_app: !own && !popup,
                });
            }
        }
        Ok(covers)
    }

    /// Lists the layers in front of a window, back to front.
    fn layers_above(&self, window: Window) -> Result<impl Iterator<Item = Layer>> {
        let frame = self.frame_of(window)?;
        let layers = self.layers()?.into_iter();
        Ok(layers.skip_while(move |it| it.window != frame).skip(1))
    }

    /// Finds a layer's process, and whether the layer is a pop-up.
    fn owner(&self, layer: &Layer) -> Result<(Option<u32>, bool)> {
        let client = unless_gone(self.client_in(layer.window))?.flatten();
        let pid = unless_gone(self.pid(client.unwrap_or(layer.window)))?.flatten();
        Ok((pid, layer.popup && client.is_none()))
    }

    pub fn pixels(&self, window: Window, area: Rect) -> Result<RgbImage> {
        let (bytes, _) = self.channels::<3>(window, area)?;
        let image = RgbImage::from_raw(area.width as u32, area.height as u32, bytes);
        Ok(image.unwrap_or_default())
    }

    fn pixels_with_alpha(&self, window: Window, area: Rect) -> Result<RgbaImage> {
        let (bytes, depth) = self.channels::<4>(window, area)?;
        let image = RgbaImage::from_raw(area.width as u32, area.height as u32, bytes);
        let mut image = image.unwrap_or_default();
        if depth < 32 {
            image.pixels_mut().for_each(|pixel| pixel[3] = u8::MAX);
        }
        Ok(image)
    }

    /// Reads the first `N` of each pixel's red, green, blue and alpha, and the window's depth.
    fn channels<const N: usize>(&self, window: Window, area: Rect) -> Result<(Vec<u8>, u8)> {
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
        let order = match self.link.setup().image_byte_order {
            ImageOrder::LSB_FIRST => [2, 1, 0, 3],
            _ => [1, 2, 3, 0],
        };
        let mut bytes = Vec::with_capacity(reply.data.len() / 4 * N);
        for pixel in reply.data.chunks_exact(4) {
            let all = [
                pixel[order[0]],
                pixel[order[1]],
                pixel[order[2]],
                pixel[order[3]],
            ];
            bytes.extend_from_slice(&all[..N]);
        }
        Ok((bytes, reply.depth))
    }
}

/// Enlarges a screenshot to hold an area, with grey in what is added.
fn widened(screenshot: Screenshot, area: Rect) -> Screenshot {
    let old = screenshot.bounds;
    if old.intersection(area) == Some(area) {
        return screenshot;
    }
    let (x, y) = (old.x.min(area.x), old.y.min(area.y));
    let (right, bottom) = (
        old.right().max(area.right()),
        old.bottom().max(area.bottom()),
    );
    let bounds = Rect::new(x, y, right - x, bottom - y);
    let mut image = RgbImage::from_pixel(bounds.width as u32, bounds.height as u32, Rgb([128; 3]));
    imageops::replace(
        &mut image,
        &screenshot.image,
        (old.x - x).into(),
        (old.y - y).into(),
    );
    Screenshot { image, bounds }
}
