//! The outline: one element a line, within a budget of bytes.

use std::fmt::Write;

use crate::{
    Node, Role, Snapshot, States,
    filter::Item,
    text::{quote_start, quote_unless_plain},
};

mod cells;
mod changes;
mod fold;
mod page;
mod runs;

pub(crate) use cells::text_of as cell_text;
pub use changes::{fold_changes, fold_earlier_rows};
use fold::{Around, Folder};
pub use fold::{Detail, Folding, Sent};
use page::{Block, Page};
pub(crate) use runs::joined;

const NAME_CHARS: usize = 200;
const TEXT_CHARS: usize = 600;
const FOLDED_NOTE: &str = "(what is folded takes selectors; see --under its ref lists it)\n";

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

/// The outline of an app, or of one element of it, with nothing folded.
pub fn outline(snapshot: &Snapshot, options: Options) -> String {
    let (detail, sent) = (Detail::Full, &mut Sent::default());
    folded(
        snapshot,
        options,
        Folding {
            detail,
            sent,
            is_aside: false,
        },
    )
}

/// The outline of an app, or of one element of it.
pub fn folded(snapshot: &Snapshot, options: Options, mut folding: Folding<'_>) -> String {
    // The folds must be the same on every page, and what is hidden was asked for.
    if options.all || options.offset > 0 && snapshot.root.role != Role::Application {
        folding.detail = Detail::Full;
    }
    let mut folder = Folder::new(folding, &snapshot.root, false);
    let app = format!(
        "{} (pid {})",
        quote_unless_plain(&snapshot.app.name),
        snapshot.app.pid
    );
    let mut root = Item::of(&snapshot.root);
    let brief = folder.is_brief_for(&root);
    let mut block = if snapshot.root.role != Role::Application {
        Block {
            line: format!("{app} {}", describe(root.node)),
            ..folder.opened(&root, Around::default(), brief)
        }
    } else if root.children.is_empty() {
        Block::leaf(root.node, format!("{app} has no window"))
    } else {
        (root.children.iter()).for_each(|window| folder.note_window(window.node));
        let main = (root.children.iter()).position(|item| item.node.role == Role::Window);
        let window = root.children.remove(main.unwrap_or(0));
        let states = state_words(window.node.states - States::FOCUSED);
        let name = quote_start(&window.node.name, NAME_CHARS);
        let is_modal = |item: &Item<'_>| item.node.is(States::MODAL);
        let mut block = match brief && main.is_some() && root.children.iter().any(is_modal) {
            true => Block::leaf(window.node, String::new())
                .with_note(runs::note_on_rest("behind a dialog", window.node)),
            false => folder.opened(&window, Around::default(), brief),
        };
        block.line = format!("{app} {} {name}{states}", window.node.role);
        // Dialogs and menus follow the window's own contents, at the same level.
        (block.children).extend(folder.blocks(&root.children, Around::default(), brief));
        block
    };
    block
        .children
        .drain(..options.offset.min(block.children.len()));

    let mut notes = String::from(if folder.has_folded { FOLDED_NOTE } else { "" });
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

/// A new element and what is below it, as lines of a diff, with nothing folded.
pub(crate) fn addition(item: &Item<'_>) -> String {
    let (detail, sent) = (Detail::Full, &mut Sent::default());
    let mut folder = Folder::new(
        Folding {
            detail,
            sent,
            is_aside: false,
        },
        &Node::default(),
        true,
    );
    changes::added_lines(&[folder.opened(item, Around::default(), false)])
}

/// How much of an element its line gives.
#[derive(Clone, Copy)]
struct Lengths {
    name: usize,
    text: usize,
    /// The limits of a number, and states that the role implies, are given.
    is_full: bool,
}

impl Lengths {
    const FULL: Self = Self {
        name: NAME_CHARS,
        text: TEXT_CHARS,
        is_full: true,
    };

    fn brief(node: &Node) -> Self {
        // A control that has no label is named by its tool tip, whose first line is enough.
        let first_line = node.name.lines().next().unwrap_or_default();
        let name = match node.role {
            role if role.is_control() && !role.is_item() && !first_line.is_empty() => {
                first_line.chars().count().min(70)
            }
            _ => NAME_CHARS,
        };
        let is_in_document = node.role == Role::Paragraph && node.is(States::EDITABLE);
        Self {
            name,
            text: if is_in_document || node.role == Role::ComboBox {
                100
            } else {
                TEXT_CHARS
            },
            is_full: false,
        }
    }
}

/// Writes an element's ref, role and name, for a message about it.
pub fn mention(node: &Node) -> String {
    mention_within(node, Lengths::FULL)
}

fn mention_within(node: &Node, lengths: Lengths) -> String {
    let reference = node
        .reference
        .map(|reference| format!("{reference} "))
        .unwrap_or_default();
    reference + &title_within(node, lengths)
}

/// Writes an element's role and name, or its id if it has no name.
pub fn title(node: &Node) -> String {
    title_within(node, Lengths::FULL)
}

fn title_within(node: &Node, lengths: Lengths) -> String {
    let limit = match node.role {
        Role::Text => lengths.text,
        _ => lengths.name,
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
    describe_within(node, Lengths::FULL)
}

fn describe_within(node: &Node, lengths: Lengths) -> String {
    let mut line = mention_within(node, lengths);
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
        let _ = write!(line, " = {}", quote_start(&node.value, lengths.text));
    }
    let shows_range = match node.role {
        Role::ProgressBar => false,
        role => lengths.is_full || role == Role::Slider,
    };
    if let Some(range) = node.range.filter(|_| shows_range) {
        let _ = write!(line, " ({} to {})", range.min as f32, range.max as f32);
    }
    if !node.shortcut.is_empty() && node.role.is_menu_item() {
        let _ = write!(line, " ({})", quote_unless_plain(&node.shortcut));
    }
    line += &state_words(match node.role {
        Role::ComboBox if !lengths.is_full => node.states - States::COLLAPSED,
        _ => node.states,
    });
    // An empty field's caret can be in only one place.
    let has_text = !node.value.is_empty() || !node.children.is_empty();
    if let Some(selection) = node.selection.as_ref().filter(|_| has_text) {
        let _ = write!(line, " {selection}");
    }
    if node.is(States::UNKNOWN_VALUE) {
        line += match node.role {
            _ if !node.value.is_empty() => " (read from pixels)",
            Role::ComboBox if !lengths.is_full => " (value not reported)",
            Role::Generic => {
                " (the app does not report what it shows: switch to a list view if it has one, or screenshot --ocr)"
            }
            _ => " (the app does not report what it shows: screenshot --ocr)",
        };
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
