//! The desktop portals, by which GNOME and KDE let a program act with the user's consent.

mod caps_lock;
mod clipboard;
pub(super) mod keyboard;
pub(super) mod monitor;
pub(super) mod remote_desktop;
pub(super) mod screenshot;
pub mod shortcuts;

use std::{
    collections::HashMap,
    sync::atomic::{AtomicU32, Ordering},
};

use futures_util::StreamExt;
use serde::Serialize;
use tokio::sync::OnceCell;
use zbus::{
    Connection, MatchRule, Message, MessageStream,
    zvariant::{DynamicType, OwnedObjectPath, OwnedValue, Value},
};

use crate::{Deadline, Error, ErrorKind, HANG_TIME, Result};

pub const REMEDY: &str =
    "install your desktop's portal (xdg-desktop-portal-gnome or xdg-desktop-portal-kde)";

const SERVICE: &str = "org.freedesktop.portal.Desktop";
const SESSION: &str = "org.freedesktop.portal.Session";
const PATH: &str = "/org/freedesktop/portal/desktop";

/// The name of our desktop entry, under which the desktop remembers consent and hotkeys.
const APP_ID: &str = "deskhand";

type Options<'a> = HashMap<&'static str, Value<'a>>;
type Results = HashMap<String, OwnedValue>;

/// The connection to the desktop portal, which is opened at the first use.
#[derive(Default)]
pub struct Portal {
    bus: OnceCell<Connection>,
    tokens: AtomicU32,
}

impl Portal {
    pub async fn offers(&self, interface: &str, deadline: &Deadline) -> bool {
        self.number(interface, "version", deadline).await.is_some()
    }

    async fn number(&self, interface: &str, property: &str, deadline: &Deadline) -> Option<u32> {
        let arguments = (interface, property);
        let asked = self.call("org.freedesktop.DBus.Properties", "Get", &arguments);
        let reply = deadline
            .at_most(HANG_TIME * 2)
            .run(asked)
            .await
            .ok()?
            .ok()?;
        reply
            .body()
            .deserialize::<OwnedValue>()
            .ok()?
            .try_into()
            .ok()
    }

    async fn bus(&self) -> Result<&Connection> {
        let connect = || async {
            let bus = zbus::connection::Builder::session()?
                .method_timeout(HANG_TIME * 5)
                .build()
                .await?;
            // It must come before any other call. Older portals lack it, and work without it.
            let registry = Some("org.freedesktop.host.portal.Registry");
            let _ = bus
                .call_method(
                    Some(SERVICE),
                    PATH,
                    registry,
                    "Register",
                    &(APP_ID, Options::new()),
                )
                .await;
            zbus::Result::Ok(bus)
        };
        self.bus.get_or_try_init(connect).await.map_err(failed)
    }

    async fn call(
        &self,
        interface: &str,
        method: &str,
        arguments: &(impl Serialize + DynamicType + Sync),
    ) -> Result<Message> {
        let bus = self.bus().await?;
        bus.call_method(Some(SERVICE), PATH, Some(interface), method, arguments)
            .await
            .map_err(failed)
    }

    /// Makes a call that the user may be asked about, so its answer can take any time. `arguments`
    /// builds the call's arguments from the options, to which the request's token is added.
    async fn request<'a, A: Serialize + DynamicType + Sync>(
        &self,
        (interface, method): (&str, &str),
        mut options: Options<'a>,
        arguments: impl FnOnce(Options<'a>) -> A,
    ) -> Result<Results> {
        options.insert("handle_token", self.token().into());
        // Listening starts first, since the answer can overtake the reply that names the request.
        let mut answers = self.signals("org.freedesktop.portal.Request").await?;
        let reply = self.call(interface, method, &arguments(options)).await?;
        let request: OwnedObjectPath = reply.body().deserialize().map_err(failed)?;
        while let Some(Ok(answer)) = answers.next().await {
            if answer.header().path() == Some(&request) {
                return match answer
                    .body()
                    .deserialize::<(u32, Results)>()
                    .map_err(failed)?
                {
                    (0, results) => Ok(results),
                    _ => Err(Error::new(
                        ErrorKind::NoPermission,
                        "the desktop's request for your consent was declined; try again, and allow it",
                    )),
                };
            }
        }
        Err(Error::failed("the session bus has ended"))
    }

    async fn create_session(&self, interface: &str) -> Result<OwnedObjectPath> {
        let options = Options::from([("session_handle_token", self.token().into())]);
        let results = self
            .request((interface, "CreateSession"), options, |it| (it,))
            .await?;
        let path = match results.get("session_handle").map(|it| &**it) {
            Some(Value::Str(path)) => path.as_str(),
            Some(Value::ObjectPath(path)) => path.as_str(),
            _ => "",
        };
        path.try_into().map_err(failed)
    }

    async fn close(&self, session: &OwnedObjectPath) {
        if let Ok(bus) = self.bus().await {
            let _ = bus
                .call_method(Some(SERVICE), session, Some(SESSION), "Close", &())
                .await;
        }
    }

    /// Subscribes to an interface's signals. The stream must be read or dropped, or it blocks the
    /// connection.
    async fn signals(&self, interface: &'static str) -> Result<MessageStream> {
        let rule = MatchRule::builder().msg_type(zbus::message::Type::Signal);
        let rule = rule
            .sender(SERVICE)
            .and_then(|it| it.interface(interface))
            .map_err(failed)?;
        MessageStream::for_match_rule(rule.build(), self.bus().await?, None)
            .await
            .map_err(failed)
    }

    fn token(&self) -> String {
        format!("{APP_ID}{}", self.tokens.fetch_add(1, Ordering::Relaxed))
    }
}

fn failed(cause: impl std::fmt::Display) -> Error {
    Error::failed(format!("the desktop portal failed: {cause}"))
}

fn field<T: TryFrom<OwnedValue>>(results: &mut Results, name: &str) -> Option<T> {
    results.remove(name)?.try_into().ok()
}

fn member(signal: &Message) -> String {
    signal
        .header()
        .member()
        .map(ToString::to_string)
        .unwrap_or_default()
}

/// Explains a deadline that passed while the user may be looking at a dialog.
fn explain_consent_timeout(error: Error) -> Error {
    match error.kind {
        ErrorKind::Unresponsive => Error::new(
            ErrorKind::NoPermission,
            "the desktop is asking for your consent; allow it in its dialog, then try again",
        ),
        _ => error,
    }
}
