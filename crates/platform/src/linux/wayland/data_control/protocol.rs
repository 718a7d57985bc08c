//! A data control protocol, by the names that the parent module gives its interfaces.

use std::{
    os::fd::{AsFd, OwnedFd},
    sync::{Arc, mpsc::SyncSender},
};

use async_trait::async_trait;
use parking_lot::Mutex;
use tokio::runtime::Handle;
use wayland_client::{
    Connection, Dispatch, Proxy, QueueHandle, delegate_dispatch, delegate_noop,
    event_created_child,
    globals::{GlobalListContents, registry_queue_init},
    protocol::{wl_registry::WlRegistry, wl_seat::WlSeat},
};

use super::{Device, Manager, Offer, Source, device, offer, source};
use crate::{
    Error, Result,
    linux::wayland::{
        clipboard::{Contents, Formats, Owner, Transport, WaylandSelection},
        link::{self, Registry, hung_up},
    },
};

/// The types that an offer has listed.
type Types = Mutex<Vec<String>>;

struct Control {
    connection: Connection,
    queue: QueueHandle<Listener>,
    manager: Manager,
    device: Device,
    selection: Arc<Mutex<Selection>>,
}

#[derive(Default)]
struct Selection {
    offer: Option<Offer>,
    /// Until another program takes the clipboard over.
    ours: Option<Source>,
}

struct Listener {
    contents: Arc<Contents>,
    selection: Arc<Mutex<Selection>>,
    runtime: Handle,
    changed: SyncSender<()>,
}

/// Starts a thread, which answers for the clipboard until the display ends, and tells `changed`
/// of each new owner.
pub fn connect(runtime: &Handle, changed: SyncSender<()>) -> Result<WaylandSelection> {
    let (connection, _) = link::connection()?;
    let (globals, mut events) = registry_queue_init(&connection).map_err(hung_up)?;
    let queue = events.handle();
    let missing = |_| Error::unsupported("the compositor does not share its clipboard");
    let manager: Manager = globals.bind(&queue, 1..=1, ()).map_err(missing)?;
    let seat: WlSeat = globals.bind(&queue, 1..=1, ()).map_err(missing)?;
    let device = manager.get_data_device(&seat, &queue, ());
    let mut listener = Listener {
        contents: Arc::default(),
        selection: Arc::default(),
        runtime: runtime.clone(),
        changed,
    };
    events.roundtrip(&mut listener).map_err(hung_up)?;
    let (contents, selection) = (listener.contents.clone(), listener.selection.clone());
    std::thread::spawn(move || while events.blocking_dispatch(&mut listener).is_ok() {});
    let transport = Arc::new(Control {
        connection,
        queue,
        manager,
        device,
        selection,
    });
    Ok(WaylandSelection {
        transport,
        contents,
        runtime: runtime.clone(),
    })
}

#[async_trait]
impl Transport for Control {
    async fn read(&self, kind: &str) -> Result<OwnedFd> {
        let (reader, writer) = std::io::pipe().map_err(|error| Error::failed(error.to_string()))?;
        if let Some(offer) = &self.selection.lock().offer {
            offer.receive(kind.into(), writer.as_fd());
        }
        self.connection.flush().map_err(hung_up)?;
        Ok(reader.into())
    }

    async fn offer(&self, types: Vec<String>) -> Result<()> {
        let source = self.manager.create_data_source(&self.queue, ());
        types.into_iter().for_each(|kind| source.offer(kind));
        self.selection.lock().ours = Some(source.clone());
        self.device.set_selection(Some(&source));
        self.connection.flush().map_err(hung_up)
    }

    fn outlives_service(&self, _: &Formats) -> bool {
        true
    }
}

impl Dispatch<Device, ()> for Listener {
    fn event(
        listener: &mut Self,
        _: &Device,
        event: device::Event,
        (): &(),
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        let device::Event::Selection { id } = event else {
            return;
        };
        let mut selection = listener.selection.lock();
        if selection.ours.is_none() {
            let types = id
                .as_ref()
                .and_then(Proxy::data::<Types>)
                .map(|types| types.lock().clone());
            listener
                .contents
                .set_owner(Owner::Another(types.unwrap_or_default()));
            let _ = listener.changed.try_send(());
        }
        if let Some(old) = std::mem::replace(&mut selection.offer, id) {
            old.destroy();
        }
    }

    event_created_child!(Listener, Device, [device::EVT_DATA_OFFER_OPCODE => (Offer, Types::default())]);
}

impl Dispatch<Offer, Types> for Listener {
    fn event(
        _: &mut Self,
        _: &Offer,
        event: offer::Event,
        types: &Types,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        if let offer::Event::Offer { mime_type } = event {
            types.lock().push(mime_type);
        }
    }
}

impl Dispatch<Source, ()> for Listener {
    fn event(
        listener: &mut Self,
        source: &Source,
        event: source::Event,
        (): &(),
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        match event {
            source::Event::Send { mime_type, fd } => {
                let contents = listener.contents.clone();
                listener
                    .runtime
                    .spawn(async move { contents.serve(&mime_type, fd).await });
            }
            source::Event::Cancelled => {
                listener
                    .selection
                    .lock()
                    .ours
                    .take_if(|ours| *ours == *source);
                source.destroy();
            }
            _ => {}
        }
    }
}

delegate_dispatch!(Listener: [WlRegistry: GlobalListContents] => Registry);
delegate_noop!(Listener: ignore WlSeat);
delegate_noop!(Listener: Manager);
