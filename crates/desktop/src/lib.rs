//! Operate desktop apps through their accessibility trees.
//!
//! A [`Client`] runs [`Operation`]s and gets a [`Reply`] or an [`Error`] for each. The work is done
//! by the [`Service`], one to a desktop, which the client starts when it needs it. The service
//! holds the refs, applies the policy to agents, and sends each action once.
//!
//! ```no_run
//! use deskhand_desktop::{Caller, Client, operation::Click};
//!
//! # async fn save() -> deskhand_desktop::Result<()> {
//! let desktop = Client::new(Caller::Person);
//! let click = Click { target: Some(r#"button "Save""#.into()), ..Click::default() };
//! println!("{}", desktop.run(click).await?);
//! # Ok(())
//! # }
//! ```

mod client;
mod control;
mod error;
pub mod files;
pub mod flows;
pub mod log;
pub mod operation;
mod protocol;
pub mod reply;
pub mod secrets;
pub mod service;
pub mod settings;

pub use client::Client;
pub use control::{Answer, Attendant, Caller, Event, Question};
pub use deskhand_platform::{App, Finding, InstalledApp, Window};
pub use deskhand_tree as tree;
pub use error::{Code, Error, Result};
pub use operation::Operation;
pub use reply::{Outcome, Reply};
pub use service::Service;
