//! The one way in which anything is done to an app: resolve, check, ask, send once, settle, diff,
//! record.

use std::{sync::Arc, time::Duration};

use deskhand_desktop::{Code, Error, Operation, Outcome, Reply, Result, reply::Acted};
use deskhand_tree::{Node, Role, States, diff::diff, outline::mention};
use tokio::time::Instant;

use super::{
    actions::{Aim, Plan, Step},
    apps::Place,
    call::{Call, QUEUE_TIME, Receiver},
    checks::check,
    policy::Risk,
    resolve::Target,
    settle::{Events, Expect, Settled},
    view::{ALONE, View},
};
use crate::record::Performed;

/// Forms enable their button a moment after the last field was filled.
const ENABLE_TIME: Duration = Duration::from_millis(400);

/// A step that was sent, and what came of it.
struct Taken {
    before: Arc<View>,
    targets: Vec<Target>,
    expect: Expect,
    settled: Settled,
    events: Events,
    receivers: Vec<Receiver>,
}

impl Call {
    pub async fn act(&self, operation: &Operation) -> Result<Reply> {
        let plan = Plan::of(operation)?;
        self.trace.lock().has_password = plan.step.has_password(&plan.aims, &[]);
        let place = self.place(plan.hints()).await?;
        self.carry_out(operation, plan, place).await
    }

    pub async fn carry_out(
        &self,
        operation: &Operation,
        mut plan: Plan<'_>,
        mut place: Place,
    ) -> Result<Reply> {
        self.fill_in_secret(&mut plan.step, &place).await?;
        let steps = match &plan.step {
            Step::Keys { chords, .. } if self.judges_each_key(&place.app) => {
                let last = chords.len() - 1;
                chords
                    .iter()
                    .enumerate()
                    .map(|(index, chord)| Step::Keys {
                        chords: vec![*chord],
                        more: index < last,
                    })
                    .collect()
            }
            step => vec![step.clone()],
        };
        let mut taken = self.take(&steps[0], &plan.aims, &place).await?;
        for (step, sent) in steps[1..].iter().zip(1..) {
            let next = async {
                place = self.refresh(&place).await?;
                self.take(step, &plan.aims, &place).await
            };
            let next = next.await.map_err(|error| Error {
                message: format!("after {sent} of {} keys: {}", steps.len(), error.message),
                outcome: Outcome::Unknown,
                ..error
            })?;
            let changes = next
                .settled
                .after
                .as_ref()
                .map(|after| diff(&taken.before.root, &after.root))
                .unwrap_or_default();
            let changed = next.settled.changed || !changes.is_empty();
            taken.settled = Settled {
                changes,
                changed,
                ..next.settled
            };
            taken.events = next.events;
            taken.receivers.extend(next.receivers);
        }
        self.report(operation, &plan.step, taken)
    }

    async fn take(&self, step: &Step, aims: &[Aim], place: &Place) -> Result<Taken> {
        let mut place = place.clone();
        let mut approved: Option<Risk> = None;
        // Closing a window needs none of its text.
        let mut may_raise = !matches!(step, Step::Close(_));
        loop {
            if matches!(aims, [Aim::Focus]) {
                place = self.bring_forward(&place).await?;
            }
            let floor = self.floor().await?;
            let turn = self.service.memory.lock().app(place.app.key).turn.clone();
            let turn = self
                .within(QUEUE_TIME)
                .run(turn.lock_owned())
                .await
                .map_err(crate::from_backend)?;
            let look = async {
                if approved.is_none()
                    && let Some(view) = self.still_valid_view(step, aims, &place).await
                {
                    return Ok(view);
                }
                self.view(&place).await
            };
            let (mut events, found) = self.watched(&place, look).await?;
            if found.covered().is_some() && std::mem::take(&mut may_raise) {
                drop((floor, turn));
                self.uncover(&found).await?;
                place = self.refresh(&place).await?;
                continue;
            }
            let (before, targets) = self.aim(step, aims, found, &mut events).await?;
            self.trace.lock().intent = step.intent(&targets);
            self.trace.lock().has_password = step.has_password(aims, &targets);

            let risk = self.judge(step, &before, &targets).await?;
            match (risk, &approved) {
                // They began while the app was being read. A question would take the keyboard too.
                _ if self.is_user_typing() => {
                    drop((floor, turn));
                    self.await_pause_in_typing().await?;
                    place = self.refresh(&place).await?;
                    continue;
                }
                (risk, Some(approved)) if risk.as_ref() != Some(approved) => {
                    return Err(changed_meanwhile());
                }
                (Some(risk), None) => {
                    drop((floor, turn));
                    self.ask(&place.app, &risk).await?;
                    self.check_unchanged(aims, &place).await?;
                    approved = Some(risk);
                    place = self.refresh(&place).await?;
                    continue;
                }
                _ => {}
            }

            self.trace.lock().is_approved = approved.is_some();
            self.announce(&place.app, false);
            let front = self
                .running()
                .await?
                .iter()
                .find(|app| app.frontmost)
                .map(|app| app.key);
            events.clear();
            let expect = match self.send(step, &before, &targets).await {
                Err(error)
                    if error.outcome == Outcome::Unknown
                        && self.means_quit(&error, &place).await =>
                {
                    Expect::Anything
                }
                sent => sent?,
            };
            let settled = self.settle(&before, &mut events, &expect, front).await;
            let settled = settled.map_err(|error| error.with_outcome(Outcome::Unknown))?;
            return Ok(Taken {
                before,
                targets,
                expect,
                settled,
                events,
                receivers: self.trace.lock().receivers.clone(),
            });
        }
    }

    /// A target that was found beforehand, such as a menu's item, is not looked up again.
    async fn check_unchanged(&self, aims: &[Aim], place: &Place) -> Result<()> {
        if let [Aim::Found(target)] = aims {
            let now = self.probe(place, &target.node().handle, ALONE).await?;
            if now.name != target.node().name || now.is(States::DISABLED) {
                return Err(changed_meanwhile());
            }
        }
        Ok(())
    }

    /// Finds the targets, scrolls to one that is out of view, and checks that they can take the step.
    async fn aim(
        &self,
        step: &Step,
        aims: &[Aim],
        mut view: Arc<View>,
        events: &mut Events,
    ) -> Result<(Arc<View>, Vec<Target>)> {
        let (start, patience) = (Instant::now(), self.trace.lock().patience);
        let mut sought = false;
        let mut revealed = matches!(step, Step::Reveal);
        loop {
            let attempt = async {
                let mut targets = Vec::new();
                for aim in aims {
                    targets.extend(self.target(aim, &view).await?);
                }
                targets
                    .iter()
                    .try_for_each(|target| check(target, step.needs(aims)))?;
                Ok::<_, Error>(targets)
            };
            let failure = match attempt.await {
                Ok(targets) => match targets
                    .iter()
                    .find(|target| is_out_of_reach(target))
                    .filter(|_| !matches!(step, Step::Reveal))
                {
                    None => return Ok((view, targets)),
                    Some(hidden) if !revealed => {
                        revealed = true;
                        self.reveal(hidden)
                            .await
                            .err()
                            .filter(|error| error.code != Code::NotFound)
                    }
                    Some(hidden) => Some(not_showing(hidden.node())),
                },
                Err(error) => match (step, aims) {
                    (Step::Reveal, [Aim::Element(selector)])
                        if error.code == Code::NotFound
                            && !std::mem::replace(&mut sought, true) =>
                    {
                        (!self.seek(&view, selector).await?).then_some(error)
                    }
                    _ => Some(error),
                },
            };
            if let Some(error) = failure {
                let patience = match error.code {
                    Code::NotFound => patience,
                    Code::Disabled => patience.max(ENABLE_TIME),
                    _ => Duration::ZERO,
                };
                if !self.await_change(events, start + patience).await? {
                    return Err(error);
                }
            }
            view = self.view(&self.refresh(&view.place).await?).await?;
        }
    }

    async fn target(&self, aim: &Aim, view: &Arc<View>) -> Result<Option<Target>> {
        Ok(match aim {
            Aim::Element(selector) => Some(self.resolve(view, selector).await?),
            Aim::Point(point) => Some(self.resolve_point(view, *point).await),
            Aim::Focus => Target::focus(view),
            Aim::Found(target) => Some(target.clone()),
        })
    }

    /// Which parts of a step's input are secret. Some fields show that they mask their text, or hold a
    /// card number, only once it is in them.
    fn find_secrets(
        &self,
        place: &Place,
        receivers: Vec<Receiver>,
        after: Option<&View>,
    ) -> Vec<bool> {
        let nodes = after.into_iter().flat_map(|view| view.root.walk());
        let fields = Vec::from_iter(nodes.filter(|node| node.is(States::PASSWORD)));
        let is_secret = |receiver: Receiver| {
            let is_masked = fields.iter().any(|field| field.handle == receiver.handle);
            if is_masked {
                (self.service.masks.lock()).keep_password(place.app.key, &receiver.text);
            }
            is_masked || receiver.is_secret
        };
        receivers.into_iter().map(is_secret).collect()
    }

    fn report(&self, operation: &Operation, step: &Step, taken: Taken) -> Result<Reply> {
        let Taken {
            before,
            targets,
            expect,
            settled,
            events,
            receivers,
        } = taken;
        let Settled {
            after,
            changes,
            mut notes,
            changed,
            unmet,
        } = settled;
        let shown = self
            .last_shown(&before.place)
            .filter(|shown| shown.skipped == before.skipped && shown.place.ocr == before.place.ocr);
        let earlier = shown
            .map(|shown| diff(&shown.root, &before.root))
            .unwrap_or_default();
        let secret = self.find_secrets(&before.place, receivers, after.as_deref());
        if let Some(after) = after {
            self.remember(after, events);
        }
        let target = targets.first().map(Target::node);
        match expect {
            Expect::Nothing => notes.push("it was so already, and nothing was sent".into()),
            Expect::Value(..) | Expect::State(..) | Expect::Checked { .. } if unmet && !changed => {
                let message = format!(
                    "{} did not take the value",
                    target.map(mention).unwrap_or_default()
                );
                return Err(Error::failed(message).with_outcome(Outcome::NoChange));
            }
            Expect::Value(..) | Expect::State(..) | Expect::Checked { .. } if unmet => {
                notes.push("it does not hold exactly what was asked for".into())
            }
            _ => {}
        }
        let has_secret = secret.contains(&true);
        if has_secret && step.text().is_some() {
            notes.push(deskhand_desktop::reply::PASSWORD_NOTE.into());
        }
        let summary = match step {
            Step::Keys { .. } if has_secret => "Pressed keys in a password field".into(),
            _ => step.summary(&targets),
        };
        let app = before.place.name();
        let reply = Reply::Acted(Box::new(Acted {
            outcome: if changed {
                Outcome::Changed
            } else {
                Outcome::NoChange
            },
            summary,
            app: app.clone(),
            target: target.map(Node::without_children),
            changes,
            earlier,
            notes,
            secret: has_secret && step.text().is_some(),
        }));

        // A menu's item is found in a tree of its own, and is recorded by its path.
        let recorded: Vec<&Target> = targets
            .iter()
            .filter(|_| !matches!(step, Step::Menu { .. }))
            .collect();
        let tree = recorded.first().map_or(&before, |target| &target.view);
        let paths: Vec<Vec<usize>> = recorded
            .iter()
            .filter(|target| Arc::ptr_eq(&target.view, tree))
            .map(|target| target.path.clone())
            .collect();
        let performed = Performed {
            operation,
            app: &app,
            before: Some(&tree.root),
            targets: &paths,
            secret: &secret,
            reply: &reply,
        };
        self.record(&performed);
        Ok(reply)
    }
}

fn changed_meanwhile() -> Error {
    Error::new(
        Code::Stale,
        "the target changed while the user was being asked. Nothing was sent; see again",
    )
}

/// The items of closed menus and drop-downs can be chosen where they are.
fn is_out_of_reach(target: &Target) -> bool {
    let node = target.node();
    let in_drop_down = target
        .lineage()
        .iter()
        .any(|above| above.role == Role::ComboBox && !above.is(States::HIDDEN));
    node.is(States::HIDDEN) && !node.role.is_menu_item() && !in_drop_down
}

pub(super) fn not_showing(node: &Node) -> Error {
    let message = format!(
        "{} is not showing, and scrolling does not bring it up. Open the tab, menu or panel that holds it",
        mention(node)
    );
    Error::new(Code::NotFound, message)
}
