//! The portal's keyboard, which silently drops a keysym that the active layout lacks.

use std::{fs, path::Path};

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
}

/// A test of whether a character arrives as a key, whichever layout is active.
pub fn has_key(layouts: &Layouts) -> impl Fn(char) -> bool + Copy {
    let locked = shows_caps_lock(Path::new("/sys/class/leds"));
    move |c| c.is_ascii() && (c.is_control() || !locked && layouts.all_have(Keysym::from_char(c)))
}

/// Caps Lock changes what the portal's keys type, and only the keyboard's light tells of it.
fn shows_caps_lock(lights: &Path) -> bool {
    let mut lights = fs::read_dir(lights).into_iter().flatten().flatten();
    lights.any(|light| {
        light.file_name().to_string_lossy().ends_with("::capslock")
            && fs::read_to_string(light.path().join("brightness")).is_ok_and(|it| it.trim() != "0")
    })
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
        let mut keys: Vec<_> = held.iter().copied().map(Key::Named).collect();
        if self.layouts.all_have(keysym) {
            keys.push(Key::Named(keysym));
            return Ok(keys);
        }
        // Apps take Ctrl with a Cyrillic letter for Ctrl with the Latin one on the same key.
        let is_shortcut = held.iter().any(|it| *it != Keysym::Shift_L);
        let place = self.layouts.place(keysym);
        let place = (place.filter(|it| is_shortcut && it.level < 2)).ok_or_else(missing)?;
        if place.level == 1 && !held.contains(&Keysym::Shift_L) {
            keys.push(Key::Named(Keysym::Shift_L));
        }
        keys.push(Key::Placed(place.code));
        Ok(keys)
    }
}

impl Keyboard for PortalKeyboard<'_> {
    fn check(&self, held: &[Keysym], keysym: Keysym) -> Result<()> {
        self.keys(held, keysym).map(drop)
    }

    fn strike(&mut self, held: &[Keysym], coming: &[Keysym]) -> Result<()> {
        let keys = self.keys(held, coming[0])?;
        self.runtime.block_on(self.session.strike(&keys))
    }

    /// Each key has been answered already.
    fn round_trip(&mut self) -> Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn caps_lock_is_on_if_any_keyboard_shows_it() {
        let lights = tempfile::tempdir().unwrap();
        for (name, brightness, shown) in [
            ("input3::numlock", "1\n", false),
            ("input3::capslock", "0\n", false),
            ("input7::capslock", "1\n", true),
        ] {
            let light = lights.path().join(name);
            fs::create_dir(&light).unwrap();
            fs::write(light.join("brightness"), brightness).unwrap();
            assert_eq!(shows_caps_lock(lights.path()), shown, "{name}");
        }
    }
}
