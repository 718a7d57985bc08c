//! A connection to the X server, with the basic queries that the other modules share.

use std::{collections::HashMap, os::unix::net::UnixStream};

use deskhand_tree::Rect;
use x11rb::{
    connection::Connection,
    cookie::Cookie,
    errors::{ConnectError, ConnectionError, ReplyError, ReplyOrIdError},
    protocol::{
        ErrorKind as XErrorKind,
        res::{ClientIdMask, ClientIdSpec, ConnectionExt as _},
        xproto::{
            Atom, AtomEnum, ConnectionExt as _, CreateWindowAux, EventMask, GetPropertyReply,
            MapState, Window, WindowClass,
        },
    },
    reexports::x11rb_protocol::{
        parse_display::{ConnectAddress, parse_display},
        xauth::get_auth,
    },
    rust_connection::{DefaultStream, RustConnection},
};

use super::repaint::Repaint;
use crate::{Error, ErrorKind, Result, WindowId, linux::display::window_gone};

x11rb::atom_manager! {
    pub Atoms: AtomsCookie {
        CLIPBOARD, DELETE, INCR, INSERT_PROPERTY, INSERT_SELECTION, MULTIPLE, SAVE_TARGETS, TARGETS,
        TEXT, TIMESTAMP, UTF8_STRING,
        PLAIN_TEXT: b"text/plain;charset=utf-8",
        WM_CHANGE_STATE, WM_DELETE_WINDOW, WM_PROTOCOLS, WM_STATE,
        _DESKHAND_DATA, _GTK_FRAME_EXTENTS, _MOTIF_WM_HINTS,
        _NET_ACTIVE_WINDOW, _NET_CLIENT_LIST, _NET_CLIENT_LIST_STACKING, _NET_CURRENT_DESKTOP,
        _NET_MOVERESIZE_WINDOW, _NET_SUPPORTING_WM_CHECK, _NET_WORKAREA,
        _NET_WM_DESKTOP, _NET_WM_NAME, _NET_WM_PID, _NET_WM_PING,
        _NET_WM_STATE, _NET_WM_STATE_HIDDEN, _NET_WM_STATE_MAXIMIZED_HORZ,
        _NET_WM_STATE_MAXIMIZED_VERT, _NET_WM_STATE_MODAL,
        _NET_WM_WINDOW_TYPE, _NET_WM_WINDOW_TYPE_DESKTOP, _NET_WM_WINDOW_TYPE_DIALOG,
        _NET_WM_WINDOW_TYPE_DOCK, _NET_WM_WINDOW_TYPE_NOTIFICATION, _NET_WM_WINDOW_TYPE_SPLASH,
        _NET_WM_WINDOW_TYPE_TOOLTIP,
    }
}

/// In 32-bit words. Titles and lists are cut here.
const MAX_PROPERTY: u32 = 4096;

pub struct Server {
    pub link: RustConnection,
    pub root: Window,
    pub screen: usize,
    pub atoms: Atoms,
    pub(super) repaints: HashMap<Window, Repaint>,
}

/// A pending request for a property. Sending several before reading any saves round trips.
pub struct Property<'a>(Cookie<'a, RustConnection, GetPropertyReply>);

impl Property<'_> {
    pub fn numbers(self) -> Result<Vec<u32>> {
        Ok(self.0.reply()?.value32().into_iter().flatten().collect())
    }

    pub fn number(self) -> Result<Option<u32>> {
        Ok(self.numbers()?.first().copied())
    }

    pub fn text(self) -> Result<String> {
        let reply = self.0.reply()?;
        Ok(if reply.type_ == Atom::from(AtomEnum::STRING) {
            reply.value.iter().copied().map(char::from).collect()
        } else {
            String::from_utf8_lossy(&reply.value).into_owned()
        })
    }
}

impl Server {
    pub fn connect() -> Result<Self> {
        let (link, screen) = open_display().map_err(|error| {
            let display = std::env::var("DISPLAY").unwrap_or_default();
            Error::new(
                ErrorKind::NoDisplay,
                format!(
                    "cannot open the display {display:?}: {error}. Set DISPLAY and XAUTHORITY as \
                     they are in your desktop session"
                ),
            )
        })?;
        let root = link.setup().roots[screen].root;
        let atoms = Atoms::new(&link)?.reply()?;
        Ok(Self {
            link,
            root,
            screen,
            atoms,
            repaints: HashMap::new(),
        })
    }

    pub fn property(&self, window: Window, name: impl Into<Atom>) -> Result<Property<'_>> {
        let asked =
            (self.link).get_property(false, window, name.into(), AtomEnum::ANY, 0, MAX_PROPERTY);
        Ok(Property(asked?))
    }

    pub fn atom(&self, name: &str) -> Result<Atom> {
        Ok(self.link.intern_atom(false, name.as_bytes())?.reply()?.atom)
    }

    /// Returns once the server has carried out every request so far.
    pub fn round_trip(&self) -> Result<()> {
        self.link.get_input_focus()?.reply()?;
        Ok(())
    }

    /// Returns a window's client area in screen coordinates.
    pub fn geometry(&self, window: Window) -> Result<Rect> {
        self.query_geometry(window)?()
    }

    /// Requests a window's [geometry](Self::geometry), and returns a function that reads the replies.
    pub fn query_geometry(&self, window: Window) -> Result<impl FnOnce() -> Result<Rect>> {
        let size = self.link.get_geometry(window)?;
        let origin = self.link.translate_coordinates(window, self.root, 0, 0)?;
        Ok(move || {
            let (size, origin) = (size.reply()?, origin.reply()?);
            let (x, y) = (origin.dst_x.into(), origin.dst_y.into());
            Ok(Rect::new(x, y, size.width.into(), size.height.into()))
        })
    }

    pub fn is_viewable(&self, window: Window) -> Result<bool> {
        Ok(self.link.get_window_attributes(window)?.reply()?.map_state == MapState::VIEWABLE)
    }

    /// Finds the process that owns a window. The server is asked first: a sandboxed app does not
    /// know its real pid, and an old one does not set the property.
    pub fn pid(&self, window: Window) -> Result<Option<u32>> {
        self.query_pid(window)()
    }

    /// Requests a window's [pid](Self::pid), and returns a function that reads the reply.
    pub fn query_pid(&self, window: Window) -> impl FnOnce() -> Result<Option<u32>> {
        let wanted = ClientIdSpec {
            client: window,
            mask: ClientIdMask::LOCAL_CLIENT_PID,
        };
        let asked = self.link.res_query_client_ids(&[wanted]).ok();
        move || {
            let known =
                asked.and_then(|asked| asked.reply().ok()?.ids.first()?.value.first().copied());
            match known.filter(|pid| *pid != 0) {
                Some(pid) => Ok(Some(pid)),
                None => self.property(window, self.atoms._NET_WM_PID)?.number(),
            }
        }
    }

    /// Creates a window that is never shown, and that receives changes to its properties.
    pub fn hidden_window(&self) -> Result<Window> {
        let window = self.link.generate_id()?;
        let options = CreateWindowAux::new().event_mask(EventMask::PROPERTY_CHANGE);
        let class = WindowClass::INPUT_ONLY;
        (self.link).create_window(0, window, self.root, 0, 0, 1, 1, 0, class, 0, &options)?;
        Ok(window)
    }
}

/// Connects to `DISPLAY`, and returns the screen's number too. `RustConnection::connect` would try
/// an abstract socket first, which any local user can create, and which would get what we type.
fn open_display() -> std::result::Result<(RustConnection, usize), ConnectError> {
    let display = parse_display(None)?;
    let mut opened = Err(std::io::ErrorKind::NotFound.into());
    for address in display.connect_instruction() {
        opened = match address {
            ConnectAddress::Socket(path) => {
                UnixStream::connect(path).and_then(DefaultStream::from_unix_stream)
            }
            other => DefaultStream::connect(&other),
        };
        if opened.is_ok() {
            break;
        }
    }
    let (stream, (family, address)) = opened?;
    // A server may accept a client that has no credentials.
    let (name, data) = get_auth(family, &address, display.display)
        .ok()
        .flatten()
        .unwrap_or_default();
    let screen = display.screen.into();
    let link = RustConnection::connect_to_stream_with_auth_info(stream, screen, name, data)?;
    Ok((link, screen))
}

/// Returns the root's event masks that deliver answers to pings. GTK uses the first, and Qt the
/// second.
pub fn ping_answers() -> EventMask {
    EventMask::SUBSTRUCTURE_NOTIFY | EventMask::STRUCTURE_NOTIFY
}

pub fn xid(window: WindowId) -> Result<Window> {
    Window::try_from(window.0).map_err(|_| window_gone())
}

/// Turns the error for a window that has closed into `None`.
pub fn unless_gone<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.kind == ErrorKind::Gone => Ok(None),
        other => other.map(Some),
    }
}

impl From<ConnectionError> for Error {
    fn from(error: ConnectionError) -> Self {
        match error {
            ConnectionError::UnsupportedExtension => {
                Self::unsupported("the X server lacks one of XTEST, XKEYBOARD and XInputExtension")
            }
            ConnectionError::IoError(_) => Self::new(ErrorKind::NoDisplay, "the display has ended"),
            other => Self::failed(format!("the X connection failed: {other}")),
        }
    }
}

impl From<ReplyError> for Error {
    fn from(error: ReplyError) -> Self {
        ReplyOrIdError::from(error).into()
    }
}

impl From<ReplyOrIdError> for Error {
    fn from(error: ReplyOrIdError) -> Self {
        match error {
            ReplyOrIdError::ConnectionError(error) => error.into(),
            ReplyOrIdError::X11Error(refusal) => match refusal.error_kind {
                XErrorKind::Window | XErrorKind::Drawable => window_gone(),
                kind => {
                    let request = refusal.request_name.unwrap_or("a request");
                    Self::failed(format!("the X server refused {request}: {kind:?}"))
                }
            },
            ReplyOrIdError::IdsExhausted => Self::failed("the X server has no more ids"),
        }
    }
}
