//! Operate desktop apps through their accessibility trees.
//!
//! A [`Client`] runs [`Operation`]s and gets a [`Reply`] or an [`Error`] for each. The work is done
//! by the desktop service, one to a desktop, which the client starts when it needs it. The service
//! holds the refs, applies the policy to agents, and sends each action once.
//!
//! ```no_run
//! use deskhand_desktop::{
//!     Caller, Client, Code,
//!     operation::{Click, Menu, Open, See, Set, Type, Wait},
//! };
//!
//! # async fn write_a_note() -> deskhand_desktop::Result<()> {
//! let desktop = Client::new(Caller::Person);
//! desktop.run(Open::new("mousepad")).await?;
//! desktop.run(Type::new("Dear Ada,").in_app("mousepad")).await?;
//! desktop.run(Menu::new("File > Save As")).await?;
//! desktop.run(Wait::new("dialog")).await?;
//! desktop.run(Set::new(r#"textbox "Name""#, "notes.txt")).await?;
//!
//! // A reply prints as it does on the command line, and an error's code is stable.
//! match desktop.run(Click::new(r#"button "Save""#)).await {
//!     Ok(reply) => println!("{reply}"),
//!     Err(error) if error.code == Code::Disabled => println!("There is nothing to save."),
//!     Err(error) => return Err(error),
//! }
//!
//! let snapshot = desktop.snapshot(See::default()).await?;
//! println!("{} elements", snapshot.root.walk().count());
//! # Ok(())
//! # }
//! ```
//!
//! - A target is a ref or a [selector](tree::selector). Put text from elsewhere into one with
//!   [`quote`](tree::text::quote).
//! - Repeat a failed action only if its [`outcome`](Error::outcome) is [`Outcome::NotSent`].
//! - Calls need a Tokio runtime, and `deskhand` on the `PATH` to host the service.
//! - A program that passes on a model's wishes is a [`Caller::Agent`], so that the policy binds it.
//! - The crate `deskhand-flows` records operations and replays them.

mod client;
mod control;
mod error;
pub mod log;
pub mod lookalike;
pub mod operation;
pub mod protocol;
pub mod recording;
pub mod reply;
#[cfg(feature = "settings")]
pub mod settings;

pub use client::{Client, declare_host};
pub use control::{Answer, Attendant, Caller, Event, Question, Trust};
pub use deskhand_os::Finding;
pub use deskhand_tree as tree;
pub use deskhand_tree::{App, InstalledApp, Window, WindowId};
pub use error::{Code, Error, Result, stopped};
pub use operation::Operation;
pub use reply::{Outcome, Reply};
