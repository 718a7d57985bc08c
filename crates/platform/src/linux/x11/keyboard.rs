//! One spell of typing into one app.
//!
//! A character that no layout has is put on a spare key. Apps look a key up when they handle it,
//! not when it was pressed, so a spare key changes its meaning only after the app has caught up.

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
    layout::{Layout, Stroke},
    server::{Server, unless_gone},
    watch::User,
};
use crate::{
    ByProcess, Error, HANG_TIME, Receiver, Result, WindowId,
    keys::Chord,
    linux::display::{CHARACTERS_AHEAD, Job, app_hung, focus_lost, interrupted, keysyms, process},
};

/// Giving up halfway leaves half a text, so an app that has begun to take it is given longer.
const PATIENCE_MIDWAY: Duration = Duration::from_secs(10);

/// How long an app that answers no pings may stay busy before it is taken to have caught up.
const UNPINGED_WAIT: Duration = Duration::from_millis(500);

pub struct Typist<'a> {
    devices: &'a Devices,
    x: &'a Server,
    job: &'a Job,
    to: Receiver,
    user: User,
    layout: Layout,
    /// The locks as the user had them.
    found: GetStateReply,
    group: u8,
    /// What the spare keys mean at present.
    lent: HashMap<Keysym, Stroke>,
    /// The window last seen to have the focus, and the top-level window around it.
    focus: (Window, Option<Window>),
    /// Keys have been sent that the app may not have handled.
    ahead: usize,
}

impl<'a> Typist<'a> {
    /// Fails, with nothing sent, if the app does not have the keyboard or is hung.
    pub fn begin(devices: &'a Devices, to: Receiver, job: &'a Job) -> Result<Self> {
        let x = &*devices.x;
        let user = User::new(devices.watch.subscribe());
        x.try_keyboard()?;
        let found = x.wait_for_free_hands(job)?;
        let group = found.group.into();
        let mut layout = Layout::read(x, group)?;
        layout.release(&devices.borrowed.borrow());
        let mut typist = Self {
            devices,
            x,
            job,
            to,
            user,
            layout,
            found,
            group,
            lent: HashMap::new(),
            focus: (NONE, None),
            ahead: 0,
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
        self.strike(&stroke)?;
        self.finish()
    }

    pub fn text(&mut self, keysyms: &[Keysym]) -> Result<()> {
        for at in 0..keysyms.len() {
            let stroke = self.stroke(&keysyms[at..], 2)?;
            self.strike(&stroke)?;
            // Return and Tab can move the focus, which the next key must know.
            if self.ahead >= CHARACTERS_AHEAD || matches!(keysyms[at], Keysym::Return | Keysym::Tab)
            {
                self.catch_up(PATIENCE_MIDWAY)?;
            }
        }
        self.catch_up(PATIENCE_MIDWAY)
    }

    fn finish(&mut self) -> Result<()> {
        if self.lent.is_empty() {
            self.x.round_trip()
        } else {
            self.catch_up(PATIENCE_MIDWAY)
        }
    }

    /// The stroke for the first keysym. If it takes a spare key, those that follow get theirs too,
    /// on up to `levels` levels of each key.
    fn stroke(&mut self, coming: &[Keysym], levels: usize) -> Result<Stroke> {
        if let Some(stroke) = self.layout.stroke(coming[0]).or(self.lent.get(&coming[0])) {
            return Ok(stroke.clone());
        }
        self.catch_up(PATIENCE_MIDWAY)?;
        let shift = self.layout.stroke(Keysym::Shift_L).map(|stroke| stroke.key);
        let levels = if shift.is_some() { levels } else { 1 };
        let mut wanted = Vec::new();
        for &keysym in coming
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
        self.lent.clear();
        let mut borrowed = self.devices.borrowed.borrow_mut();
        for (&key, pair) in self.layout.spare.iter().zip(wanted.chunks(levels)) {
            // With one keysym alone, the server would split a letter into its two cases.
            let both = [pair[0].raw(), pair[pair.len() - 1].raw()];
            self.x.link.change_keyboard_mapping(1, key, 2, &both)?;
            if !borrowed.contains(&key) {
                borrowed.push(key);
            }
            for (&keysym, held) in pair.iter().zip([None, shift]) {
                let (held, group) = (held.into_iter().collect(), self.found.group.into());
                self.lent.insert(keysym, Stroke { key, held, group });
            }
        }
        drop(borrowed);
        // Some apps load a new map only between batches of events.
        self.catch_up(PATIENCE_MIDWAY)?;
        self.lent.get(&coming[0]).cloned().ok_or_else(|| {
            Error::unsupported(
                "the keyboard's layout lacks a character, and has no spare key for it",
            )
        })
    }

    /// The server serves nobody else meanwhile, so the focus cannot move between the check and the key.
    fn strike(&mut self, stroke: &Stroke) -> Result<()> {
        self.x.link.grab_server()?;
        let queued = self.queue(stroke);
        self.x.link.ungrab_server()?;
        self.x.link.flush()?;
        queued
    }

    /// Presses and releases go in one write, so that nothing can leave a key held.
    fn queue(&mut self, stroke: &Stroke) -> Result<()> {
        self.check()?;
        self.job.sending()?;
        if stroke.group != self.group {
            self.lock(ModMask::from(0u16), stroke.group)?;
        }
        let keys = || stroke.held.iter().chain([&stroke.key]);
        keys().try_for_each(|key| self.devices.watch.send(KEY_PRESS_EVENT, *key))?;
        (keys().rev()).try_for_each(|key| self.devices.watch.send(KEY_RELEASE_EVENT, *key))?;
        self.ahead += 1;
        Ok(())
    }

    fn check(&mut self) -> Result<()> {
        let (mode, unseen) = (GrabMode::ASYNC, self.devices.unseen);
        // A grab for a window that is not shown always fails, and the reason tells of other grabs.
        let probe = self
            .x
            .link
            .grab_keyboard(false, unseen, CURRENT_TIME, mode, mode)?;
        let focus = self.x.focus()?;
        if probe.reply()?.status == GrabStatus::ALREADY_GRABBED && self.grab_is_anothers()? {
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

    /// X11 does not say who has a grab, but menus and screen locks come with a pop-up window.
    fn grab_is_anothers(&self) -> Result<bool> {
        let mut owners = Vec::new();
        for layer in self.x.layers()? {
            if layer.popup && layer.bounds.width > 1 && layer.bounds.right() > 0 {
                owners.extend(unless_gone(self.x.pid(layer.window))?);
            }
        }
        Ok(!owners.is_empty() && !owners.contains(&Some(self.to.app.pid())))
    }

    /// Waits until the app has handled every event so far, or its window has closed.
    pub fn catch_up(&mut self, patience: Duration) -> Result<()> {
        let (x, pid) = (self.x, self.to.app.pid());
        let waited = (|| match self.window() {
            Some(window) if x.speaks(window, x.atoms._NET_WM_PING)? => {
                let answered = self.devices.watch.ping(window)?;
                let open = || x.speaks(window, x.atoms._NET_WM_PING);
                let in_time = self.job.until(patience, || Ok(answered() || !open()?))?;
                if in_time { Ok(()) } else { Err(app_hung(pid)) }
            }
            _ if self.lent.is_empty() => process::let_catch_up(pid, self.job, || x.round_trip()),
            _ => {
                process::wait_until_idle(pid, UNPINGED_WAIT, self.job, || x.round_trip()).map(drop)
            }
        })();
        unless_gone(waited)?;
        self.ahead = 0;
        Ok(())
    }

    /// Sets Caps Lock and Shift Lock as in `locks`, and the group.
    fn lock(&mut self, locks: ModMask, group: u8) -> Result<()> {
        let (keyboard, none) = (ID::USE_CORE_KBD.into(), ModMask::from(0u16));
        let caps = self.found.locked_mods & (ModMask::LOCK | ModMask::SHIFT);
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
        let _ = self.lock(self.found.locked_mods, self.found.group.into());
        // Otherwise the spare keys keep their meaning for the app, until the next spell.
        if self.ahead == 0 {
            for key in self.devices.borrowed.take() {
                let _ = self.x.link.change_keyboard_mapping(1, key, 2, &[0, 0]);
            }
        }
        let _ = self.x.round_trip();
    }
}

impl Server {
    /// Releases a key that is not down. No app sees that, but it makes XTEST's keyboard, which can
    /// have a layout of its own, the one that the server describes.
    pub fn try_keyboard(&self) -> Result<()> {
        self.link.xkb_use_extension(1, 0)?.reply()?;
        let key: Keycode = self.link.setup().min_keycode;
        let sent = self
            .link
            .xtest_fake_input(KEY_RELEASE_EVENT, key, CURRENT_TIME, NONE, 0, 0, 0);
        Ok(sent?.check()?)
    }

    /// Waits for the user to let go of modifiers and buttons, which would change what ours mean.
    pub fn wait_for_free_hands(&self, job: &Job) -> Result<GetStateReply> {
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
