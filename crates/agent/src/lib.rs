//! The ACP client, conversations and their store.
//!
//! A front end sends [`protocol::Request`]s to the agent host and gets [`protocol::Event`]s back.
//! [`HostClient`] runs the host as a child process, and [`ChatView`] adds up a chat's events.

mod client;
pub mod protocol;
pub mod settings;
mod view;

pub use client::HostClient;
pub use view::ChatView;
