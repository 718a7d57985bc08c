//! Finds a point at which the pointer meets a target.

use deskhand_tree::{Node, Point, Rect, Role, States, WindowId, risk::cannot_be_undone};

use super::{
    cover::{Cover, Verdict, other_dialog, overlapping, verdict},
    list_edges::over_row,
};
use crate::{
    model::{focus::is_in_page, target::Target},
    observe::Observer,
};

/// How far inside its edge a target is hit, which clears a border and a round corner.
const INSET: i32 = 8;
const TALL_HEADER: i32 = 36;

/// A point of a target at which nothing is known to be over it.
pub struct Spot {
    pub at: Point,
    /// The app has named the target as what is there.
    pub is_confirmed: bool,
}

/// Tries the target's points until one is free. `window` is the one to search, if that is known.
pub async fn free_spot(
    observer: &Observer<'_>,
    target: &Target,
    window: Option<WindowId>,
    points: &[Point],
) -> Result<Spot, Option<Cover>> {
    let mut covers: Vec<Cover> = Vec::new();
    for &at in points {
        let is_over = |cover: &Cover| cover.bounds.is_some_and(|bounds| bounds.contains(at));
        if covers.iter().any(is_over) {
            continue;
        }
        let is_contested = !overlapping(target, at).is_empty();
        let is_confirmed = match test(observer, target, window, at, is_contested).await {
            Verdict::Hit => true,
            // The policy has judged what overlaps the first point alone.
            Verdict::Unknown if covers.is_empty() || !is_contested => false,
            Verdict::Unknown => continue,
            Verdict::Covered(cover) => {
                covers.push(cover);
                continue;
            }
        };
        return Ok(Spot { at, is_confirmed });
    }
    Err(covers.into_iter().next())
}

/// Asks the app what is at a point. A quick answer will do if nothing speaks against it.
async fn test(
    observer: &Observer<'_>,
    target: &Target,
    window: Option<WindowId>,
    at: Point,
    is_contested: bool,
) -> Verdict {
    if let Some(cover) = over_row(target, at) {
        return Verdict::Covered(cover);
    }
    if !is_contested && other_dialog(target).is_none() {
        match verdict(target, observer.quick_hit(&target.view, at).await.as_ref()) {
            Verdict::Hit => return Verdict::Hit,
            Verdict::Unknown if !is_in_page(target) => return Verdict::Unknown,
            _ => {}
        }
    }
    let hit = observer.topmost_hit(&target.view, window, at).await;
    verdict(target, hit.as_ref())
}

/// The points to try, best first: the middle, then the sides and the corners. None is on one of the
/// target's own controls, unless that is the middle of something that is no row. The middle of a row
/// can be one of its buttons, and that of an open tree item one of its items.
pub fn points_of(target: &Target) -> Vec<Point> {
    let Some(middle) = target.pointer_position() else {
        return Vec::new();
    };
    let Some(own) = target.visible_bounds().filter(|_| target.point.is_none()) else {
        return vec![middle];
    };
    let node = target.node();
    let holds_items = |part: &Node| part.walk().any(|it| it.role == Role::TreeItem);
    // The policy has judged only what lies in the middle.
    let acts = |part: &Node| part.role.is_control() || cannot_be_undone(part, &[]);
    let inner: Vec<Rect> = (node.walk().skip(1))
        .filter(|part| (acts(part) || holds_items(part)) && !part.is(States::HIDDEN))
        .filter_map(|part| part.bounds)
        .collect();
    let is_row = node.role.is_item() && node.role != Role::Cell;
    let inset = |length: i32| INSET.min(length / 4);
    let mut rows = [
        middle.y,
        own.y.saturating_add(inset(own.height)),
        own.bottom().saturating_sub(inset(own.height) + 1),
    ];
    // A toolkit's tall header can have a field below its title, which no tree shows.
    if node.role == Role::ColumnHeader && own.height > TALL_HEADER && !is_in_page(target) {
        rows.swap(0, 1);
    }
    let columns = [4, 2, 6, 1, 7].map(|eighths| {
        let offset = i64::from(own.width) * eighths / 8;
        own.x.saturating_add(offset as i32)
    });
    let grid = rows
        .into_iter()
        .flat_map(|y| columns.map(|x| Point { x, y }));
    let is_free = |at: &Point| *at == middle && !is_row || !inner.iter().any(|it| it.contains(*at));
    let mut points = Vec::from_iter(grid.filter(is_free));
    if points.is_empty() {
        points.push(middle);
    }
    points
}
