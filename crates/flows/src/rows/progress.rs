//! Writes to the journal while a row runs, before and after each step that may commit it.

use std::sync::atomic::{AtomicBool, Ordering};

use deskhand_desktop::{Code, Error, Outcome, Result, stopped};
use parking_lot::Mutex;

use super::journal::Journal;
use crate::{Plan, Report, RowReport, RowStatus, StepReport, Values, replay::Progress};

pub(super) struct RowProgress<'a> {
    journal: &'a Journal,
    key: &'a str,
    /// Each step's number and text.
    steps: Vec<String>,
    interrupt: &'a AtomicBool,
    /// The row's state in the journal, and the one before it.
    states: Mutex<[RowReport; 2]>,
}

impl<'a> RowProgress<'a> {
    pub fn begin(
        journal: &'a Journal,
        plan: &Plan,
        key: &'a str,
        number: usize,
        interrupt: &'a AtomicBool,
    ) -> Result<Self> {
        let begun = RowReport {
            message: Some("the run ended before the row was submitted".into()),
            ..RowReport::new(number, RowStatus::Stopped)
        };
        journal.write(key, &begun)?;
        let describe = |at| {
            let step = StepReport::skipped(plan, at);
            format!("step {}, {}", step.label(), step.step)
        };
        Ok(Self {
            journal,
            key,
            steps: (0..plan.step_count()).map(describe).collect(),
            interrupt,
            states: Mutex::new([begun.clone(), begun]),
        })
    }

    /// What has become of the row, given the report of its run.
    pub fn result(&self, report: &Report) -> RowReport {
        let last = &self.states.lock()[0];
        let explain = |error: &Error| match (error.code, error.outcome, last.status) {
            (Code::Stopped, ..) => format!(
                "you stopped it, and {}",
                last.message.as_deref().unwrap_or_default()
            ),
            (_, Outcome::NotSent, RowStatus::Unknown) => format!(
                "{}\nAn earlier step may have committed the row. If it cannot, give it `repeatable = true`",
                error.message
            ),
            _ => error.message.clone(),
        };
        RowReport {
            row: last.row,
            status: if report.passed {
                RowStatus::Done
            } else {
                last.status
            },
            seconds: report.seconds,
            saved: report.saved.clone(),
            message: report.error.as_ref().map(explain),
        }
    }

    fn note_unknown(&self, message: String, saved: Option<&Values>) -> Result<()> {
        let mut states = self.states.lock();
        let state = RowReport {
            message: Some(message),
            saved: saved.unwrap_or(&states[0].saved).clone(),
            ..RowReport::new(states[0].row, RowStatus::Unknown)
        };
        self.journal.write(self.key, &state)?;
        states[1] = std::mem::replace(&mut states[0], state);
        Ok(())
    }
}

impl Progress for RowProgress<'_> {
    fn may_go_on(&self) -> Result<()> {
        let can_stop = self.states.lock()[0].status == RowStatus::Stopped;
        match can_stop && self.interrupt.load(Ordering::SeqCst) {
            true => Err(stopped()),
            false => Ok(()),
        }
    }

    fn sending(&self, at: usize) -> Result<()> {
        self.note_unknown(format!("the run ended during {}", self.steps[at]), None)
    }

    fn not_sent(&self) -> Result<()> {
        let mut states = self.states.lock();
        states[0] = states[1].clone();
        self.journal.write(self.key, &states[0])
    }

    fn confirmed(&self, at: usize, saved: &Values) -> Result<()> {
        if at + 1 == self.steps.len() {
            // The row's result is written next.
            return Ok(());
        }
        let message = format!(
            "{}, has worked, and the run ended before the later steps",
            self.steps[at]
        );
        self.note_unknown(message, Some(saved))
    }
}
