//! Optional steps. One whose target is absent costs a look, and no wait. If its banner or prompt comes
//! late and holds up a later step, it is tried again then.

use std::{ops::Range, time::Duration};

use deskhand_desktop::{Code, Error, Operation, Outcome, Reply, operation::Wait};
use deskhand_tree::{Node, Selector, States};

use super::{
    DEFAULT_WAIT, Prepared, Replay, Unworked,
    delivery::{Delivery, Sent},
    retry::{Backoff, is_transient},
};
use crate::{
    Status, Step,
    arguments::targets,
    behavior::{Behavior, names_elements},
};

/// How long a prompt is waited for that no later step could miss.
const LAST_PROMPT_TIME: Duration = Duration::from_secs(1);
/// How often a `wait` step looks for a late prompt.
const WAIT_SLICE: Duration = Duration::from_millis(300);

/// The optional steps that were absent, and may still be needed.
#[derive(Default)]
pub(super) struct PassedOver {
    /// Those before the flow's first press, such as a banner. They hold to its end.
    leading: Vec<Range<usize>>,
    /// Those that answer a press. At the next press they expire, so that none answers its prompt.
    answers: Vec<Range<usize>>,
}

impl PassedOver {
    pub fn expire_answers(&mut self) {
        self.answers.clear();
    }

    fn count(&self) -> usize {
        self.leading.len() + self.answers.len()
    }
}

impl Replay<'_> {
    /// How long the first of these optional steps waits for its target.
    pub(super) fn patience(&self, steps: &Range<usize>, is_their_turn: bool) -> Duration {
        if !is_their_turn {
            return Duration::ZERO;
        }
        let step = self.plan.step(steps.start);
        let asked = match &step.operation {
            Operation::Wait(wait) => wait.timeout.or(step.checks.within),
            _ => step.checks.within,
        };
        let is_required = |at: &usize| self.plan.optional_from(*at).is_none();
        let is_last = !(steps.end..self.plan.step_count()).any(|at| is_required(&at));
        // One wait serves all the optional steps at the end, and none is needed after a message.
        let before = steps.start.checked_sub(1).filter(is_required);
        let is_open = before.is_some_and(|at| !self.plan.step(at).checks.expects_text());
        match asked {
            Some(seconds) => seconds.into(),
            None if is_last && is_open => LAST_PROMPT_TIME,
            None => Duration::ZERO,
        }
    }

    /// Sends a step if its target shows within `patience`.
    pub(super) async fn send_if_present(
        &self,
        prepared: &Prepared,
        patience: Duration,
    ) -> Result<Sent, Unworked> {
        if let Operation::Wait(wait) = &prepared.step.operation
            && !self.is_met(wait, patience).await?
        {
            return Err(Unworked::Absent);
        }
        let (absence, obstacle) = (Backoff::new(patience), Backoff::new(prepared.limit));
        loop {
            if self.may_be_present(&prepared.step).await? {
                match self.deliver(prepared, true).await {
                    Ok(sent) if !has_found_nothing(&prepared.step, &sent) => return Ok(sent),
                    Ok(_) => {}
                    Err(failure) if is_absence(&failure.error) => {}
                    Err(failure) if is_transient(&failure.error) && obstacle.wait().await => {
                        continue;
                    }
                    Err(failure) => return Err(failure.into()),
                }
            }
            if !absence.wait().await {
                return Err(Unworked::Absent);
            }
        }
    }

    /// Whether the step's selectors match as they are written. An optional step never heals to a
    /// control that is merely like its own, since that is what it finds when its own is absent.
    async fn may_be_present(&self, step: &Step) -> Result<bool, Error> {
        let operation = &step.operation;
        if !names_elements(operation) || matches!(operation, Operation::Menu(_)) {
            return Ok(true);
        }
        let selectors = targets(operation).into_iter().filter_map(|it| {
            let selector = it.parse::<Selector>().ok()?;
            Some(match Behavior::of(operation).enters_text {
                true => selector.of_field(),
                false => selector,
            })
        });
        let selectors = Vec::from_iter(selectors.filter(|it| it.cell().is_none()));
        let has_all = |tree: &Node| {
            let is_there = |node: &Node| !node.is(States::HIDDEN) || node.is(States::OFFSCREEN);
            let matches = |it: &Selector| {
                (it.targets(tree).iter()).any(|path| tree.at(path).is_some_and(is_there))
            };
            selectors.iter().all(matches)
        };
        let looked = async {
            let showing = self.look(step, false).await?.root;
            Ok(has_all(&showing)
                || showing.walk().any(Node::is_cut) && has_all(&self.look(step, true).await?.root))
        };
        (looked.await).or_else(|error| {
            if is_absence(&error) {
                Ok(false)
            } else {
                Err(error)
            }
        })
    }

    /// Notes that these steps were absent. A value that they would have saved is empty.
    pub(super) fn pass_over(&mut self, steps: Range<usize>) {
        for at in steps.clone() {
            self.reports[at].status = Status::Absent;
            if let Some(name) = &self.plan.step(at).checks.save_as {
                self.saved.entry(name.clone()).or_default();
            }
        }
        if self.plan.step(steps.start).operation.only_looks() && steps.len() == 1 {
            return;
        }
        let is_press = |at: usize| {
            self.reports[at].status.was_run()
                && self.plan.optional_from(at).is_none()
                && Behavior::of(&self.plan.step(at).operation).presses
        };
        match (0..steps.start).any(is_press) {
            true => self.passed_over.answers.push(steps),
            false => self.passed_over.leading.push(steps),
        }
    }

    /// Tries the steps that were passed over once more. Returns whether one of them has now run.
    pub(super) async fn answer_late_prompts(&mut self) -> Result<bool, Unworked> {
        let PassedOver { leading, answers } = std::mem::take(&mut self.passed_over);
        let mut has_run = false;
        for steps in answers.into_iter().chain(leading) {
            let first = steps.start;
            let ran = Box::pin(self.run_steps(steps, false)).await;
            ran.map_err(|_| Unworked::Halted)?;
            has_run |= self.reports[first].status.was_run();
        }
        Ok(has_run)
    }

    /// A `wait` step is never retried, so it looks for late prompts before it is sent.
    pub(super) async fn answer_prompts_before_wait(
        &mut self,
        prepared: &Prepared,
    ) -> Result<(), Unworked> {
        let Operation::Wait(wait) = &prepared.step.operation else {
            return Ok(());
        };
        let backoff = Backoff::new(wait.timeout.map_or(DEFAULT_WAIT, Duration::from));
        while self.passed_over.count() > 0
            && !self.is_met(wait, WAIT_SLICE).await?
            && (self.answer_late_prompts().await? || backoff.wait().await)
        {}
        Ok(())
    }

    async fn is_met(&self, wait: &Wait, limit: Duration) -> Result<bool, Error> {
        let timeout = Some(limit.into());
        let wait = Wait {
            timeout,
            ..wait.clone()
        };
        match self.client.run(Operation::Wait(wait)).await {
            Ok(_) => Ok(true),
            Err(error) if error.code == Code::Timeout || is_absence(&error) => Ok(false),
            Err(error) => Err(error),
        }
    }
}

fn is_absence(error: &Error) -> bool {
    matches!(error.code, Code::NotFound | Code::NoApp) && error.outcome == Outcome::NotSent
}

fn has_found_nothing(step: &Step, sent: &Sent) -> bool {
    let is_empty = |reply: &Reply| matches!(reply, Reply::Matches(found) if found.total == 0);
    matches!(step.operation, Operation::Find(_))
        && matches!(&sent.delivery, Delivery::Replied(reply) if is_empty(reply))
}
