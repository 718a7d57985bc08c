//! Global hotkeys on X11.
//!
//! A hotkey freezes the keyboard: the server keeps what is typed next until the bar has the focus,
//! so no key is lost or goes to the app behind. Then keys are let through one at a time, to see
//! the hotkey's release; the first other key ends the grab and is delivered as usual.
//! (The `global-hotkey` crate does neither, and polls.)

use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use winit::event_loop::EventLoopProxy;
use x11rb::CURRENT_TIME;
use x11rb::connection::Connection;
use x11rb::protocol::Event as XEvent;
use x11rb::protocol::xkb::{self, ConnectionExt as _, PerClientFlag};
use x11rb::protocol::xproto::{Allow, ConnectionExt, Grab, GrabMode, Keycode, Mapping, ModMask};

use super::front::Watch;
use super::x11::{Fallible, Server};
use crate::app::Message;
use crate::{Chord, Event, Hotkey, HotkeyProblem};

/// The keyboard is never frozen for longer, whatever has become of the launcher's main thread.
const MAX_FREEZE: Duration = Duration::from_secs(2);

pub struct Hotkeys {
    grabs: Arc<Grabs>,
    handled: mpsc::Sender<()>,
}

struct Grabs {
    server: Arc<Server>,
    /// Each wanted chord, with its key where the layout has one.
    wanted: Mutex<Vec<(Hotkey, Chord, Option<Keycode>)>>,
}

impl Hotkeys {
    pub fn start(
        server: Arc<Server>,
        front: Arc<Watch>,
        proxy: EventLoopProxy<Message>,
    ) -> Fallible<Self> {
        let connection = &server.connection;
        // Otherwise a held key repeats as releases and presses.
        let (repeat, none) = (PerClientFlag::DETECTABLE_AUTO_REPEAT, Default::default());
        connection.xkb_use_extension(1, 0)?.reply()?;
        connection
            .xkb_per_client_flags(
                xkb::ID::USE_CORE_KBD.into(),
                repeat,
                repeat,
                none,
                none,
                none,
            )?
            .reply()?;
        let grabs = Arc::new(Grabs {
            server,
            wanted: Mutex::default(),
        });
        let (handled, inbox) = mpsc::channel();
        let listener = grabs.clone();
        std::thread::spawn(move || {
            if let Err(error) = listener.listen(&front, &proxy, &inbox) {
                tracing::debug!("hotkeys ended: {error}");
                let _ = listener
                    .server
                    .connection
                    .ungrab_keyboard(CURRENT_TIME)
                    .map(|cookie| cookie.check());
            }
        });
        Ok(Self { grabs, handled })
    }

    pub fn bind(&self, chords: &[(Hotkey, Chord)]) -> Vec<HotkeyProblem> {
        *self.grabs.wanted.lock() = chords
            .iter()
            .map(|(hotkey, chord)| (*hotkey, chord.clone(), None))
            .collect();
        self.grabs.grab().unwrap_or_else(|error| {
            chords
                .iter()
                .map(|(hotkey, _)| HotkeyProblem {
                    hotkey: *hotkey,
                    cause: error.to_string(),
                })
                .collect()
        })
    }

    pub fn thaw(&self) {
        let _ = self.handled.send(());
    }
}

fn mask(chord: &Chord) -> u16 {
    let held = [
        (chord.modifiers.ctrl, ModMask::CONTROL),
        (chord.modifiers.alt, ModMask::M1),
        (chord.modifiers.shift, ModMask::SHIFT),
        (chord.modifiers.meta, ModMask::M4),
    ];
    held.into_iter()
        .filter(|(held, _)| *held)
        .map(|(_, mask)| u16::from(mask))
        .sum()
}

impl Grabs {
    fn grab(&self) -> Fallible<Vec<HotkeyProblem>> {
        let (x, mut wanted) = (&self.server.connection, self.wanted.lock());
        let (first, last) = (x.setup().min_keycode, x.setup().max_keycode);
        let layout = x.get_keyboard_mapping(first, last - first + 1)?.reply()?;
        let levels = usize::from(layout.keysyms_per_keycode);
        x.ungrab_key(Grab::ANY, self.server.root, ModMask::ANY)?
            .check()?;
        let mut problems = Vec::new();
        for (hotkey, chord, keycode) in wanted.iter_mut() {
            let places = layout
                .keysyms
                .iter()
                .enumerate()
                .filter(|(_, keysym)| **keysym == chord.keysym());
            *keycode = places
                .min_by_key(|(at, _)| at % levels)
                .map(|(at, _)| first + (at / levels) as u8);
            let Some(key) = *keycode else {
                let cause = format!("The keyboard's layout has no key for {}", chord.label());
                problems.push(HotkeyProblem {
                    hotkey: *hotkey,
                    cause,
                });
                continue;
            };
            // Caps Lock and Num Lock count as modifiers, so each mix of them needs its own grab.
            let masks = [
                ModMask::default(),
                ModMask::LOCK,
                ModMask::M2,
                ModMask::LOCK | ModMask::M2,
            ]
            .map(|locks: ModMask| locks | mask(chord));
            for modifiers in masks {
                if x.grab_key(
                    false,
                    self.server.root,
                    modifiers,
                    key,
                    GrabMode::ASYNC,
                    GrabMode::SYNC,
                )?
                .check()
                .is_err()
                {
                    masks.iter().try_for_each(|modifiers| {
                        x.ungrab_key(key, self.server.root, *modifiers).map(drop)
                    })?;
                    problems.push(crate::platform::taken(*hotkey, chord));
                    break;
                }
            }
        }
        x.flush()?;
        Ok(problems)
    }

    fn hotkey(&self, key: Keycode, state: u16) -> Option<Hotkey> {
        let state =
            state & u16::from(ModMask::CONTROL | ModMask::M1 | ModMask::SHIFT | ModMask::M4);
        let wanted = self.wanted.lock();
        wanted
            .iter()
            .find(|(_, chord, keycode)| *keycode == Some(key) && mask(chord) == state)
            .map(|(hotkey, ..)| *hotkey)
    }

    fn listen(
        &self,
        front: &Watch,
        proxy: &EventLoopProxy<Message>,
        handled: &mpsc::Receiver<()>,
    ) -> Fallible<()> {
        let send = |message| {
            proxy
                .send_event(message)
                .map_err(|_| "the launcher has quit")
        };
        let mut held = None;
        loop {
            let allow = match (self.server.connection.wait_for_event()?, held) {
                (XEvent::KeyPress(press), None) => {
                    match self.hotkey(press.detail, press.state.into()) {
                        Some(hotkey) => {
                            held = Some((hotkey, press.detail));
                            handled.try_iter().for_each(drop);
                            send(Message::Hotkey(hotkey, Instant::now()))?;
                            let _ = handled.recv_timeout(MAX_FREEZE);
                            Allow::SYNC_KEYBOARD
                        }
                        None => Allow::REPLAY_KEYBOARD,
                    }
                }
                (XEvent::KeyPress(press), Some((_, key))) if press.detail != key => {
                    held = None;
                    send(Message::HoldInterrupted)?;
                    Allow::REPLAY_KEYBOARD
                }
                (XEvent::KeyRelease(release), Some((hotkey, key))) if release.detail == key => {
                    held = None;
                    send(Message::Event(Event::Released { hotkey }))?;
                    // That ended the grab, so a freeze from here on belongs to the next hotkey.
                    continue;
                }
                (XEvent::KeyPress(_) | XEvent::KeyRelease(_), _) => Allow::SYNC_KEYBOARD,
                (XEvent::MappingNotify(change), _) if change.request == Mapping::KEYBOARD => {
                    self.grab()?;
                    continue;
                }
                // Handled in order with the keys, so the app in front is known when a hotkey comes.
                (XEvent::PropertyNotify(change), _) => {
                    front.property_changed(&change);
                    continue;
                }
                _ => continue,
            };
            self.server
                .connection
                .allow_events(allow, CURRENT_TIME)?
                .ignore_error();
            self.server.connection.flush()?;
        }
    }
}
