//! The operations that only look.

use std::{sync::Arc, time::Duration};

use deskhand_desktop::{
    Reply, Result,
    operation::{Format, See},
    reply::{MAX_REPLY_BYTES, Matches, NEWS_BYTES, Outline},
};
use deskhand_platform::{Budget, Scope};
use deskhand_tree::{
    MAX_DEPTH, Node, Omission, Selector, States,
    diff::{Change, ChangeKind},
    outline,
    selector::Path,
};

use super::{CALL_TIME, LocationQuery, Observer, Telling};
use crate::model::{
    location::Location,
    view::{SHOWING, View},
};

mod expect;
mod find;
mod read;
mod styled;
mod wait;

pub use expect::await_expected;
pub use find::find;
pub use read::read;
pub use wait::wait;

const MAX_ELEMENTS: usize = 500_000;
/// The most that a failed batch shows of the place where it stopped.
const PLACE_BYTES: usize = 2500;
/// A window with no more named elements than this is shown again, whether it is known or not.
const SMALL_PLACE: usize = 20;
const MAX_MATCHES: usize = 100;

pub async fn apps(observer: &Observer<'_>) -> Result<Reply> {
    let mut apps = observer.running().await?;
    apps.retain(|app| !observer.policy.binds() || !observer.is_own(app));
    Ok(Reply::Apps(apps))
}

pub async fn see(observer: &Observer<'_>, see: &See) -> Result<Reply> {
    let under = see.root()?;
    let budget = Budget {
        hidden: see.all,
        max_depth: see.max_depth.unwrap_or(MAX_DEPTH).min(MAX_DEPTH),
        max_elements: see
            .max_elements
            .unwrap_or(SHOWING.max_elements)
            .clamp(1, MAX_ELEMENTS),
    };
    let location = observer
        .locate(
            LocationQuery::new(&see.app, &see.window)
                .with(under.as_ref().and_then(Selector::anchor)),
        )
        .await?;
    let limit = see.timeout.map_or(CALL_TIME, Duration::from);
    let mut view = match &under {
        Some(selector) => view_under(observer, &location, selector, budget, limit).await?,
        None if budget == SHOWING => {
            observer
                .view_to_show(&location, &observer.within(limit))
                .await?
        }
        None => {
            let deadline = observer.within(limit);
            let view = observer.view_within(&location, budget, &deadline).await?;
            observer.tell(&Arc::new(view.clone()), Telling::Whole);
            view
        }
    };
    if matches!(see.format, Format::Json | Format::Uitree) && under.is_none() {
        view.root.name.clone_from(&view.location.app.name);
    }
    Ok(match see.format {
        Format::Outline | Format::Brief | Format::Full => outline_for(observer, view, see).await,
        Format::Json => Reply::Tree(Box::new(view.into_snapshot())),
        Format::Uitree => Reply::UiTree(Box::new(view.into_snapshot())),
    })
}

/// A view whose root is the element that `selector` means.
async fn view_under(
    observer: &Observer<'_>,
    location: &Location,
    selector: &Selector,
    budget: Budget,
    limit: Duration,
) -> Result<View> {
    let target = observer
        .resolve(&observer.view(location).await?, selector)
        .await?;
    let node = target.node();
    let refs = node.walk().filter_map(|part| part.reference).collect();
    let telling = match node.children.is_empty() {
        true => Telling::Lines(refs),
        false => Telling::Subjects(refs),
    };
    observer.tell(&target.view, telling);
    let mut view = View {
        root: node.clone(),
        omitted: Vec::from_iter(Omission::pixels_in(node)),
        ..View::clone(&target.view)
    };
    if !node.walk().any(|part| part.is(States::OCR)) {
        // The outline sends the reader here for the items that are scrolled away.
        let hidden =
            budget.hidden || node.is_cut() || node.is(States::HIDDEN) || node.children.is_empty();
        let (scope, budget) = (
            Scope::Element(node.handle.clone()),
            Budget { hidden, ..budget },
        );
        let part = observer
            .read_part(location, &scope, budget, &observer.within(limit))
            .await?;
        (view.root, view.omitted, view.picture) = (part.root, part.omitted, None);
    }
    Ok(view)
}

/// The outline that a plain `see` gives this client.
pub async fn outline_of(observer: &Observer<'_>, view: View) -> Reply {
    outline_for(observer, view, &See::default()).await
}

async fn outline_for(observer: &Observer<'_>, mut view: View, see: &See) -> Reply {
    let note = pixels_note(&view).unwrap_or_default();
    view.omitted
        .retain(|it| !matches!(it, Omission::Pixels { .. }));
    let options = outline::Options {
        max_bytes: MAX_REPLY_BYTES.saturating_sub(note.len() + NEWS_BYTES),
        offset: see.offset.unwrap_or(0),
        all: see.all,
    };
    Reply::Outline(Outline {
        app: view.location.name(),
        screenshot: view.picture.as_ref().map(|seen| seen.file.clone()),
        outline: observer.outline(view, see.format, options).await + &note,
    })
}

/// Briefly outlines the window or dialog that has the keys. It is only named if the reply has it
/// among these `changes` as new, or if it is large and an agent has been sent it before.
pub async fn outline_front<'a>(
    observer: &Observer<'_>,
    location: &Location,
    mut changes: impl Iterator<Item = &'a Change>,
) -> Result<String> {
    let mut view = (observer.view_to_show(location, &observer.deadline())).await?;
    if let Some(front) = view.front().cloned() {
        if changes.any(|it| it.kind == ChangeKind::Added && it.element.reference == front.reference)
        {
            return Ok(format!("{}, as above\n", outline::mention(&front)));
        }
        let lines = front.walk().filter(|it| !it.name.is_empty()).count();
        if observer.policy.binds()
            && lines > SMALL_PLACE
            && observer.has_sent(&location.app, &front)
        {
            let name = outline::mention(&front);
            return Ok(format!(
                "{name}, which you have seen, with any changes above\n"
            ));
        }
        let is_popup = |node: &Node| !node.role.is_window();
        (view.root.children).retain(|it| it.handle == front.handle || is_popup(it));
    }
    let options = outline::Options {
        max_bytes: PLACE_BYTES,
        offset: 0,
        all: false,
    };
    Ok(observer.outline(view, Format::Brief, options).await)
}

/// Says which part of the view was read from pixels, if any was.
fn pixels_note(view: &View) -> Option<String> {
    let seen = view.picture.as_ref()?;
    let (tops, file) = (&view.root.children, seen.file.display());
    let what = match tops.iter().filter(|top| top.is(States::OCR)).count() {
        count if count == tops.len() => "app",
        0 => "canvas",
        _ => "dialog",
    };
    let mut note = match &seen.unread {
        None => format!(
            "(this {what} has no tree; its text was read from the screenshot {file} and may have \
             errors. Refs, click --at and keys work)\n"
        ),
        Some(cause) => format!(
            "(this {what} has no tree, and its text cannot be read: {cause}. Its screenshot is \
             {file}; click --at and keys work)\n"
        ),
    };
    for omission in &view.omitted {
        if let Omission::Pixels { cause } = omission
            && !cause.is_empty()
        {
            note += &format!("({cause})\n");
        }
    }
    Some(note)
}

/// A page of the elements that a selector has found.
fn matches(
    observer: &Observer<'_>,
    selector: &Selector,
    view: &Arc<View>,
    found: &[Path],
    offset: usize,
) -> Matches {
    let mut room = MAX_REPLY_BYTES - 2500;
    let fits = |node: &&Node| {
        room.checked_sub(outline::describe(node).len() + 1)
            .map(|left| room = left)
            .is_some()
    };
    let page = found
        .iter()
        .skip(offset)
        .take(MAX_MATCHES)
        .filter_map(|path| view.root.at(path))
        .take_while(fits);
    let matches: Vec<Node> = page.map(Node::without_children).collect();
    let refs = matches.iter().filter_map(|node| node.reference).collect();
    // A client that names what the elements are for or in knows their subject.
    let telling = match &selector.steps[..] {
        [step] if step.subjects.is_empty() => Telling::Lines(refs),
        _ => Telling::Subjects(refs),
    };
    observer.tell(view, telling);
    let next = Some(offset.saturating_add(matches.len())).filter(|&next| next < found.len());
    let omitted = view
        .omitted
        .iter()
        .filter(|omission| !matches!(omission, Omission::Window { .. }))
        .cloned()
        .collect();
    Matches {
        app: view.location.name(),
        matches,
        total: found.len(),
        next,
        omitted,
        notes: Vec::new(),
    }
}
