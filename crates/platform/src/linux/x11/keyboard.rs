//! Types into one app.
//!
//! A character that no layout has is mapped to a spare key. Apps look a key up when they handle it,
//! not when it was pressed, so a spare key is remapped only after the app has handled all earlier
//! keys.

use std::{collections::HashMap, time::Duration};

use x11rb::{
    CURRENT_TIME, NONE,
    connection::Connection,
    protocol::{
        xkb::{ConnectionExt as _, GetStateReply, Group, ID},
        xproto::{
            ConnectionExt as _, GrabMode, GrabStatus, KEY_PRESS_EVENT, KEY_RELEASE_EVENT, Keycode,
            ModMask, Window,
        },
        xtest::ConnectionExt as _,
    },
};
use xkeysym::Keysym;

use super::{
    input::Devices,
    layout::{Layout, Stroke, remap},
    listener::UserActivity,
    server::{Server, unless_gone},
};
use crate::{
    ByProcess, Error, HANG_TIME, Receiver, Result, WindowId,
    keys::Chord,
    linux::display::{CHARACTERS_AHEAD, Job, app_hung, focus_lost, interrupted, keysyms, process},
};

/// How long an app may stall once typing has begun. It is longer than usual, since giving up would
/// leave half a text.
const STALL_TIMEOUT: Duration = Duration::from_secs(10);

/// How long an app that answers no pings may stay busy before it is taken to have caught up.
const UNPINGED_WAIT: Duration = Duration::from_millis(500);

pub struct Typist<'a> {
    devices: &'a Devices,
    x: &'a Server,
    job: &'a Job,
    to: Receiver,
    user: UserActivity,
    layout: Layout,
    /// The locks and the group before typing began, which are restored afterwards.
    initial_state: GetStateReply,
    group: u8,
    /// The keysyms that are currently mapped to spare keys.
    remapped: HashMap<Keysym, Stroke>,
    /// The window last seen to have the focus, and the top-level window around it.
    focus: (Window, Option<Window>),
    /// How many of the keys that were sent the app may not have handled yet.
    unhandled: usize,
}

impl<'a> Typist<'a> {
    /// Prepares to type. Fails, with nothing sent, if the app does not have the keyboard or is
    /// hung.
    pub fn begin(devices: &'a Devices, to: Receiver, job: &'a Job) -> Result<Self> {
        let x = &*devices.x;
        let user = UserActivity::new(devices.listener.subscribe());
        x.select_xtest_keyboard()?;
        let initial_state = x.wait_for_held_keys(job)?;
        let group = initial_state.group.into();
        let mut layout = Layout::read(x, group)?;
        layout.release(&devices.remapped_keys.borrow());
        let mut typist = Self {
            devices,
            x,
            job,
            to,
            user,
            layout,
            initial_state,
            group,
            remapped: HashMap::new(),
            focus: (NONE, None),
            unhandled: 0,
        };
        typist.check()?;
        typist.catch_up(HANG_TIME)?;
        typist.lock(ModMask::from(0u16), group)?;
        Ok(typist)
    }

    pub fn window(&self) -> Option<Window> {
        self.focus.1
    }

    pub fn chord(&mut self, chord: &Chord) -> Result<()> {
        let mut held = Vec::new();
        for modifier in keysyms::of_modifiers(chord.modifiers) {
            let missing = || Error::failed(format!("the keyboard's layout has no key for {chord}"));
            held.push(self.layout.stroke(modifier).ok_or_else(missing)?.key);
        }
        let mut stroke = self.stroke(&[keysyms::of_key(chord.key)], 1)?;
        stroke.held.retain(|key| !held.contains(key));
        stroke.held.splice(0..0, held);
        self.tap(&stroke)?;
        self.finish()
    }

    pub fn text(&mut self, keysyms: &[Keysym]) -> Result<()> {
        for at in 0..keysyms.len() {
            let stroke = self.stroke(&keysyms[at..], 2)?;
            self.tap(&stroke)?;
            // Return and Tab can move the focus, so it is checked before the next key.
            if self.unhandled >= CHARACTERS_AHEAD
                || matches!(keysyms[at], Keysym::Return | Keysym::Tab)
            {
                self.catch_up(STALL_TIMEOUT)?;
            }
        }
        self.catch_up(STALL_TIMEOUT)
    }

    fn finish(&mut self) -> Result<()> {
        if self.remapped.is_empty() {
            self.x.round_trip()
        } else {
            self.catch_up(STALL_TIMEOUT)
        }
    }

    /// Finds the stroke for the first keysym. If that needs a spare key, the following keysyms are
    /// mapped too, on up to `levels` levels of each key.
    fn stroke(&mut self, upcoming: &[Keysym], levels: usize) -> Result<Stroke> {
        if let Some(stroke) = self
            .layout
            .stroke(upcoming[0])
            .or(self.remapped.get(&upcoming[0]))
        {
            return Ok(stroke.clone());
        }
        self.catch_up(STALL_TIMEOUT)?;
        let shift = self.layout.stroke(Keysym::Shift_L).map(|stroke| stroke.key);
        let levels = if shift.is_some() { levels } else { 1 };
        let mut wanted = Vec::new();
        for &keysym in upcoming
            .iter()
            .filter(|it| self.layout.stroke(**it).is_none())
        {
            if wanted.len() == self.layout.spare.len() * levels {
                break;
            }
            if !wanted.contains(&keysym) {
                wanted.push(keysym);
            }
        }
        self.remapped.clear();
        let mut remapped_keys = self.devices.remapped_keys.borrow_mut();
        let mut changes = Vec::new();
        for (&key, pair) in self.layout.spare.iter().zip(wanted.chunks(levels)) {
            // With one keysym alone, the server would split a letter into its two cases.
            let both = [pair[0].raw(), pair[pair.len() - 1].raw()];
            changes.push((key, both));
            if !remapped_keys.contains(&key) {
                remapped_keys.push(key);
            }
            for (&keysym, held) in pair.iter().zip([None, shift]) {
                let (held, group) = (held.into_iter().collect(), self.initial_state.group.into());
                self.remapped.insert(keysym, Stroke { key, held, group });
            }
        }
        drop(remapped_keys);
        remap(self.x, &changes)?;
        // Some apps load a new map only between batches of events.
        self.catch_up(STALL_TIMEOUT)?;
        self.remapped.get(&upcoming[0]).cloned().ok_or_else(|| {
            Error::unsupported(
                "the keyboard's layout lacks a character, and has no spare key for it",
            )
        })
    }

    /// Sends one stroke. The server is grabbed meanwhile, so the focus cannot move between the
    /// check and the key.
    fn tap(&mut self, stroke: &Stroke) -> Result<()> {
        self.x.link.grab_server()?;
        let queued = self.queue(stroke);
        self.x.link.ungrab_server()?;
        self.x.link.flush()?;
        queued
    }

    /// Queues a stroke's presses and releases. They go in one write, so nothing can leave a key
    /// held.
    fn queue(&mut self, stroke: &Stroke) -> Result<()> {
        self.check()?;
        self.job.sending()?;
        if stroke.group != self.group {
            self.lock(ModMask::from(0u16), stroke.group)?;
        }
        let keys = || stroke.held.iter().chain([&stroke.key]);
        keys().try_for_each(|key| self.devices.listener.send(KEY_PRESS_EVENT, *key))?;
        (keys().rev()).try_for_each(|key| self.devices.listener.send(KEY_RELEASE_EVENT, *key))?;
        self.unhandled += 1;
        Ok(())
    }

    fn check(&mut self) -> Result<()> {
        let (mode, hidden_window) = (GrabMode::ASYNC, self.devices.hidden_window);
        // Grabbing for a hidden window always fails, and the status reveals whether another grab is
        // active.
        let probe = self
            .x
            .link
            .grab_keyboard(false, hidden_window, CURRENT_TIME, mode, mode)?;
        let focus = self.x.focus()?;
        if probe.reply()?.status == GrabStatus::ALREADY_GRABBED && self.is_grabbed_by_other_app()? {
            return Err(interrupted(
                "another program holds the keyboard, as an open menu or a locked screen does; close that first",
            ));
        }
        if focus == NONE {
            return Err(focus_lost());
        }
        if focus != self.focus.0 {
            let window = unless_gone(self.x.top_level(focus))?.ok_or_else(focus_lost)?;
            let pid = unless_gone(self.x.pid(window.unwrap_or(focus)))?.flatten();
            let both = self.to.window.zip(window);
            if pid != Some(self.to.app.pid())
                || both.is_some_and(|(meant, it)| meant != WindowId(it.into()))
            {
                return Err(focus_lost());
            }
            self.focus = (focus, window);
        }
        self.user.check()
    }

    /// Whether the keyboard grab belongs to another app. X11 does not say who has it, but menus and
    /// screen locks come with a pop-up window.
    fn is_grabbed_by_other_app(&self) -> Result<bool> {
        let mut owners = Vec::new();
        for layer in self.x.layers()? {
            if layer.popup && layer.bounds.width > 1 && layer.bounds.right() > 0 {
                owners.extend(unless_gone(self.x.pid(layer.window))?);
            }
        }
        Ok(!owners.is_empty() && !owners.contains(&Some(self.to.app.pid())))
    }

    /// Waits until the app has handled every event so far, or its window has closed.
    pub fn catch_up(&mut self, limit: Duration) -> Result<()> {
        let (x, pid) = (self.x, self.to.app.pid());
        let waited = (|| match self.window() {
            Some(window) if x.supports_protocol(window, x.atoms._NET_WM_PING)? => {
                let answered = self.devices.listener.ping(window)?;
                let open = || x.supports_protocol(window, x.atoms._NET_WM_PING);
                let in_time = self.job.until(limit, || Ok(answered() || !open()?))?;
                if in_time { Ok(()) } else { Err(app_hung(pid)) }
            }
            _ if self.remapped.is_empty() => {
                process::wait_briefly(pid, self.job, || x.round_trip())
            }
            _ => {
                process::wait_until_idle(pid, UNPINGED_WAIT, self.job, || x.round_trip()).map(drop)
            }
        })();
        unless_gone(waited)?;
        self.unhandled = 0;
        Ok(())
    }

    /// Sets Caps Lock and Shift Lock as in `locks`, and the group.
    fn lock(&mut self, locks: ModMask, group: u8) -> Result<()> {
        let (keyboard, none) = (ID::USE_CORE_KBD.into(), ModMask::from(0u16));
        let caps = self.initial_state.locked_mods & (ModMask::LOCK | ModMask::SHIFT);
        let switch = std::mem::replace(&mut self.group, group) != group;
        if switch || caps != none {
            let group = Group::from(group);
            (self.x.link).xkb_latch_lock_state(
                keyboard,
                caps,
                locks & caps,
                switch,
                group,
                none,
                false,
                0,
            )?;
        }
        Ok(())
    }
}

impl Drop for Typist<'_> {
    fn drop(&mut self) {
        let _ = self.lock(
            self.initial_state.locked_mods,
            self.initial_state.group.into(),
        );
        // If the app still has keys to handle, the spare keys stay mapped until the next typing.
        if self.unhandled == 0 {
            let keys = self.devices.remapped_keys.take().into_iter();
            let _ = remap(self.x, &Vec::from_iter(keys.map(|key| (key, [0, 0]))));
        }
        let _ = self.x.round_trip();
    }
}

impl Server {
    /// Makes XTEST's keyboard, which can have a layout of its own, the one that the server
    /// describes. It does so by releasing a key that is not down, which no app sees.
    pub fn select_xtest_keyboard(&self) -> Result<()> {
        self.link.xkb_use_extension(1, 0)?.reply()?;
        let key: Keycode = self.link.setup().min_keycode;
        let sent = self
            .link
            .xtest_fake_input(KEY_RELEASE_EVENT, key, CURRENT_TIME, NONE, 0, 0, 0);
        Ok(sent?.check()?)
    }

    /// Waits for the user to let go of modifiers and buttons, which would change what ours mean.
    pub fn wait_for_held_keys(&self, job: &Job) -> Result<GetStateReply> {
        let state = || Ok::<_, Error>(self.link.xkb_get_state(ID::USE_CORE_KBD.into())?.reply()?);
        let free = |it: GetStateReply| u16::from(it.base_mods) | u16::from(it.ptr_btn_state) == 0;
        if !job.until(HANG_TIME, || state().map(free))? {
            return Err(interrupted(
                "a modifier key or a button is being held; let go of it first",
            ));
        }
        state()
    }
}
