//! The desktop session that this process runs in.

use crate::{Result, native};

/// The cause and the remedy of [`Error::NoDisplay`](crate::Error::NoDisplay).
pub const NO_DISPLAY: (&str, &str) = (
    "there is no display: neither DISPLAY nor WAYLAND_DISPLAY is set",
    "Run deskhand in a desktop session, or pass that session's variables on to it",
);

/// The variables that another process needs in order to reach the same desktop and files.
#[cfg(all(unix, not(target_os = "macos")))]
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

/// The variables that another process needs in order to reach the same desktop and files.
#[cfg(target_os = "macos")]
pub const SESSION_VARIABLES: &[&str] = &["XDG_RUNTIME_DIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME"];

/// The variables that another process needs in order to reach the same desktop and files.
#[cfg(windows)]
pub const SESSION_VARIABLES: &[&str] = &[
    "SystemRoot",
    "XDG_RUNTIME_DIR",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
];

/// Returns a name for this desktop that is fit for a file name. It connects to nothing.
pub fn desktop_key() -> Result<String> {
    native::desktop_key()
}
