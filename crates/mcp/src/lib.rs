//! Desktop operations as MCP tools, over standard input and output.
//!
//! [`serve`] speaks the protocol for any [`Dialect`]. [`Tools`] is deskhand's own, and
//! [`MacosUse`] stands in for another server.

mod flows;
mod macos_use;
mod schema;
mod server;
mod tools;

pub use macos_use::MacosUse;
pub use server::{Dialect, ToolOutput, ToolSpec, serve};
pub use tools::Tools;
