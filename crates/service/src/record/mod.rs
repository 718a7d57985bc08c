//! Keeps what was done: a line in the log for each operation, and the steps that worked for a flow.

mod effects;
mod late;
mod log;
mod password;
mod recorder;
mod subjects;
mod watch;

pub use log::log_entry;
pub(crate) use recorder::{Performed, Recorder};
pub(crate) use watch::Watch;
