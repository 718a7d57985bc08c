//! Waits for an app to react to a step, and finds what the step has changed.

use std::{collections::HashSet, sync::Arc, time::Duration};

use deskhand_desktop::{Code, Error, Result};
use deskhand_platform::Document;
use deskhand_tree::{
    App, WindowId,
    diff::{Change, diff},
};
use parking_lot::Mutex;
use tokio::time::Instant;

use crate::{
    model::{
        location::Location,
        view::{SHOWING, View},
    },
    observe::{Events, Observer, Wait, fingerprint, history::Source},
};

mod cause;
mod delta;
mod dialogs;
mod expect;
mod incidental;
mod launch;
mod loading;
mod notes;
mod saving;
mod ticker;

pub use cause::Attribution;
use cause::Cause;
pub use delta::changes_of;
pub(super) use dialogs::{await_new_dialog, with_main_window};
pub use expect::{Expect, TextReport, holds};
pub(super) use launch::{await_page, await_tree};
pub use notes::Note;
pub use saving::{document_before, shown_file};

/// A reaction that does not end, such as an animation, is reported as it is after this many more looks.
const MAX_RESTLESS_LOOKS: usize = 3;
/// A picture has come to rest once it is the same this many times in a row.
const RESTING_PICTURES: usize = 6;
/// The longest that a step waits to learn whether it caused a change.
const LONGEST_DOUBT: Duration = Duration::from_secs(4);

/// The desktop just before a step was sent.
pub struct Before<'a> {
    pub view: &'a View,
    pub apps: Vec<App>,
    pub document: Option<Document>,
}

/// What came of a step.
#[derive(Default)]
pub struct Settled {
    /// `None` if the app has quit.
    pub after: Option<Arc<View>>,
    /// The apps that ran when `after` was read.
    pub apps: Vec<App>,
    /// The app's events since `after` began to be read.
    pub events: Events,
    /// What the step changed, and where the focus went.
    pub changes: Vec<Change>,
    /// What changed during the step for another reason.
    pub meanwhile: Vec<Change>,
    /// The parts of the app that change by themselves.
    pub restless: HashSet<Source>,
    pub notes: Vec<Note>,
    /// The step changed something, even if the diff has no line for it.
    pub changed: bool,
    /// Whether the expected effect shows. `None` where any change may be the effect.
    pub met: Option<bool>,
}

impl Settled {
    /// Takes in the next step of the same operation, whose first began with the view `before`.
    pub fn add(&mut self, before: &View, mut next: Self) {
        let all = (next.after.as_ref()).map_or_else(Vec::new, |it| diff(&before.root, &it.root));
        let is_in = |list: &[Change], change: &Change| {
            (list.iter()).any(|it| it.element.reference == change.element.reference)
        };
        let is_own = |it: &Change| is_in(&self.changes, it) || is_in(&next.changes, it);
        let is_other = |it: &Change| is_in(&self.meanwhile, it) || is_in(&next.meanwhile, it);
        let (changes, meanwhile) = (all.into_iter()).partition(|it| is_own(it) || !is_other(it));
        (next.changes, next.meanwhile) = (changes, meanwhile);
        next.changed |= self.changed && !next.changes.is_empty();
        *self = next;
    }

    /// Whether the expected effect is known to be missing, with nothing else to explain that.
    pub fn is_unmet(&self) -> bool {
        self.met == Some(false) && self.notes.is_empty()
    }
}

/// What one look at the app showed.
#[derive(Default)]
struct Look {
    settled: Settled,
    /// The step's effect shows, so that there is nothing more to wait for.
    has_reacted: bool,
    /// A look at this time will tell more, even if that is after the usual limit.
    look_again: Option<Instant>,
}

/// Waits until the app has reacted and its events have ended, or the time for this effect is up.
pub async fn settle(
    observer: &Observer<'_>,
    before: &Before<'_>,
    attribution: Attribution<'_>,
    events: Events,
    expect: &Expect,
) -> Result<Settled> {
    match expect {
        Expect::Arranged(window) => {
            return arranged(observer, &before.view.location, *window).await;
        }
        Expect::Launched(launch, pid) => {
            let location = launch::await_window(observer, launch, *pid, &before.apps).await?;
            let after = Some(Arc::new(View::without_tree(location)));
            return Ok(Settled {
                after,
                changed: true,
                ..Settled::default()
            });
        }
        _ => {}
    }
    let wait = Wait::on(observer, events, expect.limit())
        .waiting_for("the app to react")
        .ignoring(attribution.restless());
    let (location, attribution) = (&before.view.location, Mutex::new(attribution));
    let look = || async {
        match read_again(observer, before.view).await {
            Ok((apps, after)) => {
                let mut notes = notes::elsewhere(observer, before, &after, &apps);
                notes.extend(saving::saved(observer, before).await);
                let mut look = compare(&mut attribution.lock(), Arc::new(after), notes, expect);
                look.settled.apps = apps;
                Ok(look)
            }
            Err(error) if means_quit(observer, &error, location).await => Ok(Look {
                settled: Settled {
                    notes: vec![notes::ended(observer, &location.app).await],
                    changed: true,
                    ..Settled::default()
                },
                ..Look::default()
            }),
            Err(error) => Err(error),
        }
    };
    let Look { settled, .. } = if before.view.picture.is_some() {
        await_pixels(observer, before.view, expect.limit()).await?;
        look().await?
    } else {
        let mut reactions = 0;
        let is_over = |look: &Look| {
            reactions += usize::from(look.has_reacted);
            wait.extend_to(look.look_again.filter(|_| expect.may_wait_longer()));
            look.settled.after.is_none()
                || look.has_reacted && (!wait.has_new_events() || reactions > MAX_RESTLESS_LOOKS)
        };
        wait.pause().await?;
        wait.until(look, is_over).await?
    };
    let has_stopped = (settled.notes.iter()).any(|note| matches!(note, Note::Stopped(_)));
    let conclude = |after: &Arc<View>| attribution.into_inner().conclude(after, has_stopped);
    Ok(Settled {
        events: wait.events(),
        restless: settled.after.as_ref().map(conclude).unwrap_or_default(),
        ..settled
    })
}

/// Whether an error came because the app has quit. One that is quitting first stops answering.
pub async fn means_quit(observer: &Observer<'_>, error: &Error, location: &Location) -> bool {
    let is_gone = |error: &Error| error.code == Code::NoApp;
    is_gone(error)
        || matches!(error.code, Code::Unresponsive | Code::NoTree)
            && observer
                .refresh(location)
                .await
                .is_err_and(|error| is_gone(&error))
}

/// Lists the apps, and reads the same windows as before and any new one.
async fn read_again(observer: &Observer<'_>, before: &View) -> Result<(Vec<App>, View)> {
    let apps = observer.running().await?;
    let mut location = observer.among(&apps, &before.location)?;
    location.window = location
        .window
        .filter(|&id| location.ocr || location.window(id).is_some_and(|window| !window.dialog));
    let deadline = observer.deadline();
    let after = observer.view_skipping(&location, before.skipped.clone(), SHOWING, &deadline);
    Ok((apps, after.await?))
}

/// Compares a view with the one before the step. `notes` tell what has happened outside it.
fn compare(
    attribution: &mut Attribution<'_>,
    after: Arc<View>,
    mut notes: Vec<Note>,
    expect: &Expect,
) -> Look {
    let (before, sent, now) = (attribution.before.clone(), attribution.sent, Instant::now());
    let all = diff(&before.root, &after.root);
    let mut causes = attribution.causes(&after, &all);
    for (cause, change) in causes.iter_mut().zip(&all) {
        if expect.is_about(&after, change) {
            *cause = Cause::Step;
        }
    }
    let picture = |view: &View| view.picture.as_ref().map(|seen| seen.fingerprint);
    let is_due = |cause: &Cause| cause.doubt().is_some_and(|end| now >= end);
    let loading = loading::loading_page(&before, &after);
    let mut is_sure = causes.iter().any(|it| *it == Cause::Step || is_due(it))
        || !notes.is_empty()
        || loading.is_some()
        || picture(&before) != picture(&after)
        || matches!(expect, Expect::Checked { changed: true, .. })
        || matches!(expect, Expect::Movement) && attribution.has_moved(&after);
    let mut look_again = causes.iter().filter_map(Cause::doubt).min();
    let is_likely =
        (causes.iter()).any(|it| matches!(it, Cause::StepBegun | Cause::StepUnlessRepeated(_)));
    match attribution.stopping(&after).filter(|_| !is_sure) {
        Some((node, sure)) if now >= sure => {
            notes.push(Note::Stopped(node.without_children()));
            is_sure = true;
        }
        Some((_, sure)) => look_again = look_again.or(Some(sure)),
        None => {}
    }

    let changed = is_sure || is_likely;
    let (mut changes, mut meanwhile) = (Vec::new(), Vec::new());
    for (change, cause) in all.into_iter().zip(causes) {
        match cause {
            Cause::Other => meanwhile.push(change),
            Cause::OtherUnlessStill(end) if now < end => meanwhile.push(change),
            Cause::Either if !changed => meanwhile.push(change),
            _ => changes.push(change),
        }
    }
    let met = expect.is_met(&after, &changes);
    let has_reacted = loading.is_none() && (!notes.is_empty() || met.unwrap_or(is_sure));
    notes.extend(loading.map(|page| Note::Loading(page.without_children())));
    Look {
        has_reacted,
        look_again: match loading {
            Some(_) => Some(sent + loading::LOAD_TIME),
            None => look_again
                .filter(|_| !is_sure)
                .map(|it| it.min(sent + LONGEST_DOUBT)),
        },
        settled: Settled {
            after: Some(after.clone()),
            changes,
            meanwhile,
            notes,
            changed,
            met,
            ..Settled::default()
        },
    }
}

async fn arranged(observer: &Observer<'_>, before: &Location, id: WindowId) -> Result<Settled> {
    let after = observer.refresh(before).await?;
    let showing = after.window(id).filter(|window| !window.minimized);
    Ok(Settled {
        changed: after.window(id) != before.window(id),
        notes: Vec::from_iter(showing.map(|window| Note::Placed(window.bounds))),
        after: Some(Arc::new(View::without_tree(after))),
        ..Settled::default()
    })
}

/// Waits until the window's picture has changed and come to rest.
async fn await_pixels(observer: &Observer<'_>, before: &View, limit: Duration) -> Result<()> {
    let Some(window) = before.location.front_window() else {
        return Ok(());
    };
    let look = || async {
        let shot = observer
            .reader
            .screenshot(window.id, &observer.deadline())
            .await;
        Ok(shot.ok().map(|shot| fingerprint(&shot.image)))
    };
    let old = before.picture.as_ref().map(|seen| seen.whole);
    let (mut last, mut resting) = (None, 0);
    let is_over = |now: &Option<u64>| {
        resting = if *now != old && *now == last {
            resting + 1
        } else {
            0
        };
        last = *now;
        now.is_none() || resting == RESTING_PICTURES
    };
    let wait = Wait::polling(observer, limit.min(Expect::Anything.limit()));
    wait.pause().await?;
    wait.until(look, is_over).await.map(drop)
}
