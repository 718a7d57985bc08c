//! The command line, the MCP server and the service behind both, on real apps.

#![cfg(target_os = "linux")]

mod delivery;
mod errors;
mod form;
mod lifecycle;
mod refs;
mod sizes;
mod text;
