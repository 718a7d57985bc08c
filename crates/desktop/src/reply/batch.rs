//! A batch's reply as text: each step's outcome, and then one diff for all of them.

use std::{collections::HashSet, fmt::Write};

use deskhand_tree::{diff::Change, text::quote_unless_plain};

use super::{
    Acted, INEXACT_NOTE, MAX_REPLY_BYTES, Reply, Steps,
    text::{all_changes, notes, within},
};

/// The most that the net changes may take, so that the steps keep some room.
const NET_BYTES: usize = 9000;
/// A note that is this long explains something, and does not report on its step.
const LONG_NOTE: usize = 100;

impl Steps {
    /// The last steps matter most, so they get their room first.
    pub(super) fn text(&self, brief: bool) -> String {
        let mut parts = vec![self.ending()];
        let mut room = MAX_REPLY_BYTES.saturating_sub(parts[0].len() + 100);
        for (index, reply) in self.steps.iter().enumerate().rev() {
            let text = match reply {
                Reply::Acted(acted) => outcome(acted),
                look if brief => format!("{look:#}"),
                look => look.to_string(),
            };
            // Keep room for a line about each step before this one.
            let share = room.saturating_sub(index.min(40) * 120).max(room.min(200));
            if share < 200 {
                parts.push(format!("(steps 1 to {} were done)\n", index + 1));
                break;
            }
            let text = format!("{}. {text}", index + 1);
            let lines = Vec::from_iter(text.lines().map(str::to_owned));
            let part = within(
                lines.into_iter(),
                share,
                "lines: look again, outside the batch",
            );
            room -= part.len().min(room);
            parts.push(part);
        }
        parts.reverse();
        without_repeated_notes(&parts.concat())
    }

    /// What the text has after the steps that worked: a failure, the net changes, and where it stopped.
    pub fn ending(&self) -> String {
        let mut text = String::new();
        if let Some(error) = &self.error {
            let (failed, total) = (self.steps.len() + 1, self.total);
            let _ = writeln!(text, "{failed}. {error}");
            let _ = match total.saturating_sub(failed) {
                0 => Ok(()),
                1 => writeln!(text, "(step {total} did not run)"),
                _ => writeln!(text, "(steps {} to {total} did not run)", failed + 1),
            };
        }
        let mut lines = Vec::new();
        for net in &self.net {
            lines.push(match self.net.len() {
                1 => "In all:".to_owned(),
                _ => format!("In all, in {}:", quote_unless_plain(&net.app.name)),
            });
            let all = all_changes(&net.earlier, &net.changes, &net.meanwhile, "these steps");
            lines.extend(all.lines().map(str::to_owned));
        }
        text += &within(lines.into_iter(), NET_BYTES, "lines of changes: see");
        if let Some(place) = &self.place {
            let _ = write!(text, "It stopped in {place}");
        }
        text
    }
}

/// Gives a long note only at the first step that has it.
fn without_repeated_notes(text: &str) -> String {
    let mut seen = HashSet::new();
    let mut lines = Vec::from_iter(text.split_inclusive('\n'));
    lines.retain(|&line| !line.starts_with('(') || line.len() < LONG_NOTE || seen.insert(line));
    lines.concat()
}

/// A step's line. Where the target does not hold what was asked for, it is followed by what it holds,
/// which a later step can put out of sight.
fn outcome(acted: &Acted) -> String {
    let mut text = format!("{}: {}\n", acted.summary, acted.outcome);
    let is_inexact = acted.notes.iter().any(|note| note == INEXACT_NOTE);
    let target = acted.target.as_ref().filter(|_| is_inexact);
    let is_own = |it: &&Change| target.is_some_and(|own| own.reference == it.element.reference);
    if let Some(change) = acted.changes.iter().find(is_own) {
        let _ = writeln!(text, "{}", change.text);
    }
    text + &notes(&acted.notes)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Error, reply::Outline};

    #[test]
    fn a_long_batch_fits_a_reply_and_keeps_its_end() {
        let seen = Reply::Outline(Outline {
            app: Default::default(),
            outline: "e1 text\n".repeat(1800),
            screenshot: None,
        });
        let batch = Steps {
            steps: vec![seen; 51],
            error: Some(Error::failed("it has closed")),
            total: 52,
            ..Steps::default()
        };
        let text = batch.text(false);
        assert!(text.len() <= MAX_REPLY_BYTES && text.starts_with("(steps 1 to "));
        assert!(text.contains("\n52. error[failed]: it has closed\n"));
    }
}
