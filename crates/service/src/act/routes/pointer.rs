//! The real pointer, which is used only once the target is known to be what it will hit.

use deskhand_desktop::{Code, Error, Result};
use deskhand_platform::{Button, Gesture, WindowHit};
use deskhand_tree::{
    Arrange, Node, Point, Rect, Role, States, WindowId, outline::mention, risk::cannot_be_undone,
};

use crate::{
    act::{MAKE_WAY_TIME, permit::Permit},
    error::from_backend,
    model::{location::describe, target::Target},
    observe::{Observer, Wait},
};

pub(super) async fn click(
    permit: &Permit<'_>,
    target: &Target,
    button: Button,
    count: u8,
) -> Result<()> {
    let at = clear_way(permit, target).await?;
    send(permit, Gesture::Click { at, button, count }).await
}

pub(super) async fn drag(permit: &Permit<'_>, from: &Target, to: &Target) -> Result<()> {
    let (from, to) = (clear_way(permit, from).await?, clear_way(permit, to).await?);
    send(permit, Gesture::Drag { from, to }).await
}

pub(super) async fn turn_wheel(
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
        Gesture::Drag { from, to } => format!("a drag from {from} to {to}"),
        Gesture::Wheel { at, .. } => format!("the wheel at {at}"),
    });
    let (input, deadline) = (permit.input().await?, permit.observer.deadline());
    let (Gesture::Click { at, .. } | Gesture::Wheel { at, .. } | Gesture::Drag { to: at, .. }) =
        gesture;
    permit.observer.memory.histories.note_pointer(at);
    input
        .pointer(gesture, &deadline)
        .await
        .map_err(from_backend)
}

/// The point at which the pointer meets this target, with nothing over it. It takes the input lock,
/// and raises the window if need be.
async fn clear_way(permit: &Permit<'_>, target: &Target) -> Result<Point> {
    let (location, node) = (&target.view.location, target.node());
    permit.input().await?;
    let at = own_point(target).ok_or_else(|| {
        Error::new(
            Code::Unsupported,
            format!(
                "{} has no action for this and no place on the screen. Try keys",
                mention(node)
            ),
        )
    })?;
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
        let message = match over.map(describe) {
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
    if target.point.is_none() && !node.is(States::OCR) {
        check_uncovered(permit, target, at).await?;
    }
    Ok(at)
}

/// Refuses where the app says that another of its controls or dialogs is at the point.
async fn check_uncovered(permit: &Permit<'_>, target: &Target, at: Point) -> Result<()> {
    let hit = permit.observer.resolve_point(&target.view, at).await;
    let shared = hit
        .path
        .iter()
        .zip(&target.path)
        .take_while(|(a, b)| a == b)
        .count();
    let lineage = hit.lineage();
    let is_other = |node: &&&Node| {
        node.role.is_control() || matches!(node.role, Role::Dialog | Role::AlertDialog)
    };
    let in_popup = target
        .lineage()
        .iter()
        .any(|node| node.role.is_menu_item() || matches!(node.role, Role::Menu | Role::Option));
    // By handle, since an option that was read by itself is in the view twice.
    let is_hit = lineage
        .iter()
        .any(|node| node.handle == target.node().handle);
    match lineage.iter().skip(shared + 1).find(is_other) {
        Some(other) if !is_hit && !in_popup => Err(Error::new(
            Code::Covered,
            format!(
                "{} is under {}. Nothing was sent",
                mention(target.node()),
                mention(other)
            ),
        )),
        _ => Ok(()),
    }
}

/// The window at a point, once the launcher has had time to take its bar away.
pub async fn window_under_bar(observer: &Observer<'_>, point: Point) -> Result<Option<WindowHit>> {
    let look = || async { observer.reader.window_at(point, &observer.deadline()).await };
    let is_clear =
        |hit: &Option<WindowHit>| !hit.is_some_and(|hit| observer.supervisor.is_launcher(hit.app));
    let wait = Wait::polling(observer, MAKE_WAY_TIME).waiting_for("the launcher's bar to go");
    wait.until(look, is_clear).await
}

/// A point of the target that is on none of its own controls. The middle of a row can be one of its
/// buttons, and that of an open tree item one of its items.
fn own_point(target: &Target) -> Option<Point> {
    const INSET: i32 = 8;
    let (middle, node) = (target.pointer_position()?, target.node());
    if target.point.is_some() || !node.role.is_item() || node.role == Role::Cell {
        return Some(middle);
    }
    let holds_items = |part: &Node| part.walk().any(|it| it.role == Role::TreeItem);
    // The policy has judged only what lies in the middle.
    let acts = |part: &Node| part.role.is_control() || cannot_be_undone(part, &[]);
    let inner: Vec<Rect> = (node.walk().skip(1))
        .filter(|part| (acts(part) || holds_items(part)) && !part.is(States::HIDDEN))
        .filter_map(|part| part.bounds)
        .collect();
    let own = target.visible_bounds()?;
    let columns = [4, 2, 6, 1, 7].map(|eighths| own.x.saturating_add(own.width / 8 * eighths));
    let others = [middle.y, own.y.saturating_add(INSET)]
        .into_iter()
        .flat_map(|y| columns.map(|x| Point { x, y }));
    let is_free = |at: &Point| own.contains(*at) && !inner.iter().any(|it| it.contains(*at));
    std::iter::once(middle)
        .chain(others)
        .find(is_free)
        .or(Some(middle))
}

/// Whether the target's view lacks this window, so that the policy has judged nothing in it.
fn is_unread(target: &Target, window: WindowId) -> bool {
    let view = &target.view;
    let is_read = (0..view.root.children.len()).any(|top| view.window_of(&[top]) == Some(window));
    !is_read && (target.path.is_empty() || view.skipped.contains(&window))
}
