//! The operation `find`.

use std::{sync::Arc, time::Duration};

use deskhand_desktop::{Reply, Result, operation::Find};
use deskhand_tree::{Selector, selector::Name, text::normalize};

use super::matches;
use crate::observe::{
    CALL_TIME, LocationQuery, Observer,
    resolve::whole::{long_texts, unreached},
};

/// How many characters of a long text are given around a match in it.
const EXCERPT_CHARS: usize = 400;

pub async fn find(observer: &Observer<'_>, find: &Find) -> Result<Reply> {
    let selector: Selector = find.selector.parse()?;
    let location = observer
        .locate(LocationQuery::new(&find.app, &find.window).with(selector.anchor()))
        .await?;
    let limit = find.timeout.map_or(CALL_TIME, Duration::from);
    let mut view = observer
        .view_holding(&location, &selector, true, limit)
        .await?;
    if let Some(Name::Contains(wanted)) = selector.steps.last().and_then(|it| it.name.as_ref()) {
        let mut texts = long_texts(observer, &location, &view.root).await?;
        view.root.walk_mut(&mut |node| {
            let whole = texts.remove(&node.handle);
            let text = whole.as_ref().unwrap_or(&node.value);
            if let Some(excerpt) = excerpt(text, wanted) {
                node.length = Some(text.chars().count());
                node.value = excerpt;
            }
        });
    }
    if selector.cell().is_none() {
        view.omitted.extend(unreached(&view.root, Some(&selector)));
    }
    let mut view = Arc::new(view);
    let mut found = selector.select(&view.root);
    if found.is_empty()
        && selector.cell().is_some()
        && let Ok(cell) = observer.resolve(&view, &selector).await
    {
        (view, found) = (cell.view, vec![cell.path]);
    }
    Ok(Reply::Matches(matches(
        observer,
        &selector,
        &view,
        &found,
        find.offset.unwrap_or(0),
    )))
}

/// Cuts out the part of a text that holds `wanted`. `None` if the text lacks it, or has it so near
/// its start that an element's line shows it.
fn excerpt(text: &str, wanted: &str) -> Option<String> {
    if text.len() <= EXCERPT_CHARS {
        return None;
    }
    let (characters, wanted) = (text.chars().collect::<Vec<_>>(), normalize(wanted));
    let length = EXCERPT_CHARS.max(4 * wanted.chars().count());
    let starts = (0..characters.len()).step_by(length / 2);
    let (start, part) = starts
        .map(|start| {
            (
                start,
                String::from_iter(characters[start..].iter().take(length)),
            )
        })
        .find(|(_, part)| normalize(part).contains(&wanted))?;
    (start > 0).then(|| format!("…{part}"))
}
