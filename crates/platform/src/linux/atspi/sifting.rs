//! Finds the items of a page's list that show, or the one that is selected, without asking each.

use std::{collections::HashMap, ops::Range};

use atspi_common::State;
use deskhand_tree::Rect;
use futures_util::future::try_join_all;
use tokio::try_join;

use super::{
    object::{Address, Object, optional},
    walk::PEEK_EDGE,
};
use crate::Result;

const COLLECTION: &str = "org.a11y.atspi.Collection";
const MATCH_ALL: i32 = 1;
const IN_ORDER: u32 = 1;

/// A shorter list is as quickly asked item by item.
const FEWEST_ITEMS: i32 = 64;
/// The time that Chromium takes to go through a list grows with the square of its length, and is
/// seconds for ten thousand items.
const MOST_SEARCHED: i32 = 1500;
/// The items that must lie one below the other before the rest are taken to.
const SAMPLES: i32 = 16;

/// The children that may show in `page`, between those at the list's edges, which the walk looks
/// into; and how many others there are. `None` for a short list, or if the app cannot tell.
pub async fn showing_items(
    list: &Object,
    page: Option<Rect>,
) -> Result<Option<(Vec<Address>, u64)>> {
    let count = list.child_count().await?;
    if count < FEWEST_ITEMS {
        return Ok(None);
    }
    let showing = async {
        if let Some(page) = page.filter(|_| count > MOST_SEARCHED)
            && let Some(indices) = level_with(list, count, page).await?
        {
            return children_at(list, indices).await.map(Some);
        }
        search(list, State::Showing, Reach::AllChildren).await
    };
    let edge = PEEK_EDGE as i32;
    let (first, showing, last) = try_join!(
        children_at(list, 0..edge),
        showing,
        children_at(list, count - edge..count)
    )?;
    Ok(showing.map(|mut showing| {
        showing.retain(|(_, path)| first.iter().chain(&last).all(|(_, other)| other != path));
        let items = [first, showing, last].concat();
        let others = (count as usize).saturating_sub(items.len());
        (items, others as u64)
    }))
}

async fn children_at(list: &Object, indices: Range<i32>) -> Result<Vec<Address>> {
    let children = try_join_all(indices.map(|index| list.child(index))).await?;
    Ok(children.iter().flatten().map(Object::address).collect())
}

pub async fn selected_item(list: &Object) -> Result<Option<Object>> {
    let found = search(list, State::Selected, Reach::FirstDescendant).await?;
    Ok(found.and_then(|mut found| list.neighbour(found.pop()?)))
}

enum Reach {
    AllChildren,
    FirstDescendant,
}

/// Has the app pick the items that have a state.
async fn search(list: &Object, state: State, reach: Reach) -> Result<Option<Vec<Address>>> {
    // States, attributes, roles and interfaces, each with how it must match; and not inverted.
    let rule = (
        vec![state as i32, 0],
        MATCH_ALL,
        HashMap::<&str, &str>::new(),
        MATCH_ALL,
        Vec::<i32>::new(),
        MATCH_ALL,
        Vec::<&str>::new(),
        MATCH_ALL,
        false,
    );
    let (limit, descend) = match reach {
        Reach::AllChildren => (0, false),
        Reach::FirstDescendant => (1, true),
    };
    let request = (rule, IN_ORDER, limit, descend);
    optional(list.get(COLLECTION, "GetMatches", &request).await)
}

/// The children between the top and the bottom of `page`, by bisection. `None` unless the list
/// runs downwards.
async fn level_with(list: &Object, count: i32, page: Rect) -> Result<Option<Range<i32>>> {
    let spread = (0..SAMPLES).map(|sample| place(list, count / SAMPLES * sample));
    let tops: Option<Vec<i32>> = (try_join_all(spread).await?.into_iter())
        .map(|place| Some(place?.y))
        .collect();
    if !tops.is_some_and(|tops| tops.is_sorted_by(|above, below| above < below)) {
        return Ok(None);
    }
    let bottom = |place: Rect| place.y.saturating_add(place.height);
    let (start, end) = try_join!(
        first_where(list, count, |place| bottom(place) > page.y),
        first_where(list, count, |place| place.y >= bottom(page))
    )?;
    let indices = start.zip(end).map(|(start, end)| start..end);
    Ok(indices.filter(|indices| indices.len() <= MOST_SEARCHED as usize))
}

/// `None` if a child on the way has no place.
async fn first_where(
    list: &Object,
    count: i32,
    holds: impl Fn(Rect) -> bool,
) -> Result<Option<i32>> {
    let (mut low, mut high) = (0, count);
    while low < high {
        let middle = low.midpoint(high);
        match place(list, middle).await? {
            Some(place) if holds(place) => high = middle,
            Some(_) => low = middle + 1,
            None => return Ok(None),
        }
    }
    Ok(Some(low))
}

async fn place(list: &Object, index: i32) -> Result<Option<Rect>> {
    let Some(child) = list.child(index).await? else {
        return Ok(None);
    };
    Ok(child.extents().await?.filter(|place| !place.is_empty()))
}
