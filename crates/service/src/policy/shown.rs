//! Keeps an agent from replacing or deleting text that it has not been shown.

use std::collections::HashMap;

use deskhand_desktop::Reply;
use deskhand_tree::{
    Role,
    keys::{Chord, Key},
    text::quote,
};

use crate::model::{step::Step, target::Target};

/// Of each kind of text. Beyond it, the older half is forgotten.
const MAX_BYTES: usize = 4 << 20;

/// The text that one agent knows.
#[derive(Default)]
pub struct Shown {
    /// What it has read or entered. A text's pages lie end to end, so that a line across two is whole.
    texts: String,
    /// Its other replies, in which an app's text is quoted.
    replies: String,
}

impl Shown {
    pub fn add_text(&mut self, text: &str) {
        append(&mut self.texts, &format!("\n{text}"));
    }

    /// Adds lines of a reply, in which an app's text is quoted.
    pub fn add_lines(&mut self, lines: &str) {
        append(&mut self.replies, &format!("\n{lines}"));
    }

    pub fn add_reply(&mut self, reply: &Reply) {
        match reply {
            Reply::Page(page) if page.offset > 0 && page.rows.is_none() => {
                append(&mut self.texts, &page.text);
            }
            Reply::Page(page) => self.add_text(&page.text),
            // Its looks were added as they ran.
            Reply::Batch(batch) => self.add_lines(&batch.ending()),
            other => self.add_lines(&other.to_string()),
        }
    }

    /// The first line that would be lost if `old` became `new`, and is not known. A line that
    /// `old` repeats must have been shown as often.
    pub fn first_unknown<'a>(&self, old: &'a str, new: &str) -> Option<&'a str> {
        let (mut lost, kept, read) = (count_lines(old), count_lines(new), count_lines(&self.texts));
        lines(old).find(|line| {
            let times = |counts: &HashMap<&str, usize>| counts.get(line).copied().unwrap_or(0);
            let lost = lost.remove(line).unwrap_or(0).saturating_sub(times(&kept));
            let quoted = quote(line);
            let in_replies = whole_matches(&self.replies, &quoted[1..quoted.len() - 1]);
            times(&read) < lost
                && in_replies
                    .chain(whole_matches(&self.texts, line))
                    .take(lost)
                    .count()
                    < lost
        })
    }
}

/// The places of a text where it is not part of a longer word or number, as "40" is of "e401".
fn whole_matches(log: &str, text: &str) -> impl Iterator<Item = usize> {
    let is_word = |c: char| c.is_ascii_alphanumeric();
    let starts = log.match_indices(text).map(|(at, _)| at);
    starts.filter(move |&at| {
        let (before, after) = (&log[..at], &log[at + text.len()..]);
        let follows_escape = before.ends_with("\\n") || before.ends_with("\\t");
        !(text.starts_with(is_word) && before.ends_with(is_word) && !follows_escape
            || text.ends_with(is_word) && after.starts_with(is_word))
    })
}

fn append(log: &mut String, text: &str) {
    log.push_str(text);
    if log.len() > MAX_BYTES {
        log.drain(..log.floor_char_boundary(log.len() - MAX_BYTES / 2));
    }
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty())
}

fn count_lines(text: &str) -> HashMap<&str, usize> {
    let mut counts = HashMap::new();
    lines(text).for_each(|line| *counts.entry(line).or_default() += 1);
    counts
}

/// Which text a step could replace or delete.
pub enum Loss<'a> {
    /// A field's whole text, for this one.
    Field(&'a Target, &'a str),
    /// What is selected where the keys go.
    Selection(&'a Target),
    /// What is selected in any field. With a menu open, or in a window that is behind, the field
    /// has no focus to tell it by.
    AnySelection,
    /// A sheet's selected cells.
    Cells,
}

impl<'a> Loss<'a> {
    pub fn of(step: &'a Step, target: Option<&'a Target>) -> Vec<Self> {
        let (empties_cells, text) = match (step, target) {
            (Step::Set { value, .. }, Some(field)) => (false, Some(Self::Field(field, value))),
            (Step::Type { .. }, Some(focus)) => (false, Some(Self::Selection(focus))),
            (Step::Keys { chords, .. }, Some(focus)) => (
                matches!(focus.node().role, Role::Cell | Role::Table) && chords.iter().any(deletes),
                chords.iter().any(erases).then_some(Self::Selection(focus)),
            ),
            _ => (
                step.is_command(target, &["cut", "clear"]),
                step.is_command(target, &["cut", "paste"])
                    .then_some(Self::AnySelection),
            ),
        };
        empties_cells
            .then_some(Self::Cells)
            .into_iter()
            .chain(text)
            .collect()
    }
}

fn deletes(chord: &Chord) -> bool {
    matches!(chord.key, Key::Backspace | Key::Delete) || *chord == Chord::shortcut('x')
}

/// Whether a key takes the place of the selected text.
fn erases(chord: &Chord) -> bool {
    let keys = chord.modifiers;
    match chord.key {
        Key::Backspace | Key::Delete => true,
        Key::Insert => keys.shift,
        Key::Char('x' | 'v') => true,
        Key::Char(_) | Key::Return => !(keys.ctrl || keys.meta || keys.alt),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lines_that_are_lost_and_were_never_shown_count() {
        let mut shown = Shown {
            replies: r#"e9 textbox = "say \"one\"\nagain\ntw"…"#.into(),
            ..Shown::default()
        };
        let old = "say \"one\"\nagain\ntwo\nthree and four";
        assert_eq!(shown.first_unknown(old, "x"), Some("two"));
        assert_eq!(shown.first_unknown(old, "1\ntwo\nthree and four"), None);
        assert_eq!(shown.first_unknown("again\nagain", ""), Some("again"));
        shown.add_text("two\nthree an");
        assert_eq!(shown.first_unknown(old, "x"), Some("three and four"));
        append(&mut shown.texts, "d four");
        assert_eq!(shown.first_unknown(old, "x"), None);
        for part in ["9", "gain", "thre"] {
            assert_eq!(shown.first_unknown(part, "x"), Some(part));
        }
    }
}
