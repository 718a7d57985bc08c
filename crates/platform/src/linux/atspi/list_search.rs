//! Finds the visible or selected items of a web page's list, without a call for each item.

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

/// A shorter list is just as fast to read item by item.
const MIN_ITEMS: i32 = 64;
/// The time that Chromium takes to go through a list grows with the square of its length, and is
/// seconds for ten thousand items.
const MAX_SEARCHED: i32 = 1500;
/// How many sampled items must be in top-to-bottom order for the whole list to count as sorted.
const SAMPLES: i32 = 16;

/// Lists the children that may show in `page`, plus the first and last few, which the walk looks
/// inside. Also counts the others. `None` for a short list, or if the app cannot search.
pub async fn showing_items(
    list: &Object,
    page: Option<Rect>,
) -> Result<Option<(Vec<Address>, u64)>> {
    let count = list.child_count().await?;
    if count < MIN_ITEMS {
        return Ok(None);
    }
    let showing = async {
        if let Some(page) = page.filter(|_| count > MAX_SEARCHED)
            && let Some(indices) = indices_within(list, count, page).await?
        {
            return children_at(list, indices).await.map(Some);
        }
        search(list, State::Showing, SearchDepth::AllChildren).await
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
    let found = search(list, State::Selected, SearchDepth::FirstDescendant).await?;
    Ok(found.and_then(|mut found| list.object_at(found.pop()?)))
}

/// Whether anything inside an element can take the focus.
pub async fn holds_focusable(element: &Object) -> Result<bool> {
    let found = search(element, State::Focusable, SearchDepth::FirstDescendant).await?;
    Ok(found.is_some_and(|found| !found.is_empty()))
}

enum SearchDepth {
    AllChildren,
    FirstDescendant,
}

/// Asks the app for the items that have a state.
async fn search(list: &Object, state: State, depth: SearchDepth) -> Result<Option<Vec<Address>>> {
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
    let (limit, descend) = match depth {
        SearchDepth::AllChildren => (0, false),
        SearchDepth::FirstDescendant => (1, true),
    };
    let request = (rule, IN_ORDER, limit, descend);
    optional(list.get(COLLECTION, "GetMatches", &request).await)
}

/// Finds the children between the top and the bottom of `page`, by bisection. `None` unless the
/// list runs downwards.
async fn indices_within(list: &Object, count: i32, page: Rect) -> Result<Option<Range<i32>>> {
    let spread = (0..SAMPLES).map(|sample| extents(list, count / SAMPLES * sample));
    let tops: Option<Vec<i32>> = (try_join_all(spread).await?.into_iter())
        .map(|extents| Some(extents?.y))
        .collect();
    if !tops.is_some_and(|tops| tops.is_sorted_by(|above, below| above < below)) {
        return Ok(None);
    }
    let bottom = |extents: Rect| extents.y.saturating_add(extents.height);
    let (start, end) = try_join!(
        first_where(list, count, |extents| bottom(extents) > page.y),
        first_where(list, count, |extents| extents.y >= bottom(page))
    )?;
    let indices = start.zip(end).map(|(start, end)| start..end);
    Ok(indices.filter(|indices| indices.len() <= MAX_SEARCHED as usize))
}

/// Finds the first child whose extents satisfy `holds`, by bisection. `None` if one that is tried
/// has no extents.
async fn first_where(
    list: &Object,
    count: i32,
    holds: impl Fn(Rect) -> bool,
) -> Result<Option<i32>> {
    let (mut low, mut high) = (0, count);
    while low < high {
        let middle = low.midpoint(high);
        match extents(list, middle).await? {
            Some(extents) if holds(extents) => high = middle,
            Some(_) => low = middle + 1,
            None => return Ok(None),
        }
    }
    Ok(Some(low))
}

async fn extents(list: &Object, index: i32) -> Result<Option<Rect>> {
    let Some(child) = list.child(index).await? else {
        return Ok(None);
    };
    Ok(child.extents().await?.filter(|extents| !extents.is_empty()))
}
