//! Finds what lies over the first and last rows of a toolkit's list. Its hit test names the row there.

use deskhand_tree::{Node, Point, Rect, Role, States, outline::mention};

use super::cover::Cover;
use crate::model::{focus::is_in_page, target::Target};

/// The height of a horizontal scroll bar in the usual styles, with the list's frame.
const BAR_HEIGHT: i32 = 18;

/// The header or the scroll bar of the target's list, if that is at this point of a row.
pub fn over_row(target: &Target, at: Point) -> Option<Cover> {
    let [.., around, list, row] = target.lineage()[..] else {
        return None;
    };
    if !row.role.is_item() || is_in_page(target) {
        return None;
    }
    let header = (list.children.iter())
        .filter(|it| it.role == Role::ColumnHeader && !it.is(States::HIDDEN))
        .filter_map(|it| Some((it, it.bounds?)))
        .find(|(_, own)| (own.x..own.right()).contains(&at.x) && at.y < own.bottom());
    let (name, bounds) = match header {
        Some((header, bounds)) => (mention(header), bounds),
        // A scroll area keeps its bars outside the list.
        None if around.role == Role::ScrollArea => return None,
        None => (
            "the list's edge".into(),
            place_of_bar(list).filter(|bar| bar.contains(at))?,
        ),
    };
    Some(Cover {
        name,
        bounds: Some(bounds),
        is_backdrop: false,
    })
}

/// Where a scroll bar that is not in the tree can hide rows: at the bottom, if that cuts a row off.
fn place_of_bar(list: &Node) -> Option<Rect> {
    let own = list.bounds?;
    let rows = list.children.iter().filter(|it| it.role.is_item());
    let mut rows = rows.filter_map(|it| it.bounds);
    let usual = rows.clone().map(|it| it.height).max()?;
    let top = own.bottom().saturating_sub(BAR_HEIGHT);
    rows.any(|it| it.bottom() >= own.bottom() && it.height < usual)
        .then(|| Rect::new(own.x, top, own.width, BAR_HEIGHT))
}
