//! The original's names for keys and modifiers, as our chords.

use deskhand_desktop::{Error, Result};
use deskhand_tree::text::quote_start;

/// What the key codes from 0 up type on a US keyboard. A space stands for none.
const US_LAYOUT: &str = "asdfhgzxcv bqweryt123465=97-80]ou[ip lj'k;\\,/nm.  `";

/// A key code, our name for the key, and the original's other names for it.
const NAMED: &[(u16, &str, &[&str])] = &[
    (36, "Return", &["enter"]),
    (48, "Tab", &[]),
    (49, "Space", &[]),
    (51, "Backspace", &["delete"]),
    (53, "Escape", &["esc"]),
    (115, "Home", &[]),
    (116, "PageUp", &["page_up", "pgup"]),
    (
        117,
        "Del",
        &["forwarddelete", "forward_delete", "fwddelete"],
    ),
    (119, "End", &[]),
    (121, "PageDown", &["page_down", "pgdn"]),
    (123, "Left", &["arrowleft"]),
    (124, "Right", &["arrowright"]),
    (125, "Down", &["arrowdown"]),
    (126, "Up", &["arrowup"]),
];

const FUNCTION_KEYS: [u16; 12] = [122, 120, 99, 118, 96, 97, 98, 100, 101, 109, 103, 111];

#[derive(Debug)]
pub struct Press {
    /// The chord as the `key` operation takes it.
    pub chord: String,
    /// The chord as the caller wrote it.
    pub written: String,
}

impl Press {
    pub fn new(name: &str, modifiers: &[&str]) -> Result<Self> {
        let unknown =
            |name, kind| Error::invalid(format!("{} is not {kind}", quote_start(name, 40)));
        let mut parts = Vec::new();
        for modifier in modifiers {
            parts.push(match modifier.to_lowercase().as_str() {
                "shift" => "shift",
                "control" | "ctrl" => "ctrl",
                "option" | "opt" | "alt" => "alt",
                "command" | "cmd" => "mod",
                // These are ignored, since the backend sets them where a key needs them.
                "capslock" | "caps" | "help" | "function" | "fn" | "numericpad" | "numpad" => {
                    continue;
                }
                // This cannot be ignored, since the key alone would do something else.
                _ => return Err(unknown(modifier, "Command, Shift, Option or Control")),
            });
        }
        let key = key(&name.to_lowercase());
        let key = key.ok_or_else(|| unknown(name, "a key such as Return, Tab, Up, F5 or a"))?;
        parts.push(&key);
        Ok(Self {
            chord: parts.join("+"),
            written: [modifiers, &[name]].concat().join("+"),
        })
    }
}

fn key(name: &str) -> Option<String> {
    if name.chars().count() == 1 && !name.contains(char::is_control) {
        return Some(name.to_owned());
    }
    let code = name.parse::<u16>().ok();
    for (own, ours, others) in NAMED {
        if Some(*own) == code || ours.eq_ignore_ascii_case(name) || others.contains(&name) {
            return Some((*ours).to_owned());
        }
    }
    for (ours, own) in (1..).map(|number| format!("f{number}")).zip(FUNCTION_KEYS) {
        if Some(own) == code || ours == name {
            return Some(ours);
        }
    }
    let printed = US_LAYOUT.chars().nth(code?.into())?;
    (printed != ' ').then(|| printed.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_key_codes_mean_what_they_mean_on_a_mac() {
        for (name, modifiers, chord) in [
            ("Delete", &[][..], "Backspace"),
            ("fwddelete", &[], "Del"),
            ("B", &["Command", "SHIFT"], "mod+shift+b"),
            ("ArrowLeft", &["fn", "opt"], "alt+Left"),
            ("5", &[], "5"),
            ("36", &[], "Return"),
            ("11", &[], "b"),
            ("46", &[], "m"),
            ("50", &[], "`"),
            ("96", &[], "f5"),
            ("F12", &[], "f12"),
        ] {
            assert_eq!(Press::new(name, modifiers).unwrap().chord, chord);
        }
        for (name, modifiers) in [
            ("Retrun", &[][..]),
            ("999", &[]),
            ("", &[]),
            ("q", &["Comand"]),
        ] {
            assert!(Press::new(name, modifiers).is_err(), "{name}");
        }
    }
}
