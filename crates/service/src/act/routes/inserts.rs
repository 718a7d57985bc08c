//! Keeps edits away from the pictures, notes, fields and hidden text in a text.

use std::ops::Range;

use deskhand_desktop::{Code, Error, Result};
use deskhand_platform::{Insert, InsertKind};
use deskhand_tree::text::{quote, quote_start};

use super::edits::{Edit, edits_of_match, exact_edits};
use crate::model::search::Haystack;

/// Plans the edits of one match so that they delete nothing but text, or refuses.
pub(super) fn edits_sparing(
    inserts: &[Insert],
    found: &Range<usize>,
    (old, new): (&str, &str),
    boundaries: Option<&[usize]>,
    shown: &[char],
) -> Result<Vec<Edit>> {
    let mut edits = edits_of_match(found, old, new, boundaries);
    if first_lost(inserts, &edits).is_some() {
        // Those take in some of the text that stays.
        edits = exact_edits(old, new);
        for edit in &mut edits {
            edit.range = edit.range.start + found.start..edit.range.end + found.start;
        }
    }
    require_spared(inserts, &edits, shown).map(|()| edits)
}

/// Refuses edits that would delete an insert. `shown` is the masked text.
pub(super) fn require_spared(inserts: &[Insert], edits: &[Edit], shown: &[char]) -> Result<()> {
    let Some(lost) = first_lost(inserts, edits) else {
        return Ok(());
    };
    let message = format!(
        "in {}, that would delete {}. Nothing was sent; replace the text on each side of it. \
         To delete it too, select the text and type over it",
        Haystack::new(shown).in_context(&lost.range),
        describe(lost, shown)
    );
    Err(Error::new(Code::Unsupported, message))
}

/// Says what typing over a selection would delete besides its text.
pub(super) fn warning(inserts: &[Insert], range: &Range<usize>, shown: &[char]) -> Option<String> {
    let held = inserts.iter().find(|insert| is_hit(insert, range))?;
    Some(format!(
        "typing would also delete {}",
        describe(held, shown)
    ))
}

fn describe(Insert { range, kind }: &Insert, shown: &[char]) -> String {
    let text = Haystack::new(shown);
    let own = quote_start(&text.slice(range.clone()), 60);
    let before = text.slice(range.start.saturating_sub(20)..range.start);
    let place = match before.split_whitespace().next_back() {
        Some(word) => format!("after {}", quote(word)),
        None => "at the start".into(),
    };
    match kind {
        InsertKind::Object => format!("a picture, a comment or another object {place}"),
        InsertKind::Hidden => format!("hidden text {place}"),
        InsertKind::Field => format!("the field {own}"),
        InsertKind::Number => format!("{own} {place}, which seems to be a note's mark or a field"),
    }
}

fn first_lost<'a>(inserts: &'a [Insert], edits: &[Edit]) -> Option<&'a Insert> {
    (inserts.iter()).find(|insert| edits.iter().any(|edit| is_hit(insert, &edit.range)))
}

fn is_hit(insert: &Insert, range: &Range<usize>) -> bool {
    range.start < insert.range.end && insert.range.start < range.end
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_insert_stays_or_the_edit_is_refused() {
        let plan = |range, kind, new: &str| {
            let (old, inserts) = ("Foot1  end", [Insert { range, kind }]);
            let shown = Vec::from_iter(old.chars());
            edits_sparing(&inserts, &(0..10), (old, new), Some(&[]), &shown)
        };
        assert!(plan(4..5, InsertKind::Number, "Hand1  end").is_ok());
        assert!(plan(4..5, InsertKind::Number, "Foot9  end").is_err());
        assert!(plan(6..6, InsertKind::Object, "Toe  stop").is_ok());
        assert!(plan(6..6, InsertKind::Object, "").is_err());
        assert!(plan(7..10, InsertKind::Field, "Foot1  eXnd").is_err());
    }
}
