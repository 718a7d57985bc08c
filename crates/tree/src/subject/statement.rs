//! Finds what a page says of the record that a control would delete, pay or send.
//!
//! Such a record may be named only within a sentence, or differ from another only by its amount. For
//! other controls, a change in these texts is likelier a rewording.

use super::{
    extent::is_heading,
    page::{Page, Source},
    text::{Kind, Text},
    words::{BADGED, words_of},
};
use crate::Role;

const MAX_PIECES: usize = 60;
/// How many texts of each kind are kept.
const MAX_OF_A_KIND: usize = 3;
/// A sentence with more words is no status line, however it ends.
const MAX_STATUS_WORDS: usize = 4;

/// Lists the sentences, headings, amounts and dates that lead up to the piece at `end`, nearest first.
/// `is_peer` tells a heading that starts another card.
pub(super) fn statement(page: &Page<'_>, end: usize, is_peer: impl Fn(usize) -> bool) -> Vec<Text> {
    let (mut found, mut headings) = (Vec::<Text>::new(), 0);
    let start = page.title().filter(|&title| title < end).unwrap_or(0);
    for index in (start..end).rev().take(MAX_PIECES) {
        let (piece, text) = (&page.pieces[index], page.text(index));
        let is_button = page.entries[piece.at].node.role == Role::Button;
        // What stands over a field explains that, or is worked out from it.
        if piece.source == Source::Field || is_button && !found.is_empty() {
            break;
        }
        if piece.is_aside || !page.says(index) {
            continue;
        }
        if is_heading(page, index) {
            headings += 1;
            if headings > MAX_OF_A_KIND || headings > 1 && index != start && is_peer(index) {
                break;
            }
            found.push(match is_copy(&piece.raw, text) {
                true => Text {
                    kind: text.kind,
                    ..Text::passing(&piece.raw)
                },
                false => text.clone(),
            });
            continue;
        }
        let is_telling = match text.kind {
            Kind::Sentence => !text.is_message() || words_of(&text.form).count() > MAX_STATUS_WORDS,
            Kind::Figure => !page.is_count(index),
            _ => false,
        };
        if is_telling && found.iter().filter(|it| it.kind == text.kind).count() < MAX_OF_A_KIND {
            found.push(text.clone());
        }
    }
    found
}

/// Whether a heading's number in brackets tells a copy, as in `Budget (2)`, and counts nothing.
fn is_copy(raw: &str, text: &Text) -> bool {
    let number = raw
        .strip_prefix(&text.shown)
        .map(|it| it.trim().trim_matches(['(', ')']));
    number.is_some_and(|it| it.parse::<u8>().is_ok())
        && !text.form.ends_with('s')
        && !BADGED.is_in(&text.form)
}
