//! Performs gestures on the virtual pointer or the portal's, and implements the virtual one.

use std::{thread, time::Duration};

use deskhand_tree::{Point, Rect};
use wayland_client::protocol::wl_pointer::{Axis, AxisSource, ButtonState};
use wayland_protocols_wlr::virtual_pointer::v1::client::{
    zwlr_virtual_pointer_manager_v1::ZwlrVirtualPointerManagerV1,
    zwlr_virtual_pointer_v1::ZwlrVirtualPointerV1,
};

use super::link::{Link, now};
use crate::{
    Button, Error, ErrorKind, Gesture, Result,
    linux::display::{DRAG_PAUSE, Job, drag_path, hover_path, process},
};

const LEFT: u32 = 0x110;
const RIGHT: u32 = 0x111;

/// What libinput reports for one notch of an ordinary wheel.
const NOTCH: f64 = 15.0;

/// How long an app may take to start listening to a pointer that has just appeared.
const APP_WAIT: Duration = Duration::from_millis(300);

/// How long a move may take to wake the app that gets it.
const WAKE_WAIT: Duration = Duration::from_millis(150);

/// How many moves in a row must wake the app. It also wakes by itself, but seldom that often.
const WAKES_NEEDED: usize = 4;
const MISSES_ALLOWED: usize = 3;

/// A pointer device. Each call returns once the compositor has handled it.
pub trait Pointer {
    /// Moves to a position given as fractions of the screen's width and height.
    fn move_to(&mut self, x: f64, y: f64) -> Result<()>;

    /// Presses or releases the button with this evdev code.
    fn button(&mut self, button: u32, pressed: bool) -> Result<()>;

    fn notch(&mut self, axis: Axis, step: i32) -> Result<()>;
}

/// The screen and the window that a gesture is for.
pub struct GestureTarget {
    /// The bounding box of all outputs.
    pub screen: Rect,
    pub recipient: Option<Recipient>,
}

/// The window under the gesture's start.
#[derive(Clone, Copy)]
pub struct Recipient {
    pub pid: u32,
    /// The process that the compositor sends the window's events to.
    pub listener: Option<u32>,
    pub bounds: Rect,
}

impl GestureTarget {
    /// Takes the pointer to the start of a gesture, and sees that it reaches the app there.
    pub fn approach(&self, pointer: &mut dyn Pointer, gesture: Gesture, job: &Job) -> Result<()> {
        let (start, _) = gesture.ends();
        job.check()?;
        // XWayland wrongly adds the move that enters a window to the pointer's final position. Only
        // a second move corrects that, and compositors drop a move of zero length, so the two
        // differ by part of a pixel.
        self.move_within_pixel(pointer, start, 0.25)?;
        self.move_to(pointer, start)?;
        if let Some(recipient) = self.recipient {
            process::wait_until_idle(recipient.pid, APP_WAIT, job, || {
                self.move_to(pointer, start)
            })?;
            self.check_reaches(pointer, recipient, start, job)?;
        }
        // No compositor tells where a menu is, so any click may be in one.
        if matches!(gesture, Gesture::Click { .. } | Gesture::Hover { .. }) {
            let area = self.recipient.map_or(self.screen, |it| it.bounds);
            hover_path(start, area).try_for_each(|point| self.move_to(pointer, point))?;
        }
        Ok(())
    }

    /// Performs a gesture after [`approach`](Self::approach). The caller holds its modifiers.
    pub fn perform(&self, pointer: &mut dyn Pointer, gesture: Gesture, job: &Job) -> Result<()> {
        match gesture {
            Gesture::Hover { .. } => Ok(()),
            Gesture::Click { button, count, .. } => (0..count).try_for_each(|_| {
                let button = if button == Button::Left { LEFT } else { RIGHT };
                job.sending()?;
                pointer
                    .button(button, true)
                    .and(pointer.button(button, false))
            }),
            Gesture::Wheel { right, down, .. } => {
                for (axis, notches) in [
                    (Axis::VerticalScroll, down),
                    (Axis::HorizontalScroll, right),
                ] {
                    for _ in 0..notches.unsigned_abs() {
                        job.sending()?;
                        pointer.notch(axis, notches.signum())?;
                    }
                }
                Ok(())
            }
            Gesture::Drag { from, to, .. } => {
                job.sending()?;
                pointer.button(LEFT, true)?;
                let dragged = drag_path(from, to).try_for_each(|point| {
                    job.check()?;
                    self.move_to(pointer, point)?;
                    thread::sleep(DRAG_PAUSE);
                    Ok(())
                });
                if dragged.is_err() {
                    // Dropping it where it was picked up is least likely to change anything.
                    let _ = self.move_to(pointer, from);
                }
                dragged.and(pointer.button(LEFT, false))
            }
        }
    }

    /// Fails with `Covered` if the pointer does not reach the app. No compositor reports where its
    /// panels and notifications are. But a move over a window wakes its app, so an app that sleeps
    /// through the moves would not get the click either.
    fn check_reaches(
        &self,
        pointer: &mut dyn Pointer,
        Recipient {
            listener, bounds, ..
        }: Recipient,
        at: Point,
        job: &Job,
    ) -> Result<()> {
        // The app gets no moves over a title bar that the compositor draws.
        let Some(listener) = listener.filter(|_| bounds.contains(at)) else {
            return Ok(());
        };
        let beside = Point {
            x: at.x + if at.x < bounds.center().x { 1 } else { -1 },
            ..at
        };
        let (mut wakes, mut misses) = (0, 0);
        for point in [beside, at].into_iter().cycle() {
            match process::is_woken_by(listener, WAKE_WAIT, job, || self.move_to(pointer, point))? {
                true => wakes += 1,
                false => (wakes, misses) = (0, misses + 1),
            }
            if wakes == WAKES_NEEDED {
                return self.move_to(pointer, at);
            } else if misses > MISSES_ALLOWED {
                break;
            }
        }
        Err(Error::new(
            ErrorKind::Covered,
            format!(
                "the pointer does not reach the app at {at}: a panel, a notification or another \
                 window lies over it. Nothing was sent; wait for that to go, or use refs or keys"
            ),
        ))
    }

    /// Moves to the middle of a pixel, so that rounding cannot land on its neighbour.
    fn move_to(&self, pointer: &mut dyn Pointer, point: Point) -> Result<()> {
        self.move_within_pixel(pointer, point, 0.5)
    }

    fn move_within_pixel(
        &self,
        pointer: &mut dyn Pointer,
        point: Point,
        of_pixel: f64,
    ) -> Result<()> {
        let part = |offset: i32, length: i32| (f64::from(offset) + of_pixel) / f64::from(length);
        let Rect {
            x,
            y,
            width,
            height,
        } = self.screen;
        pointer.move_to(part(point.x - x, width), part(point.y - y, height))
    }
}

pub struct VirtualPointer(ZwlrVirtualPointerV1);

impl VirtualPointer {
    pub fn plug_in(link: &mut Link) -> Result<Self> {
        let manager: ZwlrVirtualPointerManagerV1 = link.bind()?;
        let device = manager.create_virtual_pointer(None, &link.handle(), ());
        link.round_trip()?;
        Ok(Self(device))
    }

    fn send(&self, link: &mut Link, events: impl FnOnce(&ZwlrVirtualPointerV1)) -> Result<()> {
        events(&self.0);
        self.0.frame();
        link.round_trip()
    }
}

impl Pointer for (&VirtualPointer, &mut Link) {
    fn move_to(&mut self, x: f64, y: f64) -> Result<()> {
        const STEPS: u32 = 1 << 24;
        let [x, y] = [x, y].map(|part| (part * f64::from(STEPS)) as u32);
        self.0
            .send(self.1, |it| it.motion_absolute(now(), x, y, STEPS, STEPS))
    }

    fn button(&mut self, button: u32, pressed: bool) -> Result<()> {
        let state = if pressed {
            ButtonState::Pressed
        } else {
            ButtonState::Released
        };
        self.0.send(self.1, |it| it.button(now(), button, state))
    }

    fn notch(&mut self, axis: Axis, step: i32) -> Result<()> {
        self.0.send(self.1, |it| {
            it.axis_discrete(now(), axis, NOTCH * f64::from(step), step);
            it.axis_source(AxisSource::Wheel);
        })
    }
}
