//! The portal's keyboard, which silently drops a keysym that the active layout lacks.

use tokio::runtime::Handle;
use xkeysym::Keysym;

use super::remote_desktop::{Key, Session};
use crate::{
    Error, Result,
    linux::wayland::{layouts::Layouts, typing::Keyboard},
};

pub struct PortalKeyboard<'a> {
    pub session: &'a Session,
    pub runtime: &'a Handle,
    pub layouts: &'a Layouts,
    pub caps_lock: Option<bool>,
}

/// Returns a test of whether a character can be sent as a key, whichever layout is active.
pub fn has_key(layouts: &Layouts, caps_lock: Option<bool>) -> impl Fn(char) -> bool + Copy {
    let unlocked = caps_lock == Some(false);
    move |c| c.is_ascii() && (c.is_control() || unlocked && layouts.all_have(Keysym::from_char(c)))
}

impl PortalKeyboard<'_> {
    fn keys(&self, held: &[Keysym], keysym: Keysym) -> Result<Vec<Key>> {
        let missing = || {
            Error::unsupported(
                "this desktop presses only keys of the active keyboard layout, and not all of \
                 yours have this one. Use type for text, and menu for a command",
            )
        };
        if !held.iter().all(|it| self.layouts.all_have(*it)) {
            return Err(missing());
        }
        let is_shortcut = held.iter().any(|it| *it != Keysym::Shift_L);
        let is_letter = keysym.key_char().is_some_and(char::is_alphabetic);
        if self.caps_lock == Some(true) && is_letter && !is_shortcut {
            return Err(Error::unsupported(
                "Caps Lock is on, and would change this letter; switch it off, or use type",
            ));
        }
        let mut keys: Vec<_> = held.iter().copied().map(Key::Sym).collect();
        if self.layouts.all_have(keysym) {
            keys.push(Key::Sym(keysym));
            return Ok(keys);
        }
        // Apps take Ctrl with a Cyrillic letter for Ctrl with the Latin one on the same key.
        let position = self.layouts.position(keysym);
        let position = (position.filter(|it| is_shortcut && it.level < 2)).ok_or_else(missing)?;
        if position.level == 1 && !held.contains(&Keysym::Shift_L) {
            keys.push(Key::Sym(Keysym::Shift_L));
        }
        keys.push(Key::Code(position.code));
        Ok(keys)
    }
}

impl Keyboard for PortalKeyboard<'_> {
    fn check(&self, held: &[Keysym], keysym: Keysym) -> Result<()> {
        self.keys(held, keysym).map(drop)
    }

    fn tap(&mut self, held: &[Keysym], upcoming: &[Keysym]) -> Result<()> {
        let keys = self.keys(held, upcoming[0])?;
        self.runtime.block_on(self.session.tap(&keys))
    }

    /// Does nothing, since the portal has already answered each key.
    fn round_trip(&mut self) -> Result<()> {
        Ok(())
    }
}
