//! Keys and characters as keysyms, which X11, Wayland and the portals all speak.

use xkeysym::Keysym;

use crate::{
    Error, Keystroke, Result,
    keys::{Chord, Key, Modifiers},
};

pub fn of_key(key: Key) -> Keysym {
    match key {
        Key::Char(c) => Keysym::from_char(c),
        Key::Function(number) => Keysym::new(Keysym::F1.raw() + u32::from(number) - 1),
        Key::Return => Keysym::Return,
        Key::Tab => Keysym::Tab,
        Key::Escape => Keysym::Escape,
        Key::Backspace => Keysym::BackSpace,
        Key::Delete => Keysym::Delete,
        Key::Insert => Keysym::Insert,
        Key::Home => Keysym::Home,
        Key::End => Keysym::End,
        Key::PageUp => Keysym::Page_Up,
        Key::PageDown => Keysym::Page_Down,
        Key::Left => Keysym::Left,
        Key::Right => Keysym::Right,
        Key::Up => Keysym::Up,
        Key::Down => Keysym::Down,
        Key::Menu => Keysym::Menu,
    }
}

/// The keysyms of one key.
pub struct Meanings {
    /// With the modifiers that are held.
    pub typed: Keysym,
    /// Without modifiers: in the active layout, and then in the user's others.
    pub plain: Vec<Keysym>,
}

/// What a press of this key does. `None` for a modifier.
pub fn keystroke(meanings: Meanings, mut held: Modifiers) -> Option<Keystroke> {
    let Meanings { typed, plain } = meanings;
    if typed.is_modifier_key() || plain.first().is_some_and(|it| it.is_modifier_key()) {
        return None;
    }
    let is_shortcut = held.ctrl || held.alt || held.meta;
    let character = typed.key_char().filter(|it| !it.is_control());
    let key = match character {
        None => named_key(typed),
        // Apps find a shortcut by its Latin letter, whatever layout is active.
        Some(c) if is_shortcut && c.is_alphabetic() => {
            let latin = plain
                .iter()
                .filter_map(|it| it.key_char())
                .find(char::is_ascii);
            Some(Key::Char(latin.unwrap_or(c)))
        }
        Some(c) if c.is_alphabetic() => c.to_lowercase().next().map(Key::Char),
        Some(c) => {
            // Shift has gone into the character.
            held.shift &= plain.first() == Some(&typed);
            Some(Key::Char(c))
        }
    };
    Some(Keystroke {
        chord: key.map(|key| Chord {
            modifiers: held,
            key,
        }),
        text: String::from_iter(character.filter(|_| !is_shortcut)),
    })
}

fn named_key(keysym: Keysym) -> Option<Key> {
    Some(match keysym {
        Keysym::Return | Keysym::KP_Enter => Key::Return,
        Keysym::Tab | Keysym::ISO_Left_Tab => Key::Tab,
        Keysym::Escape => Key::Escape,
        Keysym::BackSpace => Key::Backspace,
        Keysym::Delete | Keysym::KP_Delete => Key::Delete,
        Keysym::Insert | Keysym::KP_Insert => Key::Insert,
        Keysym::Home | Keysym::KP_Home => Key::Home,
        Keysym::End | Keysym::KP_End => Key::End,
        Keysym::Page_Up | Keysym::KP_Page_Up => Key::PageUp,
        Keysym::Page_Down | Keysym::KP_Page_Down => Key::PageDown,
        Keysym::Left | Keysym::KP_Left => Key::Left,
        Keysym::Right | Keysym::KP_Right => Key::Right,
        Keysym::Up | Keysym::KP_Up => Key::Up,
        Keysym::Down | Keysym::KP_Down => Key::Down,
        Keysym::Menu => Key::Menu,
        _ if (Keysym::F1..=Keysym::F24).contains(&keysym) => {
            Key::Function((keysym.raw() - Keysym::F1.raw() + 1) as u8)
        }
        _ => return None,
    })
}

pub fn of_modifiers(modifiers: Modifiers) -> Vec<Keysym> {
    let all = [
        (modifiers.ctrl, Keysym::Control_L),
        (modifiers.alt, Keysym::Alt_L),
        (modifiers.meta, Keysym::Super_L),
        (modifiers.shift, Keysym::Shift_L),
    ];
    (all.into_iter())
        .filter_map(|(held, keysym)| held.then_some(keysym))
        .collect()
}

/// Converts text to keysyms. A line break of any style is one Return. Text with any other control
/// character is refused, since that would act as a key.
pub fn of_text(text: &str) -> Result<Vec<Keysym>> {
    let keysym = |c: char| match c {
        '\n' | '\r' => Ok(Keysym::Return),
        '\t' => Ok(Keysym::Tab),
        c if c.is_control() || Keysym::from_char(c) == Keysym::NoSymbol => {
            Err(Error::failed(format!(
                "U+{:04X} is not text that can be typed; remove it, or press it with key",
                u32::from(c)
            )))
        }
        // Use the Unicode keysym, since toolkits disagree about some of the legacy ones.
        c if c > '\u{ff}' => Ok(Keysym::new(0x0100_0000 | u32::from(c))),
        c => Ok(Keysym::from_char(c)),
    };
    text.replace("\r\n", "\n").chars().map(keysym).collect()
}

/// Returns the Unicode keysym of a character that also has a legacy one.
pub fn canonical(keysym: Keysym) -> Keysym {
    match keysym.key_char() {
        Some(c) if c > '\u{ff}' => Keysym::new(0x0100_0000 | u32::from(c)),
        _ => keysym,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_told_as_a_chord_and_as_its_text() {
        use Keysym as K;
        for (typed, plain, held, chord, text) in [
            (K::A, vec![K::a], "shift+a", Some("shift+a"), "A"),
            (K::exclam, vec![K::_1], "shift+a", Some("!"), "!"),
            (
                K::Cyrillic_es,
                vec![K::Cyrillic_es, K::c],
                "ctrl+a",
                Some("ctrl+c"),
                "",
            ),
            (
                K::ISO_Left_Tab,
                vec![K::Tab],
                "shift+a",
                Some("shift+Tab"),
                "",
            ),
            (K::dead_acute, vec![K::dead_acute], "a", None, ""),
        ] {
            let held = held.parse::<Chord>().unwrap().modifiers;
            let key = keystroke(Meanings { typed, plain }, held).unwrap();
            assert_eq!(key.chord, chord.map(|it| it.parse().unwrap()));
            assert_eq!(key.text, text);
        }
    }

    #[test]
    fn every_style_of_line_break_is_one_return() {
        assert_eq!(of_text("\r\n\n\r").unwrap(), [Keysym::Return; 3]);
    }

    #[test]
    fn a_control_character_refuses_the_whole_text() {
        let error = of_text("rm\u{1b}").unwrap_err();
        assert!(error.message.contains("U+001B") && !error.sent);
    }

    #[test]
    fn a_layouts_older_keysym_matches_its_character() {
        assert_eq!(of_text("ж").unwrap(), [canonical(Keysym::Cyrillic_zhe)]);
    }
}
