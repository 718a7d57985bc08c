//! Keeps the refs of a row whose text changes because a client has edited one of its fields.

use deskhand_tree::{Node, Role, text::normalize};

use super::anchors::row_around;
use crate::{model::target::Target, observe::masks::BULLET};

/// Text that a client has entered, and the field as it was before.
pub(super) struct Edit {
    pub field: Target,
    pub text: String,
}

impl Edit {
    /// Whether a row is the one that held the field, and differs only by what the edit did. A row
    /// that was reused for another item has other text in the field or around it.
    pub fn explains(&self, row: &[Node]) -> bool {
        let field = self.field.node();
        let mut parts = row.iter().flat_map(Node::walk);
        let Some(now) = parts.find(|node| node.handle == field.handle) else {
            return false;
        };
        let Some(before) = self.row_before(row) else {
            return false;
        };
        let (old, new) = (Texts::of(before, field), Texts::of(row, field));
        // A number after the field may be worked out from it, as a total is from a quantity.
        let is_kept = |(old, new): (&String, &String)| {
            old == new
                || ![old, new]
                    .iter()
                    .any(|text| text.contains(char::is_alphabetic))
        };
        // An empty field stands in its row's name by its own.
        let mut edited = vec![&field.name, &field.value, &now.value, &self.text];
        edited.extend(old.after.iter().chain(&new.after));
        let mut edited: Vec<String> = edited.into_iter().map(|text| squeezed(text)).collect();
        edited.sort_by_key(|text| std::cmp::Reverse(text.len()));
        let rest = |name: &String| {
            (edited.iter()).fold(squeezed(name), |name, text| name.replace(text, ""))
        };
        self.may_have_left(&now.value)
            && old.before == new.before
            && old.after.len() == new.after.len()
            && old.after.iter().zip(&new.after).all(is_kept)
            && old.around.iter().map(rest).eq(new.around.iter().map(rest))
    }

    /// Finds the same row in the view from before the edit.
    fn row_before(&self, row: &[Node]) -> Option<&[Node]> {
        let lineage = self.field.lineage();
        let depth =
            (lineage.iter()).position(|old| row.iter().any(|new| new.handle == old.handle))?;
        let above = depth.checked_sub(1)?;
        Some(row_around(
            &lineage[above].children,
            *self.field.path.get(above)?,
        ))
    }

    /// Whether the field can have this value while the text is being entered, or afterwards.
    fn may_have_left(&self, value: &str) -> bool {
        let [old, entered, value] = [&self.field.node().value, &self.text, value].map(normalize);
        value == old
            || entered.starts_with(&value)
            || !entered.is_empty() && value.contains(&entered)
            || value
                .strip_prefix(&old)
                .is_some_and(|added| entered.starts_with(added))
    }
}

/// A row's texts, by where they stand to a field in it.
#[derive(Default)]
struct Texts {
    before: Vec<String>,
    after: Vec<String>,
    /// The names of the elements that hold the field, which can be made of all that is in them.
    around: Vec<String>,
    is_past_field: bool,
}

impl Texts {
    fn of(row: &[Node], field: &Node) -> Self {
        let mut texts = Self::default();
        row.iter().for_each(|node| texts.add(node, field));
        texts
    }

    fn add(&mut self, node: &Node, field: &Node) {
        if node.handle == field.handle {
            self.is_past_field = true;
            return;
        }
        let text = format!("{}{}", node.name, node.value);
        if node.walk().any(|part| part.handle == field.handle) {
            self.around.push(text);
        } else if !text.trim().is_empty() && !node.role.is_checkable() {
            match self.is_past_field {
                true => self.after.push(text),
                false => self.before.push(text),
            }
        }
        if node.role != Role::ComboBox {
            node.children
                .iter()
                .for_each(|child| self.add(child, field));
        }
    }
}

/// Drops the spaces, which browsers put between a name's parts as they like, and a password's bullets.
fn squeezed(text: &str) -> String {
    (text.to_lowercase()).replace(|c: char| c.is_whitespace() || c == BULLET, "")
}
