//! Flows: operations that were recorded once and replay with no model.

mod recorder;

pub(crate) use recorder::{Performed, Recorder, RecorderReply, RecorderRequest};
