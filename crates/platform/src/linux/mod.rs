//! Linux: AT-SPI for trees, and X11 or Wayland for windows, input and pixels.

mod atspi;
mod desktop_entries;
mod display;
mod ocr;
mod wayland;
mod x11;

use std::sync::Arc;

pub use self::wayland::portal::shortcuts;
use crate::{Backend, Deadline, Error, ErrorKind, Result};

/// The variables that another process needs in order to reach the same desktop and files.
pub const SESSION_VARIABLES: &[&str] = &[
    "DISPLAY",
    "XAUTHORITY",
    "WAYLAND_DISPLAY",
    "SWAYSOCK",
    "DBUS_SESSION_BUS_ADDRESS",
    "AT_SPI_BUS_ADDRESS",
    "XDG_RUNTIME_DIR",
    "XDG_SESSION_TYPE",
    "XDG_CURRENT_DESKTOP",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "XDG_DATA_DIRS",
];

/// A name for this desktop that is fit for a file name. Connects to nothing.
pub fn desktop_key() -> Result<String> {
    let set = |name| {
        std::env::var(name)
            .ok()
            .filter(|value: &String| !value.is_empty())
    };
    let display = set("WAYLAND_DISPLAY").or_else(|| set("DISPLAY")).ok_or_else(|| {
        Error::new(
            ErrorKind::NoDisplay,
            "there is no display: neither DISPLAY nor WAYLAND_DISPLAY is set. Run deskhand in a \
             desktop session, or pass that session's variables on to it",
        )
    })?;
    let name = display.rsplit('/').next().unwrap_or_default();
    let name = name.strip_suffix(".0").unwrap_or(name);
    Ok(name.chars().filter(char::is_ascii_alphanumeric).collect())
}

/// Runs the program. Only macOS needs the main thread for itself.
pub fn run_main(program: impl FnOnce() -> u8 + Send + 'static) -> u8 {
    #[cfg(target_env = "gnu")]
    share_one_heap();
    program()
}

/// glibc gives each thread a heap of its own, and each would grow to hold the largest tree.
#[cfg(target_env = "gnu")]
#[allow(unsafe_code)]
fn share_one_heap() {
    // SAFETY: it takes two numbers, and no other thread has been started to allocate meanwhile.
    unsafe { libc::mallopt(libc::M_ARENA_MAX, 1) };
}

/// Runs as the keeper of the clipboard for the service that started this process. Afterwards it
/// holds the user's data until another program takes the clipboard over, or the display ends.
pub fn keep_clipboard(route: &str) -> Result<()> {
    // Lists of processes would call it "exe".
    let _ = std::fs::write("/proc/self/comm", "deskhand-clip");
    match route {
        x11::clipboard::ROUTE => x11::clipboard::keep(),
        wayland::data_control::ROUTE => wayland::data_control::keep(),
        _ => Err(Error::failed(format!("{route:?} is no way to a clipboard"))),
    }
}

pub async fn connect(deadline: &Deadline) -> Result<Backend> {
    let wayland = std::env::var_os("WAYLAND_DISPLAY").is_some_and(|name| !name.is_empty());
    let connector = atspi::Connector::default();
    let display::Session {
        windows,
        input,
        capture,
        popups,
    } = match wayland {
        true => wayland::connect(atspi::Toplevels::new(connector.clone()), deadline).await?,
        false => x11::connect(deadline).await?,
    };
    let accessibility =
        Arc::new(atspi::Atspi::start(connector, windows.clone(), popups, deadline).await);
    Ok(Backend {
        accessibility,
        windows,
        input,
        capture,
    })
}
