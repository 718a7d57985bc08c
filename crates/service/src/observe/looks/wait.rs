//! The operation `wait`.

use std::{
    sync::{Arc, OnceLock},
    time::Duration,
};

use deskhand_desktop::{Code, Error, Reply, Result, operation, reply::Matches};
use deskhand_tree::{Selector, selector::Path};

use super::matches;
use crate::{
    model::view::View,
    observe::{LocationQuery, Observer, Wait, resolve::not_found},
};

const WAIT_TIME: Duration = Duration::from_secs(10);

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
    let wait = Wait::polling(observer, limit);
    // The app that was first found, which is kept to whatever comes to the front.
    let first = OnceLock::new();
    let look = || async {
        let location = match first.get() {
            // A window that is waited for by title may be another one each time.
            Some(location) if request.window.is_none() => observer.refresh(location).await?,
            _ => observer.locate(query).await?,
        };
        wait.follow(&location).await;
        let view = observer.view(&location).await?;
        first.get_or_init(|| location);
        Ok((selector.select(&view.root), view))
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
            reply: Reply::Matches(matches(&view, &found, 0)),
            seen: Some((view, found.into_iter().next())),
        }),
        Ok((found, view)) => {
            let state = match found.is_empty() {
                true => not_found(&view, &selector).message,
                false => format!("{selector} is still showing"),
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
