//! Keys by meaning, and the physical key codes that macOS wants.

use super::{
    system::{KeyCap, TappedKey},
    value::Attributes,
};
use crate::{
    Keystroke,
    keys::{Chord, Key, Modifiers},
};

pub const ESCAPE: u16 = 53;
const NUMBER_PAD_ENTER: u16 = 76;

/// Keys that are in the same place on every layout. A Mac has Help where others have Insert.
const FIXED: &[(Key, u16)] = &[
    (Key::Return, 36),
    (Key::Tab, 48),
    (Key::Char(' '), 49),
    (Key::Backspace, 51),
    (Key::Escape, ESCAPE),
    (Key::Menu, 110),
    (Key::Insert, 114),
    (Key::Home, 115),
    (Key::PageUp, 116),
    (Key::Delete, 117),
    (Key::End, 119),
    (Key::PageDown, 121),
    (Key::Left, 123),
    (Key::Right, 124),
    (Key::Down, 125),
    (Key::Up, 126),
];

/// F1 to F20.
const FUNCTION_KEYS: [u16; 20] = [
    122, 120, 99, 118, 96, 97, 98, 100, 101, 109, 103, 111, 105, 107, 113, 106, 64, 79, 80, 90,
];

fn fixed_keys() -> impl Iterator<Item = (Key, u16)> {
    let function_keys = (1..).map(Key::Function).zip(FUNCTION_KEYS);
    FIXED.iter().copied().chain(function_keys)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stroke {
    pub code: u16,
    pub held: Modifiers,
    pub text: Option<char>,
}

/// Finds the stroke for a chord. `None` if the keyboard has no such key. `commanded` is the layout
/// while Command is held, and is empty if the chord has no Command.
pub fn chord(chord: &Chord, layout: &[KeyCap], commanded: &[KeyCap]) -> Option<Stroke> {
    let (mut held, text) = (chord.modifiers, None);
    if let Some((_, code)) = fixed_keys().find(|(key, _)| *key == chord.key) {
        return Some(Stroke { code, held, text });
    }
    let Key::Char(wanted) = chord.key else {
        return None;
    };
    if !(held.ctrl || held.alt || held.meta) && (!held.shift || wanted.is_alphabetic()) {
        let upper = wanted.to_uppercase().next().filter(|_| held.shift);
        return Some(character(upper.unwrap_or(wanted), layout));
    }
    let cap = key_cap(wanted, layout, commanded)?;
    held.shift |= cap.shift;
    held.alt |= cap.option;
    let code = cap.code;
    Some(Stroke { code, held, text })
}

/// Finds the key for a character in a shortcut. With Command held, most layouts ignore Shift, and
/// so have no `+`. It is then Shift with the key that has `=`, wherever Command has put that.
fn key_cap(wanted: char, layout: &[KeyCap], commanded: &[KeyCap]) -> Option<KeyCap> {
    let commanded_key = |character| {
        let mut caps = commanded.iter().filter(|cap| !cap.option);
        caps.find(|cap| cap.character == character).copied()
    };
    commanded_key(wanted).or_else(|| {
        let cap = *layout.iter().find(|cap| cap.character == wanted)?;
        let is_bare = |other: &&KeyCap| other.code == cap.code && !other.shift && !other.option;
        let moved = (layout.iter().find(is_bare)).and_then(|bare| commanded_key(bare.character));
        Some(KeyCap {
            code: moved.unwrap_or(cap).code,
            ..cap
        })
    })
}

/// Builds the stroke that types a character. The event carries the character itself, and also the
/// code of a key that has it, for apps that look at key codes.
pub fn character(character: char, layout: &[KeyCap]) -> Stroke {
    let mut held = Modifiers::default();
    // A payload that starts with a line break or a tab is dropped.
    let fixed = match character {
        '\n' | '\r' => Key::Return,
        '\t' => Key::Tab,
        other => Key::Char(other),
    };
    if let Some((_, code)) = fixed_keys().find(|(key, _)| *key == fixed) {
        let text = None;
        return Stroke { code, held, text };
    }
    // With Option held, a terminal would take the key for a command.
    let mut caps = layout.iter().filter(|cap| !cap.option);
    let cap = caps.find(|cap| cap.character == character);
    held.shift = cap.is_some_and(|cap| cap.shift);
    Stroke {
        code: cap.map_or(0, |cap| cap.code),
        held,
        text: Some(character),
    }
}

/// Says what a key of the user's means. `layout` is asked only for a shortcut.
pub fn keystroke(pressed: &TappedKey, layout: impl FnOnce() -> Vec<KeyCap>) -> Keystroke {
    let TappedKey { code, held, .. } = *pressed;
    let is_shortcut = held.ctrl || held.meta;
    // AppKit keeps these characters for keys that type nothing.
    let types =
        |c: &char| !(is_shortcut || c.is_control() || ('\u{f700}'..='\u{f7ff}').contains(c));
    let text: String = pressed.text.chars().filter(types).collect();
    let mut fixed = fixed_keys().chain([(Key::Return, NUMBER_PAD_ENTER)]);
    let chord = |modifiers, key| Chord { modifiers, key };
    let chord = if let Some((key, _)) = fixed.find(|(_, known)| *known == code) {
        Some(chord(held, key))
    } else if is_shortcut {
        let bare =
            (layout().into_iter()).filter(|cap| cap.code == code && !cap.shift && !cap.option);
        // Apps find their shortcuts by the Latin layout.
        let cap = bare.min_by_key(|cap| !cap.character.is_ascii());
        cap.map(|cap| chord(held, Key::Char(cap.character)))
    } else {
        // Shift and Option have gone into the character.
        text.parse().ok().map(|typed: char| {
            let shift = typed.is_uppercase();
            let key = Key::Char(typed.to_lowercase().next().unwrap_or(typed));
            chord(
                Modifiers {
                    shift,
                    ..Modifiers::NONE
                },
                key,
            )
        })
    };
    Keystroke { chord, text }
}

/// Lists the modifier keys to press for `wanted`, each with the modifiers that are held once it is
/// down.
pub fn modifier_keys(wanted: Modifiers) -> Vec<(u16, Modifiers)> {
    let (mut held, mut keys) = (Modifiers::default(), Vec::new());
    if wanted.ctrl {
        held.ctrl = true;
        keys.push((59, held));
    }
    if wanted.alt {
        held.alt = true;
        keys.push((58, held));
    }
    if wanted.shift {
        held.shift = true;
        keys.push((56, held));
    }
    if wanted.meta {
        held.meta = true;
        keys.push((55, held));
    }
    keys
}

/// Reads a menu item's shortcut. `None` also for one with the Globe key, which a chord cannot name.
pub fn shortcut(item: &Attributes) -> Option<Chord> {
    let code = item["AXMenuItemCmdVirtualKey"].number();
    let key = match fixed_keys().find(|(_, known)| Some(f64::from(*known)) == code) {
        Some((key, _)) => key,
        None => item["AXMenuItemCmdChar"].text().parse().ok()?,
    };
    let mask = item["AXMenuItemCmdModifiers"].number()? as u8;
    let modifiers = Modifiers {
        shift: mask & 1 != 0,
        alt: mask & 2 != 0,
        ctrl: mask & 4 != 0,
        // The bit means "without Command".
        meta: mask & 8 == 0,
    };
    (mask < 16).then_some(Chord { modifiers, key })
}
