//! The service's side of recording.

use deskhand_tree::{AppName, Node};
use serde::{Deserialize, Serialize};

use crate::{Operation, Reply, Result, service::ClientKey};

/// An `open`, a `wait` or an action that worked. A batch arrives step by step.
pub(crate) struct Performed<'a> {
    pub operation: &'a Operation,
    pub app: &'a AppName,
    /// The app's tree before the action. `None` for `open`.
    pub before: Option<&'a Node>,
    /// The paths in `before` of the element that was acted on, then of a drag's end. For `type`
    /// and `key` without a target, the element that had the focus, if any.
    pub targets: &'a [Vec<usize>],
    /// The operation's text went into a password field.
    pub secret: bool,
    pub reply: &'a Reply,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum RecorderRequest {}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum RecorderReply {}

#[derive(Default)]
pub(crate) struct Recorder {}

impl Recorder {
    pub fn note(&self, _client: &ClientKey, _performed: &Performed<'_>) {}

    pub fn answer(&self, _client: &ClientKey, request: RecorderRequest) -> Result<RecorderReply> {
        match request {}
    }

    /// The client's connection has ended.
    pub fn forget(&self, _client: &ClientKey) {}

    /// The service stays up while this holds.
    pub fn is_recording(&self) -> bool {
        false
    }
}
