//! The keyboard focus and the shape of a panel on X11. Showing one waits for no reply.

use std::collections::HashMap;
use std::sync::Arc;

use egui::{Pos2, pos2};
use winit::dpi::{PhysicalPosition, PhysicalSize};
use x11rb::connection::{Connection, SequenceNumber};
use x11rb::cookie::Cookie;
use x11rb::protocol::shape::{ConnectionExt as _, SK, SO};
use x11rb::protocol::xproto::{
    ClipOrdering, ConfigureWindowAux, ConnectionExt, GetInputFocusReply, InputFocus, Rectangle,
    StackMode, Window,
};
use x11rb::rust_connection::RustConnection;

use super::front::Watch;
use crate::Front;

pub type Fallible<T> = Result<T, Box<dyn std::error::Error>>;

x11rb::atom_manager! {
    pub Atoms: AtomsCookie { _NET_ACTIVE_WINDOW, _NET_WM_PID, }
}

/// The focus and the hotkeys share one connection, so the server lets no key through before it has
/// moved the focus.
pub struct Server {
    pub connection: RustConnection,
    pub root: Window,
    pub atoms: Atoms,
}

impl Server {
    pub fn connect() -> Fallible<Arc<Self>> {
        let (connection, screen) = x11rb::connect(None)?;
        let atoms = Atoms::new(&connection)?.reply()?;
        let root = connection.setup().roots[screen].root;
        Ok(Arc::new(Self {
            connection,
            root,
            atoms,
        }))
    }
}

pub struct Screen {
    server: Arc<Server>,
    front: Arc<Watch>,
    /// The window that had the keyboard before the bar.
    previous_focus: Window,
    /// The pending request for the previous focus. Its reply is read only when it is needed.
    lender_asked: Option<SequenceNumber>,
    front_pid: Option<u32>,
    front_window: Option<Window>,
    corners: HashMap<Window, PhysicalPosition<i32>>,
}

impl Screen {
    pub fn new(server: Arc<Server>, front: Arc<Watch>) -> Self {
        Self {
            previous_focus: server.root,
            lender_asked: None,
            server,
            front,
            front_pid: None,
            front_window: None,
            corners: HashMap::new(),
        }
    }

    pub fn note_front_app(&mut self) -> Option<Front> {
        let active = self.front.noted()?;
        self.front_window = Some(active.window);
        self.front_pid = active.app.as_ref().map(|app| app.pid).or(self.front_pid);
        active.app
    }

    /// Returns the middle of the front window, or the pointer if there is no such window.
    pub fn front_centre(&self) -> Fallible<Pos2> {
        let (x, root) = (&self.server.connection, self.server.root);
        if let Some(window) = self.front_window {
            let (size, corner) = (
                x.get_geometry(window)?,
                x.translate_coordinates(window, root, 0, 0)?,
            );
            if let (Ok(size), Ok(corner)) = (size.reply(), corner.reply()) {
                let middle = |start: i16, length: u16| f32::from(start) + f32::from(length) / 2.0;
                return Ok(pos2(
                    middle(corner.dst_x, size.width),
                    middle(corner.dst_y, size.height),
                ));
            }
        }
        let pointer = x.query_pointer(root)?.reply()?;
        Ok(pos2(pointer.root_x.into(), pointer.root_y.into()))
    }

    pub fn still_in_front(&self) -> Fallible<bool> {
        let active = self.front.ask()?;
        Ok(active.is_none_or(|active| active.app.map(|app| app.pid) == self.front_pid))
    }

    pub fn focus(&self) -> Fallible<Window> {
        Ok(self.server.connection.get_input_focus()?.reply()?.focus)
    }

    pub fn take_focus(&mut self, panel: Window) -> Fallible<()> {
        self.learn_lender(panel)?;
        let x = &self.server.connection;
        let holder = x.get_input_focus()?;
        self.lender_asked = Some(holder.sequence_number());
        // Dropping it would discard the reply.
        std::mem::forget(holder);
        // Only a mapped window can have the focus, and winit's request may not have been read yet.
        x.map_window(panel)?.ignore_error();
        let top = ConfigureWindowAux::new().stack_mode(StackMode::ABOVE);
        x.configure_window(panel, &top)?.ignore_error();
        x.set_input_focus(InputFocus::POINTER_ROOT, panel, x11rb::CURRENT_TIME)?
            .ignore_error();
        Ok(x.flush()?)
    }

    fn learn_lender(&mut self, panel: Window) -> Fallible<()> {
        if let Some(request) = self.lender_asked.take() {
            let reply: GetInputFocusReply =
                Cookie::new(&self.server.connection, request).reply()?;
            if reply.focus != panel {
                self.previous_focus = reply.focus;
            }
        }
        Ok(())
    }

    pub fn return_focus(&mut self, panel: Window) -> Fallible<()> {
        self.learn_lender(panel)?;
        if self.focus()? == panel && self.give_focus(self.previous_focus).is_err() {
            // That window has closed. With the focus nowhere, the window manager picks the next window.
            self.give_focus(InputFocus::POINTER_ROOT.into())?;
        }
        Ok(())
    }

    fn give_focus(&self, window: Window) -> Fallible<()> {
        let x = &self.server.connection;
        Ok(
            x.set_input_focus(InputFocus::POINTER_ROOT, window, x11rb::CURRENT_TIME)?
                .check()?,
        )
    }

    /// Moves a panel. It waits for the server, so that winit cannot show the panel in its old place.
    pub fn move_to(&mut self, panel: Window, corner: PhysicalPosition<i32>) -> Fallible<()> {
        if self.corners.insert(panel, corner) != Some(corner) {
            let place = ConfigureWindowAux::new().x(corner.x).y(corner.y);
            self.server
                .connection
                .configure_window(panel, &place)?
                .check()?;
        }
        Ok(())
    }

    /// Cuts the corners off a panel, since without a compositor transparent pixels would show black.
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
        self.server
            .connection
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
        Ok(self.server.connection.flush()?)
    }
}
