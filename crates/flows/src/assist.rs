//! Checks a flow's remaining expectations after an agent has taken over from it.
//!
//! The service keeps the agent's steps, each with the tree that it saw and what it caused. So a
//! message counts even if it is gone again, and a dialog even if a later step has closed it.

mod judge;

use std::{collections::BTreeMap, fmt};

use deskhand_desktop::{
    Client, Code, Result,
    operation::See,
    recording::{RecordedStep, RecorderRequest, conceal, conceal_in},
};
use deskhand_tree::{Selector, Snapshot};
use judge::{Judge, Verdict};
use serde::Serialize;
use serde_json::{Value, json};

use crate::{Plan, Report, RunOptions, Status, Step, arguments::app_and_window, plan::Variables};

/// The trees of the apps that the remaining steps name. One that is not running has none.
type Trees = BTreeMap<Option<String>, Snapshot>;

/// What is left of a flow that has stopped.
pub struct Remainder {
    /// A description for the agent, without secrets.
    pub brief: Value,
    /// With their numbers, their apps and the values of all parameters.
    steps: Vec<(usize, Step)>,
    /// The parameters' values, and what the flow's steps type.
    entered: Vec<String>,
    secrets: Vec<String>,
    /// The number of the step that stopped, and the candidate that it would not act on.
    suggested: Option<(usize, Selector)>,
    before: Trees,
}

/// How the remaining expectations stand after the agent's turn.
#[derive(Debug, Default, Serialize)]
pub struct Assessment {
    pub passed: bool,
    /// How many actions the agent took.
    pub actions: usize,
    /// The numbers of the steps whose expectations hold.
    pub met: Vec<usize>,
    pub unmet: Vec<Unmet>,
    /// The numbers of the steps that have nothing that can be checked.
    pub unchecked: Vec<usize>,
}

#[derive(Debug, Serialize)]
pub struct Unmet {
    pub number: usize,
    pub line: usize,
    pub why: String,
}

impl Remainder {
    /// Returns `None` if the user or the policy ended the run, or if a step may be half done.
    pub(crate) fn of(plan: &Plan, options: &RunOptions, report: &Report) -> Option<Self> {
        let done = report.steps.iter().position(|it| it.error.is_some())?;
        let halt = Some(&report.steps[done]).filter(|it| it.status == Status::Stopped)?;
        let error = halt.error.as_ref()?;
        if matches!(error.code, Code::Stopped | Code::Interrupted | Code::Denied) {
            return None;
        }
        let flow = &plan.main().flow;
        let given = Variables {
            values: flow.values(&options.values).ok()?,
            ..Variables::default()
        };
        let secrets = plan.secrets(&given);
        let mut entered =
            Vec::from_iter(given.values.values().chain(report.saved.values()).cloned());
        let (mut remaining, mut steps) = (Vec::new(), Vec::new());
        for (at, written) in plan.steps() {
            let variables = plan.parameters(at, &given, &report.saved);
            let mut values = variables.with_saved(&report.saved).values;
            let mut step = written.filled(&values);
            entered.extend(step.operation.text_mut().cloned());
            if at < done {
                continue;
            }
            let declared = &plan.stored(at).flow.parameters;
            values.retain(|name, value| {
                let mut shown = value.clone();
                conceal(&mut shown, &secrets);
                shown == *value
                    && !secrets.contains(value)
                    && !declared.get(name).is_some_and(|it| it.secret)
            });
            let mut public = written.filled(&values);
            let app = plan.app(at, options.app.as_ref());
            let places = [&mut step, &mut public].map(|it| it.operation.place_mut());
            for (place, _) in places.into_iter().flatten().filter(|it| it.0.is_none()) {
                place.clone_from(&app);
            }
            let Step {
                operation, checks, ..
            } = public;
            let mut told = json!({ "do": operation, "expect": checks.expect, "expect_gone": checks.expect_gone });
            if let Some(name) = checks.save_as {
                told["remember_as"] = name.into();
            }
            // A step that may not come is no part of what must hold.
            match plan.optional_from(at) {
                Some(_) => told["optional"] = true.into(),
                None => steps.push((plan.numbers(at)[0], step)),
            }
            remaining.push(told);
        }
        let brief = json!({
            "flow": report.name, "description": flow.description, "app": options.app.as_ref().or(flow.app.as_ref()),
            "steps_done": done, "why_it_stopped": error.message, "remaining_steps": remaining,
        });
        let candidate = (halt.matches.first()).and_then(|it| it.now.as_ref()?.parse().ok());
        Some(Self {
            brief,
            steps,
            entered,
            secrets,
            suggested: candidate
                .filter(|_| halt.flow.is_none())
                .map(|selector| (halt.number, selector)),
            before: Trees::new(),
        })
    }

    /// Notes what the apps show. Call it before the agent starts.
    pub async fn begin(&mut self, client: &Client) {
        self.before = self.look(client).await;
    }

    /// Checks what the agent of this session has brought about.
    pub async fn assess(&self, client: &Client, session: Option<String>) -> Result<Assessment> {
        let actions = match session {
            Some(_) => (client.recorder(RecorderRequest::Steps { session }).await?).steps,
            None => Vec::new(),
        };
        Ok(self.judge(&actions, &self.look(client).await))
    }

    async fn look(&self, client: &Client) -> Trees {
        let mut apps = Vec::from_iter(self.steps.iter().map(|(_, step)| app_of(step)));
        apps.sort();
        apps.dedup();
        let mut trees = Trees::new();
        for app in apps {
            let see = See {
                app: app.clone(),
                ..See::default()
            };
            if let Ok(mut snapshot) = client.snapshot(see).await {
                conceal_in(&mut snapshot.root, &self.secrets);
                trees.insert(app, snapshot);
            }
        }
        trees
    }

    fn judge(&self, actions: &[RecordedStep], after: &Trees) -> Assessment {
        let entered = Vec::from_iter(self.entered.iter().map(String::as_str));
        let mut judge = Judge::new(actions, &entered, &self.secrets);
        let mut assessment = Assessment {
            actions: (actions.iter().filter(|it| !it.operation.only_looks())).count(),
            ..Assessment::default()
        };
        // The steps that say what they expect come first, so that no other takes their actions.
        let mut steps = Vec::from_iter(&self.steps);
        steps.sort_by_key(|(_, step)| step.checks.expect_change);
        for (number, step) in steps {
            let app = app_of(step);
            let suggested = self.suggested.as_ref().filter(|(at, _)| at == number);
            let suggested = suggested.map(|(_, selector)| selector);
            match judge.step(step, suggested, self.before.get(&app), after.get(&app)) {
                Verdict::Met => assessment.met.push(*number),
                Verdict::Unchecked => assessment.unchecked.push(*number),
                Verdict::Unmet(mut why) => {
                    conceal(&mut why, &self.secrets);
                    let (number, line) = (*number, step.line);
                    assessment.unmet.push(Unmet { number, line, why });
                }
            }
        }
        assessment.met.sort_unstable();
        assessment.unchecked.sort_unstable();
        assessment.unmet.sort_by_key(|it| it.number);
        let needs_action = (self.steps.iter()).any(|(_, step)| !step.operation.only_looks());
        assessment.passed =
            assessment.unmet.is_empty() && (assessment.actions > 0 || !needs_action);
        assessment
    }
}

fn app_of(step: &Step) -> Option<String> {
    app_and_window(&step.operation).0
}

impl fmt::Display for Assessment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let steps = |numbers: &[usize]| {
            let noun = if numbers.len() == 1 { "step" } else { "steps" };
            let numbers = Vec::from_iter(numbers.iter().map(usize::to_string));
            format!("{noun} {}", numbers.join(", "))
        };
        let mut lines = Vec::new();
        if self.actions == 0 && !self.passed {
            lines.push("The agent took no action.".to_owned());
        }
        for Unmet { number, line, why } in &self.unmet {
            lines.push(format!("Step {number} (line {line}) is unmet: {why}"));
        }
        if !self.met.is_empty() {
            lines.push(format!("The expectations of {} hold.", steps(&self.met)));
        }
        if !self.unchecked.is_empty() {
            let steps = steps(&self.unchecked);
            lines.push(format!("Nothing could be checked of {steps}."));
        }
        f.write_str(&lines.join("\n"))
    }
}

#[cfg(test)]
mod tests;
