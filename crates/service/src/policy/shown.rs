//! Keeps an agent from replacing or deleting text that it has not been shown.

use std::{collections::HashMap, sync::Arc};

use deskhand_desktop::{Reply, Result};
use deskhand_platform::{ErrorKind, Scope};
use deskhand_tree::{
    CellAddress, Node, Role, States,
    keys::{Chord, Key},
    text::{normalize, quote},
};

use crate::{
    actions::{Step, is_field},
    call::Call,
    focus::is_page,
    resolve::Target,
    view::{EVERYTHING, View},
};

/// Of each kind of text. Beyond it, the older half is forgotten.
const MAX_BYTES: usize = 4 << 20;
const MAX_FIELDS: usize = 20;
/// How many of a sheet's cells are read at a time.
const BLOCK_ROWS: u32 = 100;
const BLOCK_COLUMNS: u32 = 256;

/// The text that one agent knows.
#[derive(Default)]
pub(crate) struct Shown {
    /// What it has read or entered. A text's pages lie end to end, so that a line across two is whole.
    texts: String,
    /// Its other replies, in which an app's text is quoted.
    replies: String,
}

impl Shown {
    pub fn add_text(&mut self, text: &str) {
        append(&mut self.texts, &format!("\n{text}"));
    }

    pub fn add_reply(&mut self, reply: &Reply) {
        match reply {
            Reply::Page(page) if page.offset > 0 && page.rows.is_none() => {
                append(&mut self.texts, &page.text);
            }
            Reply::Page(page) => self.add_text(&page.text),
            other => append(&mut self.replies, &format!("\n{other}")),
        }
    }

    /// The first line that would be lost if `old` became `new`, and is not known. A line that
    /// `old` repeats must have been shown as often.
    fn first_unknown<'a>(&self, old: &'a str, new: &str) -> Option<&'a str> {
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

impl Call {
    /// The first line that the step would replace or delete, of those that this agent has not seen.
    pub(super) async fn unseen_loss(
        &self,
        step: &Step,
        view: &Arc<View>,
        target: Option<&Target>,
    ) -> Result<Option<String>> {
        let empties_cells = match (step, target) {
            (Step::Keys { chords, .. }, Some(focus)) => {
                matches!(focus.node().role, Role::Cell | Role::Table) && chords.iter().any(deletes)
            }
            _ => is_command(step, target, &["cut", "clear"]),
        };
        if empties_cells && let Some(cell) = self.unseen_cell(view).await? {
            return Ok(Some(cell));
        }
        let (old, new) = match (step, target) {
            (Step::Set { value, .. }, Some(field)) => {
                (self.text_to_set(field).await?, value.as_str())
            }
            (Step::Type { .. }, Some(focus)) => (self.text_under_keys(focus).await?, ""),
            (Step::Keys { chords, .. }, Some(focus)) if chords.iter().any(erases) => {
                (self.text_under_keys(focus).await?, "")
            }
            // With a menu open, or in a window that is behind, the field has no focus to tell it by.
            _ if is_command(step, target, &["cut", "paste"]) => {
                let mut selected = Vec::new();
                for field in view
                    .root
                    .walk()
                    .filter(|node| is_field(node))
                    .take(MAX_FIELDS)
                {
                    selected.push(self.selected_text(&Target::of(view, field)).await?);
                }
                (
                    selected
                        .into_iter()
                        .max_by_key(String::len)
                        .unwrap_or_default(),
                    "",
                )
            }
            _ => return Ok(None),
        };
        Ok(self.first_unseen(&old, new))
    }

    /// A password can never be shown, and a number or a choice is no text to lose.
    async fn text_to_set(&self, target: &Target) -> Result<String> {
        let node = target.node();
        let holds_text = is_field(node) && node.role != Role::SpinButton || node.role == Role::Cell;
        if !holds_text || node.is(States::PASSWORD) {
            return Ok(String::new());
        }
        let whole = match node.length.is_some() || node.role == Role::Document {
            true => self.masked_text(target).await?,
            false => None,
        };
        Ok(whole.unwrap_or(node.value.clone()))
    }

    /// The selection that keys would replace. It may be in a field that is out of view, as the
    /// one is through which a page's code editor takes its keys.
    async fn text_under_keys(&self, focus: &Target) -> Result<String> {
        let view = &focus.view;
        let has_page = || view.root.walk().any(is_page);
        if focus.node().is(States::FOCUSED) || !has_page() {
            return self.selected_text(focus).await;
        }
        let (skipped, deadline) = (view.skipped.clone(), self.deadline());
        let all = self.tree_view(&view.place, skipped, EVERYTHING, &deadline);
        let hidden = Target::focus(&Arc::new(all.await?));
        self.selected_text(hidden.as_ref().unwrap_or(focus)).await
    }

    /// The first text not shown among a sheet's selected cells, which may go on out of view.
    async fn unseen_cell(&self, view: &View) -> Result<Option<String>> {
        let is_selected = |cell: &&Node| cell.is(States::SELECTED | States::EDITABLE);
        let has_range = |node: &&Node| {
            node.role == Role::Table && node.children.iter().filter(is_selected).count() > 1
        };
        let Some(sheet) = view.root.walk().find(has_range) else {
            return Ok(None);
        };
        let first = sheet.children.iter().find(is_selected);
        let first = first.and_then(|cell| cell.cell.parse::<CellAddress>().ok());
        let start = first.unwrap_or_default().row / BLOCK_ROWS;
        for (mut block, step) in [(Some(start), 1), (start.checked_sub(1), -1)] {
            while let Some(number) = block {
                let cells = Scope::Cells {
                    table: sheet.handle.clone(),
                    first: CellAddress {
                        row: number * BLOCK_ROWS,
                        column: 0,
                    },
                    rows: BLOCK_ROWS,
                    columns: BLOCK_COLUMNS,
                };
                let deadline = self.deadline();
                let cells = self.read_part(&view.place, &cells, EVERYTHING, &deadline);
                let cells = cells.await?.root.children;
                let texts = cells.iter().filter(is_selected).map(|cell| &cell.value[..]);
                let text = Vec::from_iter(texts).join("\n");
                if let Some(line) = self.first_unseen(&text, "") {
                    return Ok(Some(line));
                }
                block = number.checked_add_signed(step).filter(|_| !text.is_empty());
            }
        }
        Ok(None)
    }

    fn first_unseen(&self, old: &str, new: &str) -> Option<String> {
        let mut memory = self.service.memory.lock();
        let line = memory.shown(&self.peer.key).first_unknown(old, new);
        line.map(str::to_owned)
    }

    /// Masked, as the agent would have been shown it.
    pub async fn selected_text(&self, focus: &Target) -> Result<String> {
        // After Select All, a word processor's caret can be in a paragraph that is out of view.
        let is_paragraph = |node: &&Node| node.role == Role::Paragraph && is_field(node);
        let field = match focus.node() {
            node if is_field(node) && node.role != Role::Document => Some(node),
            node => node
                .walk()
                .find(is_paragraph)
                .or(Some(node).filter(|it| is_field(it))),
        };
        let Some(field) = field.filter(|field| !field.is(States::PASSWORD)) else {
            return Ok(String::new());
        };
        let accessibility = &self.backend().accessibility;
        let mut text = match accessibility
            .selected_text(&field.handle, &self.deadline())
            .await
        {
            Err(error) if error.kind == ErrorKind::Unsupported => String::new(),
            other => other.map_err(crate::from_backend)?,
        };
        self.passwords(&focus.view.place.app).blot_out(&mut text);
        Ok(text)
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

/// Whether a step chooses a menu item or presses a button whose name starts with one of these words.
pub(super) fn is_command(step: &Step, target: Option<&Target>, words: &[&str]) -> bool {
    let name = match (step, target.map(Target::node)) {
        (Step::Menu { path }, _) => path.last().map_or("", String::as_str),
        (Step::Click(_), Some(node)) if matches!(node.role, Role::Button | Role::MenuItem) => {
            &node.name
        }
        _ => "",
    };
    normalize(name)
        .split(' ')
        .next()
        .is_some_and(|first| words.contains(&first))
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
