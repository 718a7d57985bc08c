//! The text and the fields that belong to a control.
//!
//! In a dialog or a form, that is all of it. Elsewhere it is what comes before the control, back to
//! the last button that had text of its own, and the small print after it. So it needs no more
//! structure than the order of reading.

use super::label::{self, Meaning};
use crate::{Node, Role, States};

/// How many elements are looked at on each side of the control.
const MAX_ELEMENTS: usize = 250;
/// How many texts are taken from before a control that is in no dialog or form.
const MAX_TEXTS: usize = 30;
/// How many are taken from after it.
const MAX_SMALL_PRINT: usize = 3;

/// What is around a control. Each list has the nearest first.
#[derive(Default)]
pub(super) struct Around<'a> {
    /// Headings, and the names of the dialog, form or group.
    pub titles: Vec<&'a str>,
    /// All text, the titles too.
    pub texts: Vec<&'a str>,
    /// What is typed into, chosen or ticked.
    pub fields: Vec<&'a Node>,
    /// The other buttons.
    pub buttons: Vec<&'a Node>,
    pub is_dialog: bool,
}

impl<'a> Around<'a> {
    pub fn of(root: &'a Node, path: &[usize]) -> Self {
        let lineage = root.lineage(path);
        let depth = lineage.len() - 1;
        let top = (0..depth)
            .rfind(|&at| is_boundary(lineage[at]))
            .unwrap_or(0);
        let is_dialog = is_dialog(lineage[top]);
        let form = (top..depth).rfind(|&at| lineage[at].role == Role::Form);
        let whole = if is_dialog { Some(top) } else { form };
        let mut around = Self {
            is_dialog,
            ..Self::default()
        };
        let mut is_open = true;
        for level in (top..depth).rev() {
            let (parent, own) = (lineage[level], lineage[level + 1]);
            let (before, after) = parent.children.split_at(path[level]);
            let is_inside = whole.is_some_and(|whole| level >= whole);
            let is_own = |other: &&Node| !is_another_record(other, own, lineage[depth]);
            let before = before.iter().rev().take(MAX_ELEMENTS).filter(is_own);
            let after = after.iter().skip(1).take(MAX_ELEMENTS).filter(is_own);
            let (before, after) = (parts(before, true), parts(after, false));
            if is_inside {
                before.chain(after).for_each(|part| around.add(part));
            } else {
                let is_alone = around.titles.is_empty();
                is_open = around.add_before(before) && is_open;
                if is_alone {
                    around.add_after(after);
                }
            }
            let names_group = !parent.role.is_control() && parent.role != Role::Application;
            if names_group && (is_inside || level > top || around.titles.is_empty()) {
                around.add_title(parent.name.trim());
            }
            let is_record = matches!(parent.role, Role::Row | Role::Article | Role::ListItem);
            let is_titled = Some(level) == form && !around.titles.is_empty();
            if !is_dialog && (!is_open || is_record && form.is_none() || is_titled) {
                break;
            }
        }
        around
    }

    fn add_title(&mut self, title: &'a str) {
        if !title.is_empty() {
            self.titles.push(title);
            self.texts.push(title);
        }
    }

    fn add(&mut self, part: &'a Node) {
        match part.role {
            Role::Heading => self.add_title(text_of(part)),
            Role::Group if !part.name.is_empty() && self.titles.is_empty() => {
                self.add_title(&part.name)
            }
            Role::Button => self.buttons.push(part),
            _ if is_input(part) => self.fields.push(part),
            _ if is_text(part) => self.texts.push(text_of(part)),
            _ => {}
        }
    }

    /// Returns whether there may be more further back.
    fn add_before(&mut self, parts: impl Iterator<Item = &'a Node>) -> bool {
        for part in parts {
            let has_own = !self.texts.is_empty() || !self.fields.is_empty();
            if has_own && concludes(part) || self.texts.len() >= MAX_TEXTS {
                return false;
            }
            // A heading starts a section, unless the one before has no button to end it.
            if part.role == Role::Button && !self.titles.is_empty() {
                return false;
            }
            self.add(part);
        }
        true
    }

    /// Text that another button follows belongs to that one.
    fn add_after(&mut self, parts: impl Iterator<Item = &'a Node>) {
        let mut small_print = Vec::new();
        for part in parts.take_while(|part| part.role != Role::Heading) {
            match part.role {
                Role::Button if small_print.is_empty() => self.add(part),
                Role::Button => return,
                _ if is_text(part) => small_print.push(part),
                _ => {}
            }
        }
        (small_print.into_iter().take(MAX_SMALL_PRINT)).for_each(|part| self.add(part));
    }
}

/// Any window without a tree may be a dialog.
pub(super) fn is_dialog(node: &Node) -> bool {
    matches!(node.role, Role::Dialog | Role::AlertDialog | Role::Alert)
        || node.role.is_window() && node.states.intersects(States::OCR | States::MODAL)
}

/// Whether nothing outside it belongs to a control inside it.
fn is_boundary(node: &Node) -> bool {
    is_dialog(node) || node.role.is_window() || node.role == Role::Document || is_furniture(node)
}

/// Whether it frames the content of a window, and says nothing about it.
fn is_furniture(node: &Node) -> bool {
    use Role::*;
    matches!(
        node.role,
        Navigation | Banner | ContentInfo | MenuBar | Menu
    )
}

pub(super) fn is_input(node: &Node) -> bool {
    takes_text(node) || node.role.is_checkable() || node.role == Role::Slider
}

pub(super) fn takes_text(node: &Node) -> bool {
    node.role.is_text_field()
        || node.role == Role::ComboBox
        || node.is(States::EDITABLE) && !matches!(node.role, Role::Cell | Role::Table)
}

fn is_text(node: &Node) -> bool {
    let is_chosen = node.role == Role::Option && node.is(States::SELECTED);
    (is_chosen || !node.role.is_control()) && !text_of(node).is_empty()
}

fn text_of(node: &Node) -> &str {
    let own = node.caption().trim();
    match node.children.first() {
        Some(first) if own.is_empty() && node.role == Role::Heading => text_of(first),
        _ => own,
    }
}

/// Whether it is a button that could end a form or a section.
fn concludes(node: &Node) -> bool {
    node.role == Role::Button
        && !matches!(
            label::read(&node.name),
            Meaning::Unknown | Meaning::Harmless | Meaning::Clears
        )
}

/// Whether `other` is a form, row or card with its own buttons, beside the one that has the control.
fn is_another_record(other: &Node, own: &Node, control: &Node) -> bool {
    let parts = || other.walk().skip(1).take(MAX_ELEMENTS);
    let is_twin = |part: &Node| part.role == control.role && part.name == control.name;
    let is_section = other.role == Role::Form || other.role == own.role;
    let has_text = |node: &Node| node.walk().take(MAX_ELEMENTS).any(is_text);
    parts().any(is_twin) || is_section && parts().any(concludes) && has_text(other) && has_text(own)
}

/// The elements in these subtrees, in the order of reading or against it. What is inside a control
/// or a heading is left out, since its name has that.
fn parts<'a>(
    mut tops: impl Iterator<Item = &'a Node>,
    backwards: bool,
) -> impl Iterator<Item = &'a Node> {
    let mut pending: Vec<&Node> = Vec::new();
    let all = std::iter::from_fn(move || {
        loop {
            let node = pending.pop().or_else(|| tops.next())?;
            let is_apart = is_boundary(node) && !takes_text(node) && node.role != Role::Alert;
            if is_apart || node.role == Role::TabList || node.is_put_away() {
                continue;
            }
            if !node.role.is_control() && !takes_text(node) && node.role != Role::Heading {
                match backwards {
                    true => pending.extend(node.children.iter().rev().take(MAX_ELEMENTS).rev()),
                    false => pending.extend(node.children.iter().take(MAX_ELEMENTS).rev()),
                }
            }
            return Some(node);
        }
    });
    all.take(MAX_ELEMENTS)
}
