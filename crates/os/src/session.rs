//! The desktop session that this process runs in.

use crate::{Error, Result};

/// The variables that another process needs in order to reach the same desktop and files.
#[cfg(not(target_os = "macos"))]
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

/// A name for this desktop that is fit for a file name. Connects to nothing.
pub fn desktop_key() -> Result<String> {
    // On macOS, a user has one graphical session at most.
    if cfg!(target_os = "macos") {
        return Ok("aqua".to_owned());
    }
    let set = |name| {
        std::env::var(name)
            .ok()
            .filter(|value: &String| !value.is_empty())
    };
    let display = set("WAYLAND_DISPLAY")
        .or_else(|| set("DISPLAY"))
        .ok_or(Error::NoDisplay(
            "there is no display: neither DISPLAY nor WAYLAND_DISPLAY is set. Run deskhand in a \
             desktop session, or pass that session's variables on to it",
        ))?;
    let name = display.rsplit('/').next().unwrap_or_default();
    let name = name.strip_suffix(".0").unwrap_or(name);
    Ok(name.chars().filter(char::is_ascii_alphanumeric).collect())
}
