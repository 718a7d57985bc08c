//! The virtual keyboard, which brings its own keymap, so the user's layout does not matter.
//!
//! Shortcuts and ASCII use a US layout, since some apps go by a key's position. Other characters
//! are put on its printable keys, a few dozen at a time. A keymap reaches an app in order with the
//! keys, so changing it cannot garble text.

use std::{collections::HashSet, fmt::Write as _, io::Write as _, os::fd::AsFd};

use wayland_client::protocol::{wl_keyboard::KeymapFormat, wl_seat::WlSeat};
use wayland_protocols_misc::zwp_virtual_keyboard_v1::client::{
    zwp_virtual_keyboard_manager_v1::ZwpVirtualKeyboardManagerV1,
    zwp_virtual_keyboard_v1::ZwpVirtualKeyboardV1,
};
use xkeysym::Keysym;

use super::{
    link::{Link, now, shared_memory},
    typing::Keyboard,
};
use crate::{Error, Result};

/// The first key's evdev code, and the characters without and with Shift.
const ROWS: [(u32, &str, &str); 4] = [
    (2, "1234567890-=", "!@#$%^&*()_+"),
    (16, "qwertyuiop[]", "QWERTYUIOP{}"),
    (30, "asdfghjkl;'`", "ASDFGHJKL:\"~"),
    (43, "\\zxcvbnm,./", "|ZXCVBNM<>?"),
];

#[rustfmt::skip]
const NAMED: [(Keysym, u32); 28] = [
    (Keysym::Escape, 1), (Keysym::BackSpace, 14), (Keysym::Tab, 15), (Keysym::Return, 28),
    (Keysym::space, 57), (Keysym::F1, 59), (Keysym::F2, 60), (Keysym::F3, 61), (Keysym::F4, 62),
    (Keysym::F5, 63), (Keysym::F6, 64), (Keysym::F7, 65), (Keysym::F8, 66), (Keysym::F9, 67),
    (Keysym::F10, 68), (Keysym::F11, 87), (Keysym::F12, 88), (Keysym::Home, 102), (Keysym::Up, 103),
    (Keysym::Page_Up, 104), (Keysym::Left, 105), (Keysym::Right, 106), (Keysym::End, 107),
    (Keysym::Down, 108), (Keysym::Page_Down, 109), (Keysym::Insert, 110), (Keysym::Delete, 111),
    (Keysym::Menu, 127),
];

/// Each modifier's keysym, key code, XKB name and bit.
const MODIFIERS: [(Keysym, u32, &str, u32); 4] = [
    (Keysym::Shift_L, 42, "Shift", 1),
    (Keysym::Control_L, 29, "Control", 4),
    (Keysym::Alt_L, 56, "Mod1", 8),
    (Keysym::Super_L, 125, "Mod4", 64),
];

/// Each key's code, and what it gives without and with Shift.
#[derive(Clone, PartialEq, Eq)]
struct Keymap(Vec<(u32, [Keysym; 2])>);

impl Keymap {
    fn us() -> Self {
        let printable = ROWS.iter().flat_map(|(first, plain, shifted)| {
            let pairs = plain.chars().zip(shifted.chars());
            (*first..).zip(pairs.map(|pair| <[char; 2]>::from(pair).map(Keysym::from_char)))
        });
        let named = NAMED.map(|(keysym, code)| match keysym {
            Keysym::Tab => (code, [keysym, Keysym::ISO_Left_Tab]),
            _ => (code, [keysym; 2]),
        });
        Self(printable.chain(named).collect())
    }

    /// Builds a keymap that covers as many of the first keysyms of `upcoming` as possible.
    fn starting(upcoming: &[Keysym]) -> Self {
        let mut map = Self::us();
        let printable = map.0.len() - NAMED.len();
        // Keys that the text so far relies on.
        let mut taken = HashSet::new();
        for &keysym in upcoming {
            if let Some((code, _)) = map.find(keysym) {
                taken.insert(code);
                continue;
            }
            let is_free = |(code, _): &&mut (u32, _)| !taken.contains(code);
            let Some((code, meaning)) = map.0[..printable].iter_mut().find(is_free) else {
                break;
            };
            *meaning = [keysym; 2];
            taken.insert(*code);
        }
        map
    }

    /// Finds a keysym's key, and whether it needs Shift.
    fn find(&self, keysym: Keysym) -> Option<(u32, bool)> {
        let (code, levels) = self.0.iter().find(|(_, levels)| levels.contains(&keysym))?;
        Some((*code, levels[0] != keysym))
    }

    fn to_xkb(&self) -> String {
        let (mut codes, mut symbols) = (String::new(), String::new());
        let mut key = |code: u32, levels: String| {
            let _ = writeln!(codes, "<K{code}> = {};", code + 8);
            let _ = writeln!(symbols, "key <K{code}> {{ [ {levels} ] }};");
        };
        for (code, [plain, shifted]) in &self.0 {
            let second = if plain == shifted {
                String::new()
            } else {
                format!(", {:#x}", shifted.raw())
            };
            key(*code, format!("{:#x}{second}", plain.raw()));
        }
        for (keysym, code, ..) in MODIFIERS {
            key(code, format!("{:#x}", keysym.raw()));
        }
        for (_, code, name, _) in MODIFIERS {
            let _ = writeln!(symbols, "modifier_map {name} {{ <K{code}> }};");
        }
        format!(
            "xkb_keymap {{\nxkb_keycodes \"deskhand\" {{ minimum = 8; maximum = 255;\n{codes}}};\n\
             xkb_types \"deskhand\" {{ include \"complete\" }};\n\
             xkb_compat \"deskhand\" {{ include \"complete\" }};\n\
             xkb_symbols \"deskhand\" {{\n{symbols}}};\n}};\n\0"
        )
    }
}

pub struct VirtualKeyboard {
    device: ZwpVirtualKeyboardV1,
    keymap: Keymap,
}

impl VirtualKeyboard {
    pub fn plug_in(link: &mut Link) -> Result<Self> {
        let manager: ZwpVirtualKeyboardManagerV1 = link.bind()?;
        let device = manager.create_virtual_keyboard(&link.bind::<WlSeat>()?, &link.handle(), ());
        let mut keyboard = Self {
            device,
            keymap: Keymap::us(),
        };
        keyboard.load(Keymap::us())?;
        link.round_trip()?;
        Ok(keyboard)
    }

    /// Queues the presses or the releases of these modifiers.
    pub fn set_modifiers(&self, held: &[Keysym], is_down: bool) {
        let mut keys = Vec::from_iter(MODIFIERS.iter().filter(|it| held.contains(&it.0)));
        let mut mask = 0;
        if !is_down {
            mask = keys.iter().map(|(.., bit)| bit).sum();
            keys.reverse();
        }
        // The compositor does not work out the modifiers of a virtual keyboard from its keys.
        for (_, code, _, bit) in keys {
            mask ^= bit;
            self.device.key(now(), *code, is_down.into());
            self.device.modifiers(mask, 0, 0, 0);
        }
    }

    fn load(&mut self, keymap: Keymap) -> Result<()> {
        let text = keymap.to_xkb();
        let file =
            shared_memory().and_then(|mut file| file.write_all(text.as_bytes()).map(|()| file));
        let file =
            file.map_err(|error| Error::failed(format!("cannot hand over a keymap: {error}")))?;
        self.device
            .keymap(KeymapFormat::XkbV1.into(), file.as_fd(), text.len() as u32);
        self.keymap = keymap;
        Ok(())
    }
}

impl Keyboard for (&mut VirtualKeyboard, &mut Link) {
    fn tap(&mut self, held: &[Keysym], upcoming: &[Keysym]) -> Result<()> {
        let (keyboard, link) = self;
        if keyboard.keymap.find(upcoming[0]).is_none() {
            keyboard.load(Keymap::starting(upcoming))?;
        }
        let missing = || Error::failed("no key is free for a character");
        let (code, shifted) = keyboard.keymap.find(upcoming[0]).ok_or_else(missing)?;
        let held = [held, shifted.then_some(Keysym::Shift_L).as_slice()].concat();
        keyboard.set_modifiers(&held, true);
        keyboard.device.key(now(), code, 1);
        keyboard.device.key(now(), code, 0);
        keyboard.set_modifiers(&held, false);
        link.round_trip()
    }

    fn round_trip(&mut self) -> Result<()> {
        self.1.round_trip()
    }

    fn finish(&mut self) -> Result<()> {
        if self.0.keymap != Keymap::us() {
            self.0.load(Keymap::us())?;
        }
        self.1.round_trip()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::linux::display::keysyms;

    #[test]
    fn any_text_is_covered_by_few_keymaps() {
        let foreign = ('\u{4e00}'..).take(200).zip("a1 Q!\n".chars().cycle());
        let text =
            keysyms::of_text(&foreign.flat_map(<[char; 2]>::from).collect::<String>()).unwrap();
        let (mut map, mut loads) = (Keymap::us(), 0);
        for at in 0..text.len() {
            if map.find(text[at]).is_none() {
                (map, loads) = (Keymap::starting(&text[at..]), loads + 1);
            }
            assert!(map.find(text[at]).is_some(), "{:?}", text[at]);
        }
        assert_eq!(loads, 5);
    }
}
