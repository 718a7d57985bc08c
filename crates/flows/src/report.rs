//! The report of a run. `Display` gives the text form.

use std::{fmt, path::PathBuf};

use deskhand_desktop::Error;
use deskhand_heal::{Doubt, Evidence, Verdict};
use deskhand_tree::{Node, selector::Path, text::quote_unless_plain};
use serde::Serialize;

use crate::{Step, Stored, store};

mod html;
mod junit;
mod sketch;

pub use html::html;
pub use junit::junit;

#[derive(Clone, Debug, Serialize)]
pub struct Report {
    pub name: String,
    pub file: PathBuf,
    pub passed: bool,
    pub seconds: f64,
    pub steps: Vec<StepReport>,
    /// Why it did not pass, with the step and its line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
}

#[derive(Clone, Debug, Serialize)]
pub struct StepReport {
    /// Counted from 1.
    pub number: usize,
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
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// It worked as it is written.
    Held,
    Healed,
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
    pub fn worked(self) -> bool {
        matches!(self, Self::Held | Self::Healed)
    }
}

impl StepReport {
    pub(crate) fn skipped(number: usize, step: &Step) -> Self {
        Self {
            number,
            line: step.line,
            step: step.to_string(),
            status: Status::Skipped,
            seconds: 0.0,
            matches: Vec::new(),
            error: None,
            note: None,
        }
    }
}

impl Report {
    pub(crate) fn new(stored: &Stored, steps: Vec<StepReport>) -> Self {
        let error = steps.iter().find_map(|step| {
            let error = step.error.clone()?;
            let (name, number, line) = (quote_unless_plain(&stored.name()), step.number, step.line);
            let message = format!(
                "{name} {} at step {number} (line {line}): {}",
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
        match &self.error {
            Some(error) => error.message.lines().next().unwrap_or_default().to_owned(),
            None => format!(
                "{} passed in {:.1} s: {} held, {} healed",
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
            Self::Stopped => "stopped",
            Self::Failed => "failed",
            Self::Skipped => "skipped",
        })
    }
}

impl fmt::Display for StepReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const INDENT: &str = "\n             ";
        write!(f, "{:>3}  {:<8}{}", self.number, self.status, self.step)?;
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
        self.note
            .iter()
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
