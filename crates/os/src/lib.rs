//! What every part of deskhand needs of the operating system: folders, files, local sockets, child
//! processes and the keyring. Nothing here knows accessibility.

mod error;
pub mod files;
mod finding;
pub mod folders;
pub mod ipc;
#[cfg(feature = "keyring")]
pub mod keyring;
pub mod process;
pub mod session;

pub use error::{Error, Result};
pub use finding::Finding;
