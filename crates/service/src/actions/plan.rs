//! An operation's arguments, parsed into a step and what it aims at.

use deskhand_desktop::{
    Error, Operation, Result,
    operation::{Direction, Pair},
};
use deskhand_tree::{Point, Selector};

use super::{Manner, Step, text};
use crate::{apps::Hints, policy::SecretUse, resolve::Target};

const MAX_CHORDS: usize = 200;
const MAX_PAGES: f64 = 50.0;

/// An operation with its arguments parsed.
pub(crate) struct Plan<'a> {
    pub step: Step,
    pub aims: Vec<Aim>,
    place: Hints<'a>,
}

#[derive(Clone)]
pub(crate) enum Aim {
    Element(Selector),
    Point(Point),
    /// What has the keyboard, or else the window.
    Focus,
    Found(Target),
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
                    secret: set.secret.as_deref().map(SecretUse::named),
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

/// It has a ref or a point, which says what app it is about.
pub(crate) fn names_its_app(operation: &Operation) -> bool {
    let looks_at_ref = looked_for(operation)
        .and_then(|text| text.parse::<Selector>().ok()?.anchor())
        .is_some();
    looks_at_ref
        || Plan::of(operation)
            .is_ok_and(|plan| plan.hints().reference.is_some() || plan.hints().point.is_some())
}
