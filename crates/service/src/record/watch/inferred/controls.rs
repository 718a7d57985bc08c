//! Finds the controls that the user has changed between two looks.
//!
//! An app changes its controls too. A change is the user's only if the keyboard was on the control,
//! as it is after a click as well.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use deskhand_desktop::{
    Operation,
    operation::{Click, Select, Set},
};
use deskhand_platform::EventKind;
use deskhand_tree::{Handle, Node, Role, States};

use super::look::{Look, has_keyboard};
use crate::model::{
    fields::is_field,
    items::{container_of, other_selected},
    target::Target,
    view::View,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Text,
    /// A drop-down or a slider.
    Value,
    Box,
    /// A radio button, a tab, or a button that stays down.
    Choice,
    /// The selection in a list or a table.
    Rows,
}

/// A control as the user has left it.
pub struct Edit {
    pub kind: Kind,
    pub control: Target,
}

/// What the events of one look say of the keyboard.
#[derive(Default)]
pub struct Keyboard {
    holder: Option<Handle>,
    /// The elements that it came to or left, in order.
    visited: Vec<Handle>,
    /// The elements that changed while they had it.
    used: HashSet<Handle>,
}

impl Keyboard {
    pub fn follow(&mut self, before: &Look, now: &Look) {
        let holder = (self.holder.take()).or(before.focus().map(|it| it.handle.clone()));
        *self = Self {
            holder,
            ..Self::default()
        };
        for event in &now.events {
            match event.kind {
                EventKind::Focus => {
                    self.holder.clone_from(&event.source);
                    self.visited.extend(event.source.clone());
                }
                EventKind::Text | EventKind::Value | EventKind::State
                    if event.source == self.holder =>
                {
                    self.used.extend(event.source.clone());
                }
                _ => {}
            }
        }
    }

    pub fn has_moved(&self) -> bool {
        !self.visited.is_empty()
    }

    /// The last element of this look that it came to.
    pub fn last_in(&self, look: &Look) -> Option<Target> {
        self.visited.iter().rev().find_map(|it| look.find(it))
    }
}

impl Edit {
    /// Whether the control differs from what it was in an earlier view. A password may always.
    pub fn is_net_change(&self, before: &Arc<View>) -> bool {
        let new = self.control.node();
        let old = self.control.found_in(before);
        (self.kind == Kind::Rows || new.is(States::FILLED))
            || old.is_none_or(|old| kind_of_change(old.node(), new).is_some())
    }

    /// The elements that its step aims at.
    pub fn targets(&self) -> Vec<Target> {
        match self.kind {
            Kind::Rows => other_selected(&self.control, &[]),
            _ => vec![self.control.clone()],
        }
    }

    /// Its step, given the refs of its targets.
    pub fn operation(&self, refs: Vec<String>) -> Operation {
        let (node, first) = (self.control.node(), refs.concat());
        match self.kind {
            Kind::Text | Kind::Value => Set::new(first, &node.value).into(),
            Kind::Box => Set::new(first, node.is(States::CHECKED).to_string()).into(),
            Kind::Choice => Click::new(first).into(),
            Kind::Rows => Select::new(refs).into(),
        }
    }
}

/// `lists` are the drop-downs that were open a moment ago. The edits are in the order of their making.
pub fn edits(before: &Look, now: &Look, keyboard: &Keyboard, lists: &[Handle]) -> Vec<Edit> {
    let old: HashMap<_, _> = (before.view.root.walk().map(|it| (&it.handle, it))).collect();
    let pairs = (now.view.root.walk()).filter_map(|new| Some((*old.get(&new.handle)?, new)));
    let changed = Vec::from_iter(pairs.filter_map(|(old, new)| {
        let is_retyped = new.is(States::PASSWORD) && now.count(EventKind::Text, &new.handle) > 0;
        let kind = kind_of_change(old, new).or(is_retyped.then_some(Kind::Text))?;
        Some((kind, old, new))
    }));
    let fields = changed.iter().filter(|it| it.0 == Kind::Text).count();
    let mut edits: Vec<Edit> = Vec::new();
    for (kind, old, new) in changed {
        let target = Target::of(&now.view, new);
        let (is_used, has_it) = (keyboard.used.contains(&new.handle), has_keyboard(&target));
        let had_it = || before.find(&old.handle).is_some_and(|it| has_keyboard(&it));
        let control = match kind {
            Kind::Rows => container_of(&target),
            _ => target.clone(),
        };
        let is_users = match kind {
            // The app has loaded a record if other fields change too, and this one not as by a key.
            Kind::Text if fields > 1 && !is_keystroke(&old.value, &new.value) => false,
            Kind::Text if new.is(States::READONLY) || new.is(States::DISABLED) => false,
            Kind::Text => is_used || has_it && had_it(),
            Kind::Value => is_used || has_it || lists.contains(&new.handle),
            Kind::Choice if new.role == Role::Tab => {
                let visited = keyboard.visited.contains(&new.handle);
                let bar = target.lineage().into_iter().rev().nth(1);
                (visited || new.is(States::FOCUSED) || bar.is_some_and(|it| it.is(States::FOCUSED)))
                    && bar.is_some_and(|bar| keeps_selected(before, now, &bar.handle))
            }
            // Only a button that stays down announces that. Qt shows any as down while it is held.
            Kind::Choice
                if new.role == Role::Button && now.count(EventKind::State, &new.handle) == 0 =>
            {
                false
            }
            // A button comes up by itself when what it has opened closes, and gets the keyboard back.
            Kind::Choice if new.role == Role::Button && old.is(States::PRESSED) => {
                has_it && (is_used || had_it())
            }
            Kind::Box | Kind::Choice => is_used || has_it,
            Kind::Rows => {
                has_keyboard(&control) && keeps_selected(before, now, &control.node().handle)
            }
        };
        if is_users && !edits.iter().any(|it| it.control.path == control.path) {
            edits.push(Edit { kind, control });
        }
    }
    edits.sort_by_key(|edit| {
        let handle = &edit.control.node().handle;
        keyboard.visited.iter().rposition(|it| it == handle)
    });
    edits
}

/// The button that the user holds down: it has gone down without announcing that, or was `held` before.
pub fn held_button(before: &Look, now: &Look, held: Option<Handle>) -> Option<Handle> {
    let down = (now.focus()).filter(|it| it.role == Role::Button && it.is(States::PRESSED))?;
    let was_up = (before.find(&down.handle)).is_some_and(|it| !it.node().is(States::PRESSED));
    let is_held = was_up || held.as_ref() == Some(&down.handle);
    (is_held && now.count(EventKind::State, &down.handle) == 0).then(|| down.handle.clone())
}

pub fn kind_of_change(old: &Node, new: &Node) -> Option<Kind> {
    let flipped = |state| old.is(state) != new.is(state);
    let gained = |state| flipped(state) && new.is(state);
    let has_new_value = old.value != new.value || old.length != new.length;
    let takes_text = new.role.is_text_field() || new.role == Role::ComboBox && is_field(new);
    match new.role {
        _ if takes_text => (has_new_value || flipped(States::FILLED)).then_some(Kind::Text),
        // One that holds a field shows that field's text.
        Role::ComboBox if new.walk().any(is_field) => None,
        Role::ComboBox | Role::Slider => has_new_value.then_some(Kind::Value),
        Role::CheckBox | Role::Switch => flipped(States::CHECKED).then_some(Kind::Box),
        Role::Radio => gained(States::CHECKED).then_some(Kind::Choice),
        Role::Tab => gained(States::SELECTED).then_some(Kind::Choice),
        Role::Button => flipped(States::PRESSED).then_some(Kind::Choice),
        role if role.is_item() => flipped(States::SELECTED).then_some(Kind::Rows),
        _ => None,
    }
}

/// Whether a few keys can have made the new text: it is the old one with more or less at one place, or
/// it has one new character.
fn is_keystroke(old: &str, new: &str) -> bool {
    let (old, new) = (Vec::from_iter(old.chars()), Vec::from_iter(new.chars()));
    let start = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let ends = old[start..].iter().rev().zip(new[start..].iter().rev());
    let kept = start + ends.take_while(|(a, b)| a == b).count();
    match (old.len() - kept, new.len() - kept) {
        (0, _) | (_, 1) => true,
        (removed, added) => added == 0 && (removed == 1 || kept > 0),
    }
}

/// Whether what was selected in a container is still there. If not, the app has moved the selection on.
fn keeps_selected(before: &Look, now: &Look, container: &Handle) -> bool {
    before.find(container).is_some_and(|container| {
        let mut selected = container.node().walk().filter(|it| it.is(States::SELECTED));
        selected.all(|old| {
            (now.find(&old.handle)).is_some_and(|it| it.node().caption() == old.caption())
        })
    })
}
