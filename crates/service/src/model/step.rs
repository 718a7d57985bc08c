//! One thing to do to an app: what it needs of its targets, and the words for it.

use std::time::Duration;

use deskhand_desktop::operation::Direction;
use deskhand_platform::Resource;
use deskhand_tree::{
    App, Arrange, Role, States, WindowId,
    keys::{Chord, Modifiers},
    outline::title,
    text::{normalize, quote_start},
};
use serde::{Deserialize, Serialize};

use super::{
    file_dialog::FileChoice,
    target::{Target, TargetSpec},
    text_job::TextJob,
    view::View,
};

/// One pass through the pipeline. Most actions are one step.
#[derive(Clone)]
pub enum Step {
    Click(ClickOptions),
    Type {
        text: String,
        keys: bool,
    },
    /// With `secret`, the value is filled in from the keyring before the step is taken.
    Set {
        value: String,
        secret: Option<SecretUse>,
    },
    /// Selects or replaces a text that it finds.
    Text(TextJob),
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
    /// Scrolls until the target shows.
    Reveal,
    Drag(Modifiers),
    /// Rests the pointer on the target.
    Hover,
    /// Selects one item, or any number of a spreadsheet's ranges.
    Select(Selection),
    /// Any change to a window but closing it.
    Arrange(WindowId, Arrange),
    Close(WindowId),
    Launch(Launch),
    ChooseFile(Box<FileChoice>),
}

/// How to click. With `pointer`, no accessibility action is tried.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ClickOptions {
    pub right: bool,
    pub double: bool,
    pub pointer: bool,
    pub held: Modifiers,
}

/// What a step does to the selection that an item's container has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Selection {
    Only,
    Add,
    Remove,
}

/// The stored secret that a step fills in.
#[derive(Clone, Debug, Default)]
pub struct SecretUse {
    pub name: String,
    pub binding: Binding,
}

/// Where a secret may go.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Binding {
    /// Empty for any app that shows one of its sites.
    pub app: String,
    /// The sites that it was stored for. If there are any, it goes nowhere else.
    #[serde(default)]
    pub sites: Vec<String>,
    /// The sites that the user has agreed to since.
    #[serde(default)]
    pub allowed: Vec<String>,
}

/// An app to start.
#[derive(Clone)]
pub struct Launch {
    /// As far as it is known before it runs.
    pub app: App,
    /// It is neither installed as an app nor running, so it could be any program.
    pub is_unknown_program: bool,
    /// What it is to open.
    pub resource: Option<Resource>,
    /// The resource may run code, or holds the policy.
    pub is_risky_resource: bool,
    /// How long its window may take.
    pub limit: Duration,
}

/// What an action needs of its target.
#[derive(Clone, Copy, Default)]
pub struct Needs {
    pub enabled: bool,
    pub writable: bool,
    /// No modal dialog is over it.
    pub reachable: bool,
}

impl Step {
    /// The one table of what each action needs of its targets.
    pub fn needs(&self, specs: &[TargetSpec]) -> Needs {
        let named = matches!(
            specs.first(),
            Some(TargetSpec::Element(_) | TargetSpec::Found(_))
        );
        let (enabled, writable, reachable) = match self {
            Self::Click(_) | Self::Select(_) | Self::Menu { .. } => (true, false, true),
            Self::Type { keys, .. } => (named, named && !keys, named),
            Self::Set { .. } => (true, true, true),
            Self::Text(_) => (named, false, named),
            Self::Drag(_) | Self::Hover => (false, false, true),
            Self::Keys { .. }
            | Self::Scroll { .. }
            | Self::Reveal
            | Self::Arrange(..)
            | Self::Close(_)
            | Self::Launch(_)
            | Self::ChooseFile(_) => (false, false, false),
        };
        Needs {
            enabled,
            writable,
            reachable,
        }
    }

    /// Whether the app's tree is read before and after it. A step that needs none works on a hung app.
    pub fn needs_tree(&self) -> bool {
        match self {
            Self::Click(_)
            | Self::Type { .. }
            | Self::Set { .. }
            | Self::Text(_)
            | Self::Keys { .. }
            | Self::Menu { .. }
            | Self::Scroll { .. }
            | Self::Reveal
            | Self::Drag(_)
            | Self::Hover
            | Self::Select(_)
            | Self::Close(_)
            | Self::ChooseFile(_) => true,
            Self::Arrange(..) | Self::Launch(_) => false,
        }
    }

    /// The text that it enters.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Type { text, .. } | Self::Set { value: text, .. } => Some(text),
            Self::Text(job) => job.new_text(),
            Self::Click(_)
            | Self::Keys { .. }
            | Self::Menu { .. }
            | Self::Scroll { .. }
            | Self::Reveal
            | Self::Drag(_)
            | Self::Hover
            | Self::Select(_)
            | Self::Arrange(..)
            | Self::Close(_)
            | Self::Launch(_)
            | Self::ChooseFile(_) => None,
        }
    }

    /// Whether it chooses a menu item or presses a button whose name starts with one of these words.
    pub fn is_command(&self, target: Option<&Target>, words: &[&str]) -> bool {
        let name = match (self, target.map(Target::node)) {
            (Self::Menu { path }, _) => path.last().map_or("", String::as_str),
            (Self::Click(_), Some(node)) if matches!(node.role, Role::Button | Role::MenuItem) => {
                &node.name
            }
            _ => "",
        };
        normalize(name)
            .split(' ')
            .next()
            .is_some_and(|first| words.contains(&first))
    }

    /// Such as `click button "Save"`.
    pub fn intent(&self, view: &View, targets: &[Target]) -> String {
        let (verb, _, object) = self.words(view, targets);
        format!("{verb} {object}")
    }

    /// Such as `Clicked button "Save"`.
    pub fn summary(&self, view: &View, targets: &[Target]) -> String {
        let (_, verb, object) = self.words(view, targets);
        format!("{verb} {object}")
    }

    fn words(&self, view: &View, targets: &[Target]) -> (&'static str, &'static str, String) {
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
            Self::Click(ClickOptions { right: true, .. }) => {
                ("right-click", "Right-clicked", name(0))
            }
            Self::Click(ClickOptions { double: true, .. }) => {
                ("double-click", "Double-clicked", name(0))
            }
            Self::Click(_) => ("click", "Clicked", name(0)),
            Self::Type { .. } => ("type", "Typed", format!("into {}", name(0))),
            Self::Set { .. } => ("set", "Set", name(0)),
            Self::Text(job) => (job.verbs().0, job.verbs().1, name(0)),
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
            Self::Hover => ("point", "Pointed", format!("at {}", name(0))),
            Self::Select(_) => {
                const NAMED: usize = 6;
                // In a list, a cell's text says more than its address.
                let name = |item: &Target| match item.node() {
                    cell if cell.role == Role::Cell
                        && !cell.is(States::EDITABLE)
                        && !cell.caption().is_empty() =>
                    {
                        format!("cell {}", quote_start(cell.caption(), 80))
                    }
                    node => title(node),
                };
                let mut names = Vec::from_iter(targets.iter().take(NAMED).map(name));
                names.extend(
                    (targets.len() > NAMED).then(|| format!("and {} more", targets.len() - NAMED)),
                );
                ("select", "Selected", names.join(", "))
            }
            Self::Drag(_) => ("drag", "Dragged", format!("{} to {}", name(0), name(1))),
            Self::Arrange(id, change) => {
                let window = view.location.window(*id);
                let title = quote_start(window.map_or("", |window| &window.title), 200);
                let (verb, past) = match change {
                    Arrange::Focus => ("focus", "Focused"),
                    Arrange::Move(_) => ("move", "Moved"),
                    Arrange::Resize { .. } => ("resize", "Resized"),
                    Arrange::Minimize => ("minimize", "Minimized"),
                    Arrange::Maximize => ("maximize", "Maximized"),
                    Arrange::Close => ("close", "Closed"),
                };
                (verb, past, format!("window {title}"))
            }
            Self::Close(_) => ("close", "Closed", "the window".into()),
            Self::ChooseFile(choice) => ("choose", "Chose", choice.describe()),
            Self::Launch(Launch {
                app,
                resource: Some(resource),
                ..
            }) => {
                let (what, app) = (
                    quote_start(&resource.text, 1000),
                    quote_start(&app.name, 200),
                );
                ("open", "Opened", format!("{what} with {app}"))
            }
            Self::Launch(Launch {
                app,
                is_unknown_program: true,
                ..
            }) => (
                "run",
                "Ran",
                format!("the program {}", quote_start(&app.name, 200)),
            ),
            Self::Launch(Launch { app, .. }) => ("start", "Started", quote_start(&app.name, 200)),
        }
    }
}
