//! The tree that a step was recorded in, and how it is matched to the live one.

use std::collections::HashMap;

use deskhand_desktop::recording::has_hidden_target;
use deskhand_heal::{Caution, Element, Matching, Recognised, heal};
use deskhand_tree::{
    Node, Role,
    selector::Path,
    subject::{Subject, lasting},
};

use crate::{Values, context::stored_forms, subjects::Digests};

/// The app's tree as it was recorded, with the paths of a step's targets in it.
#[derive(Default)]
pub(crate) struct RecordedTree {
    pub tree: Node,
    pub paths: Vec<Path>,
    /// What each target acted on, as digests.
    pub subjects: Vec<Subject>,
    pub digests: Digests,
    /// The salt of the digests in the tree.
    pub salt: String,
    /// The entered text that the tree has placeholders for.
    pub entered: Values,
    /// The step's targets as they are written, if they hold a parameter. They may then mean another
    /// element in each run, and there is no tree.
    pub templates: Option<Vec<String>>,
}

impl RecordedTree {
    /// Matches this tree to the live one. Also returns this tree with its digests replaced by the
    /// texts that the live one still shows.
    ///
    /// With `any_document`, it ignores which page or document the window shows.
    pub(super) fn match_to(
        &self,
        live: &Node,
        caution: Caution,
        any_document: bool,
    ) -> (Matching, Node) {
        let mut trees = [self.tree.clone(), live.clone()];
        trees.iter_mut().for_each(drop_passing_text);
        let mut readable = trees[0].clone();
        if any_document {
            trees.iter_mut().for_each(drop_documents);
        }
        let [old, new] = trees.each_ref().map(Element::from);
        let forms = |text: &str| stored_forms(text, &self.entered);
        let recognised = Recognised::new(&old, &new, &self.salt, forms);
        readable.walk_mut(&mut |node| {
            for text in [&mut node.name, &mut node.label, &mut node.id] {
                *text = recognised.readable(text).to_owned();
            }
        });
        let [old, new] = recognised.restore(&old, &new);
        (heal(&old, &new, caution), readable)
    }

    /// Whether a target was not showing, so that a replay must read hidden elements too.
    pub fn needs_hidden(&self) -> bool {
        has_hidden_target(&self.tree, &self.paths)
    }
}

/// Takes the counters and relative times out of a tree's names, except where they tell controls apart.
pub(crate) fn drop_passing_text(tree: &mut Node) {
    let is_digest = |name: &str| name.ends_with('›');
    let rest_of = |name: &str| {
        if is_digest(name) {
            name.to_owned()
        } else {
            lasting(name)
        }
    };
    let mut spellings: HashMap<String, Option<String>> = HashMap::new();
    for node in tree.walk().filter(|node| node.role.is_control()) {
        let spelling = spellings
            .entry(rest_of(&node.name))
            .or_insert(Some(node.name.clone()));
        spelling.take_if(|name| *name != node.name);
    }
    tree.walk_mut(&mut |node| {
        let rest = rest_of(&node.name);
        let is_needed = match node.role.is_control() {
            true => !rest.contains(char::is_alphabetic) || spellings[&rest].is_none(),
            false => !node.name.contains(char::is_alphabetic),
        };
        if !is_needed {
            node.name = rest;
        }
    });
}

/// Empties a tree of what depends on the open document: titles, tabs and pages.
fn drop_documents(tree: &mut Node) {
    for window in tree
        .children
        .iter_mut()
        .filter(|it| it.role == Role::Window)
    {
        let title = std::mem::take(&mut window.name);
        window.walk_mut(&mut |node| {
            let is_titled = matches!(node.role, Role::Document | Role::Tab | Role::TabPanel);
            let holds_editor =
                node.role == Role::Tab && node.walk().any(|it| it.role.is_text_field());
            if is_titled || !node.role.is_control() && title.contains(&node.name) {
                node.name.clear();
            }
            if is_titled && node.role != Role::TabPanel && !holds_editor {
                node.children.clear();
            }
        });
    }
}
