//! What the app looked like at each step, which lies beside a flow. It holds no field's contents,
//! and of the window's other text only what `deskhand_heal::Redaction` allows.

pub(super) mod file;

use std::collections::BTreeMap;

use deskhand_desktop::{Error, Operation, Result};
use deskhand_heal::{Element, Evidence, Redaction};
use deskhand_tree::{Node, Role, Selector, selector::Path};
use serde::{Deserialize, Serialize};

use super::{
    locate::needs_element,
    step::{Step, inside_quotes},
    template::{self, Values},
};

const MAX_HISTORY: usize = 20;

/// By the names that steps give as their `context`.
#[derive(Clone, Debug, Default)]
pub(super) struct Contexts(BTreeMap<String, Context>);

#[derive(Clone, Debug, Default)]
pub(super) struct Context {
    /// The step's targets as they were written. Once someone edits those, this context is void.
    pub targets: Vec<String>,
    pub tree: Node,
    /// Where each target is in the tree. For a step without any, what had the keyboard.
    pub paths: Vec<Path>,
    /// The placeholder by which later trees refer to the text that this step enters.
    pub enters: Option<String>,
    pub history: Vec<PastHeal>,
    /// For the digests in its tree. An entry of version 1 has none, and all of its text.
    pub salt: Option<String>,
}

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
        let name = random_word()?;
        self.0.insert(name.clone(), context);
        Ok(name)
    }

    pub fn get(&self, name: &str) -> Option<&Context> {
        self.0.get(name)
    }

    /// Takes over the entries of `other` that it lacks, and redacts all that are of version 1.
    pub fn absorb(&mut self, other: Self, steps: &[Step]) -> Result<()> {
        for (name, context) in other.0 {
            self.0.entry(name).or_insert(context);
        }
        for (name, context) in self.0.iter_mut().filter(|(_, it)| it.salt.is_none()) {
            let user = |step: &&Step| step.checks.context.as_ref() == Some(name);
            let needs = steps
                .iter()
                .filter(user)
                .map(|it| needs_element(&it.operation));
            // One that no step uses still serves the flow that is about to be replaced.
            context.redact(needs.max().unwrap_or(true))?;
        }
        Ok(())
    }

    /// The entries that these steps use, in their order, and the others.
    pub fn split(&self, steps: &[Step]) -> [Vec<(&str, &Context)>; 2] {
        let mut unused = BTreeMap::from_iter(self.0.iter().map(|(name, it)| (name.as_str(), it)));
        let names = steps
            .iter()
            .filter_map(|step| step.checks.context.as_deref());
        let used = names.filter_map(|name| unused.remove_entry(name)).collect();
        [used, unused.into_iter().collect()]
    }
}

impl Context {
    /// A target that a parameter names is not the element that was recorded.
    pub fn can_heal(&self) -> bool {
        (self.targets.iter()).all(|target| template::names(target).is_empty())
    }

    /// Drops the text that healing does not need, or puts digests in its place.
    fn redact(&mut self, needs_element: bool) -> Result<()> {
        if !self.can_heal() {
            (self.tree, self.paths) = (Node::new(Role::Application, ""), vec![Path::new()]);
        }
        let salt = self.salt.take().map_or_else(random_word, Ok)?;
        let mut paths = self.paths.clone();
        if !needs_element {
            paths.iter_mut().for_each(|path| path.truncate(1));
        }
        let named = Vec::from_iter(self.targets.iter().flat_map(|target| names_in(target)));
        let redaction = Redaction::new(&Element::from(&self.tree), &paths, &named, &salt);
        self.tree.walk_mut(&mut |node| {
            for text in [&mut node.name, &mut node.label, &mut node.id] {
                *text = redaction.apply(text);
            }
        });
        self.salt = Some(salt);

        // Where a heal left the selector as it was, `now` says more than the flow ever did.
        let mut written = self.targets.clone();
        for heal in self.history.iter_mut().rev() {
            if !written.contains(&template::escape(&heal.now)) {
                heal.now.clone_from(&heal.was);
            }
            written.push(template::escape(&heal.was));
        }
        Ok(())
    }
}

/// The names and ids in a selector, or the titles in a menu's path.
fn names_in(target: &str) -> Vec<String> {
    let steps = target.parse().map_or(Vec::new(), |it: Selector| it.steps);
    let parts = steps.into_iter().flat_map(|step| {
        let name = step.name.map(|name| name.text().to_owned());
        name.into_iter().chain(step.id)
    });
    parts
        .chain(target.split(" > ").map(str::to_owned))
        .collect()
}

/// For a salt, or the name of an entry.
pub(super) fn random_word() -> Result<String> {
    let number = getrandom::u64().map_err(Error::failed)?;
    Ok(format!("{:012x}", number >> 16))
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

/// What [`blank`] may have made of a text that the app now shows.
pub(super) fn templates(text: &str, entered: &Values) -> Vec<String> {
    vec![template::escape(text), template::blank(text, entered)]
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
        blank(&mut stored, &entered("Ada"));
        assert_eq!(stored, notify("${who}"));
        assert_eq!(fill(&stored, &entered("Grace")), notify("Grace"));
    }
}
