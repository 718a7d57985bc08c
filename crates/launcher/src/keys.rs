//! winit's key events as chords.

use deskhand_tree::keys::Modifiers;
use winit::event::KeyEvent;
use winit::keyboard::{Key, ModifiersState, PhysicalKey};
use winit::platform::modifier_supplement::KeyEventExtModifierSupplement;

use crate::Chord;

/// Returns the chord that was pressed. `None` for a modifier, and for keys that no chord can name.
pub fn chord(event: &KeyEvent, held: ModifiersState) -> Option<Chord> {
    let name = match (event.key_without_modifiers(), event.physical_key) {
        (Key::Character(text), _) if text.chars().all(|c| u32::from(c) < 0x100) => text.to_string(),
        // Shortcuts keep their Latin places on a Cyrillic or Greek layout.
        (Key::Character(_), PhysicalKey::Code(code)) => format!("{code:?}").replace("Key", ""),
        (Key::Named(named), _) => format!("{named:?}").replace("Arrow", ""),
        _ => return None,
    };
    Some(Chord {
        modifiers: Modifiers {
            ctrl: held.control_key(),
            alt: held.alt_key(),
            shift: held.shift_key(),
            meta: held.super_key(),
        },
        key: Chord::key_named(&name)?,
    })
}
