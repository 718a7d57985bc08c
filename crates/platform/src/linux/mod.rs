//! Linux: AT-SPI for trees, and X11 or Wayland for windows, input and pixels.

mod atspi;
mod bridges;
mod default_apps;
mod desktop_entries;
mod display;
mod documents;
mod ocr;
mod quirks;
mod wayland;
mod x11;

use std::sync::Arc;

use crate::{Backend, Deadline, Error, Result};

pub use self::wayland::portal::shortcuts;

/// Runs the program. Only macOS needs the main thread for itself.
pub fn run_main(program: impl FnOnce() -> u8 + Send + 'static) -> u8 {
    #[cfg(target_env = "gnu")]
    share_one_heap();
    program()
}

/// Limits glibc to one heap. By default each thread has its own, and each would grow to hold the
/// largest tree.
#[cfg(target_env = "gnu")]
#[allow(unsafe_code)]
fn share_one_heap() {
    // SAFETY: it takes two numbers, and no other thread has been started to allocate meanwhile.
    unsafe { libc::mallopt(libc::M_ARENA_MAX, 1) };
}

/// Runs as the keeper of the clipboard for the service that started this process. Afterwards it
/// holds the user's data until another program takes the clipboard over, or the display ends.
pub fn keep_clipboard(route: &str) -> Result<()> {
    // Process lists would otherwise show it as "exe".
    let _ = std::fs::write("/proc/self/comm", "deskhand-clip");
    match route {
        x11::clipboard::ROUTE => x11::clipboard::keep(),
        wayland::data_control::ROUTE => wayland::data_control::keep(),
        _ => Err(Error::failed(format!("unknown clipboard route {route:?}"))),
    }
}

pub async fn connect(deadline: &Deadline) -> Result<Backend> {
    let wayland = std::env::var_os("WAYLAND_DISPLAY").is_some_and(|name| !name.is_empty());
    let connector = atspi::Connector::default();
    let display::Session {
        windows,
        input,
        capture,
        window_system,
    } = match wayland {
        true => wayland::connect(atspi::Toplevels::new(connector.clone()), deadline).await?,
        false => x11::connect(deadline).await?,
    };
    let accessibility =
        Arc::new(atspi::Atspi::start(connector, windows.clone(), window_system, deadline).await);
    Ok(Backend {
        accessibility,
        windows,
        input,
        capture,
    })
}
