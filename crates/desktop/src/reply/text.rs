//! Replies as text, within the size limit.

use std::fmt::{self, Write};

use deskhand_tree::{
    App,
    diff::{Change, ChangeKind, summary},
    outline::describe,
    text::{behind_bars, quote, quote_start, quote_unless_plain},
};
use serde::Serialize;

use super::{Acted, MAX_REPLY_BYTES, Matches, MenuEntry, Outcome, Page, Picture, Reply};

const CHANGES_BYTES: usize = 8000;
const EARLIER_BYTES: usize = 1500;
const MEANWHILE_BYTES: usize = 1000;
/// Known lines are left out where a run of them takes more than this, and all of them more than that.
const KNOWN_RUN_BYTES: usize = 40;
const KNOWN_BYTES: usize = 300;
/// A list of more menu items than this is given briefly to a model.
const MANY_MENU_ITEMS: usize = 40;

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
            Self::Menu(items) if f.alternate() && items.len() > MANY_MENU_ITEMS => menus(items),
            Self::Menu(items) => within(
                items.iter().map(menu_entry),
                MAX_REPLY_BYTES,
                "items: name one menu as the path",
            ),
            Self::Acted(action) => acted(action),
            Self::Screenshot(picture) => picture.to_string(),
            Self::Batch(batch) => batch.text(f.alternate()),
            Self::Skipped(_) => "Skipped: it is optional, and its target is absent".into(),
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
pub(super) fn within(
    entries: impl ExactSizeIterator<Item = String>,
    max_bytes: usize,
    rest: &str,
) -> String {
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

impl Page {
    /// Its paragraphs or filled rows, each as the text form has it.
    pub fn lines(&self) -> Vec<String> {
        match (&self.rows, &self.styled) {
            (None, Some(styled)) => styled.lines().map(str::to_owned).collect(),
            (None, None) => self.text.lines().map(quote).collect(),
            (Some(rows), _) => {
                let numbered = rows.iter().zip(self.offset + 1..);
                let line = |(row, number): (&Vec<String>, usize)| {
                    let cells: Vec<String> = row.iter().map(|cell| quote(cell)).collect();
                    format!("{number}: {}", cells.join(", "))
                };
                numbered
                    .filter(|(row, _)| !row.is_empty())
                    .map(line)
                    .collect()
            }
        }
    }

    /// Its lines, with a count in place of each long run of known ones. `None` if that saves little.
    fn news(&self) -> Option<String> {
        let lines = self.lines().into_iter().zip(0..);
        let lines =
            Vec::from_iter(lines.map(|(line, at)| (line, self.known.binary_search(&at).is_ok())));
        let (mut text, mut saved) = (String::new(), 0);
        for run in lines.chunk_by(|a, b| a.1 == b.1) {
            let whole = String::from_iter(run.iter().map(|(line, _)| format!("{line}\n")));
            match run[0].1 && whole.len() > KNOWN_RUN_BYTES {
                true => {
                    saved += whole.len();
                    let _ = writeln!(text, "({} unchanged)", run.len());
                }
                false => text += &whole,
            }
        }
        let note = "(unchanged lines are as you last read them; a read outside a batch has all)\n";
        (saved > KNOWN_BYTES).then(|| text + note)
    }
}

fn page(page: &Page) -> String {
    let unit = match page.rows {
        Some(_) => "rows",
        None => "characters",
    };
    let mut text = match page.news() {
        Some(news) => news,
        None if page.raw => behind_bars(&page.text),
        None if page.rows.is_none() && page.styled.is_none() => quote(&page.text) + "\n",
        None => String::from_iter(page.lines().into_iter().map(|line| line + "\n")),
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

/// A line for each menu with the titles in it. Submenus are only named.
fn menus(items: &[MenuEntry]) -> String {
    let shared = |depth: &usize| {
        let title = |item: &'_ MenuEntry| item.path.get(*depth).cloned();
        (items.iter()).all(|it| it.path.len() > depth + 1 && title(it) == title(&items[0]))
    };
    let levels = (0..).take_while(shared).count().max(1) + 1;
    let mut entries = Vec::from_iter(items.iter().map(|item| {
        let (title, menu) = match item.path[..item.path.len().min(levels)].split_last() {
            Some((title, menu)) => (quote_unless_plain(title), menu),
            None => (String::new(), &[][..]),
        };
        let mark = match item.path.len() > levels {
            true => " >",
            false if !item.enabled => " (disabled)",
            false if item.checked => " (checked)",
            false => "",
        };
        (menu, title + mark)
    }));
    entries.dedup();
    let lines = Vec::from_iter(entries.chunk_by(|a, b| a.0 == b.0).map(|run| {
        let titles = Vec::from_iter(run.iter().map(|(_, title)| title.as_str()));
        let menu = quote_start(&run[0].0.join(" > "), 300);
        format!("{menu}: {}", titles.join(", "))
    }));
    let mut text = within(
        lines.into_iter(),
        MAX_REPLY_BYTES - 100,
        "menus: name one as the path",
    );
    if items.iter().any(|item| item.path.len() > levels) {
        text += "(a title with > is a submenu, which its path lists)\n";
    }
    text
}

fn acted(acted: &Acted) -> String {
    let all = all_changes(
        &acted.earlier,
        &acted.changes,
        &acted.meanwhile,
        "this step",
    );
    format!(
        "{}: {}\n{all}{}",
        acted.summary,
        acted.outcome,
        notes(&acted.notes)
    )
}

/// Keeps apart what changed before, by `whom`, and meanwhile.
pub(super) fn all_changes(
    earlier: &[Change],
    own: &[Change],
    meanwhile: &[Change],
    whom: &str,
) -> String {
    let mut text = String::new();
    if !earlier.is_empty() {
        text += "Before that, since your last look:\n";
        text += &changes(earlier, EARLIER_BYTES);
        if !own.is_empty() {
            let _ = writeln!(text, "By {whom}:");
        }
    }
    text += &changes(own, CHANGES_BYTES);
    if !meanwhile.is_empty() {
        let _ = writeln!(text, "Meanwhile, not by {whom}:");
        // Of a stream, the lines that made way for new ones are of no use.
        let has_new = meanwhile.iter().any(|it| it.kind == ChangeKind::Added);
        let mut told = meanwhile.to_vec();
        told.retain(|change| !has_new || change.kind != ChangeKind::Removed);
        text += &changes(&told, MEANWHILE_BYTES);
    }
    text
}

pub(super) fn notes(notes: &[String]) -> String {
    notes.iter().map(|note| format!("({note})\n")).collect()
}

fn changes(changes: &[Change], max_bytes: usize) -> String {
    let lines = summary(changes).lines.into_iter();
    within(lines, max_bytes, "lines of changes: see")
}
