//! What the Delete key, or a command that deletes, would remove: the selection, and not the focus.

use deskhand_tree::{CellAddress, Node, Role, States, selector::Path, subject::Subjects};

use super::words::is_class_name;
use crate::model::{focus::is_page, target::Target};

/// Beyond so many items, a question shows no names, so plainer ones will do.
const MAX_NAMED_WITH_CARE: usize = 10;

/// The selected items of one list.
pub(super) struct Selection {
    /// One for each item, which is empty if it has no text.
    pub names: Vec<String>,
    /// The list goes on out of view, where more may be selected.
    pub is_partial: bool,
}

impl Selection {
    /// That of the list which has the keyboard, or else of the main list within `place` if no other
    /// has one. A sidebar's selection is the folder that is open.
    pub fn at(place: &Target) -> Option<Self> {
        let (root, lineage) = (&place.view.root, place.lineage());
        let top = lineage.iter().rposition(|it| is_frame(it)).unwrap_or(0);
        let mut lists = Vec::new();
        match (top..lineage.len()).find(|&at| is_list(lineage[at])) {
            Some(depth) => lists.push(place.path[..depth].to_vec()),
            None => find(
                place.node(),
                &mut place.path.clone(),
                |it| is_list(it) || hides_items(it),
                &mut lists,
            ),
        }
        if lists.iter().any(|it| root.at(it).is_some_and(hides_items)) {
            return None;
        }
        let area = |list: &Path| Some(root.at(list)?.bounds?.area());
        let largest = lists.iter().map(area).max()?;
        let mut found =
            (lists.iter()).filter_map(|list| Some((area(list), Self::of_list(root, list)?)));
        let (size, selection) = found.next()?;
        (size == largest && found.next().is_none()).then_some(selection)
    }

    fn of_list(root: &Node, path: &[usize]) -> Option<Self> {
        let (list, mut items) = (root.at(path)?, Vec::new());
        find(list, &mut path.to_vec(), is_selected, &mut items);
        // Where a table has no rows, each cell of a selected line is selected.
        let row = |path: &Path| Some(root.at(path)?.cell.parse::<CellAddress>().ok()?.row);
        items.dedup_by(|next, first| row(next).is_some() && row(next) == row(first));
        let subjects = Subjects::new(root);
        let name = |(index, path): (usize, &Path)| {
            let subject = (index < MAX_NAMED_WITH_CARE).then(|| subjects.of(path));
            let key = subject
                .iter()
                .filter(|it| it.is_item)
                .flat_map(|it| &it.record.key);
            let key = key.map(|it| &it.shown[..]).filter(|it| !is_class_name(it));
            let mut texts = Vec::from_iter(key.take(2));
            if texts.is_empty() {
                let mut own = root
                    .at(path)
                    .into_iter()
                    .flat_map(Node::walk)
                    .map(Node::caption);
                texts.extend(own.find(|it| !it.is_empty() && !is_class_name(it)));
            }
            texts.join(", ")
        };
        let is_cut = |it: &Node| !it.role.is_item() && !it.role.is_control() && it.is_cut();
        let mut names = Vec::from_iter(items.iter().enumerate().map(name));
        if names.is_empty() {
            let ticked = subjects.of_command("Delete", path).selection;
            names.extend(
                ticked
                    .iter()
                    .filter_map(|row| Some(row.key.first()?.shown.clone())),
            );
        }
        (!names.is_empty()).then(|| Self {
            names,
            is_partial: is_cut(list) || list.children.iter().any(is_cut),
        })
    }

    /// Such as `3 selected items`.
    pub fn count(&self) -> String {
        let items = match self.names.len() {
            1 => "1 selected item".into(),
            count => format!("{count} selected items"),
        };
        match self.is_partial {
            true => items + " and any selected out of view",
            false => items,
        }
    }
}

/// What the status bar of the window says, which in a file manager is what is selected. A browser's
/// says nothing of its page.
pub(super) fn status(place: &Target) -> Option<String> {
    let frame = place.lineage().into_iter().rfind(|it| is_frame(it))?;
    let bars = frame
        .walk()
        .filter(|it| it.role == Role::Status && !it.is(States::HIDDEN));
    let parts = bars.flat_map(Node::walk);
    let texts = parts.filter(|it| matches!(it.role, Role::Status | Role::Text));
    let mut texts = texts.map(|it| it.caption().trim());
    texts.find(|it| !it.is_empty()).map(str::to_owned)
}

/// Whether it is a view whose app does not report what it shows.
pub(super) fn hides_items(node: &Node) -> bool {
    node.role == Role::Generic && node.is(States::UNKNOWN_VALUE) && !node.is(States::HIDDEN)
}

fn is_frame(node: &Node) -> bool {
    node.role.is_window() || is_page(node)
}

fn is_list(node: &Node) -> bool {
    matches!(
        node.role,
        Role::Table | Role::Tree | Role::List | Role::ListBox
    )
}

fn is_selected(node: &Node) -> bool {
    node.role.is_item() && node.is(States::SELECTED)
}

/// Collects the paths of the outermost elements that pass the test, and of a tree's items below them.
fn find(node: &Node, path: &mut Path, test: fn(&Node) -> bool, found: &mut Vec<Path>) {
    if node.is_put_away() || matches!(node.role, Role::ComboBox | Role::Navigation) {
        return;
    }
    if test(node) {
        found.push(path.clone());
        if node.role != Role::TreeItem {
            return;
        }
    }
    for (index, child) in node.children.iter().enumerate() {
        path.push(index);
        find(child, path, test, found);
        path.pop();
    }
}
