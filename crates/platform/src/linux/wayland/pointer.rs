//! The virtual pointer.

use std::{thread, time::Duration};

use deskhand_tree::{Point, Rect};
use wayland_client::protocol::wl_pointer::{Axis, AxisSource, ButtonState};
use wayland_protocols_wlr::virtual_pointer::v1::client::{
    zwlr_virtual_pointer_manager_v1::ZwlrVirtualPointerManagerV1,
    zwlr_virtual_pointer_v1::ZwlrVirtualPointerV1,
};

use super::{
    link::{Link, now},
    sway::Scene,
};
use crate::{
    Button, Gesture, Result,
    linux::display::{DRAG_PAUSE, Job, drag_path, ends, off_screen, process},
};

const LEFT: u32 = 0x110;
const RIGHT: u32 = 0x111;

/// What libinput reports for one notch of an ordinary wheel.
const NOTCH: f64 = 15.0;

/// How long an app may take to start listening to a pointer that has just appeared.
const APP_WAIT: Duration = Duration::from_millis(300);

pub struct VirtualPointer(ZwlrVirtualPointerV1);

impl VirtualPointer {
    pub fn plug_in(link: &mut Link) -> Result<Self> {
        let manager: ZwlrVirtualPointerManagerV1 = link.bind()?;
        let device = manager.create_virtual_pointer(None, &link.handle(), ());
        link.round_trip()?;
        Ok(Self(device))
    }

    pub fn perform(
        &self,
        link: &mut Link,
        scene: &Scene,
        gesture: Gesture,
        job: &Job,
    ) -> Result<()> {
        let (start, end) = ends(gesture);
        let shown = |point: &Point| scene.outputs.iter().any(|(_, area)| area.contains(*point));
        if let Some(point) = [start, end].into_iter().find(|point| !shown(point)) {
            return Err(off_screen(point));
        }
        if let Some(view) = scene.view_at(start) {
            process::wait_until_idle(view.owned.pid, APP_WAIT, job, || link.round_trip())?;
        }
        job.check()?;
        self.move_to(start, scene.screen);
        link.round_trip()?;
        match gesture {
            Gesture::Click { button, count, .. } => (0..count).try_for_each(|_| {
                let button = if button == Button::Left { LEFT } else { RIGHT };
                job.sending()?;
                self.button(button, ButtonState::Pressed);
                self.button(button, ButtonState::Released);
                link.round_trip()
            }),
            Gesture::Wheel { right, down, .. } => {
                for (axis, notches) in [
                    (Axis::VerticalScroll, down),
                    (Axis::HorizontalScroll, right),
                ] {
                    for _ in 0..notches.unsigned_abs() {
                        job.sending()?;
                        let step = notches.signum();
                        self.0
                            .axis_discrete(now(), axis, NOTCH * f64::from(step), step);
                        self.0.axis_source(AxisSource::Wheel);
                        self.0.frame();
                        link.round_trip()?;
                    }
                }
                Ok(())
            }
            Gesture::Drag { from, to } => {
                job.sending()?;
                self.button(LEFT, ButtonState::Pressed);
                let dragged = drag_path(from, to).try_for_each(|point| {
                    job.check()?;
                    self.move_to(point, scene.screen);
                    link.round_trip()?;
                    thread::sleep(DRAG_PAUSE);
                    Ok(())
                });
                if dragged.is_err() {
                    // Dropping it where it was picked up does the least.
                    self.move_to(from, scene.screen);
                }
                self.button(LEFT, ButtonState::Released);
                link.round_trip().and(dragged)
            }
        }
    }

    /// Aims at the middle of the pixel, so that rounding cannot land on its neighbour.
    fn move_to(&self, point: Point, screen: Rect) {
        let halves = |pixels: i32| pixels.cast_unsigned() * 2;
        let (x, y) = (
            halves(point.x - screen.x) + 1,
            halves(point.y - screen.y) + 1,
        );
        self.0
            .motion_absolute(now(), x, y, halves(screen.width), halves(screen.height));
        self.0.frame();
    }

    fn button(&self, button: u32, state: ButtonState) {
        self.0.button(now(), button, state);
        self.0.frame();
    }
}
