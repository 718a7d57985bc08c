//! Reads the selected text of the focused field, with its surroundings and its formatting.
//!
//! This is part of every look at an app, so it reads little of a long text.

use std::ops::Range;

use atspi_common::State;
use deskhand_tree::format::Format;
use tokio::try_join;

use super::{
    editing::offset,
    formats, mapping,
    object::{FLOWS_FROM, FLOWS_TO, Object, TEXT, when},
    text_map::TextMap,
};
use crate::{Error, Result, TextSelection, linux::quirks::Quirk};

/// How many runs of a selection tell its formatting.
const MAX_RUNS: usize = 60;
/// How far a selection is followed each way through a document's paragraphs.
const MAX_PARAGRAPHS: usize = 12;
/// A browser's text is read whole, so its selection is left out beyond this length.
const MAX_NESTED_CHARS: usize = 200_000;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Line,
    Area,
    Paragraph,
}

pub async fn read(object: &Object) -> Result<TextSelection> {
    let (role, states, length) =
        try_join!(object.role(), object.states(), object.character_count())?;
    let is_paragraph = mapping::is_paragraph(role);
    if object.toolkit().has(Quirk::NestsRichText) {
        return match length > MAX_NESTED_CHARS {
            true => Err(Error::unsupported("the text is too long")),
            false => in_nested_text(object).await,
        };
    }
    let (selected, caret) = try_join!(
        object.selection(),
        object.property::<i32>(TEXT, "CaretOffset")
    )?;
    let (start, end) = selected.unwrap_or((caret, caret));
    if start < 0 {
        return Err(no_caret());
    }
    let kind = match states.has(State::MultiLine) {
        _ if is_paragraph => Kind::Paragraph,
        true => Kind::Area,
        false => Kind::Line,
    };
    let mut selection = in_one_object(object, start..end, offset(length), kind).await?;
    if is_paragraph && selection.before.is_empty() {
        follow(object, FLOWS_FROM, &mut selection).await?;
    }
    if is_paragraph && selection.after.is_empty() {
        follow(object, FLOWS_TO, &mut selection).await?;
    }
    Ok(selection)
}

async fn in_one_object(
    object: &Object,
    range: Range<i32>,
    length: i32,
    kind: Kind,
) -> Result<TextSelection> {
    let margin = offset(TextSelection::MARGIN_CHARS);
    let (start, most) = (range.start.min(length), offset(TextSelection::MAX_CHARS));
    let end = range.end.min(length).min(start.saturating_add(most));
    let text = async |from: i32, to: i32| {
        let text: String = when(from < to, object.get(TEXT, "GetText", &(from, to))).await?;
        Ok::<_, Error>(mapping::plain(&text))
    };
    let formats = async {
        // Typed text takes the formatting of the character before the caret.
        let formatted = match start < end {
            true => start..end,
            false => (start - 1).max(0)..start.max(1).min(length),
        };
        // A text area's own font and colours come from the editor's settings, and a paragraph's from its style.
        let (runs, around, usual) = try_join!(
            formats::runs(object, formatted, MAX_RUNS),
            formats::of_container(object),
            when(kind == Kind::Area, formats::runs(object, 0..0, 1))
        )?;
        let format = |(_, own): (_, Format)| {
            let mut format = own.only(|mark| usual.iter().all(|(_, usual)| !usual.has(mark)));
            format.extend(around.marks().cloned());
            format
        };
        Ok(runs.into_iter().map(format).collect())
    };
    let (before, text, after, formats) = try_join!(
        text((start - margin).max(0), start),
        text(start, end),
        text(end, end.saturating_add(margin).min(length)),
        when(kind != Kind::Line, formats)
    )?;
    Ok(TextSelection {
        before,
        text,
        after,
        is_longer: end < range.end.min(length),
        formats,
    })
}

/// Adds what is selected in the paragraphs that a relation leads on to.
async fn follow(start: &Object, relation: u32, selection: &mut TextSelection) -> Result<()> {
    let (mut paragraph, mut breaks) = (start.clone(), String::new());
    for _ in 0..MAX_PARAGRAPHS {
        let Some(next) = paragraph.relative(relation).await? else {
            return Ok(());
        };
        breaks.push('\n');
        match try_join!(next.selection(), next.character_count())? {
            (Some((from, to)), length) => {
                let more = in_one_object(&next, from..to, offset(length), Kind::Paragraph).await?;
                let breaks = std::mem::take(&mut breaks);
                if relation == FLOWS_TO {
                    selection.text += &(breaks + &more.text);
                    selection.after = more.after;
                } else {
                    selection.text.insert_str(0, &(more.text + &breaks));
                    selection.before = more.before;
                }
                selection.formats.extend(more.formats);
                selection.is_longer |= more.is_longer;
            }
            // An empty paragraph has no selection, even in the middle of one.
            (None, 0) => {}
            (None, _) => return Ok(()),
        }
        paragraph = next;
    }
    selection.is_longer |= !selection.text.is_empty();
    Ok(())
}

async fn in_nested_text(field: &Object) -> Result<TextSelection> {
    let text_map = TextMap::of(field).await?;
    let [_, selected] = text_map.selection().await?;
    let range = match selected {
        Some(range) => range,
        None => (text_map.caret().await?.map(|at| at..at)).ok_or_else(no_caret)?,
    };
    let mut selection = TextSelection::within(&text_map.text(), &range);
    let formatted = match selection.before.chars().next_back() {
        _ if !range.is_empty() => range,
        None | Some('\n') => range.start..range.start + 1,
        Some(_) => range.start - 1..range.start,
    };
    let tag = field.attributes().await?.remove("tag").unwrap_or_default();
    let is_plain = matches!(tag.as_str(), "input" | "textarea");
    let runs = when(!is_plain, text_map.runs(&formatted, MAX_RUNS)).await?;
    selection.formats = runs.into_iter().map(|run| run.format).collect();
    Ok(selection)
}

fn no_caret() -> Error {
    Error::unsupported("the element has no caret")
}
