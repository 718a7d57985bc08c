//! What every part of deskhand needs of the operating system: folders, files, local sockets, child
//! processes and the keyring. Nothing here knows accessibility.
//!
//! The `unix` and `windows` modules have the same functions, which the public modules call.

#[cfg(feature = "children")]
pub mod children;
mod error;
pub mod files;
mod finding;
pub mod folders;
pub mod ipc;
#[cfg(feature = "keyring")]
pub mod keyring;
pub mod login;
pub mod process;
pub mod programs;
pub mod session;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
use unix as native;
#[cfg(windows)]
use windows as native;

pub use error::{Error, Result};
pub use finding::Finding;
