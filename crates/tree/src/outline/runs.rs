//! Puts neighbours of one role on one line: `button: e8 "New", e9 "Open" disabled`.

use super::page::Block;
use crate::{Node, Role, States};

const RUN_LENGTH: usize = 40;
/// A longer line stays by itself.
const ENTRY_BYTES: usize = 110;

/// Says how to get what a fold has left out.
pub(super) fn note_on_rest(what: &str, node: &Node) -> String {
    match node.reference {
        Some(reference) => format!("{what}: see --under {reference}"),
        None => what.to_owned(),
    }
}

/// Joins the runs that have at least `least` entries.
pub(super) fn join_runs(blocks: Vec<Block<'_>>, least: usize) -> Vec<Block<'_>> {
    let is_entry = |block: &Block<'_>| {
        block.children.is_empty()
            && !block.has_note()
            && block.node.cell.is_empty()
            && block.line.len() <= ENTRY_BYTES
            && !matches!(block.node.role, Role::MenuBar | Role::Paragraph)
            && without_role(block.node, &block.line).is_some()
    };
    let go_together =
        |a: &Block<'_>, b: &Block<'_>| a.node.role == b.node.role && is_entry(a) && is_entry(b);
    let runs = blocks.chunk_by(go_together);
    let join = |run: &[Block<'_>]| {
        let entries = run.iter().map(|it| (it.node, it.line.as_str()));
        joined(run[0].node.role, entries)
    };
    let mut lines = Vec::new();
    for run in runs {
        match run.len() < least {
            true => lines.extend_from_slice(run),
            false => {
                lines.extend((run.chunks(RUN_LENGTH)).map(|it| Block::leaf(it[0].node, join(it))))
            }
        }
    }
    lines
}

/// Joins the lines of elements that have one role.
pub(crate) fn joined<'a>(role: Role, lines: impl Iterator<Item = (&'a Node, &'a str)>) -> String {
    let entries = lines.map(|(node, line)| without_role(node, line).unwrap_or_else(|| line.into()));
    format!("{role}: {}", Vec::from_iter(entries).join(", "))
}

/// An element's line without its role. Static text, on which nothing acts, loses its ref too.
fn without_role(node: &Node, line: &str) -> Option<String> {
    let reference = node.reference?;
    let rest = line.strip_prefix(&format!("{reference} {}", node.role))?;
    Some(match node.role == Role::Text && !node.is(States::OCR) {
        true => rest.trim_start().to_owned(),
        false => format!("{reference}{rest}"),
    })
}
