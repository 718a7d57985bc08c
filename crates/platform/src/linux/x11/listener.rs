//! Watches the input connection for the user's keys and buttons, and for apps' answers to pings.

use std::{
    collections::VecDeque,
    sync::{
        Arc, Weak,
        atomic::{AtomicU32, Ordering},
    },
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use tokio::sync::broadcast;
use tokio_util::sync::CancellationToken;
use x11rb::{
    CURRENT_TIME, NONE,
    connection::{Connection, SequenceNumber},
    protocol::{
        Event,
        sync::ConnectionExt as _,
        xinput::{self, ConnectionExt as _, XIEventMask},
        xproto::{
            BUTTON_PRESS_EVENT, ChangeWindowAttributesAux, ConnectionExt as _, EventMask,
            KEY_PRESS_EVENT, Window,
        },
        xtest::ConnectionExt as _,
    },
};
use xkeysym::Keysym;

use super::server::{Server, ping_answers};
use crate::{Result, UserEvent, linux::display::interrupted};

/// How long the server may take to report a press of ours. A window manager can delay it briefly.
const ECHO_WAIT: Duration = Duration::from_secs(5);

/// The counter of the core keyboard, which is always device 3.
const KEYBOARD_IDLE_TIME: &[u8] = b"DEVICEIDLETIME 3";

/// Tells our presses from the user's by matching them with what we sent. The device is no guide:
/// on-screen keyboards and remote desktops use XTEST too.
pub struct Listener {
    x: Arc<Server>,
    user_events: broadcast::Sender<UserEvent>,
    state: Mutex<State>,
    pings: AtomicU32,
    answered: AtomicU32,
}

#[derive(Default)]
struct State {
    listening: bool,
    echoes: VecDeque<Echo>,
    /// When the user last used a key other than a modifier.
    last_key: Option<Instant>,
    /// That key is still down, and so repeats.
    key_held: bool,
    own_presses: Weak<OwnPresses>,
}

/// The kinds and codes of our presses that a recording has yet to come upon.
#[derive(Default)]
pub struct OwnPresses(Mutex<Vec<(u8, u8, Instant)>>);

impl OwnPresses {
    /// Whether this event is one of them, which then counts as found.
    pub fn take(&self, kind: u8, code: u8) -> bool {
        let mut presses = self.0.lock();
        presses.retain(|(.., sent)| sent.elapsed() < ECHO_WAIT);
        let found = presses.iter().position(|it| (it.0, it.1) == (kind, code));
        found.map(|at| presses.remove(at)).is_some()
    }
}

/// A press of ours that the server has yet to report.
struct Echo {
    kind: u8,
    code: u8,
    request: SequenceNumber,
    sent: Instant,
}

/// What the user does during one call.
pub struct UserActivity(broadcast::Receiver<UserEvent>);

impl UserActivity {
    pub fn new(events: broadcast::Receiver<UserEvent>) -> Self {
        Self(events)
    }

    pub fn check(&self) -> Result<()> {
        if self.0.is_empty() {
            return Ok(());
        }
        Err(interrupted(
            "the user pressed a key or a button, so no more input was sent",
        ))
    }
}

impl Listener {
    /// Starts the thread that reads events. It cancels `ended` when the display ends.
    pub fn start(x: Arc<Server>, ended: CancellationToken) -> Result<Arc<Self>> {
        // From version 2.1, raw events come even while another program has a grab.
        if let Ok(asked) = x.link.xinput_xi_query_version(2, 2) {
            asked.reply()?;
        }
        let listener = Arc::new(Self {
            x,
            user_events: broadcast::channel(64).0,
            state: Mutex::default(),
            pings: AtomicU32::new(0),
            answered: AtomicU32::new(0),
        });
        // A server without these extensions still shows windows; `doctor` says what it lacks.
        let _ = listener.select_events(false);
        listener.state.lock().last_key = listener.last_key_before_start().unwrap_or_default();
        let reader = listener.clone();
        std::thread::spawn(move || {
            while let Ok((event, request)) = reader.x.link.wait_for_event_with_sequence() {
                // A broken connection ends the loop at its next turn.
                let _ = reader.handle(&event, request);
            }
            ended.cancel();
        });
        Ok(listener)
    }

    pub fn subscribe(&self) -> broadcast::Receiver<UserEvent> {
        let mut state = self.state.lock();
        let _ = self.listen(&mut state, true);
        self.user_events.subscribe()
    }

    /// Notes our presses for as long as the result lives.
    pub fn own_presses(&self) -> Arc<OwnPresses> {
        let presses = Arc::default();
        self.state.lock().own_presses = Arc::downgrade(&presses);
        presses
    }

    pub fn since_user_key(&self) -> Option<Duration> {
        let state = self.state.lock();
        match state.key_held {
            true => Some(Duration::ZERO),
            false => state.last_key.map(|at| at.elapsed()),
        }
    }

    /// Finds when a key was last pressed before we began to listen, from the keyboard's idle time.
    /// Modifiers count too, since the server does not say which key it was.
    fn last_key_before_start(&self) -> Result<Option<Instant>> {
        let link = &self.x.link;
        link.sync_initialize(3, 1)?.reply()?;
        let counters = link.sync_list_system_counters()?.reply()?.counters;
        let Some(keyboard) = counters.iter().find(|it| it.name == KEYBOARD_IDLE_TIME) else {
            return Ok(None);
        };
        let idle = (link.sync_query_counter(keyboard.counter)?.reply()?).counter_value;
        Ok(Instant::now().checked_sub(Duration::from_millis(idle.lo.into())))
    }

    /// Queues a press or a release; the caller flushes.
    pub fn send(&self, kind: u8, code: u8) -> Result<()> {
        let mut state = self.state.lock();
        let is_press = matches!(kind, KEY_PRESS_EVENT | BUTTON_PRESS_EVENT);
        if let Some(own) = state.own_presses.upgrade().filter(|_| is_press) {
            own.0.lock().push((kind, code, Instant::now()));
        }
        let sent = self
            .x
            .link
            .xtest_fake_input(kind, code, CURRENT_TIME, NONE, 0, 0, 0)?;
        state.echoes.retain(|echo| echo.sent.elapsed() < ECHO_WAIT);
        if is_press {
            let (request, sent) = (sent.sequence_number(), Instant::now());
            state.echoes.push_back(Echo {
                kind,
                code,
                request,
                sent,
            });
        }
        Ok(())
    }

    /// Pings a window, and gives a test for its answer, which it sends after handling all earlier
    /// events.
    pub fn ping(&self, window: Window) -> Result<impl Fn() -> bool> {
        let number = self.pings.fetch_add(1, Ordering::SeqCst) + 1;
        self.x
            .send_protocol_message(window, [self.x.atoms._NET_WM_PING, number, window, 0, 0])?;
        Ok(move || self.answered.load(Ordering::SeqCst) == number)
    }

    fn handle(&self, event: &Event, request: SequenceNumber) -> Result<()> {
        let seen = match event {
            Event::ClientMessage(message) => {
                let [protocol, number, ..] = message.data.as_data32();
                if protocol == self.x.atoms._NET_WM_PING
                    && number == self.pings.load(Ordering::SeqCst)
                {
                    self.answered.store(number, Ordering::SeqCst);
                }
                None
            }
            Event::XinputRawKeyPress(press)
                if !self.is_ours(KEY_PRESS_EVENT, press.detail, request) =>
            {
                let meaning = self
                    .x
                    .link
                    .get_keyboard_mapping(press.detail as u8, 1)?
                    .reply()?;
                let keysym = Keysym::new(meaning.keysyms.first().copied().unwrap_or_default());
                if !keysym.is_modifier_key() {
                    let mut state = self.state.lock();
                    (state.last_key, state.key_held) = (Some(Instant::now()), true);
                }
                Some(match keysym {
                    Keysym::Escape => UserEvent::Escape,
                    _ => UserEvent::Other,
                })
            }
            Event::XinputRawKeyRelease(_) => {
                let mut state = self.state.lock();
                if std::mem::take(&mut state.key_held) {
                    state.last_key = Some(Instant::now());
                }
                None
            }
            Event::XinputRawButtonPress(press)
                if !self.is_ours(BUTTON_PRESS_EVENT, press.detail, request) =>
            {
                // The wheel moves no focus, and a user may scroll to watch.
                (!(4..=7).contains(&press.detail)).then_some(UserEvent::Other)
            }
            _ => None,
        };
        if let Some(seen) = seen {
            let _ = self.user_events.send(seen);
        }
        let mut state = self.state.lock();
        self.listen(&mut state, self.user_events.receiver_count() > 0)
    }

    fn is_ours(&self, kind: u8, code: u32, request: SequenceNumber) -> bool {
        let echoes = &mut self.state.lock().echoes;
        let found = echoes.iter().position(|echo| {
            (echo.kind, u32::from(echo.code)) == (kind, code)
                && echo.request <= request
                && echo.sent.elapsed() < ECHO_WAIT
        });
        found.and_then(|at| echoes.remove(at)).is_some()
    }

    fn listen(&self, state: &mut State, on: bool) -> Result<()> {
        if std::mem::replace(&mut state.listening, on) == on {
            return Ok(());
        }
        self.select_events(on)
    }

    /// Subscribes to keys, and with `all` also to buttons and answers to pings.
    fn select_events(&self, all: bool) -> Result<()> {
        let mut answers = EventMask::NO_EVENT;
        let mut presses = XIEventMask::RAW_KEY_PRESS | XIEventMask::RAW_KEY_RELEASE;
        if all {
            answers = ping_answers();
            presses |= XIEventMask::RAW_BUTTON_PRESS;
        }
        let Server { link, root, .. } = &*self.x;
        link.change_window_attributes(
            *root,
            &ChangeWindowAttributesAux::new().event_mask(answers),
        )?;
        let deviceid = xinput::Device::ALL_MASTER.into();
        link.xinput_xi_select_events(
            *root,
            &[xinput::EventMask {
                deviceid,
                mask: vec![presses],
            }],
        )?;
        Ok(link.flush()?)
    }
}
