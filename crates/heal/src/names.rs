//! Decides whether two names are the same label, slightly reworded.

use std::sync::LazyLock;

use foldhash::HashSet;

use crate::{Signal, vocabulary::hash};

/// Words that turn a label into another command: "Save" and "Don't Save", "Close" and "Close All".
const MEANING_CHANGING_WORDS: &str = "above all and another as back backward backwards below but can't \
    cancel cannot clear copy delete disable discard don't dont down draft empty erase every \
    everyone everything except force forever hide in later left never next no non not off only \
    other others out permanently preview previous quit redo remove reset revert right special stop \
    undo up without \
    alle alles kein keine nicht löschen tout tous pas sans supprimer todo todos sin eliminar";

/// Compares normalized names. They are `Similar` if the longer has every word of the shorter.
///
/// Names that are data, such as those of rows, must be spelled alike: Anna is not Ana.
pub(crate) fn compare(old: &str, new: &str, is_data: bool) -> Signal {
    if old == new {
        return Signal::Same;
    }
    let (mut short, mut long) = (words(old), words(new));
    if short.len() > long.len() {
        (short, long) = (long, short);
    }
    if short.is_empty() || !literals(&short).eq(literals(&long)) {
        return Signal::Different;
    }
    if letters(&short).eq(letters(&long)) {
        return Signal::Similar;
    }
    let mut wanted = short.iter().peekable();
    let mut added = 0;
    for word in &long {
        let agrees = |other: &&&str| {
            letters(&[**other]).eq(letters(&[*word])) || !is_data && is_respelled(other, word)
        };
        if wanted.next_if(agrees).is_none() {
            added += 1;
            if changes_meaning(word) || added > short.len().max(2) {
                return Signal::Different;
            }
        }
    }
    match wanted.next() {
        None => Signal::Similar,
        Some(_) => Signal::Different,
    }
}

/// Whether two normalized names are the same, or one label reworded a little.
pub fn is_rewording(old: &str, new: &str) -> bool {
    compare(old, new, false) != Signal::Different
}

/// Whether one normalized name is the other with a word or two more, whatever those mean.
pub(crate) fn extends(a: &str, b: &str) -> bool {
    let mut both = [words(a), words(b)];
    both.sort_by_key(Vec::len);
    let [short, long] = both;
    !short.is_empty()
        && (1..=2).contains(&(long.len() - short.len()))
        && short.iter().all(|word| long.contains(word))
        && literals(&short).eq(literals(&long))
}

/// Lists the texts that result from dropping one or two words of a short text, or of a title in parts.
pub fn shortened(text: &str) -> Vec<String> {
    const MAX_WORDS: usize = 10;
    const MAX_TITLE_WORDS: usize = 16;
    let words = Vec::from_iter(text.split_whitespace());
    let is_title = words
        .iter()
        .any(|it| matches!(*it, "-" | "–" | "—" | "|" | "·"));
    let most = if is_title { MAX_TITLE_WORDS } else { MAX_WORDS };
    let count = if words.len() > most { 0 } else { words.len() };
    let pairs = (0..count).flat_map(|first| (first..count).map(move |second| [first, second]));
    let without = |dropped: [usize; 2]| {
        let kept = (0..count).filter(|at| !dropped.contains(at));
        Vec::from_iter(kept.map(|at| words[at])).join(" ")
    };
    pairs.map(without).filter(|text| !text.is_empty()).collect()
}

/// Whether a normalized name has a number, a file name or an address.
pub(crate) fn has_literal(name: &str) -> bool {
    literals(&words(name)).next().is_some()
}

/// The share of words that two names have in common, from 0 to 1.
pub(crate) fn overlap(old: &str, new: &str) -> f32 {
    let (old, new) = (words(old), words(new));
    let few = || old.iter().take(32);
    let shared = few().filter(|word| new.contains(word)).count();
    shared as f32 / old.len().max(new.len()).clamp(1, 32) as f32
}

/// Hashes the first three letters of each word. A name and its rewording share at least one.
pub(crate) fn stems(name: &str) -> impl Iterator<Item = u64> {
    words(name).into_iter().take(8).map(stem)
}

fn stem(word: &str) -> u64 {
    let word = [word];
    letters(&word)
        .take(3)
        .fold(0, |sum: u64, letter| hash((sum, letter)))
}

/// A summary of a name, which rules out most other names without comparing their words.
#[derive(Clone, Copy)]
pub(crate) struct Fingerprint {
    literals: u64,
    letters: u64,
    /// A bit for each stem.
    stems: u64,
}

impl Fingerprint {
    pub fn of(name: &str) -> Self {
        let words = words(name);
        Self {
            literals: literals(&words).fold(0, |sum: u64, word| hash((sum, word))),
            letters: letters(&words).map(u64::from).sum(),
            stems: (words.iter()).fold(0, |bits: u64, word| bits | (1 << (stem(word) % 64))),
        }
    }

    pub fn rules_out(self, other: Self) -> bool {
        let shared = self.stems & other.stems;
        self.literals != other.literals
            || self.letters != other.letters && shared != self.stems && shared != other.stems
    }
}

fn words(name: &str) -> Vec<&str> {
    let is_punctuation = |c: char| !c.is_ascii_alphanumeric() && ".,:;!?()[]\"“”«»*…".contains(c);
    let is_shortcut = |word: &str| {
        ["ctrl+", "alt+", "cmd+"]
            .iter()
            .any(|m| word.starts_with(m))
    };
    name.split_whitespace()
        .map(|word| word.trim_matches(is_punctuation))
        .filter(|word| !word.is_empty() && !is_shortcut(word))
        .collect()
}

/// Picks the numbers, file names and addresses. If one of these changes, the name means something
/// else.
fn literals<'a>(words: &'a [&'a str]) -> impl Iterator<Item = &'a &'a str> {
    words.iter().filter(|word| {
        let is_code = |c: char| c.is_ascii_punctuation() && !"-'".contains(c);
        word.contains(char::is_numeric)
            || word.contains(char::is_alphabetic) && word.contains(is_code)
    })
}

/// Joins the words without hyphens and apostrophes, so that "Sign in", "Sign-in" and "Signin"
/// agree.
fn letters<'a>(words: &'a [&'a str]) -> impl Iterator<Item = char> {
    words.iter().flat_map(|word| {
        let is_word = word.starts_with(char::is_alphabetic);
        word.chars()
            .filter(move |&c| !(is_word && "-'’".contains(c)))
    })
}

fn changes_meaning(word: &str) -> bool {
    static WORDS: LazyLock<HashSet<&str>> =
        LazyLock::new(|| MEANING_CHANGING_WORDS.split_whitespace().collect());
    WORDS.contains(word.replace('’', "'").as_str())
}

/// Whether two words differ by a plural s, or by one letter of a longer word: color and colour, but
/// not lock and block.
fn is_respelled(a: &str, b: &str) -> bool {
    let (short, long) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    let length = short.chars().count();
    let enough = if short.len() == long.len() { 7 } else { 5 };
    length >= 3 && long.strip_suffix('s') == Some(short)
        || (enough..40).contains(&length)
            && long.len() - short.len() <= 2
            && short.chars().take(3).eq(long.chars().take(3))
            && strsim::osa_distance(short, long) == 1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_rewording_is_similar() {
        for (old, new) in [
            ("save", "save changes"),
            ("sign in", "sign-in"),
            ("color", "colour"),
            ("preference", "preferences"),
            ("next", "next →"),
            ("save", "save (ctrl+s)"),
            ("your e-mail address", "email address"),
        ] {
            assert_eq!(compare(old, new, false), Signal::Similar, "{old} and {new}");
            assert!(
                !Fingerprint::of(old).rules_out(Fingerprint::of(new)),
                "{old}, {new}"
            );
        }
    }

    #[test]
    fn another_meaning_is_different() {
        for (old, new) in [
            ("close", "close all"),
            ("save", "don’t save"),
            ("save", "save as"),
            ("history", "clear history"),
            ("row 1", "row 2"),
            ("row", "row 2"),
            ("5", "-5"),
            ("+", "-"),
            ("zoom in", "zoom out"),
            ("lock", "unlock"),
            ("import", "export"),
            ("minimize", "maximize"),
            ("report.txt", "report.txt.bak"),
            ("保存", "不保存"),
        ] {
            assert_eq!(compare(old, new, false), Signal::Different, "{old}, {new}");
        }
        assert_eq!(compare("maria", "marian", true), Signal::Different);
    }
}
