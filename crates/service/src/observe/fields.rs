//! Remembers how each field that shows came up, which tells whether it may close with its focus.

use std::collections::{HashMap, HashSet};

use deskhand_tree::{Handle, Node, States};

use super::Observer;
use crate::model::{
    fields::{is_field, is_form},
    target::Target,
    view::View,
};

/// What is known of how long a field stays.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Lifetime {
    /// It has had the focus whenever it was seen.
    #[default]
    Unknown,
    /// It has shown without the focus.
    Lasting,
    /// It came up alone in a form that was there before, as an inline editor or a search pop-up does.
    Transient,
}

/// One app's forms and fields, as its last view had them.
#[derive(Default)]
pub(super) struct Fields {
    forms: HashSet<Handle>,
    lifetimes: HashMap<Handle, Lifetime>,
}

impl Fields {
    /// Works out what is known once this tree has been seen too.
    fn after(&self, root: &Node) -> Self {
        let mut next = Self::default();
        for window in &root.children {
            self.note_form(window, window.is(States::ACTIVE), &mut next);
        }
        next
    }

    fn note_form(&self, form: &Node, is_active: bool, next: &mut Self) {
        let (mut fields, mut parts) = (Vec::new(), Vec::from_iter(&form.children));
        while let Some(part) = parts.pop() {
            match part {
                _ if part.is(States::HIDDEN) => {}
                _ if is_form(part) => self.note_form(part, is_active, next),
                _ if is_field(part) => fields.push(part),
                _ => parts.extend(&part.children),
            }
        }
        let known = |field: &Node| self.lifetimes.get(&field.handle).copied();
        let new = fields.iter().filter(|it| known(it).is_none()).count();
        for field in fields {
            let has_focus = field.walk().any(|part| part.is(States::FOCUSED));
            let lifetime = match known(field) {
                None if new == 1 && self.forms.contains(&form.handle) => Lifetime::Transient,
                // Toolkits report no focus in a window that is not active.
                _ if is_active && !has_focus => Lifetime::Lasting,
                known => known.unwrap_or_default(),
            };
            next.lifetimes.insert(field.handle.clone(), lifetime);
        }
        // A page or a dialog that is still empty has yet to show its fields.
        if form
            .walk()
            .any(|part| part.role.is_control() || !part.name.is_empty() && !is_form(part))
        {
            next.forms.insert(form.handle.clone());
        }
    }
}

impl Observer<'_> {
    pub(super) fn note_fields(&self, view: &View) {
        let mut apps = self.memory.fields.lock();
        let fields = apps.entry(view.location.app.key).or_default();
        *fields = fields.after(&view.root);
    }

    pub fn lifetime(&self, field: &Target) -> Lifetime {
        let apps = self.memory.fields.lock();
        let fields = apps.get(&field.view.location.app.key);
        let known = fields.and_then(|fields| fields.lifetimes.get(&field.node().handle));
        known.copied().unwrap_or_default()
    }
}
