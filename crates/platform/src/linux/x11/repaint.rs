//! Without a compositor, a raised window holds the pixels of what covered it until its app has
//! drawn there again. The server's damage reports tell when that is.

use std::{mem, time::Instant};

use deskhand_tree::Rect;
use x11rb::{
    NONE,
    connection::Connection,
    protocol::{
        damage::{self, ConnectionExt as _, ReportLevel},
        xfixes::{self, ConnectionExt as _, RegionWrapper},
        xproto::{BackingStore, ConnectionExt as _, Rectangle, Window},
    },
};

use super::server::Server;
use crate::{PATIENCE, Result, linux::display::Job};

/// A window that was raised from under another.
pub struct Repaint {
    damage: damage::Damage,
    /// What the app has yet to draw, from the window's corner.
    undrawn: xfixes::Region,
    since: Instant,
}

impl Server {
    /// Call before raising a window.
    pub fn watch_repaint(&mut self, window: Window) -> Result<()> {
        let covers = self.hidden_parts(window)?;
        if covers.is_empty() || self.keeps_own_pixels(window)? {
            return Ok(());
        }
        self.link.xfixes_query_version(2, 0)?.reply()?;
        self.link.damage_query_version(1, 1)?.reply()?;
        self.forget_repainted()?;
        let covered = from_corner(&covers, self.geometry(window)?);
        let link = &self.link;
        let undrawn = link.generate_id()?;
        link.xfixes_create_region(undrawn, &covered)?;
        let damage = match self.repaints.remove(&window) {
            Some(earlier) => {
                link.xfixes_union_region(earlier.undrawn, undrawn, undrawn)?;
                link.xfixes_destroy_region(earlier.undrawn)?;
                earlier.damage
            }
            None => {
                let damage = link.generate_id()?;
                link.damage_create(damage, window, ReportLevel::NON_EMPTY)?;
                damage
            }
        };
        let repaint = Repaint {
            damage,
            undrawn,
            since: Instant::now(),
        };
        self.repaints.insert(window, repaint);
        self.round_trip()
    }

    /// Waits for a raised window to draw itself. Gives the areas of the screen where it has not.
    pub fn await_repaint(&self, window: Window, job: &Job) -> Result<Vec<Rect>> {
        let Some(repaint) = self.repaints.get(&window) else {
            return Ok(Vec::new());
        };
        let screen = self.geometry(self.root)?;
        let mut undrawn = Vec::new();
        job.until(PATIENCE.saturating_sub(repaint.since.elapsed()), || {
            let whole = self.geometry(window)?;
            let shown = self.bounds(window)?.intersection(screen);
            let on_screen = |part: &Rectangle| {
                let (x, y) = (whole.x + i32::from(part.x), whole.y + i32::from(part.y));
                Rect::new(x, y, part.width.into(), part.height.into()).intersection(shown?)
            };
            let still_covered = from_corner(&self.hidden_parts(window)?, whole);
            let parts = self.undrawn(repaint, &still_covered)?;
            undrawn = parts.iter().filter_map(on_screen).collect();
            Ok(undrawn.is_empty())
        })?;
        Ok(undrawn)
    }

    fn undrawn(&self, repaint: &Repaint, except: &[Rectangle]) -> Result<Vec<Rectangle>> {
        let link = &self.link;
        // Nothing else reads this connection's events, so the reports would pile up.
        while link.poll_for_event()?.is_some() {}
        let owned = RegionWrapper::create_region(link, &[])?;
        let scratch = owned.region();
        let drawn = link.damage_subtract(repaint.damage, NONE, scratch)?;
        // The window has closed, though a new one may have its id.
        if drawn.check().is_err() {
            return Ok(Vec::new());
        }
        link.xfixes_subtract_region(repaint.undrawn, scratch, repaint.undrawn)?;
        link.xfixes_set_region(scratch, except)?;
        link.xfixes_subtract_region(repaint.undrawn, scratch, scratch)?;
        Ok(link.xfixes_fetch_region(scratch)?.reply()?.rectangles)
    }

    fn forget_repainted(&mut self) -> Result<()> {
        for (window, repaint) in mem::take(&mut self.repaints) {
            if self.undrawn(&repaint, &[])?.is_empty() {
                self.link.damage_destroy(repaint.damage)?.ignore_error();
                self.link.xfixes_destroy_region(repaint.undrawn)?;
            } else {
                self.repaints.insert(window, repaint);
            }
        }
        Ok(())
    }

    /// The server stores such a window apart from the screen, so its app need not draw again.
    fn keeps_own_pixels(&self, window: Window) -> Result<bool> {
        let attributes = self.link.get_window_attributes(window)?.reply()?;
        let depth = self.link.get_geometry(window)?.reply()?.depth;
        Ok(attributes.backing_store != BackingStore::NOT_USEFUL
            || depth != self.link.setup().roots[self.screen].root_depth)
    }
}

fn from_corner(areas: &[Rect], window: Rect) -> Vec<Rectangle> {
    let relative = |area: &Rect| Rectangle {
        x: (area.x - window.x) as i16,
        y: (area.y - window.y) as i16,
        width: area.width as u16,
        height: area.height as u16,
    };
    areas.iter().map(relative).collect()
}
