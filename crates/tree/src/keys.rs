//! Key chords, as users write them: `ctrl+s`, `Return`, `mod+shift+n`.

use std::{fmt, str::FromStr};

use crate::text::quote_start;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Chord {
    pub modifiers: Modifiers,
    pub key: Key,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Modifiers {
    pub ctrl: bool,
    pub alt: bool,
    pub shift: bool,
    /// Command on macOS, Super elsewhere.
    pub meta: bool,
}

impl Modifiers {
    pub const NONE: Self = Self {
        ctrl: false,
        alt: false,
        shift: false,
        meta: false,
    };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    /// The key that types this character. Letters are in lower case.
    Char(char),
    /// F1 to F24.
    Function(u8),
    Return,
    Tab,
    Escape,
    Backspace,
    Delete,
    Insert,
    Home,
    End,
    PageUp,
    PageDown,
    Left,
    Right,
    Up,
    Down,
    Menu,
}

/// The first name of a key is the one that is printed.
const NAMES: &[(Key, &[&str])] = &[
    (Key::Return, &["Return", "Enter"]),
    (Key::Tab, &["Tab"]),
    (Key::Escape, &["Escape", "Esc"]),
    (Key::Backspace, &["Backspace"]),
    (Key::Delete, &["Delete", "Del"]),
    (Key::Insert, &["Insert", "Ins"]),
    (Key::Home, &["Home"]),
    (Key::End, &["End"]),
    (Key::PageUp, &["PageUp", "Page_Up", "PgUp"]),
    (Key::PageDown, &["PageDown", "Page_Down", "PgDn", "PgDown"]),
    (Key::Left, &["Left", "ArrowLeft"]),
    (Key::Right, &["Right", "ArrowRight"]),
    (Key::Up, &["Up", "ArrowUp"]),
    (Key::Down, &["Down", "ArrowDown"]),
    (Key::Menu, &["Menu"]),
    (Key::Char(' '), &["Space"]),
    (Key::Char('+'), &["plus"]),
    (Key::Char('-'), &["minus"]),
    (Key::Char('='), &["equal"]),
    (Key::Char(','), &["comma"]),
    (Key::Char('.'), &["period"]),
    (Key::Char('/'), &["slash"]),
    (Key::Char('\\'), &["backslash"]),
];

impl Chord {
    pub fn plain(key: Key) -> Self {
        Self {
            modifiers: Modifiers::default(),
            key,
        }
    }

    /// Moves the caret to the end of a field. On a Mac, End only scrolls.
    pub fn end_of_text() -> Self {
        let key = if cfg!(target_os = "macos") {
            Key::Down
        } else {
            Key::End
        };
        Self {
            key,
            ..Self::shortcut(' ')
        }
    }

    /// With the platform's modifier for shortcuts.
    pub fn shortcut(letter: char) -> Self {
        let meta = cfg!(target_os = "macos");
        Self {
            modifiers: Modifiers {
                ctrl: !meta,
                meta,
                ..Modifiers::default()
            },
            key: Key::Char(letter),
        }
    }
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "{} is not a key or a modifier. A chord is ctrl, alt, shift, cmd, super or mod, joined by + to \
     one character or to a key such as Return, Tab, Escape, Space, Delete, Up, PageDown or F5. \
     For text, use type",
    quote_start(.0, 40)
)]
pub struct UnknownKey(String);

impl FromStr for Chord {
    type Err = UnknownKey;

    fn from_str(text: &str) -> Result<Self, UnknownKey> {
        let text = if text == " " { text } else { text.trim() };
        // The last character is always the key's, so `ctrl++` means the plus key.
        let last = text.char_indices().next_back().map_or(0, |(at, _)| at);
        let (held, key) = text.split_at(text[..last].rfind('+').map_or(0, |at| at + 1));
        let mut modifiers = Modifiers::default();
        for name in held.split_terminator('+') {
            match name.trim().to_lowercase().as_str() {
                "ctrl" | "control" => modifiers.ctrl = true,
                "alt" | "option" | "opt" => modifiers.alt = true,
                "shift" => modifiers.shift = true,
                "cmd" | "command" | "super" | "meta" | "win" => modifiers.meta = true,
                "mod" if cfg!(target_os = "macos") => modifiers.meta = true,
                "mod" => modifiers.ctrl = true,
                _ => return Err(UnknownKey(name.to_owned())),
            }
        }
        let key = if key == " " { key } else { key.trim() };
        // `ctrl+S` is how menus write `ctrl+s`; a capital on its own is typed with Shift.
        modifiers.shift |= held.is_empty() && key.chars().count() == 1 && key != key.to_lowercase();
        Ok(Self {
            modifiers,
            key: key.parse()?,
        })
    }
}

impl FromStr for Key {
    type Err = UnknownKey;

    fn from_str(name: &str) -> Result<Self, UnknownKey> {
        let lower = name.to_lowercase();
        let mut chars = lower.chars();
        if let (Some(c), None) = (chars.next(), chars.next())
            && !c.is_control()
        {
            return Ok(Self::Char(c));
        }
        if let Some(Ok(number @ 1..=24)) = lower.strip_prefix('f').map(str::parse) {
            return Ok(Self::Function(number));
        }
        let named = NAMES
            .iter()
            .find(|(_, names)| names.iter().any(|n| n.eq_ignore_ascii_case(name)));
        named
            .map(|(key, _)| *key)
            .ok_or_else(|| UnknownKey(name.to_owned()))
    }
}

impl fmt::Display for Chord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Modifiers {
            ctrl,
            alt,
            shift,
            meta,
        } = self.modifiers;
        let meta_name = if cfg!(target_os = "macos") {
            "cmd"
        } else {
            "super"
        };
        for (held, name) in [
            (ctrl, "ctrl"),
            (alt, "alt"),
            (shift, "shift"),
            (meta, meta_name),
        ] {
            if held {
                write!(f, "{name}+")?;
            }
        }
        match (self.key, NAMES.iter().find(|(key, _)| *key == self.key)) {
            (_, Some((_, names))) => f.write_str(names[0]),
            (Key::Function(number), _) => write!(f, "F{number}"),
            (Key::Char(c), _) => write!(f, "{c}"),
            (other, None) => write!(f, "{other:?}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chords_read_as_people_write_them() {
        for (written, meant) in [
            ("Ctrl+S", "ctrl+s"),
            ("shift + control + tab", "ctrl+shift+Tab"),
            ("ctrl++", "ctrl+plus"),
            ("+", "plus"),
            ("A", "shift+a"),
            ("enter", "Return"),
            ("alt+f4", "alt+F4"),
            ("ü", "ü"),
        ] {
            assert_eq!(written.parse::<Chord>().unwrap().to_string(), meant);
        }
        assert_eq!("mod+s".parse(), Ok(Chord::shortcut('s')));
        for written in ["", "ctrl+", "ctrl", "hello", "hyper+a", "F25", "\u{7}"] {
            assert!(written.parse::<Chord>().is_err(), "{written:?}");
        }
    }
}
