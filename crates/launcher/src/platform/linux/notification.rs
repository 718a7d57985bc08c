//! The indicator on Wayland: a desktop notification with a Stop button.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use winit::event_loop::EventLoopProxy;
use zbus::blocking::{Proxy, connection};
use zbus::zvariant::Value;

use crate::app::Message;
use crate::platform::TrayCommand;

const SERVER: &str = "org.freedesktop.Notifications";
const NEVER_EXPIRES: i32 = 0;

pub struct Notification {
    app: Option<String>,
    changes: mpsc::Sender<Option<String>>,
}

impl Notification {
    pub fn new(proxy: EventLoopProxy<Message>) -> Self {
        let (changes, inbox) = mpsc::channel();
        std::thread::spawn(move || {
            follow(&inbox, proxy).inspect_err(|error| tracing::debug!("no notifications: {error}"))
        });
        Self { app: None, changes }
    }

    /// Shows it for the app that is acted in, or takes it down.
    pub fn set(&mut self, app: Option<&str>) {
        if self.app.as_deref() != app {
            self.app = app.map(String::from);
            let _ = self.changes.send(self.app.clone());
        }
    }
}

fn follow(
    changes: &mpsc::Receiver<Option<String>>,
    proxy: EventLoopProxy<Message>,
) -> zbus::Result<()> {
    let bus = connection::Builder::session()?
        .method_timeout(Duration::from_secs(10))
        .build()?;
    let server = Proxy::new(&bus, SERVER, "/org/freedesktop/Notifications", SERVER)?;
    // No notification has the id 0.
    let shown = Arc::new(AtomicU32::new(0));
    let (presses, ours) = (server.receive_signal("ActionInvoked")?, shown.clone());
    std::thread::spawn(move || {
        for press in presses {
            let pressed = press.body().deserialize::<(u32, String)>();
            if pressed.is_ok_and(|(id, _)| id == ours.load(Ordering::Relaxed)) {
                let _ = proxy.send_event(Message::Tray(TrayCommand::Stop));
            }
        }
    });
    for app in changes {
        let old = shown.load(Ordering::Relaxed);
        let new = match app {
            Some(app) => {
                let hints = HashMap::from([
                    ("transient", Value::from(true)),
                    ("suppress-sound", Value::from(true)),
                ]);
                // Servers read markup in a body but not in a summary, so the app's name goes there.
                let (summary, actions) = (format!("Acting in {app}"), vec!["stop", "Stop"]);
                server.call(
                    "Notify",
                    &(
                        "deskhand",
                        old,
                        "deskhand",
                        summary,
                        "",
                        actions,
                        hints,
                        NEVER_EXPIRES,
                    ),
                )
            }
            None => server.call("CloseNotification", &(old,)).map(|()| 0),
        };
        shown.store(new.unwrap_or(0), Ordering::Relaxed);
    }
    Ok(())
}
