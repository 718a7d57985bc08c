//! Infers the user's steps from apps' events, on a desktop that does not report their input.
//!
//! The app in front is read whenever it sends events, and `inference` compares each `look` with the
//! one before. A change of the control that has the keyboard is a step (`controls`), and so is a menu
//! item that the app has reacted to (`menus`). No toolkit announces a button's press, so most other
//! changes become a note (`gap`).

mod controls;
mod gap;
mod inference;
mod look;
mod menus;
#[cfg(test)]
mod tests;

use std::{collections::HashMap, time::Duration};

use deskhand_platform::{AppEvent, Budget, HANG_TIME};
use deskhand_tree::{App, AppKey, States, text::quote_unless_plain};
use futures_util::{FutureExt, future::join_all};
use jiff::Timestamp;
use tokio::{
    sync::oneshot,
    time::{Instant, sleep, timeout},
};

use super::{Shown, Watch};
use crate::{
    model::{
        location::Location,
        view::{ALONE, SHOWING},
    },
    observe::Events,
    peer::ClientKey,
};
use inference::{Finding, Inference};

/// How often the desktop is asked which app is in front.
const FRONT_POLL: Duration = Duration::from_millis(200);
/// The longest pause between two looks, since apps forget to send some events.
const IDLE_POLL: Duration = Duration::from_secs(1);
/// The pause before a look, in which a burst of events can end.
const BURST_TIME: Duration = Duration::from_millis(10);
/// What changes this soon after a step of deskhand's own is not the user's doing.
const OWN_STEP_TIME: Duration = Duration::from_secs(1);
/// How many apps are read at the start, so that the click which brings one to the front is seen.
const APPS_READ_AHEAD: usize = 12;

impl Watch<'_> {
    /// What the user is told at the start of such a recording.
    pub const LIMITS_WITHOUT_INPUT: &'static str = "This desktop hides keys and clicks. Fields, \
        boxes, lists, tabs and menus are recorded. Buttons, links, shortcuts and drags are not: \
        saving names the places where one is missing.";
}

/// An app that has been read.
struct Followed {
    events: Events,
    /// Those that have come since the last look.
    news: Vec<AppEvent>,
    looked: Instant,
    inference: Inference,
}

/// Keeps the user's steps until the watch is to end. `ready` ends once they can begin.
pub(super) async fn run(watch: &Watch<'_>, ready: oneshot::Sender<()>) {
    let mut apps = read_ahead(watch).await;
    drop(ready);
    let mut current: Option<AppKey> = None;
    loop {
        let is_last = watch.ending.is_cancelled();
        let running = watch.observer.running().await.unwrap_or_default();
        let front = (running.iter()).find(|app| app.frontmost && watch.admits(app));
        let staying = front.map(|app| app.key).filter(|_| !is_last);
        if let Some(key) = current.filter(|key| Some(*key) != staying)
            && let Some(left) = apps.get_mut(&key)
        {
            left.leave(watch, running.iter().find(|app| app.key == key))
                .await;
        }
        if is_last {
            return;
        }
        apps.retain(|key, _| watch.observer.reader.is_running(*key));
        let has_come = std::mem::replace(&mut current, staying) != staying;
        let Some(app) = front else {
            sleep(FRONT_POLL).await;
            continue;
        };
        let followed = match apps.remove(&app.key) {
            Some(followed) => followed,
            None => Followed::start(watch, app).await,
        };
        let followed = apps.entry(app.key).or_insert(followed);
        if has_come || !followed.news.is_empty() || followed.looked.elapsed() > IDLE_POLL {
            followed.look(watch, app).await;
        }
        if let Ok(events) = timeout(FRONT_POLL, followed.events.take_next()).await {
            followed.news.extend(events);
            sleep(BURST_TIME).await;
        }
    }
}

async fn read_ahead(watch: &Watch<'_>) -> HashMap<AppKey, Followed> {
    let running = watch.observer.running().await.unwrap_or_default();
    let open = running.iter().filter(|app| watch.may_watch(app));
    let reads = open.take(APPS_READ_AHEAD).map(|app| {
        timeout(HANG_TIME, async {
            let mut followed = Followed::start(watch, app).await;
            followed.read(watch, app).await;
            if !app.frontmost {
                followed.inference.leave(Instant::now());
            }
            (app.key, followed)
        })
    });
    join_all(reads).await.into_iter().flatten().collect()
}

impl Followed {
    async fn start(watch: &Watch<'_>, app: &App) -> Self {
        Self {
            events: watch.observer.events(&Location::of(app.clone())).await,
            news: Vec::new(),
            looked: Instant::now(),
            inference: Inference::default(),
        }
    }

    /// Reads the app without its pixels. Returns false if it runs and gives no tree.
    async fn read(&mut self, watch: &Watch<'_>, app: &App) -> bool {
        let (observer, location) = (watch.observer, Location::of(app.clone()));
        let own_step = observer.memory.histories.of(app.key).last_step();
        if own_step.is_some_and(|at| self.looked < at + OWN_STEP_TIME) {
            self.inference.forget();
        }
        (self.news).extend(self.events.take_next().now_or_never().unwrap_or_default());
        self.looked = Instant::now();
        let main = location.main_window().map(|window| window.id);
        let others = (app.windows.iter()).filter(|it| !it.dialog && Some(it.id) != main);
        let (skip, deadline) = (others.map(|it| it.id).collect(), observer.deadline());
        let Ok(view) = observer
            .tree_view(&location, skip, SHOWING, &deadline)
            .await
        else {
            self.news.clear();
            return !observer.reader.is_running(app.key);
        };
        let has_tree = !view.front().is_some_and(|it| it.is(States::OCR));
        (self.inference).look(view, self.looked, std::mem::take(&mut self.news));
        let (item, hidden) = (self.inference.item_in_doubt(), true);
        if let Some(item) = item.map(|it| it.handle.clone())
            && let Ok(item) = observer
                .probe(&location, &item, Budget { hidden, ..ALONE })
                .await
        {
            self.inference.saw_item(&item);
        }
        has_tree
    }

    async fn look(&mut self, watch: &Watch<'_>, app: &App) {
        if !self.read(watch, app).await {
            let name = quote_unless_plain(&app.name);
            watch.leave_out(format!(
                "what you did in {name} while that could not be read"
            ));
        }
        self.hand_over(watch).await;
    }

    /// Takes a last look at an app that the user has left. Without `app`, it has closed its windows.
    async fn leave(&mut self, watch: &Watch<'_>, app: Option<&App>) {
        match app {
            Some(app) => {
                let _ = timeout(HANG_TIME, self.read(watch, app)).await;
                self.inference.leave(Instant::now());
            }
            None => self.inference.quit(Instant::now()),
        }
        self.hand_over(watch).await;
    }

    async fn hand_over(&mut self, watch: &Watch<'_>) {
        for finding in self.inference.take_findings() {
            match finding {
                Finding::Step(step) => {
                    let shown = Shown {
                        operation: step.operation,
                        targets: step.targets.into_iter().map(|it| it.path).collect(),
                        before: step.before,
                        after: Some(step.after),
                        secret: step.secret,
                    };
                    let bar = watch.menu_bar(&shown).await;
                    watch.keep_at(shown, Timestamp::now() - step.at.elapsed(), &bar, true);
                }
                Finding::Unseen(what) => match watch.recorder.count_steps(&ClientKey::Person) {
                    0 => watch.leave_out(format!("before step 1, {what}")),
                    steps => watch.leave_out(format!("after step {steps}, {what}")),
                },
            }
        }
    }
}
