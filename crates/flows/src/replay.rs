//! Runs a flow. Each step waits for its target, acts once, waits for its effect, and only then
//! stores a heal.

mod acceptance;
mod delivery;
mod entering;
mod heals;
mod optional;
mod pending;
mod renewal;
mod retry;
mod saving;
mod verify;

use std::{
    collections::{BTreeSet, HashMap},
    ops::Range,
    time::{Duration, Instant},
};

use delivery::{Delivery, Sent};
use deskhand_desktop::{Client, Code, Error, Outcome, Result, recording::conceal};
use deskhand_heal::Caution;
use optional::PassedOver;
pub(crate) use renewal::Renewals;
use retry::{Backoff, is_transient};

use crate::{
    Match, Plan, Report, Status, Step, StepReport, Values,
    arguments::targets,
    behavior::Behavior,
    context::{self, Context, except_named_by},
    locate::{RecordedTree, Refusal, Rules},
    plan::{Stake, Variables},
    subjects::Digests,
};

const DEFAULT_WAIT: Duration = Duration::from_secs(10);
/// How long to wait for a target to show before also seeking it among what is scrolled away.
const SEEK_HIDDEN_AFTER: Duration = Duration::from_secs(1);

#[derive(Clone, Debug, Default)]
pub struct RunOptions {
    /// The values of the flow's parameters.
    pub values: Values,
    /// Heal, but change neither the flow's file nor its context.
    pub frozen: bool,
    /// Overrides the flow's app.
    pub app: Option<String>,
    /// Overrides the flow's caution.
    pub caution: Option<Caution>,
    /// How long to wait for each target and each effect, unless the step has `within`.
    pub timeout: Option<Duration>,
    /// The numbers of the steps whose suggestion the user has agreed to.
    pub accept: Vec<usize>,
}

/// What a run for one of many rows has besides its values.
#[derive(Clone, Copy)]
pub(crate) struct ForRow<'a> {
    /// The parameters that come from the row.
    pub columns: &'a BTreeSet<String>,
    /// One for each step.
    pub stakes: &'a [Stake],
    pub renewals: &'a Renewals,
    /// The values of a row that was left half entered just before this one.
    pub unfinished: Option<&'a Values>,
    pub progress: &'a (dyn Progress + Sync),
}

/// Is told how far a row has come. An error ends the run, and nothing more is sent.
pub(crate) trait Progress {
    /// Any step is about to be tried.
    fn may_go_on(&self) -> Result<()>;
    /// The step at this position, which may commit the row, is about to be sent.
    fn sending(&self, at: usize) -> Result<()>;
    /// It was refused, and the app has not heard of it.
    fn not_sent(&self) -> Result<()>;
    /// It has passed its checks.
    fn confirmed(&self, at: usize, saved: &Values) -> Result<()>;
}

/// Runs a flow. An error means that nothing was done; how the steps went is in the report.
pub async fn run(client: &Client, plan: &mut Plan, options: &RunOptions) -> Result<Report> {
    run_for(client, plan, options, None).await
}

pub(crate) async fn run_for(
    client: &Client,
    plan: &mut Plan,
    options: &RunOptions,
    row: Option<ForRow<'_>>,
) -> Result<Report> {
    let given = Variables {
        values: plan.main().flow.values(&options.values)?,
        data: row.map(|it| it.columns.clone()).unwrap_or_default(),
    };
    check_accepted(plan, options)?;
    plan.validate(&given)?;
    let all = 0..plan.step_count();
    let mut replay = Replay {
        secrets: plan.secrets(&given),
        reports: (all.clone().map(|at| StepReport::skipped(plan, at))).collect(),
        client,
        plan,
        options,
        row,
        given,
        scopes: HashMap::new(),
        saved: Values::new(),
        passed_over: PassedOver::default(),
    };
    // Why it halted is in that step's report.
    let _ = replay.run_steps(all, true).await;
    let Replay { reports, saved, .. } = replay;
    Ok(Report::new(plan.main(), reports, saved))
}

pub(crate) fn check_accepted(plan: &Plan, options: &RunOptions) -> Result<()> {
    let steps = &plan.main().flow.steps;
    options.accept.iter().try_for_each(|&number| {
        match number.checked_sub(1).and_then(|index| steps.get(index)) {
            Some(entry) if entry.step().is_some() => Ok(()),
            Some(_) => Err(Error::invalid(format!(
                "step {number} runs another flow; run that one alone to accept a step of it"
            ))),
            None => Err(Error::invalid(format!(
                "there is no step {number} to accept; the flow has steps 1 to {}",
                steps.len()
            ))),
        }
    })
}

struct Replay<'a> {
    client: &'a Client,
    plan: &'a mut Plan,
    options: &'a RunOptions,
    row: Option<ForRow<'a>>,
    /// The parameters of the outermost flow.
    given: Variables,
    secrets: Vec<String>,
    scopes: HashMap<usize, Scope>,
    /// What `save_as` has kept.
    saved: Values,
    passed_over: PassedOver,
    reports: Vec<StepReport>,
}

/// The state of one run of a flow, the outermost or a called one.
struct Scope {
    parameters: Variables,
    /// What its steps so far have typed, under the names that their contexts give.
    entered: Values,
}

/// A step that is ready to be sent.
struct Prepared {
    at: usize,
    /// With its values and its app.
    step: Step,
    variables: Variables,
    entered: Values,
    context: Option<Context>,
    was: Option<RecordedTree>,
    rules: Rules,
    limit: Duration,
    stake: Stake,
}

/// The run has ended early.
struct Halt;

/// Why a step stopped or failed, with the nearest candidate if its target was refused.
struct StepError {
    error: Error,
    candidate: Option<Box<Match>>,
}

impl From<Error> for StepError {
    fn from(error: Error) -> Self {
        Self {
            error,
            candidate: None,
        }
    }
}

impl From<Refusal> for StepError {
    fn from(refusal: Refusal) -> Self {
        Self {
            error: Error::new(Code::NotFound, refusal.why),
            candidate: refusal.candidate,
        }
    }
}

/// How a step can end other than by working.
enum Unworked {
    /// It is optional, and its target is not there.
    Absent,
    Error(StepError),
    /// An optional step that ran meanwhile has halted the run.
    Halted,
}

impl<E: Into<StepError>> From<E> for Unworked {
    fn from(error: E) -> Self {
        Self::Error(error.into())
    }
}

impl Replay<'_> {
    /// Runs these steps in turn, and fills in their reports. `is_their_turn` is false where optional
    /// steps are tried again for the sake of a later one.
    async fn run_steps(
        &mut self,
        steps: Range<usize>,
        is_their_turn: bool,
    ) -> std::result::Result<(), Halt> {
        let mut at = steps.start;
        while at < steps.end {
            let (start, optional) = (Instant::now(), self.plan.optional_from(at));
            let patience = (optional.as_ref()).map(|it| self.patience(it, is_their_turn));
            let result = self.step(at, patience).await;
            let report = &mut self.reports[at];
            report.seconds += start.elapsed().as_secs_f64();
            match (result, optional) {
                (Err(Unworked::Absent), Some(absent)) => {
                    at = absent.end;
                    self.pass_over(absent);
                }
                (Err(Unworked::Error(failure)), _) => {
                    report.halt(failure.error, failure.candidate.map(|it| *it));
                    self.conceal(at);
                    return Err(Halt);
                }
                (Err(_), _) => return Err(Halt),
                (Ok(()), optional) => {
                    self.conceal(at);
                    if optional.is_none() && Behavior::of(&self.plan.step(at).operation).presses {
                        self.passed_over.expire_answers();
                    }
                    at += 1;
                }
            }
        }
        Ok(())
    }

    /// Runs one step. An optional one has the `patience` to wait that long for its target.
    async fn step(
        &mut self,
        at: usize,
        patience: Option<Duration>,
    ) -> std::result::Result<(), Unworked> {
        let prepared = self.prepare(at)?;
        let sent = match patience {
            Some(patience) => self.send_if_present(&prepared, patience).await?,
            None => self.send_when_ready(&prepared).await?,
        };
        if let Some(located) = &sent.located {
            self.reports[at].matches.clone_from(&located.heals);
        }
        self.await_effect(&prepared, &sent).await?;
        self.save_value(&prepared, &sent).await?;
        if let Some(row) = self.row.filter(|_| prepared.stake != Stake::None) {
            let noted = row.progress.confirmed(at, &self.saved);
            noted.map_err(|error| error.with_outcome(Outcome::Changed))?;
        }
        self.finish(prepared, sent);
        Ok(())
    }

    /// Retries a step until it is sent, fails for good, or the time is up. Meanwhile it answers what
    /// an optional step has missed.
    async fn send_when_ready(
        &mut self,
        prepared: &Prepared,
    ) -> std::result::Result<Sent, Unworked> {
        self.answer_prompts_before_wait(prepared).await?;
        let waits_itself = Behavior::of(&prepared.step.operation).waits;
        let mut backoff = Backoff::new(prepared.limit);
        loop {
            let seek_hidden = backoff.waited() >= SEEK_HIDDEN_AFTER.min(prepared.limit / 2);
            let failure = match self.deliver(prepared, seek_hidden).await {
                Err(failure) if !waits_itself && is_transient(&failure.error) => failure,
                sent => return Ok(sent?),
            };
            if self.answer_late_prompts().await? {
                backoff = Backoff::new(prepared.limit);
            } else if !backoff.wait().await {
                return Err(failure.into());
            }
        }
    }

    fn prepare(&mut self, at: usize) -> Result<Prepared> {
        let (plan, options) = (&*self.plan, self.options);
        let scope = self.scopes.entry(plan.scope(at)).or_insert_with(|| Scope {
            parameters: plan.parameters(at, &self.given, &self.saved),
            entered: Values::new(),
        });
        let variables = scope.parameters.clone().with_saved(&self.saved);
        let (stored, written) = (plan.stored(at), plan.step(at));
        let mut step = written.with_values(&variables)?;
        if let Some((app @ None, _)) = step.operation.place_mut() {
            *app = plan.app(at, options.app.as_ref());
        }
        let context = (written.checks.context.as_ref()).and_then(|it| stored.contexts.get(it));
        // Ignore the context if the target was edited after it was recorded.
        let is_valid = |context: &&Context| context.targets == targets(&written.operation);
        let was = context.filter(is_valid).map(|context| {
            let salt = context.salt.clone().unwrap_or_default();
            RecordedTree {
                tree: context::fill_placeholders(&context.tree, &scope.entered),
                paths: context.paths.clone(),
                subjects: context.subjects(&salt),
                digests: Digests::new(&salt, &variables.values),
                salt,
                entered: except_named_by(&context.targets, &scope.entered),
                templates: (!context.can_heal()).then(|| context.targets.clone()),
            }
        });
        let within = step.checks.within.map(Duration::from);
        Ok(Prepared {
            at,
            rules: Rules {
                caution: options.caution.unwrap_or(stored.flow.caution),
                accept: matches!(plan.numbers(at)[..], [it] if options.accept.contains(&it)),
            },
            limit: within.or(options.timeout).unwrap_or(DEFAULT_WAIT),
            stake: self.row.map_or(Stake::None, |row| row.stakes[at]),
            entered: scope.entered.clone(),
            context: context.cloned(),
            step,
            variables,
            was,
        })
    }

    /// Reports a step that has worked, and stores its heal.
    fn finish(&mut self, mut prepared: Prepared, sent: Sent) {
        let at = prepared.at;
        let report = &mut self.reports[at];
        report.status = match report.matches.is_empty() {
            true => Status::Held,
            false => Status::Healed,
        };
        if matches!(sent.delivery, Delivery::Skipped) {
            report.note = Some("the box already had the wanted state, so nothing was sent".into());
            return;
        }
        let Some(context) = prepared.context.take() else {
            return;
        };
        let enters = context.enters.clone();
        let healed = (sent.located).filter(|it| !it.heals.is_empty() && !self.options.frozen);
        if let Some(located) = healed
            && let Err(error) = heals::store(self.plan, &prepared, context, located)
        {
            report.note = Some(format!("the heal was not stored: {}", error.message));
        }
        if let Some(scope) = self.scopes.get_mut(&self.plan.scope(at)) {
            let text = prepared.step.operation.text_mut().map(std::mem::take);
            scope.entered.extend(enters.zip(text));
        }
    }

    /// Removes the values of secret parameters from a step's report.
    fn conceal(&mut self, at: usize) {
        let report = &mut self.reports[at];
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
