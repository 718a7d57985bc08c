//! Writes a list of changes in few lines. Many changes of one kind become one line with a sample.

use super::{Change, ChangeKind};
use crate::{
    CellAddress, Node, Role, States,
    outline::{SHOWN_STATES, cell_text, joined, mention},
    text::quote_start,
};

/// From this many on, changes of a kind share a line.
const FEW: usize = 3;
const MANY_REMOVED: usize = 4;
const MANY_PARAGRAPHS: usize = 5;
const MANY_SHEET_CELLS: usize = 7;
const MANY_ADDED: usize = 13;
const MANY_CELLS: usize = 25;
/// How many elements such a line names.
const NAMED: usize = 4;
const NAMED_ADDED: usize = 30;
const SAMPLE: usize = 4;
const SAMPLE_CHARS: usize = 30;

/// Changes as the lines of a reply.
pub struct Summary {
    pub lines: Vec<String>,
    /// No element's new name or value was left out.
    pub is_whole: bool,
}

/// What changes must have in common to share a line.
#[derive(Clone, Copy, PartialEq)]
enum Group {
    /// It went and came back alike.
    Rebuilt,
    /// It is a group that was replaced by one like it.
    Replaced,
    Removed,
    /// Only these states came and went.
    Marked {
        on: States,
        off: States,
        is_cell: bool,
    },
    Cells {
        kind: ChangeKind,
        in_sheet: bool,
    },
    Paragraphs,
    Added(Role),
    Alone,
}

impl Group {
    fn of(change: &Change) -> Self {
        let node = &change.element;
        let is_leaf = !change.text.contains('\n');
        let is_cell = !node.cell.is_empty();
        let in_sheet = is_cell && node.is(States::EDITABLE);
        let marks = (change.old.as_ref()).and_then(|old| only_marked(old, node));
        match (change.kind, marks) {
            (ChangeKind::Focused, _) => Self::Alone,
            // A line in parentheses stands for several changes already.
            _ if change.text.is_empty() || change.text.starts_with("~ (") => Self::Alone,
            _ if (change.old.as_ref()).is_some_and(|old| old.reference != node.reference) => {
                Self::Replaced
            }
            (_, Some((on, off))) => Self::Marked { on, off, is_cell },
            (kind, _) if in_sheet || is_cell && kind == ChangeKind::Changed => {
                Self::Cells { kind, in_sheet }
            }
            (ChangeKind::Removed, _) if !node.role.is_window() => Self::Removed,
            (ChangeKind::Added, _) if node.is(States::FOCUSED) || !is_leaf => Self::Alone,
            (ChangeKind::Added, _) if node.role == Role::Paragraph && node.is(States::EDITABLE) => {
                Self::Paragraphs
            }
            (ChangeKind::Added, _) if node.role.is_item() => Self::Added(node.role),
            _ => Self::Alone,
        }
    }

    fn least(self) -> usize {
        match self {
            Self::Rebuilt | Self::Replaced | Self::Marked { .. } => FEW,
            Self::Removed => MANY_REMOVED,
            Self::Cells { in_sheet: true, .. } => MANY_SHEET_CELLS,
            Self::Cells { .. } => MANY_CELLS,
            Self::Paragraphs => MANY_PARAGRAPHS,
            Self::Added(_) => MANY_ADDED,
            Self::Alone => usize::MAX,
        }
    }
}

/// The states that came and went, if those are all that has changed.
fn only_marked(old: &Node, new: &Node) -> Option<(States, States)> {
    let shown = SHOWN_STATES - States::FOCUSED - States::DEFAULT;
    let (on, off) = (new.states - old.states, old.states - new.states);
    let is_same = (
        old.reference,
        &old.name,
        &old.value,
        old.length,
        &old.selection,
    ) == (
        new.reference,
        &new.name,
        &new.value,
        new.length,
        &new.selection,
    );
    let changed = (on | off) & shown;
    (is_same && (changed == States::DISABLED || changed == States::SELECTED))
        .then_some((on & shown, off & shown))
}

/// What went comes first, and the rest stays in reading order.
pub fn summary(changes: &[Change]) -> Summary {
    let mut groups = Vec::from_iter(changes.iter().map(Group::of));
    mark_rebuilt(changes, &mut groups);
    let mut members: Vec<(Group, Vec<&Change>)> = Vec::new();
    for (change, &group) in changes.iter().zip(&groups) {
        match members.iter_mut().find(|(other, _)| *other == group) {
            Some((_, all)) => all.push(change),
            None => members.push((group, vec![change])),
        }
    }
    members.retain(|(group, all)| all.len() >= group.least());
    let mut summary = Summary {
        lines: Vec::new(),
        is_whole: true,
    };
    let mut order = Vec::from_iter(changes.iter().zip(groups));
    order.sort_by_key(|(change, _)| change.kind != ChangeKind::Removed);
    for (change, group) in order {
        match members.iter().find(|(other, _)| *other == group) {
            None => (summary.lines).extend(change.text.lines().map(str::to_owned)),
            Some((_, all)) if std::ptr::eq(all[0], change) => {
                summary.is_whole &= !matches!(
                    group,
                    Group::Cells {
                        kind: ChangeKind::Changed,
                        ..
                    }
                );
                summary.lines.extend(lines_of(group, all));
            }
            Some(_) => {}
        }
    }
    summary
}

/// Finds the entries that a list has dropped and made again, as some do at each redraw.
fn mark_rebuilt(changes: &[Change], groups: &mut [Group]) {
    fn content(node: &Node) -> (Role, &str, &str, States) {
        (node.role, &node.name, &node.value, node.states)
    }
    let among = |wanted: fn(Group) -> bool| {
        let places = (0..changes.len()).filter(|&at| wanted(groups[at]));
        Vec::from_iter(places.filter(|&at| changes[at].element.role.is_item()))
    };
    let gone = among(|it| it == Group::Removed);
    let came = among(|it| matches!(it, Group::Added(_)));
    let contents =
        |places: &[usize]| Vec::from_iter(places.iter().map(|&at| content(&changes[at].element)));
    if gone.len() >= FEW && contents(&gone) == contents(&came) {
        (gone.iter().chain(&came)).for_each(|&at| groups[at] = Group::Rebuilt);
    }
}

fn lines_of(group: Group, all: &[&Change]) -> Vec<String> {
    let count = all.len();
    let line = match group {
        Group::Rebuilt => {
            let (first, last) = (&all[count / 2].element, &all[count - 1].element);
            let (first, last) = (mention(first), mention(last));
            format!(
                "~ {} items rebuilt alike, from {first} to {last}",
                count / 2
            )
        }
        Group::Replaced => format!("~ rebuilt alike, with new refs: {}", named(all)),
        Group::Removed => format!("- {}", named(all)),
        Group::Marked { on, off, is_cell } => {
            let on = on.names().map(|name| format!("+{name}"));
            let marks = String::from_iter(on.chain(off.names().map(|name| format!("-{name}"))));
            match is_cell && all.iter().all(|it| it.element.is(States::EDITABLE)) {
                true => format!("~ {count} cells in {} {marks}", range(all)),
                false => format!("~ {marks}: {}", named(all)),
            }
        }
        Group::Cells { kind, .. } => cells(kind, all),
        Group::Paragraphs => {
            let rest = format!("+ ({} more paragraphs: read document)", count - 2);
            return vec![all[0].text.clone(), all[1].text.clone(), rest];
        }
        Group::Added(role) => {
            let named = all.iter().take(NAMED_ADDED);
            let lines = named.map(|it| (&it.element, it.text.trim_start_matches("+ ")));
            let rest = match count.saturating_sub(NAMED_ADDED) {
                0 => String::new(),
                rest => format!(" ({rest} more: see)"),
            };
            format!("+ {}{rest}", joined(role, lines))
        }
        Group::Alone => return Vec::from_iter(all.iter().map(|it| it.text.clone())),
    };
    vec![line]
}

fn named(all: &[&Change]) -> String {
    let short = |change: &&Change| {
        let mut node = change.element.clone();
        if node.name.chars().count() > SAMPLE_CHARS {
            let name = quote_start(&std::mem::take(&mut node.name), SAMPLE_CHARS);
            node.id.clear();
            return format!("{} {name}", mention(&node));
        }
        mention(&node)
    };
    let names = Vec::from_iter(all.iter().take(NAMED).map(short)).join(", ");
    match all.len().saturating_sub(NAMED) {
        0 => names,
        rest => format!("{names} ({rest} more)"),
    }
}

/// The smallest range that has all these cells.
fn range(all: &[&Change]) -> String {
    let addresses = all.iter().filter_map(|it| it.element.cell.parse().ok());
    let corner = |pick: fn(u32, u32) -> u32| {
        let corner = addresses.clone().reduce(|a: CellAddress, b| CellAddress {
            row: pick(a.row, b.row),
            column: pick(a.column, b.column),
        });
        corner.unwrap_or_default()
    };
    format!("{}:{}", corner(u32::min), corner(u32::max))
}

fn cells(kind: ChangeKind, all: &[&Change]) -> String {
    let (count, range) = (all.len(), range(all));
    let text = |cell: &Node| quote_start(cell_text(cell), SAMPLE_CHARS);
    let sample = all.iter().take(SAMPLE).map(|change| {
        let old = (change.old.as_ref()).map(|old| format!("{} -> ", text(old)));
        let cell = &change.element;
        format!("{} {}{}", cell.cell, old.unwrap_or_default(), text(cell))
    });
    let sample = Vec::from_iter(sample).join(", ");
    let sign = match kind {
        ChangeKind::Removed => return format!("- {count} cells in {range}"),
        ChangeKind::Added => '+',
        ChangeKind::Changed | ChangeKind::Focused => '~',
    };
    format!("{sign} {count} cells: {sample}, … (read cell \"{range}\")")
}
