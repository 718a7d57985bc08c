//! Writes lines within a budget of bytes, and says what did not fit.

use std::fmt::Write;

use crate::{Node, Role, States};

/// Room for the note that says what was left out.
const NOTE_BYTES: usize = 90;
/// Below this, a share of the budget would show too little of each child to be of use.
const MIN_SHARE: usize = 500;
/// Deeper levels are not indented further.
const MAX_INDENT: usize = 24;

/// A line and the lines below it, before the budget is applied.
#[derive(Clone)]
pub(super) struct Block<'a> {
    pub node: &'a Node,
    pub line: String,
    /// What a fold has left out, and how to get it.
    pub note: Option<String>,
    pub children: Vec<Block<'a>>,
}

impl<'a> Block<'a> {
    pub fn leaf(node: &'a Node, line: String) -> Self {
        Self {
            node,
            line,
            note: None,
            children: Vec::new(),
        }
    }

    pub fn with_note(self, note: String) -> Self {
        let note = Some(note);
        Self { note, ..self }
    }

    pub fn has_note(&self) -> bool {
        self.note.is_some() || self.node.is_cut()
    }

    fn bytes(&self, depth: usize) -> usize {
        let note = if self.has_note() { NOTE_BYTES } else { 0 };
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

pub(super) struct Page {
    pub text: String,
    pub all: bool,
}

impl Page {
    /// Writes a block within `budget` bytes. Small children are written whole and large ones share
    /// the rest, so that a long list does not push out the toolbar after it. If there are too many
    /// children for that, only the first are written.
    pub fn write(&mut self, block: &Block<'_>, depth: usize, budget: usize, offset: usize) {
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
            _ if let Some(note) = &block.note => write!(self.text, " ({note})"),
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
