//! Runs ACP agents, and keeps their conversations.
//!
//! A front end sends requests to a [`Host`] and gets events back, both in the types of
//! `deskhand_chat`. `deskhand ask` holds a host itself; the launcher runs one as a child process
//! through [`HostClient`].
//!
//! Each open chat is a task with its own agent process, and writes to the [`Store`] before it
//! reports anything. The agent gets deskhand's own MCP server and any extra [`servers`].

mod acp;
mod adapter;
mod chat;
pub mod check;
mod client;
mod config;
pub mod discard;
pub mod error;
mod front;
mod host;
mod package;
mod passwords;
mod process;
mod prompt;
pub mod servers;
pub mod settings;
mod store;
mod text;
mod transcript;

pub use adapter::codex;
pub use client::HostClient;
pub use config::{Agent, Config, data_folder};
pub use front::begin_request;
pub use host::{Host, serve};
pub use package::Package;
pub use prompt::finish_flow;
pub use store::{Conversation, Store, Upstream};
