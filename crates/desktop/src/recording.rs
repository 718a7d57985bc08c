//! The steps that the service has kept of a client, from which a flow is made.

mod effects;
pub mod menus;
mod messages;
mod progress;
mod scrub;

use std::{collections::BTreeMap, path::PathBuf};

use deskhand_tree::{Node, selector::Path, subject::Subject};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use effects::{Effects, has_change};
pub use messages::{Age, Message, messages};
pub use progress::tells_progress;
pub use scrub::{
    conceal, conceal_in, conceal_in_subject, drop_hidden, has_hidden_target, is_field, scrub,
};

use crate::Operation;

/// The most steps in a recording, and in a flow.
pub const MAX_STEPS: usize = 2000;

/// Texts by the names of the parameters that stand for them.
pub type Values = BTreeMap<String, String>;

/// A step as it happened, without passwords. Its tree has no field's contents.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RecordedStep {
    pub at: Timestamp,
    pub operation: Operation,
    pub app: String,
    pub tree: Option<Node>,
    pub paths: Vec<Path>,
    /// What each target acts on, or what a menu's item does. Its texts may be fields' contents.
    pub subjects: Vec<Subject>,
    /// For a choice from the menu bar: all its items, and which was chosen.
    pub menus: Option<(Node, Path)>,
    /// Its text was a password, and has been dropped.
    pub secret: bool,
    pub effects: Effects,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum RecorderRequest {
    Start {
        file: PathBuf,
        parameters: Values,
    },
    /// Starts a recording that also has what the user does with their keys and pointer.
    Watch {
        file: PathBuf,
        parameters: Values,
    },
    /// Gives this client's steps, or those of a conversation, and keeps them. Watching ends.
    Steps {
        session: Option<String>,
    },
    End,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Recording {
    /// Where the recording that was asked for is to go.
    pub file: Option<PathBuf>,
    pub parameters: Values,
    pub steps: Vec<RecordedStep>,
    /// When the latest step happened that has been forgotten for want of room.
    pub forgotten: Option<Timestamp>,
    /// What the user did that is in no step, in words that follow "Left out:".
    #[serde(default)]
    pub left_out: Vec<String>,
    /// What this desktop hides from a watch that has just begun, as sentences for the user.
    #[serde(default)]
    pub limits: Option<String>,
}
