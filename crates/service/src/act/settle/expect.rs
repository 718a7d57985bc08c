//! What a step should bring about.

use std::time::Duration;

use deskhand_tree::{
    Node, Ref, States, WindowId,
    diff::{Change, ChangeKind},
    text::normalize,
};

use crate::model::{step::Launch, view::View};

/// What an action should bring about, which decides how long to wait for it.
#[derive(Clone, Default)]
pub enum Expect {
    #[default]
    Anything,
    /// Nothing was sent.
    Nothing,
    /// More input follows, so little is waited for.
    MoreInput,
    Movement,
    NewWindow,
    Closed(WindowId),
    /// The window system has confirmed the change already.
    Arranged(WindowId),
    /// A first window of this app, which was started with this pid.
    Launched(Launch, Option<u32>),
    Value(Option<Ref>, String),
    Typed(Option<Ref>, String),
    /// A text stands in a field that offered no option for it.
    OnlyTyped,
    /// A text stands in a tool bar's field, which was not left or dropped the text when it was.
    AwaitsReturn,
    State(Option<Ref>, States, bool),
    /// The action has watched its own effect, which may lie beyond what a view holds.
    Checked {
        changed: bool,
        met: bool,
    },
    /// A text was selected or replaced, and the action has seen that it was.
    Text(Box<TextReport>),
}

/// What came of selecting or replacing a text.
#[derive(Clone)]
pub struct TextReport {
    /// The document or field that had the text, without its children.
    pub place: Node,
    pub is_edited: bool,
    pub notes: Vec<String>,
}

impl Expect {
    /// How long the effect may take.
    pub(super) fn limit(&self) -> Duration {
        Duration::from_millis(match self {
            Self::Nothing | Self::Arranged(_) | Self::Checked { met: false, .. } => 0,
            Self::Launched(launch, _) => return launch.limit,
            Self::MoreInput | Self::OnlyTyped => 100,
            // Half a second, after the 250 ms for which GTK 4 animates a press.
            Self::Anything | Self::Movement | Self::AwaitsReturn | Self::Checked { .. } => 800,
            Self::Text(_) => 800,
            Self::Value(..) | Self::Typed(..) | Self::State(..) => 2000,
            Self::NewWindow | Self::Closed(_) => 3000,
        })
    }

    /// Whether the wait may go past the limit, for a page to load or a doubt to clear.
    pub(super) fn may_wait_longer(&self) -> bool {
        !self.limit().is_zero() && !matches!(self, Self::MoreInput)
    }

    /// Whether a change is the very one that is expected, whatever else its element has been doing.
    pub(super) fn is_about(&self, after: &View, change: &Change) -> bool {
        let (Self::Value(element, _) | Self::Typed(element, _) | Self::State(element, ..)) = self
        else {
            return false;
        };
        change.kind == ChangeKind::Changed
            && change.element.reference == *element
            && self.is_met(after, std::slice::from_ref(change)) != Some(false)
    }

    /// Whether the effect shows. `None` where any change may be the effect.
    pub(super) fn is_met(&self, after: &View, changes: &[Change]) -> Option<bool> {
        let find = |wanted: &Option<Ref>| {
            after
                .root
                .walk()
                .find(|node| wanted.is_some() && node.reference == *wanted)
        };
        let is_new_window =
            |change: &Change| change.kind == ChangeKind::Added && change.element.role.is_window();
        let legible = |node: &&Node| {
            !node.states.intersects(States::PASSWORD | States::UNCOVERED) && node.length.is_none()
        };
        match self {
            Self::NewWindow => Some(
                changes
                    .iter()
                    .any(|change| change.kind == ChangeKind::Added),
            ),
            Self::Closed(id) => Some(
                changes.iter().any(is_new_window)
                    || after
                        .location
                        .app
                        .windows
                        .iter()
                        .all(|window| window.id != *id),
            ),
            Self::Value(element, value) => {
                find(element).filter(legible).map(|node| holds(node, value))
            }
            Self::Typed(element, text) => find(element)
                .filter(legible)
                .map(|node| !changes.is_empty() && node.value.contains(text.trim())),
            Self::State(element, state, on) => {
                find(element).map(|node| node.states.intersects(*state) == *on)
            }
            Self::Checked { met, .. } => Some(*met),
            Self::AwaitsReturn | Self::Text(_) => Some(true),
            Self::Anything
            | Self::Nothing
            | Self::MoreInput
            | Self::OnlyTyped
            | Self::Movement
            | Self::Arranged(_)
            | Self::Launched(..) => None,
        }
    }
}

/// Whether an element's value is `wanted`, as text, as an option's name or as a number.
pub fn holds(node: &Node, wanted: &str) -> bool {
    let number = |text: &str| text.trim().parse::<f64>().ok();
    if node.role.is_text_field() && node.range.is_none() {
        return node.value == wanted;
    }
    normalize(&node.value) == normalize(wanted)
        || number(&node.value).is_some_and(|own| Some(own) == number(wanted))
}
