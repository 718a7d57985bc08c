//! What each key types. Carbon is the only way to ask, and traps off the main thread.

use std::ptr::NonNull;

use objc2::MainThreadMarker;
use objc2_core_foundation::{CFData, CFRetained, CFString, CFType};

use crate::macos::backend::system::KeyCap;

// The objc2 crates do not cover Text Input Sources.
#[link(name = "Carbon", kind = "framework")]
unsafe extern "C" {
    static kTISPropertyUnicodeKeyLayoutData: &'static CFString;
    fn TISCopyCurrentKeyboardLayoutInputSource() -> Option<NonNull<CFType>>;
    fn TISCopyCurrentASCIICapableKeyboardLayoutInputSource() -> Option<NonNull<CFType>>;
    fn TISGetInputSourceProperty<'a>(source: &'a CFType, key: &CFString) -> Option<&'a CFType>;
    fn LMGetKbdType() -> u8;
    fn UCKeyTranslate(
        layout: *const u8,
        code: u16,
        action: u16,
        modifiers: u32,
        keyboard_type: u32,
        options: u32,
        dead_key_state: &mut u32,
        capacity: usize,
        length: &mut usize,
        text: *mut u16,
    ) -> i32;
}

const KEY_DOWN: u16 = 0;

/// Carbon's modifier bits, shifted down by 8.
const COMMAND: u32 = 1;
const SHIFT: u32 = 2;
const OPTION: u32 = 8;

/// Lists what each key types. For each character, the key with the fewest modifiers comes first.
pub fn key_caps(_: MainThreadMarker, command: bool) -> Vec<KeyCap> {
    // SAFETY: we are on the main thread, and own what a function with `Copy` in its name returns.
    let sources = unsafe {
        [
            TISCopyCurrentKeyboardLayoutInputSource(),
            TISCopyCurrentASCIICapableKeyboardLayoutInputSource(),
        ]
        .map(|source| source.map(|source| CFRetained::from_raw(source)))
    };
    let mut caps = Vec::new();
    for source in sources.iter().flatten() {
        // SAFETY: the key is a constant of Carbon, and the source owns the answer.
        let data = unsafe { TISGetInputSourceProperty(source, kTISPropertyUnicodeKeyLayoutData) };
        let Some(data) = data.and_then(CFType::downcast_ref::<CFData>) else {
            continue;
        };
        for (shift, option) in [(false, false), (true, false), (false, true), (true, true)] {
            let bit = |held: bool, bit: u32| u32::from(held) * bit;
            let modifiers = bit(command, COMMAND) | bit(shift, SHIFT) | bit(option, OPTION);
            // The main block and the extra keys of Japanese keyboards, without the number pad.
            caps.extend((0..=50).chain(93..=94).filter_map(|code| {
                let character = translate(data, code, modifiers)?;
                Some(KeyCap {
                    character,
                    code,
                    shift,
                    option,
                })
            }));
        }
    }
    caps
}

/// Returns what a key types. `None` for a dead key, and for one that types several characters.
fn translate(layout: &CFData, code: u16, modifiers: u32) -> Option<char> {
    let (mut text, mut length, mut dead_key_state) = ([0u16; 4], 0, 0);
    // SAFETY: the data is a keyboard layout, and the capacity is the buffer's own.
    let status = unsafe {
        UCKeyTranslate(
            layout.byte_ptr(),
            code,
            KEY_DOWN,
            modifiers,
            LMGetKbdType().into(),
            0,
            &mut dead_key_state,
            text.len(),
            &mut length,
            text.as_mut_ptr(),
        )
    };
    char::from_u32(text[0].into()).filter(|_| status == 0 && length == 1)
}
