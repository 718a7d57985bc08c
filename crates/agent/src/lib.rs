//! The ACP client, conversations and their store.
//!
//! A front end sends [`protocol::Request`]s to a [`Host`] and gets [`protocol::Event`]s back, which
//! [`ChatView`] adds up. `deskhand ask` holds a host itself; the launcher runs one as a child
//! process through [`HostClient`].
//!
//! Each open chat is a task with its own agent process, and writes to the [`Store`] before it
//! reports anything.

mod acp;
mod adapter;
mod chat;
pub mod check;
mod client;
mod config;
pub mod discard;
mod host;
mod package;
mod passwords;
mod process;
mod prompt;
pub mod protocol;
pub mod reach;
pub mod server;
pub mod settings;
mod store;
pub mod text;
mod transcript;
mod view;

pub use adapter::{OWN_SERVER, codex};
pub use client::HostClient;
pub use config::{Agent, Config, PasswordSigns};
pub use host::{Host, write_event};
pub use package::Package;
pub use store::{Conversation, Store, Upstream};
pub use view::{ChatView, ChatViews};
