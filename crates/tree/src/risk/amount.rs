//! Amounts of money in a text.

use super::{concept::Concept, lexicon::Words};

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
