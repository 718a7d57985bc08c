//! Flows: operations that were recorded once and replay with no model.
//!
//! The service keeps each client's recent steps. All else happens in the client:
//! [`save`] and [`save_turn`] make a [`Flow`] of them, [`Stored`] keeps it on disk with the trees
//! that it saw, and [`run`] replays it, healing where it must, and gives a [`Report`].

mod compose;
mod context;
mod effects;
mod flow;
mod lasting;
mod locate;
mod message;
mod naming;
mod record;
mod replay;
mod report;
mod step;
mod store;
mod template;

pub use context::PastHeal;
pub use flow::{Flow, Parameter};
pub use record::{SaveOptions, cancel, record, save, save_turn};
pub use replay::{RunOptions, run};
use report::Drawing;
pub use report::{Match, Report, Status, StepReport, html, junit};
pub use step::{Checks, Step};
pub use store::{Stored, Summary, file_for, file_named, files_in, list, name_of};
pub use template::Values;
