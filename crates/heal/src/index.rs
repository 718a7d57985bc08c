//! A tree laid out in reading order, with what each element can be recognised by.
//!
//! What is kept of an element lies in three lists, so that a pass over a large
//! tree loads only the part that it needs.

use std::ops;

use deskhand_tree::{Rect, Role};
use foldhash::HashMap;

use crate::{
    Element,
    links::{At, Link, Links},
    vocabulary::{Key, Keys, Kind, NO_WORD, Spelling, Vocabulary, Word, digest, hash},
};

const MANY_WORDS: Word = Word::MAX;

/// Kinds of element that a redesign may turn into one another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Family {
    Pressable,
    Field,
    Item,
    Content,
    #[default]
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

/// What an element is and says.
#[derive(Default)]
pub(crate) struct Entry {
    pub role: Role,
    pub kind: Kind,
    pub family: Family,
    /// Its name, else its declared label, else the text on it.
    pub caption: Word,
    pub key: Key,
    /// It has a caption, and neither tree has two of its kind with that caption.
    pub is_rare: bool,
    /// Neither tree has another of its kind with its caption, or with none if it has none.
    pub is_sole: bool,
    /// Each tree has its id once. Ids with digits do not count: they are often a position or a
    /// counter, and pass to whatever comes next.
    pub has_own_id: bool,
    /// A window or a page: what is inside counts only if this is still the same one.
    pub is_scope: bool,
    pub is_title_bar: bool,
    /// A digest of all the captions in it, which wrappers do not alter. Zero for none.
    pub words: u64,
    has_control: bool,
    /// The first element in it that has a caption.
    first_named: Link,
    /// The caption of everything in it, where they all have the same.
    only_word: Word,
    lead: Link,
    label: Link,
    landmark: Link,
}

/// What is compared only once two elements are candidates. Texts are digests, and zero for none.
pub(crate) struct Details {
    /// Its name as it is spelled.
    pub name: u32,
    pub id: u64,
    pub class: u32,
    /// A digest of the kinds and nesting in it.
    pub shape: u32,
    pub bounds: Option<Rect>,
}

impl Entry {
    pub fn is_named(&self) -> bool {
        self.caption != NO_WORD
    }

    pub fn says_only(&self, word: Word) -> bool {
        word != NO_WORD && self.only_word == word
    }

    /// The first rare element in it that is more than a number: what a row or card is about.
    pub fn lead(&self) -> Option<At> {
        self.lead.get()
    }

    /// The static text beside it.
    pub fn label(&self) -> Option<At> {
        self.label.get()
    }

    /// The nearest rare element outside it, by which look-alikes are told apart.
    pub fn landmark(&self) -> Option<At> {
        self.landmark.get()
    }

    fn absorb(&mut self, child: &Entry) {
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

/// Gives an element's entry by its place, and has the methods of its [`Links`].
pub(crate) struct Index {
    pub links: Links,
    entries: Vec<Entry>,
    pub details: Vec<Details>,
}

impl ops::Deref for Index {
    type Target = Links;

    fn deref(&self) -> &Links {
        &self.links
    }
}

impl ops::Index<At> for Index {
    type Output = Entry;

    fn index(&self, at: At) -> &Entry {
        &self.entries[at]
    }
}

/// How often each tree has an id, by its digest.
type Ids = HashMap<u64, [u32; 2]>;

impl Index {
    /// Indexes two trees together, since rarity is judged across both.
    pub fn both(old: &Element, new: &Element) -> ([Self; 2], Vocabulary, Keys) {
        let room = old.walk().count() * 9 / 8;
        let mut spellings = Vec::with_capacity(2 * room);
        let mut trees = [old, new].map(|root| {
            let mut tree = Self {
                links: Links::with_capacity(room),
                entries: Vec::with_capacity(room),
                details: Vec::with_capacity(room),
            };
            tree.lay_out(root, None, None, &mut spellings);
            tree
        });
        let (vocabulary, words) = Vocabulary::of(&spellings);
        drop(spellings);
        let words = <[_; 2]>::from(words.split_at(trees[0].len()));
        let (mut keys, mut ids) = (Keys::new(&vocabulary), Ids::default());
        for (side, tree) in trees.iter_mut().enumerate() {
            tree.sum_up(words[side]);
            for (at, entry) in tree.entries.iter_mut().enumerate() {
                entry.key = keys.add(entry.kind, entry.caption, side, at);
                if entry.has_own_id {
                    ids.entry(tree.details[at].id).or_default()[side] += 1;
                }
            }
        }
        for tree in trees.iter_mut().rev() {
            tree.find_rare(&vocabulary, &keys, &ids);
            tree.find_cues();
        }
        (trees, vocabulary, keys)
    }

    /// Adds an element and all below it, still without captions.
    fn lay_out<'a>(
        &mut self,
        element: &'a Element,
        parent: Option<At>,
        previous: Option<At>,
        spellings: &mut Vec<Spelling<'a>>,
    ) -> At {
        let at = self.links.open(parent, previous);
        let (role, kind) = (element.role, hash(&*element.control_type) as Kind);
        let family = Family::of(role);
        let name = digest(&element.name);
        spellings.push(match element.name.trim_start() {
            "" => (digest(&element.label), &element.label),
            _ => (name, &element.name),
        });
        self.entries.push(Entry {
            role,
            kind,
            family,
            has_own_id: !element.id.is_empty() && !element.id.contains(char::is_numeric),
            is_scope: role.is_window()
                || role == Role::Document
                || parent.is_none() && role != Role::Application,
            is_title_bar: element.control_type == "TitleBar",
            has_control: family.is_control(),
            ..Entry::default()
        });
        self.details.push(Details {
            name: name as u32,
            id: digest(&element.id),
            class: digest(&element.class) as u32,
            shape: kind,
            bounds: element.bounds,
        });
        let mut previous = None;
        for child in &element.children {
            let child = self.lay_out(child, Some(at), previous, spellings);
            self.details[at].shape =
                hash((self.details[at].shape, self.details[child].shape)) as u32;
            previous = Some(child);
        }
        self.links.close(at);
        at
    }

    /// Tells each element its own word, and what is in it.
    fn sum_up(&mut self, words: &[Word]) {
        let links = &self.links;
        for (at, &word) in words.iter().enumerate().rev() {
            let entry = &mut self.entries[at];
            (entry.caption, entry.only_word, entry.words) = (word, word, word.into());
            entry.first_named = entry.is_named().then_some(at).into();
            for child in links.children(at) {
                let (before, after) = self.entries.split_at_mut(child);
                before[at].absorb(&after[0]);
            }
            if self.entries[at].family == Family::Pressable
                && let Some(text) = self.entries[at].first_named.get()
            {
                self.entries[at].caption = self.entries[text].caption;
                self.entries[at].first_named = Link::to(at);
            }
        }
    }

    /// Marks what both trees have at most once, and gives each element its lead.
    fn find_rare(&mut self, vocabulary: &Vocabulary, keys: &Keys, ids: &Ids) {
        for at in (0..self.len()).rev() {
            let entry = &mut self.entries[at];
            entry.has_own_id = entry.has_own_id && ids[&self.details[at].id] == [1, 1];
            entry.is_sole = keys.is_sole(entry.key);
            entry.is_rare = entry.is_named() && entry.is_sole;
            if entry.is_rare && vocabulary.has_letter(entry.caption) {
                entry.lead = Link::to(at);
            }
            if let (Some(lead), Some(parent)) = (entry.lead(), self.links.parent(at)) {
                self.entries[parent].lead = Link::to(lead);
            }
        }
    }

    fn find_cues(&mut self) {
        let mut children = Vec::new();
        for parent in 0..self.len() {
            if self.size(parent) == 1 {
                continue;
            }
            children.clear();
            children.extend(self.children(parent));
            if self.labels_follow(&children) {
                children.reverse();
            }
            let outer = &self[parent];
            let is_wrapper = outer.family == Family::Container && !outer.is_named();
            let mut label = outer.label().filter(|_| is_wrapper && children.len() <= 2);
            let own = Some(parent).filter(|_| outer.is_rare && !outer.is_scope);
            let mut landmark = Link::from(own).or(outer.landmark);
            for &child in &children {
                let text = self.as_text(child);
                let entry = &mut self.entries[child];
                (entry.label, entry.landmark) = (label.into(), landmark);
                landmark = entry.lead.or(landmark);
                if entry.has_control || entry.first_named.get().is_some() {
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
            .get()
            .filter(is_text)
            .filter(|_| !entry.has_control)
    }

    /// Whether these siblings have each label after its control, as a list of check boxes has.
    fn labels_follow(&self, siblings: &[At]) -> bool {
        let is_text = |at: At| self.as_text(at).is_some();
        let level = |(a, b): (Rect, Rect)| a.y < b.bottom() && b.y < a.bottom();
        let mut votes = 0;
        for pair in siblings.windows(2) {
            let (first, second) = (&self[pair[0]], &self[pair[1]]);
            let vote = i32::from(first.has_control && is_text(pair[1]))
                - i32::from(second.has_control && is_text(pair[0]));
            let bounds = |at: At| self.details[at].bounds;
            if vote != 0 && bounds(pair[0]).zip(bounds(pair[1])).is_some_and(level) {
                votes += vote;
            }
        }
        match siblings {
            [first, .., last] if votes == 0 => self[*first].has_control && is_text(*last),
            _ => votes > 0,
        }
    }
}
