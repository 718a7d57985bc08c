//! A step's context: the app's tree when the step was recorded, which healing compares with.
//!
//! It holds no field's contents, and of the window's other text only what
//! `deskhand_heal::Redaction` allows.

pub(crate) mod file;

use std::collections::BTreeMap;

use deskhand_desktop::{Error, Operation, Result};
use deskhand_heal::{Element, Evidence, Redaction};
use deskhand_tree::{
    Node, Role, Selector,
    selector::Path,
    subject::{Subject, lasting, subject},
};
use serde::{Deserialize, Serialize};

use crate::{
    Entry,
    behavior::needs_element,
    locate::drop_passing_text,
    placeholders::{self, Values},
    step::{Step, inside_quotes},
    subjects::Digests,
};

const MAX_HISTORY: usize = 20;

/// The contexts of a flow, by the names that its steps give as `context`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Contexts(BTreeMap<String, Context>);

#[derive(Clone, Debug, Default)]
pub(crate) struct Context {
    /// The step's targets as they were written. If someone edits those, this context is ignored.
    pub targets: Vec<String>,
    pub tree: Node,
    /// Where each target is in the tree. For a step without any, what had the keyboard.
    pub paths: Vec<Path>,
    /// What each target acts on, as digests. An entry of version 1 has none, but has their text.
    pub subjects: Option<Vec<Subject>>,
    /// The placeholder by which later trees refer to the text that this step enters.
    pub enters: Option<String>,
    pub history: Vec<PastHeal>,
    /// The salt of the digests in the tree. An entry of version 1 has none, and is not redacted.
    pub salt: Option<String>,
}

/// A heal that was stored: the target's old and new selector, and the evidence.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PastHeal {
    pub at: jiff::Timestamp,
    pub was: String,
    pub now: String,
    pub evidence: Evidence,
}

impl Contexts {
    /// Redacts a new entry, and gives its name.
    pub fn add(&mut self, mut context: Context, operation: &Operation) -> Result<String> {
        context
            .history
            .drain(..context.history.len().saturating_sub(MAX_HISTORY));
        context.redact(needs_element(operation))?;
        let name = random_hex()?;
        self.0.insert(name.clone(), context);
        Ok(name)
    }

    pub fn get(&self, name: &str) -> Option<&Context> {
        self.0.get(name)
    }

    /// Takes over the entries of `other` that it lacks, and redacts all that are of version 1.
    pub fn merge(&mut self, other: Self, steps: &[Entry]) -> Result<()> {
        for (name, context) in other.0 {
            self.0.entry(name).or_insert(context);
        }
        for (name, context) in self.0.iter_mut().filter(|(_, it)| it.salt.is_none()) {
            let user = |step: &&Step| step.checks.context.as_ref() == Some(name);
            let needs = steps
                .iter()
                .filter_map(Entry::step)
                .filter(user)
                .map(|it| needs_element(&it.operation));
            // An unused entry still belongs to the flow on disk, until that is replaced.
            context.redact(needs.max().unwrap_or(true))?;
        }
        Ok(())
    }

    /// The entries that these steps use, in their order, and the others.
    pub fn split(&self, steps: &[Entry]) -> [Vec<(&str, &Context)>; 2] {
        let mut unused = BTreeMap::from_iter(self.0.iter().map(|(name, it)| (name.as_str(), it)));
        let names = steps
            .iter()
            .filter_map(|entry| entry.step()?.checks.context.as_deref());
        let used = names.filter_map(|name| unused.remove_entry(name)).collect();
        [used, unused.into_iter().collect()]
    }
}

impl Context {
    /// Whether no target holds a parameter. One that does may mean another element in each run.
    pub fn can_heal(&self) -> bool {
        (self.targets.iter()).all(|target| placeholders::names(target).is_empty())
    }

    /// Returns the targets' subjects, as digests with this salt if the entry has none of its own.
    pub fn subjects(&self, salt: &str) -> Vec<Subject> {
        let from_text = |path: &Path| {
            let mut subject = subject(&self.tree, path);
            subject.retain(|text| !text.shown.contains("${"));
            subject.document.retain(|_| {
                !self
                    .tree
                    .walk()
                    .any(|it| it.role.is_window() && it.name.contains("${"))
            });
            Digests::new(salt, &Values::new()).seal(&subject, &[])
        };
        match &self.subjects {
            Some(subjects) => subjects.clone(),
            None if self.salt.is_none() && self.can_heal() => {
                self.paths.iter().map(from_text).collect()
            }
            None => Vec::new(),
        }
    }

    /// Drops the text that healing does not need, or puts digests in its place.
    fn redact(&mut self, needs_element: bool) -> Result<()> {
        let salt = self.salt.clone().map_or_else(random_hex, Ok)?;
        self.subjects = Some(self.subjects(&salt));
        if !self.can_heal() {
            // Its dialogs tell which one is new, and so in the way.
            let dialogs = self
                .tree
                .walk()
                .filter(|it| matches!(it.role, Role::Dialog | Role::AlertDialog));
            let dialogs = Vec::from_iter(dialogs.map(|it| Node::new(it.role, "")));
            (self.tree, self.paths) = (
                Node::new(Role::Application, "").with_children(dialogs),
                vec![Path::new()],
            );
        }
        drop_passing_text(&mut self.tree);
        let mut paths = self.paths.clone();
        if !needs_element {
            paths.iter_mut().for_each(|path| path.truncate(1));
        }
        let named = Vec::from_iter(self.targets.iter().flat_map(|target| names_in(target)));
        let mut redaction = Redaction::new(&Element::from(&self.tree), &paths, &named, &salt);
        for path in &self.paths {
            redaction.hide(record_texts(&subject(&self.tree, path)));
        }
        self.tree.walk_mut(&mut |node| {
            for text in [&mut node.name, &mut node.label, &mut node.id] {
                *text = redaction.apply(text);
            }
        });
        self.salt = Some(salt);

        // If a heal kept the selector, its `now` holds text that the flow never had. Drop that.
        let mut written = self.targets.clone();
        for heal in self.history.iter_mut().rev() {
            if !written.contains(&placeholders::escape(&heal.now)) {
                heal.now.clone_from(&heal.was);
            }
            written.push(placeholders::escape(&heal.was));
        }
        Ok(())
    }
}

/// The texts by which a subject names a record.
pub(crate) fn record_texts(subject: &Subject) -> impl Iterator<Item = &str> {
    let selected = subject.selection.iter().flat_map(|it| &it.key);
    let texts = (subject.record.key.iter().chain(&subject.around)).chain(selected);
    texts.flat_map(|it| [it.shown.as_str(), it.form.as_str()])
}

/// The names and ids in a selector, or the titles in a menu's path.
fn names_in(target: &str) -> Vec<String> {
    let steps = target.parse().map_or(Vec::new(), |it: Selector| it.steps);
    let parts = steps.into_iter().flat_map(|step| {
        let name = step.name.map(|name| name.text().to_owned());
        let lasting = name.as_deref().map(lasting);
        name.into_iter().chain(lasting).chain(step.id)
    });
    parts
        .chain(target.split(" > ").map(str::to_owned))
        .collect()
}

/// Returns 12 random hex digits, for a salt or the name of an entry.
pub(crate) fn random_hex() -> Result<String> {
    let number = getrandom::u64().map_err(Error::failed)?;
    Ok(format!("{:012x}", number >> 16))
}

/// Returns the entered texts that no target spells out. Those that one does stay literal, whatever
/// is entered in a later run.
pub(crate) fn except_named_by(targets: &[String], entered: &Values) -> Values {
    let is_named = |text: &String| {
        targets
            .iter()
            .any(|target| target.contains(&inside_quotes(text)))
    };
    entered
        .iter()
        .filter(|(_, text)| !is_named(text))
        .map(|(name, text)| (name.clone(), text.clone()))
        .collect()
}

/// Puts placeholders where the app repeats what the flow entered, so that the text is not stored,
/// and the context still fits when other text is entered.
pub(crate) fn insert_placeholders(tree: &mut Node, entered: &Values) {
    tree.walk_mut(&mut |node| {
        // A control whose name equals the entered text has that name by chance.
        let is_fixed = node.role.is_control()
            && !node.role.is_item()
            && entered.values().any(|text| *text == node.name);
        for text in [&mut node.name, &mut node.label] {
            *text = match is_fixed {
                true => placeholders::escape(text),
                false => placeholders::insert(text, entered),
            };
        }
    });
}

/// Undoes [`insert_placeholders`], with the text that this run has entered.
pub(crate) fn fill_placeholders(tree: &Node, entered: &Values) -> Node {
    let mut tree = tree.clone();
    tree.walk_mut(&mut |node| {
        for text in [&mut node.name, &mut node.label] {
            *text = placeholders::fill(text, |name| entered.get(name).cloned());
        }
    });
    tree
}

/// Lists the forms in which [`insert_placeholders`] may have stored a text that the app now shows.
pub(crate) fn stored_forms(text: &str, entered: &Values) -> Vec<String> {
    vec![
        placeholders::escape(text),
        placeholders::insert(text, entered),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn redacted(target: &str, heals: &[[&str; 2]]) -> Context {
        let history = heals.iter().map(|[was, now]| PastHeal {
            at: jiff::Timestamp::UNIX_EPOCH,
            was: was.to_string(),
            now: now.to_string(),
            evidence: Evidence::default(),
        });
        let mut context = Context {
            targets: vec![target.into()],
            tree: Node::default().with_children([Node::new(Role::Row, "Ada has gout")]),
            paths: vec![vec![0]],
            history: history.collect(),
            ..Context::default()
        };
        context.redact(true).unwrap();
        context
    }

    #[test]
    fn a_row_is_readable_only_if_the_selector_spells_it_out() {
        let is_readable = |target| format!("{:?}", redacted(target, &[]).tree).contains("gout");
        assert!(is_readable(r#"row "Ada has gout""#));
        assert!(!is_readable(r#"row ~"Ada""#));
        assert_eq!(redacted(r#"row "${who}""#, &[]).tree.children, []);
    }

    #[test]
    fn a_history_holds_only_selectors_that_the_flow_has_had() {
        let heals = [["#a", "#b"], ["#b", r#"row "Ada has gout""#], ["#b", "#a"]];
        let history = redacted("#a", &heals).history;
        let now = Vec::from_iter(history.iter().map(|heal| heal.now.as_str()));
        assert_eq!(now, ["#b", "#b", "#a"]);
    }

    #[test]
    fn entered_text_is_in_no_name_or_label_of_a_stored_tree() {
        let notify = |whom: &str| Node {
            label: format!("Notify {whom}"),
            ..Node::new(Role::CheckBox, format!("Notify {whom}"))
        };
        let entered = |text: &str| Values::from([("who".into(), text.into())]);
        let mut stored = notify("Ada");
        insert_placeholders(&mut stored, &entered("Ada"));
        assert_eq!(stored, notify("${who}"));
        assert_eq!(
            fill_placeholders(&stored, &entered("Grace")),
            notify("Grace")
        );
    }
}
