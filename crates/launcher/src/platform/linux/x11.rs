//! The keyboard focus and the shape of a panel on X11.

use egui::{Pos2, pos2};
use winit::dpi::{PhysicalPosition, PhysicalSize};
use x11rb::connection::Connection;
use x11rb::protocol::shape::{ConnectionExt as _, SK, SO};
use x11rb::protocol::xproto::{
    AtomEnum, ClipOrdering, ConfigureWindowAux, ConnectionExt, InputFocus, Rectangle, StackMode,
    Window,
};
use x11rb::rust_connection::RustConnection;

use crate::Front;

pub type Fallible<T> = Result<T, Box<dyn std::error::Error>>;

x11rb::atom_manager! {
    Atoms: AtomsCookie { _NET_ACTIVE_WINDOW, _NET_WM_PID, }
}

pub struct Screen {
    connection: RustConnection,
    root: Window,
    atoms: Atoms,
    /// Who had the keyboard before the bar.
    lender: Window,
    front_pid: Option<u32>,
    /// The middle of the front window; with none, the pointer.
    pub front_centre: Pos2,
}

impl Screen {
    pub fn connect() -> Fallible<Self> {
        let (connection, screen) = x11rb::connect(None)?;
        let atoms = Atoms::new(&connection)?.reply()?;
        let root = connection.setup().roots[screen].root;
        Ok(Self {
            connection,
            root,
            atoms,
            lender: root,
            front_pid: None,
            front_centre: Pos2::ZERO,
        })
    }

    fn number(&self, window: Window, property: u32) -> Fallible<Option<u32>> {
        let reply = self
            .connection
            .get_property(false, window, property, AtomEnum::ANY, 0, 1)?
            .reply()?;
        Ok(reply
            .value32()
            .and_then(|mut values| values.next())
            .filter(|value| *value != 0))
    }

    pub fn look(&mut self) -> Fallible<Option<Front>> {
        let x = &self.connection;
        let Some(window) = self.number(self.root, self.atoms._NET_ACTIVE_WINDOW)? else {
            if self.front_pid.is_none() {
                let pointer = x.query_pointer(self.root)?.reply()?;
                self.front_centre = pos2(pointer.root_x.into(), pointer.root_y.into());
            }
            return Ok(None);
        };
        let (size, corner) = (
            x.get_geometry(window)?,
            x.translate_coordinates(window, self.root, 0, 0)?,
        );
        let class = x.get_property(false, window, AtomEnum::WM_CLASS, AtomEnum::STRING, 0, 64)?;
        let pid = self
            .number(window, self.atoms._NET_WM_PID)?
            .filter(|pid| *pid != std::process::id());
        let (size, corner, class) = (size.reply()?, corner.reply()?, class.reply()?);
        let middle = |start: i16, length: u16| f32::from(start) + f32::from(length) / 2.0;
        self.front_centre = pos2(
            middle(corner.dst_x, size.width),
            middle(corner.dst_y, size.height),
        );
        self.front_pid = pid.or(self.front_pid);
        let name = String::from_utf8_lossy(
            class
                .value
                .split(|byte| *byte == 0)
                .nth(1)
                .unwrap_or_default(),
        );
        Ok(pid.map(|pid| Front {
            pid,
            name: name.into(),
            icon: None,
        }))
    }

    pub fn still_in_front(&self) -> Fallible<bool> {
        let Some(window) = self.number(self.root, self.atoms._NET_ACTIVE_WINDOW)? else {
            return Ok(true);
        };
        Ok(self.number(window, self.atoms._NET_WM_PID)? == self.front_pid)
    }

    pub fn focus(&self) -> Fallible<Window> {
        Ok(self.connection.get_input_focus()?.reply()?.focus)
    }

    pub fn take_focus(&mut self, panel: Window) -> Fallible<()> {
        let holder = self.focus()?;
        if holder != panel {
            self.lender = holder;
            let top = ConfigureWindowAux::new().stack_mode(StackMode::ABOVE);
            self.connection
                .configure_window(panel, &top)?
                .ignore_error();
            self.give_focus(panel)?;
        }
        Ok(())
    }

    pub fn return_focus(&self, panel: Window) -> Fallible<()> {
        if self.focus()? == panel && self.give_focus(self.lender).is_err() {
            // It has closed. With the focus nowhere, the window manager picks the next window.
            self.give_focus(InputFocus::POINTER_ROOT.into())?;
        }
        Ok(())
    }

    fn give_focus(&self, window: Window) -> Fallible<()> {
        Ok(self
            .connection
            .set_input_focus(InputFocus::POINTER_ROOT, window, x11rb::CURRENT_TIME)?
            .check()?)
    }

    pub fn move_to(&self, panel: Window, corner: PhysicalPosition<i32>) -> Fallible<()> {
        Ok(self
            .connection
            .configure_window(panel, &ConfigureWindowAux::new().x(corner.x).y(corner.y))?
            .check()?)
    }

    /// Without a compositor, transparent pixels would show black.
    pub fn round_corners(
        &self,
        panel: Window,
        size: PhysicalSize<u32>,
        radius: f64,
    ) -> Fallible<()> {
        let (width, height) = (size.width as u16, size.height as u16);
        let bands = (0..radius.ceil() as u16 + 1).map(|y| {
            let rise = (radius - f64::from(y) - 0.5).max(0.0);
            let inset = (radius - (radius * radius - rise * rise).sqrt()).round() as u16;
            let (width, height) = (
                width.saturating_sub(2 * inset),
                height.saturating_sub(2 * y),
            );
            Rectangle {
                x: inset as i16,
                y: y as i16,
                width,
                height,
            }
        });
        let bands: Vec<_> = bands.collect();
        self.connection
            .shape_rectangles(
                SO::SET,
                SK::BOUNDING,
                ClipOrdering::UNSORTED,
                panel,
                0,
                0,
                &bands,
            )?
            .ignore_error();
        Ok(self.connection.flush()?)
    }
}
