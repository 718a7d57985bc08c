//! Digests by which a text is recognised without being stored.
//!
//! The salt lies beside a digest, so anyone can try candidates against it. A text is therefore
//! reduced to two small remainders first, one for its words and one for its numbers, which a great
//! many other texts share. That step has no salt, so many digests of one text tell no more than one.
//!
//! Stored flows depend on every detail here, and on `normalize`.

use std::fmt;

use deskhand_tree::text::normalize;
use sha2::{Digest as _, Sha256};

/// A text is read as a number in this base. The base is 10 modulo 31, so the coarse remainder of a
/// run of digits is its decimal value modulo 31, and consecutive numbers get different ones.
const BASE: u64 = 1_000_008;
/// The matcher gives no more weight to a longer text.
const MAX_LENGTH: usize = 24;
/// A remainder would give away most of a number that has no more digits than this.
const FEW_DIGITS: usize = 3;

/// How much a digest reveals about its text.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Grade {
    /// Enough to recognise a screen.
    Coarse,
    /// Enough to tell a record from any other.
    Fine,
}

impl Grade {
    /// Returns the divisors for words and for numbers. The fine ones are multiples of the coarse
    /// ones, so a coarse digest reveals nothing that the fine one does not.
    fn divisors(self) -> [u64; 2] {
        match self {
            Self::Coarse => [65_521, 31],
            Self::Fine => [65_521 * 251, 31 * 2111],
        }
    }
}

/// The little that a digest keeps of a text. A number is a run of digits, with any Latin letters
/// among them.
#[derive(Clone, Copy)]
pub(crate) struct Remainders {
    /// The same for texts that differ only in their numbers, where those are equally long.
    pub words: u64,
    numbers: u64,
    digits: usize,
    length: usize,
    has_letter: bool,
}

impl Remainders {
    pub fn of(normalized: &str) -> Self {
        let [for_words, for_numbers] = Grade::Fine.divisors();
        let is_part = |c: &char| c.is_ascii_alphabetic() || c.is_numeric();
        let characters = Vec::from_iter(normalized.chars());
        let (mut words, mut numbers, mut digits) = (0, 0, 0);
        for run in characters.chunk_by(|a, b| is_part(a) == is_part(b)) {
            let is_number = run.iter().any(|c| c.is_numeric());
            for &c in run {
                if is_number {
                    numbers = (numbers * BASE + u64::from(c)) % for_numbers;
                    digits += 1;
                }
                words = (words * BASE + u64::from(if is_number { '0' } else { c })) % for_words;
            }
        }
        Self {
            words,
            numbers,
            digits,
            length: normalized.len().min(MAX_LENGTH),
            has_letter: normalized.contains(char::is_alphabetic),
        }
    }

    pub fn digest(self, salt: &str, grade: Grade) -> Digest {
        let [for_words, for_numbers] = grade.divisors();
        let is_left_out = grade == Grade::Coarse && !self.has_letter && self.digits <= FEW_DIGITS;
        let numbers = if is_left_out { 0 } else { self.numbers };
        let words = self.words % for_words;
        let input = format!("{salt} {for_words} {words} {}", numbers % for_numbers);
        let hash = Sha256::digest(input);
        Digest {
            hash: u32::from_be_bytes([hash[0], hash[1], hash[2], hash[3]]),
            length: self.length,
            has_letter: self.has_letter,
        }
    }
}

/// Written as `‹3fa9c1d2:12›`, or with `#` for the colon if the text has no letter.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Digest {
    hash: u32,
    /// In bytes, up to [`MAX_LENGTH`].
    pub length: usize,
    pub has_letter: bool,
}

impl Digest {
    /// Splits a stored text that ends in a digest into the words before it, and the digest.
    pub fn split(stored: &str) -> Option<(&str, Self)> {
        let (shown, digest) = stored.strip_suffix('›')?.rsplit_once('‹')?;
        let (hash, length) = digest.split_once([':', '#'])?;
        let digest = Self {
            hash: u32::from_str_radix(hash, 16).ok()?,
            length: length.parse().ok().filter(|&it| it <= MAX_LENGTH)?,
            has_letter: digest.contains(':'),
        };
        Some((shown.trim_end(), digest))
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mark = if self.has_letter { ':' } else { '#' };
        write!(f, "‹{:08x}{mark}{}›", self.hash, self.length)
    }
}

/// Returns the coarse digest of a single text, such as a message.
pub fn digest_of(text: &str, salt: &str) -> String {
    let digest = Remainders::of(&normalize(text)).digest(salt, Grade::Coarse);
    digest.to_string()
}

/// Returns the fine digest of a single text, such as the name of a record.
pub fn fine_digest_of(text: &str, salt: &str) -> String {
    let digest = Remainders::of(&normalize(text)).digest(salt, Grade::Fine);
    digest.to_string()
}

/// Whether this is what [`digest_of`] gives for some text.
pub fn is_digest(text: &str) -> bool {
    Digest::split(text).is_some_and(|(_, digest)| digest.to_string() == text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_digest_stays_what_stored_flows_hold() {
        assert_eq!(digest_of("Order _1002 saved…", "salt"), "‹d186abed:16›");
        let fine = Remainders::of("1002").digest("salt", Grade::Fine);
        assert_eq!(fine.to_string(), "‹6c5091cb#4›");
        assert_ne!(digest_of("Saved", "salt"), digest_of("Saved", "pepper"));
    }
}
