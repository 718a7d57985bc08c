//! The user's keyboard layouts, from the keymap that the compositor gives every program. Only the
//! app in front is told which layout is active, so a key is safe only if all of them have it.

use std::{collections::HashMap, fs::File, os::unix::fs::FileExt};

use wayland_client::{
    Connection, Dispatch, QueueHandle,
    protocol::{
        wl_keyboard::{self, WlKeyboard},
        wl_seat::WlSeat,
    },
};
use xkeysym::Keysym;

use super::{
    link::{Link, LinkState},
    xkb::Keymap,
};
use crate::{Error, HANG_TIME, Result, linux::display::Job};

/// XKB numbers the keys from here, and evdev from 0.
const FIRST_KEYCODE: u32 = 8;
/// evdev's `KEY_MAX`.
const LAST_EVDEV_CODE: u16 = 0x2ff;

/// Compositors add Shift or AltGr to a keysym by themselves, but not both.
const USABLE_LEVELS: usize = 3;

/// For each layout, the key that a compositor would press for each keysym. It takes the first key
/// that has the keysym, so the entry is `None` if that key cannot type it.
pub struct Layouts(Vec<HashMap<Keysym, Option<KeyPosition>>>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KeyPosition {
    /// The key's evdev code.
    pub code: i32,
    /// 0 with no modifier, 1 with Shift, 2 with AltGr.
    pub level: usize,
}

impl Layouts {
    /// Reads the current keymap. It uses a new connection, since the keymap can change and a bound
    /// keyboard cannot be released.
    pub fn read(job: &Job) -> Result<Self> {
        let mut link = Link::connect()?;
        let seat: WlSeat = link.bind()?;
        // The portal's keyboard may be the only one, and have only just been plugged in.
        let plugged_in = || link.round_trip().map(|()| link.state.has_keyboard);
        if job.until(HANG_TIME, plugged_in)? {
            seat.get_keyboard(&link.handle(), ());
            link.round_trip()?;
        }
        Self::parse(&link.state.keymap)?.ok_or_else(|| {
            Error::unsupported(
                "the compositor does not tell its keyboard layout, so keys could be lost. Use \
                 set, click or menu, which need none",
            )
        })
    }

    /// Lists the keys of a keymap in XKB's text format. `None` if it is invalid or has no layout.
    fn parse(text: &str) -> Result<Option<Self>> {
        let Some(keymap) = Keymap::compile(text)? else {
            return Ok(None);
        };
        let keys_of = |layout| {
            let mut keys = HashMap::new();
            for code in 0..=LAST_EVDEV_CODE {
                let levels = keymap.levels(u32::from(code) + FIRST_KEYCODE, layout);
                for (level, keysyms) in levels.into_iter().enumerate() {
                    // A level with several keysyms would type them all.
                    let is_usable = level < USABLE_LEVELS && keysyms.len() == 1;
                    let position = is_usable.then_some(KeyPosition {
                        code: code.into(),
                        level,
                    });
                    for keysym in keysyms {
                        keys.entry(keysym).or_insert(position);
                    }
                }
            }
            keys
        };
        let layouts: Vec<_> = (0..keymap.layout_count()).map(keys_of).collect();
        Ok((!layouts.is_empty()).then_some(Self(layouts)))
    }

    fn positions(&self, keysym: Keysym) -> impl Iterator<Item = KeyPosition> {
        self.0
            .iter()
            .filter_map(move |layout| *layout.get(&keysym)?)
    }

    /// Whether the keysym can be typed whichever layout is active.
    pub fn all_have(&self, keysym: Keysym) -> bool {
        self.positions(keysym).count() == self.0.len()
    }

    /// Finds the key for a keysym. `None` unless the layouts that have it agree on the key and
    /// level.
    pub fn position(&self, keysym: Keysym) -> Option<KeyPosition> {
        let mut positions = self.positions(keysym);
        positions
            .next()
            .filter(|first| positions.all(|it| it == *first))
    }
}

impl Dispatch<WlKeyboard, ()> for LinkState {
    fn event(
        state: &mut Self,
        _: &WlKeyboard,
        event: wl_keyboard::Event,
        (): &(),
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        if let wl_keyboard::Event::Keymap { fd, size, .. } = event {
            let mut bytes = vec![0; size as usize];
            if File::from(fd).read_exact_at(&mut bytes, 0).is_ok() {
                state.keymap = String::from_utf8_lossy(&bytes).into_owned();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Compiles the system's own layouts, such as `us+ru:2`.
    fn system(symbols: &str) -> Layouts {
        let keymap = format!(
            r#"xkb_keymap {{ xkb_keycodes {{ include "evdev+aliases(qwerty)" }};
            xkb_types {{ include "complete" }}; xkb_compat {{ include "complete" }};
            xkb_symbols {{ include "pc+{symbols}" }}; }};"#
        );
        Layouts::parse(&keymap).unwrap().unwrap()
    }

    fn typeable(layouts: &Layouts, characters: &str) -> String {
        let is_typeable = |c: &char| layouts.all_have(Keysym::from_char(*c));
        characters.chars().filter(is_typeable).collect()
    }

    fn key(layouts: &Layouts, character: char) -> Option<(i32, usize)> {
        let position = layouts.position(Keysym::from_char(character))?;
        Some((position.code, position.level))
    }

    /// Older versions of libxkbcommon write keysyms as names, and newer ones as numbers.
    const KEYMAP: &str = r#"xkb_keymap {
        xkb_keycodes { minimum = 8; <AE01> = 10; <AD01> = 24; <AC02>  = 39; <AB01> = 52;
            <PGUP> = 112; alias <LatS> = <AC02>; };
        xkb_types { include "complete" }; xkb_compat { };
        xkb_symbols "a+b" { name[Group1]="A; <B>";
            key <AE01> { [ 1, exclam, at, bar ] };
            key <AD01> { type[1]= "ALPHABETIC", symbols[1]= [ 0x71, 0x51 ], symbols[2]= [ 0x73, 0x71 ] };
            key <LatS> { symbols[Group1]= [ Cyrillic_yeru, x ], actions[Group1]= [ NoAction() ],
                symbols[Group2]= [ w, W ], actions[Group2]= [ Private(data[0]=0x50) ] };
            key <AB01> { [ { y, z }, bar ] };
            key <PGUP> { [ Prior ] };
            modifier_map Shift { <AE01> };
        }; };"#;

    #[test]
    fn a_keysym_is_typeable_only_if_every_layout_has_it_on_a_usable_level() {
        // A compositor ends its keymap with a NUL.
        let layouts = Layouts::parse(&format!("{KEYMAP}\0")).unwrap().unwrap();
        assert_eq!(typeable(&layouts, "1!@|qQswxyz"), "1!@q");
        assert!(layouts.all_have(Keysym::Page_Up));

        assert_eq!(key(&layouts, 'w'), Some((31, 0)));
        assert_eq!(key(&layouts, 'q'), None);
    }

    #[test]
    fn an_invalid_keymap_has_no_layouts() {
        for text in ["", "\0", "not a keymap", &KEYMAP[..KEYMAP.len() / 2]] {
            assert!(Layouts::parse(text).unwrap().is_none(), "{text:?}");
        }
    }

    #[test]
    fn a_us_layout_types_every_ascii_password() {
        let ascii: String = (' '..='~').collect();
        assert_eq!(typeable(&system("us"), &ascii), ascii);
    }

    #[test]
    fn each_layout_has_its_own_keys_and_levels() {
        for (symbols, character, code, level) in [
            ("us", 'z', 44, 0),
            ("us", '@', 3, 1),
            ("de", 'z', 21, 0),
            ("de", 'Z', 21, 1),
            ("de", '@', 16, 2),
            ("fr", 'a', 16, 0),
            ("fr", '1', 2, 1),
            ("us(dvorak)", 's', 39, 0),
            ("ru", 'ы', 31, 0),
        ] {
            assert_eq!(
                key(&system(symbols), character),
                Some((code, level)),
                "{symbols} {character}"
            );
        }
    }

    #[test]
    fn a_dead_key_does_not_count_as_its_character() {
        assert_eq!(typeable(&system("de"), "^`+"), "+");
        assert_eq!(typeable(&system("de(nodeadkeys)"), "^`+"), "^`+");
    }

    #[test]
    fn with_several_layouts_only_what_all_have_is_typeable() {
        let layouts = system("us+ru:2");
        assert_eq!(typeable(&layouts, "aZы1 .@"), "1 .");
        assert!(layouts.all_have(Keysym::Return) && layouts.all_have(Keysym::Control_L));
        // A shortcut can still use the key that has the Latin letter.
        assert_eq!(key(&layouts, 's'), Some((31, 0)));

        let layouts = system("us+de:2+fr:3");
        assert_eq!(typeable(&layouts, "azé"), "az");
        assert_eq!(
            (key(&layouts, 'z'), key(&layouts, 's')),
            (None, Some((31, 0)))
        );
    }
}
