//! Keys and pointer gestures as sequences of events, with a check before each.

use std::{thread::sleep, time::Duration};

use async_trait::async_trait;
use deskhand_tree::Point;
use tokio::sync::broadcast::{self, error::TryRecvError};

use super::{
    Mac, MacBackend,
    element::{Element, Fault},
    keyboard::{self, Stroke},
    poll_until,
    system::{Event, Permission},
    windows::key_window,
};
use crate::{
    Arrival, Button, ByProcess, Deadline, Error, ErrorKind, Finding, Gesture, Input, Receiver,
    Result, UserEvent, UserInputs,
    keys::{Chord, Key, Modifiers},
};

/// Events that follow each other faster than this get merged or reordered.
const KEY_GAP: Duration = Duration::from_millis(2);
const POINTER_GAP: Duration = Duration::from_millis(15);

/// How long the window server may take to count a key that we posted.
const DELIVERY_TIME: Duration = Duration::from_millis(50);

/// An app takes a press for a drag only after several moves.
const DRAG_STEPS: i32 = 12;

/// How long an app has to read the clipboard, and then again for the text to show. Browsers read it
/// twice.
const PASTE_WAIT: Duration = Duration::from_secs(6);

/// How long a busy app has to handle the paste key.
const BUSY_APP_WAIT: Duration = Duration::from_secs(20);

const LINES_PER_NOTCH: i32 = 3;

#[async_trait]
impl Input for MacBackend {
    async fn key(&self, chord: &Chord, to: Receiver, deadline: &Deadline) -> Result<()> {
        let chord = *chord;
        self.sending(deadline, move |sender| sender.chord(&chord, to))
            .await
    }

    async fn text(&self, text: &str, to: Receiver, deadline: &Deadline) -> Result<()> {
        let text = text.replace("\r\n", "\n");
        self.sending(deadline, move |sender| {
            let layout = sender.mac.system.layout(false, sender.deadline)?;
            let mut strokes = text.chars().map(|c| keyboard::character(c, &layout));
            strokes.try_for_each(|stroke| sender.stroke(stroke, to))
        })
        .await
    }

    async fn paste(
        &self,
        text: &str,
        to: Receiver,
        arrival: Arrival,
        deadline: &Deadline,
    ) -> Result<()> {
        let text = text.to_owned();
        self.sending(deadline, move |sender| sender.paste(&text, to, &arrival))
            .await
    }

    async fn check_clipboard(&self, deadline: &Deadline) -> Result<()> {
        self.blocking(deadline, |mac, deadline| {
            mac.system.check_clipboard(deadline)
        })
        .await
    }

    async fn pointer(&self, gesture: Gesture, deadline: &Deadline) -> Result<()> {
        self.sending(deadline, move |sender| sender.gesture(gesture))
            .await
    }

    async fn return_pointer(&self, deadline: &Deadline) -> Result<()> {
        self.blocking(deadline, |mac, _| {
            let home = (mac.system.pointer()).and_then(|now| mac.trip.lock().way_home(now));
            home.map_or(Ok(()), |home| mac.system.post(Event::Move(home)))
        })
        .await
    }

    fn user_events(&self) -> broadcast::Receiver<UserEvent> {
        self.0.system.user_events()
    }

    async fn user_inputs(&self, deadline: &Deadline) -> Result<UserInputs> {
        self.watch_user(deadline).await
    }

    fn since_user_key(&self) -> Option<Duration> {
        let ago = self.0.system.since_key_down()?;
        self.0.own_keys.ended_before(ago).then_some(ago)
    }
}

impl MacBackend {
    async fn sending(
        &self,
        deadline: &Deadline,
        send: impl FnOnce(&mut EventSender) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        self.blocking(deadline, |mac, deadline| {
            mac.require_screen()?;
            mac.require_permission()?;
            let mut sender = EventSender {
                mac,
                deadline,
                user: mac.system.user_events(),
                sent: false,
            };
            let result = send(&mut sender);
            let sent = sender.sent;
            result.map_err(|error| Error { sent, ..error })
        })
        .await
    }
}

/// Sends the events of one call. Whatever is pressed is released with no check in between.
struct EventSender<'a> {
    mac: &'a Mac,
    deadline: &'a Deadline,
    user: broadcast::Receiver<UserEvent>,
    sent: bool,
}

impl EventSender<'_> {
    fn check(&mut self) -> Result<()> {
        self.deadline.check()?;
        match self.user.try_recv() {
            Err(TryRecvError::Empty | TryRecvError::Closed) => Ok(()),
            _ => Err(interrupted("the user began to type or click")),
        }
    }

    fn post(&mut self, event: Event) -> Result<()> {
        if let Event::Key { .. } = event {
            self.mac.own_keys.sent(DELIVERY_TIME);
        }
        self.mac.system.post(event)?;
        self.sent = true;
        sleep(match event {
            Event::Key { .. } => KEY_GAP,
            _ => POINTER_GAP,
        });
        Ok(())
    }

    fn chord(&mut self, chord: &Chord, to: Receiver) -> Result<()> {
        let layout = |command| self.mac.system.layout(command, self.deadline);
        let commanded = chord.modifiers.meta.then(|| layout(true)).transpose()?;
        let stroke = keyboard::chord(chord, &layout(false)?, &commanded.unwrap_or_default());
        let missing = || Error::failed(format!("this keyboard has no key for {chord}"));
        self.stroke(stroke.ok_or_else(missing)?, to)
    }

    fn stroke(&mut self, Stroke { code, held, text }: Stroke, to: Receiver) -> Result<()> {
        // The app answers this between its events, which also keeps us from running ahead of it.
        match self.mac.keyboard_check(to) {
            Ok(true) => self.check()?,
            Ok(false) => return Err(interrupted("another window has taken the keyboard")),
            Err(fault) => return Err(self.mac.explain(to.app.pid(), fault)),
        }
        let key = |down| Event::Key {
            code,
            down,
            held,
            text,
        };
        self.holding(held, |sender| {
            sender.post(key(true)).and(sender.post(key(false)))
        })
    }

    /// Holds modifiers down during `work`, and releases them however it ends.
    fn holding(
        &mut self,
        held: Modifiers,
        work: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let key = |code, down, held| Event::Key {
            code,
            down,
            held,
            text: None,
        };
        let (mut presses, mut releases) = (Vec::new(), Vec::new());
        let mut before = Modifiers::default();
        for (modifier, after) in keyboard::modifier_keys(held) {
            presses.push(key(modifier, true, after));
            releases.push(key(modifier, false, before));
            before = after;
        }
        let pressed = presses.into_iter().try_for_each(|event| self.post(event));
        let done = pressed.and_then(|()| work(self));
        let released: Vec<_> = releases.iter().rev().map(|e| self.post(*e)).collect();
        done.and(released.into_iter().collect())
    }

    fn paste(&mut self, text: &str, to: Receiver, arrival: &Arrival) -> Result<()> {
        let loan = self.mac.system.lend_clipboard(text, self.deadline)?;
        let modifiers = Modifiers {
            meta: true,
            ..Modifiers::default()
        };
        let key = Key::Char('v');
        self.chord(&Chord { modifiers, key }, to)?;
        // A stop does not end this wait, since the app would then paste what the user had copied.
        let within = |limit, holds: &dyn Fn() -> bool| {
            poll_until(limit, &Deadline::after(2 * limit), || Ok(holds())) == Ok(true)
        };
        let is_busy = || Element::application(to.app.pid()).get("AXRole") == Err(Fault::TimedOut);
        within(BUSY_APP_WAIT, &|| arrival.is_confirmed() || !is_busy());
        if !within(PASTE_WAIT, &|| loan.was_read() || arrival.is_confirmed()) {
            return Err(Error::failed(
                "the app did not take the pasted text; look whether a text field has the focus",
            ));
        }
        within(PASTE_WAIT, &|| arrival.is_confirmed());
        // An answer to any message shows that the app has finished the paste.
        let _ = self.mac.keyboard_check(to);
        Ok(())
    }

    fn gesture(&mut self, gesture: Gesture) -> Result<()> {
        let (at, end) = gesture.ends();
        // macOS would move the pointer to the nearest edge, and click whatever is there.
        if let Some(point) = [at, end]
            .into_iter()
            .find(|it| !self.mac.system.is_on_screen(*it))
        {
            return Err(Error::off_screen(point));
        }
        self.check()?;
        if let Some(now) = self.mac.system.pointer() {
            self.mac.trip.lock().extend(now, gesture);
        }
        self.post(Event::Move(at))?;
        self.check()?;
        self.holding(gesture.held(), |sender| sender.perform(gesture))
    }

    /// Performs a gesture once the pointer is at its start.
    fn perform(&mut self, gesture: Gesture) -> Result<()> {
        let held = gesture.held();
        let press = |at, button, down, click| Event::Button {
            at,
            button,
            down,
            click,
            held,
        };
        match gesture {
            // A tool tip's timer starts at a move within the control.
            Gesture::Hover { at } => self.post(Event::Move(at)),
            Gesture::Click {
                at, button, count, ..
            } => (1..=count).try_for_each(|click| {
                self.check()?;
                self.post(press(at, button, true, click))?;
                self.post(press(at, button, false, click))
            }),
            Gesture::Drag { from, to, .. } => {
                self.post(press(from, Button::Left, true, 1))?;
                let mut reached = from;
                let moved = (1..=DRAG_STEPS).try_for_each(|step| {
                    self.check()?;
                    reached = between(from, to, step);
                    self.post(Event::Drag(reached, held))
                });
                // A drag that is cut short ends where it began, not on whatever lies on the way.
                let end = if moved.is_ok() { reached } else { from };
                let returned = self.post(Event::Drag(end, held));
                let released = self.post(press(end, Button::Left, false, 1));
                moved.and(returned).and(released)
            }
            Gesture::Wheel { at, right, down } => {
                let (across, along) = (right.unsigned_abs(), down.unsigned_abs());
                (0..across.max(along)).try_for_each(|notch| {
                    let lines = |notches: i32| match notch < notches.unsigned_abs() {
                        true => -notches.signum() * LINES_PER_NOTCH,
                        false => 0,
                    };
                    let (up, left) = (lines(down), lines(right));
                    self.check()?;
                    self.post(Event::Wheel { at, up, left })
                })
            }
        }
    }
}

impl Mac {
    pub(super) fn has_keyboard(&self, to: Receiver) -> bool {
        self.keyboard_check(to).unwrap_or(false)
    }

    pub(super) fn keyboard_owner(&self) -> Option<u32> {
        // A panel such as Spotlight's takes the keyboard without becoming the frontmost app.
        let focused = Element::system_wide().get("AXFocusedApplication").ok();
        let owner = focused.and_then(|app| app.element()?.pid());
        owner.or_else(|| self.system.frontmost())
    }

    fn keyboard_check(&self, to: Receiver) -> std::result::Result<bool, Fault> {
        if self.keyboard_owner() != Some(to.app.pid()) {
            return Ok(false);
        }
        let names = ["AXWindows", "AXFocusedWindow", "AXMainWindow"];
        let key = match Element::application(to.app.pid()).get_all(&names) {
            Ok(app) => key_window(&app).and_then(|window| self.window_id(to.app.pid(), window)),
            Err(Fault::TimedOut) => return Err(Fault::TimedOut),
            Err(_) => None,
        };
        let topmost = || {
            let mut surfaces = self.system.surfaces().into_iter();
            Some(surfaces.find(|s| s.pid == to.app.pid() && s.layer == 0)?.id)
        };
        Ok(to.window.is_none() || key.or_else(topmost) == to.window)
    }

    pub(super) fn diagnose_input(&self, deadline: &Deadline) -> Finding {
        if !self.reference_app_answers(None) {
            return self.failed_finding("input", Permission::Accessibility);
        }
        if let Err(error) = self.system.layout(false, deadline) {
            return Finding::failed("input", error.message, "Choose another keyboard layout");
        }
        if self.system.can_watch_user(deadline) {
            return Finding::passed("input", "CGEvent, and an event tap that notices the user");
        }
        let name = deskhand_tree::text::quote(&self.system.responsible_program().name);
        Finding::failed(
            "input",
            "the user's own keys cannot be noticed, so Escape does not stop the work",
            format!("Switch on {name} in System Settings > Privacy & Security > Input Monitoring"),
        )
        .optional()
    }
}

fn between(from: Point, to: Point, step: i32) -> Point {
    let part = |from: i32, to: i32| {
        let way = (i64::from(to) - i64::from(from)) * i64::from(step) / i64::from(DRAG_STEPS);
        (i64::from(from) + way) as i32
    };
    Point {
        x: part(from.x, to.x),
        y: part(from.y, to.y),
    }
}

fn interrupted(why: &str) -> Error {
    Error::new(ErrorKind::Interrupted, why)
}
