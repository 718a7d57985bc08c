//! Fills the timeline with the user's input and with looks at their apps, and keeps its steps.

use std::{collections::HashMap, time::Duration};

use deskhand_platform::{HANG_TIME, InputKind, UserInput, UserInputs, WindowHit};
use deskhand_tree::{App, AppKey, Node, Point};
use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::{
    sync::{mpsc, oneshot, watch},
    time::{Instant, sleep, sleep_until, timeout},
};

use super::{
    Watch,
    files::FileDialogs,
    hidden::{HIDDEN_KEYS, passwords_entered},
    steps::{LeftOut, Reducer},
    timeline::{Input, Look, REACTION_TIME, Timeline},
};
use crate::{
    model::{
        location::Location,
        view::{ALONE, View},
    },
    observe::Events,
    peer::ClientKey,
};

/// The pause between looks just after input, since apps forget to send some events.
const BUSY_POLL: Duration = Duration::from_millis(120);
const BUSY_TIME: Duration = Duration::from_secs(1);
const IDLE_POLL: Duration = Duration::from_secs(1);
/// The least pause between two looks, in which a burst of events can end.
const GAP: Duration = Duration::from_millis(10);
/// How long an app is still read after the user has left it, for the result of their last step.
const RESULT_TIME: Duration = Duration::from_secs(5);
/// How long saving waits for a last look.
const LAST_LOOK_TIME: Duration = Duration::from_secs(5);
const REDUCE_INTERVAL: Duration = Duration::from_millis(500);

/// Where the user is at work.
#[derive(Clone, Copy, Default)]
struct Attention {
    /// The window under the pointer.
    hovered: Option<WindowHit>,
    /// When the pointer last moved.
    moved: Option<Instant>,
    /// The app and the time of the last key or click.
    used: Option<(AppKey, Instant)>,
}

/// The reasons to read an app. One that has several is read for the first.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Interest {
    Front,
    Hovered,
    Used,
}

struct Follower<'a> {
    watch: &'a Watch<'a>,
    timeline: Mutex<Timeline>,
    attention: watch::Sender<Attention>,
    /// Counts the looks.
    looked: watch::Sender<usize>,
}

/// Keeps the user's steps until the watch is to end.
pub(super) async fn run(watch: &Watch<'_>, inputs: UserInputs, ready: oneshot::Sender<()>) {
    let follower = Follower {
        watch,
        timeline: Mutex::default(),
        attention: watch::Sender::default(),
        looked: watch::Sender::default(),
    };
    let (presses, to_test) = mpsc::unbounded_channel();
    let (is_over, ends) = oneshot::channel();
    let listening = async {
        follower.listen(inputs, presses).await;
        let _ = timeout(LAST_LOOK_TIME, follower.last_look()).await;
        drop::<oneshot::Sender<()>>(is_over);
    };
    let reading = async {
        tokio::join!(
            listening,
            follower.test_hits(to_test),
            Box::pin(follower.read(Interest::Front, Some(ready))),
            Box::pin(follower.read(Interest::Hovered, None)),
            Box::pin(follower.read(Interest::Used, None)),
        )
    };
    tokio::select! {
        () = Box::pin(follower.reduce(ends)) => {}
        _ = reading => {}
    }
}

impl Follower<'_> {
    /// Puts the input to apps that may be watched on the timeline, and drops all other at once.
    async fn listen(
        &self,
        mut inputs: UserInputs,
        presses: mpsc::UnboundedSender<(Instant, WindowHit, Point)>,
    ) {
        let (mut apps, mut is_in_launcher) = (HashMap::<AppKey, App>::new(), false);
        loop {
            let UserInput { at, kind, to } = tokio::select! {
                biased;
                Some(input) = inputs.recv() => input,
                () = self.watch.ending.cancelled() => return,
            };
            if kind == InputKind::Move {
                (self.attention).send_modify(|it| (it.hovered, it.moved) = (to, Some(at)));
                continue;
            }
            let Some(to) = to else { continue };
            if self.watch.observer.supervisor.is_launcher(to.app) {
                // The hotkey that brought up its bar was reported for the app in front.
                if matches!(kind, InputKind::Key(_))
                    && !std::mem::replace(&mut is_in_launcher, true)
                {
                    self.timeline.lock().drop_shortcut(at - RESULT_TIME);
                }
                continue;
            }
            is_in_launcher = false;
            // An app's names, by which it may be blocked, can come with a later window.
            if !apps.contains_key(&to.app) || matches!(kind, InputKind::Press { .. }) {
                let running = self.watch.observer.running().await.unwrap_or_default();
                apps.extend(running.into_iter().map(|app| (app.key, app)));
            }
            let is_passive = matches!(kind, InputKind::Wheel | InputKind::Release { .. });
            let is_admitted = apps.get(&to.app).is_some_and(|app| match is_passive {
                true => self.watch.may_watch(app),
                false => self.watch.admits(app),
            });
            if !is_admitted {
                continue;
            }
            if let InputKind::Press { point, .. } = kind {
                let _ = presses.send((at, to, point));
            }
            let hit = None;
            self.timeline.lock().add_input(Input { at, kind, to, hit });
            (self.attention).send_modify(|it| it.used = Some((to.app, at)));
        }
    }

    /// Asks the app what is at the point of each press, which it mostly answers before the release.
    async fn test_hits(&self, mut presses: mpsc::UnboundedReceiver<(Instant, WindowHit, Point)>) {
        while let Some((at, to, point)) = presses.recv().await {
            if at.elapsed() > REACTION_TIME {
                continue;
            }
            let (reader, deadline) = (
                self.watch.observer.reader,
                self.watch.observer.within(HANG_TIME),
            );
            let Some(handle) = reader.topmost_at(to.app, to.window, point, &deadline).await else {
                continue;
            };
            let (answered, look) = (Instant::now(), self.timeline.lock().latest(to.app).cloned());
            let Some(view) = look.map(|it| it.view) else {
                continue;
            };
            // A view lacks a spreadsheet's empty cells.
            let found = match view
                .root
                .walk()
                .find(|it| it.handle == handle)
                .map(Node::without_children)
            {
                None => self
                    .watch
                    .observer
                    .probe(&view.location, &handle, ALONE)
                    .await
                    .ok(),
                listed => listed,
            };
            let mut timeline = self.timeline.lock();
            if let Some(press) = timeline.inputs.iter_mut().find(|it| it.at == at) {
                press.hit = found.map(|element| (element, answered));
            }
        }
    }

    /// Reads one app after the other, whichever has this claim to it, whenever it may have changed.
    async fn read(&self, interest: Interest, mut ready: Option<oneshot::Sender<()>>) {
        let (observer, mut attention) = (self.watch.observer, self.attention.subscribe());
        let (mut followed, mut events) = (None, Events::default());
        loop {
            let now = *attention.borrow_and_update();
            let apps = observer.running().await.unwrap_or_default();
            (self.timeline.lock()).keep_apps(|key| apps.iter().any(|app| app.key == key));
            let location = choose(interest, now, &apps).filter(|it| self.watch.may_watch(&it.app));
            let app = location.as_ref().map(|it| it.app.key);
            if std::mem::replace(&mut followed, app) != app {
                events = match &location {
                    Some(location) => observer.events(location).await,
                    None => Events::default(),
                };
            }
            let announced = tokio::sync::Notify::new();
            let note_events = async {
                loop {
                    let new = events.take_next().await;
                    let app = app.unwrap_or_default();
                    self.timeline.lock().add_events(Instant::now(), app, new);
                    announced.notify_one();
                }
            };
            let look_and_pause = async {
                let began = Instant::now();
                let is_pictured = match &location {
                    Some(location) => self.look(location).await,
                    None => false,
                };
                drop(ready.take());
                let latest = now.used.map(|(_, at)| at).max(now.moved);
                let is_busy = latest.is_some_and(|at| at.elapsed() < BUSY_TIME);
                // The app and the machine need time for the user too. Reading pixels takes the most.
                let rest = began.elapsed() / if is_busy { 4 } else { 1 };
                sleep(if is_pictured {
                    IDLE_POLL
                } else {
                    rest.clamp(GAP, BUSY_POLL)
                })
                .await;
                tokio::select! {
                    () = announced.notified() => {}
                    _ = attention.changed() => {}
                    () = sleep(if is_busy { BUSY_POLL } else { IDLE_POLL }), if !is_pictured => {}
                }
            };
            tokio::select! {
                () = look_and_pause => {}
                () = note_events => {}
            }
        }
    }

    /// Says whether the app had to be read from its pixels. One that cannot be read gives no look.
    async fn look(&self, location: &Location) -> bool {
        let began = Instant::now();
        let view = self.watch.observer.view(location).await.ok();
        let is_pictured = view.as_ref().is_some_and(|it| it.picture.is_some());
        if let Some(view) = view {
            if cfg!(target_os = "macos") {
                self.keep_hidden_passwords(&view);
            }
            let ended = Instant::now();
            self.timeline.lock().add_look(Look { view, began, ended });
        }
        self.looked.send_modify(|count| *count += 1);
        is_pictured
    }

    /// Keeps the passwords that were entered since the last look, in the place of that look.
    fn keep_hidden_passwords(&self, view: &View) {
        let Some(last) = self.timeline.lock().latest(view.location.app.key).cloned() else {
            return;
        };
        for shown in passwords_entered(&last.view, view) {
            (self.watch).keep_at(shown, Timestamp::now() - last.ended.elapsed(), &[], false);
            self.watch.leave_out(HIDDEN_KEYS);
        }
    }

    /// Waits for a look that shows what came of the last input.
    async fn last_look(&self) {
        let Some((app, at)) = self.attention.borrow().used else {
            return;
        };
        let due = at + 2 * REACTION_TIME;
        sleep_until(due).await;
        let is_seen = |_: &usize| {
            let timeline = self.timeline.lock();
            timeline.latest(app).is_some_and(|it| it.began >= due)
        };
        if at.elapsed() < RESULT_TIME && self.watch.observer.reader.is_running(app) {
            let _ = self.looked.subscribe().wait_for(is_seen).await;
        }
    }

    /// Turns the timeline into steps as it grows, and all the rest when `ends` does.
    async fn reduce(&self, mut ends: oneshot::Receiver<()>) {
        let (mut reducer, mut dialogs) = (Reducer::default(), FileDialogs::default());
        let (start, start_time) = (Instant::now(), Timestamp::now());
        loop {
            let is_over = timeout(REDUCE_INTERVAL, &mut ends).await.is_ok();
            let (steps, left_out) =
                reducer.advance(&mut self.timeline.lock(), Instant::now(), is_over);
            let time_of = |at: Instant| start_time + at.saturating_duration_since(start);
            for LeftOut { at, what } in left_out {
                (self.watch.recorder).leave_out(&ClientKey::Person, at.map(time_of), what);
            }
            for step in dialogs.condense(steps, is_over) {
                let bar = self.watch.menu_bar(&step.shown).await;
                let at = time_of(step.at);
                self.watch
                    .keep_at(step.shown, at, &bar, step.caused_changes);
            }
            if is_over {
                return;
            }
        }
    }
}

/// The app, and the window of it, that is to be read for this reason.
fn choose(interest: Interest, attention: Attention, apps: &[App]) -> Option<Location> {
    let of_key = |key| {
        apps.iter()
            .find(|app| app.key == key)
            .cloned()
            .map(Location::of)
    };
    let front = apps.iter().find(|app| app.frontmost).map(|app| app.key);
    let hovered = attention.hovered.map(|it| it.app);
    let used = attention.used.filter(|(_, at)| at.elapsed() < RESULT_TIME);
    let mut location = of_key(match interest {
        Interest::Front => front?,
        Interest::Hovered => hovered.filter(|_| hovered != front)?,
        Interest::Used => used
            .map(|(app, _)| app)
            .filter(|it| ![front, hovered].contains(&Some(*it)))?,
    })?;
    // A look leaves out the app's other full windows, unless it is asked for one.
    let is_other = |id| {
        location.window(id).is_some_and(|it| !it.dialog)
            && location.main_window().is_some_and(|it| it.id != id)
    };
    let is_typing = attention
        .used
        .is_some_and(|(_, at)| attention.moved.is_none_or(|moved| moved < at));
    let pointed = attention.hovered.and_then(|it| it.window);
    location.window = pointed.filter(|id| is_other(*id) && !is_typing);
    Some(location)
}
