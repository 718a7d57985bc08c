//! The actions: what each operation aims at, and the routes by which it is sent.
//!
//! A route that is `Unsupported` has done nothing, so the next one is tried. Any other failure is
//! final.

mod choice;
mod click;
mod hands;
mod menu;
mod scroll;
mod seek;
mod set;
mod text;
mod window;

use std::sync::Arc;

use deskhand_platform::{Action, ErrorKind, Gesture, WindowId, keys::Chord};
use deskhand_tree::{Node, Point, Selector, outline::title, text::quote_start};

pub(super) use click::Manner;
pub(super) use hands::MAKE_WAY_TIME;
pub(super) use menu::items as menu_items;
pub(super) use text::{goes_as_keys, is_field};

use super::{apps::Hints, call::Call, checks::Needs, resolve::Target, settle::Expect, view::View};
use crate::{
    Error, Operation, Result,
    operation::{Direction, Pair},
};

const MAX_CHORDS: usize = 200;
const MAX_PAGES: f64 = 50.0;

/// An operation with its arguments parsed.
pub(super) struct Plan<'a> {
    pub step: Step,
    pub aims: Vec<Aim>,
    place: Hints<'a>,
}

#[derive(Clone)]
pub(super) enum Aim {
    Element(Selector),
    Point(Point),
    /// What has the keyboard, or else the window.
    Focus,
    Found(Target),
}

#[derive(Clone)]
pub(super) enum Step {
    Click(Manner),
    Type {
        text: String,
        keys: bool,
    },
    /// With `secret`, the value is filled in from the keyring before the step is taken.
    Set {
        value: String,
        secret: Option<String>,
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

impl<'a> Plan<'a> {
    pub fn new(step: Step, aims: Vec<Aim>) -> Self {
        Self {
            step,
            aims,
            place: Hints::default(),
        }
    }

    pub fn of(operation: &'a Operation) -> Result<Self> {
        let element = |text: &str| Ok::<_, Error>(Aim::Element(text.parse()?));
        let element_or_point = |text: &str| {
            text.parse::<Pair>()
                .map_or_else(|_| element(text), |pair| Ok(Aim::Point(pair.into())))
        };
        let (step, aims, place) = match operation {
            Operation::Click(click) => {
                let aim = match (&click.target, click.at) {
                    (Some(target), None) => element(target)?,
                    (None, Some(point)) => Aim::Point(point.into()),
                    _ => {
                        return Err(Error::invalid(
                            "click takes either a target or a point with at",
                        ));
                    }
                };
                let manner = Manner {
                    right: click.right,
                    double: click.double,
                    pointer: click.pointer || click.at.is_some(),
                };
                (
                    Step::Click(manner),
                    vec![aim],
                    Hints::new(&click.app, &click.window),
                )
            }
            Operation::Type(typing) => {
                let aim = typing.into.as_deref().map_or(Ok(Aim::Focus), element)?;
                let step = Step::Type {
                    text: text::checked(&typing.text)?,
                    keys: typing.keys,
                };
                (step, vec![aim], Hints::new(&typing.app, &typing.window))
            }
            Operation::Set(set) if set.value.is_some() == set.secret.is_some() => {
                return Err(Error::invalid(
                    "set takes either a value or the name of a secret",
                ));
            }
            Operation::Set(set) => {
                let step = Step::Set {
                    value: text::checked(set.value.as_deref().unwrap_or_default())?,
                    secret: set.secret.clone(),
                };
                (
                    step,
                    vec![element(&set.target)?],
                    Hints::new(&set.app, &set.window),
                )
            }
            Operation::Key(key) => {
                if !(1..=MAX_CHORDS).contains(&key.chords.len()) {
                    return Err(Error::invalid(format!(
                        "key takes 1 to {MAX_CHORDS} chords; for text, use type"
                    )));
                }
                let chords = key
                    .chords
                    .iter()
                    .map(|chord| chord.parse().map_err(Error::invalid))
                    .collect::<Result<_>>()?;
                (
                    Step::Keys {
                        chords,
                        more: false,
                    },
                    vec![Aim::Focus],
                    Hints::new(&key.app, &key.window),
                )
            }
            Operation::Scroll(scroll) => {
                let pages = scroll.pages.unwrap_or(1.0);
                let (step, aims) = match (&scroll.to, scroll.direction) {
                    (Some(to), None) => (Step::Reveal, vec![element(to)?]),
                    (Some(_), Some(_)) => {
                        return Err(Error::invalid(
                            "scroll takes either a direction or a target with to",
                        ));
                    }
                    _ if !(pages > 0.0 && pages <= MAX_PAGES) => {
                        return Err(Error::invalid(format!(
                            "pages is more than 0 and at most {MAX_PAGES}; the direction says which way"
                        )));
                    }
                    (None, direction) => (
                        Step::Scroll {
                            direction: direction.unwrap_or(Direction::Down),
                            pages,
                        },
                        scroll
                            .target
                            .as_deref()
                            .map(element_or_point)
                            .into_iter()
                            .collect::<Result<_>>()?,
                    ),
                };
                (step, aims, Hints::new(&scroll.app, &scroll.window))
            }
            Operation::Drag(drag) => (
                Step::Drag,
                vec![element_or_point(&drag.from)?, element_or_point(&drag.to)?],
                Hints::new(&drag.app, &drag.window),
            ),
            _ => (Step::Reveal, Vec::new(), Hints::default()),
        };
        Ok(Self { step, aims, place })
    }

    pub fn hints(&self) -> Hints<'a> {
        let reference = self.aims.iter().find_map(|aim| match aim {
            Aim::Element(selector) => selector.anchor(),
            _ => None,
        });
        let point = match self.aims.first() {
            Some(Aim::Point(point)) => Some(*point),
            _ => None,
        };
        Hints {
            reference,
            point,
            ..self.place
        }
    }
}

/// The selector of an operation that only looks.
fn looked_for(operation: &Operation) -> Option<&String> {
    match operation {
        Operation::See(see) => see.under.as_ref(),
        Operation::Find(find) => Some(&find.selector),
        Operation::Read(read) => Some(&read.target),
        Operation::Wait(wait) => Some(&wait.selector),
        _ => None,
    }
}

/// Finds what is wrong with an operation's arguments, without touching any app.
pub(super) fn validate(operation: &Operation) -> Result<()> {
    looked_for(operation)
        .map(|text| text.parse::<Selector>())
        .transpose()?;
    Plan::of(operation).map(drop)
}

/// It has a ref or a point, which says what app it is about.
pub(super) fn names_its_app(operation: &Operation) -> bool {
    let looks_at_ref = looked_for(operation)
        .and_then(|text| text.parse::<Selector>().ok()?.anchor())
        .is_some();
    looks_at_ref
        || Plan::of(operation)
            .is_ok_and(|plan| plan.hints().reference.is_some() || plan.hints().point.is_some())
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
            .is_some_and(|target| target.node().is(deskhand_tree::States::PASSWORD));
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

impl Call {
    pub(super) async fn send(
        &self,
        step: &Step,
        view: &Arc<View>,
        targets: &[Target],
    ) -> Result<Expect> {
        self.deadline().check()?;
        if let (Some(text), [target]) = (step.text(), targets)
            && target.node().is(deskhand_tree::States::PASSWORD)
        {
            self.service
                .memory
                .lock()
                .app(view.place.app.pid)
                .passwords
                .add(text);
        }
        match (step, targets) {
            (Step::Click(manner), [target]) => self.click(target, *manner).await,
            (Step::Type { text, keys }, [target]) => self.type_into(target, text, *keys).await,
            (Step::Set { value, secret }, [target]) => {
                self.set(target, value, secret.is_some()).await
            }
            (Step::Keys { chords, more }, _) => {
                self.hands(&view.place)
                    .await?
                    .window(None)
                    .await?
                    .press(chords)
                    .await?;
                Ok(if *more {
                    Expect::Little
                } else {
                    Expect::Anything
                })
            }
            (Step::Menu { path }, _) => self.choose(view, path, targets.first()).await,
            (Step::Scroll { direction, pages }, _) => {
                self.scroll(view, targets.first(), *direction, *pages).await
            }
            (Step::Reveal, [target]) => self.reveal(target).await,
            (Step::Drag, [from, to]) => {
                let hands = self.hands(&view.place).await?;
                let gesture = Gesture::Drag {
                    from: hands.clear_way(from).await?,
                    to: hands.clear_way(to).await?,
                };
                hands.point(gesture).await.map(|()| Expect::Movement)
            }
            (Step::Close(window), _) => self.close(*window).await,
            _ => Err(Error::new(
                crate::Code::NotFound,
                "the app has no window to act in. Open one first",
            )),
        }
    }

    /// Sends an accessibility action. False if the element has no such action, and nothing was sent.
    async fn perform(&self, node: &Node, action: Action) -> Result<bool> {
        if node.is(deskhand_tree::States::OCR) {
            return Ok(false);
        }
        match self
            .backend()
            .accessibility
            .perform(&node.handle, &action, &self.deadline())
            .await
        {
            Ok(()) => Ok(true),
            Err(error) if error.kind == ErrorKind::Unsupported && !error.sent => Ok(false),
            Err(error) => Err(error.into()),
        }
    }
}
