//! The report of a run. `Display` gives the text form.

use std::{fmt, path::PathBuf};

use deskhand_desktop::{Error, Outcome};
use deskhand_heal::{Doubt, Evidence, Verdict};
use deskhand_tree::{Node, selector::Path, text::quote_unless_plain};
use serde::Serialize;

use crate::{Plan, Stored, Values, store};

mod html;
mod junit;
mod rows;
mod sketch;

pub use html::html;
pub use junit::junit;
pub(crate) use rows::row_list;
pub use rows::{RowReport, RowStatus};

#[derive(Clone, Debug, Serialize)]
pub struct Report {
    pub name: String,
    pub file: PathBuf,
    pub passed: bool,
    pub seconds: f64,
    /// With rows, those of the row that halted, or else each step with its first heal.
    pub steps: Vec<StepReport>,
    /// What `save_as` has kept.
    #[serde(skip_serializing_if = "Values::is_empty")]
    pub saved: Values,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rows_file: Option<PathBuf>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rows: Vec<RowReport>,
    /// Why it did not pass, with the step and its line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
}

#[derive(Clone, Debug, Serialize)]
pub struct StepReport {
    /// Counted from 1, in its own flow.
    pub number: usize,
    /// Its flow's name, if another flow has called that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub flow: Option<String>,
    /// The numbers of the calling steps, outermost first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub called_by: Vec<usize>,
    pub line: usize,
    /// As it is written, so without the values of parameters.
    pub step: String,
    pub status: Status,
    pub seconds: f64,
    /// Its heals, or the candidate that it would not act on.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub matches: Vec<Match>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// A line with the name and the start of the value that it has saved.
    #[serde(skip)]
    pub(crate) saved: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// It worked as it is written.
    Held,
    Healed,
    /// It is optional, and its target was not there.
    Absent,
    /// Nothing was sent.
    Stopped,
    /// It was sent, or may have been, and its effect was not seen.
    Failed,
    Skipped,
}

/// A recorded target and its counterpart in the live app.
#[derive(Clone, Debug, Serialize)]
pub struct Match {
    pub was: String,
    pub now: Option<String>,
    pub verdict: Verdict,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub doubt: Option<Doubt>,
    pub evidence: Evidence,
    #[serde(skip)]
    pub(crate) drawing: Drawing,
}

/// The recorded and the live tree with the target's path in each, which the HTML report draws.
#[derive(Clone, Debug)]
pub(crate) struct Drawing {
    pub old: Node,
    pub old_path: Path,
    pub new: Node,
    pub new_path: Option<Path>,
}

impl Status {
    pub fn was_run(self) -> bool {
        matches!(self, Self::Held | Self::Healed)
    }
}

impl StepReport {
    /// The report of a step that has not run.
    pub(crate) fn skipped(plan: &Plan, at: usize) -> Self {
        let (step, mut called_by) = (plan.step(at), plan.numbers(at));
        Self {
            number: called_by.pop().unwrap_or_default(),
            flow: (!called_by.is_empty()).then(|| plan.stored(at).name()),
            called_by,
            line: step.line,
            step: step.to_string(),
            status: Status::Skipped,
            seconds: 0.0,
            matches: Vec::new(),
            error: None,
            note: None,
            saved: None,
        }
    }

    /// Its number after those of the calling steps, such as `2.1`.
    pub fn label(&self) -> String {
        let numbers = self.called_by.iter().chain([&self.number]);
        Vec::from_iter(numbers.map(usize::to_string)).join(".")
    }

    pub(crate) fn halt(&mut self, error: Error, candidate: Option<Match>) {
        self.status = match error.outcome {
            Outcome::NotSent => Status::Stopped,
            _ => Status::Failed,
        };
        self.matches.extend(candidate);
        self.error = Some(error);
    }

    fn notes(&self) -> impl Iterator<Item = &String> {
        self.note.iter().chain(&self.saved)
    }
}

impl Report {
    pub(crate) fn new(stored: &Stored, steps: Vec<StepReport>, saved: Values) -> Self {
        let error = steps.iter().find_map(|step| {
            let error = step.error.clone()?;
            let (name, number, line) =
                (quote_unless_plain(&stored.name()), step.label(), step.line);
            let flow = step
                .flow
                .as_ref()
                .map(|it| format!(" of {}", quote_unless_plain(it)));
            let flow = flow.unwrap_or_default();
            let message = format!(
                "{name} {} at step {number} (line {line}{flow}): {}",
                step.status, error.message
            );
            Some(Error { message, ..error })
        });
        Self {
            name: stored.name(),
            file: stored.file.clone(),
            passed: error.is_none(),
            seconds: steps.iter().map(|step| step.seconds).sum(),
            steps,
            saved,
            rows_file: None,
            rows: Vec::new(),
            error,
        }
    }

    /// Makes the report of a flow that could not be started.
    pub fn not_run(file: PathBuf, error: Error) -> Self {
        Self {
            name: store::name_of(&file),
            file,
            passed: false,
            seconds: 0.0,
            steps: Vec::new(),
            saved: Values::new(),
            rows_file: None,
            rows: Vec::new(),
            error: Some(error),
        }
    }

    /// The step at which it ended early.
    pub fn halt(&self) -> Option<&StepReport> {
        self.steps.iter().find(|step| step.error.is_some())
    }

    pub fn count(&self, status: Status) -> usize {
        self.steps
            .iter()
            .filter(|step| step.status == status)
            .count()
    }

    /// Sums the run up in one line.
    pub fn summary(&self) -> String {
        let absent = match self.count(Status::Absent) {
            0 => String::new(),
            count => format!(", {count} absent"),
        };
        match &self.error {
            _ if self.rows_file.is_some() => self.rows_summary(),
            Some(error) => error.message.lines().next().unwrap_or_default().to_owned(),
            None => format!(
                "{} passed in {:.1} s: {} held, {} healed{absent}",
                quote_unless_plain(&self.name),
                self.seconds,
                self.count(Status::Held),
                self.count(Status::Healed),
            ),
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Held => "held",
            Self::Healed => "healed",
            Self::Absent => "absent",
            Self::Stopped => "stopped",
            Self::Failed => "failed",
            Self::Skipped => "skipped",
        })
    }
}

impl fmt::Display for StepReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const INDENT: &str = "\n             ";
        write!(f, "{:>3}  {:<8}{}", self.label(), self.status, self.step)?;
        for found in &self.matches {
            match &found.now {
                Some(now) => write!(
                    f,
                    "{INDENT}{}: {} ({})",
                    found.verdict,
                    one_line(now),
                    found.evidence
                )?,
                None => write!(f, "{INDENT}{}", found.verdict)?,
            }
        }
        self.notes()
            .try_for_each(|note| write!(f, "{INDENT}{note}"))
    }
}

/// Quotes a menu path that has control characters. Unlike a selector, it is raw app text.
fn one_line(text: &str) -> String {
    match text.contains(char::is_control) {
        true => deskhand_tree::text::quote(text),
        false => text.to_owned(),
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.steps
            .iter()
            .try_for_each(|step| writeln!(f, "{step}"))?;
        match &self.error {
            _ if self.rows_file.is_some() => self.write_rows(f),
            Some(error) => write!(f, "{error}"),
            None => f.write_str(&self.summary()),
        }
    }
}

/// Escapes text for XML and HTML, in an element or an attribute.
struct Escaped<T>(T);

impl<T: fmt::Display> fmt::Display for Escaped<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.to_string().chars().try_for_each(|c| match c {
            '<' | '>' | '&' | '"' | '\'' | '\n' | '\t' => write!(f, "&#{};", u32::from(c)),
            // XML has no way to write these.
            '\0'..='\u{1f}' | '\u{fffe}' | '\u{ffff}' => f.write_str("\u{fffd}"),
            _ => write!(f, "{c}"),
        })
    }
}
