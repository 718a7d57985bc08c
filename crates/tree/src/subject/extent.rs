//! Finds which pieces of a page make up the row, card or section around a control.

use std::ops::Range;

use super::{
    page::{Page, Source, is_record, row_of},
    text::Kind,
};
use crate::{Rect, Role};

/// A record of plain boxes has no more pieces than this before its control.
const MAX_RUN: usize = 24;

/// Indices into a page's pieces.
pub(super) type Extent = Range<usize>;

/// Returns the row, list item or article around a node, if the tree marks one.
pub(super) fn marked(page: &Page<'_>, at: usize) -> Option<Range<usize>> {
    let node = |at: usize| page.entries[at].node;
    if let Some(item) = page.upward(at).find(|&at| is_record(node(at))) {
        // The items below one of a tree are records of their own.
        let mut inner = page
            .span(item)
            .skip(1)
            .filter(|&it| it > at && is_record(node(it)));
        return Some(item..inner.next().unwrap_or(page.entries[item].end));
    }
    // Some tables have no rows, only cells with addresses.
    let cell = page.upward(at).find(|&at| node(at).role == Role::Cell)?;
    let Some(row) = row_of(node(cell)) else {
        return Some(page.span(cell));
    };
    let siblings = page.children(page.entries[cell].parent?);
    let mut cells = siblings.filter(|&at| row_of(node(at)) == Some(row));
    let first = cells.next()?;
    Some(first..page.entries[cells.last().unwrap_or(first)].end)
}

/// Shares the text between look-alike controls out among them. `twins` are in reading order.
pub(super) fn among(page: &Page<'_>, twins: &[usize]) -> Vec<Extent> {
    // Controls with no text between them, such as a row's icons, belong to one record.
    let is_joined =
        |a: &usize, b: &usize| !has_content(page, page.pieces_in(page.entries[*a].end..*b));
    let clusters = Vec::from_iter(twins.chunk_by(is_joined));
    if clusters.len() < 2 {
        return vec![0..0; twins.len()];
    }
    let boxes = Vec::from_iter((0..clusters.len()).map(|index| own_box(page, &clusters, index)));
    let extents = (0..boxes.len()).map(|index| {
        let row = Row {
            page,
            boxes: &boxes,
            index,
        };
        std::iter::repeat_n(row.extent(), clusters[index].len())
    });
    extents.flatten().collect()
}

/// Returns the pieces that stand with a control that has no look-alikes: those on its line, or else
/// those from the heading above it.
pub(super) fn near(page: &Page<'_>, at: usize) -> Extent {
    let own = page.pieces_in(page.span(at));
    let bounds = page.entries[at].node.bounds;
    if let Some(extent) = headed(page, at).or_else(|| leading(page, at)) {
        return extent;
    }
    let boxes = page.upward(at).skip(1).chain([0]);
    let mut boxes = boxes.map(|at| page.pieces_in(page.span(at)));
    let is_filled =
        |all: &Extent| has_names(page, all.start..own.start) || has_names(page, own.end..all.end);
    let Some(all) = boxes.find(is_filled) else {
        return own;
    };
    if !has_names(page, all.start..own.start) {
        return own.start..until_heading(page, own.end..all.end, 1);
    }
    let start = run_start(page, all.start..own.start, bounds);
    start..own.end + level_run(page, own.end..all.end, bounds)
}

/// Returns the section of a control that is in a heading, as a card's linked title is.
pub(super) fn headed(page: &Page<'_>, at: usize) -> Option<Extent> {
    let heading =
        (page.upward(at).skip(1)).find(|&it| page.entries[it].node.role == Role::Heading)?;
    let start = page.pieces_in(page.span(heading)).next()?;
    let mut boxes =
        (page.upward(heading).skip(1).chain([0])).map(|it| page.pieces_in(page.span(it)));
    let end = boxes
        .find(|all| all.len() > 1)
        .map_or(start + 1, |all| all.end);
    Some(start..until_heading(page, start + 1..end, 0))
}

/// Returns the line of a check box that starts it, and has text after it.
pub(super) fn leading(page: &Page<'_>, at: usize) -> Option<Extent> {
    let (node, own) = (page.entries[at].node, page.pieces_in(page.span(at)));
    let before = own
        .start
        .checked_sub(1)
        .and_then(|it| page.pieces[it].bounds);
    let after = own.end..own.end + level_run(page, own.end..page.pieces.len(), node.bounds);
    let leads = node.role.is_checkable() && !is_level(before, node.bounds);
    (leads && has_names(page, after.clone())).then_some(own.start..after.end)
}

/// The largest box around one cluster of look-alikes that holds no other.
struct OwnBox {
    pieces: Extent,
    /// Those of its pieces that may name a record, before and after the look-alikes.
    text: [Extent; 2],
    /// The pieces of the box around it.
    outer: Extent,
    control: Option<Rect>,
    is_checkable: bool,
}

fn own_box(page: &Page<'_>, clusters: &[&[usize]], index: usize) -> OwnBox {
    let (first, last) = (
        clusters[index][0],
        clusters[index][clusters[index].len() - 1],
    );
    let previous = index
        .checked_sub(1)
        .and_then(|index| clusters[index].last());
    let next = clusters.get(index + 1).map(|cluster| &cluster[0]);
    let is_own = |&at: &usize| {
        ![previous, next]
            .into_iter()
            .flatten()
            .any(|it| page.span(at).contains(it))
    };
    let top = page
        .upward(first)
        .take_while(is_own)
        .last()
        .unwrap_or(first);
    let end = page.entries[top].end.max(page.entries[last].end);
    let node = page.entries[first].node;
    // Two links of one name may be namesakes, which are known by that name.
    let own = match node.role == Role::Link && clusters.len() == 2 {
        true => end..end,
        false => first..page.entries[last].end,
    };
    OwnBox {
        pieces: page.pieces_in(top..end),
        text: [top..own.start, own.end..end].map(|it| page.pieces_in(it)),
        outer: page.pieces_in(page.span(page.entries[top].parent.unwrap_or(0))),
        control: node.bounds.filter(|it| !it.is_empty()),
        is_checkable: node.role.is_checkable(),
    }
}

/// One of several look-alikes, with the gaps between their boxes.
struct Row<'a> {
    page: &'a Page<'a>,
    boxes: &'a [OwnBox],
    index: usize,
}

impl Row<'_> {
    fn gap_before(&self, index: usize) -> Extent {
        let own = &self.boxes[index];
        let previous = index.checked_sub(1).map(|it| self.boxes[it].pieces.end);
        previous
            .unwrap_or(0)
            .clamp(own.outer.start, own.pieces.start)..own.pieces.start
    }

    fn gap_after(&self, index: usize) -> Extent {
        let own = &self.boxes[index];
        let next = self.boxes.get(index + 1).map(|it| it.pieces.start);
        own.pieces.end
            ..next
                .unwrap_or(usize::MAX)
                .clamp(own.pieces.end, own.outer.end.max(own.pieces.end))
    }

    fn extent(&self) -> Extent {
        let (page, own) = (self.page, &self.boxes[self.index]);
        let (before, after) = (self.gap_before(self.index), self.gap_after(self.index));
        // A heading starts each record only if this one and the one beside it both have one.
        let neighbour = if self.index == 0 { 1 } else { self.index - 1 };
        let is_headed = |index| last_heading(page, self.gap_before(index)).is_some();
        let has_own_heading = last_heading(page, own.pieces.clone()).is_some();
        let is_filled = own.text.iter().any(|it| has_content(page, it.clone()));
        let is_named = own.text.iter().any(|it| has_names(page, it.clone()));
        if let Some(heading) = last_heading(page, before.clone())
            && !has_own_heading
            && (is_headed(neighbour) || !is_named && self.index > 0)
        {
            let is_last = self.index + 1 == self.boxes.len();
            let most = if is_last {
                self.tail(neighbour)
            } else {
                after.len()
            };
            return heading..until_heading(page, after.start..after.end.min(after.start + most), 0);
        }
        if is_filled && (is_named || !has_content(page, before.clone())) {
            return own.pieces.clone();
        }
        // The text before the first record and after the last is the page's too.
        let usual = self.gap_after(self.index.min(self.boxes.len() - 2)).len();
        let level_after = level_run(page, after.clone(), own.control);
        if self.has_text_after() {
            let count = if level_after > 0 { level_after } else { usual };
            return own.pieces.start..after.end.min(after.start + count);
        }
        let next = self.boxes.get(self.index + 1).and_then(|it| it.control);
        let tail = if is_level(own.control, next) {
            0
        } else {
            level_after
        };
        let previous = self.index.checked_sub(1).map(|it| self.boxes[it].control);
        let start = match previous {
            None => {
                let title = last_heading(page, before.clone()).filter(|_| !is_headed(neighbour));
                let start = title.map_or(before.start, |title| title + 1);
                let is_button = |&it: &usize| page.pieces[it].source == Source::Control;
                let buttons = after.clone().take_while(is_button).count();
                start.max(
                    before
                        .end
                        .saturating_sub(usual.saturating_sub(buttons.max(tail))),
                )
            }
            Some(previous) if is_level(own.control, previous) => before.start,
            Some(previous) => before.start + level_run(page, before.clone(), previous),
        };
        run_start(page, start..before.end, own.control)..own.pieces.end + tail
    }

    /// How many pieces follow the control of a record that starts with a heading.
    fn tail(&self, index: usize) -> usize {
        let after = self.gap_after(index);
        until_heading(self.page, after.clone(), 0) - after.start
    }

    /// Whether each record's text comes after its control, as a check box's does.
    fn has_text_after(&self) -> bool {
        let (page, first) = (self.page, &self.boxes[0]);
        let (before, after) = (self.gap_before(0), self.gap_after(0));
        let last_before = before.clone().last().map(|it| page.pieces[it].bounds);
        match first.control {
            _ if !has_content(page, before) => true,
            Some(_) => {
                level_run(page, after, first.control) > 0
                    && !last_before.is_some_and(|it| is_level(it, first.control))
                    && (first.is_checkable || !is_level(first.control, self.boxes[1].control))
            }
            None => first.is_checkable,
        }
    }
}

/// Finds where a control's record starts among the pieces before it.
fn run_start(page: &Page<'_>, before: Extent, control: Option<Rect>) -> usize {
    let on_line = |&index: &usize| is_level(page.pieces[index].bounds, control);
    let line = before.clone().rev().take_while(on_line).last();
    let is_row = line.is_some_and(|line| has_names(page, line..before.end));
    let (mut start, mut has_text) = (before.end, false);
    for index in before.rev().take(MAX_RUN) {
        let piece = &page.pieces[index];
        // Text below the control is in the card beside it, and another button ends another record.
        let is_below = piece
            .bounds
            .zip(control)
            .is_some_and(|(it, control)| it.y >= control.bottom());
        let is_button = page.entries[piece.at].node.role == Role::Button;
        let is_off_line = is_row && !on_line(&index) && piece.source != Source::Heading;
        if is_below || is_button && has_text || is_off_line || piece.is_aside {
            break;
        }
        (start, has_text) = (index, has_text || has_names(page, index..index + 1));
        if is_heading(page, index) {
            break;
        }
    }
    start
}

/// Counts the first of these pieces that are on the control's line.
fn level_run(page: &Page<'_>, pieces: Extent, control: Option<Rect>) -> usize {
    let on_line = |&index: &usize| is_level(page.pieces[index].bounds, control);
    pieces.take_while(on_line).count()
}

fn is_level(a: Option<Rect>, b: Option<Rect>) -> bool {
    let spans = |a: Rect, b: Rect| (a.y..a.bottom()).contains(&b.center().y);
    a.zip(b).is_some_and(|(a, b)| spans(a, b) || spans(b, a))
}

pub(super) fn is_heading(page: &Page<'_>, index: usize) -> bool {
    page.pieces[index].source == Source::Heading
        && !matches!(page.text(index).kind, Kind::Figure | Kind::Private)
}

fn last_heading(page: &Page<'_>, pieces: Extent) -> Option<usize> {
    pieces.rev().find(|&index| is_heading(page, index))
}

/// Where these pieces end, or the heading that follows `skip` others among them.
fn until_heading(page: &Page<'_>, pieces: Extent, skip: usize) -> usize {
    let end = pieces.end.min(pieces.start + MAX_RUN);
    let mut headings = (pieces.start..end).filter(|&index| is_heading(page, index));
    headings.nth(skip).unwrap_or(end)
}

fn has_content(page: &Page<'_>, mut pieces: Extent) -> bool {
    pieces.any(|index| {
        matches!(
            page.pieces[index].source,
            Source::Heading | Source::Plain | Source::Link
        )
    })
}

fn has_names(page: &Page<'_>, mut pieces: Extent) -> bool {
    pieces.any(|index| {
        page.says(index)
            && matches!(
                page.text(index).kind,
                Kind::Name | Kind::Code | Kind::Sentence
            )
    })
}
