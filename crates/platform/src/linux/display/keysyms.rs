//! Keys and characters as keysyms, which X11, Wayland and the portals all speak.

use xkeysym::Keysym;

use crate::{
    Error, Result,
    keys::{Key, Modifiers},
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
