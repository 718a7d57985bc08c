//! Finds the formatting and the caret of a text that is spread over several objects.

use std::{
    collections::{HashMap, hash_map::Entry},
    ops::Range,
};

use deskhand_tree::format::Format;

use super::TextMap;
use crate::{
    Result, Run,
    linux::atspi::{
        formats,
        object::{TEXT, or_default},
    },
};

impl TextMap {
    /// Reads up to `limit` runs of equal formatting among these characters.
    pub async fn runs(&self, range: &Range<usize>, limit: usize) -> Result<Vec<Run>> {
        let (mut found, mut containers) = (Vec::new(), HashMap::new());
        for piece in &self.pieces {
            let (start, end) = (range.start.max(piece.start), range.end.min(piece.end()));
            let is_wanted = start < end || start == end && self.text.is_empty();
            let edges = piece.position(start).zip(piece.position(end));
            let Some((from, to)) = edges.filter(|_| is_wanted && found.len() < limit) else {
                continue;
            };
            let around = self.format_around(piece.part, &mut containers).await?;
            let object = &self.parts[piece.part].object;
            let runs = formats::runs(object, from.offset..to.offset, limit - found.len()).await?;
            for (own, mut format) in runs {
                format.extend(around.marks().cloned());
                let range = piece.within((own.start, own.end));
                found.push(Run { range, format });
            }
        }
        Ok(found)
    }

    /// The marks that a part gets from its own object and from those around it. The innermost wins.
    async fn format_around(
        &self,
        part: usize,
        known: &mut HashMap<usize, Format>,
    ) -> Result<Format> {
        let parent = |&part: &usize| Some(self.parts[part].parent?.part);
        let upward = Vec::from_iter(std::iter::successors(Some(part), parent));
        let mut format = Format::default();
        for part in upward.into_iter().rev() {
            if let Entry::Vacant(entry) = known.entry(part) {
                entry.insert(formats::of_container(&self.parts[part].object).await?);
            }
            format.extend(known[&part].marks().cloned());
        }
        Ok(format)
    }

    /// Finds the caret. An object that holds it in a child reports it at that child's mark.
    pub async fn caret(&self) -> Result<Option<usize>> {
        let (mut found, mut next) = (None, Some(0));
        while let Some(part) = next {
            let caret = self.parts[part].object.property::<i32>(TEXT, "CaretOffset");
            let Some(offset) = or_default(caret.await.map(Some))?.filter(|&at| at >= 0) else {
                break;
            };
            let mut pieces = self.pieces.iter().filter(|piece| piece.part == part);
            let piece = pieces.rfind(|piece| piece.offsets.first() <= Some(&offset));
            found = (piece.map(|piece| piece.within((offset, offset)).start)).or(found);
            next = self.parts.iter().position(|child| {
                (child.parent).is_some_and(|mark| (mark.part, mark.offset) == (part, offset))
            });
        }
        Ok(found)
    }
}
