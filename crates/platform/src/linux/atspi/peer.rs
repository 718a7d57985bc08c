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
    /// The frame and bounds of each window whose app did not take the size that it was given.
    pub misfits: Mutex<HashMap<WindowId, (Rect, Rect)>>,
    /// The element that has last announced that it has the focus.
    pub focused: Mutex<Option<Address>>,
    heard: Mutex<Instant>,
}

impl Process {
    pub fn new(pid: u32) -> Arc<Self> {
        Arc::new(Self {
            pid,
            events: EventLog::default(),
            misfits: Mutex::default(),
            focused: Mutex::default(),
            heard: Mutex::new(Instant::now()),
        })
    }

    /// For a call that is known to take long. The next answer ends the excuse.
    pub fn excuse_silence(&self, time: std::time::Duration) {
        *self.heard.lock() = Instant::now() + time;
    }

    /// Runs `work` for as long as the process keeps answering.
    pub async fn patiently<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let silence = async {
            let mut since = Instant::now();
            loop {
                tokio::time::sleep_until(since + HANG_TIME).await;
                match *self.heard.lock() {
                    heard if heard > since => since = heard,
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

/// One way to reach an app: through the bus, or directly.
#[derive(Clone)]
pub struct Link {
    connection: Connection,
    /// `None` on a direct connection.
    destination: Option<BusName<'static>>,
    /// Of a direct connection.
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
        *self.process.heard.lock() = Instant::now();
        reply.map_err(from_dbus)
    }

    /// Returns once the app has got to the end of what was sent on this link.
    pub async fn ping(&self) -> Result<()> {
        self.call(&root(), ACCESSIBLE, "GetRole", &())
            .await
            .map(drop)
    }

    async fn about(&self, property: &'static str) -> Result<String> {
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

/// Ends the name of a peer that stands for the GTK dialogs of an app made with another toolkit.
pub const GTK_PART: &str = "+gtk";

/// One name on the accessibility bus.
pub struct Peer {
    pub name: String,
    pub toolkit: Toolkit,
    pub reading: Link,
    /// The app's own socket, where it has one that can be reached.
    address: Option<String>,
    /// Idle direct links for actions. Each new one leaks memory in the app, so they are kept.
    pub spare: Mutex<Vec<Link>>,
    pub shown: Shown,
    listener: AbortHandle,
    pub met: Instant,
}

impl Peer {
    pub async fn connect(
        bus: &Connection,
        process: &Arc<Process>,
        name: &str,
    ) -> Result<Arc<Self>> {
        let on_bus = name.trim_end_matches(GTK_PART);
        let destination = BusName::try_from(on_bus.to_owned()).map_err(|_| gone())?;
        let shared = Link {
            connection: bus.clone(),
            destination: Some(destination),
            socket: None,
            process: process.clone(),
        };
        let (toolkit, version) =
            tokio::try_join!(shared.about("ToolkitName"), shared.about("Version"))?;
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
            shown: toolkit.has(Quirk::UnlistedPopups).then(|| shown.clone()),
        };
        Ok(Arc::new(Self {
            shown,
            name: name.to_owned(),
            toolkit,
            address: address.filter(|_| direct.is_some()),
            reading: direct.unwrap_or(shared),
            spare: Mutex::default(),
            listener: listener.start(bus).await.map_err(from_dbus)?,
            met: Instant::now(),
        }))
    }

    pub fn process(&self) -> &Arc<Process> {
        &self.reading.process
    }

    pub fn is_closed(&self) -> bool {
        self.reading.connection.is_closed()
    }

    pub fn is_direct(&self) -> bool {
        self.address.is_some()
    }

    /// A link beside the one that reads, where the app offers more than one.
    pub async fn another_link(&self) -> Result<Link> {
        match &self.address {
            Some(address) => self.reading.direct(address).await.map_err(from_dbus),
            None => Ok(self.reading.clone()),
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

/// The text of an app's error is left out: it could repeat what was typed.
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
