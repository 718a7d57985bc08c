//! Looks for an item in lists that make their items only as they are scrolled to.

use std::{collections::HashSet, sync::Arc, time::Duration};

use deskhand_desktop::{Code, Error, Outcome, Result};
use deskhand_platform::{Action, Edge};
use deskhand_tree::{Node, Role, Selector, States, outline::mention};
use tokio::time::Instant;

use crate::{
    act::permit::Permit,
    model::{
        location::Location,
        view::{ALONE, EVERYTHING, View},
    },
    observe::Wait,
};

const SEEK_TIME: Duration = Duration::from_secs(45);
/// How long a list may take to make more items.
const FILL_TIME: Duration = Duration::from_millis(1500);

/// Scrolls through the view's long lists until the last step of the selector matches in one.
pub(in crate::act) async fn seek(
    permit: &Permit<'_>,
    view: &Arc<View>,
    selector: &Selector,
) -> Result<bool> {
    let mut around = selector.clone();
    let item = Selector {
        steps: around.steps.pop().into_iter().collect(),
    };
    let scopes = match around.steps.is_empty() {
        true => vec![Vec::new()],
        false => around.select(&view.root),
    };
    let scopes = scopes.iter().filter_map(|path| view.root.at(path));
    let mut lists: Vec<&Node> = scopes
        .flat_map(Node::walk)
        .filter(|node| may_grow(node))
        .collect();
    lists.sort_by_key(|list| !list.is_virtual());
    let is_there = |list: &Node| !item.select(list).is_empty();
    for list in &lists {
        // A grid with pinned columns has a list for each part, and they scroll together.
        let path = view.root.path_to(&|it| it.handle == list.handle);
        let lineage = view.root.lineage(&path.unwrap_or_default());
        let is_grid = |it: &&Node| matches!(it.role, Role::Table | Role::Tree);
        let grid = lineage.into_iter().rev().skip(1).take(2).find(is_grid);
        if seek_in(permit, &view.location, list, grid, &is_there)
            .await?
            .is_some()
        {
            return Ok(true);
        }
    }
    lists.retain(|list| list.is_virtual());
    if lists.is_empty() {
        return Ok(false);
    }
    let lists: Vec<String> = lists.into_iter().map(mention).collect();
    let message = format!(
        "nothing matches {selector}, after scrolling to both ends of {}",
        lists.join(" and ")
    );
    Err(Error::new(Code::NotFound, message).with_outcome(Outcome::Changed))
}

/// Whether scrolling could give it new items. A page's box need not say that it loads more.
fn may_grow(node: &Node) -> bool {
    let is_box = matches!(node.role, Role::List | Role::ListBox | Role::Generic);
    node.is_virtual() || is_box && node.more > 0
}

/// Returns the list with all the items that it has made, once they hold what is looked for. If the
/// list is a part of a `grid`, that is searched too, and returned if it holds the match.
pub(super) async fn seek_in(
    permit: &Permit<'_>,
    location: &Location,
    list: &Node,
    grid: Option<&Node>,
    is_there: &(dyn Fn(&Node) -> bool + Sync),
) -> Result<Option<Node>> {
    let end = Instant::now() + SEEK_TIME;
    let mut now = permit
        .observer
        .probe(location, &list.handle, EVERYTHING)
        .await?;
    let is_marked = now.is_virtual();
    for (edge, beyond) in [
        (Edge::Top, States::MORE_BELOW),
        (Edge::Bottom, States::MORE_ABOVE),
    ] {
        let mut seen = texts(&now);
        while !is_there(&now) && (now.is(beyond) || !is_marked) {
            if Instant::now() > end {
                let message = format!(
                    "{} was scrolled through for {} s with no match so far. Scroll far ahead with --pages, or try again to go on from here",
                    mention(list),
                    SEEK_TIME.as_secs()
                );
                return Err(Error::new(Code::Timeout, message).with_outcome(Outcome::Changed));
            }
            match turn_page(permit, location, &now, edge).await {
                Ok(true) => {}
                Ok(false) => break,
                // The list was still replacing its items when it was read.
                Err(error) if error.code == Code::Stale => {
                    now = at_rest(permit, location, now).await?;
                    continue;
                }
                Err(error) => return Err(error),
            }
            let limit = if is_marked { FILL_TIME } else { FILL_TIME / 3 };
            now = refilled(permit, location, &now, limit).await?;
            if let Some(grid) = grid {
                let grid = (permit.observer).probe(location, &grid.handle, EVERYTHING);
                let grid = grid.await?;
                if is_there(&grid) {
                    return Ok(Some(grid));
                }
            }
            let known = seen.len();
            seen.extend(texts(&now));
            if seen.len() == known {
                break;
            }
        }
    }
    Ok(is_there(&now).then_some(now))
}

/// Moves a list's furthest item to this edge of the view. Returns whether that could be done.
async fn turn_page(
    permit: &Permit<'_>,
    location: &Location,
    list: &Node,
    edge: Edge,
) -> Result<bool> {
    let is_wrapper = |child: &&Node| matches!(child.role, Role::Generic | Role::Group);
    let holders = list.children.iter().filter(is_wrapper).chain([list]);
    let holder = holders.max_by_key(|node| node.children.len());
    let items = &holder.unwrap_or(list).children;
    let (last, direction) = match edge {
        Edge::Top => (items.last(), 1),
        Edge::Bottom => (items.first(), -1),
    };
    let Some(last) = last else { return Ok(false) };
    // A list that reuses its rows keeps them in any order. Only a read by itself places a hidden one.
    let last = (permit.observer)
        .probe(location, &last.handle, ALONE)
        .await?;
    let distance = |item: &Node| item.bounds.map(|it| i64::from(it.y) * direction);
    let showing = items.iter().filter(|item| !item.is(States::HIDDEN));
    let furthest = match showing.max_by_key(|item| distance(item)) {
        Some(item) if last.bounds.is_some() && distance(item) > distance(&last) => item,
        _ => &last,
    };
    permit.perform(furthest, Action::ScrollToEdge(edge)).await
}

/// Reads a list once it has other items than it had, or when time is up.
pub(super) async fn refilled(
    permit: &Permit<'_>,
    location: &Location,
    list: &Node,
    limit: Duration,
) -> Result<Node> {
    let known = texts(list);
    // A list can be empty between dropping its items and making the next.
    let has_others = |now: &Node| !texts(now).is_subset(&known);
    let wait = Wait::on_app(permit.observer, location, limit).await;
    let look = || permit.observer.probe(location, &list.handle, EVERYTHING);
    at_rest(permit, location, wait.until(look, has_others).await?).await
}

/// Reads a list until two reads agree, since one that overlaps a change has only some of the items.
async fn at_rest(permit: &Permit<'_>, location: &Location, mut list: Node) -> Result<Node> {
    const MAX_READS: usize = 5;
    for _ in 0..MAX_READS {
        let now = (permit.observer)
            .probe(location, &list.handle, EVERYTHING)
            .await?;
        let is_same = (texts(&now), now.states) == (texts(&list), list.states);
        list = now;
        if is_same {
            break;
        }
    }
    Ok(list)
}

fn texts(list: &Node) -> HashSet<String> {
    list.walk()
        .skip(1)
        .map(|node| format!("{}{}", node.name, node.value))
        .collect()
}
