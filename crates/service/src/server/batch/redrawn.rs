//! Keeps a batch's refs working in a list that draws itself anew when one of its items is clicked.

use std::collections::{HashMap, HashSet};

use deskhand_desktop::{Operation, reply::Acted};
use deskhand_tree::{Node, Ref, diff::ChangeKind};

/// Fewer items could be alike by chance.
const MIN_ITEMS: usize = 3;

/// The new ref for each old one of such a list.
#[derive(Default)]
pub(super) struct Successors(HashMap<Ref, Ref>);

impl Successors {
    /// Takes in a step. Only a plain click on an item counts, since a command may have moved the items'
    /// contents and left their names.
    pub fn learn(&mut self, operation: &Operation, acted: &Acted) {
        let (Operation::Click(click), Some(target)) = (operation, &acted.target) else {
            return self.0.clear();
        };
        let alike = |kind| {
            let changes = acted.changes.iter().filter(move |it| it.kind == kind);
            Vec::from_iter(
                changes
                    .map(|it| &it.element)
                    .filter(|it| it.role == target.role),
            )
        };
        let (gone, came) = (alike(ChangeKind::Removed), alike(ChangeKind::Added));
        let same = gone
            .iter()
            .zip(&came)
            .take_while(|(old, new)| old.name == new.name);
        let pairs = Vec::from_iter(same);
        let names = HashSet::<_>::from_iter(pairs.iter().map(|(old, _)| &old.name));
        let has_target = pairs
            .iter()
            .any(|(old, _)| old.reference == target.reference);
        let is_item = !target.role.is_control() || target.role.is_item();
        if click.double || !is_item || !has_target || names.len() < pairs.len().max(MIN_ITEMS) {
            return;
        }
        let refs = |(old, new): (&&Node, &&Node)| old.reference.zip(new.reference);
        let new = HashMap::<_, _>::from_iter(pairs.into_iter().filter_map(refs));
        for successor in self.0.values_mut() {
            *successor = new.get(successor).copied().unwrap_or(*successor);
        }
        self.0.extend(new);
    }

    /// Points a click on an item that was drawn anew at its successor.
    pub fn apply(&self, operation: &mut Operation) {
        if let Operation::Click(click) = operation
            && let Some(old) = click.target.as_ref().and_then(|it| it.parse().ok())
            && let Some(new) = self.0.get(&old)
        {
            click.target = Some(new.to_string());
        }
    }
}
