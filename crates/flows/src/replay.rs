//! Runs a flow. Each step waits for its target, acts once, waits for its effect, and only then
//! stores a heal.

mod delivery;
mod pending;
mod retry;
mod verify;

use std::time::{Duration, Instant};

use delivery::Delivery;
use deskhand_desktop::{Client, Code, Error, Outcome, Result, recording::conceal};
use deskhand_heal::Caution;

use crate::{
    Match, PastHeal, Report, Status, Step, StepReport, Stored, Values,
    arguments::{set_targets, targets},
    context::{self, Context, except_named_by},
    locate::{Located, RecordedTree, Refusal, Rules},
    subjects::Digests,
};

const DEFAULT_WAIT: Duration = Duration::from_secs(10);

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

/// Runs a flow. An error means that nothing was done; how the steps went is in the report.
pub async fn run(client: &Client, stored: &mut Stored, options: &RunOptions) -> Result<Report> {
    let values = stored.flow.values(&options.values)?;
    let is_secret = |name: &String| stored.flow.parameters[name].secret;
    let secrets: Vec<String> = values
        .iter()
        .filter(|(name, _)| is_secret(name))
        .map(|(_, value)| value.clone())
        .collect();
    check_before_run(stored, options, &values, &secrets)?;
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
            if let Err(failure) = replay.step(stored, index, &mut report).await {
                report.status = if failure.error.outcome == Outcome::NotSent {
                    Status::Stopped
                } else {
                    Status::Failed
                };
                report
                    .matches
                    .extend(failure.candidate.map(|candidate| *candidate));
                report.error = Some(failure.error);
            }
            report.seconds = start.elapsed().as_secs_f64();
            replay.conceal(&mut report);
        }
        steps.push(report);
    }
    Ok(Report::new(stored, steps))
}

/// Finds what would stop the flow half way: a missing context, or a step with bad arguments.
fn check_before_run(
    stored: &Stored,
    options: &RunOptions,
    values: &Values,
    secrets: &[String],
) -> Result<()> {
    let count = stored.flow.steps.len();
    if let Some(number) = options.accept.iter().find(|&it| !(1..=count).contains(it)) {
        return Err(Error::invalid(format!(
            "there is no step {number} to accept; the flow has steps 1 to {count}"
        )));
    }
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
    for (step, number) in stored.flow.steps.iter().zip(1..) {
        if let Err(error) = step.filled(values).operation.validate() {
            let (file, line) = (stored.file.display(), step.line);
            let mut message = format!("{file}, line {line}, step {number}: {}", error.message);
            conceal(&mut message, secrets);
            return Err(Error { message, ..error });
        }
    }
    Ok(())
}

struct Replay<'a> {
    client: &'a Client,
    options: &'a RunOptions,
    values: Values,
    secrets: Vec<String>,
    /// What the steps so far have typed, under the names that their contexts give.
    entered: Values,
}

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

impl Replay<'_> {
    /// Runs one step, and fills in its report.
    async fn step(
        &mut self,
        stored: &mut Stored,
        index: usize,
        report: &mut StepReport,
    ) -> std::result::Result<(), StepError> {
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
        // Ignore the context if the target was edited after it was recorded.
        let is_valid = |context: &&Context| context.targets == targets(&written.operation);
        let was = context.filter(is_valid).map(|context| {
            let salt = context.salt.clone().unwrap_or_default();
            RecordedTree {
                tree: context::fill_placeholders(&context.tree, &self.entered),
                paths: context.paths.clone(),
                subjects: context.subjects(&salt),
                digests: Digests::new(&salt, &self.values),
                salt,
                entered: except_named_by(&context.targets, &self.entered),
                templates: (!context.can_heal()).then(|| context.targets.clone()),
            }
        });
        let context = context.cloned();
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

        let earlier = self.look_before(&step).await;
        let sent = self.deliver(&step, was.as_ref(), rules, limit).await?;
        report.matches = sent
            .located
            .as_ref()
            .map(|located| located.heals.clone())
            .unwrap_or_default();
        self.await_effect(&step, earlier, &sent, limit).await?;

        report.status = if report.matches.is_empty() {
            Status::Held
        } else {
            Status::Healed
        };
        if matches!(sent.delivery, Delivery::Skipped) {
            report.note = Some("the box already had the wanted state, so nothing was sent".into());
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
            .extend(enters.zip(step.operation.text_mut().map(std::mem::take)));
        Ok(())
    }

    /// Writes the healed targets to the flow, and the live tree as the step's new context.
    fn store(
        &self,
        stored: &mut Stored,
        index: usize,
        mut context: Context,
        located: Located,
    ) -> Result<()> {
        let mut step = stored.flow.steps[index].clone();
        set_targets(&mut step.operation, located.written);
        context.targets = targets(&step.operation);
        let salt = context.salt.clone().map_or_else(context::random_hex, Ok)?;
        context.subjects = Some(context.subjects(&salt));
        // The user has said that this is the record that the step is for.
        if self.options.accept.contains(&(index + 1)) && !located.subjects.is_empty() {
            let digests = Digests::new(&salt, &self.values);
            context.subjects = Some(
                located
                    .subjects
                    .iter()
                    .map(|it| digests.seal(it, &[]))
                    .collect(),
            );
        }
        context.salt = Some(salt);
        context
            .history
            .extend(located.heals.into_iter().map(|heal| PastHeal {
                at: jiff::Timestamp::now(),
                was: heal.was,
                now: heal.now.unwrap_or_default(),
                evidence: heal.evidence,
            }));
        if context.can_heal() {
            (context.tree, context.paths) = (located.tree, located.paths);
        }
        let entered = except_named_by(&context.targets, &self.entered);
        context::insert_placeholders(&mut context.tree, &entered);
        step.checks.context = Some(stored.contexts.add(context, &step.operation)?);
        stored.update(index, step)
    }

    /// Removes the values of secret parameters from a report.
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
