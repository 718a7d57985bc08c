//! Sets a spin button, a slider or a scroll bar.

use std::time::Duration;

use deskhand_desktop::{Code, Error, Outcome, Result};
use deskhand_platform::{Action, Button};
use deskhand_tree::{
    Node, Point, Range, Rect, Role,
    keys::{Chord, Key},
    outline::mention,
};

use super::{
    commit::Visit,
    keyboard::Keyboard,
    pointer,
    replace::{overwrite_whole, replace_text},
};
use crate::{
    act::{
        maybe_sent,
        permit::Permit,
        settle::{Expect, holds},
    },
    model::{focus::is_page, target::Target, view::ALONE},
};

/// How long a page's slider may take to follow an arrow key.
const PAGE_NUDGE_TIME: Duration = Duration::from_secs(6);
/// How long a toolkit's own slider may take. One at the end of its track does not move at all.
const NUDGE_TIME: Duration = Duration::from_secs(1);
const MAX_STEPS: f64 = 500.0;
/// Two nudges find the direction, one the size of a step near an end, and one arrives.
const MAX_NUDGES: usize = 4;
/// How far inside its ends a slider's track begins.
const TRACK_INSET: i32 = 5;

pub(super) async fn set_number(
    permit: &Permit<'_>,
    target: &Target,
    value: &str,
) -> Result<Expect> {
    let mut node = target.node().clone();
    if node.role == Role::ScrollBar {
        // A view leaves a scroll bar's number out.
        node = (permit
            .observer
            .probe(&target.view.location, &node.handle, ALONE))
        .await?;
    }
    let Some(number) = number_in(value) else {
        return match node.role {
            Role::SpinButton => replace_text(permit, target, value).await,
            _ => Err(Error::invalid(format!("{} takes a number", mention(&node)))),
        };
    };
    if let Some(Range { min, max }) = node.range.filter(|it| it.min < it.max)
        && !(min..=max).contains(&number)
    {
        let message = format!("{} takes a number from {min} to {max}", mention(&node));
        return Err(Error::invalid(message));
    }
    if holds(&node, value) {
        return Ok(Expect::Nothing);
    }
    if node.role == Role::SpinButton {
        return spin_to(permit, target, number, value).await;
    }
    if !permit.perform(&node, Action::SetNumber(number)).await? {
        return Slider::of(permit, target, &node)?.set(number).await;
    }
    Ok(match node.role {
        Role::ScrollBar => Expect::Movement,
        _ => Expect::Value(node.reference, value.into()),
    })
}

async fn spin_to(permit: &Permit<'_>, target: &Target, number: f64, value: &str) -> Result<Expect> {
    let node = target.node();
    let visit = Visit::begin(permit, target).await?;
    if !permit.perform(node, Action::SetNumber(number)).await? {
        return overwrite_whole(&visit, value).await;
    }
    visit.commit(true).await?;
    // One that shows a unit does not read back as the bare number.
    Ok(match number_in(&node.value) {
        None if !node.value.is_empty() => Expect::Anything,
        _ => Expect::Value(node.reference, value.into()),
    })
}

/// A slider or a scroll bar whose app must hear that the user has moved it. Its handle is put one
/// step short of the goal, and a key or the wheel takes the last step.
struct Slider<'a> {
    permit: &'a Permit<'a>,
    target: &'a Target,
    range: Option<Range>,
    at: f64,
    /// A page has built it, so it follows only the arrow keys.
    is_in_page: bool,
    /// Whether a nudge goes right or down, and not left or up.
    onward: bool,
    /// Whether the number grows to the right or downwards, once a nudge has shown that.
    grows_onward: Option<bool>,
}

impl<'a> Slider<'a> {
    /// `now` is the target with its number.
    fn of(permit: &'a Permit<'a>, target: &'a Target, now: &Node) -> Result<Self> {
        Ok(Self {
            permit,
            target,
            range: now.range,
            at: number_in(&now.value).ok_or_else(|| stuck(now))?,
            is_in_page: target.lineage().into_iter().any(is_page),
            onward: true,
            grows_onward: None,
        })
    }

    async fn set(mut self, wanted: f64) -> Result<Expect> {
        let (node, start) = (self.target.node(), self.at);
        let visit = Visit::without_focus(self.permit, self.target).await?;
        let is_upright = node.role == Role::Slider && self.is_vertical();
        self.onward = (wanted > start) != is_upright;
        match self.nudge_to(wanted).await {
            Ok(()) if self.grows_onward.is_some() => {
                self.release(wanted).await.map_err(maybe_sent)?
            }
            // It takes neither keys nor the wheel, or the desktop has none to send.
            Ok(()) => drop(self.put(wanted).await?),
            Err(error) if (error.code, error.outcome) == (Code::Unsupported, Outcome::NotSent) => {
                if !self.put(wanted).await? {
                    return Err(error);
                }
            }
            Err(error) => return Err(error),
        }
        if !self.is_in_page {
            visit.end().await.map_err(maybe_sent)?;
        }
        if self.at == start {
            let message = format!("{} did not take the value. Drag it", mention(node));
            return Err(Error::failed(message).with_outcome(Outcome::NoChange));
        }
        Ok(Expect::Checked {
            changed: true,
            met: self.is_at(wanted),
        })
    }

    async fn nudge_to(&mut self, wanted: f64) -> Result<()> {
        let mut step = self.nudge().await?;
        let the_rest = async {
            for _ in 1..MAX_NUDGES {
                let is_inside = |number| {
                    self.range
                        .is_none_or(|it| (it.min..=it.max).contains(&number))
                };
                if step != 0.0 && self.is_at(wanted) {
                    break;
                }
                if step == 0.0 || !is_inside(wanted - step) {
                    (self.onward, step) = (!self.onward, -step);
                }
                if step != 0.0 && !self.put(wanted - step).await? {
                    return self.walk_to(wanted, step).await;
                }
                step = self.nudge().await?;
            }
            Ok(())
        };
        the_rest.await.map_err(maybe_sent)
    }

    /// Goes all the way by nudges, each of which now adds `step`.
    async fn walk_to(&mut self, wanted: f64, step: f64) -> Result<()> {
        let count = ((wanted - self.at) / step).round();
        if count.abs() > MAX_STEPS {
            return Err(stuck(self.target.node()));
        }
        let goal = self.at + count * step;
        self.onward ^= count < 0.0;
        self.send_nudges(count.abs() as u16).await?;
        self.await_number(|now| (now - goal).abs() < step.abs() / 2.0)
            .await
    }

    /// Takes one step, and says how far that went.
    async fn nudge(&mut self) -> Result<f64> {
        let from = self.at;
        self.send_nudges(1).await?;
        self.await_number(|now| now != from)
            .await
            .map_err(maybe_sent)?;
        if self.at != from {
            self.grows_onward = Some((self.at > from) == self.onward);
        }
        Ok(self.at - from)
    }

    /// Presses an arrow key, or turns the wheel over one that takes no focus.
    async fn send_nudges(&self, count: u16) -> Result<()> {
        let (permit, target, is_vertical) = (self.permit, self.target, self.is_vertical());
        match Keyboard::for_element(permit, target).await {
            Err(error) if error.code == Code::Unsupported && !self.is_in_page => {
                let notches = i32::from(count) * if self.onward { 1 } else { -1 };
                let turn = match target.node().role {
                    _ if is_vertical => (0, notches),
                    Role::ScrollBar => (notches, 0),
                    // Not every slider knows of a sideways wheel.
                    _ => (0, -notches),
                };
                pointer::turn_wheel(permit, target, turn).await
            }
            keyboard => {
                let keys = if is_vertical {
                    [Key::Up, Key::Down]
                } else {
                    [Key::Left, Key::Right]
                };
                let arrow = Chord::plain(keys[usize::from(self.onward)]);
                keyboard?.press(&vec![arrow; count.into()]).await
            }
        }
    }

    /// Presses the handle and lets it go, for an app that waits for the end of a drag.
    async fn release(&mut self, wanted: f64) -> Result<()> {
        let handle = Target {
            point: self.handle(),
            ..self.target.clone()
        };
        if handle.point.is_none() || self.is_in_page || !self.is_at(wanted) {
            return Ok(());
        }
        match pointer::click(self.permit, &handle, Button::Left, 1).await {
            Err(error) if error.outcome == Outcome::NotSent => return Ok(()),
            clicked => clicked?,
        }
        self.await_number(|_| true).await?;
        // Some handles jump to the pointer.
        match self.is_at(wanted) {
            true => Ok(()),
            false => self.nudge_to(wanted).await,
        }
    }

    /// Finds a point on the handle. Whatever its length, the handle covers the point that divides
    /// the track as the number divides the range.
    fn handle(&self) -> Option<Point> {
        let node = self.target.node();
        let bounds = node
            .bounds
            .filter(|&all| self.target.visible_bounds() == Some(all))?;
        let Rect {
            x,
            y,
            width,
            height,
        } = bounds;
        let share = self
            .range
            .map(|Range { min, max }| (self.at - min) / (max - min))?;
        let share = if self.grows_onward? {
            share
        } else {
            1.0 - share
        };
        // A scroll bar can have a square arrow at each end.
        let inset = TRACK_INSET
            + if node.role == Role::ScrollBar {
                width.min(height)
            } else {
                0
            };
        let track = f64::from(width.max(height)) - 2.0 * f64::from(inset);
        let along = inset.saturating_add((track * share) as i32);
        (track > 0.0).then(|| match self.is_vertical() {
            true => Point {
                y: y.saturating_add(along),
                ..bounds.center()
            },
            false => Point {
                x: x.saturating_add(along),
                ..bounds.center()
            },
        })
    }

    /// Moves the handle without a user's signals. False if it cannot be moved so.
    async fn put(&mut self, number: f64) -> Result<bool> {
        let action = Action::SetNumberSilently(number);
        let moved = self.permit.perform(self.target.node(), action).await?;
        // A page takes it a moment later, which must not be mistaken for the next nudge's effect.
        let (from, is_due) = (self.at, moved && !self.is_at(number));
        self.await_number(|now| !is_due || now != from).await?;
        Ok(moved)
    }

    /// Reads its number, until that is as wanted or time is up.
    async fn await_number(&mut self, is_wanted: impl Fn(f64) -> bool + Sync) -> Result<()> {
        let (location, node) = (&self.target.view.location, self.target.node());
        let limit = if self.is_in_page {
            PAGE_NUDGE_TIME
        } else {
            NUDGE_TIME
        };
        let holds = |now: &Node| number_in(&now.value).is_none_or(&is_wanted);
        let now = (self.permit.observer)
            .watch(location, node, ALONE, limit, &holds)
            .await?;
        self.at = number_in(&now.value).unwrap_or(self.at);
        Ok(())
    }

    /// Fractions are read with the precision of an `f32`.
    fn is_at(&self, wanted: f64) -> bool {
        (self.at - wanted).abs() <= (1e-6 * wanted.abs()).clamp(1e-7, 0.1)
    }

    /// A page gives the bounds of the handle alone, which tell nothing.
    fn is_vertical(&self) -> bool {
        let bounds = self.target.node().bounds;
        !self.is_in_page && bounds.is_some_and(|bounds| bounds.height > bounds.width)
    }
}

fn stuck(node: &Node) -> Error {
    let message = format!("arrow keys do not take {} there. Drag it", mention(node));
    Error::new(Code::Unsupported, message)
}

fn number_in(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|it: &f64| it.is_finite())
}
