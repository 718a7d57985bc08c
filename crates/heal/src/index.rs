//! Flattens a tree into reading order, and works out what each element can be recognised by.
//!
//! An element's data is split over three lists, so that a pass over a large tree loads only the
//! part that it needs.

use std::ops;

use deskhand_tree::{Rect, Role};
use foldhash::HashMap;

use crate::{
    Element,
    links::{ElementIndex, Links, PackedIndex},
    vocabulary::{Key, Keys, Kind, NO_NAME, NameId, Spelling, Vocabulary, hash, hash_text},
};

const MANY_NAMES: NameId = NameId::MAX;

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

/// An element's kind and text, and its relations to the text around it.
#[derive(Default)]
pub(crate) struct Entry {
    pub role: Role,
    pub kind: Kind,
    pub family: Family,
    /// Its name; without one, its label; for a button or link, the first text inside it.
    pub caption: NameId,
    pub key: Key,
    /// It has a caption, and neither tree has two of its kind with that caption.
    pub is_unique: bool,
    /// Neither tree has another element with the same kind and caption, where an empty caption
    /// counts as one.
    pub is_sole: bool,
    /// Its id occurs exactly once in each tree. Ids with digits do not count: they are often a
    /// position or a counter, which another element may take over.
    pub has_own_id: bool,
    /// It is a window or a page. Elements inside it count as found only if it is found too.
    pub is_scope: bool,
    pub is_title_bar: bool,
    /// A hash of all the captions inside it, which wrappers do not alter. Zero if there are none.
    pub words: u64,
    has_control: bool,
    /// The first element in it that has a caption.
    first_named: PackedIndex,
    /// The one caption that all named elements inside it share, or `MANY_NAMES`.
    only_caption: NameId,
    key_text: PackedIndex,
    label: PackedIndex,
    landmark: PackedIndex,
}

/// The properties that are compared only for candidate pairs. Texts are hashed, and 0 if empty.
pub(crate) struct Details {
    /// Its name before normalisation.
    pub name: u32,
    pub id: u64,
    pub class: u32,
    /// A hash of the kinds and nesting of its descendants.
    pub shape: u32,
    pub bounds: Option<Rect>,
}

impl Entry {
    pub fn is_named(&self) -> bool {
        self.caption != NO_NAME
    }

    /// Whether this caption is the only text in it.
    pub fn has_only_text(&self, word: NameId) -> bool {
        word != NO_NAME && self.only_caption == word
    }

    /// Returns the first unique element inside it whose caption has a letter. That text says what a
    /// row or card is about.
    pub fn key_text(&self) -> Option<ElementIndex> {
        self.key_text.get()
    }

    /// The static text beside it.
    pub fn label(&self) -> Option<ElementIndex> {
        self.label.get()
    }

    /// Returns the nearest unique element outside it, which tells it from its look-alikes.
    pub fn landmark(&self) -> Option<ElementIndex> {
        self.landmark.get()
    }

    /// Adds a child's text and controls to its parent's summary.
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
        self.only_caption = match (self.only_caption, child.only_caption) {
            (NO_NAME, word) | (word, NO_NAME) => word,
            (own, other) if own == other => own,
            _ => MANY_NAMES,
        };
    }
}

/// A flattened tree. Indexing it gives an [`Entry`], and it dereferences to its [`Links`].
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

impl ops::Index<ElementIndex> for Index {
    type Output = Entry;

    fn index(&self, at: ElementIndex) -> &Entry {
        &self.entries[at]
    }
}

/// How often each id occurs in the old and the new tree, by its hash.
type Ids = HashMap<u64, [u32; 2]>;

impl Index {
    /// Indexes two trees together, since a name is unique only if it is so in both.
    pub fn both(old: &Element, new: &Element) -> ([Self; 2], Vocabulary, Keys) {
        let room = old.walk().count() * 9 / 8;
        let mut spellings = Vec::with_capacity(2 * room);
        let mut trees = [old, new].map(|root| {
            let mut tree = Self {
                links: Links::with_capacity(room),
                entries: Vec::with_capacity(room),
                details: Vec::with_capacity(room),
            };
            tree.flatten(root, None, None, &mut spellings);
            tree
        });
        let (vocabulary, words) = Vocabulary::of(&spellings);
        drop(spellings);
        let words = <[_; 2]>::from(words.split_at(trees[0].len()));
        let (mut keys, mut ids) = (Keys::new(&vocabulary), Ids::default());
        for (side, tree) in trees.iter_mut().enumerate() {
            tree.summarise(words[side]);
            for (at, entry) in tree.entries.iter_mut().enumerate() {
                entry.key = keys.add(entry.kind, entry.caption, side, at);
                if entry.has_own_id {
                    ids.entry(tree.details[at].id).or_default()[side] += 1;
                }
            }
        }
        for tree in trees.iter_mut().rev() {
            tree.mark_unique(&vocabulary, &keys, &ids);
            tree.find_cues();
        }
        (trees, vocabulary, keys)
    }

    /// Adds an element and all below it, still without captions.
    fn flatten<'a>(
        &mut self,
        element: &'a Element,
        parent: Option<ElementIndex>,
        previous: Option<ElementIndex>,
        spellings: &mut Vec<Spelling<'a>>,
    ) -> ElementIndex {
        let at = self.links.open(parent, previous);
        let (role, kind) = (element.role, hash(&*element.control_type) as Kind);
        let family = Family::of(role);
        let name = hash_text(&element.name);
        spellings.push(match element.name.trim_start() {
            "" => (hash_text(&element.label), &element.label),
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
            id: hash_text(&element.id),
            class: hash_text(&element.class) as u32,
            shape: kind,
            bounds: element.bounds,
        });
        let mut previous = None;
        for child in &element.children {
            let child = self.flatten(child, Some(at), previous, spellings);
            self.details[at].shape =
                hash((self.details[at].shape, self.details[child].shape)) as u32;
            previous = Some(child);
        }
        self.links.close(at);
        at
    }

    /// Gives each element its caption, and a summary of its descendants.
    fn summarise(&mut self, words: &[NameId]) {
        let links = &self.links;
        for (at, &word) in words.iter().enumerate().rev() {
            let entry = &mut self.entries[at];
            (entry.caption, entry.only_caption, entry.words) = (word, word, word.into());
            entry.first_named = entry.is_named().then_some(at).into();
            for child in links.children(at) {
                let (before, after) = self.entries.split_at_mut(child);
                before[at].absorb(&after[0]);
            }
            if self.entries[at].family == Family::Pressable
                && let Some(text) = self.entries[at].first_named.get()
            {
                self.entries[at].caption = self.entries[text].caption;
                self.entries[at].first_named = PackedIndex::to(at);
            }
        }
    }

    /// Marks the elements and ids that are unique, and finds each element's identifying text.
    fn mark_unique(&mut self, vocabulary: &Vocabulary, keys: &Keys, ids: &Ids) {
        for at in (0..self.len()).rev() {
            let entry = &mut self.entries[at];
            entry.has_own_id = entry.has_own_id && ids[&self.details[at].id] == [1, 1];
            entry.is_sole = keys.is_sole(entry.key);
            entry.is_unique = entry.is_named() && entry.is_sole;
            if entry.is_unique && vocabulary.has_letter(entry.caption) {
                entry.key_text = PackedIndex::to(at);
            }
            if let (Some(key_text), Some(parent)) = (entry.key_text(), self.links.parent(at)) {
                self.entries[parent].key_text = PackedIndex::to(key_text);
            }
        }
    }

    /// Finds each element's label and landmark.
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
            let own = Some(parent).filter(|_| outer.is_unique && !outer.is_scope);
            let mut landmark = PackedIndex::from(own).or(outer.landmark);
            for &child in &children {
                let text = self.as_text(child);
                let entry = &mut self.entries[child];
                (entry.label, entry.landmark) = (label.into(), landmark);
                landmark = entry.key_text.or(landmark);
                if entry.has_control || entry.first_named.get().is_some() {
                    label = text;
                }
            }
        }
    }

    /// The first text of an element that holds nothing but text.
    fn as_text(&self, at: ElementIndex) -> Option<ElementIndex> {
        let entry = &self[at];
        let is_text = |&text: &ElementIndex| self[text].family == Family::Content;
        entry
            .first_named
            .get()
            .filter(is_text)
            .filter(|_| !entry.has_control)
    }

    /// Whether these siblings have each label after its control, as a list of check boxes has.
    fn labels_follow(&self, siblings: &[ElementIndex]) -> bool {
        let is_text = |at: ElementIndex| self.as_text(at).is_some();
        let level = |(a, b): (Rect, Rect)| a.y < b.bottom() && b.y < a.bottom();
        let mut votes = 0;
        for pair in siblings.windows(2) {
            let (first, second) = (&self[pair[0]], &self[pair[1]]);
            let vote = i32::from(first.has_control && is_text(pair[1]))
                - i32::from(second.has_control && is_text(pair[0]));
            let bounds = |at: ElementIndex| self.details[at].bounds;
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
