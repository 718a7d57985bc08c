//! Fuzzy matching, and telling a name from a sentence.

use std::cell::RefCell;

use nucleo_matcher::pattern::{AtomKind, CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher, Utf32Str};

/// Longer text is a request, and is not worth matching.
const MAX_QUERY_BYTES: usize = 120;
/// More words than this make a sentence, whatever they match.
const MAX_NAME_WORDS: usize = 3;

thread_local! {
    // A matcher owns a large scratch buffer.
    static MATCHER: RefCell<Matcher> = RefCell::new(Matcher::new(Config::DEFAULT));
}

/// Better matches are greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Score {
    /// The query reads as this thing's name, so Enter should open it and not ask the agent.
    pub is_name: bool,
    points: u32,
}

pub struct Query {
    words: Vec<String>,
    pattern: Option<Pattern>,
}

impl Query {
    pub fn new(text: &str) -> Self {
        let short = text.len() <= MAX_QUERY_BYTES;
        let (case, accents) = (CaseMatching::Ignore, Normalization::Smart);
        Self {
            words: text
                .split_whitespace()
                .take(MAX_NAME_WORDS + 1)
                .map(str::to_lowercase)
                .collect(),
            pattern: short.then(|| Pattern::new(text, case, accents, AtomKind::Fuzzy)),
        }
    }

    pub fn score(&self, name: &str) -> Option<Score> {
        let mut buffer = Vec::new();
        let haystack = Utf32Str::new(name, &mut buffer);
        let pattern = self.pattern.as_ref()?;
        let points = MATCHER.with_borrow_mut(|matcher| pattern.score(haystack, matcher))?;
        let name = name.to_lowercase();
        let starts_a_word = |word: &str| {
            let at_start = |(at, _)| !name[..at].ends_with(|c: char| c.is_ascii_alphanumeric());
            name.match_indices(word).any(at_start)
        };
        let is_name = match &self.words[..] {
            [] => false,
            // Letters scattered through a long title are chance; most of a short name is not.
            [word] => {
                let initial: String = word.chars().take(1).collect();
                let close = starts_a_word(&initial) && points >= 17 * word.chars().count() as u32;
                let within = word.len() >= 3 && !name.contains(' ') && name.contains(word);
                starts_a_word(word) || close || within
            }
            words => words.len() <= MAX_NAME_WORDS && words.iter().all(|word| starts_a_word(word)),
        };
        let bonus = if name.starts_with(&self.words.join(" ")) {
            16
        } else {
            0
        };
        Some(Score {
            is_name,
            points: points + bonus,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(query: &str, name: &str) -> bool {
        Query::new(query)
            .score(name)
            .is_some_and(|score| score.is_name)
    }

    #[test]
    fn a_name_is_recognised_from_part_of_it() {
        for (query, name) in [
            ("mspad", "Mousepad"),
            ("pad", "Mousepad"),
            ("glcltr", "Galculator"),
            ("FIRE", "Firefox ESR"),
            ("vsc", "Visual Studio Code"),
            ("libre calc", "LibreOffice Calc"),
            ("cafe", "Café"),
            ("電卓", "関数電卓"),
        ] {
            assert!(names(query, name), "{query} should open {name}");
        }
    }

    #[test]
    fn a_request_is_not_taken_for_a_name() {
        for (query, name) in [
            ("save it", "Software Activities Viewer Editor"),
            ("undo", "Quarterly funding round outline - Writer"),
            ("make the title bold", "make the title bold - Search"),
            ("close firefox", "Firefox"),
        ] {
            assert!(!names(query, name), "{query} should not open {name}");
        }
    }
}
