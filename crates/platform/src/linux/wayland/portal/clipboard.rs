//! The clipboard, by the Clipboard portal.

use std::{
    os::fd::OwnedFd,
    sync::{Arc, Weak},
    time::Duration,
};

use async_trait::async_trait;
use futures_util::StreamExt;
use tokio::{
    runtime::Handle,
    sync::Notify,
    time::{sleep, timeout},
};
use zbus::{
    Message, MessageStream,
    zvariant::{self, OwnedObjectPath, Value},
};

use super::{Options, Portal, Results, failed, field};
use crate::{
    HANG_TIME, Result,
    clipboard::Clipboard,
    linux::wayland::clipboard::{Contents, Formats, Owner, Transport, WaylandSelection},
};

const INTERFACE: &str = "org.freedesktop.portal.Clipboard";
const READ_AGAIN: Duration = Duration::from_millis(5);

/// The most text that mutter keeps for an owner that has gone.
const MAX_KEPT_TEXT: usize = 4 << 20;

struct Selection {
    portal: Arc<Portal>,
    session: OwnedObjectPath,
    contents: Arc<Contents>,
    transferred: Notify,
}

/// Requests clipboard access for a session. Call it before the session starts.
pub(super) async fn request(portal: Arc<Portal>, session: OwnedObjectPath) -> Result<Clipboard> {
    let signals = portal.signals(INTERFACE).await?;
    portal
        .call(INTERFACE, "RequestClipboard", &(&session, Options::new()))
        .await?;
    let contents = Arc::<Contents>::default();
    let transport = Arc::new(Selection {
        portal,
        session,
        contents: contents.clone(),
        transferred: Notify::new(),
    });
    tokio::spawn(Selection::listen(Arc::downgrade(&transport), signals));
    Clipboard::in_this_process(WaylandSelection {
        transport,
        contents,
        runtime: Handle::current(),
    })
}

#[async_trait]
impl Transport for Selection {
    async fn read(&self, kind: &str) -> Result<OwnedFd> {
        let arguments = (&self.session, kind);
        loop {
            let reply = self.portal.call(INTERFACE, "SelectionRead", &arguments);
            match reply.await {
                // mutter allows one read at a time, and notes the end of one only after its pipe
                // has closed. The caller's deadline ends this wait.
                Err(error) if error.message.contains("read in parallel") => sleep(READ_AGAIN).await,
                reply => return descriptor(reply?),
            }
        }
    }

    async fn offer(&self, types: Vec<String>) -> Result<()> {
        let arguments = (
            &self.session,
            Options::from([("mime_types", Value::from(types))]),
        );
        let copied = self.transferred.notified();
        self.portal
            .call(INTERFACE, "SetSelection", &arguments)
            .await?;
        // Until the desktop has made its own copy, the data would end with the service.
        let _ = timeout(HANG_TIME, copied).await;
        Ok(())
    }

    /// The session ends with the service, and mutter then keeps one format: text, or else a picture.
    fn outlives_service(&self, formats: &Formats) -> bool {
        let is_text = |kind: &str| {
            kind.starts_with("text/plain")
                || matches!(kind, "UTF8_STRING" | "STRING" | "TEXT" | "COMPOUND_TEXT")
        };
        matches!(&formats[..], [(kind, _)] if kind == "image/png")
            || (formats.iter()).all(|(kind, bytes)| is_text(kind) && bytes.len() <= MAX_KEPT_TEXT)
    }
}

impl Selection {
    async fn listen(selection: Weak<Self>, mut signals: MessageStream) {
        while let Some(Ok(signal)) = signals.next().await
            && let Some(selection) = selection.upgrade()
        {
            let body = signal.body();
            if let Ok((session, mut change)) = body.deserialize::<(OwnedObjectPath, Results)>()
                && session == selection.session
            {
                selection
                    .contents
                    .set_owner(match field(&mut change, "session_is_owner") {
                        Some(true) => Owner::Ours,
                        _ => Owner::Another(
                            change
                                .get("mime_types")
                                .map(|it| strings(it))
                                .unwrap_or_default(),
                        ),
                    });
            } else if let Ok((session, kind, serial)) =
                body.deserialize::<(OwnedObjectPath, String, u32)>()
                && session == selection.session
            {
                tokio::spawn(async move { selection.transfer(&kind, serial).await });
            }
        }
    }

    async fn transfer(&self, kind: &str, serial: u32) -> Result<()> {
        let reply = self
            .portal
            .call(INTERFACE, "SelectionWrite", &(&self.session, serial))
            .await;
        let written = match reply.and_then(descriptor) {
            Ok(pipe) => self.contents.serve(kind, pipe).await,
            Err(_) => false,
        };
        let arguments = (&self.session, serial, written);
        self.portal
            .call(INTERFACE, "SelectionWriteDone", &arguments)
            .await?;
        self.transferred.notify_waiters();
        Ok(())
    }
}

/// Collects the strings in a value at any depth, since mutter wraps its list of types in a
/// structure.
fn strings(value: &Value) -> Vec<String> {
    match value {
        Value::Str(text) => vec![text.to_string()],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Structure(fields) => fields.fields().iter().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}

/// Extracts the pipe from a reply. The reply is consumed, since its own copy of the pipe would keep
/// that from closing.
fn descriptor(reply: Message) -> Result<OwnedFd> {
    let pipe: zvariant::OwnedFd = reply.body().deserialize().map_err(failed)?;
    Ok(pipe.into())
}
