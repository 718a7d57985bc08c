//! Waits for a window to repaint before it is captured.
//!
//! Without a compositor, a window shows the pixels of what covered it until its app has drawn there
//! again. For a window that we raised, the server's damage reports say when that is. For any other,
//! only the app's answer to a ping does.

use std::{
    mem, thread,
    time::{Duration, Instant},
};

use deskhand_tree::Rect;
use x11rb::{
    NONE,
    connection::Connection,
    protocol::{
        Event,
        damage::{self, ConnectionExt as _, ReportLevel},
        xfixes::{self, ConnectionExt as _, RegionWrapper},
        xproto::{
            BackingStore, ChangeWindowAttributesAux, ConnectionExt as _, EventMask, Rectangle,
            Window,
        },
    },
};

use super::server::{Server, ping_answers};
use crate::{
    HANG_TIME, Result,
    linux::display::{Job, process},
};

/// Toolkits draw at their next frame, shortly after they get the expose event.
const NEXT_FRAMES: Duration = Duration::from_millis(50);

/// Sets our pings apart from those of the input connection, which counts up from 1.
const PING: u32 = u32::MAX;

/// A window that was raised from under another.
pub struct Repaint {
    damage: damage::Damage,
    /// The area that the app has yet to draw, relative to the window's corner.
    undrawn: xfixes::Region,
    since: Instant,
}

impl Server {
    /// Starts tracking which covered parts of a window get repainted. Call it before raising the
    /// window.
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

    /// Whether we raised this window recently. Damage reports alone do not prove a repaint, since a
    /// window manager's animation counts as drawing.
    pub fn was_just_raised(&self, window: Window) -> bool {
        (self.repaints.get(&window)).is_some_and(|it| it.since.elapsed() < HANG_TIME * 5)
    }

    /// Waits for a raised window to repaint, and returns the areas of the screen where it has not.
    pub fn await_repaint(&self, window: Window, job: &Job) -> Result<Vec<Rect>> {
        let Some(repaint) = self.repaints.get(&window) else {
            return Ok(Vec::new());
        };
        let screen = self.geometry(self.root)?;
        let mut undrawn = Vec::new();
        job.until(HANG_TIME.saturating_sub(repaint.since.elapsed()), || {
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

    /// Gives the app time to draw. Returns false if it is hung, in which case its window may show
    /// another window's pixels.
    pub fn has_caught_up(&self, window: Window, job: &Job) -> Result<bool> {
        let pid = self.pid(window)?;
        let wait_for_drawing = || {
            pid.map_or(Ok(()), |pid| {
                process::wait_for_drawing(pid, job, || self.round_trip())
            })
        };
        if self.has_compositor()? || self.keeps_own_pixels(window)? {
            return wait_for_drawing().map(|()| true);
        }
        if self.supports_protocol(window, self.atoms._NET_WM_PING)? {
            if !self.answers_ping(window, job)? {
                return Ok(false);
            }
            thread::sleep(NEXT_FRAMES);
            return self.answers_ping(window, job);
        }
        wait_for_drawing()?;
        Ok(!pid.is_some_and(process::is_stopped))
    }

    fn answers_ping(&self, window: Window, job: &Job) -> Result<bool> {
        let listen = |events| {
            let options = ChangeWindowAttributesAux::new().event_mask(events);
            self.link.change_window_attributes(self.root, &options)
        };
        let ping = [self.atoms._NET_WM_PING, PING, window, 0, 0];
        listen(ping_answers())?;
        let answered = self.send_protocol_message(window, ping).and_then(|()| {
            job.until(HANG_TIME, || {
                let mut answered = false;
                while let Some(event) = self.link.poll_for_event()? {
                    answered |= matches!(event, Event::ClientMessage(it) if it.data.as_data32()[..3] == ping[..3]);
                }
                Ok(answered)
            })
        });
        listen(EventMask::NO_EVENT)?;
        self.link.flush()?;
        answered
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

    /// Whether the server stores this window's pixels off screen, so that its app need not repaint.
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
