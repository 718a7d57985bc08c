//! Blotting known passwords, and any card number, out of text.

use std::{cmp::Reverse, ops::Range};

use deskhand_tree::{Node, States};

use super::card_numbers;

pub const BULLET: char = '•';

/// The passwords that are known in one app.
pub struct Passwords(Vec<String>);

impl Passwords {
    pub(super) fn new(mut all: Vec<String>) -> Self {
        // One that is part of another must not leave the rest of that one showing.
        all.sort_by_key(|password| Reverse(password.len()));
        Self(all)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Says whether it found any. The text keeps its length, so that offsets into it hold.
    pub fn blot_out(&self, text: &mut String) -> bool {
        let mut found = blot(text, card_numbers(text));
        for password in &self.0 {
            found |= blot(text, occurrences(text, password));
        }
        found
    }

    pub fn blot_out_of_tree(&self, root: &mut Node) {
        root.walk_mut(&mut |node| {
            for text in [&mut node.name, &mut node.value, &mut node.label] {
                if self.blot_out(text) {
                    node.states |= States::UNCOVERED;
                }
            }
        });
    }
}

/// The shorter a password, the more often other text holds it by chance. So one of four or five
/// characters counts as a whole word, and one of three as the whole text.
fn occurrences(text: &str, password: &str) -> Vec<Range<usize>> {
    let counts = |found: &Range<usize>| match password.chars().count() {
        6.. => true,
        4 | 5 => {
            !text[..found.start].ends_with(char::is_alphanumeric)
                && !text[found.end..].starts_with(char::is_alphanumeric)
        }
        3 => text == password,
        _ => false,
    };
    let found = text.match_indices(password);
    let ranges = found.map(|(at, _)| at..at + password.len());
    ranges.filter(counts).collect()
}

fn blot(text: &mut String, ranges: Vec<Range<usize>>) -> bool {
    let found = !ranges.is_empty();
    for range in ranges.into_iter().rev() {
        let bullets = bullets(&text[range.clone()]);
        text.replace_range(range, &bullets);
    }
    found
}

pub(super) fn bullets(text: &str) -> String {
    text.chars().map(|_| BULLET).collect()
}
