//! The items of lists, trees, grids and drawings, and which of them are selected.

use deskhand_tree::{CellAddress, Node, Role, States};

use super::{focus::is_in_page, target::Target};

/// The item or the shape that a target is the text or the icon of, or else the target itself.
pub fn item_of(target: &Target) -> Target {
    let lineage = target.lineage();
    let is_part = |node: &Node| {
        matches!(
            node.role,
            Role::Text | Role::Image | Role::Generic | Role::Group | Role::Paragraph
        )
    };
    let depth = lineage.iter().rposition(|node| !is_part(node));
    let is_shape = |depth: usize| {
        lineage[depth].role == Role::Document
            && !is_in_page(target)
            && lineage
                .get(depth + 1)
                .is_some_and(|it| it.role == Role::Generic)
    };
    let shape = depth.filter(|&depth| is_shape(depth) && target.node().role == Role::Paragraph);
    match depth
        .filter(|&depth| lineage[depth].role.is_item())
        .or(shape.map(|depth| depth + 1))
    {
        Some(depth) => Target::new(&target.view, target.path[..depth].to_vec()),
        None => target.clone(),
    }
}

/// The list, table or drawing that an item is in.
pub fn container_of(item: &Target) -> Target {
    use Role::*;
    let lineage = item.lineage();
    let above = &lineage[..lineage.len().saturating_sub(1)];
    let depth = above
        .iter()
        .rposition(|it| matches!(it.role, List | ListBox | Table | Tree | Document));
    Target::new(
        &item.view,
        item.path[..depth.unwrap_or(above.len().saturating_sub(1))].to_vec(),
    )
}

/// Whether the app marks the item, its row or one of its cells as selected.
pub fn is_selected(item: &Target) -> bool {
    let (node, lineage) = (item.node(), item.lineage());
    // A cell can lie in a row, and in a cell that wraps it.
    let around = lineage.iter().rev().skip(1).copied();
    let around = around.take_while(|it| {
        node.role == Role::Cell && (it.role.is_item() || it.role == Role::Generic)
    });
    let cells = node.children.iter().filter(|it| it.role == Role::Cell);
    // A page can mark a chosen option as checked instead.
    node.role == Role::Option && node.is(States::CHECKED)
        || cells
            .chain([node])
            .chain(around)
            .any(|it| it.is(States::SELECTED))
}

/// The selected items that show in a container, but for `wanted` and the rest of their rows.
pub fn other_selected(container: &Target, wanted: &[Target]) -> Vec<Target> {
    let is_marked = |node: &&Node| {
        node.is(States::SELECTED) && !node.is(States::HIDDEN) && node.role != Role::Tab
    };
    let marked = container.node().walk().skip(1).filter(is_marked);
    let mut others: Vec<Target> = Vec::new();
    for item in marked.map(|node| item_of(&Target::of(&container.view, node))) {
        let is_own = container_of(&item).path == container.path;
        if is_own
            && !wanted
                .iter()
                .chain(&others)
                .any(|it| is_same_entry(it, &item))
        {
            others.push(item);
        }
    }
    others
}

/// Whether two items of one view are the same, or parts of one row.
fn is_same_entry(a: &Target, b: &Target) -> bool {
    let row = |it: &Target| {
        let number = it.node().cell.parse::<CellAddress>().ok().map(|it| it.row);
        let in_row = it.lineage().iter().rposition(|it| it.role == Role::Row);
        let is_cell = it.node().role == Role::Cell;
        match in_row.filter(|_| is_cell) {
            Some(depth) => (it.path[..depth].to_vec(), None),
            None if number.is_some() => {
                (it.path[..it.path.len().saturating_sub(1)].to_vec(), number)
            }
            None => (it.path.clone(), None),
        }
    };
    let holds =
        |a: &Target, b: &Target| b.path.starts_with(&a.path) && b.node().role != Role::TreeItem;
    row(a) == row(b) || holds(a, b) || holds(b, a)
}
