//! Sends input by the virtual devices, the portal or XWayland, whichever can reach the window.

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use tokio::{runtime::Handle, sync::broadcast};
use xkeysym::Keysym;

use super::{
    data_control,
    keyboard::VirtualKeyboard,
    layouts::Layouts,
    link::Link,
    no_window_positions,
    pointer::{GestureTarget, Pointer, Recipient, VirtualPointer},
    portal::{
        keyboard::{PortalKeyboard, has_key},
        remote_desktop,
    },
    typing::{CODE_POINT_KEYS, Typist},
    windows::{Desktop, Focus},
};
use crate::{
    Arrival, Deadline, Error, Gesture, Input, Receiver, Result, UserEvent,
    clipboard::Clipboard,
    keys::Chord,
    linux::{
        display::{Job, Worker, focus_lost, keysyms},
        quirks::{Quirk, Toolkit},
        x11,
    },
};

pub struct WaylandInput {
    worker: Worker<Devices>,
    desktop: Arc<Desktop>,
    /// Always silent: Wayland shows no program what the user types into another.
    user_events: broadcast::Sender<UserEvent>,
}

/// The devices that the compositor lets us add. They are plugged in from the start: apps miss the
/// first events of a new device, and with no keyboard at all, they are not told of the focus.
pub struct VirtualDevices {
    link: Link,
    keyboard: Option<VirtualKeyboard>,
    pointer: Option<VirtualPointer>,
}

impl VirtualDevices {
    pub fn plug_in() -> Result<Self> {
        let mut link = Link::connect()?;
        let offered = link.protocols;
        Ok(Self {
            keyboard: offered
                .keyboard
                .then(|| VirtualKeyboard::plug_in(&mut link))
                .transpose()?,
            pointer: offered
                .pointer
                .then(|| VirtualPointer::plug_in(&mut link))
                .transpose()?,
            link,
        })
    }
}

struct Devices {
    virtual_devices: VirtualDevices,
    /// Uses the data control protocol, or else XWayland.
    clipboard: Clipboard,
    desktop: Arc<Desktop>,
    runtime: Handle,
}

enum KeyInput {
    Chord(Chord),
    Text(String),
    Paste(String, Arrival),
}

impl WaylandInput {
    pub fn new(virtual_devices: VirtualDevices, desktop: Arc<Desktop>) -> Self {
        let clipboard = Clipboard::by(match desktop.protocols.data_control {
            true => data_control::ROUTE,
            false => x11::clipboard::ROUTE,
        });
        let worker = Worker::start(Devices {
            virtual_devices,
            clipboard,
            desktop: desktop.clone(),
            runtime: Handle::current(),
        });
        Self {
            worker,
            desktop,
            user_events: broadcast::channel(1).0,
        }
    }

    async fn send(&self, typing: KeyInput, to: Receiver, deadline: &Deadline) -> Result<()> {
        let focus = self.desktop.focus(deadline).await?;
        let focus = focus.filter(|focus| focus.is(to)).ok_or_else(focus_lost)?;
        let virtual_keyboard = self.desktop.protocols.keyboard;
        // X11 apps load a changed keymap late, which only the X11 backend allows for. Where there is
        // a portal, XWayland may itself pass XTEST on to it, and lose characters.
        if focus.xid.is_some()
            && (virtual_keyboard
                || !self
                    .desktop
                    .portal
                    .offers(remote_desktop::INTERFACE, deadline)
                    .await)
        {
            let missing = || {
                Error::unsupported(
                    "this is an X11 window, and XWayland cannot be reached; set DISPLAY as it is in your session",
                )
            };
            let x11 = &self
                .desktop
                .xwayland(deadline)
                .await
                .ok_or_else(missing)?
                .input;
            let to = Receiver {
                window: to.window.and(focus.xid),
                ..to
            };
            return match typing {
                KeyInput::Chord(chord) => x11.key(&chord, to, deadline).await,
                KeyInput::Text(text) => x11.text(&text, to, deadline).await,
                KeyInput::Paste(text, arrival) => x11.paste(&text, to, arrival, deadline).await,
            };
        }
        let work = move |devices: &mut Devices, job: &Job| devices.send(&typing, to, &focus, job);
        self.worker.run(deadline, work).await
    }

    /// Finds the screen and the window that a gesture starts on.
    async fn target(&self, gesture: Gesture, deadline: &Deadline) -> Result<GestureTarget> {
        let (start, end) = gesture.ends();
        let Some(scene) = self.desktop.scene(deadline).await? else {
            self.desktop.front_at(end, deadline).await?;
            let (owned, screen) = self.desktop.front_at(start, deadline).await?;
            return Ok(GestureTarget {
                screen,
                recipient: Some(Recipient {
                    pid: owned.pid,
                    listener: Some(owned.pid),
                    bounds: owned.window.bounds,
                }),
            });
        };
        let shown = |point: &_| scene.outputs.iter().any(|(_, area)| area.contains(*point));
        if let Some(point) = [start, end].into_iter().find(|point| !shown(point)) {
            return Err(Error::off_screen(point));
        }
        let recipient = match scene.view_at(start) {
            Some(view) => Some(Recipient {
                pid: view.owned.pid,
                listener: match view.xid {
                    Some(_) => self.desktop.xwayland_pid(deadline).await,
                    None => Some(view.owned.pid),
                },
                bounds: view.owned.window.bounds,
            }),
            None => None,
        };
        Ok(GestureTarget {
            screen: scene.screen,
            recipient,
        })
    }
}

#[async_trait]
impl Input for WaylandInput {
    async fn key(&self, chord: &Chord, to: Receiver, deadline: &Deadline) -> Result<()> {
        self.send(KeyInput::Chord(*chord), to, deadline).await
    }

    async fn text(&self, text: &str, to: Receiver, deadline: &Deadline) -> Result<()> {
        self.send(KeyInput::Text(text.to_owned()), to, deadline)
            .await
    }

    async fn paste(
        &self,
        text: &str,
        to: Receiver,
        arrival: Arrival,
        deadline: &Deadline,
    ) -> Result<()> {
        self.send(KeyInput::Paste(text.to_owned(), arrival), to, deadline)
            .await
    }

    async fn check_clipboard(&self, deadline: &Deadline) -> Result<()> {
        if !self.desktop.protocols.data_control && self.desktop.xwayland(deadline).await.is_none() {
            return Ok(());
        }
        let work = |it: &mut Devices, job: &Job| it.clipboard.check(job.deadline());
        self.worker.run(deadline, work).await
    }

    async fn pointer(&self, gesture: Gesture, deadline: &Deadline) -> Result<()> {
        if self.desktop.sway.is_none()
            && let Some(Focus { xid: Some(_), .. }) = self.desktop.focus(deadline).await?
            && let Some(x11) = self.desktop.xwayland(deadline).await
        {
            return x11.input.pointer(gesture, deadline).await;
        }
        let mut target = self.target(gesture, deadline).await?;
        if !self.desktop.protocols.pointer {
            let monitor = async || {
                let only = self.desktop.monitor(deadline).await?;
                only.ok_or_else(|| Error::unsupported(no_window_positions("aiming the pointer")))
            };
            monitor().await?.check_scale(None)?;
            // The user may be asked first, and anything can change meanwhile.
            let session = self.desktop.remote.session(deadline).await?;
            session.check_monitor(monitor().await?).await?;
            let before = std::mem::replace(&mut target, self.target(gesture, deadline).await?);
            if before.recipient.map(|it| it.pid) != target.recipient.map(|it| it.pid) {
                return Err(focus_lost());
            }
        }
        let work = move |devices: &mut Devices, job: &Job| devices.point(&target, gesture, job);
        self.worker.run(deadline, work).await
    }

    /// Does nothing, since Wayland does not report where the pointer is.
    async fn return_pointer(&self, _: &Deadline) -> Result<()> {
        Ok(())
    }

    fn user_events(&self) -> broadcast::Receiver<UserEvent> {
        self.user_events.subscribe()
    }

    /// Covers only the keys that go to X11 windows, since only XWayland reports them.
    fn since_user_key(&self) -> Option<Duration> {
        let ago = self.desktop.connected_xwayland()?.input.since_user_key()?;
        self.desktop.own_keys.ended_before(ago).then_some(ago)
    }
}

impl KeyInput {
    /// Returns the modifiers to hold, and the keys to tap.
    fn keysyms(&self) -> Result<(Vec<Keysym>, Vec<Keysym>)> {
        Ok(match self {
            Self::Chord(chord) => (
                keysyms::of_modifiers(chord.modifiers),
                vec![keysyms::of_key(chord.key)],
            ),
            Self::Text(text) | Self::Paste(text, _) => (Vec::new(), keysyms::of_text(text)?),
        })
    }
}

impl Devices {
    fn send(&mut self, typing: &KeyInput, to: Receiver, focus: &Focus, job: &Job) -> Result<()> {
        let (held, keysyms) = typing.keysyms()?;
        let Self {
            virtual_devices,
            desktop,
            runtime,
            clipboard,
        } = self;
        let clipboard = Some(&*clipboard)
            .filter(|_| desktop.protocols.data_control || desktop.connected_xwayland().is_some());
        let is_terminal = || desktop.catalog.is_terminal(focus.pid, &focus.classes);
        let has = |quirk| focus.xid.is_none() && Toolkit::of_process(focus.pid).has(quirk);
        if let Some(keyboard) = &mut virtual_devices.keyboard {
            let keyboard = &mut (keyboard, &mut virtual_devices.link);
            let mut typist = Typist::new(keyboard, desktop, runtime, to, job);
            let (text, arrival) = match typing {
                KeyInput::Paste(text, arrival) => (text, arrival),
                KeyInput::Text(text)
                    if has(Quirk::DropsWideKeys) && has(Quirk::AcceptsCodePoints) =>
                {
                    return typist.text(text, |c| c.len_utf16() == 1, Typist::type_code_points);
                }
                _ => return typist.send(&held, &keysyms),
            };
            let clipboard = clipboard.ok_or_else(|| {
                Error::unsupported(
                    "the compositor does not share its clipboard; type by keys instead",
                )
            })?;
            return typist.paste(text, Some(arrival), clipboard, is_terminal());
        }
        let session = runtime.block_on(desktop.remote.session(job.deadline()))?;
        // The portal's clipboard is the last resort, since its contents are lost when the service
        // ends.
        let clipboard = || clipboard.map_or_else(|| session.clipboard(), Ok);
        let layouts = Layouts::read(job)?;
        let caps_lock = runtime.block_on(session.caps_lock.is_on(job.deadline()));
        let has_key = has_key(&layouts, caps_lock);
        let keyboard = &mut PortalKeyboard {
            session: &session,
            runtime,
            layouts: &layouts,
            caps_lock,
        };
        let mut typist = Typist::new(keyboard, desktop, runtime, to, job);
        match typing {
            KeyInput::Paste(text, arrival) => {
                typist.paste(text, Some(arrival), clipboard()?, is_terminal())
            }
            KeyInput::Text(text)
                if has(Quirk::AcceptsCodePoints) && CODE_POINT_KEYS.chars().all(has_key) =>
            {
                typist.text(text, has_key, Typist::type_code_points)
            }
            KeyInput::Text(text) if !text.chars().all(has_key) => {
                let clipboard = clipboard()?;
                let keys = ['\n', '\r', '\t'];
                for piece in text.replace("\r\n", "\n").split_inclusive(keys) {
                    let (run, key) = piece.split_at(piece.trim_end_matches(keys).len());
                    match run.chars().all(has_key) {
                        true => typist.send(&[], &keysyms::of_text(run)?)?,
                        false => typist.paste(run, None, clipboard, is_terminal())?,
                    }
                    typist.send(&[], &keysyms::of_text(key)?)?;
                }
                Ok(())
            }
            _ => typist.send(&held, &keysyms),
        }
    }

    fn point(&mut self, target: &GestureTarget, gesture: Gesture, job: &Job) -> Result<()> {
        self.with_pointer(job, |pointer| target.approach(pointer, gesture, job))?;
        let perform = |pointer: &mut dyn Pointer| target.perform(pointer, gesture, job);
        let held = keysyms::of_modifiers(gesture.held());
        if held.is_empty() {
            return self.with_pointer(job, perform);
        }
        if let Some(keyboard) = &self.virtual_devices.keyboard {
            job.sending()?;
            keyboard.set_modifiers(&held, true);
            let done = self.with_pointer(job, perform);
            let VirtualDevices { link, keyboard, .. } = &mut self.virtual_devices;
            keyboard
                .iter()
                .for_each(|it| it.set_modifiers(&held, false));
            return done.and(link.round_trip());
        }
        let session = (self.runtime).block_on(self.desktop.remote.session(job.deadline()))?;
        let keys = Vec::from_iter(held.into_iter().map(remote_desktop::Key::Sym));
        job.sending()?;
        let pressed = self.runtime.block_on(session.press(&keys));
        let done = pressed.and_then(|()| self.with_pointer(job, perform));
        done.and(self.runtime.block_on(session.release(&keys)))
    }

    /// Works with the virtual pointer, or else with the portal's.
    fn with_pointer(
        &mut self,
        job: &Job,
        work: impl FnOnce(&mut dyn Pointer) -> Result<()>,
    ) -> Result<()> {
        let VirtualDevices { link, pointer, .. } = &mut self.virtual_devices;
        if let Some(pointer) = pointer {
            return work(&mut (&*pointer, link));
        }
        let session = self
            .runtime
            .block_on(self.desktop.remote.session(job.deadline()))?;
        work(&mut (&*session, &self.runtime, link))
    }
}
