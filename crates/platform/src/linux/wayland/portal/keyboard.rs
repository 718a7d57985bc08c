//! The portal's keyboard, which silently drops a keysym that the active layout lacks.

use tokio::runtime::Handle;
use xkeysym::Keysym;

use super::remote_desktop::{Key, Session};
use crate::{
    Error, Result,
    linux::{wayland::typing::Keyboard, x11::Layouts},
};

/// X11 numbers the keys from here, and evdev from 0.
const FIRST_KEYCODE: i32 = 8;

pub struct PortalKeyboard<'a> {
    pub session: &'a Session,
    pub runtime: &'a Handle,
    /// `None` without XWayland. A Latin layout is then assumed.
    pub layouts: Option<&'a Layouts>,
}

/// Whether a character arrives as a key, whichever layout is active.
pub fn has_key(layouts: Option<&Layouts>, c: char) -> bool {
    let in_all = |layouts: &Layouts| layouts.all_have(Keysym::from_char(c));
    c.is_ascii() && (c.is_control() || layouts.is_none_or(in_all))
}

impl Keyboard for PortalKeyboard<'_> {
    fn strike(&mut self, held: &[Keysym], coming: &[Keysym]) -> Result<()> {
        let keysym = coming[0];
        let mut keys: Vec<_> = held.iter().copied().map(Key::Named).collect();
        match self.layouts.filter(|layouts| !layouts.all_have(keysym)) {
            None => keys.push(Key::Named(keysym)),
            // Apps take Ctrl with a Cyrillic letter for Ctrl with the Latin one on the same key.
            Some(layouts) => {
                let is_shortcut = held.iter().any(|it| *it != Keysym::Shift_L);
                let codes = layouts.keys(keysym).filter(|_| is_shortcut);
                let codes = codes.ok_or_else(|| {
                    Error::unsupported(
                        "this desktop presses only keys of the active keyboard layout, and not all \
                         of yours have this one. Use type for text, and menu for a command",
                    )
                })?;
                let placed = |code| Key::Placed(i32::from(code) - FIRST_KEYCODE);
                keys.extend(codes.into_iter().map(placed));
            }
        }
        self.runtime.block_on(self.session.strike(&keys))
    }

    /// Each key has been answered already.
    fn round_trip(&mut self) -> Result<()> {
        Ok(())
    }
}
