//! Tells from a view which options a drop-down offers, and which choice it shows.
//!
//! A page's script builds a drop-down from loose parts: its list can be anywhere in the tree, and
//! its choice is often a text beside an empty field.

use std::{collections::HashSet, sync::Arc};

use deskhand_tree::{Node, Rect, Ref, Role, States, text::normalize};

use super::{
    fields::{is_field, is_tiny},
    focus::is_in_page,
    options::is_option,
    target::Target,
    view::View,
};

/// How many wrappers above its field a scripted drop-down can reach.
const MAX_WRAPPERS: usize = 3;

/// Whether this is a page's field that says that it has a list of options.
pub fn offers_options(field: &Target) -> bool {
    let node = field.node();
    let is_drop_down = |it: &&Node| it.role == Role::ComboBox;
    is_in_page(field)
        && is_field(node)
        && !node.states.intersects(States::PASSWORD | States::MULTILINE)
        && (node.is(States::SUGGESTS) || field.lineage().iter().any(is_drop_down))
}

/// The options of an open drop-down.
#[derive(Clone)]
pub enum Popup {
    List(Target),
    /// Texts that have appeared above or below it, where the page marks none as an option. They
    /// are given as the options of a list that is not in the view.
    Texts(Box<Node>),
}

/// A drop-down, and what was showing before it opened.
pub struct Closed {
    target: Target,
    known: HashSet<Option<Ref>>,
}

impl Closed {
    pub fn new(target: &Target, view: &View) -> Self {
        let showing = view.root.walk().filter(|it| !it.is(States::HIDDEN));
        Self {
            target: target.clone(),
            known: showing.map(|it| it.reference).collect(),
        }
    }

    /// Finds the drop-down in a later view. A page may hide it while it is open, and build it anew.
    pub fn find(&self, view: &Arc<View>) -> Option<Target> {
        let old = self.target.node();
        let is_in_place = |it: &Node| {
            let places = it.bounds.zip(old.bounds);
            it.role == old.role
                && !self.known.contains(&it.reference)
                && places.is_some_and(|(new, old)| new.intersection(old).is_some())
        };
        let path = view.root.path_to(&|it| it.handle == old.handle);
        Some(Target::new(
            view,
            path.or_else(|| view.root.path_to(&is_in_place))?,
        ))
    }

    pub fn is_expanded(&self, view: &Arc<View>) -> bool {
        let is_open = |it: &&Node| it.is(States::EXPANDED);
        (self.find(view)).is_some_and(|now| now.lineage().iter().rev().take(2).any(is_open))
    }

    /// Finds the nearest list that has new options or, if the drop-down says that it is open, any.
    pub fn popup(&self, view: &Arc<View>) -> Option<Popup> {
        let (is_expanded, in_page) = (self.is_expanded(view), is_in_page(&self.target));
        let may_belong = |it: &&Node| {
            let is_new = !self.known.contains(&it.reference);
            match it.role {
                Role::Option => is_new || is_expanded,
                // New items of a page's plain list are its content.
                Role::ListItem | Role::Tab | Role::Radio => is_new && !in_page,
                _ => is_new,
            }
        };
        let options = view.root.walk().filter(|it| is_option(it));
        let options = options.filter(may_belong).map(|it| Target::of(view, it));
        // A page can list options for screen readers alone, in a box too small to see.
        let lists = options.map(list_around).filter(|list| {
            !(list.node().is(States::HIDDEN) || is_in_page(list) && is_tiny(list.node()))
        });
        let is_old = |list: &Target| {
            let mut options = list.node().walk().filter(|it| is_option(it));
            options.all(|it| self.known.contains(&it.reference))
        };
        let gap = |list: &Target| {
            let places = list.node().bounds.zip(self.target.node().bounds);
            places.map_or(0, |(list, own)| gap_between(list, own))
        };
        // A list that was there before belongs to it only if the two touch, and no other has come.
        let near = lists.filter(|list| !is_old(list) || gap(list) <= NEAR);
        match near.min_by_key(|list| (is_old(list), gap(list))) {
            Some(list) => Some(Popup::List(list)),
            None if in_page && is_expanded => self.new_texts(view),
            None => None,
        }
    }

    fn new_texts(&self, view: &Arc<View>) -> Option<Popup> {
        let own = widget(&self.find(view)?).bounds?;
        let is_in_column =
            |at: Rect| at.x < own.right() && own.x < at.right() && !own.contains(at.center());
        let texts = view.root.walk().filter(|it| {
            it.walk()
                .skip(1)
                .all(|inner| inner.name.trim() != it.name.trim())
                && matches!(it.role, Role::Text | Role::Generic)
                && !it.name.trim().is_empty()
                && !self.known.contains(&it.reference)
                && it.bounds.is_some_and(is_in_column)
        });
        let mut texts = Vec::from_iter(texts);
        // The options for screen readers hold texts too.
        let marked = view.root.walk().filter(|it| it.role == Role::Option);
        let marked = Vec::from_iter(marked.flat_map(Node::walk).map(|it| &it.handle));
        texts.retain(|it| !marked.contains(&&it.handle));
        let options = texts.into_iter().map(|text| Node {
            role: Role::Option,
            name: text.name.trim().into(),
            ..text.without_children()
        });
        let list = Node::new(Role::ListBox, "").with_children(options);
        (!list.children.is_empty()).then(|| Popup::Texts(Box::new(list)))
    }
}

/// The widest gap between a drop-down and a list that counts as touching.
const NEAR: i32 = 24;

fn gap_between(a: Rect, b: Rect) -> i32 {
    let across = a.x.max(b.x).saturating_sub(a.right().min(b.right()));
    let down = a.y.max(b.y).saturating_sub(a.bottom().min(b.bottom()));
    across.max(down).max(0)
}

fn list_around(mut option: Target) -> Target {
    option.path.pop();
    let is_inner = |it: &Node| matches!(it.role, Role::Generic | Role::Group) || is_option(it);
    while is_inner(option.node()) && option.path.pop().is_some() {}
    option
}

/// Finds the box that a person takes for the drop-down: the largest plain wrapper that has no
/// other field, and is not much higher than it.
fn widget(drop_down: &Target) -> &Node {
    let node = drop_down.node();
    let height = |it: &Node| it.bounds.map_or(0, |bounds| bounds.height);
    let is_other =
        |it: &Node| (is_field(it) || it.role == Role::ComboBox) && it.handle != node.handle;
    let wrappers = drop_down.lineage().into_iter().rev().skip(1);
    let wrappers = wrappers.take(MAX_WRAPPERS).take_while(|it| {
        matches!(it.role, Role::Generic | Role::Group)
            && height(it) <= height(node).saturating_mul(4)
            && !it
                .walk()
                .any(|part| is_other(part) || part.role == Role::ListBox)
    });
    wrappers.last().unwrap_or(node)
}

/// Whether a drop-down shows this option as its choice, or as one of several, other than as the
/// text of its field.
pub fn shows_choice(drop_down: &Target, name: &str) -> bool {
    let (node, wanted) = (drop_down.node(), normalize(name));
    let is_it = |text: &str| normalize(text) == wanted;
    let is_listed = !is_field(node) && node.value.split(", ").any(is_it);
    let mut beside = widget(drop_down)
        .walk()
        .filter(|it| it.handle != node.handle);
    is_listed || !is_it(&node.name) && beside.any(|it| it.role != Role::Option && is_it(&it.name))
}
