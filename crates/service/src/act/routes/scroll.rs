//! Scrolls by pages, and brings a target into view.

use std::{sync::Arc, time::Duration};

use deskhand_desktop::{Code, Error, Result, operation::Direction};
use deskhand_platform::Action;
use deskhand_tree::{
    Node, Rect, Role, States,
    keys::{Chord, Key},
    outline::mention,
};

use super::{keyboard::Keyboard, pointer, seek::refilled};
use crate::{
    act::{permit::Permit, settle::Expect},
    model::{
        target::Target,
        view::{ALONE, View},
    },
};
use viewport::Viewport;

mod viewport;

/// The most that a notch of the wheel moves in the usual toolkits, so a page never skips anything.
const NOTCH: f64 = 120.0;
const SCROLL_TIME: Duration = Duration::from_secs(1);
/// How long a virtual list is given to replace its items after a short scroll.
const REFILL_TIME: Duration = Duration::from_millis(300);
/// A list that is still gliding moves within this time.
const STILL_TIME: Duration = Duration::from_millis(60);
const MAX_GLIDES: usize = 200;
const MAX_TURNS: usize = 30;
const MAX_NOTCHES: i32 = 200;

pub(super) async fn scroll(
    permit: &Permit<'_>,
    view: &Arc<View>,
    within: Option<&Target>,
    direction: Direction,
    pages: f64,
) -> Result<Expect> {
    let viewport = within
        .map(Viewport::around)
        .or_else(|| Viewport::main(view));
    let Viewport { target, area: page } =
        viewport.ok_or_else(|| Error::new(Code::NotFound, "the app has no window to scroll"))?;
    let notches = |extent: i32| ((f64::from(extent) * pages / NOTCH) as i32).max(1);
    let turn = match direction {
        Direction::Up => (0, -notches(page.height)),
        Direction::Down => (0, notches(page.height)),
        Direction::Left => (-notches(page.width), 0),
        Direction::Right => (notches(page.width), 0),
    };
    // The wheel finds a scroll box that no tree marks, but would change a slider or a drop-down.
    let is_plain = |it: &Target| !it.node().role.is_control() && !it.node().is(States::HIDDEN);
    let is_inner = |it: &&Target| it.point.is_some() || it.path != target.path && is_plain(it);
    pointer::turn_wheel(permit, within.filter(is_inner).unwrap_or(&target), turn).await?;
    Ok(Expect::Movement)
}

/// Scrolls until the target shows: by the app's own action, else by the wheel.
pub(in crate::act) async fn reveal(permit: &Permit<'_>, target: &Target) -> Result<Expect> {
    let (node, location) = (target.node(), &target.view.location);
    if !node.is(States::HIDDEN) {
        return Ok(Expect::Nothing);
    }
    permit.user.announce(&location.app, false);
    let list = (target.lineage().into_iter()).rfind(|above| above.is_virtual());
    if permit.perform(node, Action::ScrollIntoView).await? {
        // A virtual list may give the target's element to another item, or make a new one.
        if let Some(list) = list {
            let now = refilled(permit, location, list, REFILL_TIME).await?;
            let is_target = |it: &Node| (it.reference, &it.name) == (node.reference, &node.name);
            if !now.walk().any(is_target) {
                return Ok(Expect::Movement);
            }
        }
        if !moved(permit, target, None).await?.is(States::HIDDEN) {
            return Ok(Expect::Movement);
        }
    }
    // A spreadsheet's cursor goes anywhere, and the view follows it at the next arrow key.
    if node.role == Role::Cell && node.is(States::EDITABLE) {
        let keyboard =
            Keyboard::for_window(permit, location, target.view.window_of(&target.path)).await?;
        if permit.perform(node, Action::Focus).await? {
            keyboard
                .press(&[Key::Down, Key::Up].map(Chord::plain))
                .await?;
            if !moved(permit, target, None).await?.is(States::HIDDEN) {
                return Ok(Expect::Movement);
            }
        }
        return Err(not_showing(node));
    }
    let Viewport {
        target: area,
        area: frame,
    } = Viewport::around(target);
    if frame.is_empty() || area.node().is(States::HIDDEN) {
        return Err(not_showing(node));
    }
    let mut bounds = permit
        .observer
        .probe(location, &node.handle, ALONE)
        .await?
        .bounds;
    let mut notch = NOTCH;
    for _ in 0..MAX_TURNS {
        let Some((right, down)) = bounds.and_then(|at| notches_towards(frame, at, notch)) else {
            break;
        };
        pointer::turn_wheel(permit, &area, (right, down)).await?;
        let now = at_rest(permit, target, moved(permit, target, bounds).await?).await?;
        if !now.is(States::HIDDEN) {
            return Ok(Expect::Movement);
        }
        // The end of the range can cut a turn short, so the guess only halves each time.
        if let Some((was, is)) = bounds.zip(now.bounds).filter(|_| down != 0) {
            let seen = f64::from(was.y.abs_diff(is.y)) / f64::from(down.abs());
            notch = seen.max(notch / 2.0).max(1.0);
        }
        bounds = now.bounds.filter(|&now| Some(now) != bounds);
    }
    Err(not_showing(node))
}

/// The target once it shows or has left the place `from`, or when time is up.
async fn moved(permit: &Permit<'_>, target: &Target, from: Option<Rect>) -> Result<Node> {
    let has_moved = |now: &Node| !now.is(States::HIDDEN) || from.is_some() && now.bounds != from;
    let (location, node) = (&target.view.location, target.node());
    permit
        .observer
        .watch(location, node, ALONE, SCROLL_TIME, &has_moved)
        .await
}

/// The target once a smooth scroll has ended.
async fn at_rest(permit: &Permit<'_>, target: &Target, mut last: Node) -> Result<Node> {
    let (location, node) = (&target.view.location, target.node());
    for _ in 0..MAX_GLIDES {
        let has_moved = |now: &Node| now.bounds != last.bounds;
        let now = (permit.observer).watch(location, node, ALONE, STILL_TIME, &has_moved);
        let now = now.await?;
        if !has_moved(&now) {
            return Ok(now);
        }
        last = now;
    }
    Ok(last)
}

/// `None` where scrolling cannot help: it has no place, or is hidden right where it is.
fn notches_towards(frame: Rect, bounds: Rect, notch: f64) -> Option<(i32, i32)> {
    if bounds.is_empty() || bounds.intersection(frame).is_some() {
        return None;
    }
    let notches = |start: i32, end: i32, at: i32| {
        let beyond = if at < start {
            at.saturating_sub(start)
        } else {
            at.saturating_sub(end).max(0)
        };
        ((f64::from(beyond) / notch) as i32 + beyond.signum()).clamp(-MAX_NOTCHES, MAX_NOTCHES)
    };
    let at = bounds.center();
    Some((
        notches(frame.x, frame.right(), at.x),
        notches(frame.y, frame.bottom(), at.y),
    ))
}

pub fn not_showing(node: &Node) -> Error {
    let advice = match node.cell.is_empty() {
        true => "Open the tab, menu or panel that holds it",
        false => {
            "Its row or column may be hidden or filtered out: show that, or start at a cell that shows"
        }
    };
    let message = format!(
        "{} is not showing, and scrolling does not bring it up. {advice}",
        mention(node)
    );
    Error::new(Code::NotFound, message)
}
