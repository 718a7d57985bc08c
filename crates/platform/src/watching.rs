//! The user's own keys and pointer, while they show a job that is to become a flow.

use std::fmt;

use deskhand_tree::Point;
use tokio::{sync::mpsc, time::Instant};

use crate::{
    Button, WindowHit,
    keys::{Chord, Modifiers},
};

/// What the user does, in order. The backend stops watching when this is dropped.
pub type UserInputs = mpsc::UnboundedReceiver<UserInput>;

/// One thing that the user did. It is never deskhand's own input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UserInput {
    /// When it happened, which may be a little before it is received.
    pub at: Instant,
    pub kind: InputKind,
    /// Where it went: the window that has the keyboard, or the one under a press or a release.
    /// `None` if that is no app's window, or is not known.
    pub to: Option<WindowHit>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum InputKind {
    /// A key went down, or repeats. A modifier alone is not reported.
    Key(Keystroke),
    /// Each press of a double click is reported by itself.
    Press {
        point: Point,
        button: Button,
        held: Modifiers,
    },
    Release {
        point: Point,
        button: Button,
    },
    /// The pointer has moved. A backend reports this at most about twenty times a second.
    Move,
    /// The wheel has turned.
    Wheel,
    /// A press of a button that no operation has, such as the middle one.
    OtherButton,
}

/// A key that went down. It may be part of a password, so `Debug` does not show it.
#[derive(Clone, PartialEq, Eq)]
pub struct Keystroke {
    /// What the key means in the user's layout. `None` for a key that has no name, such as a dead key.
    pub chord: Option<Chord>,
    /// What it types. It is empty for a shortcut, a dead key, and keys such as Return and Tab.
    pub text: String,
}

impl fmt::Debug for Keystroke {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Keystroke")
    }
}
