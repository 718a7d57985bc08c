//! Finds the pictures, notes, fields and hidden text that stand in a text.
//!
//! LibreOffice names none of them. But it ends a run of text at each, whether or not the formatting
//! changes there, and it gives a whole field when it is asked for one character of it.

use std::{collections::HashMap, ops::Range};

use super::{EMBEDDED, MAX_RUNS, Part, TextMap};
use crate::{
    Insert, InsertKind, Result,
    linux::{
        atspi::{
            mapping,
            object::{Object, TEXT, or_default},
        },
        quirks::Quirk,
    },
};

const BY_CHARACTER: u32 = 0;
const BY_LINE: u32 = 3;
/// The longest mark of a note, which is that of the eighteenth endnote.
const MAX_MARK_CHARS: usize = 5;

type Attributes = HashMap<String, String>;

/// A run of a paragraph, in the app's offsets.
struct Portion {
    range: Range<i32>,
    attributes: Attributes,
}

impl TextMap {
    pub async fn inserts(&self) -> Result<Vec<Insert>> {
        let object = |range: &Range<usize>| Insert {
            range: range.clone(),
            kind: InsertKind::Object,
        };
        let mut all = Vec::from_iter(self.objects.iter().map(object));
        if let [part] = &self.parts[..]
            && part.object.toolkit().has(Quirk::UnmarkedFields)
            && mapping::is_paragraph(part.object.role().await?)
        {
            all.extend(self.unmarked(part).await?);
        }
        Ok(all)
    }

    async fn unmarked(&self, part: &Part) -> Result<Vec<Insert>> {
        let (portions, hidden) = portions(part).await?;
        let mut all = Vec::new();
        for at in hidden {
            // It is deleted with the character after it.
            let (start, kind) = (self.index(at), InsertKind::Hidden);
            let range = start..(start + 1).min(self.text.len());
            all.push(Insert { range, kind });
        }
        for (index, portion) in portions.iter().enumerate() {
            let range = self.index(portion.range.start)..self.index(portion.range.end);
            let text = &self.text[range.clone()];
            let is_mark = (1..=MAX_MARK_CHARS).contains(&text.len())
                && (text.iter().all(char::is_ascii_digit)
                    || text.iter().all(|&c| "ivx*†‡".contains(c)));
            let kind = if text.len() > 1
                && unit_at(&part.object, portion.range.start, BY_CHARACTER).await? == portion.range
            {
                InsertKind::Field
            } else if is_mark && self.stands_apart(part, &portions, index).await? {
                InsertKind::Number
            } else {
                continue;
            };
            all.push(Insert { range, kind });
        }
        Ok(all)
    }

    /// Whether a run is raised, or is parted from a neighbour for no reason that shows.
    async fn stands_apart(&self, part: &Part, all: &[Portion], index: usize) -> Result<bool> {
        let own = &all[index];
        let rise = own.attributes.get("vertical-align");
        if rise.is_some_and(|it| it == "super" || it.starts_with(|c| matches!(c, '1'..='9'))) {
            return Ok(true);
        }
        let (start, end) = (own.range.start, own.range.end);
        for (other, edge, beside) in [
            (index.checked_sub(1), start, start - 1),
            (Some(index + 1), end, end),
        ] {
            let is_alike = |other: &Portion| other.attributes == own.attributes;
            if other.and_then(|it| all.get(it)).is_some_and(is_alike) {
                let (beside, _) = part.object.text(beside as usize, 1).await?;
                if !beside.chars().all(has_own_run)
                    && unit_at(&part.object, edge, BY_LINE).await?.start != edge
                {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Converts an offset of the only part to an index in the text.
    fn index(&self, offset: i32) -> usize {
        let mut pieces = self.pieces.iter();
        let piece = pieces.rfind(|piece| piece.offsets.first() <= Some(&offset));
        piece.map_or(0, |piece| piece.within((offset, offset)).start)
    }
}

/// Whether a character never shares a run with a digit. Those from Hebrew on have fonts of their own.
fn has_own_run(c: char) -> bool {
    matches!(c, '\t' | '\n' | '\u{a0}' | '\u{2011}' | EMBEDDED)
        || c >= '\u{590}' && !matches!(c, '\u{1e00}'..='\u{20cf}')
}

/// Lists a paragraph's runs, and the offsets at which it has hidden text.
async fn portions(part: &Part) -> Result<(Vec<Portion>, Vec<i32>)> {
    let (mut portions, mut hidden, mut at) = (Vec::new(), Vec::new(), 0);
    while at <= part.length && portions.len() < MAX_RUNS {
        let run = part.object.get(TEXT, "GetAttributeRun", &(at, false)).await;
        let (mut attributes, _, end): (Attributes, i32, i32) = or_default(run)?;
        attributes.remove("text-spelling");
        // Hidden text that shows, as it does with the formatting marks, has a length.
        if attributes
            .remove("invisible")
            .is_some_and(|it| it == "true")
            && end <= at
        {
            hidden.push(at);
        } else if end > at && at < part.length {
            let range = at..end.min(part.length);
            portions.push(Portion { range, attributes });
        }
        at = end.max(at + 1);
    }
    Ok((portions, hidden))
}

async fn unit_at(object: &Object, at: i32, unit: u32) -> Result<Range<i32>> {
    let found = object.get(TEXT, "GetStringAtOffset", &(at, unit)).await;
    let (_, start, end): (String, i32, i32) = or_default(found)?;
    Ok(start..end)
}
