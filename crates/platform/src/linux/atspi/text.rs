//! Reads an element's text, and reads and sets its caret and selection.

use std::{ops::Range, time::Duration};

use atspi_common::{Role as Native, State};
use tokio::{time::Instant, try_join};

use super::{
    actions::send,
    editing::offset,
    mapping::{self, EMBEDDED, NativeStates},
    object::{FLOWS_FROM, FLOWS_TO, Object, TEXT, optional, or_default},
    text_map::{Span, TextMap},
};
use crate::{
    Error, Result,
    linux::quirks::{Quirk, Toolkit},
};

/// How long a browser's page may take to follow a change of the selection.
const SELECTION_TIME: Duration = Duration::from_secs(2);
const SELECTION_POLL: Duration = Duration::from_millis(10);
/// How far a selection is followed each way through a document's paragraphs.
const MAX_PARAGRAPHS: usize = 2000;
const MAX_SPIN_PARTS: usize = 8;

/// Reads up to `limit` characters from `offset`, and the whole text's length.
pub async fn page(object: &Object, offset: usize, limit: usize) -> Result<(String, usize)> {
    let (text, total) = object.text(offset, limit).await?;
    let in_parts = text.contains(EMBEDDED)
        || (offset > 0 && object.text(0, limit).await?.0.contains(EMBEDDED));
    if !in_parts || !object.toolkit().has(Quirk::NestsRichText) {
        return Ok((mapping::plain(&text), total));
    }
    let whole = TextMap::of(object).await?.text();
    Ok((
        whole.chars().skip(offset).take(limit).collect(),
        whole.chars().count(),
    ))
}

/// Finds the field that a spin button is built around, where that has the text and the focus.
pub async fn inner_field(object: &Object) -> Result<Option<Object>> {
    if !object.toolkit().has(Quirk::FieldInsideSpinButton)
        || object.role().await? != Native::SpinButton
    {
        return Ok(None);
    }
    let mut parts = vec![object.clone()];
    for _ in 0..MAX_SPIN_PARTS {
        let Some(part) = parts.pop() else { break };
        if part.role().await? == Native::Text {
            return Ok(Some(part));
        }
        let children = part.children().await?.into_iter();
        parts.extend(children.filter_map(|child| part.object_at(child)));
    }
    Ok(None)
}

/// Whether a field could be a password field that its toolkit does not mark as one.
pub fn may_be_masked(toolkit: Toolkit, states: NativeStates) -> bool {
    toolkit.has(Quirk::UnmarkedPasswords) && !states.has(State::MultiLine)
}

/// Whether a field draws mask characters in place of `text`, its real text.
pub async fn is_drawn_masked(object: &Object, text: &str) -> Result<bool> {
    // Check a letter or a digit if there is one, since the text could contain the mask character.
    let mut characters = (0..).zip(text.chars());
    let letter = characters.clone().find(|(_, c)| c.is_alphanumeric());
    let Some((at, own)): Option<(i32, char)> = letter.or(characters.next()) else {
        return Ok(false);
    };
    let drawn = drawn_at(object, at).await?;
    Ok(!drawn.is_empty() && !drawn.contains(own) && !drawn.contains(char::is_alphanumeric))
}

/// Whether a password field shows its text, as one with an eye button can.
pub async fn is_drawn_plain(object: &Object) -> Result<bool> {
    let drawn = drawn_at(object, 0).await?;
    Ok(drawn.contains(|c: char| c.is_alphanumeric() || c.is_ascii_punctuation() && c != '*'))
}

async fn drawn_at(object: &Object, at: i32) -> Result<String> {
    const BY_CHARACTER: u32 = 0;
    let (drawn, ..): (String, i32, i32) = or_default(
        object
            .get(TEXT, "GetStringAtOffset", &(at, BY_CHARACTER))
            .await,
    )?;
    Ok(drawn)
}

pub async fn selected(object: &Object) -> Result<String> {
    let mut lines = vec![own_selected(object).await?];
    let is_paragraph = mapping::is_paragraph(object.role().await?);
    if !is_paragraph || object.toolkit().has(Quirk::NestsRichText) {
        return Ok(lines.concat());
    }
    for relation in [FLOWS_FROM, FLOWS_TO] {
        let mut paragraph = object.clone();
        for _ in 0..MAX_PARAGRAPHS {
            let Some(next) = paragraph.relative(relation).await? else {
                break;
            };
            let text = own_selected(&next).await?;
            // An empty paragraph has no selection, even in the middle of one.
            if text.is_empty() && or_default(next.character_count().await)? > 0 {
                break;
            }
            lines.insert(if relation == FLOWS_TO { lines.len() } else { 0 }, text);
            paragraph = next;
        }
    }
    Ok(lines.join("\n").trim_matches('\n').to_owned())
}

/// Whether the selection goes on in another paragraph than this one.
pub async fn is_selection_wider(paragraph: &Object) -> Result<bool> {
    Ok(selected(paragraph).await? != own_selected(paragraph).await?.trim_matches('\n'))
}

async fn own_selected(object: &Object) -> Result<String> {
    if object.selection().await?.is_none() {
        return Ok(String::new());
    }
    let text_map = TextMap::of(object).await?;
    let [_, selection] = text_map.selection().await?;
    Ok(text_map.slice(selection.unwrap_or_default()))
}

pub async fn select(field: &Object, range: &Range<usize>) -> Result<()> {
    let refused = || Error::unsupported("the app does not let this text be selected");
    let text_map = TextMap::of(field).await?;
    let span = text_map.span(range).ok_or_else(refused)?;
    let Span {
        object,
        start,
        mut end,
        ..
    } = span;
    let toolkit = object.toolkit();
    if toolkit.has(Quirk::NestsRichText) && span.is_before_mark {
        if !span.ends_in_mark {
            return Err(refused());
        }
        end -= i32::from(toolkit.has(Quirk::SelectsNextChild));
    }
    let before = text_map.selection().await?;
    if toolkit.has(Quirk::SelectsWithoutCaret) {
        send(object, TEXT, "SetCaretOffset", &end).await?;
    }
    let accepted = match object.selection().await? {
        _ if range.is_empty() => put_caret(object, start).await?,
        _ if toolkit.has(Quirk::HangsOnTextSelection) => false,
        None if !toolkit.has(Quirk::AlwaysSetsSelection) => {
            send(object, TEXT, "AddSelection", &(start, end)).await?
        }
        _ => send(object, TEXT, "SetSelection", &(0, start, end)).await?,
    };
    // The line breaks between blocks belong to no object, so none reports them as selected.
    let is_near = |a: usize, b: usize| {
        text_map
            .slice(a.min(b)..a.max(b))
            .chars()
            .all(|c| c == '\n')
    };
    let is_wanted =
        |now: &Range<usize>| is_near(range.start, now.start) && is_near(range.end, now.end);
    let give_up = Instant::now() + SELECTION_TIME;
    let mut last = before.clone();
    while accepted && Instant::now() < give_up {
        let now = text_map.selection().await?;
        let holds = match range.is_empty() {
            true => now[0].is_none() && object.property::<i32>(TEXT, "CaretOffset").await? == start,
            false => now.iter().flatten().any(is_wanted),
        };
        if holds {
            return Ok(());
        } else if now[0].is_some() && now != before && now == last {
            // The app has selected something else.
            break;
        }
        last = now;
        tokio::time::sleep(SELECTION_POLL).await;
    }
    Err(refused())
}

/// Puts the caret somewhere, with nothing selected.
pub async fn put_caret(object: &Object, at: i32) -> Result<bool> {
    let is_paragraph = mapping::is_paragraph(object.role().await?);
    match is_paragraph && object.toolkit().has(Quirk::CaretExtendsSelection) {
        true => send(object, TEXT, "SetSelection", &(0, at, at)).await,
        false => send(object, TEXT, "SetCaretOffset", &at).await,
    }
}

/// A field's caret and selection. Taking the focus can move the caret, or select everything.
pub struct Caret {
    at: i32,
    selected: Option<(i32, i32)>,
}

impl Caret {
    /// Saves the caret. An untouched single-line field has it at the start, which is saved as the
    /// end so that typing appends.
    pub async fn of(object: &Object, states: NativeStates) -> Result<Self> {
        let (at, selected, length) = try_join!(
            object.property::<i32>(TEXT, "CaretOffset"),
            object.selection(),
            object.character_count()
        )?;
        let unplaced = at < 0 || (at == 0 && !states.has(State::MultiLine));
        Ok(Self {
            at: if unplaced { offset(length) } else { at },
            selected,
        })
    }

    pub async fn restore(&self, object: &Object) -> Result<()> {
        let (at, selected) = try_join!(
            object.property::<i32>(TEXT, "CaretOffset"),
            object.selection()
        )?;
        let sent = match (self.selected, selected) {
            (Some(was), Some(is)) if was == is => return Ok(()),
            (None, None) if at == self.at => return Ok(()),
            (Some((from, to)), Some(_)) => send(object, TEXT, "SetSelection", &(0, from, to)).await,
            (Some(range), None) => send(object, TEXT, "AddSelection", &range).await,
            (None, _) => send(object, TEXT, "SetCaretOffset", &self.at).await,
        };
        optional(sent).map(drop)
    }
}
