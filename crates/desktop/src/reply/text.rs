//! Replies as text, within the size limit.

use std::fmt::{self, Write};

use deskhand_tree::{
    App,
    diff::{Change, ChangeKind},
    outline::describe,
    text::{behind_bars, quote, quote_start, quote_unless_plain},
};
use serde::Serialize;

use super::{Acted, MAX_REPLY_BYTES, Matches, MenuEntry, Outcome, Page, Picture, Reply, Steps};

const CHANGES_BYTES: usize = 8000;
const EARLIER_BYTES: usize = 1500;
const MEANWHILE_BYTES: usize = 1000;
/// After a page has turned, a list of all that went is of no use.
const MAX_REMOVED: usize = 8;

impl fmt::Display for Reply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = match self {
            Self::Apps(apps) if apps.is_empty() => {
                "No app has a window. Start one with open.".into()
            }
            Self::Apps(apps) => within(apps.iter().map(app), MAX_REPLY_BYTES, "apps: use --json"),
            Self::Outline(outline) => outline.outline.clone(),
            Self::Tree(_) | Self::UiTree(_) => self.to_json().to_string(),
            Self::Matches(found) => matches(found) + &notes(&found.notes),
            Self::Page(text) => page(text) + &notes(&text.notes),
            Self::Menu(items) => within(
                items.iter().map(menu_entry),
                MAX_REPLY_BYTES,
                "items: name one menu as the path",
            ),
            Self::Acted(action) => acted(action),
            Self::Screenshot(picture) => picture.to_string(),
            Self::Batch(batch) => steps(batch),
        };
        f.write_str(text.trim_end())
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl Outcome {
    /// What an error with this outcome adds to its message.
    pub(crate) fn caution(self) -> &'static str {
        match self {
            Self::NotSent => "",
            Self::Unknown => "\noutcome: unknown. It may have been sent; look before you repeat it",
            Self::Changed => "\noutcome: changed",
            Self::NoChange => "\noutcome: no_change",
        }
    }
}

impl fmt::Display for Picture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            width,
            height,
            bounds,
            scale,
            ..
        } = self;
        writeln!(
            f,
            "Screenshot of {}: {}",
            quote_unless_plain(&self.app.name),
            self.path.display()
        )?;
        let (x, y, scale) = (bounds.x, bounds.y, *scale as f32);
        writeln!(
            f,
            "{width}x{height} pixels. Pixel (x, y) is the screen point ({x} + x * {scale}, {y} + y * {scale})."
        )?;
        f.write_str(&notes(&self.notes))?;
        f.write_str(self.outline.as_deref().unwrap_or_default())
    }
}

/// Whole entries for as long as they fit, then how many are left and how to get them.
fn within(entries: impl ExactSizeIterator<Item = String>, max_bytes: usize, rest: &str) -> String {
    let total = entries.len();
    let mut text = String::new();
    for (written, entry) in entries.enumerate() {
        if text.len() + entry.len() + rest.len() + 20 > max_bytes {
            return text + &format!("({} more {rest})\n", total - written);
        }
        text += entry.trim_end();
        text.push('\n');
    }
    text
}

fn app(app: &App) -> String {
    let front = if app.frontmost { " frontmost" } else { "" };
    let head = format!(
        "{} (pid {}){front}\n",
        quote_unless_plain(&app.name),
        app.pid
    );
    let windows = app.windows.iter().map(|window| {
        let kind = if window.dialog { "dialog" } else { "window" };
        let active = if window.active { " active" } else { "" };
        let minimized = if window.minimized { " minimized" } else { "" };
        let id = match app.needs_id(window) {
            true => format!(" (--window {})", window.id),
            false => String::new(),
        };
        format!(
            "  {kind} {}{active}{minimized}{id}",
            quote_start(&window.title, 200)
        )
    });
    head + &within(windows, 3000, "windows: use --json")
}

fn matches(found: &Matches) -> String {
    let mut text: String = found
        .matches
        .iter()
        .map(|node| describe(node) + "\n")
        .collect();
    if found.total == 0 {
        text += "Nothing matches.\n";
    }
    if let Some(next) = found.next {
        let _ = writeln!(text, "({} more: find --offset {next})", found.total - next);
    }
    for omission in found.omitted.iter().take(8) {
        let _ = writeln!(text, "({omission})");
    }
    text
}

fn page(page: &Page) -> String {
    let (mut text, unit) = match &page.rows {
        None if page.raw => (behind_bars(&page.text), "characters"),
        None => (
            page.styled.clone().unwrap_or_else(|| quote(&page.text)) + "\n",
            "characters",
        ),
        Some(_) if page.raw => (behind_bars(&page.text), "rows"),
        Some(rows) => {
            let filled = rows
                .iter()
                .zip(page.offset + 1..)
                .filter(|(row, _)| !row.is_empty());
            let lines = filled.map(|(row, number)| {
                let cells: Vec<String> = row.iter().map(|cell| quote(cell)).collect();
                format!("{number}: {}\n", cells.join(", "))
            });
            (lines.collect(), "rows")
        }
    };
    if text.is_empty() {
        text += "No cell of these rows is filled.\n";
    }
    if let (Some(next), Some(target)) = (page.next, page.reference) {
        let _ = writeln!(
            text,
            "({} more {unit}: read {target} --offset {next})",
            page.total.saturating_sub(next)
        );
    }
    for omission in page.omitted.iter().take(8) {
        let _ = writeln!(text, "({omission})");
    }
    text
}

fn menu_entry(entry: &MenuEntry) -> String {
    let mut line = quote_start(&entry.argument(), 300);
    if !entry.shortcut.is_empty() {
        let _ = write!(line, " {}", quote_unless_plain(&entry.shortcut));
    }
    line + if entry.checked { " checked" } else { "" }
        + if entry.enabled { "" } else { " disabled" }
}

fn acted(acted: &Acted) -> String {
    let mut text = format!("{}: {}\n", acted.summary, acted.outcome);
    if !acted.earlier.is_empty() {
        text += "Before that, since your last look:\n";
        text += &changes(&acted.earlier, EARLIER_BYTES);
        if !acted.changes.is_empty() {
            text += "By this step:\n";
        }
    }
    text += &changes(&acted.changes, CHANGES_BYTES);
    if !acted.meanwhile.is_empty() {
        text += "Meanwhile, not by this step:\n";
        // Of a stream, the lines that made way for new ones are of no use.
        let has_new = (acted.meanwhile.iter()).any(|change| change.kind == ChangeKind::Added);
        let mut told = acted.meanwhile.clone();
        told.retain(|change| !has_new || change.kind != ChangeKind::Removed);
        text += &changes(&told, MEANWHILE_BYTES);
    }
    text + &notes(&acted.notes)
}

pub(super) fn notes(notes: &[String]) -> String {
    notes.iter().map(|note| format!("({note})\n")).collect()
}

fn changes(changes: &[Change], max_bytes: usize) -> String {
    let (removed, others): (Vec<_>, Vec<_>) = changes
        .iter()
        .partition(|change| change.kind == ChangeKind::Removed);
    let mut lines: Vec<String> = removed
        .iter()
        .take(MAX_REMOVED)
        .map(|change| change.text.clone())
        .collect();
    if removed.len() > MAX_REMOVED {
        lines.push(format!("- ({} more)", removed.len() - MAX_REMOVED));
    }
    lines.extend(
        others
            .iter()
            .flat_map(|change| change.text.lines().map(str::to_owned)),
    );
    within(lines.into_iter(), max_bytes, "lines of changes: see")
}

/// The last steps matter most, so they get their room first.
fn steps(batch: &Steps) -> String {
    let failure = batch
        .error
        .as_ref()
        .map(|error| format!("{}. {error}\n", batch.steps.len() + 1));
    let mut parts: Vec<String> = failure.into_iter().collect();
    let mut room = MAX_REPLY_BYTES.saturating_sub(parts.concat().len() + 100);
    for (index, reply) in batch.steps.iter().enumerate().rev() {
        let text = format!("{}. {reply}", index + 1);
        // Keep room for a line about each step before this one.
        let share = room.saturating_sub(index.min(40) * 120).max(room.min(200));
        if share < 200 {
            parts.push(format!("(steps 1 to {} were done)\n", index + 1));
            break;
        }
        let lines: Vec<String> = text.lines().map(str::to_owned).collect();
        let part = within(
            lines.into_iter(),
            share,
            "lines: look again, outside the batch",
        );
        room -= part.len().min(room);
        parts.push(part);
    }
    parts.reverse();
    parts.concat()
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
        let text = steps(&Steps {
            steps: vec![seen; 51],
            error: Some(Error::failed("it has closed")),
        });
        assert!(text.len() <= MAX_REPLY_BYTES && text.starts_with("(steps 1 to "));
        assert!(text.ends_with("\n52. error[failed]: it has closed\n"));
    }
}
