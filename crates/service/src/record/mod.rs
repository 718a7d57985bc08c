//! Keeps the steps that worked.

mod effects;
mod password;
mod recorder;

pub(crate) use recorder::{Performed, Recorder};
