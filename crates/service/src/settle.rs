//! Waits for an app to react, by its events.

use std::{sync::Arc, time::Duration};

use deskhand_desktop::{Code, Error, Result};
use deskhand_platform::{App, WindowId};
use deskhand_tree::{
    AppKey, Node, Ref, States,
    diff::{Change, ChangeKind, diff},
    text::{normalize, quote_start},
};
use tokio::time::{Instant, timeout};

use super::{
    apps::{Place, describe},
    call::Call,
    pixels::fingerprint,
    view::{SHOWING, View},
};

/// For what sends no events: windows, pixels, and apps that forget to.
pub(super) const POLL: Duration = Duration::from_millis(25);
const EVENTLESS_POLL: Duration = Duration::from_millis(250);
/// A gap this long ends a burst of events.
const QUIET: Duration = Duration::from_millis(4);
const LONGEST_BURST: Duration = Duration::from_millis(250);
/// An app that never rests, as with an animation, is reported as it is after this many more looks.
const MAX_RESTLESS_LOOKS: usize = 3;

/// What an action should bring about, which decides how long to wait for it.
#[derive(Clone, Debug, Default)]
pub(super) enum Expect {
    #[default]
    Anything,
    /// Nothing was sent.
    Nothing,
    /// More input follows, so little is waited for.
    Little,
    Movement,
    NewWindow,
    Closed(WindowId),
    Value(Option<Ref>, String),
    Typed(Option<Ref>, String),
    State(Option<Ref>, States, bool),
    /// The action has watched its own effect, which may lie beyond what a view holds.
    Checked {
        changed: bool,
        met: bool,
    },
}

impl Expect {
    fn patience(&self) -> Duration {
        Duration::from_millis(match self {
            Self::Nothing | Self::Checked { met: false, .. } => 0,
            Self::Little => 100,
            // GTK 4 animates a press for 250 ms before it acts.
            Self::Anything | Self::Movement | Self::Checked { .. } => 700,
            Self::Value(..) | Self::Typed(..) | Self::State(..) => 2000,
            Self::NewWindow | Self::Closed(_) => 3000,
        })
    }

    /// `None` where this expectation cannot tell.
    fn is_met(&self, after: &View, changes: &[Change]) -> Option<bool> {
        let find = |wanted: &Option<Ref>| {
            after
                .root
                .walk()
                .find(|node| wanted.is_some() && node.reference == *wanted)
        };
        let is_new_window =
            |change: &Change| change.kind == ChangeKind::Added && change.element.role.is_window();
        let legible = |node: &&Node| {
            !node.states.intersects(States::PASSWORD | States::UNCOVERED) && node.length.is_none()
        };
        match self {
            Self::NewWindow => Some(
                changes
                    .iter()
                    .any(|change| change.kind == ChangeKind::Added),
            ),
            Self::Closed(id) => Some(
                changes.iter().any(is_new_window)
                    || after
                        .place
                        .app
                        .windows
                        .iter()
                        .all(|window| window.id != *id),
            ),
            Self::Value(element, value) => {
                find(element).filter(legible).map(|node| holds(node, value))
            }
            Self::Typed(element, text) => find(element)
                .filter(legible)
                .map(|node| !changes.is_empty() && node.value.contains(text.trim())),
            Self::State(element, state, on) => {
                find(element).map(|node| node.states.intersects(*state) == *on)
            }
            Self::Checked { met, .. } => Some(*met),
            _ => None,
        }
    }
}

/// Whether an element's value is `wanted`, as text, as an option's name or as a number.
pub(super) fn holds(node: &Node, wanted: &str) -> bool {
    let number = |text: &str| text.trim().parse::<f64>().ok();
    if node.role.is_text_field() && node.range.is_none() {
        return node.value == wanted;
    }
    normalize(&node.value) == normalize(wanted)
        || number(&node.value).is_some_and(|own| Some(own) == number(wanted))
}

pub(super) struct Settled {
    /// `None` if the app has quit.
    pub after: Option<Arc<View>>,
    pub changes: Vec<Change>,
    pub notes: Vec<String>,
    /// Something changed, even if the diff has no line for it.
    pub changed: bool,
    /// The expectation is known to have failed.
    pub unmet: bool,
}

/// An app's events. Without them, waiting falls back to looking again.
#[derive(Clone)]
pub(super) struct Events(Option<deskhand_platform::Events>);

impl Events {
    pub fn clear(&mut self) {
        self.0.iter_mut().for_each(deskhand_platform::Events::clear);
    }

    fn pending(&self) -> bool {
        self.0.as_ref().is_some_and(|events| events.has_new())
    }

    /// The app is known to have sent none.
    pub fn is_calm(&self) -> bool {
        self.0
            .as_ref()
            .is_some_and(|events| !events.has_new() && !events.has_ended())
    }

    async fn next(&mut self, limit: Duration) -> bool {
        let event = async {
            if let Some(events) = &mut self.0 {
                events.arrival().await;
                return events.clear();
            }
            std::future::pending().await
        };
        timeout(limit, event).await.is_ok()
    }

    /// Waits for events and for their end, or until it is time to look anyway.
    async fn burst(&mut self, limit: Duration) {
        if self.next(limit.min(EVENTLESS_POLL)).await {
            let start = Instant::now();
            while start.elapsed() < LONGEST_BURST && self.next(QUIET).await {}
        }
    }
}

impl Call {
    pub async fn events(&self, place: &Place) -> Events {
        let mut events = Events(
            self.backend()
                .accessibility
                .events(place.app.key, &self.within(Duration::from_millis(500)))
                .await
                .ok(),
        );
        events.clear();
        events
    }

    /// Subscribes to the app's events while `look` runs, which spares a first look the wait.
    pub async fn watched<T>(
        &self,
        place: &Place,
        look: impl Future<Output = Result<T>>,
    ) -> Result<(Events, T)> {
        let (events, seen) = tokio::join!(self.events(place), look);
        Ok((events, seen?))
    }

    /// Waits until the app may have changed, but not past `end`. False if that has passed already.
    pub async fn await_change(&self, events: &mut Events, end: Instant) -> Result<bool> {
        let left = end.saturating_duration_since(Instant::now());
        if !left.is_zero() {
            self.deadline()
                .run(events.burst(left))
                .await
                .map_err(crate::from_backend)?;
        }
        Ok(!left.is_zero())
    }

    /// `front` is the app that was in front before the action.
    pub async fn settle(
        &self,
        before: &View,
        events: &mut Events,
        expect: &Expect,
        front: Option<AppKey>,
    ) -> Result<Settled> {
        let end = Instant::now() + expect.patience();
        let mut restless = 0;
        loop {
            match &before.picture {
                Some(_) => self.await_pixels(before, end).await?,
                None => drop(
                    self.await_change(events, end.max(Instant::now() + QUIET))
                        .await?,
                ),
            }
            let last = Instant::now() >= end;
            let mut settled = match self.compare(before, expect, front).await {
                Err(error) if self.means_quit(&error, &before.place).await => {
                    let notes = vec![format!(
                        "{} has quit, or has closed its last window",
                        describe(&before.place.app)
                    )];
                    return Ok(Settled {
                        after: None,
                        changes: Vec::new(),
                        notes,
                        changed: true,
                        unmet: false,
                    });
                }
                other => other?,
            };
            let met = settled
                .after
                .as_ref()
                .and_then(|after| expect.is_met(after, &settled.changes));
            settled.unmet = met == Some(false) && settled.notes.is_empty();
            let telling = settled.changed
                && (settled.changes.is_empty() || settled.changes.iter().any(is_telling));
            let done = !settled.notes.is_empty() || met.unwrap_or(telling);
            if last
                || before.picture.is_some()
                || done && (!events.pending() || restless == MAX_RESTLESS_LOOKS)
            {
                return Ok(settled);
            }
            restless += usize::from(done);
        }
    }

    /// An app that is quitting answers nothing more, and may take a while to go.
    pub async fn means_quit(&self, error: &Error, place: &Place) -> bool {
        let is_gone = |error: &Error| error.code == Code::NoApp;
        is_gone(error)
            || matches!(error.code, Code::Unresponsive | Code::NoTree)
                && self
                    .refresh(place)
                    .await
                    .is_err_and(|error| is_gone(&error))
    }

    async fn compare(
        &self,
        before: &View,
        expect: &Expect,
        front: Option<AppKey>,
    ) -> Result<Settled> {
        let apps = self.running().await?;
        let mut place = self.among(&apps, &before.place)?;
        // The same windows are read as before, and any new one.
        place.window = place.window.filter(|&id| {
            place
                .app
                .windows
                .iter()
                .any(|window| window.id == id && !window.dialog)
                || place.ocr
        });
        let after = self
            .view_skipping(&place, before.skipped.clone(), SHOWING, &self.deadline())
            .await?;
        let changes = diff(&before.root, &after.root);
        let notes = notes(before, &after, &apps, front, |app| self.is_own(app));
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
            after: Some(Arc::new(after)),
            changes,
            notes,
            changed,
            unmet: false,
        })
    }

    /// Waits until the window's picture has changed and come to rest.
    async fn await_pixels(&self, before: &View, end: Instant) -> Result<()> {
        let Some(window) = before.place.front_window() else {
            return Ok(());
        };
        let end = end.min(Instant::now() + Expect::Anything.patience());
        let mut last = None;
        let mut resting = 0;
        while Instant::now() < end && resting < 6 {
            self.pause(POLL).await?;
            let Ok(shot) = self
                .backend()
                .capture
                .screenshot(window.id, &self.deadline())
                .await
            else {
                break;
            };
            let now = Some(fingerprint(&shot.image));
            let is_new = now != before.picture.as_ref().map(|seen| seen.whole);
            resting = if is_new && now == last {
                resting + 1
            } else {
                0
            };
            last = now;
        }
        Ok(())
    }
}

/// A move of the focus, or a button going down, is often only the start of a reaction.
fn is_telling(change: &Change) -> bool {
    let only_pressed = |old: &Node| {
        (old.states ^ change.element.states) - States::FOCUSED == States::PRESSED
            && old.name == change.element.name
    };
    change.kind != ChangeKind::Focused && !change.old.as_ref().is_some_and(only_pressed)
}

/// What happened outside the windows that were read.
fn notes(
    before: &View,
    after: &View,
    apps: &[App],
    was_front: Option<AppKey>,
    is_own: impl Fn(&App) -> bool,
) -> Vec<String> {
    let app = &after.place.app;
    let mut notes = Vec::new();
    let is_news = |other: &&App| {
        other.frontmost && other.key != app.key && Some(other.key) != was_front && !is_own(other)
    };
    if let Some(other) = apps.iter().find(is_news) {
        notes.push(format!(
            "{} is now in front: see --app {}",
            describe(other),
            other.pid
        ));
    }
    let was_active = |id| {
        before
            .place
            .app
            .windows
            .iter()
            .any(|window| window.id == id && window.active)
    };
    if let Some(window) = app.windows.iter().find(|window| {
        window.active && after.skipped.contains(&window.id) && !was_active(window.id)
    }) {
        notes.push(format!(
            "window {} is now active: see",
            quote_start(&window.title, 200)
        ));
    }
    notes
}
