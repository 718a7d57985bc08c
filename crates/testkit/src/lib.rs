//! Private desktops, real apps and a scripted model for tests.
//!
//! A test starts a [`Desktop`], launches real apps in it, runs the real `deskhand` binary, and judges
//! by the app's own state: a file, a window title, or what a [`Page`] says of itself. Helpers panic
//! with what they saw instead of returning errors, and everything ends when the desktop is dropped.
//!
//! What needs no real toolkit is tested on the in-memory backend, [`fake`].
//!
//! ```no_run
//! use deskhand_testkit::{Desktop, Page, find_ref};
//!
//! let desktop = Desktop::start();
//! let page = Page::serve("Shop", r#"<button onclick="report({paid: true})">Pay</button>"#);
//! desktop.chromium(&page);
//! let outline = desktop.see_until("chromium", r#"button "Pay""#);
//! desktop.ok(&["click", &find_ref(&outline, r#"button "Pay""#)]);
//! page.wait_for("paid", true);
//! ```

#![cfg(unix)]

pub mod calculator;
mod cli;
mod desktop;
pub mod fake;
mod idle;
mod inbox;
mod mcp;
mod memory;
pub mod model;
mod office;
mod outline;
mod page;
mod process;
mod wait;
pub mod wayland;
mod x11;

pub use cli::binary;
pub use desktop::{Desktop, Options};
pub use idle::wait_until_idle;
pub use inbox::Inbox;
pub use mcp::{Mcp, ToolReply};
pub use memory::kilobytes;
pub use outline::{assert_holds, find_ref, nodes, refs};
pub use page::Page;
pub use process::{Output, Process, is_running, run};
pub use wait::{PATIENCE, wait_for, wait_until};
pub use x11::end_display;
