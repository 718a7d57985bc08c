//! Looks for an item in lists that make their items only as they are scrolled to.

use std::{collections::HashSet, sync::Arc, time::Duration};

use deskhand_desktop::Result;
use deskhand_platform::Action;
use deskhand_tree::{Node, Role, Selector};
use tokio::time::Instant;

use crate::{
    act::permit::Permit,
    model::{
        location::Location,
        view::{EVERYTHING, View},
    },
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
    let lists: Vec<&Node> = scopes
        .flat_map(Node::walk)
        .filter(|node| matches!(node.role, Role::List | Role::ListBox) && node.more > 0)
        .collect();
    let is_there = |list: &Node| !item.select(list).is_empty();
    for list in lists {
        if seek_in(permit, &view.location, list, &is_there)
            .await?
            .is_some()
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The list with all the items that it has made, once they hold what is looked for.
pub(super) async fn seek_in(
    permit: &Permit<'_>,
    location: &Location,
    list: &Node,
    is_there: &(dyn Fn(&Node) -> bool + Sync),
) -> Result<Option<Node>> {
    let end = Instant::now() + SEEK_TIME;
    let mut now = permit
        .observer
        .probe(location, &list.handle, EVERYTHING)
        .await?;
    for downwards in [true, false] {
        while !is_there(&now) && now.more > 0 && Instant::now() < end {
            let edge = match downwards {
                true => now.children.last(),
                false => now.children.first(),
            };
            let Some(edge) = edge else { break };
            if !permit.perform(edge, Action::ScrollIntoView).await? {
                break;
            }
            let known = texts(&now);
            let has_more = |now: &Node| texts(now) != known;
            now = permit
                .observer
                .watch(location, list, EVERYTHING, FILL_TIME, &has_more)
                .await?;
            if texts(&now) == known {
                break;
            }
        }
    }
    Ok(is_there(&now).then_some(now))
}

fn texts(list: &Node) -> HashSet<String> {
    list.walk().map(|node| node.name.clone()).collect()
}
