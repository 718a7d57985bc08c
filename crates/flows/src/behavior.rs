//! How recording and replay treat each operation. A new operation needs an arm here.

use deskhand_desktop::{Operation, operation::Pair};
use deskhand_tree::keys::{Chord, Key};

use crate::arguments::targets;

/// What decides where a step lands if it names no element.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Destination {
    /// The keyboard's focus, which must be where it was.
    Focus,
    /// A point of the screen, so the window must have the size that it had.
    Point,
    /// The window as a whole.
    Window,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Behavior {
    pub destination: Destination,
    /// It activates a control, which may send, delete or pay.
    pub presses: bool,
    /// It flips a check box, so a replay must look at the box's state first.
    pub toggles: bool,
    /// It enters text. The app may echo that, so no message that follows it is expected again.
    pub enters_text: bool,
    /// It brings about a state that may hold already, so it need not change anything.
    pub is_idempotent: bool,
    /// It waits with a timeout of its own, so it is neither retried nor healed.
    pub waits: bool,
}

impl Behavior {
    pub fn of(operation: &Operation) -> Self {
        let plain = |destination| Self {
            destination,
            presses: false,
            toggles: false,
            enters_text: false,
            is_idempotent: false,
            waits: false,
        };
        match operation {
            Operation::Click(_) => Self {
                presses: true,
                toggles: true,
                ..plain(Destination::Point)
            },
            Operation::Drag(_) => plain(Destination::Point),
            Operation::Hover(_) => Self {
                is_idempotent: true,
                ..plain(Destination::Point)
            },
            Operation::Select(_) => Self {
                is_idempotent: true,
                ..plain(Destination::Focus)
            },
            Operation::Menu(_) | Operation::ChooseFile(_) => Self {
                presses: true,
                ..plain(Destination::Window)
            },
            Operation::Key(key) => Self {
                presses: key.chords.iter().any(|chord| activates_focus(chord)),
                ..plain(Destination::Focus)
            },
            Operation::Type(_) | Operation::Set(_) | Operation::Replace(_) => Self {
                enters_text: true,
                ..plain(Destination::Focus)
            },
            Operation::Scroll(_) | Operation::Window(_) => Self {
                is_idempotent: true,
                ..plain(Destination::Window)
            },
            Operation::Open(_) | Operation::Wait(_) => Self {
                waits: true,
                ..plain(Destination::Window)
            },
            // These are never recorded.
            Operation::Apps(_)
            | Operation::See(_)
            | Operation::Find(_)
            | Operation::Read(_)
            | Operation::Screenshot(_)
            | Operation::Batch(_) => plain(Destination::Window),
        }
    }
}

/// Whether the chord presses or deletes whatever has the focus.
fn activates_focus(chord: &str) -> bool {
    let keys = [Key::Return, Key::Char(' '), Key::Delete, Key::Backspace];
    (chord.parse::<Chord>()).is_ok_and(|chord| keys.contains(&chord.key))
}

/// Whether the operation has targets, and none of them is a point.
pub(crate) fn names_elements(operation: &Operation) -> bool {
    let written = targets(operation);
    !written.is_empty() && written.iter().all(|target| target.parse::<Pair>().is_err())
}

/// Whether the operation is about an element or a menu's item, which may be absent.
pub(crate) fn has_target(operation: &Operation) -> bool {
    use Operation::{ChooseFile, Find, Read, Wait};
    names_elements(operation) || matches!(operation, Read(_) | Find(_) | Wait(_) | ChooseFile(_))
}

/// Whether a replay needs the very element that was recorded, and not only its window.
pub(crate) fn needs_element(operation: &Operation) -> bool {
    let behavior = Behavior::of(operation);
    names_elements(operation) || behavior.presses && behavior.destination == Destination::Focus
}

/// Whether it matters which page the step lands on. A shortcut such as Ctrl+L is the app's own.
pub(crate) fn reaches_page(operation: &Operation) -> bool {
    let behavior = Behavior::of(operation);
    let is_shortcut = |chord: &String| {
        let chord = chord.parse::<Chord>();
        chord.is_ok_and(|it| {
            it.modifiers.ctrl
                || it.modifiers.meta
                || it.modifiers.alt
                || matches!(it.key, Key::Function(_))
        })
    };
    match operation {
        Operation::Key(key) => behavior.presses || !key.chords.first().is_some_and(is_shortcut),
        _ => !behavior.is_idempotent && !behavior.waits,
    }
}
