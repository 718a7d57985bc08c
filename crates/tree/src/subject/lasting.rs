//! Removes from a text what changes by itself: counters, clocks and relative times.

use std::ops::Range;

use super::words::{AGO, BADGED, CHANGING, COUNTED, MOMENTS, ONE, SINCE, SPELLED, TIME_UNITS};

/// Returns a text without its counters, clocks and relative times: `Inbox` for `Inbox (3)`.
pub fn lasting(text: &str) -> String {
    let tokens = tokens(text);
    let (mut kept, mut from, mut at) = (String::new(), 0, 0);
    while at < tokens.len() {
        let Some(passing) = passing_at(&tokens, at) else {
            at += 1;
            continue;
        };
        let start = tokens[passing.start].span.start.max(from);
        kept += &text[from..start];
        (from, at) = (tokens[passing.end - 1].span.end, passing.end);
    }
    if from == 0 {
        return text.to_owned();
    }
    kept += &text[from..];
    let is_gap = |c: char| c.is_whitespace() || ",:：·•|–—-".contains(c);
    let kept = kept.replace("()", "");
    Vec::from_iter(kept.trim_matches(is_gap).split_whitespace()).join(" ")
}

/// A number, a word in lower case, or one other character that is no space.
pub(super) struct Token {
    pub text: String,
    pub span: Range<usize>,
}

impl Token {
    pub fn is_number(&self) -> bool {
        self.text.starts_with(|c: char| c.is_ascii_digit())
    }

    pub fn is_word(&self) -> bool {
        self.text.starts_with(char::is_alphabetic)
    }

    fn is_clock(&self) -> bool {
        let mut parts = self.text.split('.').next().unwrap_or("").split(':');
        self.is_number()
            && self.text.contains(':')
            && parts.next().is_some_and(|hours| hours.len() <= 2)
            && parts.all(|part| part.len() == 2)
    }

    /// Whether it is a time such as 9:30, which is likelier an appointment's than a clock's reading.
    pub fn is_round_time(&self) -> bool {
        self.is_clock() && self.text.len() <= 5 && self.text.ends_with(['0', '5'])
    }

    fn is_year(&self) -> bool {
        matches!(self.text.parse(), Ok(1900..2100_u32))
    }
}

pub(super) fn tokens(text: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let is_digit = |c: char| c.is_ascii_digit();
        let token = if is_digit(first) {
            let run = rest.split(|c| !is_digit(c) && !".,:".contains(c)).next();
            run.unwrap_or(rest).trim_end_matches(|c| !is_digit(c))
        } else if first.is_alphabetic() {
            let run = rest.split(|c: char| !c.is_alphabetic() && c != '\'').next();
            run.unwrap_or(rest)
        } else {
            &rest[..first.len_utf8()]
        };
        let start = text.len() - rest.len();
        tokens.push(Token {
            text: token.to_lowercase(),
            span: start..start + token.len(),
        });
        rest = rest[token.len()..].trim_start();
    }
    tokens
}

/// The tokens of a counter, a clock or a relative time that has its number, or its start, at `at`.
fn passing_at(tokens: &[Token], at: usize) -> Option<Range<usize>> {
    let word = |at: usize| tokens.get(at).map_or("", |token| token.text.as_str());
    let touches = |at: usize| {
        let pair = tokens.get(at.wrapping_sub(1)).zip(tokens.get(at));
        pair.is_some_and(|(a, b)| a.span.end == b.span.start)
    };
    let (token, before, after) = (&tokens[at], word(at.wrapping_sub(1)), word(at + 1));
    // A number in a code such as INV-1002 belongs to that.
    if token.is_number() && touches(at) && !"([：".contains(before) {
        return None;
    }
    if token.is_clock() {
        return Some(at..at + 1 + usize::from(matches!(after, "am" | "pm" | "uhr")));
    }
    if token.is_number() || ONE.has(&token.text) {
        let is_joined = |(unit, ago): (&str, &str)| TIME_UNITS.has(unit) && AGO.has(ago);
        let last = after.char_indices().next_back().map_or(0, |(at, _)| at);
        let is_short = touches(at + 1) && matches!(after, "s" | "m" | "h" | "d" | "w" | "min");
        if is_joined(after.split_at(last)) {
            return Some(at..at + 2);
        } else if TIME_UNITS.has(after) && AGO.has(word(at + 2)) {
            let lead = matches!(before, "about" | "a" | "over" | "almost");
            return Some(at - usize::from(lead)..at + 3);
        } else if TIME_UNITS.has(after) && SINCE.has(before) {
            let lead = if word(at.wrapping_sub(2)) == "y" {
                3
            } else {
                1
            };
            return Some(at.saturating_sub(lead)..at + 2);
        } else if is_short && (tokens.len() == 2 || before == "(" && after == "s") {
            return Some(at..at + 2);
        }
    }
    if SPELLED.has(&token.text) && COUNTED.has(after) {
        let counted = (at + 1..tokens.len()).take_while(|&at| COUNTED.has(word(at)));
        return Some(at..at + 1 + counted.count());
    }
    if !token.is_number() {
        let phrase = Vec::from_iter(tokens[at..].iter().take(4).map(|it| it.text.as_str()));
        // Alone, such a word may be part of a name, as in "USA Today".
        let is_dated = || tokens[..at].iter().any(|it| CHANGING.has(&it.text));
        let is_apart = at == 0 || !tokens[at - 1].is_word() || phrase.len() > 1 || is_dated();
        let ends = tokens.len() - at == phrase.len();
        return (is_apart && ends && MOMENTS.has(&phrase.join(" "))).then_some(at..tokens.len());
    }
    if token.is_year() {
        return None;
    }
    let close = at + 1 + usize::from(after == "+");
    if matches!((before, word(close)), ("(", ")") | ("[", "]")) && !touches(close + 1) {
        return Some(at - 1..close + 1);
    }
    let badge = word(at.wrapping_sub(1 + usize::from(before == ":")));
    if BADGED.has(badge) && close == tokens.len() {
        return Some(at..close);
    }
    let counted = match (word(close), word(close + 1)) {
        ("in", "stock") => 2,
        _ => (close..tokens.len())
            .take_while(|&at| COUNTED.has(word(at)))
            .count(),
    };
    // "Order 1002 pending" has a number of its own, and no count.
    let is_named =
        tokens.get(at.wrapping_sub(1)).is_some_and(Token::is_word) && token.text.len() > 3;
    let start = at - usize::from(before == "only");
    (counted > 0 && !is_named).then(|| start..close + counted)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counters_clocks_and_relative_times_go() {
        for (text, rest) in [
            ("Inbox (3)", "Inbox"),
            ("(99+) Inbox", "Inbox"),
            ("Inbox, 12 unread messages", "Inbox"),
            ("Ada · 5 min ago", "Ada"),
            ("Ada (about an hour ago)", "Ada"),
            ("Ada, vor 3 Stunden", "Ada"),
            ("Ada, il y a 2 jours", "Ada"),
            ("Ada 5分钟前", "Ada"),
            ("登录：2小时前", "登录"),
            ("Dernière visite hier", "Dernière visite"),
            ("Ada, just now", "Ada"),
            ("Cart 3", "Cart"),
            ("Count: 41", "Count"),
            ("Resend (30s)", "Resend"),
            ("No new messages", ""),
            ("Only 3 left", ""),
            ("4 in stock", ""),
            ("10:42:07 PM", ""),
            ("5m", ""),
            ("Yesterday", ""),
        ] {
            assert_eq!(lasting(text), rest, "{text}");
        }
    }

    #[test]
    fn numbers_that_name_something_stay() {
        for text in [
            "INV-1002",
            "INV-12 open",
            "Order 1002 pending",
            "Room 12",
            "Report (2).pdf",
            "Budget (2024)",
            "Cable 5m",
            "Phone 128 GB",
            "3 months",
            "Pay $12",
            "USA Today",
            "Send tomorrow",
        ] {
            assert_eq!(lasting(text), text);
        }
    }
}
