//! What concerns a Mac. The backend's own tests are in `crates/macos-standin`.

#[cfg(target_os = "macos")]
mod apps;
#[cfg(target_os = "linux")]
mod macos_use;
#[cfg(target_os = "linux")]
mod scripts;
