//! Reads the parts of long lists and texts that a walk leaves out, and lists what no look can reach.

use std::{collections::HashMap, time::Duration};

use deskhand_desktop::{Code, Result};
use deskhand_platform::{Budget, Scope, Tree};
use deskhand_tree::{Handle, Node, Omission, Role, Selector, States};

use crate::{
    model::{
        location::Location,
        view::{EVERYTHING, View},
    },
    observe::Observer,
};

/// How far a long list is read before all of it is.
const NEAR_ITEMS: usize = 1000;
const MAX_TEXT_CHARS: usize = 4 << 20;

impl Observer<'_> {
    /// Reads the whole app. Long lists are read further only if the selector could mean one of their
    /// items, and only as far as the first matches unless `all` are wanted. Each read has `limit`.
    pub async fn view_holding(
        &self,
        location: &Location,
        selector: &Selector,
        all: bool,
        limit: Duration,
    ) -> Result<View> {
        let mut view = self
            .view_within(location, EVERYTHING, &self.within(limit))
            .await?;
        let is_enough = |root: &Node| !all && !selector.targets(root).is_empty();
        let may_hold = |list: &Node| may_hold(list, selector);
        let reaches = [NEAR_ITEMS, EVERYTHING.max_elements];
        for max_elements in reaches.into_iter().skip(all.into()) {
            for list in cut_lists(&view.root, may_hold) {
                if is_enough(&view.root) {
                    return Ok(view);
                }
                let omitted =
                    read_again(self, location, &mut view.root, list, max_elements, limit).await?;
                if max_elements > NEAR_ITEMS {
                    view.omitted.extend(omitted);
                }
            }
        }
        Ok(view)
    }

    /// Reads an element with all that is below it, long lists too. Each read has `limit`.
    pub async fn read_whole(
        &self,
        location: &Location,
        element: &Handle,
        limit: Duration,
    ) -> Result<Tree> {
        let (scope, deadline) = (Scope::Element(element.clone()), self.within(limit));
        let mut tree = (self.read_part(location, &scope, EVERYTHING, &deadline)).await?;
        for list in cut_lists(&tree.root, |list| list.handle != *element) {
            let most = EVERYTHING.max_elements;
            let omitted = read_again(self, location, &mut tree.root, list, most, limit).await?;
            tree.omitted.extend(omitted);
        }
        Ok(tree)
    }
}

/// Finds the lists and tables that give more items when they are read by themselves.
fn cut_lists(root: &Node, is_wanted: impl Fn(&Node) -> bool) -> Vec<Handle> {
    let lists = root
        .walk()
        .filter(|node| is_cut_list(node) && is_wanted(node));
    lists.map(|list| list.handle.clone()).collect()
}

fn is_cut_list(node: &Node) -> bool {
    let is_list = node.role == Role::Table || node.children.iter().any(|it| it.role.is_item());
    is_list && node.is_cut() && !node.is_virtual()
}

/// Replaces an element of a tree by a read of that element alone, and returns what that left out.
async fn read_again(
    observer: &Observer<'_>,
    location: &Location,
    root: &mut Node,
    element: Handle,
    max_elements: usize,
    limit: Duration,
) -> Result<Vec<Omission>> {
    let Some(path) = root.path_to(&|node| node.handle == element) else {
        return Ok(Vec::new());
    };
    let budget = Budget {
        max_elements,
        ..EVERYTHING
    };
    let (scope, deadline) = (Scope::Element(element), observer.within(limit));
    let part = (observer.read_part(location, &scope, budget, &deadline)).await?;
    if let Some(node) = root.at_mut(&path) {
        *node = part.root;
    }
    Ok(part.omitted)
}

/// Whether what a container has left out could match, going by the role that is asked for.
pub fn may_hold(container: &Node, selector: &Selector) -> bool {
    let role = selector.steps.last().and_then(|step| step.role);
    let is_address = selector.cell().is_some() && container.is(States::PARTIAL);
    let is_usual = |role: Role| match container.role {
        Role::Document => matches!(role, Role::Paragraph | Role::Heading | Role::Cell),
        _ => role.is_item() || role == Role::CheckBox,
    };
    let holds = |role| container.walk().skip(1).any(|part| part.role == role);
    !is_address && role.is_none_or(|role| is_usual(role) || holds(role))
}

/// Whether it is a view whose items, or some of whose cells, only pixels show.
pub fn is_drawn(node: &Node) -> bool {
    let is_view = matches!(node.role, Role::List | Role::Generic);
    let is_drawn_cell = |it: &Node| it.role == Role::Cell && it.is(States::UNKNOWN_VALUE);
    !node.is(States::HIDDEN)
        && (is_view && node.is(States::UNKNOWN_VALUE) || node.children.iter().any(is_drawn_cell))
}

/// Lists what a whole read has not reached, or only what of that could match a selector.
pub fn unreached(root: &Node, selector: Option<&Selector>) -> Vec<Omission> {
    let omission = |node: &Node| {
        let reference = node.reference?;
        if node.is_virtual() {
            Some(Omission::VirtualList {
                list: reference,
                count: (!node.is(States::PARTIAL)).then_some(node.more),
                below: node.is(States::MORE_BELOW),
            })
        } else if is_drawn(node) {
            Some(Omission::Drawn { list: reference })
        } else if node.role == Role::Document && node.is(States::PARTIAL) {
            Some(Omission::OutOfView {
                document: reference,
            })
        } else {
            is_cut_list(node).then_some(Omission::Rows { table: reference })
        }
    };
    let is_wanted = |node: &&Node| selector.is_none_or(|selector| may_hold(node, selector));
    let cut = root.walk().filter(|node| node.is_cut() || is_drawn(node));
    cut.filter(is_wanted).filter_map(omission).collect()
}

/// Reads the whole text, masked, of each element whose node has only the start of it.
pub async fn long_texts(
    observer: &Observer<'_>,
    location: &Location,
    root: &Node,
) -> Result<HashMap<Handle, String>> {
    let is_long = |node: &&Node| node.length.is_some() && !node.is(States::PASSWORD);
    let long: Vec<&Node> = root.walk().filter(is_long).collect();
    let mut texts = HashMap::new();
    for node in long {
        let deadline = observer.deadline();
        let page = observer
            .reader
            .text(&node.handle, 0, MAX_TEXT_CHARS, &deadline);
        match page.await {
            Ok(Some(mut page)) => {
                observer.passwords(&location.app).blot_out(&mut page.text);
                texts.insert(node.handle.clone(), page.text);
            }
            Err(error) if error.code != Code::Stale => return Err(error),
            _ => {}
        }
    }
    Ok(texts)
}
