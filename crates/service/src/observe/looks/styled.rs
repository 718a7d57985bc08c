//! Writes a document with its formatting, for `read --styled`.
//!
//! Each paragraph is a line: its own marks in brackets, then its runs of text in quotes, each with its
//! marks in braces. The app's text is always within quotes, so it cannot pass for a mark.

use std::{collections::BTreeMap, ops::Range};

use deskhand_desktop::{Code, Error, Result, reply::Page};
use deskhand_platform::Run;
use deskhand_tree::{
    format::{Format, Mark},
    outline::mention,
    text::{quote, quote_unless_plain},
};

use crate::{
    model::{document::Document, target::Target},
    observe::Observer,
};

/// Reads as much of a document from `offset` as fits in `max_bytes`.
pub async fn read_styled(
    observer: &Observer<'_>,
    target: &Target,
    offset: usize,
    max_bytes: usize,
) -> Result<Page> {
    let document = observer.document(target).await?;
    let total = document.text.len();
    let mut wanted = offset.min(total)..offset.saturating_add(max_bytes).min(total);
    let mut runs = Vec::new();
    for part in document.parts_in(&wanted) {
        let own = part.own(&wanted);
        let found = observer
            .formats(&target.view.location, &part.node, own)
            .await?;
        let in_document = |at: usize| (at + part.range.start).min(part.range.end);
        let is_cut = found.len() >= Run::LIMIT;
        runs.extend(found.into_iter().map(|run| Run {
            range: in_document(run.range.start)..in_document(run.range.end),
            ..run
        }));
        if let Some(last) = runs.last().filter(|_| is_cut) {
            wanted.end = last.range.end;
            break;
        }
    }
    if !wanted.is_empty() && runs.iter().all(|run| run.format.is_empty()) {
        let element = mention(target.node());
        let message = format!("{element} does not report any formatting. Read it without styled");
        return Err(Error::new(Code::Unsupported, message));
    }
    let (styled, end) = write(&document, &runs, wanted.clone(), max_bytes);
    Ok(Page {
        notes: Vec::from_iter(missing_alignment(&document, &runs).map(str::to_owned)),
        text: document.slice(&(wanted.start..end)),
        styled: Some(styled),
        total,
        next: (end < total && end > offset).then_some(end),
        omitted: document.omitted,
        ..Page::default()
    })
}

/// Says so where a text without a mark for its alignment need not be flush left.
fn missing_alignment(document: &Document, runs: &[Run]) -> Option<&'static str> {
    let is_told = |run: &Run| run.format.marks().any(|it| matches!(it, Mark::Align(_)));
    let is_in_shape = |run: &Run| {
        document
            .parts_in(&run.range)
            .iter()
            .any(|it| it.is_in_shape)
    };
    if runs.iter().any(|run| !is_told(run) && is_in_shape(run)) {
        Some("the paragraph with the caret tells its alignment and spacing only after Escape")
    } else if !runs.is_empty() && !runs.iter().any(is_told) {
        Some("the app does not report alignment")
    } else {
        None
    }
}

/// Writes the lines of a range for as long as they fit, and says where that ended.
fn write(
    document: &Document,
    runs: &[Run],
    range: Range<usize>,
    max_bytes: usize,
) -> (String, usize) {
    let usual = usual(runs);
    let mut text = format!("usual: {}", usual.only(|mark| !mark.is_ordinary()));
    let (mut at, mut starts_line) = (range.start, true);
    while at < range.end {
        let (end, format) = next_run(document, runs, at..range.end);
        let marks = format.only(|mark| !usual.has(mark));
        let mut piece = match starts_line {
            true => format!("\n{}", line_start(document, at, &marks)),
            false => " ".into(),
        };
        // A run of quotes and control characters is much longer once it is escaped.
        let end = end.min(at + max_bytes / 12).max(at);
        piece += &quote(&document.slice(&(at..end)));
        let own = marks.only(|mark| !mark.is_of_paragraph());
        if !own.is_empty() && end > at {
            piece += &format!("{{{own}}}");
        }
        if text.len() + piece.len() > max_bytes && at > range.start {
            break;
        }
        text += &piece;
        starts_line = end < range.end && is_break(document, end);
        at = end + usize::from(starts_line);
    }
    (text, at)
}

/// Whether the character at this place ends a line, a paragraph or a cell.
fn is_break(document: &Document, at: usize) -> bool {
    match document.text.get(at) {
        Some('\t') => document.parts_in(&(at..at + 1)).len() > 1,
        other => other == Some(&'\n'),
    }
}

/// Finds where the formatting or the line that a range begins with ends, and that formatting.
fn next_run(document: &Document, runs: &[Run], range: Range<usize>) -> (usize, Format) {
    let format_at = |at: usize| {
        let run = runs.get(runs.partition_point(|run| run.range.end <= at));
        run.filter(|run| run.range.contains(&at))
            .map(|run| &run.format)
    };
    let format = format_at(range.start);
    let end = (range.clone()).find(|&at| is_break(document, at) || format_at(at) != format);
    (
        end.unwrap_or(range.end),
        format.cloned().unwrap_or_default(),
    )
}

/// Writes the cell and the paragraph's marks, if there are any.
fn line_start(document: &Document, at: usize, marks: &Format) -> String {
    let part = document.parts_in(&(at..at)).first();
    let cell = part.filter(|part| !part.cell.is_empty());
    let cell = cell.map(|part| format!("cell {}", quote_unless_plain(&part.cell)));
    let marks = marks.marks().filter(|mark| mark.is_of_paragraph());
    match &Vec::from_iter(cell.into_iter().chain(marks.map(Mark::to_string)))[..] {
        [] => String::new(),
        words => format!("[{}] ", words.join(" ")),
    }
}

/// The size, font, colour and so on that most of the text has.
fn usual(runs: &[Run]) -> Format {
    let mut lengths = BTreeMap::<&Mark, usize>::new();
    for run in runs {
        for mark in run.format.marks().filter(|mark| mark.is_setting()) {
            *lengths.entry(mark).or_default() += run.range.len();
        }
    }
    let all: usize = runs.iter().map(|run| run.range.len()).sum();
    let told = |mark: &Mark| -> usize {
        let same = lengths.iter().filter(|(other, _)| other.is_same_kind(mark));
        same.map(|(_, length)| length).sum()
    };
    // An app may give a colour or an alignment only where there is a special one.
    let mut marks = Vec::from_iter(lengths.iter().filter(|(mark, _)| {
        told(mark) == all || mark.is_ordinary() || matches!(mark, Mark::Font(_) | Mark::Size(_))
    }));
    marks.sort_by_key(|(_, length)| **length);
    marks.into_iter().map(|(&mark, _)| mark.clone()).collect()
}
