//! The keyboard's layout: which key, with which others held, gives a keysym.

use std::collections::HashMap;

use x11rb::protocol::{
    xkb::{ConnectionExt as _, GetMapReply, ID, MapPart, VMod},
    xproto::Keycode,
};
use xkeysym::Keysym;

use super::server::Server;
use crate::{Result, linux::display::keysyms::canonical};

/// Keys from here on are extras, such as a keypad's parentheses, that some apps do not know.
const FIRST_EXTRA_KEY: Keycode = 136;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stroke {
    pub key: Keycode,
    pub held: Vec<Keycode>,
    /// The group, which is one of the user's layouts, that must be active.
    pub group: u8,
}

pub struct Layout {
    strokes: HashMap<Keysym, Stroke>,
    /// Keys that have no keysym, and are free to be remapped.
    pub spare: Vec<Keycode>,
}

impl Layout {
    /// Reads the layout from the server. If several groups have a keysym, the `current` one is
    /// preferred.
    pub fn read(x: &Server, current: u8) -> Result<Self> {
        let parts = MapPart::KEY_TYPES | MapPart::KEY_SYMS | MapPart::MODIFIER_MAP;
        let (keyboard, none) = (ID::USE_CORE_KBD.into(), MapPart::from(0u16));
        let virtuals = VMod::from(0u16);
        #[rustfmt::skip]
        let asked = x.link.xkb_get_map(keyboard, parts, none, 0, 0, 0, 0, 0, 0, 0, 0, virtuals, 0, 0, 0, 0, 0, 0);
        Ok(Self::of(&asked?.reply()?, current))
    }

    fn of(reply: &GetMapReply, current: u8) -> Self {
        let types = reply.map.types_rtrn.as_deref().unwrap_or_default();
        let symbols = reply.map.syms_rtrn.as_deref().unwrap_or_default();
        let keys = || (reply.first_key_sym..=Keycode::MAX).zip(symbols);

        let shifts = [
            Keysym::Shift_L,
            Keysym::ISO_Level3_Shift,
            Keysym::ISO_Level5_Shift,
        ];
        let shifts = shifts.map(|shift| {
            reply.map.modmap_rtrn.iter().flatten().find_map(|modifier| {
                let (key, symbols) = keys().find(|(key, _)| *key == modifier.keycode)?;
                (symbols.syms.first() == Some(&shift.raw()))
                    .then_some((key, u16::from(modifier.mods)))
            })
        });
        let keys_for = |wanted: u16| {
            let used = shifts
                .iter()
                .flatten()
                .filter(|(_, bits)| bits & wanted != 0);
            (used.clone().fold(0, |all, (_, bits)| all | bits) == wanted)
                .then(|| used.map(|(key, _)| *key).collect::<Vec<_>>())
        };

        let mut found = Vec::new();
        for (key, symbols) in keys() {
            let groups = (symbols.group_info & 0x0f).min(4);
            for group in 0..groups {
                let Some(kind) = types.get(usize::from(symbols.kt_index[usize::from(group)]))
                else {
                    continue;
                };
                let shifted = kind.map.iter().filter(|entry| entry.active);
                let shifted = shifted.map(|entry| (entry.level, u16::from(entry.mods_mask)));
                for (level, bits) in [(0, 0)].into_iter().chain(shifted) {
                    let at = usize::from(group) * usize::from(symbols.width) + usize::from(level);
                    if let (Some(&raw), Some(held)) = (symbols.syms.get(at), keys_for(bits)) {
                        // A key with fewer groups than the keyboard wraps around.
                        let group = if current % groups == group {
                            current
                        } else {
                            group
                        };
                        found.push((canonical(Keysym::new(raw)), Stroke { key, held, group }));
                    }
                }
            }
        }
        // The best stroke is sorted last, so that it overwrites the others in the map.
        found.sort_by_key(|(_, it)| {
            std::cmp::Reverse((
                it.group != current,
                it.key >= FIRST_EXTRA_KEY,
                it.held.len(),
                it.key,
            ))
        });
        let empty = keys().filter(|(_, symbols)| symbols.syms.iter().all(|raw| *raw == 0));
        Self {
            strokes: found.into_iter().collect(),
            spare: empty.map(|(key, _)| key).collect(),
        }
    }

    pub fn stroke(&self, keysym: Keysym) -> Option<&Stroke> {
        self.strokes.get(&canonical(keysym))
    }

    /// Forgets what these keys mean, and counts them as spare.
    pub fn release(&mut self, keys: &[Keycode]) {
        self.strokes.retain(|_, stroke| !keys.contains(&stroke.key));
        self.spare.retain(|key| !keys.contains(key));
        self.spare.extend(keys);
    }
}
