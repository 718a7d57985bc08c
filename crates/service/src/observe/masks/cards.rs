//! Finding payment cards' numbers in text.

use std::ops::{Range, RangeInclusive};

use deskhand_tree::{Handle, Node, Role};

/// The byte ranges of the card numbers in a text: in one run, or in groups as a card shows them.
pub fn card_numbers(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    if text.bytes().filter(u8::is_ascii_digit).count() < 14 {
        return found;
    }
    let groups = digit_groups(text);
    let is_next = |a: &Range<usize>, b: &Range<usize>| {
        matches!(&text[a.end..b.start], " " | "-" | "." | "\u{a0}")
    };
    for chain in groups.chunk_by(is_next) {
        let fours = chain.iter().take_while(|group| group.len() == 4).count();
        // Groups such as 4-4-4-4 or 4-6-5, which an expiry date may follow.
        let grouped = (3..=chain.len().min(5)).filter(|&count| (1..=count).contains(&fours));
        let grouped = grouped.map(|count| chain[0].start..chain[count - 1].end);
        let is_card =
            |range: &Range<usize>| stands_alone(text, range) && is_valid(&text[range.clone()]);
        match grouped.rev().find(is_card) {
            Some(number) => found.push(number),
            None => found.extend(chain.iter().filter(|run| is_card(run)).cloned()),
        }
    }
    found
}

/// The fields or texts that each hold one group of a card's number, side by side.
pub(super) fn parts_of_cards(root: &Node) -> Vec<Handle> {
    fn text(node: &Node) -> &str {
        match node.role {
            Role::Text => node.name.trim(),
            _ => &node.value,
        }
    }
    let is_group = |node: &Node| is_digits(text(node), 4..=6);
    // A cell ends a run, since numbers in a table's row are seldom one number.
    let shown = root.walk().filter(|node| match node.role {
        Role::Text => text(node).contains(char::is_alphanumeric),
        role => role.is_text_field() || role == Role::Cell,
    });
    let shown: Vec<&Node> = shown.collect();
    let runs = shown.split(|node| node.role == Role::Cell || !is_group(node));
    let cards = runs.filter_map(|run| {
        let joined = Vec::from_iter(run.iter().map(|node| text(node))).join(" ");
        let number = card_numbers(&joined).pop()?;
        let parts = &run[..joined[number].split(' ').count()];
        let top = |node: &&Node| node.bounds.map(|bounds| bounds.y);
        parts
            .iter()
            .all(|it| top(it) == top(&run[0]))
            .then_some(parts)
    });
    cards.flatten().map(|node| node.handle.clone()).collect()
}

/// Whether a text is this many digits and nothing else.
pub(super) fn is_digits(text: &str, count: RangeInclusive<usize>) -> bool {
    count.contains(&text.len()) && text.bytes().all(|it| it.is_ascii_digit())
}

fn digit_groups(text: &str) -> Vec<Range<usize>> {
    let mut groups: Vec<Range<usize>> = Vec::new();
    for (at, _) in text.match_indices(|c: char| c.is_ascii_digit()) {
        match groups.last_mut().filter(|group| group.end == at) {
            Some(group) => group.end += 1,
            None => groups.push(at..at + 1),
        }
    }
    groups
}

/// It is no part of a word or of a decimal fraction.
fn stands_alone(text: &str, range: &Range<usize>) -> bool {
    let (before, after) = (&text[..range.start], &text[range.end..]);
    let is_fraction =
        (before.strip_suffix('.')).is_some_and(|whole| whole.ends_with(char::is_numeric));
    let is_letter = |c: char| c.is_ascii_alphabetic();
    !is_fraction && !before.ends_with(is_letter) && !after.starts_with(is_letter)
}

/// It starts as an issuer's numbers of its length do, and its check digit is right.
fn is_valid(number: &str) -> bool {
    let digits: Vec<u32> = number.chars().filter_map(|c| c.to_digit(10)).collect();
    let is_issued = matches!(
        (&digits[..], digits.len()),
        ([4 | 6, ..], 16 | 19)
            | ([5, ..] | [2, 2..=7, ..] | [3, 5, ..], 16)
            | ([3, 4 | 7, ..], 15)
            | ([3, 0 | 6 | 8, ..], 14)
    );
    let weighed = digits.iter().rev().enumerate().map(|(place, digit)| {
        let value = digit << (place % 2);
        value / 10 + value % 10
    });
    is_issued && weighed.sum::<u32>() % 10 == 0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn card_numbers_are_told_from_other_long_numbers() {
        let found = |text: &'static str| -> Vec<&str> {
            card_numbers(text)
                .into_iter()
                .map(|range| &text[range])
                .collect()
        };
        assert_eq!(found("Qty 2 4242424242424242."), ["4242424242424242"]);
        assert_eq!(found("Ada,5555555555554444,x"), ["5555555555554444"]);
        assert_eq!(
            found("é 4242 4242 4242 4242 12/29"),
            ["4242 4242 4242 4242"]
        );
        assert_eq!(found("3782-822463-10005"), ["3782-822463-10005"]);
        assert_eq!(found("6011.1111.1111.1117."), ["6011.1111.1111.1117"]);
        for other in [
            "4242424242424241",
            "0.4242424242424242",
            "ID4242424242424242",
            "DE89 4242 4242 4242 4242 00",
            "4242 4242 4242 4242 4242",
            "356938035643809",
            "2026-12-29 10:42:07",
        ] {
            assert_eq!(found(other), [""; 0], "{other}");
        }
    }
}
