//! Flows: operations that were recorded once and replay with no model.
//!
//! The service keeps each client's recent steps, and everything else happens in the client. [`save`]
//! and [`save_turn`] turn those steps into a [`Flow`]. [`Stored`] keeps it on disk, with the tree
//! that each step saw. A [`Plan`] joins it with the flows that it calls. [`run`] replays that, heals
//! targets that have changed, and gives a [`Report`]. A [`Suite`] does so for several flows in turn,
//! and a [`RowRun`] for each row of a file.
//!
//! A new operation needs an arm in `arguments`, `behavior` and `replayable`.

mod arguments;
mod assist;
mod behavior;
mod bindings;
mod call;
mod cells;
mod check;
mod compose;
mod context;
mod doubts;
mod expectations;
mod filling;
mod flow;
mod locate;
pub mod placeholders;
mod plan;
mod record;
mod replay;
mod replayable;
mod report;
mod rows;
mod selectors;
mod step;
mod store;
mod subjects;
mod suite;

pub use assist::{Assessment, Remainder, Unmet};
pub use call::{Call, Entry};
pub use context::PastHeal;
pub use flow::{Flow, Parameter};
pub use placeholders::Values;
pub use plan::Plan;
pub use record::{SaveOptions, Saved, cancel, record, save, save_turn, watch};
pub use replay::{RunOptions, run};
pub use report::{Match, Report, RowReport, RowStatus, Status, StepReport, html, junit};
pub use rows::{Decisions, RowOptions, RowRun, Rows, Start};
pub use step::{Checks, Step};
pub use store::{Stored, Summary, file_for, file_named, files_in, list, name_of};
pub use suite::{Shard, Suite, SuiteRun, files_named};
