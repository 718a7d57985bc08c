//! Choosing the way by which input reaches a window.

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use tokio::{runtime::Handle, sync::broadcast};
use xkeysym::Keysym;

use super::{
    keyboard::VirtualKeyboard,
    link::Link,
    no_places,
    pointer::VirtualPointer,
    portal::{
        Portal,
        remote_desktop::{self, RemoteDesktop},
    },
    typing::Typist,
    windows::{Focus, Shell},
};
use crate::{
    Deadline, Error, Gesture, Input, Receiver, Result, UserEvent,
    keys::Chord,
    linux::display::{Job, Worker, focus_lost, keysyms, paste, process},
};

/// How long an app may take to start listening to a device that has just appeared.
const NEW_DEVICE_WAIT: Duration = Duration::from_secs(1);

pub struct WaylandInput {
    worker: Worker<Devices>,
    shell: Arc<Shell>,
    remote: Arc<RemoteDesktop>,
    /// Never sent to: Wayland shows no program what the user types into another.
    users: broadcast::Sender<UserEvent>,
}

struct Devices {
    link: Link,
    keyboard: Option<VirtualKeyboard>,
    pointer: Option<VirtualPointer>,
    shell: Arc<Shell>,
    remote: Arc<RemoteDesktop>,
    runtime: Handle,
}

enum Typing {
    Chord(Chord),
    Text(String),
    Paste(String),
}

impl WaylandInput {
    pub fn new(link: Link, shell: Arc<Shell>, portal: Arc<Portal>) -> Self {
        let remote = Arc::new(RemoteDesktop::new(portal));
        let worker = Worker::start(Devices {
            link,
            keyboard: None,
            pointer: None,
            shell: shell.clone(),
            remote: remote.clone(),
            runtime: Handle::current(),
        });
        Self {
            worker,
            shell,
            remote,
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
                Typing::Paste(_) => Err(no_paste()),
            };
        }
        let work = move |devices: &mut Devices, job: &Job| match virtual_keyboard {
            true => devices.by_virtual_keyboard(&typing, to, job),
            false => devices.by_portal(&typing, to, &focus, job),
        };
        self.worker.run(deadline, work).await
    }
}

fn no_paste() -> Error {
    Error::unsupported(
        "keys carry any text here, so the clipboard is left alone; type by keys instead",
    )
}

#[async_trait]
impl Input for WaylandInput {
    async fn key(&self, chord: &Chord, to: Receiver, deadline: &Deadline) -> Result<()> {
        self.send(Typing::Chord(*chord), to, deadline).await
    }

    async fn text(&self, text: &str, to: Receiver, deadline: &Deadline) -> Result<()> {
        self.send(Typing::Text(text.to_owned()), to, deadline).await
    }

    async fn paste(&self, text: &str, to: Receiver, deadline: &Deadline) -> Result<()> {
        self.send(Typing::Paste(text.to_owned()), to, deadline)
            .await
    }

    async fn pointer(&self, gesture: Gesture, deadline: &Deadline) -> Result<()> {
        if let Some(sway) = self.shell.sway.clone() {
            let work = move |devices: &mut Devices, job: &Job| {
                let pointer = match &mut devices.pointer {
                    Some(pointer) => pointer,
                    none => none.insert(VirtualPointer::plug_in(&mut devices.link)?),
                };
                pointer.perform(&mut devices.link, &sway.scene()?, gesture, job)
            };
            return self.worker.run(deadline, work).await;
        }
        if let Some(Focus { xid: Some(_), .. }) = self.shell.focus(deadline).await?
            && let Some(x11) = self.shell.xwayland(deadline).await
        {
            return x11.input.pointer(gesture, deadline).await;
        }
        Err(no_places("aiming the pointer"))
    }

    fn user_events(&self) -> broadcast::Receiver<UserEvent> {
        self.users.subscribe()
    }

    fn holds_clipboard(&self) -> bool {
        self.remote.holds_clipboard()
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
            Self::Text(text) | Self::Paste(text) => (Vec::new(), keysyms::of_text(text)?),
        })
    }
}

impl Devices {
    fn by_virtual_keyboard(&mut self, typing: &Typing, to: Receiver, job: &Job) -> Result<()> {
        if matches!(typing, Typing::Paste(_)) {
            return Err(no_paste());
        }
        let (held, keysyms) = typing.keysyms()?;
        let Self {
            link,
            shell,
            runtime,
            ..
        } = self;
        let keyboard = match &mut self.keyboard {
            Some(keyboard) => keyboard,
            none => {
                let keyboard = none.insert(VirtualKeyboard::plug_in(link)?);
                process::wait_until_idle(to.pid, NEW_DEVICE_WAIT, job, || link.round_trip())?;
                keyboard
            }
        };
        Typist {
            keyboard: &mut (keyboard, link),
            shell,
            runtime,
            to,
            job,
        }
        .send(&held, &keysyms)
    }

    /// The portal drops characters that the user's layout lacks, so text beyond ASCII is pasted.
    fn by_portal(&mut self, typing: &Typing, to: Receiver, focus: &Focus, job: &Job) -> Result<()> {
        let (held, keysyms) = typing.keysyms()?;
        let Self { shell, runtime, .. } = &*self;
        let session = runtime.block_on(self.remote.session(job.deadline()))?;
        let keyboard = &mut (&*session, runtime);
        let mut typist = Typist {
            keyboard,
            shell,
            runtime,
            to,
            job,
        };
        let text = match typing {
            Typing::Paste(text) => text,
            Typing::Text(text) if !text.is_ascii() => text,
            _ => return typist.send(&held, &keysyms),
        };
        let mut held = vec![Keysym::Control_L];
        if shell.catalog.is_terminal(focus.pid, &focus.classes) {
            held.push(Keysym::Shift_L);
        }
        let clipboard = session.clipboard()?;
        runtime.block_on(clipboard.lend(text, job.deadline()))?;
        let pressed = typist.send(&held, &[Keysym::v]);
        let unsent = pressed.is_err();
        let taken = pressed.and_then(|()| {
            paste::wait_until_taken(job, || clipboard.last_read(), || typist.catch_up())
        });
        if taken.is_ok() || unsent {
            return taken.and(runtime.block_on(clipboard.give_back()));
        }
        runtime.spawn(clipboard.clone().give_back_later());
        taken
    }
}
