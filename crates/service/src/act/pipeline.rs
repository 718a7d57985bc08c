//! The stages that every step goes through: take the permit, read the app, aim, judge, ask, send once,
//! and settle. `report` then makes the reply and records it.

use std::{sync::Arc, time::Duration};

use deskhand_desktop::{Code, Error, Outcome, Result};
use deskhand_tree::{
    Arrange, States,
    diff::{Change, focus},
    subject::Subject,
};

use super::{
    Actor,
    aim::Aiming,
    facts::judge,
    maybe_sent,
    report::changes_since,
    routes::{self, Entering, Entry},
    screenshot,
    settle::{
        Attribution, Before, Expect, Settled, await_new_dialog, document_before, means_quit,
        settle, with_main_window,
    },
};
use crate::{
    model::{
        location::Location,
        step::Step,
        target::{Target, TargetSpec},
        view::{ALONE, View},
    },
    observe::{Events, Observer, Wait, masks::names_a_secret},
    policy::Risk,
    record::Recorder,
};

/// Toolkits tell which control has the focus a moment after its window has become active.
const FOCUS_TIME: Duration = Duration::from_secs(2);

/// Runs the steps of one operation.
pub struct Pipeline<'a> {
    pub actor: Actor<'a>,
    pub recorder: &'a Recorder,
    /// How long a target may take to appear.
    pub target_time: Duration,
    /// The client is told of the changes only when its batch ends.
    pub is_in_batch: bool,
}

/// A step that was sent, and what came of it.
pub(super) struct Sent {
    /// The view that the targets were found in.
    pub before: Arc<View>,
    /// The same, with the window behind a dialog that was read alone.
    pub whole: Arc<View>,
    /// The client's last view, and what had changed since when the step was sent.
    pub earlier: Option<(Arc<View>, Vec<Change>)>,
    /// The other apps that have opened a window since the client's last step.
    pub late_windows: Vec<String>,
    pub targets: Vec<Target>,
    pub expect: Expect,
    pub settled: Settled,
    pub entries: Vec<Entry>,
    /// What each target acts on, if the step is recorded.
    pub subjects: Vec<Subject>,
}

/// Why a step gave up its permit unsent, and must start again.
enum Restart {
    /// Its window must be raised before its text can be read.
    Covered(Arc<View>),
    UserIsTyping,
    Ask(Risk),
}

impl Pipeline<'_> {
    /// Takes one step through all the stages. It is sent at most once.
    pub(super) async fn run(
        &mut self,
        step: &Step,
        specs: &[TargetSpec],
        location: &Location,
    ) -> Result<Sent> {
        let observer = self.actor.observer;
        let mut location = location.clone();
        let mut approved = None;
        // Closing a window needs none of its text.
        let mut may_raise = !matches!(step, Step::Close(_));
        loop {
            if matches!(specs, [TargetSpec::Focus]) {
                location = self.bring_forward(location).await?;
            }
            match self
                .attempt(step, specs, &location, approved.as_ref(), may_raise)
                .await?
            {
                Ok(sent) => return Ok(sent),
                Err(Restart::Covered(view)) => {
                    may_raise = false;
                    screenshot::uncover(&mut self.actor, &view).await?;
                }
                Err(Restart::UserIsTyping) => self.actor.await_pause_in_typing().await?,
                Err(Restart::Ask(risk)) => {
                    self.actor.ask(&location.app, &risk).await?;
                    check_unchanged(observer, specs, &location).await?;
                    approved = Some(risk);
                }
            }
            if !matches!(step, Step::Launch(_)) {
                location = observer.refresh(&location).await?;
            }
        }
    }

    /// The stages that need the permit. `approved` is the question that the user has said yes to.
    async fn attempt(
        &mut self,
        step: &Step,
        specs: &[TargetSpec],
        location: &Location,
        approved: Option<&Risk>,
        may_raise: bool,
    ) -> Result<std::result::Result<Sent, Restart>> {
        let observer = self.actor.observer;
        let mut permit = self.actor.permit(&location.app).await?;

        let (mut events, view) = read(observer, step, specs, location, approved.is_none()).await?;
        if may_raise && view.covered().is_some() {
            return Ok(Err(Restart::Covered(view)));
        }

        let history = observer.memory.histories.of(location.app.key);
        let _under_way = history.begin_step();
        if step.needs_tree() {
            history.saw(&view, None);
        }

        let aiming = Aiming {
            permit: &permit,
            step,
            specs,
            events: &events,
            target_time: self.target_time,
        };
        let (mut before, mut targets) = aiming.find(view).await?;
        routes::panels::record_opened(observer, self.recorder, location);
        if await_new_dialog(&permit, step, &before).await? {
            (before, targets) = aiming.find(observer.view_again(location).await?).await?;
        }
        observer.progress.note(|attempt| {
            attempt.intent = step.intent(&before, &targets);
            attempt.secret = is_for_password(step, specs, &targets);
        });

        match (judge(observer, step, &before, &targets).await?, approved) {
            // They began while the app was being read. A question would take the keyboard too.
            _ if permit.user.is_typing() => return Ok(Err(Restart::UserIsTyping)),
            (Some(risk), None) => return Ok(Err(Restart::Ask(risk))),
            (risk, _) if risk.as_ref() != approved => return Err(changed_meanwhile()),
            _ => {}
        }

        let subjects = self
            .recorder
            .subjects(observer, step, &before, &targets)
            .await;
        permit.user.announce(&location.app, false);
        let whole = with_main_window(observer, step, &before).await?;
        let baseline = Before {
            apps: observer.running().await?,
            view: &whole,
            document: document_before(observer, step, location).await,
        };
        let late_windows = observer.late_windows(&baseline.apps, Some(&location.app));
        let mut attribution = Attribution::new(history, step, targets.first(), &whole);
        let shown = observer.last_shown(location).filter(|_| step.needs_tree());
        let earlier = shown.and_then(|(shown, age)| {
            let changes = changes_since(&shown, &whole)?;
            attribution.learn(&shown, age, &changes);
            Some((shown, changes))
        });
        let pointer = observer.memory.histories.pointer();
        events.clear();
        if let Some(target) = targets.first() {
            observer.note_edit(step, target);
        }
        let mut entering = Entering::new(approved.is_some());
        let expect = match routes::send(&permit, step, &before, &targets, &mut entering).await {
            Err(error)
                if error.outcome == Outcome::Unknown
                    && step.needs_tree()
                    && means_quit(observer, &error, location).await =>
            {
                Expect::Anything
            }
            sent => sent?,
        };

        attribution.mark_sent(pointer, observer.memory.histories.pointer());
        permit.release_input();
        // An app can take long to start, and no other step or question should wait for that.
        let _permit = (!matches!(step, Step::Launch(_))).then_some(permit);
        let settled = settle(observer, &baseline, attribution, events, &expect)
            .await
            .map_err(maybe_sent)?;
        if !settled.apps.is_empty() {
            observer.note_apps_after_step(settled.apps.clone());
        }
        Ok(Ok(Sent {
            before,
            whole,
            earlier,
            late_windows,
            targets,
            expect,
            settled,
            entries: entering.entries,
            subjects,
        }))
    }

    /// Raises the window that keys are for, where the policy must know which control has the focus.
    /// Toolkits tell that only while the window is active.
    async fn bring_forward(&mut self, location: Location) -> Result<Location> {
        let observer = self.actor.observer;
        let behind = location.front_window().filter(|window| !window.active);
        let Some(window) = behind.filter(|_| observer.policy.asks_in(&location.app)) else {
            return Ok(location);
        };
        let events = observer.events(&location).await;
        let permit = self.actor.permit(&location.app).await?;
        permit.user.announce(&location.app, false);
        permit.arrange(window.id, Arrange::Focus).await?;
        drop(permit);
        let is_known = |view: &Arc<View>| {
            view.picture.is_some()
                || view.covered().is_some()
                || view.front().and_then(focus).is_some()
        };
        let wait = Wait::on(observer, events, FOCUS_TIME);
        let view = wait
            .until(|| observer.view_again(&location), is_known)
            .await?;
        Ok(view.location.clone())
    }
}

/// The view that a step starts from, and the app's events since. With `may_reuse`, the client's last
/// view serves if it still holds.
async fn read(
    observer: &Observer<'_>,
    step: &Step,
    specs: &[TargetSpec],
    location: &Location,
    may_reuse: bool,
) -> Result<(Events, Arc<View>)> {
    if !step.needs_tree() {
        return Ok((
            Events::default(),
            Arc::new(View::without_tree(location.clone())),
        ));
    }
    let view = async {
        if may_reuse && let Some(view) = observer.still_valid_view(step, specs, location).await {
            return Ok(view);
        }
        observer.view(location).await
    };
    observer.read_watching(location, view).await
}

/// Reads a target again that was found beforehand, such as a menu's item, since aiming will not.
async fn check_unchanged(
    observer: &Observer<'_>,
    specs: &[TargetSpec],
    location: &Location,
) -> Result<()> {
    if let [TargetSpec::Found(target)] = specs {
        let now = observer
            .probe(location, &target.node().handle, ALONE)
            .await?;
        if now.name != target.node().name || now.is(States::DISABLED) {
            return Err(changed_meanwhile());
        }
    }
    Ok(())
}

/// Whether a step's text is meant for a password field, going by the target or else by what was asked for.
pub(super) fn is_for_password(step: &Step, specs: &[TargetSpec], targets: &[Target]) -> bool {
    let is_meant = match (targets, specs) {
        ([field], _) => field.node().is(States::PASSWORD),
        (_, [TargetSpec::Element(selector)]) => selector.steps.last().is_some_and(|step| {
            let name = step.name.as_ref().map(|name| name.text());
            name.or(step.id.as_deref()).is_some_and(names_a_secret)
        }),
        _ => false,
    };
    is_meant && step.text().is_some()
}

fn changed_meanwhile() -> Error {
    Error::new(
        Code::Stale,
        "the target changed while the user was being asked. Nothing was sent; see again",
    )
}
