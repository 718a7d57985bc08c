//! A connection to the compositor.

use std::{env, fmt::Display, fs::File, io, os::unix::net::UnixStream, path::PathBuf};

use wayland_client::{
    Connection, Dispatch, EventQueue, Proxy, QueueHandle, WEnum, delegate_dispatch, delegate_noop,
    globals::{GlobalList, GlobalListContents, registry_queue_init},
    protocol::{
        wl_buffer::WlBuffer,
        wl_registry::{self, WlRegistry},
        wl_seat::{self, Capability, WlSeat},
        wl_shm::WlShm,
        wl_shm_pool::WlShmPool,
    },
};
use wayland_protocols_misc::zwp_virtual_keyboard_v1::client::{
    zwp_virtual_keyboard_manager_v1::ZwpVirtualKeyboardManagerV1,
    zwp_virtual_keyboard_v1::ZwpVirtualKeyboardV1,
};
use wayland_protocols_wlr::{
    screencopy::v1::client::zwlr_screencopy_manager_v1::ZwlrScreencopyManagerV1,
    virtual_pointer::v1::client::{
        zwlr_virtual_pointer_manager_v1::ZwlrVirtualPointerManagerV1,
        zwlr_virtual_pointer_v1::ZwlrVirtualPointerV1,
    },
};

use super::{outputs::Output, screencopy::FrameState};
use crate::{Error, ErrorKind, Result};

pub struct Link {
    queue: EventQueue<LinkState>,
    pub globals: GlobalList,
    pub state: LinkState,
    pub protocols: Protocols,
    /// The compositor's process.
    pub pid: Option<u32>,
}

/// Which optional protocols the compositor offers.
#[derive(Clone, Copy)]
pub struct Protocols {
    pub keyboard: bool,
    pub pointer: bool,
    pub screencopy: bool,
    pub data_control: bool,
    /// The compositor draws title bars, which apps do not count in their size.
    pub title_bars: bool,
    /// The compositor is KWin.
    pub plasma: bool,
}

/// What the compositor has told us.
#[derive(Default)]
pub struct LinkState {
    pub frame: FrameState,
    pub outputs: Vec<Output>,
    pub has_keyboard: bool,
    pub keymap: String,
    /// Bound once, since it cannot be released.
    pub shm: Option<WlShm>,
}

pub fn socket() -> PathBuf {
    let folder = PathBuf::from(env::var_os("XDG_RUNTIME_DIR").unwrap_or_default());
    folder.join(env::var_os("WAYLAND_DISPLAY").unwrap_or_default())
}

fn unreachable(cause: impl Display) -> Error {
    Error::new(
        ErrorKind::NoDisplay,
        format!(
            "cannot open the Wayland display {}: {cause}. Set WAYLAND_DISPLAY and \
             XDG_RUNTIME_DIR as they are in your desktop session",
            socket().display()
        ),
    )
}

pub fn hung_up(cause: impl Display) -> Error {
    Error::new(
        ErrorKind::NoDisplay,
        format!("the compositor hung up: {cause}"),
    )
}

/// Connects to the compositor, and also returns its pid.
pub fn connection() -> Result<(Connection, Option<u32>)> {
    let stream = UnixStream::connect(socket()).map_err(unreachable)?;
    let pid = peer_pid(&stream);
    Ok((Connection::from_socket(stream).map_err(unreachable)?, pid))
}

pub fn peer_pid(socket: &UnixStream) -> Option<u32> {
    let peer = rustix::net::sockopt::socket_peercred(socket).ok()?;
    Some(peer.pid.as_raw_pid().cast_unsigned())
}

impl Link {
    pub fn connect() -> Result<Self> {
        let (connection, pid) = connection()?;
        let (globals, queue) = registry_queue_init(&connection).map_err(unreachable)?;
        let all = globals.contents().clone_list();
        let offers = |name: &str| all.iter().any(|global| global.interface == name);
        Ok(Self {
            queue,
            globals,
            state: LinkState::default(),
            protocols: Protocols {
                keyboard: offers(ZwpVirtualKeyboardManagerV1::interface().name),
                pointer: offers(ZwlrVirtualPointerManagerV1::interface().name),
                screencopy: offers(ZwlrScreencopyManagerV1::interface().name),
                data_control: offers("ext_data_control_manager_v1")
                    || offers("zwlr_data_control_manager_v1"),
                plasma: offers("org_kde_plasma_shell"),
                title_bars: offers("zxdg_decoration_manager_v1"),
            },
            pid,
        })
    }

    pub fn handle(&self) -> QueueHandle<LinkState> {
        self.queue.handle()
    }

    /// Binds version 1 of a global, which has all that we use.
    pub fn bind<I: Proxy + 'static>(&self) -> Result<I>
    where
        LinkState: Dispatch<I, ()>,
    {
        (self.globals.bind(&self.handle(), 1..=1, ())).map_err(|_| {
            Error::unsupported(format!(
                "the compositor does not offer {}",
                I::interface().name
            ))
        })
    }

    /// Returns once the compositor has carried out every request so far.
    pub fn round_trip(&mut self) -> Result<()> {
        self.queue
            .roundtrip(&mut self.state)
            .map(drop)
            .map_err(hung_up)
    }
}

/// Creates a file in memory, to share with the compositor.
pub fn shared_memory() -> io::Result<File> {
    Ok(rustix::fs::memfd_create("deskhand", rustix::fs::MemfdFlags::CLOEXEC)?.into())
}

/// Returns the time in milliseconds, on the clock that real input events use.
pub fn now() -> u32 {
    let time = rustix::time::clock_gettime(rustix::time::ClockId::Monotonic);
    (time.tv_sec * 1000 + time.tv_nsec / 1_000_000) as u32
}

/// Ignores the registry's events, which the list of globals follows by itself.
pub struct Registry;

impl<S: Dispatch<WlRegistry, GlobalListContents>> Dispatch<WlRegistry, GlobalListContents, S>
    for Registry
{
    fn event(
        _: &mut S,
        _: &WlRegistry,
        _: wl_registry::Event,
        _: &GlobalListContents,
        _: &Connection,
        _: &QueueHandle<S>,
    ) {
    }
}

impl Dispatch<WlSeat, ()> for LinkState {
    fn event(
        state: &mut Self,
        _: &WlSeat,
        event: wl_seat::Event,
        (): &(),
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        if let wl_seat::Event::Capabilities {
            capabilities: WEnum::Value(devices),
        } = event
        {
            state.has_keyboard = devices.contains(Capability::Keyboard);
        }
    }
}

delegate_dispatch!(LinkState: [WlRegistry: GlobalListContents] => Registry);
delegate_noop!(LinkState: ignore WlShm);
delegate_noop!(LinkState: ignore WlBuffer);
delegate_noop!(LinkState: WlShmPool);
delegate_noop!(LinkState: ZwpVirtualKeyboardManagerV1);
delegate_noop!(LinkState: ZwpVirtualKeyboardV1);
delegate_noop!(LinkState: ZwlrVirtualPointerManagerV1);
delegate_noop!(LinkState: ZwlrVirtualPointerV1);
delegate_noop!(LinkState: ZwlrScreencopyManagerV1);
