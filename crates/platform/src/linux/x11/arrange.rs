//! Focusing, moving and closing windows, by asking the window manager.

use std::time::{Duration, Instant};

use deskhand_tree::Rect;
use x11rb::{
    CURRENT_TIME,
    protocol::xproto::{
        Atom, ClientMessageEvent, ConfigureWindowAux, ConnectionExt as _, EventMask, InputFocus,
        StackMode, Window,
    },
};

use super::server::Server;
use crate::{Arrange, Error, Result, linux::display::Job};

const MANAGER_WAIT: Duration = Duration::from_secs(3);

/// Marks a request as coming from a pager, which focus-stealing prevention allows.
const FROM_PAGER: u32 = 2;

impl Server {
    pub fn arrange(&self, window: Window, change: Arrange, job: &Job) -> Result<()> {
        let atoms = &self.atoms;
        let managed = self.window_manager()?.is_some();
        self.geometry(window)?;
        let applied = match change {
            Arrange::Focus => self.bring_forward(window, managed, job)?,
            Arrange::Close => return self.close(window, job),
            Arrange::Move(to) => self.reshape(window, managed, job, |now| Rect {
                x: to.x,
                y: to.y,
                ..now
            })?,
            Arrange::Resize { width, height } => {
                self.reshape(window, managed, job, |now| Rect {
                    width,
                    height,
                    ..now
                })?
            }
            Arrange::Minimize | Arrange::Maximize if !managed => {
                return Err(Error::unsupported(
                    "that needs a window manager, and none is running",
                ));
            }
            Arrange::Minimize => {
                const ICONIC: u32 = 3;
                job.sending()?;
                self.send_to_manager(window, atoms.WM_CHANGE_STATE, [ICONIC, 0, 0, 0, 0])?;
                job.until(MANAGER_WAIT, || {
                    self.has_state(window, atoms._NET_WM_STATE_HIDDEN)
                })?
            }
            Arrange::Maximize => self.set_maximized(window, true, job)?,
        };
        if applied {
            return Ok(());
        }
        Err(Error::failed(match change {
            Arrange::Focus => {
                "the window did not get the keyboard; a dialog of its app may be open"
            }
            _ => "the window manager did not do it; the window may have a fixed size or place",
        }))
    }

    fn bring_forward(&self, window: Window, managed: bool, job: &Job) -> Result<bool> {
        job.check()?;
        let was_minimized = self.has_state(window, self.atoms._NET_WM_STATE_HIDDEN)?;
        if managed {
            const EVERY_DESKTOP: u32 = u32::MAX;
            let home = self
                .property(window, self.atoms._NET_WM_DESKTOP)?
                .number()?;
            let shown = self
                .property(self.root, self.atoms._NET_CURRENT_DESKTOP)?
                .number()?;
            if let Some(home) = home.filter(|it| *it != EVERY_DESKTOP && Some(*it) != shown) {
                self.send_to_manager(
                    self.root,
                    self.atoms._NET_CURRENT_DESKTOP,
                    [home, 0, 0, 0, 0],
                )?;
            }
            self.send_to_manager(
                window,
                self.atoms._NET_ACTIVE_WINDOW,
                [FROM_PAGER, 0, 0, 0, 0],
            )?;
        } else {
            let raise = ConfigureWindowAux::new().stack_mode(StackMode::ABOVE);
            self.link.configure_window(window, &raise)?.check()?;
            self.link
                .set_input_focus(InputFocus::PARENT, window, CURRENT_TIME)?
                .check()?;
        }
        let focused = job.until(MANAGER_WAIT, || {
            Ok(self.is_viewable(window)? && self.active_window()? == Some(window))
        })?;
        if focused && was_minimized {
            self.await_restored(window, job)?;
        }
        if focused {
            // The focus can arrive before the window is raised. The wait is short, since an
            // always-on-top window would cover it for good.
            job.until(Duration::from_millis(200), || {
                Ok(!self.is_covered_by_other_app(window)?)
            })?;
        }
        Ok(focused)
    }

    /// Waits for the end of the animation with which a window manager restores a window. The frame
    /// moves meanwhile, and is too small for the window.
    fn await_restored(&self, window: Window, job: &Job) -> Result<()> {
        const A_FEW_FRAMES: Duration = Duration::from_millis(50);
        let frame = self.frame_of(window)?;
        let mut last = (Rect::default(), Instant::now());
        let is_restored = || {
            let now = self.geometry(window)?;
            if now != last.0 || self.geometry(frame)?.intersection(now) != Some(now) {
                last = (now, Instant::now());
            }
            Ok(last.1.elapsed() >= A_FEW_FRAMES)
        };
        job.until(MANAGER_WAIT, is_restored).map(drop)
    }

    fn close(&self, window: Window, job: &Job) -> Result<()> {
        // A window manager would kill such an app, and with it any unsaved work.
        if !self.supports_protocol(window, self.atoms.WM_DELETE_WINDOW)? {
            return Err(Error::unsupported(
                "this window cannot be asked to close; use the app's own command",
            ));
        }
        job.sending()?;
        self.send_protocol_message(window, [self.atoms.WM_DELETE_WINDOW, CURRENT_TIME, 0, 0, 0])
    }

    fn reshape(
        &self,
        window: Window,
        managed: bool,
        job: &Job,
        change: impl Fn(Rect) -> Rect,
    ) -> Result<bool> {
        let asked = change(self.bounds(window)?);
        let fits = |number: i32| i16::try_from(number).is_ok();
        if asked.is_empty()
            || ![asked.x, asked.y, asked.width, asked.height]
                .into_iter()
                .all(fits)
        {
            return Err(Error::failed(
                "a window's size is from 1 to 32767, and its place within ±32767",
            ));
        }
        if self.has_state(window, self.atoms._NET_WM_STATE_MAXIMIZED_VERT)? {
            self.set_maximized(window, false, job)?;
        }
        let (before, whole) = (self.bounds(window)?, self.geometry(window)?);
        let wanted = change(before);
        let (x, y) = (whole.x + wanted.x - before.x, whole.y + wanted.y - before.y);
        let width = (whole.width + wanted.width - before.width).cast_unsigned();
        let height = (whole.height + wanted.height - before.height).cast_unsigned();
        job.sending()?;
        if managed {
            // Static gravity places the app's own area rather than its frame.
            const STATIC_GRAVITY: u32 = 10;
            let flags = STATIC_GRAVITY | 0b1111 << 8 | FROM_PAGER << 12;
            let data = [flags, x.cast_unsigned(), y.cast_unsigned(), width, height];
            self.send_to_manager(window, self.atoms._NET_MOVERESIZE_WINDOW, data)?;
        } else {
            let place = ConfigureWindowAux::new()
                .x(x)
                .y(y)
                .width(width)
                .height(height);
            self.link.configure_window(window, &place)?.check()?;
        }
        // Any change counts: size steps and screen edges can keep it from the exact numbers.
        let moved = job.until(MANAGER_WAIT, || {
            Ok(wanted == before || self.bounds(window)? != before)
        })?;
        job.until(Duration::from_millis(100), || {
            Ok(self.bounds(window)? == wanted)
        })?;
        Ok(moved)
    }

    fn set_maximized(&self, window: Window, maximized: bool, job: &Job) -> Result<bool> {
        let tall = self.atoms._NET_WM_STATE_MAXIMIZED_VERT;
        if self.has_state(window, tall)? == maximized {
            return Ok(true);
        }
        let before = self.geometry(window)?;
        let data = [
            maximized.into(),
            tall,
            self.atoms._NET_WM_STATE_MAXIMIZED_HORZ,
            FROM_PAGER,
            0,
        ];
        job.sending()?;
        self.send_to_manager(window, self.atoms._NET_WM_STATE, data)?;
        let applied = job.until(MANAGER_WAIT, || {
            Ok(self.has_state(window, tall)? == maximized)
        })?;
        job.until(Duration::from_millis(300), || {
            Ok(self.geometry(window)? != before)
        })?;
        Ok(applied)
    }

    pub fn has_state(&self, window: Window, state: Atom) -> Result<bool> {
        Ok(self
            .property(window, self.atoms._NET_WM_STATE)?
            .numbers()?
            .contains(&state))
    }

    fn send_to_manager(&self, window: Window, request: Atom, data: [u32; 5]) -> Result<()> {
        let message = ClientMessageEvent::new(32, window, request, data);
        let listeners = EventMask::SUBSTRUCTURE_REDIRECT | EventMask::SUBSTRUCTURE_NOTIFY;
        Ok(self
            .link
            .send_event(false, self.root, listeners, message)?
            .check()?)
    }

    pub fn supports_protocol(&self, window: Window, protocol: Atom) -> Result<bool> {
        Ok(self
            .property(window, self.atoms.WM_PROTOCOLS)?
            .numbers()?
            .contains(&protocol))
    }

    /// Sends the app a `WM_PROTOCOLS` message. Check first that the window supports the protocol.
    pub fn send_protocol_message(&self, window: Window, data: [u32; 5]) -> Result<()> {
        let message = ClientMessageEvent::new(32, window, self.atoms.WM_PROTOCOLS, data);
        Ok(self
            .link
            .send_event(false, window, EventMask::NO_EVENT, message)?
            .check()?)
    }
}
