//! Amounts of money in a text.

use super::{
    concept::Concept,
    lexicon::{Hit, Words},
};

const SIGNS: &str = "$€£¥￥₩₽₹₺₴₪฿₿";
/// Currencies that follow a number with no space after them.
const UNITS: &str = "円元원";

/// Each number that has a currency before or after it, as it is written.
pub(super) fn amounts(text: &str) -> Vec<&str> {
    let mut found = Vec::new();
    let mut from = 0;
    while let Some(offset) = text[from..].find(|c: char| c.is_ascii_digit()) {
        let start = from + offset;
        let end = start + number_length(&text[start..]);
        let before = currency_before(&text[from..start]).map(|at| from + at..end);
        let span = before.or_else(|| currency_after(&text[end..]).map(|more| start..end + more));
        from = span.as_ref().map_or(end, |span| span.end);
        found.extend(span.map(|span| &text[span]));
    }
    found
}

/// What an amount is, going by its label. An earlier variant says more of what a step moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    Sum,
    /// An amount or a price.
    Named,
    Plain,
    /// A fee, a tax or a balance.
    Aside,
}

pub(super) fn rank(label: &str) -> Rank {
    let words = Words::of(label);
    // "Total fees" is no sum. "Total with tax" and "Balance due" are.
    let is_of_sum = |aside: &Hit| {
        let mut heads = words.all(Concept::SUM | Concept::TOTAL);
        heads.any(|it| {
            !it.is(Concept::ASIDE)
                && (it.covers(aside) || it.end <= aside.start && words.gap(it, aside) > 0)
        })
    };
    if !words.all(Concept::ASIDE).all(is_of_sum) {
        Rank::Aside
    } else if words.has(Concept::SUM) {
        Rank::Sum
    } else if words.has(Concept::TOTAL) {
        Rank::Named
    } else {
        Rank::Plain
    }
}

/// The amount that says most, and of those the nearest. The texts are against the order of reading.
pub(super) fn main_amount<'a>(texts: &[&'a str]) -> Option<(Rank, &'a str)> {
    let mut ranked = Vec::new();
    for (at, &text) in texts.iter().enumerate() {
        let mut rest = text;
        for amount in amounts(text) {
            let (before, after) = rest.split_once(amount).unwrap_or_default();
            rest = after;
            // A cell and the text inside it say the same.
            let above = texts[at..].iter().find(|it| !it.contains(text));
            let above = above.filter(|it| amounts(it).is_empty());
            let next = after.split(['.', ',', ';']).next().unwrap_or_default();
            let next = next.split_whitespace().next().unwrap_or_default();
            let is_bare = !before.contains(char::is_alphabetic);
            let labels = [before, next, above.filter(|_| is_bare).unwrap_or(&"")];
            let found = labels.into_iter().map(rank).find(|it| *it != Rank::Plain);
            ranked.push((found.unwrap_or(Rank::Plain), amount));
        }
    }
    ranked.into_iter().min_by_key(|(rank, _)| *rank)
}

/// The length of the number that the text starts with, separators included.
fn number_length(text: &str) -> usize {
    let mut end = 0;
    for (at, c) in text.char_indices() {
        let digits = || {
            let rest = text[at + c.len_utf8()..].chars();
            rest.take(4).take_while(char::is_ascii_digit).count()
        };
        match c {
            '0'..='9' => end = at + 1,
            '.' | ',' | '\'' if digits() > 0 => {}
            c if c.is_whitespace() && digits() == 3 => {}
            _ => break,
        }
    }
    end
}

fn is_currency(word: &str) -> bool {
    !word.is_empty() && Words::of(word).is_only(Concept::CURRENCY)
}

/// Where the currency starts that the text ends with.
fn currency_before(text: &str) -> Option<usize> {
    let text = text.trim_end();
    let is_letter = |c: char| c.is_ascii_alphabetic();
    if let Some(rest) = text.strip_suffix(|c| SIGNS.contains(c)) {
        // As in R$ and US$.
        return Some(
            rest.trim_end_matches(|c: char| c.is_ascii_uppercase())
                .len(),
        );
    }
    let start = text.trim_end_matches(is_letter).len();
    is_currency(&text[start..]).then_some(start)
}

/// Where the currency ends that the text starts with.
fn currency_after(text: &str) -> Option<usize> {
    let rest = text.trim_start().trim_start_matches(['万', '만']);
    let after = match rest.strip_prefix(|c| SIGNS.contains(c) || UNITS.contains(c)) {
        Some(after) => after,
        None => {
            let after = rest.trim_start_matches(char::is_alphabetic);
            is_currency(&rest[..rest.len() - after.len()]).then_some(after)?
        }
    };
    Some(text.len() - after.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_main_amount_is_no_fee_and_no_balance() {
        for (texts, expected) in [
            ("Amount|Amount|$450|$450|Fee|Fee|$2|$2", "$450"),
            ("Amount|$450|Fee|$2|Total|$452|Balance after|$90", "$452"),
            ("Price|$10|Total with tax|$12|Total savings|$3", "$12"),
            ("Subtotal $10|Balance due $4|Shipping $1", "$4"),
            ("You send $450 for a fee of $2.", "$450"),
            ("Send $450 to Ada.|A $2 fee applies.", "$450"),
            ("Betrag|450 €|Gebühr|2 €", "450 €"),
            ("Cancellation fee|$25", "$25"),
        ] {
            let found = main_amount(&Vec::from_iter(texts.rsplit('|')));
            assert_eq!(found.unwrap().1, expected, "{texts}");
        }
    }

    #[test]
    fn an_amount_is_a_number_with_a_currency() {
        for (text, expected) in [
            ("Total: $1,240.00. Thanks", &["$1,240.00"][..]),
            ("2 Artikel für 1.299,00 €", &["1.299,00 €"]),
            ("R$ 50 ou CHF 9.50", &["R$ 50", "CHF 9.50"]),
            ("Итого 12 500 руб.", &["12 500 руб"]),
            ("合計3,980円です", &["3,980円"]),
            ("4111 1111 1111 1111, 12 items", &[]),
        ] {
            assert_eq!(amounts(text), expected);
        }
    }
}
