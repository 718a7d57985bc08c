//! The outline: one element a line, within a budget of bytes.

use std::fmt::Write;

use crate::{
    CellAddress, Node, Role, Snapshot, States,
    filter::Item,
    text::{quote_start, quote_unless_plain},
};

const NAME_CHARS: usize = 200;
const TEXT_CHARS: usize = 600;
/// Room for the note that says what was left out.
const NOTE_BYTES: usize = 90;
/// Below this, a share of the budget would show too little of each child to be of use.
const MIN_SHARE: usize = 500;
/// Deeper levels are not indented further.
const MAX_INDENT: usize = 24;
const CELLS_PER_LINE: usize = 40;

/// The states that an outline shows. The others are implied by the role, or are for programs.
pub(crate) const SHOWN_STATES: States = States::all().difference(
    States::EDITABLE
        .union(States::MULTILINE)
        .union(States::ACTIVE)
        .union(States::UNSTABLE_ID)
        .union(States::OFFSCREEN)
        .union(States::PARTIAL)
        .union(States::MORE_ABOVE)
        .union(States::MORE_BELOW)
        .union(States::SUGGESTS)
        .union(States::UNKNOWN_VALUE)
        .union(States::OCR),
);

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub max_bytes: usize,
    /// How many of the root's items to skip.
    pub offset: usize,
    /// The tree includes hidden elements, so the hint on how to see more must say `--all`.
    pub all: bool,
}

/// The outline of an app, or of one element of it.
pub fn outline(snapshot: &Snapshot, options: Options) -> String {
    let app = format!(
        "{} (pid {})",
        quote_unless_plain(&snapshot.app.name),
        snapshot.app.pid
    );
    let mut root = Item::of(&snapshot.root);
    let main = root
        .children
        .iter()
        .position(|item| item.node.role == Role::Window);
    let mut block = if snapshot.root.role != Role::Application {
        Block {
            line: format!("{app} {}", describe(root.node)),
            ..Block::of(&root)
        }
    } else if root.children.is_empty() {
        Block {
            line: format!("{app} has no window"),
            ..Block::of(&root)
        }
    } else {
        // Dialogs and menus follow the window's own contents, at the same level.
        let mut window = root.children.remove(main.unwrap_or(0));
        window.children.append(&mut root.children);
        let states = state_words(window.node.states - States::FOCUSED);
        let line = format!(
            "{app} {} {}{states}",
            window.node.role,
            quote_start(&window.node.name, NAME_CHARS)
        );
        Block {
            line,
            ..Block::of(&window)
        }
    };
    block
        .children
        .drain(..options.offset.min(block.children.len()));

    let mut notes = String::new();
    for omission in snapshot.omitted.iter().take(8) {
        let _ = writeln!(notes, "({omission})");
    }
    if snapshot.omitted.len() > 8 {
        let _ = writeln!(
            notes,
            "({} more windows: apps lists them)",
            snapshot.omitted.len() - 8
        );
    }
    let mut page = Page {
        text: String::new(),
        all: options.all,
    };
    page.write(
        &block,
        0,
        options.max_bytes.saturating_sub(notes.len()),
        options.offset,
    );
    page.text + &notes
}

/// An item and what is below it, with `prefix` before each line.
pub(crate) fn excerpt(item: &Item<'_>, prefix: &str, max_bytes: usize) -> String {
    let mut page = Page {
        text: String::new(),
        all: false,
    };
    page.write(&Block::of(item), 0, max_bytes, 0);
    page.text
        .lines()
        .map(|line| format!("{prefix}{line}\n"))
        .collect()
}

/// Writes an element's ref, role and name, for a message about it.
pub fn mention(node: &Node) -> String {
    let reference = node
        .reference
        .map(|reference| format!("{reference} "))
        .unwrap_or_default();
    reference + &title(node)
}

/// Writes an element's role and name, or its id if it has no name.
pub fn title(node: &Node) -> String {
    let limit = if node.role == Role::Text {
        TEXT_CHARS
    } else {
        NAME_CHARS
    };
    match [&node.cell, &node.name]
        .into_iter()
        .find(|name| !name.trim().is_empty())
    {
        Some(name) => format!("{} {}", node.role, quote_start(name.trim(), limit)),
        None if node.id.is_empty() || node.is(States::UNSTABLE_ID) => node.role.to_string(),
        None if node.id.contains(' ') => format!("{} #{}", node.role, quote_start(&node.id, 80)),
        None => format!("{} #{}", node.role, quote_unless_plain(&node.id)),
    }
}

/// Writes an element's line of the outline, with its value and states.
pub fn describe(node: &Node) -> String {
    let mut line = mention(node);
    if !node.cell.is_empty()
        && !node.name.is_empty()
        && node.name != node.cell
        && node.name != node.value
    {
        let _ = write!(line, " {}", quote_start(&node.name, NAME_CHARS));
    }
    if !node.value.is_empty()
        && (node.value != node.name || node.role.is_text_field() || !node.cell.is_empty())
    {
        let _ = write!(line, " = {}", quote_start(&node.value, TEXT_CHARS));
    }
    if let Some(range) = node.range.filter(|_| node.role != Role::ProgressBar) {
        let _ = write!(line, " ({} to {})", range.min as f32, range.max as f32);
    }
    if !node.shortcut.is_empty() && node.role.is_menu_item() {
        let _ = write!(line, " ({})", quote_unless_plain(&node.shortcut));
    }
    line += &state_words(node.states);
    // An empty field's caret can be in only one place.
    let has_text = !node.value.is_empty() || !node.children.is_empty();
    if let Some(selection) = node.selection.as_ref().filter(|_| has_text) {
        let _ = write!(line, " {selection}");
    }
    if node.is(States::UNKNOWN_VALUE) {
        line += " (the app does not report what it shows: screenshot --ocr)";
    }
    let length = node.length.unwrap_or_else(|| node.value.chars().count());
    let length = if node.role == Role::Text {
        length.max(node.name.chars().count())
    } else {
        length
    };
    if let Some(reference) = node.reference.filter(|_| length > TEXT_CHARS) {
        let _ = write!(line, " ({length} characters: read {reference})");
    }
    line
}

fn state_words(states: States) -> String {
    (states & SHOWN_STATES)
        .names()
        .map(|name| format!(" {name}"))
        .collect()
}

/// A line and the lines below it, before the budget is applied.
struct Block<'a> {
    node: &'a Node,
    line: String,
    children: Vec<Block<'a>>,
}

impl<'a> Block<'a> {
    fn of(item: &Item<'a>) -> Self {
        let mut block = Self {
            node: item.node,
            line: describe(item.node),
            children: Vec::new(),
        };
        if is_closed_menu_bar(item) {
            let titles: Vec<String> = item
                .children
                .iter()
                .map(|menu| quote_unless_plain(&menu.node.name))
                .collect();
            let _ = write!(block.line, ": {}", titles.join(", "));
            return block;
        }
        let same_row = |a: &Item<'_>, b: &Item<'_>| row_of(a).is_some() && row_of(a) == row_of(b);
        for run in item
            .children
            .chunk_by(same_row)
            .flat_map(|run| run.chunks(CELLS_PER_LINE))
        {
            block.children.push(match run {
                [single] => Self::of(single),
                cells => Self::row(cells),
            });
        }
        block
    }

    /// Puts a row of plain cells on one line.
    fn row(cells: &[Item<'a>]) -> Self {
        let cell = |item: &Item<'_>| {
            let node = item.node;
            let reference = node
                .reference
                .map(|reference| format!("{reference} "))
                .unwrap_or_default();
            let text = if node.value.is_empty() && node.name != node.cell {
                &node.name
            } else {
                &node.value
            };
            let states = state_words(node.states - States::READONLY);
            format!("{reference}{} {}{states}", node.cell, quote_start(text, 60))
        };
        let cells_text: Vec<String> = cells.iter().map(cell).collect();
        Self {
            node: cells[0].node,
            line: format!("cells: {}", cells_text.join(", ")),
            children: Vec::new(),
        }
    }

    fn bytes(&self, depth: usize) -> usize {
        let note = if self.node.is_cut() { NOTE_BYTES } else { 0 };
        self.own_bytes(depth)
            + note
            + self
                .children
                .iter()
                .map(|child| child.bytes(depth + 1))
                .sum::<usize>()
    }

    fn own_bytes(&self, depth: usize) -> usize {
        2 * depth.min(MAX_INDENT) + self.line.len() + 1
    }
}

fn is_closed_menu_bar(item: &Item<'_>) -> bool {
    item.node.role == Role::MenuBar
        && (1..=30).contains(&item.children.len())
        && item
            .children
            .iter()
            .all(|menu| menu.children.is_empty() && !menu.node.name.is_empty())
}

fn row_of(item: &Item<'_>) -> Option<u32> {
    let address: CellAddress = item.node.cell.parse().ok()?;
    (item.node.role == Role::Cell && item.children.is_empty()).then_some(address.row)
}

struct Page {
    text: String,
    all: bool,
}

impl Page {
    /// Writes a block within `budget` bytes. Small children are written whole and large ones share
    /// the rest, so that a long list does not push out the toolbar after it. If there are too many
    /// children for that, only the first are written.
    fn write(&mut self, block: &Block<'_>, depth: usize, budget: usize, offset: usize) {
        let room = budget.saturating_sub(block.own_bytes(depth) + NOTE_BYTES);
        let sizes: Vec<usize> = block
            .children
            .iter()
            .map(|child| child.bytes(depth + 1))
            .collect();
        let least = |child: &Block<'_>| child.own_bytes(depth + 1) + NOTE_BYTES;
        let share = if block.bytes(depth) <= budget {
            usize::MAX
        } else {
            fair_share(&sizes, room)
        };
        let all_fit = (block.children.iter().zip(&sizes))
            .all(|(child, &size)| size <= share || share >= MIN_SHARE.max(least(child)));
        let mut shares = Vec::new();
        let mut left = room;
        for (child, &size) in block.children.iter().zip(&sizes) {
            if all_fit {
                shares.push(size.min(share));
            } else if size <= left
                || left >= least(child) && (shares.is_empty() || left >= MIN_SHARE)
            {
                shares.push(size.min(left));
                left -= size.min(left);
            } else {
                break;
            }
        }

        let _ = write!(
            self.text,
            "{:indent$}{}",
            "",
            block.line,
            indent = 2 * depth.min(MAX_INDENT)
        );
        self.note(
            block,
            block.children.len() - shares.len(),
            offset + shares.len(),
        );
        self.text.push('\n');
        for (child, share) in block.children.iter().zip(shares) {
            self.write(child, depth + 1, share, 0);
        }
    }

    /// Says how many children were left out, and how to get them.
    fn note(&mut self, block: &Block<'_>, unwritten: usize, next: usize) {
        let node = block.node;
        let under = node
            .reference
            .map(|reference| format!(" --under {reference}"))
            .unwrap_or_default();
        let _ = match node.reference {
            _ if unwritten > 0 => {
                let all = if self.all { " --all" } else { "" };
                let offset = if next > 0 {
                    format!(" --offset {next}")
                } else {
                    String::new()
                };
                write!(
                    self.text,
                    " ({unwritten} more items: see{under}{all}{offset})"
                )
            }
            _ if !node.is_cut() => Ok(()),
            Some(list) if node.is_virtual() => {
                let count = match node.is(States::PARTIAL) {
                    true => String::new(),
                    false => format!("{} ", node.more),
                };
                let direction = match node.is(States::MORE_BELOW) {
                    true => "down",
                    false => "up",
                };
                write!(
                    self.text,
                    " ({count}more items: scroll {direction} --target {list})"
                )
            }
            Some(whole) if node.is(States::PARTIAL) => match (node.role, node.more) {
                (Role::Table, rows @ 1..) => write!(
                    self.text,
                    " ({rows} more rows, and more columns: read {whole})"
                ),
                _ => write!(self.text, " (more is out of view: read {whole})"),
            },
            Some(table) if node.role == Role::Table => {
                write!(self.text, " ({} more: read {table})", node.more)
            }
            _ => write!(self.text, " ({} more items: see{under})", node.more),
        };
    }
}

/// The largest size to which the parts can be capped so that together they fit.
fn fair_share(sizes: &[usize], mut room: usize) -> usize {
    let mut sizes = sizes.to_vec();
    sizes.sort_unstable();
    for (done, &size) in sizes.iter().enumerate() {
        let share = room / (sizes.len() - done);
        if size > share {
            return share;
        }
        room -= size;
    }
    usize::MAX
}
