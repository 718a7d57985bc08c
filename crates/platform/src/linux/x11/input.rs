//! Keys, pasting and the pointer, by XTEST.

use std::{cell::RefCell, sync::Arc, thread, time::Duration};

use async_trait::async_trait;
use deskhand_tree::Point;
use tokio::sync::{broadcast, oneshot::error::TryRecvError};
use tokio_util::sync::CancellationToken;
use x11rb::{
    CURRENT_TIME, NONE,
    protocol::{
        xproto::{
            BUTTON_PRESS_EVENT, BUTTON_RELEASE_EVENT, ConnectionExt as _, KEY_PRESS_EVENT,
            KEY_RELEASE_EVENT, Keycode, MOTION_NOTIFY_EVENT, Window,
        },
        xtest::ConnectionExt as _,
    },
};

use super::{
    clipboard,
    keyboard::Typist,
    layout::Layout,
    listener::{Listener, UserActivity},
    recorder,
    server::{Server, unless_gone},
};
use crate::{
    Arrival, Button, ByProcess, Deadline, Error, Gesture, HANG_TIME, Input, OpenDrag, PointerTrip,
    Receiver, Result, UserEvent, UserInputs,
    clipboard::Clipboard,
    keys::{Chord, Modifiers},
    linux::{
        desktop_entries::Catalog,
        display::{DRAG_PAUSE, Job, Worker, app_hung, drag_path, hover_path, keysyms, paste},
    },
};

pub struct XInput {
    worker: Worker<Devices>,
    listener: Arc<Listener>,
}

pub struct Devices {
    pub x: Arc<Server>,
    pub listener: Arc<Listener>,
    pub hidden_window: Window,
    /// The spare keys that we have remapped, and not yet restored.
    pub remapped_keys: RefCell<Vec<Keycode>>,
    trip: RefCell<PointerTrip>,
    clipboard: Clipboard,
    catalog: Arc<Catalog>,
}

impl XInput {
    pub fn new(x: Server, catalog: Arc<Catalog>, ended: CancellationToken) -> Result<Self> {
        let x = Arc::new(x);
        let listener = Listener::start(x.clone(), ended)?;
        let worker = Worker::start(Devices {
            hidden_window: x.hidden_window()?,
            x,
            listener: listener.clone(),
            remapped_keys: RefCell::default(),
            trip: RefCell::default(),
            clipboard: Clipboard::by(clipboard::ROUTE),
            catalog,
        });
        Ok(Self { worker, listener })
    }
}

#[async_trait]
impl Input for XInput {
    async fn key(&self, chord: &Chord, to: Receiver, deadline: &Deadline) -> Result<()> {
        let chord = *chord;
        let work = move |it: &mut Devices, job: &Job| Typist::begin(it, to, job)?.chord(&chord);
        self.worker.run(deadline, work).await
    }

    async fn text(&self, text: &str, to: Receiver, deadline: &Deadline) -> Result<()> {
        let keysyms = keysyms::of_text(text)?;
        let work = move |it: &mut Devices, job: &Job| Typist::begin(it, to, job)?.text(&keysyms);
        self.worker.run(deadline, work).await
    }

    async fn paste(
        &self,
        text: &str,
        to: Receiver,
        arrival: Arrival,
        deadline: &Deadline,
    ) -> Result<()> {
        let text = text.to_owned();
        let work = move |it: &mut Devices, job: &Job| it.paste(&text, to, &arrival, job);
        self.worker.run(deadline, work).await
    }

    async fn check_clipboard(&self, deadline: &Deadline) -> Result<()> {
        let work = |it: &mut Devices, job: &Job| it.clipboard.check(job.deadline());
        self.worker.run(deadline, work).await
    }

    async fn pointer(&self, gesture: Gesture, deadline: &Deadline) -> Result<()> {
        let work = move |it: &mut Devices, job: &Job| it.point(gesture, job);
        self.worker.run(deadline, work).await
    }

    async fn drag_afar(&self, from: Point, drag: OpenDrag, deadline: &Deadline) -> Result<()> {
        let work = move |it: &mut Devices, job: &Job| it.drag_afar(from, drag, job);
        self.worker.run(deadline, work).await
    }

    async fn return_pointer(&self, deadline: &Deadline) -> Result<()> {
        let work = |it: &mut Devices, _: &Job| {
            let home = it.trip.borrow_mut().way_home(it.position()?);
            home.map_or(Ok(()), |home| it.move_to(home))
        };
        self.worker.run(deadline, work).await
    }

    fn user_events(&self) -> broadcast::Receiver<UserEvent> {
        self.listener.subscribe()
    }

    async fn user_inputs(&self, deadline: &Deadline) -> Result<UserInputs> {
        recorder::start(self.listener.clone(), deadline).await
    }

    fn since_user_key(&self) -> Option<Duration> {
        self.listener.since_user_key()
    }
}

impl Devices {
    fn paste(&self, text: &str, to: Receiver, arrival: &Arrival, job: &Job) -> Result<()> {
        let mut typist = Typist::begin(self, to, job)?;
        let classes = typist.window().map(|window| self.x.classes(window));
        if self
            .catalog
            .is_terminal(to.app.pid(), &classes.transpose()?.unwrap_or_default())
        {
            return Err(Error::unsupported(
                "terminals share no key for pasting; type by keys instead",
            ));
        }
        let loan = self
            .clipboard
            .lend(text, Some(to.app.pid()), job.deadline())?;
        // The app must learn of the new owner first, or it pastes its cached copy.
        typist.catch_up(HANG_TIME)?;
        loan.expect_read()?;
        typist.chord(&Chord::shortcut('v'))?;
        paste::wait_until_taken(job, Some(arrival), loan, || typist.catch_up(HANG_TIME * 5))
    }

    /// Takes the pointer to the start of a gesture, and watches for the user from then on.
    fn begin(&self, gesture: Gesture, job: &Job) -> Result<UserActivity> {
        let user = UserActivity::new(self.listener.subscribe());
        let (start, end) = gesture.ends();
        let screen = self.x.geometry(self.x.root)?;
        if let Some(point) = [start, end].into_iter().find(|it| !screen.contains(*it)) {
            return Err(Error::off_screen(point));
        }
        self.x.select_xtest_keyboard()?;
        self.x.wait_for_held_keys(job)?;
        job.check()?;
        self.trip.borrow_mut().extend(self.position()?, gesture);
        self.move_and_verify(start, job)?;
        Ok(user)
    }

    fn point(&self, gesture: Gesture, job: &Job) -> Result<()> {
        let (user, start) = (self.begin(gesture, job)?, gesture.ends().0);
        if matches!(gesture, Gesture::Click { .. }) {
            unless_gone(self.hover_in_popup(start, &user, job))?;
        }
        let proceed = || user.check().and_then(|()| job.sending());
        let click = |button: u8, count: u32| {
            let button = self.physical(button)?;
            (0..count).try_for_each(|_| {
                proceed()?;
                // Again, in case the user has nudged the pointer.
                self.queue_move(start)?;
                self.listener.send(BUTTON_PRESS_EVENT, button)?;
                self.listener.send(BUTTON_RELEASE_EVENT, button)?;
                self.x.round_trip()
            })
        };
        self.holding_keys(gesture.held(), job, || match gesture {
            // Toolkits start a tool tip's timer at a move within the control, not on entering it.
            Gesture::Hover { at } => {
                proceed()?;
                let screen = self.x.geometry(self.x.root)?;
                hover_path(at, screen).try_for_each(|point| self.move_to(point))
            }
            Gesture::Click {
                button: Button::Left,
                count,
                ..
            } => click(1, count.into()),
            Gesture::Click {
                button: Button::Right,
                count,
                ..
            } => click(3, count.into()),
            Gesture::Wheel { right, down, .. } => {
                click(if down < 0 { 4 } else { 5 }, down.unsigned_abs())?;
                click(if right < 0 { 6 } else { 7 }, right.unsigned_abs())
            }
            Gesture::Drag { from, to, .. } => {
                proceed()?;
                self.holding_button(from, || self.glide(from, to, &user, job))
            }
        })
    }

    /// Holds modifiers down during a gesture, and releases them however it ends.
    fn holding_keys(
        &self,
        held: Modifiers,
        job: &Job,
        gesture: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        if held == Modifiers::default() {
            return gesture();
        }
        let layout = Layout::read(&self.x, self.x.wait_for_held_keys(job)?.group.into())?;
        let key_of = |keysym| Some(layout.stroke(keysym)?.key);
        let keys: Option<Vec<_>> = keysyms::of_modifiers(held)
            .into_iter()
            .map(key_of)
            .collect();
        let keys =
            keys.ok_or_else(|| Error::failed("the keyboard's layout lacks that modifier"))?;
        job.sending()?;
        let done = (keys.iter())
            .try_for_each(|key| self.listener.send(KEY_PRESS_EVENT, *key))
            .and_then(|()| gesture());
        if done.is_ok() {
            // Some apps ask for the keys' state when they get to the event, so they must get there first.
            let _ = self.await_focused_app(job);
        }
        let release = |key: &Keycode| self.listener.send(KEY_RELEASE_EVENT, *key);
        let released = keys.iter().rev().map(release).fold(Ok(()), Result::and);
        done.and(released).and(self.x.round_trip())
    }

    /// Gives the app that has the keyboard a moment to handle all events so far.
    fn await_focused_app(&self, job: &Job) -> Result<()> {
        let x = &*self.x;
        if let Some(window) = x.top_level(x.focus()?)?
            && x.supports_protocol(window, x.atoms._NET_WM_PING)?
        {
            let answered = self.listener.ping(window)?;
            job.until(HANG_TIME, || Ok(answered()))?;
        }
        Ok(())
    }

    /// Stirs the pointer if a pop-up is at this point. The app must take each move before the next,
    /// or it merges them. Qt answers pings, so an app that answers none needs no moves.
    fn hover_in_popup(&self, at: Point, user: &UserActivity, job: &Job) -> Result<()> {
        let x = &*self.x;
        let window = x.link.query_pointer(x.root)?.reply()?.child;
        let answers = || x.supports_protocol(window, x.atoms._NET_WM_PING);
        if window == NONE || x.top_level(window)?.is_some() || !answers()? {
            return Ok(());
        }
        for point in hover_path(at, x.geometry(window)?) {
            user.check()?;
            self.move_to(point)?;
            let answered = self.listener.ping(window)?;
            if !job.until(HANG_TIME * 5, || Ok(answered() || !answers()?))? {
                return Err(app_hung(x.pid(window)?.unwrap_or_default()));
            }
        }
        Ok(())
    }

    fn drag_afar(&self, from: Point, mut drag: OpenDrag, job: &Job) -> Result<()> {
        /// Further than any toolkit wants the pointer to go before it begins a drag.
        const LEAD: i32 = 24;
        let x = from.x + if from.x < LEAD * 2 { LEAD } else { -LEAD };
        let aside = Point { x, ..from };
        let held = drag.held;
        let drag_to = |to| Gesture::Drag { from, to, held };
        let user = self.begin(drag_to(aside), job)?;
        job.sending()?;
        let moves = || {
            self.glide(from, aside, &user, job)?;
            let _ = drag.begun.send(());
            let mut to = Err(TryRecvError::Empty);
            job.until(job.deadline().remaining(), || {
                to = drag.to.try_recv();
                user.check().map(|()| to != Err(TryRecvError::Empty))
            })?;
            let to = to.map_err(|_| Error::failed("the drag was given up"))?;
            (self.trip.borrow_mut()).extend(aside, drag_to(to));
            self.glide(aside, to, &user, job)
        };
        self.holding_keys(held, job, || self.holding_button(from, moves))
    }

    /// Holds the left button down during `moves`, which start at `from`.
    fn holding_button(&self, from: Point, moves: impl FnOnce() -> Result<()>) -> Result<()> {
        let button = self.physical(1)?;
        self.listener.send(BUTTON_PRESS_EVENT, button)?;
        let dragged = moves();
        if dragged.is_err() {
            // Dropping it where it was picked up is least likely to change anything.
            self.move_to(from)?;
        }
        self.listener.send(BUTTON_RELEASE_EVENT, button)?;
        self.x.round_trip().and(dragged)
    }

    fn glide(&self, from: Point, to: Point, user: &UserActivity, job: &Job) -> Result<()> {
        for point in drag_path(from, to) {
            user.check().and_then(|()| job.sending())?;
            self.move_to(point)?;
            thread::sleep(DRAG_PAUSE);
        }
        self.move_and_verify(to, job)
    }

    /// Finds the physical button for a logical one. They differ for a left-handed user.
    fn physical(&self, logical: u8) -> Result<u8> {
        let map = self.x.link.get_pointer_mapping()?.reply()?.map;
        let found = (1..=u8::MAX)
            .zip(map)
            .find(|(_, meaning)| *meaning == logical);
        let missing =
            || Error::unsupported(format!("the pointer's button {logical} is switched off"));
        Ok(found.ok_or_else(missing)?.0)
    }

    fn position(&self) -> Result<Point> {
        let pointer = self.x.link.query_pointer(self.x.root)?.reply()?;
        let (x, y) = (pointer.root_x.into(), pointer.root_y.into());
        Ok(Point { x, y })
    }

    /// Moves the pointer, and fails unless it arrives. The server keeps it out of gaps between
    /// monitors and within a grab's window, and XWayland may pass the move on to a compositor that
    /// scales it.
    fn move_and_verify(&self, point: Point, job: &Job) -> Result<()> {
        let has_arrived = || {
            self.move_to(point)?;
            let now = self.position()?;
            Ok(now.x.abs_diff(point.x) <= 1 && now.y.abs_diff(point.y) <= 1)
        };
        match job.until(HANG_TIME, has_arrived)? {
            true => Ok(()),
            false => Err(Error::unsupported(format!(
                "the pointer stops at {} when it is sent to {point}: no monitor shows that point, \
                 a program confines the pointer, or the desktop scales it. Use refs or keys",
                self.position()?
            ))),
        }
    }

    fn move_to(&self, point: Point) -> Result<()> {
        self.queue_move(point)?;
        self.x.round_trip()
    }

    fn queue_move(&self, point: Point) -> Result<()> {
        let (x, y) = (point.x as i16, point.y as i16);
        (self.x.link).xtest_fake_input(
            MOTION_NOTIFY_EVENT,
            0,
            CURRENT_TIME,
            self.x.root,
            x,
            y,
            0,
        )?;
        Ok(())
    }
}
