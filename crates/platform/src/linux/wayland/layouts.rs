//! The user's keyboard layouts, from the keymap that the compositor gives every program. Which of
//! them is active, it tells only the app in front.

use std::{collections::HashMap, fs::File, os::unix::fs::FileExt};

use wayland_client::{
    Connection, Dispatch, QueueHandle,
    protocol::{
        wl_keyboard::{self, WlKeyboard},
        wl_seat::WlSeat,
    },
};
use xkeysym::Keysym;

use super::link::{Events, Link};
use crate::{Error, HANG_TIME, Result, linux::display::Job};

/// XKB numbers the keys from here, and evdev from 0.
const FIRST_KEYCODE: i32 = 8;

/// Compositors hold Shift or AltGr by themselves, but not both.
const LEVELS_IN_REACH: usize = 3;

/// For each layout, where each keysym is first found, by the word that the keymap has for it.
pub struct Layouts(Vec<HashMap<String, Place>>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    /// The key's evdev code.
    pub code: i32,
    /// 0 with no modifier, 1 with Shift, 2 with AltGr.
    pub level: usize,
}

impl Layouts {
    /// On a new connection, since the keymap can change and a keyboard cannot be given back.
    pub fn read(job: &Job) -> Result<Self> {
        let mut link = Link::connect()?;
        let seat: WlSeat = link.bind()?;
        // The portal's keyboard may be the only one, and have only just been plugged in.
        let plugged_in = || link.round_trip().map(|()| link.events.has_keyboard);
        if job.until(HANG_TIME, plugged_in)? {
            seat.get_keyboard(&link.handle(), ());
            link.round_trip()?;
        }
        Self::parse(&link.events.keymap).ok_or_else(|| {
            Error::unsupported(
                "the compositor does not tell its keyboard layout, so keys could be lost. Use \
                 set, click or menu, which need none",
            )
        })
    }

    /// Reads a keymap as libxkbcommon writes it, with its keys in the order of their codes.
    fn parse(keymap: &str) -> Option<Self> {
        let (mut codes, mut keys) = (HashMap::new(), Vec::new());
        for statement in keymap.split(';') {
            let Some((before, rest)) = statement.split_once('<') else {
                continue;
            };
            let Some((name, value)) = rest.split_once('>') else {
                continue;
            };
            if before.ends_with("key ") {
                keys.extend(codes.get(name).map(|&code| (code, symbol_lists(value))));
            } else if let Ok(code) = value.trim_start_matches([' ', '=']).parse::<u16>() {
                codes.insert(name, i32::from(code) - FIRST_KEYCODE);
            }
        }
        let count = keys.iter().map(|(_, lists)| lists.len()).max()?;
        let mut layouts = vec![HashMap::new(); count];
        for (code, lists) in keys {
            // A key with fewer layouts than the keyboard starts over.
            for (layout, list) in layouts.iter_mut().zip(lists.iter().cycle()) {
                for (level, word) in list.split(',').enumerate() {
                    let place = Place { code, level };
                    layout.entry(word.trim().to_owned()).or_insert(place);
                }
            }
        }
        (count > 0).then_some(Self(layouts))
    }

    fn places(&self, keysym: Keysym) -> impl Iterator<Item = Place> {
        let name = keysym.name().and_then(|name| name.strip_prefix("XK_"));
        let number = format!("{:#x}", keysym.raw());
        let place = move |layout: &HashMap<String, Place>| {
            let named = name.and_then(|name| layout.get(name));
            named.or(layout.get(&number)).copied()
        };
        let places = self.0.iter().filter_map(place);
        places.filter(|place| place.level < LEVELS_IN_REACH)
    }

    pub fn all_have(&self, keysym: Keysym) -> bool {
        self.places(keysym).count() == self.0.len()
    }

    /// `None` unless the layouts that have this keysym agree on its place.
    pub fn place(&self, keysym: Keysym) -> Option<Place> {
        let mut places = self.places(keysym);
        places.next().filter(|first| places.all(|it| it == *first))
    }
}

/// One list for each layout, from `{ [ a, A ] }` or from `{ symbols[1]= [ a, A ], actions[1]= … }`.
fn symbol_lists(key: &str) -> Vec<&str> {
    let (mut lists, mut field) = (Vec::new(), "symbols");
    for (before, inside) in key.split(']').filter_map(|part| part.rsplit_once('[')) {
        if before.ends_with(char::is_alphabetic) {
            field = before;
        } else if field.ends_with("symbols") {
            lists.push(inside);
        }
    }
    lists
}

impl Dispatch<WlKeyboard, ()> for Events {
    fn event(
        events: &mut Self,
        _: &WlKeyboard,
        event: wl_keyboard::Event,
        (): &(),
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        if let wl_keyboard::Event::Keymap { fd, size, .. } = event {
            let mut bytes = vec![0; size as usize];
            if File::from(fd).read_exact_at(&mut bytes, 0).is_ok() {
                events.keymap = String::from_utf8_lossy(&bytes).into_owned();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Older versions of libxkbcommon write names, and newer ones numbers.
    const KEYMAP: &str = r#"xkb_keymap {
        xkb_keycodes { minimum = 8; <AE01> = 10; <AD01> = 24; <AC02>  = 39; <PGUP> = 112;
            alias <LatS> = <AC02>; };
        xkb_symbols "a+b" { name[Group1]="A; <B>";
            key <AE01> { [ 1, exclam, at, bar ] };
            key <AD01> { type[1]= "A", symbols[1]= [ 0x71, 0x51 ], symbols[2]= [ 0x73, 0x71 ] };
            key <AC02> { symbols[Group1]= [ Cyrillic_yeru, x ], actions[Group1]= [ NoAction() ],
                symbols[Group2]= [ w, W ], actions[Group2]= [ Private(data[0]=0x50) ] };
            key <PGUP> { [ Prior ] };
            modifier_map Shift { <AE01> };
        }; };"#;

    #[test]
    fn a_keysym_is_sure_only_if_every_layout_has_it_within_reach() {
        let layouts = Layouts::parse(KEYMAP).unwrap();
        let sure = |c: &char| layouts.all_have(Keysym::from_char(*c));
        assert_eq!("1!@|qQswx".chars().filter(sure).collect::<String>(), "1!@q");
        assert!(layouts.all_have(Keysym::Page_Up));

        assert_eq!(layouts.place(Keysym::w), Some(Place { code: 31, level: 0 }));
        assert_eq!(layouts.place(Keysym::q), None);
        assert!(Layouts::parse("").is_none());
    }
}
