//! Keeps a step from passing through what lies over its target, whichever route it then takes.
//!
//! The app is asked only if the view shows that something could be there.

use std::collections::HashMap;

use deskhand_desktop::{Code, Error, Result};
use deskhand_tree::{Node, Point, Rect, Role, States, outline::mention};

use super::{
    cover::{self, Cover},
    list_edges::over_row,
    points::{free_spot, points_of},
};
use crate::{
    act::{permit::Permit, routes},
    model::{fields::is_tiny, focus::is_page, step::Step, target::Target},
    observe::Observer,
};

/// The least that a notch of the wheel moves in the usual toolkits.
const NOTCH: i32 = 50;
const MAX_NOTCHES: i32 = 3;

/// What keeps a person from doing this step to the target, if anything does.
pub async fn in_the_way(observer: &Observer<'_>, step: &Step, target: &Target) -> Option<Cover> {
    let node = target.node();
    if target.point.is_some() || node.is(States::OCR) || cover::is_in_popup(target) {
        return None;
    }
    if let Some(item) =
        cover::open_menu(target).filter(|_| node.role.is_control() || node.role.is_item())
    {
        return Some(Cover {
            name: format!(
                "the open menu with {} (key Escape closes it)",
                mention(item)
            ),
            bounds: None,
            is_backdrop: true,
        });
    }
    let window = target.view.window_of(&target.path);
    let (dialog, points) = (cover::other_dialog(target), points_of(target));
    if let Some(dialog) = dialog
        && dialog.is(States::MODAL)
        && !cover::may_belong_to_dialog(target, dialog)
    {
        // Pages keep closed dialogs in the tree, and only make them transparent.
        let dialog = Target::of(&target.view, dialog);
        let hit = match dialog.pointer_position() {
            Some(at) => observer.topmost_hit(&target.view, window, at).await,
            None => None,
        };
        if hit.is_some_and(|hit| hit.path.starts_with(&dialog.path)) {
            return Some(Cover {
                name: format!("the modal {}", mention(dialog.node())),
                bounds: None,
                is_backdrop: true,
            });
        }
    }
    let mut others = cover::overlapping(target, *points.first()?);
    others.retain(|other| !(cover::is_inline(other) && cover::is_inline(node)));
    let is_at_edge = over_row(target, points[0]).is_some();
    let is_unseen = is_tiny(node) && !is_at_edge;
    // The keyboard reaches a field under a banner, and a control that is hidden from the eye.
    let needs_pointer = matches!(
        step,
        Step::Click(_) | Step::Drag(_) | Step::Hover | Step::Select(_)
    ) && !is_unseen;
    let may_be_backdrop = others.iter().any(|other| cover::fills_view(target, other));
    let is_clear = others.is_empty() && !is_at_edge;
    if dialog.is_none() && !may_be_backdrop && (is_clear || !needs_pointer) {
        return None;
    }
    let found = free_spot(observer, target, window, &points).await.err()??;
    (found.is_backdrop || !is_unseen).then_some(found)
}

/// Scrolls a row out from under its list's header or scroll bar. Returns whether it has moved.
pub async fn scroll_from_edge(permit: &Permit<'_>, row: &Target) -> Result<bool> {
    match row.pointer_position().and_then(|at| over_row(row, at)) {
        Some(cover) => scroll_clear(permit, row, &cover).await,
        None => Ok(false),
    }
}

/// Turns the wheel to bring a target out from under a sticky header or a banner. Returns whether
/// the target has moved.
pub async fn scroll_clear(permit: &Permit<'_>, target: &Target, cover: &Cover) -> Result<bool> {
    let lineage = target.lineage();
    let area = lineage.iter().rev().skip(1).find(|node| node.scrolls());
    let places = (area.and_then(|it| it.bounds), cover.bounds);
    let (Some(area), Some(over), Some(own)) = (places.0, places.1, target.node().bounds) else {
        return Ok(false);
    };
    // The wheel would take the keyboard from the app that the user works in.
    let is_in_background = !(target.view.location.app.windows.iter()).any(|it| it.active);
    if cover.is_backdrop || is_in_background && cover.is_header(target) {
        return Ok(false);
    }
    let (distance, direction) = match over.center().y < area.center().y {
        true => (over.bottom().saturating_sub(own.y), -1),
        false => (own.bottom().saturating_sub(over.y), 1),
    };
    let Some(point) = wheel_point(target, area, over, own.center().x) else {
        return Ok(false);
    };
    let beside = Target {
        point: Some(point),
        ..target.clone()
    };
    let notches = (distance / NOTCH + 1).clamp(1, MAX_NOTCHES);
    let turn = |down: i32| routes::pointer::turn_wheel(permit, &beside, (0, down));
    match turn(notches * direction).await {
        Err(error) if matches!(error.code, Code::Unsupported | Code::NoPermission) => {
            return Ok(false);
        }
        other => other?,
    }
    if super::await_rest(permit.observer, target).await? != Some(own) {
        return Ok(true);
    }
    // The target is fixed in place, so what did scroll goes back.
    let now = permit.observer.view(&target.view.location).await?;
    let places = HashMap::<_, _>::from_iter(now.root.walk().map(|it| (&it.handle, it.bounds)));
    let is_content = |old: &&Node| {
        old.children.is_empty() && old.bounds.is_some_and(|it| it.intersection(over).is_none())
    };
    let mut contents = cover::scope(target).walk().filter(is_content);
    if contents.any(|old| !old.is(States::HIDDEN) && places.get(&old.handle) != Some(&old.bounds)) {
        turn(-notches * direction).await?;
    }
    Ok(false)
}

/// A point of the scrolling area near the cover, where the wheel changes no control's value.
fn wheel_point(target: &Target, area: Rect, over: Rect, x: i32) -> Option<Point> {
    use Role::*;
    let turned = cover::scope(target).walk().filter(|node| {
        matches!(node.role, Slider | SpinButton | ComboBox | Tab) || node.is(States::MULTILINE)
    });
    let avoided = Vec::from_iter(turned.filter_map(|node| node.bounds).chain([over]));
    let rows = (1..8).map(|eighths| area.y.saturating_add(area.height / 8 * eighths));
    let free = (rows.map(|y| Point { x, y }))
        .filter(|at| area.contains(*at) && !avoided.iter().any(|it| it.contains(*at)));
    free.min_by_key(|at| at.y.abs_diff(over.center().y))
}

/// Explains that a target is missing because a modal dialog has taken the rest of its page out of
/// the tree.
pub fn blame_modal(error: Error, window: &Node) -> Error {
    let mut dialogs = window.walk().filter(|it| is_page(it)).flat_map(Node::walk);
    match dialogs.find(|node| node.role.is_window() && node.is(States::MODAL)) {
        Some(dialog) => Error {
            message: format!(
                "{}\n(the modal {} is open, and may hide the rest; answer or close it first)",
                error.message,
                mention(dialog)
            ),
            ..error
        },
        None => error,
    }
}
