//! The real pointer, which is used only once the target is known to be what it will hit.

use std::time::Duration;

use deskhand_desktop::{Code, Error, Result};
use deskhand_platform::{Action, Button, ErrorKind, Gesture, OpenDrag, WindowHit};
use deskhand_tree::{
    Arrange, Point, Role, States, WindowId, keys::Modifiers, outline::mention, text::quote_start,
};
use tokio::{sync::oneshot, time::Instant};

use super::{click::is_in_background, keyboard::Keyboard};
use crate::{
    act::{
        MAKE_WAY_TIME,
        aim::{
            await_rest, cover, place_now,
            points::{Spot, free_spot, points_of},
        },
        maybe_sent,
        permit::Permit,
    },
    error::from_backend,
    model::{focus::is_in_page, location::describe, sheet::is_range, target::Target},
    observe::{Observer, Wait},
};

/// Toolkits take two clicks as a double click within these limits, or narrower ones.
const DOUBLE_CLICK_TIME: Duration = Duration::from_millis(500);
const DOUBLE_CLICK_DISTANCE: u32 = 8;
/// A GTK button that a key has pressed stays down for 250 ms, and takes every click meanwhile.
const FLASH_TIME: Duration = Duration::from_millis(350);

pub(super) async fn click(
    permit: &Permit<'_>,
    target: &Target,
    button: Button,
    count: u8,
) -> Result<()> {
    click_holding(permit, target, button, count, Modifiers::default()).await
}

pub(super) async fn click_holding(
    permit: &Permit<'_>,
    target: &Target,
    button: Button,
    count: u8,
    held: Modifiers,
) -> Result<()> {
    focus_for(permit, target, held).await?;
    let mut at = clear_way(permit, target).await?;
    if await_clean_click(permit, target, at).await? {
        at = clear_way(permit, target).await?;
    }
    send(
        permit,
        Gesture::Click {
            at,
            button,
            count,
            held,
        },
    )
    .await?;
    permit.recent().click = Some((at, Instant::now()));
    Ok(())
}

/// Gives the target's window the keyboard if modifiers are to be held, since no other hears of them.
async fn focus_for(permit: &Permit<'_>, target: &Target, held: Modifiers) -> Result<()> {
    if held != Modifiers::default() {
        Keyboard::for_window_of(permit, target).await?;
    }
    Ok(())
}

pub(super) async fn rest(permit: &Permit<'_>, target: &Target) -> Result<()> {
    // Many apps show no tool tip in a window that is not active.
    if is_in_background(target) {
        Keyboard::for_window_of(permit, target).await?;
    }
    let at = clear_way(permit, target).await?;
    send(permit, Gesture::Hover { at }).await
}

/// Waits until earlier input cannot spoil a click here, and returns whether it waited.
async fn await_clean_click(permit: &Permit<'_>, target: &Target, at: Point) -> Result<bool> {
    let role = target.node().role;
    // A double click could open a row, while a button takes it as two presses.
    let is_pressed = role == Role::Button || role.is_checkable() || role.is_menu_item();
    let would_join = |(last, when): (Point, Instant)| {
        let distance = last.x.abs_diff(at.x).max(last.y.abs_diff(at.y));
        !is_pressed && distance <= DOUBLE_CLICK_DISTANCE && when.elapsed() < DOUBLE_CLICK_TIME
    };
    let is_flashing = |when: Instant| when.elapsed() < FLASH_TIME && !is_in_page(target);
    let is_early = || {
        let recent = permit.recent();
        recent.click.is_some_and(would_join) || recent.button_key.is_some_and(is_flashing)
    };
    if !is_early() {
        return Ok(false);
    }
    let wait = Wait::polling(permit.observer, DOUBLE_CLICK_TIME);
    wait.until(|| async { Ok(is_early()) }, |early| !early)
        .await?;
    Ok(true)
}

pub(super) async fn drag(
    permit: &Permit<'_>,
    from: &Target,
    to: &Target,
    held: Modifiers,
) -> Result<()> {
    focus_for(permit, from, held).await?;
    if to.node().is(States::HIDDEN) {
        return drag_afar(permit, from, to, held).await;
    }
    let (from, to) = (clear_way(permit, from).await?, clear_way(permit, to).await?);
    send(permit, Gesture::Drag { from, to, held }).await
}

/// Drags to a target that does not show together with the source, and scrolls on the way.
async fn drag_afar(permit: &Permit<'_>, from: &Target, to: &Target, held: Modifiers) -> Result<()> {
    let (observer, start) = (permit.observer, clear_way(permit, from).await?);
    let too_far = || {
        let message = format!(
            "{} does not show together with {}, and cannot be scrolled to during a drag. Make the \
             window larger or zoom out",
            mention(to.node()),
            mention(from.node())
        );
        Error::new(Code::Unsupported, message)
    };
    let ((begun, has_begun), (destination, end)) = (oneshot::channel(), oneshot::channel());
    let scroll_to = async |target: &Target| {
        let place = match permit
            .perform(target.node(), Action::ScrollIntoView)
            .await?
        {
            true => await_rest(observer, target).await?,
            false => None,
        };
        place
            .map(|place| target.moved_to(place))
            .ok_or_else(too_far)
    };
    let steer = async {
        if has_begun.await.is_err() {
            return Ok(());
        }
        match async { clear_way(permit, &scroll_to(to).await?).await }.await {
            Ok(point) => drop(destination.send(point)),
            Err(error) => {
                // The drag ends where it began, so the source must be there again.
                let _ = scroll_to(from).await;
                return Err(maybe_sent(error));
            }
        }
        Ok(())
    };
    observer
        .progress
        .tried(format!("a drag from {start}, scrolling on the way"));
    let (input, deadline) = (permit.input().await?, observer.deadline());
    let drag = input.drag_afar(
        start,
        OpenDrag {
            begun,
            to: end,
            held,
        },
        &deadline,
    );
    let (dragged, steered) = tokio::join!(drag, steer);
    steered?;
    dragged.map_err(|error| match error.kind {
        ErrorKind::Unsupported if !error.sent => too_far(),
        _ => from_backend(error),
    })
}

pub(in crate::act) async fn turn_wheel(
    permit: &Permit<'_>,
    over: &Target,
    (right, down): (i32, i32),
) -> Result<()> {
    let at = clear_way(permit, over).await?;
    send(permit, Gesture::Wheel { at, right, down }).await
}

async fn send(permit: &Permit<'_>, gesture: Gesture) -> Result<()> {
    permit.observer.progress.tried(match gesture {
        Gesture::Click { at, .. } => format!("a click with the pointer at {at}"),
        Gesture::Hover { at } => format!("resting the pointer at {at}"),
        Gesture::Drag { from, to, .. } => format!("a drag from {from} to {to}"),
        Gesture::Wheel { at, .. } => format!("the wheel at {at}"),
    });
    let (input, deadline) = (permit.input().await?, permit.observer.deadline());
    permit
        .observer
        .memory
        .histories
        .note_pointer(gesture.ends().1);
    input
        .pointer(gesture, &deadline)
        .await
        .map_err(from_backend)
}

/// The point at which the pointer meets this target, with nothing over it. It takes the input lock,
/// and raises the window if need be.
async fn clear_way(permit: &Permit<'_>, target: &Target) -> Result<Point> {
    if is_range(target.node()) {
        return Err(Error::invalid(format!(
            "the pointer cannot aim at a range such as {}. Use select on it, and then name one of its cells",
            target.node().cell
        )));
    }
    permit.input().await?;
    let first = find_spot(permit, target).await?;
    if first.as_ref().is_ok_and(|spot| spot.is_confirmed) {
        return first.map(|spot| spot.at);
    }
    // The target may have moved since it was read, as in a panel that slides in. A page says so late.
    let (observer, node) = (permit.observer, target.node());
    let may_be_stale = first.is_err() && is_in_page(target);
    if !may_be_stale && place_now(observer, target).await? == node.bounds {
        return first.map(|spot| spot.at);
    }
    let Some(bounds) = await_rest(observer, target).await? else {
        let message = format!(
            "{} has gone out of view. Nothing was sent; see again",
            mention(node)
        );
        return Err(Error::new(Code::Covered, message));
    };
    let second = find_spot(permit, &target.moved_to(bounds)).await?;
    second.map(|spot| spot.at)
}

/// Finds a free point of the target. The inner error says what of the same app is in the way.
async fn find_spot(permit: &Permit<'_>, target: &Target) -> Result<Result<Spot>> {
    let (node, points) = (target.node(), points_of(target));
    let no_place = || {
        let message = format!(
            "{} has no action for this and no place on the screen. Try keys",
            mention(node)
        );
        Error::new(Code::Unsupported, message)
    };
    let first = *points.first().ok_or_else(no_place)?;
    let window = expose(permit, target, first).await?;
    if target.point.is_some() || node.is(States::OCR) || cover::is_in_popup(target) {
        return Ok(Ok(Spot {
            at: first,
            is_confirmed: true,
        }));
    }
    let spot = free_spot(permit.observer, target, window, &points).await;
    if let Some(other) = spot.as_ref().ok().filter(|spot| spot.at != first) {
        expose(permit, target, other.at).await?;
    }
    Ok(spot.map_err(|cover| cover.map_or_else(no_place, |cover| cover.refusal(target))))
}

/// Sees that the target's window is on top at a point, and raises it if need be. Returns the window
/// that is there, or `None` for a pop-up.
async fn expose(permit: &Permit<'_>, target: &Target, at: Point) -> Result<Option<WindowId>> {
    let location = &target.view.location;
    permit.user.announce(&location.app, true);
    let window = target.view.window_of(&target.path);
    let is_ours = |hit: Option<WindowHit>| {
        hit.is_some_and(|hit| {
            hit.app == location.app.key
                && hit.window.zip(window).is_none_or(|(hit, own)| hit == own)
        })
    };
    let mut hit = permit
        .observer
        .reader
        .window_at(at, &permit.observer.deadline())
        .await?;
    if !is_ours(hit) {
        if let Some(window) = window.or(location.front_window().map(|window| window.id)) {
            permit.arrange(window, Arrange::Focus).await?;
        }
        hit = window_under_bar(permit.observer, at).await?;
    }
    if !is_ours(hit) {
        let apps = permit.observer.running().await?;
        let over = hit.and_then(|hit| apps.iter().find(|app| app.key == hit.app));
        let own = (hit.and_then(|hit| hit.window)).and_then(|id| location.window(id));
        let message = match over.map(describe) {
            _ if let Some(own) = own => format!(
                "the point {at} is under the window {}. Nothing was sent; close or move that one",
                quote_start(&own.title, 100)
            ),
            Some(app) => format!(
                "the point {at} is under a window of {app}. Nothing was sent; move one of the two windows"
            ),
            None => format!(
                "the point {at} is outside the app's windows. Nothing was sent; aim within one, or move the window"
            ),
        };
        return Err(Error::new(Code::Covered, message));
    }
    if permit.observer.policy.asks_in(&location.app)
        && hit
            .and_then(|hit| hit.window)
            .is_some_and(|hit| is_unread(target, hit))
    {
        return Err(Error::new(
            Code::Covered,
            format!(
                "the point {at} is in another of the app's windows. Nothing was sent; name that one with window"
            ),
        ));
    }
    Ok(hit.and_then(|hit| hit.window))
}

/// The window at a point, once the launcher has had time to take its bar away.
pub async fn window_under_bar(observer: &Observer<'_>, point: Point) -> Result<Option<WindowHit>> {
    let look = || async { observer.reader.window_at(point, &observer.deadline()).await };
    let is_clear =
        |hit: &Option<WindowHit>| !hit.is_some_and(|hit| observer.supervisor.is_launcher(hit.app));
    let wait = Wait::polling(observer, MAKE_WAY_TIME).waiting_for("the launcher's bar to go");
    wait.until(look, is_clear).await
}

/// Whether the target's view lacks this window, so that the policy has judged nothing in it.
fn is_unread(target: &Target, window: WindowId) -> bool {
    let view = &target.view;
    let is_read = (0..view.root.children.len()).any(|top| view.window_of(&[top]) == Some(window));
    !is_read && (target.path.is_empty() || view.skipped.contains(&window))
}
