//! A conversation's types, for the agent host and its front ends. There is no I/O here.
//!
//! A front end sends [`Request`]s to the host and gets [`Event`]s back. A [`ChatView`] adds a chat's
//! events up to what there is to show. The MCP servers that an agent starts send the host
//! [`Report`]s.

mod conversation;
mod notice;
mod protocol;
mod report;
mod view;

pub use conversation::*;
pub use notice::{Code, Level, Notice};
pub use protocol::*;
pub use report::*;
pub use view::ChatView;
