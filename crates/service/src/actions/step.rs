//! One thing to do to an app: what it needs of its targets, and the words for it.

use deskhand_desktop::operation::Direction;
use deskhand_platform::WindowId;
use deskhand_tree::{States, keys::Chord, outline::title, text::quote_start};

use super::{Aim, Manner};
use crate::{checks::Needs, masks::names_a_secret, policy::SecretUse, resolve::Target};

#[derive(Clone)]
pub(crate) enum Step {
    Click(Manner),
    Type {
        text: String,
        keys: bool,
    },
    /// With `secret`, the value is filled in from the keyring before the step is taken.
    Set {
        value: String,
        secret: Option<SecretUse>,
    },
    /// `more` says that other keys follow.
    Keys {
        chords: Vec<Chord>,
        more: bool,
    },
    /// With no target, the menus are opened one by one.
    Menu {
        path: Vec<String>,
    },
    Scroll {
        direction: Direction,
        pages: f64,
    },
    Reveal,
    Drag,
    Close(WindowId),
}

impl Step {
    /// The one table of what each action needs of its targets.
    pub fn needs(&self, aims: &[Aim]) -> Needs {
        let named = matches!(aims.first(), Some(Aim::Element(_) | Aim::Found(_)));
        let (enabled, writable, reachable) = match self {
            Self::Click(_) | Self::Menu { .. } => (true, false, true),
            Self::Type { keys, .. } => (named, named && !keys, named),
            Self::Set { .. } => (true, true, true),
            Self::Drag => (false, false, true),
            Self::Keys { .. } | Self::Scroll { .. } | Self::Reveal | Self::Close(_) => {
                (false, false, false)
            }
        };
        Needs {
            enabled,
            writable,
            reachable,
        }
    }

    /// The text that it enters.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Type { text, .. } | Self::Set { value: text, .. } => Some(text),
            _ => None,
        }
    }

    /// Whether its text is meant for a password field, going by the target or else by what was asked for.
    pub fn has_password(&self, aims: &[Aim], targets: &[Target]) -> bool {
        let is_meant = match (targets, aims) {
            ([field], _) => field.node().is(States::PASSWORD),
            (_, [Aim::Element(selector)]) => selector.steps.last().is_some_and(|step| {
                let name = step.name.as_ref().map(|name| name.text());
                name.or(step.id.as_deref()).is_some_and(names_a_secret)
            }),
            _ => false,
        };
        is_meant && self.text().is_some()
    }

    /// Such as `click button "Save"`.
    pub fn intent(&self, targets: &[Target]) -> String {
        let (verb, _, object) = self.words(targets);
        format!("{verb} {object}")
    }

    /// Such as `Clicked button "Save"`.
    pub fn summary(&self, targets: &[Target]) -> String {
        let (_, verb, object) = self.words(targets);
        format!("{verb} {object}")
    }

    fn words(&self, targets: &[Target]) -> (&'static str, &'static str, String) {
        let name = |index: usize| match targets.get(index) {
            Some(
                target @ Target {
                    point: Some(point), ..
                },
            ) => format!("{} at {point}", title(target.node())),
            Some(target) => title(target.node()),
            None => "the window".into(),
        };
        let is_password = targets
            .first()
            .is_some_and(|target| target.node().is(States::PASSWORD));
        match self {
            Self::Click(Manner { right: true, .. }) => ("right-click", "Right-clicked", name(0)),
            Self::Click(Manner { double: true, .. }) => ("double-click", "Double-clicked", name(0)),
            Self::Click(_) => ("click", "Clicked", name(0)),
            Self::Type { .. } => ("type", "Typed", format!("into {}", name(0))),
            Self::Set { .. } => ("set", "Set", name(0)),
            Self::Keys { .. } if is_password => {
                ("press", "Pressed", format!("keys in {}", name(0)))
            }
            Self::Keys { chords, .. } => (
                "press",
                "Pressed",
                chords
                    .iter()
                    .map(Chord::to_string)
                    .collect::<Vec<_>>()
                    .join(" "),
            ),
            Self::Menu { path } => ("choose", "Chose", quote_start(&path.join(" > "), 200)),
            Self::Scroll { direction, .. } => (
                "scroll",
                "Scrolled",
                format!("{} {}", name(0), format!("{direction:?}").to_lowercase()),
            ),
            Self::Reveal => ("scroll", "Scrolled", format!("to {}", name(0))),
            Self::Drag => ("drag", "Dragged", format!("{} to {}", name(0), name(1))),
            Self::Close(_) => ("close", "Closed", "the window".into()),
        }
    }
}
