//! Choosing the way by which input reaches a window.

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use tokio::{runtime::Handle, sync::broadcast};
use xkeysym::Keysym;

use super::{
    data_control,
    keyboard::VirtualKeyboard,
    layouts::Layouts,
    link::Link,
    no_places,
    pointer::{Recipient, Stage, VirtualPointer},
    portal::{
        keyboard::{PortalKeyboard, has_key},
        remote_desktop,
    },
    typing::{SPELLING, Typist},
    windows::{Focus, Shell},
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
    shell: Arc<Shell>,
    /// Never sent to: Wayland shows no program what the user types into another.
    users: broadcast::Sender<UserEvent>,
}

/// The devices that the compositor lets us add. They are plugged in from the start: apps miss the
/// first events of a new device, and with no keyboard at all, they are not told of the focus.
pub struct Virtual {
    link: Link,
    keyboard: Option<VirtualKeyboard>,
    pointer: Option<VirtualPointer>,
}

impl Virtual {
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
    plugged: Virtual,
    /// By data control, or else by XWayland.
    clipboard: Clipboard,
    shell: Arc<Shell>,
    runtime: Handle,
}

enum Typing {
    Chord(Chord),
    Text(String),
    Paste(String, Arrival),
}

impl WaylandInput {
    pub fn new(plugged: Virtual, shell: Arc<Shell>) -> Self {
        let clipboard = Clipboard::by(match shell.protocols.data_control {
            true => data_control::ROUTE,
            false => x11::clipboard::ROUTE,
        });
        let worker = Worker::start(Devices {
            plugged,
            clipboard,
            shell: shell.clone(),
            runtime: Handle::current(),
        });
        Self {
            worker,
            shell,
            users: broadcast::channel(1).0,
        }
    }

    async fn send(&self, typing: Typing, to: Receiver, deadline: &Deadline) -> Result<()> {
        let focus = self.shell.focus(deadline).await?;
        let focus = focus.filter(|focus| focus.is(to)).ok_or_else(focus_lost)?;
        let virtual_keyboard = self.shell.protocols.keyboard;
        // X11 apps load a changed keymap late, which only the X11 backend allows for. Where there is
        // a portal, XWayland may itself pass XTEST on to it, and lose characters.
        if focus.xid.is_some()
            && (virtual_keyboard
                || !self
                    .shell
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
                .shell
                .xwayland(deadline)
                .await
                .ok_or_else(missing)?
                .input;
            let to = Receiver {
                window: to.window.and(focus.xid),
                ..to
            };
            return match typing {
                Typing::Chord(chord) => x11.key(&chord, to, deadline).await,
                Typing::Text(text) => x11.text(&text, to, deadline).await,
                Typing::Paste(text, arrival) => x11.paste(&text, to, arrival, deadline).await,
            };
        }
        let work = move |devices: &mut Devices, job: &Job| devices.send(&typing, to, &focus, job);
        self.worker.run(deadline, work).await
    }

    async fn stage(&self, gesture: Gesture, deadline: &Deadline) -> Result<Stage> {
        let (start, end) = gesture.ends();
        let Some(scene) = self.shell.scene(deadline).await? else {
            self.shell.front_at(end, deadline).await?;
            let (owned, screen) = self.shell.front_at(start, deadline).await?;
            return Ok(Stage {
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
                    Some(_) => self.shell.xwayland_pid(deadline).await,
                    None => Some(view.owned.pid),
                },
                bounds: view.owned.window.bounds,
            }),
            None => None,
        };
        Ok(Stage {
            screen: scene.screen,
            recipient,
        })
    }
}

#[async_trait]
impl Input for WaylandInput {
    async fn key(&self, chord: &Chord, to: Receiver, deadline: &Deadline) -> Result<()> {
        self.send(Typing::Chord(*chord), to, deadline).await
    }

    async fn text(&self, text: &str, to: Receiver, deadline: &Deadline) -> Result<()> {
        self.send(Typing::Text(text.to_owned()), to, deadline).await
    }

    async fn paste(
        &self,
        text: &str,
        to: Receiver,
        arrival: Arrival,
        deadline: &Deadline,
    ) -> Result<()> {
        self.send(Typing::Paste(text.to_owned(), arrival), to, deadline)
            .await
    }

    async fn check_clipboard(&self, deadline: &Deadline) -> Result<()> {
        if !self.shell.protocols.data_control && self.shell.xwayland(deadline).await.is_none() {
            return Ok(());
        }
        let work = |it: &mut Devices, job: &Job| it.clipboard.check(job.deadline());
        self.worker.run(deadline, work).await
    }

    async fn pointer(&self, gesture: Gesture, deadline: &Deadline) -> Result<()> {
        if self.shell.sway.is_none()
            && let Some(Focus { xid: Some(_), .. }) = self.shell.focus(deadline).await?
            && let Some(x11) = self.shell.xwayland(deadline).await
        {
            return x11.input.pointer(gesture, deadline).await;
        }
        let mut stage = self.stage(gesture, deadline).await?;
        if !self.shell.protocols.pointer {
            let monitor = async || {
                let only = self.shell.monitor(deadline).await?;
                only.ok_or_else(|| Error::unsupported(no_places("aiming the pointer")))
            };
            monitor().await?.check_scale(None)?;
            // The user may be asked first, and anything can change meanwhile.
            let session = self.shell.remote.session(deadline).await?;
            session.check_aim(monitor().await?).await?;
            let before = std::mem::replace(&mut stage, self.stage(gesture, deadline).await?);
            if before.recipient.map(|it| it.pid) != stage.recipient.map(|it| it.pid) {
                return Err(focus_lost());
            }
        }
        let work = move |devices: &mut Devices, job: &Job| devices.point(&stage, gesture, job);
        self.worker.run(deadline, work).await
    }

    /// Wayland does not tell where the pointer is.
    async fn return_pointer(&self, _: &Deadline) -> Result<()> {
        Ok(())
    }

    fn user_events(&self) -> broadcast::Receiver<UserEvent> {
        self.users.subscribe()
    }

    /// Only XWayland tells, of the keys that go to its windows.
    fn since_user_key(&self) -> Option<Duration> {
        let ago = self.shell.connected_xwayland()?.input.since_user_key()?;
        self.shell.own_keys.ended_before(ago).then_some(ago)
    }
}

impl Typing {
    /// The modifiers to hold, and the keys to strike.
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
    fn send(&mut self, typing: &Typing, to: Receiver, focus: &Focus, job: &Job) -> Result<()> {
        let (held, keysyms) = typing.keysyms()?;
        let Self {
            plugged,
            shell,
            runtime,
            clipboard,
        } = self;
        let clipboard = Some(&*clipboard)
            .filter(|_| shell.protocols.data_control || shell.connected_xwayland().is_some());
        let is_terminal = || shell.catalog.is_terminal(focus.pid, &focus.classes);
        let has = |quirk| focus.xid.is_none() && Toolkit::of_process(focus.pid).has(quirk);
        if let Some(keyboard) = &mut plugged.keyboard {
            let keyboard = &mut (keyboard, &mut plugged.link);
            let mut typist = Typist::new(keyboard, shell, runtime, to, job);
            let (text, arrival) = match typing {
                Typing::Paste(text, arrival) => (text, arrival),
                Typing::Text(text)
                    if has(Quirk::DropsWideKeys) && has(Quirk::AcceptsCodePoints) =>
                {
                    return typist.text(text, |c| c.len_utf16() == 1, Typist::spell);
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
        let session = runtime.block_on(shell.remote.session(job.deadline()))?;
        // The portal's comes last, since what it holds ends with the service.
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
        let mut typist = Typist::new(keyboard, shell, runtime, to, job);
        match typing {
            Typing::Paste(text, arrival) => {
                typist.paste(text, Some(arrival), clipboard()?, is_terminal())
            }
            Typing::Text(text)
                if has(Quirk::AcceptsCodePoints) && SPELLING.chars().all(has_key) =>
            {
                typist.text(text, has_key, Typist::spell)
            }
            Typing::Text(text) if !text.chars().all(has_key) => {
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

    fn point(&mut self, stage: &Stage, gesture: Gesture, job: &Job) -> Result<()> {
        let Virtual { link, pointer, .. } = &mut self.plugged;
        if let Some(pointer) = pointer {
            return stage.perform(&mut (&*pointer, link), gesture, job);
        }
        let session = self
            .runtime
            .block_on(self.shell.remote.session(job.deadline()))?;
        stage.perform(&mut (&*session, &self.runtime, link), gesture, job)
    }
}
