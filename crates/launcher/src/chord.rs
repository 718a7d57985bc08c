//! The launcher's hotkeys and shortcuts.
//!
//! These are keys that the user presses, so there are some that deskhand never sends to an app and
//! that `deskhand_tree::keys::Key` lacks, such as Pause and Print Screen.

use std::fmt;
use std::str::FromStr;

use deskhand_tree::keys::Modifiers;

const MAC: bool = cfg!(target_os = "macos");

/// Keys that have a name: ours, the keysym's name and number, and the label on a key cap.
const NAMED: &[(&str, &str, u32, &str)] = &[
    ("space", "space", 0x20, "Space"),
    ("enter", "Return", 0xff0d, "↵"),
    ("escape", "Escape", 0xff1b, "Esc"),
    ("tab", "Tab", 0xff09, "Tab"),
    ("backspace", "BackSpace", 0xff08, "⌫"),
    ("delete", "Delete", 0xffff, "Del"),
    ("insert", "Insert", 0xff63, "Ins"),
    ("home", "Home", 0xff50, "Home"),
    ("end", "End", 0xff57, "End"),
    ("pageup", "Page_Up", 0xff55, "PgUp"),
    ("pagedown", "Page_Down", 0xff56, "PgDn"),
    ("left", "Left", 0xff51, "←"),
    ("up", "Up", 0xff52, "↑"),
    ("right", "Right", 0xff53, "→"),
    ("down", "Down", 0xff54, "↓"),
    ("pause", "Pause", 0xff13, "Pause"),
    ("printscreen", "Print", 0xff61, "Print"),
    ("plus", "plus", 0x2b, "+"),
    ("\\", "backslash", 0x5c, "\\"),
    ("/", "slash", 0x2f, "/"),
    (",", "comma", 0x2c, ","),
    (".", "period", 0x2e, "."),
    (";", "semicolon", 0x3b, ";"),
    ("'", "apostrophe", 0x27, "'"),
    ("`", "grave", 0x60, "`"),
    ("-", "minus", 0x2d, "-"),
    ("=", "equal", 0x3d, "="),
    ("[", "bracketleft", 0x5b, "["),
    ("]", "bracketright", 0x5d, "]"),
];

/// A key with its modifiers, written like `super+shift+n`, in any letter case. `cmd` and `super`
/// are one key, and `mod` is Cmd on macOS and Ctrl elsewhere.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Chord {
    pub modifiers: Modifiers,
    /// One character, `f1` to `f24`, or a name such as `space`; in lower case.
    pub key: String,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum ChordError {
    #[error("{0:?} is not a key (write a chord like \"ctrl+alt+space\")")]
    Key(String),
    #[error("{0:?} is not a modifier (those are ctrl, alt, shift and super or cmd)")]
    Modifier(String),
}

impl FromStr for Chord {
    type Err = ChordError;

    fn from_str(text: &str) -> Result<Self, ChordError> {
        let text = text.to_lowercase();
        let mut parts = text.split('+').map(str::trim);
        let key = parts.next_back().unwrap_or_default();
        let mut chord = Self {
            key: Self::key_named(key).ok_or_else(|| ChordError::Key(key.into()))?,
            ..Self::default()
        };
        for part in parts {
            match part {
                "ctrl" | "control" => chord.modifiers.ctrl = true,
                "alt" | "option" | "opt" => chord.modifiers.alt = true,
                "shift" => chord.modifiers.shift = true,
                "super" | "cmd" | "command" | "meta" | "win" => chord.modifiers.meta = true,
                "mod" if MAC => chord.modifiers.meta = true,
                "mod" => chord.modifiers.ctrl = true,
                _ => return Err(ChordError::Modifier(part.into())),
            }
        }
        Ok(chord)
    }
}

impl Chord {
    pub(crate) fn key_named(name: &str) -> Option<String> {
        let known = NAMED.iter().find(|(ours, keysym, _, label)| {
            [ours, keysym, label]
                .iter()
                .any(|known| known.eq_ignore_ascii_case(name))
        });
        match known {
            Some((ours, ..)) => Some((*ours).into()),
            None => (name.chars().count() == 1 || function_key(name).is_some())
                .then(|| name.to_lowercase()),
        }
    }

    /// Parses one of the launcher's own shortcuts, which are literals.
    pub(crate) fn of(text: &str) -> Self {
        text.parse().expect("a valid chord")
    }

    /// Whether binding it leaves ordinary typing alone.
    pub(crate) fn can_be_global(&self) -> bool {
        let spare =
            function_key(&self.key).is_some() || matches!(&*self.key, "pause" | "printscreen");
        self.modifiers.ctrl || self.modifiers.alt || self.modifiers.meta || spare
    }

    fn named(&self) -> Option<&'static (&'static str, &'static str, u32, &'static str)> {
        NAMED.iter().find(|(name, ..)| *name == self.key)
    }

    /// Returns the key as X11 and Wayland number it.
    pub fn keysym(&self) -> u32 {
        match (self.named(), function_key(&self.key)) {
            (Some((_, _, keysym, _)), _) => *keysym,
            (_, Some(number)) => 0xffbd + number,
            _ => match self.key.chars().next().map_or(0, u32::from) {
                latin @ ..0x100 => latin,
                other => 0x0100_0000 + other,
            },
        }
    }

    fn held<'a>(&self, names: [&'a str; 4]) -> impl Iterator<Item = &'a str> + use<'a> {
        let held = self.modifiers;
        let held = [held.meta, held.ctrl, held.alt, held.shift];
        names
            .into_iter()
            .zip(held)
            .filter_map(|(name, held)| held.then_some(name))
    }

    /// Returns one label for each key to press.
    pub(crate) fn caps(&self) -> Vec<String> {
        let names = if MAC {
            ["⌘", "⌃", "⌥", "⇧"]
        } else {
            ["Super", "Ctrl", "Alt", "Shift"]
        };
        let key = self
            .named()
            .map_or_else(|| self.key.to_uppercase(), |key| key.3.into());
        self.held(names).map(String::from).chain([key]).collect()
    }

    /// Formats it for people to read.
    pub fn label(&self) -> String {
        self.caps().join(if MAC { "" } else { "+" })
    }
}

/// Formats it for the settings file.
impl fmt::Display for Chord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for name in self.held([if MAC { "cmd" } else { "super" }, "ctrl", "alt", "shift"]) {
            write!(f, "{name}+")?;
        }
        f.write_str(&self.key)
    }
}

fn function_key(name: &str) -> Option<u32> {
    let number = name.strip_prefix(['f', 'F'])?.parse().ok()?;
    (1..=24).contains(&number).then_some(number)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_chord_are_equal() {
        for text in ["Super+\\", "CMD + Backslash", " meta+\\ "] {
            assert_eq!(text.parse(), Ok(Chord::of("super+\\")));
        }
        assert_eq!(Chord::of("alt+Return"), Chord::of("option+enter"));
    }

    #[test]
    fn every_key_reads_back_as_written() {
        for key in NAMED.iter().map(|key| key.0).chain(["f12", "é", "7"]) {
            let chord = Chord::of(&format!("ctrl+shift+{key}"));
            assert_eq!(chord.to_string().parse(), Ok(chord));
        }
    }

    #[test]
    fn errors_name_the_part_that_is_wrong() {
        assert_eq!(
            "hyper+j".parse::<Chord>(),
            Err(ChordError::Modifier("hyper".into()))
        );
        assert_eq!(
            "ctrl+".parse::<Chord>(),
            Err(ChordError::Key(String::new()))
        );
        assert_eq!(
            "ctrl+f25".parse::<Chord>(),
            Err(ChordError::Key("f25".into()))
        );
    }
}
