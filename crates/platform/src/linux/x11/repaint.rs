//! Without a compositor, a raised window holds the pixels of what covered it until its app has
//! drawn there again. The server's damage reports tell when that is.

use std::time::Instant;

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

/// The window that was last raised from under another.
pub struct Repaint {
    window: Window,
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
        if let Some(last) = self.repaint.take() {
            self.link.damage_destroy(last.damage)?;
            self.link.xfixes_destroy_region(last.undrawn)?;
        }
        self.drop_reports()?;
        let (damage, undrawn) = (self.link.generate_id()?, self.link.generate_id()?);
        let whole = self.geometry(window)?;
        (self.link).xfixes_create_region(undrawn, &from_corner(&covers, whole))?;
        (self
            .link
            .damage_create(damage, window, ReportLevel::NON_EMPTY)?)
        .check()?;
        self.repaint = Some(Repaint {
            window,
            damage,
            undrawn,
            since: Instant::now(),
        });
        Ok(())
    }

    /// Waits for a raised window to draw itself. Gives the areas of the screen where it has not.
    pub fn await_repaint(&self, window: Window, job: &Job) -> Result<Vec<Rect>> {
        let Some(repaint) = self.repaint.as_ref().filter(|it| it.window == window) else {
            return Ok(Vec::new());
        };
        let mut undrawn = Vec::new();
        job.until(PATIENCE.saturating_sub(repaint.since.elapsed()), || {
            undrawn = self.undrawn(repaint)?;
            Ok(undrawn.is_empty())
        })?;
        self.drop_reports()?;
        Ok(undrawn)
    }

    fn undrawn(&self, repaint: &Repaint) -> Result<Vec<Rect>> {
        let link = &self.link;
        let whole = self.geometry(repaint.window)?;
        let still_covered = from_corner(&self.hidden_parts(repaint.window)?, whole);
        let owned = RegionWrapper::create_region(link, &[])?;
        let scratch = owned.region();
        link.damage_subtract(repaint.damage, NONE, scratch)?;
        link.xfixes_subtract_region(repaint.undrawn, scratch, repaint.undrawn)?;
        link.xfixes_set_region(scratch, &still_covered)?;
        link.xfixes_subtract_region(repaint.undrawn, scratch, scratch)?;
        let parts = link.xfixes_fetch_region(scratch)?.reply()?;
        let shown = (self.bounds(repaint.window)?).intersection(self.geometry(self.root)?);
        let on_screen = |part: &Rectangle| {
            let (x, y) = (whole.x + i32::from(part.x), whole.y + i32::from(part.y));
            Rect::new(x, y, part.width.into(), part.height.into()).intersection(shown?)
        };
        Ok(parts.rectangles.iter().filter_map(on_screen).collect())
    }

    /// The server stores such a window apart from the screen, so its app need not draw again.
    fn keeps_own_pixels(&self, window: Window) -> Result<bool> {
        let attributes = self.link.get_window_attributes(window)?.reply()?;
        let depth = self.link.get_geometry(window)?.reply()?.depth;
        Ok(attributes.backing_store != BackingStore::NOT_USEFUL
            || depth != self.link.setup().roots[self.screen].root_depth)
    }

    /// Nothing else reads this connection's events, so they would pile up.
    fn drop_reports(&self) -> Result<()> {
        while self.link.poll_for_event()?.is_some() {}
        Ok(())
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
