//! Running a flow: wait for each target, act once, wait for the effect, and only then store a heal.

use std::time::{Duration, Instant};

use deskhand_heal::{Caution, Signal};
use deskhand_tree::{Node, Omission, Snapshot, States};

use super::{
    Match, PastHeal, Report, Status, Step, StepReport, Stored, Values,
    context::{self, Context, conceal, conceal_in},
    flow::{targets, targets_mut, text_mut},
    locate::{Located, Recorded, Refusal, Rules, locate},
    menus, outstanding,
    record::not_named_by,
    template,
};
use crate::{
    Client, Code, Error, Operation, Outcome, Reply, Result,
    operation::{Format, Menu, See},
};

const DEFAULT_WAIT: Duration = Duration::from_secs(10);
/// An app that is still drawing can look like one that was redesigned, so a heal must last.
const STEADY: Duration = Duration::from_millis(150);
/// How long a target gets to come into view before it is sought among what is scrolled away.
const BEFORE_HIDDEN: Duration = Duration::from_secs(1);

#[derive(Clone, Debug, Default)]
pub struct RunOptions {
    pub values: Values,
    /// Write nothing.
    pub frozen: bool,
    /// In place of the flow's own.
    pub app: Option<String>,
    pub caution: Option<Caution>,
    /// For each target and each effect, unless the step says.
    pub timeout: Option<Duration>,
    /// The numbers of the steps whose suggestion the user has agreed to.
    pub accept: Vec<usize>,
}

/// Runs a flow. An error means that nothing was done; how the steps went is in the report.
pub async fn run(client: &Client, stored: &mut Stored, options: &RunOptions) -> Result<Report> {
    let values = stored.flow.values(&options.values)?;
    let is_secret = |name: &String| stored.flow.parameters[name].secret;
    let secrets = values
        .iter()
        .filter(|(name, _)| is_secret(name))
        .map(|(_, value)| value.clone())
        .collect();
    let lost = |step: &Step| {
        step.checks
            .context
            .as_ref()
            .is_some_and(|name| stored.contexts.get(name).is_none())
    };
    if let Some(step) = stored.flow.steps.iter().find(|step| lost(step)) {
        return Err(Error::new(
            Code::InvalidFile,
            format!(
                "{}, line {}: this step's context is not in {}.context.json. Put that file beside the flow, \
             or remove the step's `context` line to go by its selector alone",
                stored.file.display(),
                step.line,
                stored.name(),
            ),
        ));
    }
    let mut replay = Replay {
        client,
        options,
        values,
        secrets,
        entered: Values::new(),
    };
    let mut steps: Vec<StepReport> = Vec::new();
    for index in 0..stored.flow.steps.len() {
        let mut report = StepReport::skipped(index + 1, &stored.flow.steps[index]);
        if steps.iter().all(|step| step.status.worked()) {
            let start = Instant::now();
            if let Err(halt) = replay.step(stored, index, &mut report).await {
                report.status = if halt.error.outcome == Outcome::NotSent {
                    Status::Stopped
                } else {
                    Status::Failed
                };
                report
                    .matches
                    .extend(halt.candidate.map(|candidate| *candidate));
                report.error = Some(halt.error);
            }
            report.seconds = start.elapsed().as_secs_f64();
            replay.conceal(&mut report);
        }
        steps.push(report);
    }
    Ok(Report::new(stored, steps))
}

struct Replay<'a> {
    client: &'a Client,
    options: &'a RunOptions,
    values: Values,
    secrets: Vec<String>,
    /// What the steps so far have typed, under the names that their contexts give.
    entered: Values,
}

struct Halt {
    error: Error,
    candidate: Option<Box<Match>>,
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self {
            error,
            candidate: None,
        }
    }
}

impl From<Refusal> for Halt {
    fn from(refusal: Refusal) -> Self {
        Self {
            error: Error::new(Code::NotFound, refusal.why),
            candidate: Some(refusal.candidate),
        }
    }
}

/// What came of sending a step.
struct Sent {
    delivery: Delivery,
    before: Option<Node>,
    located: Option<Located>,
}

enum Delivery {
    Replied(Box<Reply>),
    /// The app was too busy to answer, so only the step's effect can tell.
    Unconfirmed,
    /// The box that a click should check or uncheck was so already.
    Needless,
}

/// Paces the looks at an app while a condition does not hold yet.
struct Patience {
    start: Instant,
    limit: Duration,
}

impl Patience {
    fn new(limit: Duration) -> Self {
        Self {
            start: Instant::now(),
            limit,
        }
    }

    async fn again(&self) -> bool {
        let waited = self.start.elapsed();
        let Some(left) = self.limit.checked_sub(waited) else {
            return false;
        };
        let pause = (waited / 4).clamp(Duration::from_millis(20), Duration::from_millis(400));
        tokio::time::sleep(pause.min(left)).await;
        true
    }
}

/// Nothing was sent, and the app may yet get there.
fn may_pass(error: &Error) -> bool {
    use Code::*;
    error.outcome == Outcome::NotSent
        && matches!(
            error.code,
            NotFound | Ambiguous | Stale | Disabled | NoApp | NoTree | Unresponsive | Covered
        )
}

impl Replay<'_> {
    async fn step(
        &mut self,
        stored: &mut Stored,
        index: usize,
        report: &mut StepReport,
    ) -> std::result::Result<(), Halt> {
        let written = stored.flow.steps[index].clone();
        let mut step = written.filled(&self.values);
        if let Some((app @ None, _)) = step.operation.place_mut() {
            *app = self.options.app.clone().or_else(|| stored.flow.app.clone());
        }
        let context = written
            .checks
            .context
            .as_ref()
            .and_then(|name| stored.contexts.get(name));
        // A target that was edited, or that a parameter names, is not the element that was recorded.
        let is_valid = |(context, _): &(&Context, &Node)| {
            context.targets == targets(&written.operation)
                && context
                    .targets
                    .iter()
                    .all(|target| template::names(target).is_empty())
        };
        let was = context.filter(is_valid).map(|(context, tree)| Recorded {
            tree: context::fill(tree, &self.entered),
            paths: context.paths.clone(),
        });
        let context = context.map(|(context, _)| context.clone());
        let rules = Rules {
            caution: self.options.caution.unwrap_or(stored.flow.caution),
            accept: self.options.accept.contains(&(index + 1)),
        };
        let limit = step
            .checks
            .within
            .map(Duration::from)
            .or(self.options.timeout)
            .unwrap_or(DEFAULT_WAIT);

        let patience = Patience::new(limit);
        let sent = loop {
            let seek_hidden = patience.start.elapsed() >= BEFORE_HIDDEN.min(limit / 2);
            let waits_itself = matches!(step.operation, Operation::Open(_) | Operation::Wait(_));
            match self.attempt(&step, was.as_ref(), rules, seek_hidden).await {
                Err(halt) if !waits_itself && may_pass(&halt.error) && patience.again().await => {}
                sent => break sent?,
            }
        };
        report.matches = sent
            .located
            .as_ref()
            .map(|located| located.heals.clone())
            .unwrap_or_default();
        self.await_effect(&step, &sent, limit).await?;

        report.status = if report.matches.is_empty() {
            Status::Held
        } else {
            Status::Healed
        };
        if matches!(sent.delivery, Delivery::Needless) {
            report.note = Some("it was so already, and nothing was sent".into());
            return Ok(());
        }
        let Some(context) = context else {
            return Ok(());
        };
        let enters = context.enters.clone();
        if let Some(located) = sent
            .located
            .filter(|located| !located.heals.is_empty() && !self.options.frozen)
        {
            let kept = self.store(stored, index, context, located);
            report.note = kept
                .err()
                .map(|error| format!("the heal was not stored: {}", error.message));
        }
        self.entered
            .extend(enters.zip(text_mut(&mut step.operation).map(std::mem::take)));
        Ok(())
    }

    async fn attempt(
        &self,
        step: &Step,
        was: Option<&Recorded>,
        rules: Rules,
        seek_hidden: bool,
    ) -> std::result::Result<Sent, Halt> {
        let mut operation = step.operation.clone();
        let is_menu = matches!(operation, Operation::Menu(_));
        let Some(was) = was.filter(|_| !is_menu) else {
            let needs_before = step.checks.expect_change || !step.checks.expect.is_empty();
            let before = match needs_before && !matches!(operation, Operation::Open(_)) {
                true => self
                    .look(step, false)
                    .await
                    .ok()
                    .map(|snapshot| snapshot.root),
                false => None,
            };
            return match (self.send(step, operation).await, was) {
                (Err(error), Some(was)) if error.code == Code::NotFound && may_pass(&error) => {
                    self.heal_menu(step, was, rules, before).await
                }
                (delivery, _) => Ok(Sent {
                    delivery: delivery?,
                    before,
                    located: None,
                }),
            };
        };
        let (mut live, mut located) = self.find(step, was, rules, seek_hidden).await?;
        if !located.heals.is_empty() {
            tokio::time::sleep(STEADY).await;
            let first = located.arguments;
            (live, located) = self.find(step, was, rules, seek_hidden).await?;
            if located.arguments != first {
                return Err(Error::new(Code::Stale, "the app keeps replacing the target").into());
            }
        }
        for ((_, target), argument) in targets_mut(&mut operation)
            .into_iter()
            .zip(&located.arguments)
        {
            target.clone_from(argument);
        }
        if let Some((app, window)) = operation.place_mut() {
            *app = Some(live.app.pid.to_string());
            window.take_if(|_| !located.arguments.is_empty());
        }
        let is_done = |node: &Node| {
            node.reference.map(|it| it.to_string()).as_ref() == located.arguments.first()
                && step.checks.expect_checked == Some(node.is(States::CHECKED))
        };
        let is_done = !located.arguments.is_empty() && live.root.walk().any(is_done);
        let delivery = match is_done {
            true => Delivery::Needless,
            false => self.send(step, operation).await?,
        };
        Ok(Sent {
            delivery,
            before: Some(live.root),
            located: Some(located),
        })
    }

    async fn send(&self, step: &Step, operation: Operation) -> Result<Delivery> {
        match self.client.run(operation).await {
            Ok(Reply::Menu(_)) if !step.operation.only_looks() => Err(Error::new(
                Code::NotFound,
                "that item now opens a submenu; name one of its items",
            )),
            Ok(reply) => Ok(Delivery::Replied(Box::new(reply))),
            Err(error)
                if (error.code, error.outcome) == (Code::Unresponsive, Outcome::Unknown)
                    && !step.checks.expect.is_empty() =>
            {
                Ok(Delivery::Unconfirmed)
            }
            Err(error) => Err(error),
        }
    }

    async fn find(
        &self,
        step: &Step,
        was: &Recorded,
        rules: Rules,
        seek_hidden: bool,
    ) -> std::result::Result<(Snapshot, Located), Halt> {
        let mut live = self.look(step, was.needs_hidden()).await?;
        conceal_in(&mut live.root, &self.secrets);
        let located = match locate(step, was, &live.root, rules) {
            Err(refusal)
                if seek_hidden && !was.needs_hidden() && !targets(&step.operation).is_empty() =>
            {
                live = self.look(step, true).await?;
                conceal_in(&mut live.root, &self.secrets);
                // Its like on another tab has another parent, or other neighbours.
                let is_scrolled_away = |located: &Located| {
                    located.heals.iter().all(|heal| {
                        let evidence = heal.evidence;
                        evidence.name.is_none_or(|name| name == Signal::Same)
                            && evidence.parent != Some(Signal::Different)
                    })
                };
                locate(step, was, &live.root, rules)
                    .ok()
                    .filter(is_scrolled_away)
                    .ok_or(refusal)?
            }
            located => located?,
        };
        let is_partial = live
            .omitted
            .iter()
            .any(|omission| !matches!(omission, Omission::Window { .. }));
        if is_partial && located.written != targets(&step.operation) && !located.written.is_empty()
        {
            return Err(Error::new(
                Code::NotFound,
                "the app's tree was read only in part, which is too little to heal by",
            )
            .into());
        }
        Ok((live, located))
    }

    async fn heal_menu(
        &self,
        step: &Step,
        was: &Recorded,
        rules: Rules,
        before: Option<Node>,
    ) -> std::result::Result<Sent, Halt> {
        let (app, window) = place(step);
        let menu = Menu {
            path: None,
            app,
            window,
        };
        let Reply::Menu(entries) = self.client.run(Operation::Menu(menu.clone())).await? else {
            return Err(Error::failed("the app's menus could not be listed").into());
        };
        let located = locate(step, was, &menus::listed(&entries), rules)?;
        let path = located.arguments.first().cloned();
        let operation = Operation::Menu(Menu { path, ..menu });
        Ok(Sent {
            delivery: self.send(step, operation).await?,
            before,
            located: Some(located),
        })
    }

    async fn look(&self, step: &Step, all: bool) -> Result<Snapshot> {
        let (app, window) = place(step);
        self.see(See {
            all,
            app,
            window,
            ..See::default()
        })
        .await
    }

    async fn see(&self, see: See) -> Result<Snapshot> {
        match self
            .client
            .run(Operation::See(See {
                format: Format::Json,
                ..see
            }))
            .await?
        {
            Reply::Tree(snapshot) => Ok(*snapshot),
            _ => Err(Error::new(Code::NoTree, "the app gave no tree")),
        }
    }

    async fn await_effect(&self, step: &Step, sent: &Sent, limit: Duration) -> Result<()> {
        let (acted, pid, outcome) = match &sent.delivery {
            Delivery::Replied(reply) => match &**reply {
                Reply::Acted(acted) if acted.outcome == Outcome::Unknown => {
                    let error = Error::failed("the app did not confirm the action");
                    return Err(error.with_outcome(Outcome::Unknown));
                }
                Reply::Acted(acted) => (Some(&**acted), Some(acted.app.pid), acted.outcome),
                Reply::Outline(outline) => (None, Some(outline.app.pid), Outcome::NoChange),
                _ => (None, None, Outcome::NoChange),
            },
            Delivery::Unconfirmed => (None, None, Outcome::Unknown),
            Delivery::Needless => return Ok(()),
        };
        let mut pending = step.checks.clone();
        if let Some(acted) = acted {
            outstanding::strike_by_reply(&mut pending, step, acted);
        }
        let patience = Patience::new(limit);
        while pending.expect_change
            || pending.expect_checked.is_some()
            || !(pending.expect.is_empty() && pending.expect_gone.is_empty())
        {
            let app = pid.map(|pid| pid.to_string()).or(place(step).0);
            let after = match self
                .see(See {
                    app,
                    ..See::default()
                })
                .await
            {
                Ok(snapshot) => Some(snapshot.root),
                // An app that has quit shows nothing.
                Err(error) if error.code == Code::NoApp => Some(Node::default()),
                Err(error) if may_pass(&error) => None,
                Err(error) => return Err(error.with_outcome(outcome)),
            };
            let unmet = match &after {
                Some(after) => {
                    outstanding::after_look(&mut pending, sent.before.as_ref(), acted, after)
                }
                None => Some("the app could not be read".to_owned()),
            };
            match unmet {
                None => break,
                Some(_) if patience.again().await => {}
                Some(what) => {
                    let message = format!("the step was sent, but after {:.0?} {what}", limit);
                    return Err(Error::new(Code::Timeout, message).with_outcome(outcome));
                }
            }
        }
        Ok(())
    }

    fn store(
        &self,
        stored: &mut Stored,
        index: usize,
        mut context: Context,
        located: Located,
    ) -> Result<()> {
        let mut step = stored.flow.steps[index].clone();
        for ((_, target), written) in targets_mut(&mut step.operation)
            .into_iter()
            .zip(&located.written)
        {
            *target = template::escape(written);
        }
        context.targets = targets(&step.operation);
        context.paths = located.now.paths;
        context
            .history
            .extend(located.heals.into_iter().map(|heal| PastHeal {
                at: jiff::Timestamp::now(),
                was: heal.was,
                now: heal.now.unwrap_or_default(),
                evidence: heal.evidence,
            }));
        let mut tree = located.now.tree;
        context::blank(&mut tree, &not_named_by(&context.targets, &self.entered));
        step.checks.context = Some(stored.contexts.add(context, tree));
        stored.update(index, step)
    }

    fn conceal(&self, report: &mut StepReport) {
        let matches = report
            .matches
            .iter_mut()
            .flat_map(|found| [Some(&mut found.was), found.now.as_mut()]);
        let message = report.error.as_mut().map(|error| &mut error.message);
        for text in matches.chain([message]).flatten() {
            conceal(text, &self.secrets);
        }
    }
}

fn place(step: &Step) -> (Option<String>, Option<String>) {
    let mut operation = step.operation.clone();
    operation
        .place_mut()
        .map(|(app, window)| (app.take(), window.take()))
        .unwrap_or_default()
}
