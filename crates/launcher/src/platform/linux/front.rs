//! The app in front on X11. It is noted when it changes, so a hotkey need not ask the server.

use std::sync::Arc;

use parking_lot::Mutex;
use x11rb::protocol::xproto::{
    AtomEnum, ChangeWindowAttributesAux, ConnectionExt, EventMask, PropertyNotifyEvent, Window,
};

use super::x11::{Fallible, Server};
use crate::Front;

#[derive(Clone)]
pub struct Active {
    pub window: Window,
    /// None if it is the launcher, or names no process.
    pub app: Option<Front>,
}

pub struct Watch {
    server: Arc<Server>,
    active: Mutex<Option<Active>>,
}

impl Watch {
    /// Whoever reads the server's events must pass them to [`Self::property_changed`].
    pub fn start(server: Arc<Server>) -> Fallible<Arc<Self>> {
        let changes = ChangeWindowAttributesAux::new().event_mask(EventMask::PROPERTY_CHANGE);
        server
            .connection
            .change_window_attributes(server.root, &changes)?
            .check()?;
        let watch = Self {
            server,
            active: Mutex::default(),
        };
        watch.note();
        Ok(Arc::new(watch))
    }

    pub fn property_changed(&self, change: &PropertyNotifyEvent) {
        if change.atom == self.server.atoms._NET_ACTIVE_WINDOW {
            self.note();
        }
    }

    /// Returns the app in front, as of the last event that was read.
    pub fn noted(&self) -> Option<Active> {
        self.active.lock().clone()
    }

    fn note(&self) {
        // It fails for a window that has closed.
        let active = self.ask().ok().flatten();
        *self.active.lock() = active;
    }

    pub fn ask(&self) -> Fallible<Option<Active>> {
        let Server {
            connection,
            root,
            atoms,
        } = &*self.server;
        let property =
            |window, name| connection.get_property(false, window, name, AtomEnum::ANY, 0, 64);
        let number = |window, name| -> Fallible<Option<u32>> {
            let reply = property(window, name)?.reply()?;
            Ok(reply
                .value32()
                .into_iter()
                .flatten()
                .next()
                .filter(|value| *value != 0))
        };
        let Some(window) = number(*root, atoms._NET_ACTIVE_WINDOW)? else {
            return Ok(None);
        };
        let class = property(window, AtomEnum::WM_CLASS.into())?;
        let pid = number(window, atoms._NET_WM_PID)?.filter(|pid| *pid != std::process::id());
        let class = class.reply()?.value;
        let name = class.split(|byte| *byte == 0).nth(1).unwrap_or_default();
        let app = pid.map(|pid| Front {
            pid,
            name: String::from_utf8_lossy(name).into(),
            icon: None,
        });
        Ok(Some(Active { window, app }))
    }
}
