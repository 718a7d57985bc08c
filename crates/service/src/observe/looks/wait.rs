//! The operation `wait`.

use std::{
    sync::{Arc, OnceLock},
    time::Duration,
};

use deskhand_desktop::{Code, Error, Reply, Result, operation, reply::Matches};
use deskhand_tree::{Node, Role, Selector, States, selector::Path};
use parking_lot::Mutex;
use tokio::time::Instant;

use super::matches;
use crate::{
    model::view::{ALONE, View},
    observe::{
        CALL_TIME, LocationQuery, Observer, Wait,
        resolve::{not_found, whole::may_hold},
    },
};

const WAIT_TIME: Duration = Duration::from_secs(10);
/// How long one list is searched, since what is waited for may appear elsewhere meanwhile.
const LIST_TIME: Duration = Duration::from_secs(4);
/// A search of what is scrolled away starts no sooner than this many times its length after the last.
const SEARCH_PAUSE: u32 = 4;

/// A wait that has ended as it should.
pub struct Waited {
    pub reply: Reply,
    /// The last view and the first match in it, unless the app or its window has gone.
    pub seen: Option<(Arc<View>, Option<Path>)>,
}

pub async fn wait(observer: &Observer<'_>, request: &operation::Wait) -> Result<Waited> {
    let selector: Selector = request.selector.parse()?;
    let limit = request.timeout.map_or(WAIT_TIME, Duration::from);
    let query = LocationQuery::new(&request.app, &request.window).with(selector.anchor());
    let end = Instant::now() + limit;
    let wait = Wait::polling(observer, limit);
    // The app that was first found, which is kept to whatever comes to the front.
    let first = OnceLock::new();
    let next_search = Mutex::new(Instant::now());
    let look = || async {
        let location = match first.get() {
            // A window that is waited for by title may be another one each time.
            Some(location) if request.window.is_none() => observer.refresh(location).await?,
            _ => observer.locate(query).await?,
        };
        wait.follow(&location).await;
        let view = observer.view(&location).await?;
        first.get_or_init(|| location);
        let found = selector.select(&view.root);
        // Searching a long page takes long, so it may use only part of the wait.
        let start = Instant::now();
        if !found.is_empty() || !request.gone && start < *next_search.lock() {
            return Ok((found, view));
        }
        let seen = search_offscreen(observer, view, &selector).await;
        *next_search.lock() = (start + start.elapsed() * SEARCH_PAUSE).min(end);
        seen
    };
    let is_gone = |error: &Error| matches!(error.code, Code::NoApp | Code::NotFound | Code::Stale);
    let is_met = |found: &[Path], view: &View| match request.gone {
        true => found.is_empty() && view.is_whole(),
        false => !found.is_empty(),
    };
    let is_over = |seen: &Result<(Vec<Path>, Arc<View>)>| match seen {
        Ok((found, view)) => is_met(found, view),
        Err(error) if request.gone && is_gone(error) => true,
        // An app that was there has quit. One that was not may still start.
        Err(error) if error.code == Code::NoApp => {
            first.get().is_some() || query.reference.is_some()
        }
        Err(error) => !matches!(error.code, Code::NotFound | Code::Unresponsive),
    };
    match wait.until(|| async { Ok(look().await) }, is_over).await? {
        Ok((found, view)) if is_met(&found, &view) => Ok(Waited {
            reply: Reply::Matches(matches(observer, &selector, &view, &found, 0)),
            seen: Some((view, found.into_iter().next())),
        }),
        Ok((found, view)) => {
            let state = match found.is_empty() {
                true => not_found(&view, &selector).message,
                false if found.iter().any(|path| shows(&view, path)) => {
                    format!("{selector} is still showing")
                }
                false => format!("{selector} is still there, scrolled out of view"),
            };
            let message = format!("after {} s, {state}", limit.as_secs_f32());
            Err(Error::new(Code::Timeout, message))
        }
        Err(error) if request.gone && is_gone(&error) => Ok(Waited {
            reply: Reply::Matches(Matches::default()),
            seen: None,
        }),
        Err(error) => Err(error),
    }
}

fn shows(view: &View, path: &[usize]) -> bool {
    (view.root.at(path)).is_some_and(|node| !node.is(States::HIDDEN))
}

/// Finds the matches that are only scrolled out of view, and returns them with a view that has them.
async fn search_offscreen(
    observer: &Observer<'_>,
    view: Arc<View>,
    selector: &Selector,
) -> Result<(Vec<Path>, Arc<View>)> {
    if view.picture.is_some() || !view.root.walk().any(Node::is_cut) {
        return Ok((Vec::new(), view));
    }
    let location = &view.location;
    let mut whole = View::clone(&view);
    for path in outermost_cuts(&view.root) {
        let Some(node) = whole.root.at_mut(&path) else {
            continue;
        };
        // A wait for a dialog must not go through every row of a sheet.
        let is_list = node.role == Role::Table || node.children.iter().any(|it| it.role.is_item());
        if (is_list || node.is(States::PARTIAL)) && !may_hold(node, selector) {
            continue;
        }
        let limit = if is_list { LIST_TIME } else { CALL_TIME };
        match observer.read_whole(location, &node.handle, limit).await {
            Ok(part) => *node = part.root,
            Err(error) if error.code == Code::Stale => {}
            Err(error) => return Err(error),
        }
    }
    let mut found = selector.select(&whole.root);
    found.retain(|path| {
        let node = whole.root.at(path);
        shows(&whole, path) || node.is_some_and(|node| node.is(States::OFFSCREEN))
    });
    // Pages close a drawer by moving it out to the side.
    if let [path] = &found[..]
        && let [_, window, .., node] = whole.root.lineage(path)[..]
        && let Ok(node) = observer.probe(location, &node.handle, ALONE).await
        && let Some((own, window)) = node.bounds.zip(window.bounds)
        && (own.right() <= window.x || own.x >= window.right())
    {
        found.clear();
    }
    Ok((found, Arc::new(whole)))
}

/// Finds the elements that have left something out, and lie in no other that has.
fn outermost_cuts(node: &Node) -> Vec<Path> {
    if node.is_cut() {
        return vec![Path::new()];
    }
    let below = |(index, child)| {
        let paths = outermost_cuts(child).into_iter();
        paths.map(move |path| [vec![index], path].concat())
    };
    node.children.iter().enumerate().flat_map(below).collect()
}
