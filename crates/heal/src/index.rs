//! A tree laid out in reading order, with what each element can be recognised by.

use std::{
    cell::OnceCell,
    hash::{BuildHasher, Hash},
};

use deskhand_tree::{Rect, Role, text::normalize};
use foldhash::{HashMap, HashMapExt, quality::FixedState};

use crate::{
    Element, Signal,
    names::{self, Sketch},
};

/// An element's place in reading order.
pub(crate) type At = usize;

/// The number of a normalized name. Both trees share the numbers.
pub(crate) type Word = u32;
pub(crate) const NO_WORD: Word = 0;
const MANY_WORDS: Word = Word::MAX;

pub(crate) fn hash(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

pub(crate) struct Vocabulary<'a> {
    by_spelling: HashMap<&'a str, Word>,
    by_hash: HashMap<u64, Word>,
    texts: Vec<(String, OnceCell<Sketch>)>,
}

impl<'a> Vocabulary<'a> {
    fn with_capacity(names: usize) -> Self {
        let mut vocabulary = Self {
            by_spelling: HashMap::with_capacity(names),
            by_hash: HashMap::with_capacity(names),
            texts: Vec::with_capacity(names),
        };
        vocabulary.by_hash.insert(hash(""), NO_WORD);
        vocabulary.texts.push(Default::default());
        vocabulary
    }

    fn word(&mut self, spelling: &'a str) -> Word {
        if spelling.is_empty() {
            return NO_WORD;
        }
        *self.by_spelling.entry(spelling).or_insert_with(|| {
            let text = normalize(spelling);
            *self.by_hash.entry(hash(text.as_str())).or_insert_with(|| {
                self.texts.push((text, OnceCell::new()));
                (self.texts.len() - 1) as Word
            })
        })
    }

    pub fn text(&self, word: Word) -> &str {
        &self.texts[word as usize].0
    }

    pub fn compare(&self, old: Word, new: Word, is_data: bool) -> Signal {
        let [before, after] = [old, new].map(|word| {
            let (text, sketch) = &self.texts[word as usize];
            *sketch.get_or_init(|| Sketch::of(text))
        });
        if before.rules_out(after) {
            return Signal::Different;
        }
        names::compare(self.text(old), self.text(new), is_data)
    }
}

/// Kinds of element that a redesign may turn into one another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Family {
    Pressable,
    Field,
    Item,
    Content,
    Container,
}

impl Family {
    fn of(role: Role) -> Self {
        use Role::*;
        match role {
            TextBox | SearchBox | SpinButton | ComboBox | Slider | Terminal => Self::Field,
            Text | Heading | Paragraph | Image | Separator | ProgressBar => Self::Content,
            _ if role.is_item() => Self::Item,
            _ if role.is_control() || role == ColumnHeader => Self::Pressable,
            _ => Self::Container,
        }
    }

    pub fn is_control(self) -> bool {
        matches!(self, Self::Pressable | Self::Field)
    }
}

pub(crate) struct Entry<'a> {
    pub element: &'a Element,
    pub parent: Option<At>,
    pub previous: Option<At>,
    /// One past the last descendant.
    pub end: At,
    /// Which child of its parent it is.
    pub index: usize,
    pub kind: u64,
    pub family: Family,
    /// Its name, else its declared label, else the text on it.
    pub caption: Word,
    /// Its kind and caption, numbered across both trees.
    pub key: usize,
    /// It has a caption, and neither tree has two of its kind with that caption.
    pub is_rare: bool,
    /// Neither tree has another of its kind with its caption, or with none if it has none.
    pub is_sole: bool,
    pub has_unique_id: bool,
    /// A digest of all the captions in it, which wrappers do not alter. Zero for none.
    pub words: u64,
    /// A digest of the kinds and nesting in it.
    pub shape: u64,
    has_control: bool,
    /// The first element in it that has a caption.
    first_named: Option<At>,
    /// The caption of everything in it, where they all have the same.
    only_word: Word,
    /// The first rare element in it that is more than a number: what a row or card is about.
    pub lead: Option<At>,
    /// The static text beside it.
    pub label: Option<At>,
    /// The nearest rare element outside it, by which look-alikes are told apart.
    pub landmark: Option<At>,
}

impl Entry<'_> {
    pub fn is_named(&self) -> bool {
        self.caption != NO_WORD
    }

    /// A window or a page: what is inside counts only if this is still the same one.
    pub fn is_scope(&self) -> bool {
        let role = self.element.role;
        role.is_window()
            || role == Role::Document
            || self.parent.is_none() && role != Role::Application
    }

    pub fn says_only(&self, word: Word) -> bool {
        word != NO_WORD && self.only_word == word
    }
}

pub(crate) struct Index<'a>(Vec<Entry<'a>>);

impl<'a> std::ops::Deref for Index<'a> {
    type Target = [Entry<'a>];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<'a> Index<'a> {
    /// Indexes two trees together, since rarity is judged across both.
    pub fn both(old: &'a Element, new: &'a Element) -> ([Self; 2], Vocabulary<'a>, usize) {
        let size = old.walk().count();
        let mut vocabulary = Vocabulary::with_capacity(size);
        let mut trees = [old, new].map(|root| {
            let mut index = Self(Vec::with_capacity(size + size / 8));
            index.push(root, None, None, &mut vocabulary);
            index
        });
        let mut keys = HashMap::with_capacity(vocabulary.texts.len());
        let mut counts: Vec<[u32; 2]> = Vec::new();
        for (side, tree) in trees.iter_mut().enumerate() {
            for entry in &mut tree.0 {
                entry.key = *keys.entry((entry.kind, entry.caption)).or_insert_with(|| {
                    counts.push([0; 2]);
                    counts.len() - 1
                });
                counts[entry.key][side] += 1;
            }
        }
        let mut ids: HashMap<&str, [u32; 2]> = HashMap::default();
        for (side, tree) in trees.iter().enumerate() {
            for entry in tree.iter().filter(|entry| !entry.element.id.is_empty()) {
                ids.entry(&entry.element.id).or_default()[side] += 1;
            }
        }
        for tree in &mut trees {
            for entry in &mut tree.0 {
                let id = entry.element.id.as_str();
                entry.has_unique_id = !id.is_empty() && ids[id] == [1, 1];
                entry.is_sole = counts[entry.key].iter().all(|&n| n <= 1);
                entry.is_rare = entry.is_named() && entry.is_sole;
            }
            tree.find_leads(&vocabulary);
            tree.find_cues();
        }
        (trees, vocabulary, counts.len())
    }

    fn push(
        &mut self,
        element: &'a Element,
        parent: Option<At>,
        previous: Option<At>,
        vocabulary: &mut Vocabulary<'a>,
    ) -> At {
        let at = self.0.len();
        let family = Family::of(element.role);
        let kind = hash(&*element.control_type);
        let caption = match vocabulary.word(&element.name) {
            NO_WORD => vocabulary.word(&element.label),
            name => name,
        };
        self.0.push(Entry {
            element,
            parent,
            previous,
            end: at + 1,
            index: previous.map_or(0, |previous| self[previous].index + 1),
            kind,
            family,
            caption,
            key: 0,
            is_rare: false,
            is_sole: false,
            has_unique_id: false,
            words: u64::from(caption),
            shape: kind,
            has_control: family.is_control(),
            first_named: (caption != NO_WORD).then_some(at),
            only_word: caption,
            lead: None,
            label: None,
            landmark: None,
        });
        let mut previous = None;
        for child in &element.children {
            let child = self.push(child, Some(at), previous, vocabulary);
            previous = Some(child);
            let (before, after) = self.0.split_at_mut(child);
            before[at].absorb(&after[0]);
        }
        if family == Family::Pressable
            && let Some(text) = self[at].first_named
        {
            self.0[at].caption = self[text].caption;
            self.0[at].first_named = Some(at);
        }
        at
    }

    pub fn children(&self, at: At) -> impl Iterator<Item = At> {
        let first = Some(at + 1).filter(|&first| first < self[at].end);
        std::iter::successors(first, |&child| self.next(child))
    }

    pub fn next(&self, at: At) -> Option<At> {
        Some(self[at].end).filter(|&next| self[at].parent.is_some_and(|p| next < self[p].end))
    }

    pub fn ancestors(&self, at: At) -> impl Iterator<Item = At> {
        std::iter::successors(self[at].parent, |&at| self[at].parent)
    }

    pub fn contains(&self, outer: At, inner: At) -> bool {
        (outer..self[outer].end).contains(&inner)
    }

    fn find_leads(&mut self, vocabulary: &Vocabulary) {
        for at in (0..self.len()).rev() {
            let entry = &mut self.0[at];
            if entry.is_rare && vocabulary.text(entry.caption).contains(char::is_alphabetic) {
                entry.lead = Some(at);
            }
            if let (Some(lead), Some(parent)) = (entry.lead, entry.parent) {
                self.0[parent].lead = Some(lead);
            }
        }
    }

    fn find_cues(&mut self) {
        let mut children = Vec::new();
        for parent in 0..self.len() {
            children.clear();
            children.extend(self.children(parent));
            if self.labels_follow(&children) {
                children.reverse();
            }
            let outer = &self[parent];
            let is_wrapper = outer.family == Family::Container && !outer.is_named();
            let mut label = outer.label.filter(|_| is_wrapper && children.len() <= 2);
            let own = Some(parent).filter(|_| outer.is_rare && !outer.is_scope());
            let mut landmark = own.or(outer.landmark);
            for &child in &children {
                let text = self.as_text(child);
                let entry = &mut self.0[child];
                (entry.label, entry.landmark) = (label, landmark);
                landmark = entry.lead.or(landmark);
                if entry.has_control || entry.first_named.is_some() {
                    label = text;
                }
            }
        }
    }

    /// The first text of an element that holds nothing but text.
    fn as_text(&self, at: At) -> Option<At> {
        let entry = &self[at];
        let is_text = |&text: &At| self[text].family == Family::Content;
        entry
            .first_named
            .filter(is_text)
            .filter(|_| !entry.has_control)
    }

    /// Whether these siblings have each label after its control, as a list of check boxes has.
    fn labels_follow(&self, siblings: &[At]) -> bool {
        let is_text = |at: At| self.as_text(at).is_some();
        let level = |a: Rect, b: Rect| a.y < b.bottom() && b.y < a.bottom();
        let mut votes = 0;
        for pair in siblings.windows(2) {
            let (first, second) = (&self[pair[0]], &self[pair[1]]);
            let bounds = first.element.bounds.zip(second.element.bounds);
            if bounds.is_some_and(|(a, b)| level(a, b)) {
                votes += i32::from(first.has_control && is_text(pair[1]));
                votes -= i32::from(second.has_control && is_text(pair[0]));
            }
        }
        match siblings {
            [first, .., last] if votes == 0 => self[*first].has_control && is_text(*last),
            _ => votes > 0,
        }
    }
}

impl Entry<'_> {
    fn absorb(&mut self, child: &Entry) {
        self.end = child.end;
        self.shape = hash((self.shape, child.shape));
        // What is inside a field is its contents, which say nothing of which field it is.
        if self.family == Family::Field {
            return;
        }
        self.has_control |= child.has_control;
        self.first_named = self.first_named.or(child.first_named);
        self.words = match (self.words, child.words) {
            (0, words) | (words, 0) => words,
            both => hash(both),
        };
        self.only_word = match (self.only_word, child.only_word) {
            (NO_WORD, word) | (word, NO_WORD) => word,
            (own, other) if own == other => own,
            _ => MANY_WORDS,
        };
    }
}
