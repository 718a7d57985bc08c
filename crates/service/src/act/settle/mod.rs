//! Waits for an app to react to a step, and finds what has changed.

use std::{sync::Arc, time::Duration};

use deskhand_desktop::{Code, Error, Result};
use deskhand_tree::{
    App, Node, States, WindowId,
    diff::{Change, ChangeKind, diff},
};

use crate::{
    model::{
        location::Location,
        view::{SHOWING, View},
    },
    observe::{Events, Observer, Wait, fingerprint},
};

mod expect;
mod launch;
mod notes;

pub use expect::{Expect, holds};
pub use notes::Note;

/// An app that never rests, as with an animation, is reported as it is after this many more looks.
const MAX_RESTLESS_LOOKS: usize = 3;
/// A picture has come to rest once it is the same this many times in a row.
const RESTING_PICTURES: usize = 6;

/// The desktop just before a step was sent.
pub struct Before<'a> {
    pub view: &'a View,
    pub apps: Vec<App>,
}

/// What came of a step.
#[derive(Default)]
pub struct Settled {
    /// `None` if the app has quit.
    pub after: Option<Arc<View>>,
    /// The app's events since `after` began to be read.
    pub events: Events,
    pub changes: Vec<Change>,
    pub notes: Vec<Note>,
    /// Something changed, even if the diff has no line for it.
    pub changed: bool,
    /// Whether the expected effect shows. `None` where any change may be the effect.
    pub met: Option<bool>,
}

impl Settled {
    /// Whether the app has reacted, so that there is nothing more to wait for.
    fn has_reacted(&self) -> bool {
        let only_begun = !self.changes.is_empty() && !self.changes.iter().any(is_telling);
        !self.notes.is_empty() || self.met.unwrap_or(self.changed && !only_begun)
    }

    /// Whether the expected effect is known to be missing, with nothing else to explain that.
    pub fn is_unmet(&self) -> bool {
        self.met == Some(false) && self.notes.is_empty()
    }
}

/// Waits until the app has reacted and its events have ended, or the time for this effect is up.
pub async fn settle(
    observer: &Observer<'_>,
    before: &Before<'_>,
    events: Events,
    expect: &Expect,
) -> Result<Settled> {
    match expect {
        Expect::Arranged(window) => {
            return arranged(observer, &before.view.location, *window).await;
        }
        Expect::Launched(launch, pid) => {
            let app = launch::await_window(observer, launch, *pid, &before.apps).await?;
            let after = Some(Arc::new(View::without_tree(Location::of(app))));
            return Ok(Settled {
                after,
                changed: true,
                ..Settled::default()
            });
        }
        _ => {}
    }
    let location = &before.view.location;
    let look = || async {
        match compare(observer, before, expect).await {
            Err(error) if means_quit(observer, &error, location).await => Ok(Settled {
                notes: vec![Note::Quit(location.app.clone())],
                changed: true,
                ..Settled::default()
            }),
            other => other,
        }
    };
    let wait = Wait::on(observer, events, expect.limit()).waiting_for("the app to react");
    let settled = if before.view.picture.is_some() {
        await_pixels(observer, before.view, expect.limit()).await?;
        look().await?
    } else {
        let mut reactions = 0;
        let is_over = |settled: &Settled| {
            reactions += usize::from(settled.has_reacted());
            settled.after.is_none()
                || settled.has_reacted()
                    && (!wait.has_new_events() || reactions > MAX_RESTLESS_LOOKS)
        };
        wait.pause().await?;
        wait.until(look, is_over).await?
    };
    Ok(Settled {
        events: wait.events(),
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

/// Reads the app again, and compares it with how it was.
async fn compare(
    observer: &Observer<'_>,
    baseline: &Before<'_>,
    expect: &Expect,
) -> Result<Settled> {
    let before = baseline.view;
    let apps = observer.running().await?;
    let mut location = observer.among(&apps, &before.location)?;
    // The same windows are read as before, and any new one.
    location.window = location.window.filter(|&id| {
        location
            .app
            .windows
            .iter()
            .any(|window| window.id == id && !window.dialog)
            || location.ocr
    });
    let after = observer
        .view_skipping(
            &location,
            before.skipped.clone(),
            SHOWING,
            &observer.deadline(),
        )
        .await?;
    let changes = diff(&before.root, &after.root);
    let notes = notes::elsewhere(observer, baseline, &after, &apps);
    let redrawn = before.picture.as_ref().map(|seen| seen.fingerprint)
        != after.picture.as_ref().map(|seen| seen.fingerprint);
    let moved = matches!(expect, Expect::Movement)
        && !before
            .root
            .walk()
            .map(|node| node.bounds)
            .eq(after.root.walk().map(|node| node.bounds));
    let edited = matches!(expect, Expect::Checked { changed: true, .. });
    let changed = !changes.is_empty() || !notes.is_empty() || redrawn || moved || edited;
    Ok(Settled {
        met: expect.is_met(&after, &changes),
        after: Some(Arc::new(after)),
        changes,
        notes,
        changed,
        ..Settled::default()
    })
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

/// Whether a change is more than the start of a reaction, as a move of the focus or a button going
/// down often is.
fn is_telling(change: &Change) -> bool {
    let only_pressed = |old: &Node| {
        (old.states ^ change.element.states) - States::FOCUSED == States::PRESSED
            && old.name == change.element.name
    };
    change.kind != ChangeKind::Focused && !change.old.as_ref().is_some_and(only_pressed)
}

#[cfg(test)]
mod tests {
    use deskhand_tree::{Ref, Role};

    use super::*;

    #[test]
    fn a_reaction_is_more_than_a_focus_or_a_press_and_meets_the_expectation() {
        let window = |name: &str, states| {
            let button = Node {
                reference: Some(Ref(2)),
                ..Node::new(Role::Button, name).with_states(states)
            };
            Node {
                reference: Some(Ref(1)),
                ..Node::new(Role::Window, "Player").with_children([button])
            }
        };
        let none = States::empty();
        for (name, states, met, has_reacted) in [
            ("Play", none, None, false),
            ("Play", States::FOCUSED, None, false),
            ("Play", States::FOCUSED | States::PRESSED, None, false),
            ("Pause", none, None, true),
            ("Pause", none, Some(false), false),
            ("Play", none, Some(true), true),
        ] {
            let changes = diff(&window("Play", none), &window(name, states));
            let mut settled = Settled {
                changed: !changes.is_empty(),
                changes,
                met,
                ..Settled::default()
            };
            assert_eq!(
                settled.has_reacted(),
                has_reacted,
                "{name} {states:?} {met:?}"
            );
            settled.notes.push(Note::InFront(App::default()));
            assert!(settled.has_reacted() && !settled.is_unmet());
        }
    }
}
