//! Decides which texts of a recorded tree are stored as they are. All others become digests.

use deskhand_tree::{Role, text::normalize};
use foldhash::{HashMap, HashSet};

use crate::{
    Element,
    digest::{Digest, Grade, Remainders},
    index::{Family, Index},
    links::ElementIndex,
    names,
    vocabulary::Vocabulary,
};

/// A longer name is treated as content, and is never stored in full.
pub const MAX_NAME_CHARS: usize = 80;
/// If more names than this extend the target's, they are data, such as "Open" before each file.
const MAX_LOOK_ALIKES: usize = 3;

/// What to store for each text of a tree, so that its targets can be found again.
///
/// It decides by text and not by element, so that texts which were equal stay equal.
pub struct Redaction<'a> {
    salt: &'a str,
    /// The normalized texts that are stored as they are.
    whole: HashSet<String>,
    /// Those that are stored without their numbers, file names, addresses and private words.
    plain: HashSet<String>,
    /// Those that get a fine digest.
    fine: HashSet<String>,
    /// The words of each text that may name a record. A plain text that holds one loses them.
    private: Vec<Vec<String>>,
}

impl<'a> Redaction<'a> {
    /// Plans the redaction of a tree. `named` are the names and ids that are written down anyway,
    /// as in a step's selector.
    pub fn new(root: &Element, targets: &[Vec<usize>], named: &[String], salt: &'a str) -> Self {
        let ([tree, _], vocabulary, _) = Index::both(root, &Element::default());
        let indexed = IndexedTree {
            elements: root.walk().collect(),
            tree,
            vocabulary,
        };
        let mut redaction = Self {
            salt,
            whole: named.iter().map(|name| normalize(name)).collect(),
            plain: HashSet::default(),
            fine: HashSet::default(),
            private: Vec::new(),
        };
        // A title names whatever is open.
        let titled = (root.walk()).filter(|it| matches!(it.role, Role::Window | Role::Document));
        redaction.hide(titled.map(|it| it.name.as_str()));
        for target in targets.iter().filter_map(|path| indexed.tree.at(path)) {
            let twins = indexed.twins(target);
            let record = indexed.record(target, &twins);
            let caption = |at: ElementIndex| indexed.caption(at).to_owned();
            let shown = indexed
                .lineage(target, record)
                .chain(indexed.look_alikes(target, record));
            redaction.plain.extend(shown.map(caption));
            let cues = record.map(|record| indexed.cues(target, record, &twins));
            redaction
                .fine
                .extend(cues.into_iter().flatten().map(caption));
            if indexed.tree[target].family != Family::Item && !indexed.tree[target].is_scope {
                let element = indexed.elements[target];
                redaction.plain.insert(normalize(&element.label));
                redaction.hide_unnamed_words(&caption(target));
                redaction
                    .fine
                    .extend([caption(target), normalize(&element.id)]);
            }
        }
        redaction
    }

    /// Keeps these texts, such as those that name the target's record, out of all that is not
    /// written down anyway.
    pub fn hide<'t>(&mut self, texts: impl IntoIterator<Item = &'t str>) {
        let texts = texts.into_iter().map(words_of);
        self.private.extend(texts.filter(|it| !it.is_empty()));
    }

    /// A selector that has only a part of a name, as `~"Remove"` does, leaves the rest unsaid.
    fn hide_unnamed_words(&mut self, name: &str) {
        let parts = (self.whole.iter()).filter(|it| !it.is_empty() && name.contains(it.as_str()));
        let named = Vec::from_iter(parts.flat_map(|it| words_of(it)));
        if !named.is_empty() {
            let rest = words_of(name).into_iter().filter(|it| !named.contains(it));
            self.private.extend(rest.map(|word| vec![word]));
        }
    }

    /// Returns what to store for a name, a label or an id.
    pub fn apply(&self, text: &str) -> String {
        let key = normalize(text);
        let grade = match self.fine.contains(&key) {
            true => Grade::Fine,
            false => Grade::Coarse,
        };
        let digest = || Remainders::of(&key).digest(self.salt, grade);
        let is_plain = self.plain.contains(&key) && text.chars().count() <= MAX_NAME_CHARS;
        let own = if is_plain { words_of(text) } else { Vec::new() };
        let held = (self.private.iter()).filter(|it| own.windows(it.len()).any(|run| run == *it));
        let held = Vec::from_iter(held.flatten());
        let is_data = |word: &str| {
            names::has_literal(&normalize(word))
                || words_of(word).iter().any(|it| held.contains(&it))
        };
        if Digest::split(text).is_some() {
            digest().to_string()
        } else if key.is_empty()
            || self.whole.contains(&key)
            || is_plain && !text.split_whitespace().any(is_data)
        {
            text.to_owned()
        } else if is_plain {
            let words = text.split_whitespace();
            let words = Vec::from_iter(words.map(|word| if is_data(word) { "…" } else { word }));
            format!("{} {}", words.join(" "), digest())
        } else {
            digest().to_string()
        }
    }
}

/// Whether a text has all the words of another, one after the other.
pub fn holds_words(text: &str, part: &str) -> bool {
    let part = words_of(part);
    !part.is_empty() && words_of(text).windows(part.len()).any(|run| run == part)
}

fn words_of(text: &str) -> Vec<String> {
    let text = normalize(text);
    let words = text.split(|c: char| !c.is_alphanumeric());
    // A script without spaces has a name in the midst of other letters.
    let words = words.flat_map(|word| word.split_inclusive(|c| c >= '\u{2e80}'));
    words.map(str::to_owned).collect()
}

/// Whether a container's name is only its contents joined together, as a row's often is.
pub fn strings_together<'a>(name: &str, contents: impl Iterator<Item = &'a str>) -> bool {
    let name = normalize(name);
    let parts = contents.map(normalize);
    let parts = parts.filter(|part| !part.is_empty() && *part != name && name.contains(part));
    let parts = HashSet::from_iter(parts);
    parts.len() >= 2 && 2 * parts.iter().map(String::len).sum::<usize>() >= name.len()
}

/// A tree as the matcher sees it.
struct IndexedTree<'a> {
    elements: Vec<&'a Element>,
    tree: Index,
    vocabulary: Vocabulary,
}

impl IndexedTree<'_> {
    fn caption(&self, at: ElementIndex) -> &str {
        self.vocabulary.text(self.tree[at].caption)
    }

    fn inside(&self, at: ElementIndex) -> std::ops::Range<ElementIndex> {
        at..self.tree.end(at)
    }

    /// Lists an element and its ancestors below its window or page.
    fn within_scope(&self, at: ElementIndex) -> impl Iterator<Item = ElementIndex> {
        let lineage = std::iter::once(at).chain(self.tree.ancestors(at));
        lineage.take_while(|&at| at != 0 && !self.tree[at].is_scope)
    }

    /// Lists the other elements with the target's kind and name in its window or page.
    fn twins(&self, target: ElementIndex) -> Vec<ElementIndex> {
        let scope = self
            .within_scope(target)
            .last()
            .and_then(|at| self.tree.parent(at));
        let all = scope.into_iter().flat_map(|scope| self.inside(scope));
        all.filter(|&at| at != target && self.tree[at].key == self.tree[target].key)
            .collect()
    }

    /// Returns the row or card that the target belongs to. For a target with twins, that is at
    /// least its largest ancestor that holds none of them.
    fn record(&self, target: ElementIndex, twins: &[ElementIndex]) -> Option<ElementIndex> {
        let is_item = |&at: &ElementIndex| self.tree[at].family == Family::Item;
        let item = (self.within_scope(target))
            .find(|at| is_item(at) || self.tree[*at].role == Role::Article)
            .map(|item| self.tree.parent(item).filter(is_item).unwrap_or(item));
        let is_own = |&at: &ElementIndex| !twins.iter().any(|&twin| self.tree.contains(at, twin));
        let own = self.within_scope(target).take_while(is_own).last();
        // In reading order the outer of the two comes first.
        item.into_iter()
            .chain(own.filter(|_| !twins.is_empty()))
            .min()
    }

    /// Lists the target and its containers whose names may be stored: not rows or cards, and not
    /// those that are named after their contents.
    fn lineage(
        &self,
        target: ElementIndex,
        record: Option<ElementIndex>,
    ) -> impl Iterator<Item = ElementIndex> {
        let is_own = move |&at: &ElementIndex| {
            let entry = &self.tree[at];
            let is_container = entry.family == Family::Container
                && !matches!(entry.role, Role::Alert | Role::Status | Role::Tooltip);
            let may_show = match at == target {
                true => entry.family != Family::Item,
                false => {
                    (is_container || entry.role.is_menu_item())
                        && record.is_none_or(|record| at < record)
                }
            };
            let is_title = matches!(entry.role, Role::Application | Role::Window);
            let contents = self.inside(at).map(|inner| self.caption(inner));
            may_show
                && entry.is_named()
                && (is_title || !strings_together(self.caption(at), contents))
        };
        let lineage = std::iter::once(target).chain(self.tree.ancestors(target));
        lineage.filter(is_own)
    }

    /// The commands beside the target whose names extend its own, as "Save as" does "Save".
    fn look_alikes(&self, target: ElementIndex, record: Option<ElementIndex>) -> Vec<ElementIndex> {
        let is_command = |at: ElementIndex| {
            let role = self.tree[at].role;
            self.tree[at].family.is_control() && !matches!(role, Role::Link | Role::Tab)
        };
        if record.is_some() || !is_command(target) {
            return Vec::new();
        }
        let group = |at: ElementIndex| {
            self.tree
                .ancestors(at)
                .find(|&it| !self.tree.has_one_child(it))
        };
        let beside = group(target).into_iter().flat_map(|it| self.inside(it));
        let found = Vec::from_iter(beside.filter(|&at| {
            is_command(at)
                && group(at) == group(target)
                && names::extends(self.caption(target), self.caption(at))
        }));
        match found.len() {
            ..=MAX_LOOK_ALIKES => found,
            _ => Vec::new(),
        }
    }

    /// Picks the texts that say which row or card the target is in. It picks as few as possible,
    /// because a fine digest gives a short number away.
    fn cues(
        &self,
        target: ElementIndex,
        record: ElementIndex,
        twins: &[ElementIndex],
    ) -> Vec<ElementIndex> {
        let tree = &self.tree;
        let texts = || {
            self.inside(record)
                .filter(|&at| tree[at].has_only_text(tree[at].caption))
        };
        let unique = || texts().filter(|&at| tree[at].is_unique);
        let key_text = unique().find(|&at| self.vocabulary.has_letter(tree[at].caption));
        let mut cues = match key_text.or(unique().next().filter(|_| !twins.is_empty())) {
            Some(name) => vec![name],
            None if twins.is_empty() => Vec::new(),
            None => {
                let landmark = tree[target].landmark();
                let is_shared = twins.iter().any(|&twin| tree[twin].landmark() == landmark);
                let label = tree[target].label().filter(|_| is_shared);
                texts().chain(landmark).chain(label).collect()
            }
        };
        // "Order 1002" among other orders needs its number. "Door PIN 4821" does not.
        let mut spellings: HashMap<u64, HashSet<&str>> = HashMap::default();
        for text in (0..tree.len()).map(|at| self.caption(at)) {
            if text.contains(char::is_numeric) {
                let words = Remainders::of(text).words;
                spellings.entry(words).or_default().insert(text);
            }
        }
        let is_number = |word: &str| {
            word.contains(char::is_numeric) && !word.contains(|c: char| c.is_ascii_alphabetic())
        };
        cues.retain(|&at| {
            let text = self.caption(at);
            !text.split(' ').any(is_number) || spellings[&Remainders::of(text).words].len() > 1
        });
        cues
    }
}
