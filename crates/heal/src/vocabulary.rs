//! Numbers for the names in two trees, and for each kind of element with each name.

use std::{
    cell::OnceCell,
    hash::{BuildHasher, Hash},
};

use deskhand_tree::text::normalize;
use foldhash::{HashMap, HashMapExt, quality::FixedState};

use crate::{
    Signal,
    links::{At, Link},
    names::{self, Sketch},
};

/// The number of a normalized name.
pub(crate) type Word = u32;
pub(crate) const NO_WORD: Word = 0;

/// A digest of a control type.
pub(crate) type Kind = u32;

/// The number of a kind with a caption.
pub(crate) type Key = u32;

pub(crate) fn hash(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

/// Zero for the empty text.
pub(crate) fn digest(text: &str) -> u64 {
    if text.is_empty() { 0 } else { hash(text) }
}

/// A name as an element has it, after its digest.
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
    sketches: OnceCell<Vec<OnceCell<Sketch>>>,
}

impl Vocabulary {
    /// Also gives the word for each of the spellings.
    pub fn of(spellings: &[Spelling]) -> (Self, Vec<Word>) {
        // The look-ups have loops of their own, where they wait for memory together.
        let mut numbers = HashMap::with_capacity(spellings.len() / 2);
        numbers.insert(digest(""), NO_WORD);
        let mut distinct = vec![""];
        let mut words = Vec::from_iter(spellings.iter().map(|&(digest, text)| {
            *numbers.entry(digest).or_insert_with(|| {
                distinct.push(text);
                distinct.len() as Word - 1
            })
        }));
        let mut vocabulary = Self::default();
        let digests = Vec::from_iter(distinct.into_iter().map(|text| vocabulary.add(text)));
        // Spellings with one normal form all go by the number of the first.
        numbers.clear();
        let firsts = digests.into_iter().zip(0..);
        let firsts = Vec::from_iter(firsts.map(|(it, word)| *numbers.entry(it).or_insert(word)));
        words
            .iter_mut()
            .for_each(|word| *word = firsts[*word as usize]);
        (vocabulary, words)
    }

    /// Gives the digest of the normal form.
    fn add(&mut self, spelling: &str) -> u64 {
        let text = normalize(spelling);
        self.texts += &text;
        self.ends.push(self.texts.len());
        self.lengths.push(text.len().try_into().unwrap_or(u8::MAX));
        self.has_letter.push(text.contains(char::is_alphabetic));
        digest(&text)
    }

    pub fn text(&self, word: Word) -> &str {
        let start = word.checked_sub(1).map(|before| self.ends[before as usize]);
        &self.texts[start.unwrap_or(0)..self.ends[word as usize]]
    }

    pub fn length(&self, word: Word) -> u8 {
        self.lengths[word as usize]
    }

    pub fn has_letter(&self, word: Word) -> bool {
        self.has_letter[word as usize]
    }

    pub fn compare(&self, old: Word, new: Word, is_data: bool) -> Signal {
        let sketches = (self.sketches).get_or_init(|| vec![OnceCell::new(); self.ends.len()]);
        let [before, after] = [old, new]
            .map(|word| *sketches[word as usize].get_or_init(|| Sketch::of(self.text(word))));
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
    first: [Link; 2],
    is_repeated: bool,
    is_named: bool,
}

/// Who shares a kind and a caption, across both trees.
pub(crate) struct Keys {
    namesakes: Vec<Namesakes>,
    /// A word is its own key for the first kind that has it. These are for further kinds.
    others: HashMap<(Kind, Word), Key>,
}

impl Keys {
    pub fn new(vocabulary: &Vocabulary) -> Self {
        Self {
            namesakes: vec![Namesakes::default(); vocabulary.ends.len()],
            others: HashMap::default(),
        }
    }

    pub fn add(&mut self, kind: Kind, caption: Word, side: usize, at: At) -> Key {
        let own = &self.namesakes[caption as usize];
        let key = if own.kind == kind || own.first == [Link::default(); 2] {
            caption
        } else {
            *self.others.entry((kind, caption)).or_insert_with(|| {
                self.namesakes.push(Namesakes::default());
                self.namesakes.len() as Key - 1
            })
        };
        let namesakes = &mut self.namesakes[key as usize];
        (namesakes.kind, namesakes.is_named) = (kind, caption != NO_WORD);
        namesakes.is_repeated |= namesakes.first[side].get().is_some();
        namesakes.first[side] = namesakes.first[side].or(Link::to(at));
        key
    }

    /// Neither tree has two with this key.
    pub fn is_sole(&self, key: Key) -> bool {
        !self.namesakes[key as usize].is_repeated
    }

    /// The old and the new element of each name that both trees have once.
    pub fn rare_pairs(&self) -> impl Iterator<Item = (At, At)> {
        let rare = (self.namesakes.iter()).filter(|it| it.is_named && !it.is_repeated);
        rare.filter_map(|it| it.first[0].get().zip(it.first[1].get()))
    }
}
