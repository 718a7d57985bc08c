//! Compiles an XKB keymap with libxkbcommon, which is loaded at the first use.

#![allow(unsafe_code)]

use std::{
    ffi::CString,
    ptr::{self, NonNull},
    slice,
};

use xkbcommon_dl::{
    XkbCommon, xkb_context_flags::XKB_CONTEXT_NO_DEFAULT_INCLUDES, xkb_keymap,
    xkb_keymap_compile_flags::XKB_KEYMAP_COMPILE_NO_FLAGS,
    xkb_keymap_format::XKB_KEYMAP_FORMAT_TEXT_V1,
};
use xkeysym::Keysym;

use crate::{Error, Result};

/// A compiled keymap.
pub struct Keymap {
    library: &'static XkbCommon,
    raw: NonNull<xkb_keymap>,
}

impl Keymap {
    /// Compiles a keymap from its text, which ends at the first NUL. `None` if it is not valid.
    pub fn compile(text: &str) -> Result<Option<Self>> {
        Self::compile_with(xkbcommon_dl::xkbcommon_option(), text)
    }

    fn compile_with(library: Option<&'static XkbCommon>, text: &str) -> Result<Option<Self>> {
        let library = library.ok_or_else(|| {
            Error::unsupported(
                "sending keys on this desktop needs libxkbcommon, which could not be loaded. \
                 Install it (sudo apt install libxkbcommon0), and restart deskhand",
            )
        })?;
        let text = CString::new(text.split('\0').next().unwrap_or_default()).unwrap_or_default();
        // SAFETY: the context is used only if it was made, and `text` ends in a NUL. A keymap holds
        // its own reference to its context.
        let raw = unsafe {
            // A compositor's keymap is complete, so a system without XKB's data files is no error.
            let context = (library.xkb_context_new)(XKB_CONTEXT_NO_DEFAULT_INCLUDES);
            if context.is_null() {
                return Ok(None);
            }
            (library.xkb_context_include_path_append_default)(context);
            let raw = (library.xkb_keymap_new_from_string)(
                context,
                text.as_ptr(),
                XKB_KEYMAP_FORMAT_TEXT_V1,
                XKB_KEYMAP_COMPILE_NO_FLAGS,
            );
            (library.xkb_context_unref)(context);
            raw
        };
        Ok(NonNull::new(raw).map(|raw| Self { library, raw }))
    }

    pub fn layout_count(&self) -> u32 {
        // SAFETY: the keymap is alive.
        unsafe { (self.library.xkb_keymap_num_layouts)(self.raw.as_ptr()) }
    }

    /// Returns the keysyms of each level of a key. A key with fewer layouts than the keymap uses
    /// another of its own, as it does when it is pressed. An unknown key has no levels.
    pub fn levels(&self, keycode: u32, layout: u32) -> Vec<Vec<Keysym>> {
        let (library, raw) = (self.library, self.raw.as_ptr());
        // SAFETY: the keymap is alive, and any keycode and layout are allowed.
        let count = unsafe { (library.xkb_keymap_num_levels_for_key)(raw, keycode, layout) };
        let keysyms = |level| {
            let mut first = ptr::null();
            // SAFETY: as above, and `first` outlives the call.
            let length = unsafe {
                (library.xkb_keymap_key_get_syms_by_level)(raw, keycode, layout, level, &mut first)
            };
            if length <= 0 {
                return Vec::new();
            }
            // SAFETY: `first` points to `length` keysyms, which live as long as the keymap.
            let keysyms = unsafe { slice::from_raw_parts(first, length as usize) };
            keysyms.iter().copied().map(Keysym::new).collect()
        };
        (0..count).map(keysyms).collect()
    }
}

impl Drop for Keymap {
    fn drop(&mut self) {
        // SAFETY: this is the only reference to the keymap.
        unsafe { (self.library.xkb_keymap_unref)(self.raw.as_ptr()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ErrorKind;

    #[test]
    fn a_missing_library_is_named_with_its_package() {
        let error = Keymap::compile_with(None, "").err().unwrap();
        assert_eq!((error.kind, error.sent), (ErrorKind::Unsupported, false));
        assert!(error.message.contains("apt install libxkbcommon0"));
    }
}
