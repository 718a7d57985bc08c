//! Desktop operations as MCP tools, over standard input and output.
//!
//! [`serve`] speaks the protocol for any [`Dialect`]. [`Tools`] is deskhand's own.

mod flows;
mod schema;
mod server;
mod tools;

pub use server::{Dialect, ToolOutput, ToolSpec, serve};
pub use tools::Tools;
