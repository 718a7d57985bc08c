//! The smallest sensible edits that turn a field's text into another. Nothing here does I/O.

use std::{
    ops::Range,
    time::{Duration, Instant},
};

use deskhand_platform::FieldText;
use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};
use unicode_segmentation::UnicodeSegmentation;

/// An edit is up to two steps of an app's Undo, and LibreOffice keeps a hundred.
pub(super) const MAX_EDITS: usize = 45;
/// Unchanged text up to this long, between two longer changes, matches by chance.
const CHANCE_CHARS: usize = 12;
/// After this, what has not been compared yet counts as one change.
const DIFF_TIME: Duration = Duration::from_secs(5);

/// `text` in place of these characters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Edit {
    pub range: Range<usize>,
    pub text: String,
}

/// Characters of the old text, and those of the new one that stand for them.
#[derive(Clone)]
struct Change {
    old: Range<usize>,
    new: Range<usize>,
}

/// In the order of the text. There are more than `most` only where fewer would lose formatting.
pub(super) fn edits(field: &FieldText, wanted: &str, most: usize) -> Vec<Edit> {
    let old: Vec<char> = field.text.chars().collect();
    // Whether the formatting is known to be the same from one offset to another, both included.
    let is_uniform = |from: usize, to: usize| {
        let boundaries = field.boundaries.as_ref();
        boundaries.map(|all| {
            all.get(all.partition_point(|&at| at < from))
                .is_none_or(|&at| at > to)
        })
    };
    let mut all = joined(changes(&field.text, wanted), |a, b| {
        let gap = &old[a.old.end..b.old.start];
        let size = |change: &Change| change.old.len().max(change.new.len());
        let is_blank = || gap.iter().all(|&c| c == ' ');
        gap.len() <= CHANCE_CHARS.min(size(a)).min(size(b))
            && is_uniform(a.old.end, b.old.start).unwrap_or_else(is_blank)
    });
    let mut widest = CHANCE_CHARS;
    while all.len() > most && widest < CHANCE_CHARS + 2 * old.len() {
        all = joined(all, |a, b| {
            b.old.start - a.old.end <= widest
                && is_uniform(a.old.start + 1, b.old.end - 1) == Some(true)
        });
        widest *= 2;
    }
    trimmed(&all, &field.text, wanted)
}

/// The edits that turn one match of `old` into `new`. `boundaries` are those of the text around it.
pub(super) fn edits_of_match(
    found: &Range<usize>,
    old: &str,
    new: &str,
    boundaries: Option<&[usize]>,
) -> Vec<Edit> {
    let inside = |at: &usize| at.checked_sub(found.start).filter(|_| *at < found.end);
    let field = FieldText {
        text: old.to_owned(),
        boundaries: boundaries.map(|all| all.iter().filter_map(inside).collect()),
        ..FieldText::default()
    };
    let mut all = edits(&field, new, MAX_EDITS);
    // Text that is inserted before the match would be formatted like the text before that.
    let first = old.graphemes(true).next().unwrap_or_default();
    let length = first.chars().count();
    let is_first_kept = all.get(1).is_none_or(|next| next.range.start >= length);
    if let Some(edit) = all
        .first_mut()
        .filter(|it| it.range.end == 0 && is_first_kept)
    {
        edit.range.end = length;
        edit.text += first;
    }
    // Text that is inserted after it would stay outside a link that it is in.
    let last = old.graphemes(true).next_back().unwrap_or_default();
    let start = found.len().saturating_sub(last.chars().count());
    let is_last_kept = all
        .iter()
        .rev()
        .nth(1)
        .is_none_or(|it| it.range.end <= start);
    if let Some(edit) = all
        .last_mut()
        .filter(|it| it.range.start == found.len() && is_last_kept)
    {
        edit.range.start = start;
        edit.text.insert_str(0, last);
    }
    for edit in &mut all {
        edit.range = edit.range.start + found.start..edit.range.end + found.start;
    }
    all
}

/// Splits each edit at the edge of a link into three, since text that is entered there stays outside the
/// link. The new text goes in before the old text's last letter, and then the old text is deleted.
///
/// The edits are made from the last to the first, and each counts in the text as it is by then.
pub(super) fn keeping_links(all: &[Edit], text: &[char], links: &[Range<usize>]) -> Vec<Edit> {
    let slice = |range: Range<usize>| String::from_iter(text.get(range).unwrap_or_default());
    let split = |index: usize| {
        let Edit { range, text: new } = &all[index];
        let holds_it = |link: &&Range<usize>| link.start <= range.start && range.end <= link.end;
        let link = links.iter().find(holds_it)?;
        if range.is_empty() || new.is_empty() || range.start > link.start && range.end < link.end {
            return None;
        }
        // A single letter has no inside, so its neighbour in the link is replaced with it.
        let wide = match range.len() {
            1 if range.end < link.end => range.start..range.end + 1,
            1 => range.start.saturating_sub(1).max(link.start)..range.end,
            _ => range.clone(),
        };
        let is_free = all[..index]
            .last()
            .is_none_or(|it| it.range.end <= wide.start)
            && all
                .get(index + 1)
                .is_none_or(|it| it.range.start >= wide.end);
        let last = wide.end
            - slice(wide.clone())
                .graphemes(true)
                .next_back()?
                .chars()
                .count();
        let new = slice(wide.start..range.start) + new + &slice(range.end..wide.end);
        let added = new.chars().count();
        let steps = [
            (wide.start..last, String::new()),
            (last + added..wide.end + added, String::new()),
            (last..last, new),
        ];
        (is_free && last > wide.start)
            .then(|| Vec::from(steps.map(|(range, text)| Edit { range, text })))
    };
    (0..all.len())
        .flat_map(|index| split(index).unwrap_or_else(|| vec![all[index].clone()]))
        .collect()
}

/// The edits with none joined, so that none holds any of the text that stays.
pub(super) fn exact_edits(old: &str, wanted: &str) -> Vec<Edit> {
    trimmed(&changes(old, wanted), old, wanted)
}

pub(super) fn applied(text: &str, edits: &[Edit]) -> String {
    let mut text: Vec<char> = text.chars().collect();
    for edit in edits.iter().rev() {
        text.splice(edit.range.clone(), edit.text.chars());
    }
    text.into_iter().collect()
}

/// Lines are compared first, and then the words of those that differ.
fn changes(old: &str, new: &str) -> Vec<Change> {
    let end = Instant::now() + DIFF_TIME;
    let [old_lines, new_lines] = [old, new].map(|text| Vec::from_iter(text.split_inclusive('\n')));
    let mut all = Vec::new();
    for (lines, old, new) in differences(&old_lines, &new_lines, end) {
        let shifted = |range: Range<usize>, by: usize| range.start + by..range.end + by;
        let within = differences(&words(&old), &words(&new), end).into_iter();
        all.extend(within.map(|(change, ..)| Change {
            old: shifted(change.old, lines.old.start),
            new: shifted(change.new, lines.new.start),
        }));
    }
    joined(all, |a, b| a.old.end == b.old.start)
}

/// Each space stands alone, since a picture may lie between two.
fn words(text: &str) -> Vec<&str> {
    let words = text.split_word_bounds();
    words.flat_map(|word| word.split_inclusive(' ')).collect()
}

/// Each run of tokens that differs, with its old and its new text.
fn differences(old: &[&str], new: &[&str], end: Instant) -> Vec<(Change, String, String)> {
    let (mut old_at, mut new_at, mut found) = (0, 0, Vec::new());
    for step in capture_diff_slices_deadline(Algorithm::Myers, old, new, Some(end)) {
        let (was, is) = (
            old[step.old_range()].concat(),
            new[step.new_range()].concat(),
        );
        let change = Change {
            old: old_at..old_at + was.chars().count(),
            new: new_at..new_at + is.chars().count(),
        };
        (old_at, new_at) = (change.old.end, change.new.end);
        if step.tag() != DiffTag::Equal {
            found.push((change, was, is));
        }
    }
    found
}

fn joined(
    mut changes: Vec<Change>,
    belong_together: impl Fn(&Change, &Change) -> bool,
) -> Vec<Change> {
    changes.dedup_by(|next, last| {
        let is_joined = belong_together(last, next);
        if is_joined {
            (last.old.end, last.new.end) = (next.old.end, next.new.end);
        }
        is_joined
    });
    changes
}

/// Leaves out the letters that a changed word keeps at either end.
fn trimmed(changes: &[Change], old: &str, new: &str) -> Vec<Edit> {
    fn shared<'a>(a: impl Iterator<Item = &'a str>, b: impl Iterator<Item = &'a str>) -> usize {
        let same = a.zip(b).take_while(|(a, b)| a == b);
        same.map(|(a, _)| a.len()).sum()
    }
    let [old, new] = [old, new].map(|text| Vec::from_iter(text.chars()));
    let edits = changes.iter().map(|change| {
        let was = String::from_iter(&old[change.old.clone()]);
        let is = String::from_iter(&new[change.new.clone()]);
        let head = shared(was.graphemes(true), is.graphemes(true));
        let start = change.old.start + was[..head].chars().count();
        let (was, is) = (&was[head..], &is[head..]);
        let tail = shared(was.graphemes(true).rev(), is.graphemes(true).rev());
        Edit {
            range: start..start + was[..was.len() - tail].chars().count(),
            text: is[..is.len() - tail].to_owned(),
        }
    });
    edits
        .filter(|edit| !edit.range.is_empty() || !edit.text.is_empty())
        .collect()
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    /// `|` marks a boundary. Gives what each edit takes out and puts in.
    fn planned(marked: &str, wanted: &str) -> Vec<(String, String)> {
        let marks = marked.chars().enumerate().filter(|(_, c)| *c == '|');
        let field = FieldText {
            text: marked.replace('|', ""),
            boundaries: Some(
                marks
                    .zip(0..)
                    .map(|((at, _), before)| at - before)
                    .collect(),
            ),
            ..FieldText::default()
        };
        let edits = edits(&field, wanted, MAX_EDITS);
        assert_eq!(applied(&field.text, &edits), wanted);
        let old = |range: Range<usize>| {
            field
                .text
                .chars()
                .take(range.end)
                .skip(range.start)
                .collect()
        };
        edits
            .into_iter()
            .map(|edit| (old(edit.range), edit.text))
            .collect()
    }

    #[test]
    fn no_edit_crosses_a_link_or_a_picture_that_stays() {
        let found = planned(
            "Hi |Ada|, see |this| | teh end",
            "Yo Bob, see that  the end",
        );
        let expected = [("Hi", "Yo"), ("Ada", "Bob"), ("is", "at"), ("eh", "he")];
        assert_eq!(found, expected.map(|(old, new)| (old.into(), new.into())));
    }

    #[test]
    fn many_changes_are_joined_only_in_plain_text() {
        let lines = |line: &str| line.repeat(200);
        let wanted = lines("a long line that says yes\n");
        assert!(planned(&lines("a long line that says no\n"), &wanted).len() <= MAX_EDITS);
        assert_eq!(
            planned(&lines("a |long| line that says no\n"), &wanted).len(),
            200
        );
    }

    #[test]
    fn words_that_are_added_to_a_match_go_inside_it() {
        let edit = |range, text: &str| Edit {
            range,
            text: text.into(),
        };
        assert_eq!(
            edits_of_match(&(5..8), "Ada", "Dr Ada", None),
            [edit(5..6, "Dr A")]
        );
        assert_eq!(
            edits_of_match(&(5..9), "plan", "plans", None),
            [edit(8..9, "ns")]
        );
    }

    #[test]
    fn new_text_for_a_link_is_entered_inside_the_link() {
        let (text, link) = (Vec::from_iter("see Q3 now".chars()), 4..6);
        let planned = edits_of_match(&link, "Q3", "Q4", None);
        let steps = keeping_links(&planned, &text, std::slice::from_ref(&link));
        assert_eq!(steps.last().unwrap().range, 5..5);
        assert_eq!(applied("see Q3 now", &steps), "see Q4 now");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn the_edits_of_a_match_give_the_new_text(old in "[ab 😀\u{301}]{1,12}", new in "[ab 😀\u{301}]{0,12}", link in 0..8usize) {
            let text = format!("<{old}>");
            let found = 1..1 + old.chars().count();
            let planned = edits_of_match(&found, &old, &new, Some(&[link]));
            let steps = keeping_links(&planned, &Vec::from_iter(text.chars()), &[0..link, link..found.end]);
            prop_assert_eq!(applied(&text, &steps), format!("<{new}>"));
        }

        #[test]
        fn the_edits_give_the_wanted_text(old in "[ab \n|😀\u{301}日]{0,40}", wanted in "[ab \n😀\u{301}日]{0,40}") {
            planned(&old, &wanted);
            prop_assert_eq!(applied(&old, &exact_edits(&old, &wanted)), wanted);
        }
    }
}
