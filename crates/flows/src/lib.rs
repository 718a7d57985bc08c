//! Flows: operations that were recorded once and replay with no model.
//!
//! The service keeps each client's recent steps, and everything else happens in the client. [`save`]
//! and [`save_turn`] turn those steps into a [`Flow`]. [`Stored`] keeps it on disk, with the tree
//! that each step saw. [`run`] replays it, heals targets that have changed, and gives a [`Report`].
//! A [`Suite`] does that for several in turn.
//!
//! A new operation needs an arm in `arguments`, `behavior` and `replayable`.

mod arguments;
mod assist;
mod behavior;
mod compose;
mod context;
mod doubts;
mod expectations;
mod flow;
mod locate;
pub mod placeholders;
mod record;
mod replay;
mod replayable;
mod report;
mod selectors;
mod step;
mod store;
mod subjects;
mod suite;

pub use assist::{Assessment, Remainder, Unmet};
pub use context::PastHeal;
pub use flow::{Flow, Parameter};
pub use placeholders::Values;
pub use record::{SaveOptions, Saved, cancel, record, save, save_turn, watch};
pub use replay::{RunOptions, run};
pub use report::{Match, Report, Status, StepReport, html, junit};
pub use step::{Checks, Step};
pub use store::{Stored, Summary, file_for, file_named, files_in, list, name_of};
pub use suite::{Shard, Suite, SuiteRun};
