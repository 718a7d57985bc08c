//! Recognises a web page's list that builds only the rows near the view, and counts the others.

use std::collections::HashMap;

use atspi_common::Role as Native;
use deskhand_tree::{Rect, States};
use futures_util::future::try_join_all;

use crate::Result;
use crate::linux::atspi::object::{Address, Object, TABLE, or_default};

/// A list with more rows than this has built them all.
pub const MAX_BUILT: usize = 500;
/// How many levels of wrappers, and how many side by side, can lie between a list and its rows.
const WRAPPER_LEVELS: usize = 3;
const MAX_WRAPPERS: usize = 4;
/// Empty space for fewer rows than this is padding.
const MIN_GAP_ROWS: i32 = 4;

/// The rows of a list that have no elements.
#[derive(Debug, Default, PartialEq)]
pub struct Unbuilt {
    pub count: u64,
    /// Where they are, and [`States::PARTIAL`] if there are more than `count`.
    pub states: States,
}

impl Unbuilt {
    fn new(count: Option<u64>, (above, below): (bool, bool)) -> Self {
        let mut states = States::empty();
        states.set(States::MORE_ABOVE, above);
        states.set(States::MORE_BELOW, below);
        states.set(States::PARTIAL, count.is_none() && !states.is_empty());
        let count = count.filter(|_| !states.is_empty()).unwrap_or(0);
        Self { count, states }
    }
}

/// Finds what a list has not built: by the size that the page declares, or else by the space that
/// it keeps empty. `view` is the area in which its rows can show.
pub async fn unbuilt(
    list: &Object,
    is_table: bool,
    children: &[Address],
    extents: Option<Rect>,
    view: Option<Rect>,
) -> Result<Unbuilt> {
    let children = children.iter().filter_map(|it| list.object_at(it.clone()));
    let (rows, wrapper) = unwrap(children.collect()).await?;
    let Some(first) = rows.first().filter(|_| rows.len() <= MAX_BUILT) else {
        return Ok(Unbuilt::default());
    };
    let content = match wrapper {
        Some(wrapper) => wrapper
            .extents()
            .await?
            .into_iter()
            .chain(extents)
            .max_by_key(|it| it.height),
        None => extents,
    };
    let declared = match is_table {
        true => number(&list.attributes().await?, "rowcount"),
        false => number(&first.attributes().await?, "setsize"),
    };
    let is_all_built = |size: i64| (0..=rows.len() as i64).contains(&size);
    match declared.filter(|&size| !is_all_built(size)) {
        None => Ok(Unbuilt::new(None, gaps(&rows, content, view).await?)),
        Some(size) if is_table => {
            // A page can wrap a list in a table, or split a table's rows among many groups.
            let built: i32 = or_default(list.property(TABLE, "NRows").await)?;
            if first.role().await? != Native::TableRow || (0..=i64::from(built)).contains(&size) {
                return Ok(Unbuilt::default());
            }
            let (above, below) = gaps(&rows, content, view).await?;
            let count = u64::try_from(size)
                .ok()
                .map(|size| size - rows.len() as u64);
            Ok(Unbuilt::new(count, (above, below || !above)))
        }
        Some(_) => {
            let attributes = try_join_all(rows.iter().map(Object::attributes)).await?;
            Ok(missing_from_sets(&attributes))
        }
    }
}

/// Replaces plain wrappers by what they hold. Also returns the first wrapper.
async fn unwrap(mut rows: Vec<Object>) -> Result<(Vec<Object>, Option<Object>)> {
    let mut wrapper = None;
    for _ in 0..WRAPPER_LEVELS {
        let wraps = |role: &Native| matches!(role, Native::Section | Native::Panel);
        if !(1..=MAX_WRAPPERS).contains(&rows.len()) || !wraps(&rows[0].role().await?) {
            break;
        }
        let roles = try_join_all(rows.iter().map(Object::role)).await?;
        for (row, role) in std::mem::take(&mut rows).into_iter().zip(roles) {
            if wraps(&role) {
                rows.extend(row.own_children().await?);
                wrapper.get_or_insert(row);
            } else {
                rows.push(row);
            }
        }
    }
    Ok((rows, wrapper))
}

/// Works out what is missing from the rows' places in their sets. A tree has a set for each branch,
/// and does not declare the branches that it has not built.
fn missing_from_sets(rows: &[HashMap<String, String>]) -> Unbuilt {
    let mut sets: HashMap<_, Vec<i64>> = HashMap::new();
    for row in rows {
        if let (Some(size), Some(place)) = (number(row, "setsize"), number(row, "posinset")) {
            sets.entry((size, number(row, "level")))
                .or_default()
                .push(place);
        }
    }
    let above = sets.values().any(|places| !places.contains(&1));
    let below = sets
        .iter()
        .any(|((size, _), places)| !places.contains(size));
    let count = match Vec::from_iter(&sets)[..] {
        [((size, _), places)] => u64::try_from(size.saturating_sub(places.len() as i64)).ok(),
        _ => None,
    };
    Unbuilt::new(count, (above, below))
}

/// Whether there is room for more rows above and below those that fill the view.
async fn gaps(rows: &[Object], content: Option<Rect>, view: Option<Rect>) -> Result<(bool, bool)> {
    let (Some(content), Some(view), [first, _, .., last]) = (content, view, rows) else {
        return Ok((false, false));
    };
    if content.height <= view.height {
        return Ok((false, false));
    }
    let measure = async |rows: Vec<&Object>, count| {
        let extents = try_join_all(rows.into_iter().map(Object::extents)).await?;
        let placed = extents.iter().flatten().filter(|it| !it.is_empty());
        let top = placed.clone().map(|it| it.y).min();
        let span = top.zip(placed.map(|it| it.bottom()).max());
        Ok(span.map(|span| gaps_around(span, count, content, view)))
    };
    let ends: Result<_> = measure(vec![first, last], rows.len()).await;
    if ends?.is_none_or(|(above, below, _)| !above && !below) {
        return Ok((false, false));
    }
    // Rows that are reused come in any order.
    Ok(match measure(rows.iter().collect(), rows.len()).await? {
        Some((above, below, true)) => (above, below),
        _ => (false, false),
    })
}

/// Whether there is room above and below `count` rows that span from `top` to `bottom`, and whether
/// they fill the view. A column that is merely stretched has room, and seldom fills the view.
fn gaps_around(
    (top, bottom): (i32, i32),
    count: usize,
    content: Rect,
    view: Rect,
) -> (bool, bool, bool) {
    let row = bottom.saturating_sub(top) / count as i32;
    let is_gap = |from: i32, to: i32| to.saturating_sub(from) > row.saturating_mul(MIN_GAP_ROWS);
    let fills = top <= view.y.max(content.y).saturating_add(row)
        && bottom.saturating_add(row) >= view.bottom().min(content.bottom());
    (
        is_gap(content.y, top),
        is_gap(bottom, content.bottom()),
        fills,
    )
}

fn number(attributes: &HashMap<String, String>, name: &str) -> Option<i64> {
    attributes.get(name)?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn missing(size: i64, places: std::ops::Range<i64>) -> Unbuilt {
        let row = |place: i64| {
            [("setsize", size), ("posinset", place)]
                .map(|(name, it)| (name.to_owned(), it.to_string()))
        };
        missing_from_sets(&places.map(|place| row(place).into()).collect::<Vec<_>>())
    }

    #[test]
    fn rows_are_missing_on_the_side_where_their_set_does_not_end() {
        assert_eq!(missing(90, 1..11), Unbuilt::new(Some(80), (false, true)));
        assert_eq!(missing(90, 81..91), Unbuilt::new(Some(80), (true, false)));
        assert_eq!(missing(-1, 5..11), Unbuilt::new(None, (true, true)));
        assert_eq!(missing(10, 1..11), Unbuilt::default());
    }
}
