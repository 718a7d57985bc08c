//! Interns the names in two trees, and each combination of kind and name, as small numbers.

use std::{
    cell::OnceCell,
    hash::{BuildHasher, Hash},
};

use deskhand_tree::text::normalize;
use foldhash::{HashMap, HashMapExt, quality::FixedState};

use crate::{
    Signal,
    links::{ElementIndex, PackedIndex},
    names::{self, Fingerprint},
};

/// An interned, normalized name.
pub(crate) type NameId = u32;
pub(crate) const NO_NAME: NameId = 0;

/// A hash of a control type.
pub(crate) type Kind = u32;

/// An interned pair of a kind and a caption.
pub(crate) type Key = u32;

pub(crate) fn hash(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

/// Hashes a text. The empty text gives zero.
pub(crate) fn hash_text(text: &str) -> u64 {
    if text.is_empty() { 0 } else { hash(text) }
}

/// A name before normalisation, with its hash.
pub(crate) type Spelling<'a> = (u64, &'a str);

/// The normalized names of both trees.
#[derive(Default)]
pub(crate) struct Vocabulary {
    /// All of them, end to end.
    texts: String,
    ends: Vec<usize>,
    /// In bytes, up to 255.
    lengths: Vec<u8>,
    has_letter: Vec<bool>,
    fingerprints: OnceCell<Vec<OnceCell<Fingerprint>>>,
}

impl Vocabulary {
    /// Interns the names, and also returns the number of each spelling.
    pub fn of(spellings: &[Spelling]) -> (Self, Vec<NameId>) {
        // The hash look-ups run in tight loops of their own, so that their cache misses overlap.
        let mut numbers = HashMap::with_capacity(spellings.len() / 2);
        numbers.insert(hash_text(""), NO_NAME);
        let mut distinct = vec![""];
        let mut words = Vec::from_iter(spellings.iter().map(|&(hash, text)| {
            *numbers.entry(hash).or_insert_with(|| {
                distinct.push(text);
                distinct.len() as NameId - 1
            })
        }));
        let mut vocabulary = Self::default();
        let hashes = Vec::from_iter(distinct.into_iter().map(|text| vocabulary.add(text)));
        // Spellings with one normal form all go by the number of the first.
        numbers.clear();
        let firsts = hashes.into_iter().zip(0..);
        let firsts = Vec::from_iter(firsts.map(|(it, word)| *numbers.entry(it).or_insert(word)));
        words
            .iter_mut()
            .for_each(|word| *word = firsts[*word as usize]);
        (vocabulary, words)
    }

    /// Stores the normalized name, and returns its hash.
    fn add(&mut self, spelling: &str) -> u64 {
        let text = normalize(spelling);
        self.texts += &text;
        self.ends.push(self.texts.len());
        self.lengths.push(text.len().try_into().unwrap_or(u8::MAX));
        self.has_letter.push(text.contains(char::is_alphabetic));
        hash_text(&text)
    }

    pub fn text(&self, word: NameId) -> &str {
        let start = word.checked_sub(1).map(|before| self.ends[before as usize]);
        &self.texts[start.unwrap_or(0)..self.ends[word as usize]]
    }

    pub fn length(&self, word: NameId) -> u8 {
        self.lengths[word as usize]
    }

    pub fn has_letter(&self, word: NameId) -> bool {
        self.has_letter[word as usize]
    }

    pub fn compare(&self, old: NameId, new: NameId, is_data: bool) -> Signal {
        let fingerprints =
            (self.fingerprints).get_or_init(|| vec![OnceCell::new(); self.ends.len()]);
        let [before, after] = [old, new].map(|word| {
            *fingerprints[word as usize].get_or_init(|| Fingerprint::of(self.text(word)))
        });
        if before.rules_out(after) {
            return Signal::Different;
        }
        names::compare(self.text(old), self.text(new), is_data)
    }
}

/// The elements of one kind and caption.
#[derive(Clone, Default)]
struct Namesakes {
    kind: Kind,
    /// The first in each tree.
    first: [PackedIndex; 2],
    is_repeated: bool,
    is_named: bool,
}

/// Tracks which elements of both trees share a kind and a caption.
pub(crate) struct Keys {
    namesakes: Vec<Namesakes>,
    /// The keys of captions that occur with several kinds. For the first kind, the caption's number
    /// is the key.
    others: HashMap<(Kind, NameId), Key>,
}

impl Keys {
    pub fn new(vocabulary: &Vocabulary) -> Self {
        Self {
            namesakes: vec![Namesakes::default(); vocabulary.ends.len()],
            others: HashMap::default(),
        }
    }

    pub fn add(&mut self, kind: Kind, caption: NameId, side: usize, at: ElementIndex) -> Key {
        let own = &self.namesakes[caption as usize];
        let key = if own.kind == kind || own.first == [PackedIndex::default(); 2] {
            caption
        } else {
            *self.others.entry((kind, caption)).or_insert_with(|| {
                self.namesakes.push(Namesakes::default());
                self.namesakes.len() as Key - 1
            })
        };
        let namesakes = &mut self.namesakes[key as usize];
        (namesakes.kind, namesakes.is_named) = (kind, caption != NO_NAME);
        namesakes.is_repeated |= namesakes.first[side].get().is_some();
        namesakes.first[side] = namesakes.first[side].or(PackedIndex::to(at));
        key
    }

    /// Neither tree has two with this key.
    pub fn is_sole(&self, key: Key) -> bool {
        !self.namesakes[key as usize].is_repeated
    }

    /// The old and the new element of each name that both trees have once.
    pub fn unique_pairs(&self) -> impl Iterator<Item = (ElementIndex, ElementIndex)> {
        let unique = (self.namesakes.iter()).filter(|it| it.is_named && !it.is_repeated);
        unique.filter_map(|it| it.first[0].get().zip(it.first[1].get()))
    }
}
