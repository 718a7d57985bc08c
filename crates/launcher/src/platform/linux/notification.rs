//! The indicators on Wayland, where a new window would take the keyboard: desktop notifications
//! with buttons.

use std::collections::HashMap;
use std::sync::mpsc;
use std::time::Duration;

use winit::event_loop::EventLoopProxy;
use zbus::blocking::{Proxy, connection};
use zbus::zvariant::Value;

use crate::app::Message;
use crate::platform::TrayCommand;
use crate::{Event, RecordingNews};

const SERVER: &str = "org.freedesktop.Notifications";
const NEVER_EXPIRES: i32 = 0;
/// Such a notification stays in view, also in do-not-disturb mode.
const CRITICAL: u8 = 2;
/// No notification has this id.
const NONE: u32 = 0;
/// How long a launcher that quits waits for its notification to be taken down.
const CLOSE_DEADLINE: Duration = Duration::from_secs(1);
/// The pause before one that was closed comes back, in case the server closes each at once.
const RETURN_PAUSE: Duration = Duration::from_millis(200);

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Acting,
    /// It comes back when it is closed, and it is reported if it cannot be shown.
    Recording,
}

impl Kind {
    /// Each button's key, label and command.
    fn buttons(self) -> &'static [(&'static str, &'static str, TrayCommand)] {
        match self {
            Self::Acting => &[("stop", "Stop", TrayCommand::Stop)],
            Self::Recording => &[
                ("save", "Save", TrayCommand::SaveRecording),
                ("cancel", "Cancel", TrayCommand::CancelRecording),
            ],
        }
    }
}

#[derive(Clone, PartialEq)]
pub struct Text {
    pub summary: String,
    /// Servers read markup here, so names belong in the summary.
    pub body: String,
}

enum News {
    Wanted(Option<Text>),
    Pressed(u32, String),
    Closed(u32),
    ServerChanged,
    /// The sender is dropped once the notification is down.
    Quit(mpsc::Sender<()>),
}

pub struct Notification {
    text: Option<Text>,
    news: mpsc::Sender<News>,
}

impl Notification {
    pub fn new(kind: Kind, proxy: EventLoopProxy<Message>) -> Self {
        let (news, inbox) = mpsc::channel();
        let signals = news.clone();
        std::thread::spawn(move || match listen(signals) {
            Ok(server) => follow(kind, &server, &inbox, &proxy),
            Err(error) => (inbox.iter())
                .take_while(|news| !matches!(news, News::Quit(_)))
                .for_each(|_| report_failure(kind, &proxy, &error)),
        });
        Self { text: None, news }
    }

    /// Shows it with this text, or takes it down.
    pub fn set(&mut self, text: Option<Text>) {
        if self.text != text {
            self.text.clone_from(&text);
            let _ = self.news.send(News::Wanted(text));
        }
    }
}

impl Drop for Notification {
    fn drop(&mut self) {
        let (done, closed) = mpsc::channel();
        let _ = self.news.send(News::Quit(done));
        let _ = closed.recv_timeout(CLOSE_DEADLINE);
    }
}

/// Fails if no server shows notifications.
pub fn check_server() -> zbus::Result<()> {
    connect()?.call_method("GetCapabilities", &()).map(drop)
}

fn connect() -> zbus::Result<Proxy<'static>> {
    let bus = connection::Builder::session()?
        .method_timeout(Duration::from_secs(10))
        .build()?;
    Proxy::new(&bus, SERVER, "/org/freedesktop/Notifications", SERVER)
}

/// Connects to the server, and passes on what it signals.
fn listen(news: mpsc::Sender<News>) -> zbus::Result<Proxy<'static>> {
    let server = connect()?;
    let (signals, owners) = (
        server.receive_all_signals()?,
        server.receive_owner_changed()?,
    );
    let changes = news.clone();
    std::thread::spawn(move || { owners }.try_for_each(|_| changes.send(News::ServerChanged)));
    std::thread::spawn(move || {
        let read = |signal: zbus::Message| match signal.header().member()?.as_str() {
            "ActionInvoked" => {
                let (id, key) = signal.body().deserialize().ok()?;
                Some(News::Pressed(id, key))
            }
            "NotificationClosed" => {
                let (id, _reason): (u32, u32) = signal.body().deserialize().ok()?;
                Some(News::Closed(id))
            }
            _ => None,
        };
        signals.filter_map(read).try_for_each(|it| news.send(it))
    });
    Ok(server)
}

/// Keeps the notification as it is wanted.
fn follow(
    kind: Kind,
    server: &Proxy,
    inbox: &mpsc::Receiver<News>,
    proxy: &EventLoopProxy<Message>,
) {
    let (mut wanted, mut shown) = (None, NONE);
    for news in inbox {
        match news {
            News::Wanted(text) => wanted = text,
            News::Pressed(id, key) => {
                let button = kind.buttons().iter().find(|it| id == shown && it.0 == key);
                if let Some(&(.., command)) = button {
                    let _ = proxy.send_event(Message::Tray(command));
                }
                continue;
            }
            News::Closed(id) if id != shown || kind == Kind::Acting => continue,
            News::Closed(_) | News::ServerChanged => {
                shown = NONE;
                std::thread::sleep(RETURN_PAUSE);
            }
            News::Quit(_done) => return close(server, shown),
        }
        shown = match &wanted {
            Some(text) => show(kind, server, shown, text).unwrap_or_else(|error| {
                report_failure(kind, proxy, &error);
                NONE
            }),
            None => {
                close(server, shown);
                NONE
            }
        };
    }
}

/// Shows a notification in place of the `old` one, and returns its id.
fn show(kind: Kind, server: &Proxy, old: u32, text: &Text) -> zbus::Result<u32> {
    let mut hints = HashMap::from([
        ("transient", Value::from(true)),
        ("suppress-sound", Value::from(true)),
    ]);
    if kind == Kind::Recording {
        hints.extend([("urgency", CRITICAL.into()), ("resident", true.into())]);
    }
    let buttons = kind.buttons().iter();
    let actions = Vec::from_iter(buttons.flat_map(|&(key, label, _)| [key, label]));
    let (app, icon, Text { summary, body }) = ("deskhand", "deskhand", text);
    let arguments = (app, old, icon, summary, body, actions, hints, NEVER_EXPIRES);
    server.call("Notify", &arguments)
}

fn close(server: &Proxy, id: u32) {
    if id != NONE {
        let _ = server.call_method("CloseNotification", &(id,));
    }
}

fn report_failure(kind: Kind, proxy: &EventLoopProxy<Message>, error: &zbus::Error) {
    tracing::debug!("no notification: {error}");
    if kind == Kind::Recording {
        let news = RecordingNews::NoIndicator(error.to_string());
        let _ = proxy.send_event(Message::Event(Event::Recording(news)));
    }
}
