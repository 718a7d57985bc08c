//! What the app looked like at each step, which lies beside a flow. It holds no field's contents.

use std::{
    collections::BTreeMap,
    hash::{DefaultHasher, Hasher},
};

use deskhand_heal::{Evidence, name_of};
use deskhand_tree::{Node, Role, States, selector::Path};
use serde::{Deserialize, Serialize};

use super::{
    step::inside_quotes,
    template::{self, Values},
};

pub(super) const VERSION: u32 = 1;
const MAX_HISTORY: usize = 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Contexts {
    pub version: u32,
    pub steps: BTreeMap<String, Context>,
    /// Steps that saw the same tree share it.
    pub trees: BTreeMap<String, Node>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Context {
    pub tree: String,
    /// The step's targets as they were written. Once someone edits those, this context is void.
    pub targets: Vec<String>,
    /// Where each target is in the tree. For a step without any, what had the keyboard.
    pub paths: Vec<Path>,
    /// The placeholder by which later trees refer to the text that this step enters.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub enters: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub history: Vec<PastHeal>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PastHeal {
    pub at: jiff::Timestamp,
    pub was: String,
    pub now: String,
    pub evidence: Evidence,
}

impl Default for Contexts {
    fn default() -> Self {
        Self {
            version: VERSION,
            steps: BTreeMap::new(),
            trees: BTreeMap::new(),
        }
    }
}

impl Contexts {
    /// Gives the new entry's name, which follows from its contents and so replaces no other.
    pub fn add(&mut self, mut context: Context, tree: Node) -> String {
        context
            .history
            .drain(..context.history.len().saturating_sub(MAX_HISTORY));
        context.tree = digest(&tree);
        self.trees.insert(context.tree.clone(), tree);
        let name = digest(&context);
        self.steps.insert(name.clone(), context);
        name
    }

    pub fn get(&self, name: &str) -> Option<(&Context, &Node)> {
        let context = self.steps.get(name)?;
        let tree = self.trees.get(&context.tree)?;
        let is_whole =
            !context.paths.is_empty() && context.paths.iter().all(|path| tree.at(path).is_some());
        is_whole.then_some((context, tree))
    }

    pub fn retain(&mut self, is_used: impl Fn(&str) -> bool) {
        self.steps.retain(|name, _| is_used(name));
        self.trees
            .retain(|name, _| self.steps.values().any(|step| step.tree == *name));
    }
}

fn digest(value: &impl Serialize) -> String {
    let mut hasher = DefaultHasher::new();
    hasher.write(&serde_json::to_vec(value).unwrap_or_default());
    format!("{:012x}", hasher.finish() >> 16)
}

pub(super) fn is_field(node: &Node) -> bool {
    node.role.is_text_field()
        || node.is(States::EDITABLE)
        || matches!(node.role, Role::ComboBox | Role::Slider | Role::Terminal)
}

/// A copy with only what identifies its elements. Paths in it are those of the original.
pub(super) fn scrub(node: &Node) -> Node {
    scrub_within(node, false)
}

fn scrub_within(node: &Node, in_field: bool) -> Node {
    let is_contents =
        in_field && !node.role.is_control() && !node.role.is_item() && node.role != Role::Menu
            || is_field(node) && !node.value.is_empty() && node.name == node.value
            || !node.cell.is_empty() && node.is(States::EDITABLE);
    let kept = States::HIDDEN | States::PASSWORD | States::DEFAULT | States::ACTIVE | States::MODAL;
    let is_stable = !node.is(States::UNSTABLE_ID);
    let in_field = in_field || is_field(node) && !node.role.is_item() && node.role != Role::Table;
    Node {
        id: if is_stable { &node.id } else { "" }.to_owned(),
        label: node.label.clone(),
        class: node.class.clone(),
        cell: node.cell.clone(),
        states: node.states & kept,
        bounds: node.bounds,
        children: node
            .children
            .iter()
            .map(|child| scrub_within(child, in_field))
            .collect(),
        ..Node::new(node.role, if is_contents { "" } else { name_of(node) })
    }
}

/// Drops what is not showing, unless a target is among it, and keeps `paths` pointing right.
pub(super) fn drop_hidden(tree: &mut Node, paths: &mut [Path]) {
    if has_hidden_target(tree, paths) {
        return;
    }
    for path in paths {
        let lineage = tree.lineage(path);
        let showing = |parent: &Node, index: usize| {
            parent
                .children
                .iter()
                .take(index)
                .filter(|child| !is_all_hidden(child))
                .count()
        };
        *path = lineage
            .iter()
            .zip(&*path)
            .map(|(parent, &index)| showing(parent, index))
            .collect();
    }
    tree.walk_mut(&mut |node| node.children.retain(|child| !is_all_hidden(child)));
}

fn is_all_hidden(node: &Node) -> bool {
    node.walk().all(|node| node.is(States::HIDDEN))
}

pub(super) fn has_hidden_target(tree: &Node, paths: &[Path]) -> bool {
    paths
        .iter()
        .any(|path| tree.at(path).is_some_and(|node| node.is(States::HIDDEN)))
}

/// Entered text that a selector names is meant as it is, whatever is entered another time.
pub(super) fn not_named_by(targets: &[String], entered: &Values) -> Values {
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
pub(super) fn blank(tree: &mut Node, entered: &Values) {
    tree.walk_mut(&mut |node| {
        // A button is not renamed because someone typed its name.
        let is_fixed = node.role.is_control()
            && !node.role.is_item()
            && entered.values().any(|text| *text == node.name);
        for text in [&mut node.name, &mut node.label] {
            *text = match is_fixed {
                true => template::escape(text),
                false => template::blank(text, entered),
            };
        }
    });
}

pub(super) fn fill(tree: &Node, entered: &Values) -> Node {
    let mut tree = tree.clone();
    tree.walk_mut(&mut |node| {
        for text in [&mut node.name, &mut node.label] {
            *text = template::fill(text, |name| entered.get(name).cloned());
        }
    });
    tree
}

/// Removes passwords wherever they stand, even within a word.
pub(super) fn conceal(text: &mut String, secrets: &[String]) {
    for secret in secrets.iter().filter(|secret| secret.chars().count() >= 4) {
        if text.contains(secret.as_str()) {
            *text = text.replace(secret.as_str(), "•••");
        }
    }
}

pub(super) fn conceal_in(tree: &mut Node, secrets: &[String]) {
    tree.walk_mut(&mut |node| {
        for text in [&mut node.name, &mut node.label, &mut node.id] {
            conceal(text, secrets);
        }
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entered_text_is_in_no_name_or_label_of_a_stored_tree() {
        let notify = |whom: &str| Node {
            label: format!("Notify {whom}"),
            ..Node::new(Role::CheckBox, format!("Notify {whom}"))
        };
        let entered = |text: &str| Values::from([("who".into(), text.into())]);
        let mut stored = notify("Ada");
        blank(&mut stored, &entered("Ada"));
        assert_eq!(stored, notify("${who}"));
        assert_eq!(fill(&stored, &entered("Grace")), notify("Grace"));
    }
}
