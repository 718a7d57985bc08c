//! Desktop operations as MCP tools, over standard input and output.
//!
//! [`serve`] speaks the protocol for any [`Dialect`]. [`Tools`] is deskhand's own, and
//! [`MacosUse`] offers the tools of `mcp-server-macos-use`.

mod flows;
mod host;
mod macos_use;
mod schema;
mod server;
mod tools;

pub use host::Host;
pub use macos_use::MacosUse;
pub use server::{Dialect, ToolOutput, ToolSpec, serve};
pub use tools::Tools;
