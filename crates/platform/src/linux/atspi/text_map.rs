//! Reads a field's text as one string, and maps each character to the app's object and offset.
//!
//! A browser spreads rich text over nested objects, each with a placeholder character (a mark) in
//! its parent's text. Qt, LibreOffice and Firefox count an emoji as two characters.

use std::{collections::HashMap, ops::Range, time::Duration};

use atspi_common::Role as Native;
use futures_util::future::{BoxFuture, try_join_all};
use tokio::{time::Instant, try_join};

use super::{
    mapping::EMBEDDED,
    object::{HYPERLINK, HYPERTEXT, Object, TEXT, or_default},
};
use crate::{Error, ErrorKind, Result, linux::quirks::Quirk};

mod formatting;
mod inserts;

/// How deep the paragraphs and spans of a rich text are followed. Mails nest tables deeply.
const MAX_NESTING: usize = 64;
const MAX_CHARS: usize = 4 << 20;
/// Only highlighted source code has more runs of formatting, and its editor restores those itself.
const MAX_RUNS: usize = 1000;
/// How long to retry while a text keeps changing.
const CHANGE_TIME: Duration = Duration::from_secs(2);
/// Firefox puts this after a character that it counts as two.
const PADDING: char = '\u{feff}';

#[derive(Default)]
pub struct TextMap {
    text: Vec<char>,
    parts: Vec<Part>,
    pieces: Vec<Piece>,
    /// Where the children stand whose text is not part of this one. One on a line of its own goes
    /// with the line break.
    objects: Vec<Range<usize>>,
    /// A block has begun or ended since the last piece.
    new_line: bool,
}

/// An object that holds some of the text.
struct Part {
    object: Object,
    /// The part that holds this one, and the offset of its mark there.
    parent: Option<Position>,
    length: i32,
    /// The offsets of its children's marks.
    marks: Vec<i32>,
    /// The offsets of the characters that UTF-16 takes two units for.
    wide: Vec<i32>,
}

/// Consecutive characters of one part. The line break between two blocks belongs to no piece.
struct Piece {
    part: usize,
    start: usize,
    /// The app's offset before each character, and after the last.
    offsets: Vec<i32>,
}

/// An offset in one part, as the app counts it.
#[derive(Clone, Copy)]
struct Position {
    part: usize,
    offset: i32,
}

/// A range as the app counts it.
pub struct Span<'a> {
    pub object: &'a Object,
    pub start: i32,
    pub end: i32,
    /// A child's mark follows it.
    pub is_before_mark: bool,
    /// Its own last character is a child's mark.
    pub ends_in_mark: bool,
}

impl Piece {
    fn end(&self) -> usize {
        self.start + self.offsets.len() - 1
    }

    fn position(&self, at: usize) -> Option<Position> {
        let offset = *self.offsets.get(at.checked_sub(self.start)?)?;
        let part = self.part;
        Some(Position { part, offset })
    }

    /// Converts a range of the app's offsets to indices in the whole text.
    fn within(&self, (start, end): (i32, i32)) -> Range<usize> {
        let index = |offset| self.start + self.offsets.partition_point(|&own| own < offset);
        index(start).min(self.end())..index(end).min(self.end())
    }
}

impl TextMap {
    /// Reads the text of a field. One that changes meanwhile comes out cut or empty, so it is read
    /// again.
    pub async fn of(object: &Object) -> Result<Self> {
        let give_up = Instant::now() + CHANGE_TIME;
        loop {
            let mut map = Self::default();
            let is_whole = match map.add(object.clone(), None, MAX_NESTING).await {
                Ok(()) => map.is_current().await,
                Err(error) => Err(error),
            };
            match is_whole {
                Ok(true) => return Ok(map),
                // Any other error means that a part was removed during the read, which is worth a
                // retry.
                Err(error)
                    if map.parts.is_empty()
                        || !matches!(error.kind, ErrorKind::Unsupported | ErrorKind::Gone) =>
                {
                    return Err(error);
                }
                _ if Instant::now() < give_up => {}
                _ => {
                    return Err(Error::failed(
                        "the field's text keeps changing while it is read. Try again when it has stopped",
                    ));
                }
            }
        }
    }

    /// Whether each part is still as long as it was.
    async fn is_current(&self) -> Result<bool> {
        let counts = self.parts.iter().map(|part| part.object.character_count());
        let lengths = self.parts.iter().map(|part| part.length as usize);
        Ok(lengths.eq(try_join_all(counts).await?))
    }

    pub fn text(&self) -> String {
        self.text.iter().collect()
    }

    fn add(
        &mut self,
        object: Object,
        parent: Option<Position>,
        depth: usize,
    ) -> BoxFuture<'_, Result<()>> {
        Box::pin(async move {
            let (text, length) = object.text(0, MAX_CHARS).await?;
            if length + self.text.len() > MAX_CHARS {
                return Err(Error::failed(
                    "the field has more than 4 million characters, which is too many to work on",
                ));
            }
            let counts_units = text.chars().count() != length;
            let width = |c: char| {
                if counts_units {
                    c.len_utf16() as i32
                } else {
                    1
                }
            };
            let part = self.parts.len();
            self.parts.push(Part {
                object: object.clone(),
                parent,
                length: length as i32,
                marks: Vec::new(),
                wide: (0..)
                    .zip(text.chars())
                    .filter(|(_, c)| c.len_utf16() == 2)
                    .map(|(at, _)| at)
                    .collect(),
            });
            let mut offset = 0;
            for (index, run) in (-1..).zip(text.split(EMBEDDED)) {
                if index >= 0 {
                    let is_followed = depth > 0 && object.toolkit().has(Quirk::NestsRichText);
                    if is_followed && let Some((child, is_block)) = embedded(&object, index).await?
                    {
                        self.end_line(is_block);
                        self.add(child, Some(Position { part, offset }), depth - 1)
                            .await?;
                        self.end_line(is_block);
                    } else {
                        let at = self.text.len();
                        (self.objects).push(at..at + usize::from(self.new_line && at > 0));
                    }
                    self.parts[part].marks.push(offset);
                    offset += 1;
                }
                if !run.is_empty() || text.is_empty() {
                    offset = self.add_piece(Position { part, offset }, run, width);
                }
            }
            Ok(())
        })
    }

    /// Appends a run of text, and returns the app's offset after it.
    fn add_piece(&mut self, at: Position, run: &str, width: impl Fn(char) -> i32) -> i32 {
        if std::mem::take(&mut self.new_line) && !self.pieces.is_empty() {
            self.text.push('\n');
        }
        let (start, mut offset) = (self.text.len(), at.offset);
        let mut offsets = Vec::new();
        for c in run.chars() {
            if c != PADDING {
                offsets.push(offset);
                self.text.push(c);
            }
            offset += width(c);
        }
        offsets.push(offset);
        self.pieces.push(Piece {
            part: at.part,
            start,
            offsets,
        });
        offset
    }

    /// Notes the start or end of a block. A `<br>` at the end of a block, as in an empty paragraph,
    /// adds no line of its own.
    fn end_line(&mut self, is_block: bool) {
        if is_block
            && !std::mem::replace(&mut self.new_line, true)
            && let Some(last) = self.pieces.last_mut()
            && last.offsets.len() > 1
            && self.text.pop_if(|c| *c == '\n').is_some()
        {
            last.offsets.pop();
        }
    }

    /// Converts a range to the app's object and offsets. `None` unless one object holds all of it,
    /// as its own text or as whole children. An image at either end is left out.
    pub fn span(&self, range: &Range<usize>) -> Option<Span<'_>> {
        let first_at = |at| self.pieces.iter().find_map(|piece| piece.position(at));
        let last_at = |at| {
            self.pieces
                .iter()
                .rev()
                .find_map(|piece| piece.position(at))
        };
        let end = first_at(range.end)?;
        let start = match range.is_empty() {
            true => end,
            false => last_at(range.start)?,
        };
        // A position at the edge of a part is also a position beside that part's mark in its
        // parent.
        let starts = std::iter::successors(Some(start), |position| {
            self.parts[position.part]
                .parent
                .filter(|_| position.offset == 0)
        });
        let ends = std::iter::successors(Some(end), |position| {
            let Part { parent, length, .. } = self.parts[position.part];
            let mark = parent.filter(|_| position.offset == length)?;
            let offset = mark.offset + 1;
            Some(Position { offset, ..mark })
        });
        let (start, end) = starts
            .flat_map(|start| ends.clone().map(move |end| (start, end)))
            .find(|(start, end)| start.part == end.part)?;
        let marks = &self.parts[end.part].marks;
        (range.is_empty() || start.offset < end.offset).then(|| Span {
            object: &self.parts[start.part].object,
            start: start.offset,
            end: end.offset,
            is_before_mark: marks.contains(&end.offset),
            ends_in_mark: !range.is_empty() && marks.contains(&(end.offset - 1)),
        })
    }

    /// See [`FieldText::boundaries`](crate::FieldText::boundaries).
    pub async fn boundaries(&self) -> Result<Vec<usize>> {
        let runs = try_join_all(self.parts.iter().map(run_ends)).await?;
        let mut all = Vec::new();
        for piece in &self.pieces {
            let ends = runs[piece.part].iter();
            all.extend([piece.start, piece.end()]);
            all.extend(ends.map(|&end| piece.within((end, end)).start));
        }
        all.retain(|at| (1..self.text.len()).contains(at));
        all.sort_unstable();
        all.dedup();
        Ok(all)
    }

    /// Returns the selected range twice: as the app reports it, and corrected for
    /// [`Quirk::MiscountsSelection`].
    pub async fn selection(&self) -> Result<[Option<Range<usize>>; 2]> {
        let selections = self.parts.iter().map(|part| part.object.selection());
        let selections = try_join_all(selections).await?;
        Ok([false, true].map(|recounts| {
            let selected = self.pieces.iter().filter_map(|piece| {
                let Part { object, wide, .. } = &self.parts[piece.part];
                let recounts = recounts && object.toolkit().has(Quirk::MiscountsSelection);
                let own = |at: i32| {
                    let lost = if recounts {
                        wide.partition_point(|&wide| wide < at)
                    } else {
                        0
                    };
                    at.saturating_add(lost as i32)
                };
                let (start, end) = selections[piece.part]?;
                Some(piece.within((own(start), own(end)))).filter(|range| !range.is_empty())
            });
            selected.reduce(|first, next| first.start..next.end)
        }))
    }

    pub fn slice(&self, range: Range<usize>) -> String {
        self.text.get(range).unwrap_or_default().iter().collect()
    }
}

/// Returns the child at the mark with this index, and whether it is a block. `None` if its text is
/// not part of its parent's.
async fn embedded(parent: &Object, index: i32) -> Result<Option<(Object, bool)>> {
    let link = parent.related(HYPERTEXT, "GetLink", &index);
    let Some(link) = link.await? else {
        return Ok(None);
    };
    let child = link.related(HYPERLINK, "GetObject", &0);
    let Some(child) = child.await? else {
        return Ok(None);
    };
    let (role, interfaces, attributes) =
        try_join!(child.role(), child.interfaces(), child.attributes())?;
    let attribute = |name| attributes.get(name).map_or("", String::as_str);
    // A field or a frame within the text may hold a password, and a picture's text only describes it.
    let is_apart = matches!(
        role,
        Native::PasswordText | Native::InternalFrame | Native::DocumentWeb
    ) || matches!(attribute("tag"), "input" | "img");
    let is_block = match attribute("display") {
        _ if attribute("tag") == "textarea" => true,
        "" => matches!(
            role,
            Native::Paragraph | Native::Section | Native::Heading | Native::ListItem
        ),
        display => !display.starts_with("inline"),
    };
    Ok((interfaces.has(TEXT) && !is_apart).then_some((child, is_block)))
}

/// Lists the app's offsets at which the formatting changes.
async fn run_ends(part: &Part) -> Result<Vec<i32>> {
    type Run = (HashMap<String, String>, i32, i32);
    let (mut ends, mut at, mut last) = (Vec::new(), 0, None);
    for _ in 0..MAX_RUNS {
        if at >= part.length {
            return Ok(ends);
        }
        let run = part.object.get(TEXT, "GetAttributeRun", &(at, false)).await;
        let (mut format, _, end): Run = or_default(run)?;
        // A spelling checker's underlines do not count as formatting.
        format.retain(|name, _| !matches!(name.as_str(), "invalid" | "text-spelling"));
        if last
            .replace(format.clone())
            .is_some_and(|last| last != format)
        {
            ends.push(at);
        }
        at = if end > at { end } else { part.length };
    }
    Ok(Vec::new())
}
