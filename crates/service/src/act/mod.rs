//! Everything that changes the desktop.
//!
//! `operations` turns an action into steps, and `pipeline` takes each through the same stages. Only the
//! holder of a `permit` can send anything, by one of the `routes`.

use std::time::Duration;

use deskhand_desktop::{Error, Outcome};

mod aim;
mod approval;
mod cells;
mod choose_file;
mod facts;
mod hover;
mod open;
pub mod operations;
mod paths;
mod permit;
mod pipeline;
mod report;
mod routes;
mod screenshot;
mod select;
mod settle;
mod text;

pub use cells::read;
pub use choose_file::choose_file;
pub use hover::hover;
pub use open::open;
pub use permit::{Actor, Controls};
pub use pipeline::Pipeline;
pub use screenshot::screenshot;
pub use select::select_items;
pub use text::{replace, select_text};

/// How long a step waits behind other steps, questions and the user's typing.
const QUEUE_TIME: Duration = Duration::from_secs(600);
/// How long a window may take to come up, or the launcher's bar to go.
const MAKE_WAY_TIME: Duration = Duration::from_millis(1500);
/// How long a form may take to enable its button after the last field was filled.
const ENABLE_TIME: Duration = Duration::from_millis(700);

/// Marks a failure that came after an earlier part of the same action was sent.
fn maybe_sent(error: Error) -> Error {
    error.with_outcome(Outcome::Unknown)
}
