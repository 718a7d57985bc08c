//! The operations that only look: `see`, `find`, `wait` and `read`.

mod read;

use std::{sync::Arc, time::Duration};

use deskhand_desktop::{
    Code, Error, Operation, Reply, Result,
    operation::{Find, Format, See, Wait},
    reply::{MAX_REPLY_BYTES, Matches, Outline},
};
use deskhand_platform::{Budget, Scope};
use deskhand_tree::{MAX_DEPTH, Node, Selector, States, outline, selector::Path};
use tokio::time::Instant;

use super::{
    apps::{Hints, Place},
    call::{CALL_TIME, Call},
    resolve::not_found,
    settle::POLL,
    view::{SHOWING, View},
};
use crate::record::Performed;

const MAX_ELEMENTS: usize = 500_000;
const MAX_MATCHES: usize = 100;
const WAIT_TIME: Duration = Duration::from_secs(10);

impl Call {
    pub async fn see(&self, see: &See) -> Result<Reply> {
        let under = see
            .under
            .as_deref()
            .map(str::parse::<Selector>)
            .transpose()?;
        let budget = Budget {
            hidden: see.all,
            max_depth: see.max_depth.unwrap_or(MAX_DEPTH).min(MAX_DEPTH),
            max_elements: see
                .max_elements
                .unwrap_or(SHOWING.max_elements)
                .clamp(1, MAX_ELEMENTS),
        };
        let place = self
            .place(
                Hints::new(&see.app, &see.window).with(under.as_ref().and_then(Selector::anchor)),
            )
            .await?;
        let limit = see.timeout.map_or(CALL_TIME, Duration::from);
        let mut view = match &under {
            Some(selector) => self.view_under(&place, selector, budget, limit).await?,
            None if budget == SHOWING => self.view_to_show(&place, &self.within(limit)).await?,
            None => {
                self.view_within(&place, budget, &self.within(limit))
                    .await?
            }
        };
        if see.format != Format::Outline && under.is_none() {
            view.root.name.clone_from(&view.place.app.name);
        }
        Ok(match see.format {
            Format::Outline => outline_of(view, see.offset.unwrap_or(0), see.all),
            Format::Json => Reply::Tree(Box::new(view.into_snapshot())),
            Format::Uitree => Reply::UiTree(Box::new(view.into_snapshot())),
        })
    }

    /// A view whose root is the element that `selector` means.
    async fn view_under(
        &self,
        place: &Place,
        selector: &Selector,
        budget: Budget,
        limit: Duration,
    ) -> Result<View> {
        let target = self.resolve(&self.view(place).await?, selector).await?;
        let node = target.node();
        let mut view = View {
            root: node.clone(),
            omitted: Vec::new(),
            ..View::clone(&target.view)
        };
        if !node.walk().any(|part| part.is(States::OCR)) {
            // The outline sends the reader here for the items that are scrolled away.
            let hidden = budget.hidden
                || node.more > 0
                || node.is(States::HIDDEN)
                || node.children.is_empty();
            let (scope, budget) = (
                Scope::Element(node.handle.clone()),
                Budget { hidden, ..budget },
            );
            let part = self
                .read_part(place, &scope, budget, &self.within(limit))
                .await?;
            (view.root, view.omitted, view.picture) = (part.root, part.omitted, None);
        }
        Ok(view)
    }

    pub async fn find(&self, find: &Find) -> Result<Reply> {
        let selector: Selector = find.selector.parse()?;
        let place = self
            .place(Hints::new(&find.app, &find.window).with(selector.anchor()))
            .await?;
        let limit = find.timeout.map_or(CALL_TIME, Duration::from);
        let mut view = Arc::new(self.view_holding(&place, &selector, true, limit).await?);
        let mut found = selector.select(&view.root);
        if found.is_empty()
            && selector.cell().is_some()
            && let Ok(cell) = self.resolve(&view, &selector).await
        {
            (view, found) = (cell.view, vec![cell.path]);
        }
        Ok(Reply::Matches(matches(
            &view,
            &found,
            find.offset.unwrap_or(0),
        )))
    }

    pub async fn wait(&self, operation: &Operation, wait: &Wait) -> Result<Reply> {
        let selector: Selector = wait.selector.parse()?;
        let limit = wait.timeout.map_or(WAIT_TIME, Duration::from);
        let end = Instant::now() + limit;
        let hints = Hints::new(&wait.app, &wait.window).with(selector.anchor());
        let mut pinned: Option<Place> = None;
        loop {
            let look = async {
                // A window that is waited for by title may be another one each time.
                let place = match &pinned {
                    Some(place) if wait.window.is_none() => self.refresh(place).await?,
                    _ => self.place(hints).await?,
                };
                let events = self.events(&place).await;
                Ok::<_, Error>((events, self.view(&place).await?))
            };
            let failure = match look.await {
                Ok((mut events, view)) => {
                    let found = selector.select(&view.root);
                    if found.is_empty() == wait.gone && (!wait.gone || view.is_whole()) {
                        let reply = Reply::Matches(matches(&view, &found, 0));
                        let targets = &found[..found.len().min(1)];
                        let performed = Performed {
                            operation,
                            app: &view.place.name(),
                            before: Some(&view.root),
                            targets,
                            secret: &[],
                            reply: &reply,
                        };
                        self.record(&performed);
                        return Ok(reply);
                    }
                    pinned = Some(view.place.clone());
                    if self.await_change(&mut events, end).await? {
                        continue;
                    }
                    let state = match found.is_empty() {
                        true => not_found(&view, &selector).message,
                        false => format!("{selector} is still showing"),
                    };
                    return Err(Error::new(
                        Code::Timeout,
                        format!("after {} s, {state}", limit.as_secs_f32()),
                    ));
                }
                Err(error) => error,
            };
            match failure.code {
                Code::NoApp | Code::NotFound | Code::Stale if wait.gone => {
                    return Ok(Reply::Matches(Matches::default()));
                }
                Code::NoApp if pinned.is_some() || hints.reference.is_some() => {
                    return Err(failure);
                }
                Code::NoApp | Code::NotFound | Code::Unresponsive if Instant::now() < end => {
                    self.pause(POLL * 4).await?
                }
                _ => return Err(failure),
            }
        }
    }
}

pub(super) fn outline_of(view: View, offset: usize, all: bool) -> Reply {
    let note = pixels_note(&view).unwrap_or_default();
    let options = outline::Options {
        max_bytes: MAX_REPLY_BYTES.saturating_sub(note.len()),
        offset,
        all,
    };
    Reply::Outline(Outline {
        app: view.place.name(),
        screenshot: view.picture.as_ref().map(|seen| seen.file.clone()),
        outline: outline::outline(&view.into_snapshot(), options) + &note,
    })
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
    if what == "app" && cfg!(target_os = "linux") {
        note += "(a browser or Electron app gets its tree when it is started again)\n";
    }
    Some(note)
}

fn matches(view: &View, found: &[Path], offset: usize) -> Matches {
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
    let next = Some(offset.saturating_add(matches.len())).filter(|&next| next < found.len());
    let omitted = view
        .omitted
        .iter()
        .filter(|omission| omission.is_cut())
        .cloned()
        .collect();
    Matches {
        app: view.place.name(),
        matches,
        total: found.len(),
        next,
        omitted,
    }
}
