//! Which texts of a recorded tree are stored as they are. All others are stored as digests.

use deskhand_tree::{Role, text::normalize};
use foldhash::{HashMap, HashSet};

use crate::{
    Element,
    digest::{Digest, Grade, Remainders},
    index::{Family, Index},
    links::At,
    names,
    vocabulary::Vocabulary,
};

/// A longer name is text to read.
pub const MAX_NAME_CHARS: usize = 80;
/// More names than this that extend the target's are a list, such as "Open" before each file.
const MAX_LOOK_ALIKES: usize = 3;

/// What to store for each text of a tree, so that its targets can be found again.
///
/// It goes by text and not by element, so that texts which were equal stay equal.
pub struct Redaction<'a> {
    salt: &'a str,
    /// By normalized text, as are the other two.
    whole: HashSet<String>,
    /// Stored without their numbers, file names and addresses.
    plain: HashSet<String>,
    fine: HashSet<String>,
}

impl<'a> Redaction<'a> {
    /// `named` are the names and ids that are written down anyway, as in a step's selector.
    pub fn new(root: &Element, targets: &[Vec<usize>], named: &[String], salt: &'a str) -> Self {
        let ([tree, _], vocabulary, _) = Index::both(root, &Element::default());
        let survey = Survey {
            elements: root.walk().collect(),
            tree,
            vocabulary,
        };
        let mut redaction = Self {
            salt,
            whole: named.iter().map(|name| normalize(name)).collect(),
            plain: HashSet::default(),
            fine: HashSet::default(),
        };
        for target in targets.iter().filter_map(|path| survey.tree.at(path)) {
            let twins = survey.twins(target);
            let record = survey.record(target, &twins);
            let caption = |at: At| survey.caption(at).to_owned();
            let shown = survey
                .lineage(target, record)
                .chain(survey.look_alikes(target, record));
            redaction.plain.extend(shown.map(caption));
            let cues = record.map(|record| survey.cues(target, record, &twins));
            redaction
                .fine
                .extend(cues.into_iter().flatten().map(caption));
            if survey.tree[target].family != Family::Item && !survey.tree[target].is_scope {
                let element = survey.elements[target];
                redaction.plain.insert(normalize(&element.label));
                redaction
                    .fine
                    .extend([caption(target), normalize(&element.id)]);
            }
        }
        redaction
    }

    /// What to store for a name, a label or an id.
    pub fn apply(&self, text: &str) -> String {
        let key = normalize(text);
        let grade = match self.fine.contains(&key) {
            true => Grade::Fine,
            false => Grade::Coarse,
        };
        let digest = || Remainders::of(&key).digest(self.salt, grade);
        let is_plain = self.plain.contains(&key) && text.chars().count() <= MAX_NAME_CHARS;
        let is_data = |word: &str| names::has_literal(&normalize(word));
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

/// Whether a container's name is only what is in it, strung together, as a row's often is.
pub fn strings_together<'a>(name: &str, contents: impl Iterator<Item = &'a str>) -> bool {
    let name = normalize(name);
    let parts = contents.map(normalize);
    let parts = parts.filter(|part| !part.is_empty() && *part != name && name.contains(part));
    let parts = HashSet::from_iter(parts);
    parts.len() >= 2 && 2 * parts.iter().map(String::len).sum::<usize>() >= name.len()
}

/// A tree as the matcher sees it.
struct Survey<'a> {
    elements: Vec<&'a Element>,
    tree: Index,
    vocabulary: Vocabulary,
}

impl Survey<'_> {
    fn caption(&self, at: At) -> &str {
        self.vocabulary.text(self.tree[at].caption)
    }

    fn inside(&self, at: At) -> std::ops::Range<At> {
        at..self.tree.end(at)
    }

    /// An element and its ancestors, up to its window or page and without that.
    fn within_scope(&self, at: At) -> impl Iterator<Item = At> {
        let lineage = std::iter::once(at).chain(self.tree.ancestors(at));
        lineage.take_while(|&at| at != 0 && !self.tree[at].is_scope)
    }

    /// The others of its kind and name in its window or page.
    fn twins(&self, target: At) -> Vec<At> {
        let scope = self
            .within_scope(target)
            .last()
            .and_then(|at| self.tree.parent(at));
        let all = scope.into_iter().flat_map(|scope| self.inside(scope));
        all.filter(|&at| at != target && self.tree[at].key == self.tree[target].key)
            .collect()
    }

    /// The row or card that the target belongs to. One among twins is at least its own.
    fn record(&self, target: At, twins: &[At]) -> Option<At> {
        let is_item = |&at: &At| self.tree[at].family == Family::Item;
        let item = (self.within_scope(target))
            .find(|at| is_item(at) || self.tree[*at].role == Role::Article)
            .map(|item| self.tree.parent(item).filter(is_item).unwrap_or(item));
        let is_own = |&at: &At| !twins.iter().any(|&twin| self.tree.contains(at, twin));
        let own = self.within_scope(target).take_while(is_own).last();
        // Of two elements on one path, the outer comes first.
        item.into_iter()
            .chain(own.filter(|_| !twins.is_empty()))
            .min()
    }

    /// The target and those of its containers that have a name of their own, and are no record.
    fn lineage(&self, target: At, record: Option<At>) -> impl Iterator<Item = At> {
        let is_own = move |&at: &At| {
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
    fn look_alikes(&self, target: At, record: Option<At>) -> Vec<At> {
        let is_command = |at: At| {
            let role = self.tree[at].role;
            self.tree[at].family.is_control() && !matches!(role, Role::Link | Role::Tab)
        };
        if record.is_some() || !is_command(target) {
            return Vec::new();
        }
        let group = |at: At| {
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

    /// The texts that say which record the target is in. They are as few as will do, because a fine
    /// digest gives a short number away.
    fn cues(&self, target: At, record: At, twins: &[At]) -> Vec<At> {
        let tree = &self.tree;
        let texts = || {
            self.inside(record)
                .filter(|&at| tree[at].says_only(tree[at].caption))
        };
        let rare = || texts().filter(|&at| tree[at].is_rare);
        let lead = rare().find(|&at| self.vocabulary.has_letter(tree[at].caption));
        let mut cues = match lead.or(rare().next().filter(|_| !twins.is_empty())) {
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
