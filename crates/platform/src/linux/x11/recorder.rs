//! Reports the user's keys and pointer in full, by the RECORD extension.
//!
//! Unlike XInput's raw events, these carry the point and the modifiers as they were at that moment.

use std::{
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use deskhand_tree::Point;
use tokio::sync::{mpsc, oneshot};
use x11rb::{
    connection::{Connection, RequestConnection},
    protocol::{
        record::{self, CS, ConnectionExt as _, Range, Range8},
        xkb::ConnectionExt as _,
        xproto::{
            BUTTON_PRESS_EVENT, BUTTON_RELEASE_EVENT, KEY_PRESS_EVENT, KeyButMask, KeyPressEvent,
            MOTION_NOTIFY_EVENT,
        },
    },
    x11_utils::TryParse,
};

use super::{
    layout::keysyms_of,
    listener::Listener,
    server::{Server, unless_gone},
};
use crate::{
    AppKey, Button, ByProcess, Deadline, Error, InputKind, Result, UserInput, UserInputs,
    WindowHit, WindowId,
    keys::Modifiers,
    linux::display::{Worker, keysyms::keystroke},
};

/// The kinds of a recording's replies.
const FROM_SERVER: u8 = 0;
const START_OF_DATA: u8 = 4;
const EVENT_BYTES: usize = 32;
const MOVE_INTERVAL: Duration = Duration::from_millis(50);

/// Returns once events flow. They end when the receiver is dropped.
pub async fn start(listener: Arc<Listener>, deadline: &Deadline) -> Result<UserInputs> {
    let open = |(): &mut (), _: &_| {
        let (control, data) = (Server::connect()?, Server::connect()?);
        let context = create_context(&control)?;
        Ok((Arc::new(control), data, context))
    };
    let (control, data, context) = Worker::start(()).run(deadline, open).await?;
    let (sender, inputs) = mpsc::unbounded_channel();
    let (started, has_started) = oneshot::channel();
    let mut reporter = Reporter {
        x: control.clone(),
        listener,
        sender: sender.clone(),
        last_move: None,
    };
    // Disabling the context ends the thread, and so does a broken connection.
    let (ended, has_ended) = oneshot::channel();
    let thread = thread::Builder::new().name("record-input".into());
    let spawned = thread.spawn(move || ended.send(reporter.run(&data, context, started)));
    spawned.map_err(|error| Error::failed(format!("cannot record input: {error}")))?;
    tokio::spawn(async move {
        tokio::select! {
            () = sender.closed() => {}
            _ = has_ended => return,
        }
        thread::spawn(move || {
            control.link.record_disable_context(context)?;
            control.round_trip()
        });
    });
    let started = deadline.run(has_started).await?;
    started.map_err(|_| Error::failed("the X server did not start recording input"))?;
    Ok(inputs)
}

fn create_context(x: &Server) -> Result<record::Context> {
    if (x.link.extension_information(record::X11_EXTENSION_NAME)?).is_none() {
        return Err(Error::unsupported("the X server lacks RECORD"));
    }
    x.link.xkb_use_extension(1, 0)?.reply()?;
    let device_events = Range8 {
        first: KEY_PRESS_EVENT,
        last: MOTION_NOTIFY_EVENT,
    };
    let range = Range {
        device_events,
        ..Range::default()
    };
    let context = x.link.generate_id()?;
    let clients = [CS::ALL_CLIENTS.into()];
    (x.link
        .record_create_context(context, 0, &clients, &[range])?)
    .check()?;
    Ok(context)
}

struct Reporter {
    x: Arc<Server>,
    listener: Arc<Listener>,
    sender: mpsc::UnboundedSender<UserInput>,
    last_move: Option<Instant>,
}

impl Reporter {
    /// A connection that records can do nothing else, so `data` is one of its own.
    fn run(
        &mut self,
        data: &Server,
        context: record::Context,
        started: oneshot::Sender<()>,
    ) -> Result<()> {
        let (mut started, own) = (Some(started), self.listener.own_presses());
        for reply in data.link.record_enable_context(context)? {
            let reply = reply?;
            if let Some(started) = started.take_if(|_| reply.category == START_OF_DATA) {
                let _ = started.send(());
            }
            let events = reply.data.chunks_exact(EVENT_BYTES);
            for bytes in events.filter(|_| reply.category == FROM_SERVER) {
                // Keys, buttons and motion all have this form.
                if let Ok((event, _)) = KeyPressEvent::try_parse(bytes)
                    && !own.take(event.response_type, event.detail)
                    && let Some(input) = self.input(&event)?
                {
                    let _ = self.sender.send(input);
                }
            }
        }
        Ok(())
    }

    fn input(&mut self, event: &KeyPressEvent) -> Result<Option<UserInput>> {
        let at = tokio::time::Instant::now();
        let point = Point {
            x: event.root_x.into(),
            y: event.root_y.into(),
        };
        let held = Modifiers {
            ctrl: event.state.contains(KeyButMask::CONTROL),
            alt: event.state.contains(KeyButMask::MOD1),
            shift: event.state.contains(KeyButMask::SHIFT),
            meta: event.state.contains(KeyButMask::MOD4),
        };
        let button = match event.detail {
            1 => Some(Button::Left),
            3 => Some(Button::Right),
            _ => None,
        };
        let is_due = |last: Instant| last.elapsed() >= MOVE_INTERVAL;
        let kind = match (event.response_type, button) {
            (KEY_PRESS_EVENT, _) => return self.key(event, held, at),
            (BUTTON_PRESS_EVENT, Some(button)) => InputKind::Press {
                point,
                button,
                held,
            },
            (BUTTON_PRESS_EVENT, None) if (4..=7).contains(&event.detail) => InputKind::Wheel,
            (BUTTON_PRESS_EVENT, None) => InputKind::OtherButton,
            (BUTTON_RELEASE_EVENT, Some(button)) => InputKind::Release { point, button },
            (MOTION_NOTIFY_EVENT, _) if self.last_move.is_none_or(is_due) => {
                self.last_move = Some(Instant::now());
                InputKind::Move
            }
            _ => return Ok(None),
        };
        let to = self.x.window_at(point)?;
        Ok(Some(UserInput { at, kind, to }))
    }

    fn key(
        &self,
        event: &KeyPressEvent,
        held: Modifiers,
        at: tokio::time::Instant,
    ) -> Result<Option<UserInput>> {
        // A key that goes to no app's window is not even translated.
        let Some(to) = unless_gone(self.keyboard_owner())?.flatten() else {
            return Ok(None);
        };
        let keysyms = keysyms_of(&self.x, event.detail, event.state.into())?;
        Ok(keystroke(keysyms, held).map(|key| UserInput {
            at,
            kind: InputKind::Key(key),
            to: Some(to),
        }))
    }

    /// `None` also while a screen locker covers all, since that takes the keys without the focus.
    fn keyboard_owner(&self) -> Result<Option<WindowHit>> {
        let x = &self.x;
        let Some(window) = x.active_window()? else {
            return Ok(None);
        };
        let (pid, bounds) = (x.pid(window)?, x.bounds(window)?);
        // A launcher's or a locker's pop-up can have the focus while another window counts as active.
        let focus = x.focus()?;
        if x.top_level(focus)?.is_none()
            && let owner = x.pid(focus)?
            && owner != pid
        {
            let app = owner.map(AppKey::of_process);
            return Ok(app.map(|app| WindowHit { app, window: None }));
        }
        let own = bounds.intersection(x.geometry(x.root)?);
        let frame = x.frame_of(window)?;
        let above = x.layers()?.into_iter().skip_while(|it| it.window != frame);
        for layer in above.filter(|it| it.popup) {
            // A locker may have a window for each monitor. A compositor's lets clicks through.
            if let Some(own) = own
                && layer.bounds.contains(own.center())
                && layer.bounds.area() >= own.area()
                && x.pid(layer.window)? != pid
                && x.window_at(own.center())?.map(|it| it.app) != pid.map(AppKey::of_process)
            {
                return Ok(None);
            }
        }
        Ok(pid.map(|pid| WindowHit {
            app: AppKey::of_process(pid),
            window: Some(WindowId(window.into())),
        }))
    }
}
