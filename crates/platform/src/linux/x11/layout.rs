//! The keyboard's layout: which key, with which others held, gives a keysym, and how
//! spare keys are given others.

use std::collections::HashMap;

use x11rb::connection::RequestConnection;
use x11rb::protocol::{
    xinput::{self, ConnectionExt as _, DeviceType},
    xkb::{
        ConnectionExt as _, DeviceSpec, GetMapReply, ID, KeySymMap, MapPart, SetMapAux,
        SetMapRequest, VMod,
    },
    xproto::{ConnectionExt as _, Keycode},
};
use xkeysym::Keysym;

use super::server::Server;
use crate::{
    Result,
    linux::display::keysyms::{Meanings, canonical},
};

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
        Ok(Self::of(&read_map(x, ID::USE_CORE_KBD.into())?, current))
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

/// Finds what a key means while the keyboard is in this state, as an event gives that.
pub fn keysyms_of(x: &Server, key: Keycode, state: u16) -> Result<Meanings> {
    const GROUP_SHIFT: u16 = 13;
    let reply = read_map(x, ID::USE_CORE_KBD.into())?;
    let types = reply.map.types_rtrn.as_deref().unwrap_or_default();
    let symbols = reply.map.syms_rtrn.as_deref().unwrap_or_default();
    let symbols =
        (key.checked_sub(reply.first_key_sym)).and_then(|at| symbols.get(usize::from(at)));
    let look_up = |group: u16, modifiers: u16| {
        let symbols = symbols?;
        let groups = u16::from(symbols.group_info & 0x0f).min(4);
        let group = usize::from(group.checked_rem(groups)?);
        let kind = types.get(usize::from(symbols.kt_index[group]))?;
        let relevant = modifiers & u16::from(kind.mods_mask);
        let mut levels = kind.map.iter().filter(|entry| entry.active);
        let entry = levels.find(|entry| u16::from(entry.mods_mask) == relevant);
        let level = entry.map_or(0, |entry| usize::from(entry.level));
        let raw = symbols
            .syms
            .get(group * usize::from(symbols.width) + level)?;
        Some(Keysym::new(*raw))
    };
    let group = (state >> GROUP_SHIFT) & 3;
    Ok(Meanings {
        typed: look_up(group, state).unwrap_or_default(),
        plain: Vec::from_iter([group, 0, 1, 2, 3].iter().filter_map(|it| look_up(*it, 0))),
    })
}

fn read_map(x: &Server, keyboard: DeviceSpec) -> Result<GetMapReply> {
    let parts = MapPart::KEY_TYPES | MapPart::KEY_SYMS | MapPart::MODIFIER_MAP;
    let (none, virtuals) = (MapPart::from(0u16), VMod::from(0u16));
    #[rustfmt::skip]
    let asked = x.link.xkb_get_map(keyboard, parts, none, 0, 0, 0, 0, 0, 0, 0, 0, virtuals, 0, 0, 0, 0, 0, 0);
    Ok(asked?.reply()?)
}

/// Gives keys a plain and a shifted keysym each, or with zeros none.
///
/// Every program reloads the layout at each change, which takes a window manager long. Spare keys
/// are scattered, and only XKB can change them all in one request.
pub fn remap(x: &Server, changes: &[(Keycode, [u32; 2])]) -> Result<()> {
    if changes.len() > 1 && remap_at_once(x, changes).unwrap_or(false) {
        return Ok(());
    }
    for (key, keysyms) in changes {
        x.link.change_keyboard_mapping(1, *key, 2, keysyms)?;
    }
    Ok(())
}

/// Rewrites the map of XTEST's keyboard alone, since the user's keyboards can have layouts of their
/// own. False if the server does not pass that on to the core keyboard, as old ones do not.
fn remap_at_once(x: &Server, changes: &[(Keycode, [u32; 2])]) -> Result<bool> {
    /// The key type that every keymap has for a plain and a shifted keysym.
    const TWO_LEVEL: u8 = 1;
    let devices = x
        .link
        .xinput_xi_query_device(xinput::Device::ALL)?
        .reply()?
        .infos;
    let is_xtest = |it: &&xinput::XIDeviceInfo| {
        it.type_ == DeviceType::SLAVE_KEYBOARD && it.name == b"Virtual core XTEST keyboard"
    };
    let Some(device_spec) = devices.iter().find(is_xtest).map(|it| it.deviceid) else {
        return Ok(false);
    };
    let old = read_map(x, device_spec)?;
    let mut all = old.map.syms_rtrn.unwrap_or_default();
    for (key, symbols) in (old.first_key_sym..=Keycode::MAX).zip(&mut all) {
        match changes.iter().find(|(changed, _)| *changed == key) {
            None => {}
            Some((_, [0, 0])) => *symbols = KeySymMap::default(),
            Some((_, keysyms)) => {
                *symbols = KeySymMap {
                    kt_index: [TWO_LEVEL, 0, 0, 0],
                    group_info: 1,
                    width: 2,
                    syms: keysyms.to_vec(),
                }
            }
        }
        // The server refuses a key that has a width and no group.
        if symbols.syms.is_empty() {
            symbols.width = 0;
        }
    }
    let total_syms = all.iter().map(|symbols| symbols.syms.len()).sum::<usize>() as u16;
    #[rustfmt::skip]
    let request = SetMapRequest {
        device_spec, flags: 0u16.into(), min_key_code: old.min_key_code, max_key_code: old.max_key_code,
        first_key_sym: old.first_key_sym, n_key_syms: old.n_key_syms, total_syms,
        values: std::borrow::Cow::Owned(SetMapAux { syms: Some(all), ..SetMapAux::default() }),
        first_type: 0, n_types: 0, first_key_action: 0, n_key_actions: 0, total_actions: 0,
        first_key_behavior: 0, n_key_behaviors: 0, total_key_behaviors: 0,
        first_key_explicit: 0, n_key_explicit: 0, total_key_explicit: 0,
        first_mod_map_key: 0, n_mod_map_keys: 0, total_mod_map_keys: 0,
        first_v_mod_map_key: 0, n_v_mod_map_keys: 0, total_v_mod_map_keys: 0, virtual_mods: 0u16.into(),
    };
    x.link.send_trait_request_without_reply(request)?.check()?;
    let core = read_map(x, ID::USE_CORE_KBD.into())?;
    let mut keys = (core.first_key_sym..=Keycode::MAX).zip(core.map.syms_rtrn.unwrap_or_default());
    Ok(keys.all(|(key, now)| {
        let wanted = changes.iter().find(|(changed, _)| *changed == key);
        wanted.is_none_or(|(_, [plain, _])| now.syms.first().copied().unwrap_or(0) == *plain)
    }))
}
