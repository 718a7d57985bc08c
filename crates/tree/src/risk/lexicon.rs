//! Finds the phrases of the word lists in a text.
//!
//! A list has sections such as `[pay nounlike]`, which name the [`Concept`]s of the phrases below
//! them. Commas and line ends separate phrases. `(a|b|)` stands for each of its choices, and `*` at
//! either end for the rest of a word. Case and punctuation do not count. Chinese, Japanese and Korean
//! are matched within words. All languages apply at once, since apps mix them.

use std::sync::LazyLock;

use super::concept::Concept;

const LISTS: [&str; 12] = [
    include_str!("words/names.txt"),
    include_str!("words/en.txt"),
    include_str!("words/de.txt"),
    include_str!("words/fr.txt"),
    include_str!("words/es.txt"),
    include_str!("words/pt.txt"),
    include_str!("words/it.txt"),
    include_str!("words/nl.txt"),
    include_str!("words/ru.txt"),
    include_str!("words/zh.txt"),
    include_str!("words/ja.txt"),
    include_str!("words/ko.txt"),
];

/// How much of a text is read.
const MAX_CHARS: usize = 600;

static LEXICON: LazyLock<Lexicon> = LazyLock::new(Lexicon::compile);

/// A phrase that was found, and where.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Hit {
    pub start: usize,
    pub end: usize,
    concepts: Concept,
}

impl Hit {
    pub fn is(&self, any: Concept) -> bool {
        self.concepts.intersects(any)
    }

    pub fn covers(&self, other: &Hit) -> bool {
        self.start <= other.start && other.end <= self.end
    }
}

/// A text, and the phrases in it.
pub(super) struct Words {
    letters: Vec<char>,
    hits: Vec<Hit>,
}

impl Words {
    pub fn of(text: &str) -> Self {
        let letters = letters(text);
        let all = LEXICON.find(&letters);
        let whole = Concept::VERB | Concept::IDIOM | Concept::CERTAIN;
        let is_hidden = |hit: &&Hit| {
            (all.iter()).any(|other| other != *hit && other.is(whole) && other.covers(hit))
        };
        let hits = all.iter().filter(|hit| !is_hidden(hit)).copied().collect();
        Self { letters, hits }
    }

    pub fn all(&self, any: Concept) -> impl Iterator<Item = &Hit> {
        self.hits.iter().filter(move |hit| hit.is(any))
    }

    pub fn has(&self, any: Concept) -> bool {
        self.all(any).next().is_some()
    }

    pub fn starts_with(&self, any: Concept) -> bool {
        self.all(any).any(|hit| hit.start == 0)
    }

    pub fn ends(&self, hit: &Hit) -> bool {
        hit.end == self.letters.len()
    }

    /// Whether it has such a phrase, and besides only fillers and numbers.
    pub fn is_only(&self, any: Concept) -> bool {
        self.has(any) && self.is_made_of(0, self.letters.len(), any | Concept::FILLER)
    }

    /// Whether all the letters from `start` to `end` belong to such phrases.
    pub fn is_made_of(&self, start: usize, end: usize, any: Concept) -> bool {
        (start..end).all(|at| {
            !self.letters[at].is_alphabetic()
                || self.all(any).any(|hit| (hit.start..hit.end).contains(&at))
        })
    }

    /// How many words lie between two phrases.
    pub fn gap(&self, a: &Hit, b: &Hit) -> usize {
        let between = self.letters.get(a.end.min(b.end)..a.start.max(b.start));
        count_words(between.unwrap_or_default())
    }

    /// Whether no "and" comes between two phrases.
    pub fn is_one_phrase(&self, a: &Hit, b: &Hit) -> bool {
        let (from, to) = (a.end.min(b.end), a.start.max(b.start));
        !(self.all(Concept::AND)).any(|and| from <= and.start && and.end <= to)
    }

    pub fn count(&self) -> usize {
        count_words(&self.letters)
    }

    /// Whether the phrase is in a script that has no spaces, where a verb's form does not show.
    pub fn is_unspaced(&self, hit: &Hit) -> bool {
        is_unspaced(self.letters[hit.start])
    }
}

/// Two characters of a script without spaces count as a word.
fn count_words(letters: &[char]) -> usize {
    let unspaced = letters.iter().filter(|&&c| is_unspaced(c)).count();
    let spaced = letters.split(|&c| c == ' ' || is_unspaced(c));
    spaced.filter(|word| !word.is_empty()).count() + unspaced.div_ceil(2)
}

fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{3005}' | '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}')
}

/// The words in lower case, with one space between those of scripts that have spaces. A symbol that
/// the lists know is a word.
fn letters(text: &str) -> Vec<char> {
    let is_symbol = |c| "🗑➤➣➢📤&+".contains(c);
    let mut letters: Vec<char> = Vec::new();
    let mut has_gap = false;
    for c in text.chars().take(MAX_CHARS).flat_map(char::to_lowercase) {
        if !c.is_alphanumeric() && !is_symbol(c) {
            has_gap = true;
            continue;
        }
        if let Some(&last) = letters.last()
            && (has_gap || is_symbol(c) || is_symbol(last))
            && !is_unspaced(last)
            && !is_unspaced(c)
        {
            letters.push(' ');
        }
        letters.push(if c == 'ё' { 'е' } else { c });
        has_gap = false;
    }
    letters
}

/// A trie of all phrases.
struct Lexicon {
    states: Vec<State>,
}

#[derive(Default)]
struct State {
    /// Sorted by letter.
    next: Vec<(char, usize)>,
    /// Of the phrase that ends here, if the word does too.
    whole: Concept,
    /// Of the phrase that ends here with `*`.
    stem: Concept,
}

/// The roots for phrases that start a word, and for those that start with `*`.
const AT_START: usize = 0;
const WITHIN: usize = 1;

impl Lexicon {
    fn compile() -> Self {
        let mut lexicon = Self {
            states: vec![State::default(), State::default()],
        };
        let mut concepts = Concept::empty();
        for line in LISTS.iter().flat_map(|list| list.lines()) {
            if let Some(names) = line.strip_prefix('[') {
                concepts = section(names.trim_end_matches(']'));
            } else if !line.starts_with('#') {
                for phrase in line.split(',').flat_map(expand) {
                    lexicon.add(phrase.trim(), concepts);
                }
            }
        }
        lexicon
    }

    fn add(&mut self, phrase: &str, concepts: Concept) {
        let mut at = if phrase.starts_with('*') {
            WITHIN
        } else {
            AT_START
        };
        for letter in letters(phrase) {
            let new = self.states.len();
            let next = &mut self.states[at].next;
            at = match next.binary_search_by_key(&letter, |&(own, _)| own) {
                Ok(index) => next[index].1,
                Err(index) => {
                    next.insert(index, (letter, new));
                    self.states.push(State::default());
                    new
                }
            };
        }
        match phrase.ends_with('*') {
            true => self.states[at].stem |= concepts,
            false => self.states[at].whole |= concepts,
        }
    }

    fn find(&self, letters: &[char]) -> Vec<Hit> {
        let divides = |c: char| c == ' ' || is_unspaced(c);
        let is_edge = |at: usize| {
            at == 0 || at == letters.len() || divides(letters[at - 1]) || divides(letters[at])
        };
        let mut hits: Vec<Hit> = Vec::new();
        let mut start = 0;
        for from in 0..letters.len() {
            if is_edge(from) {
                start = from;
            }
            for root in [AT_START, WITHIN]
                .into_iter()
                .skip(usize::from(start != from))
            {
                for (length, state) in self.follow(root, &letters[from..]) {
                    let concepts = match is_edge(from + length) {
                        true => state.whole | state.stem,
                        false => state.stem,
                    };
                    if concepts.is_empty() {
                        continue;
                    }
                    let end = (from + length..).find(|&at| is_edge(at)).unwrap_or(from);
                    match hits
                        .iter_mut()
                        .rfind(|it| (it.start, it.end) == (start, end))
                    {
                        Some(same) => same.concepts |= concepts,
                        None => hits.push(Hit {
                            start,
                            end,
                            concepts,
                        }),
                    }
                }
            }
        }
        hits
    }

    /// The states that these letters lead through, each with the count of letters read.
    fn follow(&self, root: usize, letters: &[char]) -> impl Iterator<Item = (usize, &State)> {
        let states = letters.iter().scan(&self.states[root], |state, letter| {
            let index = state.next.binary_search_by_key(letter, |&(own, _)| own);
            *state = &self.states[state.next[index.ok()?].1];
            Some(*state)
        });
        (1..).zip(states)
    }
}

fn section(names: &str) -> Concept {
    let concept = |name: &str| Concept::from_name(&name.to_ascii_uppercase());
    (names.split(' '))
        .map(|name| concept(name).expect("each section of a word list is a concept"))
        .collect()
}

/// Every phrase that a pattern with choices stands for.
fn expand(pattern: &str) -> Vec<String> {
    let parts = pattern
        .split_once('(')
        .and_then(|(start, rest)| Some((start, rest.split_once(')')?)));
    let Some((start, (choices, end))) = parts else {
        return vec![pattern.to_owned()];
    };
    (choices.split('|'))
        .flat_map(|choice| expand(&format!("{start}{choice}{end}")))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_language_has_every_concept() {
        let of_names = Concept::EDITOR
            | Concept::CHAT
            | Concept::STATEMENT
            | Concept::ALONE
            | Concept::NOUNLIKE;
        for list in &LISTS[1..] {
            let sections = list.lines().filter_map(|line| line.strip_prefix('['));
            let known: Concept = sections
                .map(|it| section(it.trim_end_matches(']')))
                .collect();
            let language = list.lines().next().unwrap();
            assert_eq!(!(known | of_names), Concept::empty(), "{language}");
        }
    }

    #[test]
    fn every_pattern_is_well_formed() {
        let lines = LISTS.iter().flat_map(|list| list.lines());
        let patterns = lines.filter(|line| !line.starts_with('#'));
        for phrase in patterns.flat_map(|line| line.split(',')).flat_map(expand) {
            let inner = phrase.trim().trim_matches('*');
            assert!(!inner.contains(['(', ')', '|', '*']), "{phrase}");
        }
    }

    #[test]
    fn phrases_match_whole_words_stems_compounds_and_unspaced_scripts() {
        for (text, concept, found) in [
            ("PAY now", Concept::PAY, true),
            ("Payload", Concept::PAY, false),
            ("deleting", Concept::LOSING, true),
            ("Browserverlauf", Concept::KEPT, true),
            ("ファイルを削除する", Concept::DELETE, true),
            ("Post code", Concept::SEND, false),
        ] {
            assert_eq!(Words::of(text).has(concept), found, "{text}");
        }
    }
}
