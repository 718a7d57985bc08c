//! The connections to one app, its events, and whether it still answers.

use std::{collections::HashMap, os::fd::OwnedFd, sync::Arc};

use deskhand_tree::Rect;

use parking_lot::Mutex;
use tokio::{task::AbortHandle, time::Instant};
use zbus::{
    Connection, Message,
    names::{BusName, InterfaceName, MemberName},
    zvariant::{DynamicType, ObjectPath, OwnedValue},
};

use super::{
    events::Listener,
    menus::Shown,
    object::{ACCESSIBLE, APPLICATION, Address, PROPERTIES, ROOT},
    socket,
};
use crate::{
    Error, ErrorKind, EventLog, HANG_TIME, Result, WindowId,
    linux::quirks::{Quirk, Toolkit},
};

/// What all connections to one process share.
pub struct Process {
    pub pid: u32,
    pub events: EventLog,
    /// For each window whose app refused a size: the size that it kept, and the one that it was
    /// given.
    pub refused_sizes: Mutex<HashMap<WindowId, (Rect, Rect)>>,
    /// The element that last announced that it has the focus.
    pub focused: Mutex<Option<Address>>,
    last_reply: Mutex<Instant>,
}

impl Process {
    pub fn new(pid: u32) -> Arc<Self> {
        Arc::new(Self {
            pid,
            events: EventLog::default(),
            refused_sizes: Mutex::default(),
            focused: Mutex::default(),
            last_reply: Mutex::new(Instant::now()),
        })
    }

    /// Allows extra time for a call that is known to be slow. The next reply clears the extension.
    pub fn extend_timeout(&self, time: std::time::Duration) {
        *self.last_reply.lock() = Instant::now() + time;
    }

    /// Runs `work`, and fails with `Unresponsive` once the process stops answering.
    pub async fn while_responsive<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let silence = async {
            let mut since = Instant::now();
            loop {
                tokio::time::sleep_until(since + HANG_TIME).await;
                match *self.last_reply.lock() {
                    last_reply if last_reply > since => since = last_reply,
                    _ => break,
                }
            }
        };
        tokio::select! {
            biased;
            result = work => result,
            () = silence => Err(Error::new(
                ErrorKind::Unresponsive,
                format!("the app (pid {}) has not answered for {} s", self.pid, HANG_TIME.as_secs()),
            )),
        }
    }
}

/// A connection to an app, either through the bus or direct.
#[derive(Clone)]
pub struct Link {
    connection: Connection,
    /// `None` on a direct connection.
    destination: Option<BusName<'static>>,
    /// The socket of a direct connection.
    pub socket: Option<Arc<OwnedFd>>,
    process: Arc<Process>,
}

impl Link {
    pub async fn call(
        &self,
        path: &ObjectPath<'_>,
        interface: &'static str,
        method: &'static str,
        body: &(impl serde::Serialize + DynamicType),
    ) -> Result<Message> {
        let interface = InterfaceName::from_static_str_unchecked(interface);
        let method = MemberName::from_static_str_unchecked(method);
        let destination = self.destination.as_ref();
        let reply = (self.connection)
            .call_method(destination, path, Some(interface), method, body)
            .await;
        *self.process.last_reply.lock() = Instant::now();
        reply.map_err(from_dbus)
    }

    /// Waits until the app has handled everything that was sent on this link.
    pub async fn ping(&self) -> Result<()> {
        self.call(&root(), ACCESSIBLE, "GetRole", &())
            .await
            .map(drop)
    }

    async fn app_property(&self, property: &'static str) -> Result<String> {
        match self
            .call(&root(), PROPERTIES, "Get", &(APPLICATION, property))
            .await
        {
            Ok(reply) => {
                let value = reply.body().deserialize::<OwnedValue>().ok();
                Ok(value
                    .and_then(|value| value.try_into().ok())
                    .unwrap_or_default())
            }
            Err(error) if error.kind == ErrorKind::Unsupported => Ok(String::new()),
            Err(error) => Err(error),
        }
    }

    async fn direct(&self, address: &str) -> zbus::Result<Self> {
        let (connection, socket) = socket::connect(address, true).await?;
        Ok(Self {
            connection,
            socket: Some(Arc::new(socket)),
            destination: None,
            process: self.process.clone(),
        })
    }
}

/// The suffix of the name of a peer that represents the GTK dialogs of an app in another toolkit.
pub const GTK_SUFFIX: &str = "+gtk";

/// An app's registration on the accessibility bus, with the connections to it.
pub struct Peer {
    pub name: String,
    pub toolkit: Toolkit,
    pub read_link: Link,
    /// The app's own socket, where it has one that can be reached.
    address: Option<String>,
    /// Idle direct links for actions. Each new one leaks memory in the app, so they are kept.
    pub idle_links: Mutex<Vec<Link>>,
    pub shown: Shown,
    listener: AbortHandle,
    pub connected_at: Instant,
}

impl Peer {
    pub async fn connect(
        bus: &Connection,
        process: &Arc<Process>,
        name: &str,
    ) -> Result<Arc<Self>> {
        let on_bus = name.trim_end_matches(GTK_SUFFIX);
        let destination = BusName::try_from(on_bus.to_owned()).map_err(|_| gone())?;
        let shared = Link {
            connection: bus.clone(),
            destination: Some(destination),
            socket: None,
            process: process.clone(),
        };
        let (toolkit, version) = tokio::try_join!(
            shared.app_property("ToolkitName"),
            shared.app_property("Version")
        )?;
        let toolkit = match name == on_bus {
            true => Toolkit::named(&toolkit, &version),
            false => Toolkit::GTK_DIALOGS,
        };
        let mut address = None;
        if !toolkit.has(Quirk::NoDirectSocket) {
            let reply = shared
                .call(&root(), APPLICATION, "GetApplicationBusAddress", &())
                .await;
            address = reply
                .ok()
                .and_then(|reply| reply.body().deserialize::<String>().ok());
        }
        let direct = match &address {
            Some(address) => shared.direct(address).await.ok(),
            None => None,
        };
        let shown = Shown::default();
        let listener = Listener {
            process: process.clone(),
            peer_name: name.to_owned(),
            shown: (toolkit.has(Quirk::UnlistedPopups) || toolkit.has(Quirk::UnlistedToolTips))
                .then(|| shown.clone()),
        };
        Ok(Arc::new(Self {
            shown,
            name: name.to_owned(),
            toolkit,
            address: address.filter(|_| direct.is_some()),
            read_link: direct.unwrap_or(shared),
            idle_links: Mutex::default(),
            listener: listener.start(bus).await.map_err(from_dbus)?,
            connected_at: Instant::now(),
        }))
    }

    pub fn process(&self) -> &Arc<Process> {
        &self.read_link.process
    }

    pub fn is_closed(&self) -> bool {
        self.read_link.connection.is_closed()
    }

    pub fn is_direct(&self) -> bool {
        self.address.is_some()
    }

    /// Opens another direct link. An app with no socket of its own shares the link that reads.
    pub async fn another_link(&self) -> Result<Link> {
        match &self.address {
            Some(address) => self.read_link.direct(address).await.map_err(from_dbus),
            None => Ok(self.read_link.clone()),
        }
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        self.listener.abort();
    }
}

fn root() -> ObjectPath<'static> {
    ObjectPath::from_static_str_unchecked(ROOT)
}

pub fn gone() -> Error {
    Error::new(ErrorKind::Gone, "the element no longer exists")
}

/// Converts a D-Bus error. The app's own message is left out, since it could repeat typed text.
fn from_dbus(error: zbus::Error) -> Error {
    match error {
        zbus::Error::MethodError(name, ..) => match name.rsplit('.').next().unwrap_or_default() {
            "UnknownObject" => gone(),
            "ServiceUnknown" | "NameHasNoOwner" | "NoReply" | "Disconnected" => closed(),
            _ => Error::unsupported(format!("the app refused the call ({name})")),
        },
        zbus::Error::InputOutput(_) => closed(),
        other => Error::failed(format!("a call to the app failed: {other}")),
    }
}

pub fn closed() -> Error {
    Error::new(ErrorKind::Gone, "the app has closed")
}
