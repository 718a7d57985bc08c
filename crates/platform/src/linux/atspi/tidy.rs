//! Gives what toolkits build in different ways one shape. Nothing here does I/O.

use deskhand_tree::{Node, Role, States};

/// Tidies a node whose children are complete and tidy.
pub fn tidy(node: &mut Node) {
    match node.role {
        Role::Cell if !node.cell.is_empty() => gather_cell(node),
        Role::Table | Role::Tree | Role::List | Role::ListBox => list_single_column(node),
        Role::Application => node.children.retain(|window| !is_empty_popup(window)),
        _ => {}
    }
}

/// A cell's contents are its value, whether they came as its name or as its children.
fn gather_cell(cell: &mut Node) {
    if !cell.value.is_empty() {
        return;
    }
    let text = |node: &Node| {
        [&node.value, &node.name]
            .into_iter()
            .find(|text| !text.trim().is_empty())
            .cloned()
    };
    let parts = cell
        .children
        .iter()
        .flat_map(Node::walk)
        .filter(|part| !part.role.is_control());
    let parts: Vec<_> = parts.filter_map(text).collect();
    let name = std::mem::take(&mut cell.name);
    cell.set_value(&if parts.is_empty() {
        name
    } else {
        parts.join(" ")
    });
    cell.children.retain(|part| {
        part.walk()
            .any(|node| node.role.is_control() || node.is(States::EDITABLE))
    });
}

/// A table of one column is a list, and its cells are the items.
fn list_single_column(table: &mut Node) {
    let in_first_column = |node: &Node| {
        node.cell
            .strip_prefix('A')
            .is_some_and(|row| row.parse::<u32>().is_ok())
    };
    let is_sheet_cell = |node: &Node| node.handle.as_str().ends_with(&format!(" {}", node.cell));
    let mut cells = table.children.iter().filter(|child| !child.cell.is_empty());
    if !cells.all(|cell| in_first_column(cell) && !is_sheet_cell(cell)) {
        return;
    }
    for item in table
        .children
        .iter_mut()
        .filter(|child| !child.cell.is_empty())
    {
        item.cell.clear();
        if item.role == Role::Cell {
            item.role = if table.role == Role::Tree {
                Role::TreeItem
            } else {
                Role::ListItem
            };
            item.name = std::mem::take(&mut item.value);
        }
    }
}

/// The window of a menu whose items are listed under the item that opened it.
fn is_empty_popup(window: &Node) -> bool {
    window.class == "window"
        && window
            .walk()
            .all(|node| node.name.is_empty() && node.more == 0 && !node.role.is_control())
}
