//! Finds a text in a longer one, and says what to ask for when it is missing or occurs several times.
//!
//! Places are counted in characters. A no-break space counts as a space, since nobody can see which
//! of the two a text has.

use std::ops::Range;

use deskhand_desktop::operation::TextQuery;
use deskhand_tree::text::{quote, quote_start};

/// How much is shown on each side of a match.
const CONTEXT_CHARS: usize = 24;
const SHOWN_CHARS: usize = 80;
/// The most words that are offered to tell a match from the others.
const MAX_WORDS: usize = 12;
/// The least that must match of a text's start, for that to be offered as a near miss.
const MIN_START_CHARS: usize = 6;

/// A text to search.
pub struct Haystack<'a> {
    text: &'a [char],
    plain: Vec<char>,
}

impl<'a> Haystack<'a> {
    pub fn new(text: &'a [char]) -> Self {
        let plain = text.iter().copied().map(plain_space).collect();
        Self { text, plain }
    }

    /// Lists the matches that do not overlap. Spaces between the text and its prefix or suffix may
    /// be left out of the query.
    pub fn find(&self, query: &TextQuery) -> Vec<Range<usize>> {
        self.narrow(&occurrences(&self.plain, &plain(&query.text)), query)
    }

    fn narrow(&self, all: &[Range<usize>], query: &TextQuery) -> Vec<Range<usize>> {
        let (prefix, suffix) = (plain(&query.prefix), plain(&query.suffix));
        let sides = |found: &Range<usize>| (&self.plain[..found.start], &self.plain[found.end..]);
        let fits = |found: &&Range<usize>| {
            let (before, after) = sides(found);
            before.ends_with(&prefix) && after.starts_with(&suffix)
        };
        let nearly_fits = |found: &&Range<usize>| {
            let (before, after) = sides(found);
            trim_end(before).ends_with(trim_end(&prefix))
                && trim_start(after).starts_with(trim_start(&suffix))
        };
        let mut found = Vec::from_iter(all.iter().filter(fits).cloned());
        if found.is_empty() {
            found.extend(all.iter().filter(nearly_fits).cloned());
        }
        found.dedup_by(|next, last| next.start < last.end);
        found
    }

    /// Lists the places that differ from a text only in letter case, quotes, dashes or spacing.
    pub fn find_similar(&self, text: &str) -> Vec<Range<usize>> {
        self.find_folded(&fold(&plain(text)).0)
    }

    /// Finds the longest start of a text that does occur, with as much as follows it there.
    pub fn find_start(&self, text: &str) -> Option<Range<usize>> {
        let (wanted, own) = (fold(&plain(text)).0, fold(&self.plain).0);
        let lengths = Vec::from_iter(MIN_START_CHARS..wanted.len());
        let occurs = |&length: &usize| own.windows(length).any(|it| it == &wanted[..length]);
        let longest = *lengths[..lengths.partition_point(occurs)].last()?;
        let found = self.find_folded(&wanted[..longest]).into_iter().next()?;
        let rest = (wanted.len() - longest).min(CONTEXT_CHARS);
        Some(found.start..(found.end + rest).min(self.text.len()))
    }

    fn find_folded(&self, wanted: &[char]) -> Vec<Range<usize>> {
        let (own, places) = fold(&self.plain);
        let found = occurrences(&own, wanted).into_iter();
        let mut found = Vec::from_iter(found.map(|it| places[it.start]..places[it.end - 1] + 1));
        found.dedup_by(|next, last| next.start < last.end);
        found
    }

    /// Finds the fewest words before or after a match that tell it from the other matches.
    pub fn query_for(&self, found: &Range<usize>) -> Option<TextQuery> {
        let all = occurrences(&self.plain, &self.plain[found.clone()]);
        let is_edge = |at: &usize| self.is_word_edge(*at);
        let is_before_word = |at: &usize| self.plain.get(*at).is_some_and(|c| !c.is_whitespace());
        let starts = (0..found.start)
            .rev()
            .filter(is_edge)
            .filter(is_before_word);
        let ends = (found.end + 1..=self.plain.len()).filter(is_edge);
        let ends = ends.filter(|at| is_before_word(&(at - 1)));
        let starts = Vec::from_iter(starts.take(MAX_WORDS));
        let ends = Vec::from_iter(ends.take(MAX_WORDS));
        let (prefixes, suffixes) = (
            starts.iter().map(|&start| start..found.end),
            ends.iter().map(|&end| found.start..end),
        );
        let both = (starts.iter()).flat_map(|&start| ends.iter().map(move |&end| start..end));
        let mut spans = Vec::from_iter(prefixes.chain(suffixes).chain(both));
        // A word of the same line is the likeliest to stay, and the easiest to copy.
        spans.sort_by_cached_key(|span| {
            let added = [span.start..found.start, found.end..span.end]
                .map(|it| &self.plain[it])
                .concat();
            let leaves_line = added.iter().any(|c| matches!(c, '\n' | '\t'));
            (
                leaves_line,
                !added.iter().any(|c| c.is_alphanumeric()),
                span.len(),
            )
        });
        let mut queries = spans.into_iter().map(|span| TextQuery {
            prefix: self.slice(span.start..found.start),
            text: self.slice(found.clone()),
            suffix: self.slice(found.end..span.end),
        });
        queries.find(|query| self.narrow(&all, query) == std::slice::from_ref(found))
    }

    fn is_word_edge(&self, at: usize) -> bool {
        // Scripts without spaces have no words to keep whole.
        let is_letter = |c: &char| c.is_alphanumeric() && *c < '\u{e00}';
        let before = at.checked_sub(1).and_then(|at| self.plain.get(at));
        !(before.is_some_and(is_letter) && self.plain.get(at).is_some_and(is_letter))
    }

    pub fn slice(&self, range: Range<usize>) -> String {
        self.text.get(range).unwrap_or_default().iter().collect()
    }

    /// Quotes a range with a few words of its line on each side.
    pub fn in_context(&self, range: &Range<usize>) -> String {
        let (start, end) = (
            range.start.min(self.text.len()),
            range.end.min(self.text.len()),
        );
        let before = self.text[..start].iter().rev().take(CONTEXT_CHARS);
        let after = self.text[end..].iter().take(CONTEXT_CHARS);
        let from = start - before.take_while(|&&c| c != '\n').count();
        let to = end + after.take_while(|&&c| c != '\n').count();
        let from = (from..start)
            .find(|&at| self.is_word_edge(at))
            .unwrap_or(start);
        let to = (end..=to).rfind(|&at| self.is_word_edge(at)).unwrap_or(end);
        quote_start(self.slice(from..to).trim(), SHOWN_CHARS + 2 * CONTEXT_CHARS)
    }
}

/// Writes the prefix and the suffix of a query as arguments.
pub fn sides(query: &TextQuery) -> String {
    let sides = [("prefix", &query.prefix), ("suffix", &query.suffix)];
    let given = sides.iter().filter(|(_, text)| !text.is_empty());
    Vec::from_iter(given.map(|(name, text)| format!("--{name} {}", quote(text)))).join(" ")
}

/// Whether two texts are the same but for the kind of their spaces.
pub fn are_alike(a: &str, b: &str) -> bool {
    a.chars().map(plain_space).eq(b.chars().map(plain_space))
}

fn plain_space(c: char) -> char {
    match c {
        '\u{a0}' | '\u{202f}' => ' ',
        c => c,
    }
}

fn plain(text: &str) -> Vec<char> {
    text.chars().map(plain_space).collect()
}

fn trim_start(text: &[char]) -> &[char] {
    &text[text.iter().take_while(|c| c.is_whitespace()).count()..]
}

fn trim_end(text: &[char]) -> &[char] {
    &text[..text.len() - text.iter().rev().take_while(|c| c.is_whitespace()).count()]
}

/// Lists every place of a text, also those that overlap.
fn occurrences(text: &[char], wanted: &[char]) -> Vec<Range<usize>> {
    let windows = text.windows(wanted.len().max(1)).enumerate();
    let found = windows.filter(|(_, window)| *window == wanted);
    found.map(|(at, _)| at..at + wanted.len()).collect()
}

/// Takes out of a text what people overlook or cannot type, and gives each remaining character's place.
fn fold(text: &[char]) -> (Vec<char>, Vec<usize>) {
    let mut folded = Vec::<(char, usize)>::new();
    for (at, &c) in text.iter().enumerate() {
        let mut add = |c| folded.push((c, at));
        match c {
            '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' => {}
            '‘' | '’' | '‚' | '`' | '´' | '′' => add('\''),
            '“' | '”' | '„' | '«' | '»' | '″' => add('"'),
            '\u{2010}'..='\u{2015}' | '−' => add('-'),
            '…' => ['.'; 3].into_iter().for_each(add),
            c if c.is_whitespace() => add(' '),
            c => c.to_lowercase().for_each(add),
        }
    }
    folded.dedup_by(|next, last| next.0 == last.0 && matches!(next.0, ' ' | '-'));
    folded.into_iter().unzip()
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn query(prefix: &str, text: &str, suffix: &str) -> TextQuery {
        TextQuery {
            prefix: prefix.into(),
            text: text.into(),
            suffix: suffix.into(),
        }
    }

    #[test]
    fn a_prefix_or_a_suffix_picks_a_match_with_or_without_its_space() {
        let text = Vec::from_iter("😀 to Ann, cc\u{a0}Ann or Ann".chars());
        let text = Haystack::new(&text);
        assert_eq!(text.find(&query("", "Ann", "")), [5..8, 13..16, 20..23]);
        for picking in [("cc ", ""), ("cc", ""), ("", "or"), ("", " or")] {
            let found = text.find(&query(picking.0, "Ann", picking.1));
            assert_eq!((found.len(), found[0].start), (1, 13));
        }
        assert_eq!(text.query_for(&(20..23)), Some(query("or ", "Ann", "")));
    }

    #[test]
    fn a_near_miss_is_given_as_the_text_has_it() {
        let text = Vec::from_iter("He said: “It’s 3–4\nweeks…” and left.".chars());
        let text = Haystack::new(&text);
        let similar = text.find_similar("\"it's 3-4 weeks...\"").remove(0);
        assert_eq!(text.slice(similar), "“It’s 3–4\nweeks…”");
        let start = text.find_start("and leaves").unwrap();
        assert_eq!(text.slice(start), "and left.");
        assert_eq!(text.find_start("nothing like it"), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn an_offered_query_picks_its_match(text in "[ab \n…日\u{a0}İ]{0,30}", wanted in "[ab 日\u{ad}]{1,8}") {
            let text = Vec::from_iter(text.chars());
            let text = Haystack::new(&text);
            for found in text.find_similar(&wanted).into_iter().chain(text.find_start(&wanted)) {
                text.in_context(&found);
                if let Some(query) = text.query_for(&found) {
                    prop_assert_eq!(text.find(&query), [found]);
                }
            }
        }
    }
}
