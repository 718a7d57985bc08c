//! Runs the steps of a batch, and tells what they came to.

use std::time::Duration;

use deskhand_desktop::{
    Code, Error, Operation, Outcome, Reply, Result,
    operation::{Batch, BatchStep},
    reply::Steps,
};
use deskhand_tree::{App, Node, Role, States};

use super::call::Call;
use crate::{
    observe::{LocationQuery, looks},
    progress::{Attempt, Progress},
};

mod evidence;
mod net;
mod redrawn;

const MAX_STEPS: usize = 500;
/// How long a step waits for what the step before it should bring up.
const TARGET_TIME: Duration = Duration::from_secs(4);
/// The same for an optional step, whose target may never come.
const OPTIONAL_TIME: Duration = Duration::from_secs(2);

/// A step that names no app stays in that of the step before, whatever has come to the front.
pub(super) async fn run(call: &Call<'_>, batch: Batch) -> Result<Reply> {
    let mut steps = batch.flatten();
    validate(&steps)?;
    let mut done = Steps {
        total: steps.len(),
        ..Steps::default()
    };
    let (mut app, mut net) = (None, net::Net::default());
    let mut successors = redrawn::Successors::default();
    for (index, step) in steps.iter_mut().enumerate() {
        successors.apply(&mut step.operation);
        let target_time = match (index, step.optional) {
            (0, _) => Duration::ZERO,
            (_, true) => OPTIONAL_TIME,
            (_, false) => TARGET_TIME,
        };
        let follows_action = done.steps.iter().any(|it| matches!(it, Reply::Acted(_)));
        let ran = call.step(&step.operation, app.as_ref(), target_time, follows_action);
        let (result, attempt) = ran.await;
        net.add(index, step, &attempt, result.as_ref().ok());
        app = attempt.app.clone().or(app);
        if let Ok(Reply::Acted(acted)) = &result {
            successors.learn(&step.operation, acted);
        }
        let result = match result {
            Ok(reply) => check(call, step, reply, &attempt).await,
            Err(error) if step.optional && is_absent(&step.operation, &error) => {
                Ok(Reply::Skipped(error))
            }
            failed => failed,
        };
        match result {
            Ok(reply) => done.steps.push(reply),
            Err(error) => {
                done.error = Some(error);
                break;
            }
        }
    }
    let progress = Progress::default();
    let observer = call.observer(&progress, app.as_ref());
    net.finish(&observer, &mut done).await;
    if observer.policy.binds() && done.error.is_none() {
        shorten_passed_outlines(&steps, &mut done);
    }
    if done.error.as_ref().is_some_and(may_show_place) {
        let failed = &steps[done.steps.len()].operation;
        done.place = place_of(call, failed, app.as_ref(), &done).await;
    }
    Ok(Reply::Batch(done))
}

/// A dialog that `choose_file` led to is of no more use once the next step has answered it.
fn shorten_passed_outlines(steps: &[BatchStep], done: &mut Steps) {
    let last_action = (done.steps.iter()).rposition(|it| matches!(it, Reply::Acted(_)));
    let passed = done
        .steps
        .iter_mut()
        .zip(steps)
        .take(last_action.unwrap_or(0));
    for (reply, step) in passed {
        if let (Reply::Outline(next), Operation::ChooseFile(_)) = (reply, &step.operation) {
            let title = next.outline.lines().next().unwrap_or_default();
            next.outline = format!("Chose the file, and went on in {title}");
        }
    }
}

fn validate(steps: &[BatchStep]) -> Result<()> {
    if !(1..=MAX_STEPS).contains(&steps.len()) {
        return Err(Error::invalid(format!(
            "a batch takes 1 to {MAX_STEPS} steps, not {}",
            steps.len()
        )));
    }
    steps.iter().zip(1..).try_for_each(|(step, number)| {
        step.validate().map_err(|error| Error {
            message: format!("step {number}: {}", error.message),
            ..error
        })
    })
}

/// Whether a step failed only because what it is about is not there.
fn is_absent(operation: &Operation, error: &Error) -> bool {
    let is_missing = matches!(error.code, Code::NotFound | Code::NoApp)
        || error.code == Code::Timeout && matches!(operation, Operation::Wait(_));
    is_missing && error.outcome == Outcome::NotSent
}

/// Waits for what a step expects. If that does not come, or its text was lost, the step has failed
/// although it was sent.
async fn check(
    call: &Call<'_>,
    step: &BatchStep,
    reply: Reply,
    attempt: &Attempt,
) -> Result<Reply> {
    if let (Operation::Type(_), Reply::Acted(acted)) = (&step.operation, &reply)
        && acted.outcome == Outcome::NoChange
        && (acted.target.as_ref()).is_some_and(|it| it.role.is_control() && !takes_text(it))
    {
        let message = format!(
            "{}, which took none of the text. Name the field with into",
            acted.summary
        );
        return Err(Error {
            secret: acted.secret,
            ..Error::failed(message).with_outcome(acted.outcome)
        });
    }
    if step.expect.is_empty() && step.expect_gone.is_empty() {
        return Ok(reply);
    }
    let progress = Progress::default();
    let observer = call.observer(&progress, attempt.app.as_ref());
    let met = looks::await_expected(&observer, step, attempt.views.as_ref()).await;
    match (met, reply) {
        (Ok(()), reply) => Ok(reply),
        (Err(error), Reply::Acted(acted)) => Err(Error {
            message: format!("{}, but {}", acted.summary, error.message),
            secret: acted.secret,
            ..error.with_outcome(acted.outcome)
        }),
        (Err(error), _) => Err(error),
    }
}

fn takes_text(node: &Node) -> bool {
    node.role.is_text_field() || node.role == Role::Terminal || node.is(States::EDITABLE)
}

/// Whether the app may be read once more after this failure.
fn may_show_place(error: &Error) -> bool {
    use Code::*;
    !matches!(error.code, Stopped | Denied | Interrupted | Unresponsive)
}

/// Outlines the window or dialog in which a step has failed.
async fn place_of(
    call: &Call<'_>,
    failed: &Operation,
    app: Option<&App>,
    done: &Steps,
) -> Option<String> {
    let progress = Progress::default();
    let observer = call.observer(&progress, Some(app?));
    let window = (failed.clone().place_mut()).and_then(|(_, window)| window.take());
    let location = match observer.locate(LocationQuery::new(&None, &window)).await {
        Ok(location) => location,
        Err(_) => (observer.locate(LocationQuery::default()).await).ok()?,
    };
    let told = done.net.iter().flat_map(|net| &net.changes);
    looks::outline_front(&observer, &location, told).await.ok()
}
