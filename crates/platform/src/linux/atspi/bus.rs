//! Connects to the accessibility bus, and finds a process's connections on it.

use std::{collections::HashMap, sync::Arc};

use futures_util::future::{join_all, try_join_all};
use parking_lot::Mutex;
use tokio::sync::OnceCell;
use zbus::{Connection, zvariant::Value};

use super::{
    object::{ACCESSIBLE, Address, Object, PROPERTIES, ROOT},
    peer::{GTK_SUFFIX, Peer, Process},
    socket,
};
use crate::{Error, ErrorKind, Result};

const LAUNCHER: &str = "org.a11y.Bus";
const LAUNCHER_PATH: &str = "/org/a11y/bus";
const REGISTRY: &str = "org.a11y.atspi.Registry";

pub const REMEDY: &str = "Install at-spi2-core, log in again, and run deskhand in that session, \
                          with its DBUS_SESSION_BUS_ADDRESS";

/// Apps emit only the events that someone has asked for. `bounds-changed` is left out, because
/// GTK sends it for every widget at every layout.
const EVENTS: &[&str] = &[
    "object:state-changed",
    "object:children-changed",
    "object:property-change",
    "object:text-changed",
    "object:text-caret-moved",
    "object:text-selection-changed",
    "object:selection-changed",
    "object:active-descendant-changed",
    "object:visible-data-changed",
    "object:model-changed",
    "object:row-inserted",
    "object:row-deleted",
    "object:row-reordered",
    "document:load-complete",
    "window:",
];

/// The first caller that needs the peer connects, while the others wait.
type PeerCell = Arc<OnceCell<Arc<Peer>>>;

pub struct Bus {
    connection: Connection,
    /// The process behind each registered name.
    owners: Mutex<HashMap<String, u32>>,
    processes: Mutex<HashMap<u32, Arc<Process>>>,
    peers: Mutex<HashMap<(u32, String), PeerCell>>,
}

impl Bus {
    pub async fn connect() -> Result<Self> {
        let connection = open().await.map_err(broken)?;
        let register = async |event: &&str| {
            let (path, body) = ("/org/a11y/atspi/registry", (event, [""; 0].as_slice(), ""));
            (connection.call_method(Some(REGISTRY), path, Some(REGISTRY), "RegisterEvent", &body))
                .await
        };
        let registered = try_join_all(EVENTS.iter().map(register).collect::<Vec<_>>());
        registered.await.map_err(broken)?;
        Ok(Self {
            connection,
            owners: Mutex::default(),
            processes: Mutex::default(),
            peers: Mutex::default(),
        })
    }

    pub fn is_closed(&self) -> bool {
        self.connection.is_closed()
    }

    /// Lists each registered app's bus name and pid, without calling any app. Also drops what is
    /// cached about apps that have exited.
    pub async fn registered(&self) -> Result<Vec<(String, u32)>> {
        let list = (self.connection).call_method(
            Some(REGISTRY),
            ROOT,
            Some(ACCESSIBLE),
            "GetChildren",
            &(),
        );
        let reply = list.await.map_err(broken)?;
        let roots: Vec<Address> = reply.body().deserialize().map_err(broken)?;
        let owners = join_all(roots.into_iter().map(|(name, _)| self.with_owner(name))).await;
        let apps: Vec<_> = owners.into_iter().flatten().collect();

        let listed = |pid: &u32| apps.iter().any(|(_, owner)| owner == pid);
        let alive = |pid: &u32| listed(pid) || super::is_running(*pid);
        *self.owners.lock() = apps.iter().cloned().collect();
        self.processes.lock().retain(|pid, _| alive(pid));
        self.peers.lock().retain(|(pid, _), _| alive(pid));
        Ok(apps)
    }

    async fn with_owner(&self, name: String) -> Option<(String, u32)> {
        if let Some(&pid) = self.owners.lock().get(&name) {
            return Some((name, pid));
        }
        let (daemon, path) = (Some("org.freedesktop.DBus"), "/org/freedesktop/DBus");
        let ask = (self.connection).call_method(
            daemon,
            path,
            daemon,
            "GetConnectionUnixProcessID",
            &name,
        );
        let pid = ask.await.ok()?.body().deserialize().ok()?;
        Some((name, pid))
    }

    pub fn process(&self, pid: u32) -> Arc<Process> {
        let mut processes = self.processes.lock();
        processes
            .entry(pid)
            .or_insert_with(|| Process::new(pid))
            .clone()
    }

    pub fn is_connected_to(&self, pid: u32) -> bool {
        let peers = self.peers.lock();
        peers
            .iter()
            .any(|((owner, _), peer)| *owner == pid && peer.initialized())
    }

    pub fn has_peer(&self, pid: u32, name: &str) -> bool {
        self.peers.lock().contains_key(&(pid, name.to_owned()))
    }

    /// Returns the object at an address that `near` reported. It can belong to another connection,
    /// as an embedded web view does.
    pub async fn object(&self, near: &Arc<Peer>, (name, path): Address) -> Result<Object> {
        let peer = match name == near.name
            || name == near.name.trim_end_matches(GTK_SUFFIX)
            || name.is_empty()
        {
            true => near.clone(),
            false => Box::pin(self.peer(near.process(), &name)).await?,
        };
        Ok(Object::at(peer, path))
    }

    /// Returns the peer with this bus name, connecting at the first use. Its events count as those
    /// of `process`.
    pub async fn peer(&self, process: &Arc<Process>, name: &str) -> Result<Arc<Peer>> {
        let cell = {
            let mut peers = self.peers.lock();
            let cell = peers.entry((process.pid, name.to_owned())).or_default();
            if cell.get().is_some_and(|peer| peer.is_closed()) {
                *cell = Arc::default();
            }
            cell.clone()
        };
        let connect = || Peer::connect(&self.connection, process, name);
        cell.get_or_try_init(connect).await.cloned()
    }
}

async fn open() -> zbus::Result<Connection> {
    let from_launcher = async {
        let session = Connection::session().await?;
        // Qt and the browsers stay off the bus until this is set. The related `ScreenReaderEnabled`
        // must not be set, since it would start Orca.
        let switch = ("org.a11y.Status", "IsEnabled", Value::from(true));
        let launcher = Some(LAUNCHER);
        if let Err(error) =
            (session.call_method(launcher, LAUNCHER_PATH, Some(PROPERTIES), "Set", &switch)).await
        {
            tracing::debug!("accessibility could not be switched on: {error}");
        }
        let reply = session.call_method(launcher, LAUNCHER_PATH, launcher, "GetAddress", &());
        reply.await?.body().deserialize::<String>()
    }
    .await;
    let address = match std::env::var("AT_SPI_BUS_ADDRESS") {
        Ok(address) if !address.is_empty() => address,
        _ => from_launcher?,
    };
    Ok(socket::connect(&address, false).await?.0)
}

pub fn broken(cause: impl std::fmt::Display) -> Error {
    let message = format!("the accessibility bus does not work ({cause}). {REMEDY}");
    Error::new(ErrorKind::NoPermission, message)
}
